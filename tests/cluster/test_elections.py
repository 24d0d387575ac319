"""Standbys for the coordinator and the overlord, with a real ZooKeeper."""

import shutil
import signal

import pytest
from authority import Authority
from events import batch_spec, events, stored_ids
from network import Network
from processes import ANY_PORT, Node
from repl import Repl
from waiting import wait_for, wait_until_equal
from zookeeper import DELETE, LIST, DeletionLoser, ZooKeeper


@pytest.fixture
def zookeeper(closing, tmp_path):
    return closing(ZooKeeper(tmp_path / "zookeeper")).start()


def await_terms(node, terms):
    for role in ("coordinator", "overlord"):
        wait_until_equal(lambda role=role: node.log().count(f"leads as {role}, from"), terms)


def await_standby(node):
    wait_for(lambda: node.role_figures("member", "overlord"), lambda places: "stands by" in places)


def await_stepping_down(node):
    for role in ("coordinator", "overlord"):
        wait_for(node.log, lambda log, role=role: f"no longer leads as {role}" in log)


def append(node, start, end):
    def has_both_leaders():
        return node.role_figures("metadata", "position") and node.role_figures("overlord", "tasks")

    wait_for(has_both_leaders)
    node.load(batch_spec(events(start, end), append=True))
    assert stored_ids(node) == list(range(end))


@pytest.fixture
def trio(start_node, zookeeper, tmp_path):
    """A leader, its standby and a node with the other roles, which find each other through ZooKeeper."""
    shared = ("--zookeeper", zookeeper.address, "--deep-storage", tmp_path / "deep")
    shared += ("--node-timeout-seconds", "6")
    first = start_node("--roles", "coordinator,overlord", *shared)
    await_terms(first, 1)
    second = start_node("--roles", "coordinator,overlord", *shared)
    data = start_node("--roles", "broker,historical,worker", *shared).await_ready()
    wait_until_equal(lambda: data.role_figures("member", "election"), ["in contact"] * 3)
    await_standby(data)
    append(data, 0, 10)
    return first, second, data


def await_leader(leader, others):
    for api in ("/druid/coordinator/v1", "/druid/indexer/v1"):
        assert leader.get(f"{api}/isLeader").json() == {"leader": True}
        for node in others:
            expected = f"http://{leader.address}".encode()
            wait_until_equal(lambda api=api, node=node: node.get(f"{api}/leader").body, expected)
            assert node.get(f"{api}/isLeader").status == 404
            assert node.get("/status/selfDiscovered/status").json() == {"selfDiscovered": True}


def test_leadership_passes_on_and_back(trio):
    first, second, data = trio
    await_leader(first, [second, data])
    leaders = "SELECT plaintext_port AS port, is_leader FROM sys.servers WHERE server_type = 'overlord'"
    assert {f"127.0.0.1:{row['port']}": row["is_leader"] for row in data.sql(leaders)} == {
        first.address: 1,
        second.address: 0,
    }
    assert first.stop(signal.SIGTERM) == 0
    await_terms(second, 1)
    await_leader(second, [data])
    append(data, 10, 20)
    first.start()
    second.kill()
    await_terms(first, 2)
    append(data, 20, 30)


def test_a_leader_outlasts_zookeeper_and_its_data(trio, zookeeper):
    first, second, data = trio
    zookeeper.kill()
    wait_for(first.log, lambda log: "ZooKeeper does not answer" in log)
    append(data, 10, 20)
    assert "no longer leads" not in first.log()

    first.freeze()
    zookeeper.wipe()
    zookeeper.start()
    await_terms(second, 1)
    first.process.send_signal(signal.SIGCONT)
    await_stepping_down(first)
    append(data, 20, 30)

    assert second.stop(signal.SIGTERM) == 0
    await_terms(first, 2)
    append(data, 30, 40)


def test_a_resignation_outlasts_a_lost_connection(start_node, zookeeper, closing, tmp_path):
    lossy = closing(DeletionLoser(zookeeper.address))
    storage = ("--deep-storage", tmp_path / "deep")
    first = closing(Node(tmp_path / "first", ["--zookeeper", lossy.address, *storage]))
    lookups = tmp_path / "lookups"
    first.environment = closing(Network()).environment("first") | {"DETOUR_LOOKUPS": str(lookups)}
    await_terms(first.start(), 1)

    # While it has a connection, it does not depend on a name server.
    looked_up, listed = lookups.read_text(), lossy.requests[LIST]
    wait_for(lambda: lossy.requests[LIST] > listed + 2)
    assert lookups.read_text() == looked_up

    second = start_node("--roles", "coordinator", "--zookeeper", zookeeper.address, *storage)
    wait_for(lambda: first.role_figures("member", "coordinator"), lambda places: "stands by" in places)
    Repl(tmp_path, "--zookeeper", zookeeper.address, *storage).run(f"restart coordinator@{first.address}")
    wait_for(second.log, lambda log: "leads as coordinator, from" in log)
    assert lossy.requests[DELETE] == 2


def test_clusters_stay_apart_in_a_zookeeper_that_gives_them_one_folder(start_node, zookeeper, tmp_path):
    zookeeper.run("create /henge", "setAcl / world:anyone:r")
    # The second is the same address, as IPv6 writes it.
    addresses = {"a": zookeeper.address, "b": "[::ffff:{}]:{}".format(*zookeeper.address.split(":"))}
    nodes = [
        start_node("--zookeeper", address, "--deep-storage", tmp_path / name, "--listen", ANY_PORT)
        for name, address in addresses.items()
    ]
    for node in nodes:
        await_terms(node, 1)
        append(node.await_ready(), 0, 10)
        assert node.role_figures("member", "nodes") == ["1"]


@pytest.mark.parametrize("stranger", ["on a copy", "with TLS"])
def test_a_node_that_the_others_refuse_never_leads(trio, start_node, zookeeper, tmp_path, stranger):
    first, second, data = trio
    if stranger == "on a copy":
        flags, cause = ["--deep-storage", shutil.copytree(tmp_path / "deep", tmp_path / "copy")], "is a copy"
    else:
        flags, cause = (
            ["--deep-storage", tmp_path / "deep", *Authority(tmp_path / "ca").flags("x")],
            "uses TLS",
        )
    refused = start_node("--zookeeper", zookeeper.address, *flags)
    wait_for(refused.log, lambda log: cause in log)
    append(data, 10, 20)

    assert first.stop(signal.SIGTERM) == 0
    await_terms(second, 1)
    first.start()
    await_standby(first)
    await_leader(second, [first, data])
    assert second.stop(signal.SIGTERM) == 0
    await_terms(first, 2)
    append(data, 20, 30)
    assert "leads as" not in refused.log()
