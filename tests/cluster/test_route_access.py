"""Walks the node's own route table. What may be open, and to whom, is written here and not taken from it."""

import pytest
from client import Client
from events import query_of
from pushes import push_spec
from tenants import OURS, THEIRS, TIME, Tenants, assert_no_trace, load_spec, reindex_spec

OPEN = {
    "GET /",
    "GET /console/*",
    "GET /unified-console.html",
    "GET /status/health",
    "GET /status/selfDiscovered/status",
    "GET /druid/broker/v1/readiness",
    "GET /druid/broker/v1/loadstatus",
    "GET /druid/historical/v1/readiness",
    "GET /druid/historical/v1/loadstatus",
    "GET /druid/coordinator/v1/isLeader",
    "GET /druid/indexer/v1/isLeader",
    "GET /henge/v1/serving",
}
# Any token gets an answer, which has nothing of a datasource that it cannot read.
FOR_ANY_TOKEN = {
    "GET /status",
    "GET /henge/v1/whoami",
    "GET /henge/v1/routes",
    "GET /druid/v2/datasources",
    "GET /druid/coordinator/v1/datasources",
    "GET /druid/coordinator/v1/metadata/datasources",
    "GET /druid/coordinator/v1/metadata/segments",
    "GET /druid/indexer/v1/tasks",
    "GET /druid/indexer/v1/waitingTasks",
    "GET /druid/indexer/v1/pendingTasks",
    "GET /druid/indexer/v1/runningTasks",
    "GET /druid/indexer/v1/completeTasks",
    "POST /druid/indexer/v1/taskStatus",
    "GET /druid/indexer/v1/supervisor",
    "GET /druid/indexer/v1/supervisor/history",
    "GET /druid/v1/lookups/introspect/*",
    "GET /druid/v1/lookups/introspect/*/keys",
    "GET /druid/v1/lookups/introspect/*/values",
    "DELETE /druid/v2/*",
    "DELETE /druid/v2/sql/*",
    "POST /druid/v2/sql/avatica",
    "POST /druid/v2/sql/avatica-protobuf",
    "POST /druid/v2/sql/statements",
}
READING_POSTS = {
    "POST /druid/v2",
    "POST /druid/v2/sql",
    "POST /druid/coordinator/v1/metadata/datasources/*/segments",
}
UPLOAD = "POST /henge/v1/load"
# For the routes that learn from the body which datasource is meant.
BODIES = {
    "POST /druid/v2": query_of("scan") | {"dataSource": THEIRS},
    "POST /druid/v2/sql": {"query": f"SELECT * FROM {THEIRS}"},
    "POST /druid/v2/sql/task": {"query": f"INSERT INTO {THEIRS} SELECT * FROM {OURS} PARTITIONED BY DAY"},
    "POST /druid/indexer/v1/task": load_spec(THEIRS),
    "POST /druid/indexer/v1/taskStatus": ["their-task"],
    "POST /druid/indexer/v1/supervisor": push_spec(THEIRS),
    "POST /druid/indexer/v1/sampler": reindex_spec(THEIRS, OURS),
    "POST /druid/coordinator/v1/config/compaction": {"dataSource": THEIRS},
    "POST /henge/v1/propose": {"inputSource": {"type": "local", "files": ["/nowhere/rows.json"]}},
    "POST /v1/post": [{"dataSource": THEIRS, "time": TIME}],
}


@pytest.fixture(scope="module")
def tenants(start):
    return Tenants.fill(start())


@pytest.fixture(scope="module")
def routes(tenants):
    listed = {f"{route['method']} {route['path']}" for route in tenants.root.get("/henge/v1/routes").json()}
    assert listed >= OPEN | FOR_ANY_TOKEN | READING_POSTS | BODIES.keys()
    return sorted(listed)


def call_on_theirs(client, route, tenants, query=""):
    method, path = route.split()
    subject = tenants.their_task if "/task/" in path or "/tasks/" in path else THEIRS
    if route in OPEN | FOR_ANY_TOKEN:
        subject = "absent"
    path = path.replace("*", subject, 1).replace("*", tenants.their_segment) + query
    if route == UPLOAD:
        return client.upload(load_spec(THEIRS), b"{}")
    return client.call(method, path, None if method == "GET" else BODIES.get(route, {}))


def served(client, routes, tenants, refusal):
    """The routes that answer otherwise than with this refusal."""
    return {route for route in routes if call_on_theirs(client, route, tenants).status != refusal}


