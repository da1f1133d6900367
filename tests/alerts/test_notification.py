"""Notifications, against a receiver on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.alerts.test_incidents import failing, traffic
from tests.support import call, day


@pytest.fixture
def receiver(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.received += [body] * server.is_up
            self.send_response(200 if server.is_up else 500)
            self.end_headers()

        def log_message(self, *_):
            """The receiver's own log would show the secret path."""

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.is_up = [], True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HOOK", f"json://127.0.0.1:{server.server_port}/s3cret")
        yield server
        server.shutdown()


def test_once_per_incident_with_retries_and_restated_starts(workspace, receiver):
    log = traffic(40, failing([10, *range(30, 40)]))
    workspace.configure({"m": {"predictions": "log.parquet"}}, notify=[{"url_env": "HOOK"}])
    late = log.date.isin([day(30), day(31), day(32)])
    workspace.write("log.parquet", log.assign(y_true=log.y_true.mask(log.date > day(35)))[~late])
    receiver.is_up = False
    first = call("run", "-c", workspace.config)
    assert first.exit_code == 0
    assert "a notification was not sent" in first.stderr
    assert "s3cret" not in first.output

    receiver.is_up = True
    assert call("run", "-c", workspace.config, "--fail-on", "critical").exit_code == 1
    # The bad day of the backfill is closed, and tells nobody.
    (notice,) = receiver.received
    assert f"since {day(33)}" in notice["title"]
    assert "`c`, now taken for `b`" in notice["message"]

    workspace.write("log.parquet", log)
    workspace.run()
    assert workspace.value("select max(opened_on) from fct_incidents where severity = 'critical'") == day(30)
    assert len(receiver.received) == 1
