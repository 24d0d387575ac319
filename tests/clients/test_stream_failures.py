"""Numbered events from Apache Kafka's broker, and pushed ones, while separate processes die or freeze."""

import itertools
import random
import signal
import time

import pytest
from crashes import RESTLESS, STEPS, crash_at
from events import PARTITIONS, stream_spec
from pushes import push_spec
from senders import Senders, pushers
from waiting import wait_for
from watcher import Watcher
from workers import Cluster

KILLS = 30
TOPICS = (f"failures-{number}" for number in itertools.count())


class Stream:
    """A cluster, and the events that go into it."""

    def __init__(self, cluster, kind, broker):
        self.cluster = cluster
        self.node = cluster.head
        self._kind = kind
        self._broker = broker
        self._topic = next(TOPICS)
        if kind == "kafka":
            broker.create_topic(self._topic, PARTITIONS)

    def supervise(self, tuning=RESTLESS, **io):
        if self._kind == "kafka":
            spec = stream_spec(self._broker, **tuning)
            spec["spec"]["ioConfig"] |= io | {"topic": self._topic}
        else:
            spec = push_spec(io=io, **tuning)
        self.node.supervise(spec)

    def senders(self, *other_nodes):
        if self._kind == "push":
            return pushers(self.node, *other_nodes)
        producer = self._broker.producer({"linger.ms": 0})
        return Senders(
            lambda partition, events: self._broker.produce(self._topic, events, partition, producer)
        )

    def watcher(self, senders, **options):
        """An event in Kafka is not yet queryable when it is acknowledged."""
        return Watcher(self.node, at_least=senders.acknowledged if self._kind == "push" else dict, **options)

    def count_by_sql(self):
        """Unlike a native query, this first asks the peons for their columns."""
        return self.node.sql_rows("SELECT COUNT(*) FROM events")[0][0]

    def await_handoff(self):
        def is_done(status):
            held = status["rowsInMemory"] + status["rowsPersisted"] + status["rowsSealed"]
            return (
                status["state"] == "RUNNING"
                and held == 0
                and status["publishedOffsets"] == status["currentOffsets"]
            )

        wait_for(self.node.stream_status, is_done)


@pytest.fixture
def start_stream(closing, tmp_path, broker):
    return lambda kind, *apart: Stream(Cluster(closing, tmp_path, apart), kind, broker)


def test_every_kafka_event_counts_once_through_a_crash_at_each_step(start_stream):
    chance = random.Random(1)
    stream = start_stream("kafka", "historical", "worker")
    nodes = dict(
        zip(["coordinator", "historical", "worker"], [stream.node, *stream.cluster.others], strict=True)
    )
    kills = [(role, step) for role, steps in STEPS.items() for step in steps]
    kills += [(chance.choice(list(nodes)), None) for _ in range(KILLS - len(kills))]
    stream.supervise()
    with stream.senders() as senders, stream.watcher(senders, crashes=True):
        for role, step in chance.sample(kills, KILLS):
            senders.await_more(stream.node)
            time.sleep(chance.uniform(0, 0.3))
            nodes[role].kill()
            if step:
                crash_at(nodes[role], step)
            nodes[role].start()
        senders.await_more(stream.node)
    senders.check_stored(stream.node)
    stream.await_handoff()
    senders.check_stored(stream.node)


@pytest.mark.parametrize("kind", ["kafka", "push"])
@pytest.mark.parametrize("tuning", [RESTLESS, {"maxRowsInMemory": 20}], ids=["publishing", "holding"])
def test_with_two_replicas_losing_a_worker_changes_no_answer(start_stream, kind, tuning):
    stream = start_stream(kind, "worker", "worker")
    stream.supervise(tuning, replicas=2)
    with stream.senders() as senders, stream.watcher(senders):
        for role in ("leader", "standby", "leader"):
            leader, standby = stream.cluster.await_peons("leader", "standby")
            senders.await_more(stream.node)
            victim, survivor = (leader, standby) if role == "leader" else (standby, leader)
            shown = stream.count_by_sql()
            victim.kill()
            assert stream.count_by_sql() >= shown
            senders.await_more(stream.node)
            assert stream.cluster.await_peons("leader") == [survivor]
            victim.start()
    senders.check_stored(stream.node)


@pytest.mark.parametrize("kind", ["kafka", "push"])
def test_a_frozen_leader_that_resumes_changes_nothing(start_stream, kind):
    stream = start_stream(kind, "worker", "worker")
    stream.supervise(replicas=2)
    leader, standby = stream.cluster.await_peons("leader", "standby")
    # Partition 1's pushes go to the leader's own port, so one is waiting for it when it wakes.
    with stream.senders(leader) as senders, stream.watcher(senders):
        senders.await_more(stream.node)
        shown = stream.count_by_sql()
        leader.freeze()
        assert stream.count_by_sql() >= shown
        wait_for(stream.node.log, lambda log: "out of contact" in log)
        senders.await_more(stream.node, partitions=[0, 2])
        leader.process.send_signal(signal.SIGCONT)
        assert stream.cluster.await_peons("leader", "standby") == [standby, leader]
        senders.await_more(stream.node)
    senders.check_stored(stream.node)


@pytest.mark.parametrize("kind", ["kafka", "push"])
def test_task_count_and_replicas_change_in_mid_stream(start_stream, kind):
    stream = start_stream(kind, "worker", "worker")
    stream.supervise({})
    with stream.senders() as senders, stream.watcher(senders):
        for groups, replicas in [(3, 1), (2, 2), (1, 1)]:
            senders.await_more(stream.node)
            stream.supervise({}, taskCount=groups, replicas=replicas)
            stream.cluster.await_peons(*["leader"] * groups, *["standby"] * groups * (replicas - 1))
        senders.await_more(stream.node)
    senders.check_stored(stream.node)


@pytest.mark.parametrize("kind", ["kafka", "push"])
def test_workers_outlive_a_restart_of_the_coordinator_and_overlord(start_stream, kind):
    stream = start_stream(kind, "broker", "worker", "worker")
    head, stream.node = stream.node, stream.cluster.others[0].await_ready()
    stream.supervise({"maxRowsInMemory": 20}, replicas=2)
    with stream.senders() as senders, stream.watcher(senders, outages=True):
        for _ in range(2):
            stream.cluster.await_peons("leader", "standby")
            senders.await_more(stream.node)
            head.kill()
            head.start()
        stream.cluster.await_peons("leader", "standby")
        senders.await_more(stream.node)
    senders.check_stored(stream.node)
