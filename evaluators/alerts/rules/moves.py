"""Rules about change: an average or a class's F1 falls, or a class's share moves."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import ndtr

from evaluators.alerts.rules.signals import MIN_ROWS, Gauge, Move, Signal, Topic, allowance, class_gauge, class_levels
from evaluators.alerts.rules.timeline import BASELINE_DAYS, WEEK, Comparison, Timeline
from evaluators.config.alerts import AlertSettings, Rule
from evaluators.stats.class_days import ClassDays, Kind, Slice
from evaluators.stats.significance import Floats, Ints, Tally, divide, effective_rows, evidence

# A short window sees a sudden change at once, and a long one gathers what a thin class or a slow decay shows.
SCORE_WINDOWS = (1, 3, WEEK, 2 * WEEK, BASELINE_DAYS)
SHARE_WINDOWS = (1, 3, WEEK)
# Keeps one thin class from swamping the others in the test of a macro-like average.
_ROWS_ADDED = 5


@dataclass(frozen=True)
class Averages:
    """What the kernel says of the primary average."""

    name: str
    # By name, an array of days by series. "day" is its F1 on each day.
    scores: dict[str, Floats]
    # By day and label, each class's weight in it over the last 28 days.
    class_weights: Floats

    @property
    def is_macro_like(self) -> bool:
        return self.name not in ("micro", "weighted", "samples")

    def levels(self, history: ClassDays, days: Sequence[int], weights: Floats | float) -> Floats:
        """By series, the mean of the days' scores, each by its rows."""
        scores = self.scores["day"][list(days)]
        sizes = history.totals["weight"][list(days)] * np.reshape(weights, (-1, 1)) * np.isfinite(scores)
        return divide(np.nansum(scores * sizes, axis=0), sizes.sum(axis=0))


class Reported:
    """What the open episodes have said. To test it again in any slice that overlaps theirs would only cost time."""

    def __init__(self, history: ClassDays, signals: Iterable[Signal] = ()) -> None:
        self._history, self.slices = history, defaultdict[Topic, list[Slice]](list)
        for signal in signals:
            self.slices[signal.topic].append(signal.slice)

    def covers(self, topic: Topic, series: int) -> bool:
        return any(map(self._history.slices[series].overlaps, self.slices.get(topic, ())))


@dataclass(frozen=True)
class _Look:
    """One comparison, with every column's days added up. It is one of so many `windows` that share an allowance."""

    timeline: Timeline
    reported: Reported
    kind: Kind
    comparison: Comparison
    windows: int
    before: Tally
    now: Tally


def _look(timeline: Timeline, reported: Reported, kind: Kind, comparison: Comparison, windows: int) -> _Look:
    before = timeline.pooled_tally(kind, comparison.before, comparison.weights)
    return _Look(timeline, reported, kind, comparison, windows, before, timeline.pooled_tally(kind, comparison.now))


def labeled_comparisons(timeline: Timeline, day: int) -> list[tuple[Comparison, int]]:
    """Each with the number of parts into which the allowance is cut for it."""
    windows, past = len(SCORE_WINDOWS) + 1, timeline.against_the_past("f1", day)
    shares = [(comparison, windows) for comparison in timeline.latest("f1", day, SCORE_WINDOWS)]
    return shares + [(comparison, windows * len(past)) for comparison in past]


def score_drops(
    timeline: Timeline, reported: Reported, averages: Averages, settings: AlertSettings, day: int
) -> Iterator[Move]:
    for comparison, among in labeled_comparisons(timeline, day):
        look = _look(timeline, reported, "f1", comparison, among)
        of_classes = list(_class_moves(look, "class_drop", settings.threshold("class_drop")))
        yield from _average_drops(look, averages, settings.threshold("average_drop"), of_classes)
        yield from of_classes


def share_shifts(timeline: Timeline, reported: Reported, threshold: float, day: int) -> Iterator[Move]:
    """Of true labels, or of predicted ones while those are incomplete."""
    side: Kind = "true" if timeline.history.is_well_labeled[day] else "predicted"
    for comparison in timeline.latest(side, day, SHARE_WINDOWS):
        look = _look(timeline, reported, side, comparison, 2 * len(SHARE_WINDOWS))  # it is tested both ways
        for move in _class_moves(look, "share_shift", threshold):
            yield replace(move, rule="vanished_label") if side == "true" and move.observed == 0 else move


def vanished_labels(history: ClassDays, threshold: float) -> dict[int, list[str]]:
    """By day, the classes that `vanished_label` finds absent from all rows."""
    timeline, rows, found = Timeline(history), history.counts["true_rows"].astype(np.float64), {}
    for day in np.flatnonzero(history.is_well_labeled).tolist():
        # Only a class that would have had several rows since it was last seen can be absent beyond chance.
        recent = rows[max(day - BASELINE_DAYS - WEEK, 0) : day + 1]
        sizes = recent.sum(axis=1)
        absent_for = (recent[::-1].cumsum(axis=0) == 0).T @ sizes[::-1]
        if (divide(recent.sum(axis=0), sizes.sum() - absent_for) * absent_for > 3).any():
            moves = [
                move
                for move in share_shifts(timeline, Reported(history), threshold, day)
                if move.rule == "vanished_label"
            ]
            found[day] = sorted({str(move.gauge.label) for move in moves if move.gauge.series == 0})
    return found


