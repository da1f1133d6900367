"""Listing incidents, from the published marts."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from evaluators.cli.terminal import DEFAULT_CONFIG, Config, results

if TYPE_CHECKING:
    from rich.text import Text

    from evaluators.sql.schemas import Row


def alerts(
    config: Config = DEFAULT_CONFIG,
    model: Annotated[list[str] | None, typer.Option(help="Only this model. Repeatable.", metavar="M")] = None,
    closed: Annotated[bool, typer.Option("--all", help="The closed incidents too.")] = False,
    output_format: Annotated[Literal["table", "json"], typer.Option("--format")] = "table",
) -> None:
    """List the open incidents, with their ids and episodes, as the last run left them."""
    from evaluators.commands.alerts import list_incidents
    from evaluators.config.load import load_project

    incidents = list_incidents(load_project(config), model or [], closed)
    if output_format == "json":
        print(json.dumps(incidents, indent=2, ensure_ascii=False, default=str, allow_nan=False))
        return
    for line in (line for incident in incidents for line in _lines(incident)):
        results().print(line)
    if not incidents:
        print("There are no incidents." if closed else "No incident is open.")


def _lines(incident: Row) -> Iterator[Text]:
    from evaluators.cli.summary import STYLES
    from evaluators.scoring.display import plain

    when = (
        f"{incident['opened_on']} to {incident['closed_on']}"
        if incident["closed_on"]
        else f"since {incident['opened_on']}"
    )
    what = f"  {incident['severity']}, {incident['likely_cause'].replace('_', ' ')}, {when}"
    yield plain(incident["incident_id"], "bold") + plain(what, STYLES[incident["severity"]])
    yield plain(f"  {incident['message']}")
    for episode in (episode for episode in incident["episodes"] if episode["evidence"] != incident["message"]):
        state = f"closed by {episode['closed_by']} on {episode['closed_on']}" if episode["closed_on"] else "open"
        yield plain(f"  - {episode['rule']} ({episode['severity']}, {state}): {episode['evidence']}", "dim")
    if not incident["closed_on"]:
        day = f", on: {incident['judged_through']}" if incident.get("judged_through") else ""
        quoted = json.dumps(incident["incident_id"], ensure_ascii=False)
        yield plain(f"  If this is the new normal, add under the model's alerts: accept: [{{incident: {quoted}{day}}}]")
    yield plain("")
