"""Find and explain each changed model's incidents, compare its versions, note its health, and sample its mistakes."""

import json
import logging
from datetime import date

from evaluators.alerts.health.troubles import note_health
from evaluators.alerts.review import refresh_queue
from evaluators.alerts.settings import in_force, with_class_names
from evaluators.config.alerts import AlertSettings
from evaluators.fingerprint import fingerprint
from evaluators.state.marks import Marks, Memos
from evaluators.state.run import Run

logger = logging.getLogger("classwatch")


def alert(run: Run) -> None:
    run.each(_alert)
    for name in run.records:
        with run.guard(name):
            refresh_queue(run, name)
        with run.guard(name):
            note_health(run, name)


def _alert(run: Run, name: str) -> None:
    model, today, settings = run.project.models[name], run.today, in_force(run, name)
    memos, scored = Memos(run.engine, name), Marks(run.engine, name, "score").done
    estimated = Marks(run.engine, name, "estimate").done
    wanted = {day: fingerprint(mark, estimated.get(day), settings, day < today) for day, mark in scored.items()}
    has_begun = [accepted.on and accepted.on <= today for accepted in settings.accept]
    inputs = fingerprint(
        memos.get("scored from"),
        memos.get("estimated from"),
        list(wanted.items()),
        has_begun,
        model.settings_of("alerts"),
    )
    if scored and (memos.get("alerted from") != inputs or run.full_refresh):
        logger.info("Looking for incidents in %s", name)
        memos.set("alerted from", "")
        _assess(run, name, with_class_names(settings, run.scheme(name)), wanted)
        memos.set("alerted from", inputs)


def _assess(run: Run, name: str, settings: AlertSettings, scored: dict[date, str]) -> None:
    from evaluators.alerts.challengers import record_comparisons
    from evaluators.alerts.headline import record_headline
    from evaluators.alerts.past import load_past, record_incidents

    marks, memos, days = Marks(run.engine, name, "alert"), Memos(run.engine, name), list(scored)
    past = load_past(run, name, days)
    # Later days can show that a day's labels were complete after all, with no change to its scores.
    flags = dict(zip(days, past.history.is_well_labeled.tolist(), strict=True))
    wanted = {day: fingerprint(mark, flags[day]) for day, mark in scored.items()}
    # A day is judged only on the days up to it, so all before the first change are judged as they were.
    first_change = date.min if run.full_refresh else min(marks.outdated(wanted), default=date.max)
    eventful = set(map(date.fromisoformat, json.loads(memos.get("eventful days") or "[]")))
    rejudged = {day: wanted.get(day) for day in wanted.keys() | marks.days.keys() if day >= first_change}
    marks.begin(rejudged)
    diagnoses, events = past.replay(settings, run.today, {day for day in days if day < first_change} - eventful)
    record_incidents(run, name, past.history, diagnoses, first_change)
    record_headline(run, name, past.history, diagnoses)
    record_comparisons(run, name)
    memos.set("eventful days", json.dumps(events, default=str))
    marks.finish(rejudged, run.id)
