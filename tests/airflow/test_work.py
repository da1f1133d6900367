"""What the tasks do, called as Airflow would call it."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import typer
from typer.testing import CliRunner

from evaluators.cli.digest import digest
from evaluators.config.load import load_project
from evaluators.errors import InputError, WarehouseError
from evaluators.orchestration import work
from evaluators.orchestration.order import Order, find_project, last_day
from evaluators.pipeline.night import STEPS
from evaluators.state.lock import BusyError, exclusive, release
from tests.support import day, make_log


class Post:
    """Stands in for the channels. Those in `down` refuse."""

    def __init__(self):
        self.down, self.delivered = set(), []

    def __call__(self, channel, title, body, severity, reached):
        if channel.url_env in self.down:
            return f"{channel.url_env} is down"
        self.delivered.append((channel.url_env, body))
        return None


@pytest.fixture
def post(monkeypatch):
    post = Post()
    for module in ("pipeline.notify", "commands.digest"):
        monkeypatch.setattr(f"evaluators.{module}.send", post)
    return post


def night(order):
    for step in STEPS:
        work.take_step(order, step)
    return work.finish(order)


@pytest.mark.parametrize(
    ("zone", "chosen", "expected"),
    [
        ("UTC", None, date(2026, 3, 9)),
        ("America/New_York", None, date(2026, 3, 8)),
        ("Pacific/Auckland", None, date(2026, 3, 9)),
        ("UTC", "2026-02-01", date(2026, 2, 1)),
    ],
)
def test_a_run_scores_through_the_day_before_in_the_projects_zone(zone, chosen, expected):
    assert last_day(zone, datetime(2026, 3, 10, 3, tzinfo=UTC), chosen) == expected


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_a_day_that_has_not_ended_is_never_scored(zone):
    now = datetime.now(ZoneInfo(zone))
    assert last_day(zone, now, str(now.date())) == last_day(zone, now + timedelta(9)) == now.date() - timedelta(1)


def test_a_worker_without_settings_is_told_which_variable_to_set(monkeypatch):
    monkeypatch.delenv("CLASSWATCH_CONFIG", raising=False)
    with pytest.raises(InputError, match="Set CLASSWATCH_CONFIG"):
        find_project(None)


def test_a_lease_keeps_others_out_until_its_own_run_releases_it(tmp_path):
    with exclusive(tmp_path, "first", lease_seconds=600):
        pass
    release(tmp_path, "second")
    with pytest.raises(BusyError, match="'first'"), exclusive(tmp_path, "second"):
        pass
    release(tmp_path, "first")
    with exclusive(tmp_path, "second", lease_seconds=600):
        assert "second" in (tmp_path / "lease.json").read_text()


def test_the_lease_of_a_dead_run_expires(tmp_path):
    with exclusive(tmp_path, "dead", lease_seconds=1e-6):
        pass
    with exclusive(tmp_path, "next"):
        assert not (tmp_path / "lease.json").exists()


def test_an_incident_is_announced_once_and_its_notification_is_retried_until_sent(workspace, post):
    log = make_log(21, rows=400, accuracy=0.9)
    log.loc[(log["true_label"] == "d") & (log["predicted_at"] >= str(day(17))), "predicted_label"] = "a"
    workspace.configure({"m": {"predictions": "logs"}}, notify=[{"url_env": "CHAT"}]).write("logs/all.parquet", log)
    first = Order(load_project(workspace.config), "first", day(20))
    post.down = {"CHAT"}

    (outcome,) = night(first)
    assert outcome["opened"] == [workspace.value("select incident_id from fct_incidents")]
    assert work.finish(first) == [outcome]  # a retry must not lose the event
    work.review_queue(first)
    assert workspace.value("select count(*) from fct_review_queue where reason = 'alerting'") == 100
    with pytest.raises(WarehouseError, match="CHAT is down"):
        work.notify(first)

    post.down = set()
    assert night(replace(first, run_id="second"))[0]["opened"] == []
    assert len(post.delivered) == 1
    work.notify(first)
    assert len(post.delivered) == 1


def test_a_failed_night_frees_the_warehouse_and_the_follow_up_leaves_its_work_alone(workspace):
    workspace.configure().write("logs/all.parquet", make_log(2))
    failed = Order(load_project(workspace.config), "failed", day(1))
    for step in STEPS[: STEPS.index("score") + 1]:
        work.take_step(failed, step)
    with pytest.raises(BusyError):
        work.review_queue(failed)
    work.release(failed)
    work.review_queue(failed)
    assert not failed.project.marts_path.exists()


def test_a_cleared_run_judges_a_mended_log_afresh(workspace):
    log = make_log(1)
    workspace.configure().write("logs/all.parquet", log.assign(sample_weight=[-1.0, 1.0] * 100))
    order = Order(load_project(workspace.config), "night", day(0))
    work.take_step(order, "count")
    assert work.finish(order)[0]["status"] == "quarantined"
    workspace.write("logs/all.parquet", log.assign(sample_weight=1.0))
    work.take_step(replace(order, is_cleared=True), "count")
    assert work.finish(order)[0]["status"] == "done"


def test_each_channel_gets_its_own_models_digest_once_a_week(workspace, post, monkeypatch):
    models = {"tickets": {"predictions": "logs"}, "returns": {"predictions": "logs"}}
    channels = [{"url_env": "ALL"}, {"url_env": "SOME", "models": ["returns"]}]
    workspace.configure(models, notify=channels).write("logs/all.parquet", make_log(2))
    workspace.run(through=day(1))
    command = typer.Typer()
    command.command()(digest)

    def call(*options):
        return CliRunner().invoke(command, ["-c", str(workspace.config), *options])

    assert call().stdout.strip() == (workspace.root / "output" / "digest.md").read_text().strip()
    assert not post.delivered
    post.down = {"ALL"}
    assert "ALL is down" in str(call("--send").exception)
    post.down = set()
    assert call("--send").stderr == "Sent to ALL.\n"
    work.digest(Order(load_project(workspace.config), "weekly", day(1)))
    assert [(name, "tickets" in text, "returns" in text) for name, text in post.delivered] == [
        ("SOME", False, True),
        ("ALL", True, True),
    ]

    monkeypatch.setattr("evaluators.state.run.Run.today", datetime.now(UTC).date() + timedelta(7))
    assert call("--send").stderr == "Sent to ALL, SOME.\n"
