"""Reading a multi-label cell: a JSON array, a printed list, tuple or set, or separated text."""

from collections.abc import Iterable

import duckdb

from evaluators.config.options import Options
from evaluators.dialect import DUCKDB
from evaluators.errors import InputError
from evaluators.metrics.templates import render


def read_label_sets(connection: duckdb.DuckDBPyConnection, texts: str, options: Options) -> None:
    """Make the temporary table label_sets(text, labels) from a query of distinct `text`.

    Blank text has no row, since it means that nothing is known; `[]` has an empty list, and unreadable text null.
    """
    sql = render(
        "label_sets",
        texts=texts,
        separator=options.label_separator and DUCKDB.quote(options.label_separator),
        is_blank=DUCKDB.among("trimmed", _blanks(options)),
    )
    connection.execute(f"create or replace temp table label_sets as {sql}")


def split_label_sets(connection: duckdb.DuckDBPyConnection, texts: str, options: Options) -> None:
    """`read_label_sets`, for texts that must all be readable."""
    read_label_sets(connection, texts, options)
    unread = "select text, is_list from label_sets where labels is null order by text limit 1"
    for text, is_list in connection.execute(unread).fetchall():
        raise InputError(unreadable_set(text, is_list))


def unreadable_set(text: str, is_list: bool) -> str:
    if is_list:
        return f"The list of labels {text[:80]} cannot be read. Write it as a JSON array."
    return (
        f"The cell '{text[:80]}' may hold several labels or one with a comma in its name. "
        "Say what separates labels with label_separator (--label-separator ',')."
    )


def _blanks(options: Options) -> Iterable[str]:
    return ["", *(value.strip() for value in options.null_values or [])]
