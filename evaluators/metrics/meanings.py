"""The classes that some true labels, as written, stand for."""

import json
from collections.abc import Iterable

import duckdb

from evaluators.labels.sets import split_label_sets
from evaluators.metrics.scheme import Scheme
from evaluators.sql.dialect import DUCKDB


def meanings(
    connection: duckdb.DuckDBPyConnection, texts: Iterable[str | None], scheme: Scheme
) -> dict[str, frozenset[str]]:
    """A text that stands for no label yet has no entry. Only multi-label data has several classes, or none."""
    written = sorted({text for text in texts if text})
    if not scheme.options.is_multilabel:
        return {text: frozenset([label]) for text in written if (label := scheme.rules.resolve(text))}
    listed = f"""select unnest(from_json({DUCKDB.quote(json.dumps(written))}, '["varchar"]')) as text"""
    split_label_sets(connection, listed, scheme.options)
    sets = connection.execute("select text, labels from label_sets").fetchall()
    return {text: frozenset(filter(None, (scheme.rules.resolve(one or "") for one in own))) for text, own in sets}
