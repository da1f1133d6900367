"""Publishing the marts. Each place records what it holds, so a run patches just the difference."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from evaluators.drafts import keep_access
from evaluators.errors import InputError
from evaluators.fingerprint import fingerprint
from evaluators.sql.dialect import DUCKDB, Dialect
from evaluators.sql.schemas import Row, Schema, mart_schemas
from evaluators.sql.workbench import connect, fetch
from evaluators.warehouse.engines.base import Engine, Patch, layout_changes, own_tables
from evaluators.warehouse.engines.server import ServerEngine

# For each model, a token for each day of windows, and one under None for all the rest.
Contents = dict[str, dict[date | None, str]]


# What a blocked model still publishes.
_ALWAYS_CURRENT = (
    *("dim_models", "fct_data_quality", "fct_review_queue", "fct_alerts", "fct_incidents"),
    *("fct_incident_classes", "fct_incident_confusions", "fct_incident_inputs", "fct_class_examples"),
)
_LOGGED_TEXT = " union ".join(
    f"select details from draft.main.{name} where details <> '{{}}'"
    for name in ("fct_review_queue", "fct_class_examples")
)


@dataclass(frozen=True)
class Edition:
    """What one model's marts should hold. With no token, they should hold nothing."""

    token: str
    days: dict[date, str]
    detail_from: date
    is_blocked: bool = False
    # False for a model that this run left alone: it is published only where it is missing.
    is_current: bool = True

    def tokens(self, held: Mapping[date | None, str]) -> dict[date | None, str]:
        if held and not self.is_current:
            return dict(held)
        if held and self.is_blocked:  # it keeps its last good windows
            return {**held, None: self.token}
        tokens: dict[date | None, str] = {day: fingerprint(t, day >= self.detail_from) for day, t in self.days.items()}
        return tokens | {None: self.token} if self.token else {}


REMOVED = Edition("", {}, date.min)


@dataclass(frozen=True)
class Place:
    """A set of marts. `tokens` is its record of what it holds, and `volume` reads its fct_volume."""

    name: str
    tokens: list[Row]
    columns: dict[str, list[str]]
    volume: Callable[[str], list[Row]]

    @property
    def contents(self) -> Contents:
        """Nothing, where a mart is missing or laid out differently: every model is then written whole."""
        is_whole = all(set(s.columns) <= set(self.columns.get(name, ())) for name, s in mart_schemas().items())
        contents: Contents = {}
        for row in self.tokens if is_whole and _rows({})[0] in self.tokens else ():
            if row["model_name"] is not None:
                contents.setdefault(row["model_name"], {})[row["day"]] = row["token"]
        return contents

    def token_of(self, model_name: str) -> str | None:
        return next((r["token"] for r in self.tokens if (r["model_name"], r["day"]) == (model_name, None)), None)


def places(engine: Engine, path: Path) -> list[Place]:
    """The file, and then a server's public schema."""
    if not isinstance(engine, ServerEngine):
        return [_file_place(path)]
    columns, table = engine.marts(), f"{engine.name(engine.public)}.fct_volume"

    def volume(name: str) -> list[Row]:
        return engine.rows(f"select * from {table} where {engine.of_model(name)}") if columns.get("fct_volume") else []

    return [
        _file_place(path),
        Place(f"the schema {engine.public}", engine.rows("select * from published"), columns, volume),
    ]


def _file_place(path: Path) -> Place:
    try:
        with open_marts(path) as marts:
            listed = marts.execute(
                "select if(schema_name = 'main', '', schema_name || '.') || table_name, list(column_name) "
                "from duckdb_columns() where database_name = current_database() and not internal group by 1"
            )
            columns = dict(listed.fetchall())
            tokens = fetch(marts, "from classwatch.published") if "classwatch.published" in columns else []
    except InputError, duckdb.Error:  # it is missing, or damaged
        columns, tokens = {}, []
    if columns and "classwatch.published" not in columns:
        raise InputError(f"{path} was not written by classwatch, and is left as it is. Move it, or change `output`.")

    def volume(name: str) -> list[Row]:
        if "fct_volume" not in columns:
            return []
        with open_marts(path) as marts:
            return fetch(marts, f"from fct_volume where {DUCKDB.of_model(name)}")

    return Place(str(path), tokens, columns, volume)


def publish(engine: Engine, path: Path, editions: Mapping[str, Edition], found: Sequence[Place] = ()) -> None:
    """`found` are the `places`, if the caller has them."""
    file, *servers = found or places(engine, path)
    for server in servers:
        assert isinstance(engine, ServerEngine)
        held = server.contents
        if (wanted := _wanted(editions, held)) != held or not held:
            patches = list(_patches(engine, engine, editions, held, wanted))
            engine.publish(patches, engine.query_of(own_tables()["published"], _rows(wanted)), server.columns)
    held = file.contents
    if (wanted := _wanted(editions, held)) != held or not held:
        _publish_file(engine, path, file, list(_patches(engine, DUCKDB, editions, held, wanted)), wanted)


