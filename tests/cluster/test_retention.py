"""Marking segments unused and used, rules, and kill tasks."""

import json
import shutil
import threading
import time

from client import TASKS
from events import (
    await_ids,
    batch_spec,
    event,
    offsets_after,
    stored_ids,
    stream_spec,
    total,
)
from retention import (
    ALL_TIME,
    EVENTS,
    RULES,
    STORED_EVENTS,
    changed,
    kill,
    mark,
    on_days,
    unused_segments,
    used_segments,
)
from waiting import wait_for, wait_until_equal

INDEXER_EVENTS = "/druid/indexer/v1/datasources/events"
DROP_FOREVER = {"type": "dropForever"}


def post_rules(node, datasource, rules, headers=None):
    assert node.call("POST", f"{RULES}/{datasource}", rules, headers).status == 200


def test_a_mark_is_seen_by_the_next_query_on_any_node(start_pair):
    leader, broker = start_pair("coordinator,overlord,worker,historical,broker", "broker")
    leader.load(batch_spec(on_days(range(4))))
    ids = leader.get(f"{STORED_EVENTS}/segments").json()
    for route in (EVENTS, INDEXER_EVENTS):
        assert changed(leader.post(f"{route}/markUnused", {"interval": "2024-01-01T12/2024-01-03"})) == 1
        assert changed(leader.post(f"{route}/markUnused", {"segmentIds": [*ids[1:3], "unknown"]})) == 1
        assert changed(leader.call("DELETE", f"{route}/segments/{ids[3]}")) == 1
        assert stored_ids(broker) == [0]
        assert changed(leader.post(f"{route}/segments/{ids[1]}")) == 1
        assert changed(leader.post(f"{route}/markUsed", {"segmentIds": ids[:3]})) == 1
        assert stored_ids(broker) == [0, 1, 2]
        assert changed(leader.call("DELETE", route)) == 3
        assert broker.get("/druid/v2/datasources").json() == []
        assert changed(leader.post(f"{route}/markUsed", {"interval": "2024-01-04/P1D"})) == 1
        assert changed(leader.post(route)) == 3
        assert stored_ids(broker) == [0, 1, 2, 3]


def test_bad_marks_change_nothing(node):
    node.load(batch_spec(on_days(range(2))))
    first, second = node.get(f"{STORED_EVENTS}/segments").json()
    mark(node, "markUnused", segmentIds=[first])
    for action in ("markUsed", "markUnused"):
        assert "either" in node.post(f"{EVENTS}/{action}", {}).error(400)
        assert "[interval]" in node.post(f"{EVENTS}/{action}", {"interval": "soon"}).error(400)
    assert "[gone]" in node.post(f"{EVENTS}/markUsed", {"segmentIds": [first, "gone"]}).error(400)
    assert "kill=true" in node.call("DELETE", f"{EVENTS}?interval=2020_2021").error(400)
    assert "true or false" in node.call("DELETE", f"{EVENTS}?kill").error(400)
    assert changed(node.post(f"{EVENTS}2/markUnused", {"segmentIds": [second]})) == 0
    assert stored_ids(node) == [1]


def test_queries_see_all_or_none_of_what_is_marked_used(node):
    node.load(batch_spec(on_days(range(60))))
    mark(node, "markUnused", interval="2024-01-02/2025")
    wait_until_equal(lambda: node.role_total("historical", "segments"), 1)
    marking = threading.Thread(target=lambda: mark(node, "markUsed", interval=ALL_TIME))
    marking.start()
    totals = set()
    while marking.is_alive():
        totals.add(total(node))
    assert totals <= {1, 60}
    assert total(node) == 60


def test_segments_that_do_not_load_stay_unused(node):
    node.load(batch_spec(on_days(range(2))))
    mark(node, "markUnused", interval="2024-01-02/P1D")
    wait_until_equal(lambda: len(list((node.data_dir / "segment-cache").iterdir())), 1)
    (segment,) = unused_segments(node)
    (node.data_dir / "deep-storage" / segment["loadSpec"]["key"]).write_bytes(b"damaged")
    assert "does not load" in node.post(EVENTS).error(500)
    assert stored_ids(node) == [0]


def test_marking_used_does_not_undo_an_overwrite(node):
    node.load(batch_spec(on_days(range(2))))
    mark(node, "markUnused", interval=ALL_TIME)
    node.load(batch_spec([event(10)]))
    assert mark(node, "markUsed", interval=ALL_TIME) == 1
    assert stored_ids(node) == [1, 10]


