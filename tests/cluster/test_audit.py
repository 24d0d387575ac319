"""The audit log: what leaves a record, what a record never holds, and how records are kept and listed."""

import json
import signal

import pytest
from client import POLICY, QUERIES, SQL, SUPERVISORS, TASKS, Client
from events import COUNT_ALL, batch_spec, events, stream_spec
from jdbc import AVATICA, Connection
from monitoring import AUDIT, Scrape, audit, audit_text
from processes import ReservedPort, run_henge
from pushes import push, push_spec
from repl import Repl
from waiting import wait_for, wait_until_equal

RULES = "/druid/coordinator/v1/rules/events"
DROP = [{"type": "dropForever"}]
SECRET = "hunter2swordfish"


@pytest.fixture(scope="module")
def guarded(start):
    node = start().turn_access_control_on()
    node.load(batch_spec(events(0, 10)))
    return node


def latest_change(node):
    return audit(node, kind="change", limit=1)[0]


def states_of(change):
    return tuple(change[key] and json.loads(change[key]) for key in ("before", "after"))


def test_each_query_leaves_one_record(guarded):
    ann = guarded.issue("ann", read=["events"])
    native = ann.post(QUERIES, COUNT_ALL)
    ann.sql("SELECT COUNT(*) FROM events", context={"sqlQueryId": "mine"})
    Connection(ann).open().run("SELECT id FROM events")
    message = ann.post_sql("SELECT nothing FROM events").error(400)
    ann.post(QUERIES, COUNT_ALL | {"dataSource": "closed"}).error(403)

    records = audit(guarded, caller="ann")[::-1]
    assert [(each["kind"], each["type"], each["outcome"]) for each in records] == [
        ("query", "timeseries", "success"),
        ("query", "sql", "success"),
        ("query", "jdbc", "success"),
        ("query", "sql", "invalid"),
        ("query", "timeseries", "forbidden"),
    ]
    assert records[3]["error"] == message
    first = records[0]
    time = first.pop("time")
    assert first.pop("durationMs") > 0
    assert first.pop("answeredBy")
    assert first == {
        "id": native.headers["X-Druid-Query-Id"],
        "kind": "query",
        "caller": "ann",
        "address": "127.0.0.1",
        "node": guarded.address,
        "type": "timeseries",
        "text": json.dumps(COUNT_ALL),
        "datasources": ["events"],
        "bytes": len(native.body),
        "outcome": "success",
    }
    assert audit(guarded, id="mine") == [records[1]]
    assert (
        audit(guarded, datasource="closed")
        == audit(guarded, caller="ann", outcome="forbidden")
        == records[4:]
    )
    assert audit(guarded, caller="ann", limit=2) == records[:2:-1]
    assert audit(guarded, caller="ann", interval=f"2000/{time}") == []
    assert len(audit(guarded, caller="ann", interval=f"{time}/3000")) == 5


@pytest.mark.parametrize("wrong", ["user=a", "limit=0", "limit=x", "kind=queries", "interval=x", "id=a&id=b"])
def test_a_wrong_filter_is_refused(guarded, wrong):
    assert guarded.get(f"{AUDIT}?{wrong}").error(400)


def test_a_long_or_malformed_text_is_recorded_as_bounded_json(guarded):
    guarded.post(QUERIES, b'\xff\n{"a\x00' + "é".encode() * 500_000).error(400)
    [record] = audit(guarded, kind="query", limit=1)
    assert record["text"].startswith('\n{"a\x00é')
    assert len(record["text"].encode()) <= 4096 + len("...")


def test_a_change_has_the_thing_before_and_after(guarded):
    guarded.call("POST", "/druid/coordinator/v1/rules/old", DROP, {"X-Druid-Comment": "why"})
    change = latest_change(guarded)
    assert states_of(change) == ([], DROP)
    wanted = {
        "caller": "root",
        "method": "POST",
        "datasources": ["old"],
        "outcome": "success",
        "comment": "why",
    }
    assert change | wanted == change

    guarded.supervise(push_spec("live"))
    assert [state and state["type"] for state in states_of(latest_change(guarded))] == [None, "push"]
    guarded.post(f"{SUPERVISORS}/live/suspend").json()
    assert [state.get("suspended", False) for state in states_of(latest_change(guarded))] == [False, True]

    guarded.issue("bob", read=["a"])
    guarded.set_policy("tokens", "bob", {"read": ["b"]})
    assert [state["read"] for state in states_of(latest_change(guarded))] == [["a"], ["b"]]
    guarded.drop_policy("tokens", "bob")
    assert latest_change(guarded)["after"] is None

    message = guarded.post(RULES, [{"type": "keep"}]).error(400)
    change = latest_change(guarded)
    assert (change["outcome"], change["status"], change["error"]) == ("invalid", 400, message)


