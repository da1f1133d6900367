"""What PostgreSQL and Spark share: rows stay on the server, and small results travel to and fro."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count

from evaluators.config.project import TableSource
from evaluators.config.warehouse import Warehouse
from evaluators.errors import InputError, WarehouseError
from evaluators.metrics.tables import Row, Schema
from evaluators.metrics.workbench import connect
from evaluators.sources.source import DatabaseSource, Source, qualified
from evaluators.warehouse.engine import Engine, Patch

_LANDED = "landed_"
# So few rows travel faster inside a statement than through a table of their own.
_INLINE_ROWS = 20


class QueryError(WarehouseError):
    """The server is there, and refused a statement."""


class ServerEngine(Engine):
    reads_any_spelling = False
    default_schema: str

    def __init__(self, settings: Warehouse) -> None:
        self.public, self.private = settings.schema, f"{settings.schema}_work"
        self.workbench = connect(settings.memory_limit)
        self._numbers = count()
        self._has_landed = False

    @abstractmethod
    def _download(self, query: str, name: str) -> None:
        """Make a query's result known to the workbench under a name."""

    @abstractmethod
    def _upload(self, query: str, table: str) -> None:
        """Create a table from a workbench query."""

    @abstractmethod
    def publish(self, patches: Sequence[Patch], contents: str, afresh: bool) -> None:
        """Patch the marts of the public schema, and make `published` hold the query `contents`."""

    def to_workbench(self, query: str) -> str:
        name = f"fetched_{next(self._numbers)}"
        self._download(query, name)
        return name

    def from_workbench(self, query: str) -> str:
        if not self._has_landed:
            self._drop_landed()  # those of a killed run
            self._has_landed = True
        table = f"{_LANDED}{next(self._numbers)}"
        self._upload(query, table)
        return table

    def query_of(self, schema: Schema, rows: Sequence[Row]) -> str:
        return schema.select(rows, self) if len(rows) <= _INLINE_ROWS else super().query_of(schema, rows)

    def table_source(self, settings: TableSource) -> Source:
        relation = qualified(settings.table, self, self.default_schema)
        return DatabaseSource(settings, relation, self, self.rows, self.describe, _reading)

    def close(self) -> None:
        if self._has_landed:
            with suppress(WarehouseError):  # the next run drops them, and the first error matters more
                self._drop_landed()
        self.workbench.close()

    def _drop_landed(self) -> None:
        for table in self.tables():
            if table.startswith(_LANDED):
                self.drop_table(table)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except QueryError as error:
        raise InputError(f"{name} cannot be read: {error}") from None
