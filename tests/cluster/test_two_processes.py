"""The same binary as two nodes. Only here are messages serialised, and peers lost."""

import signal

import pytest
from client import QUERIES, READINESS, SUPERVISORS, TASKS
from events import (
    COUNT,
    COUNT_ALL,
    await_ids,
    await_recovery,
    batch_spec,
    data_schema,
    events,
    offsets_after,
    query_of,
    stored_ids,
    stream_spec,
)
from waiting import wait_for, wait_until_equal
from watcher import Watcher

# Between them, and with both HTTP ports in use, these part every two roles that talk. What is left never
# leaves a node: the messages to a balancer, a loader and a partition reader, and DirectoryChanged.
DATA_APART = ("coordinator,overlord,broker", "historical,worker")
FRONT_APART = ("coordinator,historical,worker", "broker,overlord")
QUERIES_APART = ("coordinator,overlord,worker", "broker,historical")
SPLITS = pytest.mark.parametrize(
    "split", [DATA_APART, FRONT_APART, QUERIES_APART], ids=lambda split: split[1]
)

# The first three are loaded in a batch and the others streamed, so that the broker merges two servers' rows.
AWKWARD_ROWS = [
    {"time": "2024-01-01T01:00:00Z", "city": "Zürich", "tags": ["a", "b"], "size": "Infinity", "n": 2**62},
    {"time": "2024-01-01T02:00:00Z", "city": "東京", "tags": "b", "size": 0.1, "n": -1},
    {"time": "2024-01-02T01:00:00Z", "tags": [], "size": "-Infinity"},
    {"time": "2024-01-01T03:00:00Z", "city": "東京", "tags": ["b", "c"], "size": 5e-324, "n": 3},
    {"time": "2024-01-03T01:00:00Z", "city": "", "tags": ["a", "c"], "size": "NaN", "n": 4},
]
AWKWARD_SCHEMA = data_schema(
    ["city", "tags", {"type": "double", "name": "size"}, {"type": "long", "name": "n"}]
)


def check_every_query_type(node):
    sums = [
        {"type": "doubleMax", "name": "largest", "fieldName": "size"},
        {"type": "longSum", "name": "n", "fieldName": "n"},
    ]
    series = node.query(query_of("timeseries", granularity="day", aggregations=sums))
    assert [bucket["result"] for bucket in series] == [
        {"largest": "Infinity", "n": 2**62 + 2},
        {"largest": "-Infinity", "n": None},
        {"largest": "NaN", "n": 4},
    ]

    top = query_of(
        "topN", granularity="all", dimension="tags", metric="rows", threshold=2, aggregations=[COUNT]
    )
    assert node.query(top)[0]["result"] == [{"tags": "b", "rows": 3}, {"tags": "a", "rows": 2}]

    groups = query_of(
        "groupBy",
        granularity="all",
        dimensions=["city", "tags"],
        aggregations=[COUNT],
        filter={
            "type": "or",
            "fields": [
                {"type": "like", "dimension": "city", "pattern": "東%"},
                {"type": "range", "column": "size", "matchValueType": "DOUBLE", "upper": -1e308},
            ],
        },
        postAggregations=[
            {
                "type": "arithmetic",
                "name": "endless",
                "fn": "quotient",
                "fields": [{"type": "fieldAccess", "fieldName": "rows"}, {"type": "constant", "value": 0}],
            }
        ],
        having={"type": "greaterThan", "aggregation": "rows", "value": 0},
        limitSpec={
            "type": "default",
            "limit": 2,
            "columns": [{"dimension": "rows", "direction": "descending"}],
        },
    )
    assert [row["event"] for row in node.query(groups)] == [
        {"city": "東京", "tags": "b", "rows": 2, "endless": "Infinity"},
        {"city": None, "tags": None, "rows": 1, "endless": "Infinity"},
    ]

    scan = query_of("scan", columns=["city", "tags", "size"], order="ascending", resultFormat="compactedList")
    assert [row for batch in node.query(scan) for row in batch["events"]] == [
        ["Zürich", ["a", "b"], "Infinity"],
        ["東京", "b", 0.1],
        ["東京", ["b", "c"], 5e-324],
        [None, None, "-Infinity"],
        ["", ["a", "c"], "NaN"],
    ]

    assert node.query(query_of("timeBoundary"))[0]["result"] == {
        "minTime": "2024-01-01T01:00:00.000Z",
        "maxTime": "2024-01-03T01:00:00.000Z",
    }


@SPLITS
def test_every_query_type_through_either_port(start_pair, split, kafka):
    leader, joiner = start_pair(*split)
    joiner.load(batch_spec(AWKWARD_ROWS[:3], schema=AWKWARD_SCHEMA))
    leader.supervise(stream_spec(kafka, schema=AWKWARD_SCHEMA))
    kafka.produce(AWKWARD_ROWS[3:])
    joiner.await_stream(rowsInMemory=2)
    wait_until_equal(lambda: joiner.query(COUNT_ALL)[0]["result"], {"rows": 5})
    check_every_query_type(leader)
    check_every_query_type(joiner)


@SPLITS
def test_tasks_and_supervisors_through_the_port_without_the_overlord(start_pair, split, kafka):
    leader, joiner = start_pair(*split)
    node = leader if "overlord" in split[1] else joiner
    node.supervise(stream_spec(kafka, maxRowsInMemory=40, intermediateHandoffPeriod="PT0.1S"))
    with Watcher(node):
        for end in range(100, 501, 100):
            kafka.produce(events(end - 100, end))
            await_ids(node, range(end))
        node.await_stream(publishedOffsets=offsets_after(500), rowsSealed=0)
    assert node.get(SUPERVISORS).json() == ["events"]

    task = node.load(batch_spec([*events(1000, 1010), {"time": "teatime"}]))
    assert stored_ids(node) == list(range(1000, 1010))
    assert "teatime" in node.task_report(task)["unparseableEvents"]["buildSegments"][0]["input"]
    assert "[absent]" in node.get(f"{TASKS}/absent/status").error(404)

    node.post(f"{SUPERVISORS}/events/terminate").json()
    wait_until_equal(lambda: node.role_figures("worker", "streams"), ["0"])


