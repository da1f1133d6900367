"""The files that a run leaves beside the marts."""

import csv
from pathlib import Path

import duckdb

from evaluators.drafts import replacing
from evaluators.report.contents import query
from evaluators.report.page import write_report
from evaluators.spreadsheet_text import defused
from evaluators.sql.schemas import mart_schemas


def write_outputs(marts: duckdb.DuckDBPyConnection, folder: Path) -> None:
    """The report comes last: a run takes its age as that of all the outputs."""
    write_review_queue(marts, folder / "review_queue.csv")
    write_report(marts, folder / "report.html")


def write_review_queue(marts: duckdb.DuckDBPyConnection, path: Path) -> None:
    rows = query(marts, "queue")
    own = [name for name in mart_schemas()["fct_review_queue"].columns if name != "details"]
    logged = list(dict.fromkeys(name for row in rows for name in row["details"]))
    # The byte-order mark tells Excel that the text is UTF-8.
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(defused, [*own, *(f"log.{name}" if name in own else name for name in logged)]))
        writer.writerows(map(defused, [*map(row.get, own), *map(row["details"].get, logged)]) for row in rows)
