"""From format 3 to one that has scores, and whose fingerprints are of JSON. Each step redoes its work once."""

import json

from evaluators.config.project import Model, Project
from evaluators.fingerprint import fingerprint, stored_name
from evaluators.sources.source import file_signature
from evaluators.sql.schemas import mart_schemas
from evaluators.state.marks import Memos
from evaluators.warehouse.engines.base import Engine, own_tables


def upgrade(engine: Engine, project: Project) -> None:
    for table in ("windows", "day_volumes", "dim_models"):
        engine.add_columns(table, own_tables()[table].types(engine))
    if "int_slice_summaries" in engine.tables():
        engine.add_columns("int_slice_summaries", {"binary_f1": engine.double})
    for table, columns in {"fct_scorecard": ["binary_f1", "is_provisional"], "fct_volume": ["is_provisional"]}.items():
        if table in engine.tables():  # a blocked model's rows are published from these as they stand
            engine.add_columns(table, {name: mart_schemas()[table].types(engine)[name] for name in columns})
    _renew_readings(engine, project)
    for name in project.models:
        _renew_label_files(Memos(engine, name), project, project.models[name])


def _renew_readings(engine: Engine, project: Project) -> None:
    """An expired day cannot be read again, so it must still be known to have been read with today's columns."""
    renewed = {
        stored_name(sorted(own.columns.items()), sorted(own.filter.items()), own.loss_tiers): fingerprint(
            own.columns, own.filter, own.loss_tiers
        )
        for own in project.models.values()
    }
    if days := engine.rows("select * from history where reading is not null"):
        for day in days:
            reading = json.loads(day["reading"])
            day["reading"] = json.dumps(reading | {"columns": renewed.get(reading["columns"], reading["columns"])})
        engine.write("history", "reading is not null", days)


def _renew_label_files(memos: Memos, project: Project, model: Model) -> None:
    """If an unchanged one were read again, its labels for frozen days would seem to match no prediction."""
    reading = model.columns, model.encoding, model.date_order, model.time_format, model.sheet, project.timezone
    old = stored_name(*reading, *model.filter.items())
    new = fingerprint(model.settings_of("placing", "numbers"), project.timezone)
    if seen := json.loads(memos.get("label parts") or "{}"):
        for part, mark in seen.items():
            signature = file_signature(project.root / part)
            seen[part] = fingerprint(signature, new) if mark == stored_name(signature, old) else mark
        memos.set("label parts", json.dumps(seen))
