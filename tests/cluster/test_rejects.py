"""Events that a stream dropped or could not parse: keeping, listing, replaying and discarding them."""

import base64
import itertools
import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
from client import SUPERVISORS
from events import PARTITIONS, TOPIC, data_schema, event, events, stored_ids, stream_spec
from processes import ReservedPort
from pushes import TEXT, push, push_spec
from retention import COLLECTING, EVENTS, await_collection, kill
from tranquility_configs import DOORS, await_config
from waiting import PATIENCE_SECONDS, wait_for, wait_until_equal

WINDOW = {"windowPeriod": "PT10M"}
WRONG_TIME = data_schema() | {"timestampSpec": {"column": "when"}}
NAMES = (f"räjects {n}" for n in itertools.count())


@pytest.fixture(scope="module")
def server(start):
    return start()


def route(supervisor):
    return f"/henge/v1/supervisors/{quote(supervisor)}/rejects"


def listing(node, supervisor="events", query="limit=10000"):
    return node.get(f"{route(supervisor)}?{query}").json()


def kept_ids(node, supervisor="events"):
    return [json.loads(kept["event"])["id"] for kept in listing(node, supervisor)["events"]]


def replay(node, supervisor="events", query=""):
    return node.post(f"{route(supervisor)}/replay?{query}").json()


def discard(node, supervisor="events", query=""):
    return node.call("DELETE", f"{route(supervisor)}?{query}").json()


def ids_of(node, datasource):
    return [number for (number,) in node.sql_rows(f'SELECT id FROM "{datasource}" ORDER BY id')]


def timely(number):
    return event(number) | {"time": int(time.time() * 1000)}


def test_each_reason_is_listed_replayed_and_discarded(server):
    name = server.supervise(push_spec(next(NAMES), io=WINDOW))
    early = event(2) | {"time": "2999-01-01"}
    assert push(server, [timely(0), event(1), early, {"id": 3, "time": "nevér"}], name) == (4, 1)
    assert push(server, b"caf\xe9\n", name, headers=TEXT) == (1, 0)

    live = listing(server, name)
    assert (live["counts"], live["letGo"]) == ({"late": 1, "early": 1, "unparseable": 2}, 0)
    late, _, timeless, binary = live["events"]
    assert late | {"arrived": None} == {
        "reason": "late",
        "eventTime": "2024-01-02T00:00:00.001Z",
        "arrived": None,
        "origin": {"type": "push"},
        "event": json.dumps(event(1)),
    }
    assert "nevér" in timeless["problem"]
    assert base64.b64decode(binary["eventBase64"]) == b"caf\xe9"
    page = listing(server, name, "reason=unparseable&limit=1")
    assert (page["events"], page["nextOffset"]) == ([timeless], 1)
    page = listing(server, name, "reason=unparseable&offset=1")
    assert (page["events"], page["nextOffset"]) == ([binary], None)

    assert replay(server, name, "reason=late") == {"stored": 1, "filtered": 0, "kept": 3}
    assert ids_of(server, name) == [0, 1]
    assert listing(server, name)["events"] == live["events"][1:]
    assert discard(server, name, "reason=early") == {"discarded": 1, "kept": 2}
    assert replay(server, name) == {"stored": 0, "filtered": 0, "kept": 2}
    assert discard(server, name) == {"discarded": 2, "kept": 0}
    assert (listing(server, name)["bytes"], ids_of(server, name)) == (0, [0, 1])


def test_a_request_that_is_not_understood_changes_nothing(server):
    name = server.supervise(push_spec(next(NAMES), io=WINDOW))
    push(server, events(0, 1), name)
    for query, named in [
        ("reasons=late", "[reasons]"),
        ("reason=old", "late, early"),
        ("reason=", "late, early"),
    ]:
        assert named in server.call("DELETE", f"{route(name)}?{query}").error(400)
    assert "one of" in server.call("DELETE", f"{route(name)}?reason=early&reason=late").error(400)
    assert "no body" in server.call("DELETE", route(name), {"reason": "early"}).error(400)
    assert "at most 10000" in server.get(f"{route(name)}?limit=10001").error(400)
    assert "[absent]" in server.get(route("absent")).error(404)
    assert "maxRejectedBytes" in server.post(SUPERVISORS, push_spec(name, maxRejectedBytes=2**40)).error(400)
    assert kept_ids(server, name) == [0]


