"""A model's whole history as arrays: one row per calendar day, one column per series and class."""

from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evaluators.labels.ids import ALL
from evaluators.stats.coverage import Coverage
from evaluators.stats.score_days import ScoreDays
from evaluators.stats.significance import Flags, Floats, Ints, Tally

Kind = Literal["f1", "recall", "precision", "specificity", "true", "predicted"]
COUNTS = ("tp", "fp", "fn", "unlabeled")
ROWS = ("true_rows", "predicted_rows", "unlabeled_rows")
# A day that is short of labels may still be waiting for them after so many days, however quick they have been.
_LEAST_WAIT = 14
_FEWEST_SAMPLED = 5
_FULL_COVERAGE = 0.8
_AUDIT_DAYS, _AUDIT_COVERAGE = 28, 1 / 3
_HITS: dict[Kind, tuple[str, ...]] = {
    "f1": ("tp",),
    "recall": ("tp",),
    "precision": ("tp",),
    "specificity": ("tn",),
    "true": ("tp", "fn"),
    "predicted": ("tp", "fp", "unlabeled"),
}
# The misses of a share are the hits of all the other classes.
_MISSES: dict[Kind, tuple[str, ...]] = {
    "f1": ("fp", "fn"),
    "recall": ("fn",),
    "precision": ("fp",),
    "specificity": ("fp",),
}


class Slice(NamedTuple):
    model_version: str = ALL
    segment_name: str = ALL
    segment_value: str = ALL

    @property
    def narrowness(self) -> int:
        return (self.model_version != ALL) + (self.segment_name != ALL)

    def overlaps(self, other: Slice) -> bool:
        versions = ALL in (self.model_version, other.model_version) or self.model_version == other.model_version
        return versions and (self.segment_name != other.segment_name or self.segment_value == other.segment_value)

    def __str__(self) -> str:
        version = [] if self.model_version == ALL else [f"version {self.model_version}"]
        segment = [] if self.segment_name == ALL else [f"{self.segment_name} {self.segment_value}"]
        return ", ".join(version + segment) or "all rows"


