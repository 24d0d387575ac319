"""Peons and tasks outlive the processes that started them. Each role is a process, and none has a standby."""

import signal

import pytest
from client import SUPERVISORS
from events import await_ids, batch_spec, events, stored_ids, stream_spec
from held_input import HeldInput
from processes import ReservedPort
from pushes import post_events, push, push_spec, refusal_in
from senders import pushers, try_push
from waiting import wait_for, wait_until_equal
from watcher import Watcher


class Roles:
    """`front` is the broker and the historical, and is never harmed."""

    def __init__(self, start_node, address, storage):
        def start(roles, *flags):
            shared = ("--deep-storage", storage, "--node-timeout-seconds", "4")
            return start_node("--roles", roles, *shared, *flags)

        self.coordinator = start("coordinator", "--listen", address)
        self.front, self.overlord, *self.workers = (
            start(role, "--join", address) for role in ("broker,historical", "overlord", "worker", "worker")
        )
        for node in (self.front, self.overlord):
            wait_until_equal(lambda node=node: len(node.get("/henge/v1/roles").json()), 5)
        self.front.await_ready()

    def await_peons(self):
        """Waits for a leader and a standby. Returns their workers, and when the leader started."""

        def tasks():
            reply = self.front.get(f"{SUPERVISORS}/events/status")
            active = reply.json()["payload"]["activeTasks"] if reply.status == 200 else []
            return {task["role"]: task for task in active}

        found = wait_for(tasks, lambda found: found.keys() == {"leader", "standby"})
        leader, standby = (self.worker_at(found[role]["worker"]) for role in ("leader", "standby"))
        return leader, standby, found["leader"]["startTime"]

    def worker_at(self, address):
        return next(worker for worker in self.workers if worker.address == address)

    def progress_of(self, task):
        return self.front.get(f"/henge/v1/tasks/{task}/progress").json()

    def await_task(self, task):
        wait_until_equal(lambda: self.front.get(f"/henge/v1/tasks/{task}/progress").status, 200)
        return self.front.await_task(task)["status"]


@pytest.fixture
def roles(start_node, closing, tmp_path):
    return Roles(start_node, closing(ReservedPort()).address, tmp_path / "deep-storage")


def test_kafka_is_read_on_while_the_coordinator_and_the_overlord_restart(roles, kafka):
    spec = stream_spec(kafka, maxRowsInMemory=20)
    spec["spec"]["ioConfig"]["replicas"] = 2
    roles.front.supervise(spec)

    def stream_more():
        kafka.produce(events(kafka.produced, kafka.produced + 30))
        await_ids(roles.front, range(kafka.produced))

    peons = roles.await_peons()
    stream_more()
    with Watcher(roles.front):
        for victim in (roles.coordinator, roles.overlord):
            victim.kill()
            stream_more()
            victim.start()
            assert roles.await_peons() == peons
        leader, standby, _ = peons
        roles.overlord.kill()
        leader.kill()
        roles.overlord.start()
        stream_more()
        leader.start()
        assert roles.await_peons()[:2] == (standby, leader)


def test_pushes_need_neither_the_overlord_nor_the_coordinator(roles):
    roles.front.supervise(push_spec(io={"replicas": 2}))
    _, standby, _ = roles.await_peons()
    push(roles.front, events(0, 3))
    roles.overlord.kill()
    roles.coordinator.kill()
    # The workers' own ports have never looked the leader up.
    for number, node in enumerate([roles.front, *roles.workers], 1):
        assert push(node, events(3 * number, 3 * number + 3), key=str(number)) == (3, 3)
    assert stored_ids(roles.front) == list(range(12))

    # Without the catalog, nothing can record that the standby's disk lacks this push.
    standby.kill()
    refusal_in(post_events(roles.front, events(12, 15), key="alone"), 503)
    roles.coordinator.start()
    wait_for(lambda: try_push(roles.front, events(12, 15), key="alone"))
    assert stored_ids(roles.front) == list(range(15))


def test_pushes_count_once_while_the_overlord_and_each_worker_freeze(roles):
    roles.front.supervise(push_spec(io={"replicas": 2}, maxRowsPerSegment=500))
    peons = leader, standby, _ = roles.await_peons()
    with pushers(roles.front) as senders, Watcher(roles.front, at_least=senders.acknowledged):
        for victim in (roles.overlord, standby, leader):
            senders.await_more(roles.front)
            losses = roles.coordinator.log().count("is out of contact")
            victim.freeze()
            wait_for(
                roles.coordinator.log, lambda log, losses=losses: log.count("is out of contact") > losses
            )
            senders.await_more(roles.front)
            victim.process.send_signal(signal.SIGCONT)
            found = roles.await_peons()
            assert found[:2] == (standby, leader) if victim is leader else found == peons
    senders.check_stored(roles.front)
    assert roles.front.role_figures("worker", "streams") == ["1", "1"]


def test_a_task_outlasts_a_restart_of_the_coordinator_and_three_of_the_overlord(roles, closing):
    held = closing(HeldInput(events(0, 10)))
    task = roles.front.submit(batch_spec(held.source))
    held.await_readers(1)
    for readers in (2, 3, 4):
        roles.overlord.kill()
        roles.overlord.start()
        held.await_readers(readers)
    roles.coordinator.kill()
    held.release()
    roles.coordinator.start()
    assert roles.await_task(task) == "SUCCESS"
    assert roles.progress_of(task)["attempts"] == 4
    assert stored_ids(roles.front) == list(range(10))


def test_the_task_of_a_frozen_worker_runs_elsewhere_and_counts_once(roles, closing):
    held = closing(HeldInput(events(0, 10)))
    task = roles.front.submit(batch_spec(held.source, append=True))
    held.await_readers(1)
    frozen = roles.worker_at(roles.progress_of(task)["peons"][0]["worker"])
    frozen.freeze()
    held.await_readers(2)
    assert roles.progress_of(task)["peons"][0]["worker"] != frozen.address
    held.release()
    frozen.process.send_signal(signal.SIGCONT)
    assert roles.await_task(task) == "SUCCESS"
    wait_until_equal(lambda: roles.front.role_figures("worker", "loads"), ["0", "0"])
    assert stored_ids(roles.front) == list(range(10))
