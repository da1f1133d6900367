"""Where a model's log or labels come from: files, or a table. Either is a set of parts."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from evaluators.config.project import TableSource
from evaluators.dialect import DUCKDB, Dialect, Kind
from evaluators.digest import digest
from evaluators.errors import InputError
from evaluators.metrics.workbench import fetch
from evaluators.sources.files import FileReader
from evaluators.sources.table import Column, Table, describe, reading


class Source(ABC):
    name: str
    # True where the workbench reads it, and False where a server engine does.
    is_local = True
    updated_at: str | None = None

    @abstractmethod
    def signatures(self) -> dict[str, str | None]:
        """Each part, with a value that changes when it does. None means that only reading tells."""

    @abstractmethod
    def tables(self, parts: Iterable[str]) -> list[Table]: ...

    @abstractmethod
    def errors(self) -> AbstractContextManager[None]: ...


class FileSource(Source):
    def __init__(self, name: str, reader: FileReader) -> None:
        self.name, self.reader = name, reader

    def signatures(self) -> dict[str, str | None]:
        # The change time catches a rewrite that keeps the size and restores the modified time.
        try:
            stats = {name: path.stat() for name, path in self.reader.files.items()}
        except OSError as error:
            raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from None
        return {name: f"{s.st_size}:{s.st_mtime_ns}:{s.st_ctime_ns}" for name, s in stats.items()}

    def tables(self, parts: Iterable[str]) -> list[Table]:
        return self.reader.tables(parts)

    def errors(self) -> AbstractContextManager[None]:
        return self.reader.errors()


class DatabaseSource(Source):
    def __init__(
        self,
        settings: TableSource,
        relation: str,
        dialect: Dialect,
        run: Callable[[str], list[dict[str, Any]]],
        kinds: Callable[[str], dict[str, Kind]],
        errors: Callable[[str], AbstractContextManager[None]] = reading,
    ) -> None:
        self.name, self.updated_at = settings.table, settings.updated_at
        self.is_local = dialect.reads_any_spelling
        self._errors = errors
        with self.errors():
            columns = [Column(name, dialect.name(name), kind) for name, kind in kinds(relation).items()]
        self._table = Table(relation, columns, {0: self.name}, dialect, run)

    def signatures(self) -> dict[str, str | None]:
        return {self.name: None}

    def tables(self, parts: Iterable[str]) -> list[Table]:
        return [self._table] if self.name in parts else []

    def errors(self) -> AbstractContextManager[None]:
        return self._errors(f"The table {self.name}")


def qualified(table: str, dialect: Dialect, default_schema: str) -> str:
    """A table's name, quoted piece by piece. A bare name is never one of classwatch's own tables."""
    steps = [quoted or bare for quoted, bare in re.findall(r'"([^"]+)"|([^."]+)', table)]
    return ".".join(map(dialect.name, steps if len(steps) > 1 else [default_schema, *steps]))


def duckdb_table(connection: duckdb.DuckDBPyConnection, settings: TableSource, database: Path | None) -> Source:
    """A table in a DuckDB file, which is only read, or else in the connection's own database."""
    relation = qualified(settings.table, DUCKDB, "main")
    if database:
        if not database.exists():
            raise InputError(f"{database} does not exist, so it has no table {settings.table}.")
        alias = f"source_{digest(str(database))}"
        with reading(str(database)):
            connection.execute(f"attach if not exists {DUCKDB.quote(str(database))} as {alias} (read_only)")
        relation = f"{alias}.{relation}"
    return DatabaseSource(settings, relation, DUCKDB, partial(fetch, connection), partial(describe, connection))
