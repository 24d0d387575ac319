"""What the clients of a node see when it gets SIGTERM."""

import http.client
import itertools
import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from client import READINESS, Reply
from events import TOPIC, await_ids, event, stored_ids, stream_spec
from pushes import post_events, push_spec
from waiting import PATIENCE_SECONDS, wait_for


def begin_post(connection, path, body):
    """Returns once the node has read the head, and waits for the body."""
    headers = {"Content-Type": "application/json", "Content-Length": len(body), "Expect": "100-continue"}
    connection.request("POST", path, headers=headers)
    go_on = b"HTTP/1.1 100 Continue\r\n\r\n"
    assert connection.sock.recv(len(go_on)) == go_on


def is_listening(node):
    host, port = node.address.split(":")
    with socket.socket() as probe:
        return probe.connect_ex((host, int(port))) == 0


def await_end(node):
    assert node.process.wait(PATIENCE_SECONDS) == 0
    node.process = None


@pytest.mark.parametrize("path", ["/v1/post/events", f"/henge/v1/topics/{TOPIC}"])
def test_a_write_under_way_gets_its_reply_and_a_later_one_is_refused(node, kafka, path):
    node.supervise(stream_spec(kafka) if "topics" in path else push_spec())
    node.post(path, [event(0)]).json()
    body = json.dumps([event(1)]).encode()
    with node.connect() as under_way, node.connect() as idle:
        idle.request("GET", READINESS)
        idle.getresponse().read()
        begin_post(under_way, path, body)
        node.process.send_signal(signal.SIGTERM)
        wait_for(lambda: not is_listening(node))
        idle.request("POST", path, json.dumps([event(2)]), {"Content-Type": "application/json"})
        refusal = Reply.read(idle.getresponse())
        under_way.send(body)
        reply = Reply.read(under_way.getresponse())
    assert "stopping" in refusal.error(503)
    assert refusal.headers["Retry-After"] == "1"
    assert reply.json() == {"result": {"received": 1, "sent": 1}}
    assert reply.headers["Connection"] == "close"
    await_end(node)
    await_ids(node.start().await_ready(), range(2))


def test_a_client_that_stalls_does_not_keep_the_node_alive(node):
    with node.connect() as stalled:
        begin_post(stalled, "/v1/post/events", b"never sent")
        assert node.stop(signal.SIGTERM) == 0


def test_senders_without_keys_hear_of_every_push_that_is_stored(node):
    numbers = itertools.count()
    acknowledged = []

    def send():
        try:
            while post_events(node, [event(n := next(numbers))]).status == 200:
                acknowledged.append(n)
        except (OSError, http.client.HTTPException):
            pass

    node.supervise(push_spec(io={"taskCount": 2}))
    for _ in range(3):
        wanted = len(acknowledged) + 30
        with ThreadPoolExecutor(8) as pool:
            senders = [pool.submit(send) for _ in range(8)]
            try:
                wait_for(lambda: len(acknowledged), lambda count, wanted=wanted: count >= wanted)
            finally:
                assert node.stop(signal.SIGTERM) == 0
        assert [sender.result() for sender in senders] == [None] * 8
        node.start().await_ready()
        assert stored_ids(node) == sorted(acknowledged)
