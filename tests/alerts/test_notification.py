"""Notifications, against a receiver on loopback."""

import pytest

from evaluators.alerts.notification import send
from evaluators.config.alerts import Channel
from evaluators.errors import WarehouseError
from tests.alerts.test_incidents import failing, traffic
from tests.support import call, day, make_log


def test_once_per_incident_with_retries_and_restated_starts(workspace, receiver):
    log = traffic(40, failing([10, *range(30, 40)]))
    workspace.configure({"m": {"predictions": "log.parquet"}}, notify=[{"url_env": "HOOK"}])
    late = log.date.isin([day(30), day(31), day(32)])
    workspace.write("log.parquet", log.assign(y_true=log.y_true.mask(log.date > day(35)))[~late])
    receiver.down = {"/s3cret"}
    first = call("run", "-c", workspace.config)
    assert first.exit_code == 0
    assert "a notification was not sent" in first.stderr
    assert "s3cret" not in first.output

    receiver.down = set()
    assert call("run", "-c", workspace.config, "--fail-on", "critical").exit_code == 1
    # The bad day of the backfill is closed, and tells nobody.
    (notice,) = receiver.received
    assert f"since {day(33)}" in notice["title"]
    assert "`c`, now taken for `b`" in notice["message"]

    workspace.write("log.parquet", log)
    workspace.run()
    assert workspace.value("select max(opened_on) from fct_incidents where severity = 'critical'") == day(30)
    assert len(receiver.received) == 1


@pytest.mark.full
def test_of_two_urls_in_one_variable_each_is_told_once(workspace, receiver, monkeypatch):
    monkeypatch.setenv("HOOK", f"{receiver.url}/healthy, {receiver.url}/failing")
    log = make_log(6)
    workspace.write_days(log.assign(predicted_label=log.predicted_label.mask(log.index >= 1000, "@everyone")))
    workspace.configure({"m": {"predictions": "logs"}}, notify=[{"url_env": "HOOK"}])
    receiver.down = {"/failing"}
    for _ in range(2):
        workspace.run()
        with pytest.raises(WarehouseError, match="digest was not sent"):
            call("digest", "--send", "-c", workspace.config)
    receiver.down = set()
    for _ in range(2):
        workspace.run()
        call("digest", "--send", "-c", workspace.config)
    told = [(message["path"], "digest" in message["title"]) for message in receiver.received]
    assert told == [("/healthy", False), ("/healthy", True), ("/failing", False), ("/failing", True)]
    assert all("everyone" in message["message"] and "@" not in message["message"] for message in receiver.received)


def test_a_message_over_the_services_limit_is_split(receiver, monkeypatch):
    monkeypatch.setattr("apprise.plugins.custom_json.NotifyJSON.body_maxlen", 2000)
    lines = [f"Line {number} of a long digest." for number in range(200)]
    assert send(Channel(url_env="HOOK"), "title", "\n".join(lines), "info", set()) is None
    assert len(receiver.received) == 3
    assert " ".join(message["message"] for message in receiver.received).split() == " ".join(lines).split()