def test_changes_of_tasks_segments_configs_lookups_and_workers_show_what_changed(node):
    task = node.load(batch_spec(events(0, 10)))
    change = latest_change(node)
    assert (change["datasources"], json.loads(change["answer"])) == (["events"], {"task": task})
    assert json.loads(change["text"]) == batch_spec(events(0, 10))

    segments = node.get("/druid/coordinator/v1/metadata/datasources/events/segments").json()
    lookup = {"version": "1", "lookupExtractorFactory": {"type": "map", "map": {"a": "b"}}}
    for method, path, body in [
        ("DELETE", f"/druid/indexer/v1/datasources/events/segments/{segments[0]}", None),
        ("POST", "/druid/indexer/v1/datasources/events/markUnused", {"interval": "2000/3000"}),
        ("POST", "/druid/coordinator/v1/datasources/events", None),
        ("POST", "/druid/coordinator/v1/config", {"maxSegmentsToMove": 7}),
        ("POST", "/druid/coordinator/v1/config/compaction", {"dataSource": "other"}),
        ("POST", "/druid/coordinator/v1/config/compaction/taskslots?max=1", None),
        ("POST", "/druid/coordinator/v1/lookups/config", {"__default": {"one": lookup}}),
        ("DELETE", "/druid/coordinator/v1/lookups/config/__default/one", None),
        ("POST", f"/druid/indexer/v1/worker/{node.address}/disable", None),
        ("POST", "/druid/worker/v1/enable", None),
    ]:
        assert node.call(method, path, body).status < 300, path
        change = latest_change(node)
        assert (change["method"], change["path"]) == (method, path)
        assert change["before"] != change["after"], path


def test_every_route_that_is_no_get_is_a_change_but_for_these(node):
    passed_over = set()
    for route in node.get("/henge/v1/routes").json():
        if route["method"] != "GET":
            path = route["path"].replace("*", "x")
            node.call(route["method"], path, b"")
            changes = audit(node, kind="change", limit=1000)
            if not any((change["method"], change["path"]) == (route["method"], path) for change in changes):
                passed_over.add(route["path"])
    queries = {"", "/*", "/sql", "/sql/*", "/sql/avatica", "/sql/avatica-protobuf", "/sql/statements"}
    assert passed_over == {QUERIES + ending for ending in queries} | {
        "/v1/post",
        "/v1/post/*",
        "/henge/v1/topics/*",
        "/henge/v1/propose",
        "/druid/indexer/v1/sampler",
        "/druid/indexer/v1/taskStatus",
        "/druid/indexer/v1/compaction/simulate",
        "/druid/coordinator/v1/compaction/simulate",
        "/druid/coordinator/v1/metadata/datasources/*/segments",
    }


def test_the_change_of_a_repl_outlasts_it(start_node, closing, tmp_path):
    listen = closing(ReservedPort()).address
    node = start_node("--listen", listen).await_ready()
    Repl(tmp_path, "--join", listen).run('rules events [{type: "dropForever"}]')
    [change] = node.get(f"{AUDIT}?kind=change").json()["records"]
    assert (change["caller"], change["path"], states_of(change)) == ("(node)", RULES, ([], DROP))


