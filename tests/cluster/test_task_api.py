"""Druid's routes for tasks, and the queue behind them, on a node with one slot."""

import itertools
import json
from urllib.parse import quote

import pytest
from client import TASKS
from events import batch_spec, data_schema, event, events, json_lines, local_files
from held_input import HeldInput
from waiting import wait_for, wait_until_equal

INDEXER = "/druid/indexer/v1"
NUMBERS = itertools.count()


@pytest.fixture(scope="module")
def node(start):
    return start("--task-slots", "1", "--memory", "64M")


@pytest.fixture
def name():
    return f"tasks_{next(NUMBERS)}"


def spec_for(name, source, **options):
    return batch_spec(source, schema=data_schema() | {"dataSource": name}, **options)


def ids_of(node, name):
    return [number for (number,) in node.sql_rows(f"SELECT id FROM {name} GROUP BY id")]


def listed(node, route):
    return [task["id"] for task in node.get(f"{INDEXER}/{route}").json()]


def shut_down(node, task):
    assert node.post(f"{TASKS}/{quote(task)}/shutdown").json() == {"task": task}


def test_lists_tell_waiting_pending_running_and_complete_apart(node, name, closing):
    old, done = (
        node.load(spec_for(name, events(0, 2)) | {"type": kind}) for kind in ("index", "index_parallel")
    )
    held = closing(HeldInput(events(0, 4)))
    running = node.submit(spec_for(name, held.source))
    held.await_readers()
    waiting = node.submit(spec_for(name, events(4, 8)))
    pending = node.submit(spec_for(name, events(8, 10), append=True))

    for state, task in {"waiting": waiting, "pending": pending, "running": running}.items():
        wait_until_equal(lambda state=state: listed(node, f"{state}Tasks"), [task])
        assert listed(node, f"tasks?state={state.upper()}") == [task]
        status = node.task_status(task)
        assert (status["status"], status["runnerStatusCode"]) == ("RUNNING", state.upper())
    own = f"tasks?datasource={name}"
    assert listed(node, own) == [pending, waiting, running, done, old]
    assert listed(node, f"{own}&max=1") == [pending, waiting, running, done]
    assert listed(node, f"{own}&type=index") == [old]
    assert listed(node, "completeTasks?n=2") == [done, old]
    until_done = f"2000-01-01_{node.task_status(done)['createdTime']}"
    assert listed(node, f"{own}&createdTimeInterval={until_done}") == [old]
    assert listed(node, "tasks?datasource=absent") == []

    host, port = node.address.split(":")
    assert node.task_status(running)["location"] == {"host": host, "port": int(port), "tlsPort": -1}
    (worker,) = node.get(f"{INDEXER}/workers").json()
    assert (worker["worker"]["host"], worker["worker"]["capacity"]) == (node.address, 1)
    assert (worker["runningTasks"], worker["currCapacityUsed"]) == ([running], 1)
    assert node.get(f"{INDEXER}/totalWorkerCapacity").json()["currentClusterCapacity"] == 1
    statuses = node.post(f"{INDEXER}/taskStatus", [done, waiting, "absent"]).json()
    assert {task: status["status"] for task, status in statuses.items()} == {
        done: "SUCCESS",
        waiting: "RUNNING",
    }

    held.release()
    assert {node.await_task(task)["status"] for task in (running, waiting, pending)} == {"SUCCESS"}


def test_a_free_slot_goes_to_the_highest_priority(node, name, closing):
    held = closing(HeldInput(events(0, 2)))
    node.submit(spec_for(name, held.source, append=True))
    held.await_readers()
    later = closing(HeldInput(events(2, 4)))
    usual = node.submit(spec_for(name, events(4, 6), append=True))
    urgent = node.submit(spec_for(name, later.source, append=True) | {"context": {"priority": "75"}})
    wait_until_equal(lambda: listed(node, "pendingTasks"), [urgent, usual])
    held.release()
    later.await_readers()
    assert listed(node, "pendingTasks") == [usual]
    later.release()
    node.await_task(usual)


def test_a_running_task_shows_its_rows_so_far_and_a_shutdown_keeps_none(node, name, closing):
    node.load(spec_for(name, events(0, 4)))
    rows = [{"time": "teatime"}, *(row | {"padding": "x" * 1000} for row in events(10, 6000))]
    held = closing(HeldInput(rows))
    task = node.submit(spec_for(name, held.source))
    held.await_readers()
    report = wait_for(
        lambda: node.task_report(task),
        lambda live: live["rowStats"]["totals"]["buildSegments"]["unparseable"],
    )
    assert report["ingestionState"] == "BUILD_SEGMENTS"
    assert report["rowStats"]["totals"]["buildSegments"]["processed"] > 0
    assert "teatime" in report["unparseableEvents"]["buildSegments"][0]["input"]
    progress = node.get(f"/henge/v1/tasks/{task}/progress").json()
    assert (progress["stage"], progress["peons"][0]["phase"]) == ("building", "reading")
    assert 0 < progress["bytesRead"] < len(json_lines(rows))
    log_so_far = node.get(f"{TASKS}/{task}/log").body

    shut_down(node, task)
    status = node.task_status(task)
    assert (status["status"], status["errorMsg"]) == ("FAILED", "Shutdown request from user")
    assert node.task_report(task)["rowStats"]["buildSegments"]["unparseable"] == 1
    rest = node.get(f"{TASKS}/{task}/log?offset={len(log_so_far)}").body
    assert node.get(f"{TASKS}/{task}/log").body == log_so_far + rest
    assert rest.endswith(b"FAILED: Shutdown request from user\n")
    assert node.get(f"{TASKS}/{task}/segments").json() == []
    # The slot is free although the input never ended.
    node.load(spec_for(name, [event(4)], append=True))
    assert ids_of(node, name) == list(range(5))


