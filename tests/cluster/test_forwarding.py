"""Routes to another cluster. Both have access control, and only the far one has the data."""

import http.client
import json
import signal

import pytest
from client import POLICY, QUERIES, SQL, Client
from edge import ADMIN_TOKEN, EdgeNode, WebAuthority
from events import COUNT_ALL
from processes import ReservedPort
from rules import (
    ANSWERED_BY,
    ENDLESS_ROWS,
    ENDLESS_SUM,
    TOO_MANY,
    Jdbc,
    Pending,
    await_running,
    count_of,
    drop_rules,
    load_events,
)
from waiting import wait_for, wait_until_equal

MIB = 2**20


def link(node, name, address, token, datasources=("event*",)):
    node.set_policy("clusters", name, {"url": f"http://{address}", "token": token})
    node.set_policy("routes", name, {"dataSources": datasources, "cluster": name})


@pytest.fixture(scope="module")
def far(start):
    return load_events(start(), "events", "events_secret").turn_access_control_on()


@pytest.fixture(scope="module")
def link_token(far):
    return far.issue("link", read=["*"]).token


@pytest.fixture(scope="module")
def near_nodes(start, keep, tmp_path_factory):
    address = keep(ReservedPort()).address
    shared = ("--deep-storage", tmp_path_factory.mktemp("deep-storage"))
    main = load_events(start("--listen", address, *shared), "local")
    second = start("--roles", "broker", "--join", address, *shared)
    second.token = main.turn_access_control_on().token
    return main, second


@pytest.fixture
def near(near_nodes, far, link_token):
    link(near_nodes[0], "west", far.address, link_token)
    yield near_nodes[0]
    drop_rules(near_nodes[0])
    drop_rules(far)
    await_running(far, 0)


@pytest.fixture(scope="module")
def ann(near_nodes):
    return near_nodes[0].issue("ann", read=["events", "events_secre"])


def test_native_queries_and_sql_get_the_far_clusters_answer(near, far, ann):
    far.query(COUNT_ALL)
    reply = ann.post(QUERIES, COUNT_ALL | {"context": {"queryId": "mine"}})
    assert reply.json() == far.query(COUNT_ALL)
    assert reply.headers[ANSWERED_BY] == "cluster=west"
    assert reply.headers["X-Henge-Cache"] == "hit"
    assert reply.headers.get_all("X-Druid-Query-Id") == ["mine"]
    text = "WITH few AS (SELECT * FROM events WHERE id < ?) SELECT __time, page FROM few ORDER BY id"
    fields = {"parameters": [{"type": "BIGINT", "value": 3}], "context": {"sqlTimeZone": "Asia/Tokyo"}}
    for shape in ("object", "array", "objectLines", "arrayLines", "csv"):
        ours, theirs = (
            client.post_sql(text, resultFormat=shape, header=True, sqlTypesHeader=True, **fields)
            for client in (ann, far)
        )
        assert (ours.status, ours.body) == (200, theirs.body)
        for header in ("Content-Type", "X-Druid-SQL-Header-Included"):
            assert ours.headers[header] == theirs.headers[header]
    long_answer = "SELECT a.id, b.page FROM events a, events b WHERE b.id < 100 ORDER BY 1, 2"
    assert ann.post_sql(long_answer).body == far.post_sql(long_answer).body
    assert ann.call("POST", SQL, count_of("events").encode(), {"Content-Type": "text/plain"}).json() == [
        {"n": 1000}
    ]


