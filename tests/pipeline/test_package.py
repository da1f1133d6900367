"""The dbt project alone, as a package in someone else's project."""

import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from evaluators.config.load import load_project
from evaluators.warehouse.engines.connect import connect
from tests.support import ROOT, day, make_log, sklearn_scores

# The project has names that the package has too, and a rule that would put all models in one schema.
THEIRS = {
    "models/stg_predictions.sql": "select * from {{ source('logs', 'log_rows') }}",
    "models/cells.sql": "select {{ ratio() }} as mine",
    "models/sources.yml": "sources: [{name: logs, schema: landed, tables: [{name: log_rows}]}]",
    "macros/own.sql": "{% macro ratio() %}7{% endmacro %}{% macro holds() %}{% endmacro %}"
    "{% macro generate_schema_name(name, node) %}{{ target.schema }}{% endmacro %}",
    "packages.yml": f"packages: [{{local: {ROOT / 'dbt_project'}}}]",
}
VARS = {
    "classwatch_predictions": "{{ ref('stg_predictions') }}",
    "classwatch_segments": ["Region"],
    "classwatch_timezone": "Asia/Tokyo",
    "holds": "theirs",
}


class TheirProject:
    def __init__(self, workspace, warehouse):
        self.root, self._project = (
            workspace.root,
            load_project(workspace.configure({"m": {"predictions": "-"}}, warehouse=warehouse).config),
        )
        with closing(connect(self._project)) as engine:
            output = engine.dbt_profile() | {"schema": "shop"}
        output |= {"password": "{{ env_var('TEST_PASSWORD') }}"} if "password" in output else {}
        files = {"profiles.yml": yaml.safe_dump({"shop": {"target": "dev", "outputs": {"dev": output}}})}
        settings = {"name": "shop", "profile": "shop", "vars": VARS, "flags": {"send_anonymous_usage_stats": False}}
        for name, text in (THEIRS | files | {"dbt_project.yml": yaml.safe_dump(settings)}).items():
            workspace.write(name, text)
        assert self.dbt("deps").returncode == 0

    def dbt(self, *arguments):
        command = [Path(sys.executable).with_name("dbt"), *arguments, "--profiles-dir", "."]
        return subprocess.run(command, cwd=self.root, capture_output=True, text=True)

    def build(self, log):
        log = log.assign(predicted_at=log.predicted_at.dt.as_unit("us").dt.tz_localize("Asia/Tokyo"))
        with closing(connect(self._project)) as engine:
            engine.workbench.register("delivery", log)
            engine.execute("create schema if not exists landed; drop table if exists landed.log_rows cascade")
            engine.execute(
                f"create table landed.log_rows as select * from {engine.from_workbench('from delivery')} as given"
            )
            engine.execute("drop table if exists landed_0")
        return self.dbt("build")

    def query(self, sql):
        with closing(connect(self._project)) as engine:
            return pd.DataFrame(engine.rows(sql))


def assert_equals_sklearn(project, log):
    found = project.query("select * from shop_classwatch.fct_metric_averages")
    keys, dates = ["model_version", "segment_value", "period", "period_end"], log.predicted_at.dt.date
    log, expected = log.dropna(subset="true_label"), {}
    for end in pd.date_range(dates.min(), dates.max()).date:
        for period, days in {"day": 1, "7d": 7, "28d": 28}.items():
            window = log[[0 <= (end - own).days < days for own in log.predicted_at.dt.date]]
            for version, of_version in [("*", window), *window.groupby("model_version")]:
                for region, rows in [("*", of_version), *of_version.groupby(of_version.region.fillna("(none)"))]:
                    expected |= {(version, region, period, end): rows} if len(rows) else {}
    assert set(found[keys].itertuples(index=False, name=None)) == expected.keys()
    assert len(found) == 3 * len(expected)
    scores = {}
    for row in found.itertuples():
        rows = expected[tuple(getattr(row, key) for key in keys)]
        if (same := (row.average, *rows.index)) not in scores:
            scores[same] = sklearn_scores(rows, row.average)
        np.testing.assert_allclose([row.precision, row.recall, row.f1], scores[same], rtol=0, atol=1e-12)


@pytest.mark.full
@pytest.mark.parametrize("engine", ["duckdb", "postgres"])
def test_plain_dbt_scores_a_users_model_night_after_night(workspace, request, engine):
    project = TheirProject(workspace, request.getfixturevalue("server") if engine == "postgres" else {"engine": engine})
    log = make_log([0, 1, 3, 12], 60, model_version=["v1", "v2"], region=["eu", None], sample_weight=[0.5, 2.0])
    log.loc[:4, "true_label"] = None
    first, late = log[:179], log[179:180].assign(true_label="it's new")
    unusable = log[70:72].assign(
        prediction_id=[-1, -2], sample_weight=[-1, 1], predicted_at=[log.predicted_at[70], None]
    )
    done = project.build(pd.concat([first, first[60:63], unusable]))
    assert done.returncode == 0, done.stdout
    assert_equals_sklearn(project, first)

    # The first day has expired, and the second is leaving. The third gains a row.
    done = project.build(pd.concat([first[100:], late, log[180:]]))
    assert done.returncode == 0, done.stdout
    assert_equals_sklearn(project, pd.concat([first, late, log[180:]]))
    restated = project.query("select day from shop_classwatch.default_restated_days").day
    assert sorted(restated) == [day(number) for number in range(2, 13)]  # all after the last unchanged day
    volume = project.query("select * from shop_classwatch.fct_volume order by day")
    assert volume[["status", "rows_unlabeled", "rows_duplicate", "rows_rejected"]].values.tolist() == [
        ["frozen", 5, 0, 0],
        ["frozen", 0, 3, 1],
        *[["live", 0, 0, 0]] * 2,
    ]
    assert project.query("select mine from shop.cells").mine.tolist() == [7]

    done = project.build(log[180:].assign(predicted_label=log.predicted_label.map("abcd".index)))
    failed = [
        r["unique_id"]
        for r in json.loads((project.root / "target/run_results.json").read_text())["results"]
        if r["status"] == "fail"
    ]
    assert failed == ["test.classwatch.true_and_predicted_labels_are_spelled_alike"]
    assert "has no column 'true_label'" in project.build(log.drop(columns="true_label")).stdout
