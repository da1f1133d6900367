"""The kernel's scores for any set of days, which need not be one of the windows in the marts."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from evaluators.labels.ids import ALL, Dictionary, Series
from evaluators.metrics.kernel import Models
from evaluators.metrics.scheme import Scheme
from evaluators.metrics.windows import ClassLists, Window, WindowPlan
from evaluators.sql.schemas import Row, day_number
from evaluators.sql.workbench import connect, fetch
from evaluators.stats.significance import Floats


class Counts(NamedTuple):
    """By label. The classes that are averaged are those in force on `last_day`."""

    tp: Floats
    fp: Floats
    fn: Floats
    last_day: date


@dataclass(frozen=True)
class ClassScores:
    """By label, with NaN for what is undefined. `labels` are those given, and then the reference's others."""

    labels: list[str]
    precision: Floats
    recall: Floats
    f1: Floats
    averaged_f1: Floats  # as it enters the macro average
    macro_f1: float
    micro_recall: float


def score_counts(windows: Sequence[Counts], labels: Sequence[str], scheme: Scheme) -> list[ClassScores]:
    dictionary, scheme = Dictionary(), replace(scheme, taxonomy=None)
    for label in labels:
        dictionary.class_id(label)
    series_id = dictionary.series_id(Series("", ALL, ALL, ALL, 0, False))
    # Each window passes for one day, so that the kernel pools nothing.
    days = [date(2000, 1, 1) + timedelta(place) for place in range(len(windows))]
    plan, lists = WindowPlan(dictionary), ClassLists(scheme, None)
    plan.add("", scheme, "macro", [Window("day", d, lists.on(w.last_day)) for d, w in zip(days, windows, strict=True)])
    keys = [{"model_name": "", "series_id": series_id, "day_number": day_number(day)} for day in days]
    inputs = plan.tables | dictionary.take_added()
    inputs |= {"cells": [key | cell for key, own in zip(keys, windows, strict=True) for cell in _cells(own)]}
    inputs |= {"row_totals": [key | {"row_count": 1} for key in keys], "taxonomy_nodes": []}
    with closing(connect()) as connection:
        Models(connection, inputs, set(), ["cells", "row_totals"]).build("kernel_scores")
        is_macro, is_micro = "average = 'macro'", "average = 'micro'"
        classes = connection.execute(
            "select day_number, class_id, own.precision, own.recall, own.f1, averaged.f1 as averaged_f1 "
            "from kernel_class_metrics as own inner join kernel_matrices using (matrix_id) "
            f"left join (from kernel_class_weights where {is_macro}) as averaged using (matrix_id, class_id)"
        ).fetchnumpy()
        averages = fetch(
            connection,
            f"select coalesce(max(f1) filter ({is_macro}), 'nan') as macro_f1, "
            f"coalesce(max(recall) filter ({is_micro}), 'nan') as micro_recall "
            "from kernel_matrices left join kernel_scores using (matrix_id) group by day_number order by day_number",
        )
    names = ("precision", "recall", "f1", "averaged_f1")
    tables = np.full((len(windows), len(names), len(dictionary.classes)), np.nan)
    for place, name in enumerate(names):
        tables[classes["day_number"], place, classes["class_id"]] = np.ma.filled(classes[name], np.nan)
    return [ClassScores(list(dictionary.classes), *own, **row) for own, row in zip(tables, averages, strict=True)]


def _cells(counts: Counts) -> list[Row]:
    """Hits, false positives and misses stand apart, as those of multi-label rows do."""
    return [
        {"is_labeled": True, "row_count": 1, "weight": weights[place], "weight_squared": weights[place]}
        | dict.fromkeys(sides, place)
        for weights, sides in (
            (counts.tp, ["true_class", "predicted_class"]),
            (counts.fp, ["predicted_class"]),
            (counts.fn, ["true_class"]),
        )
        for place in np.flatnonzero(weights).tolist()
    ]
