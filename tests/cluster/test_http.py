"""The HTTP server: errors, the protocol's corners, and long answers."""

import contextlib
import http.client
import json
import socket

import pytest
from client import QUERIES, READINESS, SUPERVISORS, TASKS, Reply
from events import COUNT_ALL, batch_spec, events, json_lines, local_files, query_of, stream_spec, total
from processes import Node
from waiting import PATIENCE_SECONDS, wait_for, wait_until_equal

# Its scan is several times what the sockets' buffers hold.
ROWS = 200_000


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    """Shared, since no test here changes what it holds."""
    folder = tmp_path_factory.mktemp("http")
    (folder / "events.json").write_text(json_lines(events(0, ROWS)))
    with contextlib.closing(Node(folder / "node", [])) as shared:
        shared.start().await_ready().load(batch_spec(local_files(folder / "events.json")))
        yield shared


def open_socket(node):
    host, port = node.address.split(":")
    return socket.create_connection((host, int(port)), timeout=PATIENCE_SECONDS)


def read_reply(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return Reply.read(response)


def post_head(length, *lines):
    return "\r\n".join(
        [f"POST {QUERIES} HTTP/1.1", "Host: localhost", f"Content-Length: {length}", *lines, "", ""]
    ).encode()


def changed(document, path, value):
    *parents, last = path.split(".")
    holder = document = json.loads(json.dumps(document))
    for key in parents:
        holder = holder[key]
    holder[last] = value
    return document


def open_queries(node):
    return node.role_figures("broker", "queries") + node.role_figures("historical", "queries")


def test_status_health_and_readiness(node):
    status = node.get("/status").json()
    assert "henge" in status["version"]
    assert status["memory"]["maxMemory"] == 4 << 30
    assert node.get("/status/health").json() is True
    assert node.get(READINESS).status == 200


def test_every_role_reports_its_status(node):
    (roles,) = node.get("/henge/v1/roles").json().values()
    assert roles.keys() >= {
        "broker",
        "historical",
        "loader",
        "coordinator",
        "balancer",
        "metadata",
        "overlord",
    }
    assert not any("error" in status for status in roles.values())


@pytest.mark.parametrize(
    ("field", "value", "named"),
    [
        ("queryType", "histogram", "histogram"),
        ("dataSource", None, "dataSource"),
        ("intervals", ["yesterday/today"], "yesterday"),
        ("granularity", "fortnight", "fortnight"),
        ("filter", {"type": "telepathy"}, "telepathy"),
        ("aggregations", [{"type": "longSum", "name": "sum"}], "aggregations[0].fieldName"),
        ("context", {"timeout": "soon"}, "context.timeout"),
        ("context", {"priority": "high"}, "context.priority"),
        ("context", {"useCache": "perhaps"}, "context.useCache"),
    ],
)
def test_a_bad_query_is_refused_by_field(node, field, value, named):
    message = node.post(QUERIES, COUNT_ALL | {field: value}).error(400)
    assert field in message
    assert named in message


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("type", "index_realtime"),
        ("spec.dataSchema.dataSource", "a/b"),
        ("spec.dataSchema.granularitySpec.queryGranularity", "month"),
        ("spec.ioConfig.inputFormat.type", "papyrus"),
        ("spec.tuningConfig.maxRowsInMemory", "many"),
    ],
)
def test_a_bad_task_is_refused_by_field(node, path, value):
    assert path in node.post(TASKS, changed(batch_spec(events(0, 1)), path, value)).error(400)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("type", "semaphore"),
        ("spec.ioConfig.topic", "two words"),
        ("spec.ioConfig.consumerProperties", {}),
        ("spec.tuningConfig.intermediatePersistPeriod", "often"),
    ],
)
def test_a_bad_supervisor_is_refused_by_field(node, closed_port, path, value):
    assert path in node.post(SUPERVISORS, changed(stream_spec(closed_port), path, value)).error(400)
    assert node.get(SUPERVISORS).json() == []


@pytest.mark.parametrize("route", [QUERIES, TASKS, SUPERVISORS])
@pytest.mark.parametrize("body", [b"", b"{", b"[]", b'{"a": "\xff"}'])
def test_a_body_that_is_no_json_object_is_refused(node, route, body):
    assert node.post(route, body).error(400)


def test_what_does_not_exist_is_named_in_a_404(node):
    assert "/druid/v3" in node.get("/druid/v3").error(404)
    assert "[no such task]" in node.get(f"{TASKS}/no%20such%20task/status").error(404)
    assert node.get(f"{TASKS}/%ff/status").error(404)
    assert "[absent]" in node.get(f"{SUPERVISORS}/absent").error(404)
    assert "[absent]" in node.post(f"{SUPERVISORS}/absent/terminate").error(404)


