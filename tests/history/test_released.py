"""A warehouse that a release wrote opens whole. The release's own code, from git, writes it."""

import os
import re
import subprocess

import numpy as np
import pandas as pd
import pytest

from tests.engines.servers import SMALL_SPARK
from tests.history.stories import Story, cells_of, rows_of
from tests.support import ROOT, assert_same_marts, call, classwatch, day, make_log

RELEASES = {"format 1": "ea1db00"}
# Marts that the release lacks.
SCORE_MARTS = ["fct_probability_metrics", "fct_thresholds", "fct_calibration"]
ESTIMATE_MARTS = ["fct_estimates", "fct_class_estimates", "fct_estimate_record"]
LATER_MARTS = [*SCORE_MARTS, "fct_version_comparisons", "fct_class_examples", *ESTIMATE_MARTS]


@pytest.fixture(params=RELEASES)
def release(request, tmp_path):
    """The environment in which `classwatch` is that release."""
    archive = subprocess.run(["git", "archive", RELEASES[request.param]], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("this copy of the project lacks the git history")
    (folder := tmp_path / "release").mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    # It runs on today's libraries.
    project = folder / "dbt_project/dbt_project.yml"
    project.write_text(re.sub("require-dbt-version.*", "", project.read_text()))
    return {"PYTHONPATH": str(folder)}


def sound(m):
    """Frozen, retained and quarantined days, a ledger, and an incident on the last day."""
    m.use_labels()
    m.settings["ledger_days"] = 7
    days = [make_log([number]) for number in range(8)]
    days[7]["predicted_label"] = "a"
    for number, rows in enumerate(days):
        m.write(f"logs/{number}.csv", rows.drop(columns="true_label"))
    m.write("labels/a.csv", pd.concat(days).iloc[[*range(200), *range(210, 1600)]][["prediction_id", "true_label"]])
    yield
    m.delete("logs/0.csv", "logs/1.csv")
    m.write("logs/resent.csv", days[3][:40].drop(columns="true_label").assign(predicted_label="z"))
    yield
    assert m.volume("status") == ["frozen", "retained", "live", "quarantined"] + ["live"] * 4
    for command in ("report", "digest", "alerts"):  # they read the marts as the release left them
        assert call(command, "-c", m.workspace.config).exit_code == 0
    before = {name: frame[frame.model_name == m.name] for name, frame in m.workspace.marts(without=LATER_MARTS).items()}
    yield
    after = {name: frame[frame.model_name == m.name] for name, frame in m.workspace.marts().items()}
    # All that the changelog announces for such a model: one more check, an MCC of 0 on the day of one answer, and
    # incidents that are judged anew, with one for the quarantined day. Three marts gain columns.
    incidents = [
        marts["fct_incidents"][["incident_id", "severity", "likely_cause"]].values.tolist() for marts in (before, after)
    ]
    assert incidents[1] == [*incidents[0], [f"sound:{day(7)}-data_held_back", "warning", "data_held_back"]]
    before, after = (
        {n: f for n, f in marts.items() if "incident" not in n and n != "fct_alerts"} for marts in (before, after)
    )
    after["fct_data_quality"] = after["fct_data_quality"].query("check_name != 'repeated_rows'")
    added = {
        "dim_models": ["shadow_versions", "positive_label", "estimate_day", "is_audited"],
        "fct_volume": ["is_provisional"],
    }
    for name, columns in (added | {"fct_scorecard": ["binary_f1", "is_provisional"]}).items():
        after[name] = after[name].drop(columns=columns)
    assert [name for name in LATER_MARTS if len(after.pop(name))] == ["fct_class_examples", *ESTIMATE_MARTS[:2]]
    cards = before["fct_scorecard"]
    before["fct_scorecard"] = cards.assign(mcc=cards.mcc.mask(cards.mcc.isna() & cards.accuracy.notna(), 0))
    assert_same_marts(*({name: f.reset_index(drop=True) for name, f in marts.items()} for marts in (after, before)))
    m.write("labels/b.csv", days[1][:10][["prediction_id", "true_label"]])
    m.delete("logs/resent.csv")
    yield
    assert m.cells() == cells_of(pd.concat(days))


def rewritten(m):
    days = m.write_days(range(3))
    m.write("logs/0-evening.csv", evening := rows_of(0, 30, seed=1))
    yield
    m.delete("logs/0-evening.csv", "logs/1.csv", "logs/2.csv")
    for number in (1, 2):
        m.write(f"logs/{number}-again.csv", days[number][20:])
    yield
    assert m.volume("status") == ["frozen"] * 3
    yield
    assert m.volume("status") == ["frozen", "live", "live"]
    assert m.cells() == cells_of(pd.concat([days[0], evening, days[1][20:], days[2][20:]]))


def doubled(m):
    days = m.write_days(range(2)) | m.write_days(range(2), "parquet")
    yield
    m.delete("logs/0.csv")
    yield
    assert (m.volume("status"), m.volume("rows_read")) == (["frozen", "live"], [200, 200])
    yield
    assert m.volume("status") == ["live"] * 2
    assert m.cells() == cells_of(pd.concat(days.values()))


def stuck(m):
    m.write("logs/0.csv", rows_of(0).assign(predicted_label=np.linspace(0.01, 0.99, 100)))
    m.write("logs/1.csv", unclear := rows_of(1).assign(true_label=["null", *rows_of(1).true_label[1:]]))
    days = m.write_days([2, 3])
    yield
    m.delete("logs/0.csv", "logs/1.csv", "logs/2.csv")
    yield
    assert m.volume("status") == []
    yield
    assert m.volume("status") == ["quarantined", "frozen", "live"]
    m.settings["null_values"] = ["null"]
    yield
    assert m.cells() == cells_of(pd.concat([unclear[1:], *days.values()]))


@pytest.mark.full
@pytest.mark.parametrize("engine", ["duckdb", "postgres", "spark"])
def test_a_released_warehouse_opens_whole_and_is_repaired(workspace, release, receiver, request, engine):
    warehouse = request.getfixturevalue("server") if engine == "postgres" else {"engine": engine}
    warehouse |= {"spark": SMALL_SPARK} if engine == "spark" else {}
    # A night on Spark takes minutes, so there the stories end once the warehouse has been opened.
    stories, nights = ([sound, rewritten], 3) if engine == "spark" else ([sound, rewritten, doubled, stuck], 4)
    models = [Story(workspace, story.__name__) for story in stories]
    telling = [story(model) for story, model in zip(stories, models, strict=True)]
    for night in range(nights + 1):
        for story in telling:
            next(story, None)
        if night < nights:
            settings = {model.name: model.settings for model in models}
            workspace.configure(settings, warehouse=warehouse, notify=[{"url_env": "HOOK", "models": ["sound"]}])
            done = classwatch(
                "run", "--through", day(7), cwd=workspace.root, env=os.environ | (release if night < 2 else {})
            )
            assert done.returncode in ((0, 1) if night < 2 else (0,)), done.stderr
            assert ["held back" in told["title"] for told in receiver.received] == [False, True][: 1 + (night >= 2)]
