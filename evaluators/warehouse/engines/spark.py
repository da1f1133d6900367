"""Spark as the warehouse, on plain Parquet tables: no Delta or Iceberg jars are needed."""

import os
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
from py4j.protocol import Py4JError
from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import SparkSession

from evaluators.config.warehouse import Warehouse
from evaluators.errors import QueryError, WarehouseError
from evaluators.sql.dialect import Kind
from evaluators.sql.schemas import mart_schemas
from evaluators.warehouse.engines.base import Patch
from evaluators.warehouse.engines.local_spark import HOME_SETTINGS, bring_home, local_settings
from evaluators.warehouse.engines.server import OURS, ServerEngine

_NEXT = "__next"
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("string", "varchar", "char"), "text"),
    **dict.fromkeys(("byte", "short", "integer", "long"), "integer"),
    **dict.fromkeys(("float", "double", "decimal"), "float"),
    **dict.fromkeys(("date", "timestamp_ntz"), "timestamp"),
    "timestamp": "instant",
    **dict.fromkeys(("array", "struct", "map"), "list"),
}
_REQUIRED = {
    # In a UTC session a timestamp can stand for wall-clock time, as on the other engines.
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.ansi.enabled": "false",  # as dbt-spark sets it
    "spark.sql.variable.substitute": "false",  # ${...} in a label is text
    "spark.sql.legacy.allowNonEmptyLocationInCTAS": "true",  # a killed write leaves files behind
    "spark.sql.legacy.createHiveTableByDefault": "false",
    "spark.sql.legacy.timeParserPolicy": "CORRECTED",
}


