"""Every average that scikit-learn or hiclass has, on seeded random input."""

import numpy as np
import pandas as pd
import pytest
from hiclass import metrics as hiclass
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.spatial.distance import jensenshannon
from scipy.stats import chi2_contingency
from sklearn import metrics as sklearn
from sklearn.preprocessing import MultiLabelBinarizer

from evaluators import evaluate
from evaluators.stats.drift import drift
from tests.support import PUBLIC_DATA, needs_public_data

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
ZERO_DIVISION = {0: 0, 1: 1, "exclude": np.nan}
REFERENCE = ["a", "b", "c", "z"]
labels = st.sampled_from("abcde")
weights = st.sampled_from([0, 0.25, 1, 1, 3.5])
settings = {"zero_division": st.sampled_from(list(ZERO_DIVISION)), "is_weighted": st.booleans()}


def close(expected):
    return pytest.approx(np.array(expected, dtype=float), abs=1e-12, nan_ok=True)


def scores(frame, name):
    return np.array(frame.loc[name, ["precision", "recall", "f1"]], dtype=float)


@pytest.mark.parametrize("class_set", ["observed", "true", "reference"])
@given(rows=st.lists(st.tuples(labels, labels, weights), min_size=1, max_size=40), **settings)
def test_single_label_equals_sklearn(class_set, rows, zero_division, is_weighted):
    truth, said, weight = map(list, zip(*rows, strict=True))
    weight = weight if is_weighted else None
    assume(weight is None or sum(weight))
    result = evaluate(
        y_true=truth,
        y_pred=said,
        sample_weight=weight,
        class_set=class_set,
        zero_division=zero_division,
        reference=REFERENCE,
    )
    chosen = {"observed": None, "true": sorted(set(truth)), "reference": REFERENCE}[class_set]
    options = {"sample_weight": weight, "zero_division": ZERO_DIVISION[zero_division], "labels": chosen}
    for average in ("macro", "micro", "weighted"):
        expected = sklearn.precision_recall_fscore_support(truth, said, average=average, **options)[:3]
        assert scores(result.averages, average) == close(expected)

    classes, options = result.classes, {"sample_weight": weight, "labels": list(result.classes.index)}
    expected = sklearn.precision_recall_fscore_support(truth, said, zero_division=np.nan, **options)
    assert close(expected) == classes[["precision", "recall", "f1", "support"]].to_numpy(float).T
    counts = sklearn.multilabel_confusion_matrix(truth, said, **options).reshape(-1, 4)
    assert classes[["tn", "fp", "fn", "tp"]].to_numpy() == close(counts)
    assert classes["specificity"].to_numpy(float) == close(counts[:, 0] / counts[:, :2].sum(axis=1))
    assert result.accuracy == close(sklearn.accuracy_score(truth, said, sample_weight=weight))
    assert result.balanced_accuracy == close(sklearn.balanced_accuracy_score(truth, said, sample_weight=weight))
    assert (result.mcc or 0) == close(sklearn.matthews_corrcoef(truth, said, sample_weight=weight))
    kappa = np.nan if result.cohen_kappa is None else result.cohen_kappa
    assert kappa == close(sklearn.cohen_kappa_score(truth, said, sample_weight=weight))


@pytest.mark.parametrize("class_set", ["observed", "true", "reference"])
@given(rows=st.lists(st.tuples(st.sets(labels), st.sets(labels), weights), min_size=1, max_size=20), **settings)
def test_multi_label_equals_sklearn(class_set, rows, zero_division, is_weighted):
    truth, said, weight = map(list, zip(*rows, strict=True))
    weight = weight if is_weighted else None
    assume(any(truth) and (weight is None or all(weight)))
    result = evaluate(
        y_true=truth,
        y_pred=said,
        sample_weight=weight,
        multilabel=True,
        class_set=class_set,
        zero_division=zero_division,
        reference=REFERENCE,
    )
    every = list("abcdez")
    matrices = [MultiLabelBinarizer(classes=every).fit_transform(sets) for sets in (truth, said)]
    chosen = {"observed": set().union(*truth, *said), "true": set().union(*truth), "reference": REFERENCE}[class_set]
    options = {"sample_weight": weight, "zero_division": ZERO_DIVISION[zero_division]}
    for average in ("macro", "micro", "weighted", "samples"):
        columns = None if average == "samples" else sorted(map(every.index, chosen))
        expected = sklearn.precision_recall_fscore_support(*matrices, average=average, labels=columns, **options)[:3]
        assert scores(result.averages, average) == close(expected)
    assert result.accuracy == close(sklearn.accuracy_score(*matrices, sample_weight=weight))


