"""The commands, as a user meets them."""

import csv
import io
import os
import re
import tomllib

import numpy as np
import pandas as pd
import pytest

from evaluators import InputError
from tests.report.browser import all_text
from tests.support import CASES, ROOT, call, classwatch, make_log


def test_the_demo_finds_and_explains_its_three_incidents(demo):
    found = demo.query("from fct_incidents where severity <> 'info' order by model_name")
    assert found[["model_name", "likely_cause", "label"]].values.tolist() == [
        ["products", "class_degradation", "cable"],
        ["returns", "class_mix_shift", "arrived_late"],
        ["tickets", "label_set_change", "gift_card"],
    ]
    assert found.closed_on.isna().all()
    assert found.worsened_on.isna().all()  # each is one step, which people hear of once
    assert list(found.severity) == ["critical", "warning", "critical"]
    assert "`cable`, now taken for `charger`, mostly in region apac" in found.message[0]


def test_the_demo_never_writes_over_other_files(workspace):
    workspace.write("classwatch.yml", "mine")
    with pytest.raises(InputError, match="is not empty"):
        call("demo", workspace.root)


def test_bad_input_blocks_its_own_model_and_names_the_cause(workspace):
    log = make_log(1)
    files = {
        "good.csv": log,
        "column.csv": log.drop(columns="predicted_label"),
        "empty.csv": log[:0],
        "times.csv": log.assign(predicted_at="noon"),
        "ids.csv": log.assign(predicted_label=log.predicted_label.map(ord)),
        "torn.parquet": "PAR1",
    }
    for name, content in files.items():
        workspace.write(name, content)
    models = {name: {"predictions": name} for name in [*files, "absent/*.csv"]}
    models |= {
        "segment": {"predictions": "good.csv", "segments": ["region"]},
        "table": {"predictions": {"table": "nope"}},
    }
    done = call("run", "-c", workspace.configure(models).config)
    assert done.exit_code == 1
    assert re.search(r"macro +micro +weighted +weakest class", done.stdout)
    expected = {
        "column.csv": "no column for predicted_label. Its columns are 'prediction_id', 'predicted_at', 'true_label'",
        "empty.csv": "empty.csv has no rows",
        "times.csv": "no row has a usable time ('noon'",
        "ids.csv": "label_map",
        "torn.parquet": "torn.parquet cannot be read",
        "absent/*.csv": "No file matches 'absent/*.csv'",
        "segment": "no column 'region'",
        "table": "The table nope cannot be read",
    }
    failed = (
        workspace.query("from fct_data_quality where severity = 'critical' and not passed")
        .set_index("model_name")
        .message
    )
    assert set(failed.index) == expected.keys()
    checked = call("check", "-c", workspace.config)
    assert checked.exit_code == 2
    for name, message in expected.items():
        assert message in failed[name]
        assert failed[name] in done.stderr
        assert message in checked.stderr
    assert set(workspace.query("from fct_scorecard").model_name) == {"good.csv"}


@pytest.mark.parametrize("arguments", [["run"], ["run", "-c", "other.yml"], ["score", "nothing.csv"]])
def test_a_mistake_gets_one_line_and_exit_status_2(workspace, arguments):
    done = classwatch(*arguments, cwd=workspace.configure().root)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert done.stderr.startswith("Error: ")


def test_init_fits_the_logs_and_check_writes_nothing(workspace, monkeypatch):
    log = make_log(2, region=["eu", "us"])
    log["true_label"] = log["predicted_label"] = [[label] for label in log.true_label]
    workspace.write_days(log, "logs/tags_v2")
    monkeypatch.chdir(workspace.root)
    call("init", *workspace.root.glob("logs/*/*"))
    settings = workspace.config.read_text()
    for line in ['predictions: "logs/tags_v2/*.parquet"', "task: multilabel", '# segments: ["region"]']:
        assert line in settings
    before = sorted(workspace.root.rglob("*"))
    done = call("check")
    assert done.exit_code == 0
    assert "400 rows in 2 files, 2026-03-01 to 2026-03-02" in done.stdout
    assert sorted(workspace.root.rglob("*")) == before
    with pytest.raises(InputError, match="exists already"):
        call("init", "logs")


def test_the_table_puts_the_weakest_first_and_sums_up_the_rest(workspace):
    truth = np.repeat([f"类{number}" for number in range(1000)], 2)
    rows = pd.DataFrame({"y_true": truth, "y_pred": np.where(truth == "类777", "类0", truth), "fold": [1, 2] * 1000})
    lines = call("score", workspace.write("big.csv", rows), "--by", "fold").stdout.splitlines()
    first = next(place for place, line in enumerate(lines) if line.startswith("class, weakest first")) + 2
    assert [line.split()[0] for line in lines[first : first + 2]] == ["类777", "类0"]
    assert len(lines) < 55
    assert any(line.startswith("975 more classes") for line in lines)


def test_csv_output_keeps_labels_as_text(workspace):
    path = workspace.write("a.csv", "y_true,y_pred\n=1+1,=1+1\n-1,-1\n")
    rows = list(csv.DictReader(io.StringIO(call("score", path, "--format", "csv").stdout)))
    assert [row["label"] for row in rows] == ["macro", "micro", "weighted", "-1", "'=1+1"]


def test_score_writes_a_page_and_a_workbook_but_never_over_its_input(workspace):
    page, book = workspace.root / "page.html", workspace.root / "book.xlsx"
    call("score", CASES / "title_rows.csv", "--html", page, "--xlsx", book)
    assert "refund" in all_text(page)
    assert book.stat().st_size
    with pytest.raises(InputError, match="is the file being scored"):
        call("score", book, "--xlsx", book)


def test_the_docs_name_every_command_and_flag():
    docs = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    commands = re.findall(r"^  (\w+) ", call("--help").stdout.partition("Commands:")[2], re.MULTILINE)
    assert len(commands) > 8
    for command in commands:
        assert f"classwatch {command}" in docs
        flags = set(re.findall(r"--[a-z-]+", call(command, "--help").stdout)) - {"--help"}
        assert not {flag for flag in flags if flag not in docs}


def test_a_night_with_nothing_new_loads_no_heavy_library(workspace):
    workspace.write_days(make_log(2))
    workspace.configure().run()
    done = classwatch("run", cwd=workspace.root, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))
    assert "duckdb" in loaded
    assert not loaded & {"numpy", "pandas", "scipy", "dbt", "great_expectations"}


def test_version_short_help_and_completion():
    released = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert call("--version").stdout == f"classwatch {released}\n"
    assert call("run", "-h").stdout == call("run", "--help").stdout
    typing = {"_CLASSWATCH_COMPLETE": "complete_bash", "COMP_WORDS": "classwatch run --fa", "COMP_CWORD": "2"}
    assert classwatch(env=os.environ | typing).stdout.split() == ["--fail-on"]


def test_labels_and_paths_print_whatever_the_locale(tmp_path):
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = classwatch("score", CASES / "spreadsheet_export.csv", "--format", "csv", env=ascii_only)
    assert done.returncode == 0, done.stderr
    assert {row["label"] for row in csv.DictReader(io.StringIO(done.stdout)) if row["kind"] == "class"} == {"猫", "鱼"}

    make_log(1, 50).to_csv(tmp_path / "log.csv", index=False)
    done = classwatch("init", "log.csv", "-c", "é.yml", cwd=tmp_path, env=ascii_only)
    assert done.returncode == 0, done.stderr
    assert "é.yml" in done.stdout
