"""A discovered class's life, by the rules alone and through the nightly run."""

import json
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

from evaluators.config.discovery import DiscoverySettings
from evaluators.discovery.life import Member, Sighting, fate, follow
from evaluators.metrics.dynamic import Discovery
from tests.support import POOLED, Workspace, assert_same_marts, call, classwatch, day, make_log, sklearn_scores

# day(0) is a Sunday.
FOUND = day(7)
NAME = f"discovered-{FOUND}-1"
SEARCH = ("count", "relabel", "discover", "score", "publish")


def sighting(number, centre=0.0, labels=(), labeled_on=0):
    members = [
        Member(day(number), f"{number}-{place}", None if own is None else frozenset(own), day(labeled_on))
        for place, own in enumerate(labels)
    ]
    return Sighting(day(number), [centre, 0.0], [1.0, 1.0], members, 30, 0.1, "a", 5.0)


def fate_of(*sightings, last=60, **settings):
    (trail,) = follow(sightings)
    return fate(trail, lambda _: {"a", "b"}, DiscoverySettings(**settings), day(last))


def test_a_cluster_keeps_its_name_from_week_to_week():
    trails = follow([sighting(7), sighting(7, 9), sighting(14, 9.5), sighting(14, 4), sighting(28, 0.5)])
    assert [(trail.label, len(trail.sightings)) for trail in trails] == [
        (NAME, 2),
        (f"discovered-{FOUND}-2", 2),
        (f"discovered-{day(14)}-1", 1),
    ]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["z", "z", "a", None], (day(12), "merged", "z")),
        (["a", "b", "a", "z"], (day(12), "known", "a")),
        (["az", "bz", "a"], (day(12), "merged", "z")),
        (["x", "y", "z", "a"], ()),
        (["z", "z", None], (day(35), "expired")),
        ([None] * 5, (day(35), "expired")),
    ],
)
def test_most_of_the_labelled_members_decide(labels, expected):
    assert fate_of(sighting(7, labels=labels, labeled_on=12)) == Discovery(NAME, FOUND, *expected)


def test_a_class_that_has_left_is_not_registered_again():
    assert fate_of(*map(sighting, range(7, 57, 7))) == Discovery(NAME, FOUND, day(35), "expired")
    assert fate_of(sighting(7), last=34) == Discovery(NAME, FOUND)


@pytest.mark.parametrize(
    ("dismiss", "expected"),
    [([NAME], (FOUND, "dismissed")), ({NAME: day(10)}, (day(10), "dismissed")), ({NAME: day(21)}, ())],
)
def test_a_dismissal_takes_effect_on_its_date(dismiss, expected):
    assert fate_of(sighting(7), last=20, dismiss=dismiss) == Discovery(NAME, FOUND, *expected)


def with_vectors(rows, seed=0):
    centres = np.array([[8.0 * (label == own) for own in "abcz"] for label in rows["true_label"]])
    return rows.assign(embedding=list(centres + np.random.default_rng(seed).normal(size=centres.shape)))


def project(workspace, days=26, **settings):
    """From day 1 a tenth of the rows are of class z, which the model takes for a and nobody labels."""
    log = make_log(days, 100, "abc")
    is_new = (log.index % 10 == 0) & (log["predicted_at"].dt.date > day(0))
    log.loc[is_new, ["true_label", "predicted_label"]] = ["z", "a"]
    log = with_vectors(log)
    log["true_label"] = log["true_label"].mask(is_new)
    workspace.write("train.parquet", with_vectors(make_log(1, 600, "abc"), 1)[["true_label", "embedding"]])
    workspace.configure(reference="train.parquet", features="embedding", **settings)
    return log


def dynamic_f1(workspace):
    found = workspace.query(f"select period_end, dynamic_f1 from fct_scorecard where {POOLED} and period = 'day'")
    return dict(found.to_numpy())


