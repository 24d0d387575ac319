"""Cancelling SQL, its timeout, and streamed answers. Endless queries make the order of events certain."""

import http.client
import json

import pytest
from client import QUERIES, SQL, Reply
from events import batch_spec, events
from waiting import wait_until_equal

MIB = 2**20
ROWS = 1000
ENDLESS = "events a, events b, events c, events d"
ENDLESS_SUM = f"SELECT SUM(a.id * b.id + c.id * d.id) FROM {ENDLESS}"


@pytest.fixture
def pair(start_pair):
    leader, joiner = start_pair("coordinator,overlord,broker", "broker,historical,worker")
    leader.load(batch_spec(events(0, ROWS)))
    return leader, joiner


def await_queries(node, count):
    wait_until_equal(lambda: node.role_total("broker", "queries"), count)


@pytest.mark.parametrize("route", [SQL, QUERIES])
def test_a_query_is_cancelled_through_any_node(pair, route):
    leader, joiner = pair
    with leader.connect() as connection:
        connection.request("POST", SQL, f"SET sqlQueryId = 'a/b'; {ENDLESS_SUM}")
        await_queries(leader, 1)
        assert "[another]" in joiner.call("DELETE", f"{SQL}/another").error(404)
        assert joiner.call("DELETE", f"{route}/a%2Fb").status == 202
        reply = Reply.read(connection.getresponse())
    assert reply.error(500, "Query cancelled")
    assert reply.headers["X-Druid-SQL-Query-Id"] == "a/b"
    await_queries(leader, 0)
    assert joiner.call("DELETE", f"{SQL}/a%2Fb").error(404)


def test_a_query_ends_with_its_timeout_or_its_client(pair):
    leader, _ = pair
    assert leader.post_sql(ENDLESS_SUM, context={"timeout": 300}).error(504, "Query timeout")
    await_queries(leader, 0)
    with leader.connect() as connection:
        connection.request("POST", SQL, ENDLESS_SUM)
        await_queries(leader, 1)
    await_queries(leader, 0)


@pytest.mark.parametrize("columns", ["a.id, b.id, c.id, d.page", ", ".join(["d.page"] * 200)], ids=len)
@pytest.mark.measures_memory
def test_an_endless_answer_waits_for_its_client_in_bounded_memory(pair, columns):
    leader, _ = pair
    before = leader.heap_bytes()
    with leader.connect() as connection:
        connection.request("POST", SQL, f"SELECT {columns} FROM {ENDLESS}")
        response = connection.getresponse()
        assert len(response.read(16 * MIB)) == 16 * MIB
        wait_until_equal(lambda: leader.role_total("broker", "queriesAtWork"), 0)
        assert leader.heap_bytes() - before < 100 * MIB


def test_an_answer_that_has_begun_is_cut_when_cancelled(pair):
    leader, _ = pair
    with leader.connect() as connection:
        request = {"query": f"SELECT a.id, b.id, c.id, d.id FROM {ENDLESS}", "resultFormat": "csv"}
        connection.request("POST", SQL, json.dumps(request))
        response = connection.getresponse()
        assert leader.call("DELETE", f"{SQL}/{response.headers['X-Druid-SQL-Query-Id']}").status == 202
        with pytest.raises(http.client.IncompleteRead) as cut:
            response.read()
    assert not cut.value.partial.endswith(b"\n\n")


@pytest.mark.parametrize("name", ["array", "arrayLines", "csv"])
def test_an_answer_of_many_parts_is_whole(pair, name):
    leader, _ = pair
    query = "SELECT a.id * 200 + b.id, REPEAT(a.page, 5) FROM events a, events b WHERE b.id < 200"
    reply = leader.post_sql(query, resultFormat=name)
    assert reply.headers["Transfer-Encoding"] == "chunked"
    if name == "array":
        numbers = [number for number, _ in reply.json()]
    else:
        assert reply.body.endswith(b"\n\n")
        numbers = [int(line.lstrip(b"[").split(b",")[0]) for line in reply.body[:-2].split(b"\n")]
    assert sorted(numbers) == list(range(ROWS * 200))
