"""What the HTTP port refuses before any route sees it, and the clients that it cuts off."""

import contextlib
import json
import resource
import ssl
import subprocess
import time

import pytest
from client import QUERIES, SQL, SUPERVISORS, TASKS
from edge import ADMIN_TOKEN, EdgeNode, WebAuthority, head_of, post_head, query_request, read_to_end, reply_on
from events import COUNT_ALL, batch_spec, event, events
from processes import ANY_PORT, HENGE
from pushes import push_spec, refusal_in
from test_command_line import refusal
from test_query_control import ENDLESS_SCAN, ENDLESS_SUM
from waiting import PATIENCE_SECONDS, wait_for, wait_until_equal

KIB = 1024
MIB = KIB * KIB
# The resolver reads it as 127.0.0.1, but Henge takes it for a name, which could be that of any interface.
SEEMINGLY_FAR = "127.1:0"


@pytest.fixture(scope="module", params=["http", "https"])
def authority(request, tmp_path_factory):
    return WebAuthority(tmp_path_factory.mktemp("limits") / "authority") if request.param == "https" else None


@pytest.fixture(scope="module")
def node(keep, tmp_path_factory, authority):
    """It has little patience."""
    folder = tmp_path_factory.mktemp("limits") / "impatient"
    node = keep(EdgeNode(folder, ["--slow-client-seconds", "2"], authority=authority)).start().await_ready()
    node.load(batch_spec(events(0, 1000)))
    return node


@pytest.fixture(scope="module")
def guarded(keep, tmp_path_factory, authority):
    folder = tmp_path_factory.mktemp("limits") / "guarded"
    return keep(EdgeNode(folder, authority=authority, token=ADMIN_TOKEN)).start().await_ready()


