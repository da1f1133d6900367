"""Great Expectations in a second process, so that it loads while dbt does. Each takes seconds."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple


class Bound(NamedTuple):
    """A check as Great Expectations sees it: a column of values by day, and their upper limit."""

    name: str
    measure: str
    values: Mapping[date, float]
    limit: float
    severity: str


Bounds = Mapping[str, Sequence[Bound]]
Failures = dict[str, dict[str, set[date]]]  # by model and check
_started: list[ProcessPoolExecutor] = []


def start() -> None:
    """Worth it only in a process that runs one whole night, and then calls `stop`."""
    if not _started and "great_expectations" not in sys.modules:
        _started.append(ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _load))
        _started[0].submit(int)  # an executor starts its process for its first task


def stop() -> None:
    """A process that was never asked may still be loading, and has nothing to save."""
    for process in multiprocessing.active_children() if _started else ():
        process.kill()
    while _started:
        _started.pop().shutdown()


def judge(bounds: Bounds, site: Path | None) -> Failures:
    """By the waiting process if there is one, and otherwise here."""
    for executor in _started:
        with suppress(BrokenExecutor):
            failures = executor.submit(_judge, bounds, site).result()
            _started.pop().shutdown(wait=False)
            return failures
    return _judge(bounds, site)


def _judge(bounds: Bounds, site: Path | None) -> Failures:
    from evaluators.quality import expectations

    return expectations.judge(bounds, site)


def _load() -> None:
    def end_with_the_run() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(0)

    threading.Thread(target=end_with_the_run, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
    from evaluators.quality import expectations

    expectations.load()
    gc.freeze()  # or the process would look through all of its objects as it ends
