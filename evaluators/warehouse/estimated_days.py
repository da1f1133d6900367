"""Loading a model's daily estimates in place of its labelled counts."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evaluators.stats.class_days import ClassDays, Slice
from evaluators.stats.significance import Floats, divide
from evaluators.warehouse.class_days import arrays, series_places
from evaluators.warehouse.engines.base import Engine

_MARGIN = "case when basis = 'sample' then coalesce(f1_upper - f1_lower, 0) / 2 else 0 end as margin"


class EstimatedDays(NamedTuple):
    history: ClassDays
    scores: Floats
    margins: Floats
    class_margins: Floats


def load_estimated_days(
    engine: Engine, name: str, history: ClassDays, slices: dict[Slice, int], average: str, scores: Floats
) -> EstimatedDays:
    """`scores` are the average's exact ones. A day with no estimate has no labelled rows."""
    estimated = (
        f"inner join series using (model_name, {', '.join(Slice._fields)}) where period = 'day' and basis <> 'labels' "
        f"and {engine.model_days(name, history.days, 'period_end')} and {engine.among('series_id', slices.values())}"
    )
    found = arrays(
        engine,
        f"select series_id, period_end, class_id, tp, fp, fn, {_MARGIN} from fct_class_estimates "
        f"inner join classes using (label) {estimated}",
    )
    means = arrays(
        engine, f"select series_id, period_end, f1, {_MARGIN} from fct_estimates {estimated} and average = '{average}'"
    )

    def places(rows: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        days = rows["period_end"].astype("datetime64[D]") - np.datetime64(history.days[0])
        return days.astype(np.int64), series_places(slices, rows["series_id"])

    scores, is_replaced = scores.copy(), np.zeros(scores.shape, dtype=bool)
    scores[places(means)], is_replaced[places(means)] = means["f1"], True
    is_unknown = (history.unlabeled_rows > 0) & ~(is_replaced & np.isfinite(scores))[:, 0]

    ids = {row["class_id"]: row["label"] for row in engine.rows("select class_id, label from classes")}
    labels = np.array([history.places.get(ids[number], -1) for number in range(len(ids))])[found["class_id"]]
    (day, series), width = places(found), len(history.labels)
    keys, wanted = history.column_series * width + history.column_label, series * width + labels
    column = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    is_known = (labels >= 0) & (keys[column] == wanted)
    is_cleared = is_replaced[:, history.column_series]
    # Weights that came with the labels have been used up. Those of the log vary as they did.
    labeled = history.totals["weight"], history.totals["weight_squared"]
    waiting = history.totals["unlabeled"], history.totals["unlabeled_squared"]
    predicted = [sum(history.totals[own + power] for own in ("tp", "fp")) for power in ("", "_squared")]
    weight = np.where(is_replaced, predicted[0] + waiting[0], labeled[0])
    squares = np.where(is_replaced, predicted[1] + waiting[1], labeled[1])
    each = np.nan_to_num(divide(squares, weight), nan=1)
    counts, totals = dict(history.counts), {"weight": weight, "weight_squared": squares}
    for own in ("tp", "fp", "fn", "unlabeled"):
        table = np.where(is_cleared, 0, history.counts[own])
        if own in found:
            table[day[is_known], column[is_known]] = found[own][is_known]
        counts[own] = table
        counts[f"{own}_squared"] = np.where(
            is_cleared, table * each[:, history.column_series], history.counts[f"{own}_squared"]
        )
        for key in (own, f"{own}_squared"):
            totals[key] = np.array([np.bincount(history.column_series, row, len(slices)) for row in counts[key]])
    pooled = history.pooled
    counts["true_rows"] = np.where(
        is_replaced[:, :1], (counts["tp"] + counts["fn"])[:, pooled] / each[:, :1], counts["true_rows"]
    )
    counts["predicted_rows"] = counts["predicted_rows"] + counts["unlabeled_rows"]
    counts["unlabeled_rows"] = np.zeros_like(counts["unlabeled_rows"])
    rows = {"labeled_rows": history.rows * ~is_unknown, "unlabeled_rows": history.rows * is_unknown}
    margins, class_margins = np.zeros(scores.shape), np.zeros(is_cleared.shape, dtype=np.float32)
    margins[places(means)], class_margins[day[is_known], column[is_known]] = means["margin"], found["margin"][is_known]
    expected = replace(history, counts=counts, totals=totals, is_estimate=True, **rows)  # type: ignore[arg-type]
    return EstimatedDays(expected, scores, margins, class_margins)  # type: ignore[arg-type]
