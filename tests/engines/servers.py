"""A real PostgreSQL on loopback, for the length of a test."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from glob import glob
from pathlib import Path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def postgres():
    """Yields connection settings and the password. Its locale sorts text unlike DuckDB, as most do."""
    programs = Path(max(glob("/usr/lib/postgresql/*/bin/initdb"), default=None) or shutil.which("initdb")).parent
    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    port, password = free_port(), secrets.token_hex(12)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(password)
        if user:
            shutil.chown(folder, user)

        def call(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        locale = ["-E", "UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en"]
        call("initdb", "-U", "owner", "-A", "scram-sha-256", f"--pwfile={folder}/password", "--no-sync", *locale)
        call("pg_ctl", "-l", f"{folder}/log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -c fsync=off", "start")
        try:
            yield {"host": "127.0.0.1", "port": port, "database": "postgres", "user": "owner"}, password
        finally:
            call("pg_ctl", "-m", "immediate", "stop")