def test_one_cluster_from_discovery_through_its_three_weights_to_its_label(workspace, tmp_path):
    log = project(workspace, labels="labels")
    workspace.write_days(log[log["predicted_at"].dt.date <= day(22)])
    workspace.run(SEARCH)
    (found,) = workspace.query("from fct_discovered_classes").itertuples()
    assert (found.label, found.status, found.pool_weight, found.last_seen_on) == (NAME, "active", 1, day(21))
    assert workspace.query("select label, status from dim_classes where origin = 'discovered'").values.tolist() == [
        [NAME, "active"]
    ]
    before = dynamic_f1(workspace)
    for number, weight in {6: 0, 7: 0.3, 13: 0.3, 14: 0.5, 20: 0.5, 21: 1}.items():
        rows = log[log["predicted_at"].dt.date == day(number)].dropna()
        assert before[day(number)] == pytest.approx(sklearn_scores(rows, None)[2].sum() / (3 + weight), abs=1e-12)

    examples = [int(example) for example in json.loads(found.example_ids)]
    assert len(examples) == 20
    assert log.set_index("prediction_id").loc[examples, "true_label"].isna().all()
    later = log[(log["predicted_at"].dt.date >= day(24)) & log["true_label"].isna()]["prediction_id"][::5]
    given = pd.DataFrame({"prediction_id": [*examples[:5], *later], "true_label": "z", "labeled_at": day(24)})
    workspace.write("labels/given.csv", given)
    workspace.write_days(log[log["predicted_at"].dt.date > day(22)])
    workspace.run(SEARCH)
    (found,) = workspace.query("from fct_discovered_classes").itertuples()
    assert (found.status, found.became, found.closed_on, found.labeled_rows) == ("merged", "z", day(24), 5)
    named = workspace.query("select label, registered_on, pool_weight from dim_classes where origin = 'discovered'")
    assert named.values.tolist() == [["z", FOUND, 1]]
    # The class counts once on every day: under its stand-in name until day 24, and then under its own.
    truth, after = log.set_index("prediction_id"), dynamic_f1(workspace)
    truth.loc[given["prediction_id"], "true_label"] = "z"
    for number in range(21, 26):
        rows = truth[truth["predicted_at"].dt.date == day(number)].dropna()
        assert after[day(number)] == pytest.approx(sklearn_scores(rows, None)[2].sum() / 4, abs=1e-12)

    backfill = Workspace(tmp_path / "backfill")
    backfill.write_days(project(backfill, labels="labels"))
    backfill.write("labels/given.csv", given)
    backfill.run(SEARCH)
    assert_same_marts(workspace.marts(), backfill.marts())


@pytest.mark.full
def test_findings_outlive_their_rows_and_follow_the_settings(workspace):
    workspace.write_days(project(workspace, 16))
    workspace.run(SEARCH)
    counted = dynamic_f1(workspace)
    for number in range(10):
        (workspace.root / f"logs/{day(number)}.parquet").unlink()
    workspace.run(SEARCH, full_refresh=True)
    assert dynamic_f1(workspace) == pytest.approx(counted, abs=1e-12)

    project(workspace, 16, discovery={"dismiss": {NAME: str(day(12))}})
    workspace.run(SEARCH)
    assert workspace.value("select status from dim_classes where origin = 'discovered'") == "dismissed"
    dismissed = dynamic_f1(workspace)
    assert dismissed[day(11)] == pytest.approx(counted[day(11)], abs=1e-12)
    assert dismissed[day(12)] == pytest.approx(counted[day(12)] * 3.3 / 3, abs=1e-12)

    workspace.configure(reference="train.parquet").run(SEARCH)
    assert workspace.query("from fct_discovered_classes").empty
    assert dynamic_f1(workspace)[day(11)] == pytest.approx(counted[day(11)] * 3.3 / 3, abs=1e-12)


@pytest.mark.full
def test_digits_in_columns_a_sampled_log_with_no_ids_and_multi_label_data(workspace):
    pixels, digits = load_digits(return_X_y=True)
    images = pd.DataFrame(pixels).add_prefix("pixel_").assign(true_label=digits).sample(frac=1, random_state=0)
    workspace.write("digits_train.csv", images[:900].query("true_label != 7"))
    live = images[900:].assign(predicted_at=day(0), predicted_label=lambda rows: rows["true_label"].replace(7, 1))
    workspace.write("digits.csv", live)
    log = project(workspace, 8)
    workspace.write("nameless.jsonl", log.drop(columns="prediction_id"))
    sets = log.assign(true_label=log["true_label"].fillna("a|z"))
    workspace.write("sets.parquet", sets)
    vectors = {"reference": "train.parquet", "features": "embedding"}
    workspace.configure(
        {
            "digits": {"predictions": "digits.csv", "reference": "digits_train.csv", "features": list(images)[:64]},
            "nameless": {"predictions": "nameless.jsonl", "discovery": {"sample_rows": 500}, **vectors},
            "sets": {"predictions": "sets.parquet", "task": "multilabel", **vectors},
        }
    ).run(SEARCH)
    found = workspace.query("from fct_discovered_classes").set_index("model_name")
    assert found["became"].dropna().to_dict() == {"digits": "7", "sets": "z"}
    nameless = found.loc["nameless"]
    assert (nameless["example_ids"], round(nameless["sample_rows"] / nameless["share"])) == ("[]", 500)


