"""One writer at a time.

A process holds a file lock, which the system frees if it dies. A run that spans several processes,
as under Airflow, also leaves a lease that keeps other runs out between its tasks.
"""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from evaluators.errors import BusyError

LEASE = "lease.json"


@contextmanager
def exclusive(folder: Path, run_id: str, lease_seconds: float = 0) -> Iterator[None]:
    """Hold the warehouse. With `lease_seconds`, keep it for `run_id` that long afterwards."""
    folder.mkdir(parents=True, exist_ok=True)
    lock, lease = FileLock(folder / "lock"), folder / LEASE
    try:
        lock.acquire(timeout=1)
    except Timeout:
        raise BusyError("Another classwatch run is using this warehouse. Try again when it ends.") from None
    try:
        if (holder := _holder(lease)) not in (None, run_id):
            raise BusyError(
                f"The run '{holder}' is using this warehouse. Try again when it ends, "
                f"or delete {lease} if that run is dead."
            )
        _renew(lease, run_id, lease_seconds)
        try:
            yield
        finally:
            _renew(lease, run_id, lease_seconds)
    finally:
        lock.release()


def release(folder: Path, run_id: str) -> None:
    """End this run's lease, if it has one. The warehouse is not opened, as it may be what failed."""
    if _holder(folder / LEASE) == run_id:
        with exclusive(folder, run_id, lease_seconds=0):
            pass


def _holder(lease: Path) -> str | None:
    try:
        held = json.loads(lease.read_text())
    except FileNotFoundError:
        return None
    return str(held["run_id"]) if held["until"] > time.time() else None


def _renew(lease: Path, run_id: str, seconds: float) -> None:
    if not seconds:
        lease.unlink(missing_ok=True)
        return
    draft = lease.with_suffix(".new")
    draft.write_text(json.dumps({"run_id": run_id, "until": time.time() + seconds}))
    draft.replace(lease)
