"""Spark's own ways. A process can hold one Spark session only, so each run here has a process of its own."""

import shutil
import subprocess
import sys

import pytest

from tests.engines.servers import SMALL_SPARK, spark_connect
from tests.support import Workspace, classwatch, day, make_log

pytestmark = pytest.mark.full
SPARK = {"engine": "spark", "spark": SMALL_SPARK}
SCRIPT = """
import pathlib, sys
from evaluators import InputError
from evaluators.config.load import load_project
from evaluators.warehouse.engines.connect import connect
engine = connect(load_project(pathlib.Path("classwatch.yml")))
for statement in sys.argv[1:]:
    try:
        print(engine.marts() if statement == "marts" else engine.rows(statement))
    except InputError as error:
        print(error)
"""


def sql(workspace, *statements):
    command = [sys.executable, "-c", SCRIPT, *statements]
    return subprocess.run(command, cwd=workspace.root, check=True, capture_output=True, text=True).stdout.strip()


def run(workspace, status=0):
    done = classwatch("run", cwd=workspace.root)
    assert done.returncode == status, done.stderr
    return done


def test_a_copied_project_and_the_users_tables_are_left_alone_and_int96_is_utc(tmp_path):
    original = Workspace(tmp_path / "the original")
    models = {"m": {"predictions": "logs"}, "int96": {"predictions": "by_spark"}}
    original.configure(models, warehouse=SPARK, timezone="America/Los_Angeles").write_days(make_log(2))
    hours = "timestamp '2026-03-01 08:00:00Z' + make_interval(0, 0, 0, 0, cast(id as int))"
    told = sql(
        original,
        f"insert overwrite directory '{original.root}/by_spark' using parquet "
        f"select {hours} as ts, 'a' as y_pred from range(48)",
        "create schema classwatch",
        "create view classwatch.dim_models as select 'mine' as model_name",
        "marts",
        "alter view classwatch.dim_models rename to classwatch.mine",
        "from classwatch.mine",
    )
    assert "'dim_models', which classwatch did not create" in told
    assert "[{'model_name': 'mine'}]" in told
    run(original)
    assert list(original.query("from fct_volume where model_name = 'int96'").rows_read) == [24, 24]

    def files():
        return {path: path.read_bytes() for path in original.root.rglob("*") if path.is_file()}

    before, copy = files(), Workspace(shutil.copytree(original.root, tmp_path / "the copy"))
    copy.write(f"logs/{day(1)}.parquet", make_log([1], 150))
    run(copy)
    assert files() == before
    shutil.rmtree(original.root)
    assert (
        sql(copy, "select sum(rows_read) as size from classwatch.fct_volume where model_name = 'm'")
        == "[{'size': 350}]"
    )


def test_spark_connect(workspace, tmp_path):
    workspace.write_days(make_log(1))
    with spark_connect(tmp_path) as url:
        workspace.configure(
            {"m": {"predictions": "logs"}}, warehouse={"engine": "spark", "spark": {"spark.remote": url}}
        )
        run(workspace)
    assert workspace.value("select rows_evaluated from fct_volume") == 200
