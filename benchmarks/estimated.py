"""Logs whose labels are withheld, and the night's estimates of them."""

from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy.special import expit, logit
from sklearn.metrics import f1_score

from benchmarks.traffic import START, WOBBLE
from evaluators.config.load import load_project
from evaluators.estimates.outlook import RECORD_DAYS, Calendar, estimate_windows
from evaluators.ingest.evidence import load_evidence
from evaluators.pipeline.class_lists import Weighing
from evaluators.pipeline.night import run_step
from evaluators.sql.schemas import day_number
from evaluators.sql.templates import render
from evaluators.sql.workbench import connect
from evaluators.state.run import open_run

PUBLIC = {
    "census": {"columns": {"score": "score"}, "positive_label": "yes", "primary_average": "macro"},
    "cards": {"columns": {"probabilities": "prob_"}},
    "electricity": {"columns": {"score": "score"}, "positive_label": "up", "primary_average": "macro"},
}
CONFIDENT = {"columns": {"confidence": "confidence"}}


@dataclass(frozen=True)
class Simulated:
    """A long-tailed model that is overconfident, more in some classes than in others.

    `wobble` moves its hit rate from day to day, unseen by its confidence.
    """

    classes: int
    rows: int
    wobble: float = 0.0
    tail: float = 1.0

    def __str__(self):
        return f"{self.classes} classes, {self.rows:,} rows a day" + (", restless" if self.wobble else "")

    def log(self, seed, days, harder_from=None, harder=1.0):
        """From `harder_from` on, every row's log-odds of being right are lower by `harder`."""
        random, size, frames = np.random.default_rng(seed), self.classes, []
        ease, usual = random.normal(2, 0.5, size), 1 / np.arange(1, size + 1) ** self.tail
        conceit = random.normal(0.4, 0.6, size)
        names = np.array([f"class_{number}" for number in range(size)])
        for day in range(days):
            rows = int(self.rows * random.lognormal(0, 0.3) * (0.6 if day % 7 > 4 else 1.1))
            shares = usual * random.lognormal(0, WOBBLE, size)
            said, elsewhere = random.choice(size, (2, rows), p=shares / shares.sum())
            odds = random.normal(ease[said], 1.3) - (harder if harder_from is not None and day >= harder_from else 0)
            other = np.where((random.random(rows) < 0.5) | (elsewhere == said), np.abs(said - 1), elsewhere)
            truth = np.where(random.random(rows) < expit(odds + random.normal(0, self.wobble)), said, other)
            columns = {"predicted_at": pd.Timestamp(START + timedelta(day)), "true_label": names[truth]}
            frames.append(
                pd.DataFrame(
                    columns | {"predicted_label": names[said], "confidence": expit(1.3 * odds + conceit[said])}
                )
            )
        return numbered(pd.concat(frames, ignore_index=True))


def numbered(log):
    return log.assign(prediction_id=np.arange(len(log)), number=(log.predicted_at - log.predicted_at.min()).dt.days)


def public_log(folder, name):
    log = numbered(pd.read_parquet(Path(folder) / name / "predictions.parquet"))
    chances = log.filter(like="prob_") if name == "cards" else pd.DataFrame([log.score, 1 - log.score]).T
    return log.assign(confidence=chances.max(axis=1))


def labeled_only(log, is_labeled):
    return log.assign(true_label=log.true_label.where(is_labeled))


def audit(log, seed, share=0.03):
    """Which rows get a label: mostly the doubtful ones."""
    interest = expit(-3 * logit(log.confidence.clip(1e-6, 1 - 1e-6)))
    return np.random.default_rng(seed).random(len(log)) < share * interest / interest.mean()


def daily_f1(log):
    """scikit-learn's macro F1 of the labelled rows."""
    days = log.dropna(subset="true_label").groupby(log.predicted_at.dt.date)
    return pd.Series({day: f1_score(own.true_label, own.predicted_label, average="macro") for day, own in days})


@contextmanager
def estimated(folder, logs, settings, labels=()):
    """Yields a run that has got as far as its estimates. Each log is a model, and may have late `labels`."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, log in logs.items():
        log.to_parquet(folder / f"{name}.parquet")
    models = {name: {"predictions": f"{name}.parquet"} | settings for name in logs}
    for name in labels:
        labels[name].to_csv(folder / f"{name}.csv", index=False)
        models[name]["labels"] = f"{name}.csv"
    (folder / "classwatch.yml").write_text(yaml.safe_dump({"models": models}))
    with open_run(load_project(folder / "classwatch.yml")) as run:
        for step in ("count", "relabel", "score", "estimate"):
            run_step(run, step)
        if blocked := [record.message for record in run.records.values() if record.message]:
            raise RuntimeError(blocked[0])
        yield run


def macro_estimates(run, name, period="day"):
    where = f"model_name = '{name}' and average = 'macro' and period = '{period}' and basis <> 'labels'"
    return pd.DataFrame(run.engine.rows(f"from fct_estimates where {where} order by period_end")).set_index(
        "period_end"
    )


def week_late(run, name, log):
    """Each day's macro F1 as it would have been estimated with the labels of its last seven days withheld."""
    days = sorted({day_number(when.date()) for when in log.predicted_at.unique()})
    subject, evidence, _ = load_evidence(run, name, Calendar(days, days), days[0], days[-1])
    windows, found = Weighing(run, name).windows, []
    for last in range(days[-1], days[0], -RECORD_DAYS):
        with connect() as connection:
            calendar = Calendar(days, [day for day in days if day <= last])
            estimate_windows(connection, subject, evidence, calendar, [], windows, last + 7)
            found.append(connection.sql(render("estimate_record")).df(date_as_object=True))
    record = pd.concat(found)
    return record[record.average == "macro"].set_index("day").sort_index()
