"""Say what the changed days' labels stand for, and have dbt turn their cells into the kernel's."""

import json
import logging
from collections.abc import Sequence
from datetime import date
from functools import partial

from evaluators.errors import InputError
from evaluators.fingerprint import fingerprint
from evaluators.ingest.delivery import spelling_fingerprint
from evaluators.ingest.history import History
from evaluators.ingest.label_faults import known_labels, stored_faults
from evaluators.labels.rules import Vocabulary
from evaluators.metrics.relabel import Relabelling, Slicing, read_vocabulary, segment_merges, segment_sizes
from evaluators.metrics.score_lookups import scored_classes
from evaluators.sql.schemas import Row, changed_day
from evaluators.sql.workbench import fetch
from evaluators.state.building import together_or_alone
from evaluators.state.marks import Marks, Memos
from evaluators.state.run import Run
from evaluators.warehouse import dbt
from evaluators.warehouse.dictionary import load_dictionary, save_dictionary

logger = logging.getLogger("classwatch")
SEGMENT_MERGES = "merged segment values"


def relabel(run: Run) -> None:
    changes: dict[str, dict[date, str | None]] = {}
    run.each(lambda _, name: changes.update({name: _relabel(run, name)}))
    run.each(_note_volumes)
    together_or_alone(run, [name for name in run.models if changes[name]], partial(_build, run, changes))


def _build(run: Run, changes: dict[str, dict[date, str | None]], names: Sequence[str]) -> None:
    days = [changed_day(name, day, mark and "*") for name in names for day, mark in changes[name].items()]
    run.engine.write("changed_days", "true", days)
    models, selectors = [run.project.models[name] for name in names], ["changed_cells", "cells", "row_totals"]
    holds = ["multilabel"] if any(model.is_multilabel for model in models) else []
    selectors += ["set_outcomes"] if holds else []
    if len(dbt.empty(run.engine, ["raw_score_cells", "score_cells"], names)) < 2:
        selectors.append("score_cells")
    dbt.build(run.engine, run.project.work_folder, selectors, {"classwatch_holds": holds})
    for name in names:
        Marks(run.engine, name, "relabel").finish(changes[name], run.id)


def _relabel(run: Run, name: str) -> dict[date, str | None]:
    """Fill the lookups for the days that are stale, and give those."""
    history = History(run.engine, name)
    engine, model, scheme = run.engine, run.project.models[name], run.scheme(name)
    marks, memos = Marks(engine, name, "relabel"), Memos(engine, name)
    versioned = engine.rows(
        f"select 1 as found from raw_cells where {engine.of_model(name)} and model_version <> '' limit 1"
    )
    slicing = Slicing(
        name,
        bool(versioned),
        sorted(model.shadow_versions),
        sorted(model.segments),
        json.loads(memos.get(SEGMENT_MERGES) or "{}"),
    )

    def wanted() -> dict[date, str]:
        labels = spelling_fingerprint(scheme), scheme.merges, scheme.tree_fingerprint
        settings = fingerprint(model.settings_of("slices"), slicing.has_versions, slicing.merges, labels)
        return {day.day: fingerprint(day.stamp, settings) for day in history.counted if day.stamp}

    # Each day was judged as it was counted, but under the settings of that time.
    if memos.get("spelled with") not in (None, spelling_fingerprint(scheme)) and (
        faults := stored_faults(run, name, wanted())
    ):
        raise InputError(f"{min(faults)}: {faults[min(faults)].cause}")
    memos.set("spelled with", spelling_fingerprint(scheme))
    if run.full_refresh:
        marks.reopen(marks.days)
    stale = marks.outdated(wanted())
    if stale:
        logger.info("Relabelling %s days of %s", len(stale), name)
        present = engine.model_days(name, (day for day, mark in stale.items() if mark))
        raw = engine.to_workbench(f"select * from raw_cells where {present}")
        relabelling = Relabelling(engine.workbench, raw, scheme, known_labels(engine, name, stale))
        if _learn_spellings(run, name, raw, relabelling.vocabulary, slicing):
            return _relabel(run, name)
        if scheme.taxonomy and not scheme.depth:
            # The first build fixes the depth, so that one odd label cannot restate the past.
            depth = scheme.longest_path(relabelling.vocabulary.labels)
            scheme = scheme.with_depth(depth)
            memos.set(f"depth {scheme.taxonomy and scheme.taxonomy.separator}", str(depth))
            stale |= wanted()
        dictionary = load_dictionary(engine)
        for table, query in relabelling.lookups(scheme, slicing, dictionary).items():
            engine.replace(table, engine.of_model(name), f"select * from {engine.from_workbench(query)} as given")
        scored = engine.rows(f"select distinct label from raw_score_cells where {present} and kind <> 'fault'")
        if written := [row["label"] for row in scored]:
            classes = scored_classes(name, scheme, written, relabelling.vocabulary.labels, dictionary)
            engine.write("scored_classes", engine.of_model(name), classes)
        save_dictionary(engine, dictionary)
        marks.begin(stale)
    return stale


