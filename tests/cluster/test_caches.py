"""The result cache and the segment cache: when they hit, and that they are never stale."""

import pytest
from client import QUERIES, SUPERVISORS
from events import (
    COUNT,
    COUNT_ALL,
    DAY_MILLIS,
    await_ids,
    batch_spec,
    data_schema,
    events,
    query_of,
    stream_spec,
)
from lookups import drop_lookup, every_page_to, joined_with_lookup, put_lookup
from waiting import wait_for

UNCACHED = {"useCache": False, "populateCache": False}
BY_SEGMENT = {"useCache": True, "useResultLevelCache": False}
BY_PAGE = query_of("groupBy", dimensions=["page"], aggregations=[COUNT])
EITHER_CACHE = pytest.mark.parametrize("context", [{}, BY_SEGMENT], ids=["result", "segment"])


@pytest.fixture
def loaded(start_pair):
    """A broker, with two days' segments in another process."""
    leader, _ = start_pair("coordinator,overlord,broker", "historical,worker")
    leader.load(batch_spec(events(0, 1400)))
    return leader


def cache_header(node, query, **context):
    reply = node.post(QUERIES, query | {"context": context})
    assert reply.status == 200, reply.body
    return reply.headers["X-Henge-Cache"]


def segment_hits(node):
    return node.role_total("historical", "segmentCacheHits")


def hits(node):
    return node.role_total("broker", "resultCacheHits") + segment_hits(node)


def checked_answer(node, query, context):
    """Asks twice. The second must come from a cache, and both must be what is computed without one."""
    wanted = node.query(query | {"context": UNCACHED})
    assert node.query(query | {"context": context}) == wanted
    before = hits(node)
    assert node.query(query | {"context": context}) == wanted
    assert hits(node) > before
    return wanted


def test_the_flags_decide_whether_a_result_is_read_and_written(loaded):
    assert cache_header(loaded, BY_PAGE, populateResultLevelCache=False) == "miss"
    assert cache_header(loaded, BY_PAGE, populateCache=False) == "miss"
    assert cache_header(loaded, BY_PAGE, useResultLevelCache=False) is None
    assert cache_header(loaded, BY_PAGE, queryId="other", timeout=60_000, priority=3) == "hit"
    assert cache_header(loaded, BY_PAGE, useCache=False) is None
    assert cache_header(loaded, BY_PAGE, useCache=False, useResultLevelCache=True) == "hit"
    assert cache_header(loaded, BY_PAGE | {"intervals": ["2024-01-02/2025"]}) == "miss"
    assert [loaded.role_total("broker", f"resultCache{what}") for what in ("Hits", "Misses")] == [2, 3]


def test_segments_are_cached_on_request_and_serve_other_intervals(loaded):
    def new_hits(query, **context):
        before = segment_hits(loaded)
        answer = loaded.query(query | {"context": {"useResultLevelCache": False} | context})
        assert answer == loaded.query(query | {"context": UNCACHED})
        return segment_hits(loaded) - before

    assert new_hits(BY_PAGE) == 0
    assert new_hits(BY_PAGE, useCache=True, populateCache=False) == 0
    assert new_hits(BY_PAGE, useCache=False, populateCache=True) == 0
    assert new_hits(BY_PAGE) == 0
    assert new_hits(BY_PAGE, useCache=True) == 2
    assert new_hits(BY_PAGE | {"intervals": ["2024-01-02/2025"]}, useCache=True) == 1
    assert new_hits(BY_PAGE | {"intervals": ["2024-01-01T00:00:00.700/2025"]}, useCache=True) == 1
    assert new_hits(BY_PAGE | {"filter": {"type": "null", "column": "page"}}, useCache=True) == 0

    a_group_a_row = BY_PAGE | {"dimensions": ["id"]}
    assert [new_hits(a_group_a_row, useCache=True) for _ in range(2)] == [0, 0]


