"""Keeping every label that a labels source has given, until it says otherwise about that id."""

import json
from collections.abc import Collection, Sequence

from evaluators.fingerprint import fingerprint
from evaluators.ingest.findings import SET_ASIDE, report_set_aside
from evaluators.ingest.inputs import in_engine
from evaluators.ingest.ledger import Ledger
from evaluators.sources.labels import select_labels
from evaluators.sources.source import FileSource, Source
from evaluators.state.marks import Memos
from evaluators.state.run import Run
from evaluators.warehouse.engines.base import own_tables

SEEN = "label parts"


def record_labels(run: Run, name: str, source: Source, ledger: Ledger) -> None:
    engine, model, zone = run.engine, run.project.models[name], run.project.timezone
    memos = Memos(engine, name)
    settings = fingerprint(
        model.columns, model.encoding, model.date_order, model.time_format, model.sheet, zone, *model.filter.items()
    )
    seen = json.loads(memos.get(SEEN) or "{}")
    with source.errors():
        signatures = {part: fingerprint(s or _checksum(source), settings) for part, s in source.signatures().items()}

    def take_in(parts: Sequence[str]) -> None:
        queries = [select_labels(table, model, zone, isinstance(source, FileSource)) for table in source.tables(parts)]
        if queries:
            rows = in_engine(run, source, " union all ".join(queries))
            engine.create_scratch("arriving_labels", f"select * from {rows} as arriving")
            _merge(run, name, parts, ledger)
            engine.drop_table("arriving_labels")

    changed = [part for part, signature in signatures.items() if run.full_refresh or seen.get(part) != signature]
    problems = source.salvage(changed, take_in)
    broken = [f"{part}, line {line}" for part in changed for line in source.broken_lines(part)]
    report_set_aside(run, name, memos, SET_ASIDE[1], problems)
    if broken:
        memos.report("broken_labels", f"{len(broken):,} lines make no row, and are left out. The first is {broken[0]}.")
    else:
        memos.withdraw("broken_labels")
    if changed or seen.keys() != signatures.keys():
        _supersede(run, name, signatures, ledger)
    # A file with a fault is read again by every run, which keeps its finding up to date.
    sound = {
        part: s if part not in problems and not source.broken_lines(part) else None for part, s in signatures.items()
    }
    memos.set(SEEN, json.dumps(sound))


def read_labels_again(memos: Memos) -> None:
    memos.set(SEEN, json.dumps(dict.fromkeys(json.loads(memos.get(SEEN) or "{}"))))


def _checksum(source: Source) -> object:
    (table,) = source.tables([source.name])
    columns = [table.require(source.updated_at)] if source.updated_at else table.columns
    row_hash = table.dialect.row_hash(*(column.sql for column in columns))
    return table.run(f"select count(*) as size, sum(cast({row_hash} as decimal(38, 0))) as total from {table.sql}")


def _merge(run: Run, name: str, parts: Sequence[str], ledger: Ledger) -> None:
    """What a part now says of an id, be it a blank, replaces what it said. Its other labels stay, as withdrawn."""
    engine, columns = run.engine, own_tables()["late_labels"].columns
    of_parts = f"{engine.of_model(name)} and {engine.among('part', parts)}"
    given = {
        "model_name": engine.quote(name),
        "seen_on": engine.literal(run.today),
        "is_withdrawn": "false",
        "shelved_with": "cast(null as date)",
    }
    labels = "arriving_labels where true_label is not null"
    arriving = f"select {', '.join(f'{given.get(c, c)} as {c}' for c in columns)} from {labels}"
    if not engine.rows(f"select part from late_labels where {of_parts} limit 1"):
        ledger.reopen(f"select prediction_id from {labels}")
        engine.replace("late_labels", "false", arriving)
        return
    unmentioned = (
        f"(select * from late_labels where {of_parts}) as old where not exists (select 1 from arriving_labels as new "
        "where new.part = old.part and new.prediction_id = old.prediction_id "
        "and new.predicted_on is not distinct from old.predicted_on)"
    )
    withdrawn = ", ".join("true" if column == "is_withdrawn" else column for column in columns)
    engine.create_scratch("merged_labels", f"{arriving} union all select {withdrawn} from {unmentioned}")
    old, new = _ranked(f"late_labels where {of_parts}"), _ranked("merged_labels")
    ledger.reopen(f"select prediction_id from (({new} except {old}) union all ({old} except {new})) as changed")
    engine.replace("late_labels", of_parts, "select * from merged_labels")
    engine.drop_table("merged_labels")


def _ranked(rows: str) -> str:
    """Labels with their order among those for the same id, since the order can decide between them."""
    rank = "row_number() over (partition by part, prediction_id, predicted_on order by line_number, true_label)"
    return f"(select part, prediction_id, true_label, labeled_at, predicted_on, weight, {rank} as place from {rows})"


def _supersede(run: Run, name: str, present: Collection[str], ledger: Ledger) -> None:
    """A label that the source no longer holds gives way, for good, to one that it does hold for the same id.

    But a later label is not undone just because its file has moved on to the next batch.
    """
    engine = run.engine
    of_model, is_there = engine.of_model(name), engine.among("part", present)
    is_absent = f"{of_model} and (is_withdrawn or not {is_there})"
    if not engine.rows(f"select part from late_labels where {is_absent} limit 1"):
        return
    is_beaten = (
        f"exists (select 1 from (select * from late_labels where {of_model} and {is_there} "
        "and is_withdrawn is not true) as held where held.prediction_id = old.prediction_id "
        "and (old.predicted_on is null or held.predicted_on = old.predicted_on) "
        f"and not ({engine.among('old.part', present)} and coalesce(old.labeled_at > held.labeled_at, false)))"
    )
    absent = f"(select * from late_labels where {is_absent}) as old"
    engine.create_scratch("beaten_labels", f"select distinct prediction_id from {absent} where {is_beaten}")
    if engine.rows("select prediction_id from beaten_labels limit 1"):
        ids = "select prediction_id from beaten_labels"
        ledger.reopen(ids)
        kept = f"select * from {absent} where prediction_id in ({ids}) and not {is_beaten}"
        engine.rewrite("late_labels", f"{is_absent} and prediction_id in ({ids})", kept)
    engine.drop_table("beaten_labels")
