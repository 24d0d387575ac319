"""Druid's supervisor API, for supervisors of type kafka and push."""

import json
import re
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
from client import QUERIES, SUPERVISORS
from events import (
    PARTITIONS,
    SCAN_IDS,
    TOPIC,
    await_ids,
    await_recovery,
    events,
    offsets_after,
    stored_ids,
    stream_spec,
)
from processes import MockKafka
from pushes import post_events, push, push_spec, refusal_in
from waiting import wait_for, wait_until_equal

EVENTS = f"{SUPERVISORS}/events"
SUCCESS = {"status": "success"}
NO_LAG = offsets_after(0)
TIME = re.compile(r"20\d\d-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")


def with_io(spec, **settings):
    """A setting that is None is taken out."""
    io = {key: value for key, value in (spec["spec"]["ioConfig"] | settings).items() if value is not None}
    return spec | {"spec": spec["spec"] | {"ioConfig": io}}


def new_offsets(offsets, **fields):
    return {
        "type": "kafka",
        "partitions": {"type": "end", "stream": TOPIC, "partitionOffsetMap": offsets} | fields,
    }


def await_reading(node, kafka, spec, count):
    node.supervise(spec)
    kafka.produce(events(0, count))
    await_ids(node, range(count))


def states(node):
    return {each["id"]: each["state"] for each in node.get(f"{SUPERVISORS}?state=true").json()}


def health(node):
    reply = node.get(f"{EVENTS}/health")
    return reply.status, json.loads(reply.body)


@pytest.fixture
def start_cluster(start_node, closed_port, tmp_path):
    """Starts a node without a worker, and that many workers."""

    def start(workers):
        shared = ("--deep-storage", tmp_path / "deep-storage")
        roles = "broker,coordinator,overlord,historical"
        head = start_node("--roles", roles, "--listen", closed_port.address, *shared).await_ready()
        joining = ("--roles", "worker", "--join", closed_port.address, *shared)
        nodes = [start_node(*joining) for _ in range(workers)]
        wait_until_equal(lambda: len(head.role_figures("worker", "streams")), workers)
        return head, *nodes

    return start


def test_the_status_has_each_group_s_task_and_each_partition_s_lag(node, kafka):
    await_reading(node, kafka, with_io(stream_spec(kafka), taskCount=2, taskDuration="PT10M"), 10)
    status = node.await_stream(state="RUNNING", latestOffsets=offsets_after(10))
    wanted = {
        "id": "events",
        "dataSource": "events",
        "stream": TOPIC,
        "partitions": PARTITIONS,
        "replicas": 1,
    }
    wanted |= {"durationSeconds": 600, "minimumLag": NO_LAG, "aggregateLag": 0, "publishingTasks": []}
    wanted |= {"detailedState": "RUNNING", "healthy": True, "suspended": False, "recentErrors": []}
    assert status | wanted == status
    first, second = status["activeTasks"]
    assert first["id"] != second["id"]
    assert first["currentOffsets"].keys().isdisjoint(second["currentOffsets"])
    assert first["currentOffsets"] | second["currentOffsets"] == offsets_after(10)
    for key in ("startingOffsets", "lag"):
        assert first[key] | second[key] == NO_LAG
    assert (first["type"], first["worker"]) == ("ACTIVE", node.address)
    assert 0 < first["remainingSeconds"] <= 600
    assert all(TIME.fullmatch(time) for time in (first["startTime"], status["offsetsLastUpdated"]))
    assert health(node) == (200, {"healthy": True})