@pytest.mark.full
def test_bad_optional_inputs_are_named_and_the_night_still_publishes(workspace):
    log = project(workspace, 8)
    workspace.write("logs/good.parquet", log)
    uneven = [vector[: 3 if place % 7 == 3 else 4] for place, vector in enumerate(log["embedding"])]
    workspace.write("uneven.parquet", log.assign(embedding=uneven))
    workspace.write("counts.csv", "label,count\na,5\nb,3\nc,2\n")
    workspace.write("scores.csv", "label,score\na,0.9\nb,75\n")
    figures = [f"{day(0) + timedelta(number)},sales,{number**2}" for number in range(6)]
    workspace.write("kpis.csv", "\n".join(["date,name,value", *figures]))
    vectors = {"predictions": "logs", "reference": "train.parquet", "features": "embedding"}
    cases = {
        "uneven": (vectors | {"predictions": "uneven.parquet"}, "100 have 3 numbers, not 4"),
        "bare_log": (vectors | {"predictions": "bare.parquet"}, "700 lack 'embedding'"),
        "bare_reference": (vectors | {"reference": "counts.csv"}, "counts.csv has no column 'embedding'"),
        "no_reference": ({"predictions": "logs", "features": "embedding"}, "Discovery needs a `reference`"),
        "misspelt": (vectors | {"discovery": {"dismiss": ["cluster-1"]}}, "dismiss names 'cluster-1'"),
        "percent": ({"predictions": "logs", "explainability": "scores.csv"}, "outside [0, 1] ('b: 75')"),
        "short": ({"predictions": "logs", "kpis": "kpis.csv"}, "too few days for 'sales (5)'"),
        "lost": ({"predictions": "logs", "kpis": "lost.csv"}, "lost.csv does not exist"),
    }
    workspace.write("bare.parquet", log.drop(columns="embedding"))
    workspace.configure({name: settings for name, (settings, _) in cases.items()})
    checked = " ".join(call("check", "-c", workspace.config).stdout.split())
    for told in ("4 numbers a row in train.parquet", "bare.parquet has no column 'embedding'", "kpis 'sales'"):
        assert told in checked
    assert all(cases[name][1] in checked for name in ("bare_reference", "lost"))

    result = classwatch("run", cwd=workspace.root)
    assert result.returncode == 0, result.stderr
    for name, (_, message) in cases.items():
        assert message in " ".join(result.stdout.split())
        failed = workspace.query(f"from fct_data_quality where model_name = '{name}' and not passed")
        assert failed["message"].str.contains(message, regex=False).any()
    assert workspace.value("select count(distinct model_name) from fct_scorecard where macro_f1 > 0") == len(cases)
    assert workspace.value("select status from fct_discovered_classes where model_name = 'uneven'") == "ramping"


@pytest.mark.full
def test_an_example_that_has_left_the_source_is_not_shown(workspace):
    log = project(workspace, 8)
    workspace.write_days(log)
    workspace.run(SEARCH)
    erased = json.loads(workspace.value("select example_ids from fct_discovered_classes"))
    # Once a day of its week has expired, the search is not repeated.
    workspace.write_days(log[~log["prediction_id"].astype(str).isin(erased)])
    (workspace.root / f"logs/{day(1)}.parquet").unlink()
    workspace.run(SEARCH)
    examples = json.loads(workspace.value("select example_ids from fct_discovered_classes"))
    assert len(examples) == 20
    assert not [example for example in examples if example in erased or int(example) // 1_000_000 == 1]
