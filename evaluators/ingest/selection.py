"""Some days of one model, and the SQL for their rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from evaluators.ingest.history import Extent
from evaluators.ingest.inputs import in_engine
from evaluators.sources.fields import select_list
from evaluators.sources.log import Log, field_name
from evaluators.sources.table import Table
from evaluators.state.run import Run
from evaluators.warehouse.engines.base import ledger_table


def log_rows(log: Log, days: Mapping[date, Extent], columns: str) -> str:
    """A query for these days' rows, to be run where the log is."""
    queries, copies = [], {part for extent in days.values() for part in extent.copies}
    for table in log.tables({part for extent in days.values() for part in extent.pieces}):
        filters = [log.on_days(table, days)]
        # A file can be a copy on one day, and the only source of another.
        for number, part in table.parts.items():
            if part in copies:
                copied = [day for day, extent in days.items() if part in extent.copies]
                filters.append(f"not (part = {number} and {table.dialect.on_days(copied)})")
        queries.append(f"select {columns} from {table.sql} as typed where {' and '.join(filters)}")
    return " union all ".join(queries)


@dataclass(frozen=True)
class Selection:
    """`from_source` are the days that are read from the log. The others come from the ledger."""

    name: str
    log: Log
    days: dict[date, int]  # with their numbers of rows
    from_source: dict[date, Extent]
    labels: str | None = None  # a query for the late labels that apply
    extras: Sequence[str] = ()
    # False where the days' count has already shown that no id repeats.
    may_repeat: bool = True

    @cached_property
    def tables(self) -> list[Table]:
        return self.log.tables({part for extent in self.from_source.values() for part in extent.parts})

    @property
    def has_integer_ids(self) -> bool:
        return self.from_source.keys() == self.days.keys() and all(map(self.log.has_integer_ids, self.tables))

    def relation(self, run: Run, days: Sequence[date]) -> str:
        engine, log = run.engine, self.log
        kept = log.kept_columns(engine)
        extras = [field_name("extra", name) for name in self.extras]
        live = [day for day in days if day in self.from_source]
        queries = []
        if live:
            union = log_rows(
                log, {day: self.from_source[day] for day in live}, ", ".join([*kept, *extras, "id_number"])
            )
            queries.append(f"select * from {in_engine(run, log.source, union)} as delivered")
        if len(live) < len(days) or not days:
            blanks = dict.fromkeys(extras, f"cast(null as {engine.string})") | {"id_number": "cast(null as bigint)"}
            columns = {name: name if days else f"cast(null as {kind})" for name, kind in kept.items()}
            origin = f"from {ledger_table(self.name)}" if days else ""
            retained = engine.on_days(set(days) - set(live))
            queries.append(f"select {select_list(columns | blanks)} {origin} where {retained}")
        return f"({' union all '.join(queries)})"
