"""The catalog's checkpoints, with real processes and their folders."""

import shutil

import pytest
from client import SUPERVISORS, TASKS
from events import await_ids, batch_spec, events, stored_ids, stream_spec
from retention import RULES
from waiting import wait_for


def positions(deep, pattern):
    return sorted(int(path.name[:20]) for path in deep.glob(pattern))


def trim_past_all(node, deep):
    """Commits until the journal has none of the records that it has now."""
    last = positions(deep, "journal/*.record")[-1]

    def first_after_a_commit():
        assert node.post(f"{RULES}/other", [{"type": "loadForever"}]).status == 200
        return positions(deep, "journal/*.record")[0]

    wait_for(first_after_a_commit, lambda first: first > last)


@pytest.mark.parametrize("harm", ["wiped", "wiped, and a checkpoint damaged", "put back from an old copy"])
def test_a_data_folder_comes_back_from_a_trimmed_deep_storage(start_node, kafka, tmp_path, harm):
    deep = tmp_path / "deep"
    node = start_node("--deep-storage", deep, "--checkpoint-records", "4").await_ready()
    task = node.load(batch_spec(events(1000, 1030)))
    node.kill()
    shutil.copytree(node.data_dir, tmp_path / "old")
    node.start().await_ready()

    kafka.produce(events(0, 60))
    node.supervise(stream_spec(kafka, maxRowsPerSegment=20))
    await_ids(node, [*range(60), *range(1000, 1030)])
    node.post(f"{SUPERVISORS}/events/suspend").json()
    node.await_stream(state="SUSPENDED", activeTasks=[], publishingTasks=[])
    trim_past_all(node, deep)
    routes = [f"{TASKS}/{task}", f"{TASKS}/{task}/status", f"{SUPERVISORS}/events/history", RULES]
    before = [node.get(route).json() for route in routes]
    node.kill()

    shutil.rmtree(node.data_dir)
    if "old copy" in harm:
        shutil.copytree(tmp_path / "old", node.data_dir)
    if "damaged" in harm:
        (max(deep.glob("checkpoints/*.manifest")).with_suffix("") / "0.piece").write_bytes(b"damaged")
    node.start().await_ready()
    assert "restored from checkpoint" in node.log()
    assert ("is passed over" in node.log()) == ("damaged" in harm)
    assert [node.get(route).json() for route in routes] == before
    assert stored_ids(node) == [*range(60), *range(1000, 1030)]

    kafka.produce(events(60, 90))
    node.post(f"{SUPERVISORS}/events/resume").json()
    await_ids(node, [*range(90), *range(1000, 1030)])
    trim_past_all(node, deep)