def test_druid_routes_that_henge_lacks_are_named_in_a_501(node):
    assert "/sql/statements" in node.post(f"{QUERIES}/sql/statements", {"query": "SELECT 1"}).error(501)
    assert "Backfill" in node.post(f"{SUPERVISORS}/events/resetToLatestAndBackfill").error(501)


def test_a_wrong_method_gets_the_right_ones(node):
    reply = node.call("DELETE", SUPERVISORS)
    assert "POST, GET" in reply.error(405)
    assert reply.headers["Allow"] == "POST, GET"


def test_a_body_over_the_limit_is_refused_before_it_is_sent(node):
    with open_socket(node) as connection:
        connection.sendall(post_head(65 << 20, "Expect: 100-continue"))
        assert "64 MiB" in read_reply(connection).error(413)


def test_what_is_not_http_is_refused(node):
    with open_socket(node) as connection:
        connection.sendall(b"hello there\r\n\r\n")
        assert "Malformed" in read_reply(connection).error(400)


def test_headers_that_cannot_be_honoured_are_refused(node):
    assert "Content-Encoding" in node.call("POST", QUERIES, COUNT_ALL, {"Content-Encoding": "gzip"}).error(
        415
    )
    assert "other sites" in node.call("POST", QUERIES, COUNT_ALL, {"Origin": "http://example.test"}).error(
        403
    )
    assert node.call("POST", QUERIES, COUNT_ALL, {"Origin": f"http://{node.address}"}).status == 200


@pytest.mark.parametrize("suffix", ["/", "?pretty", "/?pretty"])
def test_trailing_slashes_and_query_strings_make_no_difference(node, suffix):
    assert node.post(QUERIES + suffix, COUNT_ALL).json() == node.query(COUNT_ALL)
    assert node.get("/status/health" + suffix).json() is True


def test_a_client_that_expects_100_continue_gets_it(node):
    body = json.dumps(COUNT_ALL).encode()
    go_ahead = b"HTTP/1.1 100 Continue\r\n\r\n"
    with open_socket(node) as connection:
        connection.sendall(post_head(len(body), "Expect: 100-continue"))
        assert connection.recv(len(go_ahead)) == go_ahead
        connection.sendall(body)
        assert read_reply(connection).json() == node.query(COUNT_ALL)


def test_one_connection_serves_errors_heads_and_chunked_bodies_in_turn(node):
    query = json.dumps(COUNT_ALL).encode()
    with node.connect() as connection:
        connection.connect()
        first_socket = connection.sock
        for method, path, body, status in [
            ("POST", QUERIES, b"{", 400),
            ("HEAD", "/status", None, 200),
            ("POST", QUERIES, iter([query[:9], query[9:]]), 200),
            ("GET", "/status/health", None, 200),
        ]:
            connection.request(method, path, body)
            assert Reply.read(connection.getresponse()).status == status
        assert connection.sock is first_socket


def test_a_query_id_comes_back_in_a_header(node):
    reply = node.post(QUERIES, COUNT_ALL | {"context": {"queryId": "mine\r\nX-Other: 1"}})
    assert reply.headers["X-Druid-Query-Id"] == "mine??X-Other: 1"
    assert node.post(QUERIES, COUNT_ALL).headers["X-Druid-Query-Id"]


def test_a_large_scan_is_streamed_whole(node):
    reply = node.post(QUERIES, query_of("scan"))
    assert reply.headers["Transfer-Encoding"] == "chunked"
    assert sorted(row["id"] for batch in reply.json() for row in batch["events"]) == list(range(ROWS))


def test_a_client_that_hangs_up_frees_its_query(node):
    with node.connect() as connection:
        connection.request("POST", QUERIES, json.dumps(query_of("scan")))
        with connection.getresponse() as response:
            assert response.read(1) == b"["
            assert node.role_figures("broker", "queries") == ["1"]
    wait_until_equal(lambda: open_queries(node), ["0", "0"])
    assert total(node) == ROWS


def test_an_answer_that_times_out_halfway_does_not_look_whole(node):
    with node.connect() as connection:

        def begin():
            connection.close()
            connection.request("POST", QUERIES, json.dumps(query_of("scan", context={"timeout": 500})))
            return connection.getresponse()

        response = wait_for(begin, lambda begun: begun.status == 200)
        wait_until_equal(lambda: open_queries(node), ["0", "0"])
        with pytest.raises(http.client.IncompleteRead):
            response.read()


def test_a_query_past_its_timeout_gets_504(node):
    query = query_of("groupBy", granularity="none", dimensions=["id", "page"], context={"timeout": 1})
    refusal = wait_for(lambda: node.post(QUERIES, query), lambda reply: reply.status != 200)
    assert refusal.error(504, "Query timeout")
