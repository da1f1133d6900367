"""False alarms, detection and diagnosis: simulated logs, through the nightly run's own steps."""

import argparse
from collections import Counter
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import nights
from benchmarks.scenarios import PLANTED, SHAPES, onset, second_onset, unchanged, with_incident
from benchmarks.traffic import START
from evaluators.alerts.health.rhythm import overdue_from
from evaluators.alerts.past import load_past
from evaluators.config.alerts import AlertSettings, CheckSettings
from evaluators.config.load import load_project
from evaluators.pipeline.night import run_step
from evaluators.state.marks import Marks
from evaluators.state.run import open_run

# A weekly pattern is known once it has been seen twice.
LEARNING_DAYS = 14
BARE_THRESHOLDS = """
    select count(distinct period_end) as nights from (
        select period_end from fct_scorecard where {pooled} and macro_f1_change < -0.03 * (macro_f1 - macro_f1_change)
        union all
        select period_end from fct_class_metrics where {pooled}
        qualify f1 < 0.95 * max(f1) over (
            partition by label order by period_end range between interval 7 days preceding and interval 7 days preceding
        )
    ) where period_end >= date '{first}'
"""


@contextmanager
def scored(project):
    """Yields the run, and what each model's alerts are judged on."""
    with open_run(load_project(project.config)) as run:
        for step in ("count", "relabel", "score", "estimate"):
            run_step(run, step)
        if blocked := [record.message for record in run.records.values() if record.message]:
            raise RuntimeError(blocked[0])
        yield run, {name: load_past(run, name, list(Marks(run.engine, name, "score").done)) for name in project.models}


def incidents(past, days):
    """Those of warning severity or worse, as they stand after so many days."""
    diagnoses, _ = past.replay(AlertSettings(), START + timedelta(days))
    return [diagnosis for diagnosis in diagnoses if diagnosis.incident.severity != "info"]


def alarm_days(past, days):
    found = [diagnosis.incident for diagnosis in incidents(past, days)]
    alarms = {e.signal.day for incident in found for e in incident.episodes if e.severity != "info"}
    logged = [past.history.days[day] for day in np.flatnonzero(past.history.rows)]
    for place, resumed in enumerate(logged[1:], start=1):
        # The run of that day would not have its rows yet.
        if (overdue := overdue_from(logged[:place], CheckSettings().max_age_days)) <= resumed:
            alarms.add((overdue - START).days)
    return alarms | {incident.lead.day for incident in found}


def false_alarms(folder, arguments):
    print("| Unchanged model | Nights | With a new alert | Past the bare thresholds | In its first two weeks |")
    print("|---|---|---|---|---|")
    for number, shape in enumerate(SHAPES):
        tally = Counter()
        for seed in arguments.seeds:
            project = unchanged(folder / f"seed_{seed}" / f"shape_{number}", shape, arguments.days, seed)
            with scored(project) as (run, pasts):
                for name, past in pasts.items():
                    pooled = f"model_name = '{name}' and segment_name = '*' and period = '7d'"
                    first = START + timedelta(LEARNING_DAYS)
                    (bare,) = run.engine.rows(BARE_THRESHOLDS.format(pooled=pooled, first=first))
                    tally.update(nights=arguments.days - LEARNING_DAYS, young=LEARNING_DAYS, bare=bare["nights"])
                    tally.update(
                        "late" if day >= LEARNING_DAYS else "early" for day in alarm_days(past, arguments.days)
                    )
        ours, bare, early = (
            tally["late"] / tally["nights"],
            tally["bare"] / tally["nights"],
            tally["early"] / tally["young"],
        )
        print(f"| {shape} | {tally['nights']:,} | {ours:.2%} | {bare:.0%} | {early:.1%} |", flush=True)


def judge(past, planted, trial):
    """Whether it is caught in time, with the right cause, and open on every day since. And as how much news."""
    start = second_onset(trial) if planted.then else onset(trial)
    found = incidents(past, start + (2 if planted.then else planted.within))
    # A notification goes out for a new incident, and for one that has got worse.
    caught = [
        d
        for d in found
        if d.incident.open_episodes and start <= (d.lead.day if d.incident.worsening else d.incident.opened)
    ]
    if not caught:
        return Counter(trials=1)
    is_right = max(caught, key=lambda d: d.lead.strength).cause == planted.cause
    later = [d.incident for d in incidents(past, onset(trial) + planted.lasts) if d.lead.day >= onset(trial)]
    stays = any(own.opened in {d.incident.opened for d in caught} and own.open_episodes for own in later)
    told = len(later) + sum(bool(own.worsening) for own in later)
    return Counter(trials=1, caught=1, right=is_right, stays=is_right and stays, told=told)


def detection(folder, arguments):
    print("\n| Incident | Rows a day | Within days | Trials | Caught | Right cause | Open to the end | Told of |")
    print("|---|---|---|---|---|---|---|---|")
    for number, planted in enumerate(PLANTED):
        tally = Counter()
        for seed in arguments.seeds:
            project = with_incident(folder / f"seed_{seed}" / f"planted_{number}", planted, arguments.trials, seed)
            with scored(project) as (_, pasts):
                for trial, past in enumerate(pasts.values()):
                    tally += judge(past, planted, trial)
        kind, within = (f"{planted.kind}, then {planted.then}", 2) if planted.then else (planted.kind, planted.within)
        counts = " | ".join(str(tally[name]) for name in ("trials", "caught", "right", "stays"))
        print(
            f"| {kind} | {planted.rows:,} | {within} | {counts} | {tally['told'] / tally['caught']:.2f} |",
            flush=True,
        )


def main():
    parts = {"quiet": false_alarms, "planted": detection, "lag": nights.false_alarms, "health": nights.health}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--days", type=int, default=104, help="of each unchanged model")
    parser.add_argument("--nights", type=int, default=20, help="replayed with lagging labels")
    parser.add_argument("--trials", type=int, default=40, help="of each planted incident, for each seed")
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102], help="the rules were tuned on 0 and 1")
    parser.add_argument("--keep", type=Path, help="a folder whose warehouses are used again, to try other rules")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for part in arguments.parts:
            parts[part](
                arguments.keep if arguments.keep and part in ("quiet", "planted") else Path(scratch) / part, arguments
            )


if __name__ == "__main__":
    main()
