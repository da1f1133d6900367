"""Columns that Python holds, as a table that DuckDB can read."""

from dataclasses import replace
from functools import partial
from typing import Any

import duckdb
import pyarrow as pa

from evaluators.config.options import Options
from evaluators.errors import InputError
from evaluators.scoring.arrays import as_column, as_scalars, first_row
from evaluators.sources.fields import true_column
from evaluators.sources.scores import prediction_column
from evaluators.sources.table import Column, Table, describe
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.workbench import fetch


def named_table(columns: dict[str, Any]) -> Table:
    """Just the names, by which columns find their roles."""
    return Table(
        "frame",
        [Column(name, DUCKDB.name(name), "other") for name in columns],
        {0: "The frame"},
        DUCKDB,
        lambda _: [first_row(columns)],
    )


def register(connection: duckdb.DuckDBPyConnection, columns: dict[str, Any], options: Options, by: str | None) -> Table:
    """Hand DuckDB only the columns that are used: converting the others could be slow, or fail."""
    table = named_table(columns)
    prefix = (options.column("probabilities") or "\0").casefold()
    whole = [true_column(table, options.column("true_label")), prediction_column(table, options)]
    whole += [table.role("ranked_labels", options.column("ranked_labels"))]
    whole += [column for column in table.columns if column.name.casefold().startswith(prefix)]
    roles = ("sample_weight", "business_loss", "score", "confidence")
    scalars = [*(table.role(role, options.column(role)) for role in roles), table.require(by) if by else None]
    arrays = {own.name: as_column(_listed(columns[own.name]), own.name) for own in whole if own}
    arrays |= {own.name: as_scalars(as_column(columns[own.name], own.name)) for own in scalars if own}
    if len({len(array) for array in arrays.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(array):,}" for name, array in arrays.items())
        raise InputError(f"The sequences have different lengths: {lengths}.")
    rows = pa.table(list(arrays.values()), names=[f"c{place}" for place in range(len(arrays))])
    # DuckDB scans one batch per thread.
    connection.register("frame", pa.Table.from_batches(rows.to_batches(1 << 17), rows.schema))
    kinds = describe(connection, "frame")
    typed = [Column(name, *found) for name, found in zip(arrays, kinds.items(), strict=True)]
    unused = [replace(column, sql="null") for column in table.columns if column.name not in arrays]
    return replace(table, columns=typed + unused, run=partial(fetch, connection))


def _listed(values: Any) -> Any:
    """Ranked labels may come as a matrix, such as the first columns of an argsort."""
    return values.tolist() if getattr(values, "ndim", 1) == 2 and hasattr(values, "tolist") else values
