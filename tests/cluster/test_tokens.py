"""Tokens: how they are made, shown, sent, changed and revoked, on one node and across a cluster."""

import base64
import json
import signal
from datetime import UTC, datetime, timedelta

import pytest
from client import POLICY, READINESS, Client
from processes import ANY_PORT, run_henge
from waiting import wait_for, wait_until_equal

WHOAMI = "/henge/v1/whoami"
NODE_SECRET = "a-secret-that-only-this-node-knows"


def basic(user, password):
    return {"Authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()}


@pytest.fixture(scope="module")
def guarded(start):
    return start().turn_access_control_on()


def test_the_first_token_must_be_an_admins_and_turns_access_control_on(node):
    assert node.get(WHOAMI).json()["accessControl"] is False
    assert "lock you out" in node.post(f"{POLICY}/tokens/reader", {"read": ["*"]}).error(409)
    assert node.sql_rows("SELECT 1") == [[1]]

    root = node.issue("root", admin=["*"])
    refusal = node.post_sql("SELECT 1")
    assert "needs a token" in refusal.error(401)
    assert refusal.headers["WWW-Authenticate"] == 'Basic realm="Henge"'
    assert root.sql_rows("SELECT 1") == [[1]]


def test_a_token_comes_as_bearer_or_as_the_password_of_any_user(guarded):
    token = guarded.issue("either", read=["a"], privileges=["monitor"]).token
    nobody = Client(guarded.address)
    for headers in (basic("superset", token), basic("", token), {"Authorization": f"bearer  {token}"}):
        assert nobody.call("GET", WHOAMI, headers=headers).json() == {
            "accessControl": True,
            "name": "either",
            "address": "127.0.0.1",
            "read": ["a"],
            "write": [],
            "admin": [],
            "privileges": ["monitor"],
        }
    for wrong in ("Bearer", f"Bearer {token}x", "Basic ???", f"Digest {token}", token):
        assert token not in nobody.call("GET", WHOAMI, headers={"Authorization": wrong}).error(401)


def test_a_secret_is_stored_and_shown_nowhere(guarded):
    holder = guarded.issue("hidden", read=["a"], comment="for the dashboards")
    holder.sql("SELECT 1")
    shown = guarded.get(f"{POLICY}/tokens").json()["hidden"]
    assert shown.pop("changed")
    assert shown == {"read": ["a"], "comment": "for the dashboards", "hash": "<masked>"}
    assert holder.token not in guarded.log()
    for file in guarded.data_dir.rglob("*"):
        assert not file.is_file() or holder.token.encode() not in file.read_bytes(), file


def test_a_changed_token_keeps_its_secret_and_a_taken_name_is_refused(guarded):
    holder = guarded.issue("growing", read=["a"])
    assert "already" in guarded.post(f"{POLICY}/tokens/growing", {"read": ["b"]}).error(409)
    guarded.set_policy("tokens", "growing", {"read": ["a", "b_*"]})
    assert holder.get(WHOAMI).json()["read"] == ["a", "b_*"]
    assert "no [absent]" in guarded.call("PUT", f"{POLICY}/tokens/absent", {"read": []}).error(404)


def test_a_token_expires(guarded):
    brief = guarded.issue("brief", expires=(datetime.now(UTC) + timedelta(seconds=2)).isoformat())
    assert "expired" in wait_for(lambda: brief.get(WHOAMI), lambda reply: reply.status != 200).error(401)


@pytest.mark.parametrize(
    ("name", "entry", "cause"),
    [
        ("x", {"raed": ["a"]}, "raed"),
        ("x", {"hash": "chosen"}, "hash"),
        ("x", {"read": ["a*b"]}, "a*b"),
        ("x", {"read": [" a"]}, "[ a]"),
        ("x", {"privileges": ["root"]}, "monitor, sources, javascript"),
        ("x", {"expires": "2001-01-01"}, "in the past"),
        ("x", {"comment": "x" * 70_000}, "64 KiB"),
        ("x", b"[]", "object"),
        ("a%20b", {}, "[a b]"),
        ("%28node%29", {}, "[(node)]"),
        ("a%2Fb", {}, "[a/b]"),
    ],
)
def test_a_bad_token_is_refused_with_the_cause(guarded, name, entry, cause):
    before = guarded.get(POLICY).json()
    assert cause in guarded.post(f"{POLICY}/tokens/{name}", entry).error(400)
    assert guarded.get(POLICY).json() == before


def test_an_admin_cannot_revoke_or_weaken_their_own_token_but_another_can(guarded):
    second = guarded.issue("second", admin=["*"])
    assert "lock you out" in second.call("DELETE", f"{POLICY}/tokens/second").error(409)
    assert "lock you out" in second.call("PUT", f"{POLICY}/tokens/second", {"admin": ["a"]}).error(409)
    expiring = {"admin": ["*"], "expires": "2999-01-01"}
    assert "would expire" in second.call("PUT", f"{POLICY}/tokens/second", expiring).error(409)
    guarded.set_policy("tokens", "second", expiring)
    second.set_policy("sources", "any", {"places": []})
    guarded.drop_policy("tokens", "second")
    assert "revoked" in second.get(WHOAMI).error(401)


def test_every_node_enforces_a_change_by_the_time_it_is_answered(start_pair):
    leader, broker = start_pair("coordinator,overlord,historical,worker", "broker")
    leader.turn_access_control_on()
    assert broker.get(WHOAMI).status == 401
    for number in range(20):
        holder = Client(broker.address, leader.issue(f"t{number}").token)
        assert holder.get(WHOAMI).status == 200
        leader.drop_policy("tokens", f"t{number}")
        assert holder.get(WHOAMI).status == 401


def test_tokens_hold_without_a_coordinator_and_a_node_that_never_heard_one_is_closed(start_pair):
    leader, broker = start_pair("coordinator,overlord,historical,worker", "broker")
    root = Client(broker.address, leader.turn_access_control_on().token)
    leader.kill()
    assert root.sql_rows("SELECT 1") == [[1]]
    assert broker.post_sql("SELECT 1").status == 401

    assert broker.stop(signal.SIGTERM) == 0
    broker.start()
    assert "who may do what" in broker.post_sql("SELECT 1").error(503)

    leader.start()
    wait_until_equal(lambda: root.post_sql("SELECT 1").status, 200)
    assert broker.post_sql("SELECT 1").status == 401


@pytest.mark.parametrize("saved", [f"{NODE_SECRET}\n".encode(), f"{NODE_SECRET}\r\n".encode("utf-16")])
def test_a_nodes_own_admin_token_may_revoke_every_other(start_node, tmp_path, saved):
    (tmp_path / "secret").write_bytes(saved)
    node = start_node("--admin-token-file", tmp_path / "secret").await_ready()
    assert node.get(WHOAMI).status == 401
    admin = Client(node.address, NODE_SECRET)
    admin.issue("reader", read=["*"])
    admin.drop_policy("tokens", "reader")
    assert node.get(WHOAMI).status == 401
    assert node.get(READINESS).status == 200
    assert NODE_SECRET not in json.dumps(admin.get(POLICY).json()) + node.log()


@pytest.mark.parametrize("content", ["", "hunter2\n", f"{NODE_SECRET}\n{NODE_SECRET}\n"])
def test_a_weak_admin_token_is_refused_at_start(tmp_path, content):
    (tmp_path / "secret").write_text(content)
    ended = run_henge("serve", "--http", ANY_PORT, "--admin-token-file", "secret", folder=tmp_path)
    assert ended.returncode != 0
    assert "at least 20" in ended.stderr
    assert "hunter2" not in ended.stderr and NODE_SECRET not in ended.stderr


def test_an_entry_can_be_put_back_as_it_was_shown(guarded, start_node):
    holder = guarded.issue("returned", read=["a"])
    guarded.set_policy("tokens", "returned", guarded.get(f"{POLICY}/tokens/returned").json())
    assert holder.get(WHOAMI).json()["read"] == ["a"]

    near = start_node().await_ready()
    near.set_policy("clusters", "far", {"url": f"http://{guarded.address}", "token": holder.token})
    near.set_policy("routes", "far", {"dataSources": ["a"], "cluster": "far"})
    shown = near.get(f"{POLICY}/clusters/far").json()
    near.set_policy("clusters", "far", shown | {"comment": "edited"})
    assert near.query({"queryType": "timeBoundary", "dataSource": "a"}) == []
    assert b'henge_queries_total{datasource="a",' in near.get("/metrics").body
    moved = shown | {"url": f"http://{near.address}"}
    assert "is masked" in near.call("PUT", f"{POLICY}/clusters/far", moved).error(400)
