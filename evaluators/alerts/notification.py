"""Telling people: once per incident and channel, and again when it gets clearly worse."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any
from urllib.parse import quote

from evaluators.config.alerts import HEALTH_RULES, RESTATEMENT, SEVERITIES, Channel, Severity
from evaluators.fingerprint import stored_name
from evaluators.sql.schemas import Row


@dataclass(frozen=True)
class Notice:
    """An incident. `subjects` are its labels, with '' for the averages."""

    incident: Row
    subjects: frozenset[str]
    last_day: date | None
    # How severe it will be if the labels bear out its estimate. That will be no news.
    foreseen: Severity = "info"

    @property
    def health_rule(self) -> str | None:
        return cause if (cause := self.incident["likely_cause"]) in HEALTH_RULES else None

    def is_filed_as(self, told: Row) -> bool:
        return bool((self.incident["opened_on"], self.health_rule) == (told["opened_on"], told["health_rule"]))

    def repeats(self, told: Row, others: Iterable[Notice]) -> bool:
        """Whether an earlier notification was about this incident, however it has since been restated."""
        if self.is_filed_as(told):
            return True
        if self.health_rule or told["health_rule"] or any(other.is_filed_as(told) for other in others):
            return False
        opened = self.incident["opened_on"]
        is_near = told["opened_on"] - RESTATEMENT <= opened <= told["last_open_on"] + RESTATEMENT
        return is_near and (
            abs(opened - told["opened_on"]).days <= 1 or bool(self.subjects & set(json.loads(told["subjects"])))
        )

    def is_worse_than(self, told: Row) -> bool:
        """It is more severe, or has worsened after the last day whose figures the message gave."""
        incident = self.incident
        is_graver = SEVERITIES.index(incident["severity"]) > SEVERITIES.index(told["severity"])
        return is_graver or bool(incident["worsened_on"] and incident["worsened_on"] > told["judged_through"])

    def record(self, channel: str, told: Row | None = None) -> Row:
        """With `told`, nothing new has been sent, and that record follows the incident."""
        said = told or self.incident
        return {
            "model_name": self.incident["model_name"],
            "channel": channel,
            "opened_on": self.incident["opened_on"],
            "last_open_on": self.last_day,
            "subjects": json.dumps(sorted(self.subjects)),
            "health_rule": self.health_rule,
            "severity": said["severity"] if told else max(said["severity"], self.foreseen, key=SEVERITIES.index),
            "judged_through": said["judged_through"],
        }

    def title(self, is_repeat: bool) -> str:
        incident = self.incident
        what = f"{incident['likely_cause'].replace('_', ' ')} since {incident['opened_on']}"
        what += ", by estimate" if self.foreseen != "info" else ""
        return (
            f"classwatch {incident['severity']}: {incident['model_name']}, {what}{', now worse' if is_repeat else ''}"
        )

    def body(self, report_url: str | None) -> str:
        own = self.incident["incident_id"]
        link = [f"{report_url.partition('#')[0]}#incident={quote(own, safe='')}"] if report_url else []
        return "\n".join([self.incident["message"], "", f"Incident: {own}", *link])


def problem_of(channel: Channel) -> str | None:
    """Why nothing could be sent to it, if that can be told without sending. The reason never holds the URL."""
    if not os.environ.get(channel.url_env):
        return f"the environment variable {channel.url_env} is not set"
    return None if _services(channel) else f"{channel.url_env} does not hold an Apprise URL"


def _services(channel: Channel) -> dict[str, Any]:
    import logging

    import apprise

    # Apprise's own warnings can quote the URL.
    library_log = logging.getLogger("apprise")
    library_log.propagate = False
    library_log.addHandler(logging.NullHandler())
    services = apprise.Apprise()
    if not services.add(os.environ[channel.url_env]):
        return {}
    return {stored_name(service.url(privacy=True), service.url_id()): service for service in services}  # type: ignore[no-untyped-call]


def send(channel: Channel, title: str, body: str, severity: str, reached: set[str]) -> str | None:
    """None when it was delivered, and otherwise why not. The reason never holds the URL.

    A variable may hold several URLs. Those that have a key in `reached` are skipped, and the others join it as they
    accept the message.
    """
    import apprise

    if problem := problem_of(channel):
        return problem
    kind = {"info": apprise.NotifyType.INFO, "warning": apprise.NotifyType.WARNING}.get(
        severity, apprise.NotifyType.FAILURE
    )
    keyed = _services(channel)
    for key in keyed.keys() - reached:
        service = keyed[key]
        if service.overflow_mode == apprise.OverflowMode.UPSTREAM:  # which leaves a long message to be refused
            service.overflow_mode = apprise.OverflowMode.SPLIT
        if apprise.Apprise(service).notify(_inert(body), _inert(title), kind, apprise.NotifyFormat.TEXT):
            reached.add(key)
    return None if keyed.keys() <= reached else f"the service behind {channel.url_env} did not accept it"


def _inert(text: str) -> str:
    """Chat services read <!channel>, <url|text> and @everyone as commands, and a label must not be one."""
    return text.translate(str.maketrans("<>@", "\u2039\u203a\uff20"))
