"""Whatever Python holds labels in, as Arrow columns."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from evaluators.errors import InputError

_COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)


def frame_columns(frame: Any) -> dict[str, Any]:
    """The columns of a pandas, Polars or Arrow table, or of a mapping, left unconverted."""
    if hasattr(frame, "collect"):
        frame = frame.collect()
    if isinstance(frame, Mapping):
        return {str(name): values for name, values in frame.items()}
    if hasattr(frame, "iloc") and frame.ndim == 2:
        if frame.columns.has_duplicates:
            raise InputError(f"The frame has two columns named '{frame.columns[frame.columns.duplicated()][0]}'.")
        return {str(name): frame[name] for name in frame.columns}
    names = getattr(frame, "column_names", None) or getattr(frame, "columns", None)
    if names is None:
        raise InputError(
            f"evaluate() takes a pandas, Polars or Arrow table, not a {type(frame).__name__}. "
            "For two sequences, call evaluate(y_true=..., y_pred=...)."
        )
    return {name: frame[name] for name in names}


def is_matrix(values: Any) -> bool:
    shape: Sequence[int] = getattr(values, "shape", ())
    return len(shape) == 2 and shape[1] > 1


def as_column(values: Any, name: str) -> pa.Array | pa.ChunkedArray:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if isinstance(values, str | bytes | set | Mapping) or not hasattr(values, "__iter__"):
        raise InputError(f"{name} must be a sequence with one value per row.")
    if hasattr(values, "to_arrow"):
        return values.to_arrow()
    if not isinstance(values, Sequence) and not hasattr(values, "dtype"):
        values = np.asarray(values) if hasattr(values, "__array__") else list(values)
    if isinstance(values, np.ndarray) and values.ndim > 1:
        if values[0:1].size > 1:
            raise InputError(f"{name} has the shape {values.shape}; give one value per row.")
        values = np.asarray(values).ravel()
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):
        return pa.array([_as_text(value) for value in values], pa.string())  # of mixed types


def _as_text(value: Any) -> str | None:
    if isinstance(value, _COLLECTIONS):
        return json.dumps([_as_text(member) for member in value])
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    is_missing = value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT"))
    return None if is_missing else str(value)


def indicator_labels(matrix: Any, labels: Sequence[object] | None) -> list[str]:
    names = getattr(matrix, "columns", range(matrix.shape[1])) if labels is None else labels
    if len(names) != matrix.shape[1]:
        raise InputError(f"There are {len(names)} labels for the {matrix.shape[1]} columns of the matrix.")
    return [str(name) for name in names]


def indicator_sets(matrix: Any, labels: list[str], name: str, is_multilabel: bool) -> pa.Array:
    """A dense or sparse matrix of 0 and 1, as each row's list of labels."""
    from scipy.sparse import csr_array, issparse

    if not issparse(matrix) and np.asarray(matrix).dtype.kind not in "biuf":
        return as_column([list(row) for row in np.asarray(matrix)], name)
    sparse = csr_array(matrix if issparse(matrix) else np.asarray(matrix), copy=True)
    sparse.eliminate_zeros()
    if (sparse.data != 1).any():
        raise InputError(
            f"{name} is a matrix with values other than 0 and 1, which look like probabilities. "
            "Give the class that the model chose: the argmax, or the scores after a threshold."
        )
    if not is_multilabel:
        raise InputError(f"{name} is an indicator matrix. Pass multilabel=True, or take its argmax.")
    return pa.LargeListArray.from_arrays(sparse.indptr.astype(np.int64), pa.array(labels).take(sparse.indices))