def test_shutting_down_all_tasks_of_a_datasource_spares_the_others(node, name, closing):
    done = node.load(spec_for(name, events(0, 2)))
    held = closing(HeldInput(events(2, 4)))
    doomed = [node.submit(spec_for(name, source)) for source in (held.source, events(4, 6))]
    spared = node.submit(spec_for(f"{name}_too", events(0, 2)))
    held.await_readers()
    route = f"{INDEXER}/datasources/{name}/shutdownAllTasks"
    assert node.post(route).json() == {"dataSource": name}
    shut_down(node, done)
    statuses = [node.await_task(task)["status"] for task in (*doomed, spared, done)]
    assert statuses == ["FAILED", "FAILED", "SUCCESS", "SUCCESS"]
    assert ids_of(node, name) == [0, 1]
    assert "No such task" in node.post(route).error(404)


def test_an_ended_task_has_a_report_a_log_and_segments(node, name, tmp_path):
    path = tmp_path / "rows.json"
    path.write_text(
        json_lines([event(0), {"time": "teatime"}, event(1) | {"id": "one"}, {"time": "1999-01-01"}])
    )
    spec = spec_for(name, local_files(path))
    spec["spec"]["dataSchema"]["granularitySpec"]["intervals"] = ["2024-01-01/2024-01-03"]
    task = node.load(spec)

    report = node.task_report(task)
    assert report["rowStats"]["buildSegments"] == {
        "processed": 1,
        "processedWithError": 1,
        "unparseable": 1,
        "thrownAway": 1,
        "processedBytes": path.stat().st_size,
    }
    assert (report["ingestionState"], report["segmentsPublished"]) == ("COMPLETED", 2)
    bad_rows = report["unparseableEvents"]["buildSegments"]
    assert [(row["errorType"], row["place"]) for row in bad_rows] == [
        ("unparseable", f"{path}, line 2"),
        ("processedWithError", f"{path}, line 3"),
    ]
    assert "[id]" in bad_rows[1]["details"][0]

    stored = node.sql_rows(f"SELECT segment_id FROM sys.segments WHERE datasource = '{name}' ORDER BY 1")
    assert node.get(f"{TASKS}/{task}/segments").json() == [segment for (segment,) in stored]
    log = node.get(f"{TASKS}/{task}/log")
    assert log.headers["Content-Type"].startswith("text/plain")
    assert b"1 processed, 1 processed with an error, 1 thrown away, 1 unparseable" in log.body
    assert node.get(f"{TASKS}/{task}/log?offset=-11").body == b"2 segments\n"
    assert node.get(f"{TASKS}/{task}/log?offset=999999").body == b""
    assert node.get(f"{TASKS}/{task}").json() == {"task": task, "payload": spec}


def test_no_route_shows_a_secret(node, name, closed_port):
    source = {
        "type": "http",
        "uris": [f"http://me:hush@{closed_port.address}/rows.json?signature=hush"],
        "httpAuthenticationUsername": "me",
        "httpAuthenticationPassword": "hush",
        "requestHeaders": {"X-Key": "hush"},
    }
    task = node.submit(spec_for(name, source))
    wait_for(lambda: node.get(f"{TASKS}/{task}/log").body, lambda log: b"Starting a peon" in log)
    shut_down(node, task)
    shown = [
        node.get(f"{TASKS}/{task}{route}").body.decode() for route in ("", "/status", "/reports", "/log")
    ]
    assert "hush" not in "".join(shown)
    assert (
        json.loads(shown[0])["payload"]["spec"]["ioConfig"]["inputSource"]["httpAuthenticationUsername"]
        == "me"
    )


@pytest.mark.parametrize(
    ("method", "route", "body", "status", "cause"),
    [
        *(
            ("GET", f"task/absent{tail}", None, 404, "[absent]")
            for tail in ("", "/log", "/reports", "/segments")
        ),
        ("POST", "task/absent/shutdown", None, 404, "[absent]"),
        ("GET", "tasks?state=done", None, 400, "[done]"),
        ("GET", "tasks?max=-1", None, 400, "[max]"),
        ("GET", "tasks?createdTimeInterval=lately", None, 400, "lately"),
        ("POST", "taskStatus", [], 400, "task ids"),
        ("POST", "taskStatus", {}, 400, "list"),
        ("POST", "task", batch_spec([]) | {"context": {"priority": "high"}}, 400, "context.priority"),
    ],
)
def test_a_bad_request_names_its_cause(node, method, route, body, status, cause):
    assert cause in node.call(method, f"{INDEXER}/{route}", body).error(status)


def test_a_log_speaks_of_one_file_and_one_segment_in_the_singular(node, name):
    task = node.load(spec_for(name, [event(0)]))
    log = node.get(f"{TASKS}/{task}/log").body.decode()
    assert "Reading 1 file," in log
    assert log.endswith("SUCCESS: published 1 segment\n")
