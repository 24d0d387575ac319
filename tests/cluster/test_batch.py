"""Batch tasks over HTTP."""

import gzip

import pytest
from client import TASKS
from events import DAYS, batch_spec, event, events, json_lines, local_files, stored_ids, total
from waiting import wait_until_equal


def test_a_replace_takes_over_only_the_days_that_it_has_rows_for(node):
    node.load(batch_spec(events(0, 10)))
    node.load(batch_spec([event(100)]))
    wanted = [*(number for number in range(10) if number % DAYS != 100 % DAYS), 100]
    assert stored_ids(node) == wanted
    wait_until_equal(lambda: node.role_figures("historical", "segments"), [str(DAYS)])
    node.restart()
    assert stored_ids(node) == wanted


def test_a_replace_of_an_hour_leaves_the_rest_of_the_day(node):
    def at(time, number):
        return {"time": f"2024-01-01T{time}:00Z", "id": number}

    node.load(batch_spec([at("01:30", 1), at("02:30", 2), at("03:30", 3)]))
    hourly = batch_spec([at("02:10", 4)])
    hourly["spec"]["dataSchema"]["granularitySpec"]["segmentGranularity"] = "hour"
    node.load(hourly)
    node.load(batch_spec([at("02:20", 5)], append=True))
    assert stored_ids(node) == [1, 3, 4, 5]


def test_appends_that_run_together_all_count(node):
    tasks = [node.submit(batch_spec(events(start, start + 10), append=True)) for start in range(0, 60, 10)]
    assert {node.await_task(task)["status"] for task in tasks} == {"SUCCESS"}
    assert stored_ids(node) == list(range(60))


def test_of_several_replaces_the_last_submitted_wins(node):
    tasks = [node.submit(batch_spec(events(start, start + 10))) for start in range(0, 40, 10)]
    assert {node.await_task(task)["status"] for task in tasks} == {"SUCCESS"}
    assert stored_ids(node) == list(range(30, 40))


def test_a_folder_of_plain_and_gzip_files(node, tmp_path):
    folder = tmp_path / "input"
    folder.mkdir()
    (folder / "a.json").write_text(json_lines(events(0, 10)))
    (folder / "b.json.gz").write_bytes(gzip.compress(json_lines(events(10, 5000)).encode()))
    (folder / "notes.txt").write_text(json_lines([event(9999)]))
    node.load(batch_spec({"type": "local", "baseDir": str(folder), "filter": "*.json*"}))
    assert stored_ids(node) == list(range(5000))


def test_status_and_report_of_a_task_with_bad_rows(node):
    spec = batch_spec([*events(0, 3), {"time": "teatime"}]) | {"id": "nightly load #1", "type": "index"}
    assert node.load(spec) == "nightly load #1"
    status = node.task_status("nightly load #1")
    wanted = {"type": "index", "dataSource": "events", "statusCode": "SUCCESS", "errorMsg": None}
    assert {key: status[key] for key in wanted} == wanted
    report = node.task_report("nightly load #1")
    counts = report["rowStats"]["buildSegments"]
    assert (counts["processed"], counts["unparseable"]) == (3, 1)
    (bad_row,) = report["unparseableEvents"]["buildSegments"]
    assert "teatime" in bad_row["input"]
    assert "teatime" in bad_row["details"][0]


@pytest.mark.parametrize("name", ["missing.json", "cut-short.json.gz"])
def test_a_task_that_cannot_read_a_file_names_it_and_changes_nothing(node, tmp_path, name):
    (tmp_path / "cut-short.json.gz").write_bytes(gzip.compress(json_lines(events(0, 5000)).encode())[:-100])
    node.load(batch_spec(events(0, 4)))
    task = node.submit(batch_spec(local_files(tmp_path / name)))
    status = node.await_task(task)
    assert status["status"] == "FAILED"
    assert name in status["errorMsg"]
    assert node.task_report(task)["errorMsg"] == status["errorMsg"]
    assert stored_ids(node) == list(range(4))


def test_a_task_id_is_taken_for_good(node):
    spec = batch_spec(events(0, 4), append=True) | {"id": "once"}
    node.submit(spec)
    assert "[once] already exists" in node.post(TASKS, spec).error(409)
    node.await_task("once")
    node.restart()
    assert "[once] already exists" in node.post(TASKS, spec).error(409)
    assert total(node) == 4


def test_a_load_beyond_the_capacity_fails_and_leaves_room_for_one_that_fits(start_node):
    node = start_node("--capacity", "20K").await_ready()
    rows = [row | {"page": str(row["id"] ** 7)} for row in events(0, 10_000)]
    status = node.await_task(node.submit(batch_spec(rows)))
    assert status["status"] == "FAILED"
    assert "--capacity" in status["errorMsg"]
    assert total(node) == 0
    node.load(batch_spec(events(0, 4)))
    assert stored_ids(node) == list(range(4))
