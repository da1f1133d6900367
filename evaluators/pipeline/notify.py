"""Tell each channel about the open incidents that it has not heard of."""

import logging

from evaluators.alerts.notification import Notice, send
from evaluators.config.alerts import SEVERITIES, Channel
from evaluators.state.run import Run

logger = logging.getLogger("classwatch")


def notify(run: Run) -> None:
    run.each(_notify_all)


def _notify_all(run: Run, name: str) -> None:
    for channel in run.project.notify:
        if channel.models is None or name in channel.models:
            _notify(run, name, channel)


def _notices(run: Run, name: str) -> list[Notice]:
    engine, of_model = run.engine, run.engine.of_model(name)
    episodes = engine.rows(f"select incident_id, label from fct_alerts where {of_model}")
    return [
        Notice(
            row,
            frozenset(e["label"] or "" for e in episodes if e["incident_id"] == row["incident_id"]),
            model["last_day"],
        )
        for model in engine.rows(f"select last_day from dim_models where {of_model}")
        for row in engine.rows(f"select * from fct_incidents where {of_model} order by opened_on")
    ]


def _notify(run: Run, name: str, channel: Channel) -> None:
    engine, notices = run.engine, _notices(run, name)
    # Until all of a channel's URLs have been reached, each one that was has a row, under the channel and its key.
    where = f"{engine.of_model(name)} and split_part(channel, '#', 1) = {engine.quote(channel.url_env)}"
    told = engine.rows(f"select * from notifications where {where}")
    for notice in notices:
        incident = notice.incident
        if incident["closed_on"] or SEVERITIES.index(incident["severity"]) < SEVERITIES.index(channel.min_severity):
            continue
        earlier = [row for row in told if notice.repeats(row, notices)]
        reached, names = {row["channel"].partition("#")[2] for row in earlier}, [channel.url_env]
        if "" not in reached:
            title = (
                f"classwatch {incident['severity']}: {name}, {incident['likely_cause'].replace('_', ' ')} "
                f"since {incident['opened_on']}"
            )
            if failure := send(channel, title, incident["message"], incident["severity"], reached):
                logger.warning("%s: a notification was not sent, as %s. The next run tries again.", name, failure)
                names = [f"{channel.url_env}#{key}" for key in sorted(reached)]
        if (records := list(map(notice.record, names))) != earlier:
            told = [row for row in told if row not in earlier] + records
            engine.write("notifications", where, told)
