import os
import re
import shutil
import subprocess

import pytest
import yaml

from tests.support import ROOT

COMPOSE = ROOT / "docker-compose.yml"
SERVICES = yaml.safe_load(COMPOSE.read_text())["services"]


def make_env(path):
    subprocess.run([ROOT / "deploy" / "make-env.sh", path], check=True, capture_output=True)
    return dict(re.findall(r"^(\w+)=(.*)$", path.read_text(), re.MULTILINE))


def test_make_env_fills_every_secret_at_random_and_only_once(tmp_path):
    secrets, others = make_env(tmp_path / "one"), make_env(tmp_path / "two")
    assert secrets.keys() == set(re.findall(r"\$\{(\w+):\?", COMPOSE.read_text()))
    assert all(re.fullmatch(r"[A-Za-z0-9]{43}", secret) for secret in secrets.values())
    assert len({*secrets.values(), *others.values()}) == 2 * len(secrets)
    assert (tmp_path / "one").stat().st_mode & 0o077 == 0
    assert make_env(tmp_path / "one") == secrets


@pytest.mark.parametrize("name", SERVICES)
def test_a_service_is_local_and_has_no_fixed_secret(name):
    service = SERVICES[name]
    assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))
    for key, value in service["environment"].items():
        assert not re.search("PASSWORD|KEY|SECRET", key) or value.startswith(f"${{{key}:?")
    assert ("healthcheck" in service) == ("restart" in service)
    assert "image" in service or os.access(ROOT / service["command"][0], os.X_OK)


@pytest.mark.full
def test_compose_accepts_the_file_and_will_not_start_without_secrets(tmp_path):
    command = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]

    def config(env_file):
        arguments = ["--file", COMPOSE, "--env-file", env_file, "config", "--quiet"]
        return subprocess.run([*command, *arguments], capture_output=True, text=True)

    make_env(tmp_path / "env")
    assert config(tmp_path / "env").returncode == 0
    assert "run deploy/make-env.sh" in config(ROOT / ".env.example").stderr
