"""Choose each stale window's classes and weights, and have dbt build the marts for them."""

import logging
from dataclasses import dataclass
from datetime import date, timedelta

from evaluators.discovery.register import discoveries
from evaluators.fingerprint import fingerprint
from evaluators.ingest.history import History
from evaluators.ingest.label_faults import known_labels
from evaluators.ingest.late_labels import labels_weigh
from evaluators.metrics.scheme import Scheme
from evaluators.metrics.windows import (
    LONGEST_PERIOD,
    PERIODS,
    Window,
    WindowPlan,
    taxonomy_tables,
)
from evaluators.pipeline.class_lists import Weighing
from evaluators.sql.schemas import Row, days_between
from evaluators.state.building import together_or_alone
from evaluators.state.marks import Marks, Memos
from evaluators.state.run import Run
from evaluators.warehouse import dbt
from evaluators.warehouse.dictionary import load_dictionary, save_dictionary
from evaluators.warehouse.engines.base import Engine

logger = logging.getLogger("classwatch")
_SCORING = ("kernel_matrices+", "path:models/marts", "tag:nightly")


@dataclass(frozen=True)
class Plan:
    name: str
    scheme: Scheme
    labels: set[str]
    classes: list[Row]
    windows: list[Window]
    marks: Marks
    stale: dict[date, str | None]
    inputs: str


def score(run: Run) -> None:
    plans: list[Plan] = []
    for name in run.models:
        with run.guard(name):
            plans += filter(None, [_plan(run, name)])
    together_or_alone(
        run, [plan.name for plan in plans], lambda names: _score(run, [p for p in plans if p.name in names])
    )


def _score(run: Run, plans: list[Plan]) -> None:
    engine = run.engine
    logger.info("Scoring the windows of %s days", sum(len(plan.stale) for plan in plans))
    for plan in plans:
        Memos(engine, plan.name).set("scored from", "")
        plan.marks.begin(plan.stale)
    holds = _hand_over(run, plans)
    names = [plan.name for plan in plans]
    idle = [] if "level" in holds else dbt.empty(engine, ["fct_taxonomy_levels", "fct_taxonomy_metrics"], names)
    if len(dbt.empty(engine, ["score_cells", "fct_probability_metrics"], names)) == 2:
        idle.append("kernel_score_cells+")
    dbt.build(engine, run.project.work_folder, _SCORING, {"classwatch_holds": sorted(holds)}, idle)
    for plan in plans:
        with run.guard(plan.name):
            _finish(run, plan)


def _finish(run: Run, plan: Plan) -> None:
    engine = run.engine
    engine.replace("fct_distribution_drift", engine.model_days(plan.name, plan.stale, "period_end"))
    if plan.scheme.references:
        from evaluators.warehouse.drift import measure_drift

        measure_drift(engine, plan.name, plan.scheme.references, list(plan.stale))
    engine.write("dim_classes", engine.of_model(plan.name), plan.classes)
    plan.marks.finish(plan.stale, run.id)
    Memos(engine, plan.name).set("scored from", plan.inputs)
    run.record(plan.name, days_restated=len(plan.stale))


def _plan(run: Run, name: str) -> Plan | None:
    """A day's windows are stale when its 28 days of cells, its settings or its weights have changed."""
    engine, model, scheme = run.engine, run.project.models[name], run.scheme(name)
    cells, memos = Marks(engine, name, "relabel").done, Memos(engine, name)
    # Attributions are summed with the cells, so a day's mark covers them too.
    settings = fingerprint(model.settings_of("scores"), labels_weigh(run, name))
    discovered = discoveries(engine, name) if model.features else []
    weighing = model.settings_of("weights"), scheme.references, scheme.score_table, discovered
    inputs = fingerprint(list(cells.items()), settings, weighing, memos.get("volumes"))
    marks, counted = Marks(engine, name, "score"), History(engine, name).counted
    if (memos.get("scored from") == inputs and marks.done == marks.days and not run.full_refresh) or not (
        counted or marks.days
    ):
        return None

    vocabulary = known_labels(engine, name)
    if labels := vocabulary.labels:
        scheme.check_named_classes(vocabulary)
        scheme.check_class_weights(labels)
    weights = Weighing(run, name)
    pool, lists = weights.pool, weights.lists
    days = days_between(counted[0].day, counted[-1].day) if counted else []
    wanted = {
        day: fingerprint(
            [cells.get(day - timedelta(back)) for back in range(LONGEST_PERIOD)], settings, lists.on(day).fingerprint
        )
        for day in days
    }
    stale = marks.outdated(wanted) | (wanted if run.full_refresh else {})
    due = [(period, day) for day, mark in stale.items() if mark for period in PERIODS]
    windows = [window for own in weights.windows(due) for window in own]
    classes: list[Row] = [{**row, "model_name": name} for row in pool.classes(days[0], days[-1])] if days else []
    return Plan(name, scheme, labels, classes, windows, marks, stale, inputs)


def _hand_over(run: Run, plans: list[Plan]) -> set[str]:
    """Fill the kernel's inputs, and say what they hold."""
    engine = run.engine
    dictionary = load_dictionary(engine)
    windows = WindowPlan(dictionary)
    lookups: dict[str, list[Row]] = {"taxonomy_nodes": [], "taxonomy_levels": [], "restated_days": []}
    for plan in plans:
        lookups["restated_days"] += [{"model_name": plan.name, "day": day} for day in plan.stale]
        primary = run.project.models[plan.name].primary
        windows.add(plan.name, plan.scheme, primary, plan.windows, plan.labels, labels_weigh(run, plan.name))
        for table, rows in taxonomy_tables(plan.name, plan.scheme, plan.labels, dictionary):
            lookups[table] += rows
    save_dictionary(engine, dictionary)
    for table, rows in (lookups | windows.tables).items():
        engine.write(table, "true", rows)
    return windows.holds | ({"weights"} if any(_has_weights(engine, plan) for plan in plans) else set())


def _has_weights(engine: Engine, plan: Plan) -> bool:
    since = min(plan.stale, default=date.max) - timedelta(LONGEST_PERIOD)
    return bool(
        engine.rows(
            f"select 1 as found from cells where {engine.of_model(plan.name)} and day > {engine.literal(since)} "
            "and (weight <> row_count or weight_squared <> row_count) limit 1"
        )
    )
