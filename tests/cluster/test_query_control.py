"""Cancelling queries, their priorities and their queue. Endless queries make the order of events certain."""

import http.client
import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from client import QUERIES, Reply
from events import COUNT, COUNT_ALL, await_ids, batch_spec, events, query_of, stream_spec, total
from waiting import PATIENCE_SECONDS, wait_for, wait_until_equal

MIB = 2**20
ROWS = 1000
APART = ("coordinator,overlord,broker", "broker,historical,worker")


def multiplied(*factors):
    """Each event as often as the product of the factors. The column `n` numbers all those rows."""
    source, number = "events", "id"
    for at, factor in enumerate(factors):
        right = {"type": "inline", "columnNames": ["x"], "rows": [[copy] for copy in range(factor)]}
        source = {"type": "join", "left": source, "right": right, "rightPrefix": f"r{at}_", "condition": "1"}
        source["joinType"] = "INNER"
        number = f"({number}) * {factor} + r{at}_x"
    column = {"type": "expression", "name": "n", "expression": number, "outputType": "LONG"}
    return {"dataSource": source, "virtualColumns": [column]}


def sum_over(*factors):
    total_of_n = {"type": "longSum", "name": "n", "fieldName": "n"}
    return query_of("timeseries", aggregations=[total_of_n], **multiplied(*factors))


def groups_over(*factors):
    dimension = {"dimension": "n", "outputType": "LONG"}
    return query_of("groupBy", dimensions=[dimension], aggregations=[COUNT], **multiplied(*factors))


ENDLESS_SUM = sum_over(1000, 1000, 1000)
ENDLESS_GROUPS = groups_over(1000, 1000, 1000)
ENDLESS_SCAN = query_of("scan", columns=["n", "page"], **multiplied(1000, 1000, 1000))


@pytest.fixture
def send(closing):
    """Posts a query without waiting, and returns its connection."""

    def post(node, query, **context):
        connection = closing(http.client.HTTPConnection(node.address, timeout=PATIENCE_SECONDS))
        body = json.dumps(query | {"context": {"useCache": False, "populateCache": False} | context})
        connection.request("POST", QUERIES, body)
        return connection

    return post


def reply_on(connection):
    return Reply.read(connection.getresponse())


def loaded(node):
    node.await_ready().load(batch_spec(events(0, ROWS)))
    return node


def await_figure(node, role, name, wanted):
    wait_until_equal(lambda: node.role_total(role, name), wanted)


def await_idle(node):
    for role in ("broker", "historical", "worker"):
        await_figure(node, role, "queries", 0)
        await_figure(node, role, "queriesAtWork", 0)


def used_memory(node):
    return node.get("/status").json()["memory"]["usedMemory"]


@pytest.mark.parametrize("ending", ["delete", "hang-up", "timeout", "broker's death"])
def test_an_ended_query_stops_on_the_data_node_and_frees_it(start_pair, send, ending):
    leader, joiner = start_pair(*APART, "--memory", "256M")
    loaded(leader)
    timeout = 3000 if ending == "timeout" else 0
    connection = send(leader, ENDLESS_GROUPS, queryId="a/b", spillAfterBytes=8 * MIB, timeout=timeout)
    if ending == "timeout":
        assert "timeout" in reply_on(connection).error(504, "Query timeout")
    else:
        wait_for(lambda: joiner.spill_files() > 0 and used_memory(joiner) > MIB)
    if ending == "delete":
        joiner.cancel("another")
        assert leader.role_total("historical", "queries") == 1
        joiner.cancel("a/b")
        reply = reply_on(connection)
        assert "cancelled" in reply.error(500, "Query cancelled")
        assert reply.headers["X-Druid-Query-Id"] == "a/b"
    elif ending == "hang-up":
        connection.close()
    elif ending == "broker's death":
        leader.restart()
        joiner.await_ready()
    await_idle(leader)
    wait_for(lambda: joiner.spill_files() == 0 and used_memory(joiner) < MIB)
    assert total(leader) == ROWS


def test_cancelling_ends_all_queries_of_an_id_on_live_rows_too(start_pair, kafka, send):
    leader, joiner = start_pair(*APART)
    loaded(leader).supervise(stream_spec(kafka))
    kafka.produce(events(ROWS, 2 * ROWS))
    await_ids(leader, range(2 * ROWS))
    connections = [send(node, ENDLESS_SUM, queryId="both") for node in (leader, joiner)]
    # The historical also reads the live rows for the broker of its own process.
    for role, queries in (("historical", 2), ("worker", 1)):
        await_figure(leader, role, "queriesAtWork", queries)
    leader.cancel("both")
    for connection in connections:
        assert reply_on(connection).error(500, "Query cancelled")
    await_idle(leader)


