import json
import re

import pytest
import yaml
from jsonschema import Draft202012Validator

from evaluators import InputError
from evaluators.config.load import load_project
from evaluators.demo.shop import SETTINGS
from tests.support import ROOT, call, make_log

MODEL = "models:\n  m:\n    predictions: a.csv\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MODEL + "    segmets: [a]", "unknown setting 'models.m.segmets'. Did you mean 'segments'"),
        (MODEL + "    columns: {true_lable: a}", "Did you mean 'true_label'"),
        (MODEL + "    alerts: {rules: {class_drop: {threshold: 5}}}", "write 0.05 for 5%"),
        (MODEL + "    task: binary", "models.m.task: Input should be 'multiclass' or 'multilabel'"),
        (MODEL + "    primary_average: hierarchical", "needs a taxonomy"),
        (MODEL + "    labels: {tabel: x}", "Did you mean 'table'"),
        (MODEL + "timezone: Mars/Olympus", "timezone 'Mars/Olympus' is unknown"),
        (MODEL + "  m: {predictions: b.csv}", "line 4: 'm' appears twice"),
        (MODEL + "notify: [{url_env: 'slack://secret'}]", "not the URL$"),
        ("models:\n  m:\n    predictions: *.csv", "line 3.*quotes"),
        ("models: {m: {segments: [a]}}", "models.m.predictions: is required"),
        ("", "models: is required"),
        ("- a", "key: value"),
    ],
)
def test_a_wrong_setting_is_named(workspace, text, message):
    with pytest.raises(InputError, match=message):
        load_project(workspace.write("classwatch.yml", text))


def test_labels_in_settings_stay_as_typed(workspace):
    text = (
        MODEL + "    label_map: {01: no, 1.10: null}\n    null_values: [null, NA]\n    zero_division: 1\n    labels:\n"
    )
    model = load_project(workspace.write("classwatch.yml", text)).models["m"]
    assert model.label_map == {"01": "no", "1.10": "null"}
    assert (model.null_values, model.zero_division, model.labels) == (["null", "NA"], "1", None)


def schema_errors(text):
    """As an editor reads it: `on` is a word, and a date is text."""
    written = yaml.safe_load(re.sub(r"\b(on|\d{4}-\d\d-\d\d)\b(?![:\w-]*\")", r'"\1"', re.sub(r" #.*", "", text)))
    return list(Draft202012Validator(json.loads(call("schema").stdout)).iter_errors(written))


def test_the_schema_takes_the_manuals_settings_and_those_of_init(tmp_path):
    make_log(1).to_csv(tmp_path / "log.csv", index=False)
    call("init", tmp_path / "log.csv", "-c", tmp_path / "classwatch.yml")
    starter = (tmp_path / "classwatch.yml").read_text()
    assert (tmp_path / starter.splitlines()[0].partition("$schema=")[2]).read_text() == call("schema").stdout
    example = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/settings.md").read_text(), re.DOTALL)[1]
    alerts = re.search(r"```yaml\n(models.*?)```", (ROOT / "docs/alerts.md").read_text(), re.DOTALL)[1]
    loose = "models: {m: {predictions: a, segments: region, zero_division: 1, label_map: {1: 2}, labels: }}"
    for text in (
        starter,
        example,
        alerts.replace("    alerts:", "    predictions: a\n    alerts:"),
        loose,
        SETTINGS.read_text(),
    ):
        assert not schema_errors(text)


@pytest.mark.parametrize(
    "model",
    [
        "{}",
        "{predictions: a, segmants: [b]}",
        "{predictions: a, class_set: all}",
        "{predictions: a, columns: {label: b}}",
        "{predictions: a, alerts: {mute: [{labels: b}]}}",
        "{predictions: a, discovery: {start: 2026-01-01}}",
    ],
)
def test_the_schema_and_the_loader_refuse_the_same_mistakes(workspace, model):
    text = f"models: {{m: {model}}}"
    assert schema_errors(text)
    with pytest.raises(InputError):
        load_project(workspace.write("classwatch.yml", text))