def test_a_mended_spec_replays_json_and_text_pushes_once_however_many_ask(server):
    name = next(NAMES)
    io = {"inputFormat": {"type": "csv", "columns": ["time", "id"]}, "taskCount": 2}
    server.supervise(push_spec(name, schema=WRONG_TIME, io=io))
    assert push(server, events(0, 50), name) == (50, 0)
    assert push(server, b"2024-01-01,50\nnever,51", name, headers=TEXT) == (2, 0)
    server.supervise(push_spec(name, io=io | {"taskCount": 1}))

    def replay_and_look(_):
        return replay(server, name)["stored"], ids_of(server, name)

    with ThreadPoolExecutor(4) as pool:
        outcomes = sorted(pool.map(replay_and_look, range(4)))
    assert outcomes == [(stored, list(range(51))) for stored in (0, 0, 0, 51)]
    (left,) = listing(server, name)["events"]
    assert left["event"] == "never,51"
    assert "[never]" in left["problem"]


def test_what_a_tranquility_config_drops_is_replayed_through_its_parser(start_node, tmp_path):
    config = tmp_path / "doors.json"
    config.write_text(DOORS)
    node = await_config(start_node("--tranquility", config))
    now = int(time.time())
    assert push(node, f"{now}|a\n{now - 86400}|b\njammed".encode(), "doors", headers=TEXT) == (3, 1)
    assert replay(node, "doors") == {"stored": 1, "filtered": 0, "kept": 1}
    assert node.sql_rows("SELECT door, SUM(openings) FROM doors GROUP BY 1") == [["A", 1], ["B", 1]]
    assert [kept["event"] for kept in listing(node, "doors")["events"]] == ["jammed"]


def test_a_flood_keeps_the_latest_and_counts_the_rest(server):
    name = server.supervise(push_spec(next(NAMES), io=WINDOW, maxRejectedBytes=100_000))
    for start in range(0, 6000, 2000):
        push(server, events(start, start + 2000), name)
    flooded = listing(server, name)
    assert 90_000 < flooded["bytes"] <= 100_000
    latest = list(range(flooded["letGo"], 6000))
    assert kept_ids(server, name) == latest
    assert replay(server, name)["stored"] == len(latest)
    assert (ids_of(server, name), listing(server, name)["letGo"]) == (latest, flooded["letGo"])


def test_they_outlive_their_supervisor_but_not_their_datasource(start_node):
    node = start_node(*COLLECTING).await_ready()
    node.supervise(push_spec(io=WINDOW))
    push(node, [event(0), {"id": 1}])
    node.post(f"{SUPERVISORS}/events/terminate").json()
    assert kept_ids(node) == [0, 1]
    assert "terminated" in node.post(f"{route('events')}/replay").error(400)
    node.supervise(push_spec() | {"suspended": True})
    assert replay(node) == {"stored": 1, "filtered": 0, "kept": 1}
    assert stored_ids(node) == [0]
    node.post(f"{SUPERVISORS}/events/terminate").json()
    node.call("DELETE", EVENTS).json()
    assert kept_ids(node) == [1]
    kill(node)
    assert kept_ids(node) == []
    wait_until_equal(lambda: list(node.data_dir.glob("deep-storage/**/*.rejects")), [])
    assert await_collection(node) == set()