def test_a_suspended_supervisor_publishes_and_shows_its_lag_across_a_restart(node, kafka):
    spec = stream_spec(kafka)
    await_reading(node, kafka, spec, 10)
    assert "already running" in node.post(f"{EVENTS}/resume").error(400)
    assert node.post(f"{EVENTS}/suspend").json() == spec | {"suspended": True}
    assert "already suspended" in node.post(f"{EVENTS}/suspend").error(400)
    status = node.await_stream(state="SUSPENDED")
    assert (status["publishedOffsets"], status["suspended"]) == (offsets_after(10), True)
    assert status["activeTasks"] == status["publishingTasks"] == []

    kafka.produce(events(10, 18))
    for _ in range(2):
        status = node.await_stream(state="SUSPENDED", latestOffsets=offsets_after(18))
        assert (status["minimumLag"], status["aggregateLag"]) == ({"0": 2, "1": 3, "2": 3}, 8)
        assert stored_ids(node) == list(range(10))
        node.restart()
    assert not node.post(SUPERVISORS, node.get(EVENTS).json()).json()["modified"]

    assert node.post(f"{EVENTS}/resume").json() == spec | {"suspended": False}
    await_ids(node, range(18))
    node.await_stream(state="RUNNING", aggregateLag=0)


def test_a_push_supervisor_has_a_status_and_is_suspended_and_resumed(node):
    node.supervise(push_spec())
    assert push(node, events(0, 5)) == push(node, events(5, 10)) == (5, 5)
    status = node.await_stream(state="RUNNING")
    assert (status["stream"], status["partitions"], status["aggregateLag"]) == ("/v1/post/events", 1, 0)
    assert status["activeTasks"][0]["currentOffsets"] == status["latestOffsets"] == {"0": 2}

    node.post(f"{EVENTS}/suspend").json()
    assert "suspended" in refusal_in(post_events(node, events(10, 11)), 503)
    assert node.await_stream(state="SUSPENDED")["publishedOffsets"] == {"0": 2}
    node.post(f"{EVENTS}/resume").json()
    assert push(node, events(10, 11)) == (1, 1)

    assert "no offsets" in node.post(f"{EVENTS}/resetOffsets", new_offsets({"0": 0})).error(400)
    assert node.post(f"{EVENTS}/reset").json() == {"id": "events"}
    node.restart()
    assert stored_ids(node) == list(range(11))


def test_the_same_spec_in_another_layout_leaves_the_stream_alone(node, kafka):
    spec = stream_spec(kafka)
    assert node.post(SUPERVISORS, spec).json() == {"id": "events", "modified": True, "restarted": True}
    kafka.produce(events(0, 10))
    node.await_stream(rowsInMemory=10)
    laid_out = b"\xef\xbb\xbf" + json.dumps(spec | {"suspended": False}, indent=2, sort_keys=True).encode()
    for path in (SUPERVISORS, f"{SUPERVISORS}?skipRestartIfUnmodified=true"):
        assert node.post(path, laid_out).json() == {"id": "events", "modified": False, "restarted": False}
    status = node.stream_status()
    assert (status["state"], status["rowsInMemory"]) == ("RUNNING", 10)
    assert len(node.get(f"{EVENTS}/history").json()) == 1

    assert node.post(SUPERVISORS, stream_spec(kafka, maxRowsInMemory=7)).json()["restarted"]
    assert node.await_stream(state="RUNNING")["publishedOffsets"] == offsets_after(10)


def test_stats_and_parse_errors_count_what_became_of_the_events(node):
    node.supervise(with_io(push_spec(), lateMessageRejectionStartDateTime="2000-01-01"))
    assert push(node, [*events(0, 60), {"time": "teatime"}, {"time": 0}, {"time": 1}]) == (63, 60)
    (task,) = node.stream_status()["activeTasks"]
    stats = node.get(f"{EVENTS}/stats").json()["0"][task["id"]]
    totals = stats["totals"]["buildSegments"]
    assert (totals["processed"], totals["unparseable"], totals["thrownAway"]) == (60, 1, 2)
    rates = stats["movingAverages"]["buildSegments"]
    assert list(rates) == ["1m", "5m", "15m"]
    for window, seconds in (("1m", 60), ("5m", 300), ("15m", 900)):
        assert 0 < rates[window]["processed"] <= 60 / seconds
        assert rates[window]["thrownAway"] == pytest.approx(rates[window]["processed"] / 30)
    (error,) = node.get(f"{EVENTS}/parseErrors").json()
    assert (error["errorType"], "teatime" in error["input"]) == ("unparseable", True)


