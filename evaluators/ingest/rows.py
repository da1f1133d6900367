"""Pointing dbt's sources at the rows of some days."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date

from evaluators.ingest.history import History, extents, stored_parts
from evaluators.ingest.inputs import reopen_log
from evaluators.ingest.ledger import Ledger
from evaluators.ingest.repeats import find_repeats
from evaluators.ingest.selection import Selection
from evaluators.sources import scores
from evaluators.sources.fields import select_list, with_default_label
from evaluators.sources.log import Log, field_name
from evaluators.sql.templates import Vars, inlined
from evaluators.state.marks import Marks
from evaluators.state.run import Run
from evaluators.warehouse.engines.base import blank_log_views


def slots(log: Log, extras: Sequence[str] = ()) -> dict[str, dict[str, str]]:
    """The numbered columns of `log_rows`, by family, each with the user's name for it."""
    families = {"segment": log.model.segments, "measure": list(log.model.measures), "extra": extras}
    families |= {"score": log.score_names, "ranked": log.ranks}
    return {
        family: {f"{family}_{place}": name for place, name in enumerate(names, start=1)}
        for family, names in families.items()
    }


@contextmanager
def exposed(run: Run, selections: Sequence[Selection], with_ids: bool = False) -> Iterator[Vars]:
    """Make `log_rows`, `log_labels` and `repeated_keys` hold these days. Yields what dbt is to know of them."""
    engine = run.engine
    own = [slots(selection.log, selection.extras) for selection in selections]
    numbered = sorted({slot for families in own for family in families.values() for slot in family}, key=_by_number)
    try:
        engine.replace("repeated_keys", "true")
        views = [_log_rows(run, s, families, numbered, with_ids) for s, families in zip(selections, own, strict=True)]
        if views:
            engine.create_view("log_rows", " union all ".join(view for view, _ in views))
        if labels := [selection.labels for selection in selections if selection.labels]:
            engine.create_view("log_labels", " union all ".join(labels))
        yield {
            "classwatch_slots": numbered,
            "classwatch_holds": sorted({name for _, holds in views for name in holds}),
            "classwatch_score_counts": sorted({str(len(families["score"])) for families in own} - {"0"}),
        }
    finally:
        blank_log_views(engine)


@contextmanager
def predictions(run: Run, name: str, days: Sequence[date], extras: Sequence[str] = ()) -> Iterator[str]:
    """One model's counted rows as an engine relation, with `extras` as extra_1, extra_2 and so on.

    It is stg_predictions for these days. Frozen and quarantined days give no rows, and days that
    only the ledger still has give no extras.
    """
    selection = stored_selection(run, name, days, extras)
    with selection.log.source.errors(), exposed(run, [selection], with_ids=True) as variables:
        staged = inlined("stg_predictions", run.engine.kind, variables)
        yield f"(select * from ({staged}) as staged where status = 'counted')"


def stored_selection(run: Run, name: str, days: Sequence[date], extras: Sequence[str] = ()) -> Selection:
    model, history = run.project.models[name], History(run.engine, name)
    log, parts = run.logs.get(name), stored_parts(run.engine, name)
    if log is None or not set(extras) <= set(log.extras):
        log = reopen_log(run, name, extras)
    for part in parts:
        if part.broken_lines:
            log.source.forgive(part.part)
    ledger = Ledger(run, name, Marks(run.engine, name, "count")) if model.labels else None
    wanted, in_ledger = set(days), ledger.marks.done if ledger else {}
    known = [day for day in history.counted if day.day in wanted and not day.fault]
    source, present = extents(parts), log.source.signatures().keys()
    live = {
        d.day: source[d.day] for d in known if d.state == "live" and d.day in source and source[d.day].parts <= present
    }
    sizes = {d.day: d.rows_read for d in known if d.day in live or d.day in in_ledger}
    # What this run has just counted needs no second search. At any other time the log may have changed.
    may_repeat = name not in run.logs or any(day.rows_duplicate or day.day > run.through for day in known)
    labels = ledger.labels_for(sizes) if ledger else None
    return Selection(name, log, sizes, live if extras or not ledger else {}, labels, extras, may_repeat)


def _by_number(slot: str) -> tuple[int, str]:
    return len(slot), slot


def _log_rows(
    run: Run, selection: Selection, own: dict[str, dict[str, str]], numbered: list[str], with_ids: bool
) -> tuple[str, list[str]]:
    """A model's part of `log_rows`, and what it holds."""
    engine, log = run.engine, selection.log
    with log.source.errors():
        rows = selection.relation(run, list(selection.days))
        row_key = find_repeats(run, selection, rows) if selection.may_repeat else None

    def null(kind: str) -> str:
        return f"cast(null as {kind})"

    names = {slot: field_name(family, name) for family, members in own.items() for slot, name in members.items()}
    needs_ids = with_ids or row_key or selection.labels
    fields = {
        "model_name": f"cast({engine.quote(selection.name)} as {engine.string})",
        **{name: name for name in ("day", "predicted_at", "model_version", "predicted_label")},
        "true_label": with_default_label("true_label", log.model, engine, run.today),
        **{name: name for name in ("weight", "loss", "rejection", "instant")},
        # Where ids change nothing, leaving them out spares the scan its widest column.
        "prediction_id": "prediction_id" if needs_ids else null(engine.string),
        "row_key": row_key or null("bigint"),
        **scores.judged(engine, log.model, [names[slot] for slot in own["score"]]),
        **{
            s: names.get(s, null(engine.double if s.startswith(("measure", "score")) else engine.string))
            for s in numbered
        },
    }
    holds = {
        "repeats": row_key,
        "late_labels": selection.labels,
        # A ledger's rows may have been read with other settings.
        "weights": selection.labels or any(map(log.has_weights, selection.tables)),
        "loss": selection.labels or log.model.uses_loss,
        "confidence": log.model.score_role == "confidence",
    }
    return f"select {select_list(fields)} from {rows} as logged", [name for name, held in holds.items() if held]
