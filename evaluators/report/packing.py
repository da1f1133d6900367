"""The page's data, small enough for every class: tables as rows of values, compressed in parts that open apart."""

import gzip
import json
from base64 import b64encode
from collections.abc import Mapping

import duckdb

from evaluators.report.contents import sql
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.schemas import Row

EMPTY = "[[]]"


def as_json(value: object) -> str:
    """With no `<` in it, no label can end the script element that holds it."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str, allow_nan=False)
    return text.replace("<", r"\u003c")


def table(rows: list[Row]) -> str:
    """Column names once, then the values of each row."""
    values = [[round(value, 7) if isinstance(value, float) else value for value in row.values()] for row in rows]
    return as_json([list(rows[0]) if rows else [], *values])


def large_tables(marts: duckdb.DuckDBPyConnection, name: str, key: str) -> dict[object, str]:
    """The same for each value of a query's `key`, in the order of its `place`. No row passes through Python."""
    columns = [column for column in marts.sql(sql(name)).columns if column not in (key, "place")]
    values = f"json_array({', '.join(map(DUCKDB.name, columns))})"
    found = marts.execute(f"select {key}, string_agg({values}, ',' order by place) from ({sql(name)}) group by {key}")
    return {own: f"[{as_json(columns)},{rows}]" for own, rows in found.fetchall()}


def part(tables: Mapping[str, str]) -> str:
    return compressed("{" + ",".join(f'"{name}":{rows}' for name, rows in tables.items()) + "}")


def compressed(text: str) -> str:
    """Higher levels take much longer, and save little."""
    return b64encode(gzip.compress(text.encode(), 5, mtime=0)).decode()