@pytest.mark.parametrize("token", [None, "henge_unknown"])
def test_without_a_valid_token_only_health_checks_and_the_console_answer(tenants, routes, token):
    assert served(Client(tenants.root.address, token), routes, tenants, 401) == OPEN


@pytest.mark.parametrize("rights", [{}, {"read": [OURS]}, {"write": [OURS]}, {"admin": [OURS, "pay", "x*"]}])
def test_a_token_for_another_datasource_is_refused_or_shown_nothing(tenants, routes, rights):
    stranger = tenants.root.issue("-".join(["stranger", *rights]), **rights)
    assert served(stranger, routes, tenants, 403) == OPEN | FOR_ANY_TOKEN
    for route in OPEN | FOR_ANY_TOKEN:
        for query in ("", "?full", "?simple", "?system", "?state=true", "?includeUnused"):
            assert_no_trace(call_on_theirs(stranger, route, tenants, query))


def test_the_same_listings_do_show_an_admin_the_datasource(tenants):
    shown = {
        route
        for route in FOR_ANY_TOKEN
        if THEIRS.encode() in call_on_theirs(tenants.root, route, tenants).body
    }
    assert len(shown) >= 8


def test_reading_everything_and_monitoring_changes_nothing(tenants, routes):
    reader = tenants.root.issue("reader", read=["*"], privileges=["monitor", "sources", "javascript"])
    changes = [route for route in routes if not route.startswith("GET")]
    assert served(reader, changes, tenants, 403) <= FOR_ANY_TOKEN | READING_POSTS


def test_writing_everything_reads_nothing(tenants, routes):
    writer = tenants.root.issue("writer", write=["*"])
    reads = [route for route in routes if route.startswith("GET") or route in READING_POSTS]
    assert served(writer, reads, tenants, 403) <= OPEN | FOR_ANY_TOKEN


def test_writing_is_not_administering(tenants, routes):
    writer = tenants.root.issue("both", read=["*"], write=["*"])
    ingesting = (
        "/task",
        "/supervisor/*",
        "/supervisors/*",
        "/v1/post",
        "/load",
        "/sampler",
        "/shutdownAllTasks",
    )
    others = [
        route
        for route in routes
        if not route.startswith("GET")
        and route != "POST /druid/indexer/v1/supervisor"
        and not any(part in route.replace("/taskslots", "") for part in ingesting)
    ]
    assert served(writer, others, tenants, 403) <= FOR_ANY_TOKEN | READING_POSTS
    kill = {"type": "kill", "dataSource": THEIRS, "interval": "2024/2025"}
    assert "no admin right" in writer.post("/druid/indexer/v1/task", kill).error(403)


def test_monitoring_shows_names_and_sizes_but_no_values_or_policy(tenants, routes):
    watcher = tenants.root.issue("watcher", privileges=["monitor"])
    assert watcher.get("/druid/coordinator/v1/loadstatus").json().keys() == {OURS, THEIRS}
    for route in served(watcher, routes, tenants, 403):
        assert route.startswith("GET") or route in FOR_ANY_TOKEN
        assert "policy" not in route and "audit" not in route
        assert b"classified" not in call_on_theirs(watcher, route, tenants, "?full").body


def test_the_admin_of_a_datasource_runs_it(tenants):
    admin = tenants.root.issue("team", admin=[OURS, "_*"])
    rules = [{"type": "loadForever"}]
    assert admin.post(f"/druid/coordinator/v1/rules/{OURS}", rules).status == 200
    assert admin.get(f"/druid/coordinator/v1/rules/{OURS}/history").json()[0]["auditInfo"]["author"] == "team"
    assert "default rules" in admin.post("/druid/coordinator/v1/rules/_default", rules).error(403)
    assert admin.post("/druid/coordinator/v1/config/compaction", {"dataSource": OURS}).status == 200
    assert admin.get(f"/druid/indexer/v1/task/{tenants.our_task}/log").status == 200
    assert admin.get("/druid/indexer/v1/supervisor").json() == [OURS]
    assert admin.get("/druid/coordinator/v1/datasources").json() == [OURS]
    theirs_by_our_path = f"/druid/coordinator/v1/metadata/datasources/{OURS}/segments/{tenants.their_segment}"
    assert admin.get(theirs_by_our_path).status == 404
    unused = admin.post(
        f"/druid/coordinator/v1/datasources/{OURS}/markUnused", {"segmentIds": [tenants.their_segment]}
    )
    assert unused.json()["numChangedSegments"] == 0
