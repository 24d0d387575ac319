"""Replicas, tiers, balancing and draining, and what happens when a historical is lost."""

import shutil
import time
from datetime import UTC, datetime, timedelta

import pytest
from events import COUNT_ALL, DAY_MILLIS, batch_spec, data_schema, event, events, stored_ids
from processes import ReservedPort
from retention import COORDINATOR, EVENTS, RULES, on_days
from waiting import wait_for, wait_until_equal
from watcher import Watcher

CONFIG = f"{COORDINATOR}/config"
SEGMENTS = 12
# Each on a day of its own, and a prefix of each partition as a Watcher wants it.
ROWS = [
    row | {"time": day["time"]}
    for row, day in zip(events(0, SEGMENTS), on_days(range(SEGMENTS)), strict=True)
]


class Shelves:
    """A head with every other role, and historicals that are processes of their own."""

    def __init__(self, start_node, address, deep_storage, flags):
        self._start_node = start_node
        self._address = address
        self._shared = ("--deep-storage", deep_storage)
        roles = ("--roles", "coordinator,overlord,broker,worker", "--upkeep-seconds", "1")
        self.head = start_node(*roles, "--listen", address, *self._shared, *flags).await_ready()

    def join(self, role, *flags, capacity="1G"):
        return self._start_node(
            "--roles", role, "--join", self._address, "--capacity", capacity, *self._shared, *flags
        )

    def add(self, *flags):
        known = self.head.role_total("coordinator", "historicals")
        node = self.join("historical", *flags)
        self.await_historicals(known + 1)
        return node

    def await_historicals(self, count):
        wait_until_equal(lambda: self.head.role_total("coordinator", "historicals"), count)

    def set_replicas(self, **tiers):
        assert (
            self.head.post(f"{RULES}/events", [{"type": "loadForever", "tieredReplicants": tiers}]).status
            == 200
        )

    def configure(self, **keys):
        assert self.head.post(CONFIG, keys).status == 200

    def layout(self):
        servers = self.head.get(f"{COORDINATOR}/servers?full").json()
        return {server["host"]: set(server["segments"]) for server in servers}

    def await_counts(self, *counts):
        """Of the segments on each historical, in any order."""
        wait_until_equal(lambda: sorted(map(len, self.layout().values())), sorted(counts))

    def copies_placed(self):
        return self.head.role_total("balancer", "copiesPlaced")

    def await_rounds(self, rounds=2):
        before = self.head.role_total("balancer", "wholeRounds")
        wait_for(lambda: self.head.role_total("balancer", "wholeRounds") >= before + rounds)


@pytest.fixture
def start_shelves(start_node, closing, tmp_path):
    return lambda *flags: Shelves(
        start_node, closing(ReservedPort()).address, tmp_path / "deep-storage", flags
    )


def cached_files(node):
    """A file that was fetched again has another inode or time."""
    stats = {path.name: path.stat() for path in (node.data_dir / "segment-cache").iterdir()}
    return {name: (stat.st_ino, stat.st_mtime_ns) for name, stat in stats.items()}


def test_a_historical_that_returns_in_time_costs_no_copying(start_shelves):
    shelves = start_shelves("--segment-lifetime-seconds", "600")
    head, (victim, *_) = shelves.head, [shelves.add() for _ in range(3)]
    head.load(batch_spec(ROWS))
    shelves.await_counts(8, 8, 8)
    layout, files, placed = shelves.layout(), cached_files(victim), shelves.copies_placed()

    victim.kill()
    shelves.await_historicals(2)
    assert stored_ids(head) == list(range(SEGMENTS))
    assert head.get(f"{COORDINATOR}/loadstatus?full").json() == {"_default_tier": {"events": 8}}
    shelves.await_rounds()
    victim.start()
    wait_until_equal(shelves.layout, layout)
    assert shelves.copies_placed() == placed

    # A coordinator that never saw it knows of it from the others.
    head.kill()
    victim.kill()
    head.start().await_ready()
    shelves.await_historicals(2)
    shelves.await_rounds()
    victim.start()
    wait_until_equal(shelves.layout, layout)
    assert (shelves.copies_placed(), cached_files(victim)) == (0, files)


