"""What `evaluate` takes, and what it says when it cannot."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import matthews_corrcoef

from evaluators import InputError, evaluate

COLUMNS = {"Actual": ["x", "x", "y", None], "pred": ["x", "y", "y", "y"]}
PAIR = {"y_true": ["a", "b"], "y_pred": ["a", "a"]}


@pytest.mark.parametrize(
    "frame",
    [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, dict, lambda columns: pd.DataFrame(columns, dtype="category")],
)
def test_any_kind_of_frame(frame):
    result = evaluate(frame(COLUMNS))
    assert result.rows == {"read": 4, "evaluated": 3, "unlabeled": 1, "rejected": 0}
    assert result.averages.f1["macro"] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    "truth",
    [(1, "2", 3.0), np.array([[1], [2], [3]]), iter([1, 2, 3]), pd.Series([1, 2, 3], [9, 8, 7], "Int8"), range(1, 4)],
)
def test_any_kind_of_sequence(truth):
    assert evaluate(y_true=truth, y_pred=np.array([1, 2, 3], np.float32)).accuracy == 1


def test_groups_are_scored_side_by_side():
    result = evaluate(y_true=list("abab"), y_pred=list("abaa"), by=[10, 10, 2, 2], sample_weight=[1, 1, 1, -1])
    assert {name: (g.accuracy, g.rows["rejected"]) for name, g in result.groups.items()} == {"2": (1, 1), "10": (1, 0)}
    assert list(result.groups) == ["2", "10"]
    assert result.findings == ["Rows were rejected: negative weight (1)."]


def test_explainability_from_a_file_or_a_mapping(tmp_path):
    (tmp_path / "scores.csv").write_text("label,score\n1,1\n2,0.25\n")
    for scores in (tmp_path / "scores.csv", {1: 1, 2: 0.25}):
        result = evaluate(y_true=[1, 2], y_pred=[1, 1], explainability=scores)
        assert result.averages.f1["explainable"] == pytest.approx(2 / 3 / 1.25)


@pytest.mark.parametrize(
    ("true", "predicted", "settings", "classes"),
    [
        (["Cat", "c", "cat.", "ｃａｔ"], ["cat", "C", "cat", "cat"], {}, {"cat", "c", "C"}),
        (["cat", "cat"], ["cat", "Cat"], {}, {"cat"}),
        (["Cat", "c"], ["CAT", "C"], {"reference": ["cat", "c", "C"]}, {"cat", "c", "C"}),
        (["Polish", "polish"], ["Polish", "polish"], {}, {"Polish", "polish"}),
        (["Cat", "cat"], ["cat", "cat"], {"label_map": {"Cat": "Cat", "cat": "cat"}}, {"Cat", "cat"}),
        ([0, 1, 1], np.array([0.1, 0.9, 0.8]) > 0.5, {}, {"0", "1"}),
        (["True", "FALSE"], [1, 0], {"labels": [True, False]}, {"true", "false"}),
        ([1, 2, "true"], [1, 2, 2], {}, {"1", "2", "true"}),
    ],
)
def test_which_spellings_are_one_class(true, predicted, settings, classes):
    result = evaluate(true, predicted, **settings)
    assert set(result.classes.label) == classes
    assert result.findings or classes == {"1", "2", "true"}


@pytest.mark.parametrize("size", [1, 200])
@pytest.mark.parametrize(
    ("true", "predicted"), [(["cat", "dog"], ["dog", "cat"]), (["cat", "dog"], ["hen", "hen"]), ([0, 0], [1, 1])]
)
def test_a_model_that_is_merely_always_wrong_scores_0(true, predicted, size):
    result = evaluate(true * size, predicted * size)
    assert (result.accuracy, result.mcc) == (0, matthews_corrcoef(true, predicted))


def test_null_values_and_label_map_resolve_their_stops():
    rows = {"y_true": ["a", "NA"], "y_pred": ["a", "a"]}
    assert evaluate(**rows, null_values=["NA"]).rows["unlabeled"] == 1
    assert evaluate(**rows, null_values=[]).accuracy == 0.5
    assert evaluate(y_true=["no", "yes"] * 50, y_pred=[0, 1] * 50, label_map={0: "no", 1: "yes"}).accuracy == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y_true": [1, 2], "y_pred": [1]}, "different lengths: y_true has 2, y_pred has 1"),
        ({"y_true": [None, None], "y_pred": [1, 2]}, "no labelled rows"),
        ({"y_true": [], "y_pred": []}, "no labelled rows"),
        ({"y_true": [0, 1], "y_pred": [0.2, 0.93]}, "predicted labels look like probabilities"),
        ({"y_true": [0, 1], "y_pred": np.array([[0.8, 0.2], [0.1, 0.9]])}, "probabilities"),
        ({"y_true": [0, 1], "y_pred": [[0.8, 0.2], [0.1, 0.9]]}, "probabilities"),
        ({"y_true": [["a"], ["b"]], "y_pred": [["a"], []]}, "look like lists"),
        ({"y_true": np.eye(2), "y_pred": [0, 1]}, "Take its argmax"),
        ({"y_true": ["a,b"], "y_pred": ["a"], "multilabel": True}, "label_separator"),
        ({"y_true": ["a", "None"], "y_pred": ["a", "a"]}, "null_values"),
        ({"y_true": [1, 0], "y_pred": ["yes", "no"]}, "nothing in common .* label_map"),
        ({"y_true": ["pos", "neg"], "y_pred": ["positive", "negative"]}, "nothing in common"),
        ({"y_true": ["cat", "dog"] * 50, "y_pred": ["chat", "chien"] * 50}, "nothing in common"),
        ({"y_true": [0, 1, 1], "y_pred": [-2.5, 1, 1]}, "probabilities"),
        ({"y_true": ["a"], "y_pred": [{"label": "a"}]}, "objects.*Nested fields"),
        ({"y_true": [["a"]], "y_pred": [{"a": 1, "b": 0}], "multilabel": True}, "an object, not a list"),
        ({"y_true": [[1, 0, 1]], "y_pred": [[1, 0, 1, 0]]}, "different columns"),
        ({"y_true": ["[1, 0, 1]"], "y_pred": ["[1, 0, 1, 0]"], "multilabel": True}, "3 to 4 places"),
        ({"y_true": [0, 1] + [None] * 2098, "y_pred": [0, 1] * 1050}, "2 of 2,100 rows .* too few"),
        ({**PAIR, "taxonomy": {"a": "b", "b": "c", "c": "b"}}, "cycle: b -> c -> b"),
        ({**PAIR, "class_weights": {"aa": 2}}, "'aa', but there is no such class. Did you mean 'a'"),
        ({**PAIR, "class_weights": {"a": -2}}, "zero or more"),
        ({**PAIR, "taxonomy": {"a": "p"}, "level_weights": [1, 1, 1]}, "3 values, but the taxonomy is 2 levels"),
        ({**PAIR, "class_set": "reference"}, "needs a reference"),
        ({**PAIR, "zero_divison": 1}, "Did you mean 'zero_division'"),
        ({**PAIR, "sample_weight": [0, 0]}, "weight of zero"),
        ({"frame": pd.DataFrame({"a": [1], "b": [1]})}, "no column for true_label. Its columns are 'a', 'b'"),
        ({"frame": pd.DataFrame({"gold": [1], "actual": [1], "pred": [1]})}, "several columns that fit true_label"),
        ({"frame": [1, 2]}, "y_true="),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        evaluate(**arguments)


def test_a_result_shows_itself_with_labels_as_text():
    result = evaluate(y_true=["<b>[red]", "猫"], y_pred=["<b>[red]", "\x1b[2J"])
    assert "&lt;b&gt;[red]" in result._repr_html_()
    assert "<b>[red]" in repr(result)
    assert "\x1b" not in repr(result)


def test_threads_do_not_share_results():
    with ThreadPoolExecutor(3) as pool:
        found = pool.map(lambda hits: evaluate(y_true=[1] * 4, y_pred=[1] * hits + [2] * (4 - hits)).accuracy, range(5))
    assert list(found) == [0, 0.25, 0.5, 0.75, 1]


def test_it_imports_no_heavy_framework():
    script = (
        "import sys, evaluators; evaluators.evaluate(y_true=[1], y_pred=[1]); "
        "print({'dbt', 'great_expectations', 'airflow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_result_can_be_pickled():
    result = evaluate(list("abab"), list("abaa"), by=[1, 1, 2, 2])
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.to_dict(), repr(copy), copy._repr_html_()) == (result.to_dict(), repr(result), result._repr_html_())


def test_a_call_that_breaks_the_database_does_not_break_the_next(monkeypatch):
    def break_it(connection, *_):
        connection.execute("create macro sum(x) as error('broken')")
        connection.execute("select sum(1)")

    with monkeypatch.context() as patch, pytest.raises(duckdb.Error):
        patch.setattr(sys.modules["evaluators.scoring.evaluate"], "score_cells", break_it)
        evaluate(**PAIR)
    assert evaluate(**PAIR).accuracy == 0.5


def test_groups_are_named_as_python_shows_them_and_by_their_commonest_spelling():
    months = pd.period_range("2026-01", periods=2, freq="M")
    assert list(evaluate(pd.DataFrame(PAIR | {"month": months}), by="month").groups) == ["2026-01", "2026-02"]
    result = evaluate(list("aaaaa"), list("aaaaa"), by=["North", "North", "north", "EU", "eu"])
    assert {name: group.rows["read"] for name, group in result.groups.items()} == {"EU": 1, "North": 3, "eu": 1}


def test_the_first_argument_is_a_frame_or_the_true_labels():
    frame = pd.DataFrame({"label": ["a", "b"], "guess": ["a", "a"]})
    calls = [(frame, "guess"), (frame, frame.guess), (frame.label, frame.guess), (frame[["label"]], frame[["guess"]])]
    assert [evaluate(*arguments).accuracy for arguments in calls] == [0.5] * 4


@pytest.mark.parametrize(
    ("true", "predicted", "message", "advice"),
    [
        (
            pd.DataFrame(np.eye(2), columns=["a", "b"]),
            pd.DataFrame(np.eye(2), columns=["p", "q"]),
            "labels=",
            {"labels": "xy"},
        ),
        (np.eye(2), [0, 1], "multilabel=True", {"multilabel": True}),
        (["a", "b"], [["a"], ["b", "b"]], "multilabel=True", {"multilabel": True}),
        ([1, None], [1, 0], "unlabeled", {"unlabeled": {"means": 0}}),
    ],
)
def test_following_the_advice_gives_the_right_figure(true, predicted, message, advice):
    with pytest.raises(InputError, match=message):
        evaluate(true, predicted)
    assert evaluate(true, predicted, **advice).accuracy == 1
