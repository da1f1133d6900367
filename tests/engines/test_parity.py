"""The same tables, over the same two nights, give the same marts on every engine."""

import json
from contextlib import closing
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from evaluators import InputError
from evaluators.commands.compare import compare_versions
from evaluators.commands.sample import draw_sample
from evaluators.config.load import load_project
from evaluators.config.project import Model, TableSource
from evaluators.sources.log import Log
from evaluators.sql.schemas import mart_schemas
from evaluators.state.run import open_session
from evaluators.warehouse.engines.connect import connect
from tests.engines.servers import SMALL_SPARK, free_port, postgres
from tests.support import Workspace, assert_same_marts, classwatch, day, make_log

AWKWARD = ["it's", 'a "b", c', "back\\slash", "${x} {{ y }} %s", "猫", "Zoo", "01", "1", "NA"]
MODELS = {
    "tickets": {
        "predictions": {"table": "logs.tickets"},
        "labels": {"table": "logs.labels"},
        "columns": {"probabilities": "p_", "ranked_labels": "top"},
        "segments": ["region"],
        "watch_columns": ["region"],
        "review_columns": ["region"],
        "reference": "train.csv",
        "taxonomy": "taxonomy.csv",
        "class_weights": {"猫": 3},
        "accept_days": [str(day(2))],  # the second night takes over half of its rows
    },
    "tags": {"predictions": {"table": "logs.tags"}, "task": "multilabel", "columns": {"probabilities": "chances"}},
}


def nights():
    """Each night's tables. The second brings late labels, a correction, a deleted day and an incident."""
    log = make_log(7, 500, AWKWARD, model_version=["v1", "v2"], region=["é", "x ", None], sample_weight=[0.5, 1, 2.25])
    log["predicted_at"] = log["predicted_at"].dt.as_unit("us").dt.tz_localize("UTC")
    log.loc[log["predicted_at"].dt.date == day(5), "predicted_label"] = "Zoo"
    log.loc[3, "predicted_label"], log.loc[4, "sample_weight"], log.loc[5, "predicted_at"] = None, -1, pd.NaT
    random = np.random.default_rng(0)
    log[["p_Zoo", "p_NA", "p_01"]] = random.dirichlet([0.3, 1, 1], len(log))
    log["top"] = [json.dumps(list(random.permutation(AWKWARD)[:3])) for _ in range(len(log))]
    log.loc[7, "p_NA"], log.loc[8, "top"] = 7, "NA|01"
    log.loc[6, "predicted_label"] = " 1.0"
    labels = log[["prediction_id", "true_label"]].assign(labeled_at=pd.Timestamp(day(9)).as_unit("us"))
    labels["sampling_probability"] = np.where(labels.index % 4, 0.5, 1.0)
    labels["prediction_id"] = labels["prediction_id"].astype(str)
    corrected = labels.head(30).assign(true_label="NA", labeled_at=pd.Timestamp(day(10)).as_unit("us"))
    log = pd.concat([log, log.iloc[10:20], log.iloc[20:23].assign(predicted_label="zoo")]).drop(columns="true_label")

    tags = make_log(3, 60)
    tags["chances"] = [json.dumps({tag: round(random.random(), 3) for tag in AWKWARD[:4]}) for _ in range(len(tags))]
    for side in ("true_label", "predicted_label"):
        tags[side] = [json.dumps([tag for tag in AWKWARD[:4] if random.random() < 0.4]) for _ in range(len(tags))]
    tags.loc[:5, "true_label"] = None
    tags["predicted_at"] = tags["predicted_at"].astype(str)
    dates = log["predicted_at"].dt.date
    yield {"tickets": log[dates != day(5)], "labels": labels.iloc[::2], "tags": tags.head(120)}
    yield {"tickets": log[~dates.isin([day(2), day(3)])], "labels": pd.concat([labels, corrected]), "tags": tags}


def deliver(engine, tables):
    engine.prepare()
    engine.execute("create schema if not exists logs")
    for name, frame in tables.items():
        engine.workbench.register("delivery", frame)
        engine.execute(f"drop table if exists logs.{name}")
        rows = engine.from_workbench("select * from delivery")
        engine.execute(f"create table logs.{name} as select * from {rows} as delivered")


