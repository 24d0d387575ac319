"""Limits on concurrency and rate. Endless queries and long periods make the order of events certain."""

import json

import pytest
from client import QUERIES, SQL
from events import COUNT_ALL
from rules import (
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
from waiting import wait_until_equal

ONE_EACH = {"per": "caller", "concurrent": 1}


@pytest.fixture(scope="module")
def loaded(start):
    return load_events(start("--jdbc-unread-seconds", "1"), "events", "other").turn_access_control_on()


@pytest.fixture
def root(loaded):
    yield loaded
    drop_rules(loaded)
    await_running(loaded, 0)


def await_place(client):
    wait_until_equal(lambda: client.post_sql("SELECT 1").status, 200)


def test_each_caller_has_a_place_or_all_share_one(root):
    ann, bob = root.issue("ann", read=["*"]), root.issue("bob", read=["*"])
    root.set_policy("limits", "each", ONE_EACH)
    root.set_policy("limits", "all", {"per": "dataSource", "concurrent": 1, "exemptCallers": ["root"]})
    with Pending(ann, ENDLESS_SUM):
        await_running(root, 1)
        refusal = ann.post_sql(count_of("other"))
        assert "limit [each] allows 1 at once for caller [ann]" in refusal.error(*TOO_MANY)
        assert refusal.headers["Retry-After"] == "1"
        refusal = bob.post(QUERIES, COUNT_ALL)
        assert "limit [all] allows 1 at once on datasource [events]" in refusal.error(*TOO_MANY)
        assert refusal.headers["Retry-After"] == "1"
        with Jdbc(bob) as jdbc:
            state, message = jdbc.failure(count_of("events"))
            assert (state, "limit [all]" in message) == ("53000", True)
        assert bob.sql_rows(count_of("other")) == root.sql_rows(count_of("events")) == [[1000]]


def test_a_rate_counts_only_the_queries_that_are_let_in(root):
    root.set_policy("limits", "daily", {"per": "caller", "rate": 24, "period": "P1D", "burst": 3})
    root.set_policy("limits", "single", {"per": "limit", "dataSources": ["events"], "concurrent": 1})
    root.set_policy("blocks", "scans", {"text": "blocked"})
    root.set_policy("routes", "lost", {"dataSources": ["lost"], "pool": "empty"})
    with Pending(root, ENDLESS_SUM):
        await_running(root, 1)
        for _ in range(3):
            assert "limit [single]" in root.post_sql(count_of("events")).error(*TOO_MANY)
            assert root.post_sql("SELECT 'blocked'").status == 403
            assert root.post(QUERIES, COUNT_ALL | {"dataSource": "lost"}).status == 503
    assert [root.post_sql("SELECT 1").status for _ in range(3)] == [200, 200, 429]
    refusal = root.post_sql("SELECT 1")
    assert "limit [daily] allows 24 in PT24H for caller [root]" in refusal.error(*TOO_MANY)
    assert 3000 < int(refusal.headers["Retry-After"]) <= 3600
    root.set_policy("limits", "daily", {"per": "caller", "rate": 1})
    assert root.sql_rows("SELECT 1") == [[1]]
    await_place(root)


def test_a_place_is_free_as_soon_as_the_answer_or_the_error_is_there(root):
    root.set_policy("limits", "one", ONE_EACH)
    for _ in range(10):
        assert root.sql_rows(count_of("events")) == [[1000]]
        assert root.post_sql("SELECT (SELECT id FROM events) FROM events").status == 400
    assert root.post_sql(ENDLESS_SUM, context={"timeout": 200}).status == 504
    assert root.sql_rows("SELECT 1") == [[1]]


@pytest.mark.parametrize("text", [ENDLESS_SUM, ENDLESS_ROWS], ids=["at work", "unread"])
@pytest.mark.parametrize("ending", ["hang-up", "delete", "timeout"])
def test_a_place_is_given_back_however_the_query_ends(root, text, ending):
    root.set_policy("limits", "one", ONE_EACH)
    with Pending(root, text, sqlQueryId="mine", timeout=2000 if ending == "timeout" else 0) as pending:
        await_running(root, 1)
        if ending != "timeout":
            assert root.post_sql("SELECT 1").error(*TOO_MANY)
        if ending == "hang-up":
            pending.close()
        elif ending == "delete":
            assert root.call("DELETE", f"{SQL}/mine").status == 202
            assert root.sql_rows("SELECT 1") == [[1]]
        await_place(root)


def test_an_unread_jdbc_result_gives_way(root):
    root.set_policy("limits", "one", ONE_EACH)
    with Jdbc(root) as jdbc:
        assert not jdbc.run("SELECT id FROM events").json()["results"][0]["firstFrame"]["done"]
        await_place(root)
        result = jdbc.run(ENDLESS_ROWS).json()["results"][0]
        await_place(root)
        reply = jdbc.send("fetch", statementId=result["statementId"], offset=0)
        assert "--jdbc-unread-seconds" in json.loads(reply.body)["errorMessage"]