def test_kafka_messages_are_kept_once_through_a_sigkill(node, kafka):
    spec = stream_spec(kafka)
    spec["spec"]["ioConfig"] |= {"lateMessageRejectionStartDateTime": "2024-01-02"}
    node.supervise(spec)

    def await_kept(wanted):
        wait_for(lambda: sum(listing(node)["counts"].values()) >= len(wanted))
        assert sorted(kept_ids(node)) == list(wanted)

    # Each message has a late event and a good one.
    kafka.produce([json.dumps(events(n, n + 2)).encode() for n in range(0, 20, 2)])
    await_kept(range(0, 20, 2))
    node.restart()
    await_kept(range(0, 20, 2))
    for kept in listing(node)["events"]:
        offset, partition = divmod(json.loads(kept["event"])["id"] // 2, PARTITIONS)
        assert kept["origin"] == {"type": "kafka", "topic": TOPIC, "partition": partition, "offset": offset}
    assert replay(node) == {"stored": 10, "filtered": 0, "kept": 0}
    node.restart()
    assert (stored_ids(node), kept_ids(node)) == (list(range(20)), [])


def test_a_follower_that_takes_over_has_them(start_node, closed_port, tmp_path):
    shared = ("--deep-storage", tmp_path / "deep-storage")
    node = start_node(
        "--roles", "coordinator,overlord,broker,historical", "--listen", closed_port.address, *shared
    )
    workers = [start_node("--roles", "worker", "--join", closed_port.address, *shared) for _ in range(2)]
    node.await_ready().supervise(push_spec(io=WINDOW | {"replicas": 2}))
    peons = wait_for(
        lambda: {peon["role"]: peon["worker"] for peon in node.stream_status()["activeTasks"]},
        lambda peons: peons.keys() == {"leader", "standby"},
    )
    push(node, events(0, 5))
    next(worker for worker in workers if worker.address == peons["leader"]).kill()
    wait_for(lambda: node.get(route("events")).status == 200)
    assert kept_ids(node) == list(range(5))
    assert replay(node)["stored"] == 5
    assert stored_ids(node) == list(range(5))


@pytest.mark.parametrize("is_replayed", [False, True], ids=["pushed", "replayed"])
def test_events_of_very_many_time_chunks_are_published_in_coarser_ones(server, is_replayed):
    schema = data_schema() | {"granularitySpec": {"segmentGranularity": "hour", "rollup": False}}
    name = server.supervise(push_spec(next(NAMES), schema=schema, io=WINDOW if is_replayed else None))
    hourly = [{"time": 946_684_800_000 + hour * 3_600_000, "id": hour} for hour in range(25_000)]
    assert push(server, hourly, name) == (25_000, 0 if is_replayed else 25_000)
    if is_replayed:
        assert replay(server, name)["stored"] == 25_000
    assert server.post(f"{SUPERVISORS}/{quote(name)}/suspend").status == 200
    wait_until_equal(lambda: server.stream_status(quote(name))["state"], "SUSPENDED")
    assert server.sql_rows(f"SELECT COUNT(*) FROM sys.segments WHERE datasource = '{name}'") == [[35]]
    assert ids_of(server, name) == list(range(25_000))


def test_a_node_without_the_cluster_s_deep_storage_says_so(start_node, closing, tmp_path):
    address = closing(ReservedPort()).address
    shared = ("--deep-storage", tmp_path / "deep-storage")
    head = start_node("--listen", address, *shared).await_ready()
    apart = start_node("--roles", "broker", "--join", address).await_ready()
    sharing = start_node("--roles", "broker", "--join", address, *shared).await_ready()
    head.supervise(push_spec(io=WINDOW))
    push(apart, events(0, 3))
    for method, path in [("GET", ""), ("POST", "/replay"), ("DELETE", "")]:
        problem = apart.call(method, route("events") + path).error(400)
        assert "--deep-storage" in problem and "discard" not in problem
    assert kept_ids(sharing) == [0, 1, 2]
    assert replay(sharing)["stored"] == 3


@pytest.mark.parametrize(
    ("step", "stored"),
    [("after-upload", 200), ("after-publish", 200), ("before-rewrite", 200), ("after-rewrite", 400)],
)
def test_a_replay_that_is_killed_adds_each_event_once(node, step, stored):
    node.environment = {"HENGE_CRASH_AT": step}
    node.restart()
    node.supervise(push_spec(io=WINDOW))
    push(node, events(0, 200))
    assert replay(node)["stored"] == 200
    push(node, events(200, 400))
    with pytest.raises(ConnectionError):
        replay(node)
    assert node.process.wait(PATIENCE_SECONDS) == -signal.SIGKILL

    node.environment = {}
    node.start().await_ready()
    assert (stored_ids(node), kept_ids(node)) == (list(range(stored)), list(range(stored, 400)))
    assert replay(node) == {"stored": 400 - stored, "filtered": 0, "kept": 0}
    assert stored_ids(node) == list(range(400))
