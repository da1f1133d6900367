"""What the optional steps show in the demo, and what they cost when there is nothing to do."""

import subprocess
import sys

import pytest

from tests.insights.test_discovery import project

IDLE_RUN = """
import sys
from pathlib import Path
from evaluators.config.load import load_project
from evaluators.pipeline.night import run_step
from evaluators.state.run import open_run
with open_run(load_project(Path("classwatch.yml"))) as run:
    for step in ("discover", "score", "explain", "correlate"):
        run_step(run, step)
print(sorted({"numpy", "pandas", "scipy", "sklearn", "shap"} & sys.modules.keys()))
"""


def test_the_demo_has_a_class_that_got_its_name_and_one_that_waits(demo):
    found = demo.query("select became, closed_on is null as is_open from fct_discovered_classes order by is_open")
    assert found.fillna("").values.tolist() == [["gift_card", False], ["", True]]
    last = demo.query("from fct_class_explainability where model_version = '*' order by weakness_rank")
    assert (last["label"][0], last[~last["is_trusted"]]["label"].tolist()) == ("cable", ["candle"])


@pytest.mark.full
def test_idle_steps_import_nothing_heavy(workspace):
    workspace.write_days(project(workspace, 8).assign(gain=1.0))
    workspace.write("kpis.csv", "date,name,value\n2026-03-01,sales,1\n")
    settings = {"reference": "train.parquet", "features": "embedding", "attributions": "gain", "kpis": "kpis.csv"}
    workspace.configure({"all": {"predictions": "logs", **settings}, "none": {"predictions": "logs"}})
    workspace.run(("count", "relabel", "discover", "score", "explain", "correlate"))
    result = subprocess.run([sys.executable, "-c", IDLE_RUN], cwd=workspace.root, capture_output=True, text=True)
    assert result.stdout.strip() == "[]", result.stderr
