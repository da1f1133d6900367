"""Feeding the alert rules from the warehouse, and turning what they find into mart rows."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from datetime import date, timedelta

import numpy as np

from evaluators.alerts import marts
from evaluators.alerts.diagnosis import Cells, Diagnosis
from evaluators.alerts.episodes import find_incidents
from evaluators.alerts.timeline import WEEK, Timeline
from evaluators.config.alerts import SEVERITIES
from evaluators.metrics.advice import advise
from evaluators.metrics.class_days import ClassDays, Slice
from evaluators.metrics.significance import Floats
from evaluators.metrics.tables import Row, day_number
from evaluators.pipeline.check import POOLED
from evaluators.pipeline.review import choose_focus
from evaluators.pipeline.watched import watched_inputs
from evaluators.state.run import Run
from evaluators.warehouse.engine import Engine
from evaluators.warehouse.history import arrays, load_class_days, slice_ids


def load_timeline(run: Run, name: str, days: list[date]) -> tuple[Timeline, dict[Slice, int]]:
    model = run.project.models[name]
    slices = slice_ids(run.engine, name, model.is_multilabel, model.shadow_versions)
    history = load_class_days(run.engine, days, slices)
    return Timeline(history, _scores(run.engine, name, model.primary_average, days, slices)), slices


def diagnose(run: Run, name: str, timeline: Timeline, pooled_id: int, quiet: Collection[date] = ()) -> list[Diagnosis]:
    model, scheme = run.project.models[name], run.scheme(name)
    cells = None if model.is_multilabel else _cell_loader(run.engine, timeline.history, pooled_id)
    incidents = find_incidents(timeline, model, scheme.references, run.today, quiet)
    return [Diagnosis(incident, timeline.history, cells, scheme.taxonomy) for incident in incidents]


def assess(run: Run, name: str, days: list[date], quiet: Collection[date]) -> dict[str, list[Row]]:
    engine, model = run.engine, run.project.models[name]
    timeline, slices = load_timeline(run, name, days)
    tables: dict[str, list[Row]] = {table: [] for table in marts.TABLES}
    diagnoses = diagnose(run, name, timeline, slices[Slice()], quiet)
    for diagnosis in diagnoses:
        inputs, notes = watched_inputs(run, name, diagnosis)
        for table, rows in marts.incident_rows(name, diagnosis, inputs, notes).items():
            tables[table] += rows

    headline = timeline.history.headline_day(run.today)
    week = (
        f"{engine.of_model(name)} and {POOLED} and period = '7d' and period_end = "
        f"{engine.literal(headline or days[-1])}"
    )
    card: Row = next(iter(engine.rows(f"select * from fct_scorecard where {week}")), defaultdict(type(None)))
    if headline:
        advice = advise(
            card["macro_f1"], card["micro_f1"], engine.rows(f"select * from fct_class_metrics where {week}")
        )
    else:
        labeled = np.flatnonzero(timeline.history.labeled_rows).tolist()
        advice = f"No headline. {timeline.history.doubt(labeled[-1])}" if labeled else None
    severities = [e.severity for diagnosis in diagnoses for e in diagnosis.incident.open_episodes]
    tables["dim_models"] = [
        {
            "model_name": name,
            "task": model.task,
            "primary_average": model.primary_average,
            "first_day": days[0],
            "last_day": days[-1],
            "headline_day": headline,
            "state": max(severities, key=SEVERITIES.index, default="ok" if headline else "no_labels"),
            "advice": advice,
        }
    ]
    alerting = [d for d in diagnoses if d.incident.open_episodes and d.incident.severity != "info" and d.classes]
    worst = max(alerting, key=lambda d: (SEVERITIES.index(d.incident.severity), d.incident.opened), default=None)
    label, reason = (worst.classes[0], "alerting") if worst else (card["weakest_class"], "weakest")
    recent = [headline - timedelta(back) for back in range(WEEK)] if headline and label is not None else []
    choose_focus(run, name, label, reason, recent)
    return tables


def _scores(engine: Engine, name: str, primary: str, days: list[date], slices: dict[Slice, int]) -> dict[str, Floats]:
    """The primary average by period, and the 7-day figures that the standing rules need."""

    def of(average: str, period: str, value: str) -> str:
        return f"max(case when average = '{average}' and period = '{period}' then {value} end)"

    columns = {period: of(primary, period, "f1") for period in ("day", "7d", "28d")} | {
        "7d_margin": of(primary, "7d", "f1_upper - f1"),
        "gap": f"{of('micro', '7d', 'f1')} - {of('macro', '7d', 'f1')}",
        "gap_margin": of("macro", "7d", "f1_upper - f1"),
        "classes": of("macro", "7d", f"cast(class_count as {engine.double})"),
        "low_support": of("macro", "7d", f"cast(case when is_low_support then 1 else 0 end as {engine.double})"),
    }
    found = arrays(
        engine,
        f"select series_id, period_end, {', '.join(f'{sql} as score_{key}' for key, sql in columns.items())} "
        f"from fct_metric_averages inner join series using (model_name, {', '.join(Slice._fields)}) "
        f"where {engine.of_model(name)} and {engine.among('series_id', slices.values())} "
        f"and {engine.on_days(days, 'period_end')} group by series_id, period_end",
    )
    places = {series_id: place for place, series_id in enumerate(slices.values())}
    series = np.array([places[series_id] for series_id in found["series_id"]], dtype=np.int64)
    day = (found["period_end"].astype("datetime64[D]") - np.datetime64(days[0])).astype(np.int64)
    scores = {key: np.full((len(days), len(slices)), np.nan) for key in columns}
    for key, table in scores.items():
        table[day, series] = found[f"score_{key}"]
    return scores


def _cell_loader(engine: Engine, history: ClassDays, series_id: int) -> Callable[[Sequence[int]], Cells]:
    ids = {row["label"]: row["class_id"] for row in engine.rows("select class_id, label from classes")}
    places = np.full(len(ids) + 1, -1)  # the last entry serves the id -1, for no prediction
    places[[ids[label] for label in history.labels]] = history.pooled

    def load(days: Sequence[int]) -> Cells:
        numbers = [day_number(history.days[day]) for day in days]
        found = arrays(
            engine,
            "select true_class, coalesce(predicted_class, -1) as predicted_class, sum(weight) as weight from cells "
            f"where series_id = {series_id} and is_labeled and {engine.among('day_number', numbers)} "
            "group by true_class, predicted_class",
        )
        return Cells(places[found["true_class"]], places[found["predicted_class"]], found["weight"])

    return load