class SparkEngine(ServerEngine):
    kind = "spark"
    default_schema = "default"
    string = "string"

    def __init__(self, settings: Warehouse, folder: Path) -> None:
        options = {"spark.ui.showConsoleProgress": "false", "spark.log.level": "OFF"}
        is_local = not ({"spark.master", "spark.remote"} & settings.spark.keys() or "SPARK_REMOTE" in os.environ)
        if is_local:
            os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
            folder.mkdir(parents=True, exist_ok=True)
            options |= local_settings(folder)
        # A Spark Connect server keeps its own start-up settings, and says so for each of ours.
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas|Failed to set spark")
        self._remote = settings.spark.get("spark.remote")
        builder = SparkSession.builder.appName("classwatch").enableHiveSupport()
        try:
            # dbt-spark's session method takes up this same session.
            self._spark = builder.config(map={**options, **settings.spark, **_REQUIRED}).getOrCreate()
        except (PySparkException, Py4JError) as error:
            raise WarehouseError(
                f"Spark did not start: {_cause(error)} Check Java and the `spark` settings. Nothing was changed."
            ) from None
        super().__init__(settings)
        if is_local and not any("metastore" in name or name in HOME_SETTINGS for name in settings.spark):
            with self._errors():
                bring_home(self._spark, folder)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except AnalysisException as error:
            raise QueryError(f"Spark says: {_cause(error)}") from None
        except (PySparkException, Py4JError) as error:
            if self._is_working():  # so the fault is the statement's, as with a damaged file in a table
                raise QueryError(f"Spark failed: {_cause(error)}") from None
            raise WarehouseError(f"Spark failed: {_cause(error)} The next run repairs the rest.") from None

    def _is_working(self) -> bool:
        try:
            return bool(self._spark.sql(f"select * from {self.private}.warehouse_format").collect())
        except PySparkException, Py4JError:
            return False

    def _arrow(self, query: str) -> pa.Table:
        with self._errors():
            table = self._spark.sql(query).toArrow()
        naive = [f.with_type(pa.timestamp("us")) if pa.types.is_timestamp(f.type) else f for f in table.schema]
        return table.cast(pa.schema(naive))

    def rows(self, sql: str) -> list[dict[str, Any]]:
        return list(self._arrow(sql).to_pylist())

    def execute(self, sql: str) -> None:
        with self._errors():
            self._spark.sql(sql)

    def prepare(self) -> None:
        for schema in (self.public, self.private):
            self.execute(f"create schema if not exists {self.name(schema)}")
        self.execute(f"use {self.private}")
        for table in self.tables():
            if table.endswith(_NEXT):
                self._swap_in(table.removesuffix(_NEXT))

    def tables(self) -> set[str]:
        return {row["tableName"] for row in self.rows(f"show tables in {self.private}") if not row["isTemporary"]}

    def describe(self, relation: str) -> dict[str, Kind]:
        with self._errors():
            schema = self._spark.sql(f"select * from {relation}").schema
        return {column.name: _KINDS.get(column.dataType.typeName(), "other") for column in schema}

    def _download(self, query: str, name: str) -> None:
        self.workbench.register(name, self._arrow(query))

    def _upload(self, query: str, table: str) -> None:
        rows = self.workbench.sql(query).to_arrow_table()
        with self._errors():
            self._spark.createDataFrame(rows).write.saveAsTable(table, mode="overwrite")

    def add_column(self, table: str, column: str, kind: str) -> None:
        self.execute(f"alter table {table} add columns ({column} {kind})")

    def replace(self, table: str, where: str, query: str | None = None) -> None:
        """Parquet tables cannot delete, so the whole table is written anew. Adding rows just appends."""
        if where == "false" or not self.rows(f"select 1 as found from {table} where {where} limit 1"):
            if query:
                self.execute(f"insert into {table} {query}")
            return
        # A table appears only once it is fully written, so `prepare` can finish a swap that was cut short.
        self.execute(f"create table {table}{_NEXT} as {self._patched(table, [Patch(table, where, query)])}")
        self._swap_in(table)

    def _patched(self, table: str, patches: Sequence[Patch], types: Mapping[str, str] | None = None) -> str:
        """A table's rows after the patches, in its own columns or in those of `types`."""
        with self._errors():
            held = {c.name: c.dataType.simpleString() for c in self._spark.sql(f"select * from {table}").schema}
        types = types or held
        gone = " or ".join(f"({patch.where})" for patch in patches) or "false"
        kept = ", ".join(name if name in held else f"null as {name}" for name in types)
        parts = [
            f"select {kept} from {table} where not coalesce({gone}, false)",
            *(p.query for p in patches if p.query),
        ]
        typed = ", ".join(f"cast({name} as {kind}) as {name}" for name, kind in types.items())
        return f"select {typed} from ({' union all '.join(f'({part})' for part in parts)})"

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Parquet tables have none. Each `replace` is whole by itself."""
        yield

    def _swap_in(self, table: str) -> None:
        self.drop_table(table)
        self.execute(f"alter table {table}{_NEXT} rename to {table}")

    def publish(self, patches: Sequence[Patch], contents: str, present: Mapping[str, Sequence[str]]) -> None:
        """Each mart is a view. Its next edition is written first, and then the views are turned to them."""
        tables, views, stale = self.tables(), {}, []
        for name, schema in mart_schemas().items():
            own = [patch for patch in patches if patch.table == name]
            if not own and list(schema.columns) == present.get(name):
                continue
            editions = sorted(table for table in tables if table.rpartition("_")[0] == f"published_{name}")
            number = int(editions[-1].rpartition("_")[2]) + 1 if editions else 0
            views[name] = f"published_{name}_{number:09}"
            held = editions[-1] if editions else f"({schema.select([], self)})"
            self.execute(f"create table {views[name]} as {self._patched(held, own, schema.types(self))}")
            stale += editions
        for name, table in views.items():
            view = f"{self.name(self.public)}.{name}"
            start = f"alter view {view}" if name in present else f"create view {view} comment {self.quote(OURS)}"
            self.execute(f"{start} as select * from {self.private}.{table}")
        self.replace("published", "true", contents)
        for table in stale:
            self.drop_table(table)

    def _public_comments(self) -> dict[str, str]:
        found = self.rows(f"show table extended in {self.name(self.public)} like '*'")
        comments = {row["tableName"]: re.search("^Comment: (.*)", row["information"], re.MULTILINE) for row in found}
        return {name: comment[1] if comment else "" for name, comment in comments.items()}

    def _mart_columns(self, name: str) -> list[str]:
        try:
            return super()._mart_columns(name)
        except QueryError:  # the edition behind the view has been dropped
            return []

    def _comment(self, mart: str, text: str) -> None:
        self.execute(f"alter view {self.name(self.public)}.{mart} set tblproperties ('comment' = {self.quote(text)})")

    def dbt_profile(self) -> dict[str, object]:
        profile = {"type": "spark", "method": "session", "host": "session", "schema": self.private, "threads": 2}
        # dbt finds a Spark Connect session only by its address.
        return profile | ({"server_side_parameters": {"spark.remote": self._remote}} if self._remote else {})

    def name(self, identifier: str) -> str:
        return "`" + identifier.replace("`", "``") + "`"

    def quote(self, text: str) -> str:
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _cause(error: Exception) -> str:
    lines = [line.strip(": \t") for line in str(error).splitlines() if line.strip()]
    return " ".join(lines[: 2 if isinstance(error, Py4JError) else 1])[:400].rstrip(".;") + "."
