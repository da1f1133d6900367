"""History outlives its logs, and only an explicit command drops it."""

import shutil

import duckdb
import pandas as pd
import pytest

from evaluators import InputError
from evaluators.state import migrations
from evaluators.state.lock import BusyError, exclusive
from tests.support import POOLED, assert_same_marts, call, day, make_log

SCORES = f"select * from fct_metric_averages where {POOLED} and average = 'macro' order by all"


def statuses(workspace):
    return list(workspace.query("from fct_volume order by day").status)


def test_expired_days_keep_their_counts(workspace):
    log = make_log(4, region=["eu", "us"])
    workspace.write_days(log[log.predicted_at.dt.hour < 12], "logs/am")
    workspace.write_days(log[log.predicted_at.dt.hour >= 12], "logs/pm")
    workspace.configure().run()
    scores = workspace.query(SCORES)

    for name in (f"am/{day(0)}", f"pm/{day(0)}", f"am/{day(1)}"):
        (workspace.root / f"logs/{name}.parquet").unlink()
    workspace.write("logs/stray.parquet", log[:1])
    assert workspace.run()["m"].days_restated == 0
    assert statuses(workspace) == ["frozen", "frozen", "live", "live"]

    workspace.configure(segments=["region"], class_weights={"a": 2}).run(full_refresh=True)
    pd.testing.assert_frame_equal(workspace.query(SCORES), scores)
    assert (
        workspace.value(
            f"select count(*) from fct_metric_averages where average = 'business' and period_end = '{day(0)}'"
        )
        == 3
    )
    assert workspace.value("select min(period_end) from fct_scorecard where segment_name = 'region'") == day(2)
    assert "no segment 'region'" in workspace.value(f"select note from fct_volume where day = '{day(0)}'")

    workspace.write_days(log[:200], "logs/restored")
    workspace.run()
    assert statuses(workspace) == ["live", "frozen", "live", "live"]


@pytest.mark.full
def test_a_table_restates_updated_rows_and_freezes_those_that_age_out(workspace):
    def change(sql):
        with duckdb.connect(workspace.root / "warehouse.duckdb") as warehouse:
            warehouse.register("log", make_log(40, 20))
            warehouse.execute(sql)
        return workspace.run()["m"]

    workspace.configure(predictions={"table": "cells"})
    change("create table cells as from log")
    record = change("update cells set predicted_label = 'z' where prediction_id = 2000000")
    assert (record.rows_read, record.days_read, record.days_restated) == (20, 1, 28)
    scores = workspace.query(SCORES)
    assert change(f"delete from cells where predicted_at < '{day(1)} 12:00'").days_restated == 0
    assert statuses(workspace)[:3] == ["frozen", "frozen", "live"]
    assert "has no rows" in change("delete from cells").message
    pd.testing.assert_frame_equal(workspace.query(SCORES), scores)


def test_a_label_lands_from_the_ledger_until_the_day_is_frozen(workspace):
    log = make_log([0, 5, 9], 20)
    labels = log[["prediction_id", "true_label"]]
    workspace.write_days(log.drop(columns="true_label"))
    workspace.write("labels/early.csv", labels[::2])
    workspace.configure(labels="labels", ledger_days=7).run()
    for name in (f"logs/{day(0)}.parquet", f"logs/{day(5)}.parquet", "labels/early.csv"):
        (workspace.root / name).unlink()
    workspace.run()
    assert statuses(workspace) == ["frozen", "retained", "live"]
    workspace.write("labels/late.csv", labels[1::2])
    workspace.run(full_refresh=True)
    assert list(workspace.query("from fct_volume order by day").rows_evaluated) == [10, 20, 20]

    call("forget", "m", "-c", workspace.config, "--expired-labels", "--yes")
    workspace.run()
    assert list(workspace.query("from fct_volume order by day").rows_evaluated) == [10, 10, 10]


@pytest.mark.full
def test_a_new_time_zone_moves_rows_and_freezes_nothing(workspace):
    workspace.write("logs/a.csv", "ts,y_true,y_pred\n2026-03-01T20:00Z,a,a\n2026-03-02T20:00Z,a,b\n")
    for zone, days in [("UTC", [day(0), day(1)]), ("Australia/Sydney", [day(1), day(2)])]:
        workspace.configure({"m": {"predictions": "logs"}}, timezone=zone).run()
        assert list(workspace.query("from fct_volume order by day").day) == days
    assert workspace.value("select min(period_end) from fct_metric_averages") == day(1)