def test_segments_go_to_others_when_the_lifetime_ends(start_shelves):
    shelves = start_shelves("--segment-lifetime-seconds", "1")
    shelves.set_replicas(_default_tier=1)
    victim, _ = shelves.add(), shelves.add()
    shelves.head.load(batch_spec(ROWS))
    shelves.await_counts(6, 6)
    victim.kill()
    shelves.await_counts(12)
    assert stored_ids(shelves.head) == list(range(SEGMENTS))

    # What it still has on disk is as good as a move.
    placed = shelves.copies_placed()
    with Watcher(shelves.head):
        victim.start()
        shelves.await_counts(6, 6)
    assert shelves.copies_placed() == placed


def test_nobody_waits_for_a_disk_that_was_wiped(start_shelves):
    shelves = start_shelves("--segment-lifetime-seconds", "600")
    shelves.set_replicas(_default_tier=1)
    historicals = [shelves.add(), shelves.add()]
    shelves.head.load(batch_spec(ROWS))
    for wiped in ([historicals[0]], [shelves.head, *historicals]):
        for node in wiped:
            node.kill()
            shutil.rmtree(node.data_dir)
        for node in wiped:
            node.start()
        shelves.head.await_ready()
        shelves.await_counts(6, 6)
        assert stored_ids(shelves.head) == list(range(SEGMENTS))


def test_balancing_and_draining_fail_no_query_and_come_to_rest(start_shelves):
    shelves = start_shelves()
    head, first = shelves.head, shelves.add()
    shelves.set_replicas(_default_tier=1)
    shelves.configure(smartSegmentLoading=False, maxSegmentsToMove=0)
    head.load(batch_spec(ROWS))
    with Watcher(head):
        shelves.add()
        shelves.add()
        shelves.await_rounds()
        shelves.await_counts(12, 0, 0)

        shelves.configure(maxSegmentsToMove=4)
        shelves.await_counts(4, 4, 4)
        shelves.await_rounds()
        assert head.role_total("balancer", "copiesMoved") == 8

        shelves.configure(decommissioningNodes=[first.address])
        shelves.await_counts(0, 6, 6)
        wait_until_equal(lambda: list((first.data_dir / "segment-cache").iterdir()), [])
        first.kill()


def test_a_segment_goes_to_the_cold_tier_as_it_ages(start_shelves):
    shelves = start_shelves()
    head, hot, cold = shelves.head, shelves.add("--tier", "hot"), shelves.add("--tier", "cold")
    start = datetime.now(UTC).replace(microsecond=0) - timedelta(hours=1)
    schema = data_schema() | {"granularitySpec": {"segmentGranularity": "second", "rollup": False}}
    times = [int(start.timestamp() * 1000) + offset for offset in (0, DAY_MILLIS)]
    head.load(batch_spec([event(n) | {"time": millis} for n, millis in enumerate(times)], schema=schema))
    # No tier of the default rule has a node, so its two replicas go to any.
    shelves.await_counts(2, 2)

    def count_by_tier():
        layout = shelves.layout()
        return len(layout[hot.address]), len(layout[cold.address])

    # The older one is hot for a few seconds more, and only time changes that.
    period = f"PT{int(time.time() - start.timestamp()) + 3}S"
    rules = [
        {"type": "loadByPeriod", "period": period, "tieredReplicants": {"hot": 1}},
        {"type": "loadForever", "tieredReplicants": {"cold": 1}},
    ]
    with Watcher(head):
        assert head.post(f"{RULES}/events", rules).status == 200
        wait_until_equal(count_by_tier, (1, 1))
    assert start.strftime("events_%Y-%m-%dT%H:%M:%S") in shelves.layout()[cold.address].pop()


def test_a_copy_that_does_not_load_is_tried_on_another_node(start_shelves):
    shelves = start_shelves()
    shelves.set_replicas(_default_tier=1)
    broken, sound = shelves.add(), shelves.add()
    cache = broken.data_dir / "segment-cache"
    cache.rmdir()
    cache.touch()
    shelves.head.load(batch_spec(ROWS))
    assert len(shelves.layout()[sound.address]) == SEGMENTS
    assert "does not load" in broken.log()


