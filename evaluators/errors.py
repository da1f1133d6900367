"""Failures that users see as one message, with no traceback."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A call, setting or file that the user has to mend."""


class WarehouseError(RuntimeError):
    """The warehouse is busy, out of reach, or failed to do its work."""


class BusyError(WarehouseError):
    """Another run has the warehouse."""


class QueryError(WarehouseError):
    """The warehouse is there, and failed on one statement or dbt model. A model's own data may be the cause."""


def listing(values: Collection[object], most: int = 10) -> str:
    """Quote the first few values for a message."""
    shown = ", ".join(f"'{value}'" for value in list(values)[:most])
    return shown + (f" and {len(values) - most:,} more" if len(values) > most else "")


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    nearest = get_close_matches(wrong, list(choices), n=1)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""
