"""Feeding the alert rules from the warehouse, and turning what they find into mart rows."""

from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evaluators.alerts import marts
from evaluators.alerts.diagnosis.causes import Cells, Diagnosis
from evaluators.alerts.diagnosis.ranking import Ranker
from evaluators.alerts.diagnosis.watched import watched_inputs
from evaluators.alerts.health.label_delay import label_delay, note_arrivals
from evaluators.alerts.incident import Incident
from evaluators.alerts.refuted import close_refuted
from evaluators.alerts.replay import Replay
from evaluators.alerts.rules.estimates import Estimated
from evaluators.alerts.rules.moves import Averages
from evaluators.config.alerts import HEALTH_RULES, AlertSettings, incident_id
from evaluators.ingest.late_labels import labels_weigh
from evaluators.labels.ids import POOLED
from evaluators.metrics.rankings import MODEL, Rankings
from evaluators.metrics.scheme import Scheme
from evaluators.sql.schemas import Row, day_number
from evaluators.sql.workbench import connect
from evaluators.state.run import Run
from evaluators.stats.class_days import ClassDays, Slice
from evaluators.stats.significance import Floats, Ints
from evaluators.warehouse.class_days import arrays, load_class_days, series_places, slice_ids
from evaluators.warehouse.dictionary import load_dictionary
from evaluators.warehouse.engines.base import Engine
from evaluators.warehouse.estimated_days import load_estimated_days
from evaluators.warehouse.score_days import load_score_days, pooled_score_cells


@dataclass(frozen=True)
class Past:
    """All that a model's alerts are judged on."""

    history: ClassDays
    averages: Averages
    scheme: Scheme
    cells: Callable[[Sequence[int]], Cells] | None
    positive: str | None
    ranker: Ranker | None
    estimated: Estimated | None

    def replay(
        self, settings: AlertSettings, today: date, quiet: Collection[date] = ()
    ) -> tuple[list[Diagnosis], list[date]]:
        """The incidents as of the days before `today`, and the days on which any of them opened or changed."""
        days = self.history.days

        def diagnose(incident: Incident) -> Diagnosis:
            last_day = min((today - days[0]).days, len(days)) - 1
            if incident.lead.is_estimate:  # only labels can show what a class is taken for, or how the scores rank
                return Diagnosis(incident, self.scheme, None, last_day, self.positive)
            return Diagnosis(incident, self.scheme, self.cells, last_day, self.positive, self.ranker)

        def central_class(incident: Incident) -> str | None:
            return next(iter(diagnose(incident).classes), None)

        replay = Replay(self.history, self.averages, settings, self.scheme.references, central_class, self.estimated)
        replay.run(today, quiet)
        return list(map(diagnose, replay.incidents)), [days[day] for day in sorted(replay.eventful)]


def load_history(run: Run, name: str, days: list[date], is_pooled: bool = False) -> ClassDays:
    """With `is_pooled`, of all rows together alone."""
    engine, model = run.engine, run.project.models[name]
    slices = list(slice_ids(engine, name, model.is_multilabel, model.shadow_versions).items())
    history = load_class_days(engine, days, dict(slices[:1] if is_pooled else slices), None, labels_weigh(run, name))
    note_arrivals(run, name, history)
    mature = model.unlabeled.last_day(run.today) if model.unlabeled else date.max
    return replace(history, label_delay=label_delay(run, name), last_mature_day=mature)


def load_past(run: Run, name: str, days: list[date]) -> Past:
    engine, model, history = run.engine, run.project.models[name], load_history(run, name, days)
    slices = slice_ids(engine, name, model.is_multilabel, model.shadow_versions)
    primary, positive = model.primary, model.positive and run.scheme(name).class_of(model.positive, history.labels)
    ranker = None
    if model.score_role:
        ids = load_dictionary(engine).classes
        history = replace(
            history, scores=load_score_days(engine, days, slices, model, ids.get(positive), labels_weigh(run, name))
        )
        ranker = partial(_rank, engine, history, slices[Slice()], ids, ids.get(positive), model.is_multilabel)
    weights = _class_weights(engine, name, primary, history, positive)
    averages = Averages(primary, _scores(engine, name, primary, days, slices), weights)
    cells = None if model.is_multilabel else _cell_loader(engine, history, slices[Slice()])
    estimated = _estimated(run, name, history, averages, slices)
    return Past(
        history, averages, run.scheme(name), cells, positive if primary == "binary" else None, ranker, estimated
    )


def _estimated(
    run: Run, name: str, history: ClassDays, averages: Averages, slices: dict[Slice, int]
) -> Estimated | None:
    """From predicted classes alone an estimate follows their mix, which `share_shift` watches already."""
    model = run.project.models[name]
    is_watched = (~history.is_well_labeled | history.is_sampled) & history.is_mature
    is_watched &= bool(model.score_role) | history.is_settled
    if model.is_multilabel or not (is_watched & (history.rows > 0)).any():
        return None
    found = load_estimated_days(run.engine, name, history, slices, averages.name, averages.scores["day"])
    averages = replace(averages, scores={"day": found.scores}, class_weights=_carried(averages.class_weights))
    return Estimated(found.history, averages, is_watched, found.margins, found.class_margins)


def _carried(weights: Floats) -> Floats:
    """A day with no labels in its last 28 keeps the weights of the last that had."""
    return np.asarray(weights[np.maximum.accumulate(np.arange(len(weights)) * weights.any(axis=1))])