def test_a_caller_gets_nothing_more_than_their_rights_here(near, ann):
    for text in (
        count_of("events_secret"),
        count_of("events WHERE id IN (SELECT id FROM druid.druid.events_secret)"),
        count_of("TABLE(APPEND('events', 'events_secret'))"),
        "WITH events_secret AS (SELECT * FROM events_secret) SELECT 1 FROM events, events_secret",
        "SELECT 1 FROM (WITH events_secret AS (SELECT 1) SELECT * FROM events), events_secret",
        "WITH events_secret AS (SELECT 1) SELECT 1 FROM events, druid.events_secret",
        "WITH events_secret AS (SELECT 1) SELECT 1 FROM events, TABLE(APPEND('events_secret'))",
    ):
        assert "no read right on datasource [events_secret]" in ann.post_sql(text).error(403)
    assert ann.post(QUERIES, COUNT_ALL | {"dataSource": "events_secret"}).error(403)
    for table in ("sys.segments", "INFORMATION_SCHEMA.TABLES", "druid.sys.segments", "lookup.names"):
        assert f"this one reads [{table}]" in ann.post_sql(f"SELECT * FROM events, {table}").error(400)
    missing = ann.post_sql(count_of("events_secre")).error(400)
    assert missing == "Cluster [west] answered: Object 'events_secre' not found (line [1], column [27])"
    assert "did you mean 'page'?" in ann.post_sql("SELECT pgae FROM events").error(400)


def test_what_cannot_be_forwarded_is_refused_by_name(near):
    assert "[local], which is in this cluster" in near.post_sql(count_of("events, local")).error(400)
    union = {"type": "union", "dataSources": ["events", "local"]}
    assert "routed to cluster [west]" in near.post(QUERIES, COUNT_ALL | {"dataSource": union}).error(400)
    names = {"type": "lookup", "lookup": "names"}
    join = {"type": "join", "left": "events", "right": names, "rightPrefix": "r.", "joinType": "INNER"}
    join["condition"] = 'page == "r.k"'
    assert "reads a lookup" in near.post(QUERIES, COUNT_ALL | {"dataSource": join}).error(400)
    with Jdbc(near) as jdbc:
        assert "cluster [west], and JDBC is not forwarded" in jdbc.failure(count_of("events"))[1]
    refusal = near.post(f"{SQL}/task", {"query": "INSERT INTO copy SELECT * FROM events PARTITIONED BY DAY"})
    assert "INSERT and REPLACE are not forwarded" in json.loads(refusal.body)["error"]["errorMessage"]
    assert "routes/west" in near.call("DELETE", f"{POLICY}/clusters/west").error(400)


def test_blocks_and_limits_of_both_clusters_apply(near, far, ann):
    near.set_policy("blocks", "span", {"longerThan": "P1D"})
    assert "more than P1D" in ann.post(QUERIES, COUNT_ALL).error(403)
    assert ann.query(COUNT_ALL | {"intervals": ["2024-01-01/P1D"]})[0]["result"] == {"rows": 500}
    assert "cannot tell which times of [events]" in ann.post_sql(count_of("events")).error(403)
    near.drop_policy("blocks", "span")

    far.set_policy("blocks", "theirs", {"text": "MAX", "callers": ["link"]})
    assert "[west] answered: The query is blocked" in ann.post_sql("SELECT MAX(id) FROM events").error(403)
    for node, name in ((far, "theirs"), (near, "ours")):
        node.set_policy("limits", name, {"per": "caller", "rate": 1, "period": "PT1H"})
        ann.post(QUERIES, COUNT_ALL)
        for refusal in (ann.post(QUERIES, COUNT_ALL), ann.post_sql(count_of("events"))):
            assert f"limit [{name}]" in refusal.error(*TOO_MANY)
            (wait,) = refusal.headers.get_all("Retry-After")
            assert int(wait) > 3000


@pytest.mark.parametrize("text", [ENDLESS_SUM, ENDLESS_ROWS], ids=["at work", "unread"])
@pytest.mark.parametrize("ending", ["hang-up", "delete"])
def test_an_ended_query_ends_there_too(near, near_nodes, far, ann, text, ending):
    near.set_policy("limits", "one", {"per": "caller", "concurrent": 1})
    with Pending(ann, text, sqlQueryId="mine") as pending:
        await_running(far, 1)
        assert ann.post_sql("SELECT 1").error(*TOO_MANY)
        if ending == "hang-up":
            pending.close()
        else:
            assert Client(near_nodes[1].address, ann.token).call("DELETE", f"{SQL}/mine").status == 202
        await_running(far, 0)
        wait_until_equal(lambda: ann.post_sql("SELECT 1").status, 200)
        if (ending, text) == ("delete", ENDLESS_SUM):
            assert pending.reply().error(500, "Query cancelled")


