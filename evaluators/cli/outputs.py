"""The commands that read only the published marts. They take no lock, so they work during a run."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from evaluators.cli.terminal import DEFAULT_CONFIG, Config, complain
from evaluators.errors import InputError

if TYPE_CHECKING:
    import duckdb

    from evaluators.config.project import Project
    from evaluators.report.counts import ChosenSlice


def report(config: Config = DEFAULT_CONFIG) -> None:
    """Write the report and the review queue again, from the marts."""
    from evaluators.config.load import load_project
    from evaluators.report.outputs import write_outputs

    project = load_project(config)
    with _published(project) as marts:
        write_outputs(marts, project.output_folder)
    print(project.output_folder / "report.html")


def export(
    config: Config = DEFAULT_CONFIG,
    kind: Annotated[
        Literal["parquet", "csv", "xlsx"], typer.Option("--format", help="A file per mart, or a workbook per model.")
    ] = "parquet",
    to: Annotated[Path | None, typer.Option(help="Default: export/ in the output folder.", metavar="DIR")] = None,
    model: Annotated[list[str] | None, typer.Option(help="Only this model. Repeatable.", metavar="M")] = None,
    period: Annotated[Literal["day", "7d", "28d"] | None, typer.Option(help="Of a workbook. Default: 7d.")] = None,
    through: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="A workbook's last day. Default: the report's."),
    ] = None,
    version: Annotated[str | None, typer.Option(help="A workbook of this version only.", metavar="V")] = None,
    segment: Annotated[str | None, typer.Option(help="A workbook of this segment only.", metavar="NAME=VALUE")] = None,
) -> None:
    """Write the marts as Parquet or CSV, or a workbook with live formulas."""
    from evaluators.config.load import load_project
    from evaluators.report.counts import ChosenSlice
    from evaluators.report.export import export_marts

    if kind != "xlsx" and (period or through or version or segment):
        raise InputError("--period, --through, --version and --segment choose a workbook's rows: add --format xlsx.")
    if segment and "=" not in segment:
        raise InputError(f"--segment takes a name and a value joined by '=', such as region=eu, not '{segment}'.")
    project = load_project(config)
    names, folder = project.select(model or []), to or project.output_folder / "export"
    with _published(project) as marts:
        if kind == "xlsx":
            name, value = (segment or "*=*").split("=", 1)
            selection = ChosenSlice(version or "*", name, value, period or "7d", through.date() if through else None)
            paths = _workbooks(marts, project, names, selection, folder)
        else:
            paths = export_marts(marts, folder, kind, names)
        for path in paths:
            print(path)


def _workbooks(
    marts: duckdb.DuckDBPyConnection, project: Project, names: list[str], selection: ChosenSlice, folder: Path
) -> Iterator[Path]:
    """A model with nothing to show is passed over with a warning, unless all are like that."""
    from evaluators.report.counts import read_counts
    from evaluators.report.workbook import write_workbook

    found, problems = {}, []
    for name in names:
        try:
            found[name] = read_counts(marts, name, selection)
        except InputError as error:
            problems.append(str(error))
    if not found:
        raise InputError(problems[0])
    for problem in problems:
        complain(f"Warning: {problem}")
    for name, counts in found.items():
        # Percent signs keep different names apart, and every name inside the folder.
        path = folder / (re.sub(r'[\x00-\x1f%/\\:*?"<>|]', lambda unsafe: f"%{ord(unsafe[0]):02X}", name) + ".xlsx")
        write_workbook(counts, project.models[name].zero_division, path)
        yield path


@contextmanager
def _published(project: Project) -> Iterator[duckdb.DuckDBPyConnection]:
    import duckdb

    from evaluators.warehouse.publish import open_marts

    try:
        with open_marts(project.marts_path) as marts:
            yield marts
    except (duckdb.CatalogException, duckdb.BinderException, duckdb.IOException) as error:
        raise InputError(
            f"{project.marts_path} is damaged, or from another version of classwatch. "
            f"`classwatch run` writes it again. {str(error).splitlines()[0]}"
        ) from None
