"""One slice in full, as the workbook needs it: every class and every confusion cell."""

from dataclasses import dataclass
from datetime import date, timedelta

import duckdb

from evaluators.errors import InputError
from evaluators.labels.ids import ALL
from evaluators.report.contents import PERIOD_DAYS
from evaluators.report.wording import counted, where
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.schemas import Row
from evaluators.sql.workbench import fetch


@dataclass(frozen=True)
class ChosenSlice:
    """With no `period_end`, the window ends on the model's headline day."""

    model_version: str = ALL
    segment_name: str = ALL
    segment_value: str = ALL
    period: str = "7d"
    period_end: date | None = None


@dataclass(frozen=True)
class Counts:
    """`cells` are keyed by true and predicted label. A multi-label model has none."""

    title: str
    classes: list[Row]
    averages: dict[str, Row]
    cells: dict[tuple[str, str | None], float]


def read_counts(marts: duckdb.DuckDBPyConnection, model_name: str, selection: ChosenSlice) -> Counts:
    series = {
        "model_name": model_name,
        "model_version": selection.model_version,
        "segment_name": selection.segment_name,
        "segment_value": selection.segment_value,
    }
    in_series = " and ".join(f"{column} = {DUCKDB.quote(value)}" for column, value in series.items())
    headline = fetch(marts, f"select headline_day from dim_models where model_name = {DUCKDB.quote(model_name)}")
    end = selection.period_end or next((row["headline_day"] for row in headline), None)
    if end is None:
        raise InputError(f"{model_name} has no labelled rows yet, so there is nothing to put in a workbook.")
    days = PERIOD_DAYS[selection.period]
    title = ", ".join(filter(None, [model_name, where(series), f"{counted(days, 'day')} to {end}"]))
    in_slice = f"{in_series} and period = {DUCKDB.quote(selection.period)} and period_end = {DUCKDB.literal(end)}"
    classes = fetch(marts, f"from fct_class_metrics where {in_slice} order by try_cast(label as bigint), label")
    if not classes:
        raise InputError(f"The marts have no class scores for {title}. The report's switches show what they have.")
    cells = marts.execute(
        f"select true_label, predicted_label, sum(weight) from fct_confusion where {in_series} "
        f"and period_end between {DUCKDB.literal(end - timedelta(days - 1))} and {DUCKDB.literal(end)} group by all"
    ).fetchall()
    averages = {row["average"]: row for row in fetch(marts, f"from fct_metric_averages where {in_slice}")}
    return Counts(title, classes, averages, {(truth, predicted): weight for truth, predicted, weight in cells})
