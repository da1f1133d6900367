"""Loading a model's history into arrays, for the checks and the alerts."""

from collections.abc import Collection
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evaluators.sql.schemas import day_number
from evaluators.sql.workbench import columns_of
from evaluators.stats.class_days import COUNTS, ROWS, ClassDays, Slice
from evaluators.stats.significance import Floats, Ints
from evaluators.warehouse.engines.base import Engine


def arrays(engine: Engine, query: str) -> dict[str, NDArray[Any]]:
    return columns_of(engine.workbench, f"select * from {engine.to_workbench(query)}")


def slice_ids(engine: Engine, model_name: str, is_multilabel: bool, left_out: Collection[str] = ()) -> dict[Slice, int]:
    """The model's level-0 series, the pooled one first. `left_out` are versions."""
    found = engine.rows(
        f"select series_id, {', '.join(Slice._fields)} from series where {engine.of_model(model_name)} and level = 0 "
        f"and is_multilabel = {engine.literal(is_multilabel)} and not {engine.among('model_version', left_out)}"
    )
    ids = {Slice(*(row[name] for name in Slice._fields)): row["series_id"] for row in found}
    return dict(sorted(({Slice(): -1} | ids).items(), key=lambda item: (item[0].narrowness, item[0])))


def series_places(slices: dict[Slice, int], ids: NDArray[Any]) -> Ints:
    known = np.array(list(slices.values()))
    order = np.argsort(known)
    return order[np.searchsorted(known[order], ids)]


def load_class_days(
    engine: Engine, days: list[date], slices: dict[Slice, int], label_delay: int | None, labels_weigh: bool
) -> ClassDays:
    names = [*COUNTS, *(f"{name}_squared" for name in COUNTS)]
    on_days = f"day_number between {day_number(days[0])} and {day_number(days[-1])}"
    found = arrays(
        engine,
        f"select series_id, day_number, class_id, {', '.join([*names, *ROWS])} from int_class_days "
        f"where {engine.among('series_id', slices.values())} and {on_days}",
    )
    if labels_weigh:  # a predicted share is tp + fp + unlabeled, and must then be one of rows
        for power in ("", "_squared"):
            labeled = found[f"tp{power}"] + found[f"fp{power}"]
            found[f"unlabeled{power}"] = found["predicted_rows"] + found["unlabeled_rows"] - labeled
    series = series_places(slices, found["series_id"])
    class_ids, classes = np.unique(found["class_id"], return_inverse=True)
    known = {row["class_id"]: row["label"] for row in engine.rows("select class_id, label from classes")}
    labels = sorted(known[class_id] for class_id in class_ids)
    places = {label: place for place, label in enumerate(labels)}
    label = np.array([places[known[class_id]] for class_id in class_ids], dtype=np.int64)[classes]
    width = max(len(labels), 1)
    columns, column = np.unique(series * width + label, return_inverse=True)
    day = found["day_number"] - day_number(days[0])

    is_weighted = any(not np.array_equal(found[f"{name}_squared"], found[name]) for name in COUNTS)

    def spread(values: NDArray[Any], where: Any, size: int) -> NDArray[Any]:
        # Single precision halves the largest arrays, and holds whole rows exactly up to 16 million a class and day.
        table = np.zeros((len(days), size), dtype=np.float64 if is_weighted else np.float32)
        table[day[where], column[where]] = values[where]
        return table

    def by_series(rows: dict[str, NDArray[Any]], name: str) -> Floats:
        cell = (rows["day_number"] - day_number(days[0])) * len(slices) + series_places(slices, rows["series_id"])
        return np.bincount(cell, rows[name], len(days) * len(slices)).reshape(len(days), -1).astype(np.float64)

    counts = {name: spread(found[name], slice(None), len(columns)) for name in (names if is_weighted else COUNTS)}
    counts = {f"{name}_squared": counts[name] for name in COUNTS} | counts
    counts |= {name: spread(found[name], series == 0, len(labels)) for name in ROWS}
    rows = arrays(
        engine,
        "select series_id, day_number, row_count, unlabeled_rows, weight, weight_squared from row_totals "
        f"where {engine.among('series_id', slices.values())} and {on_days}",
    )
    totals = {name: by_series(found, name) for name in names}
    totals |= {name: by_series(rows, name) for name in ("weight", "weight_squared")}
    labeled, unlabeled = (by_series(rows, name)[:, 0] for name in ("row_count", "unlabeled_rows"))
    return ClassDays(
        days, list(slices), labels, columns // width, columns % width, counts, totals, labeled, unlabeled, label_delay
    )
