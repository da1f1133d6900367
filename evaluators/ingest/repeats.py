"""Finding the ids that repeat, so that only their rows need ranking."""

from collections.abc import Iterator
from datetime import date

from evaluators.ingest.selection import Selection
from evaluators.state.run import Run

# Repeated ids are sought in batches of about this many rows, which take little memory and few queries.
BATCH_ROWS = 4_000_000


def find_repeats(run: Run, selection: Selection, all_rows: str) -> str | None:
    """Fill `repeated_keys`. If any id repeats, gives the SQL for a row's key."""
    engine, identifier = run.engine, "id_number" if selection.has_integer_ids else "prediction_id"
    row_hash = engine.macros.row_hash(["day", "model_version", identifier])
    row_key = f"case when {identifier} is not null and rejection is null then {row_hash} end"

    # A server plans for itself, so it gets all the days at once.
    suspects = [all_rows]
    if screen := engine.repeat_screen:
        sizes = {selection.relation(run, days): sum(selection.days[d] for d in days) for days in _batches(selection)}
        # Integer ids that differ by themselves settle it at half the cost. A shadow version shares its ids.
        if selection.has_integer_ids and not selection.log.model.shadow_versions:
            sizes = screen(sizes, identifier)
        suspects = list(screen(sizes, row_key))
    for rows in suspects:
        keys = f"select {row_key} as row_key from {rows} as logged"
        repeats = f"select row_key from ({keys}) as keyed group by row_key having count(row_key) > 1"
        engine.replace("repeated_keys", "false", repeats)
    return row_key if suspects and engine.rows("select row_key from repeated_keys limit 1") else None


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