def test_a_handoff_publishes_the_named_group_and_reading_goes_on(node, kafka):
    await_reading(node, kafka, with_io(stream_spec(kafka), taskCount=2), 9)
    first, second = node.stream_status()["activeTasks"]
    for ids in ([], [-1], ["first"], 1):
        assert "taskGroupIds" in node.post(f"{EVENTS}/taskGroups/handoff", {"taskGroupIds": ids}).error(400)
    assert node.post(f"{EVENTS}/taskGroups/handoff", {"taskGroupIds": [1, 7]}).status == 202
    node.await_stream(publishedOffsets=first["startingOffsets"] | second["currentOffsets"], rowsSealed=0)
    kafka.produce(events(9, 18))
    await_ids(node, range(18))


def test_reset_offsets_rewinds_one_partition_skips_in_another_and_leaves_the_third(node, kafka):
    await_reading(node, kafka, with_io(stream_spec(kafka), taskCount=2), 9)
    node.post(f"{EVENTS}/suspend").json()
    node.await_stream(state="SUSPENDED")
    kafka.produce(events(9, 15))
    assert node.post(f"{EVENTS}/resetOffsets", new_offsets({"0": 1, "1": "4"})).json() == {"id": "events"}
    assert node.stream_status()["publishedOffsets"] == {"0": 1, "1": 4, "2": 3}
    node.restart()
    node.post(f"{EVENTS}/resume").json()
    await_ids(node, sorted([*range(10), 3, 6, *range(11, 15)]))


def test_reset_offsets_of_a_running_stream_comes_after_what_it_has_read(node, kafka):
    await_reading(node, kafka, stream_spec(kafka), 9)
    older_names = {"topic": TOPIC, "partitionSequenceNumberMap": {f"{TOPIC}:2": 0}}
    node.post(f"{EVENTS}/resetOffsets", {"type": "kafka", "partitions": older_names}).json()
    assert node.stream_status()["publishedOffsets"] == {"0": 3, "1": 3, "2": 0}
    await_ids(node, sorted([*range(9), 2, 5, 8]))


def test_a_new_supervisor_can_be_given_its_first_offsets_at_once(node, kafka):
    kafka.produce(events(0, 9))
    node.supervise(stream_spec(kafka, earliest=False) | {"suspended": True})
    node.post(f"{EVENTS}/resetOffsets", new_offsets({"0": 2, "1": 2})).json()
    node.post(f"{EVENTS}/resume").json()
    await_ids(node, [6, 7])


def test_a_pattern_s_partitions_go_by_topic_and_number(node, kafka):
    await_reading(node, kafka, with_io(stream_spec(kafka), topic=None, topicPattern="ev.*"), 9)
    status = node.await_stream(latestOffsets={f"{TOPIC}:{number}": 3 for number in range(PARTITIONS)})
    assert (status["stream"], status["minimumLag"][f"{TOPIC}:1"]) == ("ev.*", 0)
    for key, cause in (("1", "TOPIC:NUMBER"), ("other:1", "not topic [other]"), ("evening:1", "[evening]")):
        assert cause in node.post(f"{EVENTS}/resetOffsets", new_offsets({key: 0}, stream="ev.*")).error(400)
    node.post(f"{EVENTS}/resetOffsets", new_offsets({f"{TOPIC}:1": 2}, stream="ev.*")).json()
    await_ids(node, sorted([*range(9), 7]))


def test_an_offset_past_the_end_is_unhealthy_until_it_is_set_again(node, kafka):
    await_reading(node, kafka, stream_spec(kafka), 9)
    node.post(f"{EVENTS}/resetOffsets", new_offsets({"0": 5000})).json()
    status = node.await_stream(state="UNHEALTHY_SUPERVISOR")
    assert "5000" in status["recentErrors"][0]["message"]
    assert status["minimumLag"] == NO_LAG
    node.post(f"{EVENTS}/resetOffsets", new_offsets({"0": 3})).json()
    kafka.produce(events(9, 12))
    await_ids(node, range(12))
    node.await_stream(state="RUNNING")


