"""Publish the marts, and the files that are made from them."""

import logging
from datetime import date, timedelta

from evaluators.alerts.health.troubles import note_health
from evaluators.fingerprint import fingerprint
from evaluators.state.last_copy import note_tokens, refusal
from evaluators.state.marks import Marks, Memos
from evaluators.state.run import Run
from evaluators.warehouse import publish as marts

logger = logging.getLogger("classwatch")
DEFAULT_DETAIL_DAYS = 90


def publish(run: Run) -> None:
    project = run.project
    for name in run.records.keys() - run.models:  # it may have been blocked after the alert step
        with run.guard(name):
            note_health(run, name)
    stored = {
        row["model_name"] for row in run.engine.rows("select distinct model_name from marks where step = 'score'")
    }
    if not stored and not project.marts_path.exists() and len(run.models) == len(run.records):
        return
    if run.models:
        logger.info("Publishing")
    places, editions = marts.places(run.engine, project.marts_path), dict[str, marts.Edition]()
    for name in sorted(stored | run.records.keys()):
        own = {name: edition(run, name)}
        # The old name goes once the new one has scores to show.
        if name in run.models and own[name].days and (old := project.models[name].renamed_from) and old not in stored:
            own |= {old: marts.REMOVED} if any(place.volume(old) for place in places) else {}
        if cause := next(filter(None, (refusal(run.engine, places, name, held) for held in own)), None):
            if name in run.records:
                run.record(name, status="blocked", message=f"{run.records[name].message or ''} {cause}".strip())
                with run.guard(name):
                    note_health(run, name)
            continue
        note_tokens(run.engine, places, name, list(own), own[name].token)
        editions |= own
    if editions:
        marts.publish(run.engine, project.marts_path, editions, places)
        write_outputs(run)


def edition(run: Run, name: str) -> marts.Edition:
    scored, memos = Marks(run.engine, name, "score").done, Memos(run.engine, name)
    estimated = Marks(run.engine, name, "estimate").done
    model, record = run.project.models.get(name), run.records.get(name)
    detail_days = model.detail_days if model else DEFAULT_DETAIL_DAYS
    is_blocked = record is not None and record.status == "blocked"
    return marts.Edition(
        token=fingerprint(memos.inputs, is_blocked),
        days={day: fingerprint(mark, estimated.get(day)) for day, mark in scored.items()},
        detail_from=max(scored) - timedelta(detail_days - 1) if scored else date.min,
        is_blocked=is_blocked,
        is_current=record is not None,
    )


def write_outputs(run: Run) -> None:
    """The report is written last, so it is older than the marts exactly when it is out of date."""
    project = run.project
    report = project.output_folder / "report.html"
    if report.exists() and report.stat().st_mtime_ns >= project.marts_path.stat().st_mtime_ns:
        return
    from evaluators.report.outputs import write_outputs

    if run.models:
        logger.info("Writing the report")
    with marts.open_marts(project.marts_path) as connection:
        write_outputs(connection, project.output_folder)
