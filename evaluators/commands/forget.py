"""Dropping history, which no run ever does by itself."""

import json
from datetime import date

from evaluators.errors import InputError, listing
from evaluators.ingest.history import History
from evaluators.ingest.late_labels import SEEN
from evaluators.pipeline.publish import write_outputs
from evaluators.state.dropping import drop_rows
from evaluators.state.marks import Marks, Memos
from evaluators.state.run import Run
from evaluators.warehouse import publish as marts
from evaluators.warehouse.engines.base import ledger_table


def stored_days(run: Run, name: str, first: date, last: date) -> list[date]:
    models = sorted(row["model_name"] for row in run.engine.rows("select distinct model_name from runs"))
    if name not in models:
        raise InputError(f"The warehouse has no model '{name}'. It has {listing(models) or 'none'}.")
    return [day for day in History(run.engine, name).days if first <= day <= last]


def forget_days(run: Run, name: str, days: list[date]) -> None:
    """The next run reads back what the source still has of them, and restates the marts."""
    engine = run.engine
    for step in ("count", "ledger"):
        Marks(engine, name, step).reopen(days)
    Memos(engine, name).set("surveyed with", "")
    for table in ("history", "raw_cells", "raw_score_cells", "measure_sums", "rejected_rows"):
        engine.replace(table, engine.model_days(name, days))


def forget_expired_labels(run: Run, name: str) -> None:
    """Those that the source no longer holds. The next run recounts every day that still has rows."""
    engine = run.engine
    present = json.loads(Memos(engine, name).get(SEEN) or "{}")
    Marks(engine, name, "count").reopen(Marks(engine, name, "ledger").days)
    engine.replace("late_labels", f"{engine.of_model(name)} and (is_withdrawn or not {engine.among('part', present)})")


def forget_model(run: Run, name: str) -> None:
    engine = run.engine
    drop_rows(engine, name, kept=["runs"])  # it goes last, so that a killed call can be repeated
    engine.drop_table(ledger_table(name))
    if run.project.marts_path.exists():
        marts.publish(engine, run.project.marts_path, {name: marts.REMOVED})
        write_outputs(run)
    engine.replace("runs", engine.of_model(name))
