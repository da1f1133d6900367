"""Situations that must raise one incident with the right cause, or none."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from tests.support import POOLED, Workspace, day

pytestmark = pytest.mark.xdist_group("incidents")
MIX = {"a": 1200, "b": 500, "c": 200}
THIN = {"a": 600, "b": 300, "c": 100}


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


def worse(rows, random, share):
    """So many of the rows become mistakes."""
    is_hit = random.random(len(rows)) < share
    return rows.assign(y_pred=rows.y_pred.mask(is_hit, rows.y_true.map({"a": "b", "b": "c", "c": "a"})))


def patterned(weekdays, then=0.0):
    """Those days have their own accuracy and mix. From day 45 on, all days lose a share of their hits."""

    def change(rows, number, random):
        if day(number).weekday() in weekdays:
            rows = worse(pd.concat([rows, rows[rows.y_true == "c"].assign(id=None)]), random, 0.11)
        return worse(rows, random, then * (number >= 45))

    return change


def thinned(rows, number, random):
    rows = worse(rows, random, 0.45 * (number >= 40))
    return rows.assign(y_true=rows.y_true.mask(random.random(len(rows)) < 0.15 * (number >= 30)))


def failing_then_collapsing(rows, number, random):
    failing(LASTING)(rows, number, random)
    return rows.assign(y_pred=rows.y_pred.mask((rows.y_true == "a") & (number >= 30), "c"))


def retiring(rows, number, random):
    failing(LASTING, IN_EU)(rows, number, random)
    return rows[(rows.region != "eu") | (number < 24)]


def alerts(**settings):
    return {"segments": ["region"], "alerts": settings}


LASTING = range(20, 99)
IN_EU = "y_true == 'c' and region == 'eu'"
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
    "own weekends": (traffic(56, patterned([5, 6])), {}),
    "own Wednesdays": (traffic(56, patterned([2])), {}),
    "own weekends, then worse": (traffic(56, patterned([5, 6], then=0.11)), {}),
    "fewer labels, then worse": (traffic(42, thinned), {}),
    "second day": (traffic(3, lambda rows, number, random: worse(rows, random, 0.45 * (number == 2))), {}),
    "decay": (traffic(88, lambda rows, n, random: worse(rows, random, 0.003 * (n - 27)), THIN), {}),
    "crawl": (traffic(200, lambda rows, n, random: worse(rows, random, 0.0003 * (n - 27)), THIN), {}),
    "accepted by class": (traffic(40, failing(LASTING)), alerts(accept=[{"on": str(day(22)), "label": "c"}])),
    "accepted by id": (traffic(40, failing(LASTING)), alerts(accept=[{"incident": f"old name:{day(21)}"}])),
    "accepted, then worse": (
        traffic(32, failing_then_collapsing),
        alerts(accept=[{"incident": f"x:{day(20)}", "on": str(day(24))}]),
    ),
    "muted class": (traffic(90, failing(LASTING), THIN), alerts(mute=[{"label": "c"}])),
    "muted class, then another": (traffic(32, failing_then_collapsing), alerts(mute=[{"label": "c"}])),
    "muted segment": (traffic(30, failing(LASTING, IN_EU)), alerts(mute=[{"segment": {"region": "eu"}}])),
    "muted other segment": (traffic(24, failing(LASTING, IN_EU)), alerts(mute=[{"segment": "us"}])),
    "muted segment, broken everywhere": (traffic(24, failing(LASTING)), alerts(mute=[{"segment": "eu"}])),
    "mute has run out": (traffic(24, failing(LASTING)), alerts(mute=[{"label": "c", "until": str(day(22))}])),
    "mistyped": (traffic(3), alerts(mute=[{"label": "cc"}, {"segment": "asia"}])),
    "class floors": (
        traffic(12),
        {
            "label_map": {"c": "sea"},
            "alerts": {"floors": [{"label": "c", "precision": 0.8, "recall": 0.8, "specificity": 0.99}]},
        },
    ),
    "weighted class": (
        traffic(
            28, lambda rows, number, random: failing(LASTING, "y_true == 'c' and id % 8 == 0")(rows, number, random)
        ),
        {"label_map": {"c": "sea"}, "class_weights": {"c": 50}, "primary_average": "business"},
    ),
    "back over its floor": (traffic(30, failing(range(10, 14))), alerts(floors=[{"label": "c", "recall": 0.7}])),
    "segment retired": (traffic(34, retiring), alerts()),
    "multi-label": (traffic(22, failing(LASTING)).replace({"a": "a|all", "b": "b|all"}), {"task": "multilabel"}),
    "weekdays only": (traffic(27, lambda rows, number, _: rows[: len(rows) * (day(number).weekday() < 5)]), {}),
    "three rows": (pd.DataFrame({"date": [day(0), day(0), day(1)], "y_true": list("aab"), "y_pred": "a"}), {}),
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
    """These logs ended long ago, which is an incident of its own."""
    rows = workspace.query(f"from {mart} where model_name = '{name}' order by all")
    return rows[rows.likely_cause != "logs_stopped"] if "likely_cause" in rows else rows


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
        ("own weekends, then worse", [(day(45), None, "class_degradation")]),
        ("fewer labels, then worse", [(day(40), None, "class_degradation")]),
        ("second day", [(day(2), None, "class_degradation")]),
        ("accepted by class", [(day(20), day(22), "class_degradation")]),
        ("accepted by id", [(day(20), day(39), "class_degradation")]),
        ("accepted, then worse", [(day(20), day(24), "class_degradation"), (day(30), None, "class_degradation")]),
        ("muted class", []),
        ("muted class, then another", [(day(30), None, "class_degradation")]),
        ("muted segment", []),
        ("muted other segment", [(day(20), None, "class_degradation")]),
        ("muted segment, broken everywhere", [(day(20), None, "class_degradation")]),
        ("mute has run out", [(day(20), None, "class_degradation")]),
        ("back over its floor", [(day(10), day(15), "class_degradation")]),
        ("segment retired", [(day(20), day(30), "class_degradation")]),
        ("multi-label", [(day(20), None, "class_degradation")]),
        ("weekdays only", []),
        ("three rows", []),
    ],
)
def test_situation(built, name, expected):
    assert incidents(built, name) == expected


def test_a_day_is_judged_only_on_the_days_up_to_it(built):
    early, late = (
        of(built, "fct_alerts", name).query("opened_on == opened_on.min()")
        for name in ("lasting, seen early", "lasting")
    )
    columns = ["rule", "label", "opened_on", "baseline", "observed"]
    pd.testing.assert_frame_equal(early[columns].reset_index(drop=True), late[columns].reset_index(drop=True))
    opening, latest = late.message.iloc[0].split(" Now ")
    assert opening == early.message.iloc[0]
    assert latest.startswith(f"({day(58)} to {day(64)}) macro F1 is ")


@pytest.mark.parametrize("name", ["own weekends", "own Wednesdays"])
def test_a_weekly_pattern_raises_nothing_once_it_has_been_seen_twice(built, name):
    assert all(closed and closed < day(14) for _, closed, _ in incidents(built, name))


@pytest.mark.parametrize(("name", "last_chance"), [("decay", 27 + 18), ("crawl", 27 + 170)])
def test_slow_decay_is_one_incident_that_stays_open(built, name, last_chance):
    """It is caught before five points are lost, however slowly they go."""
    ((opened, closed, cause),) = incidents(built, name)
    assert (closed, cause) == (None, "class_degradation")
    assert day(27) < opened <= day(last_chance)
    assert of(built, "fct_alerts", name).query("rule == 'average_drop'").closed_on.isna().tolist() == [True]


def test_a_wide_gap_between_micro_and_macro_is_for_information(built):
    (gap,) = of(built, "fct_alerts", "lasting").query("rule == 'micro_macro_gap'").itertuples()
    week = f"model_name = 'lasting' and period = '7d' and period_end = '{gap.opened_on}'"
    assert gap.observed == pytest.approx(built.value(f"select micro_f1 - macro_f1 from fct_scorecard where {week}"))
    assert (gap.severity, gap.baseline) == ("info", 0.15)
    assert of(built, "fct_alerts", "muted class").empty


def test_a_new_failure_is_not_blamed_on_a_muted_class(built):
    assert of(built, "fct_incidents", "muted class, then another").query("severity == 'critical'").label.tolist() == [
        "a"
    ]


def test_floors_hold_any_figure_of_a_class_under_its_logged_name(built):
    found = of(built, "fct_alerts", "class floors")
    assert found[["label", "figure", "baseline"]].values.tolist() == [
        ["sea", "precision", 0.8],
        ["sea", "specificity", 0.99],
    ]
    week = f"model_name = 'class floors' and {POOLED} and label = 'sea' and period = '7d' and period_end = '{day(11)}'"
    assert found.latest.tolist() == pytest.approx(
        built.query(f"select precision, specificity from fct_class_metrics where {week}").iloc[0].tolist()
    )


def test_a_drop_is_weighed_as_the_scorecard_weighs_it(built):
    (drop,) = of(built, "fct_alerts", "weighted class").query("rule == 'average_drop'").itertuples()
    assert (drop.figure, drop.closed_by) == ("business_f1", None)
    assert "Daily business F1 fell" in drop.message


def test_the_check_and_the_alert_agree_on_a_vanished_label(built):
    failed = {
        name: of(built, "fct_data_quality", name).query("check_name == 'vanished_labels' and not passed").day.tolist()
        for name in SITUATIONS
    }
    raised = built.query("select model_name, opened_on from fct_alerts where rule = 'vanished_label'")
    assert {name: days[0] for name, days in failed.items() if days} == dict(raised.values.tolist())
    assert set(raised.model_name) == {"vanished", "renamed"}


def test_a_name_that_matches_nothing_fails_a_check(built):
    (text,) = of(built, "fct_data_quality", "mistyped").query("check_name == 'alert_settings' and not passed").message
    assert "`mute` names 'cc', but there is no such class. Did you mean 'c'?" in text
    assert "the segment asia, but the model has 'region=eu', 'region=us'" in text


def test_a_tiny_gap_to_the_reference_fails_no_check_though_p_is_tiny(built):
    assert of(built, "fct_distribution_drift", "51 to 49").p_value.min() < 1e-20
    checks = of(built, "fct_data_quality", "51 to 49").query("check_name.str.endswith('distribution')")
    assert checks.passed.tolist() == [True] * 8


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
    log = SITUATIONS["in a segment"][0]
    before, after = log[log.date < day(20)], log[log.date == day(20)]
    weights = after.y_true.map(before.y_true.value_counts() / after.y_true.value_counts())
    at_the_old_mix = f1_score(after.y_true, after.y_pred, average="macro", sample_weight=weights)
    assert incident.mix_effect == pytest.approx(incident.macro_f1_after - at_the_old_mix, abs=1e-12)
    assert incident.model_effect == pytest.approx(
        at_the_old_mix - f1_score(before.y_true, before.y_pred, average="macro"), abs=1e-12
    )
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
