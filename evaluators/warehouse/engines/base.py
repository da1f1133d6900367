"""What classwatch needs from a database. Each engine is one small subclass."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import duckdb

from evaluators.config.project import TableSource
from evaluators.fingerprint import stored_name
from evaluators.resources import DBT_PROJECT
from evaluators.sources.source import Source
from evaluators.sql.dialect import Dialect, Kind
from evaluators.sql.schemas import HISTORY, KERNEL_INPUTS, PYTHON_MARTS, Row, Schema, mart_schemas, schemas

Screen = Callable[[Mapping[str, int], str], dict[str, int]]


@cache
def own_tables() -> dict[str, Schema]:
    """The tables that Python creates. dbt fills those of HISTORY, and creates the rest."""
    state = sorted(f"intermediate/{path.name}" for path in DBT_PROJECT.glob("models/intermediate/_*state.yml"))
    listed = schemas(KERNEL_INPUTS, *state, *HISTORY, *PYTHON_MARTS)
    return listed | {"repeated_keys": log_views()["repeated_keys"]}


def ledger_table(model_name: str) -> str:
    return f"ledger_{stored_name(model_name)}"


def log_views() -> dict[str, Schema]:
    return schemas("staging/_logs.yml")


def windowed_tables() -> list[str]:
    """The tables that grow by windows. fct_confusion is only a view of the cells."""
    listed = mart_schemas() | schemas("intermediate/_intermediate.yml", "scores/_scores.yml")
    return [name for name, schema in listed.items() if schema.is_windowed and name != "fct_confusion"]


class Patch(NamedTuple):
    """Rows to take out of a table, and a query for those that come in."""

    table: str
    where: str
    query: str | None


class Engine(Dialect, ABC):
    """Unqualified names are those of classwatch's private schema."""

    private: str
    _is_in_transaction = False
    scratch_table = "table"
    # Where Python works on cells and reads files. For the DuckDB engine it is the warehouse itself.
    workbench: duckdb.DuckDBPyConnection

    @abstractmethod
    def rows(self, sql: str) -> list[dict[str, Any]]: ...

    @abstractmethod
    def execute(self, sql: str) -> None: ...

    @abstractmethod
    def tables(self) -> set[str]:
        """The tables and views of the private schema."""

    @abstractmethod
    def describe(self, relation: str) -> dict[str, Kind]: ...

    @abstractmethod
    def table_source(self, settings: TableSource) -> Source:
        """One of the user's tables in this warehouse."""

    @abstractmethod
    def to_workbench(self, query: str) -> str:
        """An engine query's result, as a relation that the workbench can select from."""

    @abstractmethod
    def from_workbench(self, query: str) -> str:
        """A workbench query's result, as a relation that the engine can select from."""

    @abstractmethod
    def dbt_profile(self) -> dict[str, object]: ...

    @abstractmethod
    def close(self) -> None: ...

    def prepare(self) -> None:
        """Create the private schema, and make it the default."""

    @property
    def repeat_screen(self) -> Screen | None:
        """A quicker way than SQL to rule out repeated ids, where the rows are at hand."""
        return None

    def release_dbt(self) -> None:
        """Close whatever dbt has kept open."""

    def create_table(self, name: str, types: dict[str, str]) -> None:
        self.execute(f"create table {name} ({', '.join(f'{c} {kind}' for c, kind in types.items())})")

    def create_scratch(self, name: str, query: str) -> None:
        """A table for a few statements of this connection, which the caller drops."""
        self.drop_table(name)
        self.execute(f"create {self.scratch_table} {name} as {query}")

    def add_column(self, table: str, column: str, kind: str) -> None:
        self.execute(f"alter table {table} add column {column} {kind}")

    def add_columns(self, table: str, types: Mapping[str, str]) -> list[str]:
        """Add those that the table lacks, and give all its columns in order."""
        held = list(self.describe(table))
        for column in [name for name in types if name not in held]:
            self.add_column(table, column, types[column])
            held.append(column)
        return held

    def drop_table(self, name: str) -> None:
        self.execute(f"drop table if exists {name}")

    def create_view(self, name: str, query: str) -> None:
        self.execute(f"create or replace view {name} as {query}")

    def replace(self, table: str, where: str, query: str | None = None) -> None:
        """Swap the rows that match for the query's, all at once or not at all.

        The query has the table's columns, in order, and must not read the table.
        """
        with self.transaction():
            self._delete(table, where)
            if query:
                self.execute(f"insert into {table} {query}")

    def _delete(self, table: str, where: str) -> None:
        self.execute(f"delete from {table} where {where}")

    def rewrite(self, table: str, where: str, query: str) -> None:
        """`replace`, for a query that reads the table."""
        self.create_scratch("rewritten_rows", query)
        self.replace(table, where, "select * from rewritten_rows")
        self.drop_table("rewritten_rows")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """One inside another is part of it."""
        if self._is_in_transaction:
            yield
            return
        self.execute("begin")
        self._is_in_transaction = True
        try:
            yield
        except BaseException:
            self.rollback()
            raise
        finally:
            self._is_in_transaction = False
        self.execute("commit")

    def rollback(self) -> None:
        self.execute("rollback")

    def write(self, table: str, where: str, rows: Sequence[Row]) -> None:
        """`replace`, with rows from Python."""
        self.replace(table, where, self.query_of(own_tables()[table], rows) if rows else None)

    def query_of(self, schema: Schema, rows: Sequence[Row]) -> str:
        return f"select * from {self.from_workbench(schema.select_in_duckdb(rows))} as given"


def blank_log_views(engine: Engine) -> None:
    """Between builds the views point at no file, so that `classwatch dbt` works at any time."""
    for name in ("log_rows", "log_labels"):
        engine.create_view(name, log_views()[name].select([], engine))


def layout_changes(dialect: Dialect, schema_name: str, present: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """The statements that give a place every mart and column. Nothing is dropped, so grants and views survive."""
    for name, schema in mart_schemas().items():
        types = schema.types(dialect)
        if name not in present:
            yield f"create table {schema_name}.{name} ({', '.join(f'{c} {kind}' for c, kind in types.items())})"
        for column in [column for column in types if column not in present.get(name, types)]:
            yield f"alter table {schema_name}.{name} add column {column} {types[column]}"
