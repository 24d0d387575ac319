"""A folder as deep storage goes away, is copied, or is taken by a stray coordinator."""

import shutil

import pytest
from client import SUPERVISORS
from events import await_ids, await_recovery, batch_spec, events, stored_ids
from pushes import push, push_spec
from retention import RULES
from waiting import wait_for

KEEP = [{"type": "loadForever"}]


@pytest.fixture
def deep(tmp_path):
    return tmp_path / "deep"


@pytest.fixture
def node(start_node, deep):
    node = start_node("--deep-storage", deep).await_ready()
    node.load(batch_spec(events(0, 20)))
    return node


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_nothing_is_written_while_the_folder_is_away(node, deep, leaves_mount_point):
    away = deep.rename(deep.with_name("away"))
    if leaves_mount_point:
        deep.mkdir()
    assert "is not the folder that was opened" in node.post(f"{RULES}/other", KEEP).error(503)
    assert stored_ids(node) == list(range(20))
    assert (deep.exists(), list(deep.glob("*"))) == (leaves_mount_point, [])

    away.rename(deep)
    node.load(batch_spec(events(20, 40), append=True))
    node.kill()
    shutil.rmtree(node.data_dir)
    assert stored_ids(node.start().await_ready()) == list(range(40))


def test_a_coordinator_that_is_deposed_without_an_election_says_what_to_do(node, start_node, deep):
    stray = start_node("--deep-storage", deep).await_ready()
    assert stray.post(f"{RULES}/stray", KEEP).status == 200
    stray.kill()
    advice = "Stop the other, and then restart this node"
    assert advice in node.post(f"{RULES}/other", KEEP).error(503)
    assert node.log().count(advice) == 1

    node.restart()
    assert node.post(f"{RULES}/other", KEEP).status == 200
    assert stored_ids(node) == list(range(20))


def test_a_copy_without_its_id_runs_beside_the_original_after_a_reset(node, start_node, deep):
    node.supervise(push_spec())
    push(node, events(20, 30))
    copy = shutil.copytree(deep, deep.with_name("copy"), ignore=shutil.ignore_patterns("storage-id", "nodes"))
    drill = start_node("--deep-storage", copy)
    assert (copy / "storage-id").read_text() != (deep / "storage-id").read_text()
    wait_for(lambda: drill.post(f"{SUPERVISORS}/events/reset").status == 200)
    await_recovery(drill, list(range(20)))

    push(drill, events(100, 110))
    push(node, events(30, 40))
    await_ids(drill, [*range(20), *range(100, 110)])
    await_ids(node, list(range(40)))
