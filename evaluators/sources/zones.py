"""Between instants and a time zone's days, without asking the engine about each row."""

from contextlib import closing
from datetime import date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from evaluators.sql.dialect import DUCKDB, Dialect
from evaluators.sql.workbench import connect

_DAY = 86_400 * 10**6
_WEEK = 7 * _DAY
_FIRST_WEEK = 1565  # since 1970: the last of 1999
_SLACK = 2 * 3600  # the engine's rules for a zone may be older or newer than Python's


def bounds(first: date, last: date, zone: str | None, dialect: Dialect) -> tuple[str, str]:
    """SQL for two times that enclose these days: instants in a zone, and wall-clock times with none."""
    start, end = (datetime.combine(day, time()) for day in (first, last + timedelta(1)))
    if zone is None:
        return dialect.literal(start), dialect.literal(end)
    # A midnight that the clocks skip or repeat can be read in two ways.
    readings = [int(at.replace(tzinfo=ZoneInfo(zone), fold=fold).timestamp()) for at in (start, end) for fold in (0, 1)]
    return dialect.macros.from_epoch(str(min(readings) - _SLACK)), dialect.macros.from_epoch(
        str(max(readings) + _SLACK)
    )


def wall_clock(instant: str, zone: str) -> str:
    """DuckDB's `wall_clock`, by each week's offset. ICU, which is slow, is left the weeks in which it changes."""
    exact = DUCKDB.macros.wall_clock(instant, zone)
    if zone == "UTC":
        return exact
    week = f"greatest(epoch_us({instant}) // {_WEEK} - {_FIRST_WEEK - 1}, 0)"
    offset = f"cast('{_weekly_offsets(zone)}' as bigint[])[{week}]"
    return f"coalesce(try(make_timestamp(epoch_us({instant}) + {offset} * 1000000)), {exact})"


@cache
def _weekly_offsets(zone: str) -> str:
    """In seconds, as the text of a list, which is quicker to parse than so many numbers."""
    last_week = (date.today() - date(1970, 1, 1)).days // 7 + 1
    moment = f"(week * {_WEEK} + day * {_DAY})"
    offset = f"(epoch_us({DUCKDB.macros.wall_clock(f'to_timestamp({moment} // 1000000)', zone)}) - {moment}) // 1000000"
    with closing(connect()) as connection:
        ((offsets,),) = connection.execute(
            "select cast(list(steady order by week) as varchar) from ("
            f"select week, case when min({offset}) = max({offset}) then min({offset}) end as steady "
            f"from range({_FIRST_WEEK}, {last_week}) as weeks (week), range(8) as days (day) group by week)"
        ).fetchall()
    return str(offsets)


@cache
def days_with_a_repeated_hour(zone: str) -> list[date]:
    """The days since 2000 on which the zone's clocks went back."""
    clocks = ZoneInfo(zone)
    starts = (datetime(2000, 1, 1, tzinfo=clocks) + timedelta(day) for day in range(366 * (date.today().year - 1998)))
    return [
        start.date()
        for start in starts
        if start.replace(hour=23, minute=59, fold=1).timestamp() - start.timestamp() > 86_400
    ]
