"""The warehouse's record of the rows that cannot count."""

from collections.abc import Collection, Sequence

from evaluators.ingest.history import History
from evaluators.ingest.inputs import in_engine
from evaluators.sources.log import Log, field_name
from evaluators.sources.parts import PartDay
from evaluators.sql.schemas import Row
from evaluators.state.run import Run


def keep_rejected_rows(
    run: Run, log: Log, history: History, changed: set[str], before: Sequence[PartDay], after: Sequence[PartDay]
) -> None:
    """Those of expired days and files stay, like their counts."""
    engine, name = run.engine, history.model_name
    expired = {day for day, state in history.days.items() if state.state != "live"}
    aged_out = {day.part for day in before if day.day in expired} - {day.part for day in after}
    is_current = f"(day is null or not ({engine.on_days(expired)}))"
    copied = {day.part for day in after if day.is_copy} - {day.part for day in after if day.day and not day.is_copy}
    parts = {day.part for day in after if day.rejected_count} & changed - copied
    queries = [
        f"select {engine.quote(name)} as model_name, rejected.* "
        f"from {in_engine(run, log.source, rows)} as rejected where {is_current}"
        for rows in _rejected(log, parts)
    ]
    if queries or any(day.rejected_count for day in before):
        where = f"{engine.of_model(name)} and {engine.among('part', changed - aged_out)} and {is_current}"
        engine.replace("rejected_rows", where, " union all ".join(queries))
    broken: list[Row] = [
        {"model_name": name, "part": part, "reason": "broken line", "predicted_at": f"line {line}"}
        for part in parts
        for line in log.source.broken_lines(part)
    ]
    if broken:
        engine.write("rejected_rows", "false", broken)


def _rejected(log: Log, parts: Collection[str]) -> list[str]:
    segments = [f"coalesce({field_name('segment', segment)}, '')" for segment in log.model.segments]
    queries = []
    for table in log.tables(parts):
        quote = table.dialect.quote
        names = " ".join(f"when {number} then {quote(part)}" for number, part in table.parts.items())
        queries.append(
            f"select case part {names} end as part, day, rejection, time_text, prediction_id, model_version, "
            f"true_label, predicted_label, weight_text, concat_ws(' | ', {', '.join(segments) or quote('')}) "
            f"as segments from {table.sql} as typed where rejection is not null"
        )
    return queries
