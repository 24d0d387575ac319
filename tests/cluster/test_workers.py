"""Tasks that several workers share, and tasks whose processes die."""

import pytest
from client import TASKS
from events import batch_spec, event, events, json_lines, local_files, stored_ids
from held_input import HeldInput
from processes import ReservedPort
from waiting import wait_for, wait_until_equal

ROWS = 3000
SHARED = {"maxNumConcurrentSubTasks": 3, "splitHintSpec": {"type": "maxSize", "maxSplitSize": 20_000}}


@pytest.fixture(scope="module")
def cluster(start, keep, tmp_path_factory):
    """A leader without a worker, and three workers."""
    address = keep(ReservedPort()).address
    shared = ("--deep-storage", tmp_path_factory.mktemp("deep-storage"))
    leader = start("--roles", "coordinator,overlord,broker,historical", "--listen", address, *shared)
    workers = [start("--roles", "worker", "--join", address, *shared) for _ in range(3)]
    await_workers(leader, 3)
    return leader, {worker.address: worker for worker in workers}


def await_workers(leader, count):
    wait_until_equal(lambda: len(leader.get("/druid/indexer/v1/workers").json()), count)


def progress_of(node, task):
    return node.get(f"/henge/v1/tasks/{task}/progress").json()


def file_of(folder, rows):
    path = folder / "large.json"
    path.write_text(json_lines(rows))
    return local_files(path)


@pytest.mark.parametrize(
    "partitioning",
    [
        {"type": "dynamic"},
        {"type": "hashed", "numShards": 2},
        {"type": "range", "partitionDimensions": ["page"], "targetRowsPerSegment": 800},
    ],
    ids=lambda partitioning: partitioning["type"],
)
def test_workers_share_one_large_file(cluster, tmp_path, partitioning):
    leader, workers = cluster
    perfect = partitioning["type"] != "dynamic"
    source = file_of(tmp_path, events(0, ROWS))
    task = leader.load(
        batch_spec(source, partitionsSpec=partitioning, forceGuaranteedRollup=perfect, **SHARED)
    )
    assert stored_ids(leader) == list(range(ROWS))
    shares = {peon["worker"]: peon["rows"]["processed"] for peon in progress_of(leader, task)["peons"]}
    assert shares.keys() == workers.keys()
    assert min(shares.values()) > ROWS / 6
    assert sum(shares.values()) == leader.task_report(task)["rowStats"]["buildSegments"]["processed"] == ROWS


def test_bad_rows_count_against_the_limit_across_workers(cluster, tmp_path):
    leader, _ = cluster
    leader.load(batch_spec(events(0, 4)))
    bad = range(50, ROWS, 100)
    source = file_of(tmp_path, [{"time": "teatime"} if n in bad else event(n) for n in range(ROWS)])

    status = leader.await_task(leader.submit(batch_spec(source, maxParseExceptions=len(bad) - 1, **SHARED)))
    assert f"{len(bad)} rows were bad, and maxParseExceptions allows {len(bad) - 1}" in status["errorMsg"]
    assert all(
        peon["rows"]["unparseable"] < len(bad) - 1 for peon in progress_of(leader, status["id"])["peons"]
    )
    assert stored_ids(leader) == list(range(4))

    report = leader.task_report(leader.load(batch_spec(source, maxParseExceptions=len(bad), **SHARED)))
    assert report["rowStats"]["buildSegments"]["unparseable"] == len(bad)
    lines = [int(row["place"].split()[-1]) for row in report["unparseableEvents"]["buildSegments"]]
    assert len(set(lines)) == 20
    assert all(line - 1 in bad for line in lines)


def test_a_task_begins_again_when_one_of_its_workers_is_killed(cluster, closing):
    leader, workers = cluster
    leader.load(batch_spec(events(0, 4)))
    held = closing(HeldInput(events(10, ROWS)))
    task = leader.submit(batch_spec(held.source, **SHARED))
    held.await_readers(3)
    victim = workers[progress_of(leader, task)["peons"][1]["worker"]]
    victim.kill()
    wait_for(lambda: progress_of(leader, task)["attempts"] > 1)
    assert stored_ids(leader) == list(range(4))
    held.release()
    assert leader.await_task(task)["status"] == "SUCCESS"
    assert stored_ids(leader) == list(range(10, ROWS))
    assert leader.task_report(task)["rowStats"]["buildSegments"]["processed"] == ROWS - 10
    assert "The attempt was interrupted" in leader.get(f"{TASKS}/{task}/log").body.decode()
    victim.start()
    await_workers(leader, 3)


