"""A model that cannot be seen is never ok, and one that keeps its own rhythm is."""

from datetime import timedelta

import pandas as pd
import pytest

from evaluators.alerts.health.rhythm import overdue_from
from tests.history.stories import Story
from tests.support import call, day, make_log

# The last day of each night's run. Day 29 is a Monday.
NIGHTS = (28, 29, 37, 38, 39)
LOG = make_log(40, 150)
DATES = LOG.predicted_at.dt.date


def labeled_through(last, log=LOG):
    return log.assign(true_label=log.true_label.mask(log.predicted_at.dt.date > day(last)))


def sound(m, night):
    m.write("logs/a.parquet", LOG)


def logs_stop(m, night):
    m.write("logs/a.parquet", LOG[day(29 if night < 39 else 39) >= DATES])


def logs_retire(m, night):
    m.write("logs/a.parquet", LOG[day(29) >= DATES])
    m.settings["alerts"] = {"accept": [{"incident": f"logs_retire:{day(32)}-logs_stopped"}] * (night > 37)}


def logs_retire_by_rule(m, night):
    logs_retire(m, night)
    m.settings["alerts"] = {"accept": [{"rule": "logs_stopped"}] if night > 37 else [{"on": str(day(35))}]}


def weekdays_only(m, night):
    m.write("logs/a.parquet", LOG[(LOG.predicted_at.dt.weekday < 5) & (day(night) > DATES)])


def labels_stop(m, night):
    m.write("logs/a.parquet", labeled_through(29 if night < 39 else 39))


def labels_trickle(m, night):
    log = make_log(40, 2000)
    m.write(
        "logs/a.parquet",
        log.assign(true_label=labeled_through(29, log).true_label.mask(log.index % 25 == 0, log.true_label)),
    )


def labels_stopped_long_ago(m, night):
    m.write("logs/a.parquet", labeled_through(8))


def labels_take_weeks(m, night):
    m.write("logs/a.parquet", labeled_through(night - 20))


def labels_are_said_to_take_weeks(m, night):
    labels_take_weeks(m, night)
    m.settings["checks"] = {"label_delay_days": 20}


def labels_show_that_they_take_weeks(m, night):
    labels = LOG[["prediction_id", "true_label"]].assign(labeled_at=LOG.predicted_at + pd.Timedelta(days=20))
    m.write("logs/a.parquet", LOG.drop(columns="true_label"))
    m.write("labels/a.parquet", labels[day(night - 20) >= DATES])
    m.use_labels()


def blocked(m, night):
    sound(m, night)
    m.settings["reference"] = "gone.csv" if night in (37, 38) else ""


def blocked_from_the_start(m, night):
    sound(m, night)
    m.settings["reference"] = "gone.csv" if night < 37 else ""


def file_set_aside(m, night):
    sound(m, night)
    m.write("logs/b.parquet", "cut off" if night in (37, 38) else LOG[:0])


def day_quarantined(m, night):
    is_bad = (day(36) == DATES) & (night in (37, 38))
    m.write("logs/a.parquet", LOG.assign(prediction_id=LOG.prediction_id.mask(is_bad, -1)))


# Each model's rule, and the nights after which it is open.
EXPECTED = {
    sound: (None, []),
    weekdays_only: (None, []),
    labels_are_said_to_take_weeks: (None, []),
    labels_show_that_they_take_weeks: (None, []),
    logs_stop: ("logs_stopped", [37, 38]),
    logs_retire: ("logs_stopped", [37]),
    logs_retire_by_rule: ("logs_stopped", [37]),
    labels_stop: ("labels_stopped", [37, 38]),
    labels_trickle: ("labels_stopped", [37, 38, 39]),
    labels_stopped_long_ago: ("labels_stopped", list(NIGHTS)),
    labels_take_weeks: ("labels_stopped", [28]),
    blocked: ("model_blocked", [37, 38]),
    blocked_from_the_start: ("model_blocked", [28, 29]),
    file_set_aside: ("data_held_back", [37, 38]),
    day_quarantined: ("data_held_back", [37, 38]),
}


@pytest.mark.full
def test_each_rule_opens_sets_the_state_is_told_once_and_closes(workspace, receiver):
    models = {deliver: Story(workspace, deliver.__name__) for deliver in EXPECTED}
    for night in NIGHTS:
        for deliver, model in models.items():
            deliver(model, night)
        workspace.configure({m.name: m.settings for m in models.values()}, notify=[{"url_env": "HOOK"}])
        workspace.run(through=day(night))
        for deliver, (rule, nights) in EXPECTED.items():
            model, is_open = models[deliver], night in nights
            state = "critical" if rule in ("logs_stopped", "model_blocked") else "warning"
            found = (
                list(model.query("fct_alerts", "and closed_on is null").rule),
                model.query("dim_models").state.item(),
            )
            assert found == (([rule], state) if is_open else ([], "ok")), (model.name, night)
        assert not models[weekdays_only].finding("freshness")
        if night == 38:
            assert models[logs_stop].finding("freshness")
            assert models[blocked].query("dim_models").headline_day.item() == day(29)
            assert "7 of 15 models need attention" in (workspace.root / "output/report.html").read_text()

    for deliver, (rule, _) in EXPECTED.items():
        incidents = models[deliver].query("fct_incidents")
        told = [message for message in receiver.received if f": {deliver.__name__}, " in message["title"]]
        assert list(incidents.likely_cause) == [rule] * len(told) == [rule] * bool(rule)
        assert all(f"Incident: {incidents.incident_id[0]}" in message["message"] for message in told)


@pytest.mark.full
def test_silence_counts_for_fail_on_and_a_block_that_returns_is_told_again(workspace, receiver):
    workspace.write_days(make_log(3))

    def run(*options, **settings):
        workspace.configure({"m": {"predictions": "logs", **settings}}, notify=[{"url_env": "HOOK"}])
        return call("run", "-c", workspace.config, "--fail-on", "critical", *options).exit_code

    today = "--through", day(2)
    assert [run(*today, reference="gone.csv"), run(*today), run(*today, reference="gone.csv"), run(*today), run()] == [
        2,
        0,
        2,
        0,
        1,
    ]
    assert [message["title"].split(", ")[1][:7] for message in receiver.received] == ["model b", "model b", "logs st"]


@pytest.mark.parametrize(
    ("logged", "silent_days"),
    [
        (range(40), 3),
        ([1, 2, 3, 4, 5], 5),  # its first week, to a Friday
        ([n for n in range(41) if 0 < n % 7 < 6], 5),  # workdays, to a Friday
        ([n for n in range(37) if 0 < n % 7 < 6], 3),  # to a Monday
        (range(0, 70, 7), 9),
        (range(0, 200, 30), 32),
        ([*range(20), *range(30, 50)], 3),  # one outage is no rhythm
    ],
)
def test_logs_are_overdue_by_their_own_rhythm(logged, silent_days):
    days = list(map(day, logged))
    assert overdue_from(days, 2) == days[-1] + timedelta(silent_days)
