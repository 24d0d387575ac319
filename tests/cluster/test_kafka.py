"""Kafka ingestion in one process: a row's way from memory to a historical, and a supervisor's life."""

import json
import random
import signal
import time

import pytest
from client import QUERIES, READINESS, SUPERVISORS
from events import (
    COUNT,
    DAYS,
    PARTITIONS,
    SCAN_IDS,
    TOPIC,
    await_ids,
    batch_spec,
    data_schema,
    event,
    events,
    offsets_after,
    query_of,
    stored_ids,
    stream_spec,
    total,
)
from processes import MockKafka
from waiting import wait_for, wait_until_equal
from watcher import Watcher


def origins(node):
    return {batch["segmentId"] for batch in node.query(SCAN_IDS)}


def await_handoff(node, messages):
    node.await_stream(publishedOffsets=offsets_after(messages), rowsSealed=0)


def test_rows_go_from_memory_to_disk_to_a_historical(node, kafka):
    node.supervise(stream_spec(kafka, maxRowsInMemory=100, maxRowsPerSegment=300))
    with Watcher(node):
        kafka.produce(events(0, 99))
        status = node.await_stream(rowsInMemory=99, rowsPersisted=0)
        assert (status["state"], status["partitions"]) == ("RUNNING", PARTITIONS)
        assert status["currentOffsets"] == offsets_after(99)
        await_ids(node, range(99))

        kafka.produce(events(99, 100))
        status = node.await_stream(rowsInMemory=0, rowsPersisted=100)
        assert status["publishedOffsets"] == offsets_after(0)
        assert stored_ids(node) == list(range(100))
        assert origins(node) == {"events_live_events"}

        kafka.produce(events(100, 300))
        await_handoff(node, 300)
        assert stored_ids(node) == list(range(300))
        assert "events_live_events" not in origins(node)
        assert node.role_figures("historical", "segments") == [str(DAYS)]


def test_rows_are_persisted_when_the_period_has_passed(node, kafka):
    node.supervise(stream_spec(kafka, intermediatePersistPeriod="PT0.2S"))
    kafka.produce(events(0, 10))
    node.await_stream(rowsInMemory=0, rowsPersisted=10, publishedOffsets=offsets_after(0))
    await_ids(node, range(10))


def test_totals_neither_dip_nor_double_over_many_handoffs(node, kafka):
    node.supervise(stream_spec(kafka, maxRowsInMemory=70, intermediateHandoffPeriod="PT0.1S"))
    with Watcher(node) as watcher:
        for end in range(200, 4001, 200):
            kafka.produce(events(end - 200, end))
            wait_until_equal(lambda: total(node), end)
        await_handoff(node, 4000)
    assert len(watcher.totals) > 1
    assert stored_ids(node) == list(range(4000))


def test_published_rows_need_no_broker_after_a_restart(node, kafka, closed_port):
    node.supervise(stream_spec(kafka, maxRowsPerSegment=60))
    kafka.produce(events(0, 60))
    await_handoff(node, 60)
    node.supervise(stream_spec(closed_port))
    node.restart()
    assert stored_ids(node) == list(range(60))
    node.await_stream(publishedOffsets=offsets_after(60))


def test_a_stream_rolls_up_across_persists(node, kafka):
    schema = data_schema(["page"]) | {
        "metricsSpec": [{"type": "count", "name": "events"}],
        "granularitySpec": {"segmentGranularity": "day", "queryGranularity": "day"},
    }
    sums = [COUNT, {"type": "longSum", "name": "events", "fieldName": "events"}]
    node.supervise(stream_spec(kafka, schema=schema, maxRowsInMemory=1))
    for end in (140, 280):
        kafka.produce(events(end - 140, end))
        node.await_stream(currentOffsets=offsets_after(end), rowsInMemory=0)
    node.post(f"{SUPERVISORS}/events/terminate").json()
    wait_until_equal(lambda: node.role_figures("worker", "streams"), ["0"])
    (bucket,) = node.query(query_of("timeseries", granularity="all", aggregations=sums))
    assert bucket["result"] == {"rows": 7 * DAYS, "events": 280}


