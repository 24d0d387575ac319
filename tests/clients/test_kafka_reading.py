"""What a topic may hold and what may happen to it, on Kafka's own broker."""

import contextlib
import signal
import time
from pathlib import Path

from confluent_kafka import TopicPartition
from events import event, events
from kafka_streams import Stream
from waiting import PATIENCE_SECONDS, wait_for, wait_until_equal

MINUTE_MILLIS = 60_000
YEAR_MILLIS = 365 * 24 * 60 * MINUTE_MILLIS


def test_reading_goes_on_through_a_broker_s_restart(stream):
    stream.create_topic(2)
    stream.supervise()
    stream.produce(events(0, 100))
    stream.await_ids(range(100))

    stream.broker.kill()
    try:
        stream.await_problem(stream.broker.address)
        assert stream.ids() == list(range(100))
    finally:
        stream.broker.start()
    stream.produce(events(100, 200))
    stream.await_no_lag()
    assert stream.ids() == list(range(200))


def test_new_partitions_are_read_from_their_start_and_old_ones_from_their_end(stream):
    stream.create_topic(1)
    stream.produce(events(0, 10))
    stream.supervise(useEarliestOffset=False, taskCount=2)
    stream.await_no_lag()
    stream.produce(events(10, 20))
    stream.await_ids(range(10, 20))

    # The events are there before the partitions are found.
    stream.command("terminate")
    stream.broker.grow_topic(stream.name, 3)
    stream.produce(events(20, 50))
    stream.supervise(useEarliestOffset=False, taskCount=2)
    stream.await_ids(range(10, 50))

    stream.broker.grow_topic(stream.name, 5)
    stream.produce(events(50, 100))
    stream.await_no_lag()
    assert stream.ids() == list(range(10, 100))


def test_a_topic_that_is_made_after_its_supervisor_is_read_from_its_start(stream):
    stream.supervise(useEarliestOffset=False)
    stream.await_problem("does not exist")
    assert stream.name not in stream.broker.topics()
    stream.create_topic(2)
    stream.produce(events(0, 10))
    stream.await_no_lag()
    assert stream.ids() == list(range(10))


def test_a_pattern_takes_in_the_topics_that_come_to_match_it(stream):
    node, broker = stream.node, stream.broker
    for topic in ("metrics-old", "my-metrics-1", "metrics-test"):
        broker.create_topic(topic)
    broker.produce("metrics-old", [event(1000)])
    stream.supervise(
        topic=None, topicPattern="metrics-.*", excludedTopicPatterns=[".*-test"], useEarliestOffset=False
    )
    stream.await_status(partitions=1, aggregateLag=0)

    broker.create_topic("metrics-new", 2)
    for topic in ("my-metrics-1", "metrics-test"):
        broker.produce(topic, [event(2000)])
        assert f"[{topic}]" in node.post(f"/henge/v1/topics/{topic}", [event(3000)]).error(404)
    broker.produce("metrics-new", [*events(0, 10), b"{"])
    assert node.post("/henge/v1/topics/metrics-old", events(10, 20)).json()["result"]["sent"] == 10
    stream.await_ids(range(20))
    status = stream.await_status(partitions=3, aggregateLag=0)
    assert [bad["place"] for bad in status["unparseableEvents"]] == [
        "topic metrics-new, partition 0, offset 5"
    ]

    broker.delete_topic("metrics-old")
    broker.produce("metrics-new", events(20, 30))
    wait_for(stream.status, lambda status: status["healthy"] and len(status["latestOffsets"]) == 2)
    stream.await_ids(range(30))


