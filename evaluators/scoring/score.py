"""Scoring tables in which every row counts: no days, no ids, no history."""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from evaluators.config.options import Options
from evaluators.errors import InputError
from evaluators.labels.ids import ALL
from evaluators.labels.misreadings import why_no_headline
from evaluators.labels.spellings import spelling_finding
from evaluators.metrics.advice import advise
from evaluators.metrics.kernel import Kernel
from evaluators.metrics.scheme import Scheme
from evaluators.scoring.counting import count_cells, kernel_of
from evaluators.scoring.evaluation import AVERAGE_ORDER, Evaluation, weakest_first
from evaluators.scoring.probabilities import Probabilities, score_probabilities
from evaluators.sources.fields import (
    header_keys,
)
from evaluators.sources.files import FileReader
from evaluators.sources.formats import find_files
from evaluators.sources.side_files import load_scheme
from evaluators.sql.schemas import SLICE_KEY, Row
from evaluators.sql.workbench import connect, fetch

_TO_ESTIMATE = " To estimate them, give a reference with true labels, predictions and the same scores (--reference)."


def score_files(pattern: str, options: Options, by: str | None = None) -> Evaluation:
    files = find_files(pattern, Path())
    if not files:
        raise InputError(f"{pattern} does not exist, or matches no file.")
    connection = connect()
    scheme = load_scheme(connection, options, Path())
    with TemporaryDirectory() as scratch:
        reader = FileReader(connection, files, options, header_keys(options, [by or ""]), Path(scratch))
        with reader.errors():
            if not (tables := reader.tables(files)):
                raise InputError(f"{pattern} is empty.")
            names = count_cells(connection, tables, options, by)
    try:
        return score_cells(connection, Path(pattern).name, scheme, by, names)
    except InputError as error:
        raise InputError(f"{pattern}: {error}") from None


def score_cells(
    connection: duckdb.DuckDBPyConnection, name: str, scheme: Scheme, by: str | None, score_names: list[str]
) -> Evaluation:
    kernel, slicing = kernel_of(connection, name, scheme, by)
    rejected: dict[str, Counter[str]] = defaultdict(Counter)
    for value, reason, rows in connection.execute(
        "select segment_value, rejection, row_count from counted where rejection is not null"
    ).fetchall():
        for group in (ALL, slicing.value(by or "", value)):
            rejected[group][reason] += rows
    reasons = "; ".join(f"{reason} ({rows:,})" for reason, rows in sorted(rejected[ALL].items()))

    kernel.build("kernel_matrices")
    has_lessons = kernel.vocabulary.true or any(reference.predicted for reference in scheme.references)
    is_scored = scheme.options.has_scores and has_lessons
    probabilities = score_probabilities(kernel, name, score_names, by) if is_scored else Probabilities()
    groups = _evaluations(kernel, rejected, probabilities)
    unlike = None
    if has_lessons and ALL in groups and groups[ALL].rows["unlabeled"] and not scheme.options.is_multilabel:
        from evaluators.scoring.estimates import estimate_file

        estimates, unlike = estimate_file(kernel, name)
        groups = {group: _with_estimates(own, estimates[group]) for group, own in groups.items()}
    overall = groups.pop(ALL, None)
    if overall is None or not (overall.rows["evaluated"] or overall.estimate_rows):
        unlabeled = f"{overall.rows['unlabeled']:,} rows have no true label" if overall else ""
        causes = "; ".join(filter(None, [unlabeled, reasons and f"rejected for {reasons}"]))
        raise InputError(
            f"There are no labelled rows to score{f': {causes}' if causes else ''}.{_TO_ESTIMATE if unlabeled else ''}"
        )
    if overall.accuracy is None and overall.rows["evaluated"]:
        raise InputError("Every labelled row has a sample weight of zero, so there is nothing to score.")
    if (overall.accuracy or 0) < 0.05 and len(overall.class_rows) > 100 and not scheme.rules.declared:
        _refuse_amounts(connection)
    if overall.rows["unlabeled"]:
        _check_coverage(kernel, overall.rows)
    findings = [
        reasons and f"Rows were rejected: {reasons}.",
        *kernel.scheme.findings(kernel.vocabulary.labels).values(),
        spelling_finding(f"Values of '{by}'", groups, slicing.merges.get(by or "")),
        *probabilities.findings,
        unlike,
    ]
    return replace(
        overall,
        advice=None if unlike else overall.advice,
        by=by,
        groups=groups,
        findings=[finding for finding in findings if finding],
    )


