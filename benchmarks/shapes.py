"""First runs and other commands on awkward shapes of input. Name shapes to run only those and the usual one."""

import argparse
import os
import sys
from contextlib import closing
from itertools import chain
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.logs import Logs
from benchmarks.timing import CLASSWATCH, measure, project, row, run
from evaluators.config.load import load_project
from evaluators.warehouse.engines.connect import connect

BASE = Logs(100_000)


def rewrite(folder, select, target, options="", logs=BASE, days=30):
    """The usual days in another shape. `select` reads them as `log`."""
    (folder / target).parent.mkdir(exist_ok=True)
    files = [str(logs.file(number)) for number in range(days)]
    with duckdb.connect() as connection:
        connection.execute("set timezone = 'UTC'; set enable_progress_bar = false")
        connection.read_parquet(files).create_view("log")
        connection.execute(f"copy ({select}) to '{folder / target}' {options and f'({options})'}")
    return folder


def usual(name):
    yield "The usual logs: 3M rows in 30 Parquet day files", run(folder := BASE.link(project(name), range(30)))
    yield "... then one new day", run(BASE.link(folder, [30]))
    commands = {"compare": ["m0", "v1", "v2"], "report": [], "export": []}
    for command, arguments in commands.items():
        yield f"... then `{command}`", measure(CLASSWATCH, command, *arguments, cwd=folder)
    yield "... `score` on the same files", measure(CLASSWATCH, "score", "logs", cwd=folder)


def text(name):
    for ending in ("csv", "jsonl"):
        yield (
            f"The usual logs as one {ending} file",
            run(folder := rewrite(project(name), "from log", f"logs/all.{ending}")),
        )
        yield "... `score` on it", measure(CLASSWATCH, "score", "logs", cwd=folder)


def small_files(name):
    select = "select *, predicted_at::date as d, prediction_id % 100 as p from log order by d, p"
    folder = rewrite(project(name), select, "logs", "format parquet, partition_by (d, p)")
    yield "The usual logs as 3,000 files", run(folder)
    yield "... then nothing new", run(folder)


def time_zone(name):
    folder = Logs(1_000_000).link(project(name, timezone="America/New_York"), range(30))
    yield "30M rows in UTC day files, scored by New York days", run(folder)


def uuids(name):
    select = "select * replace (md5(prediction_id::varchar)::uuid::varchar as prediction_id) from log"
    yield "The usual logs with UUIDs", run(rewrite(project(name), select, "logs/all.parquet"))


def late_labels(name):
    folder = project(name, labels="labels")

    def deliver(days):
        """A day's predictions come with the labels of the day before."""
        for day in days:
            for target, number, columns in [
                ("logs", day, ["prediction_id", "predicted_at", "model_version", "region", "predicted_label"]),
                ("labels", max(day - 1, 0), ["prediction_id", "true_label"]),
            ]:
                (folder / target).mkdir(exist_ok=True)
                pq.write_table(pq.read_table(BASE.file(number), columns=columns), folder / target / f"{number}.parquet")
        return run(folder)

    yield "The usual logs with a labels source", deliver(range(30))
    yield "... then one new day and its labels", deliver([30])
    deliver(range(31, 150))
    yield "... the same night after 150 days", deliver([150])


def multilabel(name):
    select = (
        "select * replace ([true_label, lag(true_label) over ()] as true_label, "
        "[predicted_label, lag(predicted_label) over ()] as predicted_label) from log"
    )
    yield (
        "The usual logs with two labels a row",
        run(rewrite(project(name, task="multilabel"), select, "logs/all.parquet")),
    )


def taxonomy(name):
    folder = BASE.link(project(name, taxonomy="tree.csv"), range(30))
    edges = [f"class_{n},node_{n + 64}" for n in range(50)] + [f"node_{n},node_{n // 2}" for n in range(2, 128)]
    (folder / "tree.csv").write_text("\n".join(["label,parent", *edges]))
    yield "The usual logs with an 8-level taxonomy", run(folder)


def classes(name):
    logs = Logs(100_000, 10_000)
    yield "The usual logs with 10,000 classes", run(folder := logs.link(project(name), range(30)))
    yield "... then one new day", run(logs.link(folder, [30]))


def sparse(name):
    logs = Logs(50)
    yield "Five years of 50 rows every third day", run(folder := logs.link(project(name), range(0, 1825, 3)))
    yield "... then one new day", run(logs.link(folder, [1827]))