@pytest.mark.parametrize("earliest", [True, False])
def test_a_reset_starts_as_a_new_supervisor_does(node, kafka, earliest):
    await_reading(node, kafka, stream_spec(kafka), 6)
    node.supervise(stream_spec(kafka, earliest=earliest) | {"suspended": True})
    node.await_stream(state="SUSPENDED")
    kafka.produce(events(6, 9))
    assert node.post(f"{EVENTS}/reset").json() == {"id": "events"}
    node.post(f"{EVENTS}/resume").json()
    node.await_stream(state="RUNNING")
    kafka.produce(events(9, 12))
    await_ids(node, sorted([*range(6), *range(0 if earliest else 9, 12)]))


def test_a_reset_moves_a_supervisor_to_another_kafka_cluster(node, kafka, closing):
    await_reading(node, kafka, stream_spec(kafka), 30)
    other = closing(MockKafka(TOPIC, PARTITIONS))
    other.produce(events(100, 103))
    node.supervise(stream_spec(other))
    node.await_stream(state="UNHEALTHY_SUPERVISOR")
    assert health(node) == (503, {"healthy": False})
    node.post(f"{EVENTS}/reset").json()
    await_ids(node, [*range(30), *range(100, 103)])
    assert health(node) == (200, {"healthy": True})


def test_a_reset_is_answered_only_once_the_rows_are_handed_off(start_node, closed_port, tmp_path, kafka):
    storage = ("--deep-storage", tmp_path / "deep-storage")
    node = start_node("--listen", closed_port.address, "--capacity", "1K", *storage).await_ready()
    await_reading(node, kafka, stream_spec(kafka), 2000)
    with ThreadPoolExecutor() as pool:
        reset = pool.submit(node.post, f"{EVENTS}/reset")
        status = node.await_stream(healthy=False, activeTasks=[])
        (task,) = status["publishingTasks"]
        assert (task["type"], task["currentOffsets"]) == ("PUBLISHING", offsets_after(2000))
        assert not reset.done()
        start_node("--roles", "historical", "--join", closed_port.address, *storage)
        assert reset.result().json() == {"id": "events"}
    await_ids(node, sorted(2 * list(range(2000))))


def test_a_frozen_worker_shows_in_the_status(start_cluster):
    head, worker = start_cluster(1)
    head.supervise(push_spec())
    head.await_stream(state="RUNNING")
    worker.freeze()
    assert "does not answer" in head.await_stream(state="UNHEALTHY_TASKS")["recentErrors"][0]["message"]
    worker.process.send_signal(signal.SIGCONT)
    head.await_stream(state="RUNNING")


def test_bad_offsets_are_refused_and_change_nothing(node, kafka):
    await_reading(node, kafka, stream_spec(kafka), 9)
    refusals = [
        (b"", "not valid JSON"),
        (b"[]", "JSON object"),
        ({"type": "kafka"}, "[partitions]"),
        (new_offsets({"0": 0}) | {"type": "kinesis"}, "[kinesis]"),
        (new_offsets({"0": 0}, type="start"), "[start]"),
        (new_offsets({"0": 0}, stream="other"), f"reads [{TOPIC}], not [other]"),
        (new_offsets({"0": 0}, stream=None), "[partitions.stream]"),
        (new_offsets(None), "[partitions.partitionOffsetMap]"),
        (new_offsets([0]), "[partitions.partitionOffsetMap]"),
        (new_offsets({}), "at least one partition"),
        (new_offsets({"0": 0, "3": 0}), f"no partition 3 of topic [{TOPIC}]"),
        (new_offsets({"other:0": 0}), "not topic [other]"),
        (new_offsets({"0": 0, f"{TOPIC}:0": 1}), "twice"),
        *(
            (new_offsets({key: 0}), f"[{key}] names no partition")
            for key in ("", "-1", "1.0", "one", "4294967296")
        ),
        *(
            (new_offsets({"0": 0, "1": offset}), "[partitions.partitionOffsetMap.1]")
            for offset in (-1, -2, 1.5, "earliest", "", None, True, [1], 2**64, "NaN")
        ),
    ]
    for body, cause in refusals:
        assert cause in node.post(f"{EVENTS}/resetOffsets", body).error(400), body
    status = node.stream_status()
    assert (status["state"], status["rowsInMemory"]) == ("RUNNING", 9)


