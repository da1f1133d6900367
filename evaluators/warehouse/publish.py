"""Publishing the marts. Each place records what it holds, so a run patches just the difference."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from evaluators.dialect import DUCKDB, Dialect
from evaluators.digest import digest
from evaluators.errors import InputError
from evaluators.metrics.tables import Row, Schema, mart_schemas
from evaluators.metrics.workbench import connect, fetch
from evaluators.warehouse.engine import Engine, Patch, own_tables
from evaluators.warehouse.server import ServerEngine

# For each model, a token for each day of windows, and one under None for all the rest.
Contents = dict[str, dict[date | None, str]]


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
        tokens: dict[date | None, str] = {day: digest(t, day >= self.detail_from) for day, t in self.days.items()}
        return tokens | {None: self.token} if self.token else {}


def publish(engine: Engine, path: Path, editions: Mapping[str, Edition]) -> None:
    if isinstance(engine, ServerEngine):
        held = _contents(engine.rows("select * from published"))
        wanted = _wanted(editions, held or {})
        if wanted != held:
            patches = list(_patches(engine, engine, editions, held or {}, wanted))
            engine.publish(patches, engine.query_of(own_tables()["published"], _rows(wanted)), afresh=held is None)
    _publish_file(engine, path, editions)


def _publish_file(engine: Engine, path: Path, editions: Mapping[str, Edition]) -> None:
    """Patch a copy of the last file and swap it into place, so that readers neither block nor see a half."""
    try:
        with open_marts(path) as marts:
            held = _contents(fetch(marts, "select * from classwatch.published"))
    except (InputError, duckdb.Error):
        held = None
    wanted = _wanted(editions, held or {})
    if wanted == held:
        return
    draft, run = path.with_name(f".{path.name}.new"), engine.workbench.execute
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove(draft)
    try:
        if held is not None:
            shutil.copyfile(path, draft)
        # The older storage format keeps the file readable by BI tools on DuckDB 1.x.
        run(f"attach {DUCKDB.quote(str(draft))} as draft (storage_version 'v1.0.0')")
        for name, schema in mart_schemas().items() if held is None else ():
            run(f"create table draft.main.{name} as {schema.select([], DUCKDB)}")
        for patch in _patches(engine, DUCKDB, editions, held or {}, wanted):
            run(f"delete from draft.main.{patch.table} where {patch.where}")
            if patch.query:
                run(f"insert into draft.main.{patch.table} select * from {engine.to_workbench(patch.query)}")
        contents = own_tables()["published"].select_in_duckdb(_rows(wanted))
        run(
            "create schema if not exists draft.classwatch; create or replace table "
            f"draft.classwatch.published as {contents}"
        )
        run("checkpoint draft; detach draft")
        os.replace(draft, path)
    finally:
        _remove(draft)


def _remove(database: Path) -> None:
    for file in (database, Path(f"{database}.wal")):
        file.unlink(missing_ok=True)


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
            is_kept = edition.is_blocked and before and schema.name != "fct_data_quality"
            if before == after or is_kept or (schema.is_windowed and not days):
                continue
            filters.append(_filter(target, schema, name, days))
            if after and schema.name in built:
                kept = _filter(engine, schema, name, days & edition.days.keys())
                detail = f" and (segment_name = '*' or period_end >= {engine.literal(edition.detail_from)})"
                queries.append(f"({kept}{detail * schema.is_detail})")
        if filters:
            query = f"select {', '.join(schema.columns)} from {schema.name} where {' or '.join(queries)}"
            yield Patch(schema.name, " or ".join(filters), query if queries else None)


def _filter(dialect: Dialect, schema: Schema, name: str, days: Iterable[date]) -> str:
    return dialect.model_days(name, days, "period_end") if schema.is_windowed else dialect.of_model(name)


def _rows(contents: Contents) -> list[Row]:
    """The row with no model says which columns the marts have."""
    layout: Row = {"model_name": None, "day": None, "token": digest(mart_schemas())}
    return [layout] + [
        {"model_name": name, "day": day, "token": token} for name, own in contents.items() for day, token in own.items()
    ]


def _contents(rows: list[Row]) -> Contents | None:
    """None where there is nothing to build on, or it is laid out differently."""
    if _rows({})[0] not in rows:
        return None
    contents: Contents = {}
    for row in rows:
        if row["model_name"] is not None:
            contents.setdefault(row["model_name"], {})[row["day"]] = row["token"]
    return contents


@contextmanager
def open_marts(path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """The published marts, for reading. A BI tool that has locked the file is no obstacle."""
    if not path.exists():
        raise InputError(f"{path} does not exist yet. Run `classwatch run` first.")
    with TemporaryDirectory() as scratch, closing(connect()) as connection:
        try:
            connection.execute(f"attach {DUCKDB.quote(str(path))} as marts_file (read_only)")
        except (duckdb.IOException, duckdb.BinderException):
            copy = shutil.copyfile(path, Path(scratch) / path.name)
            connection.execute(f"attach {DUCKDB.quote(str(copy))} as marts_file (read_only)")
        yield connection.execute("use marts_file")
