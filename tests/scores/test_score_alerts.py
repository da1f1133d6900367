"""Planted faults in a model's scores: the rule, the cause, and each figure of the message."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn import metrics

from tests.scores.oracle import binary_log, class_log
from tests.support import day

BEFORE, AFTER = range(21), range(21, 25)
USUAL = {"rows": 3000, "share": 0.05, "separation": 2.5}


def overconfident(log):
    return log.assign(score=expit(2 * logit(log.score)))


def blurred_class(log):
    """The model can no longer tell `c` from `d`."""
    mean = (log.p_c + log.p_d) / 2
    noise = np.random.default_rng(0).uniform(-1, 1, len(log))
    log = log.assign(p_c=mean * (1 + noise), p_d=mean * (1 - noise))
    return log.assign(predicted_label=log.filter(like="p_").idxmax(axis=1).str[2:])


LATER = {
    "healthy": binary_log(AFTER, **USUAL),
    "blurred": binary_log(AFTER, **USUAL | {"separation": 1.4}),
    "timid": binary_log(AFTER, **USUAL, shift=-3),
    "overconfident": overconfident(binary_log(AFTER, **USUAL)),
    "unlabelled": binary_log(AFTER, **USUAL, shift=1.2).assign(true_label=None, predicted_label="fine"),
}
LOGS = {name: pd.concat([binary_log(BEFORE, **USUAL), later]) for name, later in LATER.items()}
LOGS["unlabelled"] = LOGS["unlabelled"].assign(predicted_label="fine")
LOGS["overconfident"] = LOGS["overconfident"].assign(
    predicted_label=lambda log: np.where(log.score > 0.5, "fraud", "fine")
)
CLASSES = pd.concat([class_log(BEFORE, 2000), blurred_class(class_log(AFTER, 2000))])


@pytest.fixture(scope="module")
def built(shared_project):
    def build(project):
        models = {name: {"columns": {"score": "score"}, "positive_label": "fraud"} for name in LOGS}
        for name, log in (LOGS | {"classes": CLASSES}).items():
            project.write(f"{name}.parquet", log)
        models["classes"] = {"columns": {"probabilities": "p_"}}
        project.configure({name: own | {"predictions": f"{name}.parquet"} for name, own in models.items()})
        project.run(through=day(AFTER[-1]))

    return shared_project("score alerts", build)


def incident(project, name):
    (found,) = project.query(f"from fct_incidents where model_name = '{name}' and severity <> 'info'").itertuples()
    assert found.opened_on == day(AFTER[0])
    log = LOGS.get(name, CLASSES)
    dates = log.predicted_at.dt.date
    rules = set(project.query(f"from fct_alerts where model_name = '{name}'").rule)
    return (
        found,
        rules,
        log[dates.between(found.before_start, found.before_end)],
        log[dates.between(found.after_start, found.after_end)],
    )


def area(rows):
    return f"{metrics.roc_auc_score(rows.true_label == 'fraud', rows.score):.2f}"


def f1_at(rows, threshold):
    return f"{metrics.f1_score(rows.true_label == 'fraud', rows.score >= threshold):.2f}"


def test_a_healthy_model_raises_nothing(built):
    assert built.query("from fct_alerts where model_name = 'healthy'").empty


def test_a_worse_ranking(built):
    found, rules, before, after = incident(built, "blurred")
    assert (found.likely_cause, found.severity) == ("ranking_degradation", "critical")
    assert {"auc_drop", "average_precision_drop", "average_drop"} <= rules
    assert re.match(rf"The F1 of `fraud` went from {f1_at(before, 0.5)} \(.*\) to {f1_at(after, 0.5)} ", found.message)
    assert f"The ranking got worse: the ROC-AUC of `fraud` went from {area(before)} to {area(after)}." in found.message
    assert "Macro" not in found.message


def test_a_threshold_that_no_longer_fits(built):
    found, rules, before, after = incident(built, "timid")
    assert found.likely_cause == "threshold_mismatch"
    assert not {"auc_drop", "average_precision_drop"} & rules
    assert f"The ranking held: the ROC-AUC of `fraud` went from {area(before)} to {area(after)}." in found.message
    threshold, f1 = re.search(
        r"no longer fits: at ([\d.]+), the F1 of `fraud` would be (\d.\d\d)", found.message
    ).groups()
    assert f1_at(after, float(threshold)) == f1


def test_calibration_alone(built):
    found, rules, *_ = incident(built, "overconfident")
    assert (found.likely_cause, rules) == ("miscalibration", {"calibration_drift", "score_shift"})
    alert = built.query("from fct_alerts where model_name = 'overconfident' and rule = 'calibration_drift'").iloc[0]
    rows = LATER["overconfident"][:3000]
    low = rows[rows.score <= 0.5]
    assert alert.figure == "low_score_surprises"
    assert alert.observed == pytest.approx((low.true_label == "fraud").sum() / low.score.sum())
    assert f"as a multiple of what the scores expect, rose from {alert.baseline:.2f}" in found.message


def test_a_shift_in_the_scores_needs_no_labels(built):
    found, rules, before, after = incident(built, "unlabelled")
    assert (found.likely_cause, rules) == ("score_shift", {"score_shift"})
    cut, *shares = re.match(
        r"The share of scores of ([\d.]+) or more rose from (\S+) \(.*?\) to (\S+) ", found.message
    ).groups()
    assert shares == [f"{(rows.score >= float(cut)).mean():.1%}" for rows in (before, after)]


def test_a_class_that_is_ranked_worse(built):
    found, rules, _, after = incident(built, "classes")
    assert found.likely_cause == "class_degradation"
    assert {"auc_drop", "calibration_drift"} <= rules
    expected = metrics.roc_auc_score(after.true_label == found.label, after[f"p_{found.label}"])
    assert re.search(
        rf"The ranking got worse: the ROC-AUC of `{found.label}` went from \S+ to {expected:.2f}", found.message
    )
