"""Worked values, and the invariants of the averages that no library has."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from evaluators import evaluate
from evaluators.config.options import Options
from evaluators.labels.reference import Reference
from evaluators.metrics.advice import advise
from evaluators.metrics.dynamic import ClassDay, Pool
from evaluators.metrics.scheme import Scheme
from tests.support import CASES

TREE = {"a": "p", "b": "p", "c": "q", "p": "top", "q": "top", "d": "other"}


def from_matrix(matrix, labels):
    pairs = [
        (t, p)
        for t, row in zip(labels, matrix, strict=True)
        for p, n in zip(labels, row, strict=True)
        for _ in range(n)
    ]
    return pd.DataFrame(pairs, columns=["y_true", "y_pred"])


def test_the_worked_matrix():
    result = evaluate(from_matrix([[4, 1, 1], [6, 2, 2], [3, 0, 6]], ["cat", "fish", "hen"]))
    expected = [[0.547009, 0.511111, 0.465137], [0.48, 0.48, 0.48], [0.580513, 0.48, 0.464130]]
    assert result.averages[["precision", "recall", "f1"]].to_numpy() == pytest.approx(np.array(expected), abs=5e-7)
    assert list(result.classes.loc["cat", ["tp", "fp", "fn", "tn"]]) == [4, 9, 2, 10]


def test_an_always_majority_model_is_not_flattered_and_gets_advice():
    result = evaluate(from_matrix([[95, 0, 0], [3, 0, 0], [2, 0, 0]], "abc"))
    assert result.averages.f1["macro"] == pytest.approx(0.324786, abs=5e-7)
    assert "Watch macro F1" in result.advice
    assert "'b', 'c'" in result.advice
    assert evaluate(from_matrix([[9, 1], [1, 9]], "ab")).advice is None


def test_the_worked_hierarchy():
    result = evaluate(pd.read_csv(CASES / "hierarchy.csv"), taxonomy={"separator": "/"})
    assert list(result.levels.f1) == pytest.approx([0.755556, 0.711111, 0.537500], abs=5e-7)
    assert list(result.averages.f1[["hierarchical", "macro"]]) == pytest.approx([0.698611, 0.466667], abs=5e-7)
    nodes = result.nodes.set_index(["level", "node"])
    assert nodes.parent[3, "food/fruit"] == "food/fruit"
    assert nodes.children_macro_f1[2, "digital/accessories"] == 0.25


def test_multi_label_rows_map_to_their_set_of_ancestors():
    result = evaluate(y_true=[["a", "b"], ["c"]], y_pred=[["b"], ["a", "x"]], multilabel=True, taxonomy=TREE)
    nodes = result.nodes.set_index(["level", "node"])
    assert list(nodes.loc[(2, "p"), ["support", "precision", "recall"]]) == [1, 0.5, 1]
    assert nodes.f1[1, "top"] == 1
    assert result.findings == ["Not in the taxonomy, so each is scored as its own root: 'x'."]


def test_business_weights_votes_losses_and_tiers():
    rows = from_matrix([[1, 1], [0, 2]], "ab").assign(cost=[999, 1000, 5000, 5001])  # F1 is 2/3 and 4/5

    def business(**settings):
        return evaluate(rows, **settings).averages.f1["business"]

    def mean(a, b):
        return pytest.approx((a * 2 / 3 + b * 4 / 5) / (a + b))

    assert business(class_weights={"a": 5}) == mean(5, 1)
    assert business(class_weights={"a": [1, 3, 9], "b": 2}) == mean(3, 2)
    assert business(business_loss="cost") == mean(1999, 10_001)
    tiers = [{"below": 1000, "weight": 1}, {"up_to": 5000, "weight": 2}, {"weight": 3}]
    assert business(business_loss="cost", loss_tiers=tiers) == mean(1 + 2, 2 + 3)


def test_a_new_class_ramps_into_the_pool_and_a_later_reference_completes_it():
    start = date(2026, 1, 1)
    seen = [ClassDay(start + timedelta(number), "new", 8) for number in range(30)]

    def weights(*references):
        pool = Pool(Scheme(Options(), list(references)), seen)
        return [pool.weights(start + timedelta(number)).get("new", 0) for number in (1, 2, 8, 9, 15, 16)]

    first = Reference({"a": 1})
    assert weights(first) == [0, 0.3, 0.3, 0.5, 0.5, 1]
    assert weights(first, Reference({"new": 1}, start=start + timedelta(9))) == [0, 0.3, 0.3, 1, 1, 1]
    assert weights() == [1] * 6


def test_intervals_keep_a_width_and_micro_is_wilsons():
    for said in ("aabb", "bbaa"):
        result = evaluate(y_true=list("aabb"), y_pred=list(said), taxonomy=TREE)
        for frame in (result.averages, result.classes, result.nodes):
            assert (frame.f1_upper - frame.f1_lower > 0.2).all()
            assert frame.is_low_support.all()
    micro = evaluate(from_matrix([[40, 10], [5, 45]], "ab")).averages.loc["micro"]
    assert (micro.f1_lower, micro.f1_upper) == pytest.approx(binomtest(85, 100).proportion_ci(method="wilson"))
    assert not micro.is_low_support


def test_the_delta_method_agrees_with_a_bootstrap():
    matrix = np.array([[3000, 200, 20], [300, 500, 150], [10, 90, 100]])
    draws = np.random.default_rng(0).poisson(matrix, (20_000, 3, 3))
    f1 = 2 * np.einsum("nii->ni", draws) / (draws.sum(axis=1) + draws.sum(axis=2))
    spreads = {"macro": f1.mean(axis=1).std(), "weighted": np.average(f1, axis=1, weights=draws.sum(axis=2)).std()}
    averages = evaluate(from_matrix(matrix, "abc")).averages
    for name, spread in spreads.items():
        assert averages.f1_upper[name] - averages.f1_lower[name] == pytest.approx(2 * 1.96 * spread, rel=0.02)


labels = st.sampled_from("abcd")
tables = st.lists(st.tuples(labels, labels, st.integers(1, 3), st.integers(1, 9)), min_size=1, max_size=25).map(
    lambda rows: pd.DataFrame(rows, columns=["y_true", "y_pred", "times", "cost"])
)


def every_average(rows, rename=str, **settings):
    tree = {rename(child): rename(parent) for child, parent in TREE.items()}
    reference = [rename("a"), rename("b"), rename(min(rows.y_true))]
    rows = rows.assign(y_true=rows.y_true.map(rename), y_pred=rows.y_pred.map(rename))
    averages = evaluate(
        rows, business_loss="cost", taxonomy=tree, reference=reference, min_support=1, **settings
    ).averages
    assert {"business", "hierarchical", "ancestor_set", "dynamic"} <= set(averages.index)
    return averages[["precision", "recall", "f1"]].to_numpy()


@settings(max_examples=8)
@given(tables)
def test_row_order_names_and_repeats_change_nothing(rows):
    expected = pytest.approx(every_average(rows, sample_weight="times"), abs=1e-12)
    assert every_average(rows[::-1], sample_weight="times") == expected
    assert every_average(rows, lambda label: f"{200 - ord(label[0])}'{label}", sample_weight="times") == expected
    assert every_average(rows.loc[rows.index.repeat(rows.times)]) == expected


@pytest.mark.parametrize("noise", [-1e-15, 1e-15])
def test_advice_at_a_limit_does_not_turn_on_rounding(noise):
    classes = [
        {"label": label, "support": size, "f1": 0.5, "is_averaged": True} for label, size in [("a", 9), ("b", 1)]
    ]
    assert advise(0.5, 0.65 + noise, classes) is None
    assert "0.16 above" in advise(0.5, 0.66 + noise, classes)
