"""Whose failure an exception is: one model's, the warehouse's, or nobody's because the user said stop."""

from pathlib import Path
from traceback import extract_tb

import duckdb

from evaluators.errors import InputError, QueryError, WarehouseError

MACHINE_FAILURES = (OSError, duckdb.OperationalError, duckdb.FatalException)


def is_interrupt(error: Exception) -> bool:
    """DuckDB turns Ctrl-C into an ordinary exception."""
    return isinstance(error, duckdb.InterruptException) or error.args == ("Query interrupted",)


def is_models_own(error: Exception) -> bool:
    if isinstance(error, QueryError | duckdb.OutOfMemoryException):
        return True
    return not (isinstance(error, (WarehouseError, *MACHINE_FAILURES)) or is_interrupt(error))


def cause_of(error: Exception) -> str:
    if isinstance(error, InputError | QueryError):
        return str(error)
    place = extract_tb(error.__traceback__)[-1]
    said = " ".join(str(error).split())[:400]
    return (
        f"classwatch failed on it: {type(error).__name__}: {said} ({Path(place.filename).name}, line {place.lineno})."
    )
