"""Find the days that changed, have dbt count their cells, and keep those that are sound."""

import logging
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date

from evaluators.digest import digest
from evaluators.errors import InputError
from evaluators.ingest.history import History, reading_of
from evaluators.ingest.inputs import open_log
from evaluators.ingest.ledger import Ledger, open_labels
from evaluators.ingest.rows import exposed, slots
from evaluators.ingest.selection import Selection
from evaluators.ingest.stray_labels import report_stray_labels, withdraw_stray_labels
from evaluators.ingest.survey import rows_digest, survey
from evaluators.metrics.templates import macro
from evaluators.state.marks import Marks, Memos
from evaluators.state.run import Run
from evaluators.warehouse import dbt

logger = logging.getLogger("classwatch")


@dataclass(frozen=True)
class Plan:
    selection: Selection
    history: History
    marks: Marks
    stale: dict[date, str | None]  # None for a day that has been emptied
    label_parts: list[str]


def count(run: Run) -> None:
    plans = []
    for name in run.records:
        if run.records[name].status == "blocked":  # a retry starts afresh
            run.record(name, status="running", message=None)
        with run.guard(name):
            run.scheme(name)
            plans.append(_plan(run, name))
    _count(run, [plan for plan in plans if plan.stale])
    for plan in plans:
        name, ledger = plan.selection.name, plan.selection.ledger
        if ledger and name in run.models:
            ledger.prune(plan.history, plan.label_parts)
            report_stray_labels(ledger, plan.marks, Memos(run.engine, name), plan.stale, bool(plan.label_parts))
        elif not ledger:
            withdraw_stray_labels(Memos(run.engine, name))


def _plan(run: Run, name: str) -> Plan:
    model, zone = run.project.models[name], run.project.timezone
    log = run.logs[name] = open_log(run, model, extras=model.review_columns)
    labels, history = open_labels(run, name), History(run.engine, name)
    source = survey(run, name, log, history)
    marks, settings = Marks(run.engine, name, "count"), rows_digest(model, zone)
    wanted: dict[date, str | None] = {
        day: digest(source[day].rows, source[day].checksum, settings) if day in source else None
        for day in history.in_state("live")
        if day <= run.through
    }
    # A day can be gone from `days` and still have a mark, if the run that removed it was killed.
    wanted |= {day: None for day in marks.days if day not in history.days}
    ledger = Ledger(run, name, marks) if labels else None
    if run.full_refresh:
        marks.reopen(wanted)
    if ledger and labels:
        if run.full_refresh:
            ledger.marks.reopen(wanted)
        ledger.record_rows(log, unrecorded := ledger.marks.stale(wanted), source)
        for day in unrecorded.keys() & history.days.keys():
            history.days[day].reading = reading_of(model, zone)
        history.save()
        ledger.marks.finish(unrecorded, run.id)
        ledger.record_labels(labels)
        retained = [day for day in history.in_state("retained") if day <= run.through]
        wanted |= {day: ledger.marks.days[day].mark for day in retained}
    # accept_days may have changed since a day was judged.
    marks.reopen(d.day for d in history.counted if d.day in wanted and d.is_quarantined != bool(d.fault(model)))
    stale = marks.stale(wanted) | {day: None for day, mark in wanted.items() if mark is None}
    sizes = {day: history.days[day].source_rows for day, mark in stale.items() if mark}
    selection = Selection(name, log, sizes, {} if ledger else {day: source[day] for day in sizes}, ledger)
    return Plan(selection, history, marks, stale, list(labels.signatures()) if labels else [])


def _count(run: Run, plans: list[Plan]) -> None:
    """One build serves all the models. If it fails, they go one by one to find whose log is at fault."""
    if not plans:
        return
    rows = sum(sum(plan.selection.days.values()) for plan in plans)
    logger.info("Counting %s rows on %s days", f"{rows:,}", sum(len(plan.selection.days) for plan in plans))
    run.on_work()
    try:
        with exposed(run, [plan.selection for plan in plans]) as variables, run.engine.counting():
            dbt.build(run.engine, run.project.work_folder, ["+int_counted_cells"], variables)
    except (InputError, dbt.DbtError) as error:
        if len(plans) > 1:
            for plan in plans:
                _count(run, [plan])
        else:
            run.record(plans[0].selection.name, status="blocked", message=str(error))
        return
    for plan in plans:
        _commit(run, plan)


def _commit(run: Run, plan: Plan) -> None:
    engine, name, days = run.engine, plan.selection.name, plan.history.days
    model = run.project.models[name]
    tallies: dict[date, Counter[str]] = defaultdict(Counter)
    for row in engine.rows(
        "select day, status, sum(row_count) as row_count from int_counted_cells "
        f"where {engine.of_model(name)} group by day, status"
    ):
        tallies[row["day"]][row["status"]] = int(row["row_count"])
    plan.marks.begin(plan.stale)
    faults = {}
    for when, tally in tallies.items():
        day = days[when]
        day.rows_read, day.rows_rejected, day.rows_conflicting = tally.total(), tally["rejected"], tally["conflicting"]
        day.rows_duplicate = tally["duplicate"] + tally["conflicting"]
        day.is_quarantined = bool(day.fault(model))
        if day.is_quarantined:
            faults[when] = str(day.fault(model))
        else:
            day.stamp = digest(run.id, plan.stale[when], tally)
            day.reading = reading_of(model, run.project.timezone) if day.state == "live" else day.reading
    sound = [day for day in plan.stale if day not in faults]
    _store_cells(run, plan, sound)
    for when in plan.stale.keys() - tallies.keys():
        days.pop(when, None)
    plan.history.save()
    plan.marks.finish(plan.stale, run.id)
    run.record(name, rows_read=sum(tally.total() for tally in tallies.values()), days_read=len(plan.stale))
    if faults:
        more = f" {len(faults) - 1} more days are quarantined too; see fct_volume." * (len(faults) > 1)
        run.record(name, status="quarantined", message=faults[min(faults)] + more)


def _store_cells(run: Run, plan: Plan, days: list[date]) -> None:
    """Cells are stored once over all rows and once for each segment column."""
    engine, name = run.engine, plan.selection.name
    numbered, where = slots(run.project.models[name]), engine.model_days(name, days)
    labels = "model_name, day, model_version", "coalesce(true_label, ''), coalesce(predicted_label, '')"
    counted = f"int_counted_cells as counted where {where} and status = 'counted'"
    keys = "model_name, day, model_version, true_label, predicted_label"
    sums = macro("pooled_cell_sums")("counted")
    cells = [f"select {labels[0]}, '*', '*', {labels[1]}, {sums} from {counted} group by {keys}"]
    for slot, segment in numbered["segment"].items():
        known = [day for day in days if day in plan.history.days and segment in plan.history.days[day].segments]
        cells.append(
            f"select {labels[0]}, {engine.quote(segment)}, coalesce({slot}, ''), {labels[1]}, {sums} "
            f"from {counted} and {engine.on_days(known)} group by {keys}, {slot}"
        )
    measured = [
        f"select {labels[0]}, {labels[1]}, {engine.quote(measure)}, cast(sum(row_count) as bigint), sum({slot}) "
        f"from {counted} and {slot} is not null group by {keys}"
        for slot, measure in numbered["measure"].items()
    ]
    engine.replace("measure_sums", where, " union all ".join(measured))
    engine.replace("raw_cells", where, " union all ".join(cells))