def test_a_broker_that_was_never_reached_differs_from_one_that_was_lost(node, kafka, closed_port):
    node.supervise(stream_spec(closed_port))
    status = node.await_stream(state="UNHEALTHY_SUPERVISOR", detailedState="UNABLE_TO_CONNECT_TO_STREAM")
    assert "aggregateLag" not in status
    (error,) = status["recentErrors"]
    assert error.keys() == {"timestamp", "exceptionClass", "message", "streamException"}
    assert closed_port.address in node.post(f"{EVENTS}/resetOffsets", new_offsets({"0": 0})).error(503)
    assert node.sql_rows("SELECT supervisor_id FROM sys.supervisors WHERE healthy = 0") == [["events"]]

    await_reading(node, kafka, stream_spec(kafka), 3)
    kafka.process.kill()
    node.await_stream(state="UNHEALTHY_SUPERVISOR", detailedState="LOST_CONTACT_WITH_STREAM")


def test_offsets_that_were_skipped_stay_in_the_status(node, kafka):
    node.supervise(stream_spec(kafka, resetOffsetAutomatically=True))
    node.await_stream(publishedOffsets=offsets_after(0))
    node.post(f"{EVENTS}/suspend").json()
    node.await_stream(state="SUSPENDED")
    # More than the mock broker keeps.
    kafka.produce(row | {"padding": "x" * 10_000} for row in events(0, 2400))
    node.post(f"{EVENTS}/resume").json()
    lost = node.await_stream(state="RUNNING", currentOffsets=offsets_after(2400))["lostOffsets"]
    assert sorted((each["topic"], each["partition"], each["from"]) for each in lost) == [
        (TOPIC, number, 0) for number in range(PARTITIONS)
    ]
    assert len(stored_ids(node)) == 2400 - sum(each["to"] for each in lost)

    node.post(f"{EVENTS}/suspend").json()
    node.await_stream(state="SUSPENDED")
    node.restart()
    status = node.await_stream(state="SUSPENDED", healthy=True, lostOffsets=lost)
    assert f"offsets 0 to {lost[0]['to'] - 1} of topic [{TOPIC}]" in status["recentErrors"][0]["message"]


def test_replicas_are_listed_with_their_workers_and_a_lack_of_workers_is_named(start_cluster, kafka):
    head, *workers = start_cluster(2)
    await_reading(head, kafka, with_io(stream_spec(kafka), replicas=2), 9)

    def tasks():
        return {task["role"]: task for task in head.stream_status()["activeTasks"]}

    both = wait_for(tasks, lambda seen: seen.keys() == {"leader", "standby"})
    assert {task["worker"] for task in both.values()} == {worker.address for worker in workers}
    assert both["leader"]["id"] != both["standby"]["id"]
    assert both["standby"]["currentOffsets"] == offsets_after(9)

    head.post(f"{EVENTS}/taskGroups/handoff", {"taskGroupIds": [0]})
    head.await_stream(publishedOffsets=offsets_after(9))
    for worker in workers:
        worker.kill()
    status = head.await_stream(state="UNHEALTHY_TASKS", activeTasks=[])
    assert "worker role" in status["recentErrors"][0]["message"]
    assert status["publishedOffsets"] == offsets_after(9)
    assert "aggregateLag" not in status


