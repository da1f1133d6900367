"""docker-compose.yml's services as plain processes on loopback, with its own commands, order and health checks."""

import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import yaml

from tests.engines.servers import free_port, postgres
from tests.support import ROOT

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def wait_for[T](what: str, probe: Callable[[], T | None], seconds: float = 1800) -> T:
    print(f"Waiting for {what}", flush=True)
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(5)
    return found


class Stack:
    """`folder` keeps the installed programs between checks. `state` is made anew, and holds the logs."""

    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        self.folder, self.state, self._cleanup = folder, folder / "classwatch-state", cleanup
        shutil.rmtree(self.state, ignore_errors=True)
        (self.state / "airflow").mkdir(parents=True)
        subprocess.run([ROOT / "deploy" / "make-env.sh", self.state / ".env"], check=True)
        self.secrets = dict(re.findall(r"^(\w+)=(.*)$", (self.state / ".env").read_text(), re.MULTILINE))
        self.server, password = cleanup.enter_context(postgres())
        # All that differs from the containers: addresses and folders.
        self.local = {
            **dict.fromkeys(("BIND_ADDRESS", "POSTGRES_HOST", "AIRFLOW_HOST"), "127.0.0.1"),
            "POSTGRES_PORT": str(self.server["port"]),
            "AIRFLOW_PORT": str(free_port()),
            "SUPERSET_PORT": str(free_port()),
            "AIRFLOW_HOME": str(self.state / "airflow"),
            "SUPERSET_HOME": str(self.state / "superset"),
            "CLASSWATCH_CONFIG": str(self.state / "shop" / "classwatch.yml"),
        }
        owner = {"PGHOST": "127.0.0.1", "PGPORT": self.local["POSTGRES_PORT"], "PGPASSWORD": password}
        settings = self._environment("postgres") | owner | {"POSTGRES_USER": self.server["user"]}
        subprocess.run([ROOT / "deploy" / "postgres.sh"], env=settings, check=True)
        self.started = {"postgres"}
        self._installed: set[str] = set()

    def up(self, name: str) -> None:
        if name in self.started:
            return
        service = SERVICES[name]
        for earlier in service["depends_on"]:
            self.up(earlier)
        target = service["build"]["target"]
        if target not in self._installed:
            self._installed.add(target)
            subprocess.run([ROOT / "deploy" / "install.sh", target, self.folder / target], check=True)
        log = self.state / f"{name}.log"
        with log.open("a") as output:
            process = subprocess.Popen(
                service["command"], env=self._environment(name), cwd=ROOT, stdout=output, stderr=output, process_group=0
            )
        self._cleanup.callback(_stop, process)
        self.started.add(name)

        def is_ready() -> bool:
            if process.poll():
                raise RuntimeError(f"{name} failed. See {log}.")
            if "healthcheck" not in service:
                return process.returncode == 0
            return self.call(name, *service["healthcheck"]["test"][1:], check=False).returncode == 0

        wait_for(name, is_ready)

    def call(self, name: str, *command: str, check: bool = True) -> subprocess.CompletedProcess[bytes]:
        """As `docker compose exec` would."""
        return subprocess.run(command, env=self._environment(name), cwd=ROOT, capture_output=True, check=check)

    def assert_no_secret_is_logged(self) -> None:
        for log in self.state.rglob("*.log"):
            text = log.read_text(errors="replace")
            leaked = [name for name, secret in self.secrets.items() if secret in text]
            assert not leaked, f"{log} holds {leaked}"

    def _environment(self, name: str) -> dict[str, str]:
        service = SERVICES[name]
        own = {
            key: re.sub(r"\$\{(\w+).*\}", lambda found: self.secrets[found[1]], value)
            for key, value in service["environment"].items()
        }
        programs = [str(self.folder / service["build"]["target"] / "bin")] if "build" in service else []
        return {"PATH": os.pathsep.join([*programs, os.environ["PATH"]]), "HOME": str(self.state), **own, **self.local}


def _stop(process: subprocess.Popen[bytes]) -> None:
    """Airflow's children can outlive it, so what is left of its group is killed."""
    if process.poll() is not None:
        return
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(30)
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def open_stack(folder: Path) -> Iterator[Stack]:
    with ExitStack() as cleanup:
        stack = Stack(folder.absolute(), cleanup)
        yield stack
        stack.assert_no_secret_is_logged()
