"""What an operator sees when a byte of a stored file flips, and what brings the cluster back."""

import shutil

import pytest
from client import QUERIES, SUPERVISORS
from events import COUNT_ALL, await_recovery, batch_spec, events, stored_ids
from pushes import push, push_spec
from retention import RULES
from senders import try_push
from stored_files import flip, refusal_at_start
from waiting import wait_for
from workers import Cluster

REJECTS = "/henge/v1/supervisors/events/rejects"
# Else it waits for what is missing to come back.
IMPATIENT_COUNT = COUNT_ALL | {"context": {"timeout": 200}}


def await_error_naming(node, file):
    status = wait_for(node.stream_status, lambda status: file.name in str(status["recentErrors"]))
    assert not status["healthy"]
    return str(status["recentErrors"])


def damage_the_last_push(node):
    """It must be the only one with this text."""
    (log,) = node.data_dir.glob("push-log/*/*.log")
    flip(log, log.read_bytes().index(b"the last"))
    return log


def push_twice(node):
    push(node, events(0, 5))
    push(node, [row | {"page": "the last"} for row in events(5, 10)])


def test_damage_to_the_last_push_is_named_until_the_pushes_are_given_up(node):
    node.supervise(push_spec())
    push_twice(node)
    node.kill()
    log = damage_the_last_push(node)
    assert str(log) in await_error_naming(node.start(), log)
    assert "supervisor [events]" in node.post(QUERIES, IMPATIENT_COUNT).error(503)
    assert log.exists()
    assert node.post(f"{SUPERVISORS}/events/reset").status == 200
    wait_for(lambda: try_push(node, events(10, 15), key="later"))
    assert stored_ids(node) == list(range(10, 15))


def test_a_replica_makes_good_damage_to_the_last_push(closing, tmp_path):
    cluster = Cluster(closing, tmp_path, ["worker", "worker"])
    cluster.head.supervise(push_spec(io={"replicas": 2}))
    damaged, sound = cluster.await_peons("leader", "standby")
    push_twice(cluster.head)
    sound.kill()
    damaged.kill()
    log = damage_the_last_push(damaged)
    damaged.start()
    await_error_naming(cluster.head, log)
    sound.start()
    await_recovery(cluster.head, range(10))


def test_a_segment_that_is_damaged_in_deep_storage_is_named_until_it_is_put_back(node):
    node.load(batch_spec(events(0, 10)))
    node.kill()
    shutil.rmtree(node.data_dir / "segment-cache")
    segment = min(node.data_dir.glob("deep-storage/segments/*/*.henge"))
    sound = flip(segment, 0)
    named = f"{segment.parent.name}/{segment.name}] in deep storage"
    node.start()
    wait_for(lambda: node.post(QUERIES, IMPATIENT_COUNT).error(503), lambda error: named in error)
    segment.write_bytes(sound)
    await_recovery(node, range(10))


@pytest.mark.parametrize("has_metadata", [True, False])
def test_a_damaged_last_record_is_made_good_by_the_metadata_or_refused(node, has_metadata):
    rules = [{"type": "dropByInterval", "interval": "1990-01-01T00:00:00.000Z/1991-01-01T00:00:00.000Z"}]
    node.load(batch_spec(events(0, 10)))
    assert node.post(f"{RULES}/events", rules).status == 200
    node.kill()
    record = max(node.data_dir.glob("deep-storage/journal/*.record"))
    sound = flip(record, -1)
    if has_metadata:
        assert "a checkpoint of the metadata takes its place" in node.start().log()
        node.kill()
        shutil.rmtree(node.data_dir / "metadata")
    else:
        shutil.rmtree(node.data_dir / "metadata")
        assert f"{record.name}] in deep storage" in refusal_at_start(node)
        record.write_bytes(sound)
    assert node.start().await_ready().get(f"{RULES}/events").json() == rules
    assert stored_ids(node) == list(range(10))


def test_a_damaged_folder_of_rocksdb_is_set_aside_and_rebuilt(node):
    task = node.load(batch_spec(events(0, 5)))
    node.restart()
    node.load(batch_spec(events(5, 10), append=True))
    node.kill()
    table = max(node.data_dir.glob("metadata/*.sst"))
    flip(table, 8)
    assert stored_ids(node.start().await_ready()) == list(range(10))
    assert node.task_status(task)["status"] == "SUCCESS"
    assert table.name in node.log()
    assert (node.data_dir / "metadata.damaged" / table.name).exists()


def test_damaged_keys_and_rejects_are_named_and_can_be_given_up(node):
    node.supervise(push_spec(maxRowsPerSegment=5))
    assert push(node, [*events(0, 5), {"time": "teatime"}], key="first") == (6, 5)
    node.await_stream(publishedOffsets={"0": 1}, rowsSealed=0)
    node.kill()
    receipts, rejects = (
        next(node.data_dir.glob(f"deep-storage/*/*/*.{kind}")) for kind in ("receipts", "rejects")
    )
    flip(receipts, -1)
    flip(rejects, -1)
    assert "an empty file" in await_error_naming(node.start(), receipts)
    await_recovery(node, range(5))
    receipts.write_bytes(b"")
    wait_for(lambda: try_push(node, events(5, 7), key="second"))
    assert stored_ids(node) == list(range(7))
    assert f"{rejects.name}] in deep storage" in node.get(REJECTS).error(500)
    assert node.call("DELETE", REJECTS).json() == {"discarded": 1, "kept": 0}