def test_a_copy_of_a_data_folder_is_not_taken_for_the_same_historical(start_shelves):
    shelves = start_shelves()
    original, twin = shelves.add(), shelves.add()
    twin.kill()
    shutil.copy(original.data_dir / "historical" / "id", twin.data_dir / "historical" / "id")
    twin.start()
    wait_for(twin.log, lambda log: f"[{original.address}] has the same id" in log)
    shelves.await_historicals(1)


def test_the_routes_and_system_tables_show_replicas_and_queues(start_shelves):
    shelves = start_shelves()
    head, hot = shelves.head, [shelves.add("--tier", "hot"), shelves.add("--tier", "hot")]
    addresses = sorted(node.address for node in hot)
    shelves.set_replicas(hot=3, cold=1)
    head.load(batch_spec(ROWS[:2]))
    shelves.await_counts(2, 2)
    segments = head.get(f"{EVENTS}/segments?full").json()
    ids, size = [segment["identifier"] for segment in segments], sum(segment["size"] for segment in segments)

    def get(path):
        return head.get(f"{COORDINATOR}/{path}").json()

    simple = {"tier": "hot", "type": "historical", "priority": 0, "currSize": size, "maxSize": 2**30}
    one = f"servers/{addresses[0]}"
    assert get("servers") == addresses
    assert get("servers?simple") == [simple | {"host": address} for address in addresses]
    assert get(one) == get(f"{one}?simple") | {"segments": dict(zip(ids, segments, strict=True))}
    assert (get(f"{one}/segments"), get(f"{one}/segments?full")) == (ids, segments)
    assert get(f"{one}/segments/{ids[1]}") == segments[1]
    assert "[other]" in head.get(f"{COORDINATOR}/{one}/segments/other").error(404)
    assert head.address in head.get(f"{COORDINATOR}/servers/{head.address}").error(404)
    assert (get("tiers"), get("tiers/hot"), get("tiers/cold")) == (["hot"], ["events"], [])
    assert get("tiers?simple") == {"hot": {"currSize": 2 * size, "maxSize": 2**31}}
    assert get("tiers/hot?simple")["events"][segments[0]["interval"]] == {
        "size": 2 * segments[0]["size"],
        "count": 2,
    }
    assert (get("loadstatus"), get("loadstatus?simple")) == ({"events": 100}, {"events": 0})
    assert get("loadstatus?full") == {"hot": {"events": 2}, "cold": {"events": 2}}
    assert get("loadstatus?full&computeUsingClusterView") == {"hot": {"events": 0}, "cold": {"events": 0}}
    assert get("datasources/events")["tiers"] == {
        "hot": {"segmentCount": 2, "size": size, "replicatedSize": 2 * size}
    }
    assert sorted(get(f"datasources/events/segments/{ids[0]}")["servers"]) == addresses
    assert head.sql_rows("SELECT DISTINCT num_replicas, replication_factor FROM sys.segments") == [[2, 4]]
    assert head.sql_rows("SELECT COUNT(*) FROM sys.server_segments") == [[4]]
    assert head.sql_rows("SELECT SUM(curr_size) FROM sys.servers") == [[2 * size]]

    # While coordination is paused, the cold tier can be broken before it is told to load.
    shelves.configure(pauseCoordination=True)
    cold = shelves.add("--tier", "cold")
    assert get("loadqueue")[cold.address] == {"segmentsToLoad": [], "segmentsToDrop": []}
    (cold.data_dir / "segment-cache").rmdir()
    (cold.data_dir / "segment-cache").touch()
    shelves.configure(pauseCoordination=False)
    wait_until_equal(lambda: get("loadqueue")[cold.address]["segmentsToLoad"], ids)
    assert get("loadqueue?full")[cold.address] == {"segmentsToLoad": segments, "segmentsToDrop": []}
    queue = get("loadqueue?simple")[cold.address]
    assert (queue["segmentsToLoad"], queue["segmentsToLoadSize"], queue["segmentsToDrop"]) == (2, size, 0)
    assert head.query(COUNT_ALL)[0]["result"] == {"rows": 2}


