"""Scoring tables in which every row counts: no days, no ids, no history."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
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
from evaluators.metrics.relabel import Slicing, segment_merges, segment_sizes
from evaluators.metrics.scheme import Scheme
from evaluators.scoring.evaluation import AVERAGE_ORDER, Evaluation, weakest_first
from evaluators.scoring.probabilities import Probabilities, score_probabilities
from evaluators.sources import scores
from evaluators.sources.fields import (
    amounts,
    header_keys,
    select_list,
    with_default_label,
)
from evaluators.sources.files import FileReader
from evaluators.sources.formats import find_files
from evaluators.sources.side_files import load_scheme
from evaluators.sources.table import Column, Table, key
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.schemas import SLICE_KEY, Row
from evaluators.sql.workbench import connect, fetch

_TALLIES = {"count", "counts", "n", "rowcount", "rows", "freq", "frequency"}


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


def count_cells(
    connection: duckdb.DuckDBPyConnection, tables: Sequence[Table], options: Options, by: str | None
) -> list[str]:
    """Into the temporary table `counted`. Scores need the rows again, as `typed_rows`. Gives the scores' classes."""
    names = scores.in_order(name for table in tables for name in scores.score_names(table, options))
    scores.require_scores(tables[0], options, names)
    typed = [_typed(table, options, by, names) for table in tables]
    if options.has_scores:
        rows = " union all ".join(f"select * replace ({select_list(texts)}) from {own}" for own, texts in typed)
        # A frame is quicker to read again than to copy.
        connection.execute(
            f"create or replace temp {'view' if tables[0].sql == 'frame' else 'table'} typed_rows as {rows}"
        )
        typed = typed if tables[0].sql == "frame" else [("typed_rows", {name: name for name in typed[0][1]})]
    sums = DUCKDB.macros.cell_sums()
    # Values become text after they are counted, once per cell.
    union = " union all ".join(
        f"select * replace ({', '.join(f'{sql} as {name}' for name, sql in texts.items())}) "
        f"from (select {', '.join(texts)}, rejection, {sums} from {own} group by all)"
        for own, texts in typed
    )
    connection.execute(
        f"create or replace temp table counted as select * rename (segment_1 as segment_value) from ({union})"
    )
    tallies = [c.name for table in tables for c in table.columns if key(c.name) in _TALLIES and c.name != by]
    is_weighted = options.column("sample_weight") or tables[0].usual("sample_weight")
    if tallies and not is_weighted and connection.execute("select max(row_count) from counted").fetchall() == [(1,)]:
        raise InputError(
            f"Each pair of labels comes once, beside a column '{tallies[0]}', so the rows seem to be counted already. "
            f"If so, weigh them by it (--weight {tallies[0]}, or sample_weight=). If not, give --weight none."
        )
    return names


def _typed(table: Table, options: Options, by: str | None, names: list[str]) -> tuple[str, dict[str, str]]:
    """A relation whose labels and group are still in their own types, and SQL for the text of each."""
    keys = {
        "true_label": table.require_role("true_label", options.columns.get("true_label")),
        "predicted_label": scores.prediction_column(table, options),
        "segment_1": table.require(by) if by else None,
    }
    if keys["true_label"] == keys["predicted_label"]:
        raise InputError(f"{table.name}: the true and the predicted label are the same column. {table.found()}")
    if ranked_column := options.column("ranked_labels"):
        table.require(ranked_column)
    scores.check_default_threshold(table, options, names)
    fields = {name: column.sql if column else "null" for name, column in keys.items()} | amounts(table, options)
    scored = {f"score_{place}": sql for place, sql in enumerate(scores.scores(table, options, names), start=1)}
    ranked = {f"ranked_{place}": sql for place, sql in enumerate(scores.ranked_labels(table, options), start=1)}
    judged = {name: name for name in [*keys, "weight", *scored, *ranked]}
    judged |= {"rejection": DUCKDB.macros.rejection(), "loss": DUCKDB.macros.tiered_loss(options.loss_tiers)}
    judged |= scores.judged(DUCKDB, options, list(scored))
    if keys["predicted_label"] is None:
        by_name = dict(zip(names, scored, strict=True))
        judged["predicted_label"] = scores.predicted_label(table, options, by_name, list(ranked))
        keys["predicted_label"] = Column("predicted_label", "", "text")
    texts = {name: f"coalesce({table.text(column and replace(column, sql=name))}, '')" for name, column in keys.items()}
    texts["true_label"] = with_default_label(texts["true_label"], options, DUCKDB)
    return (
        f"(select {select_list(judged)} from (select {select_list(fields | scored | ranked)} from {table.sql}))",
        texts,
    )


def score_cells(
    connection: duckdb.DuckDBPyConnection, name: str, scheme: Scheme, by: str | None, score_names: list[str]
) -> Evaluation:
    today, segments = date.today(), [by] if by else []
    names = ", ".join(f"({DUCKDB.quote(segment)})" for segment in [ALL, *segments])
    raw = (
        f"(select * replace (if(segment_name = '*', '*', segment_value) as segment_value), "
        f"date '{today}' as day, '' as model_version "
        f"from counted, (values {names}) as segments (segment_name) where rejection is null)"
    )
    slicing = Slicing(
        name, segments=segments, merges=segment_merges(fetch(connection, segment_sizes(raw))) if by else {}
    )
    kernel = Kernel(connection, raw, scheme, slicing, today)
    rejected: dict[str, Counter[str]] = defaultdict(Counter)
    for value, reason, rows in connection.execute(
        "select segment_value, rejection, row_count from counted where rejection is not null"
    ).fetchall():
        for group in (ALL, slicing.value(by or "", value)):
            rejected[group][reason] += rows
    reasons = "; ".join(f"{reason} ({rows:,})" for reason, rows in sorted(rejected[ALL].items()))

    kernel.build("kernel_matrices")
    is_scored = scheme.options.has_scores and kernel.vocabulary.true
    probabilities = score_probabilities(kernel, name, score_names, by) if is_scored else Probabilities()
    groups = _evaluations(kernel, rejected, probabilities)
    overall = groups.pop(ALL, None)
    if overall is None or not overall.rows["evaluated"]:
        unlabeled = f"{overall.rows['unlabeled']:,} rows have no true label" if overall else ""
        causes = "; ".join(filter(None, [unlabeled, reasons and f"rejected for {reasons}"]))
        raise InputError(f"There are no labelled rows to score{f': {causes}' if causes else ''}.")
    if overall.accuracy is None:
        raise InputError("Every labelled row has a sample weight of zero, so there is nothing to score.")
    if overall.accuracy < 0.05 and len(overall.class_rows) > 100 and not scheme.rules.declared:
        _refuse_amounts(connection)
    if overall.rows["unlabeled"]:
        _check_coverage(kernel, overall.rows)
    findings = [
        reasons and f"Rows were rejected: {reasons}.",
        *kernel.scheme.findings(kernel.vocabulary.labels).values(),
        spelling_finding(f"Values of '{by}'", groups, slicing.merges.get(by or "")),
        *probabilities.findings,
    ]
    return replace(overall, by=by, groups=groups, findings=[finding for finding in findings if finding])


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
