"""Labels that come as a matrix: one column of them, or a column of 0 and 1 for each class."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from evaluators.errors import InputError
from evaluators.scoring.arrays import Array, as_column, as_frame, as_scalars, is_list


class Matrix(NamedTuple):
    values: Any  # dense or sparse
    headings: list[str] | None = None


def unpack(
    given: dict[str, Any], labels: Sequence[object] | None, is_multilabel: bool
) -> tuple[dict[str, Array], list[str] | None]:
    """The true and the predicted labels as columns, with the names of the classes if they were indicator matrices."""
    found = {name: _matrix_or_column(values, name, is_multilabel) for name, values in given.items()}
    matrices = {name: own for name, own in found.items() if isinstance(own, Matrix)}
    if len(matrices) < len(found):
        # Beside other lists, [0, 1] is the classes 0 and 1. The kernel's own reading of lists decides.
        matrices = {name: own for name, own in matrices.items() if len(getattr(given[name], "shape", ())) == 2}
    columns = {
        name: own if isinstance(own, Array) else as_column(given[name], name)
        for name, own in found.items()
        if name not in matrices
    }
    if not matrices:
        return columns, None
    headings = {name: _headings(matrix, labels, list(matrices.values())) for name, matrix in matrices.items()}
    sets = {name: _sets(matrix.values, headings[name], name) for name, matrix in matrices.items()}
    if columns and not is_multilabel:
        raise InputError(
            f"{next(iter(matrices))} is an indicator matrix, and {next(iter(columns))} is not. Take its argmax, "
            "or, if rows have sets of labels, pass multilabel=True."
        )
    if len({frozenset(own) for own in headings.values()}) > 1:
        raise InputError(
            "y_true and y_pred have different columns. Give both the same, or name them with labels=[...]."
        )
    return columns | sets, next(iter(headings.values()))


def _matrix_or_column(values: Any, name: str, is_multilabel: bool) -> Matrix | Array:
    frame = as_frame(values)
    shape: Sequence[int] = getattr(values if frame is None else frame, "shape", ())
    if len(shape) == 2 and shape[1] > 1:
        if hasattr(values, "toarray"):
            return Matrix(values)
        dense = np.asarray(values) if frame is None else frame.to_numpy()
        if dense.dtype.kind in "biuf" or all(isinstance(own, int | float | np.number | np.bool_) for own in dense.flat):
            names = None if frame is None else [str(own) for own in frame.columns]
            is_numbered = names == [str(place) for place in range(shape[1])]
            return Matrix(dense if dense.dtype.kind in "biu" else dense.astype(float), None if is_numbered else names)
        return as_column([list(row) for row in dense], name)
    column = as_column(values, name) if is_multilabel else as_scalars(as_column(values, name))
    if not is_list(column.type) or column.null_count or not len(column):
        return column
    import pyarrow.compute as pc

    widths, members = pc.unique(pc.list_value_length(column)).to_pylist(), pc.list_flatten(column)
    if len(widths) > 1 or widths[0] < 2 or not set(pc.unique(members).to_pylist()) <= {0, 1}:
        return column
    return Matrix(np.asarray(members).astype(np.int8).reshape(len(column), -1))


def _headings(matrix: Matrix, labels: Sequence[object] | None, both: list[Matrix]) -> list[str]:
    """A matrix with no names takes those of the other side, place by place."""
    width = matrix.values.shape[1]
    names = matrix.headings or next((own.headings for own in both if own.headings), None) or range(width)
    if labels is not None and len(labels) != width:
        raise InputError(f"There are {len(labels)} labels for the {width} columns of the matrix.")
    if labels is None and len(names) != width:
        raise InputError(f"y_true and y_pred have different columns: {len(names)} against {width}.")
    # Labels that are just the frame's own names, in any order, rename nothing.
    chosen = [str(label) for label in labels] if labels is not None else []
    return chosen if chosen and set(chosen) != set(matrix.headings or ()) else [str(name) for name in names]


def _sets(matrix: Any, labels: list[str], name: str) -> pa.Array:
    from scipy.sparse import csr_array

    sparse = csr_array(matrix, copy=True)
    sparse.sum_duplicates()
    sparse.eliminate_zeros()
    if (sparse.data != 1).any():
        raise InputError(
            f"{name} is a matrix with values other than 0 and 1, which look like probabilities. "
            "Pass it as y_score, or give the classes that the model chose."
        )
    return pa.LargeListArray.from_arrays(sparse.indptr.astype(np.int64), pa.array(labels).take(sparse.indices))
