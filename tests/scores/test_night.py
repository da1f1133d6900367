"""Scores through the nightly run: its bins against scikit-learn, late labels, and expired days."""

import json
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from evaluators import InputError
from tests.scores.oracle import all_classes, assert_figures, binary_log, class_log, ece, one_curve
from tests.support import POOLED, PUBLIC_DATA, call, day, needs_public_data

BINNED = {"roc_auc": 1e-4, "average_precision": 2e-3}
RANDOM = np.random.default_rng(0)
RARE = binary_log(3, 50_000, share=0.002, separation=2.5)
MIXED = binary_log(3, 4000).assign(
    sample_weight=RANDOM.lognormal(0, 0.5, 12_000), region=RANDOM.choice(["eu", "us"], 12_000)
)
CLASSES, COLUMNS = class_log(3, 3000), [f"p_{label}" for label in "abcd"]
TAGS = pd.DataFrame(RANDOM.random((len(CLASSES), 3)), columns=list("xyz"))
HAS_TAG = RANDOM.random(TAGS.shape) < TAGS
BINARY = {"columns": {"score": "score"}, "positive_label": "fraud"}


def versions():
    """v2 sees the same rows a little more clearly, and v3 is v1 on another scale."""
    first = binary_log(1, 3000, seed=5)
    odds = np.log(first.score / (1 - first.score))
    better = 1 / (1 + np.exp(-odds - 0.1 * np.where(first.true_label == "fraud", 1, -1) - RANDOM.normal(0, 0.3, 3000)))
    other = binary_log(1, 3000, seed=6).assign(prediction_id=lambda own: own.prediction_id + 5000)
    scores = {"v1": first, "v2": first.assign(score=better), "v3": first.assign(score=first.score**2), "v4": other}
    return pd.concat([own.assign(model_version=name) for name, own in scores.items()])


VERSIONS = versions()


@pytest.fixture(scope="module")
def built(shared_project):
    def build(project):
        chances, rest = CLASSES[COLUMNS], CLASSES.drop(columns=COLUMNS)
        ranked = [json.dumps(list(own)) for own in np.array(list("abcd"))[np.argsort(-chances.to_numpy())]]
        tags = rest[["predicted_at"]].assign(true_label=[list(own.index[own]) for _, own in HAS_TAG.iterrows()])
        logs = {
            "rare": (RARE, BINARY),
            "mixed": (MIXED, BINARY | {"segments": ["region"], "threshold": 0.3}),
            "logits": (MIXED.assign(score=np.log(MIXED.score / (1 - MIXED.score))), BINARY | {"threshold": 0}),
            "versions": (VERSIONS, BINARY),
            "classes": (CLASSES, {"columns": {"probabilities": "p_"}}),
            "sure": (
                rest.assign(sure=chances.max(axis=1), top=ranked),
                {"columns": {"confidence": "sure", "ranked_labels": "top"}},
            ),
            "tags": (tags.assign(p=TAGS.to_dict("records")), {"columns": {"probabilities": "p"}, "task": "multilabel"}),
            "percent": (rest.assign(sure=100 * chances.p_a), {"columns": {"confidence": "sure"}}),
            "genuine": (
                MIXED.assign(predicted_label=MIXED.true_label, true_label=MIXED.true_label.replace("fine", "")),
                {"unlabeled": {"means": "genuine", "after_days": 0}},
            ),
            "uncut": (MIXED.assign(score=100 * MIXED.score), BINARY),
            "misnamed": (MIXED, BINARY | {"positive_label": "frod"}),
            "plain": (rest, {}),
        }
        for name, (log, _) in logs.items():
            project.write(f"{name}.parquet", log)
        project.configure({name: {"predictions": f"{name}.parquet"} | own for name, (_, own) in logs.items()})
        project.run(through=day(2))

    return shared_project("scores", build)


def week(project, model, mart="fct_probability_metrics", where=POOLED):
    return project.query(
        f"from {mart} where model_name = '{model}' and {where} and period = '7d' and period_end = '{day(2)}'"
    ).set_index("label")


def test_binned_scores_are_close_and_the_rest_is_exact(built):
    assert_figures(week(built, "rare").loc["*"], one_curve(RARE.true_label == "fraud", RARE.score), **BINNED)
    rows = built.query("from fct_probability_metrics where model_name = 'mixed' and period = 'day'")
    assert len(rows) == 3 * 3 * 2
    for row in rows.to_dict("records"):
        own = MIXED[
            (MIXED.predicted_at.dt.date == row["period_end"])
            & (row["segment_value"] in "*" or MIXED.region == row["segment_value"])
        ]
        assert_figures(row, one_curve(own.true_label == "fraud", own.score, own.sample_weight), **BINNED)
    expected = one_curve(MIXED.true_label == "fraud", MIXED.score, MIXED.sample_weight)
    assert_figures(week(built, "logits").loc["*"], expected | dict.fromkeys(["log_loss", "brier", "ece"]), **BINNED)


