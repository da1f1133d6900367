"""The package as users get it: away from the checkout, read-only in effect, and with no network."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, make_log

UV = Path(sys.prefix) / ".uv/bin/uv"
# Records every attempt to resolve a name or open a connection, in this process and any that it starts.
LISTENER = """
import os, sys

def record(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        with open(os.environ["NETWORK_LOG"], "a") as log:
            print(event, arguments, file=log)

sys.addaudithook(record)
open(os.environ["NETWORK_LOG"], "a").close()
"""


@pytest.mark.full
def test_a_run_makes_no_network_call(workspace, tmp_path):
    workspace.write_days(make_log(1))
    (tmp_path / "sitecustomize.py").write_text(LISTENER)
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "NETWORK_LOG": str(tmp_path / "network.log")}
    command = [sys.executable, "-m", "evaluators", "run", "-c", workspace.configure().config]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    assert (tmp_path / "network.log").read_text() == ""


@pytest.mark.full
@pytest.mark.parametrize("origin", ["git", "wheel, with the oldest libraries allowed"])
def test_the_demo_runs_from_an_installed_package(tmp_path, origin):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout

    if origin != "git":
        run(UV, "build", "--wheel", "--out-dir", "dist", ROOT)
    requirement = next((tmp_path / "dist").glob("*.whl")) if origin != "git" else f"git+{ROOT.as_uri()}"
    oldest = ["--resolution", "lowest-direct", "-r", ROOT / "pyproject.toml"] if "oldest" in origin else []
    run(UV, "venv", "--python", sys.executable, "env")
    (tmp_path / "left_out.txt").write_text("dbt-core-experimental-parser")
    run(UV, "pip", "install", "--python", "env", "--excludes", "left_out.txt", requirement, *oldest)
    (package,) = (tmp_path / "env").glob("lib/*/site-packages/evaluators")

    def contents():
        return {path: path.stat().st_mtime_ns for path in package.rglob("*.*") if "__pycache__" not in path.parts}

    before = contents()
    done = subprocess.run(["env/bin/classwatch", "demo"], cwd=tmp_path, check=True, capture_output=True, text=True)
    assert "`cable`, now taken for `charger`" in done.stdout
    assert done.stderr.splitlines()[-1] == "Writing the report"  # no library has the last word
    assert (tmp_path / "demo/output/report.html").exists()
    assert contents() == before
    assert list(package.glob("dags/*.py"))
