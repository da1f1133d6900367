"""The dbt kernel and marts, run on in-memory DuckDB for one batch of cells."""

from collections.abc import Iterable, Mapping
from datetime import date

import duckdb

from evaluators.labels.ids import Dictionary
from evaluators.labels.misreadings import check_labels, check_overlap
from evaluators.labels.rules import Vocabulary
from evaluators.labels.sets import check_widths
from evaluators.metrics.dynamic import ClassDay, Pool
from evaluators.metrics.relabel import Relabelling, Slicing
from evaluators.metrics.scheme import Scheme
from evaluators.metrics.windows import ClassLists, Window, WindowPlan, taxonomy_tables
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.schemas import HISTORY, KERNEL_INPUTS, Row, changed_day, schemas
from evaluators.sql.templates import DbtModel, dbt_model
from evaluators.sql.workbench import fetch, put

_ALL_CELLS = {
    "kernel_cells": DbtModel("from cells", ("cells",), True),
    "kernel_score_cells": DbtModel("from score_cells where is_true is not null", ("score_cells",), True),
}


class Models:
    """The kernel's models, built when first asked for, as temporary tables under their dbt names."""

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, inputs: Mapping[str, list[Row]], holds: set[str], given: list[str]
    ) -> None:
        """The `given` models, and the lookups that are not among the inputs, must be in the connection already."""
        self.connection, self._holds, self._built = connection, frozenset({*holds, "weights"}), set(given)
        self._slots: tuple[str, ...] = ()
        self.hand_over(inputs)

    def hand_over(self, inputs: Mapping[str, list[Row]], holds: Iterable[str] = (), slots: Iterable[str] = ()) -> None:
        """Further lookups, for models that have not been built yet."""
        self._holds, self._slots = self._holds.union(holds), (*self._slots, *slots)
        for table, rows in inputs.items():
            schema = schemas(KERNEL_INPUTS, *HISTORY)[table]
            if rows:
                put(self.connection, schema, rows)
            else:  # a view lets the planner drop the joins to it
                self.connection.execute(f"create or replace temp view {table} as {schema.select([], DUCKDB)}")

    def stand_in(self, name: str, query: str) -> None:
        self.connection.execute(f"create or replace temp view {name} as {query}")
        self._built.add(name)

    def build(self, name: str) -> None:
        if name in self._built:
            return
        # Every cell is needed, so none has to be picked out.
        model = _ALL_CELLS.get(name) or dbt_model(name, self._holds, self._slots)
        for parent in model.parents:
            self.build(parent)
        kind = "view" if model.is_view else "table"
        self.connection.execute(f"create or replace temp {kind} {name} as {model.sql}")
        self._built.add(name)

    def rows(self, name: str) -> list[Row]:
        self.build(name)
        return fetch(self.connection, f"select * from {name}")


class Kernel(Models):
    """Scores `raw`, a relation shaped like `raw_cells`, but for its model_name, whose rows all fall on one day."""

    def __init__(
        self,
        connection: duckdb.DuckDBPyConnection,
        raw: str,
        scheme: Scheme,
        slicing: Slicing,
        day: date,
        known: Vocabulary | None = None,
    ) -> None:
        relabelling = Relabelling(connection, raw, scheme, known)
        self.vocabulary, scheme = relabelling.vocabulary, relabelling.scheme
        if known is None:  # stored days were judged as they were counted
            check_labels(scheme.rules, self.vocabulary, self.vocabulary)
            if scheme.options.is_multilabel:
                check_widths(
                    width for (width,) in connection.execute("select distinct width from label_sets").fetchall()
                )
            check_overlap(scheme.rules, self.vocabulary, sum(self.vocabulary.true.values()))
        labels = self.vocabulary.labels
        scheme.check_class_weights(labels)
        scheme.check_named_classes(self.vocabulary)
        self.scheme = scheme = scheme.with_depth(scheme.longest_path(labels))

        dictionary, name = Dictionary(), slicing.model_name
        self.dictionary, self.day = dictionary, day
        for table, query in relabelling.lookups(scheme, slicing, dictionary).items():
            connection.execute(f"create or replace temp table {table} as {query}")
        connection.execute(
            f"create or replace temp view raw_cells as select *, {DUCKDB.quote(name)} as model_name from {raw}"
        )
        seen = [ClassDay(day, label, self.vocabulary.true.get(label, 0)) for label in labels]
        # With one day and no reference, the dynamic macro would only repeat the plain one.
        self.pool = Pool(scheme, seen) if scheme.references else None
        plan = WindowPlan(dictionary)
        window = Window("day", day, ClassLists(scheme, self.pool).on(day))
        plan.add(name, scheme, "binary" if scheme.options.positive else "macro", [window], labels)
        inputs = dict(taxonomy_tables(name, scheme, labels, dictionary)) | {"changed_days": [changed_day(name, day)]}
        super().__init__(connection, plan.tables | inputs | dictionary.take_added(), plan.holds, ["raw_cells"])
