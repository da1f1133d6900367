"""What real writers do to logs and labels, and what each day's counts must then be."""

import pandas as pd

from tests.history.stories import Stories, dated, on, rows_of
from tests.support import make_log

story = Stories()


@story
def days_rewritten_under_new_names_follow_the_source(m):
    days = {number: rows_of(number) for number in range(3)}
    for number, rows in days.items():
        m.write(f"logs/{number}/part-aaa.csv", rows)
    yield
    m.delete("logs")
    for number in (0, 1):
        m.write(f"logs/{number}/part-bbb.csv", days[number][20:])
    yield  # the job has deleted the last day, and not yet written it
    m.assert_scores(days[0][20:], days[1][20:], days[2])
    m.write("logs/2/part-bbb.csv", days[2][20:])
    yield
    m.assert_scores(*(rows[20:] for rows in days.values()))
    assert m.volume("status") == ["live"] * 3


@story
def a_conversion_counts_once(m):
    days = {0: rows_of(0), 1: rows_of(1, 6), 2: rows_of(2, labels="ab"), 3: rows_of(3, 30_000), 4: rows_of(4)}
    written = days | {2: dated(days[2]), 4: days[4].assign(true_label=None)}
    for number, rows in written.items():
        m.write(f"logs/{number}.csv", rows)
    yield
    for number, rows in (written | {4: days[4]}).items():  # the last day's labels have come meanwhile
        m.write(f"logs/{number}.parquet", rows)
    yield
    m.assert_scores(*days.values())
    assert "'a_conversion_counts_once/logs/0.csv'" in m.finding("copied_files")
    m.delete(*(f"logs/{number}.csv" for number in days))
    yield
    m.assert_scores(*days.values())
    assert m.volume("status") == ["live"] * 5
    assert not m.finding("copied_files")


@story
def a_compaction_under_way_counts_once(m):
    days = [make_log([0], 120), rows_of(1, 120), rows_of(2, 120)]
    for number, rows in enumerate(days):
        for part in range(4):
            m.write(f"logs/{number}-{part}.parquet", rows[part::4])
    yield
    m.write("logs/compacted.parquet", pd.concat(days[1:]))
    m.write("logs/0-first-half.parquet", days[0][:60])
    m.delete("logs/1-0.parquet")
    yield
    m.assert_scores(*days)
    assert m.volume("rows_read") == [120] * 3
    m.write("logs/0-second-half.parquet", days[0][60:])
    m.delete(*(path for path in m.folder.glob("logs/?-?.parquet")))
    yield
    m.assert_scores(*days)
    assert m.volume("status") == ["live"] * 3


@story
def files_that_are_alike_by_chance_all_count(m):
    minutes = pd.DataFrame({"predicted_at": pd.date_range(on(0), periods=500, freq="min")})
    sensors = [minutes.assign(true_label="ok", predicted_label="ok")] * 3
    batches = [rows_of(1, 4, labels="ab", accuracy=1)] * 2
    busy = [rows_of(2, size, seed=size) for size in (20_000, 20_001, 40)]
    busy = [rows.assign(predicted_at=rows.predicted_at.dt.floor("10min")) for rows in busy]
    for number, rows in enumerate([*sensors, *map(dated, batches), *busy]):
        m.write(f"logs/{number}.parquet", rows)
    yield
    m.assert_scores(*sensors, *batches, *busy)


@story
def days_deleted_from_the_middle_are_kept(m):
    days = m.write_days(range(8))
    yield
    m.delete("logs/1.csv", "logs/2.csv", "logs/3.csv")
    m.write("logs/5.csv", days[5][:0])
    yield
    m.assert_scores(*days.values())
    assert m.volume("status") == ["live", "frozen", "frozen", "frozen", "live", "frozen", "live", "live"]
    assert f"classwatch forget {m.name} --from {on(1)} --through {on(1)} --yes" in m.finding("missing_days")


@story
def retention_by_region_keeps_whole_days(m):
    days = [rows_of(number) for number in range(3)]
    for number, rows in enumerate(days):
        m.write(f"logs/eu/{number}.parquet", rows[::3])
        m.write(f"logs/us/{number}.parquet", rows.drop(rows.index[::3]))
    yield
    m.delete("logs/eu/0.parquet", "logs/eu/1.parquet")
    yield
    m.assert_scores(*days)
    assert not m.finding("missing_days")
    # What is left is compacted, loses a row, and gains a late one. None of that stands in for what has expired.
    m.delete("logs/us/0.parquet")
    m.write("logs/us/0-compacted.parquet", days[0].drop(days[0].index[::3])[1:])
    m.write("logs/us/late.csv", rows_of(1, 1, seed=1))
    yield
    m.assert_scores(*days)