@dataclass(frozen=True)
class ClassDays:
    """Series 0 is the pooled one. Its columns come first, one for each of `labels`, in order."""

    days: list[date]
    slices: list[Slice]
    labels: list[str]
    column_series: Ints
    column_label: Ints
    counts: Mapping[str, NDArray[Any]]  # COUNTS and their squares by column, ROWS by pooled column
    totals: Mapping[str, Floats]  # COUNTS, the labelled rows' "weight", and their squares by series
    labeled_rows: Floats  # pooled, by day
    unlabeled_rows: Floats
    label_delay: int | None = None  # how many days the model's labels take, where that is known
    # The days after this one are provisional: their missing labels will come to mean something.
    last_mature_day: date = date.max
    scores: ScoreDays | None = None
    # Its counts are those that are expected once every row has its label.
    is_estimate: bool = False

    @property
    def pooled(self) -> Ints:
        return np.arange(len(self.labels))

    @cached_property
    def rows(self) -> Floats:
        return self.labeled_rows + self.unlabeled_rows

    @cached_property
    def places(self) -> dict[str, int]:
        return {label: place for place, label in enumerate(self.labels)}

    def tally(self, kind: Kind, days: Sequence[int], columns: Ints | None = None) -> Tally:
        at = np.asarray(days, dtype=np.int64)
        index = at if columns is None else (at[:, None], columns)
        series = self.column_series if columns is None else self.column_series[columns]

        def count(name: str, power: str) -> Floats:
            if name == "tn":
                others = count("tp", power) + count("fp", power) + count("fn", power)
                return np.asarray(np.maximum(self.totals["weight" + power][at][:, series] - others, 0))
            return self.counts[name + power][index].astype(np.float64)

        parts = []
        for power in ("", "_squared"):
            hits = sum(count(name, power) for name in _HITS[kind])
            if kind in _MISSES:
                misses = sum(count(name, power) for name in _MISSES[kind])
            else:
                misses = np.maximum(sum(self.totals[name + power][at] for name in _HITS[kind])[:, series] - hits, 0)  # type: ignore[index]
            parts += [hits, misses]
        return np.array(parts)

    def pooled_tally(self, kind: Kind, days: Sequence[int], weights: Floats | None = None) -> Tally:
        """`tally` with the days weighed and added up, in a fraction of its time and memory."""
        at, sums = np.asarray(days, dtype=np.int64), dict[int, Floats]()
        factors = np.ones((1, len(at))) if weights is None else weights[None]

        def add_up(tables: Mapping[str, NDArray[Any]], names: Collection[str]) -> dict[str, Floats]:
            chosen = {name + power: tables[name + power] for name in names for power in ("", "_squared")}
            # Without sample weights, a table and its squares are one array.
            for table in chosen.values():
                if id(table) not in sums:
                    sums[id(table)] = factors @ table[at]
            return {name: sums[id(table)] for name, table in chosen.items()}

        used = ("tp", "fp", "fn") if kind in _MISSES else _HITS[kind]
        totals = add_up(self.totals, ["weight"] if kind in _MISSES else used)
        return replace(self, counts=add_up(self.counts, used), totals=totals).tally(kind, [0])

    def by_series(self, tally: Tally, columns: Ints | None = None) -> Tally:
        """A tally of these columns, or of all, with its days and each series' columns added up."""
        series = self.column_series if columns is None else self.column_series[columns]
        return np.array([[np.bincount(series, part, len(self.slices))] for part in tally.sum(axis=1)], dtype=np.float64)

    @cached_property
    def seen(self) -> Floats:
        """Rows by day and label, on either side."""
        counts = self.counts
        return np.asarray(np.maximum(counts["true_rows"], counts["predicted_rows"] + counts["unlabeled_rows"]), float)

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.labels, self.counts, self.labeled_rows, self.unlabeled_rows, self.label_delay)

    @cached_property
    def is_well_labeled(self) -> Flags:
        return np.asarray((self.coverage.completeness == 1) & self.is_mature)

    @cached_property
    def is_settled(self) -> Flags:
        """Well labelled, or with a few labels and too old to be waiting for the rest: an audit that has just begun."""
        age = np.arange(len(self.days))[::-1]
        is_ripe = age > max(_LEAST_WAIT, self.label_delay or 0)
        flags = self.is_well_labeled.copy()
        for day in np.flatnonzero(is_ripe & ~flags & self.is_mature & (self.labeled_rows >= _FEWEST_SAMPLED)).tolist():
            flags[day] = not self.coverage.doubt(day)
        return flags

    @cached_property
    def is_mature(self) -> Flags:
        return np.asarray(np.array([day <= self.last_mature_day for day in self.days]) | (self.unlabeled_rows == 0))

    @cached_property
    def stands_alone(self) -> Flags:
        """The days that are well labelled, and so fully that no estimate adds to them."""
        return np.asarray(self.is_well_labeled & (self.labeled_rows >= _FULL_COVERAGE * self.rows))

    @cached_property
    def is_sampled(self) -> Flags:
        """The days with so few labels that they are a sample, whether or not more will come."""
        return np.asarray(self.labeled_rows < _AUDIT_COVERAGE * self.rows)

    @property
    def is_audited(self) -> bool:
        """Its last well-labelled days have only a sample of their rows labelled."""
        days = np.flatnonzero(self.is_well_labeled)[-_AUDIT_DAYS:]
        return len(days) > 0 and bool(self.labeled_rows[days].sum() < _AUDIT_COVERAGE * self.rows[days].sum())

    def label_backlog(self, before: date) -> float:
        """The days' worth of usual labels that the complete days since the last well-labelled one are missing."""
        parts = self.coverage.completeness[: bisect_left(self.days, before)]
        well_labeled = np.flatnonzero(parts == 1)
        return float(np.nansum(1 - parts[well_labeled[-1] :])) if len(well_labeled) else 0

    def headline_day(self, before: date) -> date | None:
        """The latest complete and well-labelled day, or the nearest thing to one."""
        complete = np.array([day < before for day in self.days], dtype=bool)
        for flags in (self.is_well_labeled & complete, (self.labeled_rows > 0) & self.is_mature):
            for day in np.flatnonzero(flags)[::-1].tolist():
                if not self.coverage.doubt(day):
                    return self.days[int(day)]
        return None
