"""First runs and other commands on awkward shapes of input. Name shapes to run only those."""

import argparse
import os
from contextlib import closing

import duckdb
import pyarrow.parquet as pq

from benchmarks.logs import Logs
from benchmarks.timing import CLASSWATCH, measure, project, row, run
from evaluators.config.load import load_project
from evaluators.warehouse.connect import connect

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
    yield "Parquet day files, 3M rows in 30 days", run(folder := BASE.link(project(name), range(30)))
    commands = {"compare": ["m0", "v1", "v2"], "report": [], "export": []}
    for command, arguments in commands.items():
        yield f"... then `{command}`", measure(CLASSWATCH, command, *arguments, cwd=folder)
    yield "... `score` on the same files", measure(CLASSWATCH, "score", "logs", cwd=folder)


def text(name):
    for ending in ("csv", "jsonl"):
        yield f"The same as one {ending} file", run(folder := rewrite(project(name), "from log", f"logs/all.{ending}"))
        yield "... `score` on it", measure(CLASSWATCH, "score", "logs", cwd=folder)


def small_files(name):
    select = "select *, predicted_at::date as d, prediction_id % 100 as p from log order by d, p"
    folder = rewrite(project(name), select, "logs", "format parquet, partition_by (d, p)")
    yield "The same as 3,000 files", run(folder)
    yield "... then nothing new", run(folder)


def time_zone(name):
    folder = Logs(1_000_000).link(project(name, timezone="America/New_York"), range(30))
    yield "30M rows in UTC day files, scored by New York days", run(folder)


def uuids(name):
    select = "select * replace (md5(prediction_id::varchar)::uuid::varchar as prediction_id) from log"
    yield "The same with UUIDs", run(rewrite(project(name), select, "logs/all.parquet"))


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

    yield "The same with a labels source", deliver(range(30))
    yield "... then one new day and its labels", deliver([30])
    deliver(range(31, 150))
    yield "... the same night after 150 days", deliver([150])


def multilabel(name):
    select = (
        "select * replace ([true_label, lag(true_label) over ()] as true_label, "
        "[predicted_label, lag(predicted_label) over ()] as predicted_label) from log"
    )
    yield "The same with two labels a row", run(rewrite(project(name, task="multilabel"), select, "logs/all.parquet"))


def taxonomy(name):
    folder = BASE.link(project(name, taxonomy="tree.csv"), range(30))
    edges = [f"class_{n},node_{n + 64}" for n in range(50)] + [f"node_{n},node_{n // 2}" for n in range(2, 128)]
    (folder / "tree.csv").write_text("\n".join(["label,parent", *edges]))
    yield "The same with an 8-level taxonomy", run(folder)


def classes(name):
    logs = Logs(100_000, 10_000)
    yield "The same with 10,000 classes", run(folder := logs.link(project(name), range(30)))
    yield "... then one new day", run(logs.link(folder, [30]))


def sparse(name):
    logs = Logs(50)
    yield "Five years of 50 rows every third day", run(folder := logs.link(project(name), range(0, 1825, 3)))
    yield "... then one new day", run(logs.link(folder, [1827]))


def spill(name):
    folder = project(name, warehouse={"memory_limit": "500MB"})
    rewrite(folder, "from log order by hash(prediction_id)", "logs/all.parquet", logs=Logs(1_000_000))
    yield "One unsorted file of 30M rows, `memory_limit: 500MB`", run(folder)


def on_postgres(name):
    """Opt-in: it needs the postgres extra and a server's programs."""
    from tests.engines.servers import postgres

    with postgres() as (address, os.environ["BENCH_PASSWORD"]):
        warehouse = {"engine": "postgres", "password_env": "BENCH_PASSWORD", **address}
        folder = project(name, warehouse=warehouse, predictions={"table": "log"})
        for what, days, statement in [
            ("The same in a PostgreSQL table", range(30), "create table public.log as"),
            ("... then one new day", [30], "insert into public.log"),
        ]:
            with closing(connect(load_project(folder / "classwatch.yml"))) as engine:
                engine.prepare()
                rows = engine.from_workbench(f"from read_parquet({[str(BASE.file(day)) for day in days]})")
                engine.execute(f"{statement} select * from {rows}; analyze public.log")
            yield what, run(folder)


def main():
    shapes = (
        usual,
        text,
        small_files,
        time_zone,
        uuids,
        late_labels,
        multilabel,
        taxonomy,
        classes,
        sparse,
        spill,
        on_postgres,
    )
    by_name = {shape.__name__: shape for shape in shapes}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(by_name)[:-1], help=", ".join(by_name))
    chosen = parser.parse_args().shapes
    print("| Input | Time, peak memory |\n|---|---|")
    for name in chosen:
        for what, cost in by_name[name](name):
            row(what, cost)


if __name__ == "__main__":
    main()
