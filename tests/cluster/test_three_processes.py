"""A broker and a data node beside the coordinator's node."""

import signal

import pytest
from client import SQL, Reply
from events import batch_spec, events
from processes import ReservedPort
from waiting import wait_for, wait_until_equal

ROWS = 1000
ENDLESS = "SELECT SUM(a.id * b.id + c.id * d.id) FROM events a, events b, events c, events d"


@pytest.fixture
def trio(start_node, closing, tmp_path):
    address = closing(ReservedPort()).address
    shared = ("--deep-storage", tmp_path / "deep-storage", "--node-timeout-seconds", "5")
    leader = start_node("--roles", "coordinator,overlord", "--listen", address, *shared)
    data = start_node("--roles", "historical,worker", "--join", address, *shared)
    broker = start_node("--roles", "broker", "--join", address, *shared).await_ready()
    leader.load(batch_spec(events(0, ROWS)))
    return {"leader": leader, "data": data, "broker": broker}


def await_work(data, queries):
    wait_until_equal(lambda: data.role_total("historical", "queriesAtWork"), queries)


def await_answers(broker):
    def count():
        return broker.post_sql("SELECT COUNT(*) AS n FROM events", context={"useCache": False})

    assert wait_for(count, lambda reply: reply.status == 200).json() == [{"n": ROWS}]


def test_a_query_fails_when_its_only_data_node_is_lost(trio):
    with trio["broker"].connect() as connection:
        connection.request("POST", SQL, ENDLESS)
        await_work(trio["data"], 1)
        trio["data"].kill()
        assert "segment [events_" in Reply.read(connection.getresponse()).error(503)
    trio["data"].start()
    await_answers(trio["broker"])


def test_a_broker_reaches_the_rows_without_the_coordinator(trio):
    trio["leader"].kill()
    wait_for(trio["broker"].log, lambda log: "out of contact" in log)
    await_answers(trio["broker"])


def test_a_data_node_stops_work_for_a_broker_that_dies(trio):
    with trio["broker"].connect() as connection:
        connection.request("POST", SQL, ENDLESS)
        await_work(trio["data"], 1)
        trio["broker"].kill()
    await_work(trio["data"], 0)


@pytest.mark.parametrize("victim", ["data", "broker"])
def test_queries_work_again_after_a_node_was_frozen(trio, victim):
    trio[victim].freeze()
    wait_for(trio["leader"].log, lambda log: "out of contact" in log)
    trio[victim].process.send_signal(signal.SIGCONT)
    await_answers(trio["broker"])