def test_queued_tasks_outlive_a_restart_in_their_order(start_node, closing):
    node = start_node("--task-slots", "1").await_ready()
    held = closing(HeldInput(events(0, 4)))
    tasks = [node.submit(batch_spec(source)) for source in (held.source, events(4, 8), [event(8)])]
    stopped = node.submit(batch_spec(events(20, 24)))
    held.await_readers()
    node.post(f"{TASKS}/{stopped}/shutdown").json()
    node.restart()
    held.await_readers(2)
    held.release()
    assert [node.await_task(task)["status"] for task in (*tasks, stopped)] == [*["SUCCESS"] * 3, "FAILED"]
    assert stored_ids(node) == [5, 7, 8]


def test_a_task_that_is_interrupted_three_times_fails_and_changes_nothing(node, closing):
    node.load(batch_spec(events(0, 4)))
    held = closing(HeldInput(events(10, 14)))
    task = node.submit(batch_spec(held.source))
    for attempt in (1, 2, 3):
        held.await_readers(attempt)
        node.restart()
    assert "interrupted 3 times" in node.await_task(task)["errorMsg"]
    assert stored_ids(node) == list(range(4))


def test_a_disabled_worker_gets_no_tasks_until_it_is_enabled(node):
    worker = "/druid/indexer/v1/worker"
    assert node.post(f"{worker}/{node.address}/disable").json() == {node.address: "disabled"}
    node.restart()
    assert node.get(f"{worker}s").json()[0]["worker"]["disabled"] is True
    assert node.get("/druid/indexer/v1/totalWorkerCapacity").json()["currentClusterCapacity"] == 0
    task = node.post(TASKS, batch_spec(events(0, 10))).json()["task"]
    wait_until_equal(lambda: node.role_total("overlord", "tasks"), 1)
    assert [pending["id"] for pending in node.get("/druid/indexer/v1/pendingTasks").json()] == [task]
    assert node.post(f"{worker}/{node.address}/enable").json() == {node.address: "enabled"}
    assert node.await_task(task)["status"] == "SUCCESS"
    assert "No worker" in node.post(f"{worker}/nobody:1/disable").error(404)


def test_a_worker_answers_for_itself(cluster, closing):
    leader, workers = cluster
    own = "/druid/worker/v1"
    *idle, busy = workers.values()
    for worker in idle:
        assert worker.post(f"{own}/disable").json() == {worker.address: "disabled"}
        assert worker.get(f"{own}/enabled").json() == {worker.address: False}
    assert busy.get(f"{own}/enabled").json() == {busy.address: True}
    held = closing(HeldInput(events(0, 4)))
    task = leader.submit(batch_spec(held.source))
    wait_until_equal(
        lambda: [worker.get(f"{own}/tasks").json() for worker in workers.values()], [[], [], [task]]
    )
    assert leader.post(f"/druid/indexer/v1/task/{task}/shutdown").status == 200
    wait_until_equal(lambda: busy.get(f"{own}/tasks").json(), [])
    for worker in idle:
        assert worker.post(f"{own}/enable").json() == {worker.address: "enabled"}
        assert worker.get(f"{own}/enabled").json() == {worker.address: True}
    assert "no worker" in leader.get(f"{own}/enabled").error(404)
    assert leader.get("/druid/indexer/v1/worker/history").json() == []


def test_the_only_way_to_choose_workers_is_accepted_and_others_are_refused(cluster):
    leader, _ = cluster
    worker = "/druid/indexer/v1/worker"
    assert leader.post(worker, leader.get(worker).json()).status == 200
    assert "fillCapacity" in leader.post(worker, {"selectStrategy": {"type": "fillCapacity"}}).error(400)
    assert "autoScaler" in leader.post(worker, {"autoScaler": {"type": "ec2"}}).error(400)
