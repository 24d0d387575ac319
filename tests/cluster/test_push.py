"""POST /v1/post: its bodies, its keys, and what it answers while its supervisor changes."""

import gzip
import itertools
import json
import re
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import pytest
from client import QUERIES, SUPERVISORS, Reply
from events import COUNT_ALL, event, events, json_lines, stored_ids
from pushes import TEXT, counts_in, post_events, push, push_spec, refusal_in
from retention import STORED_EVENTS
from waiting import wait_for

NOTHING_STORED = "This request stored nothing"
CSV = {"inputFormat": {"type": "csv", "columns": ["time", "id", "page"]}}
NAMES = itertools.count()


@pytest.fixture(scope="module")
def server(start):
    return start()


@pytest.fixture
def datasource(server):
    """A new one on the server, which takes JSON."""
    return server.supervise(push_spec(f"events-{next(NAMES)}"))


def ids_of(node, datasource):
    query = {"queryType": "scan", "dataSource": datasource, "intervals": ["1000/3000"], "columns": ["id"]}
    return sorted(row["id"] for batch in node.query(query) for row in batch["events"])


def test_json_in_any_layout_is_queryable_once_it_is_acknowledged(server, datasource):
    layouts = [
        (json.dumps, {}),
        (lambda rows: json.dumps(rows, indent=2).replace("\n", "\r\n"), {}),
        (lambda rows: "".join(map(json.dumps, rows)), {"Content-Type": "application/json; charset=UTF-8"}),
        (lambda rows: "\ufeff" + json_lines(rows), {"Content-Type": "application/x-ndjson"}),
        (json_lines, TEXT),
    ]
    for n, (write, headers) in enumerate(layouts):
        assert push(server, write(events(3 * n, 3 * n + 3)).encode(), datasource, headers=headers) == (3, 3)
        assert ids_of(server, datasource) == list(range(3 * n + 3))
    assert push(server, b"", datasource) == push(server, [], datasource) == (0, 0)


def test_text_goes_through_the_parser_and_json_does_not(server):
    name = server.supervise(push_spec("zwölf Äpfel", io=CSV))
    lines = '\ufeff2024-01-01,1,"a,b"\r\n\r\nno time,2,c\r\n2024-01-01,3,é'.encode()
    assert push(server, lines, name, headers=TEXT) == (3, 2)
    assert push(server, [event(4)], name) == (1, 1)
    assert server.sql_rows(f'SELECT id, page FROM "{name}" ORDER BY id') == [
        [1, "a,b"],
        [3, "é"],
        [4, "page-4"],
    ]


@pytest.mark.parametrize("name", ["csv", "tsv", None])
@pytest.mark.parametrize("option", ["findColumnsFromHeader", "hasHeaderRow", "skipHeaderRows"])
def test_an_option_that_would_make_a_header_of_every_line_is_refused(server, name, option):
    options = {option: 1, "columns": ["time"]} if option == "skipHeaderRows" else {option: True}
    parse_spec = options | {"format": name, "timestampSpec": {"column": "time"}, "dimensionsSpec": {}}
    specs = {"parseSpec": push_spec(schema={"parser": {"type": "string", "parseSpec": parse_spec}})}
    if name:
        specs["inputFormat"] = push_spec(io={"inputFormat": options | {"type": name}})
    for place, spec in specs.items():
        message = server.post(SUPERVISORS, spec).error(400)
        assert f"{place}.{option}" in message
        assert "every pushed line" in message


def test_header_options_that_are_off_are_accepted(server):
    off = {"findColumnsFromHeader": False, "skipHeaderRows": 0}
    name = server.supervise(push_spec("headless", io={"inputFormat": CSV["inputFormat"] | off}))
    assert push(server, b"2024-01-01,1,a", name, headers=TEXT) == (1, 1)


