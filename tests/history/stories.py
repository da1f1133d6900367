"""Stories that unfold over several nights. Each is one model, so that one run a night serves them all."""

import json
import shutil
from collections import Counter

import duckdb
import pytest

from tests.report.browser import all_text
from tests.support import POOLED, Workspace, day, make_log

CELL = ["true_label", "predicted_label"]


def rows_of(number, rows=100, **options):
    """One day with no ids, in order of time."""
    log = make_log([number], rows, **options).drop(columns="prediction_id")
    return log.sort_values("predicted_at", ignore_index=True)


def cells_of(rows):
    """What fct_confusion should hold for these rows."""
    labeled = rows.dropna(subset="true_label")
    return Counter(zip(labeled.predicted_at.dt.date, labeled.true_label, labeled.predicted_label, strict=True))


class Story:
    """One model's folder, settings and results."""

    def __init__(self, workspace, name):
        self.workspace, self.name, self.record = workspace, name, None
        self.folder = workspace.root / name
        self.settings = {"predictions": f"{name}/logs"}

    def write(self, file, content):
        return self.workspace.write(f"{self.name}/{file}", content)

    def write_days(self, numbers, ending="csv", **options):
        days = {number: rows_of(number, **options) for number in numbers}
        for number, rows in days.items():
            self.write(f"logs/{number}.{ending}", rows)
        return days

    def write_table(self, rows):
        self.folder.mkdir(exist_ok=True)
        self.settings["predictions"] = {"table": "log", "database": f"{self.name}/app.duckdb"}
        with duckdb.connect(self.folder / "app.duckdb") as database:
            database.register("given", rows)
            database.execute("create or replace table log as from given")

    def delete(self, *files):
        for path in (self.folder / file for file in files):
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def use_labels(self):
        self.settings["labels"] = f"{self.name}/labels"

    def query(self, mart, rest=""):
        return self.workspace.query(f"from {mart} where model_name = '{self.name}' {rest}")

    def volume(self, column):
        return list(self.query("fct_volume", "and day is not null order by day")[column])

    def cells(self):
        found = self.query("fct_confusion", f"and {POOLED}")
        return Counter(
            {(row.period_end, row.true_label, row.predicted_label): row.row_count for row in found.itertuples()}
        )

    def finding(self, check):
        return " ".join(self.query("fct_data_quality", f"and check_name = '{check}' and not passed").message)

    def shown_text(self):
        """All that the run has published of the model's rows."""
        output = self.workspace.root / "output"
        rows = [self.query(mart).values.tolist() for mart in ("fct_review_queue", "fct_class_examples")]
        files = [(output / name).read_text("latin-1") for name in ("review_queue.csv", "marts.duckdb")]
        return "".join([json.dumps(rows, default=str), *files, all_text(output / "report.html")])

    def assert_scores(self, *frames, status="done"):
        assert self.record.status == status, self.record.message
        assert self.cells() == sum(map(cells_of, frames), Counter())


def tell(folder, stories, **project):
    """Play generator functions that yield for each night. Gives what each of them raised, or None."""
    workspace = Workspace(folder)
    models = {story.__name__: Story(workspace, story.__name__) for story in stories}
    telling, outcomes = {story.__name__: story(models[story.__name__]) for story in stories}, {}
    while True:
        for name in list(telling):
            try:
                next(telling[name])
            except Exception as error:  # the story's own test raises it
                outcomes[name] = None if isinstance(error, StopIteration) else error
                del telling[name]
        if not telling:
            return outcomes
        workspace.configure({name: model.settings for name, model in models.items()}, **project)
        for name, record in workspace.run(models=list(telling)).items():
            models[name].record = record


class Stories(list):
    """A decorator that collects a module's stories."""

    def __call__(self, function):
        self.append(function)
        return function

    def as_test(self):
        outcomes = {}

        @pytest.mark.xdist_group(self[0].__module__)
        @pytest.mark.parametrize("name", [story.__name__ for story in self])
        def test(name, tmp_path):
            outcomes.update(outcomes or tell(tmp_path, self))
            if outcomes[name]:
                raise outcomes[name]

        return test


def dated(rows):
    """With a plain date in place of the time."""
    return rows.assign(predicted_at=rows.predicted_at.dt.date)


def on(number):
    return str(day(number))
