"""Why an incident happened: which classes, what they are taken for, where, and of what kind."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from evaluators.alerts.diagnosis.ranking import Ranker, Ranking
from evaluators.alerts.diagnosis.suspects import BEYOND_CHANCE, THIN_ROWS, Suspects
from evaluators.alerts.incident import Incident
from evaluators.alerts.rules.signals import Signal
from evaluators.alerts.rules.timeline import WEEK
from evaluators.metrics.class_scores import ClassScores, Counts, score_counts
from evaluators.metrics.scheme import Scheme
from evaluators.stats.class_days import ClassDays, Kind
from evaluators.stats.significance import Floats, Ints, divide, rate

Cause = Literal["label_set_change", "class_degradation", "class_mix_shift", "low_support", "unexplained"]
CONFUSIONS_KEPT = 10


class Cells(NamedTuple):
    """Pooled confusion cells, with labels as places. -1 is no prediction."""

    true: Ints
    predicted: Ints
    weight: Floats
    weight_squared: Floats


class Confusion(NamedTuple):
    true_label: str
    predicted_label: str | None
    rate_before: float
    rate_after: float
    extra_rows: float
    variance: float


@dataclass
class Diagnosis:
    """Figures are the kernel's, for all rows. `cells` gives those of some days, and is None for multi-label data."""

    incident: Incident
    scheme: Scheme
    cells: Callable[[Sequence[int]], Cells] | None
    last_day: int
    positive: str | None = None
    ranker: Ranker | None = None

    @cached_property
    def lead(self) -> Signal:
        return self.incident.lead

    @property
    def history(self) -> ClassDays:
        return self.lead.timeline.history

    @cached_property
    def suspects(self) -> Suspects:
        return Suspects(self.lead, self.incident.signals, self.incident.known)

    @cached_property
    def windows(self) -> dict[str, list[int]]:
        """The days before and after, and the latest ones of an incident that is still open."""
        latest = self.lead.latest(self.last_day) if self.incident.open_episodes else []
        return {"before": self.lead.before, "after": self.lead.comparison.now, "latest": latest}

    @property
    def is_scored(self) -> bool:
        """Whether there are well-labelled days on both sides to compare."""
        return self.suspects.side == "true" and bool(self.lead.before)

    @property
    def is_about_scores(self) -> bool:
        return any(signal.gauge.kind == "f1" for signal in self.incident.signals)

    @cached_property
    def scores(self) -> dict[str, ClassScores]:
        """Of each window, and of the days after as they would be at the earlier class mix."""
        history, counts = self.history, {}
        for name, days in self.windows.items():
            if days:
                sums = (history.counts[n][days][:, history.pooled].sum(axis=0, dtype=float) for n in ("tp", "fp", "fn"))
                counts[name] = Counts(next(sums), next(sums), next(sums), history.days[days[-1]])
        if self._cells:
            cells, before, after = self._cells[1], self.shares("true", "before"), self.shares("true", "after")
            weights = cells.weight * np.where(before > 0, divide(before, after), 1)[cells.true]
            size, is_hit, is_given = len(before), cells.true == cells.predicted, cells.predicted >= 0
            hits, misses = (np.bincount(cells.true, weights * flags, size) for flags in (is_hit, ~is_hit))
            wrong = np.bincount(cells.predicted[is_given], (weights * ~is_hit)[is_given], size)
            counts["earlier mix"] = Counts(hits, wrong, misses, counts["after"].last_day)
        return dict(zip(counts, score_counts(list(counts.values()), history.labels, self.scheme), strict=True))

    def shares(self, side: Kind, window: str) -> Floats:
        return rate(self.history.tally(side, self.windows[window], self.history.pooled))

    @property
    def change(self) -> float:
        return self.scores["after"].macro_f1 - self.scores["before"].macro_f1

    @cached_property
    def contributions(self) -> Floats:
        """They add up to the change in macro F1. A class that comes or goes is measured from the old mean."""
        before, after = (self.scores[window] for window in ("before", "after"))
        old, new = (np.nan_to_num(scores.averaged_f1, nan=before.macro_f1) for scores in (before, after))
        return divide(new - old, float(np.isfinite(after.averaged_f1).sum()))

    @property
    def mix_effect(self) -> float | None:
        """The part of the change that goes away when the new rows are reweighted to the old class mix."""
        return self.scores["after"].macro_f1 - self.scores["earlier mix"].macro_f1 if self._cells else None

    @cached_property
    def _cells(self) -> list[Cells]:
        return [self.cells(self.windows[name]) for name in ("before", "after")] if self.cells and self.is_scored else []

    @cached_property
    def confusions(self) -> list[Confusion]:
        """Every mistake of either window, by its rows beyond what the earlier rate would give. The most come first."""
        if not self._cells:
            return []
        labels, found = self.history.labels, []
        old_sizes, sizes = (np.bincount(cells.true, cells.weight, len(labels)).tolist() for cells in self._cells)
        old, new = (
            {(t, p): sums for t, p, *sums in zip(*(part.tolist() for part in cells), strict=True) if t != p}
            for cells in self._cells
        )
        for t, p in old.keys() | new.keys():
            if sizes[t]:
                (was, was_squared), (now, now_squared) = (side.get((t, p), (0.0, 0.0)) for side in (old, new))
                scale = sizes[t] / old_sizes[t] if old_sizes[t] else 0
                rates, variance = (was * scale / sizes[t], now / sizes[t]), now_squared + was_squared * scale**2
                found.append(Confusion(labels[t], labels[p] if p >= 0 else None, *rates, now - was * scale, variance))
        return sorted(found, key=lambda c: (-round(c.extra_rows, 6), c.true_label, c.predicted_label or ""))

    @property
    def grown_confusions(self) -> list[Confusion]:
        return [pair for pair in self.confusions[:CONFUSIONS_KEPT] if pair.rate_after > pair.rate_before * (1 + 1e-9)]

    def main_mistake(self, label: str) -> Confusion | None:
        """The one that holds most of a class's new mistakes, and is ahead of the next beyond chance."""
        first, second, *_ = [*(own := [p for p in self.confusions if p.true_label == label]), None, None]
        if first is None or first.extra_rows <= sum(pair.extra_rows for pair in own) / 2:
            return None
        lead, variance = first.extra_rows, first.variance
        if second:
            lead, variance = lead - max(second.extra_rows, 0), variance + second.variance
        return first if lead > BEYOND_CHANCE * variance**0.5 else None

    @cached_property
    def newcomers(self) -> list[str]:
        """Labels that raised new_label, or that first came with the incident. Largest first."""
        history, now = self.history, self.windows["after"]
        sizes = dict(zip(history.labels, history.seen[now].sum(axis=0).tolist(), strict=True))
        raised = [
            str(s.gauge.label) for s in self.incident.signals if s.rule == "new_label" and sizes[str(s.gauge.label)]
        ]
        has_other_cause = self.is_scored and (self.suspects.degraded or self.suspects.is_broad or self.suspects.shifted)
        # One stray label on the day of a real change is not its cause.
        material = [label for label in raised if sizes[label] >= THIN_ROWS or not has_other_cause]
        earlier = history.seen[: max(now[0] - WEEK, 0)].sum(axis=0)
        found = [label for label in self.suspects.absent_before if not earlier[history.places[label]]]
        return sorted({*material, *found}, key=lambda label: (-sizes[label], label))

    @cached_property
    def cause(self) -> Cause:
        suspects = self.suspects
        if self.newcomers:
            return "label_set_change"
        if not self.is_scored:
            return "unexplained"
        if suspects.has_clear_fall or (self._has_fallen and not (suspects.shifted and self._is_mostly_mix)):
            return "class_degradation"
        is_left_over = self.mix_effect is not None and self.mix_effect > self.change / 2 and self.change < -0.01
        if suspects.shifted and not (is_left_over and self._is_thin):
            return "class_mix_shift"
        return "low_support" if self._is_thin else "unexplained"

    @cached_property
    def ranking(self) -> Ranking | None:
        """Of the positive class, or else of the class that got worse, or else of the model."""
        if not (self.ranker and self.is_scored and self.is_about_scores):
            return None
        found = self.ranker(self.windows["before"], self.windows["after"])
        degraded = self.classes[:1] if self.cause == "class_degradation" and self.suspects.degraded else []
        candidates: list[str | None] = [self.positive] if self.positive else [*degraded, None]
        for label in candidates:
            if label in found:
                before, after = (self.scores[window].f1 for window in ("before", "after"))
                place = self.history.places.get(label or "")
                return Ranking(label, *found[label], None if place is None else (before[place], after[place]))
        return None

    @property
    def likely_cause(self) -> str:
        """`cause` is what the labels show. A model's scores can tell more."""
        rules, ranking = {signal.rule for signal in self.incident.current_signals}, self.ranking
        is_open = self.cause in ("unexplained", "low_support")
        may_be_scores = is_open or (self.cause == "class_degradation" and self.positive is not None)
        if may_be_scores and ("auc_drop" in rules or (ranking and ranking.has_fallen)):
            return "ranking_degradation"
        if self.cause != "label_set_change" and ranking and ranking.threshold_misfits and not ranking.has_fallen:
            return "threshold_mismatch"
        if is_open and "calibration_drift" in rules:
            return "miscalibration"
        return "score_shift" if is_open and "score_shift" in rules else self.cause

    @property
    def _has_fallen(self) -> bool:
        """Recalls that fell within their wobble count only where a score has raised a signal."""
        return self.is_about_scores and bool(self.suspects.degraded or self.suspects.is_broad)

    @property
    def _is_mostly_mix(self) -> bool:
        """Whether the model's own part of the change is no loss, or the smaller one."""
        return self.mix_effect is not None and self.change - self.mix_effect >= min(self.mix_effect, 0)

    @cached_property
    def thin_classes(self) -> list[str]:
        """Those that are absent or have too few rows, and pull the average down. The heaviest pull is first."""
        rows = self.history.counts["true_rows"][self.windows["after"]].sum(axis=0)
        pulls = self.contributions[self.history.pooled]
        return [
            self.history.labels[c] for c in np.argsort(pulls, kind="stable") if rows[c] < THIN_ROWS and pulls[c] < 0
        ]

    @property
    def _is_thin(self) -> bool:
        """Whether thin classes carry most of a fall, net of those among them that gained."""
        thin = self.history.counts["true_rows"][self.windows["after"]].sum(axis=0) < THIN_ROWS
        return bool(self.contributions[self.history.pooled][thin].sum() < self.change / 2 < -0.0025)

    @cached_property
    def classes(self) -> list[str]:
        """The classes behind the incident, the central one first."""
        if self.cause == "class_degradation" and self.suspects.degraded:
            before, after = (self.scores[window].f1 for window in ("before", "after"))
            falls = dict(zip(self.history.labels, np.nan_to_num(after - before).round(9).tolist(), strict=False))
            return sorted(self.suspects.degraded, key=falls.__getitem__)
        shifted = self.suspects.shifted if self.lead.before and self.cause != "class_degradation" else []
        named = [signal.gauge.label for signal in (self.lead, *self.incident.signals) if signal.gauge.label]
        worst = [self.history.labels[int(self.contributions[self.history.pooled].argmin())]] if self.is_scored else []
        return self.newcomers or shifted or named[:1] or worst

    @property
    def side_of_newcomer(self) -> Kind:
        """Whether the first new label is more a true one or a predicted one."""
        place = self.history.places[self.newcomers[0]]
        is_true = self.shares("true", "after")[place] >= self.shares("predicted", "after")[place]
        return "true" if self.suspects.side == "true" and is_true else "predicted"

    @cached_property
    def series(self) -> int:
        """Where the incident sits: a slice that stands out, or else all rows."""
        if not self.lead.before:
            return self.lead.gauge.series
        if self.cause == "class_degradation":
            place = self.suspects.place_of_misses
        elif self.cause == "label_set_change":
            place = self.suspects.place_of_share(self.newcomers[0], self.side_of_newcomer)
        else:
            place = self.suspects.place_of_share(self.classes[0]) if self.suspects.shifted else None
        return place.series if place else 0

    @property
    def node(self) -> str | None:
        """The deepest taxonomy node over all the classes behind the incident."""
        if self.scheme.taxonomy is None or not self.classes:
            return None
        paths = [self.scheme.taxonomy.path(label)[:-1] or (label,) for label in self.classes]
        shared = [steps[0] for steps in zip(*paths, strict=False) if len(set(steps)) == 1]
        return shared[-1] if shared else None
