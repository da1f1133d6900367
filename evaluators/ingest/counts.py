"""Judging what dbt has counted, day by day, and storing the cells of the days that are sound."""

from collections import Counter, defaultdict
from datetime import date

from evaluators.errors import InputError
from evaluators.fingerprint import fingerprint
from evaluators.ingest.delivery import Delivery
from evaluators.ingest.findings import report_quarantine
from evaluators.ingest.history import Day, Fault, reading_of
from evaluators.ingest.label_faults import known_labels, label_faults, sides
from evaluators.ingest.rows import slots
from evaluators.metrics.relabel import too_many_values
from evaluators.sql.templates import macro
from evaluators.state.run import Run

QUARANTINE_SHARE = 0.05
QUARANTINE_ROWS = 20


def keep_counts(run: Run, delivery: Delivery) -> None:
    if not delivery.stale:
        return
    name, history, stale = delivery.selection.name, delivery.history, delivery.stale
    tallies: dict[date, Counter[str]] = defaultdict(Counter)
    for row in run.engine.rows(
        "select day, status, sum(row_count) as row_count from int_counted_cells "
        f"where {run.engine.of_model(name)} group by day, status"
    ):
        tallies[row["day"]][row["status"]] = int(row["row_count"])
    faults = _label_faults(run, name, list(stale))
    if faults and faults.keys() >= tallies.keys() and not any(day.stamp for day in history.days.values()):
        raise InputError(faults[min(faults)].cause)
    faults = _row_faults(tallies, run.project.models[name].accept_days) | faults

    new = [day for day in sorted(faults) if not history.days[day].fault]
    delivery.marks.begin(stale)
    with run.engine.transaction():
        _store_cells(run, delivery, [day for day in stale if day not in faults])
        for when, tally in tallies.items():
            _note(run, delivery, history.days[when], tally, faults.get(when))
        for when in faults.keys() & history.in_state("retained"):
            history.expire(history.days[when], is_in_ledger=True)
        history.save()
    delivery.marks.finish(stale, run.id)
    run.record(name, rows_read=sum(tally.total() for tally in tallies.values()), days_read=len(stale))
    report_quarantine(run, name, [day.fault for day in history.counted if day.fault and day.day in new])


def _note(run: Run, delivery: Delivery, day: Day, tally: Counter[str], fault: Fault | None) -> None:
    duplicates = tally["duplicate"] + tally["conflicting"]
    if fault:
        day.hold(fault, tally.total(), duplicates)
        return
    day.stamp = fingerprint(run.id, delivery.stale[day.day], tally)
    day.rows_read, day.rows_duplicate, day.rows_rejected = tally.total(), duplicates, tally["rejected"]
    if day.day in delivery.source:
        day.counted_from = delivery.source[day.day]
        day.reading = reading_of(delivery.selection.log.model, run.project.timezone)
    # A label that lands on the ledger's rows does not settle what has become of the files.
    if day.day in delivery.source or day.blame != "loss":
        day.release()


def mostly_repeats(day: date, repeats: int, rows: int) -> str | None:
    if 2 * repeats <= rows:
        return None
    return (
        f"of {rows:,} rows, {repeats:,} repeat an id. If ids start again in each file or batch, set "
        f"columns: {{prediction_id: none}}. If the rows were sent again, add accept_days: [{day}]."
    )


def _row_faults(tallies: dict[date, Counter[str]], accepted: list[date]) -> dict[date, Fault]:
    faults = {}
    for day, tally in tallies.items():
        causes = {
            "were rejected (the warehouse's rejected_rows says why)": tally["rejected"],
            "reuse an id for a different prediction": tally["conflicting"],
        }
        bad = sum(causes.values())
        if day in accepted:
            continue
        if cause := mostly_repeats(day, tally["duplicate"] + tally["conflicting"], tally.total()):
            faults[day] = Fault("rows", cause)
        elif bad >= QUARANTINE_ROWS and bad > QUARANTINE_SHARE * tally.total():
            told = " and ".join(f"{rows:,} {cause}" for cause, rows in causes.items() if rows)
            advice = f"Mend the log, or add accept_days: [{day}]."
            faults[day] = Fault("rows", f"of {tally.total():,} rows, {told}. {advice}")
    return faults


def _label_faults(run: Run, name: str, days: list[date]) -> dict[date, Fault]:
    engine, model = run.engine, run.project.models[name]
    counted = f"(select * from int_counted_cells where {engine.of_model(name)} and status = 'counted')"
    stored = known_labels(engine, name, days)
    faults = label_faults(engine, engine.to_workbench(sides(counted)), run.scheme(name), stored, model.accept_days)
    for slot, segment in slots(model)["segment"].items():
        for row in engine.rows(f"select day, count(distinct {slot}) as size from {counted} as cells group by day"):
            if cause := too_many_values(segment, row["size"]):
                faults[row["day"]] = Fault("rows", cause)
    return faults


def _store_cells(run: Run, delivery: Delivery, days: list[date]) -> None:
    """Cells are stored once over all rows and once for each segment column."""
    engine, name, history = run.engine, delivery.selection.name, delivery.history
    numbered, where = slots(run.project.models[name]), engine.model_days(name, days)
    labels = "model_name, day, model_version", "coalesce(true_label, ''), coalesce(predicted_label, '')"
    counted = f"int_counted_cells as counted where {where} and status = 'counted'"
    keys = "model_name, day, model_version, true_label, predicted_label"
    sums = macro("pooled_cell_sums")("counted")
    cells = [f"select {labels[0]}, '*', '*', {labels[1]}, {sums} from {counted} group by {keys}"]
    for slot, segment in numbered["segment"].items():
        known = [d for d in days if d in delivery.source or (d in history.days and segment in history.days[d].segments)]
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
