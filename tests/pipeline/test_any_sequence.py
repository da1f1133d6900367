"""After any sequence of runs, the marts equal a fresh build from all that was delivered."""

import itertools
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from evaluators.warehouse.duckdb_engine import DuckDBEngine
from tests.support import Workspace, assert_same_marts, classwatch, day, make_log


class Model:
    """One model's deliveries. `archive` gets each too, but nothing ever expires from it."""

    def __init__(self, name, live, archive, random, has_ledger):
        self.name, self.live, self.archive, self.random = name, live, archive, random
        self.settings = {"predictions": f"{name}/logs"} | ({"labels": f"{name}/labels"} if has_ledger else {})
        self.days, self.expired, self.batches, self.next_day = {}, {}, 0, 0
        for _ in range(3):
            self.add_day()

    def deliver(self, name, rows):
        for workspace in (self.live, self.archive):
            workspace.write(f"{self.name}/{name}", rows)

    def draw(self, number):
        log = make_log([number], 40, seed=self.random.integers(1000), model_version=["v1", "v2"], region=["eu", "us"])
        # Ids that recur on other days, and rows that wait for their label.
        log.loc[:1, "prediction_id"] = self.random.integers(900, 906, 2)
        return log.assign(true_label=log.true_label.mask(self.random.random(40) < 0.3))

    def file(self, number):
        return f"logs/{number:03}.{['csv', 'parquet'][number % 2]}"

    def put(self, number, rows):
        self.days[number] = rows
        self.deliver(self.file(number), rows)

    def some_day(self):
        return self.random.choice(sorted(self.days))

    def add_day(self):
        self.next_day += self.random.choice([1, 1, 2, 12])
        self.put(self.next_day, self.draw(self.next_day))

    def add_labels(self):
        """New ones and corrections, for live and expired days alike. Some batches overwrite an earlier file."""
        ids = pd.concat([*self.days.values(), *self.expired.values()]).prediction_id.sample(
            30, random_state=self.random
        )
        self.batches += 1
        labels = {
            "prediction_id": ids,
            "true_label": self.random.choice(list("abce"), 30),
            "labeled_at": day(self.batches),
        }
        self.deliver(f"labels/{self.batches}.csv", pd.DataFrame(labels))

    def repeat_rows(self):
        number = self.some_day()
        self.put(number, pd.concat([self.days[number], self.days[number].sample(5, random_state=self.random)]))

    def rewrite_file(self):
        number = self.some_day()
        self.put(number, self.draw(number)[:30])

    def empty_day(self):
        if (number := self.some_day()) != min(self.days):
            del self.days[number]
            for workspace in (self.live, self.archive):
                (workspace.root / self.name / self.file(number)).unlink()

    def expire_files(self):
        if len(self.days) > 1:
            self.expired[min(self.days)] = self.days.pop(number := min(self.days))
            (self.live.root / self.name / self.file(number)).unlink()
        if "labels" in self.settings:
            for path in sorted((self.live.root / self.name).glob("labels/*"))[:1]:
                path.unlink()

    def change_setting(self):
        choices = {
            "taxonomy": "tree.csv",
            "reference": "train.csv",
            "class_weights": {"a": 3},
            "label_map": {"d": "c"},
            "shadow_versions": ["v2"],
            "zero_division": "exclude",
            "detail_days": 3,
        } | ({} if self.expired else {"segments": ["region"]})
        for name in self.random.choice(list(choices), 2, replace=False):
            if self.settings.pop(name, None) is None:
                self.settings[str(name)] = choices[name]

    def act(self):
        """A file expires only once a run has seen it, so expiry comes first or not at all."""
        if self.random.random() < 0.25 and self.is_read:
            return self.expire_files()
        actions = [
            self.add_day,
            self.add_labels,
            self.repeat_rows,
            self.rewrite_file,
            self.empty_day,
            self.change_setting,
        ]
        for action in self.random.choice(actions, 2):
            action()
        return None


