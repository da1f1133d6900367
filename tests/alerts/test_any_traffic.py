"""Whatever the traffic does, no model is blocked by its own diagnosis, and night by night equals all at once."""

import os

import numpy as np
import pandas as pd
import pytest

from tests.support import Workspace, assert_same_marts, day

DAYS, MODELS = 50, 8
SEEDS = range(int(os.environ.get("SEEDS", 1)))
SETTINGS = [
    {"primary_average": "micro"},
    {"task": "multilabel", "primary_average": "samples"},
    {"class_set": "true", "zero_division": "exclude"},
    {"class_set": "reference", "reference": "train.csv", "zero_division": 1},
    {"reference": "train.csv", "primary_average": "dynamic"},
    {"taxonomy": "tree.csv", "primary_average": "hierarchical"},
    {"alerts": {"mute": [{"label": "b"}, {"segment": "us"}], "floors": [{"recall": 0.6, "precision": 0.5}]}},
    {
        "alerts": {
            "accept": [{"on": str(day(20))}, {"label": "a", "on": str(day(35))}],
            "rules": {"average_floor": {"threshold": 0.6}},
        }
    },
]


def restless(random):
    """Every few days something changes: the mix, the mistakes, the volume, the labels or the version."""
    labels, days = np.array([*"abcde", None], dtype=object), []
    shares, confusion = np.array([4, 3, 2, 1, 0, 0.0]), np.eye(6) * 20 + [1, 1, 1, 1, 0, 0]
    size, coverage, version = 600, 1.0, 0
    for number in range(DAYS):
        own, other = random.integers(5), random.integers(6)
        match random.integers(24):
            case 0:
                shares[own] = random.choice([1e-9, 0.05, 8])
            case 1:
                confusion[own, other] += random.choice([5, 1000])
            case 2:
                confusion = np.eye(6) * 20 + [1, 1, 1, 1, 0, 0]
            case 3:
                size = random.choice([0, 5, 100, 3000])
            case 4:
                coverage = random.choice([0, 0.3, 0.8, 1])
            case 5:
                version += 1
            case 6:
                confusion[:, other] += 1000
        truth = random.choice(6, size, p=shares / shares.sum())
        said = (
            random.random((size, 1)) > (confusion.cumsum(axis=1) / confusion.sum(axis=1, keepdims=True))[truth]
        ).sum(axis=1)
        known = np.where(random.random(size) < coverage, labels[truth], None)
        columns = {"y_true": known, "y_pred": labels[said], "region": random.choice(["eu", "us"], size)}
        days.append(pd.DataFrame({"date": day(number), "version": f"v{version}", **columns}))
    return pd.concat(days)


@pytest.mark.full
@pytest.mark.parametrize("seed", SEEDS)
def test_restless_traffic(tmp_path, seed):
    live, fresh = Workspace(tmp_path / "live"), Workspace(tmp_path / "fresh")
    for workspace in (live, fresh):
        workspace.write("train.csv", "label,count\na,5\nb,3\nc,2\nz,1\n")
        workspace.write("tree.csv", "label,parent\na,p\nb,p\nc,q\nd,q\n")
        models = {}
        for number in range(MODELS):
            workspace.write(f"{number}.parquet", restless(np.random.default_rng([seed, number])))
            # A stated delay leaves nothing for the nights to learn that one run could not know.
            own = {"segments": ["region"], "checks": {"label_delay_days": 0}, **SETTINGS[number % len(SETTINGS)]}
            models[f"m{number}"] = {"predictions": f"{number}.parquet", **own}
        workspace.configure(models)
    for workspace, last in [(live, 25), (live, 48), (live, 49), (fresh, 49)]:
        records = workspace.run(["count", "relabel", "score", "alert", "publish"], through=day(last))
        assert not [record.message for record in records.values() if record.status == "blocked"]

    def incidents(workspace):
        marts = {name: frame for name, frame in workspace.marts().items() if "incident_id" in frame}
        return {
            name: frame[~frame.incident_id.str.contains("_")].reset_index(drop=True) for name, frame in marts.items()
        }

    assert_same_marts(incidents(live), found := incidents(fresh))
    assert len(found["fct_incidents"]) > MODELS
    assert not found["fct_alerts"][["message", "evidence"]].stack().str.contains(r"\bnan|None|\binf\b").any()
