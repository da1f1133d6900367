"""Every sentence of every message is true of the logged rows."""

import calendar
import os
import re
from datetime import date

import numpy as np
import pandas as pd
import pytest

from evaluators.alerts.diagnosis import phrases
from tests.alerts.sentences import READERS, Reader
from tests.support import PUBLIC_DATA, day, needs_public_data

LABELS, REGIONS = list("abcdef"), ["de", "fr", "uk"]
ONSET, DAYS = 21, 27
SEEDS = range(int(os.environ.get("SEEDS", 1)))


def plant(kind, rows, number, random, target, other):
    """One day's rows, as they are once the change has begun."""
    is_target, in_uk, coin = rows.y_true == target, rows.region == "uk", random.random(len(rows))
    anything = random.choice([label for label in LABELS if label != target], len(rows))
    match kind:
        case "one mistake" | "a floor" | "weighted" | "reference classes" | "own weekends":
            return rows.assign(y_pred=rows.y_pred.mask(is_target & (coin < 0.6), other))
        case "even mistakes":
            return rows.assign(y_pred=rows.y_pred.mask(is_target & (coin < 0.7), anything))
        case "one region":
            return rows.assign(y_pred=rows.y_pred.mask(is_target & in_uk, other))
        case "a swap":
            return rows.assign(y_pred=rows.y_pred.replace({target: other, other: target}))
        case "all classes" | "fewer labels":
            rows = rows.assign(y_pred=rows.y_pred.mask(coin < 0.1, anything))
            return rows.assign(y_true=rows.y_true.mask(coin > 0.8)) if kind == "fewer labels" else rows
        case "worse later":
            return rows.assign(y_pred=rows.y_pred.mask(coin < (0.15 if number < ONSET + 3 else 0.8), anything))
        case "the mix" | "the mix in one region":
            return pd.concat([rows, *[rows[is_target & (in_uk | (kind == "the mix"))]] * 4])
        case "a new class":
            return rows.assign(y_true=rows.y_true.mask(in_uk & (rows.y_pred == other), "z"))
        case "a rename":
            return rows.replace({"y_true": {target: "z"}})
        case "a class goes":
            return rows[~is_target]
        case "no labels yet":
            return rows.assign(y_true=None, y_pred=rows.y_pred.mask(is_target, other))
    raise ValueError(kind)


KINDS = {
    **{kind: {} for kind in ("one mistake", "even mistakes", "one region", "a swap", "all classes", "worse later")},
    **{kind: {} for kind in ("the mix", "the mix in one region", "a new class", "a rename", "a class goes")},
    **{kind: {} for kind in ("no labels yet", "fewer labels", "weighted", "own weekends")},
    "a floor": {"alerts": {"floors": [{"recall": 0.6}]}},
    "reference classes": {"class_set": "reference", "reference": "train.csv"},
}
REFERENCE = [*LABELS, "never"]


def generated(kind, seed):
    random, days = np.random.default_rng([seed, list(KINDS).index(kind)]), []
    shares, size = random.dirichlet([8] * len(LABELS)), int(random.integers(1500, 3000))
    target, other = random.choice(LABELS, 2, replace=False)
    for number in range(DAYS):
        truth = random.choice(LABELS, size, p=shares)
        accuracy = 0.65 if kind == "own weekends" and day(number).weekday() > 4 else 0.88
        said = np.where(random.random(size) < accuracy, truth, random.choice(LABELS, size))
        rows = pd.DataFrame(
            {"date": day(number), "y_true": truth, "y_pred": said, "region": random.choice(REGIONS, size)}
        )
        rows["sample_weight"] = random.uniform(0.5, 2, size) if kind == "weighted" else 1.0
        days.append(
            plant(kind, rows, number, random, target, other) if number >= ONSET - (kind == "own weekends") else rows
        )
    return pd.concat(days, ignore_index=True)


@pytest.fixture
def spans(monkeypatch):
    """The days behind each phrase for days, once the phrase has been found to describe them."""
    found, span = {}, phrases.span

    def recorded(history, places):
        text, days = span(history, places), [history.days[place] for place in places]
        first, last = (date.fromisoformat(re.findall(r"\d{4}-\d\d-\d\d", text)[end]) for end in (0, -1))
        named = {number for number, name in enumerate(calendar.day_name) if name in text}
        between = [own for own in history.days if first <= own <= last]
        if "of the days" in text:
            assert (int(text.split()[0]), first, last) == (len(days), days[0], days[-1])
        else:
            assert days == [own for own in between if (own.weekday() in named) == ("only" in text)], text
        found[text] = days
        return text

    for module in ("phrases", "wording"):
        monkeypatch.setattr(f"evaluators.alerts.diagnosis.{module}.span", recorded)
    return found


def read_all(workspace, logs, spans):
    """Gives the kinds of sentence that were met, and each model's messages."""
    used, messages = set(), {}
    for name, log in logs.items():
        reader = Reader(log, spans, REFERENCE if name.startswith("reference") else None)
        own = f"where model_name = '{name}' and likely_cause not like '%stopped'"
        incidents = workspace.query(f"from fct_incidents {own} order by opened_on")
        for incident in incidents.itertuples():
            reader.check(incident.message, incident)
        for evidence in workspace.query(f"from fct_alerts {own}").evidence:
            reader.check(evidence)
        used, messages[name] = used | reader.used, " ".join(incidents.message)
    return used, messages


@pytest.mark.full
@pytest.mark.parametrize("seed", SEEDS)
def test_generated_incidents(workspace, spans, seed):
    logs = {kind: generated(kind, seed) for kind in KINDS}
    workspace.write("train.csv", "label,count\n" + "".join(f"{label},9\n" for label in REFERENCE))
    for kind, log in logs.items():
        workspace.write(f"{kind}.parquet", log)
    models = {kind: {"predictions": f"{kind}.parquet", "segments": ["region"], **own} for kind, own in KINDS.items()}
    workspace.configure(models).run(through=day(DAYS - 1))

    used, messages = read_all(workspace, logs, spans)
    assert all(messages.values())
    assert len(used) >= len(READERS) - 3
    assert "now taken for" in messages["one mistake"]
    assert "taken for" not in messages["even mistakes"]
    assert "mostly in region uk" in messages["one region"]
    assert "mostly in" not in messages["one mistake"] + messages["all classes"] + messages["the mix"]


@pytest.mark.full
@needs_public_data
def test_public_predictions(workspace, spans):
    paths = {name: PUBLIC_DATA / name / "predictions.parquet" for name in ("census", "cards", "electricity")}
    workspace.configure({name: {"predictions": str(path)} for name, path in paths.items()}).run()
    logs = {name: pd.read_parquet(path) for name, path in paths.items()}
    logs = {
        name: log.assign(
            date=log.predicted_at.dt.date,
            y_true=log.true_label,
            y_pred=log.predicted_label,
            region="all",
            sample_weight=1,
        )
        for name, log in logs.items()
    }
    _, messages = read_all(workspace, logs, spans)
    assert all(messages.values())
    assert "Macro F1 fell from 0.76 (2026-02-06 to 2026-03-05) to 0.52 (2026-03-06)." in messages["cards"]