@story
def a_large_loss_asks_first(m):
    days = m.write_days(range(3))
    yield
    m.write("logs/0.csv", days[0][:49])
    m.write("logs/1.csv", days[1][:50])
    yield
    m.assert_scores(days[0], days[1][:50], days[2], status="quarantined")
    assert (
        f"49 of its 100 rows, and keeps its last good scores. Mend the log, or add accept_days: [{on(0)}]"
        in m.record.message
    )
    yield
    assert (m.record.status, m.volume("status")) == ("done", ["quarantined", "live", "live"])
    m.settings["accept_days"] = [on(0)]
    yield
    m.assert_scores(days[0][:49], days[1][:50], days[2])


def rolling(write, shape):
    def tale(m):
        days = [rows_of(number) for number in range(5)]
        stray = rows_of(-3, 2)
        write(m, shape(pd.concat([stray, *days[:4]])), 1)
        yield
        write(m, shape(pd.concat([stray, days[1][70:], days[2][1:], *days[3:]])), 2)
        yield
        m.assert_scores(stray, *days[:2], days[2][1:], *days[3:])
        assert m.volume("status") == ["live", "frozen", "frozen", "live", "live", "live"]
        # The earliest day follows too, once it has not only shrunk.
        days[2] = days[2][20:].assign(true_label=days[2].predicted_label)
        write(m, shape(pd.concat(days[2:])), 3)
        yield
        m.assert_scores(stray, *days)

    return tale


for place, write in {
    "file": lambda m, rows, _: m.write("logs/all.csv", rows),
    "export": lambda m, rows, night: (night > 1 and m.delete("logs"), m.write(f"logs/{night}.parquet", rows)),
    "table": lambda m, rows, _: m.write_table(rows),
}.items():
    for kind, shape in {"times": lambda rows: rows, "dates": dated}.items():
        story(rolling(write, shape)).__name__ = f"a_rolling_{place}_with_{kind}_keeps_its_earliest_day"


@story
def an_erasure_on_every_day_of_a_table_reaches_all_but_the_earliest(m):
    days = [rows_of(number) for number in range(4)]
    m.write_table(pd.concat(days))
    yield
    m.write_table(pd.concat([rows[5:] for rows in days]))
    yield
    m.assert_scores(days[0], *(rows[5:] for rows in days[1:]))


@story
def a_file_that_holds_only_the_latest_day_keeps_the_others(m):
    for number in range(3):
        m.write("logs/latest.csv", pd.concat([rows_of(number), rows_of(number + 1)[:3]]))
        yield
    m.assert_scores(*map(rows_of, range(3)), rows_of(3)[:3])


@story
def mended_clocks_leave_no_day_behind(m):
    days = m.write_days(range(3))
    wrong = (
        days[2]
        .predicted_at.mask(days[2].index < 2, pd.Timestamp(on(-20)))
        .mask(days[2].index == 2, pd.Timestamp(on(0)))
    )
    m.write("logs/2.csv", days[2].assign(predicted_at=wrong))
    yield
    assert m.volume("rows_read") == [2, 101, 100, 97]
    m.write("logs/2.csv", days[2])
    yield
    m.assert_scores(*days.values())
    assert m.volume("status") == ["live"] * 3


@story
def a_quiet_day_that_rolls_off_a_short_file_is_kept(m):
    days = [rows_of(0, 3), rows_of(1), rows_of(2, 3), rows_of(3)]
    for held in (days[:2], days[1:3], days[2:], days[3:]):
        m.write("logs/recent.csv", pd.concat(held))
        yield
    m.assert_scores(*days)


@story
def a_narrower_filter_is_no_loss(m):
    days = m.write_days(range(3), region=["eu", "us", "apac"])
    yield
    m.delete("logs/0.csv")
    m.settings["filter"] = {"region": "eu"}
    yield
    m.assert_scores(days[0], *(days[number].query("region == 'eu'") for number in (1, 2)))


