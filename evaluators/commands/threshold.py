"""`classwatch threshold`: the best row of a model's published threshold table."""

from datetime import date

from evaluators.config.project import Project
from evaluators.errors import InputError
from evaluators.metrics.thresholds import Goal, choose_threshold
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.schemas import Row
from evaluators.sql.workbench import fetch
from evaluators.warehouse.publish import open_marts


def published_threshold(
    project: Project, name: str, goal: Goal, label: str | None, period: str, through: date | None
) -> Row:
    project.select([name])
    if not project.models[name].score_role:
        raise InputError(f"{name} has no scores. Name a score, a confidence or probabilities under `columns`.")
    with open_marts(project.marts_path) as marts:
        facts = next(iter(fetch(marts, f"from dim_models where {DUCKDB.of_model(name)}")), {})
        if "positive_label" not in facts or not (end := through or facts["headline_day"]):
            raise InputError(f"{name} has no well-labelled day yet. {facts.get('advice') or 'Run `classwatch run`.'}")
        window = f"{DUCKDB.model_days(name, [end], 'period_end')} and period = '{period}'"
        if fetch(marts, f"from fct_scorecard where {window} and is_provisional limit 1"):
            raise InputError(
                f"The days to {end} are provisional, as some labels have yet to come. Choose earlier ones."
            )
        return choose_threshold(marts, f"(from fct_thresholds where {window})", goal, label, facts["positive_label"])
