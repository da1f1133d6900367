"""Real servers on loopback, for the length of a test."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from glob import glob
from pathlib import Path

# On so few rows, compiling and re-planning each query takes far longer than running it.
SMALL_SPARK = {
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.shuffle.partitions": "1",
    "spark.default.parallelism": "1",
    "spark.driver.defaultJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
}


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


@contextmanager
def pgbouncer(address, password, mode):
    """Yields the settings that reach a server through PgBouncer."""
    user, port = "postgres" if os.geteuid() == 0 else None, free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        Path(folder, "users").write_text(f'"{address["user"]}" "{password}"')
        Path(folder, "pool.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={address['port']}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
            f"listen_port = {port}\nunix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users\n"
            f"pool_mode = {mode}\n"
        )
        command = [shutil.which("pgbouncer") or "/usr/sbin/pgbouncer", "pool.ini"]
        with subprocess.Popen(command, user=user, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
            try:
                assert any("process up" in line for line in process.stderr)
                yield address | {"port": port}
            finally:
                process.kill()


@contextmanager
def spark_connect(folder):
    """Yields the URL of a Spark Connect server that keeps its tables in the folder."""
    port = free_port()
    settings = SMALL_SPARK | {
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(port),
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
    }
    script = (
        "from pyspark.sql import SparkSession; "
        f"SparkSession.builder.master('local[2]').config(map={settings}).getOrCreate(); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"}
    with subprocess.Popen([sys.executable, "-c", script], cwd=folder, env=environment, **pipes) as process:
        assert process.stdout.readline()
        yield f"sc://127.0.0.1:{port}"
