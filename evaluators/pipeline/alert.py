"""Find and explain each changed model's incidents, and fill its review queue."""

import logging
from datetime import date

from evaluators.digest import digest
from evaluators.pipeline.review import refresh_queue
from evaluators.state.marks import Marks, Memos
from evaluators.state.run import Run

logger = logging.getLogger("classwatch")


def alert(run: Run) -> None:
    run.each(_alert)
    for name in run.records:
        with run.guard(name):
            refresh_queue(run, name)


def _alert(run: Run, name: str) -> None:
    model, memos, today = run.project.models[name], Memos(run.engine, name), run.today
    settings = digest(model.alerts, model.class_weights)
    scored = Marks(run.engine, name, "score").done
    wanted = {day: digest(mark, settings, day < today) for day, mark in scored.items()}
    inputs = digest(memos.get("scored from"), wanted, [accepted.on <= today for accepted in model.alerts.accept])
    if scored and (memos.get("alerted from") != inputs or run.full_refresh):
        logger.info("Looking for incidents in %s", name)
        memos.set("alerted from", "")
        _assess(run, name, wanted)
        memos.set("alerted from", inputs)


def _assess(run: Run, name: str, wanted: dict[date, str]) -> None:
    from evaluators.pipeline.incidents import assess

    engine, marks = run.engine, Marks(run.engine, name, "alert")
    # A day is judged only on the days up to it, so all before the first change are judged as they were.
    first_change = date.min if run.full_refresh else min(marks.outdated(wanted), default=date.max)
    eventful = {
        row["opened_on"] for row in engine.rows(f"select opened_on from fct_alerts where {engine.of_model(name)}")
    }
    quiet = {day for day in wanted if day < first_change} - eventful
    rejudged = {day: wanted.get(day) for day in wanted.keys() | marks.days.keys() if day >= first_change}
    marks.begin(rejudged)
    for table, rows in assess(run, name, list(wanted), quiet).items():
        engine.write(table, engine.of_model(name), rows)
    marks.finish(rejudged, run.id)