def test_only_its_caller_or_an_admin_cancels_a_query(near, far, ann):
    with Pending(near, ENDLESS_SUM, sqlQueryId="ours"), Pending(ann, ENDLESS_SUM, sqlQueryId="ours"):
        await_running(far, 2)
        assert [ann.call("DELETE", f"{SQL}/ours").status for _ in range(2)] == [202, 404]
        await_running(far, 1)


@pytest.mark.measures_memory
def test_a_slow_client_holds_the_far_query_back_and_sees_it_break_off(near, far, ann):
    before = near.heap_bytes()
    with Pending(ann, ENDLESS_ROWS, sqlQueryId="slow") as pending:
        response = pending.begin()
        assert len(response.read(20 * MIB)) == 20 * MIB
        wait_for(lambda: all(far.role_total("broker", "queriesAtWork") == 0 for _ in range(20)))
        assert near.heap_bytes() < before + 50 * MIB
        far.cancel("slow")
        with pytest.raises(http.client.IncompleteRead):
            response.read()


def test_a_fault_on_the_way_names_the_cluster_and_is_not_the_callers(near, far, ann, link_token, closed_port):
    link(near, "west", far.address, "revoked-secret")
    refusal = ann.post_sql(count_of("events"))
    assert "Cluster [west] does not take the token" in refusal.error(502)
    assert "WWW-Authenticate" not in refusal.headers
    link(near, "west", f"{far.address}/elsewhere", link_token)
    assert "check its url" in ann.post(QUERIES, COUNT_ALL).error(502)
    link(near, "west", closed_port.address, link_token)
    assert "No answer from cluster [west]" in ann.post(QUERIES, COUNT_ALL).error(503)
    assert link_token not in near.log()


def test_a_cluster_with_https_is_trusted_by_its_authority(near, ann, tmp_path, closing):
    authority, stranger = (WebAuthority(tmp_path / name) for name in ("authority", "stranger"))
    secure = closing(EdgeNode(tmp_path / "secure", authority=authority, token=ADMIN_TOKEN)).start()
    load_events(secure.await_ready(), "events")
    entry = {"url": secure.url, "token": ADMIN_TOKEN}
    near.set_policy("clusters", "west", entry | {"authority": authority.certificate.read_text()})
    assert ann.sql_rows(count_of("events")) == [[1000]]
    for untrusting in (entry, entry | {"authority": stranger.certificate.read_text()}):
        near.set_policy("clusters", "west", untrusting)
        assert "[west]: SSL certificate" in ann.post_sql(count_of("events")).error(503)


def test_a_loop_is_found(near, far, ann):
    link(far, "east", near.address, ann.token)
    for reply in (ann.post(QUERIES, COUNT_ALL), ann.post_sql(count_of("events"))):
        assert "[west] answered: Cluster [east] answered: The routes form a loop" in reply.error(409)


def test_a_frozen_cluster_holds_up_neither_local_queries_nor_a_stop(start_node, far, link_token, closing):
    node = start_node().await_ready()
    link(node, "west", far.address, link_token)
    far.freeze()
    try:
        assert node.post_sql(count_of("events"), context={"timeout": 100}).error(504, "Query timeout")
        for _ in range(127):
            closing(Pending(node, count_of("events")))

        def add_one_and_probe():
            """A probe holds a place for a moment, for which one of the others may have been refused."""
            closing(Pending(node, count_of("events")))
            return node.post_sql(count_of("events"), context={"timeout": 1})

        refusal = wait_for(add_one_and_probe, lambda reply: reply.status == 429)
        assert "forwards 128 at once to cluster [west]" in refusal.error(*TOO_MANY)
        assert node.sql_rows("SELECT 1") == [[1]]
        assert node.stop(signal.SIGTERM) == 0
    finally:
        far.process.send_signal(signal.SIGCONT)
