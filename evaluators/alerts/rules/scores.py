"""Rules about a model's scores: its ranking or its calibration gets worse, or the scores themselves move."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from evaluators.alerts.rules.moves import SHARE_WINDOWS, Reported, labeled_comparisons
from evaluators.alerts.rules.signals import MIN_ROWS, Gauge, Move, allowance
from evaluators.alerts.rules.timeline import Comparison, Timeline
from evaluators.config.alerts import SCORE_RULES, AlertSettings, Rule
from evaluators.stats.class_days import Kind
from evaluators.stats.score_days import ScoreDays
from evaluators.stats.significance import Flags, Floats, Tally, divide, effective_rows

# The scores are cut where so much of the baseline lies below. A rare class lives in the last of these.
_CUTS = (0.1, 0.5, 0.9, 0.99)
_SURPRISES = {
    "low": "positives among the rows scored up to 0.5, as a multiple of what the {} expect,",
    "high": "mistakes among the rows scored over 0.5, as a multiple of what the {} expect,",
}


def _share(hits: Floats, misses: Floats) -> Floats:
    return divide(hits, hits + misses)


def _has_fallen(baseline: Floats, level: Floats, threshold: float) -> Flags:
    return level < baseline * (1 - threshold)


def _has_moved(baseline: Floats, level: Floats, threshold: float) -> Flags:
    return np.asarray(np.abs(level - baseline) > threshold * baseline)


def _is_further_from_one(baseline: Floats, level: Floats, threshold: float) -> Flags:
    with np.errstate(divide="ignore"):
        is_further = np.abs(np.log(level)) > np.abs(np.log(baseline))
    return np.asarray(is_further & _has_moved(baseline, level, threshold) & (np.abs(level - 1) > threshold))


@dataclass(frozen=True)
class _Watch:
    """A figure of each series. It is one of so many `tests` that share its rule's allowance."""

    rule: Rule
    figure: str
    words: str
    kind: Kind
    tally: Callable[[Sequence[int]], Tally]
    level: Callable[[Floats, Floats], Floats]
    is_past: Callable[[Floats, Floats, float], Flags]
    tests: int = 1

    def levels(self, days: Sequence[int], weights: Floats | float) -> Floats:
        return self.level(*(self.tally(days)[:2] * np.reshape(weights, (-1, 1))).sum(axis=1))

    def gauge(self, series: int) -> Gauge:
        def level(days: Sequence[int], weights: Floats | float) -> float:
            return float(self.levels(days, weights)[series])

        return Gauge(
            self.figure, self.kind, series, None, lambda days: self.tally(days)[..., [series]], level, self.words
        )


def score_moves(timeline: Timeline, reported: Reported, settings: AlertSettings, day: int) -> Iterator[Move]:
    if not (scores := timeline.history.scores):
        return
    for comparison, among in labeled_comparisons(timeline, day):
        for watch in _labeled_watches(scores):
            yield from _moves(timeline, reported, watch, comparison, among, settings.threshold(watch.rule))
    for comparison in timeline.latest("predicted", day, SHARE_WINDOWS):
        for watch in _tails(scores, comparison.baseline):
            yield from _moves(timeline, reported, watch, comparison, len(SHARE_WINDOWS), settings.threshold(watch.rule))


def _labeled_watches(scores: ScoreDays) -> Iterator[_Watch]:
    yield _Watch("auc_drop", "roc_auc", "daily ROC-AUC", "f1", partial(scores.area, "roc_auc"), _share, _has_fallen)
    figure, words = "average_precision", "daily average precision"
    yield _Watch("average_precision_drop", figure, words, "f1", partial(scores.area, figure), _share, _has_fallen)
    for side, pattern in _SURPRISES.items():
        tally, words = partial(scores.surprises, side), f"the number of {pattern.format(scores.noun)}"
        figure = f"{side}_score_surprises"
        yield _Watch("calibration_drift", figure, words, "f1", tally, scores.times_expected, _is_further_from_one, 4)


def _tails(scores: ScoreDays, baseline: list[int]) -> Iterator[_Watch]:
    """They need no labels."""
    cuts = {scores.cut(baseline, share): share >= 0.5 for share in _CUTS} if len(scores.edges) else {}
    for cut, is_upper in cuts.items():
        # Where the baseline ends in one bin, as at a score of 1, that bin is the tail.
        if (cut := min(cut, len(scores.edges) - 1)) > 0:
            where = f"of {scores.edges[cut]:.12g} or more" if is_upper else f"under {scores.edges[cut]:.12g}"
            words, tally = f"the share of {scores.noun} {where}", partial(scores.tail, cut, is_upper)
            yield _Watch("score_shift", "score_share", words, "predicted", tally, _share, _has_moved, 2 * len(_CUTS))


def _moves(
    timeline: Timeline, reported: Reported, watch: _Watch, comparison: Comparison, among: int, threshold: float
) -> Iterator[Move]:
    baseline, level = watch.levels(comparison.before, comparison.weights), watch.levels(comparison.now, 1)
    if not (is_past := watch.is_past(baseline, level, threshold)).any():
        return
    tested = np.flatnonzero(np.isfinite(baseline + level) & (effective_rows(watch.tally(comparison.now)) >= MIN_ROWS))
    change, limits = comparison.test(watch.tally), allowance(timeline, tested, among * watch.tests * len(SCORE_RULES))
    for series in tested[is_past[tested] & (change.p_value[tested] < limits)].tolist():
        if not reported.covers((watch.rule, None, ""), series):
            z = float(change.evidence[series])
            yield Move(timeline, watch.rule, watch.gauge(series), comparison, abs(z), threshold, int(np.sign(z)))
