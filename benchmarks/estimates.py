"""Estimates against the truth that was withheld: their errors, intervals and alerts, and the labels to ask for."""

import argparse
import io
import json
import subprocess
import sys
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.metrics import f1_score

from benchmarks import timing
from benchmarks.alerts import alarm_days, incidents
from benchmarks.estimated import (
    CONFIDENT,
    PUBLIC,
    Simulated,
    audit,
    daily_f1,
    estimated,
    labeled_only,
    macro_estimates,
    public_log,
    week_late,
)
from benchmarks.logs import FOLDER
from benchmarks.timing import row
from evaluators.alerts.past import load_past
from evaluators.commands.sample import draw_sample, write_sample
from evaluators.state.marks import Marks

SHAPES = [
    *(Simulated(2, 500), Simulated(5, 2000), Simulated(5, 2000, 0.2)),
    *(Simulated(30, 5000, 0.1), Simulated(100, 1000)),
]
HISTORY, LEARNING_DAYS = 28, 14


def heading(*names):
    print()
    row(*names)
    print("|---" * len(names) + "|")


def cbpe(arguments, path, positive):
    """The command. NannyML gets an environment of its own, on a Python that it supports."""
    python, uv = FOLDER.absolute() / "cbpe/bin/python", Path(sys.prefix) / ".uv/bin/uv"
    if not python.exists():
        subprocess.run([uv, "venv", "--quiet", "--python", arguments.peer_python, python.parent.parent], check=True)
        subprocess.run([uv, "pip", "install", "-q", "--python", python, "nannyml==0.13.1", "statsmodels"], check=True)
    script = Path(__file__).parent / "peers" / "with_cbpe.py"
    return ["env", "NML_DISABLE_USAGE_LOGGING=1", python, script, path, *filter(None, [positive])]


def with_probabilities(log, seed):
    """CBPE needs one for every class. The others share what the confidence leaves."""
    names = sorted(log.predicted_label.unique())
    is_said = log.predicted_label.to_numpy()[:, None] == np.array(names)
    others = softmax(np.where(is_said, -np.inf, np.random.default_rng(seed).normal(size=is_said.shape)), axis=1)
    chances = np.where(is_said, log.confidence.to_numpy()[:, None], others * (1 - log.confidence.to_numpy()[:, None]))
    return log.assign(**{f"prob_{name}": chances[:, place] for place, name in enumerate(names)})


def public_logs(arguments):
    return {name: (public_log(arguments.data, name), own) for name, own in PUBLIC.items() if arguments.data}


def blind(folder, arguments):
    heading("No labels after 28 days", "Error", "CBPE's", "Ratio")
    logs = public_logs(arguments)
    for number, shape in enumerate(SHAPES[1:4]):
        log = with_probabilities(shape.log([arguments.seed, number], 84, harder_from=56), arguments.seed)
        logs[str(shape)] = log, PUBLIC["cards"]
    for number, (name, (log, settings)) in enumerate(logs.items()):
        with estimated(folder / str(number), {"m": labeled_only(log, log.number < HISTORY)}, settings) as run:
            ours = macro_estimates(run, "m").f1
        command = cbpe(arguments, folder / str(number) / "m.parquet", settings.get("positive_label"))
        theirs = pd.Series(json.loads(subprocess.run(command, check=True, capture_output=True).stdout))
        truth = daily_f1(log)[ours.index]
        errors = [(own - truth).abs().mean(skipna=False) for own in (ours, theirs.rename(date.fromisoformat))]
        row(name, f"{errors[0]:.4f}", f"{errors[1]:.4f}", f"{errors[0] / errors[1]:.2f}")


def held(found, truth):
    """Whether each day's interval holds the truth."""
    found = found.dropna(subset="f1_lower")
    return truth[found.index].between(found.f1_lower - 1e-12, found.f1_upper + 1e-12)