@pytest.mark.full
def test_nothing_is_dropped_without_being_asked(workspace):
    workspace.write_days(make_log(3))
    both = {name: {"predictions": "logs"} for name in ("kept", "removed")}
    workspace.configure(both).run(through=day(1))
    assert workspace.value("select max(period_end) from fct_scorecard") == day(1)
    workspace.run()
    about_the_block = ["fct_data_quality", "fct_alerts", "fct_incidents"]
    marts = workspace.marts(without=about_the_block)

    workspace.configure({"kept": both["kept"]}).run(through=day(0), full_refresh=True)
    shutil.move(workspace.root / "logs", workspace.root / "unmounted")
    assert "No file matches 'logs'" in workspace.run()["kept"].message
    assert_same_marts(workspace.marts(without=about_the_block), marts)
    shutil.move(workspace.root / "unmounted", workspace.root / "logs")
    (workspace.root / "output/marts.duckdb").unlink()
    workspace.run()
    assert_same_marts(workspace.marts(without=about_the_block), marts)
    outages = workspace.query("select rule, closed_by from fct_alerts where model_name = 'kept' order by rule")
    assert outages.fillna("open").values.tolist() == [["logs_stopped", "open"], ["model_blocked", "recovery"]]
    assert workspace.value("select count(*) from fct_data_quality where severity = 'critical' and not passed") == 0

    with pytest.raises(InputError, match="would drop 3 days of removed.*--yes"):
        call("forget", "removed", "-c", workspace.config)
    call("forget", "removed", "-c", workspace.config, "--yes")
    (workspace.root / f"logs/{day(0)}.parquet").unlink()
    call("forget", "kept", "-c", workspace.config, "--through", day(0), "--yes")
    workspace.run()
    assert {name for frame in workspace.marts().values() for name in frame.model_name} == {"kept"}
    assert workspace.value("select min(period_end) from fct_class_metrics") == day(1)


def test_a_second_run_is_refused(workspace):
    workspace.configure()
    with exclusive(workspace.root / ".classwatch/warehouse", "first"), pytest.raises(BusyError, match="Another"):
        workspace.run()


def test_the_format_upgrades_and_a_newer_one_is_refused(workspace, monkeypatch):
    workspace.write_days(make_log(1))
    workspace.configure().run(steps=["count"])
    with monkeypatch.context() as later:
        later.setattr(
            migrations,
            "MIGRATIONS",
            [*migrations.MIGRATIONS, lambda engine, _: engine.execute("update raw_cells set weight = weight + 1")],
        )
        for _ in range(2):
            workspace.run(steps=[])
    with pytest.raises(InputError, match="has format 6, and this classwatch reads up to 5"):
        workspace.run()
    with duckdb.connect(workspace.root / "warehouse.duckdb") as warehouse:
        assert warehouse.sql("select distinct weight - row_count from classwatch_work.raw_cells").fetchall() == [(1,)]


@pytest.mark.full
def test_a_new_or_older_warehouse_leaves_the_last_copy_alone(workspace):
    warehouse, marts = workspace.root / "warehouse.duckdb", workspace.root / "output/marts.duckdb"
    workspace.write_days(make_log(2))
    workspace.configure().run()
    older = warehouse.read_bytes()
    workspace.write_days(make_log([2, 3, 4]))
    workspace.run()
    latest = warehouse.read_bytes()
    warehouse.unlink()
    assert workspace.run()["m"].status == "done"  # the source still has every day

    for number in range(3):
        (workspace.root / f"logs/{day(number)}.parquet").unlink()
    published = marts.read_bytes()
    for stand_in, lacking in [(None, day(0)), (older, day(2))]:
        warehouse.write_bytes(stand_in) if stand_in else warehouse.unlink()
        done = call("run", "-c", workspace.config)
        assert done.exit_code == 2
        assert f"have rows of '{lacking}'" in done.stderr
        assert marts.read_bytes() == published
    warehouse.write_bytes(latest)
    assert workspace.run()["m"].status == "done"
    assert statuses(workspace) == ["frozen"] * 3 + ["live"] * 2


