"""The dashboard's files and the documented queries, against the demo's marts."""

import os
import re
import subprocess
import sys
from zipfile import ZipFile

import pytest
import yaml

from tests.support import POOLED, ROOT

SUPERSET = ROOT / "deploy" / "superset"
QUERIES = re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / "dashboards.md").read_text(), re.DOTALL)


def assets(kind):
    return {path.stem: yaml.safe_load(path.read_text()) for path in (SUPERSET / "dashboard" / kind).iterdir()}


@pytest.mark.parametrize("name", assets("datasets"))
def test_a_dataset_has_the_columns_that_it_declares(demo, name):
    dataset = assets("datasets")[name]
    rows = demo.query(f"from ({dataset['sql']}) limit 1")
    assert len(rows) == 1
    assert set(rows.columns) == {column["column_name"] for column in dataset["columns"]}


def test_mistakes_are_counted_once_and_are_blank_where_slices_meet(demo):
    mistakes = assets("datasets")["mistakes"]
    (metric,) = mistakes["metrics"]
    chart = (
        f"select {metric['expression']} from ({mistakes['sql']}) "
        "where model_name = 'products' and model_version = '*' and period = '7d' and true_label = 'cable' {} "
        "group by predicted_label order by predicted_label"
    )
    missed = demo.value(
        f"select fn from fct_class_metrics join dim_models using (model_name) where {POOLED} "
        "and model_name = 'products' and period = '7d' and period_end = headline_day and label = 'cable'"
    )
    assert demo.query(chart.format("and segment = '*'")).iloc[:, 0].sum() == missed > 0
    assert demo.query(chart.format("")).iloc[:, 0].isna().all()


def test_every_filter_demands_exactly_one_value():
    filters = assets("dashboards")["classwatch"]["metadata"]["native_filter_configuration"]
    defaults = {f["targets"][0]["column"]["name"]: f["defaultDataMask"]["filterState"].get("value") for f in filters}
    assert defaults == {"model_name": None, "model_version": ["*"], "segment": ["*"], "period": ["7d"]}
    assert all(f["controlValues"]["enableEmptyFilter"] and not f["controlValues"]["multiSelect"] for f in filters)


def test_the_bundle_points_at_the_users_database_and_schema(tmp_path):
    uri = "postgresql+psycopg2://reader@warehouse/analytics"
    command = [sys.executable, SUPERSET / "bundle.py", tmp_path / "out.zip", "--schema", "quality"]
    subprocess.run(command, env=os.environ | {"CLASSWATCH_MARTS_URI": uri}, check=True)
    with ZipFile(tmp_path / "out.zip") as archive:
        packed = {name: yaml.safe_load(archive.read(name)) for name in archive.namelist()}
    assert len(packed) == len(list((SUPERSET / "dashboard").rglob("*.yaml")))
    assert packed["dashboard/databases/classwatch.yaml"]["sqlalchemy_uri"] == uri
    assert {asset["schema"] for name, asset in packed.items() if "/datasets/" in name} == {"quality"}


@pytest.mark.parametrize("number", range(len(QUERIES)))
def test_a_documented_query_returns_rows(demo, number):
    assert len(demo.query(QUERIES[number]))
