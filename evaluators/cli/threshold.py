"""`classwatch threshold`, from the published marts."""

import json
from datetime import datetime
from typing import Annotated, Literal

import typer

from evaluators.cli.terminal import DEFAULT_CONFIG, Config, date_option, results


def threshold(
    model: Annotated[str, typer.Argument(metavar="MODEL")],
    config: Config = DEFAULT_CONFIG,
    label: Annotated[str | None, typer.Option(help="The class to flag. Default: the positive one.")] = None,
    precision: Annotated[float | None, typer.Option(help="The most recall at this precision.")] = None,
    recall: Annotated[float | None, typer.Option(help="The best precision at this recall.")] = None,
    accuracy: Annotated[float | None, typer.Option(help="The most coverage at this accuracy, by abstaining.")] = None,
    miss_cost: Annotated[float | None, typer.Option(help="The least cost, with this for a miss.")] = None,
    false_alarm_cost: Annotated[float | None, typer.Option(help="And this for a false alarm. Default: 1.")] = None,
    period: Annotated[Literal["day", "7d", "28d"], typer.Option(help="The window to go by.")] = "28d",
    through: Annotated[datetime | None, date_option(help="Its last day. Default: the report's.")] = None,
    output_format: Annotated[Literal["table", "json"], typer.Option("--format")] = "table",
) -> None:
    """Which threshold: the best for F1, for a target, or for the costs of a miss and a false alarm."""
    from evaluators.commands.threshold import published_threshold
    from evaluators.config.load import load_project
    from evaluators.metrics.thresholds import Goal, in_words
    from evaluators.scoring.display import plain

    goal = Goal(
        precision=precision, recall=recall, accuracy=accuracy, miss_cost=miss_cost, false_alarm_cost=false_alarm_cost
    )
    chosen = published_threshold(load_project(config), model, goal, label, period, through.date() if through else None)
    if output_format == "json":
        print(json.dumps(chosen, indent=2, ensure_ascii=False, default=str, allow_nan=False))
    else:
        days = "the day" if period == "day" else f"the {period.removesuffix('d')} days to"
        results().print(plain(in_words(chosen)), plain(f"That is on {days} {chosen['period_end']}."))
