"""Telling people, once per incident and channel."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

from evaluators.config.alerts import Channel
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

    def record(self, channel: Channel) -> Row:
        return {
            "model_name": self.incident["model_name"],
            "channel": channel.url_env,
            "opened_on": self.incident["opened_on"],
            "last_open_on": self.last_day,
            "subjects": json.dumps(sorted(self.subjects)),
        }


def send(channel: Channel, title: str, body: str, severity: str = "info") -> str | None:
    """None when it was delivered, and otherwise why not. The reason never holds the URL."""
    import logging

    import apprise

    url = os.environ.get(channel.url_env)
    if not url:
        return f"the environment variable {channel.url_env} is not set"
    # Apprise's own warnings can quote the URL.
    library_log = logging.getLogger("apprise")
    library_log.propagate = False
    library_log.addHandler(logging.NullHandler())
    sender = apprise.Apprise()
    if not sender.add(url):
        return f"{channel.url_env} does not hold an Apprise URL"
    kind = {"info": apprise.NotifyType.INFO, "warning": apprise.NotifyType.WARNING}.get(
        severity, apprise.NotifyType.FAILURE
    )
    # Chat services read <!channel> and <url|text> as commands, and a label must not be one.
    title, body = (text.replace("<", "\u2039").replace(">", "\u203a") for text in (title, body))
    delivered = sender.notify(body, title, notify_type=kind, body_format=apprise.NotifyFormat.TEXT)
    return None if delivered else f"the service behind {channel.url_env} did not accept it"
