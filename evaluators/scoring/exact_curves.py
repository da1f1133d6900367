"""Curves that lose no order: a bin starts at each score that a positive has. NumPy sorts far faster than SQL does."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def exact_curves(rows: pa.Table) -> pa.Table:
    """Rows of kernel_curves, from each row's `line` (a slice and curve), `score`, `is_true` and perhaps `weight`."""
    columns = {name: rows[name].to_numpy() for name in rows.column_names}
    lines = columns.pop("line")
    if lines.min() == lines.max():
        return _curve(int(lines[0]), **columns)
    order = np.argsort(lines.astype(np.min_scalar_type(lines.max())), kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(lines[order])) + 1)
    curves = [_curve(int(lines[own[0]]), **{name: values[own] for name, values in columns.items()}) for own in members]
    return pa.concat_tables(curves).combine_chunks()


def _curve(line: int, score: Floats, is_true: NDArray[np.bool_], weight: Floats | None = None) -> pa.Table:
    positives, negatives = (_Side(score[own], None if weight is None else weight[own]) for own in (is_true, ~is_true))
    edges = np.append(score.min(), positives.scores)
    edges = edges[np.append(True, edges[1:] > edges[:-1])]
    bins: dict[str, NDArray[Any]] = {"line": np.full(len(edges), line, np.int32), "bin": edges}
    for name, total, side in (("positive", "tp", positives), ("negative", "fp", negatives)):
        starts = side.scores.searchsorted(edges)
        bins[total] = side.from_place(starts)
        bins[name] = _steps(bins[total])
        bins[f"{name}_squared"] = bins[name] if weight is None else _steps(side.from_place(starts, 2))
    # A bin's positives are all on its edge, so they are ahead of no negative, and tie with those that are there too.
    tied = bins["fp"] - negatives.from_place(negatives.scores.searchsorted(edges, "right"))
    bins["ahead"] = np.divide(tied / 2, bins["negative"], out=np.zeros(len(edges)), where=tied > 0)
    return pa.table(bins)


class _Side:
    """The rows of one outcome, in rising order."""

    def __init__(self, scores: Floats, weights: Floats | None) -> None:
        if weights is None:
            self.scores, self._weights = np.sort(scores), None
        else:
            order = np.argsort(scores)
            self.scores, self._weights = scores[order], weights[order]

    def from_place(self, places: NDArray[Any], power: int = 1) -> Floats:
        """The weight of the rows from each place up."""
        if self._weights is None:
            return (len(self.scores) - places).astype(float)
        return np.append(0, np.cumsum(self._weights[::-1] ** power))[len(self.scores) - places]  # type: ignore[no-any-return]


def _steps(totals: Floats) -> Floats:
    return -np.diff(totals, append=0)
