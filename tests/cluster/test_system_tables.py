"""INFORMATION_SCHEMA and sys, against what the other routes and the disk say."""

import json

from events import await_ids, batch_spec, data_schema, events, local_files, query_of, stream_spec
from lookups import put_lookup
from waiting import wait_for, wait_until_equal

SYS_TABLES = ["segments", "server_segments", "servers", "supervisors", "tasks"]


def test_information_schema_lists_every_table_and_column(node):
    dimensions = ["page", {"type": "long", "name": "id"}, {"type": "float", "name": "offset"}]
    metrics = [
        {"type": "doubleSum", "name": "sum", "fieldName": "id"},
        {"type": "hyperUnique", "name": "pages", "fieldName": "page"},
    ]
    node.load(batch_spec(events(0, 4), schema=data_schema(dimensions) | {"metricsSpec": metrics}))
    put_lookup(node, "names", {"a": "b"})
    schemas = node.sql_rows("SELECT CATALOG_NAME, SCHEMA_NAME FROM INFORMATION_SCHEMA.SCHEMATA")
    assert schemas == [["druid", name] for name in ("druid", "lookup", "INFORMATION_SCHEMA", "sys")]

    tables = "SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE, IS_JOINABLE FROM INFORMATION_SCHEMA.TABLES"
    own = ["COLUMNS", "ROUTINES", "SCHEMATA", "TABLES"]
    wanted = [["druid", "events", "TABLE", "NO"], ["lookup", "names", "TABLE", "YES"]]
    wanted += [["INFORMATION_SCHEMA", name, "SYSTEM_TABLE", "NO"] for name in own]
    wanted += [["sys", name, "SYSTEM_TABLE", "NO"] for name in SYS_TABLES]
    wait_until_equal(lambda: node.sql_rows(tables), wanted)

    columns = "FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = '{}' AND TABLE_NAME = '{}'"
    facts = "SELECT ORDINAL_POSITION, COLUMN_NAME, DATA_TYPE, JDBC_TYPE, IS_NULLABLE, COLUMN_DEFAULT "
    assert node.sql_rows(facts + columns.format("druid", "events")) == [
        [1, "__time", "TIMESTAMP", 93, "NO", ""],
        [2, "page", "VARCHAR", 12, "YES", ""],
        [3, "id", "BIGINT", -5, "YES", ""],
        [4, "offset", "FLOAT", 6, "YES", ""],
        [5, "sum", "DOUBLE", 8, "YES", ""],
        [6, "pages", "COMPLEX<hyperUnique>", 1111, "YES", ""],
    ]
    for schema, table, *_ in wanted:
        names = node.sql_rows(f'SELECT * FROM "{schema}"."{table}"', header=True)[0]
        assert node.sql_rows("SELECT COLUMN_NAME " + columns.format(schema, table)) == [[n] for n in names]

    exists = "SELECT COUNT(*) > 0 AS exists_ FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_NAME = '{}'"
    assert [node.sql(exists.format(name))[0]["exists_"] for name in ("events", "absent")] == [True, False]
    routines = dict(node.sql_rows("SELECT ROUTINE_NAME, IS_AGGREGATOR FROM INFORMATION_SCHEMA.ROUTINES"))
    assert (routines["SUM"], routines["TIME_FLOOR"]) == ("YES", "NO")


