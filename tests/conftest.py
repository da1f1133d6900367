import pytest
from hypothesis import HealthCheck, settings

from evaluators.demo.shop import write_shop
from tests.support import Workspace

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "project")


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo after its first run. Tests share it, so they must only read it."""
    from filelock import FileLock

    base = tmp_path_factory.getbasetemp()
    shared = base.parent if base.name.startswith("popen-") else base
    shop = Workspace(shared / "demo")
    with FileLock(shared / "demo.lock"):
        if not shop.config.exists():
            write_shop(shop.root)
            shop.run()
    return shop
