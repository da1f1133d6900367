"""The parts of the alert benchmark that go night by night, since each night sees other labels or other faults."""

from collections import Counter, defaultdict
from datetime import timedelta
from itertools import product

import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks.scenarios import CLASSES, HISTORY_DAYS, Project, shaped
from benchmarks.traffic import START
from evaluators.config.alerts import HEALTH_RULES
from evaluators.config.load import load_project
from evaluators.pipeline.night import run_step
from evaluators.state.run import open_run

LONGEST_LAG = 7
# Each rule has this many nights to open, from the first night of its trouble.
NIGHTS_ALLOWED = {"model_blocked": 1, "data_held_back": 1, "logs_stopped": 5, "labels_stopped": 8}
CALM_NIGHTS, TROUBLED_NIGHTS = 2, 9


def open_alerts(project, today):
    """Those of warning severity or worse after one night, by model."""
    found = defaultdict(set)
    with open_run(load_project(project.config), through=START + timedelta(today)) as run:
        for step in ("count", "relabel", "score", "alert"):
            run_step(run, step)
        for row in run.engine.rows("select * from fct_alerts where closed_on is null and severity <> 'info'"):
            found[row["model_name"]].add((row["rule"], row["label"]))
    return found


def write_day(project, name, number, log, labeled_by):
    known = pc.if_else(pc.less(log["label_day"], labeled_by + 1), log["true_label"], None)
    pq.write_table(log.set_column(1, "true_label", known), project.folder / name / f"{number}.parquet")


def false_alarms(folder, arguments):
    """Each class waits up to a week for its labels, at its own pace."""
    project, logs, last = Project(folder), {}, HISTORY_DAYS + arguments.nights
    shapes = ("plain", "coverage that moves")
    for number, (seed, shape, classes, rows) in enumerate(
        product(arguments.seeds, shapes, CLASSES, (80, 1000, 10_000))
    ):
        traffic = shaped(shape, [seed, 200, number], classes, rows, last)
        project.add(name := f"m{number}", traffic, has_reference=True)
        logs[name] = shape, [traffic.day(day) for day in range(last + 1)]
    before, alarms = None, Counter()
    for today in range(HISTORY_DAYS, last + 1):
        for name, (_, days) in logs.items():
            for number in range(0 if before is None else today - LONGEST_LAG, today + 1):
                write_day(project, name, number, days[number], today)
        found = open_alerts(project, today)
        alarms.update(shape for name, (shape, _) in logs.items() if before is not None and found[name] - before[name])
        before = found
    print("\n| Labels that lag by up to a week | Nights | With a new alert |\n|---|---|---|")
    for shape in shapes:
        total = arguments.nights * len(logs) // len(shapes)
        print(f"| {shape} | {total:,} | {alarms[shape] / total:.2%} |")


def health(folder, arguments):
    """Each model has one kind of trouble for nine nights, and is then mended. Its labels take up to two days."""
    project, models = Project(folder), {}
    for seed, rule, trial in product(arguments.seeds, HEALTH_RULES, range(arguments.trials // 4)):
        shape = ("plain", "weekdays only", "a weekend of its own")[trial % 3]
        traffic = shaped(shape, [seed, 300 + HEALTH_RULES.index(rule), trial], 5, (200, 2000)[trial % 2], 0)
        traffic.lags = traffic.lags * (trial % 5) / 14
        project.add(name := f"{rule}_{seed}_{trial}", traffic, has_reference=True)
        models[name] = rule, [traffic.day(day) for day in range(HISTORY_DAYS + CALM_NIGHTS + TROUBLED_NIGHTS + 1)]
    start, end = HISTORY_DAYS + CALM_NIGHTS, HISTORY_DAYS + CALM_NIGHTS + TROUBLED_NIGHTS
    seen = defaultdict(list)
    for today in range(HISTORY_DAYS, end + 1):
        for name, (rule, days) in models.items():
            _deliver(project, name, days, today, rule if start <= today < end else None, start)
        found = open_alerts(project, today)
        for name in models:
            seen[name].append({rule for rule, _ in found[name]} & set(HEALTH_RULES))
    print("\n| Rule | Nights allowed | Trials | Caught, and open until mended | Then closed |\n|---|---|---|---|---|")
    for rule, allowed in NIGHTS_ALLOWED.items():
        own = [seen[name] for name in models if models[name][0] == rule]
        caught = [
            nights
            for nights in own
            if not any(nights[:CALM_NIGHTS])
            and all(rules == {rule} for rules in nights[CALM_NIGHTS + allowed - 1 : -1])
        ]
        print(f"| `{rule}` | {allowed} | {len(own)} | {len(caught)} | {sum(not nights[-1] for nights in caught)} |")


def _deliver(project, name, days, today, trouble, start):
    reference, stray = project.folder / f"{name}.csv", project.folder / name / "stray.parquet"
    away = reference.with_suffix(".away")
    if (trouble == "model_blocked") != away.exists():
        here, there = (away, reference) if away.exists() else (reference, away)
        here.rename(there)
    stray.unlink(missing_ok=True)
    if trouble == "data_held_back":
        stray.write_text("cut off")
    first = 0 if today == HISTORY_DAYS else today - 3 if trouble else min(today, start) - 3
    for number in range(first, today + 1) if trouble != "logs_stopped" else ():
        write_day(project, name, number, days[number], start - 1 if trouble == "labels_stopped" else today)
