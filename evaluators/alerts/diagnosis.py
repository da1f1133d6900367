"""Why an incident happened: which classes, what they are taken for, where, and of what kind."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from evaluators.alerts.episodes import Incident
from evaluators.alerts.timeline import FALSE_ALARM_RATE, Comparison, Signal
from evaluators.config.alerts import SEVERITIES
from evaluators.metrics.class_days import ClassDays, Ints, Kind
from evaluators.metrics.hierarchical import Taxonomy
from evaluators.metrics.significance import Floats, compare, divide, f1_of_jaccard, rate

Cause = Literal["label_set_change", "class_degradation", "class_mix_shift", "low_support", "unexplained"]
THIN_ROWS = 10
RECALL_FALL = 0.05
SHARE_MOVE = 0.15
CONFUSIONS_KEPT = 10


class Cells(NamedTuple):
    """Pooled confusion cells, with labels as places. -1 is no prediction."""

    true: Ints
    predicted: Ints
    weight: Floats


class Confusion(NamedTuple):
    true_label: str
    predicted_label: str | None
    rate_before: float
    rate_after: float
    extra_rows: float


@dataclass
class Diagnosis:
    """Figures are for all rows. `cells` gives those of some days, and is None for multi-label data."""

    incident: Incident
    history: ClassDays
    cells: Callable[[Sequence[int]], Cells] | None
    taxonomy: Taxonomy | None = None
    _cells: dict[str, Cells] = field(default_factory=dict)

    @cached_property
    def lead(self) -> Signal:
        """The signal whose days and slice the diagnosis uses."""
        return max(
            self.incident.episodes,
            key=lambda e: (
                e.signal.uses_truth and bool(e.signal.comparison.before),
                e.signal.day - self.incident.opened <= 2,
                round(e.signal.strength, 3),
                SEVERITIES.index(e.severity),
            ),
        ).signal

    @property
    def comparison(self) -> Comparison:
        return self.lead.comparison

    @property
    def is_scored(self) -> bool:
        """Whether there are labelled days on both sides to compare."""
        labeled = self.history.labeled_rows
        return self.lead.uses_truth and all(
            labeled[days].any() for days in (self.comparison.before, self.comparison.now)
        )

    def levels(self, kind: Kind) -> tuple[Floats, Floats]:
        """Each class's rate before and after."""
        before, after = (
            rate(self.history.tally(kind, days, self.history.pooled))
            for days in (self.comparison.before, self.comparison.now)
        )
        return (f1_of_jaccard(before), f1_of_jaccard(after)) if kind == "f1" else (before, after)

    @cached_property
    def macro(self) -> tuple[float, float]:
        before, after = self.levels("f1")
        return float(np.nanmean(before)), float(np.nanmean(after))

    @cached_property
    def contributions(self) -> Floats:
        """They add up to the change in macro F1. A class that comes or goes is measured from the old mean."""
        before, after = self.levels("f1")
        old = self.macro[0]
        return np.asarray((np.nan_to_num(after, nan=old) - np.nan_to_num(before, nan=old)) / np.isfinite(after).sum())

    @cached_property
    def mix_effect(self) -> float | None:
        """The part of the change that goes away when the new rows are reweighted to the old class mix."""
        if self.cells is None:
            return None
        cells, (before, after) = self._pooled_cells("now"), self.levels("true")
        weights = cells.weight * np.where(before > 0, divide(before, after), 1)[cells.true]
        size, is_hit, is_given = len(before), cells.true == cells.predicted, cells.predicted >= 0
        hits, true = (np.bincount(cells.true, w, size) for w in (weights * is_hit, weights))
        predicted = np.bincount(cells.predicted[is_given], weights[is_given], size)
        return self.macro[1] - float(np.nanmean(f1_of_jaccard(divide(hits, true + predicted - hits))))

    def _pooled_cells(self, side: str) -> Cells:
        if side not in self._cells and self.cells:
            self._cells[side] = self.cells(getattr(self.comparison, side))
        return self._cells[side]

    @cached_property
    def confusions(self) -> list[Confusion]:
        """The pairs that grew most, in rows beyond what their earlier rate would give."""
        if self.cells is None or not self.is_scored:
            return []
        labels, before, after = self.history.labels, self._pooled_cells("before"), self._pooled_cells("now")
        old_sizes, new_sizes = (np.bincount(cells.true, cells.weight, len(labels)) for cells in (before, after))
        old = {(t, p): w / old_sizes[t] for t, p, w in zip(*before, strict=True) if w}
        grown = [
            Confusion(
                labels[t],
                labels[p] if p >= 0 else None,
                old.get((t, p), 0.0),
                w / new_sizes[t],
                w - old.get((t, p), 0) * new_sizes[t],
            )
            for t, p, w in zip(*after, strict=True)
            if t != p and w > old.get((t, p), 0) * new_sizes[t] * (1 + 1e-9)
        ]
        return sorted(grown, key=lambda c: (-round(c.extra_rows, 6), c.true_label, c.predicted_label or ""))[
            :CONFUSIONS_KEPT
        ]

    def _moved(self, kind: Kind, threshold: float) -> list[str]:
        """The classes whose rate moved significantly, in the lead's slice or over all rows. Most evident first."""
        history, comparison = self.history, self.comparison
        columns = np.flatnonzero(np.isin(history.column_series, [0, self.lead.series]))
        before, now, usual = (
            history.tally(kind, d, columns) for d in (comparison.before, comparison.now, comparison.history)
        )
        change, step = compare(before, now, usual), rate(now) - rate(before)
        is_past = (-step if kind == "recall" else np.abs(step)) > threshold * rate(before)
        found = np.flatnonzero(is_past & (change.p_value < FALSE_ALARM_RATE / max(np.isfinite(step).sum(), 1)))
        ranked = found[np.argsort(-np.abs(change.evidence[found]), kind="stable")]
        return list(dict.fromkeys(history.labels[label] for label in history.column_label[columns[ranked]]))

    @cached_property
    def degraded(self) -> list[str]:
        return self._moved("recall", RECALL_FALL) if self.is_scored else []

    @cached_property
    def shifted(self) -> list[str]:
        return self._moved("true", SHARE_MOVE) if self.is_scored else []

    @cached_property
    def newcomers(self) -> list[str]:
        """Labels that raised new_label, or that are absent before and too many after to be chance."""
        raised = [str(e.signal.label) for e in self.incident.episodes if e.signal.rule == "new_label"]
        seen, comparison = self.history.seen, self.comparison
        before, after = seen[comparison.before].sum(axis=0), seen[comparison.now].sum(axis=0)
        expected = after * before.sum() / max(after.sum(), 1)
        found = [
            self.history.labels[c]
            for c in np.flatnonzero((before == 0) & (after >= THIN_ROWS) & (expected >= THIN_ROWS))
        ]
        sizes = dict(zip(self.history.labels, after, strict=True))
        # One stray label on the day of a real degradation is not its cause.
        material = [label for label in raised if sizes[label] >= THIN_ROWS or not self.degraded]
        return sorted({*material, *found}, key=lambda label: (-sizes[label], label))

    @cached_property
    def cause(self) -> Cause:
        if self.newcomers:
            return "label_set_change"
        if self.degraded:
            return "class_degradation"
        if not self.is_scored:
            return "unexplained"
        change = self.macro[1] - self.macro[0]
        is_left_over = self.mix_effect is not None and self.mix_effect > change / 2 and change < -0.01
        if self.shifted and not (is_left_over and self._is_thin):
            return "class_mix_shift"
        return "low_support" if self._is_thin else "unexplained"

    @cached_property
    def _is_thin(self) -> bool:
        """Whether classes that are absent or have too few rows carry most of a fall."""
        thin = self.history.counts["true_rows"][self.comparison.now].sum(axis=0) < THIN_ROWS
        return bool(self.contributions[thin].sum() < 0.5 * self.contributions.sum() < 0)

    @cached_property
    def classes(self) -> list[str]:
        """The classes behind the incident, the central one first."""
        places = {label: place for place, label in enumerate(self.history.labels)}
        if self.cause == "class_degradation":
            return sorted(self.degraded, key=lambda label: self.contributions[places[label]])
        named = [str(e.signal.label) for e in self.incident.episodes if e.signal.label]
        worst = [self.history.labels[int(self.contributions.argmin())]] if self.is_scored else []
        return self.newcomers or self.shifted[:1] or named[:1] or worst

    @cached_property
    def series(self) -> int:
        """Where the incident sits. A new version has no past of its own, so it is held against the pooled one."""
        history, now = self.history, self.comparison.now
        if self.lead.series or self.cause not in ("class_degradation", "label_set_change"):
            return self.lead.series
        columns = np.flatnonzero(np.isin(history.column_label, [history.labels.index(c) for c in self.classes]))
        series, size = history.column_series[columns], len(history.slices)
        hits, misses = history.tally("recall", now, columns)[:2].sum(axis=1)
        if self.cause == "class_degradation":
            excess = np.nan_to_num(self.levels("recall")[0][history.column_label[columns]]) * (hits + misses) - hits
            volume = np.bincount(series, hits + misses, size)
        else:
            excess = history.tally("f1", now, columns)[:2].sum(axis=(0, 1))
            volume = (history.totals["tp"] + history.totals["fn"])[now].sum(axis=0)
        shares = divide(np.bincount(series, excess, size), float(excess[series == 0].sum()))
        # Among the slices that hold most of the trouble, the one that holds the least of everything else.
        lift = np.where(shares >= 0.75, shares - divide(volume, float(volume[0])), 0)
        return int(lift.round(6).argmax()) if lift.max() > 0.2 else 0

    @property
    def node(self) -> str | None:
        """The deepest taxonomy node over all the classes behind the incident."""
        if self.taxonomy is None or not self.classes:
            return None
        paths = [self.taxonomy.path(label)[:-1] or (label,) for label in self.classes]
        shared = [steps[0] for steps in zip(*paths, strict=False) if len(set(steps)) == 1]
        return shared[-1] if shared else None