def _class_moves(look: _Look, rule: Rule, threshold: float) -> Iterator[Move]:
    """Only the columns that pass the threshold, and would pass the test without wobble, are read day by day."""
    timeline, kind, history = look.timeline, look.kind, look.timeline.history
    both = look.before + look.now
    tested = np.flatnonzero(effective_rows(both if kind == "f1" else both * [[[1]], [[0]], [[1]], [[0]]]) >= MIN_ROWS)
    baseline, level = (class_levels(kind, side)[tested] for side in (look.before, look.now))
    # A rise in F1 never counts, and a share counts both ways.
    is_past = (baseline - level if kind == "f1" else np.abs(level - baseline)) > threshold * baseline
    if not is_past.any():
        return
    columns, limits = tested[is_past], allowance(timeline, history.column_series[tested], look.windows)[is_past]
    is_evident = ndtr(-np.abs(evidence(look.before[..., columns], look.now[..., columns]))) < limits
    for place in np.flatnonzero(is_evident):
        label, series = history.labels[history.column_label[columns[place]]], history.column_series[columns[place]]
        is_evident[place] = not look.reported.covers((rule, label, ""), series)
    if not is_evident.any():
        return
    columns, limits = columns[is_evident], limits[is_evident]
    change = look.comparison.test(partial(timeline.tally, kind, columns=columns))
    for found in np.flatnonzero(change.p_value < limits):
        gauge, z, comparison = class_gauge(timeline, kind, int(columns[found])), change.evidence[found], look.comparison
        baseline_days, now = (timeline.kept(days, str(gauge.label)) for days in (comparison.baseline, comparison.now))
        if (baseline_days, now) != (comparison.baseline, comparison.now):
            comparison = timeline.match(kind, baseline_days, now)
        yield Move(timeline, rule, gauge, comparison, abs(float(z)), threshold, int(np.sign(z)))


def _average_drops(look: _Look, averages: Averages, threshold: float, of_classes: list[Move]) -> Iterator[Move]:
    """A drop is significant by its own test, or when significant drops of its classes amount to it."""
    history, comparison = look.timeline.history, look.comparison
    baseline = averages.levels(history, comparison.before, comparison.weights)
    level = averages.levels(history, comparison.now, 1)
    weight, squares = (history.totals[name][comparison.now].sum(axis=0) for name in ("weight", "weight_squared"))
    tested = np.flatnonzero(np.isfinite(level + baseline) & (divide(weight**2, squares) >= MIN_ROWS))
    is_past = (level < baseline * (1 - threshold))[tested]
    is_past[is_past] = [not look.reported.covers(("average_drop", None, ""), series) for series in tested[is_past]]
    if not is_past.any():
        return
    class_weights = averages.class_weights[comparison.now[-1]]
    weighings = _weighings(look, class_weights[history.column_label], averages.is_macro_like)
    limits = allowance(look.timeline, tested, look.windows * len(weighings))[is_past]
    screens = np.array(
        [evidence(*(history.by_series(side * own) for side in (look.before, look.now))) for own in weighings]
    )
    for series, limit in zip(tested[is_past].tolist(), limits, strict=True):
        drops = [drop for drop in of_classes if drop.gauge.series == series]
        z = float(screens[:, series].min())
        if not drops and ndtr(z) >= limit:
            continue
        columns = np.flatnonzero(history.column_series == series)
        gauges = [_average_gauge(history, averages, series, columns, own[..., columns]) for own in weighings]
        changes = [comparison.test(gauge.tally) for gauge in gauges]
        chances = [change.p_value[0] if change.evidence[0] < 0 else 1 for change in changes]
        lost = sum((d.baseline - d.observed) * class_weights[history.places[str(d.gauge.label)]] for d in drops)
        amounts_to_it = lost > threshold * baseline[series] * class_weights[history.column_label[columns]].sum()
        if min(chances) < limit or (averages.is_macro_like and amounts_to_it):
            # Its slice is chosen by its classes' evidence too, though it never outranks them.
            strength = max(-z, 0.99 * max((drop.strength for drop in drops), default=0))
            gauge = gauges[int(np.argmin(chances))]
            yield Move(look.timeline, "average_drop", gauge, comparison, strength, threshold, -1)


def _weighings(look: _Look, class_weights: Floats, is_macro_like: bool) -> list[Tally]:
    """An average of F1s is biased on small samples, so what is tested is its classes' hits and errors together.

    They are weighed row by row, which sees a fall in all classes best, and for a macro-like average also class by
    class, which sees one in the small ones.
    """
    weighings = [class_weights]
    if is_macro_like:
        both = look.before + look.now
        rows = effective_rows(both)
        added = _ROWS_ADDED * (1 + len(look.comparison.before) / len(look.comparison.now))
        weighings.append(class_weights * np.nan_to_num(divide(rows, both[:2].sum(axis=(0, 1)) * (rows + added))))
    # One wrong row is an error of two classes, so errors count for up to twice their variance.
    return [np.array([own, own, own**2, 2 * own**2])[:, None] for own in weighings]


def _average_gauge(history: ClassDays, averages: Averages, series: int, columns: Ints, weighing: Tally) -> Gauge:
    def tally(days: Sequence[int]) -> Tally:
        return np.asarray((history.tally("f1", days, columns) * weighing).sum(axis=2, keepdims=True))

    def level(days: Sequence[int], weights: Floats | float) -> float:
        return float(averages.levels(history, days, weights)[series])

    return Gauge(f"{averages.name}_f1", "f1", series, None, tally, level)
