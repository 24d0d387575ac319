"""Deep storage ends up with exactly the files that the catalog names."""

import shutil

import pytest
from client import TASKS
from events import (
    batch_spec,
    event,
    events,
    offsets_after,
    stored_ids,
    stream_spec,
)
from retention import (
    ALL_TIME,
    COLLECTING,
    EVENTS,
    await_collection,
    changed,
    kill,
    mark,
    on_days,
    paths_in,
    used_segments,
)
from waiting import wait_for, wait_until_equal


@pytest.fixture
def node(start_node):
    return start_node(*COLLECTING).await_ready()


def cached_files(node):
    return len(list((node.data_dir / "segment-cache").iterdir()))


def test_overwritten_and_killed_segments_go_and_unused_ones_stay(node):
    node.load(batch_spec(on_days(range(3))))
    mark(node, "markUnused", interval="2024-01-03/P1D")
    node.load(batch_spec([event(10)]))
    assert len(await_collection(node)) == 3
    wait_until_equal(lambda: cached_files(node), 2)
    assert stored_ids(node) == [1, 10]

    changed(node.call("DELETE", EVENTS))
    assert kill(node)["numSegmentsKilled"] == 3
    assert await_collection(node) == set()
    wait_until_equal(lambda: cached_files(node), 0)


def test_the_inputs_of_a_compaction_go_and_cannot_be_marked_used(node):
    for number in (0, 2):
        node.load(batch_spec([event(number)], append=True))
    node.load({"type": "compact", "dataSource": "events", "interval": ALL_TIME})
    assert changed(node.post(EVENTS)) == 0
    assert len(await_collection(node)) == 1
    wait_until_equal(lambda: cached_files(node), 1)
    assert stored_ids(node) == [0, 2]


def test_a_task_that_is_shut_down_leaves_no_file(start_node):
    # With no historical, a task gets as far as writing its files and no further.
    node = start_node("--roles", "coordinator,overlord,worker,broker", *COLLECTING).await_ready()
    task = node.submit(batch_spec(on_days(range(3))))
    wait_for(lambda: list((node.data_dir / "deep-storage").glob("segments/*/*.henge")))
    assert node.post(f"{TASKS}/{task}/shutdown").status == 200
    assert await_collection(node) == set()


def test_files_wait_for_the_grace_period_through_a_crash_and_a_rebuild(start_node):
    node = start_node("--upkeep-seconds", "1", "--capacity", "20K").await_ready()
    deep_storage = node.data_dir / "deep-storage"
    node.load(batch_spec(on_days(range(2))))
    node.load(batch_spec([event(10)]))
    # It fails only once its files are written, since they fit on no historical.
    assert node.await_task(node.submit(batch_spec(events(0, 30_000))))["status"] == "FAILED"
    node.restart()
    assert len([path for path in paths_in(deep_storage) if path.endswith(".henge")]) == 5

    node.kill()
    shutil.rmtree(node.data_dir / "metadata")
    node.flags += ["--collect-grace-seconds", "0"]
    node.start().await_ready()
    assert len(await_collection(node)) == 2
    assert stored_ids(node) == [1, 10]


def test_an_attempt_that_sigkill_ends_leaves_nothing_even_if_it_writes_late(
    start_node, closed_port, tmp_path
):
    deep_storage = tmp_path / "deep"
    shared = ("--deep-storage", deep_storage, *COLLECTING)
    # With no historical, an attempt gets as far as writing its files and no further.
    node = start_node(
        "--roles", "coordinator,overlord,worker,broker", "--listen", closed_port.address, *shared
    )
    task = node.await_ready().submit(batch_spec(on_days(range(3))))
    (written, *_) = wait_for(lambda: list(deep_storage.glob("segments/*/*.henge")))
    node.restart()
    start_node("--roles", "historical", "--join", closed_port.address, *shared)
    assert node.await_task(task)["status"] == "SUCCESS"
    assert len(await_collection(node, deep_storage)) == 3
    assert not written.parent.exists()

    late = tmp_path / "late"
    late.mkdir()
    (late / "0123.partial").write_bytes(b"half")
    late.rename(written.parent)
    await_collection(node, deep_storage)
    assert stored_ids(node) == [0, 1, 2]


def test_a_fenced_epoch_keeps_only_what_it_published(node, kafka):
    node.supervise(stream_spec(kafka, maxRowsPerSegment=30))
    kafka.produce(events(0, 30))
    node.await_stream(publishedOffsets=offsets_after(30), rowsSealed=0)
    folder = (node.data_dir / "deep-storage" / used_segments(node)[0]["loadSpec"]["key"]).parent
    node.kill()
    (folder / "99.henge").write_bytes(b"never published")
    node.start().await_ready()
    assert len(await_collection(node)) == 2
    assert stored_ids(node) == list(range(30))

    mark(node, "markUnused", interval=ALL_TIME)
    kill(node)
    assert await_collection(node) == set()
