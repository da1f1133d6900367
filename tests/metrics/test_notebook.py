"""What a result offers a notebook, a tracker, model selection and CI."""

import inspect
import pickle
import re

import numpy as np
import pytest
from scipy.stats import norm
from sklearn import datasets, metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_validate
from sklearn.svm import LinearSVC

from evaluators import InputError, compare, evaluate, scorer
from tests.scores.oracle import class_log
from tests.support import call, make_log

LOG = make_log(1, 600, [2, 10, 1], fold=["x", "y"], sample_weight=[0.5, 1, 3])


def test_the_confusion_matrix_is_scikit_learns():
    result = evaluate(LOG, by="fold")
    for own, rows in [(result, LOG), (result.groups["y"], LOG[LOG.fold == "y"])]:
        expected = metrics.confusion_matrix(rows.true_label, rows.predicted_label, sample_weight=rows.sample_weight)
        assert (own.confusion.to_numpy() == expected).all()
        assert list(own.confusion.index) == list(own.confusion.columns) == ["1", "2", "10"]
    assert evaluate(["a", "a", "b"], ["a", None, "c"]).confusion.to_dict("list") == {
        "a": [1, 0, 0],
        "b": [0, 0, 0],
        "c": [0, 1, 0],
        "(no prediction)": [1, 0, 0],
    }
    with pytest.raises(InputError, match="no confusion matrix"):
        _ = evaluate([["a"]], [["a", "b"]], multilabel=True).confusion


def test_metrics_are_flat_numbers_whose_names_a_tracker_takes():
    result = evaluate(["a%", "a?", "../猫", "a?"], ["a%", "a%", "../猫", "a?"])
    found = pickle.loads(pickle.dumps(result)).metrics(classes=True)
    assert all(re.fullmatch(r"[\w\- ]+(/[\w\- ]+)?", name) and type(value) is float for name, value in found.items())
    assert (found["accuracy"], found["recall/a_"], found["recall/a__"], found["f1/___猫"]) == (0.75, 1, 0.5, 1)
    assert result.metrics()["macro_f1"] == pytest.approx(7 / 9)
    assert not [name for name in result.metrics() if "/" in name]


def test_tools_can_read_a_results_signatures():
    assert list(inspect.signature(evaluate(LOG).plot).parameters) == ["kind", "most"]


def test_plots_hold_the_results_figures():
    log = class_log(1, 400).replace({"true_label": {"a": "<b>"}, "predicted_label": {"a": "<b>"}})
    result = evaluate(log.rename(columns={"p_a": "p_<b>"}), y_score="p_")
    bars = result.plot(most=3)
    assert list(bars.data[0].x) == list(result.classes.f1[:3])
    heat = result.plot("confusion")
    labels = [text.replace("&#60;b&#62;", "<b>") for text in heat.layout.yaxis.ticktext]
    assert "<b>" not in heat.layout.yaxis.ticktext
    expected = metrics.confusion_matrix(log.true_label, log.predicted_label, labels=labels, normalize="true")
    assert np.nan_to_num(heat.data[0].z) == pytest.approx(expected)
    (line,) = [own for own in result.plot("roc").data if own.name == "c"]
    alarms, recalls, _ = metrics.roc_curve(log.true_label == "c", log.p_c, drop_intermediate=False)
    assert set(zip(line.x, line.y, strict=True)) <= set(zip(alarms, recalls, strict=True))
    assert set(line.y) == set(recalls[1:])
    assert [len(result.plot(kind).data) for kind in ("precision_recall", "calibration")] == [4, 4]
    with pytest.raises(InputError, match="need scores"):
        evaluate(LOG).plot("roc")


@pytest.mark.parametrize(
    ("model", "classes", "names"),
    [
        (LogisticRegression(), 3, {"macro": "f1_macro", "roc_auc": "roc_auc_ovr", "log_loss": "neg_log_loss"}),
        (LogisticRegression(), 2, {"recall:1": "recall", "average_precision": "average_precision"}),
        (LinearSVC(), 2, {"roc_auc": "roc_auc"}),
    ],
)
def test_a_scorer_equals_scikit_learns_own(model, classes, names):
    rows, truth = datasets.make_classification(200, n_informative=4, n_classes=classes, flip_y=0.2, random_state=0)
    ours = {f"our {name}": pickle.loads(pickle.dumps(scorer(name))) for name in names}
    found = cross_validate(model, rows, truth, cv=2, scoring=ours | names, error_score="raise")
    for name in names:
        assert found[f"test_our {name}"] == pytest.approx(found[f"test_{name}"], abs=1e-12)


def test_compare_pairs_the_rows():
    truth, a = LOG.true_label.to_numpy(), LOG.predicted_label.to_numpy()
    b = np.where(np.arange(600) < 150, truth, a)
    result = compare(truth, a, list(map(float, b)))
    macro, micro, _ = result.averages
    assert (macro.a, macro.b) == pytest.approx([metrics.f1_score(truth, own, average="macro") for own in (a, b)])
    gains = (b == truth).astype(float) - (a == truth)
    assert micro.upper - micro.difference == pytest.approx(norm.ppf(0.975) * gains.std() / 600**0.5, rel=0.05)
    assert (result.verdict, compare(truth, b, a).is_regression, compare(truth, a, a).verdict) == (
        "better",
        True,
        "cannot tell",
    )
    assert "b is better than a on macro F1" in repr(result)
    weighted = compare(truth, a, b, sample_weight=LOG.sample_weight, pos_label=10)
    expected = metrics.f1_score(truth == 10, b == 10, sample_weight=LOG.sample_weight)
    assert (weighted.decided_by, weighted.averages[0].b) == ("binary", pytest.approx(expected))
    sets = [np.eye(11, dtype=int)[own][:, [1, 2, 10]] for own in (truth, a, b)]
    assert compare(*sets).averages[0].difference == pytest.approx(macro.difference)
    with pytest.raises(InputError, match="different lengths"):
        compare(truth, a, b[1:])


@pytest.mark.parametrize(
    ("floors", "told"),
    [
        (["macro=0.7", "accuracy=0.75", "recall:b:c=1"], ""),
        (
            ["macro=0.8", "recall:Fraud=0.6"],
            "Failed: macro is 0.733333, under 0.8.\nFailed: recall:Fraud is 0.5, under",
        ),
    ],
)
def test_fail_under(workspace, floors, told):
    path = workspace.write("p.csv", "true,pred\nfraud,fraud\nfraud,b:c\nb:c,b:c\nb:c,b:c\n")
    done = call("score", path, *(f"--fail-under={floor}" for floor in floors))
    assert (done.exit_code, done.stderr[: len(told) or None]) == (int(bool(told)), told)
    assert "macro" in done.stdout
    for floor, cause in {
        "recall:frod=0.5": "Did you mean 'fraud'",
        "macro=80": "a fraction",
        "auc=1": "no figure",
    }.items():
        with pytest.raises(InputError, match=cause):
            call("score", path, "--fail-under", floor)
