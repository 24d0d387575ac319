"""Pushes on a node that is short of something: memory, a disk to log to, or a historical."""

from client import QUERIES
from events import COUNT_ALL, await_recovery, data_schema, events, stored_ids, total
from pushes import post_events, push, push_spec, refusal_in
from senders import try_push
from waiting import wait_for
from workers import Cluster


def test_a_log_is_replayed_though_its_rows_do_not_fit_in_memory_together(start_node):
    node = start_node("--memory", "64M").await_ready()
    node.supervise(push_spec(schema=data_schema() | {"dimensionsSpec": {}}))
    # Few bytes in the log, and a thousand columns for each row.
    sparse = [{"time": f"2024-01-01T00:00:00.{n:03}Z", f"key-{n}": "x"} for n in range(1000)]
    for _ in range(20):
        assert push(node, sparse) == (1000, 1000)
    node.restart()
    node.await_ready()
    assert total(node) == 20_000


def test_a_log_that_cannot_be_written_stores_nothing_and_says_so(node):
    node.supervise(push_spec())
    push(node, events(0, 5))
    (log,) = (node.data_dir / "push-log").glob("*-0")
    away = log.rename(log.with_name("away"))
    for key in (None, "key"):
        assert "stored nothing" in refusal_in(post_events(node, events(5, 10), key=key), 503)
    assert "Cannot open" in str(node.await_stream(healthy=False)["recentErrors"])
    away.rename(log)
    assert push(node, events(10, 15)) == (5, 5)
    node.await_stream(healthy=True)
    node.restart()
    assert stored_ids(node.await_ready()) == [*range(5), *range(10, 15)]


def test_a_spec_changes_without_a_historical_and_pushes_go_on(closing, tmp_path):
    cluster = Cluster(closing, tmp_path, ["worker", "historical"])
    head, historical = cluster.head, cluster.others[1]
    head.supervise(push_spec())
    push(head, events(0, 5))
    historical.kill()
    head.supervise(push_spec(maxRowsInMemory=77))
    wait_for(head.stream_status, lambda status: "No historical" in str(status["recentErrors"]))
    wait_for(lambda: try_push(head, events(5, 10), key="later"))
    assert "No historical serves segment" in head.post(QUERIES, COUNT_ALL).error(503)
    historical.start()
    await_recovery(head, range(10))
