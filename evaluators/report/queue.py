"""Rows of the review queue as a file for a spreadsheet."""

import csv
from io import StringIO

from evaluators.spreadsheet_text import defused
from evaluators.sql.schemas import Row, mart_schemas


def queue_csv(rows: list[Row]) -> str:
    own = [name for name in mart_schemas()["fct_review_queue"].columns if name != "details"]
    logged = list(dict.fromkeys(name for row in rows for name in row["details"]))
    writer = csv.writer(file := StringIO())
    writer.writerow(map(defused, [*own, *(f"log.{name}" if name in own else name for name in logged)]))
    writer.writerows(map(defused, [*map(row.get, own), *map(row["details"].get, logged)]) for row in rows)
    # The byte-order mark tells Excel that the text is UTF-8.
    return f"\ufeff{file.getvalue()}"