def _note_volumes(run: Run, name: str) -> None:
    memos, volumes = Memos(run.engine, name), _volumes(run, name, History(run.engine, name))
    if memos.get("volumes") != fingerprint(volumes):
        memos.set("volumes", "")
        run.engine.write("day_volumes", run.engine.of_model(name), volumes)
        memos.set("volumes", fingerprint(volumes))


def _learn_spellings(run: Run, name: str, raw: str, vocabulary: Vocabulary, slicing: Slicing) -> bool:
    """Says whether the merges have changed. All of history is read only where some name has a look-alike."""
    engine, scheme = run.engine, run.scheme(name)
    days = [day.day for day in History(engine, name).counted if day.stamp]
    stored = f"(select * from raw_cells where {engine.model_days(name, days)})"
    labels, values = scheme.merges, slicing.merges
    if labels or scheme.rules.find_merges(vocabulary):
        pooled = engine.to_workbench(f"select * from {stored} as stored where segment_name = '*'")
        labels = scheme.with_merges(read_vocabulary(engine.workbench, pooled, scheme)).merges
        read_vocabulary(engine.workbench, raw, scheme)  # which leaves the new days' label sets in place
    if slicing.segments:
        seen = engine.rows(
            f"select distinct segment_name, segment_value, 1 as size from series where {engine.of_model(name)}"
        )
        if values or segment_merges([*seen, *fetch(engine.workbench, segment_sizes(raw))]):
            values = segment_merges(engine.rows(segment_sizes(stored)))
    if (labels, values) == (scheme.merges, slicing.merges):
        return False
    run.merge_labels(name, labels)
    Memos(engine, name).set(SEGMENT_MERGES, json.dumps(values, sort_keys=True))
    return True


def _volumes(run: Run, name: str, history: History) -> list[Row]:
    model = run.project.models[name]
    rows: list[Row] = [
        {
            "model_name": name,
            "day": day.day,
            "rows_read": day.held_rows if day.fault else day.rows_read,
            "rows_duplicate": day.held_duplicates if day.fault else day.rows_duplicate,
            "rows_rejected": day.rows_rejected,
            "status": "quarantined" if day.fault else day.state,
            "note": day.note(model, run.project.timezone),
            "is_immature": bool(model.unlabeled and day.day > model.unlabeled.last_day(run.today)),
        }
        for day in history.counted
    ]
    reasons = run.engine.rows(
        f"select reason, count(*) as row_count from rejected_rows where {run.engine.of_model(name)} "
        "and day is null group by reason order by reason"
    )
    if undated := sum(row["row_count"] for row in reasons):
        note = "Rejected: " + ", ".join(f"{row['reason']} ({row['row_count']:,})" for row in reasons) + "."
        counts = {"rows_read": undated, "rows_duplicate": 0, "rows_rejected": undated}
        rows.append({"model_name": name, "day": None, **counts, "status": "live", "note": note})
    return rows
