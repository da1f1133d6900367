"""Which days each file or table of a log holds."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import filterfalse

from evaluators.errors import InputError
from evaluators.fingerprint import fingerprint
from evaluators.sources.footers import time_spans
from evaluators.sources.log import Log, optional_columns, roles
from evaluators.sources.scores import require_scores
from evaluators.sources.source import FileSource
from evaluators.sources.table import Table

# A file of so few days is simply read again when it changes. Longer ones get a checksum per day.
DAY_FILE_DAYS = 2
# As in the macro `rejection`.
EARLIEST = datetime(2000, 1, 1)
# Python has no later dates.
_LATEST = datetime(9999, 1, 1)
Signatures = Mapping[str, str | None]


@dataclass(frozen=True)
class PartDay:
    """The rows of one file or table on one day, or with no usable time. A part that is set aside has a `problem`."""

    part: str
    signature: str | None = None
    fields: str = ""
    day: date | None = None
    row_count: int = 0
    rejected_count: int = 0
    first_at: datetime | None = None
    last_at: datetime | None = None
    next_at: datetime | None = None
    checksum: str = "0"
    is_copy: bool = False
    broken_lines: int = 0
    problem: str | None = None


def survey_parts(log: Log, signatures: Signatures, doubted: Collection[str] = ()) -> list[PartDay]:
    """An empty part is one entry with no rows. The `doubted` are read whole, whatever their footers say."""
    found: list[PartDay] = []

    def read(parts: Sequence[str]) -> None:
        for table in log.tables(set(parts).intersection(doubted)):
            table.run(f"select max({_row_hash(log, table)}) from {table.sql} as typed")
        found.extend(_survey(log, {part: signatures[part] for part in parts}))

    problems = log.source.salvage(sorted(signatures), read)
    filled = {day.part for day in found}
    for part, signature in signatures.items():
        if part in problems:
            found.append(PartDay(part, signature, problem=problems[part]))
        elif broken := len(log.source.broken_lines(part)):
            found.append(PartDay(part, signature, row_count=broken, rejected_count=broken, broken_lines=broken))
        elif part not in filled:
            found.append(PartDay(part, signature))
    return found


def day_files(days: Sequence[PartDay]) -> dict[str, date]:
    entries = Counter(day.part for day in days)
    return {day.part: day.day for day in days if day.day and day.signature and entries[day.part] == 1}


def check_parts(log: Log, days: Sequence[PartDay]) -> None:
    """Raise what is wrong with the log as a whole."""
    model = log.model
    if not any(day.day for day in days):
        raise InputError(_why_no_days(log, days))
    present = {name for day in days for name in day.fields.split()}
    # Missing attributions only cost the explainable macro, and get a finding of their own.
    lacking = [c for c in optional_columns(model) if fingerprint(c) not in present and c not in model.attributions]
    if lacking or (model.score_role and not log.score_names):
        (table,) = log.source.tables([next(day.part for day in days if day.day)])
        require_scores(table, model, log.score_names)
        table.require(lacking[0])


def _why_no_days(log: Log, days: Sequence[PartDay]) -> str:
    if problems := [day.problem for day in days if day.problem]:
        return problems[0]
    filled = [day.part for day in days if day.row_count > day.broken_lines]
    if not filled:
        return f"{log.source.name} has no rows{' that match the filter' if log.model.filter else ''}."
    (table,) = log.tables(filled[:1])
    (row,) = table.run(f"select time_text, rejection from {table.sql} as typed limit 1")
    return (
        f"{table.name}: no row has a usable time ('{row['time_text'] or ''}': {row['rejection']}). "
        "Check columns: {predicted_at: COLUMN}, or give the spelling with time_format."
    )


def _survey(log: Log, signatures: Signatures) -> list[PartDay]:
    found = list(_evident_day_files(log, signatures))
    for table in log.tables(signatures.keys() - {day.part for day in found}):
        days = _scan(log, table, signatures, with_checksum=not table.is_parquet)
        if table.is_parquet:
            spans = Counter(day.part for day in days if day.day)
            long = {part for part, span in spans.items() if span > DAY_FILE_DAYS}
            days = [day for day in days if day.part not in long]
            for long_table in log.tables(long):
                days += _scan(log, long_table, signatures, with_checksum=True)
        found += days
    return found


def _evident_day_files(log: Log, signatures: Signatures) -> Iterator[PartDay]:
    """The Parquet files whose footers show that all their rows are sound and fall on one day."""
    model = log.model
    if not isinstance(log.source, FileSource) or model.filter or model.uses_loss:
        return
    for table in filterfalse(log.has_weights, log.source.tables(signatures)):
        time = table.require_role("predicted_at", model.columns.get("predicted_at"))
        roles(table, model)  # a missing column is told now, as it would be by a scan
        log.learn_scores(table)
        fields = _fields(log, table)
        for span in time_spans(log.source.reader, table, time, log.zone, model):
            first, last, signature = span["first_at"], span["last_at"], signatures[span["part"]]
            if first >= EARLIEST and last <= log.now and first.date() == last.date():
                checksum = str(int(fingerprint(signature, span), 16))
                yield PartDay(**span, signature=signature, fields=fields, day=first.date(), checksum=checksum)


def _fields(log: Log, table: Table) -> str:
    return " ".join(sorted(fingerprint(column) for column in optional_columns(log.model) if table.named(column)))


def _row_hash(log: Log, table: Table) -> str:
    columns = [name for name in log.kept_columns(table.dialect) if name != "instant"]
    return table.dialect.macros.row_hash(["updated_at"] if log.source.updated_at else columns)


def _scan(log: Log, table: Table, signatures: Signatures, with_checksum: bool) -> list[PartDay]:
    now, latest = map(table.dialect.literal, (log.now, _LATEST))
    checksum = f"sum(cast({_row_hash(log, table)} as decimal(38, 0)))" if with_checksum else "0"
    dated = "case when day is not null then predicted_at end"
    rows = table.run(
        "select part, day, count(*) as row_count, count(rejection) as rejected_count, "
        f"min({dated}) as first_at, max({dated}) as last_at, "
        f"min(case when predicted_at > {now} and predicted_at < {latest} then predicted_at end) as next_at, "
        f"{checksum} as checksum from {table.sql} as typed group by part, day"
    )
    fields, days = _fields(log, table), []
    for row in rows:
        part = table.parts[row.pop("part")]
        total = row.pop("checksum") if with_checksum else int(fingerprint(part, signatures[part], row), 16)
        row["checksum"] = str(int(total))
        days.append(PartDay(part, signatures[part], fields, **row))
    return days
