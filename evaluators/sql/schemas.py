"""The tables that Python fills. The dbt project's YAML is the one place that defines them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from typing import Any

import yaml

from evaluators.resources import DBT_PROJECT
from evaluators.sql.dialect import DUCKDB, Dialect

Row = dict[str, Any]
KERNEL_INPUTS = "kernel/_inputs.yml"
HISTORY = ("history/_history.yml", "scores/_history.yml")
PYTHON_MARTS = ("marts/_python_marts.yml", "marts/_estimate_marts.yml")
SLICE_KEY = ("model_name", "model_version", "segment_name", "segment_value", "period", "period_end")
_EPOCH = date(2000, 1, 1)


@dataclass(frozen=True)
class Schema:
    name: str
    columns: dict[str, str]
    is_windowed: bool = False
    is_detail: bool = False

    def types(self, dialect: Dialect) -> dict[str, str]:
        own = {"string": dialect.string, "double": dialect.double, "timestamp": dialect.timestamp}
        return {name: own.get(kind, kind) for name, kind in self.columns.items()}

    def select(self, rows: Sequence[Row], dialect: Dialect) -> str:
        """A few rows as a query that any engine can run."""
        types = self.types(dialect)
        return " union all ".join(
            "select "
            + ", ".join(f"cast({dialect.literal(row.get(name))} as {kind}) as {name}" for name, kind in types.items())
            + ("" if rows else " where false")
            for row in rows or [{}]
        )

    def select_in_duckdb(self, rows: Iterable[Row]) -> str:
        """Any number of rows as a DuckDB query. JSON spares importing Arrow and pandas."""
        values = DUCKDB.quote(json.dumps(list(rows), default=str, allow_nan=False))
        shape = DUCKDB.quote(json.dumps([self.types(DUCKDB)]))
        return f"select unnest(from_json({values}, {shape}), recursive := true)"


@cache
def schemas(*files: str) -> dict[str, Schema]:
    """The sources and models that some YAML files under dbt_project/models describe."""
    found = {}
    for file in files:
        document = yaml.load((DBT_PROJECT / "models" / file).read_bytes(), yaml.CSafeLoader)
        tables = [table for source in document.get("sources", []) for table in source["tables"]]
        for table in tables + document.get("models", []):
            meta = table.get("config", {}).get("meta", {})
            columns = {
                # Contracts spell the double type in Jinja, since engines disagree on it.
                column["name"]: "double" if "double" in column["data_type"] else column["data_type"]
                for column in table.get("columns", [])
                if "data_type" in column  # a table that only dbt makes has its columns described, not typed
            }
            found[table["name"]] = Schema(
                table["name"], columns, meta.get("windowed", False), meta.get("detail", False)
            )
    return found


def mart_schemas() -> dict[str, Schema]:
    return schemas("marts/_marts.yml", "marts/_score_marts.yml", *PYTHON_MARTS)


def raw_cells_schema() -> Schema:
    """Of one model's cells in memory."""
    columns = schemas(*HISTORY)["raw_cells"].columns
    return Schema("written_cells", {name: kind for name, kind in columns.items() if name != "model_name"})


def day_number(day: date) -> int:
    """Days as integers, which every engine adds and subtracts alike."""
    return (day - _EPOCH).days


def day_of(number: int) -> date:
    return _EPOCH + timedelta(number)


def changed_day(model_name: str, day: date, slot: str | None = "*", slot_name: str = "*") -> Row:
    return {"model_name": model_name, "day": day, "day_number": day_number(day), "slot": slot, "slot_name": slot_name}


def days_between(first: date, last: date) -> list[date]:
    return [first + timedelta(offset) for offset in range((last - first).days + 1)]
