"""Finding the windows whose estimates are stale, and writing them again."""

import logging
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date

import pyarrow as pa

from evaluators.alerts.past import load_history
from evaluators.estimates.likeness import unlike_the_rest
from evaluators.estimates.outlook import Calendar, estimate_rows, estimate_windows
from evaluators.fingerprint import fingerprint
from evaluators.ingest.evidence import load_evidence
from evaluators.metrics.windows import PERIODS
from evaluators.pipeline.class_lists import Weighing
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.schemas import SLICE_KEY, Row, day_number, day_of, mart_schemas
from evaluators.sql.templates import render
from evaluators.sql.workbench import connect, fetch
from evaluators.state.marks import Marks, Memos
from evaluators.state.run import Run
from evaluators.warehouse.engines.base import Engine

logger = logging.getLogger("classwatch")
# Each mart of estimates, with that of the exact scores.
_MARTS = {"fct_estimates": "fct_metric_averages", "fct_class_estimates": "fct_class_metrics"}
_RECORD, _FINDING = "fct_estimate_record", "label_sample"


@dataclass(frozen=True)
class _Found:
    rows: pa.Table | None = None
    record: Sequence[Row] = ()
    finding: str | None = None


def restate_estimates(run: Run, name: str, references: object) -> None:
    """`references` changes when the reference's file does."""
    engine, memos = run.engine, Memos(run.engine, name)
    marks, scored = Marks(engine, name, "estimate"), Marks(engine, name, "score").done
    calendar, waiting = model_calendar(run, name, list(scored))
    by_day, settled = {day_number(day): fingerprint(mark) for day, mark in scored.items()}, set(calendar.settled)

    def mark_of(end: int) -> str:
        if waiting.isdisjoint(calendar.days_of("28d", end)):
            return by_day[end]
        used = range(calendar.first_used(end), end + 1)
        return fingerprint(references, "".join(f"{by_day.get(day)}{day in settled}" for day in used))

    stale = marks.outdated({day_of(end): mark_of(end) for end in by_day})
    marks.begin(stale)
    wanted = [
        (period, end)
        for end in sorted(day_number(day) for day, mark in stale.items() if mark)
        for period in PERIODS
        if not waiting.isdisjoint(calendar.days_of(period, end))
    ]
    recent = waiting.intersection(calendar.days_of("28d", max(by_day, default=0)))
    found = _estimated(run, name, calendar, wanted, recent) if wanted or recent else _Found()
    _write(engine, name, stale, found)
    if found.finding:
        memos.report(_FINDING, found.finding)
    else:
        memos.withdraw(_FINDING)
    marks.finish(stale, run.id)


def model_calendar(run: Run, name: str, days: list[date]) -> tuple[Calendar, set[int]]:
    """And the days that have unlabelled rows, if anything can be said of those."""
    engine, model = run.engine, run.project.models[name]
    volumes = engine.rows(
        f"select day_number, sum(unlabeled_rows) as waiting from row_totals where {engine.of_model(name)} "
        "group by day_number order by day_number"
    )
    logged, waiting = [row["day_number"] for row in volumes], {row["day_number"] for row in volumes if row["waiting"]}
    if model.is_multilabel or not (waiting and days):
        return Calendar(logged, logged), set()
    flags = load_history(run, name, days, is_pooled=True).is_settled.tolist()
    return Calendar(logged, [day_number(day) for day, flag in zip(days, flags, strict=True) if flag]), waiting


def _estimated(run: Run, name: str, calendar: Calendar, wanted: list[tuple[str, int]], recent: set[int]) -> _Found:
    """`recent` are those of the last 28 days that have unlabelled rows. The record and the finding are of them."""
    ends = [*(end for _, end in wanted), *recent]
    subject, evidence, calendar = load_evidence(run, name, calendar, min(ends), max(ends))
    if not (calendar.settled or evidence.drawn_days):
        return _Found()
    logger.info("Estimating %s days of %s", len(set(ends)), name)
    weighing = Weighing(run, name)
    last_blind = max(recent - set(calendar.settled) - evidence.drawn_days, default=None)
    with closing(connect()) as connection:
        estimate_windows(connection, subject, evidence, calendar, wanted, weighing.windows, last_blind)
        rows = connection.sql(estimate_rows()).to_arrow_table()
        record = fetch(connection, render("estimate_record"))
    labels = {number: label for label, number in subject.dictionary.classes.items()}
    return _Found(rows, record, unlike_the_rest(evidence, sorted(recent.intersection(calendar.settled))[-7:], labels))


def _write(engine: Engine, name: str, days: Collection[date], found: _Found) -> None:
    """A slice whose rows all have labels takes its exact scores, which nothing is in doubt about."""
    engine.write(_RECORD, engine.of_model(name), [row | {"model_name": name} for row in found.record])
    if not days:
        return
    on_days = engine.model_days(name, days, "period_end")
    cards = f"(select * from fct_scorecard where {on_days}) as cards"
    if found.rows:
        engine.workbench.register("estimate_rows", found.rows)
        landed = engine.from_workbench(f"select *, {DUCKDB.quote(name)} as model_name from estimate_rows")
    for mart, exact in _MARTS.items():
        types = mart_schemas()[mart].types(engine)
        given = {"f1_lower": "f1", "f1_upper": "f1", "basis": "'labels'", "doubt": "null", "tested_days": "null"}
        columns = ", ".join(f"cast({given.get(own, own)} as {kind}) as {own}" for own, kind in types.items())
        joined = f"inner join {cards} using ({', '.join(SLICE_KEY)})"
        query = (
            f"select {columns} from (select * from {exact} where {on_days}) as own {joined} where rows_unlabeled = 0"
        )
        if found.rows:
            kind = f"average is {'not ' if 'average' in types else ''}null"
            query += f" union all select {', '.join(types)} from {landed} as own {joined} "
            query += f"where rows_unlabeled > 0 and {kind}"
        engine.replace(mart, on_days, query)
    engine.workbench.unregister("estimate_rows")
