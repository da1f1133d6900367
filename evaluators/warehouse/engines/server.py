"""What PostgreSQL and Spark share: rows stay on the server, and small results travel to and fro."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count

from evaluators.config.project import TableSource
from evaluators.config.warehouse import Warehouse
from evaluators.errors import InputError, QueryError, WarehouseError, listing
from evaluators.sources.source import DatabaseSource, Source, qualified
from evaluators.sql.schemas import Row, Schema, mart_schemas
from evaluators.sql.workbench import connect
from evaluators.warehouse.engines.base import Engine, Patch

# In the comment of every mart on a server. No table without it is ever changed.
OURS = "Published by classwatch."
_LANDED = "landed_"
# So few rows travel faster inside a statement than through a table of their own.
_INLINE_ROWS = 20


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
    def publish(self, patches: Sequence[Patch], contents: str, present: Mapping[str, Sequence[str]]) -> None:
        """Patch the public schema's marts, of which `present` are there, and make `published` hold `contents`."""

    @abstractmethod
    def _public_comments(self) -> dict[str, str]:
        """The tables and views of the public schema, each with its comment."""

    @abstractmethod
    def _comment(self, mart: str, text: str) -> None: ...

    def marts(self) -> dict[str, list[str]]:
        """The published marts, with their columns."""
        comments = {name: text for name, text in self._public_comments().items() if name in mart_schemas()}
        if foreign := sorted(name for name, text in comments.items() if OURS not in text):
            raise InputError(
                f"The schema {self.public} has {listing(foreign)}, which classwatch did not create, so nothing was "
                f'published. Choose another `schema`, or move them. (A mart\'s comment says "{OURS}")'
            )
        return {name: self._mart_columns(name) for name in comments}

    def _mart_columns(self, name: str) -> list[str]:
        return list(self.describe(f"{self.name(self.public)}.{name}"))

    def claim_marts(self) -> None:
        """Mark as ours the marts of a release that did not."""
        for name, text in self._public_comments().items():
            if name in mart_schemas() and OURS not in text and "model_name" in self._mart_columns(name):
                self._comment(name, f"{text} {OURS}".strip())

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
            if table.startswith(_LANDED) and table.removeprefix(_LANDED).isdecimal():
                self.drop_table(table)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except QueryError as error:
        raise InputError(f"{name} cannot be read: {error}") from None
