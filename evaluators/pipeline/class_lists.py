"""The classes and weights that a model's windows are scored with, exactly or by estimate."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date

from evaluators.discovery.register import discoveries
from evaluators.explain.attributions import AttributionSums, versions
from evaluators.metrics.dynamic import ClassDay, Pool
from evaluators.metrics.windows import ClassLists, Window
from evaluators.state.run import Run
from evaluators.warehouse.engines.base import Engine


class Weighing:
    def __init__(self, run: Run, name: str) -> None:
        self._run, self._name, self._model = run, name, run.project.models[name]
        discovered = discoveries(run.engine, name) if self._model.features else []
        self.pool = Pool(run.scheme(name), _class_days(run.engine, name), discovered)
        self.lists = ClassLists(run.scheme(name), self.pool)

    def windows(self, wanted: Collection[tuple[str, date]]) -> list[list[Window]]:
        """For each period and last day, one window. With attributions each version has one, weighed by its own."""
        plain = [Window(period, end, self.lists.on(end)) for period, end in wanted]
        if self._model.explainability or not (self._model.attributions and plain):
            return [[own] for own in plain]
        sums = AttributionSums(self._run, self._name, {own.end for own in plain})
        names = versions(self._run, self._name)
        return [
            [
                replace(
                    own,
                    classes=replace(own.classes, explainability=sums.scores(version, own.period, own.end)),
                    version=version,
                )
                for version in names
            ]
            for own in plain
        ]


def _class_days(engine: Engine, name: str) -> list[ClassDay]:
    """Each class's labelled rows per day, and the day on which it was first predicted."""
    pooled = (
        f"from cells where {engine.of_model(name)} and series_id in "
        "(select series_id from series where level = 0 and model_version = '*' and segment_name = '*')"
    )
    found = engine.rows(
        "select day, label, true_rows from ("
        f"select day, true_class as class_id, cast(sum(row_count) as bigint) as true_rows {pooled} "
        "group by day, true_class "
        f"union all select min(day), predicted_class, 0 {pooled} group by predicted_class"
        ") as counts inner join classes on counts.class_id = classes.class_id"
    )
    return [ClassDay(**row) for row in found]
