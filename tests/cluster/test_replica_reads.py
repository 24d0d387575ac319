"""Brokers that choose among replicas, and go on with others when one fails."""

import contextlib
import http.client
import json
import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from client import QUERIES, READINESS
from events import (
    COUNT,
    COUNT_ALL,
    FIRST_DAY_MILLIS,
    batch_spec,
    data_schema,
    events,
    json_lines,
    local_files,
    query_of,
    total,
)
from processes import Node, ReservedPort, run_henge
from pushes import push, push_spec
from waiting import wait_for, wait_until_equal
from workers import Cluster

HOURS = 12
HOUR_MILLIS = 3_600_000
# So that four hours are more than a connection buffers, and an answer stalls until it is read.
ROWS_AN_HOUR = 500
PADDING = 4000
ROWS = HOURS * ROWS_AN_HOUR
UNCACHED = {"useResultLevelCache": False}
FIRST_HOURS = ["2024-01-01T00/2024-01-01T04"]
WIDE_SCAN = query_of("scan", columns=["id", "text"], resultFormat="compactedList")


def wide_rows(padding):
    return [
        {"time": FIRST_DAY_MILLIS + n // ROWS_AN_HOUR * HOUR_MILLIS + n, "id": n, "text": f"{n:0{padding}}"}
        for n in range(ROWS)
    ]


class Replicated:
    """A head, a broker, and a historical for each of `tiers`."""

    def __init__(self, keep, folder, tiers):
        self._keep, self._folder = keep, folder
        self._address = keep(ReservedPort()).address
        self.head = self._start("head", "--roles", "coordinator,overlord,worker", "--listen", self._address)
        self.historicals = [self.join(f"data-{n}", "historical", "--tier", t) for n, t in enumerate(tiers)]
        self.broker = self.join("broker", "broker")
        self.copies = 0
        self.await_copies()

    def _start(self, name, *flags):
        return self._keep(
            Node(self._folder / name, ["--deep-storage", self._folder / "deep", *flags])
        ).start()

    def join(self, name, role, *flags):
        return self._start(name, "--roles", role, "--join", self._address, *flags)

    def load(self, rows, replicas, datasource="events"):
        rule = {"type": "loadForever", "tieredReplicants": replicas}
        assert self.head.post(f"/druid/coordinator/v1/rules/{datasource}", [rule]).status == 200
        schema = data_schema([{"type": "long", "name": "id"}, "text"]) | {"dataSource": datasource}
        schema["granularitySpec"]["segmentGranularity"] = "hour"
        path = self._folder / "rows.json"
        path.write_text(json_lines(rows))
        self.head.load(batch_spec(local_files(path), schema=schema))
        self.copies += HOURS * sum(replicas.values())
        self.await_copies()

    def await_copies(self):
        """Until every historical is in contact, and the broker knows all that they serve."""

        def is_settled():
            served = self.broker.role_figures("historical", "segments")
            known = self.broker.post_sql("SELECT COUNT(*) AS n FROM sys.server_segments")
            return (
                (len(served), sum(map(int, served))) == (len(self.historicals), self.copies)
                and self.head.role_total("coordinator", "historicals") == len(self.historicals)
                and known.status == 200
                and known.json() == [{"n": self.copies}]
            )

        wait_for(is_settled)
        self.broker.await_ready()

    def with_figure(self, name):
        """The historicals for which it is not 0."""
        nodes = self.head.get("/henge/v1/roles").json()
        return [
            node
            for node in self.historicals
            if nodes.get(id_of(node), {}).get("historical", {}).get(name, "0") != "0"
        ]

    def await_idle(self):
        wait_until_equal(lambda: self.with_figure("queries"), [])

    def restarts(self):
        return self.broker.role_total("broker", "queriesRestarted")

    @contextlib.contextmanager
    def without(self, victim, way="killed"):
        if way == "killed":
            victim.kill()
        else:
            victim.freeze()
        try:
            yield
        finally:
            victim.start() if way == "killed" else victim.process.send_signal(signal.SIGCONT)
        self.await_copies()
        self.await_idle()


def id_of(node):
    return re.findall(r"Node \[(\w+)\] serves", node.log())[-1]


@contextlib.contextmanager
def stalled(broker, query):
    """An answer that has begun, and is not read."""
    with broker.connect() as connection:
        connection.request("POST", QUERIES, json.dumps(query))
        response = connection.getresponse()
        assert response.status == 200, response.read()
        with response:
            yield response


def scanned_ids(answer):
    rows = [row for batch in answer for row in batch["events"]]
    assert all(int(text) == number for number, text in rows)
    return [number for number, _ in rows]


@pytest.fixture(scope="module")
def cluster(keep, tmp_path_factory):
    """`events` has two replicas on three historicals, and `everywhere` is on all three."""
    cluster = Replicated(keep, tmp_path_factory.mktemp("replicated"), ["_default_tier"] * 3)
    cluster.load(wide_rows(PADDING), {"_default_tier": 2})
    cluster.load(wide_rows(PADDING), {"_default_tier": 3}, "everywhere")
    return cluster


def test_queries_go_to_the_least_busy_replica_and_to_idle_ones_in_turn(cluster):
    query = WIDE_SCAN | {"dataSource": "everywhere", "intervals": FIRST_HOURS}
    turns = []
    for _ in cluster.historicals:
        with stalled(cluster.broker, query):
            turns += cluster.with_figure("queries")
        cluster.await_idle()
    assert len(turns) == len(set(turns)) == 3

    with stalled(cluster.broker, query):
        for _ in range(3):
            with stalled(cluster.broker, query):
                assert len(cluster.with_figure("queries")) == 2
            wait_until_equal(lambda: cluster.broker.role_total("historical", "queries"), 1)
    cluster.await_idle()


def test_the_segment_cache_is_hit_whoever_has_the_turn(cluster):
    query = COUNT_ALL | {"context": {"useCache": True} | UNCACHED}
    for run in range(4):
        assert cluster.broker.query(query)[0]["result"] == {"rows": ROWS}
        assert cluster.broker.role_total("historical", "segmentCacheHits") == run * HOURS


def test_tied_rows_come_in_stored_order_whoever_reads_them(cluster):
    query = "SELECT id FROM events, UNNEST(ARRAY[0]) AS u(x) WHERE MOD(id, 100) = 0 ORDER BY MOD(id + x, 200)"
    expected = [[n] for n in sorted(range(0, ROWS, 100), key=lambda n: n % 200)]
    for _ in range(4):
        assert cluster.broker.sql_rows(query, context=UNCACHED) == expected


@pytest.mark.parametrize(
    ("way", "order"), [("killed", "none"), ("killed", "descending"), ("frozen", "ascending")]
)
def test_a_scan_that_has_begun_goes_on_from_other_replicas(cluster, way, order):
    resumed = cluster.broker.log().count("goes on from other replicas")
    with stalled(cluster.broker, WIDE_SCAN | {"order": order}) as response:
        begun = response.read(1_000_000)
        # Else the broker, while it fills the connection's buffers, may take the victim's last rows.
        cluster.broker.freeze()
        wait_until_equal(lambda: cluster.with_figure("queriesAtWork"), [])
        with cluster.without(cluster.with_figure("queries")[0], way):
            cluster.broker.process.send_signal(signal.SIGCONT)
            ids = scanned_ids(json.loads(begun + response.read()))
    assert ids == sorted(range(ROWS), reverse=order == "descending")
    assert cluster.broker.log().count("goes on from other replicas") == resumed + 1


def test_groups_that_have_begun_go_on_from_another_replica(cluster):
    # The hours are few enough for one server, and the long keys are too many for one chunk.
    numbers = {"type": "expression", "name": "x", "expression": str(list(range(25)))}
    query = query_of(
        "groupBy",
        dataSource={"type": "unnest", "base": "everywhere", "virtualColumn": numbers},
        intervals=FIRST_HOURS,
        granularity="all",
        virtualColumns=[{"type": "expression", "name": "long", "expression": "repeat(concat(id, ' '), 60)"}],
        dimensions=[
            {"dimension": "id", "outputType": "LONG"},
            "long",
            {"dimension": "x", "outputType": "LONG"},
        ],
        aggregations=[COUNT],
    )
    resumed = cluster.broker.log().count("goes on from other replicas")
    with stalled(cluster.broker, query) as response:
        (server,) = cluster.with_figure("queries")
        with cluster.without(server):
            groups = [row["event"] for row in json.loads(response.read())]
    found = [(group["id"], group["x"], group["rows"]) for group in groups]
    assert found == [(n, x, 1) for n in range(4 * ROWS_AN_HOUR) for x in range(25)]
    assert cluster.broker.log().count("goes on from other replicas") == resumed + 1


def test_a_query_starts_over_when_a_replica_dies_before_the_answer(cluster):
    def sum_of_products(factors):
        query = f"SELECT SUM(id * x) FROM events, UNNEST(ARRAY{list(range(factors))}) AS u(x)"
        assert cluster.broker.sql_rows(query, context=UNCACHED) == [[sum(range(ROWS)) * sum(range(factors))]]

    def is_killed_at_work(factors):
        restarts = cluster.restarts()
        with ThreadPoolExecutor() as pool:
            answer = pool.submit(sum_of_products, factors)
            busy = wait_for(lambda: cluster.with_figure("queriesAtWork"), lambda busy: busy or answer.done())
            with cluster.without(busy[0]) if busy else contextlib.nullcontext():
                answer.result()
        return cluster.restarts() > restarts

    # Whichever is the first to last long enough in this build.
    assert any(is_killed_at_work(factors) for factors in (1000, 4000, 16_000, 64_000))


def test_a_frozen_replica_is_passed_over_before_it_counts_as_lost(cluster):
    count_servers = "SELECT COUNT(*) FROM sys.servers"
    servers = cluster.broker.sql_rows(count_servers)
    with cluster.without(cluster.historicals[0], "frozen"):
        for _ in range(4):
            assert cluster.broker.sql_rows("SELECT COUNT(*) FROM events", context=UNCACHED) == [[ROWS]]
            assert len(cluster.broker.query(WIDE_SCAN | {"dataSource": "everywhere", "limit": 1})) == 1
        assert cluster.broker.sql_rows(count_servers) == servers


@pytest.fixture
def pair(closing, tmp_path):
    """Two historicals that both have every segment."""
    cluster = Replicated(closing, tmp_path, ["_default_tier"] * 2)
    cluster.load(wide_rows(10), {"_default_tier": 2})
    return cluster


def test_a_damaged_copy_does_not_fail_the_query(pair):
    for path in (pair.historicals[0].data_dir / "segment-cache").rglob("*"):
        if path.is_file():
            with path.open("r+b") as file:
                file.write(b"\xff" * (path.stat().st_size // 2))
    assert scanned_ids(pair.broker.query(WIDE_SCAN)) == list(range(ROWS))
    assert pair.restarts() > 0


def test_without_a_coordinator_the_last_replica_answers_and_then_the_gap_is_named(pair):
    pair.head.kill()
    pair.historicals[0].kill()
    wait_for(lambda: "X-Henge-Stale" in pair.broker.post(QUERIES, COUNT_ALL).headers)
    for _ in range(3):
        reply = pair.broker.post_sql("SELECT SUM(id) AS n FROM events", context=UNCACHED)
        assert (reply.json(), "X-Henge-Stale" in reply.headers) == ([{"n": sum(range(ROWS))}], True)
    assert pair.broker.get(READINESS).status == 200

    pair.historicals[1].kill()
    unready = wait_for(lambda: pair.broker.get(READINESS), lambda reply: reply.status != 200)
    for reply in (unready, pair.broker.post(QUERIES, COUNT_ALL | {"context": {"timeout": 500}})):
        assert re.search(r"of 12 segments \((\[events_2024\S+ ){5}and 7 more\)", reply.error(503))


def test_a_scan_is_cut_short_when_no_replica_is_left(closing, tmp_path):
    cluster = Replicated(closing, tmp_path, ["_default_tier"])
    cluster.load(wide_rows(PADDING), {"_default_tier": 1})
    with stalled(cluster.broker, WIDE_SCAN) as response:
        cluster.historicals[0].kill()
        with pytest.raises((http.client.IncompleteRead, ConnectionResetError)):
            response.read()
    wait_for(cluster.broker.log, lambda log: "cut short: No replica is left of 12 segments" in log)


def test_a_broker_reads_from_its_tiers_and_prefers_the_first(closing, tmp_path):
    cluster = Replicated(closing, tmp_path, ["hot", "cold"])
    hot, cold = cluster.historicals
    only_hot = cluster.join("only-hot", "broker", "--broker-tiers", "hot").await_ready()
    cold_first = cluster.join("cold-first", "broker", "--broker-tiers", "cold,hot").await_ready()
    cluster.load(wide_rows(1), {"hot": 1, "cold": 1})
    cluster.load(wide_rows(1), {"cold": 1}, "old")

    counting = COUNT_ALL | {"context": {"useCache": True} | UNCACHED}
    assert cold_first.query(counting)[0]["result"] == {"rows": ROWS}
    assert cluster.with_figure("segmentCacheMisses") == [cold]
    assert only_hot.query(counting)[0]["result"] == {"rows": ROWS}
    assert cluster.with_figure("segmentCacheMisses") == [hot, cold]
    assert cluster.with_figure("segmentCacheHits") == []

    assert cold_first.get(READINESS).status == 200
    old = COUNT_ALL | {"dataSource": "old", "context": {"timeout": 500}}
    refusal = only_hot.post(QUERIES, old).error(503)
    assert re.search(r"12 segments .* --broker-tiers leave out segment \[old_.*\[cold\]", refusal)
    assert only_hot.get(READINESS).status == 200
    cold.kill()
    assert cold_first.query(counting)[0]["result"] == {"rows": ROWS}


@pytest.mark.parametrize("tiers", ["", "hot, ", "hot,cold,hot"])
def test_each_tier_is_named_once(tmp_path, tiers):
    result = run_henge("serve", "--broker-tiers", tiers, folder=tmp_path)
    assert result.returncode != 0
    assert "--broker-tiers" in result.stderr


def test_queries_wait_for_a_follower_whose_promotion_is_slow(closing, tmp_path):
    cluster = Cluster(closing, tmp_path, ["overlord", "worker", "worker"])
    head, overlord = cluster.head, cluster.others[0]
    head.supervise(push_spec(io={"replicas": 2}))
    leader, _ = cluster.await_peons("leader", "standby")
    push(head, events(0, 10))
    overlord.freeze()
    leader.kill()
    with ThreadPoolExecutor() as pool:
        native = pool.submit(total, head)
        sql = pool.submit(head.sql_rows, "SELECT COUNT(*) FROM events")
        time.sleep(6)  # Longer than a query waits for rows that have no follower.
        assert not (native.done() or sql.done())
        overlord.process.send_signal(signal.SIGCONT)
    assert (native.result(), sql.result()) == (10, [[10]])