def _rank(
    engine: Engine,
    history: ClassDays,
    series_id: int,
    ids: dict[str, int],
    positive: int | None,
    is_multilabel: bool,
    *windows: Sequence[int],
) -> dict[str | None, tuple[Row, Row]]:
    tables = [pooled_score_cells(engine, series_id, [history.days[day] for day in days]) for days in windows]
    with closing(connect()) as connection:
        found = Rankings(connection, tables, positive, is_multilabel).figures()
    curves: dict[str | None, int] = {None: MODEL, **{label: ids[label] for label in history.labels}}
    return {label: (found[0, c], found[1, c]) for label, c in curves.items() if (0, c) in found and (1, c) in found}


def record_incidents(run: Run, name: str, history: ClassDays, diagnoses: list[Diagnosis], first_change: date) -> None:
    """One that had closed before the first changed day stays as it was written."""
    engine = run.engine
    stored = engine.rows(
        f"select incident_id, closed_on, likely_cause from fct_incidents where {engine.of_model(name)}"
    )
    ends = {row["incident_id"]: row["closed_on"] for row in stored}
    kept = {row["incident_id"] for row in stored if row["likely_cause"] in HEALTH_RULES}
    kept |= close_refuted(run, name, history, [history.days[own.incident.opened] for own in diagnoses])
    tables: dict[str, list[Row]] = {table: [] for table in marts.TABLES}
    for diagnosis in diagnoses:
        days, incident = diagnosis.history.days, diagnosis.incident
        own = incident_id(name, days[incident.opened])
        if incident.closed is not None and ends.get(own) == days[incident.closed] < first_change:
            kept.add(own)
            continue
        for table, rows in marts.incident_rows(name, diagnosis, *watched_inputs(run, name, diagnosis)).items():
            tables[table] += rows
    # fct_incidents says what has been written, so it goes last.
    for table in sorted(tables, key=lambda table: table == "fct_incidents"):
        engine.write(table, f"{engine.of_model(name)} and not {engine.among('incident_id', kept)}", tables[table])


def _scores(engine: Engine, name: str, primary: str, days: list[date], slices: dict[Slice, int]) -> dict[str, Floats]:
    """The primary average by day, and the 7-day figures that the standing rules need."""

    def of(average: str, period: str, value: str) -> str:
        return f"max(case when average = '{average}' and period = '{period}' then {value} end)"

    columns = {period: of(primary, period, "f1") for period in ("day", "7d")} | {
        "7d_margin": of(primary, "7d", "f1_upper - f1"),
        "gap": f"{of('micro', '7d', 'f1')} - {of('macro', '7d', 'f1')}",
        "gap_margin": of("macro", "7d", "f1_upper - f1"),
        "low_support": of("macro", "7d", f"cast(case when is_low_support then 1 else 0 end as {engine.double})"),
    }
    found = arrays(
        engine,
        f"select series_id, period_end, {', '.join(f'{sql} as score_{key}' for key, sql in columns.items())} "
        f"from fct_metric_averages inner join series using (model_name, {', '.join(Slice._fields)}) "
        f"where {engine.of_model(name)} and {engine.among('series_id', slices.values())} "
        f"and {engine.on_days(days, 'period_end')} group by series_id, period_end",
    )
    scores = {key: np.full((len(days), len(slices)), np.nan) for key in columns}
    for key, table in scores.items():
        table[_places(found["period_end"], days), series_places(slices, found["series_id"])] = found[f"score_{key}"]
    return scores


def _class_weights(engine: Engine, name: str, primary: str, history: ClassDays, positive: str | None) -> Floats:
    if primary == "binary":
        return np.tile([float(label == positive) for label in history.labels], (len(history.days), 1))
    weight = f"{primary}_weight" if primary in ("business", "dynamic") else "case when is_averaged then 1 end"
    found = arrays(
        engine,
        f"select period_end, class_id, cast({weight} as {engine.double}) as weight from fct_class_metrics "
        f"inner join classes using (label) where {engine.model_days(name, history.days, 'period_end')} and {POOLED} "
        f"and period = '28d' and {weight} > 0 and tp + fp + fn > 0",
    )
    weights = np.zeros((len(history.days), len(history.labels)))
    weights[_places(found["period_end"], history.days), _label_places(engine, history)[found["class_id"]]] = found[
        "weight"
    ]
    return weights


def _places(dates: NDArray[Any], days: list[date]) -> Ints:
    return np.asarray(dates.astype("datetime64[D]") - np.datetime64(days[0]), dtype=np.int64)


def _label_places(engine: Engine, history: ClassDays) -> Ints:
    """By class id. The last entry serves the id -1, for no prediction."""
    ids = {row["label"]: row["class_id"] for row in engine.rows("select class_id, label from classes")}
    places = np.full(len(ids) + 1, -1)
    places[[ids[label] for label in history.labels]] = history.pooled
    return places


def _cell_loader(engine: Engine, history: ClassDays, series_id: int) -> Callable[[Sequence[int]], Cells]:
    places = _label_places(engine, history)

    def load(days: Sequence[int]) -> Cells:
        numbers = [day_number(history.days[day]) for day in days]
        found = arrays(
            engine,
            "select true_class, coalesce(predicted_class, -1) as predicted_class, sum(weight) as weight, "
            "sum(weight_squared) as weight_squared from cells "
            f"where series_id = {series_id} and is_labeled and {engine.among('day_number', numbers)} "
            "group by true_class, predicted_class",
        )
        true, predicted = (places[found[f"{side}_class"]] for side in ("true", "predicted"))
        return Cells(true, predicted, found["weight"], found["weight_squared"])

    return load
