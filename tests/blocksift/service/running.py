"""Runs `blocksift serve` on a free port of loopback, and calls it."""

import json
import os
import re
import socket
import subprocess
import threading
from collections import namedtuple
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode

from tests.blocksift.sites import CHOSEN, COMMAND, PATIENCE_S, until

# The tests' sites are on loopback, and no page ends by this limit while a test still waits for it.
OPEN = ["--allow-private", "--timeout", "600", *CHOSEN]


class Reply(namedtuple("Reply", "code headers text")):
    @property
    def json(self):
        return json.loads(self.text)

    @property
    def problem(self):
        return self.code, self.json["error"]["status"]


class Service:
    def __init__(self, process, log):
        self.process, self.log = process, log
        until(lambda: "Listening" in log.read_text() or process.poll() is not None)
        found = re.search(r"Listening on http://.*:(\d+)", log.read_text())
        assert found, log.read_text()
        self.port = int(found[1])
        self.origin = f"http://127.0.0.1:{self.port}"

    def call(self, method, path, body=None, headers=None):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read().decode())

    def get(self, url, headers=None, **query):
        return self.call("GET", f"/extract?{urlencode({'url': url, **query}, doseq=True)}", headers=headers)

    def post(self, **fields):
        return self.call("POST", "/extract", json.dumps(fields), {"Content-Type": "application/json"})

    def begin(self, path, fields, headers=""):
        """Sends a request and reads nothing. Closing the socket drops it."""
        body = json.dumps(fields)
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n{headers}"
        connection = socket.create_connection(("127.0.0.1", self.port))
        connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        return connection

    def pages(self):
        return self.call("GET", "/health").json["pages"]


@contextmanager
def running(folder, *arguments, **environment):
    log, command = folder / "service.log", [*COMMAND, "serve", "--port", "0", *map(str, arguments)]
    with (
        log.open("w") as errors,
        subprocess.Popen(command, cwd=folder, stderr=errors, env=os.environ | environment) as process,
    ):
        try:
            yield Service(process, log)
        finally:
            process.kill()
    assert "Traceback" not in log.read_text(), log.read_text()


def held_page(site, html):
    """The URL of a page that is answered only once the event is set."""
    release = threading.Event()
    return site.page(lambda handler: release.wait(PATIENCE_S) and handler.reply(html)), release
