"""The columns that SQL sees of a datasource, as loads and streams change them."""

import pytest
from client import QUERIES
from events import await_ids, batch_spec, data_schema, event, events, stream_spec, total
from waiting import wait_for, wait_until_equal

DATASOURCES = f"{QUERIES}/datasources"
ALL_BUT_THE_BROKER = "coordinator,overlord,historical,worker"
METRICS = [
    {"type": "count", "name": "count"},
    {"type": "floatSum", "name": "sum", "fieldName": "id"},
    {"type": "doubleMax", "name": "most", "fieldName": "id"},
    {"type": "HLLSketchBuild", "name": "pages", "fieldName": "page"},
    {"type": "longLast", "name": "latest", "fieldName": "id"},
]


def columns_of(node, table="events"):
    names, types = node.sql_rows(f"SELECT * FROM {table} LIMIT 0", header=True, typesHeader=True)
    return list(zip(names, types, strict=True))


def on_day(day, **fields):
    return {"time": f"2024-01-{day:02}T00:00:00Z"} | fields


def test_each_load_is_seen_at_once_and_types_widen(start_pair):
    _, broker = start_pair(ALL_BUT_THE_BROKER, "broker")
    assert "events" in broker.post_sql("SELECT * FROM events").error(400)

    def load(day, kind, value, other):
        schema = data_schema([other, {"type": kind, "name": "x"}])
        broker.load(batch_spec([on_day(day, x=value, **{other: "here"})], schema=schema))

    load(1, "long", 10, "first")
    assert columns_of(broker) == [("__time", "LONG"), ("first", "STRING"), ("x", "LONG")]
    load(2, "float", 9.5, "second")
    assert columns_of(broker)[1:] == [("second", "STRING"), ("x", "DOUBLE"), ("first", "STRING")]
    assert broker.sql_rows('SELECT x / 4, "first" FROM events') == [[2.5, "here"], [2.375, None]]
    load(3, "string", "a", "second")
    assert broker.sql_rows("SELECT x FROM events GROUP BY x ORDER BY x") == [["10"], ["9.5"], ["a"]]
    assert broker.sql_rows("SELECT x FROM events") == [["10"], ["9.5"], ["a"]]

    load(1, "float", 1, "second")
    load(3, "float", 3, "second")
    assert columns_of(broker)[1:] == [("second", "STRING"), ("x", "FLOAT")]


def test_a_column_that_is_a_sketch_in_only_some_segments(node):
    sketched = data_schema(["page"]) | {
        "metricsSpec": [{"type": "thetaSketch", "name": "x", "fieldName": "id"}]
    }
    node.load(batch_spec([on_day(1, id=1)], schema=sketched))
    node.load(batch_spec([on_day(2, x=5)], schema=data_schema([{"type": "long", "name": "x"}])))
    assert dict(columns_of(node))["x"] == "LONG"
    assert node.sql_rows("SELECT x FROM events WHERE __time >= '2024-01-02'") == [[5]]
    assert "cannot be read as" in node.post_sql("SELECT x FROM events").error(400)


def test_a_stream_has_its_columns_before_its_first_row_and_keeps_them_when_published(start_pair, kafka):
    leader, broker = start_pair(ALL_BUT_THE_BROKER, "broker")
    spec = stream_spec(kafka, schema=data_schema(["page", "absent"]) | {"metricsSpec": METRICS})
    leader.supervise(spec)
    wait_until_equal(lambda: broker.get(DATASOURCES).json(), ["events"])
    wanted = [
        ("__time", "LONG"),
        ("page", "STRING"),
        ("absent", "STRING"),
        ("count", "LONG"),
        ("sum", "FLOAT"),
        ("most", "DOUBLE"),
        ("pages", "COMPLEX<HLLSketch>"),
        ("latest", "COMPLEX<serializablePairLongLong>"),
    ]
    assert columns_of(broker) == wanted
    assert broker.sql_rows("SELECT COUNT(*) FROM events") == [[0]]
    kafka.produce(events(0, 10))
    wait_until_equal(lambda: broker.sql_rows('SELECT SUM("count"), MAX(most) FROM events'), [[10, 9]])

    assert leader.post("/druid/indexer/v1/supervisor/events/terminate").status == 200
    wait_until_equal(lambda: leader.role_total("coordinator", "streams"), 0)
    assert columns_of(broker) == wanted
    assert broker.get(f"{DATASOURCES}/events/").json() == {
        "dimensions": ["page", "absent"],
        "metrics": [metric["name"] for metric in METRICS],
    }


