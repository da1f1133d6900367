"""The kernel's scores for windows of expected days."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import duckdb
import numpy as np
import pyarrow as pa

from evaluators.estimates.evidence import Columns
from evaluators.estimates.expected import Expected
from evaluators.labels.ids import ALL, Dictionary, Series
from evaluators.metrics.kernel import Models
from evaluators.metrics.scheme import Scheme
from evaluators.metrics.windows import Window, WindowPlan, taxonomy_tables
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.schemas import day_of
from evaluators.sql.templates import render


@dataclass(frozen=True)
class Subject:
    """A model, and the ids that its cells use. `pooled_versions` are those that make up the version '*'."""

    name: str
    scheme: Scheme
    dictionary: Dictionary
    labels: Collection[str]
    pooled_versions: Collection[str] = ()


@dataclass(frozen=True)
class Pooling:
    """Places in a list of expected days, and the classes to score them with: one window, or one for each version."""

    slots: Sequence[int]
    windows: Sequence[Window]


def score_poolings(
    connection: duckdb.DuckDBPyConnection,
    subject: Subject,
    series: Mapping[int, Series],
    days: Sequence[Expected],
    poolings: Sequence[Pooling],
) -> Models:
    """In the kernel's tables, a pooling's place in the list is its `day_number`."""
    name, scheme, dictionary = subject.name, subject.scheme, subject.dictionary
    slots = [(place, slot) for place, own in enumerate(poolings) for slot in own.slots]
    targets = [
        (own_id, dictionary.series_id(own._replace(model_version=version, level=level)), level)
        for own_id, own in series.items()
        for version in {own.model_version, *([ALL] if own.model_version in subject.pooled_versions else [])}
        for level in range(scheme.depth + 1)
    ]
    nodes = [
        (dictionary.class_id(label), level, dictionary.class_id(node))
        for label in sorted(dictionary.classes.keys() & subject.labels)
        for level, node in enumerate(
            [label, *(n.name for n in (scheme.taxonomy.nodes(label) if scheme.taxonomy else ()))]
        )
    ]
    connection.register("expected_cells", _stacked([day.cells for day in days]))
    connection.register("expected_doubts", _stacked([day.doubts for day in days]))
    put_numbers(connection, "window_days", slots, "window_id", "slot")
    put_numbers(connection, "targets", targets, "series_id", "target_id", "level")
    put_numbers(connection, "nodes", nodes, "class_id", "level", "node_id")
    in_order = [(number, place) for place, (_, number) in enumerate(sorted(dictionary.classes.items()))]
    put_numbers(connection, "alphabet", in_order, "truth", "place")
    connection.execute(render("estimated_cells", model_name=DUCKDB.quote(name)))

    plan = WindowPlan(dictionary)
    windows = [
        replace(window, period="day", end=day_of(place)) for place, own in enumerate(poolings) for window in own.windows
    ]
    plan.add(name, scheme, "macro", windows, subject.labels)
    inputs = plan.tables | dict(taxonomy_tables(name, scheme, subject.labels, dictionary))
    inputs["classes"] = [{"class_id": number, "label": label} for label, number in dictionary.classes.items()]
    inputs["series"] = [
        own._asdict() | {"series_id": number, "flat_series_id": dictionary.series[own._replace(level=0)]}
        for own, number in dictionary.series.items()
        if own.model_name == name
    ]
    return Models(connection, inputs, plan.holds, ["cells", "row_totals"])


def _stacked(parts: Sequence[Columns]) -> pa.Table:
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return pa.table(columns | {"slot": np.repeat(np.arange(len(parts)), [len(part["series_id"]) for part in parts])})


def put_numbers(
    connection: duckdb.DuckDBPyConnection, table: str, rows: Sequence[tuple[int, ...]], *names: str
) -> None:
    columns = np.array(rows, dtype=np.int32).reshape(-1, len(names)).T.copy()
    connection.register(table, pa.table(dict(zip(names, columns, strict=True))))
