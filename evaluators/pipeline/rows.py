"""Pointing dbt's sources at the rows of some days."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from itertools import compress

from evaluators.config.project import Model
from evaluators.metrics.templates import render
from evaluators.pipeline.history import Extent, History, extents
from evaluators.pipeline.inputs import in_engine, open_log
from evaluators.pipeline.ledger import Ledger, ledger_table
from evaluators.pipeline.run import Run
from evaluators.pipeline.survey import stored_parts
from evaluators.sources.fields import select_list
from evaluators.sources.log import Log, field_name
from evaluators.warehouse.duckdb_engine import DuckDBEngine
from evaluators.warehouse.marks import Marks
from evaluators.warehouse.migrations import blank_log_views

# Repeated ids are sought in batches of about this many rows, which stay in the processor's cache.
BATCH_ROWS = 500_000
# A larger batch, such as one unsorted file, is left to SQL, which can spill to disk.
MOST_ROWS_IN_MEMORY = 12_000_000


@dataclass(frozen=True)
class Selection:
    """Some days of one model. `from_source` are read from its log, and the others from its ledger."""

    name: str
    log: Log
    days: dict[date, int]  # with their numbers of rows
    from_source: dict[date, Extent]
    ledger: Ledger | None
    extras: Sequence[str] = ()


def slots(model: Model, extras: Sequence[str] = ()) -> dict[str, dict[str, str]]:
    """The numbered columns of `log_rows`, by family, each with the user's name for it."""
    families = {"segment": model.segments, "measure": list(model.measures), "extra": extras}
    return {
        family: {f"{family}_{place}": name for place, name in enumerate(names, start=1)}
        for family, names in families.items()
    }


@contextmanager
def exposed(run: Run, selections: Sequence[Selection], with_ids: bool = False) -> Iterator[list[str]]:
    """Make `log_rows`, `log_labels` and `repeated_keys` hold these days. Yields the numbered columns."""
    engine = run.engine
    own = [slots(selection.log.model, selection.extras) for selection in selections]
    numbered = sorted({slot for families in own for family in families.values() for slot in family})
    try:
        engine.replace("repeated_keys", "true")
        views = [_log_rows(run, s, families, numbered, with_ids) for s, families in zip(selections, own, strict=True)]
        engine.create_view("log_rows", " union all ".join(views))
        if labels := [s.ledger.labels_for(s.days) for s in selections if s.ledger]:
            engine.create_view("log_labels", " union all ".join(labels))
        yield numbered
    finally:
        blank_log_views(engine)


@contextmanager
def predictions(run: Run, name: str, days: Sequence[date], extras: Sequence[str] = ()) -> Iterator[str]:
    """One model's counted rows as an engine relation, with `extras` as extra_1, extra_2 and so on.

    It is stg_predictions for these days. Frozen and quarantined days give no rows, and days that
    only the ledger still has give no extras.
    """
    model, history = run.project.models[name], History(run.engine, name)
    log, source = run.logs.get(name), extents(stored_parts(run.engine, name))
    if log is None or not set(extras) <= set(log.extras):
        log = open_log(run, model, extras=extras)
    ledger = Ledger(run, name, Marks(run.engine, name, "count")) if model.labels else None
    wanted, in_ledger = set(days), ledger.marks.done if ledger else {}
    known = [day for day in history.counted if day.day in wanted and not day.is_quarantined]
    present = log.source.signatures().keys()
    live = {
        d.day: source[d.day] for d in known if d.state == "live" and d.day in source and source[d.day].parts <= present
    }
    sizes = {d.day: d.source_rows for d in known if d.day in live or d.day in in_ledger}
    selection = Selection(name, log, sizes, live if extras or not ledger else {}, ledger, extras)
    with log.source.errors(), exposed(run, [selection], with_ids=True) as numbered:
        staged = render(
            "stg_predictions",
            run.engine.kind,
            ref=lambda model_name: f"({render(model_name, run.engine.kind)})",
            log_columns=lambda family: [slot for slot in numbered if slot.startswith(family)],
        )
        yield f"(select * from ({staged}) as staged where status = 'counted')"


