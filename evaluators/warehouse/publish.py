"""Publishing the marts: patch a copy of the last file, then swap it into place."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from evaluators.dialect import DUCKDB
from evaluators.digest import digest
from evaluators.errors import InputError
from evaluators.metrics.tables import Schema, mart_schemas
from evaluators.metrics.workbench import connect
from evaluators.warehouse.engine import Engine

# The file records what it holds, so the next run patches just the difference, whatever happened between.
_CONTENTS = Schema("classwatch.contents", {"model_name": "string", "day": "date", "token": "string"})
Tokens = dict[date | None, str]


@dataclass(frozen=True)
class Edition:
    """What one model's marts should hold: a token for each day of windows, and one for all the rest."""

    token: str
    days: dict[date, str]
    detail_from: date
    is_blocked: bool = False

    @property
    def tokens(self) -> Tokens:
        days: Tokens = {day: digest(token, day >= self.detail_from) for day, token in self.days.items()}
        return {None: self.token, **days}


def publish(engine: Engine, path: Path, editions: Mapping[str, Edition], others: Mapping[str, Edition]) -> bool:
    """Bring `editions` up to date, and add the `others` that the file lacks. True if it changed."""
    held = _held_tokens(path)
    wanted = {name: edition for name, edition in others.items() if name not in (held or {})} | dict(editions)
    changes = {name: e for name, e in wanted.items() if _tokens_after(e, held, name) != (held or {}).get(name)}
    if not changes and held is not None:
        return False
    draft = path.with_name(f".{path.name}.new")
    path.parent.mkdir(parents=True, exist_ok=True)
    for leftover in (draft, Path(f"{draft}.wal")):
        leftover.unlink(missing_ok=True)
    try:
        if held is not None:
            shutil.copyfile(path, draft)
        # The older storage format keeps the file readable by BI tools on DuckDB 1.x.
        engine.workbench.execute(f"attach {DUCKDB.quote(str(draft))} as draft (storage_version 'v1.0.0')")
        try:
            _patch(engine, changes, held)
            engine.workbench.execute("checkpoint draft")
        finally:
            engine.workbench.execute("detach draft")
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
    return True


def mart_query(engine: Engine, schema: Schema, model_name: str, detail_from: date, where: str = "true") -> str:
    """One model's published rows of one mart."""
    detail = f"(segment_name = '*' or period_end >= {engine.literal(detail_from)})" if schema.is_detail else "true"
    return (
        f"select {', '.join(schema.columns)} from {schema.name} "
        f"where {engine.of_model(model_name)} and {detail} and {where}"
    )


def _tokens_after(edition: Edition, held: dict[str, Tokens] | None, name: str) -> Tokens:
    """A blocked model keeps its last good windows."""
    if edition.is_blocked and held and name in held:
        return held[name] | {None: edition.token}
    return edition.tokens


def _patch(engine: Engine, changes: Mapping[str, Edition], held: dict[str, Tokens] | None) -> None:
    run, built = engine.workbench.execute, engine.tables()
    run("begin")
    try:
        if held is None:
            run(
                "create schema draft.classwatch; create table draft.classwatch.layout as select "
                f"'{_layout()}' as digest"
            )
            for schema in [*mart_schemas().values(), _CONTENTS]:
                run(f"create table draft.{_in_file(schema)} as {schema.select([], DUCKDB)}")
        for name, edition in changes.items():
            before, after = (held or {}).get(name, {}), _tokens_after(edition, held, name)
            days = [day for day in before.keys() | after.keys() if day and before.get(day) != after.get(day)]
            for schema in mart_schemas().values():
                if edition.is_blocked and before and schema.name != "fct_data_quality":
                    continue
                gone = engine.on_days(days, "period_end") if schema.is_windowed else "true"
                new = engine.on_days(set(days) & after.keys(), "period_end") if schema.is_windowed else "true"
                run(f"delete from draft.main.{schema.name} where model_name = {DUCKDB.quote(name)} and {gone}")
                if schema.name in built and new != "false":
                    rows = engine.to_workbench(mart_query(engine, schema, name, edition.detail_from, new))
                    run(f"insert into draft.main.{schema.name} select * from {rows}")
            tokens = [{"model_name": name, "day": day, "token": token} for day, token in after.items() if token]
            run(f"delete from draft.{_CONTENTS.name} where model_name = {DUCKDB.quote(name)}")
            run(f"insert into draft.{_CONTENTS.name} {_CONTENTS.select_in_duckdb(tokens)}")
    except BaseException:
        run("rollback")
        raise
    run("commit")


def _in_file(schema: Schema) -> str:
    return schema.name if "." in schema.name else f"main.{schema.name}"


def _layout() -> str:
    return digest(mart_schemas())


def _held_tokens(path: Path) -> dict[str, Tokens] | None:
    """None where there is no file to build on: it is missing, damaged or laid out differently."""
    try:
        with open_marts(path) as marts:
            if marts.execute("select digest from classwatch.layout").fetchall() != [(_layout(),)]:
                return None
            found = marts.execute(f"select model_name, day, token from {_CONTENTS.name}").fetchall()
    except (InputError, duckdb.Error):
        return None
    held: dict[str, Tokens] = {}
    for name, day, token in found:
        held.setdefault(name, {})[day] = token
    return held


@contextmanager
def open_marts(path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """The published marts, for reading. A BI tool that has locked the file is no obstacle."""
    if not path.exists():
        raise InputError(f"{path} does not exist yet. Run `classwatch run` first.")
    with TemporaryDirectory() as scratch, closing(connect()) as connection:
        try:
            connection.execute(f"attach {DUCKDB.quote(str(path))} as published (read_only)")
        except (duckdb.IOException, duckdb.BinderException):
            copy = shutil.copyfile(path, Path(scratch) / path.name)
            connection.execute(f"attach {DUCKDB.quote(str(copy))} as published (read_only)")
        yield connection.execute("use published")
