"""From format 2 to one whose incidents can worsen, and include those about a model's health."""

from evaluators.config.project import Project
from evaluators.warehouse.engines.base import Engine, own_tables


def upgrade(engine: Engine, _: Project) -> None:
    for table in ("dim_models", "fct_alerts", "fct_incidents", "notifications"):
        engine.add_columns(table, own_tables()[table].types(engine))
    # People heard of each incident as it stood on its opening day.
    severities = {
        (row["model_name"], row["opened_on"]): row["severity"]
        for row in engine.rows("select model_name, opened_on, severity from fct_incidents")
    }
    if told := engine.rows("select * from notifications where severity is null"):
        for row in told:
            row |= {"judged_through": row["opened_on"]}
            row |= {"severity": severities.get((row["model_name"], row["opened_on"]), "critical")}
        engine.write("notifications", "severity is null", told)
    # The rules have changed, so every day is judged again.
    engine.replace("memos", "name = 'alerted from'")
    engine.replace("marks", "step = 'alert'")
