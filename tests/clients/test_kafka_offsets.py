"""Offsets that Kafka's own broker no longer has, and those that are mirrored to it."""

import signal

import pytest
from events import events
from kafka_broker import run_tool
from waiting import wait_for, wait_until_equal


def expire_unread_events(stream, tuning=None):
    """Of partition 0, the events 0 to 9 are read, 10 to 24 deleted, and 25 to 29 left."""
    stream.create_topic(2)
    stream.produce(events(0, 10), 0)
    stream.supervise(tuning)
    stream.await_no_lag()
    stream.suspend()
    stream.produce(events(10, 30), 0)
    stream.broker.delete_records(stream.name, 0, 25)
    stream.command("resume")


def test_an_expired_offset_stops_its_partition_and_names_the_range(stream):
    expire_unread_events(stream)
    stream.await_problem(f"Offsets 10 to 24 of partition 0 of topic [{stream.name}] were deleted")
    stream.produce(events(30, 40), 1)
    stream.await_ids([*range(10), *range(30, 40)])
    stream.await_status(healthy=False, minimumLag={"0": 20, "1": 0})

    stream.set_offsets({"0": 25})
    stream.await_no_lag()
    assert stream.ids() == [*range(10), *range(25, 40)]


def test_an_expired_offset_is_reported_and_passed_over_if_the_spec_says_so(stream):
    def lost():
        return [(each["partition"], each["from"], each["to"]) for each in stream.status()["lostOffsets"]]

    expire_unread_events(stream, {"resetOffsetAutomatically": True})
    stream.await_no_lag()
    assert stream.ids() == [*range(10), *range(25, 30)]
    assert lost() == [(0, 10, 25)]
    assert f"skips offsets 10 to 24 of partition 0 of topic [{stream.name}]" in stream.node.log()
    stream.suspend()
    assert lost() == [(0, 10, 25)]


def test_offsets_that_expire_under_a_running_reader_are_reported_too(stream):
    stream.create_topic()
    stream.produce(events(0, 10))
    stream.supervise({"resetOffsetAutomatically": True})
    stream.await_no_lag()
    stream.node.freeze()
    try:
        # More than the fetch that is under way can bring.
        stream.produce(row | {"padding": "x" * 100_000} for row in events(10, 50))
        stream.broker.delete_records(stream.name, 0, 45)
    finally:
        stream.node.process.send_signal(signal.SIGCONT)
    (lost,) = stream.await_no_lag()["lostOffsets"]
    assert lost["to"] == 45
    assert stream.ids() == [*range(lost["from"]), *range(45, 50)]


def test_nothing_is_lost_if_only_what_was_read_expires(stream):
    stream.create_topic()
    stream.produce(events(0, 10))
    stream.supervise()
    stream.await_no_lag()
    stream.suspend()
    stream.broker.delete_records(stream.name, 0, 10)
    stream.produce(events(10, 20))
    stream.command("resume")
    stream.await_no_lag()
    assert stream.ids() == list(range(20))


@pytest.mark.parametrize("count", [5, 50], ids=["shorter", "longer"])
def test_a_topic_that_is_deleted_and_made_again_is_not_read_on_from_the_old_offset(stream, count):
    stream.create_topic()
    stream.produce(events(0, 10))
    stream.supervise({"resetOffsetAutomatically": True})
    stream.await_no_lag()

    stream.broker.delete_topic(stream.name)
    stream.await_problem("does not exist")
    stream.create_topic()
    stream.produce(events(10, 10 + count))
    stream.await_problem("deleted and created again")
    assert stream.ids() == list(range(10))

    stream.command("reset")
    stream.await_ids(range(10 + count))
    stream.await_no_lag()


@pytest.mark.parametrize("rereads", [False, True])
def test_after_a_reset_in_suspension_the_spec_that_resumes_says_where_to_start(stream, rereads):
    stream.create_topic()
    stream.produce(events(0, 10))
    stream.supervise(useEarliestOffset=not rereads)
    stream.await_no_lag()
    stream.suspend()
    stream.command("reset")
    stream.await_status(state="SUSPENDED", aggregateLag=0 if rereads else 10)

    stream.supervise(useEarliestOffset=rereads)
    stream.await_status(state="RUNNING")
    stream.await_no_lag()
    assert stream.ids() == list(range(10))


def test_unread_offsets_of_a_deleted_topic_are_logged(stream):
    stream.create_topic()
    stream.supervise()
    stream.await_no_lag()
    stream.suspend()
    stream.produce(events(0, 10))
    stream.await_status(aggregateLag=10)
    stream.broker.delete_topic(stream.name)
    wait_for(
        lambda: f"offsets 0 to 9 of partition 0 of topic [{stream.name}], which is gone" in stream.node.log()
    )


def described_by_kafka(broker, group):
    """The offset, end and lag of each partition, as kafka-consumer-groups.sh prints them."""
    tool = "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand"
    table = run_tool(tool, "--bootstrap-server", broker.address, "--describe", "--group", group)
    rows = [line.split() for line in table.splitlines() if line.startswith(group)]
    return {int(row[2]): tuple(map(int, row[3:6])) for row in rows}


def test_kafka_s_own_tool_shows_the_lag_and_the_catalog_stays_the_truth(stream):
    broker, group = stream.broker, f"henge-{stream.name}"
    stream.create_topic(2)
    stream.supervise(taskCount=2)
    stream.produce(events(0, 20))
    wait_until_equal(lambda: broker.group_offsets(group), {0: 10, 1: 10})

    stream.await_no_lag()
    stream.suspend()
    stream.produce(events(20, 27), 1)
    assert described_by_kafka(broker, group) == {0: (10, 10, 0), 1: (10, 17, 7)}

    broker.set_group_offsets(group, stream.name, {0: 0, 1: 17})
    stream.command("resume")
    stream.await_no_lag()
    assert stream.ids() == list(range(27))
    wait_until_equal(lambda: broker.group_offsets(group), {0: 10, 1: 17})


def test_a_group_that_others_use_gets_its_offsets_once_they_have_left(stream):
    broker, group = stream.broker, "shared-group"
    stream.create_topic()
    with broker.consumer(group, {"enable.auto.commit": False}) as member:
        member.subscribe([stream.name])
        wait_for(lambda: member.poll(0) or member.assignment())
        stream.produce(events(0, 10))
        stream.supervise(consumerProperties={"bootstrap.servers": broker.address, "group.id": group})
        wait_for(lambda: f"[{group}]: Other consumers are using it" in stream.node.log())
        stream.await_no_lag()
    wait_until_equal(lambda: broker.group_offsets(group), {0: 10})
