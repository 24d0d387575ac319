"""A token for one datasource gets nothing of another, through native queries, SQL, JDBC or tasks."""

import pytest
from client import QUERIES, SQL, SUPERVISORS, TASKS, Client
from events import COUNT, query_of
from jdbc import Connection, failure_in
from pushes import post_events, push_spec
from tenants import OURS, THEIRS, TIME, TRACES, Tenants, assert_no_trace, load_spec, reindex_spec, schema_of

SUBQUERY = {"type": "query", "query": query_of("scan", columns=["__time", "page"]) | {"dataSource": THEIRS}}
JOIN = {
    "type": "join",
    "left": OURS,
    "rightPrefix": "r.",
    "condition": 'page == "r.page"',
    "joinType": "LEFT",
}
UNNEST = {"type": "expression", "name": "part", "expression": "array(page)"}
SOURCES = {
    "table": {"type": "table", "name": THEIRS},
    "union": {"type": "union", "dataSources": [OURS, THEIRS]},
    "subquery": SUBQUERY,
    "join": JOIN | {"right": SUBQUERY},
    "unnest": {"type": "unnest", "base": THEIRS, "virtualColumn": UNNEST},
}
NATIVE = {
    "timeseries": {"granularity": "all", "aggregations": [COUNT]},
    "topN": {"dimension": "page", "metric": "rows", "threshold": 1, "aggregations": [COUNT]},
    "groupBy": {"granularity": "all", "dimensions": ["page"]},
    "scan": {},
    "search": {"query": {"type": "insensitive_contains", "value": "c"}},
    "timeBoundary": {},
    "segmentMetadata": {},
    "dataSourceMetadata": {},
}
STATEMENTS = [
    "SELECT * FROM {0}",
    "SELECT * FROM druid.druid.{0} LIMIT 0",
    "SELECT COUNT(*) FROM {0} WHERE FALSE",
    "SELECT o.page FROM ours o LEFT JOIN {0} t ON o.page = t.page",
    "SELECT page FROM ours WHERE page IN (SELECT page FROM {0})",
    "SELECT (SELECT MAX(page) FROM {0})",
    "SELECT page FROM ours UNION ALL SELECT page FROM {0}",
    "WITH ours AS (SELECT page FROM {0}) SELECT * FROM ours",
    "SELECT page FROM TABLE(APPEND('ours', '{0}'))",
    "EXPLAIN PLAN FOR SELECT * FROM {0}",
]
SYSTEM_TABLES = [
    "INFORMATION_SCHEMA.TABLES",
    "INFORMATION_SCHEMA.COLUMNS",
    "sys.segments",
    "sys.server_segments",
    "sys.tasks",
    "sys.supervisors",
]


@pytest.fixture(scope="module")
def tenants(start):
    return Tenants.fill(start())


@pytest.fixture(scope="module")
def us(tenants):
    return tenants.root.issue("us", read=[OURS], write=[OURS])


def refusal_of(datasource):
    return f"Token [us] has no read right on datasource [{datasource}]"


@pytest.mark.parametrize("query_type", NATIVE)
def test_no_native_query_type_reads_it_even_from_the_cache(tenants, us, query_type):
    caching = {"useResultLevelCache": True, "populateResultLevelCache": True}
    query = query_of(query_type, context=caching, **NATIVE[query_type])
    assert tenants.root.query(query | {"dataSource": THEIRS})
    assert us.post(QUERIES, query | {"dataSource": THEIRS}).error(403) == refusal_of(THEIRS)
    assert us.post(QUERIES, query | {"dataSource": "absent"}).error(403) == refusal_of("absent")
    assert us.post(QUERIES, query | {"dataSource": OURS}).status == 200


@pytest.mark.parametrize("source", SOURCES)
def test_no_kind_of_native_source_reads_it(tenants, us, source):
    query = query_of("scan") | {"dataSource": SOURCES[source]}
    assert tenants.root.query(query)
    assert us.post(QUERIES, query).error(403) == refusal_of(THEIRS)


