"""Rules about one class: its F1, its share, and its coming and going."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from evaluators.alerts.timeline import BASELINE_DAYS, FALSE_ALARM_RATE, WEEK, Comparison, Signal, Timeline, allowance
from evaluators.config.alerts import AlertSettings, Rule
from evaluators.metrics.class_days import Flags, Kind
from evaluators.metrics.reference import Reference, reference_on
from evaluators.metrics.significance import Floats, Tally, chance_of_absence, compare, divide, f1_of_jaccard, rate

# A class with fewer rows than this in both windows together cannot reach significance, so it is
# not tested and does not make the correction for the others harsher.
MIN_ROWS = 20
RECOVERY_P_VALUE = 0.005


@dataclass(frozen=True)
class Watch:
    """Follows one rate after it has raised a signal, against the baseline as it was then."""

    timeline: Timeline
    kind: Kind
    tally: Callable[[list[int]], Tally]
    comparison: Comparison
    history: Tally
    is_back: Callable[[list[int]], bool]

    def recovery(self, day: int) -> int | None:
        """A whole week back within the threshold, or fewer days that are also clearly better."""
        since = self.timeline.days(self.kind, self.comparison.now[-1] + 1, day)
        for length in (1, 3, WEEK):
            recent, spell = since[-length:], self.comparison.now + since[:-length]
            if len(recent) == length and recent[-1] == day and self.is_back(recent):
                change = compare(self.tally(spell), self.tally(recent), self.history)
                if length == WEEK or change.p_value[0] < RECOVERY_P_VALUE:
                    return recent[0]
        return None

    def was_there_from(self, start: int) -> bool:
        days = sorted({*self.comparison.before, *self.comparison.history, *self.comparison.now})
        groups = [d for d in days if d < start], [d for d in days[:-1] if d >= start], self.comparison.now
        if groups[0] and not groups[1]:
            return True  # this is the first look since then, as labels were missing
        earlier, between, now = (rate(self.tally(group))[0] for group in groups)
        return bool((between - earlier) / (now - earlier or np.nan) > 0.4)


def _level(kind: Kind, tally: Tally) -> Floats:
    return f1_of_jaccard(rate(tally)) if kind == "f1" else rate(tally)


def _is_past(kind: Kind, baseline: Floats, level: Floats, threshold: float) -> Floats:
    """Improvements in F1 never count, and a share counts both ways."""
    change = level - baseline
    return np.asarray((-change if kind == "f1" else np.abs(change)) > threshold * baseline)


def class_changes(timeline: Timeline, settings: AlertSettings, day: int) -> Iterator[Signal]:
    side: Kind = "true" if timeline.history.is_well_labeled[day] else "predicted"
    rules: dict[Kind, Rule] = {"f1": "class_drop", side: "share_shift"}
    for kind, rule in rules.items():
        for comparison in timeline.comparisons(kind, day):
            if kind != "f1" and comparison.is_weekly:
                comparison = Comparison(comparison.history, comparison.now, comparison.history, True)
            before = timeline.pooled_tally(kind, comparison.before)
            yield from _test(timeline, rule, kind, comparison, before, settings.threshold(rule))
            if kind == "f1" and comparison.is_weekly and (floor := settings.threshold("class_floor")):
                # A floor is a baseline known exactly: as if from a great many rows on a great many days.
                jaccard = floor / (2 - floor)
                exact = np.broadcast_to(np.array([jaccard, 1 - jaccard] * 2)[:, None, None], before.shape)
                weight = np.nan_to_num(divide(before[2:].sum(axis=(0, 1)), before[:2].sum(axis=(0, 1))), nan=1)
                exact = exact * 1e9 * np.array([np.ones_like(weight)] * 2 + [weight] * 2)[:, None]
                yield from _test(timeline, "class_floor", kind, comparison, exact * len(comparison.before), 0)


def _test(
    timeline: Timeline, rule: Rule, kind: Kind, comparison: Comparison, before: Tally, threshold: float
) -> Iterator[Signal]:
    """`before` has its days added up. Only the columns that moved past the threshold are read day by day."""
    now = timeline.pooled_tally(kind, comparison.now)
    sums = before.sum(axis=1) + now.sum(axis=1)
    weight, squares = (sums[0] + sums[1], sums[2] + sums[3]) if kind == "f1" else (sums[0], sums[2])
    tested = np.flatnonzero(divide(weight**2, squares) >= MIN_ROWS)
    limits = allowance(timeline.history.column_series[tested]) / (1 if kind == "f1" else 2)
    baseline, level = _level(kind, before)[tested], _level(kind, now)[tested]
    past = np.flatnonzero(_is_past(kind, baseline, level, threshold))
    if not len(past):
        return
    columns = tested[past]
    history = timeline.tally(kind, comparison.history, columns)
    if rule == "class_floor":
        earlier = np.repeat(before[..., columns] / len(comparison.before), len(comparison.before), axis=1)
    else:
        earlier = timeline.tally(kind, comparison.before, columns)
    change = compare(earlier, timeline.tally(kind, comparison.now, columns), history)
    for found in np.flatnonzero(change.p_value < limits[past]):
        levels = float(baseline[past[found]]), float(level[past[found]])
        strength = abs(float(change.evidence[found]))
        yield _signal(timeline, rule, kind, comparison, int(columns[found]), levels, threshold, strength)


def _signal(
    timeline: Timeline,
    rule: Rule,
    kind: Kind,
    comparison: Comparison,
    column: int,
    levels: tuple[float, float],
    threshold: float,
    strength: float,
) -> Signal:
    history, (baseline, level) = timeline.history, levels
    label = history.labels[history.column_label[column]]

    def tally(days: list[int]) -> Tally:
        return history.tally(kind, days, np.array([column]))

    def is_back(days: list[int]) -> bool:
        recent = _level(kind, tally(days))[0]
        return bool((recent - baseline) * np.sign(level - baseline) <= threshold * baseline)

    watch = Watch(
        timeline, kind, tally, comparison, timeline.tally(kind, comparison.history, np.array([column])), is_back
    )
    if rule == "class_floor":
        comparison = replace(comparison, before=[])
        evidence = f"The F1 of `{label}` is {level:.2f} over the week, under its floor of {baseline:.2f}."
    elif kind == "f1":
        evidence = f"The F1 of `{label}` fell from {baseline:.2f} to {level:.2f} {comparison.words}."
    elif kind == "true" and level == 0:
        rule, evidence = "vanished_label", f"`{label}` was {baseline:.1%} of true labels, and is now absent."
    else:
        evidence = f"`{label}` went from {baseline:.1%} to {level:.1%} of {kind} labels."
    series = int(history.column_series[column])
    return Signal(
        rule,
        label,
        series,
        comparison,
        baseline,
        level,
        strength,
        evidence,
        watch.recovery,
        watch.was_there_from,
        uses_truth=kind != "predicted",
    )


class NewLabels:
    """Labels outside the reference; with no reference, those too frequent to have been missed before."""

    def __init__(self, timeline: Timeline, references: list[Reference]) -> None:
        history = timeline.history
        self._timeline, self._references, self._seen = timeline, references, history.seen
        self._rows = history.labeled_rows + history.unlabeled_rows
        self._first = (self._seen > 0).argmax(axis=0)
        self._rows_before, self._labeled_before = (np.append(0, r.cumsum()) for r in (self._rows, history.labeled_rows))
        self._raised: set[int] = set()
        # Most labels are in every reference, and need no look on any day.
        self._is_stranger = np.array([not all(label in r.true for r in references) for label in history.labels], bool)

    def _is_listed(self, label: str, day: int) -> bool:
        reference = reference_on(self._timeline.history.days[day], self._references)
        return reference is not None and label in reference.true

    def on(self, day: int) -> Iterator[Signal]:
        is_candidate = self._is_stranger if self._references else self._is_surprising(day)
        for column in np.flatnonzero((self._seen[day] > 0) & is_candidate).tolist():
            if column not in self._raised and not self._is_listed(self._timeline.history.labels[column], day):
                self._raised.add(column)
                start = day if self._references else int(self._first[column])
                count, rows = self._seen[start : day + 1, column].sum(), self._rows[start : day + 1].sum()
                yield self._signal(column, start, day, float(count), float(rows))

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

    def _signal(self, column: int, start: int, day: int, count: float, rows: float) -> Signal:
        timeline, label = self._timeline, self._timeline.history.labels[column]

        def recovery(later: int) -> int | None:
            is_gone = (
                later - day >= BASELINE_DAYS and not self._seen[later - BASELINE_DAYS + 1 : later + 1, column].any()
            )
            if is_gone:
                self._raised.discard(column)
            return start if is_gone or self._is_listed(label, later) else None

        uses_truth = bool(timeline.history.is_well_labeled[day])
        before = timeline.days("true" if uses_truth else "predicted", 0, start - 1)[-BASELINE_DAYS:]
        comparison = Comparison(before, list(range(start, day + 1)), before, False)
        known = "is not in the reference" if self._references else "is new"
        evidence = f"`{label}` {known}: {count:,.0f} row{'s' * (count != 1)}, {count / rows:.1%} of all."
        return Signal(
            "new_label", label, 0, comparison, 0.0, count / rows, count**0.5, evidence, recovery, uses_truth=uses_truth
        )
