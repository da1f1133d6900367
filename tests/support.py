"""Projects in temporary folders, seeded logs, and scikit-learn as the oracle."""

import json
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import precision_recall_fscore_support
from typer.testing import CliRunner

from evaluators.cli import app
from evaluators.config.load import load_project
from evaluators.pipeline.night import STEPS, run_step
from evaluators.sql.schemas import mart_schemas
from evaluators.state.run import open_run
from evaluators.warehouse.publish import open_marts

ROOT = Path(__file__).parent.parent
CASES = Path(__file__).parent / "cases"
PUBLIC_DATA = ROOT.parent / "shared" / "data"
needs_public_data = pytest.mark.skipif(not PUBLIC_DATA.is_dir(), reason="the public predictions are not here")
START = date(2026, 3, 1)
POOLED = "model_version = '*' and segment_name = '*'"


def day(number):
    return START + timedelta(int(number))


def make_log(days, rows=200, labels="abcd", accuracy=0.8, seed=0, **choices):
    """Seeded long-tailed rows. `days` are numbers from START; `choices` add columns with those values."""
    frames = []
    for number in range(days) if isinstance(days, int) else days:
        random = np.random.default_rng([*np.ravel(seed), abs(number)])
        shares = 1 / np.arange(1, len(labels) + 1)
        truth = random.choice(list(labels), rows, p=shares / shares.sum())
        frame = {
            "prediction_id": number * 1_000_000 + np.arange(rows),
            "predicted_at": pd.Timestamp(day(number)) + pd.to_timedelta(random.integers(86_400, size=rows), "s"),
            "true_label": truth,
            "predicted_label": np.where(random.random(rows) < accuracy, truth, random.choice(list(labels), rows)),
        }
        frames.append(pd.DataFrame(frame | {name: random.choice(values, rows) for name, values in choices.items()}))
    return pd.concat(frames, ignore_index=True)


def classwatch(*arguments, cwd=None, env=None):
    """The command, as its own process."""
    command = [sys.executable, "-m", "evaluators", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)


def call(*arguments):
    """The command, in this process. A user's mistake comes back as its exception."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def score(*arguments):
    return json.loads(call("score", *arguments, "--format", "json").stdout)


class Workspace:
    """A project folder. Runs happen in this process, which spares each the start of dbt and GX."""

    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        self.config = self.root / "classwatch.yml"

    def configure(self, models=None, **settings):
        """With no `models`, the settings are those of one model, `m`, that reads logs/."""
        written = {"models": models, **settings} if models else {"models": {"m": {"predictions": "logs"} | settings}}
        self.config.write_text(yaml.safe_dump(written, allow_unicode=True), encoding="utf-8")
        return self

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        elif path.suffix == ".parquet":
            content.to_parquet(path, index=False)
        elif path.suffix == ".jsonl":
            content.to_json(path, orient="records", lines=True, date_format="iso", double_precision=15)
        else:
            content.to_csv(path, index=False)
        return path

    def write_days(self, log, folder="logs", ending="parquet"):
        for when, rows in log.groupby(log["predicted_at"].dt.date):
            self.write(f"{folder}/{when}.{ending}", rows)

    def run(self, steps=STEPS, **options):
        """Each model's record of the run."""
        with open_run(load_project(self.config), **options) as run:
            for step in steps:
                run_step(run, step)
            run.finish()
        return run.records

    def query(self, sql):
        with open_marts(self.root / "output" / "marts.duckdb") as marts:
            return marts.execute(sql).df(date_as_object=True)

    def value(self, sql):
        (found,) = self.query(sql).iloc[:, 0]
        return found

    def marts(self, without=()):
        return {name: self.query(f"from {name} order by all") for name in mart_schemas() if name not in without}


def assert_same_marts(actual, expected):
    assert actual.keys() == expected.keys()
    for name, frame in expected.items():
        pd.testing.assert_frame_equal(actual[name], frame, rtol=1e-9 if "incident" in name else 0, atol=1e-12, obj=name)


def sklearn_scores(rows, average, **options):
    """Precision, recall and F1 of a frame's labelled rows."""
    options = {"zero_division": 0, "sample_weight": rows.get("sample_weight")} | options
    return precision_recall_fscore_support(rows["true_label"], rows["predicted_label"], average=average, **options)[:3]
