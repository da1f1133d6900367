"""Data checks fail on the days that they are about, and on no others."""

import pandas as pd

from tests.history.stories import Stories, rows_of
from tests.support import day

story = Stories()


def failed(m, check):
    return list(m.query("fct_data_quality", f"and check_name = '{check}' and not passed order by day").day)


@story
def volume(m):
    m.write_days(range(8), rows=200)
    m.write_days([5], rows=20)
    m.write_days([6], rows=900)
    yield
    assert failed(m, "volume") == [day(5), day(6)]
    assert "20 rows, where about 200 are usual." in m.finding("volume")


@story
def null_predictions(m):
    for number, missing in enumerate([0, 1, 6]):
        rows = rows_of(number, 200)
        m.write(f"logs/{number}.csv", rows.assign(predicted_label=rows.predicted_label.mask(rows.index < missing)))
    yield
    assert failed(m, "null_predictions") == [day(2)]
    assert m.finding("null_predictions").startswith("3.0% of the day's rows have no prediction")


@story
def expired_rows(m):
    m.write_days(range(3), rows=200)
    yield
    m.delete("logs/0.csv")
    m.write("logs/late.csv", rows_of(0, 2, seed=1))
    yield
    assert failed(m, "expired_rows") == [day(0)]
    assert "The source's 2 rows for it are not used" in m.finding("expired_rows")


def with_reference(m, rare_hits):
    """`rare_hits` are those of a class of 20 rows in training, in validation and live. The large class never misses."""
    splits = [
        pd.DataFrame({"true_label": ["a"] * 980 + ["b"] * 20, "predicted_label": ["a"] * (1000 - hits) + ["b"] * hits})
        for hits in rare_hits
    ]
    m.write("train.csv", pd.concat([splits[0].assign(split="train"), splits[1].assign(split="validation")]))
    m.write("logs/0.csv", splits[2].assign(predicted_at=day(0)))
    m.settings["reference"] = f"{m.name}/train.csv"


@story
def overfitting(m):
    with_reference(m, [20, 10, 5])
    yield
    assert "from 1.00 (train) to 0.83 (validation) to 0.70 (live)" in m.finding("overfitting")


@story
def no_overfitting(m):
    with_reference(m, [15, 14, 15])
    yield
    assert list(m.query("fct_data_quality", "and check_name = 'overfitting'").passed) == [True]


test_story = story.as_test()
