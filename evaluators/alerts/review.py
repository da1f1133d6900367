"""The review queue: a seeded sample of the rows that one class got wrong."""

import json
import logging
from datetime import date

from evaluators.config.project import TableSource
from evaluators.errors import InputError
from evaluators.fingerprint import fingerprint
from evaluators.ingest.history import History
from evaluators.ingest.rows import predictions
from evaluators.sql.schemas import Row
from evaluators.state.marks import Memos
from evaluators.state.run import Run
from evaluators.warehouse.one_class import with_class

logger = logging.getLogger("classwatch")
QUEUE_ROWS = 100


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
        stored = engine.rows(f"select * from fct_review_queue where {engine.of_model(name)} order by position")
        inputs, rows = "", [row | {"details": "{}"} for row in stored]
    memos.set("reviewed with", "")
    engine.write("fct_review_queue", engine.of_model(name), rows)
    memos.set("reviewed from", fingerprint([sorted(row.items()) for row in rows]))
    memos.set("reviewed with", inputs)


def _sample(run: Run, name: str, label: str, reason: str, days: list[date]) -> list[Row]:
    """Misses come before false positives. Only as many of the newest days are read as fill the queue."""
    engine, model, scheme = run.engine, run.project.models[name], run.scheme(name)
    in_production = f"not {engine.among('model_version', model.shadow_versions)}"
    cells = (
        "select day, true_label, predicted_label, row_count from raw_cells "
        f"where {engine.model_days(name, days)} and segment_name = '*' and {in_production}"
    )
    engine.workbench.execute(
        f"create or replace temp table mistakes as select * from {with_class(engine, cells, scheme, label)} "
        "where is_labeled and is_true <> is_predicted"
    )
    needed = engine.workbench.execute(
        "select day from (select day, sum(row_count) as size from mistakes group by day) "
        f"qualify sum(size) over (order by day desc) - size < {QUEUE_ROWS}"
    ).fetchall()
    if not needed:
        return []
    pairs = engine.from_workbench("select distinct true_label, predicted_label, is_true from mistakes")
    extras = {f"extra_{place}": column for place, column in enumerate(model.review_columns, start=1)}
    shown = ["prediction_id", "model_version", "true_label", "predicted_label", *extras]
    seed = ", ".join(
        [
            f"substr(cast(predicted_at as {engine.string}), 1, 19)",
            *(f"coalesce(logged.{column}, '')" for column in shown),
        ]
    )
    try:
        with predictions(run, name, [day for (day,) in needed], model.review_columns) as logged:
            found = engine.rows(
                f"select day, {', '.join(f'logged.{column}' for column in shown)} from {logged} as logged "
                f"inner join {pairs} as pairs on logged.true_label = pairs.true_label "
                f"and coalesce(logged.predicted_label, '') = pairs.predicted_label where {in_production} "
                f"order by pairs.is_true desc, md5(concat_ws('|', {seed})) limit {QUEUE_ROWS}"
            )
    except InputError as error:
        logger.warning("%s: the review queue is empty, as the log could not be read again. %s", name, error)
        return []

    def meaning(written: str | None) -> str | None:
        return written if model.is_multilabel else scheme.rules.resolve(written or "")

    return [
        {
            "model_name": name,
            "position": position,
            "label": label,
            "reason": reason,
            "day": row["day"],
            "prediction_id": row["prediction_id"],
            "model_version": row["model_version"] or None,
            **{side: meaning(row[side]) for side in ("true_label", "predicted_label")},
            "details": json.dumps({column: row[slot] for slot, column in extras.items()}, ensure_ascii=False),
        }
        for position, row in enumerate(found, start=1)
    ]
