"""Whatever Python holds labels in, as plain Arrow columns."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
import pyarrow as pa

from evaluators.errors import InputError

Array: TypeAlias = pa.Array | pa.ChunkedArray  # noqa: UP040, since isinstance takes no `type` alias
_COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)


def as_frame(values: Any) -> nw.DataFrame[Any] | None:
    try:
        frame = nw.from_native(values, pass_through=True)
    except nw.exceptions.DuplicateError:
        names = list(values.column_names if isinstance(values, pa.Table) else values.columns)
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"The frame has two columns named '{twice}'.") from None
    if isinstance(frame, nw.LazyFrame):
        return frame.collect()
    return frame if isinstance(frame, nw.DataFrame) else None


def frame_columns(values: Any) -> dict[str, Any]:
    """The columns of a data frame or a mapping, left unconverted."""
    if isinstance(values, Mapping):
        return {str(name): own for name, own in values.items()}
    if (frame := as_frame(pa.table(values) if isinstance(values, pa.RecordBatch) else values)) is None:
        raise InputError(
            f"evaluate() takes a pandas, Polars or Arrow table, not a {type(values).__name__}. "
            "For two sequences, call evaluate(y_true=..., y_pred=...)."
        )
    return {str(name): frame.get_column(name).to_native() for name in frame.columns}


def as_column(values: Any, name: str) -> Array:
    """DuckDB is given only types that it reads as Python shows them. The others become text here."""
    values = _one_per_row(values, name)
    try:
        column = _plain(values if isinstance(values, Array) else _to_arrow(values))
    except pa.ArrowException, OverflowError, TypeError, ValueError:  # of mixed types, or none that Arrow has
        column = None
    if column is None:
        rows = values.to_pylist() if isinstance(values, Array) else values
        return pa.array([_as_text(value) for value in rows], pa.string())
    return column


def as_scalars(column: Array) -> Array:
    """A column vector that was given as lists, [[1], [0]], is its values."""
    if not is_list(column.type) or column.null_count:
        return column
    import pyarrow.compute as pc

    return pc.list_flatten(column) if pc.unique(pc.list_value_length(column)).to_pylist() == [1] else column


def first_row(columns: Mapping[str, Any]) -> dict[str, str | None]:
    """As text, for a message. A column that can be read only once is left alone."""
    firsts = {name: next(iter(own), None) if isinstance(own, Collection) else None for name, own in columns.items()}
    return {name: _as_text(own.as_py() if isinstance(own, pa.Scalar) else own) for name, own in firsts.items()}


def _one_per_row(values: Any, name: str) -> Any:
    if isinstance(values, Array):
        return values
    if (frame := as_frame(values)) is not None and len(frame.columns) == 1:
        return frame.get_column(frame.columns[0]).to_native()
    if isinstance(values, str | bytes | set | Mapping) or not hasattr(values, "__iter__"):
        raise InputError(f"{name} must be a sequence with one value per row.")
    if hasattr(values, "toarray"):
        values = values.toarray()
    is_native = isinstance(values, Sequence | np.ndarray) or nw.dependencies.is_into_series(values)
    if not is_native and not hasattr(getattr(values, "dtype", None), "na_value"):
        values = np.asarray(values) if hasattr(values, "__array__") else list(values)
    if isinstance(values, np.ndarray) and values.ndim != 1:
        if values.ndim == 0 or values[0:1].size > 1:
            raise InputError(f"{name} has the shape {values.shape}; give one value per row.")
        values = np.asanyarray(values).flatten() if np.ma.isMaskedArray(values) else np.asarray(values).ravel()
    return values


def _to_arrow(values: Any) -> Array:
    return values.to_arrow() if nw.dependencies.is_polars_series(values) else pa.array(values, from_pandas=True)


def _plain(column: Array) -> Array | None:
    kind, types = column.type, pa.types
    inner = kind.value_type if types.is_dictionary(kind) or is_list(kind) else kind
    inner = inner.value_type if types.is_dictionary(inner) else inner
    if types.is_float16(kind):
        return column.cast(pa.float32())
    is_text = types.is_string(inner) or types.is_large_string(inner) or types.is_string_view(inner)
    is_number = (
        types.is_integer(inner) or types.is_float32(inner) or types.is_float64(inner) or types.is_decimal128(inner)
    )
    if not (is_text or is_number or types.is_boolean(inner) or types.is_null(inner)):
        return None
    # DuckDB makes an enum of a dictionary, which only text can be.
    return column.cast(inner) if types.is_dictionary(kind) and not is_text else column


def is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def _as_text(value: Any) -> str | None:
    if getattr(value, "shape", None) == () and not isinstance(value, np.generic):
        value = np.asarray(value)[()]
    if isinstance(value, Mapping):
        return json.dumps({str(name): _as_text(own) for name, own in value.items()})
    if isinstance(value, _COLLECTIONS):
        return json.dumps([_as_text(member) for member in value])
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, np.datetime64):  # whose text would depend on its unit
        value = value.astype("datetime64[us]").item()
    is_missing = value is None or (not isinstance(value, str) and str(value) in ("nan", "NaN", "<NA>", "NaT", "--"))
    return None if is_missing else str(value).encode(errors="backslashreplace").decode()
