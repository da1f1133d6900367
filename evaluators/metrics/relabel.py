"""The lookups by which dbt resolves labels, pools versions and adds taxonomy levels."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

import duckdb

from evaluators.errors import InputError
from evaluators.labels.ids import ALL, Dictionary, Series
from evaluators.labels.misreadings import MAX_CLASSES, check_size
from evaluators.labels.rules import Vocabulary, normalise
from evaluators.labels.sets import split_label_sets
from evaluators.labels.spellings import value_merges
from evaluators.metrics.scheme import Scheme
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.schemas import KERNEL_INPUTS, Row, schemas
from evaluators.sql.templates import render
from evaluators.sql.workbench import fetch

MAX_SEGMENT_VALUES = 1000
NONE = "(none)"


@dataclass(frozen=True)
class Slicing:
    model_name: str
    has_versions: bool = False
    shadow_versions: Collection[str] = ()
    segments: Collection[str] = ()
    # For each segment, the values that have a commoner spelling.
    merges: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)

    def value(self, segment: str, written: str) -> str:
        value = normalise(written)
        return ALL if segment == ALL else slice_name(self.merges.get(segment, {}).get(value, value))

    def versions(self, written: str) -> list[str]:
        """The row's own version first, then the pool of all versions if it belongs there."""
        if not self.has_versions:
            return [ALL]
        own = slice_name(written.strip())
        return [own] if own in self.shadow_versions else [own, ALL]


def slice_name(value: str) -> str:
    """A real value of '*' must not pass for the pooled slice."""
    return {"": NONE, ALL: f"({ALL})"}.get(value, value)


def segment_merges(rows: Iterable[Row]) -> dict[str, dict[str, str]]:
    """From rows of `segment_name`, `segment_value` as written, and `size`."""
    sizes: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        sizes[row["segment_name"]][normalise(row["segment_value"])] += int(row["size"])
    return {segment: merges for segment, own in sorted(sizes.items()) if (merges := value_merges(own))}


def segment_sizes(cells: str) -> str:
    """A query for `segment_merges`, which any engine can run."""
    keys = "segment_name, segment_value"
    return f"select {keys}, sum(row_count) as size from {cells} as cells where segment_name <> '*' group by {keys}"


def too_many_values(segment: str, count: int) -> str | None:
    limit = f"a segment or group may have {MAX_SEGMENT_VALUES:,}. Use a coarser column."
    return f"'{segment}' has {count:,} different values; {limit}" if count > MAX_SEGMENT_VALUES else None


def read_vocabulary(connection: duckdb.DuckDBPyConnection, raw: str, scheme: Scheme) -> Vocabulary:
    """The labels as written in a relation shaped like `raw_cells`."""
    options = scheme.options
    if options.is_multilabel:
        texts = f"select true_label as text from {raw} union select predicted_label from {raw}"
        split_label_sets(connection, texts, options)
    most = 4 * MAX_CLASSES
    sql = render("vocabulary", raw=raw, is_multilabel=options.is_multilabel, most=most)
    vocabulary = Vocabulary()
    for side, written, rows in connection.execute(sql).fetchall():
        getattr(vocabulary, side)[written] = rows
    return vocabulary


class Relabelling:
    """`known` holds the labels of the model's other days. With None, these are all, and decide the scheme's merges."""

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, raw: str, scheme: Scheme, known: Vocabulary | None
    ) -> None:
        self._connection, self._raw = connection, raw
        written = read_vocabulary(connection, raw, scheme)
        self.scheme = scheme = scheme.with_merges(written) if known is None else scheme
        self.readings = {text: scheme.rules.resolve(text) for text in sorted(written.labels)}
        self.vocabulary = (known or Vocabulary()) | scheme.rules.resolve_all(written)

    def lookups(self, scheme: Scheme, slicing: Slicing, dictionary: Dictionary) -> dict[str, str]:
        """Queries for the model's rows of `spellings` and `slices`."""
        spellings, model = self.spellings(slicing.model_name, scheme, dictionary), {"model_name": slicing.model_name}
        slices = (model | row for row in self._slices(scheme, slicing, dictionary))
        return {"spellings": spellings, "slices": schemas(KERNEL_INPUTS)["slices"].select_in_duckdb(slices)}

    def spellings(self, model_name: str, scheme: Scheme, dictionary: Dictionary) -> str:
        check_size(self.vocabulary.labels)
        rows = ({"model_name": model_name} | row for row in self._spellings(scheme, dictionary))
        query = schemas(KERNEL_INPUTS)["spellings"].select_in_duckdb(rows)
        if scheme.options.is_multilabel:
            return render("set_spellings", members=query, model_name=DUCKDB.quote(model_name), depth=scheme.depth)
        return query

    def _spellings(self, scheme: Scheme, dictionary: Dictionary) -> Iterator[Row]:
        for written, label in self.readings.items():
            if label is not None:
                nodes = scheme.taxonomy.nodes(label) if scheme.taxonomy else []
                for level, name in enumerate([label, *(node.name for node in nodes)]):
                    yield {"written": written, "level": level, "class_id": dictionary.class_id(name)}

    def _slices(self, scheme: Scheme, slicing: Slicing, dictionary: Dictionary) -> Iterator[Row]:
        found = fetch(
            self._connection,
            f"select distinct model_version, segment_name, segment_value from {self._raw} "
            f"where {DUCKDB.among('segment_name', [ALL, *slicing.segments])} order by all",
        )
        for name in slicing.segments:
            if cause := too_many_values(name, len({r["segment_value"] for r in found if r["segment_name"] == name})):
                raise InputError(cause)
        for row in found:
            name = row["segment_name"]
            value = slicing.value(name, row["segment_value"])
            for position, version in enumerate(slicing.versions(row["model_version"])):
                for level in range(scheme.depth + 1):
                    series = Series(slicing.model_name, version, name, value, level, scheme.options.is_multilabel)
                    yield row | {
                        "level": level,
                        "series_id": dictionary.series_id(series),
                        "is_multilabel": scheme.options.is_multilabel,
                        "counts_in_volume": name == ALL and position == 0,
                    }