@pytest.mark.parametrize("form", [np.asarray, csr_array, pd.DataFrame])
def test_indicator_matrices_equal_sklearn_even_with_an_empty_column(form):
    truth, said = np.random.default_rng(0).integers(2, size=(2, 30, 4)) * [1, 1, 1, 0]
    result = evaluate(y_true=form(truth), y_pred=form(said), multilabel=True)
    for average in ("macro", "micro", "weighted", "samples"):
        assert result.averages.f1[average] == close(sklearn.f1_score(truth, said, average=average, zero_division=0))


paths = st.sampled_from(["a", "a/x", "a/x/other", "a/y/other", "b/x/other", "b/z", "c"])


@given(st.lists(st.tuples(paths, paths), min_size=1, max_size=30))
def test_ancestor_set_scores_equal_hiclass(rows):
    truth, said = map(list, zip(*rows, strict=True))
    result = evaluate(y_true=truth, y_pred=said, taxonomy={"separator": "/"})

    def levels(column):  # hiclass takes nodes by name, so each gets its whole path
        steps = [label.split("/") for label in column]
        return np.array([["/".join(s[: k + 1]) if k < len(s) else "" for k in range(3)] for s in steps])

    precision, recall = (metric(levels(truth), levels(said)) for metric in (hiclass.precision, hiclass.recall))
    f1 = hiclass.f1(levels(truth), levels(said)) if precision + recall else 0
    assert scores(result.averages, "ancestor_set") == close([precision, recall, f1])


@given(st.lists(st.tuples(st.integers(200, 900), st.integers(200, 900)), min_size=2, max_size=8))
def test_drift_equals_scipy(counts):
    live, reference = np.array(counts, dtype=float).T
    found = drift((live / live.sum())[None], np.array([live.sum()]), reference / reference.sum(), reference.sum())
    assert found["js_distance"][0] == pytest.approx(np.nan_to_num(jensenshannon(live, reference, base=2)), abs=1e-7)
    assert found["p_value"][0] == pytest.approx(chi2_contingency([live, reference], correction=False).pvalue)


def test_the_drift_p_value_holds_with_sparse_classes():
    random, shares = np.random.default_rng(0), 1 / np.arange(1, 201) ** 1.5
    p_values = []
    for _ in range(400):
        live, reference = (random.multinomial(rows, shares / shares.sum()) / rows for rows in (80, 2000))
        p_values.append(drift(live[None], np.array([80.0]), reference, 2000)["p_value"][0])
    assert 0.02 < np.mean(np.array(p_values) < 0.05) < 0.08


@pytest.mark.parametrize(("live", "reference"), [([100, 500], [50, 250]), ([7], [3])])
def test_equal_shares_have_no_distance(live, reference):
    found = drift(
        np.array([live]) / sum(live), np.array([float(sum(live))]), np.array(reference) / sum(reference), sum(reference)
    )
    assert {name: values[0] for name, values in found.items()} == {
        "psi": 0,
        "js_distance": 0,
        "total_variation": 0,
        "p_value": 1,
    }


@needs_public_data
def test_audioset():
    result = evaluate(pd.read_parquet(PUBLIC_DATA / "audioset/predictions.parquet"), multilabel=True)
    assert (result.rows["evaluated"], len(result.classes)) == (20_371, 527)
    found = [result.accuracy, *result.averages.f1[["macro", "weighted", "micro"]]]
    assert found == pytest.approx([0.034166, 0.220968, 0.342802, 0.406613], abs=5e-7)
