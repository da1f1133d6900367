"""What the tasks do. State passes between them through the warehouse alone."""

import json
import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from logging.handlers import BufferingHandler
from typing import TypedDict

from evaluators.commands.digest import send_digest, write_digest
from evaluators.config.alerts import incident_key
from evaluators.errors import WarehouseError
from evaluators.orchestration.order import Order
from evaluators.pipeline.night import run_step
from evaluators.state import lock
from evaluators.state.marks import Memos
from evaluators.state.run import Record, Run, open_run, open_session

# Long enough for a retry or a queue between two tasks; a run that dies keeps others out for this long.
LEASE_SECONDS = 30 * 60


class Outcome(TypedDict):
    model: str
    status: str
    message: str | None
    opened: list[str]


def take_step(order: Order, step: str) -> None:
    with _open(order, LEASE_SECONDS) as run:
        if step == "count" and order.is_cleared:  # the earlier verdicts may have been mended since
            for name in run.records:
                run.record(name, status="running", message=None)
        run_step(run, step)


def finish(order: Order) -> list[Outcome]:
    with _open(order, lease_seconds=0) as run:
        run.finish()
        return [
            Outcome(model=name, status=record.status, message=record.message, opened=_opened(run, name))
            for name, record in run.records.items()
        ]


def release(order: Order) -> None:
    lock.release(order.project.work_folder, order.run_id)


def digest(order: Order) -> None:
    with open_session(order.project) as session:
        write_digest(order.project)
        send_digest(session)


def review_queue(order: Order) -> None:
    with _after_the_night(order) as run:
        # Publishing takes in every stored model, so it must wait for the night that completes them all.
        if run.records.keys() == order.project.models.keys():
            run_step(run, "alert")
            run_step(run, "publish")


def notify(order: Order) -> None:
    """The night only warns of a message that was not sent. Here that fails the task, so it is seen and retried."""
    logger, warnings = logging.getLogger("classwatch"), BufferingHandler(capacity=1_000_000)
    warnings.setLevel(logging.WARNING)
    with _after_the_night(order) as run:
        logger.addHandler(warnings)
        try:
            run_step(run, "notify")
        finally:
            logger.removeHandler(warnings)
    if warnings.buffer:
        raise WarehouseError(warnings.buffer[0].getMessage())


def _open(order: Order, lease_seconds: float) -> AbstractContextManager[Run]:
    return open_run(order.project, (), order.through, order.full_refresh, order.run_id, lease_seconds)


def _opened(run: Run, name: str) -> list[str]:
    """The open incidents that no earlier DAG run saw. Each is filed under its finder, so a retry agrees."""
    memos = Memos(run.engine, name)
    seen = {incident_key(key): run_id for key, run_id in json.loads(memos.get("incident finders") or "{}").items()}
    still_open = run.engine.rows(
        f"select incident_id from fct_incidents where {run.engine.of_model(name)} and closed_on is null"
    )
    finders = {row["incident_id"]: seen.get(incident_key(row["incident_id"]), run.id) for row in still_open}
    memos.set("incident finders", json.dumps(finders, sort_keys=True))
    return sorted(incident for incident, finder in finders.items() if finder == run.id)


@contextmanager
def _after_the_night(order: Order) -> Iterator[Run]:
    """Each model as its last run left it. One whose run was cut short is left for the next night."""
    with open_session(order.project) as run:
        last = {row["model_name"]: Record(**row) for row in run.engine.rows("select * from runs order by started_at")}
        run.records = {
            name: record for name, record in last.items() if name in order.project.models and record.status != "running"
        }
        run.through = max((record.through for record in run.records.values()), default=order.through)
        yield run