@SPLITS
def test_a_large_answer_crosses_in_chunks_and_a_limit_closes_the_rest(start_pair, split):
    leader, joiner = start_pair(*split)
    leader.load(batch_spec(events(0, 60_000)))
    for node in (leader, joiner):
        assert sum(len(batch["events"]) for batch in node.query(query_of("scan"))) == 60_000
        assert len(node.query(query_of("scan", limit=1))[0]["events"]) == 1
    wait_until_equal(lambda: leader.role_figures("historical", "queries"), ["0"])


@SPLITS
def test_either_process_can_be_killed_and_restarted(start_pair, split, kafka):
    leader, joiner = pair = start_pair(*split)
    leader.supervise(stream_spec(kafka, maxRowsInMemory=40, maxRowsPerSegment=150))
    for victim, survivor in (pair, pair[::-1]) * 2:
        with Watcher(survivor, crashes=True):
            kafka.produce(events(kafka.produced, kafka.produced + 100))
            victim.restart()
            kafka.produce(events(kafka.produced, kafka.produced + 100))
            wait_until_equal(lambda: len(leader.get("/henge/v1/roles").json()), 2)
            await_recovery(leader, range(kafka.produced))
            await_recovery(joiner, range(kafka.produced))
    joiner.load(batch_spec(events(5000, 5010), append=True))
    await_recovery(leader, [*range(kafka.produced), *range(5000, 5010)])


def test_a_task_waits_for_a_worker_to_come_back(start_pair):
    leader, joiner = start_pair(*DATA_APART)
    joiner.kill()
    wait_until_equal(lambda: leader.role_figures("member", "nodes"), ["1"])
    task = leader.submit(batch_spec(events(0, 10)))
    status = leader.task_status(task)
    assert (status["status"], status["runnerStatusCode"]) == ("RUNNING", "PENDING")
    assert "no report" in leader.get(f"{TASKS}/{task}/reports").error(404)
    joiner.start()
    assert leader.await_task(task)["status"] == "SUCCESS"
    assert stored_ids(leader) == list(range(10))


def test_a_broker_without_its_coordinator_answers_and_says_that_it_is_stale(start_pair):
    leader, joiner = start_pair(*QUERIES_APART)
    leader.load(batch_spec(events(0, 10)))

    def ask():
        return joiner.post(QUERIES, COUNT_ALL)

    fresh = ask()
    assert "X-Henge-Stale" not in fresh.headers
    leader.kill()
    assert wait_for(ask, lambda reply: "X-Henge-Stale" in reply.headers).json() == fresh.json()
    assert "overlord" in joiner.post(TASKS, batch_spec(events(0, 1))).error(503)
    leader.start()
    assert wait_for(ask, lambda reply: "X-Henge-Stale" not in reply.headers).json() == fresh.json()


def test_an_error_names_the_gap_while_the_historical_is_gone(start_pair):
    leader, joiner = start_pair(*DATA_APART)
    leader.load(batch_spec(events(0, 10)))
    joiner.kill()
    second_day = COUNT_ALL | {"intervals": ["2024-01-02/2024-01-03"], "context": {"timeout": 1000}}
    assert "segment [events_2024-01-02T" in leader.post(QUERIES, second_day).error(503)
    assert "segment [events_" in wait_for(
        lambda: leader.get(READINESS), lambda reply: reply.status != 200
    ).error(503)
    assert leader.post(QUERIES, COUNT_ALL | {"intervals": ["2025/2026"]}).status == 200
    joiner.start().await_ready()
    assert stored_ids(leader) == list(range(10))


def test_a_node_may_start_before_its_coordinator(start_node, closed_port, tmp_path):
    shared = ("--deep-storage", tmp_path / "deep")
    joiner = start_node("--roles", DATA_APART[1], "--join", closed_port.address, *shared)
    assert joiner.get("/status/health").json() is True
    assert "broker" in joiner.get(READINESS).error(503)
    start_node("--roles", DATA_APART[0], "--listen", closed_port.address, *shared)
    joiner.await_ready().load(batch_spec(events(0, 10)))
    assert stored_ids(joiner) == list(range(10))


def test_a_node_with_another_deep_storage_is_not_admitted(start_node, closed_port, tmp_path):
    leader = start_node("--roles", DATA_APART[0], "--listen", closed_port.address)
    joiner = start_node("--roles", DATA_APART[1], "--join", closed_port.address, "--deep-storage", tmp_path)
    wait_for(joiner.log, lambda log: "--deep-storage must be the same" in log)
    assert leader.role_figures("member", "nodes") == ["1"]


def test_a_frozen_node_is_noticed_and_taken_back(start_pair, kafka):
    leader, joiner = start_pair(*DATA_APART)
    leader.supervise(stream_spec(kafka, maxRowsPerSegment=100))
    kafka.produce(events(0, 150))
    await_ids(leader, range(150))
    joiner.freeze()
    wait_for(leader.log, lambda log: "out of contact" in log)
    kafka.produce(events(150, 200))
    joiner.process.send_signal(signal.SIGCONT)
    await_recovery(leader, range(200))
