"""A model's whole history as arrays: one row per calendar day, one column per series and class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evaluators.metrics.dictionary import ALL
from evaluators.metrics.misreadings import why_no_headline
from evaluators.metrics.significance import Floats, Tally, divide

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Kind = Literal["f1", "recall", "true", "predicted"]
COUNTS = ("tp", "fp", "fn", "unlabeled")
ROWS = ("true_rows", "predicted_rows", "unlabeled_rows")
_HITS: dict[Kind, tuple[str, ...]] = {
    "f1": ("tp",),
    "recall": ("tp",),
    "true": ("tp", "fn"),
    "predicted": ("tp", "fp", "unlabeled"),
}
_MISSES: dict[Kind, tuple[str, ...]] = {"f1": ("fp", "fn"), "recall": ("fn",)}

# A day is well labelled when its coverage is near what the days before it have settled at.
_SETTLING_DAYS = 56
_NEAR = 0.95


class Slice(NamedTuple):
    model_version: str = ALL
    segment_name: str = ALL
    segment_value: str = ALL

    @property
    def narrowness(self) -> int:
        return (self.model_version != ALL) + (self.segment_name != ALL)

    def overlaps(self, other: "Slice") -> bool:
        versions = ALL in (self.model_version, other.model_version) or self.model_version == other.model_version
        return versions and (self.segment_name != other.segment_name or self.segment_value == other.segment_value)

    def __str__(self) -> str:
        version = [f"version {self.model_version}"] * (self.model_version != ALL)
        return (
            ", ".join(version + [f"{self.segment_name} {self.segment_value}"] * (self.segment_name != ALL))
            or "all rows"
        )


@dataclass(frozen=True)
class ClassDays:
    """Series 0 is the pooled one. Its columns come first, one for each of `labels`, in order."""

    days: list[date]
    slices: list[Slice]
    labels: list[str]
    column_series: Ints
    column_label: Ints
    counts: Mapping[str, NDArray[Any]]  # COUNTS and their squares by column, ROWS by pooled column
    totals: Mapping[str, Floats]  # COUNTS and their squares by series
    labeled_rows: Floats  # pooled, by day
    unlabeled_rows: Floats

    @property
    def pooled(self) -> Ints:
        return np.arange(len(self.labels))

    def tally(self, kind: Kind, days: Sequence[int], columns: Ints | None = None) -> Tally:
        at = np.asarray(days, dtype=np.int64)
        index = at if columns is None else np.ix_(at, columns)
        series = self.column_series if columns is None else self.column_series[columns]
        parts = []
        for power in ("", "_squared"):
            hits = sum(self.counts[name + power][index].astype(np.float64) for name in _HITS[kind])
            if kind in _MISSES:
                misses = sum(self.counts[name + power][index].astype(np.float64) for name in _MISSES[kind])
            else:
                misses = np.maximum(sum(self.totals[name + power][at] for name in _HITS[kind])[:, series] - hits, 0)  # type: ignore[index]
            parts += [hits, misses]
        return np.array(parts)

    def pooled_tally(self, kind: Kind, days: Sequence[int]) -> Tally:
        """`tally` with the days added up, in a fraction of its time and memory."""
        at, used = np.asarray(days, dtype=np.int64), {*_HITS[kind], *_MISSES.get(kind, ())}

        def add_up(tables: Mapping[str, NDArray[Any]], power: str) -> dict[str, Floats]:
            return {name + power: tables[name + power][at].sum(axis=0, dtype=np.float64)[None] for name in used}

        counts, totals = add_up(self.counts, ""), add_up(self.totals, "") | add_up(self.totals, "_squared")
        if all(self.counts[name] is self.counts[f"{name}_squared"] for name in used):
            counts |= {f"{name}_squared": sums for name, sums in counts.items()}
        else:
            counts |= add_up(self.counts, "_squared")
        return replace(self, counts=counts, totals=totals).tally(kind, [0])

    @cached_property
    def seen(self) -> Floats:
        """Rows by day and label, on either side."""
        counts = self.counts
        return np.asarray(np.maximum(counts["true_rows"], counts["predicted_rows"] + counts["unlabeled_rows"]), float)

    @cached_property
    def coverage(self) -> Floats:
        return divide(self.labeled_rows, self.labeled_rows + self.unlabeled_rows)

    @cached_property
    def is_well_labeled(self) -> Flags:
        """Labels come sooner for some classes than others, so a day that still waits is a skewed sample."""
        flags = np.zeros(len(self.days), dtype=bool)
        filled = np.flatnonzero(np.isfinite(self.coverage))
        for place, day in enumerate(filled.tolist()):
            recent = filled[max(0, place - _SETTLING_DAYS) : place + 1]
            flags[day] = (
                self.labeled_rows[day] > 0
                and not self.doubt(day)
                and (
                    self.unlabeled_rows[day] == 0
                    or (
                        self._has_usual_coverage(recent) and self._has_every_class(day, recent[:-1][flags[recent[:-1]]])
                    )
                )
            )
        return flags

    def doubt(self, day: int) -> str | None:
        """Why the labels of the seven days to this one cannot stand for their rows, if they cannot."""
        week = slice(max(day - 6, 0), day + 1)
        if not (unlabeled := self.unlabeled_rows[week].sum()):
            return None
        # Two classes of each kind are enough to tell.
        true, others = (
            [self.labels[place] for place in np.flatnonzero(self.counts[name][week].any(axis=0))[:2]]
            for name in ("true_rows", "unlabeled_rows")
        )
        return why_no_headline(self.labeled_rows[week].sum(), unlabeled, true, others)

    def _has_usual_coverage(self, recent: Ints) -> bool:
        coverage = self.coverage[recent]
        # Lag only ever lowers coverage from one day to the next, so the rises measure its noise alone.
        rises = np.maximum(np.diff(coverage[:-1]), 0)
        noise = np.quantile(rises, 0.75) if len(rises) > 3 else 0
        return bool(coverage[-1] >= _NEAR * np.quantile(coverage, 0.75) - 2.5 * noise)

    def _has_every_class(self, day: int, earlier: Ints) -> bool:
        """A rare class can be wholly unlabelled without denting the day's coverage."""
        labeled, unlabeled = (self.counts[name] for name in ("predicted_rows", "unlabeled_rows"))
        usual = divide(labeled[earlier].sum(axis=0), (labeled[earlier] + unlabeled[earlier]).sum(axis=0))
        usual = usual * min(
            1, np.nan_to_num(self.coverage[day] / np.nanmean(self.coverage[earlier])) if len(earlier) else 1
        )
        expected = usual * (labeled[day] + unlabeled[day])
        missing = expected - labeled[day]
        return not ((missing >= 5) & (missing > 0.1 * expected) & (missing**2 > 20 * expected * (1 - usual))).any()

    def headline_day(self, before: date) -> date | None:
        """The latest complete and well-labelled day, or the nearest thing to one."""
        complete = np.array([day < before for day in self.days], dtype=bool)
        for flags in (self.is_well_labeled & complete, self.labeled_rows > 0):
            for day in np.flatnonzero(flags)[::-1].tolist():
                if not self.doubt(day):
                    return self.days[int(day)]
        return None
