"""Times and numbers, however they are spelled. Where two readings differ, the user decides."""

from dataclasses import replace

from evaluators.config.options import Options
from evaluators.errors import InputError
from evaluators.sources import zones
from evaluators.sources.table import Column, Table
from evaluators.sql.dialect import DUCKDB

_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
# %Y would take "26" for the year 26, so the two-digit form goes first.
_YEARS = ("%y", "%Y")
_CLEAR_DATES = [
    *(f"{day}{year}" for day in ("%d.%m.", "%d %b ", "%d %B ", "%d-%b-", "%b %d ", "%B %d ") for year in _YEARS),
    *("%a %d %b %Y", "%A %B %d %Y", "%A %d %B %Y", "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日"),
]
# Those of mail and HTTP headers, and of web servers' logs.
_WITH_OFFSETS = ("%a, %d %b %Y %H:%M:%S %z", "%d %b %Y %H:%M:%S %z", "%d/%b/%Y:%H:%M:%S %z")
_ORDERS = {"day_first": "%d/%m/", "month_first": "%m/%d/"}
_UNCLEAR_DATE = r"^ *\d{1,2}[/-]\d{1,2}[/-]\d{2}"


def local_time(table: Table, column: Column, zone: str, options: Options) -> str:
    """SQL for a column as wall-clock time in the zone: null where it is unreadable."""
    dialect = table.dialect
    # A cast would round nanoseconds, and so put a day's last moment on the next.
    if column.kind == "timestamp_ns":
        return f"try(make_timestamp(epoch_ns({column.sql}) // 1000))"
    if column.kind == "instant_ns":
        return zones.wall_clock(f"try(make_timestamptz(epoch_ns({column.sql}) // 1000))", zone)
    if column.kind == "instant":
        return (zones.wall_clock if dialect.reads_any_spelling else dialect.wall_clock)(column.sql, zone)
    if column.kind == "timestamp":
        return f"cast({column.sql} as {dialect.timestamp})"
    if column.kind in ("integer", "float"):
        return _from_number(table, dialect.as_number(column.sql, column.kind), zone)
    text = f"trim({table.text(column)})"
    if not dialect.reads_any_spelling:
        return dialect.text_as_time(text, zone)
    if options.time_format:
        parsed = f"try_strptime({text}, {DUCKDB.quote(options.time_format)})"
        has_offset = "%z" in options.time_format.lower()
        return dialect.wall_clock(parsed, zone) if has_offset else parsed
    number = _from_number(table, f"try_cast(replace({text}, ',', '.') as double)", zone)
    # Java and Go name the zone after its offset.
    bare = rf"regexp_replace({text}, '([+-][\d:]+|Z)(\[[^\]]*\]| [A-Z]{{3,5}}( m=\S+)?)$', '\1')"
    tidy = rf"regexp_replace(replace({bare}, ',', '.'), ' ([+-]\d)', '\1')"
    formats = ", ".join(map(DUCKDB.quote, _WITH_OFFSETS))
    in_words = dialect.wall_clock(f"try_strptime(regexp_replace({text}, ' (GMT|UTC?)$', ' +0000'), [{formats}])", zone)
    month_first = _month_first_parts(table, column, text, options)
    return (
        f"coalesce({dialect.text_as_time(table.text(column), zone)}, {number}, "
        f"{dialect.text_as_time(tidy, zone)}, case "
        f"when regexp_matches({text}, '^\\D*\\d+[ /][A-Za-z].* ([+-]\\d{{4}}|GMT|UTC?)$') then {in_words} "
        f"when not regexp_matches({text}, '{_UNCLEAR_DATE}') then {_parse(text, _CLEAR_DATES)} "
        f"when {dialect.among(table.part, month_first)} then {_parse_ordered(text, 'month_first')} "
        f"else {_parse_ordered(text, 'day_first')} end)"
    )


def instant(table: Table, column: Column, wall_clock: str, zone: str, options: Options) -> str:
    """SQL for the time in UTC, on the days when `wall_clock` cannot order rows. On the others it is null."""
    dialect, days = table.dialect, zones.days_with_a_repeated_hour(zone)
    if not days or column.kind.startswith("timestamp"):
        return f"cast(null as {dialect.timestamp})"
    # Only the order within a day matters, so the order of day and month does not.
    in_utc = local_time(table, column, "UTC", replace(options, date_order="day_first"))
    return f"case when {dialect.among(f'cast({wall_clock} as date)', days)} then {in_utc} end"


def _from_number(table: Table, number: str, zone: str) -> str:
    """Epoch seconds to nanoseconds, 20260301, or a spreadsheet's day number. Sizes tell them apart."""
    dialect = table.dialect
    units = " ".join(
        f"when {number} between {9e8 * per_second} and {9e10 * per_second} then {number} / {per_second}"
        for per_second in (1.0, 1e3, 1e6, 1e9)
    )
    epoch = dialect.wall_clock(dialect.from_epoch(f"case {units} end"), zone)
    if not dialect.reads_any_spelling:
        return epoch
    return (
        f"case when {number} between 20000101 and 21000101 "
        f"then try_strptime(cast(cast({number} as bigint) as varchar), '%Y%m%d') "
        f"when {number} between 2.00001e13 and 2.10001e13 "
        f"then try_strptime(cast(cast({number} as bigint) as varchar), '%Y%m%d%H%M%S') "
        f"when {number} between 36526 and 73050 "
        f"then timestamp '1899-12-30' + to_seconds(round({number} * 86400)) else {epoch} end"
    )


