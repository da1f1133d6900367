"""Small inputs that have broken other tools give the same answer through all three interfaces."""

import json

import pandas as pd
import pytest

from evaluators import evaluate
from tests.support import CASES, POOLED, Workspace, score

SCORES = [json.loads(line) for line in (CASES / "scores.jsonl").read_text(encoding="utf-8").splitlines()]
each_case = pytest.mark.parametrize("case", SCORES, ids=lambda case: case["name"])


def rows_of(case):
    columns = {"true_label": case["true"], "predicted_label": case["predicted"]}
    return pd.DataFrame(columns | {key: case[key] for key in case.keys() & {"sample_weight"}})


def assert_holds(case, f1, unlabeled):
    assert {name: f1[name] for name in case["f1"]} == pytest.approx(case["f1"], abs=1e-11)
    assert unlabeled == case.get("unlabeled", 0)


@each_case
def test_through_evaluate(case):
    result = evaluate(
        y_true=case["true"],
        y_pred=case["predicted"],
        sample_weight=case.get("sample_weight"),
        multilabel="samples" in case["f1"],
    )
    assert_holds(case, result.averages.f1, result.rows["unlabeled"])


@each_case
@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_through_score(case, ending, workspace):
    result = score(workspace.write(f"case.{ending}", rows_of(case)), *["--multilabel"] * ("samples" in case["f1"]))
    assert_holds(case, {name: found["f1"] for name, found in result["averages"].items()}, result["rows"]["unlabeled"])


def test_through_run(tmp_path):
    workspace, models = Workspace(tmp_path), {}
    for number, case in enumerate(SCORES):
        name = f"{number}.{['csv', 'jsonl', 'parquet'][number % 3]}"
        workspace.write(name, rows_of(case).assign(predicted_at="2026-03-01"))
        models[case["name"]] = {"predictions": name, "task": "multilabel" if "samples" in case["f1"] else "multiclass"}
    workspace.configure(models).run()
    averages = workspace.query(f"from fct_metric_averages where period = 'day' and {POOLED}")
    unlabeled = workspace.query("from fct_volume").set_index("model_name")["rows_unlabeled"]
    for case in SCORES:
        assert_holds(case, averages.set_index(["model_name", "average"]).f1[case["name"]], unlabeled[case["name"]])