def test_refusals_are_recorded_wherever_they_come_from(node):
    node.turn_access_control_on()
    task = node.load(batch_spec(events(0, 10)))
    node.supervise(push_spec())
    nobody, eve = Client(node.address), node.issue("eve", read=["other"])
    nobody.post_sql("SELECT 1").error(401)
    nobody.post(TASKS, b" " * 2**21).error(401)
    assert Connection(nobody).send("openConnection", info={"password": SECRET}).status == 500
    eve.get(f"{AUDIT}?token={SECRET}").error(403)
    eve.get(f"{TASKS}/{task}/log").error(403)
    eve.post(RULES, DROP).error(403)
    assert eve.post("/v1/post/events", events(0, 1)).status == 403
    push(node, events(0, 1))

    refusals = audit(node, kind="refusal")[::-1]
    assert [(each["caller"], each["outcome"], each["path"]) for each in refusals] == [
        ("", "unauthenticated", SQL),
        ("", "unauthenticated", TASKS),
        ("", "unauthenticated", AVATICA),
        ("eve", "forbidden", AUDIT),
        ("eve", "forbidden", f"{TASKS}/{task}/log"),
        ("eve", "forbidden", RULES),
        ("eve", "forbidden", "/v1/post/events"),
    ]
    assert audit(node, caller="eve", kind="change") == []
    assert SECRET not in audit_text(node)


def test_a_flood_of_refusals_is_counted_and_hides_no_other(node):
    eve = node.turn_access_control_on().issue("eve")
    for _ in range(300):
        Client(node.address).get(POLICY).error(401)
    eve.get(POLICY).error(403)
    assert len(audit(node, caller="eve")) == 1
    records = wait_for(
        lambda: audit(node, outcome="unauthenticated", limit=1000),
        lambda records: sum(record["count"] for record in records) == 300,
    )
    assert len(records) < 150


def test_no_secret_reaches_a_record_or_the_log(node, closed_port):
    node.turn_access_control_on()
    url = f"http://{closed_port.address}/file"
    source = {"type": "http", "uris": [url], "httpAuthenticationPassword": SECRET}
    with_login = f"http://ann:{SECRET}@{closed_port.address}/file"
    extern = f"""TABLE(EXTERN('{json.dumps(source)}', '{{"type": "json"}}')) EXTEND (x VARCHAR)"""
    insert = "INSERT INTO t SELECT * FROM {} PARTITIONED BY ALL".format
    statements = [
        insert(extern),
        insert(extern).replace("SELECT", "SELEKT"),
        insert(extern).replace("EXTERN", "EXTRN"),
        insert(extern).replace("EXTERN", "EXTERN /* a */ "),
        insert(extern)[: insert(extern).index(SECRET) + len(SECRET)],
        insert(f"TABLE(http(uris => ARRAY['{url}'], password => 'x' '{SECRET}'))"),
        insert(f"TABLE(http(uris => ARRAY['{url}'], password => {SECRET}, format => 'json')) (x VARCHAR)"),
        insert(f"TABLE(s3(secretAccessKey => '{SECRET}', format => 'json')) (x VARCHAR)"),
        f"SELECT '{with_login}', '{url}?sig={SECRET}', '{node.token}'",
        f"SELECT 1 '{node.token}'",
        insert(extern) + " " * 300_000,
    ]
    for statement in statements:
        for path in (SQL, f"{SQL}/task"):
            node.post(path, {"query": statement})
            node.post(path, json.dumps({"query": statement})[:-1].encode())
            node.call("POST", path, statement.encode(), {"Content-Type": "text/plain"})
    for value in (json.dumps(source), json.dumps({"type": SECRET})):
        parameters = [{"type": "VARCHAR", "value": value}]
        query = insert("""TABLE(EXTERN(?, '{"type": "json"}')) EXTEND (x VARCHAR)""")
        node.post(f"{SQL}/task", {"query": query, "parameters": parameters})

    kafka = stream_spec(closed_port)
    jaas = (
        f'org.apache.kafka.common.security.plain.PlainLoginModule required username="a" password="{SECRET}";'
    )
    kafka["spec"]["ioConfig"]["consumerProperties"] |= {
        "security.protocol": "SASL_PLAINTEXT",
        "sasl.mechanism": "PLAIN",
        "sasl.jaas.config": jaas,
    }
    node.supervise(kafka)
    node.post(f"{SUPERVISORS}/events/suspend").json()
    for path, spec in [
        (SUPERVISORS, kafka),
        (TASKS, batch_spec(source)),
        (TASKS, batch_spec({"type": "http", "uris": [with_login]})),
        (TASKS, batch_spec({"type": "http", "uris": [url], "requestHeaders": {"X-Pass": SECRET}})),
        (QUERIES, COUNT_ALL | {"dataSource": {"type": "external", "inputSource": source}}),
        (f"{POLICY}/clusters/other", {"url": url, "token": SECRET}),
        (f"{POLICY}/clusters/other", {"url": with_login}),
    ]:
        node.post(path, spec)
        node.post(path, [spec])
        node.post(path, json.dumps(spec)[:-1].encode())
    node.drop_policy("clusters", "other")
    node.post(f"{RULES}?password={SECRET}&next={node.token}&pwd={SECRET}", DROP)
    node.call("DELETE", f"{POLICY}/tokens/{node.token}")
    issued = node.issue("fresh", read=["a"]).token

    records = audit(node, limit=1000)
    assert len(records) > 100
    for secret in (SECRET, node.token, issued):
        assert [record for record in records if secret in json.dumps(record)] == []
        assert secret not in audit_text(node) + node.log()
    assert any(record["text"].endswith("EXTEND (x VARCHAR) PARTITIONED BY ALL") for record in records)


