"""Incidents that an estimate opened, and that the labels did not bear out.

A replay of the days as they now stand has no trace of one. People were told of it, so it is closed, not forgotten.
"""

from collections.abc import Collection
from datetime import date

from evaluators.config.alerts import RESTATEMENT
from evaluators.state.run import Run
from evaluators.stats.class_days import ClassDays

_VERDICT = " The labels have since come, and do not show this drop."


def close_refuted(run: Run, name: str, history: ClassDays, openings: Collection[date]) -> set[str]:
    """Gives their ids. One that has an incident's opening near its own has become that incident."""
    engine, refuted = run.engine, set[str]()
    labeled = [day for day, flag in zip(history.days, history.is_well_labeled.tolist(), strict=True) if flag]
    found = engine.rows(
        f"select * from fct_incidents where {engine.of_model(name)} and incident_id in "
        "(select incident_id from fct_alerts where rule = 'estimated_drop') order by opened_on"
    )
    for incident in found:
        opened, where = incident["opened_on"], f"incident_id = {engine.quote(incident['incident_id'])}"
        if opened not in labeled or any(abs(opened - other) <= RESTATEMENT for other in openings):
            continue
        refuted.add(incident["incident_id"])
        if incident["closed_on"] is None:
            closing = {"closed_on": labeled[-1], "message": incident["message"] + _VERDICT}
            episodes = engine.rows(f"select * from fct_alerts where {where}")
            ended = closing | {"closed_by": "labels", "latest": None}
            engine.write("fct_alerts", where, [row if row["closed_on"] else row | ended for row in episodes])
            engine.write("fct_incidents", where, [incident | closing])
    return refuted
