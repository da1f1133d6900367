"""Timing whole processes."""

import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from threading import Thread
from typing import NamedTuple

import psutil
import yaml

from benchmarks.logs import FOLDER

CLASSWATCH = Path(sys.executable).with_name("classwatch")


class Cost(NamedTuple):
    seconds: float
    gigabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.gigabytes:.2f} GB"


def measure(*command, cwd=None):
    """Wall time, and the peak memory of the process and its children together."""
    peak = 0

    def watch():
        nonlocal peak
        while process.returncode is None:
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                peak = max(peak, sum(p.memory_info().rss for p in [parent, *parent.children(recursive=True)]))
            time.sleep(0.1)

    with TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), cwd=cwd, stdout=output, stderr=output)
        Thread(target=watch, daemon=True).start()
        if process.wait():
            output.seek(0)
            raise RuntimeError(f"{command} failed:\n{output.read().decode()[-2000:]}")
        return Cost(time.perf_counter() - started, peak / 2**30)


def project(name, models=1, warehouse=None, timezone="UTC", **settings):
    """A new project folder whose models read logs/."""
    folder = FOLDER.absolute() / "projects" / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    model = {"predictions": "logs", "segments": ["region"]} | settings
    written = {"models": {f"m{number}": dict(model) for number in range(models)}, "warehouse": warehouse or {}}
    (folder / "classwatch.yml").write_text(yaml.safe_dump(written | {"timezone": timezone}))
    return folder


def run(folder):
    return measure(CLASSWATCH, "run", cwd=folder)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
