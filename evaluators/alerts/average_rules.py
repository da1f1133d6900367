"""Rules about a slice's averages. Their levels are the ones in the marts."""

from collections.abc import Iterator

import numpy as np

from evaluators.alerts.class_rules import MIN_ROWS, Watch
from evaluators.alerts.timeline import WEEK, Comparison, Signal, Timeline, allowance
from evaluators.config.alerts import Rule
from evaluators.config.project import Model
from evaluators.metrics.significance import Floats, Tally, compare, divide, f1_of_jaccard, rate

# A standing rule is tested every night, so its 95% interval is widened to about 99.9%.
_WIDENING = 1.7
# Keeps one thin class from swamping the others in the test of a macro-like average.
_ROWS_ADDED = 5


def average_drops(timeline: Timeline, model: Model, day: int, of_classes: list[Signal]) -> Iterator[Signal]:
    """A drop is significant by its own test, or when significant class drops and new classes amount to it."""
    scores, threshold = timeline.scores, model.alerts.threshold("average_drop")
    totals = timeline.history.totals
    for comparison in timeline.comparisons("f1", day):
        level, last_before = scores["7d" if comparison.is_weekly else "day"][day], comparison.before[-1]
        baseline = scores["7d" if comparison.is_weekly else "28d"][last_before]
        # The macro F1 of a small day runs low, so a day is also held against single days.
        daily = scores["day"][comparison.before]
        usual_day = divide(np.nansum(daily, axis=0), np.isfinite(daily).sum(axis=0))
        floors = {
            "day": np.fmin(scores["28d"][last_before], usual_day) * (1 - threshold),
            "7d": scores["7d"][last_before] * (1 - threshold),
        }
        weight, squares = (
            (totals[f"tp{power}"] + totals[f"fn{power}"])[comparison.now].sum(axis=0) for power in ("", "_squared")
        )
        active = np.flatnonzero(np.isfinite(level) & np.isfinite(baseline) & (divide(weight**2, squares) >= MIN_ROWS))
        for series, limit in zip(active.tolist(), allowance(active), strict=True):
            if not level[series] < floors["7d" if comparison.is_weekly else "day"][series]:
                continue
            watch = _watch(timeline, model, comparison, series, floors)
            change = compare(watch.tally(comparison.before), watch.tally(comparison.now), watch.history)
            is_significant = change.evidence[0] < 0 and change.p_value[0] < limit
            drops = [s for s in of_classes if (s.rule, s.series, s.comparison) == ("class_drop", series, comparison)]
            falls = [(drop.baseline or 0) - drop.observed for drop in drops]
            falls += list(baseline[series] - _newcomer_scores(timeline, comparison, series))
            lost = sum(falls) / scores["classes"][day, series]
            if is_significant or (_is_macro_like(model) and lost > threshold * baseline[series]):
                levels = float(baseline[series]), float(level[series])
                average = model.primary_average.capitalize()
                evidence = f"{average} F1 fell from {levels[0]:.2f} to {levels[1]:.2f} {comparison.words}."
                # Its slice is chosen by its classes' evidence too, though it never outranks them.
                strength = max(-float(change.evidence[0]), 0.99 * max((drop.strength for drop in drops), default=0))
                yield Signal(
                    "average_drop",
                    None,
                    series,
                    comparison,
                    *levels,
                    strength,
                    evidence,
                    watch.recovery,
                    watch.was_there_from,
                )


def _newcomer_scores(timeline: Timeline, comparison: Comparison, series: int) -> Floats:
    """The F1 of each class that was absent before, and has too many rows now for that to have been chance."""
    columns = np.flatnonzero(timeline.history.column_series == series)
    before, now = (timeline.history.tally("f1", days, columns) for days in (comparison.history, comparison.now))
    hits, errors, *squares = now.sum(axis=1)
    is_new = ~before.any(axis=(0, 1)) & (divide((hits + errors) ** 2, np.add(*squares)) >= MIN_ROWS)
    return f1_of_jaccard(rate(now[..., is_new]))


def _is_macro_like(model: Model) -> bool:
    return model.primary_average not in ("micro", "weighted", "samples")


def _watch(timeline: Timeline, model: Model, comparison: Comparison, series: int, floors: dict[str, Floats]) -> Watch:
    """An average of F1s is biased on small samples, so what is tested is its classes' hits and errors, pooled
    with the weight that the average gives each class."""
    history = timeline.history
    columns = np.flatnonzero(history.column_series == series)
    usual = timeline.tally("f1", comparison.history, columns).sum(axis=1)
    size, rows = usual[0] + usual[1], np.nan_to_num(divide((usual[0] + usual[1]) ** 2, usual[2] + usual[3]))
    weights = np.ones(len(columns))
    if _is_macro_like(model):
        added = _ROWS_ADDED * len(comparison.history) / len(comparison.now)
        weights = np.where(rows >= MIN_ROWS, np.nan_to_num(divide(rows, size * (rows + added))), 0)
    if model.primary_average == "business":
        chosen = model.business_weights
        weights *= [chosen.get(history.labels[label], 1) for label in history.column_label[columns]]
    # One wrong row is an error of two classes, so errors count for up to twice their variance.
    powers = np.array([weights, weights, weights**2, 2 * weights**2])[:, None]

    def tally(days: list[int]) -> Tally:
        return np.asarray((timeline.tally("f1", days, columns) * powers).sum(axis=2, keepdims=True))

    def is_back(days: list[int]) -> bool:
        period = "7d" if len(days) == WEEK else "day"
        return bool(timeline.scores[period][days[-1], series] >= floors[period][series])

    return Watch(timeline, "f1", tally, comparison, tally(comparison.history), is_back)


def standing_levels(timeline: Timeline, model: Model, day: int) -> Iterator[Signal]:
    """The floor under the primary average, and the gap between micro and macro, over the last week."""
    if not timeline.days("f1", day, day):
        return
    scores = timeline.scores
    floor, gap = model.alerts.threshold("average_floor"), model.alerts.threshold("micro_macro_gap")
    # A thin segment's macro F1 runs low by chance alone.
    is_solid = (scores["low_support"][day] == 0) | (np.arange(len(timeline.history.slices)) == 0)
    rules: dict[Rule, tuple[str, float]] = {"average_floor": ("7d", floor), "micro_macro_gap": ("gap", gap)}
    for rule, (name, bound) in rules.items():
        sign = -1 if rule == "average_floor" else 1
        excess = sign * (scores[name][day] - bound)
        for series in np.flatnonzero(is_solid & (excess > _WIDENING * scores[f"{name}_margin"][day])):
            level = float(scores[name][day, series])

            def recovery(
                later: int, name: str = name, series: int = int(series), limit: float = sign * bound, sign: int = sign
            ) -> int | None:
                is_back = timeline.days("f1", later, later) and sign * scores[name][later, series] <= limit
                return day if is_back else None

            evidence = (
                f"{model.primary_average.capitalize()} F1 is {level:.2f} over the week, under its floor of {bound:.2f}."
                if rule == "average_floor"
                else (
                    f"Micro F1 is {level:.2f} above macro F1 over the week: small classes do much worse "
                    "than large ones."
                )
            )
            comparison = Comparison([], timeline.days("f1", day - WEEK + 1, day), [], True)
            strength = 1.0 if series == 0 else float(excess[series])
            yield Signal(rule, None, int(series), comparison, bound, level, strength, evidence, recovery)