def test_only_committed_transactions_are_read_and_their_markers_leave_no_lag(stream):
    stream.create_topic(2)
    stream.supervise()
    producer = stream.broker.producer({"transactional.id": stream.name})
    producer.init_transactions(PATIENCE_SECONDS)

    def transact(rows, end=None):
        producer.begin_transaction()
        stream.produce(rows, producer=producer)
        if end:
            end(PATIENCE_SECONDS)

    transact(events(1000, 1010), producer.abort_transaction)
    transact(events(0, 10), producer.commit_transaction)
    transact(events(1010, 1020), producer.abort_transaction)
    # Each partition has five messages and a marker of each.
    ends = {"0": 18, "1": 18}
    stream.await_status(currentOffsets=ends, latestOffsets=ends, aggregateLag=0)
    assert stream.ids() == list(range(10))

    transact(events(10, 20))
    stream.produce(events(20, 30))
    stream.suspend()
    stream.command("resume")
    stream.await_status(state="RUNNING", currentOffsets=ends, latestOffsets=ends)
    assert stream.ids() == list(range(10))
    producer.commit_transaction(PATIENCE_SECONDS)
    stream.await_status(currentOffsets={"0": 29, "1": 29}, aggregateLag=0)
    assert stream.ids() == list(range(30))


def offsets_kept(stream):
    offsets = []
    with stream.broker.consumer("unused", {"enable.partition.eof": True}) as consumer:
        consumer.assign([TopicPartition(stream.name, 0, 0)])
        while not (message := consumer.poll(PATIENCE_SECONDS)).error():
            offsets.append(message.offset())
    return offsets


def test_a_compacted_topic_is_read_across_its_gaps_and_tombstones(stream):
    stream.create_topic(
        config={"cleanup.policy": "compact", "segment.ms": 1, "min.cleanable.dirty.ratio": 0.001}
    )
    producer = stream.broker.producer()
    values = [*events(0, 9), None]
    for offset, key in enumerate("abacbadeec"):
        stream.produce([values[offset]], key=key, producer=producer)
    # The segment that is being written is never compacted.
    stream.produce([None], key="last", producer=producer, timestamp=int(time.time() * 1000) + MINUTE_MILLIS)
    wait_until_equal(lambda: offsets_kept(stream), [4, 5, 6, 8, 9, 10])

    stream.supervise({"maxParseExceptions": 0})
    assert stream.await_no_lag()["rowStats"]["processed"] == 4
    assert stream.ids() == [4, 5, 6, 8]


def test_partitions_that_are_empty_or_hold_only_tombstones_hold_up_nothing(stream):
    stream.create_topic(3)
    stream.produce(events(0, 10), 0)
    stream.produce([None, None], 1, key="gone")
    stream.supervise({"intermediateHandoffPeriod": "PT0.1S", "maxParseExceptions": 0})
    stream.await_status(publishedOffsets={"0": 10, "1": 2, "2": 0}, aggregateLag=0, healthy=True)
    stream.produce(events(10, 20), 2)
    stream.await_ids(range(20))


def test_a_backlog_larger_than_the_client_s_queues_is_read_once(stream):
    stream.create_topic(2)
    producer = stream.broker.producer({"compression.type": "lz4"})
    stream.produce((row | {"padding": "x" * 400} for row in events(0, 40_000)), producer=producer)
    stream.produce([event(40_000) | {"padding": "x" * 900_000}])
    stream.supervise()
    stream.await_no_lag()
    assert stream.ids() == list(range(40_001))


def test_a_message_larger_than_the_client_takes_by_default_holds_up_nothing(stream):
    largest = 100 << 20
    stream.create_topic(config={"max.message.bytes": largest})
    producer = stream.broker.producer({"message.max.bytes": largest})
    stream.produce([event(0), event(1) | {"padding": "x" * 100_000_000}, event(2)], producer=producer)
    stream.supervise()
    stream.await_no_lag()
    assert stream.ids() == [0, 1, 2]


def test_a_message_that_fails_its_checksum_is_not_passed_over(stream):
    stream.create_topic()
    producer = stream.broker.producer()
    for row in (event(0), event(1) | {"padding": "harmed"}, event(2)):
        stream.produce([row], producer=producer)
    stream.broker.flip_stored_bit(stream.name, b"harmed")
    stream.supervise()
    stream.await_problem("failed CRC32C check")
    stream.await_ids([0])

    stream.broker.flip_stored_bit(stream.name, b"iarmed")
    stream.await_ids([0, 1, 2])