@pytest.mark.parametrize("statement", STATEMENTS)
def test_no_statement_reads_it_or_tells_whether_it_exists(tenants, us, statement):
    assert tenants.root.post_sql(statement.format(THEIRS)).status == 200
    connection = Connection(us).open()
    for name in (THEIRS, "absent"):
        text = statement.format(name)
        assert us.post_sql(text).error(403) == refusal_of(name)
        for kind in ("prepare", "prepareAndExecute"):
            failure = connection.refusal(kind, statementId=1, sql=text)
            assert (failure["errorMessage"], failure["sqlState"]) == (refusal_of(name), "42501")


@pytest.mark.parametrize("table", SYSTEM_TABLES)
def test_system_tables_leave_it_out(tenants, us, table):
    assert TRACES.search(tenants.root.post_sql(f"SELECT * FROM {table}").body)
    reply = us.post_sql(f"SELECT * FROM {table}")
    assert_no_trace(reply)
    assert (OURS.encode() in reply.body) == (table != "sys.server_segments")


def test_servers_are_shown_only_with_the_privilege(tenants, us):
    assert us.sql("SELECT * FROM sys.servers") == []
    assert tenants.root.issue("watcher", privileges=["monitor"]).sql("SELECT * FROM sys.servers")


def test_no_error_suggests_it(tenants):
    near = tenants.root.issue("near", read=["payrol"])
    assert THEIRS in tenants.root.post_sql("SELECT * FROM payrol").error(400)
    assert_no_trace(near.post_sql("SELECT * FROM payrol"))


def test_jdbc_metadata_leaves_it_out(us):
    for kind in ("getTables", "getColumns"):
        reply = Connection(us).open().send(kind)
        assert OURS.encode() in reply.body
        assert_no_trace(reply)


def test_a_jdbc_connection_is_its_openers_alone(tenants, us):
    theirs = Connection(tenants.root, "theirs").open()
    statement, _ = theirs.run(f"SELECT * FROM {THEIRS}")
    for kind in ("fetch", "openConnection", "closeConnection"):
        failure = Connection(us, "theirs").refusal(kind, statementId=statement, offset=0)
        assert "another token" in failure["errorMessage"]
        assert Connection(Client(us.address), "theirs").send(kind, statementId=statement).status == 401


def test_a_token_that_came_as_a_property_is_checked_at_each_request(tenants):
    nobody = Client(tenants.root.address)
    wrong = Connection(nobody, "wrong").send("openConnection", info={"password": "guess"})
    assert failure_in(wrong)["sqlState"] == "28000"
    token = tenants.root.issue("driver", read=[OURS]).token
    connection = Connection(nobody, "driver").open(user="any", password=token)
    assert connection.run("SELECT DISTINCT page FROM ours")[1]["rows"] == [["home"]]
    tenants.root.drop_policy("tokens", "driver")
    assert "revoked" in connection.refusal("createStatement")["errorMessage"]


def test_a_query_is_cancelled_only_by_its_caller_or_an_admin(tenants, us):
    other = tenants.root.issue("other", read=[OURS])
    numbers = f"UNNEST(ARRAY{list(range(300))})"
    long_answer = f"SELECT * FROM ours, {numbers} a(x), {numbers} b(y), {numbers} c(z)"
    for canceller in (us, tenants.root):
        Connection(us, "long").open(sqlQueryId="long").start(long_answer)
        assert other.call("DELETE", f"{SQL}/long").status == 404
        assert canceller.call("DELETE", f"{SQL}/long").status == 202


def test_no_task_copies_it(us):
    assert us.post(TASKS, reindex_spec(THEIRS, OURS)).error(403) == refusal_of(THEIRS)
    insert = f"INSERT INTO {OURS} SELECT __time, page FROM {THEIRS} PARTITIONED BY DAY"
    for text in (insert, f"EXPLAIN PLAN FOR {insert}"):
        refusal = us.post(f"{SQL}/task", {"query": text})
        assert refusal.status == 403 and refusal_of(THEIRS).encode() in refusal.body
    us.load(reindex_spec(OURS, OURS))