@pytest.mark.full
def test_the_users_own_databases_are_left_alone(workspace):
    workspace.write_days(make_log(1))
    workspace.configure()
    (workspace.root / "output").mkdir()
    for file, table in [("warehouse.duckdb", "classwatch_work.runs"), ("output/marts.duckdb", "dim_models")]:
        with duckdb.connect(workspace.root / file) as own:
            own.execute(f"create schema classwatch_work; create table {table} as select 'mine' as model_name")
        with pytest.raises(InputError, match="classwatch did not create|not written by classwatch"):
            workspace.run()
        with duckdb.connect(workspace.root / file) as own:
            assert own.sql(f"from {table}").fetchall() == [("mine",)]
        (workspace.root / file).unlink()


def test_outputs_keep_their_mode_and_a_dropped_mart_comes_back(workspace):
    workspace.write_days(make_log(2))
    workspace.configure().run()
    with duckdb.connect(workspace.root / "output/marts.duckdb") as marts:
        marts.execute("drop table fct_confusion; alter table fct_scorecard drop column accuracy")
    modes = {path: 0o700 if path.is_dir() else 0o600 for path in (workspace.root / "output").iterdir()}
    for path, mode in modes.items():
        path.chmod(mode)
    workspace.write_days(make_log([2]))
    workspace.run()
    assert {path: path.stat().st_mode & 0o777 for path in (workspace.root / "output").iterdir()} == modes
    assert workspace.value("select sum(row_count) from fct_confusion") == 600
    assert workspace.value("select count(accuracy) from fct_scorecard") == 9


@pytest.mark.full
def test_a_renamed_model_keeps_its_history_and_tells_nobody_twice(workspace, receiver):
    log = make_log(6)
    log.loc[1000:, "predicted_label"] = "a"
    workspace.write_days(log.drop(columns="true_label"))
    workspace.write("labels/all.csv", log[1:][["prediction_id", "true_label"]])
    model, notify = {"predictions": "logs", "labels": "labels"}, [{"url_env": "HOOK"}]
    workspace.configure({"old": model}, notify=notify).run(through=day(5))
    (workspace.root / f"logs/{day(0)}.parquet").unlink()
    assert (
        "add renamed_from: old" in workspace.configure({"new": model}, notify=notify).run(through=day(5))["new"].message
    )

    workspace.write("labels/all.csv", log[:1][["prediction_id", "true_label"]])
    workspace.configure({"new": model | {"renamed_from": "old"}}, notify=notify)
    assert [workspace.run(through=day(5))["new"].days_restated for _ in range(2)] == [6, 0]
    assert {name for frame in workspace.marts().values() for name in frame.model_name} == {"new"}
    assert list(workspace.query("from fct_volume").rows_evaluated) == [200] * 6
    assert workspace.value("select incident_id from fct_incidents where severity = 'critical'") == f"new:{day(5)}"
    told = [message["title"].partition(": ")[2].partition(" since")[0] for message in receiver.received]
    assert told == ["old, class degradation", "new, model blocked"]
    with pytest.raises(InputError, match="renamed_from names 'old', which another model"):
        workspace.configure({"old": model, "new": model | {"renamed_from": "old"}}).run()


@pytest.mark.full
def test_the_ways_out_that_the_messages_offer(workspace):
    workspace.write_days(make_log(3))
    model = {"predictions": "logs"}
    workspace.configure({"old": model}).run()
    (workspace.root / f"logs/{day(1)}.parquet").unlink()
    assert workspace.configure({"old": model, "new": model}).run()["new"].status == "done"
    refusal = workspace.configure({"new": model | {"renamed_from": "old"}}).run()["new"].message
    call(*refusal.split("`")[1].split()[1:], "-c", workspace.config)
    workspace.run()
    assert statuses(workspace) == ["live", "frozen", "live"]

    finding = workspace.value("select message from fct_data_quality where check_name = 'missing_days'")
    call(*finding.partition("run: classwatch")[2].split(), "-c", workspace.config)
    workspace.run()
    assert statuses(workspace) == ["live", "live"]