def test_rules_drop_segments_and_outlast_the_loss_of_the_metadata_store(node):
    node.load(batch_spec(on_days(range(3))))
    (default,) = node.get(RULES).json()["_default"]
    assert default["type"] == "loadForever"
    assert node.get(f"{RULES}/events").json() == []

    keep = {
        "type": "loadByInterval",
        "interval": "2024-01-02T23/2024-01-03T01",
        "tieredReplicants": {"hot": 3},
    }
    post_rules(node, "events", [keep], {"X-Druid-Author": "ann", "X-Druid-Comment": "keep two days"})
    post_rules(node, "_default", [DROP_FOREVER])
    wait_until_equal(lambda: stored_ids(node), [1, 2])

    node.kill()
    shutil.rmtree(node.data_dir / "metadata")
    node.start().await_ready()
    assert stored_ids(node) == [1, 2]
    own, inherited = node.get(f"{RULES}/events?full").json()
    assert (own["tieredReplicants"], inherited) == ({"hot": 3}, DROP_FOREVER)
    assert node.get(RULES).json() == {"_default": [DROP_FOREVER], "events": [own]}
    (change,) = node.get(f"{RULES}/events/history").json()
    assert change["auditInfo"] == {"author": "ann", "comment": "keep two days"}
    assert json.loads(change["payload"]) == [own]
    assert [change["key"] for change in node.get(f"{RULES}/history").json()] == ["events", "_default"]
    assert [change["key"] for change in node.get(f"{RULES}/history?count=1").json()] == ["_default"]
    assert node.get(f"{RULES}/history?interval=2000/2001").json() == []

    assert "no replicas" in node.post(f"{RULES}/events", [keep | {"tieredReplicants": {}}]).error(400)
    assert "slash" in node.post(f"{RULES}/a%2Fb", []).error(400)
    assert node.post(f"{RULES}/%FF", []).status == 400
    post_rules(node, "_default", [{"type": "loadForever"}])
    assert changed(node.post(EVENTS)) == 1
    assert stored_ids(node) == [0, 1, 2]


def test_a_segment_ages_out_with_no_change_to_the_catalog(start_node):
    node = start_node("--upkeep-seconds", "1").await_ready()
    node.load(batch_spec(on_days(range(2))))
    # The first day's end falls out of this period in a moment.
    seconds = int(time.time() - on_days([1])[0]["time"] / 1000) + 2
    post_rules(node, "events", [{"type": "dropBeforeByPeriod", "period": f"PT{seconds}S"}])
    wait_until_equal(lambda: stored_ids(node), [1])


def test_late_rows_under_a_drop_rule_do_not_hold_up_a_stream(start_node, kafka):
    # No segment fits, so only dropping it can end its handoff.
    node = start_node("--capacity", "1K", "--upkeep-seconds", "86400").await_ready()
    post_rules(node, "events", [{"type": "dropBeforeByPeriod", "period": "P1D"}])
    node.supervise(stream_spec(kafka, maxRowsPerSegment=900))
    kafka.produce([event(number * 2) | {"page": f"page {number**5}"} for number in range(900)])
    node.await_stream(publishedOffsets=offsets_after(900), rowsSealed=0)
    (segment,) = unused_segments(node)
    assert segment["size"] > 1024
    kafka.produce([event(1) | {"time": int(time.time() * 1000)}])
    await_ids(node, [1])


def test_a_kill_task_takes_what_its_fields_say(node):
    node.load(batch_spec(on_days(range(6))))
    node.load(batch_spec(on_days([0, 6]), append=True))
    first, second = sorted({segment["version"] for segment in used_segments(node)})
    assert mark(node, "markUnused", interval=ALL_TIME, versions=[first]) == 6
    assert mark(node, "markUnused", interval="2024-01-01/P1D") == 1

    assert kill(node, maxUsedStatusLastUpdatedTime="2020-01-01")["numSegmentsKilled"] == 0
    assert kill(node, versions=[second])["numSegmentsKilled"] == 1
    assert kill(node, interval="2024-01-01T01/2024-01-03")["numSegmentsKilled"] == 1
    assert kill(node, limit="3", batchSize=2) == {"numSegmentsKilled": 3, "numBatchesProcessed": 2}
    assert [segment["interval"][:10] for segment in unused_segments(node)] == ["2024-01-05", "2024-01-06"]

    assert node.call("DELETE", f"{EVENTS}/intervals/2024-01-05_2024-01-06").status == 200
    wait_for(lambda: len(unused_segments(node)) == 1)
    assert node.call("DELETE", f"{EVENTS}?kill=true&interval={ALL_TIME}").status == 200
    wait_until_equal(lambda: unused_segments(node), [])
    assert changed(node.post(EVENTS)) == 0
    assert stored_ids(node) == [6]

    spec = {"type": "kill", "dataSource": "events", "interval": ALL_TIME}
    for field, value in [("interval", None), ("limit", 0), ("batchSize", 0), ("markAsUnused", True)]:
        assert f"[{field}]" in node.post(TASKS, spec | {field: value}).error(400)
