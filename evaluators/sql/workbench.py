"""A DuckDB connection for the small tables that Python reasons about."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import duckdb

from evaluators.errors import InputError
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.schemas import Row, Schema


def connect(memory_limit: str | None = None, path: Path | None = None) -> duckdb.DuckDBPyConnection:
    connection = quieten(duckdb.connect(path or ":memory:"))
    if memory_limit:
        try:
            connection.execute(f"set memory_limit = {DUCKDB.quote(memory_limit)}")
        except duckdb.Error:
            connection.close()
            raise InputError(f"memory_limit '{memory_limit}' is not a size such as 2GB.") from None
    return connection


def quieten(connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    """No downloads, no progress bar on stdout, and no dependence on the machine's time zone."""
    return connection.execute(
        "set global autoinstall_known_extensions = false; set enable_progress_bar = false; set global timezone = 'UTC'"
    )


def fetch(connection: duckdb.DuckDBPyConnection, sql: str) -> list[dict[str, Any]]:
    result = connection.execute(sql)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def columns_of(connection: duckdb.DuckDBPyConnection, sql: str) -> dict[str, Any]:
    """As NumPy arrays. Null numbers come as NaN."""
    import numpy as np

    found = connection.execute(sql).fetchnumpy()
    return {name: np.ma.filled(v, np.nan) if np.ma.isMaskedArray(v) else np.asarray(v) for name, v in found.items()}


def put(connection: duckdb.DuckDBPyConnection, schema: Schema, rows: Iterable[Row]) -> None:
    """Hold rows in a temporary table."""
    connection.execute(f"create or replace temp table {schema.name} as {schema.select_in_duckdb(rows)}")
