"""How to write names, values and conversions in SQL. This is DuckDB's way; engines override it."""

from collections.abc import Iterable
from datetime import date, datetime
from itertools import groupby
from typing import Literal

Kind = Literal["text", "integer", "float", "instant", "instant_ns", "timestamp", "timestamp_ns", "list", "other"]


class Dialect:
    string = "varchar"
    double = "double"
    timestamp = "timestamp"
    # Only DuckDB is asked to read dates and numbers as people type them; servers hold typed columns.
    reads_any_spelling = True

    def name(self, identifier: str) -> str:
        return '"' + identifier.replace('"', '""') + '"'

    def quote(self, text: str) -> str:
        return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"

    def literal(self, value: object) -> str:
        match value:
            case None:
                return "null"
            case bool() | int():
                return str(value).lower()
            case float():
                return f"cast('{value}' as {self.double})"
            case datetime():
                return f"cast('{value.isoformat(' ')}' as {self.timestamp})"
            case date():
                return f"date '{value}'"
        return self.quote(str(value))

    def among(self, expression: str, values: Iterable[object]) -> str:
        listed = ", ".join(map(self.literal, values))
        return f"{expression} in ({listed})" if listed else "false"

    def of_model(self, model_name: str) -> str:
        return f"model_name = {self.quote(model_name)}"

    def on_days(self, days: Iterable[date], column: str = "day") -> str:
        """A filter made of ranges, by which engines can skip whole blocks and partitions."""
        runs = [
            [day for _, day in run]
            for _, run in groupby(enumerate(sorted(set(days))), lambda item: item[1].toordinal() - item[0])
        ]
        if not runs:
            return "false"
        span = f"{column} between {self.literal(runs[0][0])} and {self.literal(runs[-1][-1])}"
        return span if len(runs) == 1 else f"{span} and {self.among(column, (d for run in runs for d in run))}"

    def model_days(self, model_name: str, days: Iterable[date], column: str = "day") -> str:
        return f"({self.of_model(model_name)} and {self.on_days(days, column)})"

    def as_text(self, column: str, kind: Kind) -> str:
        """Any value as text. Lists become JSON, NaN is null and a whole float has no fraction."""
        if kind == "list":
            return f"cast(to_json({column}) as varchar)"
        if kind == "float":
            return (
                f"case when isnan({column}) then null "
                f"when {column} = trunc({column}) and abs({column}) < 1e30 "
                f"then cast(cast({column} as hugeint) as varchar) "
                f"else cast({column} as varchar) end"
            )
        return f"cast({column} as varchar)"

    def or_blank(self, text: str) -> str:
        """Null as empty text. Unlike coalesce, this is worked out once for each entry of a Parquet dictionary."""
        return f"concat({text})"

    def as_number(self, column: str, kind: Kind) -> str:
        """Blank text is null, and other text that is no number is NaN."""
        if kind != "text":
            return f"cast({column} as {self.double})"
        return f"case when trim({column}) <> '' then coalesce(try_cast({column} as double), cast('nan' as double)) end"

    def as_bigint(self, integer: str) -> str:
        """Equal for equal integers of any width. One too large for a bigint is hashed."""
        return f"coalesce(try_cast({integer} as bigint), {self._hash_of_large(integer)})"

    def _hash_of_large(self, integer: str) -> str:
        return f"case when {integer} is not null then {self.row_hash(f'cast({integer} as varchar)')} end"

    def without_zero_fraction(self, text: str) -> str:
        return (
            f"case when contains({text}, '.0') "
            rf"then regexp_replace({text}, '^(-?\d+)\.0+$', '\1') else {text} end"
        )

    def from_epoch(self, seconds: str) -> str:
        return f"to_timestamp({seconds})"

    def wall_clock(self, instant: str, zone: str) -> str:
        """What the clocks in a time zone showed at an instant."""
        if zone == "UTC":  # several times quicker than asking ICU
            return f"try(make_timestamp(epoch_us({instant})))"
        return f"timezone({self.quote(zone)}, {instant})"

    def text_as_time(self, text: str, zone: str) -> str:
        """ISO 8601, with or without an offset, as wall-clock time. Null where unreadable."""
        offset = r":[\d.]+( ?(Z|UTC|GMT)|[+-]\d\d(:?\d\d)?| \w+/[\w/-]+)$"
        instant = self.wall_clock(f"try_cast({text} as timestamptz)", zone)
        # The plain cast ignores whatever follows the clock, be it an offset or PM, so nothing may.
        return (
            f"case when {text} not like '____-%' and {text} not like '____/%' then null "
            f"when regexp_matches({text}, '{offset}') then {instant} "
            rf"when regexp_full_match({text}, '[\d/-]+([T ][\d:.]+)?') then try_cast({text} as timestamp) end"
        )

    def row_hash(self, *expressions: str) -> str:
        """A bigint that tells rows apart, nulls included."""
        return f"cast(hash({', '.join(expressions)}) >> 1 as bigint)"


DUCKDB = Dialect()
