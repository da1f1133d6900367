"""From format 1, which guessed from file names whether a day had expired, to one that records what was counted."""

import json
from collections import defaultdict
from datetime import UTC

from evaluators.config.project import Project
from evaluators.fingerprint import stored_name
from evaluators.sources.source import modified_at
from evaluators.sql.schemas import Row
from evaluators.state.marks import Marks, Memos
from evaluators.warehouse.engines.base import Engine, ledger_table, own_tables
from evaluators.warehouse.engines.server import ServerEngine

UNJUDGED = "unjudged days"
# Stands for the files that a day was counted from, where format 1 did not keep their names.
_UNKNOWN = ""


def upgrade(engine: Engine, _: Project) -> None:
    for table in ("parts", "late_labels"):
        engine.add_columns(table, own_tables()[table].types(engine))
    if isinstance(engine, ServerEngine) and engine.rows("select token from published limit 1"):
        engine.claim_marts()
    if "days" not in engine.tables():
        return
    for name in [row["model_name"] for row in engine.rows("select distinct model_name from runs")]:
        if ledger_table(name) in engine.tables():
            engine.add_columns(ledger_table(name), {"instant": engine.timestamp})
        _upgrade_model(engine, name)
    engine.drop_table("days")


def _upgrade_model(engine: Engine, name: str) -> None:
    of_model, memos, counts = engine.of_model(name), Memos(engine, name), Marks(engine, name, "count")
    runs = {row["run_id"]: row for row in engine.rows(f"select * from runs where {of_model}")}
    # A late label marks a day as counted again, though no file was read.
    read = counts.days | Marks(engine, name, "ledger").days
    notes = {row["day"]: row["note"] for row in engine.rows(f"select day, note from day_volumes where {of_model}")}
    cells = {
        row["day"]: row
        for row in engine.rows(
            "select day, cast(sum(row_count) as bigint) as size, max(row_count % 2) as odd "
            f"from raw_cells where {of_model} and segment_name = '*' group by day"
        )
    }
    parts = defaultdict(list)
    for row in engine.rows(f"select * from parts where {of_model}"):
        parts[row["day"]].append(row)

    days = []
    for old in engine.rows(f"select * from days where {of_model}"):
        when = old["day"]
        run = runs.get(read[when].run_id) if when in read else None
        read_at = run["started_at"].replace(tzinfo=UTC).timestamp() + (run["seconds"] or 0) if run else 0
        day = _day(old, parts[when], cells.get(when, {"size": 0, "odd": 1}), read_at)
        if old["is_quarantined"] and old["state"] == "live":
            day |= {"blame": "rows", "fault": notes.get(when) or f"{when} is quarantined."}
            day |= {"held_rows": old["rows_read"], "held_duplicates": old["rows_duplicate"]}
        if day["stamp"] or day["state"] != "frozen":
            days.append(day)
    engine.write("history", of_model, days)

    blocked = {run_id for run_id, run in runs.items() if run["status"] in ("blocked", "running")}
    stamped = {day["day"] for day in days if day["stamp"] and not day.get("fault")}
    if unjudged := [str(day) for day, mark in counts.done.items() if mark.run_id in blocked and day in stamped]:
        memos.set(UNJUDGED, json.dumps(unjudged))
    memos.set("published as", json.dumps([stored_name(memos.inputs, is_blocked) for is_blocked in (False, True)]))
    if "int_slice_summaries" in engine.tables():
        undefined = f"{of_model} and mcc is null and balanced_accuracy is not null"
        if found := engine.rows(f"select distinct period_end from int_slice_summaries where {undefined}"):
            Marks(engine, name, "score").reopen(row["period_end"] for row in found)
    memos.set("surveyed with", "")  # every file is looked at once more, for copies and INT96 times


def _day(old: Row, parts: list[Row], cells: Row, read_at: float) -> Row:
    """An expired day is made to be judged anew, with the files that were written after it was read as new ones."""
    day = {name: old[name] or 0 for name in ("rows_read", "rows_duplicate", "rows_rejected")}
    day |= {name: old[name] for name in ("model_name", "day", "state", "reading", "stamp")}
    in_source = sum(part["row_count"] for part in parts)
    counted = parts if old["state"] == "live" else [p for p in parts if modified_at(p["signature"]) < read_at]
    size = old["source_rows"]
    if old["is_quarantined"]:  # its figures are those of the bad delivery, and so are the ledger's rows
        counted, size = [], cells["size"]
        day |= {"rows_read": size, "rows_duplicate": 0, "rows_rejected": 0}
        day["state"] = "live" if old["state"] == "live" else "frozen"
    elif not old["stamp"] or (old["state"] != "live" and _was_doubled(old, parts, cells)):
        counted, size = [], 0
    basis = {part["part"]: (part["row_count"], part["checksum"]) for part in counted}
    known = sum(rows for rows, _ in basis.values())
    basis |= {_UNKNOWN: (size - known, "0")} if size > known else {}
    source = {"source_rows": in_source, "source_checksum": "", "fewest_rows": known}
    return day | source | {"basis": json.dumps(basis), "held_rows": 0, "held_duplicates": 0}


def _was_doubled(old: Row, parts: list[Row], cells: Row) -> bool:
    """It was counted from two copies, and froze when one of them went."""
    rows = sum(part["row_count"] for part in parts)
    if old["source_rows"] != 2 * rows:
        return False
    return bool(old["rows_duplicate"] >= rows or not cells["odd"])