@pytest.mark.parametrize("is_terminated", [False, True])
def test_a_reset_gives_up_the_pushes_of_a_disk_that_is_gone(start_cluster, is_terminated):
    head, worker = start_cluster(1)
    head.supervise(push_spec())
    push(head, events(0, 3))
    head.post(f"{EVENTS}/taskGroups/handoff", {"taskGroupIds": [0]})
    head.await_stream(publishedOffsets={"0": 1}, rowsSealed=0)
    push(head, events(3, 6))
    worker.kill()
    if is_terminated:
        head.post(f"{EVENTS}/terminate").json()
    shutil.rmtree(worker.data_dir)
    worker.start()
    wait_for(lambda: b"reset the supervisor" in head.get(f"{EVENTS}/status").body)
    assert health(head) == (503, {"healthy": False})
    assert "[events]" in head.post(QUERIES, SCAN_IDS).error(503)

    assert head.post(f"{EVENTS}/reset").json() == {"id": "events"}
    await_recovery(head, range(3))
    if is_terminated:
        assert "[events]" in head.get(f"{EVENTS}/status").error(404)
        head.supervise(push_spec())
    assert push(head, events(6, 7)) == (1, 1)
    assert stored_ids(head) == [0, 1, 2, 6]


def test_all_supervisors_are_suspended_resumed_and_terminated(node, kafka):
    assert node.post(f"{SUPERVISORS}/suspendAll").json() == SUCCESS
    node.supervise(push_spec() | {"id": "pushes", "suspended": True})
    await_reading(node, kafka, stream_spec(kafka), 5)
    assert node.post(f"{SUPERVISORS}/suspendAll").json() == SUCCESS
    wait_until_equal(lambda: states(node), {"events": "SUSPENDED", "pushes": "SUSPENDED"})
    assert node.post(f"{SUPERVISORS}/resumeAll").json() == SUCCESS
    assert push(node, events(5, 8)) == (3, 3)
    wait_until_equal(lambda: states(node), {"events": "RUNNING", "pushes": "RUNNING"})
    assert node.post(f"{SUPERVISORS}/terminateAll").json() == SUCCESS
    assert node.get(SUPERVISORS).json() == []
    node.restart()
    assert stored_ids(node) == list(range(8))


def test_the_system_list_and_the_system_table_agree(node, kafka):
    specs = [stream_spec(kafka), push_spec() | {"id": "pushes"}]
    for spec in specs:
        node.supervise(spec)
    node.post(f"{SUPERVISORS}/pushes/suspend").json()
    wait_until_equal(lambda: states(node), {"events": "RUNNING", "pushes": "SUSPENDED"})
    rows = node.sql_rows("SELECT * FROM sys.supervisors")
    assert [[*row[:-1], json.loads(row[-1])] for row in rows] == [
        ["events", "events", "RUNNING", "RUNNING", 1, "kafka", TOPIC, 0, specs[0]],
        [
            "pushes",
            "events",
            "SUSPENDED",
            "SUSPENDED",
            1,
            "push",
            "/v1/post/events",
            1,
            specs[1] | {"suspended": True},
        ],
    ]
    keys = (
        "id",
        "dataSource",
        "state",
        "detailedState",
        "healthy",
        "type",
        "source",
        "suspended",
        "specString",
    )
    assert node.get(f"{SUPERVISORS}?system").json() == [dict(zip(keys, row, strict=True)) for row in rows]


def test_the_history_is_newest_first_and_outlives_the_supervisor_and_the_node(node):
    name = 'événements "all" 100%'
    path = f"{SUPERVISORS}/{quote(name, safe='')}"
    first, second = (push_spec(maxRowsInMemory=rows) | {"id": name} for rows in (10, 20))
    assert node.get(f"{SUPERVISORS}/history").json() == {}
    node.supervise(first)
    node.supervise(second)
    node.post(f"{path}/suspend").json()
    assert node.post(f"{path}/shutdown").json() == {"id": name}
    node.supervise(push_spec() | {"id": f"{name}, too"})
    node.restart()

    history = node.get(f"{path}/history").json()
    tombstone, *specs = (version["spec"] for version in history)
    assert (tombstone["type"], tombstone["dataSources"]) == ("noop", ["events"])
    assert specs == [second | {"suspended": True}, second, first]
    assert history == sorted(history, key=lambda version: version["version"], reverse=True)
    everyone = node.get(f"{SUPERVISORS}/history").json()
    assert (everyone[name], len(everyone)) == (history, 2)
    for count in (1, 3, 9):
        assert node.get(f"{path}/history?count={count}").json() == history[:count]
        assert node.get(f"{SUPERVISORS}/history?count={count}").json()[name] == history[:count]
    for count in ("0", "-1", "few", ""):
        assert "[count]" in node.get(f"{path}/history?count={count}").error(400)


