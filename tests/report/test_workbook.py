"""The workbook's cached values, and what LibreOffice makes of its formulas."""

import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest

from evaluators import evaluate
from evaluators.errors import InputError
from evaluators.report.workbook import MOST_MATRIX_CLASSES, write_evaluation_workbook
from tests.report.hostile import LABELS
from tests.support import make_log

CLASS_COLUMNS = ["tp", "fp", "fn", "tn", "support", "precision", "recall", "f1"]
MANY = ["C", "c", "c*", *(f"class {number}" for number in range(MOST_MATRIX_CLASSES))]


def rows_of(labels, count):
    """Weighted rows. One class is never predicted, one is never true, and one row has no prediction."""
    log = make_log(1, count, labels, sample_weight=[0.5, 1, 2.25])[["true_label", "predicted_label", "sample_weight"]]
    odd = [("unseen", labels[0], 1), (labels[0], "invented", 1), (labels[1], None, 2)]
    return pd.concat([log, pd.DataFrame(odd, columns=log.columns)], ignore_index=True)


def assert_scores(path, result):
    book = openpyxl.load_workbook(path, data_only=True)

    def numbers(cells):
        return [np.nan if value == "n/a" else value for value in cells]

    classes = {row[0]: numbers(row[1:9]) for row in book["Classes"].iter_rows(min_row=5, values_only=True)}
    assert classes.keys() == set(result.classes.index)
    expected = result.classes.loc[list(classes), CLASS_COLUMNS].astype(float)
    np.testing.assert_allclose(list(classes.values()), expected, rtol=0, atol=1e-9)
    averages = {row[0]: numbers(row[1:4]) for row in book["Averages"].iter_rows(5, 7, values_only=True)}
    expected = result.averages.loc[["macro", "micro", "weighted"], ["precision", "recall", "f1"]]
    assert list(averages) == list(expected.index)
    np.testing.assert_allclose(list(averages.values()), expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("labels", [LABELS, MANY], ids=["matrix", "long table"])
def test_cached_values_are_the_kernels_and_labels_are_text(tmp_path, labels):
    result = evaluate(rows_of(labels, 3000))
    write_evaluation_workbook(result, tmp_path / "scores.xlsx")
    assert_scores(tmp_path / "scores.xlsx", result)
    book = openpyxl.load_workbook(tmp_path / "scores.xlsx")
    assert (book["Confusion"]["C4"].value == "Count") == (labels is MANY)
    assert {cell.data_type for row in book["Confusion"].iter_rows() for cell in row} == {"s", "n"}
    assert {cell.data_type for cell in book["Classes"]["A"][4:]} == {"s"}
    assert {cell.data_type for row in book["Classes"].iter_rows(5, min_col=2) for cell in row} == {"f"}
    assert all(sheet.conditional_formatting for sheet in book)


def test_a_path_that_cannot_be_written_gets_one_message(tmp_path):
    with pytest.raises(InputError, match="cannot be written"):
        write_evaluation_workbook(evaluate(y_true=["a", "b"], y_pred=["a", "a"]), tmp_path)
    assert not list(tmp_path.parent.glob(".draft-*"))


def add_mistakes(sheet, truth, predicted, weight):
    if sheet["C4"].value == "Count":
        (cell,) = [row[2] for row in sheet.iter_rows(5) if (row[0].value, row[1].value) == (truth, predicted)]
    else:
        row, column = [cell.value for cell in sheet["A"]].index(truth), [c.value for c in sheet[4]].index(predicted)
        cell = sheet.cell(row + 1, column + 1)
    cell.value += weight


@pytest.mark.full
def test_libreoffice_agrees_with_the_kernel_before_and_after_an_edit(tmp_path, program):
    cases = {
        "plain": (LABELS, {}),
        "long": (MANY, {}),
        "ones": (list("abc"), {"zero_division": 1}),
        "excluded": (list("abc"), {"zero_division": "exclude"}),
        "true": (list("abc"), {"class_set": "true"}),
        "reference": (list("abc"), {"class_set": "reference", "reference": ["a", "b", "absent"]}),
    }
    expected = {}
    # openpyxl saves formulas without their values, so LibreOffice has to work them out.
    for name, (labels, settings) in cases.items():
        rows, path = rows_of(labels, 3000), tmp_path / f"{name}.xlsx"
        expected[name] = evaluate(rows, **settings)
        write_evaluation_workbook(expected[name], path)
        book = openpyxl.load_workbook(path)
        book.save(path)
        mistake = ("unseen", labels[0], 40) if labels is MANY else ("invented", labels[1], 40)
        add_mistakes(book["Confusion"], *mistake)
        book.save(tmp_path / f"{name} edited.xlsx")
        rows.loc[len(rows)] = mistake
        expected[f"{name} edited"] = evaluate(rows, **settings)
    expected["sets"] = evaluate(y_true=[["a", "b"], ["b"], []], y_pred=[["a"], ["b", "c"], []], multilabel=True)
    write_evaluation_workbook(expected["sets"], tmp_path / "sets.xlsx")
    openpyxl.load_workbook(tmp_path / "sets.xlsx").save(tmp_path / "sets.xlsx")

    office = [program("soffice", "libreoffice"), f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"]
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "calculated"]
    subprocess.run([*office, *convert, *tmp_path.glob("*.xlsx")], check=True, capture_output=True, timeout=300)
    for name, result in expected.items():
        assert_scores(tmp_path / "calculated" / f"{name}.xlsx", result)
