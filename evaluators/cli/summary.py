"""What `classwatch run` prints, read from the published marts."""

from collections.abc import Iterator, Mapping

import duckdb
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.text import Text

from evaluators.config.alerts import HEALTH_CHECKS, SEVERITIES, Severity
from evaluators.config.project import Project
from evaluators.labels.ids import POOLED
from evaluators.scoring.display import decimal, estimate_line, f1_title, plain, probability_line, show, table
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.schemas import Row
from evaluators.sql.workbench import fetch
from evaluators.state.run import Record

STYLES = {"info": "cyan", "warning": "yellow", "critical": "bold red"}
INCIDENTS_SHOWN = 5


def reaches(marts: duckdb.DuckDBPyConnection, models: list[str], severity: Severity) -> bool:
    severe = DUCKDB.among("severity", SEVERITIES[SEVERITIES.index(severity) :])
    return bool(
        fetch(marts, f"from fct_alerts where closed_on is null and {severe} and {DUCKDB.among('model_name', models)}")
    )


def print_summary(
    console: Console, marts: duckdb.DuckDBPyConnection, project: Project, records: Mapping[str, Record]
) -> None:
    models = fetch(
        marts,
        "select models.*, cards.* exclude (model_name, primary_average) from dim_models as models "
        "left join fct_scorecard as cards on cards.model_name = models.model_name and cards.period = '7d' "
        "and cards.period_end = models.headline_day "
        "and cards.model_version = '*' and cards.segment_name = '*' "
        f"where {DUCKDB.among('models.model_name', records)} order by models.model_name",
    )
    for row in models:
        row["estimate"] = _estimate(marts, row)
    show(console, _sections(marts, project, models, records))


def _estimate(marts: duckdb.DuckDBPyConnection, model: Row) -> Row:
    """Of the week to its estimate_day, in the columns of its scorecard. Empty if it has none."""
    week = f"{DUCKDB.model_days(model['model_name'], filter(None, [model['estimate_day']]), 'period_end')} and {POOLED}"
    averages = {row["average"]: row for row in fetch(marts, f"from fct_estimates where {week} and period = '7d'")}
    weakest = fetch(
        marts,
        f"select label as weakest_class, f1 as weakest_f1 from fct_class_estimates where {week} and period = '7d' "
        "order by f1, label limit 1",
    )
    if model["primary_average"] not in averages:
        return {}
    own = averages[model["primary_average"]] | {f"{name}_f1": row["f1"] for name, row in averages.items()}
    return own | next(iter(weakest), {})


def _leads_with_estimate(model: Row) -> bool:
    """An audit's labelled rows need not stand for the rest."""
    return bool(model["is_audited"] and model["estimate"] and not model["estimate"]["doubt"])


def _line(row: Row, averages: list[str]) -> list[object]:
    if _leads_with_estimate(row):
        shown, mark, day = row["estimate"], "~", row["estimate_day"]
    else:
        shown, mark, day = row, "", row["headline_day"] or ("no headline" if row["advice"] else "no labels yet")
    figures = [shown.get(f"{average}_f1") for average in averages]
    weakest = f"{shown['weakest_class']} ({mark}{decimal(shown['weakest_f1'])})" if shown["weakest_class"] else ""
    return [row["model_name"], day, *(("" if f1 is None else mark) + decimal(f1) for f1 in figures), weakest]


def _sections(
    marts: duckdb.DuckDBPyConnection, project: Project, models: list[Row], records: Mapping[str, Record]
) -> Iterator[RenderableType]:
    averages = ["binary"] if any(row["positive_label"] for row in models) else []
    averages += ["macro", "micro", "weighted"]
    yield table(
        ["F1 over 7 days", "to", *averages, "weakest class"],
        [_line(row, averages) for row in models if row["last_day"]],
        text_columns=(0, 2 + len(averages)),
    )
    for row in models:
        state = "blocked" if records[row["model_name"]].status == "blocked" else row["state"].replace("_", " ")
        state = "too few labels" if state == "no labels" and row["advice"] else state
        lines = Text("\n").join(_notes(marts, row))
        yield Text.assemble(
            plain(row["model_name"], "bold"), ": ", (state, STYLES.get(state, "")), "\n" if lines else "", lines
        )
    read = sum(record.rows_read for record in records.values())
    restated = sum(record.days_restated for record in records.values())
    work = f"Read {read:,} rows and restated {restated:,} days." if read or restated else "Nothing new to read."
    yield Padding(
        plain(work)
        + Text("\n")
        + plain(f"Marts:  {project.marts_path}")
        + Text("\n")
        + plain(f"Report: {project.output_folder / 'report.html'}"),
        0,
        expand=False,
    )


def _notes(marts: duckdb.DuckDBPyConnection, model: Row) -> Iterator[Text]:
    of_model = f"model_name = {DUCKDB.quote(model['model_name'])}"
    title = f1_title(model["primary_average"], model["positive_label"])
    if model["primary_f1"] is not None and not _leads_with_estimate(model):
        change = "" if model["primary_f1_change"] is None else f", {model['primary_f1_change']:+.3f} on the week"
        yield plain(
            f"  {title} {model['primary_f1']:.3f}{change}, with {model['label_coverage']:.0%} of rows labelled."
        )
        week = f"{of_model} and {POOLED} and period = '7d' and period_end = {DUCKDB.literal(model['headline_day'])}"
        for row in fetch(marts, f"from fct_probability_metrics where {week} and label = '*'"):
            yield plain(f"  {probability_line(row)}.")
    if model["estimate"]:
        yield plain(f"  {estimate_line(title, model['estimate'])}")
    (immature,) = fetch(marts, f"select min(day) as day from fct_volume where {of_model} and is_provisional")
    if immature["day"] and model["headline_day"]:
        yield plain(f"  The days from {immature['day']} are provisional: more of their labels may come.", "dim")
    order = f"list_position({list(SEVERITIES)}, severity) desc, opened_on desc"
    incidents = fetch(marts, f"from fct_incidents where {of_model} and closed_on is null order by {order}")
    for incident in incidents[:INCIDENTS_SHOWN]:
        heading = f"  {incident['severity']} since {incident['opened_on']}, {incident['likely_cause']}: "
        yield Text.assemble((heading, STYLES[incident["severity"]]), plain(incident["message"]))
    if incidents[INCIDENTS_SHOWN:]:
        yield Text(f"  {len(incidents) - INCIDENTS_SHOWN} more incidents are open: `classwatch alerts` lists them.")
    if model["advice"]:
        yield plain(f"  {model['advice']}")
    # A day that still waits for its labels is no news when the headline is from before it.
    recent = DUCKDB.literal(model["headline_day"] or model["last_day"])
    for check in fetch(
        marts,
        f"from fct_data_quality where {of_model} and not passed and severity <> 'info' "
        f"and (day = {recent} or (day > {recent} and check_name not in ('label_coverage', "
        "'class_distribution')) or check_name = 'quarantine') "
        "qualify row_number() over (partition by check_name order by day desc) = 1 order by check_name",
    ):
        if HEALTH_CHECKS.get(check["check_name"]) not in {incident["likely_cause"] for incident in incidents}:
            yield plain(f"  check {check['check_name']}, {check['day']}: {check['message']}", "dim")
