"""Carrying a model's history over to its new name."""

import json
import shlex

from evaluators.errors import InputError
from evaluators.ingest.history import stored_parts
from evaluators.ingest.inputs import open_source
from evaluators.state.dropping import drop_rows
from evaluators.state.marks import Memos
from evaluators.state.run import Run
from evaluators.warehouse.engines.base import Engine, ledger_table, own_tables

# All else is made again from these. `history` goes last: until it has moved, the next run starts over.
_MOVED = (
    *("memos", "marks", "parts", "raw_cells", "raw_score_cells", "measure_sums", "rejected_rows", "late_labels"),
    *("notifications", "discovery_searches", "discovery_sightings", "discovery_members", "runs", "history"),
)


def stored_models(engine: Engine) -> set[str]:
    return {row["model_name"] for row in engine.rows("select distinct model_name from history")}


def take_over(run: Run, name: str) -> None:
    old, stored = run.project.models[name].renamed_from, stored_models(run.engine)
    if old in stored and name in stored:
        raise InputError(
            f"renamed_from names '{old}', but '{name}' has a history of its own. To give that up for the older one, "
            f"run `classwatch forget {shlex.quote(name)} --yes`. To keep both apart, remove renamed_from."
        )
    if old in stored:
        _move(run.engine, str(old), name)
    elif name not in stored:
        claimed = {own for other, model in run.project.models.items() for own in (other, model.renamed_from)}
        for orphan in sorted(stored - claimed):
            if _reads_the_source_of(run, name, orphan):
                raise InputError(
                    f"It reads the logs of '{orphan}', which is no longer in the settings. To carry that history over, "
                    f"add renamed_from: {orphan}. If it is another model, keep '{orphan}' in the settings for one run."
                )


def _reads_the_source_of(run: Run, name: str, other: str) -> bool:
    """One log can hold several models, which their filters and columns tell apart."""
    model = run.project.models[name]
    placed = json.loads(Memos(run.engine, other).get("placed with") or "{}")
    if placed.get("filter") != model.filter or placed["columns"].get("predicted_label") != model.column(
        "predicted_label"
    ):
        return False
    parts = open_source(run, model.predictions, model).signatures()
    return any(part.part in parts for part in stored_parts(run.engine, other))


def _move(engine: Engine, old: str, new: str) -> None:
    engine.replace("marks", f"{engine.of_model(old)} and step not in ('count', 'ledger')")
    engine.replace("memos", f"{engine.of_model(old)} and (name like '% from' or name = 'volumes')")
    drop_rows(engine, old, kept=_MOVED)
    if ledger_table(old) in engine.tables():
        engine.drop_table(ledger_table(new))
        engine.execute(f"alter table {ledger_table(old)} rename to {ledger_table(new)}")
    for table in _MOVED:
        if engine.rows(f"select model_name from {table} where {engine.of_model(old)} limit 1"):
            columns = [f"{engine.quote(new)} as {c}" if c == "model_name" else c for c in own_tables()[table].columns]
            # Runs that were blocked under the new name have left memos, and rows of `runs` that should stay.
            replaced = engine.among("model_name", [old] if table == "runs" else [old, new])
            engine.rewrite(table, replaced, f"select {', '.join(columns)} from {table} where {engine.of_model(old)}")
