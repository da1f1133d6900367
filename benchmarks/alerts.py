"""False alarms, detection and diagnosis: simulated logs, through the nightly run's own steps."""

import argparse
from collections import Counter
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import yaml

from benchmarks.traffic import Traffic
from evaluators.config.load import load_project
from evaluators.metrics.class_days import Slice
from evaluators.pipeline.incidents import diagnose, load_timeline
from evaluators.pipeline.night import run_step
from evaluators.state.marks import Marks
from evaluators.state.run import open_run

CLASSES, ROWS = (5, 20, 100), (80, 1000, 10_000, 100_000)
WARM_UP_DAYS = 7
HISTORY_DAYS = 28
CAUSES = {
    "half the recall is lost": "class_degradation",
    "a share grows fourfold": "class_mix_shift",
    "a new class appears": "label_set_change",
    "two labels are swapped": "class_degradation",
    "a label is renamed": "label_set_change",
    "the model collapses": "class_degradation",
}
BARE_THRESHOLDS = """
    select count(distinct period_end) as nights from (
        select period_end from fct_scorecard where {pooled} and macro_f1_change < -0.03 * (macro_f1 - macro_f1_change)
        union all
        select period_end from fct_class_metrics where {pooled}
        qualify f1 < 0.95 * max(f1) over (
            partition by label order by period_end range between interval 7 days preceding and interval 7 days preceding
        )
    )
"""


def add_model(folder, models, name, traffic, has_reference):
    """The reference is rebalanced: every class has the same count."""
    (folder / name).mkdir(exist_ok=True)
    models[name] = {"predictions": name, "segments": ["region"]}
    if has_reference:
        (folder / f"{name}.csv").write_text(
            "label,count\n" + "".join(f"{label},500\n" for label in traffic.labels[:-1])
        )
        models[name]["reference"] = f"{name}.csv"


def deliver(folder, name, days):
    """A log that an earlier call left in a kept folder is not written again."""
    if not (path := folder / name / "log.parquet").exists():
        pq.write_table(pa.concat_tables(days), path)


@contextmanager
def night(folder, models):
    """Yields the run, and each model's diagnosed incidents of warning severity or worse."""
    (folder / "classwatch.yml").write_text(yaml.safe_dump({"models": models}))
    with open_run(load_project(folder / "classwatch.yml")) as run:
        for step in ("count", "relabel", "score"):
            run_step(run, step)
        if blocked := [record.message for record in run.records.values() if record.message]:
            raise RuntimeError(blocked[0])
        found = {}
        for name in models:
            timeline, slices = load_timeline(run, name, list(Marks(run.engine, name, "score").done))
            found[name] = [d for d in diagnose(run, name, timeline, slices[Slice()]) if d.incident.severity != "info"]
        yield run, found


def false_alarms(folder, days, seed):
    models, sizes = {}, {}
    for classes, rows, has_reference in product(CLASSES, ROWS, [True, False]):
        name = f"m{classes}_{rows}_{has_reference}"
        traffic, sizes[name] = Traffic.long_tailed([seed, classes, rows, has_reference], classes, rows), rows
        add_model(folder, models, name, traffic, has_reference)
        deliver(folder, name, map(traffic.day, range(days)))
    nights, ours, bare = Counter(), Counter(), Counter()
    with night(folder, models) as (run, found):
        for name, rows in sizes.items():
            pooled = f"model_name = '{name}' and segment_name = '*' and period = '7d'"
            (fired,) = run.engine.rows(BARE_THRESHOLDS.format(pooled=pooled))
            opened = {episode.signal.day for diagnosis in found[name] for episode in diagnosis.incident.episodes}
            for key in (f"{rows:,}", "all"):
                nights[key] += days - WARM_UP_DAYS
                ours[key] += len(opened)
                bare[key] += fired["nights"]
    print("| Rows a day | Nights | With a new alert | Past the bare thresholds |\n|---|---|---|---|")
    for key in sorted(nights, key=lambda key: key == "all"):
        print(f"| {key} | {nights[key]:,} | {ours[key] / nights[key]:.1%} | {bare[key] / nights[key]:.0%} |")


