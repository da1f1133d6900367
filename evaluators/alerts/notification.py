"""Telling people, once per incident and channel."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

from evaluators.config.alerts import Channel
from evaluators.digest import digest
from evaluators.metrics.tables import Row

# Late labels can move an incident's start by up to the longest window that raises one.
RESTATEMENT = timedelta(7)


@dataclass(frozen=True)
class Notice:
    """An open incident. `subjects` are its labels, with '' for the averages."""

    incident: Row
    subjects: frozenset[str]
    last_day: date

    def repeats(self, told: Row, others: Iterable["Notice"]) -> bool:
        """Whether an earlier notification was about this incident, however it has since been restated."""
        opened = self.incident["opened_on"]
        if opened == told["opened_on"]:
            return True
        if any(other.incident["opened_on"] == told["opened_on"] for other in others):
            return False  # that incident is still there under its own start
        is_near = told["opened_on"] - RESTATEMENT <= opened <= told["last_open_on"] + RESTATEMENT
        return is_near and (
            abs(opened - told["opened_on"]).days <= 1 or bool(self.subjects & set(json.loads(told["subjects"])))
        )

    def record(self, channel: str) -> Row:
        return {
            "model_name": self.incident["model_name"],
            "channel": channel,
            "opened_on": self.incident["opened_on"],
            "last_open_on": self.last_day,
            "subjects": json.dumps(sorted(self.subjects)),
        }


def send(channel: Channel, title: str, body: str, severity: str, reached: set[str]) -> str | None:
    """None when it was delivered, and otherwise why not. The reason never holds the URL.

    A variable may hold several URLs. Those that have a key in `reached` are skipped, and the others join it as they
    accept the message.
    """
    import logging

    import apprise

    urls = os.environ.get(channel.url_env)
    if not urls:
        return f"the environment variable {channel.url_env} is not set"
    # Apprise's own warnings can quote the URL.
    library_log = logging.getLogger("apprise")
    library_log.propagate = False
    library_log.addHandler(logging.NullHandler())
    services = apprise.Apprise()
    if not services.add(urls):
        return f"{channel.url_env} does not hold an Apprise URL"
    kind = {"info": apprise.NotifyType.INFO, "warning": apprise.NotifyType.WARNING}.get(
        severity, apprise.NotifyType.FAILURE
    )
    keyed = {digest(service.url(privacy=True), service.url_id()): service for service in services}  # type: ignore[no-untyped-call]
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
