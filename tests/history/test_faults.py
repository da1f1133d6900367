"""A fault stays as small as it is, and removing its cause is enough."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from tests.history.stories import Stories, on, rows_of
from tests.support import make_log

story = Stories()


@story
def a_day_of_errors_alerts_and_later_days_are_scored(m):
    days = m.write_days(range(5), rows=200)
    days[5] = rows_of(5, 200).assign(predicted_label="ERROR")
    m.write("logs/5.csv", days[5])
    yield
    assert list(m.query("dim_models").state) == ["critical"]
    days |= m.write_days([6, 7], rows=200)
    yield
    m.assert_scores(*days.values())


SPOILED = {
    "junk_truth": (lambda rows: rows.assign(true_label="junk"), "nothing in common"),
    "one_null": (lambda rows: rows.assign(true_label=rows.true_label.mask(rows.index == 7, "null")), "null_values"),
    "ids": (lambda rows: rows.assign(predicted_label=rows.predicted_label.map(ord)), "label_map"),
    "probabilities": (lambda rows: rows.assign(predicted_label=np.linspace(0.01, 0.99, len(rows))), "probabilities"),
    "lists": (lambda rows: rows.assign(predicted_label='["a", "b"]'), "look like lists"),
    "free_text": (lambda rows: pd.concat([rows] * 11, ignore_index=True).assign(region=range(1100)), "1,100 different"),
}


def spoiling(spoil, cause):
    def tale(m):
        m.settings["segments"] = ["region"]
        days = m.write_days([1, 2], region=["eu"])
        m.write("logs/0.csv", spoil(rows_of(0, region=["eu"])))
        yield
        m.assert_scores(*days.values(), status="quarantined")
        assert m.record.message.startswith(f"{on(0)} is quarantined")
        assert cause in m.finding("quarantine")
        m.write("logs/1.csv", spoil(days[1]))
        days |= m.write_days([3], region=["eu"])
        yield
        m.assert_scores(*days.values(), status="quarantined")
        assert m.volume("status") == ["quarantined", "quarantined", "live", "live"]
        m.delete("logs/0.csv", "logs/1.csv")
        yield
        m.assert_scores(*days.values())
        assert (m.volume("status"), m.volume("rows_evaluated")) == (["frozen", "live", "live"], [100] * 3)

    return tale


for name, (spoil, cause) in SPOILED.items():
    story(spoiling(spoil, cause)).__name__ = f"a_day_of_{name}_is_held_back_alone"


@story
def a_setting_releases_the_day_that_asked_for_it(m):
    days = m.write_days(range(3))
    m.write("logs/0.csv", SPOILED["one_null"][0](days[0]))
    m.write("logs/1.csv", SPOILED["ids"][0](days[1]))
    yield
    m.settings |= {"null_values": ["null"], "label_map": {ord(label): label for label in "abcd"}}
    yield
    m.assert_scores(days[0].drop(7), days[1], days[2])
    del m.settings["label_map"]
    yield
    assert (m.record.status, "label_map" in m.record.message) == ("blocked", True)


@story
def a_first_file_of_probabilities_is_forgotten_once_deleted(m):
    m.use_labels()
    m.write("logs/0.csv", SPOILED["probabilities"][0](make_log([0], 100)))
    yield
    assert (m.record.status, "probabilities" in m.record.message) == ("blocked", True)
    m.delete("logs/0.csv")
    m.write("logs/1.csv", rows := make_log([1], 100))
    yield
    m.assert_scores(rows)
    assert m.volume("status") == ["live"]


@story
def junk_labels_hold_back_their_day_even_after_its_log_has_expired(m):
    m.use_labels()
    days = [make_log([number], 100) for number in range(2)]
    for number, rows in enumerate(days):
        m.write(f"logs/{number}.csv", rows.drop(columns="true_label"))
    m.write("labels/0.csv", days[0][["prediction_id"]].assign(true_label="junk"))
    m.write("labels/1.csv", days[1][["prediction_id", "true_label"]].to_csv(index=False) + "12345")
    m.write("labels/2.parquet", b"")
    yield
    m.assert_scores(days[1], status="quarantined")
    assert "labels/2.parquet" in m.finding("unreadable_labels")
    assert "labels/1.csv, line 102" in m.finding("broken_labels")
    m.delete("logs/0.csv", "labels/2.parquet")
    yield
    m.write("labels/0.csv", days[0][["prediction_id", "true_label"]])
    yield
    m.assert_scores(*days)
    assert not m.finding("unreadable_labels")


@story
def an_unreadable_set_of_labels_holds_back_its_day(m):
    m.settings["task"] = "multilabel"
    m.write_days(range(2))
    m.write("logs/2.csv", rows_of(2).assign(true_label="a,b"))
    yield
    assert m.volume("status") == ["live", "live", "quarantined"]
    assert "label_separator" in m.record.message


def torn_pages(m, file):
    """A Parquet file whose footer is sound."""
    content = bytearray(m.write(file, make_log([9], 100)).read_bytes())
    start = pq.read_metadata(m.folder / file).row_group(0).column(3).dictionary_page_offset
    content[start : start + 40] = b"\xff" * 40
    return bytes(content)


def damaging(has_ledger):
    def tale(m):
        if has_ledger:
            m.use_labels()
        days = {number: make_log([number], 100) for number in range(3)}
        for number in (0, 1):
            m.write(f"logs/{number}.parquet", days[number])
        yield
        damaged = {
            "1.parquet": b"",
            "pages.parquet": torn_pages(m, "logs/pages.parquet"),
            "columns.csv": "a,b\n1,2\n",
            "ragged.csv": make_log([9], 100).assign(true_label="a, b").to_csv(index=False).replace('"', ""),
            "bytes.csv": b"\xff\xfe\xfa",
            "zip.csv.gz": b"not zipped",
        }
        for file, content in damaged.items():
            m.write(f"logs/{file}", content)
        m.write("logs/2.parquet", days[2])
        yield
        m.assert_scores(*days.values(), status="quarantined")
        assert "and 3 more" in m.finding("unreadable_files")
        yield
        m.assert_scores(*days.values())
        assert "logs/1.parquet" in m.finding("unreadable_files")
        m.delete(*(f"logs/{file}" for file in damaged))
        m.write("logs/1.parquet", days[1][10:])
        yield
        m.assert_scores(days[0], days[1][10:], days[2])
        assert not m.finding("unreadable_files")

    return tale


story(damaging(False)).__name__ = "bad_files_are_set_aside"
story(damaging(True)).__name__ = "bad_files_are_set_aside_from_a_ledger"


@story
def a_broken_line_is_one_rejected_row(m):
    m.settings["review_columns"] = ["predicted_at"]
    days = [rows_of(number) for number in range(4)]
    m.write("logs/cut.csv", pd.concat(days[:2]).to_csv(index=False) + f'{on(1)} 23:59:59,"a')
    m.write("logs/nul.csv", days[2].to_csv(index=False) + f"{on(2)} 23:59:59,a,a\0\n")
    m.write("logs/cut.jsonl", days[3].to_json(orient="records", lines=True, date_format="iso") + '{"predicted_at": "20')
    yield
    m.assert_scores(*days)
    assert m.finding("unusable_times") == "Rejected: broken line (3)."
    days[1] = days[1][1:]
    m.write("logs/cut.csv", pd.concat(days[:2]))
    yield
    m.assert_scores(*days)
    assert m.finding("unusable_times") == "Rejected: broken line (2)."


@story
def a_time_that_python_cannot_hold_is_rejected(m):
    days = m.write_days([0])
    for number, (year, zone) in enumerate([(58_000, None), (58_000, "UTC"), (-58_000, None)], start=1):
        days[number] = rows_of(number)
        times = [*days[number].predicted_at.astype("datetime64[ms]").astype("int64"), (year - 1970) * 31_556_952_000]
        labels = {side: [*days[number][side], "a"] for side in ("true_label", "predicted_label")}
        table = pa.table({"predicted_at": pa.array(times, pa.timestamp("ms", zone)), **labels})
        pq.write_table(table, m.folder / f"logs/{number}.parquet")
    yield
    m.assert_scores(*days.values())
    assert m.finding("unusable_times") == "Rejected: time before 2000 (1), time in the future (2)."


test_story = story.as_test()
