"""Runs that are killed, interrupted or fail, and readers that are in the way."""

import signal
import subprocess
import sys
import threading
import time
from importlib import import_module

import numpy as np
import pytest

from evaluators.errors import WarehouseError
from evaluators.warehouse import dbt
from tests.support import Workspace, assert_same_marts, call, classwatch, day, make_log


@pytest.mark.full
def test_killed_runs_leave_whole_marts_and_the_next_run_repairs_the_rest(tmp_path):
    live, fresh = Workspace(tmp_path / "live"), Workspace(tmp_path / "fresh")

    def deliver(number):
        log = make_log([number], region=["eu", "us"])
        for workspace in (live, fresh):
            workspace.write_days(log.drop(columns="true_label"))
            workspace.write(f"labels/{number}.csv", make_log([max(number - 2, 0)])[["prediction_id", "true_label"]])
            workspace.configure(labels="labels", segments=["region"])

    deliver(0)
    assert classwatch("run", "-c", live.config, "--through", day(0)).returncode == 0
    # Seconds after each progress line, so that every step is hit however busy the machine is.
    delays = {"Reading": [0, 0.1], "Counting": [0.1, 2.5], "Relabelling": [0, 0.05], "Scoring": [0.05, 0.7, 1.8]}
    delays |= {"Checking": [0.3], "Looking": [0, 0.1], "Publishing": [0, 0.05, 0.15], "Writing": [0]}
    points, killed = [(step, delay) for step, own in delays.items() for delay in own], 0
    for number, place in enumerate(np.random.default_rng(0).permutation(len(points)), start=1):
        deliver(number)
        step, delay = points[place]
        command = [sys.executable, "-m", "evaluators", "run", "-c", live.config, "--through", str(day(number))]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
            assert any(line.startswith(step) for line in process.stderr)
            time.sleep(delay)
            process.kill()
        killed += process.returncode == -signal.SIGKILL
        volume = live.value("select sum(rows_evaluated) from fct_volume")
        assert volume == live.value("select sum(row_count) from fct_confusion where segment_name = '*'")
        assert volume == live.value(
            "select sum(support) from fct_class_metrics where segment_name = '*' and period = 'day'"
        )
    assert killed >= len(points) - 2
    for workspace in (live, fresh):
        workspace.run(through=day(len(points)))
    assert_same_marts(live.marts(), fresh.marts())


@pytest.mark.full
def test_a_reader_never_blocks_the_run(workspace):
    workspace.write_days(make_log(1))
    workspace.configure().run()
    script = "import duckdb, sys; marts = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    command = [sys.executable, "-c", script, workspace.root / "output/marts.duckdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as dashboard:
        dashboard.stdout.readline()
        workspace.write_days(make_log([1]))
        workspace.run()
        assert workspace.value("select count(*) from fct_volume") == 2
        dashboard.communicate(b"\n")


@pytest.mark.full
@pytest.mark.parametrize(("step", "delay"), [("Counting", 0), ("Scoring", 0.4)])
def test_an_interrupt_stops_the_run(workspace, step, delay):
    workspace.write_days(make_log(20))
    workspace.configure({name: {"predictions": "logs"} for name in "ab"})
    command = [sys.executable, "-m", "evaluators", "run", "-c", workspace.config]
    # A process that a shell starts in the background inherits an interrupt that is ignored.
    heeding = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **heeding) as process:
        assert any(line.startswith(step) for line in process.stderr)
        time.sleep(delay)
        process.send_signal(signal.SIGINT)
        after = process.stderr.read()
    assert process.returncode == 130, after
    assert step not in after
    assert not (workspace.root / "output/report.html").exists()


def test_an_interrupt_inside_duckdb_blames_no_model(workspace, monkeypatch):
    def count_for_ever(run, _):
        threading.Timer(0.2, run.engine.workbench.interrupt).start()
        run.engine.rows("select count(distinct hash(range) % 7) from range(100000000000)")

    monkeypatch.setattr("evaluators.pipeline.count.take_over", count_for_ever)
    with pytest.raises(KeyboardInterrupt):
        workspace.configure().run()


@pytest.mark.full
def test_an_unforeseen_exception_blocks_its_model_alone(workspace, monkeypatch):
    places = ["count.plan_delivery", "relabel._relabel", "discover.register_classes", "score._plan"]
    places += [
        "explain.list_features",
        "correlate.correlate_kpis",
        "alert._assess",
        "alert.refresh_queue",
        "check._checks",
    ]
    workspace.write_days(make_log(1))
    workspace.configure({name: {"predictions": "logs"} for name in ["sound", *places]})
    with monkeypatch.context() as patch:
        for place in places:
            module, function = place.split(".")
            work = getattr(import_module(f"evaluators.pipeline.{module}"), function)

            def failing(run, name, *rest, place=place, work=work):
                return {}["oops"] if name == place else work(run, name, *rest)

            patch.setattr(f"evaluators.pipeline.{place}", failing)
        records = workspace.run()
    assert [name for name, record in records.items() if record.status != "blocked"] == ["sound"]
    told = workspace.query("from fct_data_quality where severity = 'critical' and not passed")
    assert set(told.model_name) == set(places)
    assert set(workspace.query("from fct_alerts where rule = 'model_blocked' and closed_on is null").model_name) == set(
        places
    )
    assert told.message.str.contains(r"KeyError: 'oops' \(test_crashes.py, line").all()
    assert {record.status for record in workspace.run().values()} == {"done"}
    assert workspace.value("select count(*) from fct_data_quality where severity = 'critical' and not passed") == 0
    assert workspace.value("select count(*) from dim_models") == len(places) + 1


def test_a_build_that_fails_with_no_rows_too_is_the_warehouses_fault(workspace, monkeypatch):
    def refuse(*_):
        raise dbt.DbtError("dbt failed. The server is in recovery.")

    workspace.write_days(make_log(1))
    monkeypatch.setattr(dbt, "build", refuse)
    with pytest.raises(WarehouseError, match="in recovery"):
        workspace.configure({name: {"predictions": "logs"} for name in "ab"}).run()


def test_a_first_run_that_is_blocked_leaves_a_page_that_says_why(workspace):
    workspace.write("logs/a.csv", "ts,answer\n2026-03-01,a\n")
    done = call("run", "-c", workspace.configure().config)
    assert done.exit_code == 2
    page = (workspace.root / "output/report.html").read_text("utf-8")
    for text in (done.stderr, page):
        assert "has no column for predicted_label" in text
        assert "last good results" not in text


def test_cells_that_were_stored_but_never_recorded_count_once_their_rows_are_gone(workspace, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    workspace.write_days(make_log(2))
    workspace.configure().run(steps=["count"])
    workspace.write_days(make_log([0], rows=300))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("evaluators.pipeline.count.record_counts", die)
        workspace.run()
    (workspace.root / f"logs/{day(0)}.parquet").unlink()
    assert workspace.run()["m"].status == "done"
    assert workspace.query("select rows_read, rows_evaluated from fct_volume order by day").values.tolist() == [
        [300, 300],
        [200, 200],
    ]
