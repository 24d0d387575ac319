"""Each role is killed, frozen and cut off, on one cluster that ingests and answers all the while.

traffic.py checks every answer, and the totals at the end of each test.
"""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from client import QUERIES, SUPERVISORS
from events import COUNT_ALL, PARTITIONS, TOPIC, data_schema
from fleet import LEADER_ROUTES, Fleet
from processes import MockKafka
from pushes import push_spec
from retention import RULES
from traffic import Traffic
from waiting import wait_for, wait_until_equal

pytestmark = pytest.mark.failures

HARMS = [Fleet.killed, Fleet.frozen, Fleet.cut_off]
TAKEOVER_SECONDS = 15


@pytest.fixture(scope="module")
def fleet(keep, tmp_path_factory):
    return Fleet(keep, tmp_path_factory.mktemp("fleet"))


@pytest.fixture(scope="module")
def kafka(keep):
    return keep(MockKafka(TOPIC, PARTITIONS))


@pytest.fixture(scope="module")
def traffic(fleet, kafka):
    return Traffic(fleet, kafka)


@pytest.fixture(autouse=True)
def _logs(fleet):
    """Shows a failed test's share of all logs, in the order of time."""
    starts = {node: len(node.log()) for node in fleet.nodes}
    yield
    lines = [(line, node.name) for node, start in starts.items() for line in node.log()[start:].splitlines()]
    print(*(f"{name:13} {line}" for line, name in sorted(lines)), sep="\n")


@pytest.fixture
def pool():
    with ThreadPoolExecutor() as pool:
        yield pool


class Note:
    """An entry of the catalog that only this role's leader can write: a rule, or a suspended supervisor."""

    def __init__(self, role, name):
        self._role = role
        self._name = f"{role}-{name}"

    def write(self, node, text):
        """False if it was not acknowledged."""
        if self._role == "coordinator":
            reply = node.post(
                f"{RULES}/{self._name}", [{"type": "loadForever", "tieredReplicants": {text: 1}}]
            )
        else:
            spec = push_spec(self._name, schema=data_schema([text])) | {"suspended": True}
            reply = node.post(SUPERVISORS, spec)
        assert reply.status in (200, 503, 504), reply.body
        return reply.status == 200

    def read(self, node):
        return node.get(f"{RULES if self._role == 'coordinator' else SUPERVISORS}/{self._name}").body.decode()


def await_successor(fleet, leader, harmed_at):
    successor = fleet.twin_of(leader)
    wait_until_equal(lambda: fleet.leader(leader.role), successor)
    assert successor.get(f"{LEADER_ROUTES[leader.role]}/isLeader").json() == {"leader": True}
    seconds = time.monotonic() - harmed_at
    print(f"{successor.name} led after {seconds:.1f} s")
    assert seconds < TAKEOVER_SECONDS
    return successor


def overtake(fleet, note, outdated_write):
    """Lets the write that went to the old leader end, and then has the new one write something else."""
    outdated_write.result()
    wait_for(lambda: note.write(fleet.front, "overtaking"))


def check_nothing_came_from_the_deposed(fleet, successor, note):
    entries = fleet.journal_from(successor.terms()[-1])
    assert len({entry.writer for entry in entries}) == 1
    overtaking = min(entry.position for entry in entries if entry.mentions("overtaking"))
    assert [e.position for e in entries if e.position > overtaking and e.mentions("outdated")] == []
    assert "overtaking" in note.read(fleet.front)


def all_peons(fleet):
    return [fleet.peons(stream) for stream in fleet.streams]


@pytest.mark.parametrize("harm", [Fleet.killed, Fleet.cut_off])
@pytest.mark.parametrize("role", LEADER_ROUTES)
def test_a_standby_takes_the_place_of_a_lost_leader(fleet, traffic, pool, role, harm):
    leader, peons, note = fleet.leader(role), all_peons(fleet), Note(role, harm.__name__)
    with traffic.flowing():
        harmed_at = time.monotonic()
        with fleet.suffering(leader, harm) as await_notice:
            outdated_write = pool.submit(note.write, fleet.front, "outdated")
            successor = await_successor(fleet, leader, harmed_at)
            await_notice()
            overtake(fleet, note, outdated_write)
            traffic.await_progress()
        traffic.await_rows()
    assert fleet.leader(role) is successor
    assert all_peons(fleet) == peons
    check_nothing_came_from_the_deposed(fleet, successor, note)


