"""Airflow always runs in a process of its own here, since importing it takes over logging."""

import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from evaluators.pipeline.night import STEPS
from tests.support import ROOT, Workspace, assert_same_marts, day, make_log

DESCRIBE = """
import json, runpy, sys
found = runpy.run_path(sys.argv[1])
dags = {
    dag.dag_id: {
        "zone": str(getattr(dag.timetable, "timezone", "")),
        "retries": dag.default_args["retries"],
        "before": {task.task_id: sorted(task.upstream_task_ids) for task in dag.tasks},
        "outlets": {task.task_id: [asset.name for asset in task.outlets] for task in dag.tasks if task.outlets},
    }
    for dag in found.values() if hasattr(dag, "dag_id")
}
print(json.dumps({"dags": dags, "modules": list(sys.modules)}))
"""


@pytest.fixture
def python(tmp_path, workspace):
    settings = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW")} | {
        "AIRFLOW_HOME": str(tmp_path / "airflow"),
        "AIRFLOW__CORE__DAGS_FOLDER": str(ROOT / "dags"),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "CLASSWATCH_CONFIG": str(workspace.config),
    }

    def call(*arguments):
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, env=settings, cwd=tmp_path, capture_output=True, text=True, timeout=600)

    return call


def describe(python, path):
    done = python("-c", DESCRIBE, path)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_the_dag_file_declares_the_commands_steps_without_loading_their_libraries(python, workspace):
    workspace.configure({"m": {"predictions": "logs"}}, timezone="Asia/Tokyo")
    found = describe(python, ROOT / "dags" / "classwatch_dags.py")
    nightly, weekly, follow_up = (found["dags"][f"classwatch_{kind}"] for kind in ("nightly", "weekly", "follow_up"))

    order = [*STEPS, "finish", "release"]
    assert [nightly["before"][step] for step in order[1:]] == [[step] for step in order[:-1]]
    assert nightly["outlets"] == {"publish": ["classwatch_marts"], "alert_opened": ["classwatch_alerts"]}
    assert nightly["zone"] == weekly["zone"] == "Asia/Tokyo"
    assert weekly["before"] == nightly["before"] | {"digest": ["finish"]}
    assert follow_up["before"] == {"review_queue": [], "notify": ["review_queue"]}
    assert not {"dbt", "duckdb", "great_expectations", "pandas", "pyarrow", "scipy", "sklearn"} & set(found["modules"])


def test_a_users_own_file_gets_its_dag_even_while_the_settings_are_broken(python, workspace):
    workspace.write("classwatch.yml", "modles: {}")
    own = workspace.write(
        "shop.py",
        "from evaluators.orchestration.dags import nightly_dag\n"
        f"dag = nightly_dag({str(workspace.config)!r}, name='shop', default_args={{'retries': 7}})\n",
    )
    dag = describe(python, own)["dags"]["shop_nightly"]
    assert (dag["retries"], dag["outlets"]["publish"]) == (7, ["shop_marts"])


def marts_of(project):
    """A blocked model's message names the project's folder."""
    marts = project.marts(without=["fct_data_quality"])
    return {name: frame.replace(re.escape(str(project.root)), "", regex=True) for name, frame in marts.items()}


@pytest.mark.full
def test_a_real_night_shows_one_models_failure_and_publishes_the_other(python, workspace, tmp_path):
    direct, broken = Workspace(tmp_path / "direct"), "{{ 1 / 0 }}"
    for project in (workspace, direct):
        models = {"good": {"predictions": "logs"}, broken: {"predictions": "missing"}}
        project.configure(models, timezone="America/Los_Angeles").write_days(make_log(6, rows=40))

    assert python("-m", "airflow", "db", "migrate").returncode == 0
    # At midnight UTC it is still the evening of day 4 in Los Angeles, so day 3 is the last complete one.
    night = python("-m", "airflow", "dags", "test", "classwatch_nightly", day(5))

    with closing(sqlite3.connect(tmp_path / "airflow" / "airflow.db")) as airflow:
        tasks = airflow.execute("select task_id, coalesce(rendered_map_index, ''), state from task_instance").fetchall()
        events = airflow.execute("select name from asset_event join asset on asset.id = asset_id").fetchall()
    assert set(tasks) == {
        *((step, "", "success") for step in (*STEPS, "finish", "release")),
        ("model", "good", "success"),
        ("model", broken, "failed"),
        ("alert_opened", "", "success"),  # that a model is blocked is an incident
    }, night.stdout[-5000:]
    assert night.returncode == 1
    assert f"{broken} is blocked" in night.stdout
    assert sorted(events) == [("classwatch_alerts",), ("classwatch_marts",)]
    assert workspace.value("select max(day) from fct_volume") == day(3)
    assert not list(workspace.root.rglob("lease.json"))

    direct.run(through=day(3))
    assert_same_marts(marts_of(workspace), marts_of(direct))