@pytest.mark.parametrize("rows_per_segment", [1_000_000, 1], ids=["live", "handed-off"])
def test_a_new_column_is_seen_as_soon_as_its_row(start_pair, kafka, rows_per_segment):
    leader, broker = start_pair(ALL_BUT_THE_BROKER, "broker")
    schema = data_schema() | {"dimensionsSpec": {}}
    leader.supervise(stream_spec(kafka, schema=schema, maxRowsPerSegment=rows_per_segment))
    for number in range(8):
        kafka.produce([event(number) | {f"new{number}": "here"}])
        wait_for(lambda: total(broker), lambda rows, number=number: rows > number)
        counts = ", ".join(f"COUNT(new{earlier})" for earlier in range(number + 1))
        assert broker.sql_rows(f"SELECT {counts} FROM events") == [[1] * (number + 1)]


def test_a_silent_peon_is_named_and_holds_up_no_other_table(start_pair, kafka):
    leader, worker = start_pair("coordinator,overlord,broker,historical", "worker")
    leader.load(batch_spec(events(0, 3), schema=data_schema() | {"dataSource": "other"}))
    leader.supervise(stream_spec(kafka))
    kafka.produce(events(0, 3))
    await_ids(leader, range(3))
    worker.freeze()
    reply = leader.post_sql("SELECT * FROM events", context={"timeout": 300})
    assert "supervisor [events]" in reply.error(504, "Query timeout")
    assert leader.sql_rows("SELECT COUNT(*) FROM other") == [[3]]


def test_sql_goes_on_without_the_coordinator(start_pair):
    leader, joiner = start_pair("coordinator,overlord,worker", "broker,historical")
    leader.load(batch_spec(events(0, 10)))
    leader.kill()
    query = "SELECT MAX(id) AS id FROM events"
    reply = wait_for(lambda: joiner.post_sql(query), lambda reply: "X-Henge-Stale" in reply.headers)
    assert reply.json() == [{"id": 9}]
    assert joiner.sql_rows("SELECT COUNT(*) FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_NAME = 'events'") == [
        [5]
    ]
    assert "coordinator" in joiner.post_sql("SELECT * FROM sys.segments").error(503)


def test_a_new_live_column_needs_no_coordinator(start_pair, kafka):
    leader, joiner = start_pair("coordinator,overlord", "broker,historical,worker")
    leader.supervise(stream_spec(kafka, schema=data_schema() | {"dimensionsSpec": {}}))
    kafka.produce(events(0, 1))
    wait_until_equal(lambda: total(joiner), 1)
    leader.kill()
    kafka.produce([event(1) | {"new": "here"}])
    wait_until_equal(lambda: total(joiner), 2)
    assert joiner.sql_rows('SELECT "new" FROM events ORDER BY __time') == [[None], ["here"]]


def test_the_brokers_small_routes(node):
    assert node.get("/druid/broker/v1/loadstatus").json() == {"inventoryInitialized": True}
    assert node.get(f"{DATASOURCES}/").json() == []
    for name in ("b c", "a"):
        node.load(batch_spec(events(0, 1), schema=data_schema(["page"]) | {"dataSource": name}))
    assert node.get(DATASOURCES).json() == ["a", "b c"]
    assert node.get(f"{DATASOURCES}/b%20c").json() == {"dimensions": ["page"], "metrics": []}
    assert node.get(f"{DATASOURCES}/absent").json() == {"dimensions": [], "metrics": []}
    assert "[interval]" in node.get(f"{DATASOURCES}/a?interval=2024/2025").error(400)
