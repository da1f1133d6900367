import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from dbt.adapters.base.impl import DEFAULT_BASE_BEHAVIOR_FLAGS
from dbt_common.behavior_flags import BehaviorFlagRendered
from filelock import FileLock
from hypothesis import HealthCheck, settings

from evaluators.cli import spare_the_collector
from evaluators.demo.shop import write_shop
from tests.engines.servers import postgres
from tests.support import Workspace

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
spare_the_collector()


@pytest.fixture(autouse=True)
def steady_dbt(monkeypatch):
    """Each call of dbt lengthens a global list, and walks the stack for each entry. Later tests would crawl."""
    length = len(DEFAULT_BASE_BEHAVIOR_FLAGS)
    monkeypatch.setattr(BehaviorFlagRendered, "_default_source", staticmethod(lambda: "dbt"))
    yield
    del DEFAULT_BASE_BEHAVIOR_FLAGS[length:]


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "project")


@pytest.fixture(scope="session")
def shared_project(tmp_path_factory):
    """Builds a project once for all the workers. Tests share it, so they must only read it."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if base.name.startswith("popen-") else base

    def get(name, build):
        project = Workspace(shared / name)
        with FileLock(shared / f"{name}.lock"):
            if not project.config.exists():
                build(project)
        return project

    return get


@pytest.fixture(scope="session")
def demo(shared_project):
    """The demo after its first run."""

    def build(shop):
        write_shop(shop.root)
        shop.run()

    return shared_project("demo", build)


@pytest.fixture
def receiver(monkeypatch):
    """A webhook on loopback, named by HOOK. It refuses the paths in `down`, and messages over 2,000 characters."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            is_taken = self.path not in server.down and len(body["message"]) <= 2000
            server.received += [body | {"path": self.path}] if is_taken else []
            self.send_response(200 if is_taken else 500)
            self.end_headers()

        def log_message(self, *_):
            """The receiver's own log would show the secret path."""

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.down, server.url = [], set(), f"json://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HOOK", f"{server.url}/s3cret")
        yield server
        server.shutdown()


@pytest.fixture
def server(monkeypatch):
    """The `warehouse` settings of a new PostgreSQL server."""
    with postgres() as (address, password):
        monkeypatch.setenv("TEST_PASSWORD", password)
        yield {"engine": "postgres", "password_env": "TEST_PASSWORD", **address}
