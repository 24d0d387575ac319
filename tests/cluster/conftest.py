"""Fixtures that start processes, and end them when the test does."""

import itertools

import pytest

pytest.register_assert_rewrite(
    "capped", "client", "events", "jdbc", "loads", "lookups", "processes", "remote", "tenants", "watcher"
)

from capped import CappedNode  # noqa: E402
from events import PARTITIONS, TOPIC  # noqa: E402
from loads import Loader  # noqa: E402
from processes import MockKafka, Node, ReservedPort  # noqa: E402
from waiting import wait_for  # noqa: E402


@pytest.fixture
def start_node(tmp_path, closing):
    numbers = itertools.count(1)
    return lambda *flags: closing(Node(tmp_path / f"node-{next(numbers)}", flags)).start()


@pytest.fixture
def node(start_node):
    """One process with every role."""
    return start_node().await_ready()


@pytest.fixture
def start_pair(start_node, closing, tmp_path):
    """Starts the coordinator's node with the first roles, and a node that joins it with the second."""

    def start(leading_roles, joining_roles, *flags):
        address = closing(ReservedPort()).address
        shared = ("--deep-storage", tmp_path / "deep-storage", *flags)
        leader = start_node("--roles", leading_roles, "--listen", address, *shared)
        joiner = start_node("--roles", joining_roles, "--join", address, *shared)
        return leader.await_ready(), joiner.await_ready()

    return start


@pytest.fixture
def kafka(closing):
    return closing(MockKafka(TOPIC, PARTITIONS))


@pytest.fixture
def closed_port(closing):
    return closing(ReservedPort())


@pytest.fixture(scope="module")
def start(keep, tmp_path_factory):
    """Starts a node for all the tests of a file."""
    return lambda *flags: keep(Node(tmp_path_factory.mktemp("kept") / "node", flags)).start().await_ready()


@pytest.fixture(scope="module")
def capped(keep, tmp_path_factory):
    return keep(CappedNode(tmp_path_factory.mktemp("capped") / "node")).start()


@pytest.fixture(scope="module")
def roomy(keep, tmp_path_factory):
    """Has the memory to reach the limits that stand behind `--memory`."""
    return keep(CappedNode(tmp_path_factory.mktemp("roomy") / "node", memory_mib=2048)).start()


@pytest.fixture(scope="module")
def loading_node(start):
    return start()


@pytest.fixture
def loader(loading_node, tmp_path):
    return Loader(loading_node, tmp_path)


@pytest.fixture(scope="module")
def two_historicals(start, keep, tmp_path_factory):
    """A process with every role, whose segments are shared out between it and another."""
    address = keep(ReservedPort()).address
    shared = ("--deep-storage", tmp_path_factory.mktemp("deep-storage"), "--capacity", "1G")
    node = start("--listen", address, *shared)
    start("--roles", "historical", "--join", address, *shared)
    wait_for(lambda: len(node.role_figures("historical", "segments")) == 2)
    one_copy = [{"type": "loadForever", "tieredReplicants": {"_default_tier": 1}}]
    assert node.post("/druid/coordinator/v1/rules/_default", one_copy).status == 200
    return node
