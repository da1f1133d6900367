"""Tell each channel about the open incidents that it has not heard of, or that have got clearly worse."""

import logging
from datetime import date

from evaluators.alerts.notification import Notice, send
from evaluators.config.alerts import SEVERITIES, Channel
from evaluators.sql.schemas import Row
from evaluators.state.run import Run

logger = logging.getLogger("classwatch")


def notify(run: Run) -> None:
    for name in run.records:
        with run.guard(name):
            _notify_all(run, name)


def _notify_all(run: Run, name: str) -> None:
    for channel in run.project.notify:
        if channel.models is None or name in channel.models:
            _notify(run, name, channel)


def _notices(run: Run, name: str) -> list[Notice]:
    engine, of_model = run.engine, run.engine.of_model(name)
    episodes = engine.rows(f"select incident_id, rule, label from fct_alerts where {of_model}")
    settings = run.project.models[name].alerts

    def notice(row: Row, last_day: date | None) -> Notice:
        own = [episode for episode in episodes if episode["incident_id"] == row["incident_id"]]
        estimated = [episode["label"] for episode in own if episode["rule"] == "estimated_drop"]
        foreseen = [settings.severity("class_drop" if label else "average_drop") for label in estimated]
        subjects = frozenset(episode["label"] or "" for episode in own)
        return Notice(row, subjects, last_day, max(foreseen, key=SEVERITIES.index, default="info"))

    return [
        notice(row, model["last_day"])
        for model in engine.rows(f"select last_day from dim_models where {of_model}")
        for row in engine.rows(f"select * from fct_incidents where {of_model} order by opened_on")
    ]


def _notify(run: Run, name: str, channel: Channel) -> None:
    engine, notices = run.engine, _notices(run, name)
    # Until all of a channel's URLs have been reached, each one that was has a row, under the channel and its key.
    where = f"{engine.of_model(name)} and split_part(channel, '#', 1) = {engine.quote(channel.url_env)}"
    told = engine.rows(f"select * from notifications where {where}")
    for notice in notices:
        incident, earlier = notice.incident, [row for row in told if notice.repeats(row, notices)]
        if incident["closed_on"]:
            # Trouble with a model's health can come back on the day that it ended, and is then news again.
            records = [] if notice.health_rule else earlier
        elif SEVERITIES.index(incident["severity"]) >= SEVERITIES.index(channel.min_severity):
            records = _tell(run, notice, channel, earlier)
        else:
            continue
        if records != earlier:
            told = [row for row in told if row not in earlier] + records
            engine.write("notifications", where, told)


def _tell(run: Run, notice: Notice, channel: Channel, earlier: list[Row]) -> list[Row]:
    """The records of who has heard what."""
    incident, heard = notice.incident, [row for row in earlier if not notice.is_worse_than(row)]
    reached = {row["channel"].partition("#")[2] for row in heard}
    if "" in reached:
        return [notice.record(row["channel"], row) for row in heard]
    outdated = [row for row in earlier if row not in heard]
    title, body = notice.title(is_repeat=bool(outdated)), notice.body(run.project.report_url)
    if failure := send(channel, title, body, incident["severity"], reached):
        logger.warning(
            "%s: a notification was not sent, as %s. The next run tries again.", incident["model_name"], failure
        )
        partly = [notice.record(f"{channel.url_env}#{key}") for key in sorted(reached)]
        return [notice.record(row["channel"], row) for row in outdated] + partly
    return [notice.record(channel.url_env)]