def spill(name):
    folder = project(name, warehouse={"memory_limit": "500MB"})
    rewrite(folder, "from log order by hash(prediction_id)", "logs/all.parquet", logs=Logs(1_000_000))
    yield "One unsorted file of 30M rows, `memory_limit: 500MB`", run(folder)


def discovery(name):
    folder, random = project(name, reference="train.parquet", features="embedding"), np.random.default_rng(0)
    centres = random.standard_normal((21, 768), dtype="float32")

    def draw(classes, rows=20_000):
        """The model knows 20 classes."""
        truth = random.integers(classes, size=rows)
        vectors = centres[truth] + random.standard_normal((rows, 768), dtype="float32")
        embedding = pa.FixedSizeListArray.from_arrays(vectors.ravel(), 768)
        return {"true_label": truth, "predicted_label": truth % 20, "embedding": embedding}

    (folder / "logs").mkdir()
    pq.write_table(pa.table(draw(20)), folder / "train.parquet")
    for day in range(7):
        pq.write_table(pa.table(Logs(20_000).day(day).to_pydict() | draw(21)), folder / f"logs/{day}.parquet")
    yield "Discovery: a week of 140,000 rows with 768 dimensions", run(folder)


def dag(name):
    """Opt-in: it needs the airflow extra."""
    folder = BASE.link(project(name), range(30))
    airflow = [
        *("env", f"AIRFLOW_HOME={folder}/airflow", f"AIRFLOW__CORE__DAGS_FOLDER={Path('dags').absolute()}"),
        *("AIRFLOW__CORE__LOAD_EXAMPLES=false", f"CLASSWATCH_CONFIG={folder}/classwatch.yml"),
        *(sys.executable, "-m", "airflow"),
    ]
    measure(*airflow, "db", "migrate")
    night = [*airflow, "dags", "test", "classwatch_nightly"]
    yield "The usual logs through `airflow dags test`", measure(*night, "2021-01-31T03:00")
    BASE.link(folder, [30])
    yield "... then one new day", measure(*night, "2021-02-01T03:00")


def on_postgres(name):
    """Opt-in: it needs the postgres extra and a server's programs. The server's memory is not counted."""
    from tests.engines.servers import postgres

    with postgres() as (address, os.environ["BENCH_PASSWORD"]):
        warehouse = {"engine": "postgres", "password_env": "BENCH_PASSWORD", **address}
        folder = project(name, warehouse=warehouse, predictions={"table": "log"})
        for what, days, statement in [
            ("The usual logs in a PostgreSQL table", range(30), "create table public.log as"),
            ("... then one new day", [30], "insert into public.log"),
        ]:
            with closing(connect(load_project(folder / "classwatch.yml"))) as engine:
                engine.prepare()
                rows = engine.from_workbench(f"from read_parquet({[str(BASE.file(day)) for day in days]})")
                engine.execute(f"{statement} select * from {rows}; analyze public.log")
            yield what, run(folder)


def on_spark(name):
    """Opt-in: it needs the spark extra and Java."""
    folder = project(name, warehouse={"engine": "spark"}, predictions={"table": "log"})
    # A process of its own lets go of the metastore when it ends.
    declare = (
        "from pathlib import Path; from evaluators.config.load import load_project; "
        "from evaluators.warehouse.engines.connect import connect; "
        "connect(load_project(Path('classwatch.yml')))"
        ".execute(f\"create table log using parquet location '{Path('logs').absolute()}'\")"
    )
    measure(sys.executable, "-c", declare, cwd=BASE.link(folder, range(30)))
    yield "The usual logs in a table of local Spark", run(folder)
    yield "... then one new day", run(BASE.link(folder, [30]))


def main():
    shapes = (text, small_files, time_zone, uuids, late_labels, multilabel, taxonomy, classes, sparse, discovery, spill)
    by_name = {shape.__name__: shape for shape in (*shapes, dag, on_postgres, on_spark)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=[shape.__name__ for shape in shapes], help=", ".join(by_name))
    chosen = parser.parse_args().shapes
    print("| Input | Time, peak memory | Against the first row |\n|---|---|---|")
    first = None
    for what, cost in chain(usual("usual"), *(by_name[name](name) for name in chosen)):
        first = first or cost
        row(what, cost, f"{cost.seconds / first.seconds:.2f}")


if __name__ == "__main__":
    main()
