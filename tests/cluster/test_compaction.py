"""The compact task, beside queries, streams, loads and crashes."""

import contextlib
import os

from client import TASKS
from compaction import append_in_parts, segments
from events import DAYS, batch_spec, events, offsets_after, stored_ids, stream_spec, total
from waiting import wait_for, wait_until_equal
from watcher import Watcher

COMPACT = {"type": "compact", "dataSource": "events", "interval": "2024/2025"}
BY_MONTH = COMPACT | {"granularitySpec": {"segmentGranularity": "month"}}


@contextlib.contextmanager
def stalled_compaction(node):
    """A task that has written the first day and cannot go on, because an input of the second is a pipe."""
    path = min((node.data_dir / "deep-storage" / "segments").glob("*/1.henge"))
    stored = path.read_bytes()
    path.unlink()
    os.mkfifo(path)
    task = node.submit(COMPACT)
    wait_for(lambda: b"segments of 2024-01-02" in node.get(f"{TASKS}/{task}/log").body)
    yield task
    path.unlink()
    path.write_bytes(stored)


def test_queries_see_one_total_throughout(node):
    append_in_parts(node, 3)
    with Watcher(node) as watcher:
        task = node.load(COMPACT)
        assert len(segments(node)) == DAYS
        node.load(BY_MONTH)
        assert len(segments(node)) == 1
        node.load(COMPACT | {"segments": segments(node), "interval": None, "segmentGranularity": "hour"})
        assert len(segments(node)) == DAYS
    assert watcher.totals == {90}
    assert stored_ids(node) == list(range(90))
    assert node.task_report(task)["rowStats"]["buildSegments"]["processed"] == 90


def test_each_event_of_a_running_stream_counts_once_throughout(node, kafka):
    node.supervise(stream_spec(kafka, intermediateHandoffPeriod="PT0.1S"))

    def produce():
        kafka.produce(events(kafka.produced, kafka.produced + 30))

    produce()
    wait_until_equal(lambda: total(node), 30)
    with Watcher(node):
        for spec in [COMPACT, BY_MONTH] * 2:
            task = node.submit(spec)
            status = wait_for(
                lambda task=task: produce() or node.task_status(task)["status"],
                lambda seen: seen != "RUNNING",
            )
            assert status == "SUCCESS"
        node.await_stream(publishedOffsets=offsets_after(kafka.produced), rowsSealed=0)
    assert stored_ids(node) == list(range(kafka.produced))


def test_ingestion_goes_on_beside_it_and_a_crash_loses_nothing(node, kafka):
    append_in_parts(node, 2)
    before = segments(node)
    with stalled_compaction(node) as task:
        node.load(batch_spec(events(60, 90), append=True))
        node.supervise(stream_spec(kafka, intermediateHandoffPeriod="PT0.1S"))
        kafka.produce(events(90, 120))
        node.await_stream(publishedOffsets=offsets_after(30), rowsSealed=0)
        assert node.task_status(task)["status"] == "RUNNING"
        assert set(before) < set(segments(node))
        node.kill()
    with Watcher(node, crashes=True) as watcher:
        node.start().await_ready()
        assert node.await_task(task)["status"] == "SUCCESS"
        assert len(segments(node)) == DAYS
        node.restart()
    assert watcher.totals == {120}
    assert len(segments(node)) == DAYS
    assert stored_ids(node) == list(range(120))


def test_an_overwrite_cancels_it(node):
    append_in_parts(node, 2)
    with stalled_compaction(node) as task:
        overwrite = node.load(batch_spec(events(100, 101)))
        assert f"[{overwrite}] replaces" in node.task_status(task)["errorMsg"]
    assert stored_ids(node) == [*range(1, 60, 2), 100]
    assert len(segments(node)) == 3


def test_a_task_that_cannot_be_done_changes_nothing(node):
    append_in_parts(node, 2)
    before = segments(node)
    assert "[projections]" in node.post(TASKS, COMPACT | {"projections": [{}]}).error(400)
    unknown = {"type": "expression", "expression": "lookup(page, 'absent') == 'a'"}
    for changes, cause in [
        ({"interval": "2030/2031"}, "has no segments"),
        ({"interval": None, "segments": [before[0], before[0] + "_7"]}, "_7]"),
        ({"dimensionsSpec": {"dimensions": [{"name": "page", "type": "long"}]}}, "cannot become a number"),
        ({"transformSpec": {"filter": unknown}}, "[absent]"),
    ]:
        assert cause in node.await_task(node.submit(COMPACT | changes))["errorMsg"]
    assert segments(node) == before
    assert stored_ids(node) == list(range(60))


def test_a_filter_may_use_a_lookup(node):
    append_in_parts(node, 1)
    table = {"version": "1", "lookupExtractorFactory": {"type": "map", "map": {"page-3": "kept"}}}
    node.post("/druid/coordinator/v1/lookups/config", {"__default": {"pages": table}})
    condition = {"type": "expression", "expression": "lookup(page, 'pages') == 'kept'"}
    node.load(COMPACT | {"transformSpec": {"filter": condition}})
    assert stored_ids(node) == [3, 10, 17, 24]
