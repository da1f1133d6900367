"""`classwatch score`."""

import json
import sys
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from evaluators.cli.terminal import complain, progress, results
from evaluators.config.options import ClassSet, Options, PathLabels, Unlabeled, ZeroDivision
from evaluators.errors import InputError


def _option(*names: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, show_default=False)


def score(
    file: Annotated[str, typer.Argument(help="CSV, JSON, Parquet, Feather, ORC or xlsx; or a quoted glob.")],
    true: Annotated[str | None, _option(help="The true labels.", metavar="COL")] = None,
    pred: Annotated[str | None, _option(help="The predicted labels.", metavar="COL")] = None,
    score: Annotated[str | None, _option(help="The positive class's score.", metavar="COL")] = None,
    confidence: Annotated[str | None, _option(help="The predicted label's probability.", metavar="COL")] = None,
    probabilities: Annotated[
        str | None, _option(help="What each class's column starts with, or a column of maps.", metavar="X")
    ] = None,
    ranked: Annotated[str | None, _option(help="The top few labels, best first.", metavar="COL")] = None,
    positive: Annotated[str | None, _option(help="A binary model's positive class.", metavar="LABEL")] = None,
    threshold: Annotated[float | None, _option(help="Predict from the scores, at this one.", metavar="T")] = None,
    top_k: Annotated[int | None, _option(help="For top-k accuracy. Default: 3.", metavar="K")] = None,
    goal: Annotated[
        list[str] | None,
        _option(
            help="Choose a threshold by precision, recall, accuracy, miss_cost or false_alarm_cost.", metavar="NAME=N"
        ),
    ] = None,
    weight: Annotated[str | None, _option(help="Sample weights.", metavar="COL")] = None,
    by: Annotated[str | None, _option(help="Score each of its values side by side.", metavar="COL")] = None,
    multilabel: Annotated[bool, _option("--multilabel", help="Each cell holds a set of labels.")] = False,
    label_separator: Annotated[str | None, _option(help="What separates those labels.", metavar="S")] = None,
    label_map: Annotated[list[str] | None, _option(help="Rename a label. Repeatable.", metavar="OLD=NEW")] = None,
    null_value: Annotated[list[str] | None, _option(help="Text that means no label. Repeatable.")] = None,
    unlabeled: Annotated[str | None, _option(help="The class of rows with no true label.", metavar="LABEL")] = None,
    taxonomy: Annotated[Path | None, _option(help="A table of label,parent.", metavar="FILE")] = None,
    path_separator: Annotated[str | None, _option(help="Labels are paths in a taxonomy.", metavar="S")] = None,
    level_weights: Annotated[str | None, _option(help="Top level first.", metavar="0.5,0.3,0.2")] = None,
    reference: Annotated[Path | None, _option(help="The training set's classes.", metavar="FILE")] = None,
    class_weight: Annotated[
        list[str] | None, _option(help="For the business macro. Repeatable.", metavar="LABEL=W")
    ] = None,
    loss: Annotated[str | None, _option(help="Weigh classes by this business loss.", metavar="COL")] = None,
    explainability: Annotated[Path | None, _option(help="A table of label,score.", metavar="FILE")] = None,
    class_set: Annotated[ClassSet, typer.Option(help="The classes to average over.")] = "observed",
    zero_division: Annotated[ZeroDivision, typer.Option(help="What an undefined class value counts as.")] = "0",
    encoding: Annotated[str, typer.Option(help="Of a text file.")] = "utf-8",
    decimal: Annotated[Literal[".", ","] | None, _option(help="The decimal mark, where it is unclear.")] = None,
    sheet: Annotated[str | None, _option(help="Of a workbook with several.", metavar="NAME")] = None,
    output_format: Annotated[Literal["table", "json", "csv"], typer.Option("--format")] = "table",
    html: Annotated[Path | None, _option(help="Also write the report page.", metavar="FILE")] = None,
    xlsx: Annotated[Path | None, _option(help="Also write a workbook of live formulas.", metavar="FILE")] = None,
    fail_under: Annotated[
        list[str] | None,
        _option(help="Exit 1 if a figure is lower: macro=0.8, recall:fraud=0.6. Repeatable.", metavar="FIGURE=N"),
    ] = None,
    show_all: Annotated[bool, _option("--all", help="List every class in the table.")] = False,
) -> None:
    """Score one file, with no project. Every row counts."""
    from evaluators.scoring.figures import shortfalls
    from evaluators.scoring.score import score_files
    from evaluators.sources.formats import find_files

    if taxonomy and path_separator:
        raise InputError("Give --taxonomy or --path-separator, not both.")
    for output in filter(None, [html, xlsx]):
        if output.exists() and any(map(output.samefile, find_files(file, Path()).values())):
            raise InputError(f"{output} is the file being scored. Name another file to write.")
    columns = {"true_label": true, "predicted_label": pred, "sample_weight": weight, "business_loss": loss}
    columns |= {"score": score, "confidence": confidence, "probabilities": probabilities, "ranked_labels": ranked}
    goals = {name: _number("--goal", value) for name, value in _pairs("--goal", goal).items()}
    if unknown := goals.keys() - {"precision", "recall", "accuracy", "miss_cost", "false_alarm_cost"}:
        raise InputError(f"--goal has no '{unknown.pop()}'. See --help.")
    floors = {name: _number("--fail-under", value) for name, value in _pairs("--fail-under", fail_under).items()}
    options = Options(
        positive_label=positive,
        threshold=threshold,
        top_k=top_k,
        columns={role: name for role, name in columns.items() if name},  # type: ignore[misc]
        task="multilabel" if multilabel else "multiclass",
        label_separator=label_separator,
        label_map=_pairs("--label-map", label_map),
        null_values=null_value,
        unlabeled=Unlabeled(means=unlabeled) if unlabeled else None,
        taxonomy=PathLabels(separator=path_separator) if path_separator else taxonomy,
        level_weights=_numbers("--level-weights", level_weights) if level_weights else None,
        reference=reference,
        class_weights={k: _numbers("--class-weight", w) for k, w in _pairs("--class-weight", class_weight).items()},
        explainability=explainability,
        class_set=class_set,
        zero_division=zero_division,
        encoding=encoding,
        decimal=decimal,
        sheet=sheet,
    )
    with progress():
        result = score_files(file, options, by)
        failures = shortfalls(result, floors)
        is_binary = result.positive_label and result.probability.get("roc_auc") is not None
        chosen = result.threshold(**goals) if goals or is_binary else None
        if html:
            from evaluators.report.page import write_evaluation_page

            write_evaluation_page(result, html)
        if xlsx:
            from evaluators.report.workbook import write_evaluation_workbook

            write_evaluation_workbook(result, xlsx)
    if output_format == "json":
        print(
            json.dumps(
                result.to_dict() | ({"threshold": chosen} if chosen else {}),
                indent=2,
                ensure_ascii=False,
                allow_nan=False,
            )
        )
    elif output_format == "csv":
        from evaluators.scoring.display import write_csv

        write_csv(result, sys.stdout)
        for finding in result.findings:
            complain(f"Warning: {finding}")
    else:
        from evaluators.metrics.thresholds import in_words
        from evaluators.scoring.display import CLASSES_SHOWN, plain, sections, show

        answer = [plain(in_words(chosen))] if chosen else []
        show(results(), chain(sections(result, None if show_all else CLASSES_SHOWN), answer))
    for failure in failures:
        complain(f"Failed: {failure}")
    raise typer.Exit(int(bool(failures)))


def _pairs(flag: str, given: list[str] | None) -> dict[str, str]:
    if wrong := [pair for pair in given or [] if "=" not in pair]:
        raise InputError(f"{flag} takes two values joined by '=', not '{wrong[0]}'.")
    return dict(pair.rsplit("=", 1) for pair in given or [])


def _numbers(flag: str, given: str) -> list[float]:
    return [_number(flag, number) for number in given.split(",")]


def _number(flag: str, given: str) -> float:
    try:
        return float(given)
    except ValueError:
        raise InputError(f"{flag} takes numbers, not '{given}'.") from None