def _publish_file(engine: Engine, path: Path, place: Place, patches: Sequence[Patch], wanted: Contents) -> None:
    """Patch a copy of the last file and swap it into place, so that readers neither block nor see a half."""
    folder, run = path.with_name(f".{path.name}.draft"), engine.workbench.execute
    shutil.rmtree(folder, ignore_errors=True)  # that of a killed run
    folder.mkdir(mode=0o700, parents=True)
    draft = folder / path.name
    try:
        if place.columns:
            shutil.copyfile(path, draft)
        run(_attach(draft, "draft"))
        for statement in layout_changes(DUCKDB, "draft.main", place.columns):
            run(statement)
        texts = set(run(_LOGGED_TEXT).fetchall())
        for patch in patches:
            run(f"delete from draft.main.{patch.table} where {patch.where}")
            if patch.query:
                run(f"insert into draft.main.{patch.table} by name select * from {engine.to_workbench(patch.query)}")
        contents = own_tables()["published"].select_in_duckdb(_rows(wanted))
        run(
            "create schema if not exists draft.classwatch; create or replace table "
            f"draft.classwatch.published as {contents}"
        )
        # Deleted rows linger in a file's free space, and logged text may have been erased at its source.
        if texts - set(run(_LOGGED_TEXT).fetchall()):
            draft = folder / f"clean-{path.name}"
            run(f"{_attach(draft, 'clean')}; copy from database draft to clean; checkpoint clean; detach clean")
        run("checkpoint draft; detach draft")
        keep_access(draft, path)
        os.replace(draft, path)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _attach(path: Path, name: str) -> str:
    """The older storage format keeps the file readable by BI tools on DuckDB 1.x."""
    return f"attach {DUCKDB.quote(str(path))} as {name} (storage_version 'v1.0.0')"


def _wanted(editions: Mapping[str, Edition], held: Contents) -> Contents:
    wanted = held | {name: edition.tokens(held.get(name, {})) for name, edition in editions.items()}
    return {name: tokens for name, tokens in wanted.items() if tokens}


def _patches(
    engine: Engine, target: Dialect, editions: Mapping[str, Edition], held: Contents, wanted: Contents
) -> Iterator[Patch]:
    """One for each mart that changes. Its filter is in the target's dialect, and its query in the engine's."""
    built = engine.tables()
    for schema in mart_schemas().values():
        filters, queries = [], []
        for name, edition in editions.items():
            before, after = held.get(name, {}), wanted.get(name, {})
            days = {day for day in before.keys() | after.keys() if day and before.get(day) != after.get(day)}
            is_kept = edition.is_blocked and before and schema.name not in _ALWAYS_CURRENT
            if before and (before == after or is_kept or (schema.is_windowed and not days)):
                continue
            filters.append(_filter(target, schema, name, days) if before else target.of_model(name))
            if after and schema.name in built:
                kept = _filter(engine, schema, name, days & edition.days.keys())
                detail = f" and (segment_name = '*' or period_end >= {engine.literal(edition.detail_from)})"
                queries.append(f"({kept}{detail if schema.is_detail else ''})")
        if filters:
            query = f"select {', '.join(schema.columns)} from {schema.name} where {' or '.join(queries)}"
            yield Patch(schema.name, " or ".join(filters), query if queries else None)


def _filter(dialect: Dialect, schema: Schema, name: str, days: Iterable[date]) -> str:
    return dialect.model_days(name, days, "period_end") if schema.is_windowed else dialect.of_model(name)


def _rows(contents: Contents) -> list[Row]:
    """The row with no model says which columns the marts have."""
    layout: Row = {"model_name": None, "day": None, "token": fingerprint(mart_schemas())}
    return [layout] + [
        {"model_name": name, "day": day, "token": token} for name, own in contents.items() for day, token in own.items()
    ]


@contextmanager
def open_marts(path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """The published marts, for reading. A BI tool that has locked the file is no obstacle."""
    if not path.exists():
        raise InputError(f"{path} does not exist yet. Run `classwatch run` first.")
    with TemporaryDirectory() as scratch, closing(connect()) as connection:
        try:
            connection.execute(f"attach {DUCKDB.quote(str(path))} as marts_file (read_only)")
        except duckdb.IOException, duckdb.BinderException:
            copy = shutil.copyfile(path, Path(scratch) / path.name)
            connection.execute(f"attach {DUCKDB.quote(str(copy))} as marts_file (read_only)")
        yield connection.execute("use marts_file")
