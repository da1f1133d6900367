"""The files of a run, and the `report` and `export` commands."""

import csv
import json
import shutil

import duckdb
import openpyxl
import pandas as pd
import pytest
from typer.testing import CliRunner

from evaluators.cli import app
from evaluators.errors import InputError
from evaluators.report import page, page_data
from evaluators.spreadsheet_text import defused
from evaluators.sql.schemas import mart_schemas
from evaluators.warehouse.publish import open_marts
from tests.report.browser import embedded
from tests.report.hostile import LABELS, MODEL, SEGMENT
from tests.support import Workspace, day


@pytest.fixture
def published(odd_project, tmp_path):
    """The settings and the marts alone: no warehouse and no logs."""
    copy = Workspace(tmp_path / "copy")
    shutil.copy(odd_project.config, copy.config)
    copy.write("output/marts.duckdb", (odd_project.root / "output" / "marts.duckdb").read_bytes())
    return copy


def command(project, *arguments):
    return CliRunner().invoke(app, [*arguments, "-c", str(project.config)], catch_exceptions=False)


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_review_queue_spreads_details_and_holds_no_formula(odd_project):
    rows = read_csv(odd_project.root / "output" / "review_queue.csv")
    queue = odd_project.query("from fct_review_queue order by model_name, position")
    assert len(rows) == len(queue) == 100
    assert [row["log.label"] for row in rows] == [defused(json.loads(text)["label"]) for text in queue["details"]]
    assert {row[f"'{SEGMENT}"] for row in rows} == {"'=1+1", LABELS[3]}
    assert {row["label"] for row in rows} == {LABELS[0]}


def test_each_class_has_examples_of_its_own_misses(odd_project):
    examples = odd_project.query("from fct_class_examples")
    assert set(examples.label) == set(LABELS)
    assert examples.groupby("label").position.apply(sorted).tolist() == [[1, 2, 3, 4, 5]] * len(LABELS)
    logged = pd.read_parquet(odd_project.root / "hostile/log.parquet").set_index("prediction_id")
    logged = logged.loc[examples.prediction_id.astype(int)]
    assert list(logged.true_label) == list(examples.label)
    assert list(logged.predicted_label) == list(examples.predicted_label)
    assert (logged.true_label != logged.predicted_label).all()


def test_report_needs_only_the_marts_and_escapes_labels(published):
    result = command(published, "report")
    report = published.root / "output" / "report.html"
    assert result.stdout.strip() == str(report)
    assert list(embedded(report)) == ["broken", MODEL, "fresh"]
    text = report.read_text(encoding="utf-8")
    assert not [label for label in [*LABELS, SEGMENT] if "<" in label and label in text]
    assert {path.name for path in report.parent.iterdir()} == {"marts.duckdb", "report.html", "review_queue.csv"}


def test_slices_over_the_size_budget_are_left_out_but_never_the_whole_model(published, monkeypatch):
    monkeypatch.setattr(page_data, "MOST_SLICE_BYTES", 0)
    with open_marts(published.root / "output" / "marts.duckdb") as marts:
        page.write_report(marts, published.root / "small.html")
    keys = [view["key"] for view in embedded(published.root / "small.html")[MODEL]["views"]]
    assert [(key["model_version"], key["segment_name"], key["slice_count"]) for key in keys] == [("*", "*", 9)] * 3


def test_parquet_export_equals_the_marts(published):
    command(published, "export")
    for name in mart_schemas():
        exported = f"from '{published.root}/output/export/{name}.parquet' order by all"
        pd.testing.assert_frame_equal(published.query(exported), published.query(f"from {name} order by all"))


def test_csv_export_defuses_text_and_keeps_numbers(published, tmp_path):
    command(published, "export", "--format", "csv", "--model", MODEL, "--to", str(tmp_path / "it's here"))
    rows = read_csv(tmp_path / "it's here" / "fct_class_metrics.csv")
    assert {row["label"] for row in rows} == set(map(defused, LABELS)) >= {"'=1+1", "'@SUM(A1)", "-1", "01"}
    assert min(float(row["f1_minus_micro"]) for row in rows) < 0
    assert {row["model_name"] for row in read_csv(tmp_path / "it's here" / "dim_models.csv")} == {MODEL}


def test_workbook_export_pools_the_chosen_window(published):
    choice = ["--period", "7d", "--through", str(day(10)), "--version", LABELS[1]]
    result = command(published, "export", "--format", "xlsx", *choice)
    assert "fresh" in result.stderr
    book = openpyxl.load_workbook(result.stdout.strip(), data_only=True)
    card = published.query(
        f"from fct_scorecard where model_version = '{LABELS[1]}' and segment_name = '*' "
        f"and period = '7d' and period_end = '{day(10)}'"
    ).iloc[0]
    assert sum(map(sum, book["Confusion"].iter_rows(5, min_col=2, values_only=True))) == card["rows_evaluated"]
    assert book["Averages"]["D5"].value == pytest.approx(card["macro_f1"], abs=1e-12)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--period", "day"], "add --format xlsx"),
        (["--format", "xlsx", "--segment", "eu"], "joined by '='"),
        (["--format", "xlsx", "--model", "fresh"], "no labelled rows yet"),
        (["--format", "xlsx", "--model", MODEL, "--version", "v9"], "no class scores for m, version v9"),
        (["--model", "frsh"], "Did you mean 'fresh'"),
    ],
)
def test_a_wrong_export_gets_one_message_and_writes_nothing(published, arguments, message):
    with pytest.raises(InputError, match=message):
        command(published, "export", *arguments)
    assert not (published.root / "output" / "export").exists()


def test_unusable_marts_get_one_message_and_the_old_report_stays(published):
    marts, report = published.root / "output" / "marts.duckdb", published.write("output/report.html", "old")
    with duckdb.connect(marts) as connection:
        connection.execute("drop table dim_classes")
    with pytest.raises(InputError, match="another version"):
        command(published, "report")
    marts.write_text("not a database")
    with pytest.raises(InputError, match="damaged"):
        command(published, "report")
    marts.unlink()
    with pytest.raises(InputError, match="does not exist yet"):
        command(published, "report")
    assert report.read_text() == "old"
