"""One build of several models, held against scikit-learn and the worked values."""

import json
import os
import re
from functools import cache

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import jensenshannon
from sklearn.metrics import precision_recall_fscore_support

from evaluators import evaluate
from evaluators.sql.schemas import SLICE_KEY, mart_schemas
from tests.support import CASES, POOLED, ROOT, Workspace, call, day, make_log, sklearn_scores

pytestmark = pytest.mark.xdist_group("marts")
LOG = make_log([0, 1, 9, 29], 60, model_version=["v1", "v2", "dark"], region=["eu", None], sample_weight=[0.5, 1, 3])
LOG.loc[::7, "true_label"] = None
TREE = {"a": "p", "b": "p", "c": "q"}


def days_of(*pairs):
    rows = [(day(number), t, p) for number, (truth, said) in enumerate(pairs) for t, p in zip(truth, said, strict=True)]
    return pd.DataFrame(rows, columns=["predicted_at", "true_label", "predicted_label"])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("marts") / "it's {{ here }}")
    workspace.write_days(LOG)
    workspace.write("train.csv", "label,count\na,50\nb,30\nc,15\nz,5\n")
    workspace.write("retrain.csv", "label,count\na,1\nb,1\nc,1\nd,1\n")
    workspace.write("tree.csv", pd.DataFrame(TREE.items(), columns=["label", "parent"]))
    workspace.write("pooled.csv", days_of(("aab", "aab"), ("abbb", "aaab")))
    workspace.write("paths.jsonl", pd.read_csv(CASES / "hierarchy.csv").assign(predicted_at="2026-03-01"))
    workspace.write("ab.csv", "true_label\na\nb\n")
    # F1 is 0.9 for a, 0.8 for b and 0.2 for n on every day.
    rows = [("a", "a")] * 9 + [("a", None)] * 2 + [("b", "b")] * 2 + [("b", None)] + [("n", "n")] + [("n", None)] * 8
    workspace.write("ramp.parquet", days_of(*[tuple(zip(*rows, strict=True))] * 17))
    with duckdb.connect(workspace.root / "app.duckdb") as app:
        app.execute('create schema ml; create table ml."My Log" as select * from LOG')
    sliced = {"segments": ["region"], "shadow_versions": ["dark"]}
    weighed = {"reference": "train.csv", "taxonomy": "tree.csv", "class_weights": {"c": 4}}
    retrained = [{"file": "train.csv"}, {"file": "retrain.csv", "from": str(day(9))}]
    models = {
        "m": {"predictions": "logs/*.parquet", **sliced, **weighed},
        "table's {{ x }}": {
            "predictions": {"table": "ml.My Log", "database": "app.duckdb"},
            **sliced,
            "detail_days": 5,
        },
        "pooled": {"predictions": "pooled.csv"},
        "paths": {"predictions": "paths.jsonl", "taxonomy": {"separator": "/"}},
        "ramp": {"predictions": "ramp.parquet", "reference": "ab.csv"},
        "retrained": {"predictions": "logs", "reference": retrained},
    }
    assert {record.status for record in workspace.configure(models).run().values()} == {"done"}
    return workspace


def slices():
    """Each slice that should have scores, with its labelled rows."""
    labeled = LOG.dropna(subset="true_label").fillna({"region": "(none)"})
    ages = {day(n): (pd.Timestamp(day(n)) - labeled.predicted_at.dt.normalize()).dt.days for n in range(30)}
    for version in ("*", "v1", "v2", "dark"):
        in_version = labeled.model_version != "dark" if version == "*" else labeled.model_version == version
        for name, value in [("*", "*"), ("region", "eu"), ("region", "(none)")]:
            for period, length in {"day": 1, "7d": 7, "28d": 28}.items():
                for end, age in ages.items():
                    rows = labeled[
                        in_version & ((labeled.region == value) | (name == "*")) & age.between(0, length - 1)
                    ]
                    if len(rows):
                        yield ("m", version, name, value, period, end), rows


def test_every_slice_equals_sklearn(built):
    averages, classes = (
        dict(list(built.query(f"from {mart} where model_name = 'm'").groupby(list(SLICE_KEY))))
        for mart in ("fct_metric_averages", "fct_class_metrics")
    )
    expected, oracle = dict(slices()), {}
    assert averages.keys() == classes.keys() == expected.keys()
    for key, rows in expected.items():
        labels = list(classes[key].label)
        assert set(labels) == {*rows.true_label, *rows.predicted_label, *("abcz" if key[1:3] == ("*", "*") else "")}
        if (same := (tuple(rows.index), tuple(sorted(labels)))) not in oracle:
            by_class = precision_recall_fscore_support(
                rows.true_label,
                rows.predicted_label,
                labels=sorted(labels),
                sample_weight=rows.sample_weight,
                zero_division=np.nan,
            )
            oracle[same] = [sklearn_scores(rows, average) for average in ("macro", "micro", "weighted")], by_class
        found = averages[key].set_index("average").loc[["macro", "micro", "weighted"], ["precision", "recall", "f1"]]
        np.testing.assert_allclose(found, oracle[same][0], rtol=0, atol=1e-12)
        found = classes[key].sort_values("label")[["precision", "recall", "f1", "support"]]
        np.testing.assert_allclose(found.T, oracle[same][1], rtol=0, atol=1e-12)