def _log_rows(
    run: Run, selection: Selection, own: dict[str, dict[str, str]], numbered: list[str], with_ids: bool
) -> str:
    engine, log = run.engine, selection.log
    with log.source.errors():
        tables = log.tables({part for extent in selection.from_source.values() for part in extent.parts})
        is_numbered = selection.from_source.keys() == selection.days.keys() and all(map(log.has_integer_ids, tables))
        identifier = "id_number" if is_numbered else "prediction_id"
        row_hash = engine.row_hash("day", "model_version", identifier)
        row_key = f"case when {identifier} is not null and rejection is null then {row_hash} end"
        rows = _relation(run, selection, list(selection.days))
        has_repeats = _find_repeats(run, selection, rows, row_key)

    def null(kind: str) -> str:
        return f"cast(null as {kind})"

    names = {slot: field_name(family, name) for family, members in own.items() for slot, name in members.items()}
    needs_ids = with_ids or has_repeats or selection.ledger is not None
    fields = {
        "model_name": f"cast({engine.quote(selection.name)} as {engine.string})",
        **{name: name for name in ("day", "predicted_at", "model_version", "true_label", "predicted_label")},
        **{name: name for name in ("weight", "loss", "rejection")},
        # Where ids change nothing, leaving them out spares the scan its widest column.
        "prediction_id": "prediction_id" if needs_ids else null(engine.string),
        "row_key": row_key if has_repeats else null("bigint"),
        **{s: names.get(s, null(engine.double if s.startswith("measure") else engine.string)) for s in numbered},
    }
    return f"select {select_list(fields)} from {rows} as logged"


def _relation(run: Run, selection: Selection, days: list[date]) -> str:
    engine, log = run.engine, selection.log
    kept = log.kept_columns(engine)
    extras = [field_name("extra", name) for name in selection.extras]
    live = [day for day in days if day in selection.from_source]
    queries = []
    if live:
        union = " union all ".join(
            f"select {', '.join([*kept, *extras])}, id_number from {table.sql} as typed where {engine.on_days(live)}"
            for table in log.tables({part for day in live for part in selection.from_source[day].parts})
        )
        queries.append(f"select * from {in_engine(run, log.source, union)} as delivered")
    if len(live) < len(days) or not days:
        blanks = dict.fromkeys(extras, f"cast(null as {engine.string})") | {"id_number": "cast(null as bigint)"}
        columns = {name: name if days else f"cast(null as {kind})" for name, kind in kept.items()}
        origin = f"from {ledger_table(selection.name)}" if days else ""
        queries.append(f"select {select_list(columns | blanks)} {origin} where {engine.on_days(set(days) - set(live))}")
    return f"({' union all '.join(queries)})"


def _find_repeats(run: Run, selection: Selection, all_rows: str, row_key: str) -> bool:
    """Fill `repeated_keys`. A server plans for itself, so it gets all the days at once."""
    engine = run.engine

    def keys(rows: str) -> str:
        return f"select {row_key} as row_key from {rows} as logged"

    suspects = [keys(all_rows)]
    if isinstance(engine, DuckDBEngine):
        sizes = {
            keys(_relation(run, selection, days)): sum(map(selection.days.__getitem__, days))
            for days in _batches(selection)
        }
        small = [batch for batch, rows in sizes.items() if rows <= MOST_ROWS_IN_MEMORY]
        suspects = [*compress(small, engine.have_repeats(small)), *(sizes.keys() - small)]
    for batch in suspects:
        repeats = f"select row_key from ({batch}) as keyed group by row_key having count(row_key) > 1"
        engine.replace("repeated_keys", "false", repeats)
    return bool(suspects and engine.rows("select row_key from repeated_keys limit 1"))


def _batches(selection: Selection) -> Iterator[list[date]]:
    """Days that lie in the same files go together, however many rows they have: each batch is a scan."""
    batch: list[date] = []
    rows, parts = 0, frozenset[str]()
    for day, size in sorted(selection.days.items()):
        own = selection.from_source[day].parts if day in selection.from_source else frozenset()
        if rows >= BATCH_ROWS and not (own and own <= parts):
            yield batch
            batch, rows, parts = [], 0, frozenset()
        batch.append(day)
        rows, parts = rows + size, parts | own
    if batch:
        yield batch
