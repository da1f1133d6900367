"""Labels outside the reference; with no reference, those too frequent to have been missed before."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evaluators.alerts.rules.signals import FALSE_ALARM_RATE, Signal, class_gauge
from evaluators.alerts.rules.timeline import BASELINE_DAYS, WEEK, Timeline
from evaluators.labels.reference import Reference, reference_on
from evaluators.stats.class_days import Kind
from evaluators.stats.significance import Flags, Floats, chance_of_absence, divide


@dataclass(frozen=True)
class Newcomer(Signal):
    has_reference: bool
    is_over: Callable[[int], bool]

    @property
    def baseline(self) -> float:
        return 0

    def recovery(self, day: int) -> int | None:
        return self.start if self.is_over(day) else None


class NewLabels:
    def __init__(self, timeline: Timeline, references: list[Reference]) -> None:
        history = timeline.history
        self._timeline, self._references, self._seen = timeline, references, history.seen
        self._first = (self._seen > 0).argmax(axis=0)
        self._rows_before, self._labeled_before = (
            np.append(0, rows.cumsum()) for rows in (history.rows, history.labeled_rows)
        )
        self._raised: set[int] = set()
        # Most labels are in every reference, and need no look on any day.
        self._is_stranger = np.array([not all(label in r.true for r in references) for label in history.labels], bool)

    def _is_listed(self, column: int, day: int) -> bool:
        history = self._timeline.history
        reference = reference_on(history.days[day], self._references)
        return reference is not None and history.labels[column] in reference.true

    def on(self, day: int) -> Iterator[Signal]:
        is_candidate = self._is_stranger if self._references else self._is_surprising(day)
        for column in np.flatnonzero((self._seen[day] > 0) & is_candidate).tolist():
            if column not in self._raised and not self._is_listed(column, day):
                self._raised.add(column)
                yield self._signal(column, day if self._references else int(self._first[column]), day)

    def _is_surprising(self, day: int) -> Flags:
        """Had a class always been there, would all its rows fall in the last days? Its first row is given."""
        recent = np.flatnonzero((self._first > day - WEEK) & (self._first <= day))
        starts, count = self._first[recent], self._seen[max(day - WEEK, 0) : day + 1, recent].sum(axis=0)
        # Unlabelled rows could not have shown a class that the model never predicts.
        earlier, since = self._labeled_before[starts], self._rows_before[day + 1] - self._rows_before[starts]
        chance = chance_of_absence(divide(earlier, earlier + since), count - 1)
        flags = np.zeros(len(self._first), dtype=bool)
        flags[recent] = chance * (self._first <= day).sum() < FALSE_ALARM_RATE / 100
        return flags

    def _signal(self, column: int, start: int, day: int) -> Signal:
        timeline, history, seen = self._timeline, self._timeline.history, self._seen[:, column]

        def share(days: Sequence[int], _: Floats | float) -> float:
            return float(seen[list(days)].sum() / history.rows[list(days)].sum())

        def is_over(later: int) -> bool:
            is_gone = later - day >= BASELINE_DAYS and not seen[later - BASELINE_DAYS + 1 : later + 1].any()
            if is_gone:
                self._raised.discard(column)
            return is_gone or self._is_listed(column, later)

        side: Kind = "true" if history.is_well_labeled[day] else "predicted"
        gauge = replace(class_gauge(timeline, side, column), figure="row_share", level=share)
        now = [place for place in range(start, day + 1) if history.rows[place]]
        comparison = timeline.match(side, timeline.days(side, 0, start - 1)[-BASELINE_DAYS:], now)
        strength = float(seen[now].sum()) ** 0.5
        return Newcomer(timeline, "new_label", gauge, comparison, strength, bool(self._references), is_over)
