"""Each shortcut in reading a log gives what the long way gives."""

from contextlib import closing
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluators.config.project import Model
from evaluators.sources import log as logs
from evaluators.sources import parts, zones
from evaluators.sources.files import FileReader
from evaluators.sources.formats import find_files
from evaluators.sources.source import FileSource
from evaluators.sql.workbench import connect
from evaluators.warehouse.engines.repeat_screen import has_repeats

ZONES = ["UTC", "America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu", "America/Santiago", "Pacific/Apia"]
NOON = np.datetime64("2026-03-08T12:00", "ns")
HOUR = np.timedelta64(1, "h")
FILES = {
    "day": [NOON + HOUR, NOON, NOON + 2 * HOUR],
    "last_moment": [NOON, np.datetime64("2026-03-08T23:59:59.999999999")],
    "two_days": [NOON, NOON + 24 * HOUR, NOON],
    "missing_time": [NOON, None, NOON],
    "placeholder": [np.datetime64(0, "ns")] * 2,
    "future": [NOON + 24_000 * HOUR] * 2,
    "empty": [],
}


def open_log(folder, zone):
    model = Model(predictions="logs")
    reader = FileReader(connect(), find_files("logs", folder), model, set(), folder)
    return logs.Log(FileSource("logs", reader), model, zone, datetime(2027, 1, 1))


def write(folder, name, times, **options):
    (folder / "logs").mkdir(exist_ok=True)
    rows = pa.table({"ts": times, "y_pred": pa.array(["a"] * len(times), pa.string())})
    pq.write_table(rows, folder / "logs" / f"{name}.parquet", row_group_size=2, **options)


def survey(folder, zone):
    log = open_log(folder, zone)
    return {replace(day, checksum="") for day in parts.survey_parts(log, log.source.signatures())}


@pytest.mark.parametrize("zone", ZONES[:3])
@pytest.mark.parametrize(
    "kind", [pa.timestamp("ns"), pa.timestamp("ns", "UTC"), pa.timestamp("ms", "UTC"), pa.date32()]
)
def test_footers_give_the_survey_of_a_scan(tmp_path, monkeypatch, zone, kind):
    for name, times in FILES.items():
        column = pa.array(times, pa.timestamp("ns")).cast(kind, safe=False)
        write(tmp_path, name, column)
        write(tmp_path, f"{name}_unrecorded", column, write_statistics=False)
        write(tmp_path, f"{name}_int96", column, use_deprecated_int96_timestamps=True)
    by_footer, scan = survey(tmp_path, zone), parts._scan

    scanned = set()

    def noting(self, table, *arguments, **options):
        scanned.update(table.parts.values())
        return scan(self, table, *arguments, **options)

    monkeypatch.setattr(parts, "_scan", noting)
    survey(tmp_path, "UTC")
    assert "logs/day.parquet" not in scanned
    monkeypatch.setattr(parts, "time_spans", lambda *_: [])
    assert by_footer == survey(tmp_path, zone)


@pytest.mark.parametrize("offset", [None, "UTC"])
def test_a_days_last_nanosecond_stays_on_it(tmp_path, offset):
    times = pa.array([*FILES["last_moment"], None], pa.timestamp("ns")).cast(pa.timestamp("ns", offset))
    write(tmp_path, "all", times)
    assert {(day.day, day.row_count) for day in survey(tmp_path, "UTC")} == {(date(2026, 3, 8), 2), (None, 1)}


@pytest.mark.parametrize("zone", ZONES)
def test_weekly_offsets_give_zoneinfos_wall_clock(zone):
    seconds = np.random.default_rng(0).integers(900_000_000, 1_780_000_000, 20_000)
    with closing(connect()) as connection:
        connection.register("moments", pa.table({"moment": pa.array(seconds, pa.timestamp("s", "UTC"))}))
        found = connection.sql(f"select {zones.wall_clock('moment', zone)} from moments").fetchall()
    expected = [datetime.fromtimestamp(second, ZoneInfo(zone)).replace(tzinfo=None) for second in seconds.tolist()]
    assert [time for (time,) in found] == expected


@pytest.mark.parametrize("zone", ZONES)
@pytest.mark.parametrize("unit", ["us", "ns"])
@pytest.mark.parametrize("start", [datetime(2026, 3, 6), datetime(2026, 4, 3), datetime(2011, 12, 28)])
def test_a_bound_on_the_stored_time_loses_no_row_of_a_day(tmp_path, zone, unit, start):
    times = [start.replace(tzinfo=UTC) + timedelta(minutes=15 * step) for step in range(500)]
    write(tmp_path, "all", pa.array(times, pa.timestamp(unit, "UTC")))
    log = open_log(tmp_path, zone)
    (table,) = log.tables(log.source.signatures())
    days = [time.astimezone(ZoneInfo(zone)).date() for time in times]
    for day in set(days):
        found = table.run(f"select count(*) as size from {table.sql} where {log.on_days(table, [day])}")
        assert found == [{"size": days.count(day)}]


@given(st.lists(st.integers(-40, 40), max_size=12), st.sampled_from([1, 2**57]), st.integers(-(2**60), 2**60))
def test_repeats_are_found_among_dense_and_scattered_integers(numbers, step, start):
    keys = np.array([start + step * number for number in numbers], np.int64)
    assert has_repeats(keys) == (len(set(numbers)) < len(numbers))
    assert not has_repeats(np.unique(keys)[::-1])
    assert has_repeats(np.append(keys, keys[:1])) == bool(numbers)
