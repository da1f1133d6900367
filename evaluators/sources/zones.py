"""Wall-clock time by looking up each week's offset, several times quicker than asking ICU about each row."""

from contextlib import closing
from datetime import date
from functools import cache

from evaluators.dialect import DUCKDB
from evaluators.metrics.workbench import connect

_DAY = 86_400 * 10**6
_WEEK = 7 * _DAY
_FIRST_WEEK = 1565  # since 1970: the last of 1999


def wall_clock(instant: str, zone: str) -> str:
    """DuckDB's `wall_clock` for a column. ICU is left the weeks in which the clocks change, and odd years."""
    exact = DUCKDB.wall_clock(instant, zone)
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
    offset = f"(epoch_us({DUCKDB.wall_clock(f'to_timestamp({moment} // 1000000)', zone)}) - {moment}) // 1000000"
    with closing(connect()) as connection:
        ((offsets,),) = connection.execute(
            "select cast(list(steady order by week) as varchar) from ("
            f"select week, case when min({offset}) = max({offset}) then min({offset}) end as steady "
            f"from range({_FIRST_WEEK}, {last_week}) as weeks (week), range(8) as days (day) group by week)"
        ).fetchall()
    return str(offsets)
