"""Loads from an HTTP server that misbehaves on request. tests/clients has the real servers."""

import base64
import collections
import gzip
import http.server
import threading

import pytest
from client import TASKS
from remote import ThreadedServer, event_file, failure_of, ids_of, legacy_spec, loaded_ids, spec_for
from waiting import PATIENCE_SECONDS, wait_for

ROWS = event_file(0, 1000)
IDS = list(range(1000))
PASSWORD = "hush-4711"


class Scripted(http.server.BaseHTTPRequestHandler):
    """Gives a path's answers in turn, and then its last one again."""

    def do_GET(self):
        answers, requests = self.server.answers[self.path], self.server.requests[self.path]
        requests.append(self.headers)
        answers[min(len(requests), len(answers)) - 1](self)

    def log_message(self, *_):
        pass


class Web(ThreadedServer):
    def __init__(self):
        self.answers = {}
        self.requests = collections.defaultdict(list)
        super().__init__(Scripted)

    def source(self, path, *answers, **fields):
        self.answers[path] = answers
        return {"type": "http", "uris": [f"http://{self.address}{path}"]} | fields


def answer(body=b"", status=200, cut=None, **headers):
    """It takes no ranges."""

    def send(handler):
        handler.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(body[:cut])

    return send


@pytest.fixture(scope="module")
def node(start):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WEB_PASSWORD", PASSWORD)
        return start()


@pytest.fixture
def web(closing):
    return closing(Web())


@pytest.fixture
def silence():
    """An answer that never comes."""
    ended = threading.Event()
    yield lambda _: ended.wait(2 * PATIENCE_SECONDS)
    ended.set()


@pytest.mark.parametrize("headers", [{}, {"ETag": '"1"'}], ids=["bare", "tagged"])
def test_each_row_counts_once_through_errors_and_cuts(node, web, headers):
    answers = [answer(status=503), answer(ROWS, cut=30_000, **headers), answer(ROWS, **headers)]
    assert loaded_ids(node, web.source("/rows", *answers), f"retried{len(headers)}") == IDS


@pytest.mark.parametrize("tags", [({}, {}), ({"ETag": '"1"'}, {"ETag": '"2"'})], ids=["bare", "tagged"])
def test_a_file_that_changes_between_tries_is_not_spliced(node, web, tags):
    changed = ROWS.replace(b"page-1", b"page-2")
    source = web.source("/rows", answer(ROWS, cut=30_000, **tags[0]), answer(changed, **tags[1]))
    assert f"[http://{web.address}/rows]: It changed while it was being read" in failure_of(node, source)


def test_an_answer_that_breaks_off_in_its_headers_is_no_empty_file(node, web):
    def half_a_head(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nServer: test\r\nContent-Le")

    web.source("/second", half_a_head, answer(event_file(1000, 1010)))
    source = web.source("/first", answer(ROWS))
    source["uris"].append(f"http://{web.address}/second")
    assert loaded_ids(node, source, "headless") == list(range(1010))


def test_only_what_may_pass_is_tried_again(node, web):
    assert "/gone]: The server answered with status 404" in failure_of(
        node, web.source("/gone", answer(ROWS, 404))
    )
    assert "status 503 (after 2 tries)" in failure_of(
        node, web.source("/busy", answer(ROWS, 503), maxFetchRetry=1)
    )
    assert (len(web.requests["/gone"]), len(web.requests["/busy"])) == (1, 2)


def test_a_file_that_never_comes_whole_fails_by_name(node, web, closed_port, silence):
    assert "/cut]" in failure_of(node, web.source("/cut", answer(ROWS, cut=30_000), maxFetchRetry=1))
    silent = web.source("/silent", silence, fetchTimeout=50, maxFetchRetry=0)
    assert "/silent]: The server sent nothing for 50 ms" in failure_of(node, silent)
    closed = {"type": "http", "uris": [f"http://{closed_port.address}/rows"], "maxFetchRetry": 0}
    assert f"Cannot read [http://{closed_port.address}/rows]" in failure_of(node, closed)


def test_a_load_that_waits_for_its_server_can_be_shut_down(node, web, silence):
    task = node.submit(spec_for(web.source("/silent", silence, fetchTimeout=3_600_000), "waiting"))
    wait_for(lambda: web.requests["/silent"])
    node.post(f"{TASKS}/{task}/shutdown").json()
    assert node.await_task(task)["status"] == "FAILED"
    assert loaded_ids(node, web.source("/rows", answer(ROWS)), "waiting") == IDS


def test_a_login_goes_to_its_server_and_not_to_where_that_redirects(node, web, closing):
    other = closing(Web())
    (target,) = other.source("/rows", answer(gzip.compress(ROWS)))["uris"]
    source = web.source(
        "/moved",
        answer(status=302, Location=target),
        httpAuthenticationUsername="me",
        httpAuthenticationPassword={"type": "environment", "variable": "WEB_PASSWORD"},
        requestHeaders={"Accept": "application/x-ndjson"},
    )
    assert loaded_ids(node, source, "moved") == IDS
    (first,), (second,) = web.requests["/moved"], other.requests["/rows"]
    assert first["Authorization"] == "Basic " + base64.b64encode(f"me:{PASSWORD}".encode()).decode()
    assert first["Accept"] == "application/x-ndjson"
    assert "Authorization" not in second


def test_a_redirect_does_not_lead_to_a_local_file(node, web, tmp_path):
    (tmp_path / "rows").write_bytes(ROWS)
    source = web.source("/moved", answer(status=302, Location=(tmp_path / "rows").as_uri()))
    assert 'Protocol "file" not supported' in failure_of(node, source)


def test_secrets_in_a_url_stay_out_of_messages_and_reports(node, web):
    def signed(path, *answers):
        web.source(f"{path}?token={PASSWORD}", *answers)
        return {"type": "http", "uris": [f"http://me:{PASSWORD}@{web.address}{path}?token={PASSWORD}"]}

    denied = failure_of(node, signed("/denied", answer(PASSWORD.encode(), 403)), PASSWORD)
    assert f"[http://{web.address}/denied]" in denied
    report = str(node.task_report(node.load(spec_for(signed("/rows", answer(ROWS + b"bad\n")), "signed"))))
    assert f"http://{web.address}/rows" in report
    assert PASSWORD not in report


def test_a_missing_variable_is_named(node, web):
    password = {"type": "environment", "variable": "NO_SUCH_PASSWORD"}
    source = web.source("/rows", httpAuthenticationUsername="me", httpAuthenticationPassword=password)
    assert "[NO_SUCH_PASSWORD] is not set" in failure_of(node, source)


def test_a_legacy_firehose(node, web):
    firehose = web.source("/rows", answer(ROWS), maxCacheCapacityBytes="0", fetchTimeout="60000")
    node.load(legacy_spec("firehose", {"firehose": firehose}))
    assert ids_of(node, "firehose") == IDS
