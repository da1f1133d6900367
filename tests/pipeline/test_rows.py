"""The row rules: repeats, late labels, rejections, quarantine and time zones."""

from datetime import UTC, date, datetime, timedelta

import duckdb
import pandas as pd
import pytest

from tests.support import POOLED, day, make_log

VOLUME = "select day, rows_read, rows_evaluated, rows_unlabeled, rows_duplicate, rows_rejected from fct_volume"


def table(workspace, sql):
    return [
        tuple(None if pd.isna(value) else value for value in row)
        for row in workspace.query(f"{sql} order by all").values
    ]


def test_every_row_is_accounted_for(workspace):
    log = """id,version,ts,y_true,y_pred,sample_weight
        1,v1,2026-03-01 01:00,a,b,1
        1.0,v1,2026-03-01 02:00,a,a,1
        1,v2,2026-03-01 02:00,a,a,1
        1,v1,2026-03-02 02:00,b,b,1
        ,v1,2026-03-01 03:00,b,,1
        ,v1,2026-03-01 03:00,b,,1
        2,v1,2026-03-01 04:00,,a,1
        3,v1,2026-03-01 05:00,a,a,-1
        4,v1,2026-03-01 05:00,a,a,
        5,v1,2026-03-01 05:00,a,a,inf
        6,v1,soon,a,a,1
        7,v1,1970-01-01,a,a,1
        8,v1,2999-01-01,a,a,1
        9,v1,2026-03-01T20:00Z,,b,1
        10,v1,2026-03-03 09:00,,b,1"""
    workspace.write("logs/all.csv", log)
    workspace.write("train.csv", "label,count\na,1\nb,1\n")
    models = {"m": {"predictions": "logs", "reference": "train.csv"}}
    assert workspace.configure(models, timezone="Australia/Sydney").run()["m"].status == "done"
    assert table(workspace, VOLUME) == [
        (day(0), 9, 4, 1, 1, 3),
        (day(1), 2, 1, 1, 0, 0),
        (day(2), 1, 0, 1, 0, 0),
        (None, 3, 0, 0, 0, 3),
    ]
    cells = (
        f"select true_label, predicted_label, row_count from fct_confusion where {POOLED} and period_end = '{day(0)}'"
    )
    assert table(workspace, cells) == [("a", "a", 2), ("b", None, 2)]
    unlabeled = f"where {POOLED} and period = 'day' and period_end = '{day(2)}'"
    assert table(workspace, f"select average from fct_metric_averages {unlabeled}") == []
    assert table(workspace, f"select side, total_variation from fct_distribution_drift {unlabeled}") == [
        ("predicted", 0.5)
    ]
    with duckdb.connect(workspace.root / "warehouse.duckdb") as warehouse:
        reasons = warehouse.sql("select prediction_id, reason from classwatch_work.rejected_rows order by 1").fetchall()
    assert dict(reasons) == {
        "3": "negative weight",
        "4": "missing weight",
        "5": "weight is not a finite number",
        "6": "unreadable time",
        "7": "time before 2000",
        "8": "time in the future",
    }


def test_late_labels_land_once_on_the_right_prediction(workspace):
    rows = ["1,v1,{0},x,a", "1,v2,{0},x,a", "2,v1,{0},,a", "2,v1,{1},,a", "3,v1,{0},,a", "3,v1,{1},,a"]
    log = "\n".join(["id,version,date,y_true,y_pred", *rows])
    workspace.write("logs/a.csv", log.format(day(0), day(60)))
    workspace.write(
        "labels/1.csv",
        f"id,label,labeled_at,predicted_at\n1.0,b,{day(5)},\n2,b,{day(5)},\n3,b,{day(61)},{day(60)}\n99,b,,\n",
    )
    workspace.write("train.csv", "label,count\na,1\nb,1\n")
    workspace.configure(labels="labels/*.csv", reference="train.csv").run()
    cells = f"select period_end, true_label, row_count from fct_confusion where {POOLED}"
    assert table(workspace, cells) == [(day(0), "b", 2), (day(60), "b", 1)]
    message = workspace.value("select message from fct_data_quality where check_name = 'late_labels'")
    assert "1 labels are withheld" in message
    assert "1 labels match no prediction" in message

    workspace.write("labels/0.csv", f"id,label,labeled_at\n1,a,{day(60)}\n1,c,{day(4)}\n")
    record = workspace.run()["m"]
    assert (record.days_read, record.days_restated) == (1, 28)
    assert table(workspace, cells) == [(day(0), "a", 2), (day(60), "b", 1)]
    assert workspace.run()["m"].days_restated == 0

    # The stray label finds its prediction, and an id that had landed comes to recur.
    workspace.write("logs/b.csv", f"id,version,date,y_true,y_pred\n99,v1,{day(61)},,a\n1,v1,{day(61)},,a")
    workspace.run()
    message = workspace.value("select message from fct_data_quality where check_name = 'late_labels'")
    assert message.startswith("4 labels are withheld")
    assert "match no prediction" not in message


