"""A model's cells as the estimator sees them: by stratum, and by pair of classes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evaluators.labels.ids import ALL, Series
from evaluators.sql.dialect import Dialect
from evaluators.sql.templates import render
from evaluators.stats.significance import Flags, Floats, Ints

Columns = dict[str, NDArray[Any]]
# As a class: no prediction, or no true class. As a band: no confidence.
NONE, NO_BAND = -1, -1e9
# The number of the day that a reference passes for.
REFERENCE_DAY = -(10**6)
_PAIRS = (
    "select series_id, day_number, coalesce(true_class, -1) as truth, coalesce(predicted_class, -1) as predicted, "
    "weight, row_count, coalesce(loss, 0) as loss from cells where {wanted}"
)


def groups_of(*keys: NDArray[Any]) -> Ints:
    """Numbers the distinct combinations from 0, in their sorted order."""
    found = np.zeros(len(keys[0]), dtype=np.int64)
    for key in keys:
        values, places = np.unique(key, return_inverse=True)
        found = np.unique(found * len(values) + places, return_inverse=True)[1]
    return found


def group_sums(groups: Ints, values: NDArray[Any]) -> Floats:
    """For each member, the sum over its group."""
    return np.asarray(np.bincount(groups, values)[groups], dtype=np.float64)


class Daily:
    """Sums by day and key, kept sparse. `keys` has each key's own columns."""

    def __init__(self, columns: Columns, keys: list[str]) -> None:
        places = groups_of(*(columns[name] for name in keys))
        order, firsts = np.lexsort((places, columns["day_number"])), np.unique(places, return_index=True)[1]
        self.keys, self.size = {name: columns[name][firsts] for name in keys}, len(firsts)
        self.columns = {name: values[order] for name, values in columns.items()} | {"place": places[order]}

    def of_series(self, ids: list[int]) -> Daily:
        is_kept = np.isin(self.columns["series_id"], ids)
        return Daily({name: values[is_kept] for name, values in self.columns.items()}, list(self.keys))

    def on(self, days: Sequence[int]) -> Columns:
        numbers = self.columns["day_number"]
        start, end = np.searchsorted(numbers, [min(days, default=0), max(days, default=-1) + 1])
        is_wanted = np.isin(numbers[start:end], days)
        rows = slice(start, end) if is_wanted.all() else start + np.flatnonzero(is_wanted)
        return {name: values[rows] for name, values in self.columns.items()}

    def totals(self, days: Sequence[int], *names: str) -> list[Floats]:
        """By key."""
        part = self.on(days)
        return [np.bincount(part["place"], part[name], self.size).astype(np.float64) for name in names]


@dataclass(frozen=True)
class Evidence:
    """`series` hold each row once for all segments together, and once for each segment. None pools versions.

    Both tables have `size`, what labelled rows count for in the traffic, and `vote`, what they say of unlabelled ones.
    """

    series: Mapping[int, Series]
    strata: Daily
    pairs: Daily
    has_bands: bool

    def whole(self) -> Evidence:
        """Without the segments."""
        series = {number: own for number, own in self.series.items() if own.segment_name == ALL}
        if len(series) == len(self.series):
            return self
        return Evidence(series, self.strata.of_series(list(series)), self.pairs.of_series(list(series)), self.has_bands)

    @cached_property
    def versions(self) -> Ints:
        """By stratum."""
        names = sorted({own.model_version for own in self.series.values()})
        return self._by_stratum(lambda own: names.index(own.model_version))

    @cached_property
    def is_whole(self) -> Flags:
        """The strata that are of all segments together."""
        return self._by_stratum(lambda own: own.segment_name == ALL).astype(bool)

    def _by_stratum(self, value: Callable[[Series], int]) -> Ints:
        ids, places = np.unique(self.strata.keys["series_id"], return_inverse=True)
        return np.array([value(self.series[own]) for own in ids.tolist()], dtype=np.int64)[places]

    @cached_property
    def classes(self) -> tuple[Ints, Ints, Ints, Columns]:
        """One number for each series and class: that of each stratum, of each pair's two sides, and what they mean."""
        strata, pairs = self.strata.keys, self.pairs.keys
        series = np.concatenate([strata["series_id"], pairs["series_id"], pairs["series_id"]])
        labels = np.concatenate([strata["predicted"], pairs["predicted"], pairs["truth"]])
        places = groups_of(series, labels)
        firsts = np.unique(places, return_index=True)[1]
        of_strata, predicted, true = np.split(places, [self.strata.size, self.strata.size + self.pairs.size])
        return of_strata, predicted, true, {"series_id": series[firsts], "class_id": labels[firsts]}

    @cached_property
    def drawn_days(self) -> set[int]:
        """Those whose labels say how they were drawn."""
        columns = self.strata.columns
        return set(columns["day_number"][columns["is_drawn"]].tolist())

    @cached_property
    def waiting_days(self) -> set[int]:
        """Those that have unlabelled rows."""
        columns = self.strata.columns
        return set(columns["day_number"][columns["unlabeled_rows"] > 0].tolist())


