"""Files as people save them give the clean file's result, or a message that names the cause."""

import gzip
from datetime import date, datetime

import pandas as pd
import pytest

from evaluators import InputError
from evaluators.config.load import load_project
from evaluators.ingest.inputs import open_log
from evaluators.state.run import Run
from evaluators.warehouse.engines.connect import connect
from tests.support import CASES, score

CLEAN = "true_label,predicted_label,w\n01,01,1.5\n1,01,2\nné,né,1\n"
EXPECTED = {"01": (1.5, 2, 0), "1": (0, 0, 2), "né": (1, 0, 0)}


def counts(result):
    return {row["label"]: (row["tp"], row["fp"], row["fn"]) for row in result["classes"]}


@pytest.mark.parametrize(
    ("file", "flags", "rows", "f1"),
    [
        ("pandas_index.csv", [], 4, {"macro": 0.777778}),
        ("spreadsheet_export.csv", ["--weight", "Weight"], 3, {"macro": 0.494949}),
        ("title_rows.csv", [], 3, {"macro": 0.666667}),
        ("printed_lists.csv", ["--multilabel"], 2, {"macro": 0.666667, "samples": 0.5}),
        ("hierarchy.csv", ["--path-separator", "/"], 12, {"hierarchical": 0.698611}),
    ],
)
def test_the_case_files(file, flags, rows, f1):
    result = score(CASES / file, *flags)
    assert result["rows"]["read"] == rows
    assert {name: result["averages"][name]["f1"] for name in f1} == pytest.approx(f1, abs=5e-7)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tabs.tsv", CLEAN.replace(",", "\t")),
        ("pipes.txt", CLEAN.replace(",", "|")),
        ("decimal commas.csv", CLEAN.replace(",", ";").replace(".", ",")),
        ("excel.csv", "\ufeffsep=,\r\n" + CLEAN.replace("\n", "\r\n")),
        ("mac.csv", CLEAN.replace("\n", "\r")),
        ("mixed ends.csv", CLEAN.replace("\n", "\r\n", 2)),
        ("HEADER.CSV", CLEAN.replace("true_label,predicted_label,w", " True Label , predictedLabel , W ")),
        (
            "unseen.jsonl",
            '{"w": 1.5, "y_true": "01\\u0000", "y_pred": "01"}\n{"y_true": "\\u001b[31m1\\u001b[0m", '
            '"y_pred": "01", "w": 2}\n{"y_true": "né", "y_pred": "né", "w": 1}',
        ),
        ("spaces.csv", CLEAN.replace(",", ", ")),
        ("titled.csv", 'Results, "March\n,,\n\n' + CLEAN + ",\n  \n\n"),
        ("joined.csv", CLEAN.replace("né,né", "true_label,predicted_label,w\nné,né")),
        ("it's [1]*.csv", CLEAN),
        ("zipped.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)),
        (
            "types.jsonl",
            '\ufeff{"w": 1.5, "y_true": "01", "y_pred": "01"}\r\n\n'
            '{"y_true": 1, "y_pred": "01", "w": "2"}\n{"y_true": "n\\u00e9", "y_pred": "né", "w": 1}',
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_variants_give_the_clean_result(workspace, name, content):
    assert counts(score(workspace.write(name, content), "--weight", "w")) == EXPECTED


def test_a_workbook_with_a_title_and_a_sheet_of_notes(tmp_path):
    rows = pd.DataFrame({"Actual": ["01", 1, "né"], "Predicted": ["01", "01", "né"], "w": [1.5, 2, 1]})
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"notes": ["none"]}).to_excel(book, sheet_name="Notes")
        rows.to_excel(book, sheet_name="March", startrow=2)
    assert counts(score(tmp_path / "book.xlsx", "--weight", "w")) == EXPECTED


def test_other_encodings_must_be_named(workspace):
    path = workspace.write("old.csv", CLEAN.encode("cp1252"))
    with pytest.raises(InputError, match="old.csv is not UTF-8 text.*--encoding"):
        score(path)
    assert counts(score(path, "--weight", "w", "--encoding", "cp1252")) == EXPECTED


@pytest.mark.parametrize(
    "cell",
    ['["a", "b c"]', "['b c', 'a']", "['a' 'b c']", "('a', 'b c')", "{'a', 'b c'}", '{a,"b c"}', "a| b c", "a;b c;a"],
)
def test_a_set_of_labels_however_it_is_printed(workspace, cell):
    path = workspace.write("sets.csv", pd.DataFrame({"y_true": [cell, "[]", ""], "y_pred": ['["a"]', "", "a"]}))
    result = score(path, "--multilabel")
    assert counts(result) == {"a": (1, 0, 0), "b c": (0, 0, 1)}
    assert (result["rows"]["evaluated"], result["accuracy"]) == (2, 0.5)


