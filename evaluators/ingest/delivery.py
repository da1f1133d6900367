"""What is new for one model: the days to count, and where their rows and labels are."""

from dataclasses import dataclass
from datetime import date

from evaluators.config.project import Model
from evaluators.errors import InputError
from evaluators.fingerprint import fingerprint
from evaluators.ingest.history import Extent, History, reading_of
from evaluators.ingest.inputs import open_labels, reopen_log
from evaluators.ingest.late_labels import read_labels_again, record_labels
from evaluators.ingest.ledger import Ledger
from evaluators.ingest.selection import Selection
from evaluators.ingest.stray_labels import report_stray_labels, withdraw_stray_labels
from evaluators.ingest.survey import rows_fingerprint, survey
from evaluators.metrics.scheme import Scheme
from evaluators.sources.labels import check_weight_column
from evaluators.sources.log import Log
from evaluators.state.marks import Marks, Memos
from evaluators.state.run import Run


@dataclass(frozen=True)
class Delivery:
    selection: Selection
    history: History
    marks: Marks
    stale: dict[date, str | None]  # None for a day that is to go
    source: dict[date, Extent]  # the days that follow it
    ledger: Ledger | None
    label_parts: list[str]


def spelling_fingerprint(scheme: Scheme) -> str:
    """Changes whenever the same text could mean another label."""
    return fingerprint(scheme.options.settings_of("spelling"), sorted(scheme.rules.declared))


def plan_delivery(run: Run, name: str, reads_whole: bool) -> Delivery:
    model, zone = run.project.models[name], run.project.timezone
    judging = fingerprint(spelling_fingerprint(run.scheme(name)), model.accept_days)
    log = run.logs[name] = reopen_log(run, name, model.review_columns)
    labels, history = open_labels(run, name), History(run.engine, name)
    source = survey(run, log, history, reads_whole)
    marks, memos = Marks(run.engine, name, "count"), Memos(run.engine, name)
    settings = rows_fingerprint(model, zone)
    wanted: dict[date, str | None] = {
        day: fingerprint(extent.rows, extent.checksum, settings, *(["accepted"] if day in model.accept_days else []))
        for day, extent in source.items()
        if day <= run.through
    }
    wanted |= {day: None for day in marks.days if day not in history.days}
    if run.full_refresh:
        marks.reopen(wanted)
    # Whether a day's labels make sense depends on the settings and on the other days.
    is_rejudged = memos.get("judged with") != judging
    is_changed = is_rejudged or marks.stale(_matured(wanted, model, run.today))
    marks.reopen(
        day.day
        for day in history.days.values()
        if (day.blame in ("predictions", "truth") and is_changed) or (day.blame == "loss" and day.day in wanted)
    )
    if model.has_scores and is_rejudged:  # whether a scored row is of a class is settled as it is counted
        marks.reopen(day.day for day in history.days.values() if day.state != "frozen")
    memos.set("judged with", judging)

    ledger = Ledger(run, name, marks) if labels else None
    if ledger and labels:
        try:
            _record_rows(run, ledger, log, history, wanted, source)
        except InputError:
            if reads_whole:
                raise
            return plan_delivery(run, name, reads_whole=True)
        check_weight_column(log, labels)
        record_labels(run, name, labels, ledger)
        # Labels land on every day whose rows the ledger has, whatever has become of its files.
        wanted |= {
            day: mark.mark
            for day, mark in ledger.marks.done.items()
            if day not in source and day <= run.through and history.days[day].state != "frozen"
        }
    stale = marks.stale(_matured(wanted, model, run.today))
    for day in (source.keys() & wanted.keys()) - stale.keys():
        if not history.days[day].fault:  # the same rows may have moved to other files
            history.days[day].counted_from = source[day]
    history.save()
    sizes = {
        day: max(history.days[day].source_rows, history.days[day].rows_read) for day, mark in stale.items() if mark
    }
    if ledger:
        selection = Selection(name, log, sizes, {}, ledger.labels_for(sizes))
    else:
        selection = Selection(name, log, sizes, {day: source[day] for day in sizes})
    return Delivery(selection, history, marks, stale, source, ledger, list(labels.signatures()) if labels else [])


def _matured(marks: dict[date, str | None], model: Model, today: date) -> dict[date, str | None]:
    """A day is counted again when its missing labels come to mean something, though no file has changed."""
    if not model.unlabeled:
        return marks
    due, meaning = model.unlabeled.last_day(today), (model.unlabeled.means, model.null_values)
    return {day: fingerprint(mark, meaning) if mark and day <= due else mark for day, mark in marks.items()}


def _record_rows(
    run: Run, ledger: Ledger, log: Log, history: History, wanted: dict[date, str | None], source: dict[date, Extent]
) -> None:
    if run.full_refresh:
        ledger.marks.reopen(wanted)
    stale = ledger.marks.stale(wanted | dict.fromkeys(ledger.marks.days.keys() - history.days.keys()))
    days = [history.days[day] for day in stale.keys() & history.days.keys()]
    # A frozen day has come back. If format 1 froze it, its labels were dropped, and only their files have them.
    if any(day.stamp and day.day not in ledger.marks.days for day in days):
        read_labels_again(Memos(run.engine, history.model_name))
    ledger.record_rows(log, stale, source)
    for day in days:
        day.reading = reading_of(log.model, log.zone)
    history.save()
    ledger.marks.finish(stale, run.id)


def close_ledger(run: Run, delivery: Delivery) -> None:
    memos = Memos(run.engine, delivery.selection.name)
    if ledger := delivery.ledger:
        ledger.prune(delivery.history, delivery.label_parts)
        report_stray_labels(ledger, delivery.marks, memos, delivery.stale, bool(delivery.label_parts))
    else:
        withdraw_stray_labels(memos)
