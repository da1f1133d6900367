"""The commands that get a project going."""

import os
from pathlib import Path
from typing import Annotated

import typer

from evaluators.cli.project import run_project
from evaluators.cli.terminal import DEFAULT_CONFIG, Config, complain, progress, results
from evaluators.errors import InputError


def demo(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("demo")) -> None:
    """Write an example project with synthetic logs, and run it."""
    from evaluators.demo.shop import write_shop

    config = write_shop(folder)
    complain(f"Wrote a shop's settings and ten weeks of synthetic logs to {folder}.")
    raise typer.Exit(run_project(config, [], None, False, None))


def init(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Logs: files, folders or quoted globs.")],
    config: Config = DEFAULT_CONFIG,
    encoding: Annotated[str, typer.Option(help="Of text files.")] = "utf-8",
) -> None:
    """Write a commented settings file that fits these logs."""
    from evaluators.config.schema import FILE_NAME, settings_schema
    from evaluators.sources.starter import starter_settings

    if os.path.lexists(config):
        raise InputError(f"{config} exists already, and is left as it is. Name another file with -c.")
    text = starter_settings(files, config.absolute().parent, encoding)
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(f"# yaml-language-server: $schema={FILE_NAME}\n{text}", encoding="utf-8")
    if not os.path.lexists(beside := config.with_name(FILE_NAME)):
        beside.write_text(settings_schema(), encoding="utf-8")
    chosen = "" if config == DEFAULT_CONFIG else f" -c {config}"
    print(f"Wrote {config}. Read it through, then try `classwatch check{chosen}` and `classwatch run{chosen}`.")


def schema() -> None:
    """Print the JSON Schema of the settings file, for an editor."""
    from evaluators.config.schema import settings_schema

    print(settings_schema(), end="")


def check(config: Config = DEFAULT_CONFIG) -> None:
    """Validate the settings and sources, and show how they were understood. Writes nothing."""
    from evaluators.commands.check import HELD_BACK, NO_EFFECT, SET_ASIDE, inspect_project
    from evaluators.config.load import load_project
    from evaluators.scoring.display import plain

    with progress():
        inspections = inspect_project(load_project(config))
    console = results()
    faults = {SET_ASIDE: "partly held back", HELD_BACK: "partly held back", NO_EFFECT: "a setting has no effect"}
    faulty = {
        name: faults[topic] for name, (facts, _) in inspections.items() for topic, _ in facts[::-1] if topic in faults
    }
    for name, (facts, problem) in inspections.items():
        state = "blocked" if problem else faulty.get(name, "ok")
        console.print(plain(f"{name}: {state}", "bold"))
        for topic, fact in facts:
            console.print(plain(f"  {topic:<17}{fact}"))
        if problem:
            complain(f"Error: {name}: {problem}")
    raise typer.Exit(2 if any(problem for _, problem in inspections.values()) else int(bool(faulty)))
