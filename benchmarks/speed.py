"""classwatch beside its peers, as whole processes in one run. Name parts to run only those."""

import argparse
import statistics
import subprocess
import sys
import timeit
from functools import partial
from pathlib import Path

import pyarrow.csv

from benchmarks.logs import FOLDER, Logs
from benchmarks.timing import CLASSWATCH, Cost, measure, project, row, run

PEERS = Path(__file__).parent / "peers"
MONITORS = {"evidently": ["evidently==0.7.23", "pandas<3"], "nannyml": ["nannyml==0.13.1", "statsmodels"]}
MILLION = Logs(1_000_000)


def against(what, ours, name, theirs):
    row(what, ours, f"{name}: {theirs}", f"{theirs.seconds / ours.seconds:.2f}x")


def median(costs):
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def first():
    """Three rounds in turn, since a machine's speed drifts."""
    peers, rounds = {"tuned scikit-learn": "tuned_sklearn.py", "DuckDB's bare scan": "bare_scan.py"}, []
    for _ in range(3):
        folder = MILLION.link(project("first"), range(100))
        rounds.append([run(folder), *(measure(sys.executable, PEERS / p, folder / "logs") for p in peers.values())])
    ours, *theirs = map(median, zip(*rounds, strict=True))
    for name, cost in zip(peers, theirs, strict=True):
        against("First run, 100M rows", ours, name, cost)


def monitors():
    """Opt-in: each gets an environment of its own, and takes minutes."""
    folder, uv = MILLION.link(project("monitors"), range(10)), Path(sys.prefix) / ".uv/bin/uv"
    ours = run(folder)
    for name, requirements in MONITORS.items():
        if not (python := FOLDER.absolute() / name / "bin/python").exists():
            subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, FOLDER / name], check=True)
        subprocess.run([uv, "pip", "install", "--quiet", "--python", python, *requirements], check=True)
        # Both report usage unless they are told not to.
        quiet = ["env", "DO_NOT_TRACK=1", "EVIDENTLY_DISABLE_TELEMETRY=1", "NML_DISABLE_USAGE_LOGGING=1"]
        theirs = measure(*quiet, python, PEERS / f"with_{name}.py", folder / "logs")
        against("First run, 10M rows", ours, name, theirs)


def nights():
    logs, costs = Logs(200_000), {}
    for days in (30, 300):
        run(folder := logs.link(project(f"nights_{days}"), range(days)))
        costs[days] = median(run(logs.link(folder, [days + night])) for night in range(3))
    row(
        "One new day on 300 days",
        costs[300],
        f"on 30 days: {costs[30]}",
        f"{costs[300].seconds / costs[30].seconds:.2f} of it",
    )
    idle = median(run(folder) for _ in range(3))
    row("Nothing new on 300 days", idle, f"one new day: {costs[300]}", f"{idle.seconds / costs[300].seconds:.2f} of it")


def score():
    path = project("score") / "small.csv"
    pyarrow.csv.write_csv(Logs(5000).day(0), path)
    pairs = [
        (measure(CLASSWATCH, "score", path), measure(sys.executable, PEERS / "one_file.py", path)) for _ in range(7)
    ]
    ours, theirs = map(median, zip(*pairs, strict=True))
    against("`score`, 5,000-row CSV", ours, "pandas and scikit-learn", theirs)


def evaluate():
    from sklearn.metrics import classification_report

    import evaluators

    strings = MILLION.day(0).select(["true_label", "predicted_label"]).to_pandas()
    integers = strings.apply(lambda column: column.str.removeprefix("class_").astype(int))
    for kind, frame, repeats in [("integer", integers, 5), ("string", strings, 1)]:
        labels = {"y_true": frame["true_label"], "y_pred": frame["predicted_label"]}
        ours, theirs = (
            statistics.median(timeit.repeat(partial(function, **labels), number=1, repeat=times))
            for function, times in [(evaluators.evaluate, 9), (classification_report, repeats)]
        )
        row(
            f"`evaluate`, 1M {kind} labels",
            f"{ours:.3f} s",
            f"`classification_report`: {theirs:.2f} s",
            f"{theirs / ours:.1f}x",
        )


def probabilities():
    import numpy as np
    from sklearn import calibration, metrics

    import evaluators

    log = pyarrow.concat_tables(Logs(1_000_000, 2, True).day(number) for number in range(10))
    truth, scores = (np.asarray(log["true_label"]) == "class_1").astype(int), np.asarray(log["probability"])
    figures = [metrics.roc_auc_score, metrics.average_precision_score, metrics.log_loss, metrics.brier_score_loss]
    figures.append(partial(calibration.calibration_curve, n_bins=10, strategy="uniform"))
    ours, theirs = (
        statistics.median(timeit.repeat(work, number=1, repeat=3))
        for work in (
            lambda: evaluators.evaluate(truth, y_score=scores),
            lambda: [figure(truth, scores) for figure in figures],
        )
    )
    row(
        "`evaluate`, five figures of 10M scores",
        f"{ours:.2f} s",
        f"scikit-learn: {theirs:.2f} s",
        f"{theirs / ours:.1f}x",
    )


def scored():
    """The same files, with and without their probabilities."""
    for role, classes, settings in [("score", 2, {"positive_label": "class_1"}), ("confidence", 50, {})]:
        logs, settings = Logs(1_000_000, classes, True), settings | {"columns": {role: "probability"}}
        rounds = [[run(logs.link(project("scored", **own), range(100))) for own in (settings, {})] for _ in range(2)]
        ours, plain = map(median, zip(*rounds, strict=True))
        row(
            f"First run, 100M rows with a {role}",
            ours,
            f"without: {plain}",
            f"{ours.seconds / plain.seconds:.2f} of it",
        )


def growth():
    """Ten times the work of a first run on 10 days of 100,000 rows."""
    base = run(Logs(100_000).link(project("growth"), range(10)))
    row("First run, 1M rows", base, "", "")
    for what, logs, days, models in [
        ("10x the rows", MILLION, 10, 1),
        ("10x the days", Logs(100_000), 100, 1),
        ("10x the classes", Logs(100_000, 500), 10, 1),
        ("20 models", Logs(100_000), 10, 20),
    ]:
        cost = run(logs.link(project("growth", models), range(days)))
        row(
            what,
            cost,
            "",
            f"{cost.seconds / base.seconds:.1f} of the time, {cost.gigabytes / base.gigabytes:.1f} of the memory",
        )


def main():
    parts = {part.__name__: part for part in (first, nights, score, evaluate, probabilities, scored, growth, monitors)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts)[:-1], help=", ".join(parts))
    arguments = parser.parse_args()
    print("| Measure | classwatch | Against | Ratio |\n|---|---|---|---|")
    for name in arguments.parts:
        parts[name]()


if __name__ == "__main__":
    main()