def _with_estimates(result: Evaluation, rows: list[Row]) -> Evaluation:
    shared = ("precision", "recall", "f1", "f1_lower", "f1_upper", "basis", "doubt")
    averages = [{name: row[name] for name in ("average", *shared)} for row in rows if row["average"]]
    classes = [
        {name: row[name] for name in ("label", *shared, "tp", "fp", "fn")} | {"support": row["tp"] + row["fn"]}
        for row in rows
        if not row["average"]
    ]
    averages.sort(key=lambda row: AVERAGE_ORDER.index(row["average"]))
    return replace(result, estimate_rows=averages, class_estimate_rows=sorted(classes, key=weakest_first))


def _refuse_amounts(connection: duckdb.DuckDBPyConnection) -> None:
    """Class ids that are mostly wrong have no reason to be close. A regression's amounts do."""
    sides = "try_cast(true_label as double), try_cast(predicted_label as double)"
    if connection.execute(f"select corr({sides}) between 0.5 and 1 from counted").fetchall() == [(True,)]:
        raise InputError(
            "The labels look like amounts from a regression, not classes: they are seldom equal, but close. "
            "If they are classes, list them in a reference (--reference FILE, or labels=)."
        )


def _check_coverage(kernel: Kernel, rows: dict[str, int]) -> None:
    found = kernel.connection.execute(
        "select label from classes where class_id in (select predicted_class from cells where not is_labeled "
        "and series_id in (select series_id from series where level = 0))"
    )
    others = [] if kernel.scheme.options.is_multilabel else [label for (label,) in found.fetchall()]
    if doubt := why_no_headline(rows["evaluated"], rows["unlabeled"], kernel.vocabulary.true, others):
        raise InputError(f"{doubt} To score just the labelled rows, leave the others out.")


def _evaluations(
    kernel: Kernel, rejected: dict[str, Counter[str]], probabilities: Probabilities
) -> dict[str, Evaluation]:
    def by_group(model: str) -> dict[str, list[Row]]:
        groups = defaultdict(list)
        for row in kernel.rows(model):
            groups[row["segment_value"]].append({k: v for k, v in row.items() if k not in SLICE_KEY})
        return groups

    averages, classes = by_group("fct_metric_averages"), by_group("fct_class_metrics")
    levels, nodes = (
        by_group(model) if kernel.scheme.taxonomy else defaultdict[str, list[Row]](list)
        for model in ("fct_taxonomy_levels", "fct_taxonomy_metrics")
    )
    kernel.build("kernel_summaries")
    summaries = fetch(
        kernel.connection,
        "select segment_value, row_count, unlabeled_rows, summaries.* from kernel_matrices "
        "left join kernel_summaries as summaries using (matrix_id) where level = 0",
    )
    evaluations, positive = {}, kernel.scheme.options.positive
    for summary in sorted(summaries, key=lambda row: _natural(row["segment_value"])):
        group = summary["segment_value"]
        f1 = {row["average"]: row["f1"] for row in averages[group]}
        rows = {
            "evaluated": summary["row_count"],
            "unlabeled": summary["unlabeled_rows"],
            "rejected": rejected[group].total(),
        }
        evaluations[group] = Evaluation(
            rows={"read": sum(rows.values()), **rows},
            **{name: summary[name] for name in ("accuracy", "balanced_accuracy", "mcc", "cohen_kappa")},
            average_rows=sorted(averages[group], key=lambda row: AVERAGE_ORDER.index(row["average"])),
            class_rows=sorted(classes[group], key=weakest_first),
            level_rows=sorted(levels[group], key=lambda row: row["level"]),
            node_rows=sorted(nodes[group], key=lambda row: (row["level"], row["f1"] or 0, row["node"])),
            probability_rows=probabilities.rows.get(group, {}),
            positive_label=positive and kernel.scheme.class_of(positive, kernel.vocabulary.labels),
            advice=None if positive else advise(f1.get("macro"), f1.get("micro"), classes[group]),
            is_multilabel=kernel.scheme.options.is_multilabel,
            kernel=kernel,
            group=group,
        )
    return evaluations


def _natural(name: str) -> tuple[int, str]:
    """Fold 2 before fold 10."""
    return int(name) if name.isdecimal() else -1, name
