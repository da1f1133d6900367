"""Notifications, against a receiver on loopback."""

import json

import pytest
import yaml

from evaluators.alerts.notification import send
from evaluators.config.alerts import Channel
from evaluators.errors import WarehouseError
from tests.alerts.test_incidents import failing, traffic, worse
from tests.support import call, day, make_log


def test_once_per_incident_with_retries_and_restated_starts(workspace, receiver):
    log = traffic(40, failing([10, *range(30, 40)]))
    workspace.configure({"m": {"predictions": "log.parquet"}}, notify=[{"url_env": "HOOK"}])
    late = log.date.isin([day(30), day(31), day(32)])
    workspace.write("log.parquet", log.assign(y_true=log.y_true.mask(log.date > day(35)))[~late])
    receiver.down = {"/s3cret"}
    first = call("run", "-c", workspace.config, "--through", day(39))
    assert first.exit_code == 0
    assert "a notification was not sent" in first.stderr
    assert "s3cret" not in first.output

    receiver.down = set()
    assert call("run", "-c", workspace.config, "--through", day(39), "--fail-on", "critical").exit_code == 1
    # The bad day of the backfill is closed, and tells nobody.
    (notice,) = receiver.received
    assert f"since {day(33)}" in notice["title"]
    assert "`c`, now taken for `b`" in notice["message"]

    workspace.write("log.parquet", log)
    workspace.run(through=day(39))
    assert workspace.value("select max(opened_on) from fct_incidents where severity = 'critical'") == day(30)
    assert len(receiver.received) == 1


def test_a_collapse_on_top_of_an_open_incident_is_told_again_with_its_figure(workspace, receiver):
    log = traffic(44, lambda rows, n, random: worse(rows, random, 0.67 if n >= 40 else 0.11 * (n >= 20)))
    settings = {"notify": [{"url_env": "HOOK"}], "report_url": "https://bi.example.com/report.html"}
    workspace.configure({"a b": {"predictions": "log.parquet"}}, **settings).write("log.parquet", log)
    for last in (39, 40, 43):
        workspace.run(through=day(last))
    first, second = receiver.received
    assert first["title"] == f"classwatch critical: a b, class degradation since {day(20)}"
    assert second["title"] == first["title"] + ", now worse"
    today = workspace.value(f"select macro_f1 from fct_scorecard where period = 'day' and period_end = '{day(40)}'")
    assert f" to {today:.2f} ({day(40)})." in second["message"]
    link = f"https://bi.example.com/report.html#incident=a%20b%3A{day(20)}"
    assert second["message"].splitlines()[-2:] == [f"Incident: a b:{day(20)}", link]

    (listed,) = json.loads(call("alerts", "-c", workspace.config, "--format", "json").stdout)
    assert (listed["worsened_on"], listed["episodes"][0]["rule"]) == (str(day(40)), "average_drop")
    # The advice, pasted as it is printed.
    advice = yaml.safe_load(call("alerts", "-c", workspace.config).stdout.partition("model's alerts: ")[2])
    advice["accept"][0]["on"] = advice["accept"][0].pop(True)  # this YAML reader takes `on` for true
    workspace.configure({"a b": {"predictions": "log.parquet", "alerts": advice}}, **settings).run(through=day(43))
    assert call("alerts", "-c", workspace.config).stdout == "No incident is open.\n"
    assert (workspace.value("select state from dim_models"), len(receiver.received)) == ("ok", 2)


def test_check_names_a_setting_that_would_do_nothing(workspace, monkeypatch):
    monkeypatch.delenv("HOOK", raising=False)
    workspace.write("log.parquet", traffic(1))
    mutes = {"sound": [{"label": "c", "segment": "eu"}], "class": [{"label": "TYPO"}], "segment": [{"segment": "asia"}]}
    models = {
        name: {"predictions": "log.parquet", "segments": ["region"], "alerts": {"mute": own}}
        for name, own in mutes.items()
    }
    workspace.configure(
        models | {"told": {"predictions": "log.parquet"}}, notify=[{"url_env": "HOOK", "models": ["told"]}]
    )
    done = call("check", "-c", workspace.config)
    assert done.exit_code == 1
    assert (done.stdout.count(": a setting has no effect"), done.stdout.count("sound: ok")) == (3, 1)
    for problem in ("names 'TYPO'", "the segment asia", "the environment variable HOOK is not set"):
        assert problem in done.stdout


@pytest.mark.full
def test_of_two_urls_in_one_variable_each_is_told_once(workspace, receiver, monkeypatch):
    monkeypatch.setenv("HOOK", f"{receiver.url}/healthy, {receiver.url}/failing")
    log = make_log(6)
    workspace.write_days(log.assign(predicted_label=log.predicted_label.mask(log.index >= 1000, "@everyone")))
    workspace.configure({"m": {"predictions": "logs"}}, notify=[{"url_env": "HOOK"}])
    receiver.down = {"/failing"}
    for _ in range(2):
        workspace.run(through=day(5))
        with pytest.raises(WarehouseError, match="digest was not sent"):
            call("digest", "--send", "-c", workspace.config)
    receiver.down = set()
    for _ in range(2):
        workspace.run(through=day(5))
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