def all_logs(arguments, days):
    """By name, a few logs and their settings."""
    logs = {name: ([log] * arguments.trials, own) for name, (log, own) in public_logs(arguments).items()}
    for number, shape in enumerate(SHAPES):
        logs[str(shape)] = [shape.log([arguments.seed, number, n], days) for n in range(arguments.trials)], CONFIDENT
    return logs


def audits(folder, arguments):
    heading("3% labelled, mostly doubtful rows", "Error", "The sample's as it is", "Ratio", "Interval holds")
    for number, (name, (logs, settings)) in enumerate(all_logs(arguments, 84).items()):
        drawn = {f"m{n}": labeled_only(log, audit(log, [arguments.seed, n])) for n, log in enumerate(logs)}
        with estimated(folder / str(number), drawn, settings) as run:
            found = [
                (macro_estimates(run, m), daily_f1(drawn[m]), daily_f1(log)) for m, log in zip(drawn, logs, strict=True)
            ]
        ours = np.mean([(own.f1 - truth).abs().mean() for own, _, truth in found])
        plain = np.mean([(sample - truth).abs().mean() for _, sample, truth in found])
        holds = pd.concat([held(own, truth) for own, _, truth in found]).mean()
        row(name, f"{ours:.3f}", f"{plain:.3f}", f"{ours / plain:.2f}", f"{holds:.0%}")


def intervals(folder, arguments):
    heading("Labels a week late", "Days with an interval", "It holds", "Margin", "Error")
    for number, (name, (logs, settings)) in enumerate(all_logs(arguments, 168).items()):
        logs = {f"m{n}": log for n, log in enumerate(logs[:1] if name in PUBLIC else logs)}
        with estimated(folder / str(number), logs, settings) as run:
            found = [(week_late(run, model, log), daily_f1(log)) for model, log in logs.items()]
        holds = pd.concat([held(*own) for own in found])
        margin = np.mean([(own.f1_upper - own.f1_lower).mean() / 2 for own, _ in found])
        error = np.mean([(own.f1 - truth).abs().mean() for own, truth in found])
        row(name, f"{len(holds):,}", f"{holds.mean():.1%}", f"{margin:.3f}", f"{error:.3f}")


def pasts(run):
    return [load_past(run, name, list(Marks(run.engine, name, "score").done)) for name in run.models]


def alerts(folder, arguments):
    heading("Unchanged model", "Labels", "Nights", "With a new alert")
    days, trials = 84, range(2 * arguments.trials)
    labelling = {
        "none after 28 days": (HISTORY, lambda log, _: log.number < HISTORY),
        "3%, mostly doubtful": (LEARNING_DAYS, lambda log, n: audit(log, [arguments.seed, n])),
    }
    for number, shape in enumerate(SHAPES):
        for first, which in labelling.values():
            logs = {
                f"m{n}": labeled_only(log := shape.log([arguments.seed, 7, number, n], days), which(log, n))
                for n in trials
            }
            with estimated(folder / f"quiet_{number}_{first}", logs, CONFIDENT) as run:
                alarms = sum(day >= first for past in pasts(run) for day in alarm_days(past, days))
            nights, name = len(logs) * (days - first), next(k for k, own in labelling.items() if own[0] == first)
            row(shape, name, f"{nights:,}", f"{alarms / nights:.2%}")

    heading("Harder inputs, with no labels", "Macro F1 falls by", "Trials", "Flagged in two days", "By estimated_drop")
    onset = HISTORY + 7
    for number, (shape, harder) in enumerate((shape, harder) for shape in SHAPES[:4] for harder in (0.5, 1.0)):
        logs = {f"m{n}": shape.log([arguments.seed, 8, number, n], onset + 2, onset, harder) for n in range(20)}
        scores = [daily_f1(log[log.number >= onset - 4]).to_numpy() for log in logs.values()]
        fall = np.mean([own[:4].mean() - own[4:].mean() for own in scores])
        logs = {name: labeled_only(log, log.number < HISTORY) for name, log in logs.items()}
        with estimated(folder / f"harder_{number}", logs, CONFIDENT) as run:
            raised = [
                {s.name for own in incidents(past, onset + 2) for s in own.incident.signals if s.day >= onset}
                for past in pasts(run)
            ]
        row(shape, f"{fall:.2f}", len(logs), sum(map(bool, raised)), sum("estimated_drop" in own for own in raised))