@pytest.mark.measures_memory
def test_a_scan_waits_for_a_slow_client_in_bounded_memory_and_can_be_cancelled(start_pair, send):
    leader, joiner = start_pair(*APART)
    loaded(leader)
    before = [node.heap_bytes() for node in (leader, joiner)]
    response = send(leader, ENDLESS_SCAN).getresponse()
    for _ in range(4):
        assert len(response.read(8 * MIB)) == 8 * MIB
        for role in ("historical", "broker"):
            await_figure(leader, role, "queriesAtWork", 0)
    for node, bytes_before in zip((leader, joiner), before, strict=True):
        assert node.heap_bytes() - bytes_before < 100 * MIB
    joiner.cancel(response.headers["X-Druid-Query-Id"])
    await_idle(leader)
    with pytest.raises(http.client.IncompleteRead):
        response.read()


def test_a_light_query_overtakes_many_heavy_ones(node, send):
    loaded(node)
    for _ in range(30):
        send(node, ENDLESS_SUM)
    await_figure(node, "historical", "queriesAtWork", 30)
    assert total(node) == ROWS
    assert node.role_total("historical", "queriesAtWork") == 30


@pytest.fixture
def one_core_node(start_node):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        return start_node()
    finally:
        os.sched_setaffinity(0, cores)


def test_a_short_query_of_low_priority_waits_for_the_core(one_core_node, send):
    node = loaded(one_core_node)
    send(node, ENDLESS_SUM, queryId="urgent", priority=2)
    await_figure(node, "historical", "queriesAtWork", 1)
    short = send(node, sum_over(1000), priority=-1)
    await_figure(node, "historical", "queriesAtWork", 2)
    # With an equal share of the core, the short one would end long before this does.
    assert reply_on(send(node, sum_over(3, 1000), priority=3)).status == 200
    assert node.role_total("historical", "queriesAtWork") == 2
    node.cancel("urgent")
    assert reply_on(short).json()[0]["result"] == {"n": sum(range(ROWS * 1000))}


def test_queries_past_the_limits_wait_by_priority_and_then_are_refused(start_node, send):
    node = loaded(start_node("--max-running-queries", "1", "--max-queued-queries", "3"))
    assert total(node) == ROWS
    send(node, ENDLESS_SUM, queryId="running")
    await_figure(node, "broker", "queries", 1)
    assert reply_on(send(node, COUNT_ALL, timeout=50)).error(504, "Query timeout")

    waiting = {}
    for name, query, priority in [
        ("low", COUNT_ALL, -1),
        ("first", ENDLESS_SUM, 0),
        ("second", COUNT_ALL, 0),
    ]:
        waiting[name] = send(node, query, queryId=name, priority=priority)
        await_figure(node, "broker", "queriesWaiting", len(waiting))
    assert "runs 1 at once" in reply_on(send(node, COUNT_ALL)).error(429, "Query capacity exceeded")
    assert reply_on(send(node, COUNT_ALL, priority=1)).status == 200
    assert node.post(QUERIES, COUNT_ALL).headers["X-Henge-Cache"] == "hit"

    node.cancel("running")
    await_figure(node, "broker", "queriesWaiting", 2)
    node.cancel("second")
    assert reply_on(waiting["second"]).error(500, "Query cancelled")
    assert node.role_total("broker", "queriesWaiting") == 1
    waiting["first"].close()
    assert reply_on(waiting["low"]).json()[0]["result"] == {"rows": ROWS}
    await_idle(node)


@pytest.mark.measures_memory
def test_a_crowd_of_large_queries_is_answered_near_the_memory_limit(start_node):
    node = loaded(start_node("--memory", "64M"))
    limit = {
        "type": "default",
        "limit": 1,
        "columns": [{"dimension": "n", "direction": "descending", "dimensionOrder": "numeric"}],
    }
    query = groups_over(150) | {"limitSpec": limit, "context": {"useCache": False, "resultAsArray": True}}
    samples = [node.heap_bytes()]
    with ThreadPoolExecutor(24) as pool:
        answers = [pool.submit(node.query, query) for _ in range(24)]
        for answer in answers:
            wait_for(lambda waited=answer: samples.append(node.heap_bytes()) or waited.done())
            assert answer.result() == [[ROWS * 150 - 1, 1]]
    assert max(samples) - samples[0] < 2 * 64 * MIB