def unlabeled_days(m, count=3):
    m.use_labels()
    days = [make_log([number], 100) for number in range(count)]
    for number, rows in enumerate(days):
        m.write(f"logs/{number}.csv", rows.drop(columns="true_label"))
    return days


def labels_of(*frames, **columns):
    return pd.concat(frames)[["prediction_id", "true_label"]].assign(**columns)


@story
def labels_that_are_deleted_with_their_days_stay(m):
    days = unlabeled_days(m, 5)
    labels = labels_of(*days, labeled_at=[on(number // 100 + number % 7) for number in range(500)])
    m.write("labels/all.csv", labels)
    yield
    m.delete("logs/0.csv", "logs/1.csv", "logs/2.csv")
    m.write("labels/all.csv", labels[300:])
    yield
    m.assert_scores(*days)


@story
def label_batches_that_overwrite_each_other_add_up(m):
    days = unlabeled_days(m)
    m.write("labels/archive.csv", labels_of(days[0][:10], true_label="d", labeled_at=on(0)))
    for number, rows in enumerate(days):
        m.write(
            "labels/batch.csv",
            labels_of(rows, labeled_at=[on(0 if number == 2 else number + 1), *[on(number + 1)] * 99]),
        )
        yield
    m.assert_scores(*days)


@story
def a_file_that_is_there_beats_one_that_is_gone(m):
    days = unlabeled_days(m, 2)
    m.write("labels/v1.csv", labels_of(days[0], true_label="a"))
    m.write("labels/v2.csv", labels_of(days[1], true_label="a"))
    yield
    m.delete("labels/v1.csv")
    m.write("labels/v2.csv", labels_of(days[1][:0]))
    m.write("labels/corrected.csv", labels_of(*days))
    yield
    m.assert_scores(*days)
    m.delete("labels")
    m.write("logs/0.csv", days[0][1:].drop(columns="true_label"))
    yield
    m.assert_scores(days[0][1:], days[1])


@story
def a_blank_in_the_file_that_gave_a_label_takes_it_back(m):
    (rows,) = unlabeled_days(m, 1)
    m.write("labels/labels.csv", labels_of(rows))
    yield
    m.write("labels/labels.csv", labels_of(rows, true_label=rows.true_label.mask(rows.index >= 50)))
    m.write("labels/waiting.csv", labels_of(rows, true_label=None))
    yield
    m.assert_scores(rows[:50])


@story
def a_log_that_comes_back_finds_its_labels(m):
    days = unlabeled_days(m)
    m.settings["ledger_days"] = 1
    m.write("labels/0.csv", labels_of(*days))
    yield
    m.delete("logs/0.csv", "labels")
    yield
    assert m.volume("status") == ["frozen", "live", "live"]
    assert "match no prediction" not in m.finding("late_labels")
    m.write("logs/restored.parquet", days[0][1:].drop(columns="true_label"))
    yield
    m.assert_scores(days[0][1:], *days[1:])


def redacting(write):
    def tale(m):
        rows = make_log(2, 40, accuracy=0.5).assign(text=f"{m.name}@example.com")
        rows["prediction_id"] = m.name + "-" + rows.prediction_id.astype(str)
        m.settings["review_columns"] = ["text"]
        write(m, rows)
        yield
        assert f"{m.name}@example.com" in m.shown_text()
        write(m, rows.assign(text="redacted"))
        yield
        assert f"{m.name}@example.com" not in m.shown_text()
        assert "redacted" in set(m.query("fct_review_queue").details.str[10:-2])
        write(m, make_log([2], 40, accuracy=0.2).assign(text="new"))
        yield
        assert f"{m.name}-" not in m.shown_text()
        m.settings["segments"] = ["absent"]
        yield
        assert (m.record.status, set(m.query("fct_review_queue").details)) == ("blocked", {"{}"})
        assert set(m.query("fct_class_examples").details) == {"{}"}

    return tale


def with_a_ledger(m, rows):
    m.use_labels()
    m.write("logs/all.csv", rows)


story(redacting(lambda m, rows: m.write("logs/all.csv", rows))).__name__ = "text_redacted_in_a_file_is_gone"
story(redacting(lambda m, rows: m.write_table(rows))).__name__ = "text_redacted_in_a_table_is_gone"
story(redacting(with_a_ledger)).__name__ = "text_redacted_beside_a_ledger_is_gone"


test_story = story.as_test()
