"""The marts as Parquet or CSV files, one per table."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Literal

import duckdb

from evaluators.drafts import replacing
from evaluators.errors import InputError
from evaluators.spreadsheet_text import FORMULA_START, PLAIN_NUMBER
from evaluators.sql.dialect import DUCKDB
from evaluators.sql.schemas import mart_schemas


def export_marts(
    marts: duckdb.DuckDBPyConnection, folder: Path, kind: Literal["parquet", "csv"], model_names: Collection[str]
) -> Iterator[Path]:
    """Parquet keeps text exactly. A CSV may reach a spreadsheet, so its text is defused."""
    for name, schema in mart_schemas().items():
        columns = ", ".join(
            f"{_defused(column)} as {column}" if kind == "csv" and data_type == "string" else column
            for column, data_type in schema.columns.items()
        )
        rows = f"select {columns} from {name} where {DUCKDB.among('model_name', model_names)}"
        path = folder / f"{name}.{kind}"
        with replacing(path) as draft:
            try:
                marts.execute(f"copy ({rows}) to {DUCKDB.quote(str(draft.absolute()))} (format {kind})")
            except duckdb.IOException as error:
                raise InputError(f"{path} cannot be written: {error}") from None
        yield path


def _defused(column: str) -> str:
    """`spreadsheet_text.defused` in SQL, so that rows need not pass through Python."""
    starts_formula = f"regexp_matches({column}, {DUCKDB.quote(FORMULA_START)})"
    is_number = f"regexp_full_match({column}, {DUCKDB.quote(PLAIN_NUMBER)})"
    return f"if({starts_formula} and not {is_number}, '''' || {column}, {column})"
