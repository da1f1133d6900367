import pytest

from evaluators import InputError
from evaluators.config.load import load_project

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
