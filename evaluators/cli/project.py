"""The commands that work on a project's warehouse."""

import json
import sys
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from evaluators.cli.terminal import DEFAULT_CONFIG, Config, complain, date_option, progress, results
from evaluators.errors import InputError

FailOn = Literal["warning", "critical"]


def run(
    config: Config = DEFAULT_CONFIG,
    model: Annotated[list[str] | None, typer.Option(help="Only this model. Repeatable.", metavar="M")] = None,
    through: Annotated[datetime | None, date_option(help="The last day to read. Default: today.")] = None,
    full_refresh: Annotated[
        bool, typer.Option("--full-refresh", help="Read every source again. Expired days stay.")
    ] = False,
    fail_on: Annotated[FailOn | None, typer.Option(help="Exit 1 if an alert this severe is open.")] = None,
) -> None:
    """The nightly job: count what changed, score it, check it, alert and publish."""
    raise typer.Exit(run_project(config, model or [], through.date() if through else None, full_refresh, fail_on))


def run_project(
    config: Path, models: list[str], through: date | None, full_refresh: bool, fail_on: FailOn | None
) -> int:
    from evaluators.cli.summary import print_summary, reaches
    from evaluators.config.load import load_project
    from evaluators.pipeline.night import run_night
    from evaluators.quality import worker
    from evaluators.state.run import open_run
    from evaluators.warehouse.dbt import preload
    from evaluators.warehouse.publish import open_marts

    def load_ahead() -> None:
        worker.start()
        preload(night.engine, project.work_folder)

    project = load_project(config)
    with progress(), open_run(project, models, through, full_refresh) as night:
        night.on_work = load_ahead
        try:
            run_night(night)
        finally:
            worker.stop()
    records = night.records.values()
    is_alerting = False
    if night.models and project.marts_path.exists():
        with open_marts(project.marts_path) as marts:
            print_summary(results(), marts, project, night.records)
            is_alerting = fail_on is not None and reaches(marts, list(night.records), fail_on)
    elif night.models:
        complain(f"Warning: the logs have no rows on or before {night.through}, so there is nothing to publish.")
    for record in records:
        if record.message:
            blocked = " is blocked" if record.status == "blocked" else ""
            complain(f"Error: {record.model_name}{blocked}: {record.message}")
    if not night.models:
        return 2
    return int(is_alerting or any(record.message for record in records))


def compare(
    model: Annotated[str, typer.Argument(metavar="MODEL")],
    champion: Annotated[str, typer.Argument(metavar="A", help="The version in use.")],
    challenger: Annotated[str, typer.Argument(metavar="B", help="The version to judge against it.")],
    config: Config = DEFAULT_CONFIG,
    start: Annotated[datetime | None, date_option("--from", help="Default: their last 28 days together.")] = None,
    through: Annotated[datetime | None, date_option(help="The last day to use.")] = None,
    output_format: Annotated[Literal["table", "json"], typer.Option("--format")] = "table",
    fail_on_regression: Annotated[
        bool, typer.Option("--fail-on-regression", help="Exit 1 if B is worse overall or in some class.")
    ] = False,
) -> None:
    """Champion against challenger, from what the last run counted."""
    from evaluators.commands.compare import compare_versions
    from evaluators.config.load import load_project
    from evaluators.scoring.comparison_display import comparison_sections
    from evaluators.scoring.display import show
    from evaluators.state.run import open_session

    project = load_project(config)
    project.select([model])
    with progress(), open_session(project) as session:
        first, last = start.date() if start else None, through.date() if through else None
        comparison = compare_versions(session, model, champion, challenger, first, last)
    if output_format == "json":
        print(json.dumps(comparison.to_dict(), indent=2, ensure_ascii=False, default=str, allow_nan=False))
    else:
        show(results(), comparison_sections(comparison))
    raise typer.Exit(int(fail_on_regression and comparison.is_regression))


def forget(
    model: Annotated[str, typer.Argument(metavar="MODEL")],
    config: Config = DEFAULT_CONFIG,
    start: Annotated[datetime | None, date_option("--from", help="Only the days from this one.")] = None,
    through: Annotated[datetime | None, date_option(help="Only the days up to this one.")] = None,
    expired_labels: Annotated[
        bool, typer.Option("--expired-labels", help="Only the labels that the source no longer holds.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do it. Without this, only say what would go.")] = False,
) -> None:
    """Drop a model's history, or part of it. Days that have expired from the logs cannot be had back."""
    from evaluators.commands import forget as forgetting
    from evaluators.config.load import load_project
    from evaluators.state.run import open_session

    if expired_labels and (start or through):
        raise InputError("--expired-labels takes no dates.")
    with open_session(load_project(config)) as session:
        days = forgetting.stored_days(
            session, model, start.date() if start else date.min, through.date() if through else date.max
        )
        what = f"{len(days)} days of {model}" + (f", {min(days)} to {max(days)}" if days else "")
        what = f"the labels of {model} that the source no longer holds" if expired_labels else what
        if not yes:
            raise InputError(f"This would drop {what}. Add --yes to do it.")
        if expired_labels:
            forgetting.forget_expired_labels(session, model)
        elif start or through:
            forgetting.forget_days(session, model, days)
        else:
            forgetting.forget_model(session, model)
    is_whole = not (expired_labels or start or through)
    print(f"Dropped {what}." + ("" if is_whole else " The next run restates the marts."))


def dbt(
    arguments: Annotated[list[str], typer.Argument(metavar="ARGS...", help="Such as `docs generate`, `test` or `ls`.")],
    config: Config = DEFAULT_CONFIG,
) -> None:
    """dbt itself, with this project's warehouse as its target."""
    from evaluators.config.load import load_project
    from evaluators.state.run import open_session
    from evaluators.warehouse.dbt import environment, invoke

    for flag in {"-c", "--config"} & set(arguments[:-1]):
        place = arguments.index(flag)
        config, arguments = Path(arguments[place + 1]), arguments[:place] + arguments[place + 2 :]
    project = load_project(config)
    is_serving = arguments[:2] == ["docs", "serve"]
    with open_session(project) as session:
        outcome = None if is_serving else invoke(session.engine, project.work_folder, arguments)
    # A docs server runs for as long as it is read, and must not keep the night's run out.
    with environment(project.work_folder):
        outcome = outcome or invoke(session.engine, project.work_folder, arguments)
    if outcome.exception:
        print(outcome.exception, file=sys.stderr)
    raise typer.Exit(0 if outcome.success else 2 if outcome.exception else 1)