def read_cells(fetch: Callable[[str], Columns], dialect: Dialect, wanted: str, is_scored: bool) -> list[Columns]:
    """The strata and the pairs of the cells that `wanted` picks."""
    pairs, other = fetch(_PAIRS.format(wanted=wanted)), NONE
    if is_scored:
        # The one score of a binary model also tells how sure it is of the other class.
        kinds = "kind in ('score', 'probabilities')"
        scored = fetch(f"select distinct class_id from score_cells where {wanted} and {kinds}")["class_id"]
        others = np.setdiff1d(pairs["predicted"], scored)
        other = int(others[0]) if len(others) == len(scored) == 1 else NONE
    values = {"wanted": wanted, "is_scored": is_scored, "other_class": other, "no_band": f"{NO_BAND:.0e}"}
    return [fetch(render("strata", dialect.kind, **values)), pairs]


def gather(
    series: Mapping[int, Series], strata: Columns, pairs: Columns, *, has_bands: bool, labels_weigh: bool = False
) -> Evidence:
    """With `labels_weigh`, a labelled row's weight is how many rows it stands for, on any scale."""
    strata, pairs = dict(strata), pairs | {"weight": np.where(pairs["truth"] == NONE, 0, pairs["weight"])}
    both = groups_of(*(np.concatenate([strata[name], pairs[name]]) for name in ("series_id", "day_number")))
    of_strata, of_pairs = np.split(both, [len(strata["series_id"])])
    weight, rows, waiting = (
        np.bincount(of_strata, strata[name], both.max(initial=0) + 1)
        for name in ("labeled", "labeled_rows", "unlabeled_rows")
    )
    is_drawn = labels_weigh & (waiting > 0) & (weight > 0) & ~np.isclose(weight, rows)
    scale = np.where(is_drawn, (rows + waiting) / np.where(is_drawn, weight, 1), 1)

    def read(days: Ints, weights: Floats, counts: Floats) -> tuple[Floats, Floats]:
        """A drawn row counts once, and speaks for the rest of its weight."""
        others = np.maximum(scale[days] * weights - counts, 0)
        return np.where(is_drawn[days], counts, weights), np.where(is_drawn[days], others, weights)

    strata["is_drawn"] = is_drawn[of_strata]
    strata["size"], strata["vote"] = read(of_strata, strata["labeled"], strata["labeled_rows"])
    strata["hit_vote"] = np.minimum(read(of_strata, strata["hit"], strata["hit_rows"])[1], strata["vote"])
    strata["vote_squared"] = strata["labeled_squared"] * (strata["vote"] / np.maximum(strata["labeled"], 1e-300)) ** 2
    pairs["size"], pairs["vote"] = read(of_pairs, pairs["weight"], pairs["row_count"] * (pairs["truth"] != NONE))
    return Evidence(
        series,
        Daily(strata, ["series_id", "predicted", "band"]),
        Daily(pairs, ["series_id", "predicted", "truth"]),
        has_bands,
    )
