"""The files that a run leaves beside the marts."""

from pathlib import Path

import duckdb


def write_outputs(marts: duckdb.DuckDBPyConnection, folder: Path) -> None:
    """review_queue.csv, then report.html."""
