"""Have a real scheduler run a night, a manual run, a backfill, the follow-up and the weekly DAG.

Usage: python -m deploy.checks.scheduler FOLDER [--duckdb]
"""

import argparse
import json
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd
import psycopg2

from deploy.checks.stack import Stack, open_stack, wait_for
from evaluators.pipeline.night import STEPS
from tests.support import START, Workspace, assert_same_marts, classwatch, day, make_log

NOW = datetime.now(UTC)
TODAY = (NOW.date() - START).days
# The night of `dags/` starts at 03:00, so before then the latest one is yesterday's.
LAST_NIGHT = TODAY - (NOW.hour < 3)


@contextmanager
def inbox() -> Iterator[tuple[str, list[str]]]:
    """A webhook that refuses the first alert, so that a later run has to deliver it."""
    titles: list[str] = []
    refused: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            title = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["title"]
            is_refused = "digest" not in title and not refused
            (refused if is_refused else titles).append(title)
            self.send_response(400 if is_refused else 200)
            self.end_headers()

        def log_message(self, format: str, *arguments: Any) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"json://127.0.0.1:{server.server_port}", titles
        server.shutdown()


def write_logs(project: Workspace, days: range) -> None:
    """In `tickets`, class d has been taken for class a since five days ago."""
    tickets = make_log(days, rows=400, accuracy=0.9, region=["eu", "us"])
    is_lost = (tickets["true_label"] == "d") & (tickets["predicted_at"] >= pd.Timestamp(day(TODAY - 5)))
    tickets.loc[is_lost, "predicted_label"] = "a"
    for folder, log in {"tickets": tickets, "returns": make_log(days, seed=1)}.items():
        # Rows from the future are rejected until their time comes, so no two runs would agree on them.
        project.write_days(log[log["predicted_at"] <= NOW.replace(tzinfo=None)], folder)


def query(stack: Stack, sql: str) -> list[tuple[Any, ...]]:
    address = stack.server | {"database": "airflow", "user": "airflow"}
    with closing(psycopg2.connect(**address, password=stack.secrets["AIRFLOW_DB_PASSWORD"])) as connection:
        cursor = connection.cursor()
        cursor.execute(sql)
        return list(cursor.fetchall())


def wait_for_runs(stack: Stack, expected: list[tuple[str, str]]) -> None:
    def are_done() -> bool:
        runs = query(stack, "select dag_id, run_type, state from dag_run")
        assert "failed" not in [state for *_, state in runs], f"{runs}. The logs are in {stack.state}."
        return sorted(runs) == sorted((f"classwatch_{dag}", kind, "success") for dag, kind in expected)

    wait_for(f"{len(expected)} DAG runs to succeed", are_done)


def assert_runs_took_turns(stack: Stack) -> None:
    """A waiting task's start is its first try, so turns are told by when tasks ended."""
    turns = query(
        stack,
        f"select min(end_date), max(end_date) from task_instance where task_id in {STEPS} "
        "and dag_id <> 'classwatch_follow_up' group by dag_id, run_id order by min(end_date)",
    )
    assert all(earlier[1] < later[0] for earlier, later in pairwise(turns)), turns
    [(waits,)] = query(stack, "select count(*) from task_reschedule")
    assert waits, "no run had to wait, so the lease was not put to the test"
    assert query(stack, "select max(try_number) from task_instance") == [(1,)], "waiting used up a retry"
    print(f"{len(turns)} runs took turns, with {waits} waits and no retry.")


def main(folder: Path, on_duckdb: bool) -> None:
    with inbox() as (url, titles), open_stack(folder) as stack:
        scheduled, direct = Workspace(stack.state / "shop"), Workspace(stack.state / "direct")
        models = {"tickets": {"predictions": "tickets", "segments": ["region"]}, "returns": {"predictions": "returns"}}
        server = {"engine": "postgres", "database": "classwatch", "user": "classwatch"}
        warehouse = {} if on_duckdb else stack.server | server | {"password_env": "CLASSWATCH_DB_PASSWORD"}
        scheduled.configure(models, warehouse=warehouse, notify=[{"url_env": "WEBHOOK"}])
        stack.local["WEBHOOK"] = url
        stack.started.add("demo")  # so that the scheduler starts from an empty warehouse

        write_logs(scheduled, range(TODAY - 28, TODAY + 1))
        stack.up("airflow-scheduler")
        runs = [("nightly", "scheduled"), ("weekly", "scheduled"), ("follow_up", "asset_triggered")]
        wait_for_runs(stack, runs)
        assert scheduled.value("select max(day) from fct_volume") == day(LAST_NIGHT - 1)

        # Older logs turn up, and four runs go for them at once.
        write_logs(scheduled, range(TODAY - 31, TODAY - 28))
        airflow = ("airflow-scheduler", "deploy/airflow.sh")
        dates = ("--from-date", str(day(TODAY - 30)), "--to-date", f"{day(TODAY - 28)}T23:59")
        stack.call(*airflow, "backfill", "create", "--dag-id", "classwatch_nightly", *dates)
        stack.call(*airflow, "dags", "trigger", "classwatch_nightly", "--conf", json.dumps({"day": str(day(TODAY))}))
        wait_for_runs(stack, runs + [("nightly", "manual")] + [("nightly", "backfill")] * 3)
        assert_runs_took_turns(stack)

        write_logs(direct.configure(models), range(TODAY - 31, TODAY + 1))
        assert classwatch("run", "-c", direct.config, "--through", day(TODAY - 1)).returncode == 0
        assert_same_marts(scheduled.marts(), direct.marts())
        print(f"All {len(direct.marts())} marts equal the command's.")

        assert scheduled.value("select count(*) from fct_review_queue where reason = 'alerting'") == 100
        assert "tickets" in (scheduled.root / "output" / "digest.md").read_text()
        assert sorted("digest" in title for title in titles) == [False, True], titles
        print(f"Delivered once each: {titles}")
    print("Passed.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the installed programs and the logs")
    parser.add_argument("--duckdb", action="store_true", help="keep the warehouse in DuckDB, not PostgreSQL")
    arguments = parser.parse_args()
    main(arguments.folder, arguments.duckdb)
