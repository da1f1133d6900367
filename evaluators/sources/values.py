"""Times and numbers, however they are spelled. Where two readings differ, the user decides."""

from dataclasses import replace

from evaluators.config.options import Options
from evaluators.errors import InputError
from evaluators.sources import zones
from evaluators.sources.table import Column, Table
from evaluators.sql.dialect import DUCKDB


def local_time(table: Table, column: Column, zone: str, options: Options) -> str:
    """SQL for a column as wall-clock time in the zone: null where it is unreadable."""
    dialect = table.dialect
    # A cast would round nanoseconds, and so put a day's last moment on the next.
    if column.kind == "timestamp_ns":
        return f"try(make_timestamp(epoch_ns({column.sql}) // 1000))"
    if column.kind == "instant_ns":
        return zones.wall_clock(f"try(make_timestamptz(epoch_ns({column.sql}) // 1000))", zone)
    if column.kind == "instant":
        return (zones.wall_clock if dialect.reads_any_spelling else dialect.macros.wall_clock)(column.sql, zone)
    if column.kind == "timestamp":
        return f"cast({column.sql} as {dialect.timestamp})"
    if column.kind in ("integer", "float"):
        as_time = dialect.macros.number_as_time if dialect.reads_any_spelling else dialect.macros.epoch_as_time
        return as_time(dialect.macros.value_as_number(column.sql, column.kind), zone)
    text = f"trim({table.text(column)})"
    if not dialect.reads_any_spelling:
        return dialect.macros.text_as_time(text, zone)
    if options.time_format:
        parsed = f"try_strptime({text}, {DUCKDB.quote(options.time_format)})"
        has_offset = "%z" in options.time_format.lower()
        return dialect.macros.wall_clock(parsed, zone) if has_offset else parsed
    is_month_first = dialect.among(table.part, _month_first_parts(table, column, text, options))
    return dialect.macros.spelled_time(table.text(column), zone, is_month_first)


def instant(table: Table, column: Column, wall_clock: str, zone: str, options: Options) -> str:
    """SQL for the time in UTC, on the days when `wall_clock` cannot order rows. On the others it is null."""
    dialect, days = table.dialect, zones.days_with_a_repeated_hour(zone)
    if not days or column.kind.startswith("timestamp"):
        return f"cast(null as {dialect.timestamp})"
    # Only the order within a day matters, so the order of day and month does not.
    in_utc = local_time(table, column, "UTC", replace(options, date_order="day_first"))
    return f"case when {dialect.among(f'cast({wall_clock} as date)', days)} then {in_utc} end"


def _month_first_parts(table: Table, column: Column, text: str, options: Options) -> list[int]:
    """A file shows its order by a date such as 25/03/2026. One that does not is refused."""
    if options.date_order:
        return list(table.parts) if options.date_order == "month_first" else []
    day, month = (DUCKDB.macros.ordered_time("written", order) for order in ("%d/%m/", "%m/%d/"))
    files = table.run(
        f"select part, min(written) filter ({day} <> {month}) as unclear, "
        f"bool_or({day} is not null and {month} is null) as is_day_first, "
        f"bool_or({day} is null and {month} is not null) as is_month_first "
        f"from (select distinct {table.part} as part, regexp_extract({text}, '^[\\d/-]+') as written "
        f"from {table.sql} where {DUCKDB.macros.is_unclear_date(table.text(column))}) group by part order by part"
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
        return dialect.macros.value_as_number(table.text(column), "text")
    if column.kind != "text" or not dialect.reads_any_spelling:
        return dialect.macros.value_as_number(column.sql, column.kind)
    text = f"translate({column.sql}, '０１２３４５６７８９．， ''\u00a0\u202f\u2019$€£¥', '0123456789.,')"
    with_commas = dialect.among(table.part, _decimal_comma_parts(table, column, text, options))
    plain = f"case when {with_commas} then replace({_ungrouped(text, '.')}, ',', '.') else {_ungrouped(text, ',')} end"
    percent = dialect.macros.value_as_number(f"rtrim({plain}, '%')", "text")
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
