"""Judging what dbt has counted, day by day, so that only sound days' cells are stored."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from evaluators.errors import InputError
from evaluators.fingerprint import fingerprint
from evaluators.ingest.delivery import Delivery
from evaluators.ingest.findings import report_quarantine
from evaluators.ingest.history import Day, Fault, History, reading_of
from evaluators.ingest.label_faults import known_labels, label_faults, sides
from evaluators.ingest.rows import slots
from evaluators.metrics.relabel import too_many_values
from evaluators.sql.schemas import Row, changed_day
from evaluators.state.marks import Marks
from evaluators.state.run import Run

QUARANTINE_SHARE = 0.05
QUARANTINE_ROWS = 20


@dataclass(frozen=True)
class Verdict:
    """On the days that were counted: their rows by status, and what is wrong with some."""

    delivery: Delivery
    tallies: dict[date, Counter[str]]
    faults: dict[date, Fault]

    def changed_days(self) -> Iterator[Row]:
        """For dbt's lookup. A day that only the ledger has may lack a segment."""
        delivery, name = self.delivery, self.delivery.selection.name
        numbered = slots(delivery.selection.log)
        for day in delivery.stale.keys() - self.faults.keys():
            known = delivery.history.days.get(day, Day(day)).segments
            segments = {
                slot: own for slot, own in numbered["segment"].items() if day in delivery.source or own in known
            }
            yield from (changed_day(name, day, *slot) for slot in ({"*": "*"} | segments | numbered["measure"]).items())


def judge_counts(run: Run, delivery: Delivery) -> Verdict:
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
    return Verdict(delivery, tallies, _row_faults(tallies, run.project.models[name].accept_days) | faults)


def record_counts(run: Run, verdict: Verdict) -> None:
    """Once dbt has stored the sound days' cells."""
    delivery, tallies, faults = verdict.delivery, verdict.tallies, verdict.faults
    name, history = delivery.selection.name, delivery.history
    new = [day for day in sorted(faults) if not history.days[day].fault]
    for when, tally in tallies.items():
        _note(run, delivery, history.days[when], tally, faults.get(when))
    for when in faults.keys() & history.in_state("retained"):
        history.expire(history.days[when], is_in_ledger=True)
    history.save()
    delivery.marks.finish(delivery.stale, run.id)
    run.record(name, rows_read=sum(tally.total() for tally in tallies.values()), days_read=len(delivery.stale))
    report_quarantine(run, name, [day.fault for day in history.counted if day.fault and day.day in new])


def adopt_stored_cells(run: Run, name: str) -> None:
    """A run may have been killed between storing a day's cells and recording them, and its rows may since be gone."""
    engine, marks = run.engine, Marks(run.engine, name, "count")
    if unfinished := marks.days.keys() - marks.done.keys():
        history, where = History(engine, name), f"{engine.model_days(name, unfinished)} and segment_name = '*'"
        for row in engine.rows(f"select day, sum(row_count) as size from raw_cells where {where} group by day"):
            day = history.days.get(row["day"], Day(row["day"]))
            if day.stamp and day.rows_read != (size := int(row["size"]) + day.rows_duplicate + day.rows_rejected):
                day.stamp, day.rows_read = run.id, size
        history.save()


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
    for slot, segment in slots(run.logs[name])["segment"].items():
        for row in engine.rows(f"select day, count(distinct {slot}) as size from {counted} as cells group by day"):
            if cause := too_many_values(segment, row["size"]):
                faults[row["day"]] = Fault("rows", cause)
    return faults