@pytest.mark.parametrize("role", LEADER_ROUTES)
def test_a_leader_that_is_frozen_replaced_and_resumed_commits_nothing(fleet, traffic, pool, role):
    leader, peons = fleet.leader(role), all_peons(fleet)
    relayed, direct = Note(role, "relayed"), Note(role, "direct")
    abdications = leader.abdications()

    @contextlib.contextmanager
    def frozen_and_not_told(fleet, leader):
        """It wakes without word from ZooKeeper or its successor, so only the catalog can stop it."""
        with (
            fleet.network.silence(leader.listen, fleet.zookeeper.address),
            fleet.network.silence(leader.listen, fleet.twin_of(leader).listen),
        ):
            with fleet.frozen(leader):
                yield
            wait_for(leader.abdications, lambda count: count > abdications)
            traffic.await_rows()
            entries = fleet.journal_from(fleet.twin_of(leader).terms()[-1])
            assert [entry.position for entry in entries if entry.mentions("unauthorised")] == []

    with traffic.flowing():
        harmed_at = time.monotonic()
        with fleet.suffering(leader, frozen_and_not_told) as await_notice:
            outdated_write = pool.submit(relayed.write, fleet.front, "outdated")
            successor = await_successor(fleet, leader, harmed_at)
            direct_write = pool.submit(direct.write, leader, "unauthorised")
            await_notice()
            overtake(fleet, relayed, outdated_write)
            traffic.await_progress()
    # Once the node knows its successor, it may pass the request on.
    assert not direct_write.result() or "unauthorised" in direct.read(fleet.front)
    assert fleet.leader(role) is successor
    assert all_peons(fleet) == peons
    check_nothing_came_from_the_deposed(fleet, successor, relayed)


@pytest.mark.parametrize("harm", HARMS)
def test_standbys_take_the_place_of_a_lost_workers_peons(fleet, traffic, harm):
    # After the first of these tests, one worker leads both streams.
    worker, _ = fleet.peons(traffic.pushed.datasource)["leader"]
    with traffic.flowing():
        with fleet.suffering(worker, harm) as await_notice:
            await_notice()
            traffic.await_progress()
        traffic.await_rows()
    assert [peons["standby"][0] for peons in all_peons(fleet)] == [worker, worker]


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("role", ["historical", "broker"])
def test_the_other_node_of_a_role_does_the_work_of_a_lost_one(fleet, traffic, role, harm):
    node = fleet.having(role)[HARMS.index(harm) % 2]
    with traffic.flowing():
        with fleet.suffering(node, harm) as await_notice:
            await_notice()
            traffic.await_progress()
        traffic.await_rows()


def test_all_nodes_are_restarted_one_by_one(fleet, traffic):
    leaders = [fleet.leader(role) for role in LEADER_ROUTES]
    with traffic.flowing():
        # Leaders go first, so that their successors are stopped in office too.
        for node in sorted(fleet.nodes, key=lambda node: node not in leaders):
            with fleet.suffering(node, Fleet.stopped) as await_notice:
                await_notice()
                traffic.await_answers()
        traffic.await_progress()


def test_queries_go_on_with_every_coordinator_down(fleet, traffic):
    first, second = fleet.having("coordinator")
    with traffic.flowing():
        with fleet.killed(first), fleet.killed(second):
            wait_until_equal(lambda: fleet.leader("coordinator"), None)
            traffic.await_answers(50)
            traffic.await_rows(traffic.streamed)
            for broker in fleet.brokers:
                assert "X-Henge-Stale" in broker.post(QUERIES, COUNT_ALL | {"dataSource": "loaded"}).headers
        fleet.await_health()
        traffic.await_progress()


def test_the_cluster_comes_back_from_deep_storage_with_every_disk_wiped(fleet, traffic, kafka):
    def is_all_published(status):
        return status["publishedOffsets"] == status["currentOffsets"]

    def catalog():
        specs = {
            name: fleet.front.get(f"{SUPERVISORS}/{name}").json()
            for name in fleet.front.get(SUPERVISORS).json()
        }
        return specs, fleet.front.get(RULES).json()

    assert Note("coordinator", "kept").write(fleet.front, "remembered")
    with traffic.flowing():
        traffic.await_progress()
    for stream in fleet.streams:
        wait_for(lambda stream=stream: fleet.front.stream_status(stream), is_all_published)
    before = catalog()

    # Else its events might merely have been read again.
    with fleet.network.silence(kafka.address):
        fleet.lose_every_disk()
        for feed in traffic.feeds:
            wait_for(lambda feed=feed: traffic.has_every_event(fleet.front, feed))
    fleet.await_health()
    assert catalog() == before
    traffic.pushed.send_first_again()
    traffic.check_totals()
    with traffic.flowing():
        traffic.await_progress()
