import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from evaluators.cli import spare_the_collector
from evaluators.demo.shop import write_shop
from tests.support import Workspace

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
spare_the_collector()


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
