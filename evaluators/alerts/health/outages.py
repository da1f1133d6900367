"""Not being able to see a model is an incident like any other. No log records it, so each run carries it on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal, NamedTuple

from evaluators.config.alerts import AlertSettings, HealthRule, incident_id
from evaluators.labels.ids import ALL
from evaluators.sql.schemas import Row


class Trouble(NamedTuple):
    """What a rule finds tonight. `subjects` are the days or files concerned. Accepting it covers those alone."""

    since: date
    message: str
    subjects: Sequence[str] = ()


@dataclass(frozen=True)
class Outage:
    rule: HealthRule
    opened_on: date
    message: str
    subjects: list[str] = field(default_factory=list)
    # The day on which the trouble was found to be gone.
    ended_on: date | None = None

    @property
    def key(self) -> str:
        return f"{self.opened_on}-{self.rule}"

    def settled(self, settings: AlertSettings) -> tuple[date | None, Literal["recovery", "acceptance"]]:
        for accepted in settings.accept:
            on = accepted.on or date.max
            is_named = accepted.names(self.key) or (accepted.matches(self.rule, None) and self.opened_on <= on)
            if is_named and on <= (self.ended_on or date.max):
                return max(on, self.opened_on), "acceptance"
        return self.ended_on, "recovery"


def carry_on(
    outages: Sequence[Outage], found: Mapping[HealthRule, Trouble | None], settings: AlertSettings, today: date
) -> list[Outage]:
    """A rule that is not in `found` could not be judged, and stays as it was."""
    known = {outage.key: outage for outage in outages}
    for rule, trouble in found.items():
        last = next((outage for outage in known.values() if outage.rule == rule and not outage.ended_on), None)
        is_news = trouble and last and last.settled(settings)[0] and set(trouble.subjects) - set(last.subjects)
        if last and (not trouble or is_news):
            known[last.key], last = replace(last, ended_on=max(today, last.opened_on)), None
        if trouble:
            outage = Outage(rule, last.opened_on if last else trouble.since, trouble.message, list(trouble.subjects))
            known[outage.key] = outage
    return list(known.values())


def health_rows(model_name: str, outages: Sequence[Outage], settings: AlertSettings) -> list[Row]:
    """Each serves both fct_alerts and fct_incidents."""
    rows = []
    for outage in outages:
        if not any(mute.matches(outage.rule, None) and mute.segment is None for mute in settings.mute):
            closed_on, closed_by = outage.settled(settings)
            rows.append(
                {"incident_id": incident_id(model_name, outage.key), "model_name": model_name}
                | dict.fromkeys(("model_version", "segment_name", "segment_value"), ALL)
                | {"rule": outage.rule, "likely_cause": outage.rule, "severity": settings.severity(outage.rule)}
                | {"opened_on": outage.opened_on, "closed_on": closed_on, "closed_by": closed_on and closed_by}
                | {"message": outage.message, "evidence": outage.message}
            )
    return rows
