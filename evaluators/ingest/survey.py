"""Finding which days of a log have changed, by reading only the parts that have."""

import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, fields, replace
from datetime import date

from evaluators.config.project import Model
from evaluators.digest import digest
from evaluators.errors import InputError
from evaluators.ingest.history import Extent, History, extents, reading_of
from evaluators.ingest.inputs import in_engine, open_log
from evaluators.sources.log import Log, PartDay, field_name, optional_columns
from evaluators.state.marks import Marks, Memos
from evaluators.state.run import Run, wall_clock
from evaluators.warehouse.engine import Engine

logger = logging.getLogger("classwatch")
# The settings that decide which rows there are, and on which day.
_PLACING = ("columns", "filter", "encoding", "date_order", "time_format", "sheet")


def rows_digest(model: Model, zone: str) -> str:
    """Changes whenever the same files would give other cells."""
    placing = [getattr(model, name) for name in _PLACING]
    return digest(reading_of(model, zone), placing, model.decimal, model.measures, bool(model.labels))


def stored_parts(engine: Engine, model_name: str) -> list[PartDay]:
    columns = ", ".join(field.name for field in fields(PartDay))
    return [PartDay(**row) for row in engine.rows(f"select {columns} from parts where {engine.of_model(model_name)}")]


def survey(run: Run, name: str, log: Log, history: History) -> dict[date, Extent]:
    """Bring `parts`, `days` and `rejected_rows` up to date, and say what the source holds."""
    engine, model, zone = run.engine, log.model, run.project.timezone
    memos, before = Memos(engine, name), stored_parts(engine, name)
    placing = json.dumps({"zone": zone} | {key: getattr(model, key) for key in _PLACING}, sort_keys=True)
    settings = digest(rows_digest(model, zone), optional_columns(model), log.source.updated_at)
    is_afresh = run.full_refresh or memos.get("surveyed with") != settings
    with log.source.errors():
        after = _resurvey(run, log, [] if is_afresh else before, zone)
        log.check_rows(after)
        log.check_columns(after)

    # Whether a day has lost rows can only be told by placing them as they were placed before.
    comparable = after
    if (earlier := memos.get("placed with")) not in (None, placing):
        with suppress(InputError):
            comparable = _survey_as_before(run, model, json.loads(str(earlier)), before)
    in_ledger = Marks(engine, name, "ledger").done if model.labels else {}
    for day in history.expiring(before, comparable):
        if day.day in in_ledger:
            day.state = "retained"
        elif day.rows_read is not None:
            day.state = "frozen"
        else:
            del history.days[day.day]
    log.note_day_files(after)
    source = extents(after)
    history.follow(source)
    history.save()

    changed = {day.part for day in (set(before) | set(after) if is_afresh else set(before) ^ set(after))}
    if changed:
        memos.set("surveyed with", "" if is_afresh else settings)
        with log.source.errors():
            _keep_rejected_rows(run, name, log, changed, before, after, history)
        rows = [asdict(day) | {"model_name": name} for day in after if day.part in changed]
        engine.write("parts", f"{engine.of_model(name)} and {engine.among('part', changed)}", rows)
    memos.set("placed with", placing)
    memos.set("surveyed with", settings)
    return source


def _resurvey(run: Run, log: Log, known: Sequence[PartDay], zone: str) -> list[PartDay]:
    signatures, now = log.source.signatures(), wall_clock(zone)
    due = {day.part for day in known if day.next_at and day.next_at <= now}
    kept = [d for d in known if d.signature and d.signature == signatures.get(d.part) and d.part not in due]
    unchanged = {day.part for day in kept}
    changed = {part: signature for part, signature in signatures.items() if part not in unchanged}
    if any(changed.values()):  # a table has no signature, and may turn out to be as it was
        run.on_work()
    if changed:
        logger.info("Reading %s", next(iter(changed)) if len(changed) == 1 else f"{len(changed):,} files")
    return kept + log.survey(changed)


def _survey_as_before(run: Run, model: Model, placing: dict[str, object], before: list[PartDay]) -> list[PartDay]:
    zone = str(placing.pop("zone"))
    log = open_log(run, replace(model, **placing, loss_tiers=[], class_weights={}, primary_average="macro"), zone)  # type: ignore[arg-type]
    with log.source.errors():
        return _resurvey(run, log, before, zone)


def _keep_rejected_rows(
    run: Run, name: str, log: Log, changed: set[str], before: list[PartDay], after: list[PartDay], history: History
) -> None:
    """Those of expired days and files stay, like their counts."""
    engine = run.engine
    expired = {day for day, state in history.days.items() if state.state != "live"}
    aged_out = {day.part for day in before if day.day in expired} - {day.part for day in after}
    is_current = f"(day is null or not ({engine.on_days(expired)}))"
    queries = []
    for table in log.tables({day.part for day in after if day.rejected_count} & changed):
        dialect = table.dialect
        parts = " ".join(f"when {number} then {dialect.quote(part)}" for number, part in table.parts.items())
        segments = [f"coalesce({field_name('segment', segment)}, '')" for segment in log.model.segments]
        rows = (
            f"select case part {parts} end as part, day, rejection, time_text, prediction_id, model_version, "
            f"true_label, predicted_label, weight_text, concat_ws(' | ', {', '.join(segments) or dialect.quote('')}) "
            f"as segments from {table.sql} as typed where rejection is not null"
        )
        queries.append(
            f"select {engine.quote(name)} as model_name, rejected.* "
            f"from {in_engine(run, log.source, rows)} as rejected where {is_current}"
        )
    if queries or any(day.rejected_count for day in before):
        where = f"{engine.of_model(name)} and {engine.among('part', changed - aged_out)} and {is_current}"
        engine.replace("rejected_rows", where, " union all ".join(queries))
