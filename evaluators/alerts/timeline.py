"""The days that a rule may look at, and what it has found on one of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evaluators.config.alerts import Rule
from evaluators.metrics.class_days import ClassDays, Ints, Kind
from evaluators.metrics.significance import MIN_HISTORY_DAYS, Floats, Tally

WEEK = 7
BASELINE_DAYS = 28
# The chance that any test of one night fires on a model that has not changed.
FALSE_ALARM_RATE = 0.005
# Three kinds of rate (the average, class F1, class share), each over two windows.
_TEST_FAMILIES = 6


@dataclass(frozen=True)
class Comparison:
    """Places of days. `history` shows how much the rate usually wobbles."""

    before: list[int]
    now: list[int]
    history: list[int]
    is_weekly: bool

    @property
    def words(self) -> str:
        return "on the week" if self.is_weekly else f"against the {len(self.before)} days before"


@dataclass(frozen=True)
class Signal:
    """One rule firing on one day, in one slice."""

    rule: Rule
    label: str | None
    series: int
    comparison: Comparison
    baseline: float | None
    observed: float
    strength: float
    evidence: str
    # Given a later day: the first day of the recovery, if there has been one by then.
    recovery: Callable[[int], int | None]
    # Given an earlier day: whether the change was there from that day on.
    was_there_from: Callable[[int], bool] = lambda _: False
    uses_truth: bool = True

    @property
    def day(self) -> int:
        return self.comparison.now[-1]


class Timeline:
    """`scores` holds, by name, an array of days by series. Spells that are over get set aside."""

    def __init__(self, history: ClassDays, scores: Mapping[str, Floats]) -> None:
        self.history, self.scores = history, scores
        self._usable = history.labeled_rows + history.unlabeled_rows > 0
        self._aside: dict[int, set[int]] = {}
        self._label_places = {label: place for place, label in enumerate(history.labels)}

    def set_aside(self, days: range, label: str | None = None) -> None:
        """Keep days out of later comparisons: for one class, or for all."""
        if label is None:
            self._usable[list(days)] = False
        else:
            for day in days:
                self._aside.setdefault(day, set()).add(self._label_places[label])

    def days(self, kind: Kind, first: int, last: int) -> list[int]:
        flags = self._usable if kind == "predicted" else self._usable & self.history.is_well_labeled
        first = max(first, 0)
        return [int(day) + first for day in np.flatnonzero(flags[first : max(last + 1, 0)])]

    def comparisons(self, kind: Kind, day: int) -> list[Comparison]:
        """The day against the 28 before it, and its week against the week before."""
        if not self.days(kind, day, day):
            return []
        week = self.days(kind, day - WEEK + 1, day)
        baseline, before_week = (self.days(kind, 0, start - 1)[-BASELINE_DAYS:] for start in (day, week[0]))
        # A change that was missed on its first day must not pass for wobble on its second and third.
        calm = baseline[:-2] if len(baseline) >= WEEK + 2 else baseline
        last_week = self.days(kind, day - 2 * WEEK + 1, day - WEEK)
        both = [Comparison(baseline, [day], calm, False), Comparison(last_week, week, before_week, True)]
        return [found for found in both if found.before and len(found.history) >= MIN_HISTORY_DAYS]

    def tally(self, kind: Kind, days: Sequence[int], columns: Ints | None = None) -> Tally:
        tally = self.history.tally(kind, days, columns)
        labels = self.history.column_label if columns is None else self.history.column_label[columns]
        for place, day in enumerate(days):
            if day in self._aside:
                tally[:, place, np.isin(labels, list(self._aside[day]))] = 0
        return tally

    def pooled_tally(self, kind: Kind, days: Sequence[int]) -> Tally:
        """Every column's tally, with the days added up."""
        tally = self.history.pooled_tally(kind, days)
        if aside := [label for day in days for label in self._aside.get(day, ())]:
            columns = np.flatnonzero(np.isin(self.history.column_label, aside))
            tally[..., columns] = self.tally(kind, days, columns).sum(axis=1, keepdims=True)
        return tally


def allowance(series: Ints) -> Floats:
    """The p-value that each test must beat. The pooled slice gets half of its family's share."""
    is_pooled = series == 0
    pooled, others = max(int(is_pooled.sum()), 1), int((~is_pooled).sum())
    share = np.where(is_pooled, (0.5 if others else 1) / pooled, 0.5 / max(others, 1))
    return FALSE_ALARM_RATE / _TEST_FAMILIES * share