@EITHER_CACHE
def test_a_cached_answer_is_the_computed_one(loaded, context):
    aggregations = [
        COUNT,
        {"type": "longLast", "name": "last", "fieldName": "id"},
        {"type": "doubleMean", "name": "mean", "fieldName": "id"},
        {"type": "exactDistinct", "name": "pages", "fieldName": "page"},
    ]
    by_partition = {"type": "query", "query": BY_PAGE | {"dimensions": ["page", "partition"]}}
    for query in [
        query_of("timeseries", granularity="six_hour", aggregations=aggregations),
        query_of(
            "topN", granularity="day", dimension="page", metric="last", threshold=2, aggregations=aggregations
        ),
        BY_PAGE | {"dataSource": by_partition},
    ]:
        assert checked_answer(loaded, query, context)


@EITHER_CACHE
def test_a_tie_of_last_follows_the_order_of_the_segments_now_queried(node, context):
    query = query_of("timeseries", aggregations=[{"type": "longLast", "name": "id", "fieldName": "id"}])
    (row,) = events(1, 2)
    for earlier_day in events(0, 6)[::2]:
        node.load(batch_spec([earlier_day], append=True))
    for number in (1, 2):
        node.load(batch_spec([row | {"id": number}], append=True))
        for intervals in ("2024/2025", "2024-01-02/2025")[number - 1 :]:
            (bucket,) = checked_answer(node, query | {"intervals": intervals}, context)
            assert bucket["result"] == {"id": number}


@EITHER_CACHE
def test_an_append_or_an_overwrite_shows_at_once(loaded, context):
    def total():
        return checked_answer(loaded, COUNT_ALL, context)[0]["result"]["rows"]

    assert total() == 1400
    late = [row | {"time": row["time"] + DAY_MILLIS // 2} for row in events(1400, 1500)]
    loaded.load(batch_spec(late + events(1500, 1510), append=True))
    assert total() == 1510

    # These segments stay, but each has its first hour hidden.
    hourly = data_schema() | {"granularitySpec": {"segmentGranularity": "hour", "rollup": False}}
    loaded.load(batch_spec(events(0, 4), schema=hourly))
    assert total() == 104
    loaded.load(batch_spec(events(0, 2)))
    assert total() == 2


@EITHER_CACHE
def test_a_changed_lookup_shows_at_once_even_under_an_old_version(loaded, context):
    query = BY_PAGE | {"dataSource": joined_with_lookup("pages"), "dimensions": ["r.v"]}

    def groups():
        return [group["event"] for group in checked_answer(loaded, query, context)]

    for version in ("v1", "v2"):
        put_lookup(loaded, "pages", every_page_to(version), version)
        assert groups() == [{"r.v": version, "rows": 1400}]
    drop_lookup(loaded, "pages")
    assert "[pages]" in loaded.post(QUERIES, query | {"context": context}).error(400)
    put_lookup(loaded, "pages", every_page_to("again"), "v2")
    assert groups() == [{"r.v": "again", "rows": 1400}]


def test_live_rows_are_never_cached_but_the_segments_beside_them_are(loaded, kafka):
    assert cache_header(loaded, COUNT_ALL) == "miss"
    loaded.supervise(stream_spec(kafka))
    for stop in (1410, 1420):
        kafka.produce(events(stop - 10, stop))
        await_ids(loaded, range(stop))
        assert cache_header(loaded, COUNT_ALL) is None
        assert checked_answer(loaded, COUNT_ALL, {"useCache": True})[0]["result"]["rows"] == stop
    assert loaded.post(f"{SUPERVISORS}/events/terminate").status == 200
    wait_for(lambda: cache_header(loaded, COUNT_ALL))
    assert checked_answer(loaded, COUNT_ALL, {})[0]["result"]["rows"] == 1420


def test_a_large_answer_is_not_cached(loaded):
    copies = {"type": "inline", "columnNames": ["x"], "rows": [[number] for number in range(100)]}
    source = joined_with_lookup("unused") | {"right": copies, "condition": "1"}
    query = query_of("scan", dataSource=source, columns=["id", "r.x"], resultFormat="compactedList")
    assert [cache_header(loaded, query) for _ in range(2)] == ["miss", "miss"]
