"""The default warehouse: one private DuckDB file."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from evaluators.config.project import TableSource
from evaluators.errors import WarehouseError
from evaluators.sources.source import Source, duckdb_table
from evaluators.sources.table import describe
from evaluators.sql.dialect import Kind
from evaluators.sql.workbench import connect, fetch
from evaluators.warehouse.engines.base import Engine, Screen

SCHEMA = "classwatch_work"


class DuckDBEngine(Engine):
    private = SCHEMA
    scratch_table = "temp table"

    def __init__(self, path: Path, memory_limit: str | None = None, read_only: bool = False) -> None:
        self._path, self._read_only = path, read_only
        try:
            # dbt opens the same path in this process, and so shares this database and its settings.
            self.workbench = connect(memory_limit, None if read_only else path)
        except duckdb.IOException as error:
            if "lock" in str(error):
                raise WarehouseError(
                    f"Another program has {path} open. Close it, and point BI tools at marts.duckdb."
                ) from None
            raise WarehouseError(f"{path} cannot be opened: {error}") from None

    def prepare(self) -> None:
        # This optimiser adds a useless pass to the kernel's largest joins.
        self.execute("set disabled_optimizers = 'partial_aggregate_pushdown'")
        self.execute(f"create schema if not exists {SCHEMA}; set schema = '{SCHEMA}'")

    def rows(self, sql: str) -> list[dict[str, Any]]:
        return fetch(self.workbench, sql)

    def execute(self, sql: str) -> None:
        self.workbench.execute(sql)

    def rollback(self) -> None:
        with suppress(duckdb.Error):  # a failed write may have ended the transaction already
            super().rollback()

    def tables(self) -> set[str]:
        found = self.rows(
            "select table_name from information_schema.tables "
            f"where table_schema = '{SCHEMA}' and table_catalog = current_database()"
        )
        return {row["table_name"] for row in found}

    @property
    def repeat_screen(self) -> Screen:
        from evaluators.warehouse.engines.repeat_screen import screen  # a run with nothing new never loads NumPy

        return partial(screen, self.workbench)

    def describe(self, relation: str) -> dict[str, Kind]:
        return describe(self.workbench, relation)

    def table_source(self, settings: TableSource) -> Source:
        return duckdb_table(self.workbench, settings, self._path if self._read_only else None)

    def to_workbench(self, query: str) -> str:
        return f"({query})"

    def from_workbench(self, query: str) -> str:
        return f"({query})"

    def dbt_profile(self) -> dict[str, object]:
        # Without keep_open, dbt would checkpoint the file after each model.
        return {"type": "duckdb", "path": str(self._path), "schema": SCHEMA, "threads": 2, "keep_open": True}

    def release_dbt(self) -> None:
        from dbt.adapters.duckdb.connections import DuckDBConnectionManager

        DuckDBConnectionManager.close_all_connections()  # type: ignore[no-untyped-call]

    def close(self) -> None:
        self.workbench.close()