def test_many_classes_a_confidence_and_sets(built):
    expected = all_classes(CLASSES.true_label, CLASSES[COLUMNS].to_numpy(), list("abcd"))
    assert_figures(week(built, "classes").loc["*"], expected, **BINNED)
    assert_figures(week(built, "classes").loc["c"], one_curve(CLASSES.true_label == "c", CLASSES.p_c), **BINNED)
    shared = {name: expected[name] for name in ("ece", "top_k_accuracy")}
    assert_figures(week(built, "sure").loc["*"], shared | {"roc_auc": None, "log_loss": None})
    curves = pd.DataFrame([one_curve(HAS_TAG[tag], TAGS[tag]) for tag in TAGS])
    assert_figures(week(built, "tags").loc["*"], curves.mean().to_dict(), **BINNED)
    assert week(built, "plain").empty


def test_each_threshold_gives_what_it_says(built):
    is_fraud, own = MIXED.true_label == "fraud", {"sample_weight": MIXED.sample_weight}
    rows = week(built, "mixed", "fct_thresholds")
    assert {0.3, 0.5, 0.025} <= set(rows.threshold)
    for row in rows.sort_values("threshold")[::5].itertuples():
        expected = metrics.precision_recall_fscore_support(
            is_fraud, MIXED.score >= row.threshold, average="binary", **own
        )
        assert (row.precision, row.recall, row.f1) == pytest.approx(expected[:3], abs=1e-12)
    card = week(built, "mixed", "(select *, '*' as label from fct_scorecard)").loc["*"]
    assert card.primary_average == "binary"
    assert card.primary_f1 == pytest.approx(rows[rows.threshold == 0.3].f1.iloc[0], abs=1e-12)

    chosen = json.loads(call("threshold", "mixed", "-c", built.config, "--precision", 0.8, "--format", "json").stdout)
    precision, recall, _ = metrics.precision_recall_curve(is_fraud, MIXED.score, **own)
    assert chosen["precision"] >= 0.8
    assert chosen["recall"] == pytest.approx(recall[precision >= 0.8].max(), abs=0.02)
    assert "answer from a confidence of 0." in call("threshold", "sure", "-c", built.config, "--accuracy", 0.95).stdout
    with pytest.raises(InputError, match="Name one of the classes 'a', 'b', 'c', 'd'"):
        call("threshold", "classes", "-c", built.config)

    bins, sure = week(built, "sure", "fct_calibration"), CLASSES[COLUMNS].max(axis=1)
    gaps = (bins.row_count * (bins.mean_probability - bins.observed_share).abs()).sum() / len(sure)
    assert gaps == pytest.approx(ece(CLASSES.true_label == CLASSES.predicted_label, sure), abs=1e-12)


def test_bad_scores_name_their_cause_and_spare_the_labels(built):
    told = built.query("from fct_data_quality where not passed").groupby("model_name").message.agg(" ".join)
    above = (CLASSES.p_a[:3000] > 0.01).sum()
    assert above < 3000
    assert f"No score can be used: of 3,000 rows, {above:,} have one above 1, like a percentage" in told["percent"]
    assert week(built, "percent").empty
    assert "Write unlabeled: {means: fine}" in told["genuine"]
    assert built.value("select sum(rows_evaluated) from fct_volume where model_name = 'percent'") == 9000
    assert "like percentages, so 0.5 is no threshold" in told["uncut"]
    assert "positive_label is 'frod'" in told["misnamed"]
    assert "only rank the rows" in told["logits"]
    assert not {"mixed", "classes", "sure", "tags"} & set(told.index)


def delong(first, second):
    """The standard error of the difference between two areas on the same rows."""
    is_fraud, variance = (first.true_label == "fraud").to_numpy(), 0
    a, b = (own.score.to_numpy()[is_fraud, None] > own.score.to_numpy()[~is_fraud] for own in (first, second))
    for axis in (0, 1):
        gaps = b.mean(axis) - a.mean(axis)
        variance += gaps.var() / len(gaps)
    return variance**0.5


