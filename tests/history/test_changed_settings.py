"""After a change to any setting, the marts are those of a model that always had it."""

from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

from evaluators.config.project import Model
from evaluators.fingerprint import fingerprint, stored_name
from tests.support import assert_same_marts, day, make_log

TEXT = {"predictions": "text.csv", "date_order": "day_first", "decimal": "."}
TREE, SETS = {"taxonomy": "tree.csv"}, {"task": "multilabel", "predictions": "sets.parquet"}
FOUND = {"features": ["shap_x"], "reference": "train.csv"}
# For each setting: the others that it needs, and its new value.
CHANGES = {
    "predictions": ({}, "longer.parquet"),
    "labels": ({}, "labels.csv"),
    "columns": ({}, {"predicted_label": "other"}),
    "filter": ({}, {"region": "eu"}),
    "encoding": (TEXT, "cp1252"),
    "decimal": (TEXT, ","),
    "date_order": (TEXT, "month_first"),
    "time_format": (TEXT, "%m/%d/%Y"),
    "sheet": ({"predictions": "book.xlsx", "sheet": "old"}, "new"),
    "task": ({"predictions": "sets.parquet"}, "multilabel"),
    "label_separator": (SETS, "+"),
    "label_map": ({"columns": {"confidence": "shap_x"}}, {"a": "b"}),
    "null_values": ({}, ["d"]),
    "unlabeled": ({}, {"means": "a"}),
    "positive_label": ({}, "b"),
    "threshold": ({"columns": {"score": "shap_x", "predicted_label": "none"}, "positive_label": "a"}, 0.95),
    "top_k": ({"columns": {"probabilities": "p"}, "probability_labels": list("abcd")}, 1),
    "probability_labels": ({"columns": {"probabilities": "p"}}, list("abcd")),
    "class_set": ({"reference": "train.csv"}, "reference"),
    "zero_division": ({"reference": "train.csv", "class_set": "reference"}, "1"),
    "reference": ({}, "train.csv"),
    "taxonomy": ({}, "tree.csv"),
    "level_weights": (TREE, [9, 1]),
    "class_weights": ({}, {"a": 3}),
    "loss_tiers": ({"columns": {"business_loss": "shap_x"}}, [{"below": 0.5, "weight": 1}, {"weight": 9}]),
    "min_support": ({"reference": "train.csv"}, 1),
    "ramp": ({"reference": "train.csv"}, [0.9]),
    "explainability": ({}, {"a": 0.7, "b": 0.2}),
    "min_explainability": ({"explainability": {"a": 0.7, "b": 0.6}}, 0.65),
    "segments": ({}, ["region"]),
    "shadow_versions": ({}, ["v2"]),
    "primary_average": ({}, "micro"),
    "watch_columns": ({"reference": "train.csv"}, ["region"]),
    "review_columns": ({}, ["region"]),
    "features": ({}, ["shap_x"]),
    "discovery": (FOUND, {"dismiss": ["nobody"]}),
    "attributions": ({}, ["shap_x"]),
    "kpis": ({}, "kpis.csv"),
    "accept_days": ({"predictions": "faulty.parquet"}, [str(day(1))]),
    "detail_days": ({"segments": ["region"]}, 1),
    "alerts": ({}, {"floors": [{"recall": 0.99}]}),
    "checks": ({}, {"min_label_coverage": 1}),
}
# These act on what has left the source, which a new model never had. test_upkeep.py and test_days.py have them.
OF_THE_PAST = {"renamed_from", "ledger_days"}


def test_every_setting_says_what_it_redoes_and_is_tried():
    assert all(field.metadata["redoes"] for field in fields(Model))
    assert {field.name for field in fields(Model)} == CHANGES.keys() | OF_THE_PAST


def test_stored_fingerprints_stay_as_they_are():
    assert stored_name("it's 猫") == "3eb70ab5fab59ce4"
    assert (
        fingerprint({"b": day(0), "a": [1.5, None]})
        == fingerprint({"a": (1.5, None), "b": str(day(0))})
        == "551204f58e48fa22"
    )


def write_inputs(workspace):
    whole = make_log(3, 120, model_version=["v1", "v2"], region=["eu", "us"], other=["a", "b"], shap_x=[0.1, 0.9])
    whole.loc[::30, "true_label"] = None
    whole["p"] = ["[0.4, 0.3, 0.2, 0.1]", "[0.1, 0.2, 0.3, 0.4]"] * 180
    log = whole[:240]
    text = log.assign(
        predicted_at=log.predicted_at.dt.strftime("%d/%m/%Y"), true_label=log.true_label.replace("d", "é")
    )
    workspace.write("text.csv", text.assign(sample_weight=np.where(log.region == "eu", "1.000", "2")))
    workspace.write("logs.parquet", log)
    workspace.write("longer.parquet", whole)
    workspace.write("faulty.parquet", log.assign(sample_weight=np.where(log.index > 200, -1, 1)))
    workspace.write("sets.parquet", log.replace({"true_label": {"c": "a|b", "d": "a+b"}}))
    workspace.write("labels.csv", log[:50][["prediction_id"]].assign(true_label="b"))
    workspace.write("train.csv", pd.DataFrame({"label": list("abcz") * 30, "shap_x": np.arange(120)}))
    workspace.write("tree.csv", "label,parent\na,p\nb,p\nc,q\nd,q\n")
    workspace.write("kpis.csv", f"date,name,value\n{day(0)},sales,1\n")
    with pd.ExcelWriter(workspace.root / "book.xlsx") as book:
        log.to_excel(book, sheet_name="old")
        log.assign(predicted_label=log.other).to_excel(book, sheet_name="new")


@pytest.mark.full
def test_a_changed_setting_gives_a_new_models_marts(workspace):
    def marts_of(name, marts):
        own = {mart: rows[rows.model_name == name].drop(columns="model_name") for mart, rows in marts.items()}
        return {
            mart: rows.drop(columns="incident_id", errors="ignore").reset_index(drop=True) for mart, rows in own.items()
        }

    write_inputs(workspace)
    old = {name: {"predictions": "logs.parquet"} | needs for name, (needs, _) in CHANGES.items()}
    new = {name: old[name] | {name: value} for name, (_, value) in CHANGES.items()}
    workspace.configure(old).run(through=day(2))
    before = workspace.marts()
    records = workspace.configure(new | {f"new {name}": settings for name, settings in new.items()}).run(through=day(2))
    assert [record.message for record in records.values() if record.status == "blocked"] == []
    after = workspace.marts()
    for name in CHANGES:
        changed, was = marts_of(name, after), marts_of(name, before)
        assert not all(rows.equals(was[mart]) for mart, rows in changed.items()), name
        # An outage that the change has ended stays on record.
        for mart in ("fct_alerts", "fct_incidents"):
            changed[mart] = changed[mart].query("likely_cause != 'data_held_back'").reset_index(drop=True)
        assert_same_marts(
            {f"{name}: {m}": r for m, r in changed.items()},
            {f"{name}: {m}": r for m, r in marts_of(f"new {name}", after).items()},
        )