def test_a_bad_day_is_quarantined_until_it_is_mended_or_accepted(workspace):
    log = make_log(3, sample_weight=[1.0])
    workspace.write_days(log)
    workspace.configure().run()
    good = workspace.marts()["fct_confusion"]

    first, fourth = log[:200], make_log([3], sample_weight=[1.0])
    workspace.write_days(
        pd.concat([first, first[:25].assign(predicted_label="z"), fourth.assign(sample_weight=[-1] * 20 + [1] * 180)])
    )
    record = workspace.run()["m"]
    assert record.status == "quarantined"
    assert "25 reuse an id for a different prediction" in record.message
    assert workspace.marts()["fct_confusion"].equals(good)
    assert table(workspace, "select day from fct_data_quality where severity = 'critical' and not passed") == [
        (day(0),),
        (day(3),),
    ]

    workspace.write_days(make_log([4], sample_weight=[1.0]))
    assert workspace.run()["m"].status == "done"
    workspace.write_days(first)
    workspace.configure(accept_days=[str(day(3))]).run()
    assert table(workspace, "select status, rows_evaluated from fct_volume") == [("live", 180)] + [("live", 200)] * 4


@pytest.mark.full
def test_a_row_from_the_future_counts_once_its_time_has_come(workspace, monkeypatch):
    now = datetime.now(UTC).replace(tzinfo=None)
    times = [now - timedelta(2), now + timedelta(1)]
    workspace.write("logs/a.parquet", pd.DataFrame({"ts": times, "y_true": "a", "y_pred": "a"}))
    workspace.configure().run()
    assert workspace.value("select rows_rejected from fct_volume where day is null") == 1

    class Later(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(2)

    monkeypatch.setattr("evaluators.state.run.datetime", Later)
    workspace.run()
    assert table(workspace, "select day, rows_evaluated from fct_volume") == [
        (date(*t.timetuple()[:3]), 1) for t in times
    ]


def test_integer_ids_in_day_files_repeat_only_within_a_version(workspace, monkeypatch):
    monkeypatch.setattr("evaluators.ingest.repeats.BATCH_ROWS", 1)
    distinct, shared, repeated = (make_log([number], model_version=["v1"]) for number in range(3))
    repeated["prediction_id"] = repeated["prediction_id"].astype("Int64").mask(repeated.index >= 190)
    workspace.write_days(distinct)
    workspace.write_days(pd.concat([shared, shared.assign(model_version="v2")]))
    workspace.write_days(pd.concat([repeated, repeated[:3].assign(model_version=" v1")]))
    workspace.configure().run()
    assert table(workspace, "select rows_read, rows_duplicate from fct_volume") == [(200, 0), (203, 3), (400, 0)]


def test_the_later_of_two_times_counts_in_the_hour_that_repeats(workspace):
    times = pd.to_datetime(["2026-10-25T00:50Z", "2026-10-25T01:10Z"])
    log = pd.DataFrame({"id": 1, "ts": times, "y_true": "a", "y_pred": ["early", "late"]})
    workspace.write("typed.parquet", log)
    workspace.write("text.csv", log)
    workspace.write("epoch.jsonl", log.assign(ts=[time.timestamp() for time in times]))
    workspace.write("labels/a.csv", pd.DataFrame({"id": 1, "labeled_at": times[::-1], "label": ["late", "early"]}))
    models = {name: {"predictions": name} for name in ("typed.parquet", "text.csv", "epoch.jsonl")}
    models["ledger"] = {"predictions": "text.csv", "labels": "labels"}
    workspace.configure(models, timezone="Europe/Paris").run()
    found = table(workspace, "select true_label, predicted_label from fct_confusion")
    assert found == [("a", "late")] * 3 + [("late", "late")]