def test_each_node_says_whether_it_serves_whatever_others_lack(start_shelves):
    shelves = start_shelves()
    head, historical = shelves.head, shelves.add()
    serving, own = "/henge/v1/serving", "/druid/historical/v1"
    head.load(batch_spec(ROWS))
    assert "no broker" in historical.get(serving).error(503)
    assert "no historical" in head.get(f"{own}/readiness").error(404)

    def listed(node, role):
        return [
            {
                "host": "127.0.0.1",
                "service": f"druid/{role}",
                "plaintextPort": int(node.address.split(":")[1]),
            }
        ]

    roles = {role: listed(head, role) for role in ("coordinator", "overlord", "broker", "middleManager")}
    assert head.get(f"{COORDINATOR}/cluster").json() == roles | {
        "historical": listed(historical, "historical")
    }
    assert "[full]" in head.get(f"{COORDINATOR}/cluster?full=true").error(501)

    historical.kill()
    wait_until_equal(lambda: head.get("/druid/broker/v1/readiness").status, 503)
    assert head.get(serving).status == 200

    head.kill()
    historical.start()
    broker = shelves.join("broker")
    wait_for(lambda: "not yet heard" in broker.get(serving).error(503))
    wait_for(lambda: "yet to learn" in historical.get(f"{own}/readiness").error(503))
    assert historical.get(f"{own}/loadstatus").json() == {"cacheInitialized": False}
    head.start()
    wait_until_equal(lambda: historical.get(f"{own}/readiness").status, 200)
    assert historical.role_total("historical", "segments") == SEGMENTS
    wait_until_equal(lambda: broker.get(serving).status, 200)
    head.kill()
    assert broker.get(serving).status == 200
    assert historical.get(f"{own}/loadstatus").json() == {"cacheInitialized": True}


def test_the_coordinator_logs_once_what_keeps_it_from_placing(start_shelves):
    shelves = start_shelves("--segment-lifetime-seconds", "1")
    head, roomy = shelves.head, shelves.add()
    head.load(batch_spec(events(0, 2000)))
    shelves.await_rounds()
    assert "has room" not in head.log()

    shelves.set_replicas(_default_tier=1, Hot=1)
    shelves.join("historical", capacity="1K")
    shelves.await_historicals(2)
    shelves.configure(decommissioningNodes=[roomy.address, "typo:1"])
    problems = [
        "tier [Hot], which has no historical",
        "decommissioningNodes has [typo:1]",
        "No historical of tier [_default_tier] has room",
        f"[{roomy.address}] cannot finish draining, since no other has room",
    ]
    wait_for(head.log, lambda log: all(problem in log for problem in problems))
    shelves.await_rounds()
    assert [head.log().count(problem) for problem in problems] == [1, 1, 1, 1]
    assert "queries of them fail" not in head.log()
    roomy.kill()
    wait_for(head.log, lambda log: "queries of them fail; raise --capacity" in log)


def test_the_configuration_is_kept_with_its_history(node):
    defaults = node.get(CONFIG).json()
    assert (defaults["maxSegmentsToMove"], defaults["decommissioningNodes"]) == (100, [])
    assert node.post(CONFIG, defaults).status == 200
    changed = {"replicantLifetime": 3, "decommissioningNodes": ["elsewhere:8083"]}
    assert node.call("POST", CONFIG, changed, {"X-Druid-Author": "ann"}).status == 200
    assert "[cloneServers]" in node.post(CONFIG, {"cloneServers": {"a:1": "b:2"}}).error(400)
    assert "[decommisioningNodes]" in node.post(CONFIG, {"decommisioningNodes": ["a:1"]}).error(400)
    assert node.post(CONFIG, b"[").error(400)
    node.restart()
    assert node.get(CONFIG).json() == defaults | changed
    (latest,) = node.get(f"{CONFIG}/history?count=1").json()
    assert (latest["key"], latest["auditInfo"]["author"]) == ("coordinator.config", "ann")
    assert len(node.get(f"{CONFIG}/history").json()) == 2
