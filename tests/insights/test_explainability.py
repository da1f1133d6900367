"""The explainable macro, against calculations that share no code with it."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score

from evaluators import evaluate
from evaluators.config.options import Options
from evaluators.sources.side_files import load_scheme
from evaluators.sql.workbench import connect
from tests.support import POOLED, day, make_log

STEPS = ("count", "relabel", "score", "explain", "publish")


def weighted_f1(rows, scores):
    f1 = f1_score(rows["true_label"], rows["predicted_label"], labels=list(scores.keys()), average=None)
    return np.average(f1, weights=list(dict(scores).values()))


def shares(rows, columns):
    means = rows[columns].abs().groupby(rows["true_label"]).mean()
    return means.div(means.sum(axis=1), axis=0)


def top_three(rows, columns):
    return shares(rows, columns).apply(lambda own: own.nlargest(3).sum(), axis=1)


def wine_log():
    """Two small forests' predictions over three days, with the SHAP values of each predicted class."""
    import shap

    wines, kinds = load_wine(return_X_y=True, as_frame=True)
    train = wines.sample(40, random_state=0).index
    live, versions = wines.drop(train), []
    for version, depth in {"v9": 1, "v10": 4}.items():
        forest = RandomForestClassifier(8, max_depth=depth, random_state=depth).fit(wines.loc[train], kinds[train])
        predicted = forest.predict(live)
        values = shap.TreeExplainer(forest).shap_values(live)[np.arange(len(live)), :, predicted]
        versions.append(
            pd.DataFrame(values, live.index, wines.columns).assign(
                predicted_at=[pd.Timestamp(day(place % 3)) for place in range(len(live))],
                model_version=version,
                true_label=kinds.astype(str),
                predicted_label=predicted.astype(str),
            )
        )
    return pd.concat(versions, ignore_index=True), list(wines.columns)


def test_real_shap_values_give_the_macro_of_an_independent_calculation(workspace):
    log, columns = wine_log()
    workspace.write_days(log)
    workspace.configure(attributions=columns, min_explainability=0.7).run(STEPS)
    found = workspace.query("from fct_metric_averages where average = 'explainable'")
    assert len(found) == 3 * 3 * 3
    for window in found.itertuples():
        days = log["predicted_at"].dt.date
        rows = log[days == window.period_end if window.period == "day" else days <= window.period_end]
        rows = rows if window.model_version == "*" else rows[rows["model_version"] == window.model_version]
        assert window.f1 == pytest.approx(weighted_f1(rows, top_three(rows, columns)), abs=1e-12)

    old, new = (log[log["model_version"] == version] for version in ("v9", "v10"))
    classes = workspace.query("from fct_class_explainability where model_version = 'v10' order by weakness_rank")
    assert classes["f1"].tolist() == pytest.approx(sorted(f1_score(new.true_label, new.predicted_label, average=None)))
    for row in classes.itertuples():
        assert row.explainability == pytest.approx(top_three(new, columns)[row.label])
        assert row.is_trusted == (row.explainability >= 0.7)
        assert json.loads(row.top_features) == shares(new, columns).loc[row.label].nlargest(3).index.tolist()
    moved = shares(new, columns) - shares(old, columns)
    features = workspace.query("from fct_class_features where previous_version = 'v9' and model_version = 'v10'")
    assert len(features) >= 3 * 5
    for row in features.itertuples():
        assert row.share_change == pytest.approx(moved.loc[row.label, row.feature], abs=1e-12)


def test_a_class_with_no_score_takes_the_mean_of_the_others():
    log = make_log(1, labels="abc")
    result = evaluate(log, explainability={"a": 0.9, "b": 0.3})
    assert result.averages.loc["explainable", "f1"] == pytest.approx(
        weighted_f1(log, {"a": 0.9, "b": 0.3, "c": 0.6}), abs=1e-12
    )
    assert any("no explainability score for 'c'" in finding for finding in result.findings)
    assert any("Do not trust the F1 of 'b'" in finding for finding in result.findings)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("label,score\na,1.2\nb,-0.1\n", "outside [0, 1] ('a: 1.2', 'b: -0.1')"),
        ("label,score\na,high\n", "the score of 'a' is 'high'"),
        ("label,score\na,0.2\na,0.3\n", "two scores for 'a'"),
        ("label,points\na,0.2\n", "needs a column named 'score'"),
    ],
)
def test_a_bad_score_table_is_a_finding(workspace, written, message):
    scheme = load_scheme(connect(), Options(explainability=workspace.write("e.csv", written)), workspace.root)
    assert scheme.explainability == {}
    assert message in scheme.findings({"a"})["explainability"]


@pytest.mark.full
def test_editing_the_score_table_restates_the_history(workspace):
    log = make_log(2, labels="abc")
    workspace.write_days(log)
    workspace.configure(explainability="e.csv", primary_average="explainable")
    for written, scores in {
        "label;score\na;0,9\nb;30%\n": {"a": 0.9, "b": 0.3, "c": 0.6},
        "label,score\na,0.1\nb,1\nc,0\n": {"a": 0.1, "b": 1, "c": 0},
    }.items():
        workspace.write("e.csv", written)
        workspace.run(STEPS)
        last_week = f"{POOLED} and period = '7d' and period_end = '{day(1)}'"
        found = workspace.value(f"select primary_f1 from fct_scorecard where {last_week}")
        assert found == pytest.approx(weighted_f1(log, scores), abs=1e-12)
        listed = workspace.query("select label, explainability from fct_class_explainability")
        assert dict(listed.to_numpy()) == pytest.approx(scores)
