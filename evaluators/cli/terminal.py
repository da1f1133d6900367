"""Results go to stdout; progress and warnings go to stderr."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

Config = Annotated[
    Path, typer.Option("--config", "-c", envvar="CLASSWATCH_CONFIG", help="The settings file.", metavar="FILE")
]
DEFAULT_CONFIG = Path("classwatch.yml")


def results() -> Console:
    """Piped output is not wrapped, so that messages can be searched."""
    return Console(highlight=False, width=None if sys.stdout.isatty() else 10_000)


def complain(message: str) -> None:
    print("".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in message), file=sys.stderr)


@contextmanager
def progress() -> Iterator[None]:
    """A spinner with the elapsed time on a terminal, and one line a step elsewhere."""
    display = None
    if sys.stderr.isatty():
        from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

        columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
        display = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
        task = display.add_task("Starting")

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if display and record.levelno <= logging.INFO:
                display.update(task, description=record.getMessage())
            else:
                complain(("Warning: " if record.levelno > logging.INFO else "") + record.getMessage())

    logger, handler = logging.getLogger("classwatch"), Handler()
    logger.setLevel(logging.INFO)
    logger.propagate = False
    logger.addHandler(handler)
    try:
        with display or nullcontext():
            yield
    finally:
        logger.removeHandler(handler)
        logger.propagate = True


def date_option(*names: str, help: str) -> typer.models.OptionInfo:
    return typer.Option(*names, formats=["%Y-%m-%d"], metavar="DATE", help=help, show_default=False)  # type: ignore[no-any-return]