def test_bad_messages_are_counted_and_skipped(node, kafka):
    bad = [b"{not json", b"\xff\xfe", b"[1, 2]", event(7) | {"time": "teatime"}, {"id": 8}]
    node.supervise(stream_spec(kafka, intermediateHandoffPeriod="PT0.1S"))
    kafka.produce([*events(0, 3), *bad, *events(3, 6)])
    await_handoff(node, 6 + len(bad))
    status = node.stream_status()
    assert status["healthy"]
    assert (status["rowStats"]["processed"], status["rowStats"]["unparseable"]) == (6, len(bad))
    places = {sample["input"]: sample["place"] for sample in status["unparseableEvents"]}
    assert places["{not json"] == "partition 0, offset 1"
    assert stored_ids(node) == list(range(6))


def test_offsets_are_published_even_if_every_message_is_bad(node, kafka):
    node.supervise(stream_spec(kafka, intermediateHandoffPeriod="PT0.1S"))
    kafka.produce([b"nonsense"] * 4)
    await_handoff(node, 4)
    assert total(node) == 0


def test_too_many_bad_messages_halt_the_stream_until_the_spec_allows_them(node, kafka):
    node.supervise(stream_spec(kafka, maxParseExceptions=0))
    kafka.produce([*events(0, 5), b"nonsense", *events(5, 10)])
    assert "nonsense" in str(node.await_stream(healthy=False))
    node.supervise(stream_spec(kafka))
    await_ids(node, range(10))
    assert node.stream_status()["healthy"]


@pytest.mark.parametrize("allowed", [0, 1])
def test_a_stream_halts_at_the_very_message_that_is_one_too_many(node, closing, allowed):
    kafka = closing(MockKafka(TOPIC, 1))
    kafka.produce([*events(0, 37), b"bad-0", *events(37, 80), b"bad-1", *events(80, 100)])
    node.supervise(stream_spec(kafka, maxParseExceptions=allowed))
    good = [37, 80][allowed]
    status = node.await_stream(healthy=False)
    assert status["currentOffsets"] == {"0": good + allowed}
    assert f"offset {good + allowed}" in str(status["recentErrors"])
    await_ids(node, range(good))
    node.supervise(stream_spec(kafka))
    await_ids(node, range(100))


def test_bad_messages_are_counted_anew_after_each_publish(node, kafka):
    node.supervise(stream_spec(kafka, maxParseExceptions=1, intermediateHandoffPeriod="PT0.1S"))
    for messages in range(1, 4):
        kafka.produce([b"nonsense"])
        await_handoff(node, messages)
    assert node.stream_status()["healthy"]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM], ids=lambda ending: ending.name)
def test_a_start_at_the_latest_offset_survives_a_restart(node, kafka, ending):
    kafka.produce(events(0, 30))
    node.supervise(stream_spec(kafka, earliest=False))
    node.await_stream(state="RUNNING", publishedOffsets=offsets_after(30))
    kafka.produce(events(30, 40))
    await_ids(node, range(30, 40))
    node.stop(ending)
    kafka.produce(events(40, 50))
    node.start().await_ready()
    await_ids(node, range(30, 50))


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM], ids=lambda ending: ending.name)
def test_a_restarted_node_is_not_ready_until_unpublished_rows_are_back(node, kafka, ending):
    node.supervise(stream_spec(kafka))
    kafka.produce(events(0, 20_000))
    wait_until_equal(lambda: total(node), 20_000)
    node.stop(ending)
    kafka.process.send_signal(signal.SIGSTOP)
    node.start()
    node.await_stream(healthy=False)
    assert "Supervisor [events]" in node.get(READINESS).error(503)
    kafka.process.send_signal(signal.SIGCONT)
    node.await_ready()
    assert total(node) == 20_000


