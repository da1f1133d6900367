"""The `classwatch` command. It parses and prints; heavy modules load only when a command needs them."""

import gc
import sys
from typing import Annotated

import typer

from evaluators.cli import alerts, digest, outputs, project, sample, score, setup, threshold
from evaluators.cli.terminal import complain
from evaluators.errors import InputError, WarehouseError

app = typer.Typer(
    help="Which class of your classifier got worse, whether that is more than noise, and why.",
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"classwatch {version('classwatch')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Those that come before a command."""


app.command()(setup.demo)
app.command()(setup.init)
app.command()(setup.check)
app.command()(setup.schema)
app.command()(project.run)
app.command()(alerts.alerts)
app.command()(score.score)
app.command()(project.compare)
app.command()(threshold.threshold)
app.command()(sample.sample)
app.command()(outputs.report)
app.command()(outputs.export)
app.command()(digest.digest)
app.command()(project.forget)
app.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})(project.dbt)


def spare_the_collector() -> None:
    """Loading dbt makes millions of lasting objects, which the garbage collector would keep looking through."""
    gc.set_threshold(200_000, 50, 100)


def main() -> None:
    spare_the_collector()
    # A locale's own encoding may lack a label's letters. A path goes out as the bytes that came in.
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    try:
        app(prog_name="classwatch")
    except (InputError, WarehouseError, OSError) as error:
        complain(f"Error: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        gc.freeze()  # or the interpreter would look through all of dbt's objects as it ends
