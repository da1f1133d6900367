"""Counting the rows of tables into cells, and handing those to the kernel."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import duckdb

from evaluators.config.options import Options
from evaluators.errors import InputError
from evaluators.labels.ids import ALL
from evaluators.metrics.kernel import Kernel
from evaluators.metrics.relabel import Slicing, segment_merges, segment_sizes
from evaluators.metrics.scheme import Scheme
from evaluators.sources import scores
from evaluators.sources.fields import (
    amounts,
    select_list,
    true_column,
    with_default_label,
)
from evaluators.sources.table import Column, Table, key
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.workbench import fetch

_TALLIES = {"count", "counts", "n", "rowcount", "rows", "freq", "frequency"}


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
        "true_label": true_column(table, options.columns.get("true_label")),
        "predicted_label": scores.prediction_column(table, options),
        "segment_1": table.require(by) if by else None,
    }
    if keys["true_label"] and keys["true_label"] == keys["predicted_label"]:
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


def kernel_of(
    connection: duckdb.DuckDBPyConnection, name: str, scheme: Scheme, by: str | None
) -> tuple[Kernel, Slicing]:
    """Of what `count_cells` has left in the connection."""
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
    return Kernel(connection, raw, scheme, slicing, today), slicing