def test_a_new_or_changed_supervisor_leaves_the_node_ready(node, kafka):
    def total_while_ready():
        assert node.get(READINESS).status == 200
        return total(node)

    kafka.produce(events(0, 10))
    node.supervise(stream_spec(kafka))
    wait_until_equal(total_while_ready, 10)
    node.supervise(stream_spec(kafka, maxRowsInMemory=5))
    wait_until_equal(lambda: total_while_ready() and node.stream_status()["rowStats"]["processed"], 0)
    kafka.produce(events(10, 20))
    wait_until_equal(total_while_ready, 20)


@pytest.mark.needs_random_addresses  # librdkafka names a mock cluster after its address in memory
def test_offsets_are_not_used_in_another_kafka_cluster(node, kafka, closing):
    node.supervise(stream_spec(kafka))
    kafka.produce(events(0, 30))
    await_ids(node, range(30))
    other = closing(MockKafka(TOPIC, PARTITIONS))
    other.produce(events(100, 160))

    node.supervise(stream_spec(other))
    message = node.await_stream(healthy=False)["recentErrors"][0]["message"]
    assert f"[{other.address}] is cluster" in message
    assert "reset the supervisor" in message
    assert stored_ids(node) == list(range(30))

    node.supervise(stream_spec(other) | {"id": "moved"})
    await_ids(node, [*range(30), *range(100, 160)])


def test_supervisors_are_listed_with_their_states_and_specs(node, kafka):
    assert node.get(f"{SUPERVISORS}?full").json() == []
    specs = [stream_spec(kafka) | {"id": name} for name in ("events", "more")]
    for spec in specs:
        node.supervise(spec)
    running = {"state": "RUNNING", "detailedState": "RUNNING", "healthy": True, "suspended": False}
    states = [{"id": spec["id"], "dataSource": "events"} | running for spec in specs]
    wait_until_equal(lambda: node.get(f"{SUPERVISORS}?state=true").json(), states)
    full = [state | {"spec": spec} for state, spec in zip(states, specs, strict=True)]
    for query in ("full", "full=null", "state=false&full"):
        assert node.get(f"{SUPERVISORS}?{query}").json() == full

    assert node.post(f"{SUPERVISORS}/more/shutdown").json() == {"id": "more"}
    assert node.get(f"{SUPERVISORS}?state=false").json() == ["events"]


def test_an_updated_supervisor_goes_on_where_the_old_one_stopped(node, kafka):
    updated = stream_spec(kafka)
    updated["spec"]["dataSchema"]["dimensionsSpec"]["dimensions"].append("colour")
    is_red = {"type": "selector", "dimension": "colour", "value": "red"}
    node.supervise(stream_spec(kafka))
    with Watcher(node):
        kafka.produce(row | {"colour": "red"} for row in events(0, 100))
        await_ids(node, range(100))
        node.supervise(updated)
        await_handoff(node, 100)
        kafka.produce(row | {"colour": "red"} for row in events(100, 130))
        await_ids(node, range(130))
    assert node.get(f"{SUPERVISORS}/events").json() == updated
    assert node.get(SUPERVISORS).json() == ["events"]
    (bucket,) = node.query(query_of("timeseries", granularity="all", aggregations=[COUNT], filter=is_red))
    assert bucket["result"] == {"rows": 30}


def test_a_terminated_supervisor_publishes_and_can_be_resumed(node, kafka):
    node.supervise(stream_spec(kafka))
    with Watcher(node):
        kafka.produce(events(0, 50))
        await_ids(node, range(50))
        assert node.post(f"{SUPERVISORS}/events/terminate").json() == {"id": "events"}
        wait_until_equal(lambda: node.role_figures("worker", "streams"), ["0"])
    assert node.get(SUPERVISORS).json() == []
    assert "[events]" in node.get(f"{SUPERVISORS}/events/status").error(404)

    kafka.produce(events(50, 80))
    node.restart()
    assert stored_ids(node) == list(range(50))
    node.supervise(stream_spec(kafka, earliest=False))
    await_ids(node, range(80))