def _parse(text: str, dates: list[str]) -> str:
    formats = ", ".join(DUCKDB.quote(date + clock) for date in dates for clock in _CLOCKS)
    return f"try_strptime(replace(replace({text}, ', ', ' '), '\u202f', ' '), [{formats}])"


def _parse_ordered(text: str, order: str) -> str:
    return _parse(f"replace({text}, '-', '/')", [_ORDERS[order] + year for year in _YEARS])


def _month_first_parts(table: Table, column: Column, text: str, options: Options) -> list[int]:
    """A file shows its order by a date such as 25/03/2026. One that does not is refused."""
    if options.date_order:
        return list(table.parts) if options.date_order == "month_first" else []
    day, month = (_parse_ordered("written", order) for order in _ORDERS)
    files = table.run(
        f"select part, min(written) filter ({day} <> {month}) as unclear, "
        f"bool_or({day} is not null and {month} is null) as is_day_first, "
        f"bool_or({day} is null and {month} is not null) as is_month_first "
        f"from (select distinct {table.part} as part, regexp_extract({text}, '^[\\d/-]+') as written "
        f"from {table.sql} where regexp_matches({table.text(column)}, '{_UNCLEAR_DATE}')) group by part order by part"
    )
    for file in files:
        if file["is_day_first"] and file["is_month_first"]:
            raise InputError(
                f"{table.parts[file['part']]}, column '{column.name}' has dates with the day first "
                "and dates with the month first. Write them one way, or set date_order."
            )
        if file["unclear"] and not (file["is_day_first"] or file["is_month_first"]):
            raise InputError(
                f"{table.parts[file['part']]}, column '{column.name}': {file['unclear']} could be day "
                "first or month first. Set date_order: day_first or date_order: month_first."
            )
    return [file["part"] for file in files if file["is_month_first"]]


def number(table: Table, column: Column, options: Options) -> str:
    """SQL for a column as a double: null where it is blank, NaN where it is no number."""
    dialect = table.dialect
    if column.kind not in ("text", "integer", "float", "other"):  # such as a list, which is no number
        return dialect.as_number(table.text(column), "text")
    if column.kind != "text" or not dialect.reads_any_spelling:
        return dialect.as_number(column.sql, column.kind)
    text = f"translate({column.sql}, '０１２３４５６７８９．， ''\u00a0\u202f\u2019$€£¥', '0123456789.,')"
    with_commas = dialect.among(table.part, _decimal_comma_parts(table, column, text, options))
    plain = f"case when {with_commas} then replace({_ungrouped(text, '.')}, ',', '.') else {_ungrouped(text, ',')} end"
    percent = dialect.as_number(f"rtrim({plain}, '%')", "text")
    return f"({percent} / if(suffix({text}, '%'), 100, 1))"


def _is_grouped(text: str, mark: str) -> str:
    return rf"regexp_matches({text}, '^[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+($|[^\d{mark}])')"


def _ungrouped(text: str, mark: str) -> str:
    return f"if({_is_grouped(text, mark)}, replace({text}, '{mark}', ''), {text})"


def _decimal_comma_parts(table: Table, column: Column, text: str, options: Options) -> list[int]:
    if options.decimal:
        return list(table.parts) if options.decimal == "," else []

    def shows(mark: str, other: str) -> str:
        is_decimal = f"contains(written, '{mark}') and not {_is_grouped('written', mark)}"
        groups_twice = f"{_is_grouped('written', other)} and len(string_split(written, '{other}')) > 2"
        return f"bool_or(({is_decimal}) or ({groups_twice}))"

    files = table.run(
        f"select part, {shows(',', '.')} as has_comma, {shows('.', ',')} as has_point, "
        f"min(written) filter ({_is_grouped('written', ',')}) as comma_example, "
        f"min(written) filter ({_is_grouped('written', '.')}) as point_example "
        f"from (select {table.part} as part, {text} as written from {table.sql}) "
        r"where regexp_full_match(written, '[-+]?[\d.,]+([eE][-+]?\d+|%)?') group by part order by part"
    )
    for file in files:
        # Semicolons are the separator of those who write 1.234 for a thousand and more.
        unclear = file["comma_example"] or (table.separator == ";" and file["point_example"])
        if unclear and file["has_comma"] == file["has_point"]:
            raise InputError(
                f"{table.parts[file['part']]}, column '{column.name}': in {unclear} the mark could be a "
                "decimal mark or a thousands mark. Set decimal: ',' or decimal: '.' (--decimal)."
            )
    return [file["part"] for file in files if file["has_comma"]]