def trickle(connection):
    """Sends a byte now and then until the node answers, and returns all of that answer."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    connection.settimeout(0.1)
    while time.monotonic() < deadline:
        connection.sendall(b" ")
        with contextlib.suppress(TimeoutError):
            begun = connection.recv(KIB)
            connection.settimeout(PATIENCE_SECONDS)
            return (begun + read_to_end(connection)).decode()
    raise AssertionError("The node bore with it")


def head_of_size(size):
    return head_of("X-Filler: " + "a" * (size - len(head_of("X-Filler: "))))


@pytest.mark.parametrize(
    "head",
    [
        head_of_size(64 * KIB + 1),
        head_of_size(4 * MIB),
        head_of(*[f"X-{number}: {'a' * 100}" for number in range(1000)]),
        head_of(line=f"GET /status?{'a' * 70_000} HTTP/1.1"),
        head_of("X-Filler: " + "a" * 40_000, line=f"GET /status?{'a' * 40_000} HTTP/1.1"),
        post_head("Transfer-Encoding: chunked") + b"1;" + b"a" * MIB,
        post_head("Transfer-Encoding: chunked") + b"0\r\nX-Trailer: " + b"a" * MIB,
    ],
    ids=["one over", "one header", "many headers", "line", "both", "chunk's line", "trailer"],
)
def test_a_head_over_the_limit_gets_431(node, head):
    assert "64 KiB" in node.exchange(head).error(431)


def test_a_head_at_the_limit_is_served(node):
    assert node.exchange(head_of_size(64 * KIB)).json() is True


def test_a_body_over_the_limit_gets_413_however_it_comes(node):
    body = b" " * (65 * MIB)
    for request in (
        post_head(f"Content-Length: {len(body)}") + body[: 8 * MIB],
        post_head("Transfer-Encoding: chunked") + b"%x\r\n" % len(body),
    ):
        assert "64 MiB" in node.exchange(request).error(413)


@pytest.mark.parametrize("path", [QUERIES, SQL, SQL + "/task", SQL + "/avatica/", TASKS, SUPERVISORS])
@pytest.mark.parametrize("opening", [b"[", b'{"a":'])
def test_deep_nesting_is_refused(node, path, opening):
    reply = node.post(path, b'{"context":' + opening * 100_000)
    assert reply.status == (500 if "avatica" in path else 400)
    assert b"200 levels" in reply.body


def test_deep_nesting_in_a_push_is_refused_and_stores_nothing(node):
    node.supervise(push_spec("pushed"))
    assert node.post("/v1/post/pushed", [event(0)]).json()["result"]["sent"] == 1
    deep = json.dumps(event(1)).encode()[:-1] + b',"deep":' + b"[" * 100_000 + b"]" * 100_000 + b"}"
    assert "deeper than 200 levels" in refusal_in(node.post("/v1/post/pushed", deep), 400)
    assert node.sql_rows("SELECT id FROM pushed") == [[0]]


def test_a_head_that_trickles_gets_408(node):
    with node.open() as connection:
        connection.sendall(head_of())
        assert reply_on(connection).status == 200
        connection.sendall(b"GET /status HTTP/1.1\r\nX-Slow: a")
        answer = trickle(connection)
    assert answer.startswith("HTTP/1.1 408")
    assert "headers did not come within 2 s (--slow-client-seconds)" in answer


@pytest.mark.parametrize("path", [QUERIES, "/henge/v1/load"])
def test_a_body_that_trickles_gets_408_however_well_it_began(node, path):
    form = "Content-Type: multipart/form-data; boundary=b"
    start = b'--b\r\nContent-Disposition: form-data; name="spec"\r\n\r\n' + b" " * 500_000
    with node.open() as connection:
        connection.sendall(post_head(f"Content-Length: {MIB}", form, path=path) + start)
        answer = trickle(connection)
    assert answer.startswith("HTTP/1.1 408")
    assert "least rate of 1 KiB a second" in answer


def test_a_silent_client_is_dropped_but_an_idle_one_is_kept(node):
    with node.open() as idle:
        idle.sendall(head_of())
        assert reply_on(idle).status == 200
        with node.open() as silent:
            assert reply_on(silent).error(408)
        idle.sendall(head_of())
        assert reply_on(idle).status == 200


def test_a_handshake_that_stalls_is_dropped(closing, tmp_path):
    authority = WebAuthority(tmp_path / "authority")
    node = (
        closing(EdgeNode(tmp_path / "node", ["--slow-client-seconds=1"], authority=authority))
        .start()
        .await_ready()
    )
    with node.open_plain() as silent, node.open_plain() as begun:
        begun.sendall(b"\x16\x03\x01")
        assert (silent.recv(1), begun.recv(1)) == (b"", b"")


def test_a_slow_body_that_keeps_the_rate_is_served(node):
    body = json.dumps(COUNT_ALL).encode().ljust(30 * KIB)
    with node.open() as connection:
        connection.sendall(post_head(f"Content-Length: {len(body)}"))
        for at in range(0, len(body), KIB):
            connection.sendall(body[at : at + KIB])
            time.sleep(0.1)
        assert reply_on(connection).json() == node.query(COUNT_ALL)


def test_a_client_that_stops_reading_is_cut_off_and_its_query_freed(node):
    with node.open() as connection:
        connection.sendall(query_request(ENDLESS_SCAN))
        assert connection.recv(12) == b"HTTP/1.1 200"
        assert node.open_queries() > 0
        wait_until_equal(node.open_queries, 0)
        with pytest.raises((ConnectionResetError, ssl.SSLError)):
            read_to_end(connection)


def test_a_client_that_reads_slowly_is_borne_with(node):
    with node.open() as connection, connection.makefile("rb") as answer:
        connection.sendall(query_request(ENDLESS_SCAN))
        for _ in range(50):
            assert len(answer.read(32 * KIB)) == 32 * KIB
            time.sleep(0.1)
        assert node.open_queries() > 0
    wait_until_equal(node.open_queries, 0)


@pytest.mark.parametrize("way", ["closes", "says goodbye"])
def test_a_hang_up_cancels_a_query_that_has_sent_nothing(node, way):
    with node.open() as connection:
        connection.sendall(query_request(ENDLESS_SUM))
        wait_for(node.open_queries)
        if way == "closes":
            connection.close()
        elif node.authority:
            connection.setblocking(False)
            with pytest.raises(ssl.SSLWantReadError):
                connection.unwrap()
        else:
            connection.shutdown(1)
        wait_until_equal(node.open_queries, 0)


def begin_post(node):
    """A connection that the node is serving, and that waits for two bytes of body."""
    connection = node.open()
    connection.sendall(post_head("Content-Length: 2", "Expect: 100-continue"))
    assert connection.recv(KIB).startswith(b"HTTP/1.1 100")
    return connection


def test_idle_connections_give_way_and_busy_ones_do_not(closing, tmp_path, authority):
    node = (
        closing(EdgeNode(tmp_path / "small", ["--max-connections", "3"], authority=authority))
        .start()
        .await_ready()
    )
    idle = []
    for _ in range(3):
        idle.append(closing(node.open()))
        idle[-1].sendall(head_of())
        assert reply_on(idle[-1]).status == 200
    busy = [closing(begin_post(node))]
    with contextlib.suppress(ssl.SSLError):
        assert idle[0].recv(1) == b""
    idle[1].sendall(head_of())
    assert reply_on(idle[1]).status == 200
    busy += [closing(begin_post(node)) for _ in range(2)]

    silent = [closing(node.open_plain()) for _ in range(100)]
    refused = node.get("/status/health")
    assert "limit of 3 connections (--max-connections)" in refused.error(503)
    assert refused.headers["Retry-After"] == "1"
    assert b"200 OK" not in read_to_end(silent[0])
    for connection in busy:
        connection.sendall(b"{}")
        assert "queryType" in reply_on(connection).error(400)
    assert node.get("/status/health").json() is True


def test_connections_may_take_half_of_the_descriptors(tmp_path):
    result = subprocess.run(
        [HENGE, "serve", "--http", ANY_PORT, "--max-connections", "257"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (512, 512)),
    )
    assert result.returncode == 2
    assert "--max-connections may be half of the limit on open files, which is 512" in result.stderr


@pytest.mark.parametrize("size", [f"Content-Length: {MIB + 1}", "Transfer-Encoding: chunked"])
@pytest.mark.parametrize("path", [QUERIES, "/v1/post/events", "/henge/v1/load"])
def test_a_stranger_is_refused_before_a_large_body_is_read(guarded, path, size):
    with guarded.open() as connection:
        connection.sendall(post_head(size, "Expect: 100-continue", path=path))
        assert connection.recv(12) == b"HTTP/1.1 401"


def test_a_caller_with_a_token_may_send_a_large_body(guarded):
    assert guarded.post(SQL, b'{"query": "SELECT 1 AS one"}'.ljust(2 * MIB)).json() == [{"one": 1}]


def test_a_trailer_does_not_pass_for_a_header(guarded):
    body = b'{"query": "SELECT 1"}'
    token = f"Authorization: Bearer {ADMIN_TOKEN}"
    chunks = b"%x\r\n%s\r\n0\r\n" % (len(body), body)
    foreign = b"Content-Encoding: gzip\r\n\r\n"
    assert guarded.exchange(
        post_head("Transfer-Encoding: chunked", token, path=SQL) + chunks + foreign
    ).json()


@pytest.mark.parametrize(
    ("origin", "host", "is_own"),
    [
        ("https://localhost:8888", "localhost:8888", True),
        ("HTTPS://LocalHost:8888", "localHOST:8888", True),
        ("https://localhost", "localhost:443", True),
        ("https://localhost:443", "localhost", True),
        ("https://[::1]:8888", "[::1]:8888", True),
        ("http://localhost:8888", "localhost:8888", "if plain"),
        ("http://localhost", "localhost:80", "if plain"),
        ("null", "localhost", False),
        ("localhost", "localhost", False),
        ("https://localhost", "localhost:80", False),
        ("https://localhost", "localhost:8888", False),
        ("https://localhost:8889", "localhost:8888", False),
        ("https://not-localhost", "localhost", False),
        ("https://localhost.example.test", "localhost", False),
        ("https://example.test/://localhost", "localhost", False),
        ("https://example.test@localhost", "localhost", False),
        ("extension://localhost", "localhost", False),
        ("https://", "", False),
    ],
)
def test_only_the_nodes_own_origin_is_served(node, guarded, origin, host, is_own):
    is_served = is_own is True or (is_own and not node.authority)
    for asked, token in ((node, []), (guarded, [f"Authorization: Bearer {ADMIN_TOKEN}"])):
        reply = asked.exchange(head_of(f"Origin: {origin}", *token, host=host))
        assert reply.json() is True if is_served else "other sites" in reply.error(403)


@pytest.mark.parametrize("name", ["Host", "Origin", "Authorization"])
def test_a_header_that_names_the_caller_may_come_only_once(node, name):
    reply = node.exchange(head_of(f"{name}: https://localhost", f"{name}: https://example.test"))
    assert f"more than one {name} header" in reply.error(400)


def test_an_open_port_beyond_loopback_is_refused(tmp_path):
    assert "--allow-open-http" in refusal("--http", SEEMINGLY_FAR, folder=tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("flag", "is_https", "warns"),
    [
        ("--allow-open-http", False, False),
        ("--require-tokens", False, True),
        ("--require-tokens", True, False),
    ],
)
def test_a_port_beyond_loopback_takes_tokens_or_a_flag(closing, tmp_path, flag, is_https, warns):
    authority = WebAuthority(tmp_path / "authority") if is_https else None
    node = closing(EdgeNode(tmp_path / "node", [flag], authority=authority))
    node.address = SEEMINGLY_FAR
    node.launch()
    log = wait_for(node.log, lambda log: "serves http" in log)
    assert ("beyond loopback without HTTPS" in log) == warns
