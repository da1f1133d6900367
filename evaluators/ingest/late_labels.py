"""Keeping every label that a labels source has given, until it says otherwise about that id."""

import json
from collections.abc import Collection, Sequence

from evaluators.fingerprint import fingerprint
from evaluators.ingest.findings import SET_ASIDE, report_set_aside
from evaluators.ingest.inputs import in_engine
from evaluators.ingest.ledger import WEIGHED, Ledger
from evaluators.sources.labels import select_labels
from evaluators.sources.source import FileSource, Source
from evaluators.state.marks import Memos
from evaluators.state.run import Run

SEEN = "label parts"


def record_labels(run: Run, name: str, source: Source, ledger: Ledger) -> None:
    engine, model, zone = run.engine, run.project.models[name], run.project.timezone
    memos = Memos(engine, name)
    settings = fingerprint(model.settings_of("placing", "numbers"), zone)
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
    if changed or memos.get(WEIGHED) is None:
        (found,) = engine.rows(
            "select count(sampling_probability) as chances, count(weight) as weights from late_labels "
            f"where {engine.of_model(name)}"
        )
        memos.set(WEIGHED, next((kind for kind, count in found.items() if count), ""))
    # A file with a fault is read again by every run, which keeps its finding up to date.
    sound = {
        part: s if part not in problems and not source.broken_lines(part) else None for part, s in signatures.items()
    }
    memos.set(SEEN, json.dumps(sound))


def labels_weigh(run: Run, name: str) -> bool:
    """Whether its labels say how they were drawn. Such weights are not the traffic's."""
    return bool(run.project.models[name].labels and Memos(run.engine, name).get(WEIGHED))


def read_labels_again(memos: Memos) -> None:
    memos.set(SEEN, json.dumps(dict.fromkeys(json.loads(memos.get(SEEN) or "{}"))))


def _checksum(source: Source) -> object:
    (table,) = source.tables([source.name])
    columns = [table.require(source.updated_at)] if source.updated_at else table.columns
    row_hash = table.dialect.macros.row_hash([column.sql for column in columns])
    return table.run(f"select count(*) as size, sum(cast({row_hash} as decimal(38, 0))) as total from {table.sql}")


def _merge(run: Run, name: str, parts: Sequence[str], ledger: Ledger) -> None:
    """What a part now says of an id, be it a blank, replaces what it said. Its other labels stay, as withdrawn."""
    engine, macros = run.engine, run.engine.macros
    of_parts = f"{engine.of_model(name)} and {engine.among('part', parts)}"
    old, given = f"(select * from late_labels where {of_parts})", (engine.quote(name), engine.literal(run.today))
    if not engine.rows(f"select part from late_labels where {of_parts} limit 1"):
        ledger.reopen("select prediction_id from arriving_labels where true_label is not null")
        engine.replace("late_labels", "false", macros.merged_labels(*given))
        return
    engine.create_scratch("merged_labels", macros.merged_labels(*given, old))
    ledger.reopen(macros.relabelled_ids(old, "merged_labels"))
    engine.replace("late_labels", of_parts, "select * from merged_labels")
    engine.drop_table("merged_labels")


def _supersede(run: Run, name: str, present: Collection[str], ledger: Ledger) -> None:
    engine = run.engine
    of_model, is_there = engine.of_model(name), engine.among("part", present)
    is_absent = f"{of_model} and (is_withdrawn or not {is_there})"
    if not engine.rows(f"select part from late_labels where {is_absent} limit 1"):
        return
    held = f"(select * from late_labels where {of_model} and {is_there} and is_withdrawn is not true)"
    is_beaten = engine.macros.is_beaten(held, engine.among("old.part", present))
    absent = f"(select * from late_labels where {is_absent}) as old"
    engine.create_scratch("beaten_labels", f"select distinct prediction_id from {absent} where {is_beaten}")
    if engine.rows("select prediction_id from beaten_labels limit 1"):
        ids = "select prediction_id from beaten_labels"
        ledger.reopen(ids)
        kept = f"select * from {absent} where prediction_id in ({ids}) and not {is_beaten}"
        engine.rewrite("late_labels", f"{is_absent} and prediction_id in ({ids})", kept)
    engine.drop_table("beaten_labels")
