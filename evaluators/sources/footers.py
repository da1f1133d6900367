"""What Parquet files' footers say of their times, which can spare reading the column."""

from dataclasses import replace
from typing import Any

from evaluators.config.options import Options
from evaluators.sources.files import FileReader, path_list
from evaluators.sources.table import TIME_KINDS, Column, Table
from evaluators.sources.values import local_time


def time_spans(reader: FileReader, table: Table, time: Column, zone: str, options: Options) -> list[dict[str, Any]]:
    """Each file's `part`, `row_count`, `first_at` and `last_at`.

    A file is left out unless every row group records both its ends, and that no time is missing.
    """
    if not table.is_parquet or time.kind not in TIME_KINDS:
        return []
    is_instant = time.kind.startswith("instant")
    time = replace(time, kind="instant" if is_instant else "timestamp")
    quote, kind = table.dialect.quote, "timestamptz" if is_instant else "timestamp"
    parts = {str(reader.parquet_path(part)): part for part in table.parts.values()}
    low, high = (
        local_time(table, replace(time, sql=f"try_cast(stats_{end}_value as {kind})"), zone, options)
        for end in ("min", "max")
    )
    found = table.run(
        "select file_name, cast(sum(row_group_num_rows) as bigint) as row_count, min(low) as first_at, "
        f"max(high) as last_at from (select *, {low} as low, {high} as high from parquet_metadata({path_list(parts)}) "
        f"where path_in_schema = {quote(time.name)}) "
        "group by file_name having bool_and(coalesce(stats_null_count = 0 and low <= high "
        "and year(low) > 1 and year(high) < 9999, false))"
    )
    return [{"part": parts[row.pop("file_name")], **row} for row in found]
