"""Loading a model's scores, for the alerts and for comparing versions."""

from collections.abc import Collection
from datetime import date

import numpy as np
import pyarrow as pa

from evaluators.config.options import Options
from evaluators.sql.schemas import day_number
from evaluators.stats.class_days import Slice
from evaluators.stats.score_days import ScoreDays
from evaluators.warehouse.class_days import arrays, series_places
from evaluators.warehouse.engines.base import Engine

_FIGURES = (
    *("roc_auc", "average_precision", "nominal_rows", "row_weight"),
    *("low_observed", "low_expected", "high_observed", "high_expected"),
)


def load_score_days(
    engine: Engine,
    days: list[date],
    slices: dict[Slice, int],
    options: Options,
    positive_class: int | None,
    labels_weigh: bool,
) -> ScoreDays:
    first, on_days = day_number(days[0]), f"day_number between {day_number(days[0])} and {day_number(days[-1])}"
    figures = {name: np.full((len(days), len(slices)), np.nan) for name in _FIGURES}
    if "int_score_days" in engine.tables():
        where = f"{engine.among('series_id', slices.values())} and {on_days}"
        found = arrays(engine, f"select series_id, day_number, {', '.join(_FIGURES)} from int_score_days where {where}")
        for name, table in figures.items():
            table[found["day_number"] - first, series_places(slices, found["series_id"])] = found[name]

    weight, square = ("row_count", "row_count") if labels_weigh else ("weight", "weight_squared")
    is_confidence = positive_class is None and not options.is_multilabel
    curve = "is_predicted" if is_confidence else "true" if positive_class is None else f"class_id = {positive_class}"
    found = arrays(
        engine,
        f"select day_number, bin, {engine.macros.as_double(f'sum({weight})')} as weight, "
        f"{engine.macros.as_double(f'sum({square})')} as squares from score_cells "
        f"where series_id = {slices[Slice()]} and {on_days} and kind <> 'top_k' and {curve} group by day_number, bin",
    )
    edges, places = np.unique(found["bin"], return_inverse=True)
    weights, squares = np.zeros((2, len(days), len(edges)))
    weights[found["day_number"] - first, places] = found["weight"]
    squares[found["day_number"] - first, places] = found["squares"]
    return ScoreDays(figures, edges, weights, squares, "confidences" if is_confidence else "scores")


def pooled_score_cells(engine: Engine, series_id: int, days: Collection[date]) -> pa.Table:
    """The labelled cells of each class's curve, with these days added up."""
    sums = ", ".join(f"sum({name}) as {name}" for name in engine.macros.score_sum_names())
    query = (
        f"select class_id, is_true, bin, {sums} from score_cells where series_id = {series_id} and is_true is not null "
        f"and {engine.among('day_number', map(day_number, days))} and kind in ('score', 'probabilities') "
        "group by class_id, is_true, bin"
    )
    return engine.workbench.sql(f"from {engine.to_workbench(query)}").to_arrow_table()