def play(folder, warehouse):
    """The marts after each night, and a comparison of the versions."""
    workspace = Workspace(folder).configure(MODELS, warehouse=warehouse, timezone="Australia/Sydney")
    workspace.write("train.csv", pd.DataFrame({"label": AWKWARD[1:], "count": range(100, 900, 100)}))
    workspace.write("taxonomy.csv", pd.DataFrame({"label": AWKWARD[:6], "parent": list("ppqqrr")}))
    project, results = load_project(workspace.config), []
    for tables in nights():
        with closing(connect(project)) as engine:
            deliver(engine, tables)
        assert {name: (r.status, r.message) for name, r in workspace.run().items()} == dict.fromkeys(
            MODELS, ("done", None)
        )
        results.append(workspace.marts())
        if len(results) == 1:
            with open_session(project) as session:
                drawn = pd.DataFrame(draw_sample(session, "tickets", 20, None, None, 0))
            results[0]["sample"] = drawn[["day", "prediction_id", "chance", "extra_1"]]
    with open_session(project) as session:
        comparison = compare_versions(session, "tickets", "v1", "v2", None, None)
        if warehouse["engine"] != "duckdb":
            fetch = session.engine.to_workbench
            on_server = {
                name: session.engine.workbench.sql(f"from {fetch(f'select * from classwatch.{name}')} order by all")
                for name in mart_schemas()
            }
            for name, rows in on_server.items():
                expected = results[-1][name]
                pd.testing.assert_frame_equal(
                    rows.df(date_as_object=True), expected, check_dtype=False, check_exact=True
                )
    return results, comparison


def assert_reads_its_own_types(folder, warehouse):
    is_spark = warehouse["engine"] == "spark"
    times = [
        f"cast('2026-03-25 07:30:00' as {'timestamp_ntz' if is_spark else 'timestamp'})",
        f"cast('2026-03-24 20:30:00+00:00' as {'timestamp' if is_spark else 'timestamptz'})",
        *("'2026-03-25T07:30:00'", "'2026-03-24T15:30:00-05:00'", "1774384200", "1774384200000"),
    ]
    labels = "array('a', 'b c')" if is_spark else "array['a', 'b c']"
    columns = ", ".join(f"{time} as t{place}" for place, time in enumerate(times))
    project = load_project(Workspace(folder).configure(MODELS, warehouse=warehouse).config)
    with closing(connect(project)) as engine:
        engine.prepare()
        engine.execute(f"create table typed as select {columns}, {labels} as pred, cast(12 as {engine.double}) as id")
        for place in range(len(times)):
            model = Model(predictions=TableSource(table="classwatch_work.typed"), columns={"predicted_at": f"t{place}"})
            log = Log(engine.table_source(model.predictions), model, "Australia/Sydney", datetime(2027, 1, 1))
            (table,) = log.tables(log.source.signatures())
            (row,) = table.run(f"select * from {table.sql} as typed")
            assert (row["predicted_at"], row["prediction_id"]) == (datetime(2026, 3, 25, 7, 30), "12")
            assert json.loads(row["predicted_label"]) == ["a", "b c"]


def assert_parity(folder, warehouse):
    assert_reads_its_own_types(folder / "own", warehouse)
    (expected, compared), (actual, own) = play(folder / "duckdb", {"engine": "duckdb"}), play(folder / "own", warehouse)
    assert set(expected[1]["fct_thresholds"].model_name) == set(MODELS)
    assert len(expected[1]["fct_incidents"]) and len(expected[1]["fct_review_queue"])
    assert "sample" in set(expected[0]["fct_estimates"].basis)
    assert expected[1]["fct_volume"].query("status == 'retained'").day.tolist() == [day(3)]
    for night, marts in zip(actual, expected, strict=True):
        assert_same_marts(night, marts)
    bounds = [[d.upper for d in [*found.averages, found.roc_auc]] for found in (own, compared)]
    assert bounds[0] == pytest.approx(bounds[1], abs=1e-12)


@pytest.mark.full
def test_postgres_gives_duckdbs_marts(tmp_path, monkeypatch):
    with postgres() as (address, password):
        monkeypatch.setenv("TEST_PASSWORD", password)
        assert_parity(tmp_path, {"engine": "postgres", "password_env": "TEST_PASSWORD", **address})
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and password.encode() in path.read_bytes()]


@pytest.mark.full
def test_spark_gives_duckdbs_marts(tmp_path):
    assert_parity(tmp_path, {"engine": "spark", "spark": SMALL_SPARK})


@pytest.mark.full
def test_a_wrong_password_or_an_absent_server_gets_one_message(workspace, monkeypatch):
    monkeypatch.setenv("TEST_PASSWORD", "not-the-password")
    with postgres() as (address, _):
        for port, cause in [(address["port"], "password authentication failed"), (free_port(), "Connection refused")]:
            warehouse = {"engine": "postgres", "password_env": "TEST_PASSWORD", **address, "port": port}
            done = classwatch("run", "-c", workspace.configure(MODELS, warehouse=warehouse).config)
            assert done.returncode == 1
            assert len(done.stderr.splitlines()) == 1
            assert cause in done.stderr
            assert "not-the-password" not in done.stderr


def test_a_missing_extra_is_named(workspace, monkeypatch):
    monkeypatch.setattr("importlib.metadata.distributions", lambda name: [])
    with pytest.raises(InputError, match=r"needs classwatch's `spark` extra.*pip install '\.\[spark\]'"):
        workspace.configure(MODELS, warehouse={"engine": "spark"}).run()
