"""One replica, whose worker is away with the only log of pushes that are not yet published."""

import pytest
from client import QUERIES, SUPERVISORS
from events import COUNT_ALL, await_recovery, events, stored_ids
from pushes import push, push_spec
from senders import try_push
from waiting import wait_for, wait_until_equal
from workers import Cluster


@pytest.fixture
def absence(closing, tmp_path):
    """The head, and the worker that is away. Events 0 to 9 are published, and 10 to 14 are in its log."""
    cluster = Cluster(closing, tmp_path, ["worker", "worker"])
    head = cluster.head
    head.supervise(push_spec(maxRowsPerSegment=10))
    (worker,) = cluster.await_peons("leader")
    push(head, events(0, 10), key="published")
    head.await_stream(publishedOffsets={"0": 1}, rowsSealed=0)
    push(head, events(10, 15), key="logged")
    worker.kill()
    return head, worker


def await_missing_disk(head, worker):
    disk = (worker.data_dir / "push-log" / "disk-id").read_text()
    return wait_for(head.stream_status, lambda status: disk in str(status["recentErrors"]))


def test_the_gap_is_named_until_the_worker_returns(absence):
    head, worker = absence
    assert not await_missing_disk(head, worker)["healthy"]
    assert "live rows of supervisor [events]" in head.post(QUERIES, COUNT_ALL).error(503)
    worker.start()
    await_recovery(head, range(15))
    head.await_stream(healthy=True)
    assert push(head, events(0, 10), key="published") == (10, 10)
    assert push(head, events(10, 15), key="logged") == (5, 5)
    assert stored_ids(head) == list(range(15))


def test_a_reset_gives_the_pushes_up_for_good(absence):
    head, worker = absence
    await_missing_disk(head, worker)
    assert head.post(f"{SUPERVISORS}/events/reset").status == 200
    await_recovery(head, range(10))
    wait_for(lambda: try_push(head, events(15, 17), key="later"))
    worker.start()
    head.supervise(push_spec(io={"replicas": 2}))
    wait_until_equal(lambda: len(head.stream_status()["activeTasks"]), 2)
    assert stored_ids(head) == [*range(10), 15, 16]
    # The key went with its events, so the sender can make them good.
    assert push(head, events(10, 15), key="logged") == (5, 5)
    assert stored_ids(head) == list(range(17))


def test_a_terminated_supervisor_still_publishes_what_was_acknowledged(absence):
    head, worker = absence
    assert head.post(f"{SUPERVISORS}/events/terminate").status == 200
    worker.start()
    wait_for(worker.log, lambda log: "its supervisor has changed or ended" in log)
    worker.kill()
    assert stored_ids(head) == list(range(15))
