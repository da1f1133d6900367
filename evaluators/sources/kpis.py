"""A model's business figures: one value for each date and name."""

from collections import defaultdict
from datetime import date
from math import isfinite
from pathlib import Path

import duckdb

from evaluators.config.options import Options
from evaluators.errors import InputError
from evaluators.labels.rules import normalise
from evaluators.sources.side_files import open_side_file, required
from evaluators.sources.table import Names, Table, keys
from evaluators.sources.values import local_time, number

_DATE: Names = ("date", "day dt timestamp")
_NAME: Names = ("name", "kpi metric figure")
_VALUE: Names = ("value", "amount")
_NO_FIGURE = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}


def read_kpis(
    connection: duckdb.DuckDBPyConnection, path: Path, options: Options, root: Path, zone: str
) -> dict[str, dict[date, float]]:
    figures: dict[str, dict[date, float]] = defaultdict(dict)
    with open_side_file(connection, path, options, root, keys(_DATE + _NAME + _VALUE)) as tables:
        for table in tables:
            for day, name, value, day_text, value_text in connection.execute(_select(table, options, zone)).fetchall():
                name = normalise(name or "")
                if (value_text or "").strip().casefold() in _NO_FIGURE:
                    continue
                if not name:
                    raise InputError(f"{path}: the value '{value_text}' has no name.")
                if day is None:
                    raise InputError(f"{path}: '{day_text or ''}' is not a date. Write it as 2026-03-25.")
                if value is None or not isfinite(value):
                    raise InputError(f"{path}: '{name}' on {day} is '{value_text}', which is not a number.")
                if figures[name].setdefault(day, value) != value:
                    raise InputError(f"{path} has two values for '{name}' on {day}. Keep one for each day.")
    if not figures:
        raise InputError(f"{path} has no figures.")
    return figures


def _select(table: Table, options: Options, zone: str) -> str:
    when, name, value = (required(table, *role) for role in (("date", _DATE), ("name", _NAME), ("value", _VALUE)))
    # time_format describes the log, whose spelling the figures need not share.
    time = local_time(table, when, zone, Options(date_order=options.date_order))
    return (
        f"select cast({time} as date), {table.text(name)}, {number(table, value, options)}, "
        f"{table.text(when)}, {table.text(value)} from {table.sql}"
    )
