"""Bins that lose no order: one for each score that a positive has, and one for each run of negatives between."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def exact_bins(rows: pa.Table) -> pa.Table:
    """From each row's `line` (one number for a slice and curve), `score`, `is_true` and perhaps `weight`.

    NumPy sorts several times faster than DuckDB groups so many distinct values.
    """
    columns = {name: rows[name].to_numpy() for name in rows.column_names}
    order = np.argsort(columns["score"])
    if columns["line"].min() < columns["line"].max():
        order = order[np.argsort(columns["line"][order], kind="stable")]
        columns["line"] = columns["line"][order]
    line, score, is_true = columns["line"], columns["score"][order], columns["is_true"][order]
    is_new_line = _changes(line)
    ties = np.flatnonzero(is_new_line | _changes(score))
    has_positive = np.logical_or.reduceat(is_true, ties) if len(ties) < len(score) else is_true
    starts = ties[has_positive | np.roll(has_positive, 1) | is_new_line[ties]]

    weight = columns["weight"][order] if "weight" in columns else None
    bins = {"line": line[starts], "bin": score[starts]}
    for side, flags in (("positive", is_true), ("negative", ~is_true)):
        bins[side] = np.add.reduceat(flags if weight is None else flags * weight, starts, dtype=float)
        bins[f"{side}_squared"] = bins[side] if weight is None else np.add.reduceat(flags * weight**2, starts)
    return pa.table(bins)


def _changes(values: NDArray[Any]) -> NDArray[np.bool_]:
    return np.append(True, values[1:] != values[:-1])
