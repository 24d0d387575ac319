"""Automatic compaction: the default for streams, configs, and their routes."""

from client import SUPERVISORS, TASKS
from compaction import append_in_parts, segments
from events import DAYS, batch_spec, data_schema, events, offsets_after, stored_ids, stream_spec, total
from waiting import wait_for, wait_until_equal
from watcher import Watcher

CONFIGS = "/druid/coordinator/v1/config/compaction"
COMPACTION = "/druid/coordinator/v1/compaction"
UNIFIED = "/druid/indexer/v1/compaction"
EVERYTHING = {"dataSource": "events", "skipOffsetFromLatest": "PT0S"}


def compactions(node):
    """Earliest first."""
    return node.sql("SELECT * FROM sys.tasks WHERE type = 'compact' ORDER BY created_time, task_id")


def status(node, datasource="events"):
    return node.get(f"{UNIFIED}/status/datasources/{datasource}").json()


def await_settled(node):
    wait_for(lambda: status(node)["intervalCountAwaitingCompaction"] == 0)
    wait_for(lambda: all(task["status"] != "RUNNING" for task in compactions(node)))


def await_round(node):
    """Has another datasource's older rows compacted, which a round chooses last."""
    name = f"probe{len(compactions(node))}"
    node.load(batch_spec([{"time": 0}], schema=data_schema() | {"dataSource": name}))
    node.post(CONFIGS, EVERYTHING | {"dataSource": name}).json()
    wait_for(lambda: status(node, name)["intervalCountCompacted"] == 1)


def compactions_of_events(node):
    return [task for task in compactions(node) if task["datasource"] == "events"]


def test_a_streams_segments_are_merged_by_default_while_it_runs(start_node, kafka):
    node = start_node("--upkeep-seconds", "1").await_ready()
    node.supervise(stream_spec(kafka, intermediateHandoffPeriod="PT0.1S"))
    with Watcher(node):
        end = 0
        while sum(task["status"] == "SUCCESS" for task in compactions(node)) < 2 * DAYS:
            kafka.produce(events(end, end := end + 30))
            wait_until_equal(lambda: total(node), end)
            assert end < 30_000
        node.await_stream(publishedOffsets=offsets_after(end), rowsSealed=0)
    node.restart()
    wait_for(lambda: node.post(f"{COMPACTION}/compact").json() and len(segments(node)) == DAYS)
    assert stored_ids(node) == list(range(end))
    assert "FAILED" not in {task["status"] for task in compactions(node)}


def test_the_default_can_be_turned_off(node, kafka):
    node.post(CONFIGS, {"dataSource": "events", "enabled": False}).json()
    node.supervise(stream_spec(kafka, intermediateHandoffPeriod="PT0.1S"))
    for end in range(30, 151, 30):
        kafka.produce(events(end - 30, end))
        node.await_stream(publishedOffsets=offsets_after(end), rowsSealed=0)
    node.post(f"{COMPACTION}/compact").json()
    await_round(node)
    assert status(node)["scheduleStatus"] == "NOT_ENABLED"
    assert compactions_of_events(node) == []

    node.call("DELETE", f"{CONFIGS}/events").json()
    await_settled(node)
    assert len(segments(node)) == DAYS


def test_a_config_compacts_newest_first_one_at_a_time_and_settles(node):
    append_in_parts(node, 2)
    node.post(CONFIGS, {"dataSource": "events"}).json()
    await_settled(node)
    assert (status(node)["segmentCountCompacted"], status(node)["segmentCountSkipped"]) == (1, 2)

    config = EVERYTHING | {"tuningConfig": {"partitionsSpec": {"type": "hashed", "numShards": 2}}}
    node.post(CONFIGS, config).json()
    await_settled(node)
    tasks = compactions(node)
    specs = [node.get(f"{TASKS}/{task['task_id']}").json()["payload"] for task in tasks]
    days = [spec["ioConfig"]["inputSpec"]["interval"][:10] for spec in specs]
    assert days == ["2024-01-01", "2024-01-02", "2024-01-01"]
    (overlap,) = node.sql_rows(
        """SELECT COUNT(*) FROM sys.tasks a, sys.tasks b
           WHERE a.type = 'compact' AND b.type = 'compact' AND a.created_time < b.created_time
             AND TIMESTAMP_TO_MILLIS(TIME_PARSE(b.created_time))
                 < TIMESTAMP_TO_MILLIS(TIME_PARSE(a.created_time)) + a.duration"""
    )
    assert overlap == [0]
    compacted = segments(node)
    assert len(compacted) == 2 * DAYS

    node.restart()
    node.post(CONFIGS, config | {"taskPriority": 1}).json()
    node.post(f"{COMPACTION}/compact").json()
    await_round(node)
    assert len(compactions_of_events(node)) == len(tasks)
    assert segments(node) == compacted
    assert stored_ids(node) == list(range(60))
    assert node.get(f"{COMPACTION}/progress?dataSource=events").json() == {"remainingSegmentSize": 0}


