"""Reading a multi-label cell: a JSON array, a printed list, tuple or set, or separated text."""

import re
from collections.abc import Iterable

import duckdb

from evaluators.config.options import Options
from evaluators.errors import InputError
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.templates import render

NESTED = "Nested fields cannot be read yet: put the label, and any other field that is needed, in a column of its own."
# JSON or a printed dict, alone or first in a list.
_OBJECT = r"""^\[?\s*\{\s*("[^"]*"|'[^']*'|\d+)\s*:"""


def is_object(text: str) -> bool:
    return bool(re.match(_OBJECT, text))


def check_widths(widths: Iterable[int | None]) -> None:
    """Indicator rows name their classes by place alone."""
    if len(found := sorted(filter(None, set(widths)))) > 1:
        raise InputError(
            f"The lists of 0 and 1 have {found[0]} to {found[-1]} places, so their classes cannot be paired. "
            "Give them one length, or list each row's labels."
        )


def read_label_sets(connection: duckdb.DuckDBPyConnection, texts: str, options: Options) -> None:
    """Make the temporary table label_sets(text, labels, width) from a query of distinct `text`.

    Blank text has no row, since it means that nothing is known; `[]` has an empty list, and unreadable text null.
    """
    sql = render(
        "label_sets",
        texts=texts,
        object_pattern=DUCKDB.quote(_OBJECT),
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
    if is_object(text.strip()):
        return f"The cell {text[:80]} holds an object, not a list of labels. {NESTED}"
    if is_list:
        return f"The list of labels {text[:80]} cannot be read. Write it as a JSON array."
    return (
        f"The cell '{text[:80]}' may hold several labels or one with a comma in its name. "
        "Say what separates labels with label_separator (--label-separator ',')."
    )


def _blanks(options: Options) -> Iterable[str]:
    return ["", *(value.strip() for value in options.null_values or [])]
