"""Druid's routes that list datasources and segments."""

import json

import pytest
from events import batch_spec, data_schema
from retention import COORDINATOR, EVENTS, STORED_EVENTS, mark, on_days, unused_segments
from waiting import wait_until_equal

DAYS = [f"2024-01-0{day}T00:00:00.000Z/2024-01-0{day + 1}T00:00:00.000Z" for day in range(1, 6)]


@pytest.fixture(scope="module")
def node(start):
    """Of `events` two days are used and three are not. All of `gone` is unused."""
    node = start("--tier", "hot")
    counted = {"metricsSpec": [{"type": "count", "name": "n"}]}
    node.load(batch_spec(on_days(range(5)), schema=data_schema(["page", "id"]) | counted))
    for name in ("gone", "other"):
        node.load(batch_spec(on_days([0]), schema=data_schema() | {"dataSource": name}))
    node.call("DELETE", f"{COORDINATOR}/datasources/gone").json()
    mark(node, "markUnused", interval="2024-01-03/2025")
    return node


@pytest.fixture(scope="module")
def segments(node):
    return node.get(f"{STORED_EVENTS}/segments?full").json()


def ids_of(segments):
    return [segment["identifier"] for segment in segments]


def test_a_segment_has_druids_shape_and_agrees_with_sys_segments(node, segments):
    rows = node.sql("SELECT * FROM sys.segments WHERE datasource = 'events' ORDER BY segment_id")
    for segment, row, interval in zip(segments, rows, DAYS[:2], strict=True):
        key = segment["loadSpec"]["key"]
        assert segment == {
            "dataSource": "events",
            "interval": interval,
            "version": row["version"],
            "loadSpec": {"type": "henge", "key": key},
            "dimensions": "page,id",
            "metrics": "n",
            "shardSpec": json.loads(row["shard_spec"]),
            "binaryVersion": 9,
            "size": (node.data_dir / "deep-storage" / key).stat().st_size,
            "totalRows": 1,
            "identifier": row["segment_id"],
        }
        assert (segment["shardSpec"]["type"], row["last_compaction_state"]) == ("numbered", None)


def test_the_catalogs_datasources_and_segments(node, segments):
    def get(path):
        return node.get(f"{COORDINATOR}/metadata/{path}").json()

    events = {"name": "events", "properties": {}, "segments": segments}
    assert get("datasources") == ["events", "other"]
    assert (
        get("datasources?includeUnused") == get("datasources?includeDisabled") == ["events", "gone", "other"]
    )
    assert get("datasources?full")[0] == get("datasources/events") == events
    assert get("datasources/events/segments") == ids_of(segments)
    assert get(f"datasources/events/segments/{segments[0]['identifier']}") == segments[0]
    assert get("segments?datasources=events") == segments
    assert len(get("segments")) == len(get("segments?datasources=events&datasources=other")) == 3
    status = {"overshadowed": False, "replicationFactor": 1, "numRows": 1, "realtime": False}
    assert get("segments?includeOvershadowedStatus")[0] == segments[0] | status
    overlapping = node.post(f"{STORED_EVENTS}/segments", ["2024-01-02T05/2025", "2020/2021"])
    assert overlapping.json() == ids_of(segments[1:])
    assert "no used segments" in node.get(f"{COORDINATOR}/metadata/datasources/gone").error(404)


def test_unused_segments_come_in_pages(node):
    unused = unused_segments(node)
    ids = ids_of(unused)
    assert [segment["interval"] for segment in unused] == DAYS[2:]
    assert unused_segments(node, f"limit=1&lastSegmentId={ids[0]}") == unused[1:2]
    assert unused_segments(node, f"sortOrder=DESC&lastSegmentId={ids[2]}") == [unused[1], unused[0]]
    assert unused_segments(node, "interval=2024-01-03T01_2024-01-05") == unused[1:2]
    entry = node.get(f"{STORED_EVENTS}/unusedSegments").json()[0]
    assert entry["dataSegment"]["version"] <= entry["createdDate"] <= entry["usedStatusLastUpdatedDate"]
    assert node.get(f"{STORED_EVENTS}/segments/{ids[0]}").status == 404
    assert node.get(f"{STORED_EVENTS}/segments/{ids[0]}?includeUnused=true").json() == unused[0]
    for query in ("limit=-1", "sortOrder=up", "interval=2024"):
        assert node.get(f"{STORED_EVENTS}/unusedSegments?{query}").error(400)


