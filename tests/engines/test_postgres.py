"""Living on a server that is not classwatch's alone."""

import os
from contextlib import closing

import pandas as pd
import psycopg2
import pytest

from evaluators import InputError
from evaluators.errors import WarehouseError
from tests.engines.servers import pgbouncer
from tests.support import day, make_log

pytestmark = pytest.mark.full
LOGS = {"m": {"predictions": "logs"}}


def sql(server, statements):
    address = {name: server[name] for name in ("host", "port", "database", "user")}
    with closing(psycopg2.connect(**address, password=os.environ["TEST_PASSWORD"])) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        cursor.execute(statements)
        return cursor.fetchall() if cursor.description else None


def test_the_users_own_tables_are_never_touched(workspace, server):
    workspace.write_days(make_log(1))
    for schema, table in [("analytics", "analytics.dim_models"), ("other", "other_work.cells")]:
        sql(server, f"create schema {table.split('.')[0]}; create table {table} as select 'm' as model_name")
        with pytest.raises(InputError, match=f"'{table.split('.')[1]}', which classwatch did not create"):
            workspace.configure(LOGS, warehouse=server | {"schema": schema}).run()
        assert sql(server, f"select * from {table}") == [("m",)]
    assert workspace.configure(LOGS, warehouse=server | {"schema": "another"}).run()["m"].status == "done"


def test_marts_outlive_upgrades_publications_accidents_and_their_warehouse(workspace, server):
    sql(server, "create publication everything for all tables; create role reader")
    workspace.write_days(make_log(2))
    workspace.configure(LOGS, warehouse=server).run()
    # As an earlier release left them: a mart with a column less, and another record of the layout.
    sql(
        server,
        "alter table classwatch.fct_scorecard drop column accuracy; "
        "update classwatch_work.published set token = 'earlier' where model_name is null; "
        "grant select on classwatch.fct_scorecard to reader; "
        "create view mine as select period_end from classwatch.fct_scorecard where period = 'day'",
    )
    workspace.write_days(make_log([1, 2], seed=1))
    assert workspace.run()["m"].status == "done"
    assert sql(
        server, "select count(*), has_table_privilege('reader', 'classwatch.fct_scorecard', 'select') from mine"
    ) == [(3, True)]
    assert sql(server, "select count(accuracy), count(*) from classwatch.fct_scorecard") == [(9, 9)]

    sql(server, "drop table classwatch.fct_confusion")
    workspace.run()
    assert sql(server, "select sum(row_count) from classwatch.fct_confusion") == [(600,)]

    sql(server, "drop schema classwatch_work cascade")
    for lost in (f"logs/{day(0)}.parquet", "output/marts.duckdb"):
        (workspace.root / lost).unlink()
    assert "The marts in the schema classwatch have rows of" in workspace.run()["m"].message
    assert sql(server, "select sum(row_count) from classwatch.fct_confusion") == [(600,)]


def test_a_nul_costs_a_row_at_most(workspace, server):
    log = make_log(1)
    workspace.write("logs/a.csv", log.to_csv(index=False) + f"1,{day(0)},a,\0a\n")
    workspace.write("typed.parquet", log.assign(predicted_label=log.predicted_label.mask(log.index == 0, "\0a")))
    records = workspace.configure(LOGS | {"typed": {"predictions": "typed.parquet"}}, warehouse=server).run()
    assert {record.status for record in records.values()} == {"done"}
    assert list(workspace.query("from fct_volume where day is not null").rows_evaluated) == [200, 200]
    assert sql(server, "select part, reason, predicted_at from classwatch_work.rejected_rows") == [
        ("logs/a.csv", "broken line", "line 202")
    ]


def test_a_zone_that_is_also_an_abbreviation_keeps_its_summer_time(workspace, server):
    zone = "CET"
    start = pd.Timestamp("2026-07-01", tz=zone).tz_convert("UTC")
    sql(
        server,
        f"create table log as select timestamptz '{start}' + hour * interval '1 hour' as ts, 'a' as y_true, "
        "'a' as y_pred from generate_series(0, 47) as hour",
    )
    workspace.write("logs/a.parquet", pd.DataFrame({"ts": pd.date_range(start, periods=48, freq="h"), "y_pred": "a"}))
    workspace.configure(LOGS | {"table": {"predictions": {"table": "log"}}}, warehouse=server, timezone=zone).run()
    assert list(workspace.query("from fct_volume").rows_read) == [24] * 4


def test_a_refused_connection_is_a_warehouse_error(workspace, server):
    sql(server, f"create role limited login password '{os.environ['TEST_PASSWORD']}' connection limit 1")
    sql(server, "grant create on database postgres to limited")
    workspace.write_days(make_log(1))
    workspace.configure(LOGS, warehouse=server | {"user": "limited"})
    with pytest.raises(WarehouseError, match="too many connections"):
        workspace.run(run_id="retried")
    assert sql(server, "select status from classwatch_work.runs") == [("running",)]
    sql(server, "alter role limited connection limit -1")
    assert workspace.run(run_id="retried")["m"].status == "done"


def test_pgbouncer_works_in_session_mode_and_is_refused_by_name_otherwise(workspace, server):
    workspace.write_days(make_log(1))
    made = "select count(*) from pg_class where cast(cast(relnamespace as regnamespace) as text) ~ '^(public|class)'"
    for mode in ("transaction", "statement"):
        with (
            pgbouncer(server, os.environ["TEST_PASSWORD"], mode) as pooled,
            pytest.raises(InputError, match="PgBouncer"),
        ):
            workspace.configure(LOGS, warehouse=pooled).run()
        assert sql(server, made) == [(0,)]
    with pgbouncer(server, os.environ["TEST_PASSWORD"], "session") as pooled:
        assert workspace.configure(LOGS, warehouse=pooled).run()["m"].status == "done"