def test_the_spec_that_a_statement_became_is_checked_when_it_is_posted_as_a_task(tenants, us):
    text = f"INSERT INTO copy SELECT __time, page FROM {THEIRS} PARTITIONED BY DAY"
    task = tenants.root.call("POST", f"{SQL}/task", {"query": text, "context": {"sqlQueryId": "copying"}})
    assert task.status == 202
    spec = tenants.root.get(f"{TASKS}/query-copying").json()["payload"]
    forged = spec | {"id": "forged", "query": text.replace("copy", OURS)}
    assert us.post(TASKS, forged).error(403) == refusal_of(THEIRS)


def test_a_task_is_hidden_from_those_who_cannot_read_its_source(tenants):
    reader = tenants.root.issue("derived", read=["derived"])
    task = tenants.root.load(reindex_spec(THEIRS, "derived"))
    for part in ("", "/status", "/log", "/reports"):
        assert reader.get(f"{TASKS}/{task}{part}").status == 403
    assert reader.get(f"{TASKS}s").json() == reader.sql("SELECT * FROM sys.tasks") == []


def test_a_writer_sees_only_their_own_tasks(tenants):
    writer = tenants.root.issue("writer", write=[OURS])
    task = writer.load(load_spec(OURS, append=True))
    assert writer.task_report(task)["rowStats"]["buildSegments"]["processed"] == 1
    assert [listed["id"] for listed in writer.get(f"{TASKS}s").json()] == [task]
    assert writer.get(f"{TASKS}/{tenants.our_task}").status == 403


def test_a_supervisor_cannot_take_the_place_of_theirs(us):
    spec = push_spec(OURS, schema=schema_of(OURS))
    assert f"supervisor [{THEIRS}]" in us.post(SUPERVISORS, spec | {"id": THEIRS}).error(403)
    assert us.post(SUPERVISORS, push_spec(THEIRS) | {"id": OURS}).status == 403
    assert us.supervise(spec) == OURS


def test_a_push_to_several_datasources_stores_nothing_unless_all_are_allowed(us):
    rows = [{"dataSource": name, "time": TIME, "page": "pushed"} for name in (OURS, THEIRS)]
    assert post_events(us, rows, None).status == 403
    assert post_events(us, rows[:1], None).status == 200
    assert us.sql_rows("SELECT COUNT(*) FROM ours WHERE page = 'pushed'") == [[1]]


def test_a_supervisor_cannot_take_an_id_that_others_will_need(us):
    spec = push_spec(OURS, schema=schema_of(OURS))
    us.post(f"{SUPERVISORS}/{OURS}/terminate").json()
    for taken in ("upcoming", "upcoming-feed", "oursafe"):
        assert "cannot take the id" in us.post(SUPERVISORS, spec | {"id": taken}).error(403)
    assert us.supervise(spec | {"id": "ours-second"}) == "ours-second"
    assert us.get(f"{SUPERVISORS}/ours-second/status").status == 200


def test_a_secret_cannot_be_moved_to_where_it_is_not_masked(tenants, us):
    spec = push_spec(OURS, schema=schema_of(OURS), **{"basic.auth.user.info": "classified"})
    tenants.root.supervise(spec | {"id": "ours-second"})
    shown = us.get(f"{SUPERVISORS}/ours-second").json()
    moved = shown | {"tuningConfig.basic.auth.user": {"info": "******"}}
    assert "is masked" in us.post(SUPERVISORS, moved).error(400)
    assert us.post(SUPERVISORS, shown).status == 200


def test_one_token_cannot_hold_every_jdbc_connection(start_node):
    node = start_node("--max-jdbc-connections", "4").await_ready().turn_access_control_on()
    greedy, other = node.issue("greedy"), node.issue("other")
    for number in range(4):
        Connection(greedy, f"greedy{number}").open().create()
    for number in range(2):
        Connection(other, f"other{number}").open().create()
    for client in (greedy, other):
        assert "Too many" in Connection(client, "more").refusal("openConnection")["errorMessage"]