def test_segments_and_their_servers(start_pair, tmp_path):
    leader, joiner = start_pair("coordinator,overlord,broker", "historical,worker", "--capacity", "1G")
    schema = data_schema(["page", "id"]) | {
        "dataSource": "a_b",
        "metricsSpec": [{"type": "count", "name": "n"}],
    }
    leader.load(batch_spec(events(0, 3), schema=schema))
    leader.load(batch_spec(events(0, 5), schema=schema, maxRowsPerSegment=2))

    segments = joiner.sql('SELECT * FROM sys.segments ORDER BY "start", partition_num')
    assert [(s["start"][:10], s["end"][:10], s["partition_num"], s["num_rows"]) for s in segments] == [
        ("2024-01-01", "2024-01-02", 0, 2),
        ("2024-01-01", "2024-01-02", 1, 1),
        ("2024-01-02", "2024-01-03", 0, 2),
    ]
    described = leader.query(query_of("segmentMetadata", dataSource="a_b"))
    assert [s["segment_id"] for s in segments] == [segment["id"] for segment in described]
    assert segments[1]["segment_id"] == "a_b_{start}_{end}_{version}_1".format(**segments[1])
    latest = max((tmp_path / "deep-storage" / "segments").iterdir())
    sizes = sorted(file.stat().st_size for file in latest.glob("*.henge"))
    assert sorted(s["size"] for s in segments) == sizes
    flags = {"is_active": 1, "is_published": 1, "is_available": 1, "is_realtime": 0, "is_overshadowed": 0}
    for segment in segments:
        assert segment | flags | {"dimensions": '["page","id"]', "metrics": '["n"]'} == segment
        assert json.loads(segment["shard_spec"])["partitionNum"] == segment["partition_num"]

    servers = (
        "SELECT server_type, server, plaintext_port, tier, curr_size, max_size, is_leader FROM sys.servers"
    )
    first, second = (int(node.address.split(":")[1]) for node in (leader, joiner))
    assert leader.sql_rows(servers) == [
        ["broker", leader.address, first, None, 0, 0, None],
        ["coordinator", f"{leader.address}/coordinator", first, None, 0, 0, 1],
        ["overlord", f"{leader.address}/overlord", first, None, 0, 0, 1],
        ["historical", joiner.address, second, "_default_tier", sum(sizes), 2**30, None],
        ["middle_manager", f"{joiner.address}/middle_manager", second, None, 0, 0, None],
    ]
    status = leader.get("/status").json()
    assert leader.sql_rows("SELECT DISTINCT version, total_memory FROM sys.servers") == [
        [status["version"], status["memory"]["maxMemory"]]
    ]
    joined = """SELECT servers.server, COUNT(*) FROM sys.segments segments
        JOIN sys.server_segments placed ON segments.segment_id = placed.segment_id
        JOIN sys.servers servers ON servers.server = placed.server GROUP BY 1"""
    assert leader.sql_rows(joined) == [[joiner.address, 3]]

    joiner.kill()
    available = "SELECT SUM(is_available), SUM(num_replicas), SUM(is_published) FROM sys.segments"
    wait_until_equal(lambda: leader.sql_rows(available), [[0, 0, 3]])
    assert leader.sql("SELECT * FROM sys.server_segments") == []


def test_tasks_while_they_wait_run_and_end(start_pair, tmp_path):
    leader, joiner = start_pair("coordinator,overlord,broker,worker", "historical")
    done = leader.load(batch_spec(events(0, 3)))
    failed = leader.await_task(leader.submit(batch_spec(local_files(tmp_path / "absent.json"))))
    # Without a historical the first cannot end, and the second replace waits for it.
    joiner.kill()
    running, waiting = (leader.submit(batch_spec(events(0, 3))) for _ in range(2))
    wait_for(lambda: leader.task_status(running)["runnerStatusCode"] == "RUNNING")

    tasks = {task["task_id"]: task for task in leader.sql("SELECT * FROM sys.tasks")}
    assert {
        id: (t["status"], t["runner_status"], t["location"], t["error_msg"]) for id, t in tasks.items()
    } == {
        done: ("SUCCESS", "NONE", None, None),
        failed["id"]: ("FAILED", "NONE", None, failed["errorMsg"]),
        running: ("RUNNING", "RUNNING", leader.address, None),
        waiting: ("RUNNING", "WAITING", None, None),
    }
    status = leader.task_status(done)
    assert [tasks[done][column] for column in ("type", "datasource", "created_time", "duration")] == [
        status[key] for key in ("type", "dataSource", "createdTime", "duration")
    ]


def test_supervisors_and_their_live_rows(start_pair, kafka):
    leader, joiner = start_pair("coordinator,historical,worker", "broker,overlord")
    assert joiner.sql("SELECT * FROM sys.supervisors") == []
    spec = stream_spec(kafka)
    leader.supervise(spec)
    kafka.produce(events(0, 5))
    await_ids(joiner, range(5))
    (supervisor,) = joiner.sql("SELECT * FROM sys.supervisors")
    assert json.loads(supervisor.pop("spec")) == spec
    assert list(supervisor.values()) == ["events", "events", "RUNNING", "RUNNING", 1, "kafka", "events", 0]

    live = 'SELECT segment_id, "start", "end", num_rows, is_realtime, is_published FROM sys.segments'
    assert joiner.sql_rows(live) == [
        ["events_live_events", "2024-01-01T00:00:00.000Z", "2024-01-02T00:00:00.004Z", 5, 1, 0]
    ]
    leader.post("/druid/indexer/v1/supervisor/events/terminate")
    totals = "SELECT is_published, COUNT(*), SUM(num_rows) FROM sys.segments GROUP BY 1"
    wait_until_equal(lambda: joiner.sql_rows(totals), [[1, 2, 5]])