def failing_after(writes, monkeypatch):
    """A full disk, at some write of the next run."""
    counter, replace = itertools.count(), DuckDBEngine.replace

    def replace_or_fail(self, *arguments):
        if next(counter) >= writes:
            raise OSError(28, "No space left on device")
        replace(self, *arguments)

    monkeypatch.setattr(DuckDBEngine, "replace", replace_or_fail)


def comparable(workspace):
    """Only what says that a day has expired may differ: its status, and rows that can no longer be shown."""
    marts = workspace.marts(without=["fct_review_queue"])
    return marts | {"fct_volume": marts["fct_volume"].drop(columns="status")}


@pytest.mark.full
@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 2))))
def test_any_sequence_of_deliveries_and_failures(tmp_path, monkeypatch, seed):
    random, live, archive = np.random.default_rng(seed), Workspace(tmp_path / "live"), Workspace(tmp_path / "archive")
    models = [Model(f"m{number}", live, archive, random, has_ledger=number % 2) for number in range(4)]
    for workspace in (live, archive):
        workspace.write("tree.csv", "label,parent\na,p\nb,p\nc,q\n")
        workspace.write("train.csv", "label,count\na,5\nb,3\nz,1\n")

    def run(workspace, **options):
        records = workspace.configure({model.name: model.settings for model in models}).run(**options)
        assert [record.message for record in records.values()] == [None] * len(models)

    run(live)
    is_read = True
    for _ in range(8):
        for model in models:
            model.is_read = is_read
            model.act()
        with monkeypatch.context() as patch, suppress(RuntimeError):
            is_read = False
            if random.random() < 0.4:
                failing_after(random.integers(100), patch)
            run(live, full_refresh=random.random() < 0.1)
            is_read = True
    run(live)
    run(archive)
    assert_same_marts(comparable(live), comparable(archive))


@pytest.mark.full
def test_killed_runs_leave_whole_marts_and_the_next_run_repairs_the_rest(tmp_path):
    live, fresh = Workspace(tmp_path / "live"), Workspace(tmp_path / "fresh")

    def deliver(number):
        log = make_log([number], region=["eu", "us"])
        for workspace in (live, fresh):
            workspace.write_days(log.drop(columns="true_label"))
            workspace.write(f"labels/{number}.csv", make_log([max(number - 2, 0)])[["prediction_id", "true_label"]])
            workspace.configure(labels="labels", segments=["region"])

    deliver(0)
    assert classwatch("run", "-c", live.config).returncode == 0
    # Seconds after each progress line, so that every step is hit however busy the machine is.
    delays = {"Reading": [0, 0.1], "Counting": [0.1, 2.5], "Relabelling": [0, 0.05], "Scoring": [0.05, 0.7, 1.8]}
    delays |= {"Checking": [0.3], "Looking": [0, 0.1], "Publishing": [0, 0.05, 0.15], "Writing": [0]}
    points, killed = [(step, delay) for step, own in delays.items() for delay in own], 0
    for number, place in enumerate(np.random.default_rng(0).permutation(len(points)), start=1):
        deliver(number)
        step, delay = points[place]
        command = [sys.executable, "-m", "evaluators", "run", "-c", live.config]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
            assert any(line.startswith(step) for line in process.stderr)
            time.sleep(delay)
            process.kill()
        killed += process.returncode == -signal.SIGKILL
        volume = live.value("select sum(rows_evaluated) from fct_volume")
        assert volume == live.value("select sum(row_count) from fct_confusion where segment_name = '*'")
        assert volume == live.value(
            "select sum(support) from fct_class_metrics where segment_name = '*' and period = 'day'"
        )
    assert killed >= len(points) - 2
    live.run()
    fresh.run()
    assert_same_marts(live.marts(), fresh.marts())


@pytest.mark.full
def test_a_reader_never_blocks_the_run(workspace):
    workspace.write_days(make_log(1))
    workspace.configure().run()
    script = "import duckdb, sys; marts = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    command = [sys.executable, "-c", script, workspace.root / "output/marts.duckdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as dashboard:
        dashboard.stdout.readline()
        workspace.write_days(make_log([1]))
        workspace.run()
        assert workspace.value("select count(*) from fct_volume") == 2
        dashboard.communicate(b"\n")
