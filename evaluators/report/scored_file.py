"""A scored file laid out as marts, so that the page and the workbook read it as they read a project."""

from datetime import date

import duckdb

from evaluators.errors import InputError
from evaluators.labels.ids import ALL
from evaluators.scoring.evaluation import Evaluation
from evaluators.sql.schemas import SLICE_KEY, Row, mart_schemas
from evaluators.sql.workbench import fetch, put

_FROM_KERNEL = (
    *("fct_scorecard", "fct_metric_averages", "fct_class_metrics", "fct_confusion", "fct_class_distribution"),
    *("fct_taxonomy_levels", "fct_taxonomy_metrics"),
)
_FROM_SCORES = ("fct_probability_metrics", "fct_thresholds", "fct_calibration")


def as_marts(result: Evaluation) -> duckdb.DuckDBPyConnection:
    """One model with one day. The marts that only a run can fill are empty."""
    kernel = result.kernel
    if not result.rows["evaluated"]:
        raise InputError("A page or a workbook needs labelled rows. --format csv or json gives the estimate.")
    kernel.hand_over({"day_volumes": []})
    for name, schema in mart_schemas().items():
        if name in _FROM_KERNEL or (name in _FROM_SCORES and result.probability_rows):
            kernel.build(name)
        else:
            put(kernel.connection, schema, [])
    (card,) = fetch(kernel.connection, "select model_name, primary_average, period_end from fct_scorecard limit 1")
    days = dict.fromkeys(("first_day", "last_day", "headline_day"), card.pop("period_end"))
    for mart, kind in {"fct_estimates": "estimate_rows", "fct_class_estimates": "class_estimate_rows"}.items():
        rows = [
            _slice(part, result, card, days["last_day"]) | row
            for part in (result, *result.groups.values())
            for row in getattr(part, kind)
        ]
        put(kernel.connection, mart_schemas()[mart], rows)
    facts = {
        "estimate_day": days["last_day"] if result.estimate_rows else None,
        "task": kernel.scheme.options.task,
        "state": "ok",
        "advice": result.advice,
        "positive_label": result.positive_label,
    }
    put(kernel.connection, mart_schemas()["dim_models"], [card | days | facts])
    return kernel.connection


def _slice(part: Evaluation, result: Evaluation, card: Row, day: date) -> Row:
    key = (card["model_name"], ALL, ALL if part is result else result.by, part.group, "day", day)
    coverage = part.rows["evaluated"] / (part.rows["evaluated"] + part.rows["unlabeled"])
    return dict(zip(SLICE_KEY, key, strict=True)) | {"label_coverage": coverage}


def scored_name(marts: duckdb.DuckDBPyConnection) -> str:
    return str(fetch(marts, "from dim_models")[0]["model_name"])
