"""`classwatch sample`."""

import sys
from datetime import datetime
from typing import Annotated

import typer

from evaluators.cli.terminal import DEFAULT_CONFIG, Config, complain, date_option, progress


def sample(
    model: Annotated[str, typer.Argument(metavar="MODEL")],
    config: Config = DEFAULT_CONFIG,
    size: Annotated[int, typer.Option("--size", "-n", min=1, max=1_000_000, help="How many rows.", metavar="N")] = 200,
    start: Annotated[datetime | None, date_option("--from", help="Default: the last seven days.")] = None,
    through: Annotated[datetime | None, date_option(help="The last day to draw from.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Another seed draws other rows.", metavar="N")] = 0,
) -> None:
    """The rows whose labels would narrow macro F1's interval most, as a labels file to fill in."""
    from evaluators.commands.sample import draw_sample, write_sample
    from evaluators.config.load import load_project
    from evaluators.state.run import open_session

    project = load_project(config)
    project.select([model])
    with progress(), open_session(project) as session:
        rows = draw_sample(session, model, size, start and start.date(), through and through.date(), seed)
    write_sample(rows, project.models[model].review_columns, sys.stdout)
    if len(rows) < size:
        complain(f"Warning: those days have only {len(rows):,} unlabelled rows, and these are all of them.")
    if not project.models[model].labels:
        complain(f"Warning: {model} has no `labels`. Name this file there once its true_label is filled in.")