def test_a_body_must_fit_an_eighth_of_the_memory(start_node):
    node = start_node("--memory", "64M").await_ready()
    node.supervise(push_spec())
    room = 8 * 2**20
    fitting = json_lines([event(0)]).encode().ljust(room - 64)
    with node.connect() as connection:
        connection.request("POST", "/v1/post/events", headers={"Content-Length": room + 1})
        before_its_body = Reply.read(connection.getresponse())
    for reply in [
        before_its_body,
        post_events(node, fitting + b" "),
        post_events(node, gzip.compress(b" " * 2**20) * 4096, headers={"Content-Encoding": "gzip"}),
        post_events(node, b"a\n" * (room // 64), headers=TEXT),
    ]:
        message = refusal_in(reply, 413)
        assert "8 MiB that this node's --memory allows" in message
        assert NOTHING_STORED in message
    assert push(node, fitting) == (1, 1)
    assert stored_ids(node) == [0]


def test_gzip_is_unpacked_up_to_its_limit(server, datasource):
    packed = {"Content-Encoding": "gzip"}
    body = gzip.compress(json_lines(events(0, 5000)).encode())
    assert "cut short" in refusal_in(post_events(server, body[:-9], datasource, headers=packed), 400)
    blanks = gzip.compress(b" " * 2**20) * 4096
    assert "64 MiB" in refusal_in(post_events(server, blanks, datasource, headers=packed), 413)
    assert push(server, body, datasource, headers=packed) == (5000, 5000)
    assert ids_of(server, datasource) == list(range(5000))


def test_a_refused_body_stores_nothing(server, datasource):
    good = json_lines(events(0, 2)).encode()
    for body, headers, named in [
        (good + b'{"id": 2,}', {}, "line 3, column 1"),
        (json.dumps(events(0, 2)).encode()[:-1], {}, "not closed"),
        (good, {"Content-Type": "application/x-www-form-urlencoded"}, "curl"),
        (good, {"Content-Type": "application/x-jackson-smile"}, "Smile"),
        (good, {"Content-Encoding": "br"}, "[br]"),
        (good.decode().encode("utf-16"), TEXT, "UTF-16"),
    ]:
        message = refusal_in(post_events(server, body, datasource, headers=headers), 400)
        assert named in message
        assert NOTHING_STORED in message
    assert "[absent]" in refusal_in(post_events(server, good, "absent"), 400)
    assert "async" in refusal_in(server.post(f"/v1/post/{datasource}?async=perhaps", good), 400)
    assert push(server, [event(7)], datasource) == (1, 1)
    assert ids_of(server, datasource) == [7]


def test_async_changes_only_the_reply(server, datasource):
    assert counts_in(server.post(f"/v1/post/{datasource}?async=true", [event(0)])) == (1, 0)
    assert ids_of(server, datasource) == [0]
    assert counts_in(server.post(f"/v1/post/{datasource}?async=no", [event(1)])) == (1, 1)


def test_events_may_name_their_datasources(server, datasource):
    other = server.supervise(push_spec("other"))
    named = [
        event(0) | {"dataSource": datasource},
        event(1) | {"feed": other},
        event(2) | {"feed": datasource},
    ]
    assert "Event 4 has no field" in refusal_in(post_events(server, [*named, event(3)], None), 400)
    assert NOTHING_STORED in refusal_in(post_events(server, [*named, event(3) | {"feed": "zz"}], None), 400)
    assert "in the path" in refusal_in(post_events(server, b"a", None, headers=TEXT), 400)
    assert push(server, named, None, key="both") == push(server, named, None, key="both") == (3, 3)
    assert (ids_of(server, datasource), ids_of(server, other)) == ([0, 2], [1])


def test_a_window_drops_what_is_outside_its_buckets(server):
    name = server.supervise(push_spec("windowed", io={"windowPeriod": "PT10M"}))
    now, day = int(time.time() * 1000), 86_400_000
    times = [now // day * day, now, (now // day + 1) * day - 1, now - 2 * day, now + 2 * day]
    assert push(server, [event(n) | {"time": at} for n, at in enumerate(times)], name) == (5, 3)
    assert ids_of(server, name) == [0, 1, 2]


def test_a_key_stores_its_events_once_however_many_send_it(server, datasource):
    body = [*events(0, 2), {"time": "never"}]
    with ThreadPoolExecutor(8) as senders:
        assert set(senders.map(lambda _: push(server, body, datasource, key="a"), range(8))) == {(3, 2)}
    packed = gzip.compress(json_lines(body).encode())
    assert push(server, packed, datasource, key="a", headers={"Content-Encoding": "gzip"}) == (3, 2)
    assert "Idempotency-Key" in refusal_in(post_events(server, [event(2)], datasource, key="a"), 422)
    assert ids_of(server, datasource) == [0, 1]
    assert push(server, body, datasource, key="b") == push(server, body, datasource) == (3, 2)
    assert ids_of(server, datasource) == [0, 0, 0, 1, 1, 1]


def test_keys_hold_across_restarts_publishing_and_regrouping(node):
    def push_all():
        for n in range(12):
            assert push(node, [event(n)], key=f"key-{n}") == (1, 1)
        assert stored_ids(node) == list(range(12))

    node.supervise(push_spec())
    push_all()
    node.restart()
    push_all()
    node.supervise(push_spec(io={"taskCount": 3}))
    push_all()
    assert node.get(f"{STORED_EVENTS}/segments").json()
    node.restart()
    push_all()
    assert "other events" in refusal_in(post_events(node, [event(99)], key="key-0"), 422)


@pytest.mark.parametrize("has_keys", [False, True])
def test_pushes_are_dealt_to_all_groups(server, has_keys):
    name = server.supervise(push_spec(f"dealt-{has_keys}", io={"taskCount": 3}))
    # A key waits for its group, so after these all have their leaders.
    for n in range(20):
        push(server, [{}], name, key=f"early-{n}")
    for n in range(30):
        assert push(server, [event(n)], name, key=str(n) if has_keys else None) == (1, 1)
    assert ids_of(server, name) == list(range(30))
    query = {"queryType": "segmentMetadata", "dataSource": name, "intervals": ["1000/3000"]}
    groups = [part["numRows"] for part in server.query(query)]
    assert len(groups) == 3
    assert min(groups) > 0 if has_keys else groups == [10, 10, 10]


def test_a_suspended_supervisor_refuses_and_keeps_its_rows(server, datasource):
    assert push(server, [event(0)], datasource) == (1, 1)
    server.supervise(push_spec(datasource) | {"suspended": True})
    message = refusal_in(post_events(server, [event(1)], datasource, key="a"), 503)
    assert "suspended" in message
    assert NOTHING_STORED in message
    assert ids_of(server, datasource) == [0]
    server.supervise(push_spec(datasource))
    assert push(server, [event(1)], datasource, key="a") == (1, 1)
    assert ids_of(server, datasource) == [0, 1]


def test_the_push_after_an_update_has_the_new_spec(server, datasource):
    assert push(server, [event(0)], datasource) == (1, 1)
    server.supervise(push_spec(datasource, io=CSV))
    assert push(server, b"2024-01-01,1,a", datasource, headers=TEXT) == (1, 1)


@pytest.mark.parametrize("has_keys", [False, True])
def test_updates_and_termination_under_load_store_exactly_what_was_acknowledged(server, datasource, has_keys):
    numbers = itertools.count()
    acknowledged = []
    has_failed = threading.Event()

    def send():
        while not has_failed.is_set():
            n = next(numbers)
            reply = post_events(server, [event(n)], datasource, key=str(n) if has_keys else None)
            if reply.status != 200:
                return refusal_in(reply, 400)
            acknowledged.append(n)
        return None

    def await_more():
        wanted = len(acknowledged) + 20
        wait_for(lambda: len(acknowledged) >= wanted or any(sender.done() for sender in senders))

    with ThreadPoolExecutor(4) as pool:
        senders = [pool.submit(send) for _ in range(4)]
        try:
            for groups in (2, 3, 1):
                await_more()
                server.supervise(push_spec(datasource, io={"taskCount": groups}))
            await_more()
            assert not any(sender.done() and sender.result() for sender in senders)
            server.post(f"{SUPERVISORS}/{datasource}/terminate").json()
        except BaseException:
            has_failed.set()
            raise
    assert all(NOTHING_STORED in sender.result() for sender in senders)
    assert ids_of(server, datasource) == sorted(acknowledged)


def test_overload_is_refused_while_earlier_pushes_wait_for_a_worker(start_node, closed_port, tmp_path):
    shared = ("--deep-storage", tmp_path / "deep-storage")
    roles = ("--roles", "coordinator,overlord,broker,historical")
    node = start_node(*roles, "--memory", "256M", "--listen", closed_port.address, *shared).await_ready()
    node.supervise(push_spec())
    # Each is all that the node holds, at this --memory.
    bodies = [[event(n) | {"padding": "x" * 2**24}] for n in range(2)]
    with ThreadPoolExecutor(2) as pool:
        senders = {pool.submit(post_events, node, body, key=str(n)): n for n, body in enumerate(bodies)}
        refused = next(as_completed(senders))
        message = refusal_in(refused.result(), 503)
        assert "overloaded" in message
        assert NOTHING_STORED in message
        start_node("--roles", "worker", "--join", closed_port.address, *shared)
    for n, body in enumerate(bodies):
        wait_for(lambda n=n, body=body: post_events(node, body, key=str(n)).status == 200)
    assert stored_ids(node) == [0, 1]


def is_parsing(node):
    """Whether a JavaScript parser's process is at work."""
    threads = Path(f"/proc/{node.process.pid}/task").iterdir()
    children = [child for thread in threads for child in (thread / "children").read_text().split()]
    return any(") R " in Path(f"/proc/{child}/stat").read_text() for child in children)


def test_a_push_that_its_worker_dies_under_says_that_it_may_be_stored(start_pair):
    node, worker = start_pair("coordinator,overlord,broker,historical", "worker")
    slow = "function(line) { for (var end = Date.now() + 200; Date.now() < end;); return JSON.parse(line); }"
    node.supervise(push_spec(io={"inputFormat": {"type": "javascript", "function": slow}}))
    assert push(node, [event(0)]) == (1, 1)
    with ThreadPoolExecutor(1) as pool:
        reply = pool.submit(post_events, node, json_lines(events(1, 400)).encode(), headers=TEXT)
        wait_for(lambda: is_parsing(worker))
        worker.kill()
    assert "may have been stored; without an Idempotency-Key" in refusal_in(reply.result(), 503)
    worker.start()
    wait_for(lambda: post_events(node, [event(1)], key="next").status == 200)
    assert stored_ids(node) == [0, 1]


@pytest.mark.measures_memory  # the function's process is kept between pushes only while it is small
def test_a_replay_is_named_by_the_status_and_by_what_it_holds_up(node):
    # Quick only in the process that saw event 0, which is published and so not replayed.
    slow_after_restart = """function(line) {
        globalThis.isQuick ||= JSON.parse(line).id == 0;
        for (var end = Date.now() + 500; !isQuick && Date.now() < end;);
        return JSON.parse(line);
    }"""
    node.supervise(push_spec(io={"inputFormat": {"type": "javascript", "function": slow_after_restart}}))
    push(node, json_lines([event(0)]).encode(), headers=TEXT)
    node.post(f"{SUPERVISORS}/events/taskGroups/handoff", {"taskGroupIds": [0]})
    node.await_stream(publishedOffsets={"0": 1})
    for _ in range(3):
        assert push(node, json_lines(events(1, 1001)).encode(), headers=TEXT) == (1000, 1000)
    node.kill()
    node.start()
    wait_for(lambda: node.get(f"{SUPERVISORS}/events/status").status == 200)
    node.await_stream(state="PENDING", detailedState="REPLAYING_LOG", aggregateLag=3, healthy=True)
    with ThreadPoolExecutor() as pool:
        pushed = pool.submit(post_events, node, [event(0)])
        queries = [
            pool.submit(node.post, QUERIES, COUNT_ALL),
            pool.submit(node.post_sql, "SELECT id FROM events"),
        ]
    assert "[events] is replaying its push log" in refusal_in(pushed.result(), 503)
    assert NOTHING_STORED in refusal_in(pushed.result(), 503)
    for query in queries:
        assert "[events] ready; it is replaying its push log" in query.result().error(503)


def test_the_last_counts_are_logged_when_the_node_stops(node):
    node.supervise(push_spec(logCountsPeriod="PT1H"))
    push(node, events(0, 3))
    assert node.stop(signal.SIGTERM) == 0
    assert node.log().count("Flushed {/v1/post/events={receivedCount=3, sentCount=3,") == 1


def test_the_counts_of_pushes_are_logged(server):
    name = server.supervise(push_spec("counted", io={"windowPeriod": "PT1H"}, logCountsPeriod="PT0.1S"))
    push(server, [{"time": int(time.time() * 1000)}] * 3 + events(0, 2) + [{}], name)
    counts = "receivedCount={}, sentCount={}, droppedCount={}, unparseableCount={}"
    line = "Flushed {{/v1/post/counted={{" + counts + "}}}}"
    log = wait_for(server.log, lambda log: line.format(0, 0, 0, 0) in log)
    assert re.findall(r"Flushed \S+=.*}}", log)[0] == line.format(6, 3, 2, 1)


def test_keys_outlast_termination_and_belong_to_the_supervisor_s_id(server):
    name = f"events-{next(NAMES)}"
    for suffix, copies in [("a", 1), ("a", 1), ("b", 2)]:
        supervisor = server.supervise(push_spec(name) | {"id": name + suffix})
        assert push(server, events(0, 1), name, key="key") == (1, 1)
        assert ids_of(server, name) == [0] * copies
        assert server.post(f"{SUPERVISORS}/{supervisor}/terminate").status == 200
