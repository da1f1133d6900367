"""Seeded samples of a model's mistakes: a queue for one class, and a few examples of each."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from evaluators.config.project import TableSource
from evaluators.errors import InputError
from evaluators.fingerprint import fingerprint
from evaluators.ingest.history import History
from evaluators.ingest.rows import predictions
from evaluators.metrics.meanings import meanings
from evaluators.sql.schemas import Row, Schema
from evaluators.sql.workbench import fetch
from evaluators.state.marks import Memos
from evaluators.state.run import Run
from evaluators.warehouse.one_class import with_class

logger = logging.getLogger("classwatch")
QUEUE_ROWS = 100
# For each class, unless that makes more than MOST_EXAMPLES.
CLASS_EXAMPLES = 5
MOST_EXAMPLES = 10_000
# Earlier days are read for examples only while they are small.
_EXAMPLES_FROM_ROWS = 250_000
_QUEUE, _EXAMPLES = "fct_review_queue", "fct_class_examples"
# The kinds of row to draw from, each for a class in one of the two marts.
_WANTED = Schema(
    "wanted",
    dict.fromkeys(["mart", "label", "true_label", "predicted_label"], "string")
    | {"is_true": "boolean", "since": "date", "most": "integer"},
)


def choose_focus(run: Run, name: str, label: str | None, reason: str, days: list[date]) -> None:
    Memos(run.engine, name).set("review focus", json.dumps([label, reason, days], default=str))


def refresh_queue(run: Run, name: str) -> None:
    """The queue shows only what the source holds now, so that erased or redacted text does not outlive it."""
    engine, model, memos = run.engine, run.project.models[name], Memos(run.engine, name)
    if name in run.models:
        label, reason, listed = json.loads(memos.get("review focus") or '["", "", []]')
        days = [
            d.day for d in History(engine, name).counted if str(d.day) in listed and d.state == "live" and not d.fault
        ]
        parts = engine.rows(f"select distinct signature from parts where {engine.model_days(name, days)} order by 1")
        # No checksum covers review_columns, and a table has no signature either.
        is_unseen = run.full_refresh or (model.review_columns and isinstance(model.predictions, TableSource))
        inputs = fingerprint(memos.get("alerted from"), days, parts, model.settings_of("review"), is_unseen and run.id)
        if memos.get("reviewed with") == inputs:
            return
        rows = _sample(run, name, label, reason, days) if days else []
    else:  # a blocked model's text cannot be held against its source
        inputs, where = "", f"where {engine.of_model(name)} order by label, position"
        rows = [
            row | {"mart": mart, "details": "{}"}
            for mart in (_QUEUE, _EXAMPLES)
            for row in engine.rows(f"select * from {mart} {where}")
        ]
    memos.set("reviewed with", "")
    for mart in (_QUEUE, _EXAMPLES):
        engine.write(mart, engine.of_model(name), [row for row in rows if row["mart"] == mart])
    memos.set("reviewed from", fingerprint([sorted(row.items()) for row in rows]))
    memos.set("reviewed with", inputs)


def _for_the_queue(run: Run, name: str, cells: str, label: str) -> list[Row]:
    """Only as many of the newest days are read as fill it."""
    own = with_class(run.engine, cells, run.scheme(name), label)
    found = fetch(
        run.engine.workbench,
        f"with mistakes as (from {own} where is_labeled and is_true <> is_predicted) "
        "select distinct true_label, predicted_label, is_true, "
        f"({_since('mistakes', f'< {QUEUE_ROWS} + size')}) as since from mistakes",
    )
    return [row | {"mart": _QUEUE, "label": label, "most": QUEUE_ROWS} for row in found]


def _for_examples(run: Run, name: str, cells: str) -> Iterator[Row]:
    """Each class's commonest misses."""
    pairs = fetch(
        run.engine.workbench,
        f"with cells as (from {run.engine.to_workbench(cells)}) select true_label, predicted_label, since "
        f"from cells, ({_since('cells', f'<= greatest({_EXAMPLES_FROM_ROWS}, size * (place = 1)::integer)')}) "
        "where day >= since and true_label <> predicted_label group by all order by sum(row_count) desc, 1, 2",
    )
    texts = {row[side] for row in pairs for side in ("true_label", "predicted_label")}
    classes, misses = defaultdict(frozenset, meanings(run.engine.workbench, texts, run.scheme(name))), defaultdict(list)
    for row in pairs:
        for label in classes[row["true_label"]] - classes[row["predicted_label"]]:
            misses[label].append(row)
    for label, own in misses.items():
        most = min(CLASS_EXAMPLES, max(MOST_EXAMPLES // len(misses), 1))
        yield from (row | {"mart": _EXAMPLES, "label": label, "is_true": True, "most": most} for row in own[:most])


def _since(cells: str, bound: str) -> str:
    """A query for the earliest day at which the rows from then on are within a bound."""
    days = (
        f"select day, sum(row_count) as size, row_number() over (order by day desc) as place from {cells} group by day"
    )
    return f"select min(day) as since from (from ({days}) qualify sum(size) over (order by day desc) {bound})"


def _sample(run: Run, name: str, label: str, reason: str, days: list[date]) -> list[Row]:
    """In one pass over the log. Misses come before false positives."""
    engine, model, scheme = run.engine, run.project.models[name], run.scheme(name)
    in_production = f"not {engine.among('model_version', model.shadow_versions)}"
    cells = (
        "select day, true_label, predicted_label, row_count from raw_cells "
        f"where {engine.model_days(name, days)} and segment_name = '*' and {in_production}"
    )
    if not (wanted := [*_for_the_queue(run, name, cells, label), *_for_examples(run, name, cells)]):
        return []
    since = min(row["since"] for row in wanted)
    extras = {f"extra_{place}": column for place, column in enumerate(model.review_columns, start=1)}
    shown = ["prediction_id", "model_version", "true_label", "predicted_label", *extras]
    seed = ", ".join(
        [
            f"substr(cast(predicted_at as {engine.string}), 1, 19)",
            *(f"coalesce(logged.{column}, '')" for column in shown),
        ]
    )
    try:
        with predictions(run, name, [day for day in days if day >= since], model.review_columns) as logged:
            found = engine.rows(
                f"select * from (select mart, label, most, day, {', '.join(f'logged.{column}' for column in shown)}, "
                f"row_number() over (partition by mart, label order by is_true desc, md5(concat_ws('|', {seed}))) "
                f"as position from {logged} as logged inner join ({engine.query_of(_WANTED, wanted)}) as wanted "
                "on logged.true_label = wanted.true_label and coalesce(logged.predicted_label, '') = "
                f"wanted.predicted_label where day >= since and {in_production}) as drawn where position <= most"
            )
    except InputError as error:
        logger.warning("%s: the review queue is empty, as the log could not be read again. %s", name, error)
        return []

    def meaning(written: str | None) -> str | None:
        return written if model.is_multilabel else scheme.rules.resolve(written or "")

    return [
        {
            "model_name": name,
            "reason": reason,
            **{column: row[column] for column in ("mart", "label", "position", "day", "prediction_id")},
            "model_version": row["model_version"] or None,
            **{side: meaning(row[side]) for side in ("true_label", "predicted_label")},
            "details": json.dumps({column: row[slot] for slot, column in extras.items()}, ensure_ascii=False),
        }
        for row in sorted(found, key=lambda row: (row["mart"], row["label"], row["position"]))
    ]
