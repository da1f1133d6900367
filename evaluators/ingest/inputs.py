"""Opening a model's log and labels, wherever the settings say they are."""

import json
from collections.abc import Sequence

from evaluators.config import project as settings
from evaluators.config.project import Model, TableSource
from evaluators.errors import InputError
from evaluators.sources.fields import header_keys
from evaluators.sources.files import FileReader
from evaluators.sources.formats import find_files
from evaluators.sources.log import Log, optional_columns
from evaluators.sources.source import FileSource, Source, duckdb_table
from evaluators.state.marks import Memos
from evaluators.state.run import CLOCK_SLACK, Run, wall_clock

_SCORE_NAMES = "scored classes"


def open_source(run: Run, where: settings.Source, model: Model) -> Source:
    project, engine = run.project, run.engine
    if not isinstance(where, TableSource):
        known = header_keys(model, [*optional_columns(model), *model.filter])
        reader = FileReader(engine.workbench, find_files(where, project.root), model, known, run.scratch)
        return FileSource(where if isinstance(where, str) else ", ".join(where), reader)
    database = (project.root / where.database).resolve() if where.database else None
    if database is None or (engine.kind == "duckdb" and database == project.warehouse_path):
        return engine.table_source(where)
    return duckdb_table(engine.workbench, where, database)


def open_log(run: Run, model: Model, zone: str | None = None, extras: Sequence[str] = ()) -> Log:
    source = open_source(run, model.predictions, model)
    if isinstance(source, FileSource) and not source.reader.files:
        raise InputError(f"No file matches '{source.name}' (looked in {run.project.root}). Check `predictions`.")
    zone = zone or run.project.timezone
    return Log(source, model, zone, wall_clock(zone) + CLOCK_SLACK, extras)


def reopen_log(run: Run, name: str, extras: Sequence[str]) -> Log:
    """With the classes that earlier runs found scores for, since this one may not open those files."""
    log = open_log(run, run.project.models[name], extras=extras)
    log.score_names = stored_score_names(run, name)
    return log


def stored_score_names(run: Run, name: str) -> list[str]:
    found_with, names = json.loads(Memos(run.engine, name).get(_SCORE_NAMES) or "[null, []]")
    return list(names) if found_with == _score_settings(run.project.models[name]) else []


def store_score_names(memos: Memos, log: Log) -> None:
    if log.model.score_role:
        memos.set(_SCORE_NAMES, json.dumps([_score_settings(log.model), log.score_names]))


def _score_settings(model: Model) -> list[object]:
    return [model.score_role, model.column(model.score_role or ""), model.probability_labels]


def in_engine(run: Run, source: Source, query: str) -> str:
    """A query over a source, as a relation that the engine can select from."""
    return run.engine.from_workbench(query) if source.is_local else f"({query})"


def open_labels(run: Run, name: str) -> Source | None:
    model = run.project.models[name]
    return open_source(run, model.labels, model) if model.labels else None
