"""Projects of simulated models for the alert benchmark: unchanged ones, and ones with a planted incident."""

from itertools import product
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
import yaml

from benchmarks.traffic import Traffic

CLASSES, ROWS = (5, 20, 100), (80, 1000, 10_000, 100_000)
HISTORY_DAYS = 28
SHAPES = (
    *("plain", "a weekend of its own", "a weekday of its own", "weekdays only"),
    *("coverage that moves", "quiet holidays", "binary, 0.5% positives"),
)


class Planted(NamedTuple):
    """`rows` a day are the rarest class's, or for a change to every recall the model's."""

    kind: str
    rows: int
    cause: str
    within: int
    lasts: int = 28
    # What comes a fortnight or more into the incident.
    then: str | None = None


DEGRADATION = "class_degradation"
PLANTED = (
    Planted("half the recall is lost", 100, DEGRADATION, 3),
    Planted("a share grows fourfold", 100, "class_mix_shift", 3),
    Planted("a new class appears", 100, "label_set_change", 3),
    Planted("two labels are swapped", 100, DEGRADATION, 3),
    Planted("a label is renamed", 100, "label_set_change", 3),
    Planted("the model collapses", 100, DEGRADATION, 3),
    Planted("half the recall is lost", 30, DEGRADATION, 7),
    Planted("half the recall is lost", 10, DEGRADATION, 7),
    Planted("every recall loses 0.2 points a day", 1000, DEGRADATION, 24, 60),
    Planted("every recall loses 10 points", 1000, DEGRADATION, 3, 28, "the model collapses"),
)


def shaped(shape, seed, classes, rows, days):
    if shape == "binary, 0.5% positives":
        return Traffic.rare_positives(seed, rows)
    traffic = Traffic.long_tailed(seed, classes, rows)
    random = traffic.random
    if shape in ("a weekend of its own", "a weekday of its own", "quiet holidays"):
        traffic.own_days = (int(random.integers(5)),) if shape == "a weekday of its own" else (5, 6)
        traffic.own_mix, traffic.own_loss = random.lognormal(0, 0.5, classes + 1), 0.11
    if shape == "quiet holidays":
        traffic.holidays = {day: random.choice([0, 0.05, 0.25]) for day in range(23, days, 17)}
    if shape == "weekdays only":
        traffic.closed_days = (5, 6)
    if shape == "coverage that moves":
        traffic.coverage = {day: random.uniform(0.5, 1) for day in range(int(random.integers(10, 30)), days, 19)}
    return traffic


class Project:
    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.config, self.models = folder, folder / "classwatch.yml", {}

    def add(self, name, traffic, has_reference):
        """The reference is rebalanced: every class has the same count."""
        (self.folder / name).mkdir(exist_ok=True)
        self.models[name] = {"predictions": name, "segments": ["region"]}
        if has_reference:
            counts = "".join(f"{label},500\n" for label in traffic.labels[:-1])
            (self.folder / f"{name}.csv").write_text(f"label,count\n{counts}")
            self.models[name]["reference"] = f"{name}.csv"
        self.config.write_text(yaml.safe_dump({"models": self.models}))

    def deliver(self, name, days):
        """A log that an earlier call left in a kept folder is not written again."""
        if not (path := self.folder / name / "log.parquet").exists():
            pq.write_table(pa.concat_tables(days), path)


def unchanged(folder, shape, days, seed):
    project = Project(folder)
    for number, (classes, rows) in enumerate(product(CLASSES, ROWS)):
        traffic = shaped(shape, [seed, SHAPES.index(shape), number], classes, rows, days)
        project.add(name := f"m{number}_{rows}", traffic, has_reference=(number + number // 4) % 2)
        project.deliver(name, map(traffic.day, range(days)))
    return project


def onset(trial):
    return HISTORY_DAYS + trial % 7


def second_onset(trial):
    return onset(trial) + 14 + trial % 9


def with_incident(folder, planted, trials, seed):
    """The target is the rarest of 5 or 20 classes. Every fourth model has a weekend of its own."""
    project = Project(folder)

    def days(traffic, trial, target):
        for day in range(onset(trial) + planted.lasts):
            if day == onset(trial):
                traffic.plant(planted.kind, target)
            if day == second_onset(trial) and planted.then:
                traffic.plant(planted.then, target)
            yield traffic.day(day)

    for trial in range(trials):
        classes, shape = (5, 20)[trial % 2], SHAPES[trial % 8 > 5]
        traffic = shaped(shape, [seed, 100 + PLANTED.index(planted), trial], classes, planted.rows, 0)
        if not planted.kind.startswith("every"):
            traffic.rows = round(planted.rows / traffic.shares[classes - 1])
        project.add(f"m{trial}", traffic, has_reference=trial % 4 < 2)
        project.deliver(f"m{trial}", days(traffic, trial, classes - 1))
    return project