def test_compare_tests_the_difference_in_area(built):
    logs = dict(list(VERSIONS.groupby("model_version")))
    areas = {name: metrics.roc_auc_score(own.true_label == "fraud", own.score) for name, own in logs.items()}
    found = {
        name: json.loads(call("compare", "versions", "v1", name, "-c", built.config, "--format", "json").stdout)
        for name in ("v2", "v3", "v4")
    }
    assert [own["roc_auc"]["verdict"] for own in found.values()] == ["better", "cannot tell", "cannot tell"]
    assert [(own["is_paired"], own["decided_by"]) for own in found.values()] == [(True, "binary")] * 2 + [
        (False, "binary")
    ]
    for name, own in found.items():
        assert own["roc_auc"]["difference"] == pytest.approx(areas[name] - areas["v1"], abs=1e-4)
    margin = found["v2"]["roc_auc"]["upper"] - found["v2"]["roc_auc"]["difference"]
    assert margin == pytest.approx(1.96 * delong(logs["v1"], logs["v2"]), rel=0.02)


@pytest.mark.full
def test_days_mature_as_time_passes_and_keep_their_figures_once_they_expire(workspace, monkeypatch):
    def night(number):
        moment = datetime.combine(day(number), datetime.min.time(), UTC) + timedelta(hours=3)
        monkeypatch.setattr("evaluators.state.run.Run.today", property(lambda _: moment.date()))
        assert workspace.run(through=day(5))["m"].message is None
        cards = workspace.query(f"from fct_scorecard where {POOLED} and period = 'day' order by period_end")
        return list(cards.is_provisional), workspace.query("from dim_models").iloc[0]

    def figures(number):
        return workspace.query(
            f"from fct_probability_metrics where label = '*' and period = 'day' and period_end = '{day(number)}'"
        ).iloc[0]

    log = binary_log(6, 3000, share=0.05)
    chargebacks, first = log[log.true_label == "fraud"][["prediction_id", "true_label"]], log[:3000]
    workspace.write_days(log.drop(columns="true_label"))
    workspace.write("labels/a.csv", chargebacks[20:])
    settings = BINARY | {"labels": "labels", "unlabeled": {"means": "fine", "after_days": 7}}
    workspace.configure(**settings)
    provisional, model = night(6)
    assert provisional == [True] * 6
    assert model.advice == f"No headline. Every day is provisional until {day(8)}."

    provisional, model = night(11)
    assert (provisional, model.headline_day, model.state) == ([False] * 4 + [True] * 2, day(3), "ok")
    with pytest.raises(InputError, match="are provisional"):
        call("threshold", "m", "-c", workspace.config, "--through", day(5))
    assert figures(0).support == (first.true_label == "fraud").sum() - 20

    (workspace.root / f"logs/{day(0)}.parquet").unlink()
    workspace.write("labels/b.csv", chargebacks[:20])
    night(14)
    assert_figures(figures(0), expected := one_curve(first.true_label == "fraud", first.score), **BINNED)
    workspace.configure(**settings | {"labels": None, "label_map": {"fraud": "theft"}})
    workspace.write("logs/x.csv", "predicted_at,score\n")
    assert night(14)[1].positive_label == "theft"
    assert_figures(figures(0), expected, **BINNED)


@needs_public_data
@pytest.mark.full
def test_public_predictions_by_night(workspace):
    models = {
        "census": {"columns": {"score": "score"}, "positive_label": "yes"},
        "electricity": {"columns": {"score": "score"}, "positive_label": "up"},
        "cards": {"columns": {"probabilities": "prob_"}},
    }
    paths = {name: PUBLIC_DATA / name / "predictions.parquet" for name in models}
    workspace.configure({name: own | {"predictions": str(paths[name])} for name, own in models.items()})
    workspace.run(steps=["count", "relabel", "score", "alert", "publish"])
    for incident in workspace.query("from fct_incidents where likely_cause = 'ranking_degradation'").itertuples():
        assert "ROC-AUC" in incident.message
    for name, settings in models.items():
        log = pd.read_parquet(paths[name])
        found = workspace.query(
            f"from fct_probability_metrics where model_name = '{name}' and period = '28d' and label = '*'"
        )
        for row in found.sort_values("period_end")[27::20].to_dict("records"):
            own = log[(pd.Timestamp(row["period_end"]) - log.predicted_at.dt.normalize()).dt.days.between(0, 27)]
            if name == "cards":
                chances = own.filter(like="prob_")
                curves = [one_curve(own.true_label == column[5:], chances[column]) for column in chances]
                expected = pd.DataFrame(curves).mean()[list(BINNED)].to_dict()
            else:
                expected = one_curve(own.true_label == settings["positive_label"], own.score)
            assert_figures(row, expected, **BINNED)