def test_a_window_equals_evaluate_on_its_rows_pooled(built):
    rows = LOG[(LOG.predicted_at < pd.Timestamp(day(10))) & (LOG.model_version != "dark")]
    expected = evaluate(rows, taxonomy=TREE, class_weights={"c": 4}).averages
    found = built.query(
        f"from fct_metric_averages where model_name = 'm' and {POOLED} and period = '28d' and period_end = '{day(9)}'"
    )
    columns = ["precision", "recall", "f1", "f1_lower", "f1_upper"]
    assert len(expected) == 6
    np.testing.assert_allclose(
        found.set_index("average").loc[expected.index, columns], expected[columns], rtol=0, atol=1e-12
    )


def test_a_table_gives_the_files_scores_and_keeps_recent_detail(built):
    def rows(mart, model):
        return built.query(f"select * exclude model_name from {mart} where model_name like '{model}' order by all")

    table, files = rows("fct_metric_averages", "table%"), rows("fct_metric_averages", "m")
    pd.testing.assert_frame_equal(*(f[f.average == "macro"].reset_index(drop=True) for f in (table, files)))
    first = rows("fct_class_metrics", "table%").groupby("segment_name").period_end.min()
    assert first.to_dict() == {"*": day(0), "region": day(25)}


def f1(built, model, average, period, number):
    where = f"model_name = '{model}' and average = '{average}' and period = '{period}' and period_end = '{day(number)}'"
    return built.value(f"select f1 from fct_metric_averages where {where}")


def test_the_worked_values(built):
    assert f1(built, "pooled", "macro", "7d", 1) == pytest.approx(0.708333, abs=5e-7)
    assert f1(built, "paths", "hierarchical", "day", 0) == pytest.approx(0.698611, abs=5e-7)
    ramp = [f1(built, "ramp", "dynamic", "day", number) for number in (1, 2, 9, 16)]
    assert ramp == pytest.approx([0.85, 0.765217, 0.72, 0.633333], abs=5e-7)
    new = built.query("from dim_classes where model_name = 'ramp' and label = 'n'").iloc[0]
    assert list(new[["origin", "first_seen", "registered_on", "status"]]) == ["live", day(0), day(2), "active"]


def test_distributions_are_held_against_the_reference_of_their_day(built):
    for number, reference in [(1, [50, 30, 15, 0, 5]), (9, [1, 1, 1, 1, 0])]:
        rows = LOG[(LOG.predicted_at.dt.date == day(number)) & (LOG.model_version == "v1")]
        for side in ("true", "predicted"):
            live = rows.groupby(f"{side}_label").sample_weight.sum().reindex(list("abcdz"), fill_value=0)
            found = built.value(
                "select js_distance from fct_distribution_drift where model_name = 'retrained' and "
                "model_version = 'v1' "
                f"and period = 'day' and period_end = '{day(number)}' and side = '{side}'"
            )
            assert found == pytest.approx(jensenshannon(live, reference, base=2), abs=1e-12)
    unknown = built.query(
        "from fct_data_quality where model_name = 'retrained' and check_name = 'unknown_labels' order by day"
    )
    assert list(unknown.passed) == [False, False, True, True]


def test_the_marts_open_in_older_duckdb(built):
    assert (
        built.value("select tags['storage_version'] from duckdb_databases() where database_name = current_database()")
        == "v1.0.0+"
    )


def test_data_docs_are_written_only_when_asked_for(built, workspace):
    assert not (built.root / "output/data_docs").exists()
    workspace.write_days(make_log(1))
    workspace.configure({"asked": {"predictions": "logs"}}, data_docs=True).run()
    assert "asked" in (workspace.root / "output/data_docs/index.html").read_text()


def test_dbts_own_tests_and_docs(built, monkeypatch):
    monkeypatch.setenv("DBT_TARGET", "of another project")
    for command in (["run"], ["test"], ["docs", "generate"]):
        assert call("dbt", "-c", built.config, *command).exit_code == 0
    assert {name for name in os.environ if name.startswith("DBT_") and "_ENV_" not in name} == {"DBT_TARGET"}
    target = built.root / ".classwatch/warehouse/dbt/target"
    assert "fct_class_metrics" in (target / "catalog.json").read_text()
    # A build by hand neither adds to the warehouse's marts nor empties them.
    with duckdb.connect(built.root / "warehouse.duckdb") as warehouse:
        kept = warehouse.sql("from classwatch_work.fct_metric_averages order by all").df(date_as_object=True)
    pd.testing.assert_frame_equal(kept, built.query("from fct_metric_averages order by all"))

    parents = json.loads((target / "manifest.json").read_text())["parent_map"]

    @cache
    def ancestors(node):
        return {node}.union(*map(ancestors, parents[node]))

    marts = [f"model.classwatch.{path.stem}" for path in ROOT.glob("dbt_project/models/marts/*.sql")]
    assert len(marts) >= 8
    assert [mart for mart in marts if "source.classwatch.logs.log_rows" not in ancestors(mart)] == []

    readers = {"report": "evaluators/report/sql/*.sql", "superset_dashboard": "deploy/superset/dashboard/datasets/*"}
    for exposure in json.loads((target / "manifest.json").read_text())["exposures"].values():
        words = {
            word for path in ROOT.glob(readers.pop(exposure["name"])) for word in re.findall(r"\w+", path.read_text())
        }
        assert {node.rpartition(".")[2] for node in exposure["depends_on"]["nodes"]} == words & set(mart_schemas())
    assert not readers
