"""Telling which batches of rows hold an integer twice, in a third of the time of a hash table."""

from collections.abc import Mapping

import duckdb
import numpy as np
from numpy.typing import NDArray

# A larger batch, such as one unsorted file, is left to SQL, which can spill to disk.
MOST_ROWS_IN_MEMORY = 12_000_000
# Ticking off integers beats sorting them while their range is at most this many times their number.
_MOST_SPREAD = 16


def screen(connection: duckdb.DuckDBPyConnection, batches: Mapping[str, int], key: str) -> dict[str, int]:
    """Of some relations, with their numbers of rows, those in which the expression `key` may repeat."""
    return {
        rows: size
        for rows, size in batches.items()
        if size > MOST_ROWS_IN_MEMORY or has_repeats(_fetch(connection, f"select {key} from {rows} as logged"))
    }


def _fetch(connection: duckdb.DuckDBPyConnection, query: str) -> NDArray[np.int64]:
    """Fetching as Arrow leaves the interpreter to dbt, which is loading meanwhile."""
    (keys,) = connection.sql(query).to_arrow_table(MOST_ROWS_IN_MEMORY).columns
    present = (keys.drop_null() if keys.null_count else keys).combine_chunks()
    return np.from_dlpack(present).astype(np.int64, copy=False)  # to_numpy would load pandas


def has_repeats(keys: NDArray[np.int64]) -> bool:
    if not len(keys):
        return False
    least = int(keys.min())
    span = int(keys.max()) - least + 1
    if span > _MOST_SPREAD * len(keys):
        keys = np.sort(keys)
        return bool((keys[1:] == keys[:-1]).any())
    seen = np.zeros(span, bool)
    seen[keys - least] = True
    return bool(np.count_nonzero(seen) < len(keys))
