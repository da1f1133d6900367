"""Situations that must raise one incident with the right cause, or none."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.support import POOLED, Workspace, day

pytestmark = pytest.mark.xdist_group("incidents")
MIX = {"a": 1200, "b": 500, "c": 200}


def traffic(days, change=None, mix=MIX, seed=0):
    """`change(rows, number, random)` edits each day's rows in place."""
    frames = []
    for number in range(days):
        random = np.random.default_rng([seed, number])
        truth = np.repeat(list(mix), random.poisson(list(mix.values())))
        said = np.where(random.random(len(truth)) < 0.85, truth, random.choice(list(mix), len(truth)))
        rows = pd.DataFrame({"id": np.arange(len(truth)), "date": day(number), "y_true": truth, "y_pred": said})
        rows["region"], rows["note"], rows["secret"] = random.choice(["eu", "us"], len(rows)), "=1+1", "private"
        changed = change(rows, number, random) if change else None
        frames.append(rows if changed is None else changed)
    return pd.concat(frames)


def failing(days, where="y_true == 'c'"):
    def change(rows, number, _):
        if number in days:
            rows.loc[rows.eval(where), ["y_pred", "note"]] = ["b", None]

    return change


def growing(rows, number, _):
    return pd.concat([rows, *[rows[rows.y_true == "c"].assign(id=None)] * 3 * (number >= 20)])


def renamed(rows, number, _):
    return rows.replace({"y_true": {"c": "see"}}) if number >= 20 else None


def vanishing(rows, number, _):
    return rows[rows.y_true != "c"] if number >= 20 else None


def improving(rows, number, _):
    return rows.assign(y_pred=rows.y_true) if number >= 20 else None


def waiting(rows, number, _):
    """The last days lack the labels of one small class, and the very last has only its errors labelled."""
    return rows.assign(
        y_true=rows.y_true.mask(
            ((number >= 20) & (rows.y_true == "c")) | ((number == 23) & (rows.y_true == rows.y_pred))
        )
    )


def unlabeled_at_first(rows, number, random):
    failing(LASTING)(rows, number, random)
    return rows.assign(y_true=None) if number in (20, 21, 22) else None


def rolled_out(rows, number, random):
    rows["version"] = np.where((number >= 20) & (random.random(len(rows)) < 0.4), "v2", "v1")
    rows.loc[(rows.version == "v2") & (rows.y_true == "c"), "y_pred"] = "a"


LASTING = range(20, 99)
SITUATIONS = {
    "one bad day": (traffic(30, failing([20], "y_true != ''")), {}),
    "two bad days": (traffic(40, failing([15, 30])), {}),
    "lasting": (traffic(65, failing(LASTING)), {}),
    "lasting, seen early": (traffic(21, failing(LASTING)), {}),
    "in a segment": (
        traffic(24, failing(LASTING, "y_true == 'c' and region == 'eu'")),
        {"segments": ["region"], "watch_columns": ["note"], "review_columns": ["note"], "taxonomy": "tree.csv"},
    ),
    "accepted": (traffic(40, failing(LASTING)), {"alerts": {"accept": [{"on": str(day(22))}]}}),
    "muted": (
        traffic(22, failing(LASTING)),
        {
            "alerts": {
                "mute": [{"label": "b"}, {"rule": "average_drop"}],
                "rules": {"class_drop": {"severity": "critical"}},
            }
        },
    ),
    "mix": (traffic(24, growing), {}),
    "renamed": (traffic(24, renamed), {}),
    "vanished": (traffic(24, vanishing), {}),
    "better": (traffic(30, improving), {}),
    "waiting": (traffic(24, waiting, {"a": 5000, "b": 2000, "c": 150}), {}),
    "seen in predictions first": (traffic(25, unlabeled_at_first), {}),
    "rollout": (traffic(22, rolled_out), {}),
    "shadow": (traffic(22, rolled_out), {"shadow_versions": ["v2"]}),
    "floor": (
        traffic(12),
        {"alerts": {"rules": {"average_floor": {"threshold": 0.95}, "class_floor": {"threshold": 0.85}}}},
    ),
    "51 to 49": (traffic(4, mix={"a": 127_500, "b": 122_500})[["date", "y_true", "y_pred"]], {"reference": "even.csv"}),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("incidents"))
    workspace.write("even.csv", "label,count\na,500000\nb,500000\n")
    workspace.write("tree.csv", "label,parent\na,big\nb,small\nc,small\n")
    for name, (rows, _) in SITUATIONS.items():
        workspace.write(f"{name}.parquet", rows)
    workspace.configure(
        {name: {"predictions": f"{name}.parquet", **own} for name, (_, own) in SITUATIONS.items()}
    ).run()
    return workspace


def of(workspace, mart, name):
    return workspace.query(f"from {mart} where model_name = '{name}' order by all")


