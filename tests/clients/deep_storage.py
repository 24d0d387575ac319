"""What the tests of each remote deep storage share, and a proxy that makes a real server misbehave."""

import contextlib
import http.client
import os
import shutil
import subprocess
from http.server import BaseHTTPRequestHandler

from events import batch_spec, events, stored_ids
from processes import ANY_PORT, BUILD, run_henge
from pushes import push, push_spec
from remote import ThreadedServer
from retention import kill, mark, used_segments
from waiting import PATIENCE_SECONDS, wait_until_equal

PUBLISHING = push_spec(intermediateHandoffPeriod="PT0.3S")


class Meddling(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def forward(self):
        """Returns the real server's status, headers and body. The Host stays, since it is signed."""
        upstream = http.client.HTTPConnection(self.server.target, timeout=PATIENCE_SECONDS)
        with contextlib.closing(upstream):
            del self.headers["Expect"]
            upstream.request(self.command, self.path, self.body or None, dict(self.headers))
            answer = upstream.getresponse()
            return answer.status, answer.getheaders(), answer.read()

    def meddle(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.meddle(self)
        if answer is None:
            self.server.dropped += 1
            self.close_connection = True
            return
        status, headers, body = answer
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() not in ("content-length", "transfer-encoding", "connection"):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_PUT = do_POST = do_DELETE = meddle  # noqa: N815


class Meddler(ThreadedServer):
    """Answers each request with what `meddle` returns for it, or hangs up if that is None."""

    request_queue_size = 64

    def __init__(self, target, meddle=Meddling.forward, tls=None):
        self.target, self.meddle, self._tls = target, meddle, tls
        self.dropped = 0
        super().__init__(Meddling)

    def get_request(self):
        connection, peer = super().get_request()
        return self._tls.wrap_socket(connection, server_side=True) if self._tls else connection, peer


def first_time(chosen):
    """Holds for a chosen request, but not when that is sent again."""
    seen = set()

    def holds(request):
        identity = (request.command, request.path, request.headers["x-amz-meta-henge-writer"])
        is_first = chosen(request) and identity not in seen
        seen.add(identity)
        return is_first

    return holds


def lose_first_answers(chosen):
    """The server carries out a chosen request, and the client does not hear of it."""
    loses = first_time(chosen)

    def meddle(request):
        answer = request.forward()
        return None if loses(request) else answer

    return meddle


def check_contract(location, tags="[contract]", **variables):
    """Runs the C++ suite that every deep storage must pass."""
    environment = os.environ | variables | {"HENGE_TEST_DEEP_STORAGE": location}
    command = [BUILD / "storage_tests", tags]
    run = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0 and "All tests passed" in run.stdout, run.stdout + run.stderr


def refusal(folder, *flags, status=3):
    """The one line with which a node refuses to start."""
    run = run_henge("serve", "--http", ANY_PORT, *flags, folder=folder)
    assert run.returncode == status, run.stderr
    (line,) = run.stderr.splitlines()
    return line


def published_rows(node):
    return node.sql_rows("SELECT SUM(num_rows) FROM sys.segments WHERE is_published = 1")[0][0]


def check_whole_life(node, segment_files):
    """`node` collects files at once. `segment_files` gives the keys under segments/ that the server has."""
    node.load(batch_spec(events(0, 100)))
    node.supervise(PUBLISHING)
    assert push(node, events(100, 200)) == (100, 100)
    assert stored_ids(node) == list(range(200))
    wait_until_equal(lambda: published_rows(node), 200)

    before = segment_files()
    assert mark(node, "markUnused", interval="2024-01-02/P1D") >= 2
    kill(node)
    kept = {segment["loadSpec"]["key"] for segment in used_segments(node)}
    assert kept < before
    wait_until_equal(segment_files, kept)

    node.kill()
    shutil.rmtree(node.data_dir)
    node.start().await_ready()
    assert stored_ids(node) == list(range(0, 200, 2))
    node.load(batch_spec(events(200, 201), append=True))
    assert stored_ids(node) == list(range(0, 201, 2))
