"""PostgreSQL as the warehouse."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from tempfile import NamedTemporaryFile
from typing import Any

import psycopg2
from psycopg2.extras import RealDictCursor

from evaluators.config.warehouse import Warehouse
from evaluators.errors import BusyError, InputError, QueryError, WarehouseError
from evaluators.sql.dialect import DUCKDB, Kind
from evaluators.sql.schemas import mart_schemas
from evaluators.warehouse.dbt import EnvVar
from evaluators.warehouse.engines.base import Patch, layout_changes
from evaluators.warehouse.engines.server import OURS, ServerEngine

# dbt hides the value of a variable with this prefix from its logs.
_DBT_PASSWORD = "DBT_ENV_SECRET_CLASSWATCH_PASSWORD"
# By type oid: the kind of column, and its type in the workbench.
_TYPES: dict[int, tuple[Kind, str]] = {
    **dict.fromkeys((25, 1042, 1043), ("text", "varchar")),
    **dict.fromkeys((20, 21, 23), ("integer", "bigint")),
    **dict.fromkeys((700, 701, 1700), ("float", "double")),
    **dict.fromkeys((1005, 1007, 1009, 1015, 1016, 1021, 1022, 1231), ("list", "varchar")),
    16: ("other", "boolean"),
    1082: ("timestamp", "date"),
    1114: ("timestamp", "timestamp"),
    1184: ("instant", "timestamptz"),
}


class PostgresEngine(ServerEngine):
    kind = "postgres"
    scratch_table = "unlogged table"
    default_schema = "public"
    string, double = "text", "double precision"

    def __init__(self, settings: Warehouse) -> None:
        if settings.password_env and settings.password_env not in os.environ:
            raise InputError(f"password_env names {settings.password_env}, but that variable is not set.")
        self._password = os.environ[settings.password_env] if settings.password_env else ""
        self._address = {
            "host": settings.host or "localhost",
            "port": settings.port or 5432,
            "dbname": settings.database,
            "user": settings.user,
            "sslmode": settings.sslmode or "prefer",
            "connect_timeout": 10,
        }
        self._connection = self._connect()
        self._connection.autocommit = True
        try:
            self._refuse_shared_sessions()
        except BaseException:
            self._connection.close()
            raise
        super().__init__(settings)
        self.execute("set timezone = 'UTC'; set jit = off; set work_mem = '128MB'")

    def _connect(self) -> Any:
        try:
            return psycopg2.connect(**self._address, password=self._password or None, client_encoding="UTF8")
        except psycopg2.Error as error:
            where = "PostgreSQL at {host}:{port} (database {dbname}, user {user})".format(**self._address)
            cause = _first_line(error).rpartition("failed: ")[2]
            raise WarehouseError(f"Cannot connect to {where}: {cause}. Nothing was changed.") from None

    def _refuse_shared_sessions(self) -> None:
        """The lock and the search path belong to a session, which a pooler may hand to any client in turn."""
        asking = "select pg_backend_pid() as pid"
        sessions = {self.rows(asking)[0]["pid"] for _ in range(2)}
        if sessions == {self._connection.get_backend_pid()}:  # a pooler makes up the id that it greets with
            return
        # While a second client holds a transaction open, it must not have this one's session.
        with closing(self._connect()) as other, other.cursor() as cursor:
            try:
                cursor.execute(asking)
                is_shared = cursor.fetchone()[0] in sessions or {self.rows(asking)[0]["pid"]} != sessions
            except psycopg2.Error:  # in statement mode, transactions are refused
                is_shared = True
        if is_shared:
            raise InputError(
                "The warehouse is behind a pooler, such as PgBouncer, in transaction or statement mode. classwatch "
                "needs a session of its own: give the server's own `host` and `port`, or a pool in session mode. "
                "Nothing was changed."
            )

    @contextmanager
    def _cursor(self) -> Iterator[RealDictCursor]:
        try:
            with self._connection.cursor(cursor_factory=RealDictCursor) as cursor:
                yield cursor
        except (psycopg2.DataError, psycopg2.ProgrammingError) as error:
            raise QueryError(f"PostgreSQL says: {_first_line(error)}") from None
        except psycopg2.Error as error:
            raise WarehouseError(f"PostgreSQL failed: {_first_line(error)}. The next run repairs the rest.") from None

    def rows(self, sql: str) -> list[dict[str, Any]]:
        with self._cursor() as cursor:
            cursor.execute(sql)
            return [dict(row) for row in cursor.fetchall()]

    def execute(self, sql: str) -> None:
        with self._cursor() as cursor:
            cursor.execute(sql)

    def prepare(self) -> None:
        # The file lock covers one machine; this covers every machine that can reach the server.
        if not self.rows(f"select pg_try_advisory_lock(hashtext('{self.private}')) as held")[0]["held"]:
            raise BusyError("Another classwatch run is using this warehouse. Try again when it ends.")
        present = {row["nspname"] for row in self.rows("select nspname from pg_namespace")}
        for schema in {self.private, self.public} - present:
            self.execute(f"create schema {self.name(schema)}")
        self.execute(f"set search_path = {self.private}")

    def tables(self) -> set[str]:
        found = self.rows(f"select table_name from information_schema.tables where table_schema = '{self.private}'")
        return {row["table_name"] for row in found}

    def _types(self, relation: str) -> dict[str, tuple[Kind, str]]:
        with self._cursor() as cursor:
            cursor.execute(f"select * from {relation} as described limit 0")
            return {c.name: _TYPES.get(c.type_code, ("other", "varchar")) for c in cursor.description or []}

    def describe(self, relation: str) -> dict[str, Kind]:
        return {name: kind for name, (kind, _) in self._types(relation).items()}

    def _download(self, query: str, name: str) -> None:
        columns = ", ".join(f"{DUCKDB.quote(c)}: '{kind}'" for c, (_, kind) in self._types(f"({query})").items())
        with NamedTemporaryFile() as file, self._cursor() as cursor:
            cursor.copy_expert(f"copy ({query}) to stdout (format csv, header)", file)
            file.flush()
            self.workbench.execute(
                f"create temp table {name} as from read_csv({DUCKDB.quote(file.name)}, columns = {{{columns}}}, "
                "auto_detect = false, header = true, quote = '\"', escape = '\"', allow_quoted_nulls = false)"
            )

    def _upload(self, query: str, table: str) -> None:
        own = {"DOUBLE": self.double, "VARCHAR": "text", "HUGEINT": "numeric", "TIMESTAMP_S": "timestamp"}
        described = self.workbench.execute(f"describe {query}").fetchall()
        columns = ", ".join(f"{self.name(column)} {own.get(kind, kind)}" for column, kind, *_ in described)
        # PostgreSQL's text cannot hold a NUL.
        storable = ", ".join(
            f"replace(#{place}, chr(0), '')" if kind == "VARCHAR" else f"#{place}"
            for place, (_, kind, *_) in enumerate(described, start=1)
        )
        with NamedTemporaryFile() as file, self._cursor() as cursor:
            self.workbench.execute(
                f"copy (select {storable} from ({query})) to {DUCKDB.quote(file.name)} "
                "(header false, use_tmp_file false)"
            )
            cursor.execute(f"create unlogged table {table} ({columns})")
            cursor.copy_expert(f"copy {table} from stdin (format csv)", file, 1 << 20)
            cursor.execute(f"analyze {table}")

    def drop_table(self, name: str) -> None:
        self.execute(f"drop table if exists {name} cascade")

    def create_view(self, name: str, query: str) -> None:
        """Its columns may change. dbt's staging views go with it, and every build makes them anew."""
        self.execute(f"drop view if exists {name} cascade; create view {name} as {query}")

    def replace(self, table: str, where: str, query: str | None = None) -> None:
        super().replace(table, where, query)
        if query:
            self.execute(f"analyze {table}")  # dbt plans its joins moments later

    def _delete(self, table: str, where: str) -> None:
        """A table that a publication covers refuses deletes, unless it has a replica identity."""
        if self.rows(f"select 1 from pg_class where oid = cast('{table}' as regclass) and relreplident = 'd'"):
            self.execute(f"alter table {table} replica identity full")
        super()._delete(table, where)

    def rollback(self) -> None:
        with suppress(WarehouseError):  # a lost connection has rolled back already
            super().rollback()

    def publish(self, patches: Sequence[Patch], contents: str, present: Mapping[str, Sequence[str]]) -> None:
        public = self.name(self.public)
        with self.transaction():
            for statement in layout_changes(self, public, present):
                self.execute(statement)
            for name in mart_schemas().keys() - present.keys():
                self._comment(name, OURS)
            for patch in patches:
                self._delete(f"{public}.{patch.table}", patch.where)
                if patch.query:
                    columns = ", ".join(mart_schemas()[patch.table].columns)
                    self.execute(f"insert into {public}.{patch.table} ({columns}) {patch.query}")
            self.replace("published", "true", contents)

    def _public_comments(self) -> dict[str, str]:
        found = self.rows(
            "select relname, coalesce(obj_description(pg_class.oid, 'pg_class'), '') as comment from pg_class "
            f"inner join pg_namespace on relnamespace = pg_namespace.oid where nspname = '{self.public}'"
        )
        return {row["relname"]: row["comment"] for row in found}

    def _comment(self, mart: str, text: str) -> None:
        self.execute(f"comment on table {self.name(self.public)}.{mart} is {self.quote(text)}")

    def dbt_profile(self) -> dict[str, object]:
        os.environ[_DBT_PASSWORD] = self._password
        return {
            "type": "postgres",
            "schema": self.private,
            "threads": 2,
            "password": EnvVar(_DBT_PASSWORD),
        } | self._address

    def close(self) -> None:
        super().close()
        self._connection.close()

    def quote(self, text: str) -> str:
        return "e'" + text.replace("\\", "\\\\").replace("'", "''").replace("\0", "") + "'"


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")
