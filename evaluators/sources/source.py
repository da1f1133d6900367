"""Where a model's log or labels come from: files, or a table. Either is a set of parts."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from math import inf
from pathlib import Path
from typing import Any

import duckdb

from evaluators.config.project import TableSource
from evaluators.errors import InputError
from evaluators.fingerprint import fingerprint
from evaluators.sources.files import FileReader
from evaluators.sources.table import Column, Table, describe, reading
from evaluators.sql.dialect import DUCKDB, Dialect, Kind
from evaluators.sql.workbench import fetch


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

    def salvage(self, parts: Sequence[str], read: Callable[[Sequence[str]], object]) -> dict[str, str]:
        """Have `read` take in as many of the parts as can be read. Gives what is wrong with each of the others."""
        with self.errors():
            read(parts)
        return {}

    def forgive(self, part: str) -> bool:
        """From now on, leave out the part's few broken lines. Says whether that is worth another try."""
        return False

    def broken_lines(self, part: str) -> list[int]:
        return []


class FileSource(Source):
    def __init__(self, name: str, reader: FileReader) -> None:
        self.name, self.reader = name, reader

    def signatures(self) -> dict[str, str | None]:
        return {name: file_signature(path) for name, path in self.reader.files.items()}

    def tables(self, parts: Iterable[str]) -> list[Table]:
        return self.reader.tables(parts)

    def errors(self) -> AbstractContextManager[None]:
        return self.reader.errors()

    def salvage(self, parts: Sequence[str], read: Callable[[Sequence[str]], object]) -> dict[str, str]:
        """Files are read together, and halved again and again to find those at fault."""
        try:
            with self.reader.errors(*parts[:1]):
                read(parts)
        except InputError as error:
            if half := len(parts) // 2:
                return self.salvage(parts[:half], read) | self.salvage(parts[half:], read)
            return self.salvage(parts, read) if self.forgive(parts[0]) else {parts[0]: str(error)}
        return {}

    def forgive(self, part: str) -> bool:
        return self.reader.forgive(part)

    def broken_lines(self, part: str) -> list[int]:
        return self.reader.broken_lines.get(part, [])


def file_signature(path: Path) -> str:
    """The change time catches a rewrite that keeps the size and restores the modified time."""
    try:
        status = path.stat()
    except OSError:  # reading it will say what is wrong
        return "0:0:0"
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def modified_at(signature: str | None) -> float:
    """When a file with this signature was written, in epoch seconds. A table may be written at any moment."""
    return int(signature.split(":")[1]) / 1e9 if signature else inf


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
        alias = f"source_{fingerprint(str(database))}"
        with reading(str(database)):
            connection.execute(f"attach if not exists {DUCKDB.quote(str(database))} as {alias} (read_only)")
        relation = f"{alias}.{relation}"
    return DatabaseSource(settings, relation, DUCKDB, partial(fetch, connection), partial(describe, connection))