def test_an_unknown_id_gets_a_404_everywhere(node):
    for route in ("", "/status", "/stats", "/health", "/parseErrors", "/history"):
        assert "[events]" in node.get(EVENTS + route).error(404)
    body = new_offsets({"0": 0}) | {"taskGroupIds": [0]}
    for route in (
        "suspend",
        "resume",
        "reset",
        "resetOffsets",
        "terminate",
        "shutdown",
        "taskGroups/handoff",
    ):
        assert "[events]" in node.post(f"{EVENTS}/{route}", body).error(404)


def with_properties(spec, properties):
    return with_io(spec, consumerProperties=spec["spec"]["ioConfig"]["consumerProperties"] | properties)


LOGIN = {
    "security.protocol": "SASL_PLAINTEXT",
    "sasl.mechanism": "PLAIN",
    "sasl.jaas.config": "org.apache.kafka.common.security.plain.PlainLoginModule required "
    'username="reader" password="hunter2-jaas";',
    "ssl.truststore.password": {"type": "default", "password": "hunter2-provider"},
    "druid.dynamic.config.provider": {"type": "mapString", "config": {"ssl.key.password": "hunter2-map"}},
}


def test_secrets_are_never_shown_and_survive_a_round_trip(node, kafka, closed_port):
    spec = with_properties(stream_spec(closed_port), LOGIN)
    replies = [node.post(SUPERVISORS, spec)]
    node.await_stream(healthy=False)
    replies += [node.post(f"{EVENTS}/{action}") for action in ("suspend", "resume")]
    replies += [node.get(EVENTS + route) for route in ("", "/status", "/stats", "/history")]
    replies += [node.get(SUPERVISORS + route) for route in ("?full", "?system", "/history")]
    replies += [node.post_sql("SELECT * FROM sys.supervisors"), node.get("/henge/v1/roles")]
    for reply in replies:
        assert "hunter2" not in str(reply.json())

    fetched = node.get(EVENTS).json()
    assert fetched["spec"]["ioConfig"]["consumerProperties"]["sasl.jaas.config"] == "******"
    assert not node.post(SUPERVISORS, fetched).json()["modified"]
    assert node.post(SUPERVISORS, with_io(fetched, taskCount=2)).json()["modified"]
    assert not node.post(SUPERVISORS, with_io(spec, taskCount=2)).json()["modified"]
    assert node.post(
        SUPERVISORS, with_properties(with_io(spec, taskCount=2), {"ssl.truststore.password": "hunter2-new"})
    ).json()["modified"]

    refusals = [
        (with_properties(fetched, {"bootstrap.servers": kafka.address}), "bootstrap.servers has changed"),
        (fetched | {"id": "other"}, "is masked"),
        (with_properties(spec, {"sasl.jaas.config": 'Login required password="hunter2'}), "sasl.jaas.config"),
        (with_properties(spec, {"ssl.truststore.password": ["hunter2"]}), "ssl.truststore.password"),
        (json.dumps(spec).encode()[:-40], "not valid JSON"),
    ]
    for body, cause in refusals:
        message = node.post(SUPERVISORS, body).error(400)
        assert cause in message
        assert "hunter2" not in message
    node.post(f"{EVENTS}/terminate").json()
    assert b"hunter2" not in node.get(f"{EVENTS}/history").body
    assert "hunter2" not in node.log()
