"""The default warehouse: one private DuckDB file."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb

from evaluators.config.project import TableSource
from evaluators.dialect import Kind
from evaluators.errors import WarehouseError
from evaluators.metrics.workbench import connect, fetch
from evaluators.sources.source import Source, duckdb_table
from evaluators.sources.table import describe
from evaluators.warehouse.engine import Engine

SCHEMA = "classwatch_work"
_BATCHES_AT_ONCE = 3


class DuckDBEngine(Engine):
    kind = "duckdb"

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

    def have_repeats(self, queries: Sequence[str]) -> list[bool]:
        """Whether each query gives some integer twice. Sorting takes a third of the time of a hash table."""
        import numpy as np

        def has_repeats(query: str) -> bool:
            with self.workbench.cursor() as cursor:
                cursor.execute(f"set schema = '{SCHEMA}'; set enable_progress_bar = false")
                (found,) = cursor.execute(query).fetchnumpy().values()
            keys = np.ma.compressed(found)
            keys.sort()
            return bool((keys[1:] == keys[:-1]).any())

        with ThreadPoolExecutor(_BATCHES_AT_ONCE) as pool:
            return list(pool.map(has_repeats, queries))

    def describe(self, relation: str) -> dict[str, Kind]:
        return describe(self.workbench, relation)

    def table_source(self, settings: TableSource) -> Source:
        return duckdb_table(self.workbench, settings, self._path if self._read_only else None)

    def to_workbench(self, query: str) -> str:
        return f"({query})"

    def from_workbench(self, query: str) -> str:
        return f"({query})"

    def dbt_profile(self) -> dict[str, object]:
        return {"type": "duckdb", "path": str(self._path), "schema": SCHEMA, "threads": 1, "keep_open": False}

    def close(self) -> None:
        self.workbench.close()