def test_what_is_served(node, segments):
    size = sum(segment["size"] for segment in segments)
    sizes = {"size": size, "replicatedSize": size}
    summary = {
        "tiers": {"hot": {"segmentCount": 2} | sizes},
        "segments": {"count": 2, "minTime": DAYS[0][:24], "maxTime": DAYS[1][25:]} | sizes,
    }
    assert node.get(f"{COORDINATOR}/datasources").json() == ["events", "other"]
    assert node.get(f"{COORDINATOR}/datasources?simple").json()[0] == {
        "name": "events",
        "properties": summary,
    }
    assert node.get(f"{COORDINATOR}/datasources?full").json()[0] == node.get(f"{EVENTS}?full").json()
    assert node.get(EVENTS).json() == summary
    assert node.get(f"{EVENTS}/tiers").json() == ["hot"]
    assert node.get(f"{EVENTS}/segments").json() == ids_of(segments)
    assert node.get(f"{EVENTS}/segments?full").json() == segments
    for path in ("gone", "gone/intervals", "gone/segments", "events/segments/unknown"):
        assert node.get(f"{COORDINATOR}/datasources/{path}").status == 204


def test_intervals_and_their_servers(node, segments):
    second = segments[1]
    placed = {"metadata": second, "servers": [node.address]}
    within = f"{EVENTS}/intervals/2024-01-01T01_2025"
    assert node.get(f"{EVENTS}/intervals").json() == [DAYS[1], DAYS[0]]
    assert list(node.get(f"{EVENTS}/intervals?simple").json()) == [DAYS[1], DAYS[0]]
    assert node.get(within).json() == [second["identifier"]]
    assert node.get(f"{within}?simple").json() == {DAYS[1]: {"size": second["size"], "count": 1}}
    assert node.get(f"{within}?full").json() == {DAYS[1]: {second["identifier"]: placed}}
    assert node.get(f"{EVENTS}/segments/{second['identifier']}").json() == placed
    view = node.get(f"{within}/serverview").json()
    assert [entry["segment"] for entry in view] == segments
    assert [(server["host"], server["tier"]) for server in view[0]["servers"]] == [(node.address, "hot")]


def test_the_intervals_of_all_datasources(node, segments):
    (other,) = node.get(f"{COORDINATOR}/datasources/other/segments?full").json()

    def get(path):
        return node.get(f"{COORDINATOR}/intervals{path}").json()

    def sizes(*listed):
        return {"size": sum(segment["size"] for segment in listed), "count": len(listed)}

    first_day = {DAYS[0]: {"events": sizes(segments[0]), "other": sizes(other)}}
    assert get("") == {DAYS[1]: {"events": sizes(segments[1])}} | first_day
    assert get("/2024_2024-01-02T12?full") == first_day
    assert get("/2024_2025?simple") == {DAYS[1]: sizes(segments[1]), DAYS[0]: sizes(segments[0], other)}
    assert get("/2024_2025") == sizes(*segments, other)
    assert get("/2020_2021") == {}


def test_load_status_and_handoff_follow_the_historicals(start_pair):
    node, historical = start_pair("coordinator,overlord,worker,broker", "historical")
    node.load(batch_spec(on_days(range(2))))
    mark(node, "markUnused", interval=DAYS[1])
    status = f"{EVENTS}/loadstatus?forceMetadataRefresh=true&interval=2024/2025"
    version = unused_segments(node)[0]["version"]

    def handed_off(day):
        return node.get(f"{EVENTS}/handoffComplete?interval={DAYS[day]}&version={version}").json()

    assert node.get(status).json() == node.get(f"{COORDINATOR}/loadstatus").json() == {"events": 100}
    assert node.get(f"{EVENTS}/loadstatus?forceMetadataRefresh=true").status == 204
    assert [handed_off(day) for day in range(3)] == [True, True, False]

    historical.kill()
    wait_until_equal(lambda: node.get(status).json(), {"events": 0})
    assert node.get(f"{status}&simple").json() == {"events": 1}
    assert node.get(f"{status}&full").json() == {"_default_tier": {"events": 2}}
    assert [handed_off(day) for day in range(2)] == [False, True]
    assert node.get(f"{COORDINATOR}/datasources").json() == []
    assert "historical" in node.post(EVENTS).error(503)
