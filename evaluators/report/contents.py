"""What the page and the digest say, read from the marts. Each query in sql/ bounds its own rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from evaluators.config.alerts import HEALTH_CHECKS, CheckSettings
from evaluators.scoring.evaluation import AVERAGE_ORDER
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.schemas import SLICE_KEY, Row, mart_schemas
from evaluators.sql.workbench import fetch

PERIOD_DAYS = {"day": 1, "7d": 7, "28d": 28}
VIEW_SECTIONS = (
    *("scorecard", "averages", "confusion", "shares", "drift"),
    *("levels", "nodes", "trends", "class_trends"),
    *("probability", "ranking_trends", "curves", "calibration"),
    *("estimates", "class_estimates", "estimate_trends"),
)
MODEL_SECTIONS = (
    *("incidents", "alerts", "checks", "versions", "volume", "pool", "queue"),
    *("discovered", "explainability", "feature_moves", "kpis", "comparisons", "record"),
)
_LATER_MARTS = (
    *("fct_probability_metrics", "fct_thresholds", "fct_calibration", "fct_class_examples", "fct_version_comparisons"),
    *("fct_estimates", "fct_class_estimates", "fct_estimate_record"),
)
_LABEL_FREE = ("scorecard", "shares", "drift", "estimates", "class_estimates", "estimate_trends")
_COVERAGE = ("rows_evaluated", "rows_unlabeled", "label_coverage", "is_thin")
Sections = dict[str, list[Row]]

_QUERIES = Environment(loader=FileSystemLoader(Path(__file__).parent / "sql"), undefined=StrictUndefined)
_QUERIES.globals |= {
    "slice_key": ", ".join(SLICE_KEY),
    "thin_coverage": CheckSettings().min_label_coverage,
    "average_order": list(AVERAGE_ORDER),
    # DuckDB's own rounding differs from Python's at an exact half.
    "shown": lambda value: f"cast(format('{{:.3f}}', {value}) as double)",
    "series": "list(ago order by ago desc) as days_ago, "
    + ", ".join(f"list(round({name}, 5) order by ago desc) as {name}" for name in ("f1", "f1_lower", "f1_upper")),
}


@dataclass(frozen=True)
class View:
    """One slice over one window. `key` has the slice key, and its `slice_rank` in the model's `slice_count`."""

    key: Row
    sections: Sections

    @property
    def scorecard(self) -> Row:
        return next(iter(self.sections["scorecard"]), {})

    @property
    def estimate(self) -> Row:
        """Of the primary average, on the model's estimate_day."""
        return next(iter(self.sections["estimates"]), {})


@dataclass(frozen=True)
class ModelContents:
    """`facts` is the model's row of dim_models. Its views come by slice, the pooled slice first."""

    facts: Row
    sections: Sections
    views: list[View]
    labels: list[str]

    @property
    def name(self) -> str:
        return str(self.facts["model_name"])

    @property
    def headline(self) -> View | None:
        """The pooled week, or the one window of a scored file."""
        return next((view for view in self.views if view.key["period"] == "7d"), next(iter(self.views), None))

    @property
    def leads_with_estimate(self) -> bool:
        """An audit's labelled rows need not stand for the rest."""
        week = self.headline
        return bool(self.facts["is_audited"] and week and week.estimate and not week.estimate["doubt"])

    @property
    def open_incidents(self) -> list[Row]:
        return [incident for incident in self.sections["incidents"] if incident["closed_on"] is None]

    @property
    def failing_checks(self) -> list[Row]:
        """Those worth a reader's time, less any that only repeats the model's state or an incident."""
        causes = {incident["likely_cause"] for incident in self.open_incidents}
        repeats = {check for check, rule in HEALTH_CHECKS.items() if rule in causes}
        repeats |= {"label_coverage"} if self.facts["state"] == "no_labels" else set()
        return [
            check
            for check in self.sections["checks"]
            if check["is_failing"] and check["severity"] != "info" and check["check_name"] not in repeats
        ]

    @property
    def is_stale(self) -> bool:
        return any(
            own["likely_cause"] in ("logs_stopped", "labels_stopped", "model_blocked") for own in self.open_incidents
        )

    @property
    def needs_attention(self) -> bool:
        return self.facts["state"] in ("blocked", "critical", "warning")


def query(marts: duckdb.DuckDBPyConnection, name: str) -> list[Row]:
    return fetch(marts, sql(name))


def read_contents(
    marts: duckdb.DuckDBPyConnection, periods: Sequence[str] = tuple(PERIOD_DAYS), most_slices: int = 1
) -> list[ModelContents]:
    """Every model, the most worrying first."""
    _fill_gaps(marts)
    windows = ", ".join(f"({DUCKDB.quote(period)}, {PERIOD_DAYS[period]})" for period in periods)
    marts.execute(f"create or replace temp table report_slices as {sql('slices')}")
    marts.execute(
        "create or replace temp table report_views as "
        "select row_number() over (order by model_name, slice_rank, day_count) as view_id, * "
        f"from report_slices, (values {windows}) as periods (period, day_count) "
        f"where slice_rank <= {most_slices}"
    )
    for name in ("labels", "window_cells"):
        marts.execute(f"create or replace temp table report_{name} as {sql(name)}")
    labels = dict(
        marts.execute("select model_name, list(label order by class) from report_labels group by 1").fetchall()
    )
    of_view = _grouped(marts, VIEW_SECTIONS, "view_id")
    of_model = _grouped(marts, MODEL_SECTIONS, "model_name")
    views = defaultdict(list)
    # Where the labels cannot stand for the whole, no score is shown.
    unscored = {row["model_name"] for row in fetch(marts, "from dim_models where headline_day is null")}
    for key in fetch(marts, "from report_views order by view_id"):
        sections = of_view[key["view_id"]]
        if key["model_name"] in unscored:
            sections = {name: rows if name in _LABEL_FREE else [] for name, rows in sections.items()}
            sections["scorecard"] = [
                {name: value if name in _COVERAGE else None for name, value in row.items()}
                for row in sections["scorecard"]
            ]
        views[key["model_name"]].append(View(key, sections))
    models = [
        ModelContents(facts, of_model[name], views[name], labels.get(name, []))
        for facts in query(marts, "models")
        for name in [facts["model_name"]]
    ]
    return sorted(models, key=lambda model: not model.needs_attention)


def _fill_gaps(marts: duckdb.DuckDBPyConnection) -> None:
    """Marts that an earlier release published lack some tables and columns until the next run."""
    listed = "select table_name, list(column_name), any_value(database_name) from duckdb_columns() group by table_name"
    held = {name: (set(columns), database) for name, columns, database in marts.execute(listed).fetchall()}
    for name, schema in mart_schemas().items():
        columns, database = held.get(name, (set(), None))
        if (database or name in _LATER_MARTS) and not columns >= schema.columns.keys():
            rows = f"from {DUCKDB.name(database)}.main.{name} union all by name " if database else ""
            marts.execute(f"create temp view {name} as {rows}{schema.select([], DUCKDB)}")


def sql(name: str) -> str:
    return _QUERIES.get_template(f"{name}.sql").render()


def _grouped(marts: duckdb.DuckDBPyConnection, names: Sequence[str], key: str) -> dict[object, Sections]:
    groups: dict[object, Sections] = defaultdict(lambda: {name: [] for name in names})
    for name in names:
        for row in query(marts, name):
            groups[row.pop(key)][name].append(row)
    return groups