@pytest.mark.parametrize(
    ("name", "content", "flags", "message"),
    [
        ("a.csv", "", [], "a.csv is empty"),
        ("a.csv", "y_true,y_pred\n", [], "no labelled rows"),
        ("a.csv", "y_true,y_pred\na,b\nc,d,e\n", [], "a.csv, line 3: more values"),
        ("a.csv", 'y_true,y_pred,w\na,a,"1,234"\n', ["--weight", "w"], "column 'w': in 1,234 .* decimal"),
        ("a.csv", "y_true;y_pred;w\na;a;1.234\n", ["--weight", "w"], "column 'w': in 1.234 .* decimal"),
        ("a.csv", "y_true,y_pred\na,a\n", ["--by", "fold"], "no column 'fold'. Its columns are 'y_true', 'y_pred'"),
        ("a.csv", "y_true,y_pred,y_pred\na,a,b\n", [], "several columns that fit predicted_label"),
        ("a.csv", "gold,pred\n\"['a']\",\"['a']\"\n", [], "look like lists.*--multilabel"),
        ("a.jsonl", '{"y_true": 1, "y_pred": 1}\n{"y_true": ', [], "a.jsonl cannot be read"),
        ("a.parquet", "not parquet", [], "a.parquet cannot be read"),
        ("a.xlsx", "not a workbook", [], "a.xlsx cannot be read"),
        ("a.csv.gz", "not zipped", [], "a.csv.gz cannot be read"),
    ],
)
def test_what_cannot_be_read_is_named(workspace, name, content, flags, message):
    with pytest.raises(InputError, match=message):
        score(workspace.write(name, content), *flags)


def test_hand_typed_side_files_and_look_alikes(workspace):
    log = workspace.write("a.csv", "y_true,y_pred,region\nlog\u00a0in,log in,eu\npay,pay,EU\n")
    train = workspace.write("train.csv", "label,count\nlog in,３\npay,1\nTotal,4\n")
    tree = workspace.write("tree.csv", "label,parent\nlog in,App\npay,app\napp,\n")
    result = score(log, "--reference", train, "--taxonomy", tree, "--by", "region")
    assert counts(result) == {"log in": (1, 0, 0), "pay": (1, 0, 0)}
    assert result["taxonomy"]["levels"][0]["node_count"] == 1
    assert result["findings"] == ["Values of 'region' that differ only in case or form are kept apart: 'EU / eu'."]


def test_a_taxonomy_with_two_parents_is_refused_by_name(workspace):
    tree = workspace.write("tree.csv", "Label;Parent\nother;men\nother;food\n")
    with pytest.raises(InputError, match="tree.csv: 'other' has two parents in the taxonomy: 'men', 'food'"):
        score(workspace.write("a.csv", CLEAN), "--taxonomy", tree)


def read_log(workspace, columns, zone="UTC", **settings):
    project = load_project(workspace.configure({"m": {"predictions": "logs", **settings}}, timezone=zone).config)
    log = open_log(Run(project, connect(project, read_only=True), workspace.root), project.models["m"])
    with log.source.errors():
        return [
            tuple(row.values())
            for t in log.tables(log.source.signatures())
            for row in t.run(f"select {columns} from {t.sql}")
        ]


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-25 07:30",
        "2026-03-25T07:30:00.000",
        "2026-03-24T20:30Z",
        "2026-03-24T20:30:00Z",
        "2026-03-24 20:30:00 UTC",
        "2026-03-24T15:30:00-05:00",
        "2026-03-25 02:00:00 +0530",
        "2026/03/25 07:30",
        "25/03/2026 07:30",
        "3/25/26 7:30 AM",
        "25.03.2026 07:30:00",
        "25-03-2026 07:30",
        "25 Mar 2026 07:30",
        "March 25, 2026 7:30 AM",
        "1774384200",
        "1774384200000",
        "1774384200.0",
        "46106.3125",
        "20260325073000",
        "2026-03-25 7:30:00 AM",
        "2026-03-24 15:30:00 -0500",
        "2026-03-24 21:30:00 Europe/Paris",
        " 2026-03-25 07:30:00,000 ",
    ],
)
def test_times_however_they_are_spelled(workspace, written):
    workspace.write("logs/a.csv", pd.DataFrame({"timestamp": [written], "pred": ["a"]}))
    assert read_log(workspace, "predicted_at", "Australia/Sydney") == [(datetime(2026, 3, 25, 7, 30),)]


def test_what_follows_the_clock_is_never_ignored(workspace):
    workspace.write("logs/a.csv", "ts,pred\n2026-03-25 7:30:00 PM,a\n2026-03-25 7:30:00 IST,a\n")
    assert read_log(workspace, "predicted_at") == [(datetime(2026, 3, 25, 19, 30),), (None,)]


def test_an_ambiguous_date_needs_date_order(workspace):
    workspace.write("logs/a.csv", "date,pred\n03/04/2026,a\n")
    with pytest.raises(InputError, match="a.csv, column 'date': 03/04/2026 .* date_order"):
        read_log(workspace, "day")
    assert read_log(workspace, "day", date_order="day_first") == [(date(2026, 4, 3),)]
    assert read_log(workspace, "day", date_order="month_first") == [(date(2026, 3, 4),)]


def test_day_files_may_differ_in_format_types_and_order(workspace):
    when = pd.Timestamp("2026-03-01 12:00")
    workspace.write("logs/region=eu/a.parquet", pd.DataFrame({"id": [12], "ts": [when], "pred": [3]}))
    workspace.write("logs/region=eu/b.parquet", pd.DataFrame({"pred": ["3"], "ts": [when.timestamp()], "id": [12.0]}))
    workspace.write("logs/region=eu/date=2026-03-01/c.csv", "PRED,ID\n3,12.0\n")
    workspace.write("logs/region=us/d.csv", "pred,id,ts\n4,13,2026-03-01\n")
    workspace.write("logs/_SUCCESS", "")
    rows = read_log(workspace, "prediction_id, day, predicted_label", filter={"region": "eu"})
    assert rows == [("12", date(2026, 3, 1), "3")] * 3
