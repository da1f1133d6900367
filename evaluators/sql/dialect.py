"""How to write names and values in SQL. This is DuckDB's way; engines override it."""

from collections.abc import Iterable
from datetime import date, datetime
from itertools import groupby
from typing import Literal

from evaluators.sql.templates import Macros

Kind = Literal["text", "integer", "float", "instant", "instant_ns", "timestamp", "timestamp_ns", "list", "other"]


class Dialect:
    kind = "duckdb"
    string = "varchar"
    double = "double"
    timestamp = "timestamp"
    # Only DuckDB is asked to read dates and numbers as people type them; servers hold typed columns.
    reads_any_spelling = True

    @property
    def macros(self) -> Macros:
        """The dbt project's, as this engine has them. They type the columns of a log."""
        return Macros(self.kind)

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


DUCKDB = Dialect()
