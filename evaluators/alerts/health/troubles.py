"""Whether each model can be seen at all, and so its state."""

import json
from dataclasses import asdict, replace
from datetime import date

from evaluators.alerts.health.outages import Outage, Trouble, carry_on, health_rows
from evaluators.alerts.health.rhythm import allowed_backlog, overdue_from
from evaluators.alerts.settings import in_force
from evaluators.config.alerts import HEALTH_RULES, SEVERITIES, HealthRule
from evaluators.errors import listing
from evaluators.fingerprint import fingerprint
from evaluators.ingest.findings import SET_ASIDE
from evaluators.ingest.history import History
from evaluators.sql.schemas import Row
from evaluators.state.marks import Memos
from evaluators.state.run import Run

# What the alert step last saw of the logs and labels, so that a night with nothing new need not load them.
ARRIVALS = "arrivals"
_RECORDED = "health from"


def note_health(run: Run, name: str) -> None:
    engine, of_model, settings = run.engine, run.engine.of_model(name), in_force(run, name)
    settings = replace(settings, accept=[own for own in settings.accept if own.on and own.on <= run.today])
    memos = Memos(engine, name)
    earlier = [_outage(**outage) for outage in json.loads(memos.get("outages") or "[]")]
    outages = carry_on(earlier, _troubles(run, name, memos), settings, run.through)
    rows = health_rows(name, outages, settings)
    memos.set("outages", json.dumps(list(map(asdict, outages)), default=str))
    if memos.get(_RECORDED) == (inputs := fingerprint(rows)):
        return
    memos.set(_RECORDED, "")
    for table in ("fct_alerts", "fct_incidents"):
        engine.write(table, f"{of_model} and {engine.among('likely_cause', HEALTH_RULES)}", rows)
    record_model(run, name, next(iter(engine.rows(f"select * from dim_models where {of_model}")), {}))
    memos.set(_RECORDED, inputs)


def _outage(rule: HealthRule, opened_on: str, message: str, subjects: list[str], ended_on: str | None) -> Outage:
    return Outage(
        rule, date.fromisoformat(opened_on), message, subjects, date.fromisoformat(ended_on) if ended_on else None
    )


def record_model(run: Run, name: str, facts: Row) -> None:
    """Its row of dim_models. A model that has never been scored is listed while it has an open incident."""
    engine, model, of_model = run.engine, run.project.models[name], run.engine.of_model(name)
    alerts = engine.rows(f"select distinct severity from fct_alerts where {of_model} and closed_on is null")
    calm = "ok" if facts.get("headline_day") else "no_labels"
    row = facts | {"model_name": name, "task": model.task, "primary_average": model.primary}
    row["state"] = max((alert["severity"] for alert in alerts), key=SEVERITIES.index, default=calm)
    engine.write("dim_models", of_model, [row] if alerts or facts.get("last_day") else [])


def _troubles(run: Run, name: str, memos: Memos) -> dict[HealthRule, Trouble | None]:
    record = run.records[name]
    if record.status == "blocked":
        return {"model_blocked": Trouble(run.through, f"Nothing new is scored until this is mended: {record.message}")}
    faults = {day.day: day.fault for day in History(run.engine, name).days.values() if day.fault}
    set_aside = [text for check in SET_ASIDE if (text := memos.findings.get(check))]
    found: dict[HealthRule, Trouble | None] = {
        "model_blocked": None,
        "data_held_back": _held_back(faults, set_aside, run.through),
    }
    arrivals = json.loads(memos.get(ARRIVALS) or "{}")
    logged = sorted({*map(date.fromisoformat, arrivals.get("logged", [])), *faults})
    # A run for an earlier day says nothing about today.
    if arrivals and logged and logged[-1] <= run.through:
        found["logs_stopped"] = _silence(logged, run.through, run.project.models[name].checks.max_age_days)
        found["labels_stopped"] = _backlog(arrivals, run.through)
    return found


def _held_back(faults: dict[date, str], set_aside: list[str], through: date) -> Trouble | None:
    if not (faults or set_aside):
        return None
    *others, last = sorted(faults) or [date.min]
    days = [faults[last]] if faults else []
    days += [f"Also quarantined: {listing(others[::-1], 3)}."] if others else []
    return Trouble(through, " ".join(days + set_aside), [*map(str, faults), *set_aside])


def _silence(logged: list[date], through: date, max_age: int) -> Trouble | None:
    if through < (overdue := overdue_from(logged, max_age)):
        return None
    return Trouble(
        overdue,
        f"No rows have come since {logged[-1]}, {(through - logged[-1]).days} days before {through}. That is longer "
        "than this model's logs usually pause, and nothing is known of it since.",
    )


def _backlog(arrivals: Row, through: date) -> Trouble | None:
    delay = arrivals["label_delay"]
    if arrivals["label_backlog"] <= allowed_backlog(delay):
        return None
    usual = (
        "No run has seen yet how long its labels take. If this is usual, set label_delay_days under `checks`."
        if delay is None
        else f"Its labels usually come within {delay + 1} day{'s' if delay else ''}."
    )
    return Trouble(
        through,
        f"The last day with its usual labels is {arrivals['last_labeled']}, and the logs go on to "
        f"{arrivals['logged'][-1]}. The days since have not been judged. {usual}",
    )