def false_alarms_with_lag(folder, nights, seed):
    """Night by night, since each night sees other labels. Each class waits up to a week, at its own pace."""
    models, logs = {}, {}
    for classes, rows in product(CLASSES, ROWS):
        traffic = Traffic.long_tailed([seed, classes, rows, 2], classes, rows)
        add_model(folder, models, name := f"m{classes}_{rows}", traffic, has_reference=True)
        logs[name] = [traffic.day(number) for number in range(HISTORY_DAYS + nights + 1)]
    seen, alarms = set(), 0
    for today in range(HISTORY_DAYS, HISTORY_DAYS + nights + 1):
        for name, days in logs.items():
            for number in range(0 if today == HISTORY_DAYS else today - WARM_UP_DAYS, today + 1):
                log = days[number]
                known = pc.if_else(pc.less(log["label_day"], today + 1), log["true_label"], None)
                pq.write_table(log.set_column(1, "true_label", known), folder / name / f"{number}.parquet")
        with night(folder, models) as (_, found):
            episodes = {
                (name, e.signal.rule, e.signal.label, e.signal.day)
                for name in models
                for d in found[name]
                for e in d.incident.episodes
            }
        alarms += len({episode[0] for episode in episodes - seen}) * (today > HISTORY_DAYS)
        seen |= episodes
    print(f"\nWith labels that lag, night by night: a new alert on {alarms} of {nights * len(models)} nights.")


def detection(folder, trials, seed):
    """The target is the rarest of 5 or 20 classes, in a log sized to give it so many rows a day."""
    print("\n| Incident | Rows a day in the class | Caught in 3 days | Right cause |\n|---|---|---|---|")
    for size, (number, kind) in product([100, 30, 10], enumerate(CAUSES)):
        if size < 100 and number > 1:
            continue
        own, models = folder / f"{size}_{number}", {}
        own.mkdir(exist_ok=True)
        for trial in range(trials):
            classes = (5, 20)[trial % 2]
            traffic = Traffic.long_tailed([seed, size, number, trial], classes, 0)
            traffic.rows = round(size / traffic.shares[classes - 1])
            add_model(own, models, f"m{trial}", traffic, has_reference=trial % 4 < 2)
            start = HISTORY_DAYS + trial % 7
            days = [traffic.day(day) for day in range(start)]
            traffic.plant(kind, classes - 1)
            deliver(own, f"m{trial}", days + [traffic.day(start + day) for day in range(3)])
        with night(own, models) as (_, found):
            causes = [
                next((d.cause for d in found[name] if d.incident.opened >= len(d.history.days) - 3), None)
                for name in models
            ]
        caught, right = sum(map(bool, causes)), causes.count(CAUSES[kind])
        print(f"| {kind} | {size} | {caught} of {trials} | {right} of {trials} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["quiet", "lag", "planted"], help="quiet, lag or planted")
    parser.add_argument("--days", type=int, default=97, help="of each unchanged model")
    parser.add_argument("--nights", type=int, default=20, help="replayed with lagging labels")
    parser.add_argument("--trials", type=int, default=40, help="of each planted incident")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder whose warehouses are used again, to try other rules")
    arguments = parser.parse_args()
    parts = {
        "quiet": (false_alarms, arguments.days),
        "lag": (false_alarms_with_lag, arguments.nights),
        "planted": (detection, arguments.trials),
    }
    with TemporaryDirectory() as scratch:
        for part in arguments.parts:
            folder = (
                arguments.keep if arguments.keep and part != "lag" else Path(scratch)
            ) / f"{part}_{arguments.seed}"
            folder.mkdir(parents=True, exist_ok=True)
            parts[part][0](folder, parts[part][1], arguments.seed)


if __name__ == "__main__":
    main()