def test_terminating_and_posting_the_same_spec_at_once_loses_no_rows(node, kafka):
    chance = random.Random(4)
    spec = stream_spec(kafka, maxRowsInMemory=20)
    node.supervise(spec)
    with Watcher(node):
        for end in range(200, 1601, 200):
            kafka.produce(events(end - 200, end - 100))
            node.post(f"{SUPERVISORS}/events/terminate").json()
            kafka.produce(events(end - 100, end))
            time.sleep(chance.uniform(0, 0.2))
            node.supervise(spec)
            await_ids(node, range(end))


def test_a_scan_of_live_rows_outlasts_their_supervisor(node, kafka):
    node.supervise(stream_spec(kafka))
    # In steps, since the mock broker keeps little; and more in all than the sockets' buffers hold.
    for end in range(25_000, 200_001, 25_000):
        kafka.produce(events(end - 25_000, end))
        wait_until_equal(lambda: total(node), end)
    with node.connect() as connection:
        connection.request("POST", QUERIES, json.dumps(query_of("scan")))
        response = connection.getresponse()
        node.post(f"{SUPERVISORS}/events/terminate").json()
        wait_until_equal(lambda: node.role_figures("worker", "streams"), ["0"])
        assert node.role_figures("broker", "queries") == ["1"]
        answer = json.load(response)
    assert sorted(row["id"] for batch in answer for row in batch["events"]) == list(range(200_000))


def test_a_replace_hides_rows_streamed_before_it_and_keeps_later_ones(node, kafka):
    node.supervise(stream_spec(kafka))
    kafka.produce(events(0, 60))
    await_ids(node, range(60))

    node.load(batch_spec([event(1000)]))
    other_days = [number for number in range(60) if number % DAYS != 1000 % DAYS]
    assert stored_ids(node) == [*other_days, 1000]

    kafka.produce(events(60, 90))
    await_ids(node, [*other_days, *range(60, 90), 1000])
    node.restart()
    await_ids(node, [*other_days, *range(60, 90), 1000])


def test_an_unreachable_broker_shows_in_the_status_until_the_spec_is_put_right(node, kafka, closed_port):
    node.supervise(stream_spec(closed_port))
    status = wait_for(node.stream_status, lambda status: not status["healthy"])
    assert status["state"] == "UNHEALTHY_SUPERVISOR"
    assert f"topic [{TOPIC}] at [{closed_port.address}]" in status["recentErrors"][0]["message"]

    kafka.produce(events(0, 10))
    node.supervise(stream_spec(kafka))
    await_ids(node, range(10))
    assert node.stream_status()["recentErrors"] == []


def test_a_broker_that_goes_away_shows_in_the_status_and_rows_stay(node, kafka):
    node.supervise(stream_spec(kafka))
    kafka.produce(events(0, 10))
    await_ids(node, range(10))
    kafka.process.kill()
    assert kafka.address in node.await_stream(healthy=False)["recentErrors"][0]["message"]
    assert stored_ids(node) == list(range(10))


def test_events_that_kafka_has_dropped_are_not_skipped_in_silence(node, kafka):
    node.supervise(stream_spec(kafka))
    node.await_stream(state="RUNNING")
    node.kill()
    # More than the mock broker keeps.
    kafka.produce(row | {"padding": "x" * 10_000} for row in events(0, 2400))
    node.start().await_ready()
    assert "were deleted by Kafka" in node.await_stream(healthy=False)["recentErrors"][0]["message"]


def test_rows_that_no_historical_has_room_for_stay_queryable_and_show_in_the_status(start_node, kafka):
    node = start_node("--capacity", "1K").await_ready()
    node.supervise(stream_spec(kafka, maxRowsPerSegment=2000))
    kafka.produce(events(0, 2000))
    assert "--capacity" in node.await_stream(healthy=False)["recentErrors"][0]["message"]
    assert stored_ids(node) == list(range(2000))
    replace = node.await_task(node.submit(batch_spec([event(5000)])))
    assert "Supervisor [events] cannot hand off" in replace["errorMsg"]

    node.flags = []
    node.restart()
    assert stored_ids(node) == list(range(2000))
