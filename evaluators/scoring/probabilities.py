"""Scoring the probabilities of rows that are at hand, by the night's models but with exact bins."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from evaluators.errors import InputError
from evaluators.labels.ids import ALL
from evaluators.metrics.kernel import Kernel
from evaluators.metrics.score_lookups import (
    ranked_spellings,
    score_doubts,
    score_lookups,
    scored_classes,
    unmatched_columns,
    unusable_scores,
)
from evaluators.sources.scores import top_k
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.schemas import KERNEL_INPUTS, SLICE_KEY, Row, changed_day, schemas
from evaluators.sql.templates import render
from evaluators.sql.workbench import fetch


@dataclass(frozen=True)
class Probabilities:
    """Rows of fct_probability_metrics, by group and then by label."""

    rows: dict[str, dict[str, Row]] = field(default_factory=dict)
    findings: list[str] = field(default_factory=list)


def score_probabilities(kernel: Kernel, name: str, names: Sequence[str], by: str | None) -> Probabilities:
    """The kernel's connection has the rows as `typed_rows`, with a column score_N for each of the names."""
    scheme, connection, labels = kernel.scheme, kernel.connection, kernel.vocabulary.labels
    if problem := unmatched_columns(scheme, names, kernel.vocabulary):
        raise InputError(problem)
    k = top_k(scheme.options, names)
    days = [changed_day(name, kernel.day), *([changed_day(name, kernel.day, "segment_1", by)] if by else [])]
    slots = [
        c
        for c, *_ in connection.execute("describe typed_rows").fetchall()
        if c.startswith(("score_", "ranked_")) and c[-1].isdigit()
    ]
    kernel.hand_over(
        score_lookups(name, scheme, names, k, labels, kernel.dictionary) | {"changed_days": days},
        ["top_k"] if k else [],
        [*slots, *(["segment_1"] if by else [])],
    )
    if "ranked_labels" in scheme.options.columns:
        texts = connection.execute(ranked_spellings("typed_rows", k or 0, DUCKDB.quote(name))).fetchall()
        others = scored_classes(name, scheme, [text for (text,) in texts], labels, kernel.dictionary)
        spellings = schemas(KERNEL_INPUTS)["spellings"].select_in_duckdb(row | {"level": 0} for row in others)
        connection.execute(f"insert into spellings {spellings}")
    constants = f"{DUCKDB.quote(name)} as model_name, date '{kernel.day}' as day, '' as model_version"
    kernel.stand_in(
        "stg_predictions",
        f"select *, {constants}, null as prediction_id, 'counted' as status from typed_rows where rejection is null",
    )
    kernel.build("raw_score_cells")
    found = fetch(
        connection,
        "select kind = 'fault' as is_fault, label, sum(row_count) as size from raw_score_cells "
        "where segment_name = '*' group by all",
    )
    ((size,),) = connection.execute("select sum(row_count) from counted where rejection is null").fetchall()
    faults = {row["label"]: row["size"] for row in found if row["is_fault"]}
    written = [row["label"] for row in found if not row["is_fault"]]
    kernel.hand_over({"scored_classes": scored_classes(name, scheme, written, labels, kernel.dictionary)})
    kernel.build("score_cells")
    is_any_used = bool(fetch(connection, "from score_cells limit 1"))
    unusable = [unusable_scores(faults, size, is_any_used)] if faults else []
    if unusable and not is_any_used:
        raise InputError(unusable[0])
    kernel.hand_over({"classes": [{"class_id": n, "label": label} for label, n in kernel.dictionary.classes.items()]})
    _use_exact_curves(kernel, by, len(names) + 1)

    rows: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in kernel.rows("fct_probability_metrics"):
        rows[row["segment_value"]][row["label"]] = {key: own for key, own in row.items() if key not in SLICE_KEY}
    lacking = kernel.vocabulary.true.keys() - {scheme.class_of(own, labels) for own in names}
    doubts = score_doubts(rows[ALL][ALL], scheme, lacking) if rows.get(ALL) else []
    return Probabilities(dict(rows), unusable + doubts)


def _use_exact_curves(kernel: Kernel, by: str | None, width: int) -> None:
    """Each slice has `width` lines: one for the confidence, and one for each score."""
    from evaluators.scoring.exact_curves import exact_curves

    connection = kernel.connection
    is_weighted = connection.execute("select bool_or(weight_squared <> row_count or weight <> row_count) from counted")
    values = {"by": by, "width": width, "is_weighted": is_weighted.fetchall() == [(True,)]}
    has_confidence = kernel.scheme.options.score_role == "probabilities"
    rows = connection.sql(render("curve_rows", has_confidence=has_confidence, **values)).to_arrow_table()
    if len(rows):
        connection.register("exact_curves", exact_curves(rows))
        kernel.stand_in("kernel_curves", render("named_curves", width=width))