def samples(folder, arguments):
    """A week with no label, after four weeks with all or with none. Its labels then come in a labels file."""
    heading("Long-tailed model", "History", "Labels", "Margin of the week's macro F1", "Error", "Interval holds")
    shape, size = Simulated(30, 3000, 0.1, tail=1.5), 500
    for history in (0, HISTORY):
        truths = {f"m{n}": shape.log([arguments.seed, 9, n], history + 7) for n in range(4 * arguments.trials)}
        logs = {name: labeled_only(log, log.number < history) for name, log in truths.items()}
        weeks = {name: log[log.number >= history] for name, log in truths.items()}
        with estimated(folder / f"before_{history}", logs, CONFIDENT) as run:
            chosen = {
                name: _filled(draw_sample(run, name, size, None, None, arguments.seed), weeks[name]) for name in logs
            }
        ways = {f"{size} chosen": chosen}
        for many in (size, 2 * size):
            ways[f"{many} at random"] = {
                name: week.sample(many, random_state=arguments.seed)[["prediction_id", "true_label"]].assign(
                    sampling_probability=many / len(week)
                )
                for name, week in weeks.items()
            }
        for way, labels in ways.items():
            with estimated(folder / f"{way}_{history}", logs, CONFIDENT, labels) as run:
                found = pd.DataFrame([macro_estimates(run, name, "7d").iloc[-1] for name in logs], index=list(logs))
            truth = pd.Series({n: f1_score(w.true_label, w.predicted_label, average="macro") for n, w in weeks.items()})
            margin, error = (found.f1_upper - found.f1_lower).mean() / 2, ((found.f1 - truth) ** 2).mean() ** 0.5
            row(shape, f"{history} days", way, f"{margin:.3f}", f"{error:.3f}", f"{held(found, truth).mean():.0%}")


def _filled(rows, truth):
    write_sample(rows, [], text := io.StringIO())
    asked = pd.read_csv(io.StringIO(text.getvalue()))
    return asked.assign(true_label=truth.set_index("prediction_id").true_label[asked.prediction_id].to_numpy())


def speed(_, arguments):
    heading("10M rows, the first 28 of 100 days labelled", "classwatch run", "CBPE", "Ratio")
    log = with_probabilities(Simulated(2, 100_000).log(arguments.seed, 100), arguments.seed)
    log = labeled_only(log, log.number < HISTORY).drop(columns=["confidence", "number"]).assign(score=log.prob_class_1)
    settings = {"columns": {"score": "score"}, "positive_label": "class_1", "segments": []}
    folder = timing.project("estimates", predictions="log.parquet", **settings)
    log.to_parquet(folder / "log.parquet", row_group_size=122_880)
    ours, theirs = timing.run(folder), timing.measure(*cbpe(arguments, folder / "log.parquet", "class_1"))
    row("Two classes", ours, theirs, f"{theirs.seconds / ours.seconds:.1f}x")


def main():
    parts = {part.__name__: part for part in (blind, audits, intervals, alerts, samples, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--data", type=Path, help="a folder with census, cards and electricity")
    parser.add_argument("--peer-python", default="3.12", help="the Python for NannyML")
    parser.add_argument("--trials", type=int, default=5, help="models of each kind")
    parser.add_argument("--seed", type=int, default=101, help="the method was tuned on 0")
    arguments = parser.parse_args()
    for part in arguments.parts:
        with TemporaryDirectory() as scratch:
            parts[part](Path(scratch), arguments)


if __name__ == "__main__":
    main()