def test_a_failing_chunk_pauses_while_others_go_on(start_node):
    node = start_node("--upkeep-seconds", "3600").await_ready()
    node.load(batch_spec([*events(0, 1), events(1, 2)[0] | {"page": "7"}]))
    node.load(batch_spec([{"time": "2024-01-03", "page": "teatime"}], append=True))
    as_number = {"dimensionsSpec": {"dimensions": [{"name": "page", "type": "long"}]}}
    node.post(CONFIGS, EVERYTHING | as_number).json()
    wait_until_equal(lambda: [task["status"] for task in compactions(node)], ["FAILED", "SUCCESS", "FAILED"])
    assert "[teatime]" in compactions(node)[0]["error_msg"]
    assert total(node) == 3
    assert status(node)["intervalCountAwaitingCompaction"] == 2
    assert node.get(f"{COMPACTION}/progress?dataSource=events").json()["remainingSegmentSize"] > 0
    assert len(compactions(node)) == 3

    node.post(CONFIGS, EVERYTHING).json()
    await_settled(node)


def test_configs_are_kept_with_their_history(node):
    first = {"dataSource": "a b", "granularitySpec": {"rollup": True}, "engine": "msq"}
    assert node.call("POST", CONFIGS, first, {"X-Druid-Author": "ops"}).json() == {"success": True}
    node.post(f"{UNIFIED}/config/datasources/a%20b", first | {"taskPriority": 5}).json()
    node.post(f"{CONFIGS}/taskslots?ratio=0.5").json()
    node.post(f"{UNIFIED}/config/cluster", {"maxCompactionTaskSlots": 3}).json()
    node.restart()

    config = node.get(f"{CONFIGS}/a%20b").json()
    assert config | first | {"taskPriority": 5, "skipOffsetFromLatest": "P1D", "metricsSpec": None} == config
    limits = node.get(f"{UNIFIED}/config/cluster").json()
    assert (limits["compactionTaskSlotRatio"], limits["maxCompactionTaskSlots"]) == (0.5, 3)
    assert node.get(CONFIGS).json() == limits | {"compactionConfigs": [config]}
    assert node.get(f"{UNIFIED}/config/datasources").json() == {"compactionConfigs": [config]}
    history = node.get(f"{CONFIGS}/a%20b/history").json()
    assert [entry["compactionConfig"]["taskPriority"] for entry in history] == [25, 5]
    assert [entry["auditInfo"]["author"] for entry in history] == ["ops", ""]
    assert node.get(f"{UNIFIED}/config/datasources/a%20b/history?count=1").json() == {"entries": history[1:]}
    assert node.get(f"{CONFIGS}/a%20b/history?interval=2000/2001").json() == []
    assert node.get(f"{COMPACTION}/status").json() == {"latestStatus": [status(node, "a%20b")]}

    node.call("DELETE", f"{UNIFIED}/config/datasources/a%20b").json()
    assert node.get(f"{CONFIGS}/a%20b/history").json() == []
    for path in (f"{CONFIGS}/a%20b", f"{COMPACTION}/status?dataSource=a%20b"):
        assert "[a b]" in node.get(path).error(404)


def test_bad_configs_are_refused_by_name(node):
    for path, body, named in [
        (CONFIGS, {}, "[dataSource]"),
        (CONFIGS, EVERYTHING | {"skipOffsetFromLatest": "a day"}, "[skipOffsetFromLatest]"),
        (CONFIGS, EVERYTHING | {"metricsSpec": [{"type": "sum"}]}, "[metricsSpec[0].type]"),
        (CONFIGS, EVERYTHING | {"projections": [{}]}, "[projections]"),
        (CONFIGS, EVERYTHING | {"type": "catalog"}, "[type]"),
        (f"{UNIFIED}/config/datasources/other", EVERYTHING, "[other]"),
        (
            f"{UNIFIED}/config/cluster",
            {"compactionPolicy": {"type": "fixedIntervalOrder"}},
            "[compactionPolicy.type]",
        ),
        (f"{CONFIGS}/taskslots?ratio=2", b"", "from 0 to 1"),
        (SUPERVISORS, {"type": "autocompact", "spec": EVERYTHING}, CONFIGS),
    ]:
        assert named in node.post(path, body).error(400)
    assert node.get(CONFIGS).json()["compactionConfigs"] == []
    assert "[dataSource]" in node.get(f"{COMPACTION}/progress").error(400)