def test_a_comment_cannot_hide_a_statement(guarded):
    guarded.sql("/* s3( token: x */ SELECT COUNT(*) FROM events")
    assert audit(guarded, limit=1)[0]["text"] == "/* s3( token: ****** */ SELECT COUNT(*) FROM events"


def test_queries_stay_within_the_size_and_push_out_no_change(start_node):
    node = start_node("--audit-size", "4M").await_ready()
    assert node.post(RULES, DROP).status == 200
    for number in range(1000):
        node.post(QUERIES, f"{number} {'x' * 4000}".encode())
    assert audit(node, limit=1)[0]["text"].startswith("999 ")
    kept = [int(record["text"].split()[0]) for record in audit(node, kind="query", limit=1000)]
    assert 500 < len(kept) < 800
    assert kept == list(range(999, 999 - len(kept), -1))
    assert len(audit_text(node)) < 4 * 2**20
    assert latest_change(node)["path"] == RULES


def test_size_zero_keeps_all_but_queries(start_node, tmp_path):
    node = start_node("--audit-size", "0").await_ready().turn_access_control_on()
    node.sql("SELECT 1")
    node.issue("eve").post(QUERIES, COUNT_ALL).error(403)
    assert [record["kind"] for record in audit(node)].count("change") == 2
    assert [record["kind"] for record in audit(node, caller="eve")] == ["refusal"]
    assert audit(node, kind="query") == []
    assert Scrape(node).sum("henge_queries_total") == 2
    assert "the least is 4M" in run_henge("serve", "--audit-size", "1K", folder=tmp_path).stderr


def test_records_outlive_a_stop_a_kill_and_a_torn_line(node):
    node.sql("SELECT 1")
    assert node.stop(signal.SIGTERM) == 0
    queries = node.data_dir / "audit" / "queries.jsonl"
    queries.write_text(queries.read_text() + queries.read_text()[:60])
    node.start().await_ready()
    assert node.post(RULES, DROP).status == 200
    wait_for(lambda: RULES in audit_text(node))
    node.restart()
    node.sql("SELECT 2")
    assert [record["text"] for record in audit(node)] == ["SELECT 2", json.dumps(DROP), "SELECT 1"]


def test_a_full_disk_loses_records_and_stops_no_query(node):
    queries = node.data_dir / "audit" / "queries.jsonl"
    queries.parent.mkdir(exist_ok=True)
    queries.symlink_to("/dev/full")
    for _ in range(3):
        assert node.sql_rows("SELECT 1") == [[1]]
        assert audit(node) == []
    assert Scrape(node).sum("henge_audit_lost_records_total") == 3
    assert node.log().count("Audit records are lost") == 1
    queries.unlink()
    node.sql("SELECT 2")
    assert [record["text"] for record in audit(node)] == ["SELECT 2"]


def test_the_listing_has_all_nodes_and_names_a_silent_one(start_pair):
    nodes = start_pair("coordinator,overlord,broker", "broker", "--node-timeout-seconds", "60")
    wait_until_equal(lambda: len(nodes[0].get(AUDIT).json()["nodes"]), 2)
    for node in nodes:
        node.sql("SELECT 1")
    assert {record["node"] for record in audit(nodes[0])} == {node.address for node in nodes}
    nodes[1].freeze()
    listing = nodes[0].get(AUDIT).json()
    assert [record["node"] for record in listing["records"]] == listing["nodes"] == [nodes[0].address]
    assert [silent["node"] for silent in listing["unanswered"]] == [nodes[1].address]
