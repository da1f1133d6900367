"""An input gives the right figure, or a message whose advice gives it, through every interface."""

import bz2
import io
import re
import shlex
import sqlite3
import zipfile
from typing import NamedTuple

import duckdb
import pandas as pd
import pyarrow as pa
import pytest
import yaml
from sklearn.metrics import f1_score

from evaluators import InputError, evaluate
from tests.support import CASES, POOLED, ROOT, Workspace, call, day, make_log, score

pytestmark = pytest.mark.xdist_group("misreadings")
SEVEN_NINTHS = 7 / 9
ROWS = pd.DataFrame({"y_true": list("abcb"), "y_pred": list("accb")})
TEXT = ROWS.to_csv(index=False)


class Case(NamedTuple):
    """`flags` and `settings` say one thing twice. Where there is a `message`, they are its advice."""

    content: object
    f1: float | None
    message: str | None = None
    flags: str = ""
    settings: str = "{}"


def binary(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def zipped(buffer, names=("inner.csv",)):
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in names:
            archive.writestr(name, TEXT)


def workbook(buffer):
    with pd.ExcelWriter(buffer) as book:
        ROWS.to_excel(book, sheet_name="March", index=False)
        ROWS[:1].to_excel(book, sheet_name="April", index=False)


def sqlite():
    with sqlite3.connect(":memory:") as database:
        database.execute("create table log (y_true text)")
        return database.serialize()


MULTILABEL = ("--multilabel", "{task: multilabel}")
REFUNDS = ["Refund"] + ["refund"] * 39 + ["pay", "ship", "login"] * 3
SAID = ["refund"] * 40 + ["pay", "pay", "ship"] * 3
CASE_FILES = {
    "indicator_lists.jsonl": Case(None, 0, "look like lists", *MULTILABEL),
    "object_of_columns.json": Case(None, SEVEN_NINTHS),
    "bool_against_int.csv": Case(None, 2 / 3),
    "default_label_names.csv": Case(
        None,
        2 / 3,
        "nothing in common",
        "--label-map LABEL_0=0 --label-map LABEL_1=1",
        "{label_map: {LABEL_0: 0, LABEL_1: 1}}",
    ),
    "coarse_probabilities.csv": Case(None, None, "look like probabilities"),
    "interval_labels.csv": Case(None, SEVEN_NINTHS),
    "r_row_names.tsv": Case(None, SEVEN_NINTHS, None, "--true obs", "{columns: {true_label: obs}}"),
    "nested_prediction.jsonl": Case(None, None, "Nested fields cannot be read yet"),
    "nested_capture.jsonl": Case(None, None, "Nested fields cannot be read yet"),
    "probabilities_only.csv": Case(
        None, SEVEN_NINTHS, "To take it from 'prob_a'", "--probabilities prob_", "{columns: {probabilities: prob_}}"
    ),
    "refund.csv": Case(
        pd.DataFrame({"y_true": REFUNDS, "y_pred": SAID}),
        f1_score([label.lower() for label in REFUNDS], SAID, average="macro"),
    ),
    "weka.csv": Case(
        "=== Predictions on test data ===\n\n" + TEXT + "1:?,a\n",
        SEVEN_NINTHS,
        "never predicted",
        "--null-value 1:?",
        "{null_values: ['1:?']}",
    ),
    "deciles.csv": Case(pd.DataFrame({"y_true": [0, 1] * 5, "y_pred": range(1, 11)}), None, "look like scores"),
    "pandas.json": Case(ROWS.to_json(), SEVEN_NINTHS),
    "struct.parquet": Case(ROWS.assign(y_pred=[{"label": own} for own in ROWS.y_pred]), None, "Nested fields"),
    "a.feather": Case(binary(ROWS.to_feather), SEVEN_NINTHS),
    "a.orc": Case(binary(ROWS.to_orc), SEVEN_NINTHS),
    "a.csv.zst": Case(pa.compress(TEXT.encode(), "zstd", asbytes=True), SEVEN_NINTHS),
    "a.jsonl.bz2": Case(bz2.compress(ROWS.to_json(orient="records", lines=True).encode()), SEVEN_NINTHS),
    "a.zip": Case(binary(zipped), SEVEN_NINTHS),
    "two.zip": Case(binary(lambda buffer: zipped(buffer, "ab")), None, "zip archive of 2 files"),
    "a.db": Case(sqlite(), None, "is a SQLite database"),
    "a.pkl": Case(binary(ROWS.to_pickle), None, "is a Python pickle"),
    "parquet.csv": Case(binary(ROWS.to_parquet), None, "is a Parquet file"),
    "a.bin": Case(bytes(range(256)), None, "is a binary file"),
    "spark.csv": Case(TEXT.replace("b", r'"27\" monitor"').replace("c", r'"32\""'), SEVEN_NINTHS),
    "backslash.csv": Case(TEXT.replace("b", r'"C:\"').replace("c", '"say ""c"""'), SEVEN_NINTHS),
    "lines.csv": Case(TEXT.replace("b", '"x\n,\ny"').replace("c", '"x\n\ny"') + ",,,\n", SEVEN_NINTHS),
    "positives.csv": Case(
        "y_true,y_pred\n1,1\n,1\n,0\n,0\n",
        (2 / 3 + 4 / 5) / 2,
        "always '1'",
        "--unlabeled 0",
        "{unlabeled: {means: 0}}",
    ),
    "latin.csv": Case(
        TEXT.replace("b", "é").encode("cp1252"), SEVEN_NINTHS, "not UTF-8", "--encoding cp1252", "{encoding: cp1252}"
    ),
    "wide.csv": Case(
        TEXT.encode("utf-16-le"), SEVEN_NINTHS, "NUL bytes", "--encoding utf-16-le", "{encoding: utf-16-le}"
    ),
    "sheets.xlsx": Case(binary(workbook), SEVEN_NINTHS, "data on the sheets", "--sheet March", "{sheet: March}"),
    "no_label.csv": Case(TEXT + "NA,a\n", SEVEN_NINTHS, "never predicted", "--null-value NA", "{null_values: [NA]}"),
    "a_class.csv": Case(TEXT + "NA,a\n", 1 / 2, "never predicted", "--null-value ''", "{null_values: []}"),
    "unnamed.csv": Case(
        TEXT.replace("y_pred", "guess"),
        SEVEN_NINTHS,
        "no column for predicted_label",
        "--pred guess",
        "{columns: {predicted_label: guess}}",
    ),
    "several.csv": Case(
        ROWS.assign(pred="a"), SEVEN_NINTHS, "several columns", "--pred y_pred", "{columns: {predicted_label: y_pred}}"
    ),
    "thousands.csv": Case(
        ROWS.assign(sample_weight=["1,000", "1000", "1000", "1000"]),
        SEVEN_NINTHS,
        "decimal mark",
        "--decimal .",
        "{decimal: .}",
    ),
}


def path_of(workspace, name):
    """The folder gives every row its day."""
    content = CASE_FILES[name].content
    return workspace.write(f"date={day(0)}/{name}", (CASES / name).read_bytes() if content is None else content)


def assert_advises(case, text):
    assert re.search(case.message, text), text
    for flag in {word for word in shlex.split(case.flags) if word.startswith("--")}:
        assert flag in text
    for setting in yaml.safe_load(case.settings):
        assert setting in text


@pytest.mark.parametrize("name", CASE_FILES)
def test_through_score(workspace, name):
    case, path = CASE_FILES[name], path_of(workspace, name)
    if case.message:
        with pytest.raises(InputError) as refusal:
            score(path)
        assert_advises(case, str(refusal.value))
    if case.f1 is not None:
        assert score(path, *shlex.split(case.flags))["averages"]["macro"]["f1"] == pytest.approx(case.f1)


@pytest.mark.parametrize(
    "name", [name for name, case in CASE_FILES.items() if case.content is None or name == "refund.csv"]
)
def test_through_evaluate(workspace, name):
    case, path = CASE_FILES[name], path_of(workspace, name)
    frame = (
        pd.read_json(path, lines=name.endswith("l"))
        if "json" in name
        else pd.read_table(path, sep="\t" if "tsv" in name else ",")
    )
    if case.f1 is None:
        with pytest.raises(InputError, match=case.message):
            evaluate(frame)
    else:
        assert evaluate(frame, **yaml.safe_load(case.settings)).averages.f1["macro"] == pytest.approx(case.f1)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Each case as it comes, and again with its advice followed."""
    workspace, models = Workspace(tmp_path_factory.mktemp("misreadings")), {}
    for name, case in CASE_FILES.items():
        source = {"predictions": str(path_of(workspace, name).relative_to(workspace.root))}
        models |= {f"{name} as it comes": source} if case.message else {}
        models |= {name: source | yaml.safe_load(case.settings)} if case.f1 is not None else {}
    checked = call("check", "-c", workspace.configure(models).config)
    return workspace, workspace.run(), checked.stdout + checked.stderr


@pytest.mark.parametrize("name", CASE_FILES)
def test_through_check_and_run(project, name):
    (workspace, records, checked), case = project, CASE_FILES[name]
    if case.message:
        model = f"{name} as it comes"
        told = records[model].message or workspace.value(f"select advice from dim_models where model_name = '{model}'")
        assert_advises(case, told)
        assert told in checked
        assert workspace.query(f"from dim_models where model_name = '{model}' and headline_day is not null").empty
    if case.f1 is not None:
        assert f"\n{name}: ok" in f"\n{checked}"
        where = f"model_name = '{name}' and period = 'day' and {POOLED}"
        assert workspace.value(f"select macro_f1 from fct_scorecard where {where}") == pytest.approx(case.f1)


@pytest.mark.parametrize(
    ("content", "first", "message", "flags", "f1"),
    [
        ('y_true,y_pred\n"a,b",a\n', "--multilabel", "--label-separator", "--label-separator ,", 1 / 2),
        ("y_true,y_pred,count\na,a,9\nb,a,1\n", "", "--weight count", "--weight count", 9 / 19),
        ("y_true,y_pred,count\na,a,9\nb,a,1\n", "", "--weight none", "--weight none", 1 / 3),
        ("obs,y_pred\na,a\n", "", "--true COLUMN", "--true obs", 1),
        ("y_true,score\n1,.9\n0,.2\n", "", "--score COLUMN", "--score score", 1),
        ("y_true,score\na,.9\nb,.2\n", "--score score", "--positive", "--positive a", 1),
        ("y_true,score\n1,90\n0,20\n", "--score score", "--threshold", "--threshold 50", 1),
    ],
)
def test_the_advice_that_only_score_gives(workspace, content, first, message, flags, f1):
    path = workspace.write("a.csv", content)
    with pytest.raises(InputError, match=message):
        score(path, *first.split())
    assert score(path, *first.split(), *flags.split())["averages"]["macro"]["f1"] == pytest.approx(f1)


def test_a_regression_is_refused_unless_its_amounts_are_declared_as_classes(workspace):
    path = workspace.write("a.csv", pd.DataFrame({"y_true": range(200), "y_pred": range(3, 203)}))
    with pytest.raises(InputError, match="amounts from a regression.*--reference"):
        score(path)
    assert score(path, "--reference", path)["accuracy"] == 0


def test_tables_in_folders_and_files_are_refused_by_name(workspace):
    for marker, kind in [("_delta_log/00.json", "Delta"), ("metadata/v1.metadata.json", "Iceberg")]:
        workspace.write(f"{kind}/{marker}", "{}")
        workspace.write(f"{kind}/part=1/a.parquet", ROWS)
        for pattern in (kind, f"{kind}/*/*.parquet", "."):
            with pytest.raises(InputError, match=r"is an? (Delta|Iceberg) table"):
                score(workspace.root / pattern)
    with duckdb.connect(workspace.root / "app.duckdb") as database:
        database.execute("create table log as select *, date '2026-03-01' as ts from ROWS".replace("ROWS", '"ROWS"'))
    with pytest.raises(InputError, match=r"a DuckDB database.*\{table: NAME, database: FILE\}"):
        score(workspace.root / "app.duckdb")
    models = {"delta": {"predictions": "Delta"}, "advised": {"predictions": {"table": "log", "database": "app.duckdb"}}}
    assert "is a Delta table" in call("check", "-c", workspace.configure(models).config).stderr
    assert "is a Delta table" in workspace.run()["delta"].message
    assert workspace.value("select macro_f1 from fct_scorecard where period = 'day'") == pytest.approx(SEVEN_NINTHS)


def test_init_takes_files_named_by_uuids_for_one_model(workspace, monkeypatch):
    names = [
        "part-00000-3f2a9c1e-ab12-4cde-8f00-decade123abc-c000",
        "part-00001-beefcafe-0a1b-4c2d-9e3f-0123456789ab-c000",
    ]
    monkeypatch.chdir(workspace.root)
    call("init", *(workspace.write(f"logs/{name}.parquet", make_log(1)) for name in names))
    (model,) = yaml.safe_load(workspace.config.read_text())["models"].values()
    assert model["predictions"] == "logs/part-*.parquet"


def test_every_flag_that_a_message_advises_is_followed_here():
    source = "".join(
        path.read_text("utf-8")
        for folder in ("sources", "labels", "stats", "metrics", "sql", "scoring")
        for path in (ROOT / "evaluators" / folder).glob("*.py")
    )
    followed = (ROOT / "tests/sources/test_misreadings.py").read_text("utf-8")
    # These three advise nothing.
    assert {flag for flag in re.findall(r"--[a-z][a-z-]+", source) if flag not in followed} == {
        f"--{own}" for own in ("all", "format", "vars")
    }
