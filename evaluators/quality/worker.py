"""Great Expectations in a second process, so that it loads while dbt does. Each takes seconds."""

import atexit
import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from evaluators.errors import WarehouseError


class Bound(NamedTuple):
    """A check as Great Expectations sees it: a column of values by day, and their upper limit."""

    name: str
    measure: str
    values: Mapping[date, float]
    limit: float
    severity: str


Bounds = Mapping[str, Sequence[Bound]]
Failures = dict[str, dict[str, set[date]]]  # by model and check
_started: list["subprocess.Popen[bytes]"] = []


def start() -> None:
    """Worth it only in a process that runs one whole night. It ends by itself when this one does."""
    if not _started and "great_expectations" not in sys.modules:
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        _started.append(
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        )
        atexit.register(_started[0].kill)


def judge(bounds: Bounds, site: Path) -> Failures:
    """By the waiting process if there is one, and otherwise here."""
    if not _started:
        from evaluators.quality import expectations

        return expectations.judge(bounds, site)
    answer, _ = _started.pop().communicate(pickle.dumps((bounds, site)))
    outcome: Failures | str = pickle.loads(answer) if answer else "its process ended"
    if isinstance(outcome, str):
        raise WarehouseError(f"Great Expectations failed: {outcome}")
    return outcome


def serve() -> None:
    gc.disable()
    if hasattr(os, "nice"):
        os.nice(10)  # its turn comes last, so it loads in the moments that leave a core idle
    answer, sys.stdout = sys.stdout.buffer, sys.stderr
    try:
        from evaluators.quality import expectations

        expectations.load()
        outcome: Failures | str = expectations.judge(*pickle.load(sys.stdin.buffer))
    except Exception as error:
        outcome = repr(error)
    answer.write(pickle.dumps(outcome))
    answer.flush()
    os._exit(0)  # tearing down so many modules would keep the run waiting
