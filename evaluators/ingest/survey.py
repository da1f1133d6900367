"""Finding which days of a log have changed, by reading only the parts that have."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import pairwise

from evaluators.config.project import Model
from evaluators.errors import InputError
from evaluators.fingerprint import fingerprint
from evaluators.ingest.expiry import moved_pieces, settle, unplace
from evaluators.ingest.findings import report_quarantine, report_source
from evaluators.ingest.history import NOTHING, Day, Extent, History, by_day, extents, stored_parts
from evaluators.ingest.inputs import open_log, store_score_names
from evaluators.ingest.rejections import keep_rejected_rows
from evaluators.ingest.selection import log_rows
from evaluators.sources.log import Log, optional_columns
from evaluators.sources.parts import PartDay, check_parts, day_files, survey_parts
from evaluators.sql.schemas import Row
from evaluators.state.marks import Marks, Memos
from evaluators.state.run import Run, wall_clock

logger = logging.getLogger("classwatch")


def rows_fingerprint(model: Model, zone: str) -> str:
    """Changes whenever the same files would give other cells."""
    return fingerprint(model.settings_of("placing", "numbers", "rows"), zone, bool(model.labels))


def survey(run: Run, log: Log, history: History, reads_whole: bool) -> dict[date, Extent]:
    """Bring `parts`, `history` and `rejected_rows` up to date. Gives the days to be counted from the source."""
    engine, name, model, zone = run.engine, history.model_name, log.model, log.zone
    memos, before = Memos(engine, name), stored_parts(engine, name)
    placing = json.dumps({"zone": zone} | model.settings_of("placing"), sort_keys=True)
    settings = fingerprint(rows_fingerprint(model, zone), optional_columns(model), log.source.updated_at)
    is_afresh = run.full_refresh or reads_whole or memos.get("surveyed with") != settings
    in_ledger = Marks(engine, name, "ledger").done if model.labels else {}
    held = {day.day for day in history.counted if day.fault}
    with log.source.errors():
        after = _resurvey(run, log, before, is_afresh, reads_whole)
        store_score_names(memos, log)
        source, moved = extents(after), moved_pieces(before, after)
        if (earlier := memos.get("placed with")) not in (None, placing):
            # Whether a day has lost rows can only be told by placing them as they were placed before.
            with suppress(InputError):
                old_log = _as_before(run, model, json.loads(str(earlier)))
                with old_log.source.errors():
                    old = _resurvey(run, old_log, before)
                    new_rows = partial(_new_rows, run, name, old_log)
                    following = settle(history, old, in_ledger, model.accept_days, new_rows)
                unread = {part.part for part in after if part.problem}
                moved |= {(part, day) for day in following for part in history.days[day].counted_from.parts - unread}
            for day in history.days.values():  # rows that shift onto an expired day were not written there
                now = source.get(day.day, NOTHING)
                day.source_rows, day.source_checksum, day.fewest_rows = now.rows, str(now.checksum), now.rows
        for day in history.days.keys() & source.keys():  # a copy that was counted beside its original is no loss
            if source[day].copies and source[day].parts <= history.days[day].counted_from.parts:
                moved |= {(part, day) for part in source[day].copies}
        unplace(history, moved, source)
        following = settle(history, after, in_ledger, model.accept_days, partial(_new_rows, run, name, log))
        log.day_files = day_files(after)
        history.save()
        report_quarantine(run, name, [day.fault for day in history.counted if day.fault and day.day not in held])

        if changed := {day.part for day in (set(before) | set(after) if is_afresh else set(before) ^ set(after))}:
            memos.set("surveyed with", "" if is_afresh else settings)
            keep_rejected_rows(run, log, history, changed, before, after)
            rows = [vars(day) | {"model_name": name} for day in after if day.part in changed]
            engine.write("parts", f"{engine.of_model(name)} and {engine.among('part', changed)}", rows)
    report_source(run, history, memos, after)
    memos.set("placed with", placing)
    memos.set("surveyed with", settings)
    return {day: source[day] for day in following}


def _resurvey(
    run: Run, log: Log, before: Sequence[PartDay], is_afresh: bool = False, reads_whole: bool = False
) -> list[PartDay]:
    signatures, now = log.source.signatures(), wall_clock(log.zone)
    # What kept a file from being read may have passed without changing it.
    set_aside = {day.part for day in before if day.problem}
    due = set_aside | {day.part for day in before if is_afresh or (day.next_at and day.next_at <= now)}
    kept = [d for d in before if d.signature and d.signature == signatures.get(d.part) and d.part not in due]
    for day in kept:
        if day.broken_lines:
            log.source.forgive(day.part)
    unchanged = {day.part for day in kept}
    changed = {part: signature for part, signature in signatures.items() if part not in unchanged}
    if any(changed.values()):  # a table has no signature, and may turn out to be as it was
        run.on_work()
    if changed:
        logger.info("Reading %s", next(iter(changed)) if len(changed) == 1 else f"{len(changed):,} files")
    after = kept + survey_parts(log, changed, changed if reads_whole else set_aside)
    check_parts(log, after)
    return with_copies(log, after, {day.day for day in set(after) ^ set(kept) | set(before) - set(kept)})


def with_copies(log: Log, parts: list[PartDay], touched: set[date | None]) -> list[PartDay]:
    """The parts, with `is_copy` decided anew on the touched days."""
    parts = [replace(part, is_copy=False) if part.day in touched else part for part in parts]
    suspects = {
        day: pieces
        for day, pieces in by_day(parts).items()
        if day in touched
        and any(late[0] <= early[1] for early, late in pairwise(sorted((p.first_at, p.last_at) for p in pieces)))  # type: ignore[operator]
    }
    if not suspects:
        return parts
    from evaluators.ingest.copies import find_copies  # most nights never load NumPy

    copies = find_copies(log, suspects)
    return [replace(part, is_copy=True) if (part.part, part.day) in copies else part for part in parts]


def _as_before(run: Run, model: Model, placing: dict[str, object]) -> Log:
    zone = str(placing.pop("zone"))
    # Settings that need some column may not fit the earlier ones.
    plain: Row = {
        "loss_tiers": [],
        "class_weights": {},
        "primary_average": None,
        "top_k": None,
        "probability_labels": None,
    }
    threshold = model.threshold if placing["columns"] == model.columns else None
    return open_log(run, replace(model, **placing, **plain, threshold=threshold), zone)  # type: ignore[arg-type]


def _new_rows(run: Run, name: str, log: Log, day: Day, now: Extent) -> int:
    """A cell that has more rows in the source than were counted shows that something was written."""
    if day.state != "live" and day.was_read_otherwise(log.model, log.zone):
        return 0
    engine = run.engine
    # Stored cells have the late and the default labels too, which the log lacks.
    keys = ["model_version", "predicted_label", *([] if log.model.labels or log.model.unlabeled else ["true_label"])]
    listed = ", ".join(keys)

    def cells(rows: str, run_query: Callable[[str], list[Row]]) -> Counter[tuple[str, ...]]:
        sizes: Counter[tuple[str, ...]] = Counter()
        for row in run_query(f"select {listed}, sum(size) as size from ({rows}) as given group by {listed}"):
            sizes[tuple(row[key] or "" for key in keys)] += int(row["size"])
        return sizes

    where = f"{engine.model_days(name, [day.day])} and segment_name = '*'"
    counted = cells(f"select *, row_count as size from raw_cells where {where}", engine.rows)
    rows = log_rows(log, {day.day: now}, f"{listed}, case when rejection is null then 1 else 0 end as size")
    return (cells(rows, log.tables(now.parts)[0].run) - counted).total() - day.rows_duplicate
