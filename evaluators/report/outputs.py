"""The files that a run leaves beside the marts."""

from pathlib import Path

import duckdb

from evaluators.drafts import replacing
from evaluators.report.contents import query
from evaluators.report.page import write_report
from evaluators.report.queue import queue_csv


def write_outputs(marts: duckdb.DuckDBPyConnection, folder: Path) -> None:
    """The report comes last: a run takes its age as that of all the outputs."""
    write_review_queue(marts, folder / "review_queue.csv")
    write_report(marts, folder / "report.html")


def write_review_queue(marts: duckdb.DuckDBPyConnection, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(queue_csv(query(marts, "queue")).encode())
