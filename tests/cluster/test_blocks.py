"""Rules that refuse queries, however they are written."""

import json

import pytest
from client import POLICY, QUERIES, SQL
from events import COUNT_ALL, SCAN_IDS, query_of
from rules import Jdbc, count_of, drop_rules, load_events

FIRST_DAY = "__time >= '2024-01-01' AND __time < '2024-01-02'"
SECOND_DAY = "__time >= '2024-01-02' AND __time < '2024-01-03'"
BLOCKED = "blocked by rule [rule]"


@pytest.fixture(scope="module")
def loaded(start):
    return load_events(start(), "events", "other").turn_access_control_on()


@pytest.fixture
def root(loaded):
    yield loaded
    drop_rules(loaded)


def post_task(client, text):
    return client.post(f"{SQL}/task", {"query": text})


def test_a_datasource_is_blocked_wherever_a_query_reads_it(root):
    root.query(COUNT_ALL)
    assert root.post(QUERIES, COUNT_ALL).headers["X-Henge-Cache"] == "hit"
    root.set_policy("blocks", "rule", {"dataSources": ["ev*"], "message": "Ask the data team"})
    inner = {"type": "query", "query": SCAN_IDS}
    join = {"type": "join", "left": "other", "right": inner, "rightPrefix": "r.", "joinType": "INNER"}
    union = {"type": "union", "dataSources": ["other", "events"]}
    for source in ("events", inner, union, join | {"condition": 'id == "r.id"'}):
        refusal = root.post(QUERIES, COUNT_ALL | {"dataSource": source})
        assert refusal.error(403) == f"The query is {BLOCKED}: Ask the data team"
    for text in (
        count_of("druid.events"),
        count_of("TABLE(APPEND('other', 'events'))"),
        count_of("other WHERE id IN (SELECT id FROM events)"),
        "WITH other AS (SELECT id FROM events) SELECT id FROM other",
        "SELECT id FROM other UNION ALL SELECT id FROM events",
        f"EXPLAIN PLAN FOR {count_of('events')}",
    ):
        assert BLOCKED in root.post_sql(text).error(403)
    with Jdbc(root) as jdbc:
        assert jdbc.failure(count_of("events")) == ("42501", f"The query is {BLOCKED}: Ask the data team")
    assert root.sql_rows(f"WITH events AS (SELECT id FROM other) {count_of('events')}") == [[1000]]
    root.drop_policy("blocks", "rule")
    assert root.sql_rows(count_of("events")) == [[1000]]


def test_callers_are_blocked_or_exempt(root):
    ann, art, bob = (root.issue(name, read=["*"]) for name in ("ann", "art", "bob"))
    root.set_policy("blocks", "rule", {"callers": ["a*"], "exemptCallers": ["art"]})
    assert [client.post_sql("SELECT 1").status for client in (ann, art, bob)] == [403, 200, 200]


def test_every_type_of_query_can_be_blocked_alone(root):
    native_types = root.post(QUERIES, query_of("none")).error(400).split("use one of: ")[1].split(", ")
    fields = {"granularity": "all", "dimension": "page", "threshold": 1, "metric": {"type": "dimension"}}
    with Jdbc(root) as jdbc:
        for blocked in (*native_types, "sql", "jdbc"):
            root.set_policy("blocks", "rule", {"queryTypes": [blocked.upper()]})
            replies = {name: root.post(QUERIES, query_of(name.lower(), **fields)) for name in native_types}
            replies |= {"sql": root.post_sql("SELECT 1"), "jdbc": jdbc.run("SELECT 1")}
            assert [name for name, reply in replies.items() if reply.status != 200] == [blocked]
            assert BLOCKED.encode() in replies[blocked].body


def test_a_pattern_is_searched_in_the_text(root):
    root.set_policy("blocks", "rule", {"text": r'(?i)select\s+\*|"compactedList"', "dataSources": ["events"]})
    assert BLOCKED in root.post_sql("select\n* FROM events").error(403)
    assert BLOCKED in root.post(QUERIES, SCAN_IDS).error(403)
    assert root.sql("SELECT * FROM other LIMIT 1")
    assert root.sql("SELECT id FROM events LIMIT 1")


def test_a_span_is_judged_by_what_the_plan_reads(root):
    root.set_policy("blocks", "rule", {"dataSources": ["events"], "longerThan": "P1D"})
    assert root.sql_rows(count_of(f"events WHERE {FIRST_DAY}")) == [[500]]
    assert root.sql_rows(count_of(f"other WHERE id IN (SELECT id FROM events WHERE {FIRST_DAY})")) == [[500]]
    assert root.query(COUNT_ALL | {"intervals": ["2024-01-02/P1D"]})[0]["result"] == {"rows": 500}
    assert root.sql(f"EXPLAIN PLAN FOR {count_of('events')}")
    assert root.sql_rows(count_of("events WHERE __time >= CURRENT_TIMESTAMP - INTERVAL '23' HOUR")) == [[0]]
    for text in (
        count_of("events"),
        count_of("events WHERE __time >= CURRENT_TIMESTAMP - INTERVAL '25' HOUR"),
        count_of("events WHERE __time >= '2024-01-02'"),
        count_of(f"events WHERE {FIRST_DAY} OR id = 1"),
        count_of(f"events WHERE {FIRST_DAY} AND id IN (SELECT id FROM events)"),
        f"SELECT id FROM events WHERE {FIRST_DAY} UNION ALL SELECT id FROM events WHERE {SECOND_DAY}",
    ):
        assert "it reads more than P1D of [events]" in root.post_sql(text).error(403)
    assert BLOCKED in root.post(QUERIES, COUNT_ALL).error(403)

    root.set_policy("blocks", "rule", {"touching": ["1000/2024-01-02"]})
    assert root.sql_rows(count_of("events WHERE __time >= '2024-01-02'")) == [[500]]
    assert "it reads [other] within" in root.post_sql(count_of(f"other WHERE {FIRST_DAY}")).error(403)


def test_a_block_is_not_evaded_by_copying_the_rows(root):
    root.set_policy("blocks", "rule", {"dataSources": ["events", "copy"], "longerThan": "P1D"})
    for verb in ("INSERT INTO copy", "REPLACE INTO copy OVERWRITE ALL"):
        refusal = post_task(root, f"{verb} SELECT * FROM events PARTITIONED BY DAY")
        assert refusal.status == 403
        assert BLOCKED in json.loads(refusal.body)["error"]["errorMessage"]
    accepted = post_task(root, f"INSERT INTO copy SELECT * FROM events WHERE {FIRST_DAY} PARTITIONED BY DAY")
    assert accepted.status == 202, accepted.body
    assert root.await_task(json.loads(accepted.body)["taskId"])["status"] == "SUCCESS"


def test_rules_hold_without_access_control_and_after_a_restart(node):
    assert "needs a condition" in node.call("PUT", f"{POLICY}/blocks/rule", {"message": "no"}).error(400)
    node.set_policy("blocks", "rule", {"callers": ["(anonymous)"]})
    node.restart()
    assert BLOCKED in node.post_sql("SELECT 1").error(403)
