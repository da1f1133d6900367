"""Scores in simulation: how often the intervals hold, and how often the rules fire, rightly or not."""

import argparse
from collections import Counter
from datetime import timedelta
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import yaml
from scipy.special import softmax

from benchmarks.traffic import START, WOBBLE
from evaluators import evaluate

DAYS, ONSET, LEARNING_DAYS = 74, 35, 14
# Classes, the share of the first, and rows a day.
SHAPES = [(2, 0.005, 10_000), (2, 0.05, 2000), (2, 0.4, 300), (4, 0.1, 2000)]
# What changes, and the cause that should be named.
PLANTED = {
    "the ranking is blurred": ({"separation": 1.4}, "ranking_degradation"),
    "every score is lower": ({"shift": -3}, "threshold_mismatch"),
    "the scores are overconfident": ({"sharpness": 2}, "miscalibration"),
}


def draw(random, classes, separation, share, rows, shift=0, sharpness=1):
    """The truth, and its calibrated probabilities. Class 0 has the given share."""
    shares = np.array([share, *[(1 - share) / (classes - 1)] * (classes - 1)])
    truth, step = random.choice(classes, rows, p=shares), separation / 2**0.5
    odds = step * random.normal(step * np.eye(classes)[truth]) + np.log(shares)
    odds[:, 0] += shift
    return truth, softmax(sharpness * odds, axis=1)


def auc_coverage(random, classes, separation, share, rows, trials):
    """Of ROC-AUC's interval, and of average precision's."""

    def scored(size, **options):
        truth, chances = draw(random, classes, separation, share, size)
        return evaluate(truth, y_score=chances, pos_label=0 if classes == 2 else None, **options)

    true = scored(1_000_000).probability
    found = [own.probability for own in scored(rows * trials, by=np.arange(rows * trials) // rows).groups.values()]
    return [
        np.mean([own[f"{name}_lower"] <= true[name] <= own[f"{name}_upper"] for own in found if own[name] is not None])
        for name in ("roc_auc", "average_precision")
    ]


def intervals(arguments):
    print("| Classes | True rows in the rarest | ROC-AUC | Average precision |\n|---|---|---|---|")
    for classes, rarest in product([2, 3, 8], [15, 30, 100]):
        random = np.random.default_rng([arguments.seed, classes, rarest])
        shapes = product([1, 2, 3], [0.05, 1 / classes])
        found = np.array([auc_coverage(random, classes, d, share, round(rarest / share), 1000) for d, share in shapes])
        ranges = " | ".join(f"{own.mean():.1%} ({own.min():.1%} to {own.max():.1%})" for own in found.T)
        print(f"| {classes} | {rarest} | {ranges} |", flush=True)


def project(folder, shape, seeds, days, change=None):
    """One model for each seed, with uneven volume and a daily wobble in its mix and its skill."""
    (classes, share, rows), models = shape, {}
    folder.mkdir(parents=True)
    for number, seed in enumerate(seeds):
        random, tables = np.random.default_rng(seed), []
        for day in range(days):
            size = int(rows * random.lognormal(0, 0.3) * (0.6 if day % 7 > 4 else 1.1))
            traits = {"separation": 2.5 * random.lognormal(0, 0.02), "share": share * random.lognormal(0, WOBBLE)}
            truth, chances = draw(random, classes, rows=size, **traits | (change if change and day >= ONSET else {}))
            columns = {"predicted_at": np.full(size, np.datetime64(START + timedelta(day))), "true_label": truth}
            columns["region"] = random.choice(["amer", "emea", "apac"], size)
            tables.append(pa.table(columns | {f"p_{place}": chances[:, place] for place in range(classes)}))
        pq.write_table(pa.concat_tables(tables), folder / f"{number}.parquet")
        own = (
            {"columns": {"score": "p_0"}, "positive_label": 0} if classes == 2 else {"columns": {"probabilities": "p_"}}
        )
        models[f"m{number}"] = {"predictions": f"{number}.parquet", "segments": ["region"]} | own
    (folder / "classwatch.yml").write_text(yaml.safe_dump({"models": models}))
    return SimpleNamespace(config=folder / "classwatch.yml", models=list(models))


def alerts(arguments):
    from benchmarks.alerts import alarm_days, incidents, scored

    with TemporaryDirectory() as scratch:
        print("| Classes | Share of the first | Rows a day | Nights | With a new alert |\n|---|---|---|---|---|")
        for number, shape in enumerate(SHAPES):
            seeds = [[arguments.seed, number, trial] for trial in range(arguments.trials)]
            with scored(project(Path(scratch) / f"quiet_{number}", shape, seeds, DAYS)) as (_, pasts):
                alarms = sum(day >= LEARNING_DAYS for past in pasts.values() for day in alarm_days(past, DAYS))
            nights = len(seeds) * (DAYS - LEARNING_DAYS)
            print(f"| {shape[0]} | {shape[1]:.1%} | {shape[2]:,} | {nights:,} | {alarms / nights:.2%} |", flush=True)
        print("\n| With 100 positives a day | Trials | Caught within three days | Right cause |\n|---|---|---|---|")
        for number, (name, (change, cause)) in enumerate(PLANTED.items()):
            seeds, tally = [[arguments.seed, 9, number, trial] for trial in range(arguments.trials)], Counter()
            with scored(project(Path(scratch) / f"planted_{number}", SHAPES[1], seeds, ONSET + 3, change)) as (
                _,
                pasts,
            ):
                for past in pasts.values():
                    causes = [own.likely_cause for own in incidents(past, ONSET + 3) if own.lead.day >= ONSET]
                    tally.update(caught=bool(causes), right=cause in causes)
            print(f"| {name} | {len(seeds)} | {tally['caught']} | {tally['right']} |", flush=True)


def main():
    parts = {"intervals": intervals, "alerts": alerts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--trials", type=int, default=20, help="models of each kind")
    parser.add_argument("--seed", type=int, default=101, help="the intervals and the rules were tuned on 0")
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments)


if __name__ == "__main__":
    main()
