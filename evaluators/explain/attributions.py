"""Each class's mean absolute attributions in a window, from the sums that the scan kept."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date, timedelta

from evaluators.config.project import ATTRIBUTION
from evaluators.labels.ids import ALL
from evaluators.metrics.explainable import Attributions, explainability
from evaluators.metrics.meanings import meanings
from evaluators.metrics.relabel import Slicing
from evaluators.metrics.windows import PERIODS
from evaluators.sql.schemas import Schema
from evaluators.sql.workbench import put
from evaluators.state.run import Run

_CLASSES = Schema("attributed_classes", {"true_label": "string", "label": "string"})
_VERSIONS = Schema("attributed_versions", {"model_version": "string", "version": "string"})


class AttributionSums:
    """A class's rows are those that truly belong to it. `ends` are the last days of the windows to come."""

    def __init__(self, run: Run, name: str, ends: Collection[date]) -> None:
        engine, model, connection = run.engine, run.project.models[name], run.engine.workbench
        self._features = list(dict.fromkeys(model.attributions))
        days = {end - timedelta(back) for end in ends for back in range(max(PERIODS.values()))}
        measures = [ATTRIBUTION + feature for feature in self._features]
        sums = engine.to_workbench(
            "select day, model_version, true_label, measure, sum(row_count) as row_count, sum(total) as total "
            f"from measure_sums where {engine.model_days(name, days)} and {engine.among('measure', measures)} "
            "group by day, model_version, true_label, measure"
        )
        connection.execute(f"create or replace temp table attributed as select * from {sums}")
        written = connection.execute("select distinct model_version, true_label from attributed").fetchall()
        classes = meanings(connection, (text for _, text in written), run.scheme(name))
        put(connection, _CLASSES, ({"true_label": t, "label": label} for t, own in classes.items() for label in own))
        slicing = Slicing(name, True, model.shadow_versions)
        pairs = {(version, own) for version, _ in written for own in slicing.versions(version)}
        put(connection, _VERSIONS, ({"model_version": version, "version": own} for version, own in pairs))
        found = connection.execute(
            "select version, day, label, max(row_count), list(measure), list(total) from ("
            "select version, day, label, measure, sum(row_count) as row_count, fsum(total) as total from attributed "
            "inner join attributed_classes using (true_label) inner join attributed_versions using (model_version) "
            "group by all) group by all"
        ).fetchall()
        # A day's sums for a class: its rows, and then one total for each feature.
        self._days: dict[tuple[str, date], dict[str, list[float]]] = defaultdict(dict)
        for version, day, label, rows, names, totals in found:
            own = dict(zip(names, totals, strict=True))
            self._days[version, day][label] = [float(rows), *(own.get(measure, 0.0) for measure in measures)]

    def means(self, version: str, period: str, end: date) -> dict[str, Attributions]:
        daily = defaultdict(list)
        for back in range(PERIODS[period]):
            for label, sums in self._days.get((version, end - timedelta(back)), {}).items():
                daily[label].append(sums)
        means: dict[str, Attributions] = {}
        for label in sorted(daily):
            rows, *totals = map(sum, zip(*daily[label], strict=True))
            means[label] = {feature: total / rows for feature, total in zip(self._features, totals, strict=True)}
        return means

    def scores(self, version: str, period: str, end: date) -> dict[str, float]:
        scores = {label: explainability(own) for label, own in self.means(version, period, end).items()}
        return {label: score for label, score in scores.items() if score is not None}


def versions(run: Run, name: str) -> list[str]:
    """Every version that has slices, and the pool of them."""
    found = run.engine.rows(f"select distinct model_version from series where {run.engine.of_model(name)}")
    return sorted({ALL, *(row["model_version"] for row in found)})