def incidents(workspace, name):
    found = of(workspace, "fct_incidents", name).query("severity != 'info'")
    return [
        (row.opened_on, None if pd.isna(row.closed_on) else row.closed_on, row.likely_cause)
        for row in found.itertuples()
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("one bad day", [(day(20), day(21), "class_degradation")]),
        ("two bad days", [(day(15), day(16), "class_degradation"), (day(30), day(31), "class_degradation")]),
        ("lasting", [(day(20), None, "class_degradation")]),
        ("in a segment", [(day(20), None, "class_degradation")]),
        ("accepted", [(day(20), day(22), "class_degradation")]),
        ("mix", [(day(20), None, "class_mix_shift")]),
        ("renamed", [(day(20), None, "label_set_change")]),
        ("vanished", [(day(20), None, "low_support")]),
        ("rollout", [(day(20), None, "class_degradation")]),
        ("seen in predictions first", [(day(20), None, "class_degradation")]),
        ("better", []),
        ("waiting", []),
        ("shadow", []),
        ("51 to 49", []),
    ],
)
def test_situation(built, name, expected):
    assert incidents(built, name) == expected


def test_a_day_is_judged_only_on_the_days_up_to_it(built):
    early, late = (
        of(built, "fct_alerts", name).query("opened_on == opened_on.min()")
        for name in ("lasting, seen early", "lasting")
    )
    columns = ["rule", "label", "opened_on", "baseline", "observed", "message"]
    pd.testing.assert_frame_equal(early[columns].reset_index(drop=True), late[columns].reset_index(drop=True))


def test_a_tiny_gap_to_the_reference_fails_no_check_though_p_is_tiny(built):
    assert of(built, "fct_distribution_drift", "51 to 49").p_value.min() < 1e-20
    assert of(built, "fct_data_quality", "51 to 49").query("check_name.str.endswith('distribution')").passed.all()


def test_the_diagnosis_adds_up_and_says_where(built):
    (incident,) = of(built, "fct_incidents", "in a segment").query("severity != 'info'").itertuples()
    assert (incident.segment_value, incident.label, incident.taxonomy_node) == ("eu", "c", "small")
    assert "`c`, now taken for `b`, mostly in region eu" in incident.message
    assert "The class mix did not change. `note` is missing in" in incident.message
    change = incident.macro_f1_after - incident.macro_f1_before
    own = f"incident_id == '{incident.incident_id}'"
    assert of(built, "fct_incident_classes", "in a segment").query(own).contribution.sum() == pytest.approx(
        change, abs=1e-12
    )
    assert incident.mix_effect + incident.model_effect == pytest.approx(change, abs=1e-12)
    assert abs(incident.mix_effect) < 0.1 * abs(change)
    card = (
        f"from fct_scorecard where model_name = 'in a segment' and {POOLED} and period = 'day' and "
        f"period_end = '{day(20)}'"
    )
    assert incident.macro_f1_after == pytest.approx(built.value(f"select macro_f1 {card}"), abs=1e-12)
    assert of(built, "fct_alerts", "in a segment").query(
        "rule == 'class_drop' and label == 'c'"
    ).segment_value.tolist() == ["eu"]
    inputs = of(built, "fct_incident_inputs", "in a segment").query(own)
    assert inputs.groupby("measure").size().to_dict() == {"label_coverage": 7, "null_rate:note": 7, "rows": 7}


def test_a_new_version_is_named_though_it_has_no_past(built):
    assert of(built, "fct_incidents", "rollout").query("severity != 'info'").model_version.tolist() == ["v2"]


def test_rules_can_be_muted_regraded_and_given_floors(built):
    muted = of(built, "fct_alerts", "muted").query("severity != 'info'")
    assert muted[["rule", "label", "severity"]].values.tolist() == [["class_drop", "c", "critical"]]
    assert of(built, "fct_alerts", "floor")[["rule", "label"]].fillna("").values.tolist() == [
        ["average_floor", ""],
        ["class_floor", "c"],
    ]


def test_the_headline_is_the_latest_well_labelled_day(built):
    assert of(built, "dim_models", "waiting").headline_day.tolist() == [day(19)]


def test_the_review_queue_has_only_the_chosen_columns(built):
    queue = of(built, "fct_review_queue", "in a segment")
    assert len(queue) == 100
    assert set(queue.true_label) == {"c"}
    assert "c" not in set(queue.predicted_label)
    assert {key for details in queue.details for key in json.loads(details)} == {"note"}
    logged = SITUATIONS["in a segment"][0].astype({"id": str})
    found = queue.merge(logged, left_on=["day", "prediction_id"], right_on=["date", "id"])
    assert found.y_pred.tolist() == queue.predicted_label.tolist()
    assert "private" not in (built.root / "output/review_queue.csv").read_text(encoding="utf-8-sig")
