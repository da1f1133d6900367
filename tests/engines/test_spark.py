"""Spark's own ways. A process can hold one Spark session only, so each run here has a process of its own."""

import shutil
import subprocess
import sys

import pytest

from tests.engines.servers import SMALL_SPARK, spark_connect
from tests.support import Workspace, classwatch, make_log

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


def test_a_copied_project_and_the_users_tables_are_left_alone_and_int96_is_utc(tmp_path):
    original = Workspace(tmp_path / "the original").configure({"m": {"predictions": "by_spark"}}, warehouse=SPARK)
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
        "create schema classwatch_work",
        "create table classwatch_work.counts as select 200 as size",
        "create view classwatch.sizes as from classwatch_work.counts",
    )
    assert "'dim_models', which classwatch did not create" in told
    assert "[{'model_name': 'mine'}]" in told
    reader = Workspace(tmp_path / "reader")
    reader.configure({"m": {"predictions": f"{original.root}/by_spark"}}, timezone="America/Los_Angeles").run()
    assert list(reader.query("from fct_volume").rows_read) == [24, 24]

    def files():
        return {path: path.read_bytes() for path in original.root.rglob("*") if path.is_file()}

    before, copy = files(), Workspace(shutil.copytree(original.root, tmp_path / "the copy"))
    sql(copy, "insert into classwatch_work.counts select 150", "create table classwatch_work.later as select 1 as size")
    assert files() == before
    shutil.rmtree(original.root)
    total = "select sum(size) as size from (from classwatch.sizes union all from classwatch_work.later)"
    assert sql(copy, total) == "[{'size': 351}]"


def test_spark_connect(workspace, tmp_path):
    workspace.write_days(make_log(1))
    with spark_connect(tmp_path) as url:
        workspace.configure(
            {"m": {"predictions": "logs"}}, warehouse={"engine": "spark", "spark": {"spark.remote": url}}
        )
        done = classwatch("run", cwd=workspace.root)
    assert done.returncode == 0, done.stderr
    assert workspace.value("select rows_evaluated from fct_volume") == 200
