"""`classwatch alerts`: the incidents in the published marts."""

from evaluators.config.alerts import SEVERITIES
from evaluators.config.project import Project
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.schemas import Row
from evaluators.sql.workbench import fetch
from evaluators.warehouse.publish import open_marts


def list_incidents(project: Project, models: list[str], with_closed: bool) -> list[Row]:
    """Each with its `episodes`. The open and severe come first."""
    of_models = DUCKDB.among("model_name", project.select(models))
    order = f"closed_on is null desc, list_position({list(SEVERITIES)}, severity) desc"
    with open_marts(project.marts_path) as marts:
        shown = "true" if with_closed else "closed_on is null"
        incidents = fetch(
            marts, f"from fct_incidents where {of_models} and {shown} order by {order}, opened_on desc, incident_id"
        )
        episodes = fetch(
            marts,
            "select * exclude (model_name, likely_cause, message) from fct_alerts "
            f"where {of_models} order by {order}, abs(observed - baseline) desc, rule, label",
        )
    by_id: dict[str, Row] = {incident["incident_id"]: incident | {"episodes": []} for incident in incidents}
    for episode in episodes:
        if incident := by_id.get(episode.pop("incident_id")):
            incident["episodes"].append(episode)
    return list(by_id.values())