def test_specs_change_in_mid_stream_and_deal_the_partitions_anew(stream):
    stream.create_topic(4)
    producer = stream.broker.producer()
    dimensions = [{"type": "long", "name": "id"}]
    for step, groups in enumerate([1, 3, 2]):
        start = step * 400
        stream.produce(events(start, start + 200), producer=producer)
        stream.supervise(dimensions=dimensions, taskCount=groups)
        for first in range(start + 200, start + 400, 20):
            stream.produce(events(first, first + 20), producer=producer)
        stream.await_ids(range(start + 400))
    wait_for(stream.status, lambda status: len(status["activeTasks"]) == 2)

    stream.supervise(dimensions=[*dimensions, "page"], taskCount=2)
    stream.await_status(publishedOffsets=dict.fromkeys("0123", 300))
    stream.produce(events(1200, 1240), producer=producer)
    stream.await_ids(range(1240))
    assert stream.node.sql_rows(f'SELECT COUNT(page) FROM "{stream.name}"') == [[40]]


def events_from_now(*millis):
    now = int(time.time() * 1000)
    return [event(number) | {"time": now + ahead} for number, ahead in enumerate(millis)]


def test_events_that_are_years_late_are_kept(stream):
    stream.create_topic()
    stream.supervise({"maxRowsPerSegment": 4})
    rows = events_from_now(0, -YEAR_MILLIS, -12 * YEAR_MILLIS, -40 * YEAR_MILLIS)
    for row in rows:
        stream.produce([row], timestamp=row["time"])
    stream.await_status(publishedOffsets={"0": 4}, rowsSealed=0)
    query = f'SELECT TIMESTAMP_TO_MILLIS(__time) FROM "{stream.name}" ORDER BY id'
    assert stream.node.sql_rows(query) == [[row["time"]] for row in rows]


def test_the_rejection_periods_drop_what_is_too_late_or_too_early(stream):
    stream.create_topic()
    # As in Druid, the early one counts from the end of a taskDuration.
    stream.supervise(
        lateMessageRejectionPeriod="PT1H", earlyMessageRejectionPeriod="PT1H", taskDuration="PT30M"
    )
    stream.produce(events_from_now(*(minutes * MINUTE_MILLIS for minutes in (-70, -50, 0, 80, 100))))
    assert stream.await_no_lag()["rowStats"]["thrownAway"] == 2
    assert stream.ids() == [1, 2, 3]


def test_an_event_that_was_in_time_is_not_late_when_it_is_read_again(start_with, broker):
    stream = Stream(start_with(), broker, "barely_in_time")
    stream.create_topic()
    stream.supervise(lateMessageRejectionPeriod="PT1H")
    stream.await_no_lag()
    producer = broker.producer()

    def send_with_two_seconds_to_spare():
        stream.produce(events_from_now(2000 - 60 * MINUTE_MILLIS), producer=producer)
        return stream.await_no_lag()["rowStats"]["processed"]

    wait_for(send_with_two_seconds_to_spare)
    late = time.time() + 2
    stream.node.kill()
    wait_for(lambda: time.time() > late)
    stream.node.start().await_ready()
    assert stream.await_no_lag()["publishedOffsets"] == {"0": 0}
    assert set(stream.ids()) == {0}


def test_streams_share_their_clients_and_a_node_stops_cleanly_with_them(start_with, broker):
    node = start_with()
    streams = [Stream(node, broker, f"many{number}") for number in range(12)]
    for stream in streams:
        stream.create_topic(2)
        stream.supervise()
    producer = broker.producer()
    for number, stream in enumerate(streams):
        stream.produce([event(number)], producer=producer)
    for number, stream in enumerate(streams):
        stream.await_ids([number])

    def clients():
        # A thread may end while they are listed.
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            names = Path(f"/proc/{node.process.pid}/task").glob("*/comm")
            return [name.read_text() for name in names].count("rdk:main\n")

    # One surveys, one fetches, and one mirrors.
    wait_until_equal(clients, 3)
    assert node.stop(signal.SIGTERM) == 0
