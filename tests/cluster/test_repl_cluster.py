"""The REPL as a node of a cluster in other processes."""

import json
import signal
import subprocess

import pytest
from authority import Authority
from events import await_ids, await_recovery, batch_spec, event, events, json_lines, stored_ids, stream_spec
from processes import HENGE, ReservedPort
from pushes import push_spec
from repl import Repl
from senders import pushers
from waiting import PATIENCE_SECONDS, wait_for, wait_until_equal
from zookeeper import ZooKeeper

ONE_COPY = 'rules _default [{type: "loadForever", tieredReplicants: {_default_tier: 1}}]'


class Cluster:
    """Its first node leads, and has the broker."""

    def __init__(self, start_node, listen, folder):
        self._start_node = start_node
        self._shared = ("--deep-storage", folder / "deep", "--capacity", "1G")
        self.listen = listen
        self.head = start_node("--roles", "coordinator,overlord,broker", "--listen", listen, *self._shared)
        self.repl = Repl(folder, "--join", listen)

    def add(self, roles, *, has_storage=True):
        node = self._start_node(
            "--roles", roles, "--join", self.listen, *(self._shared if has_storage else ())
        )
        self.repl.run(f'wait until (nodes).node contains "{node.address}"')
        return node

    def by_node(self, key, *commands):
        return {row["node"]: row[key] for row in self.repl.value(*commands or ["nodes"])}


@pytest.fixture
def cluster(start_node, closing, tmp_path):
    return Cluster(start_node, closing(ReservedPort()).address, tmp_path)


def test_it_joins_only_under_the_clusters_tls(start_node, closing, tmp_path):
    authority = Authority(tmp_path / "ours")
    listen = closing(ReservedPort()).address
    node = start_node("--listen", listen, *authority.flags("server")).await_ready()
    node.load(batch_spec(events(0, 10)))
    count = "sql SELECT COUNT(*) AS n FROM events"
    assert Repl(tmp_path, "--join", listen, *authority.flags("operator")).value(count) == [{"n": 10}]
    for flags in ((), Authority(tmp_path / "theirs").flags("stranger", trusted=authority)):
        refusal = Repl(tmp_path, "--join", listen, *flags).failure(count, status=3)
        assert refusal.startswith(f"henge: Cannot join the node at {listen}: ")
        assert "TLS" in refusal
    wait_for(node.log, lambda log: "has left" in log)
    assert "out of contact" not in node.log()


def test_it_says_at_once_that_nobody_is_there(closed_port, tmp_path):
    assert closed_port.address in Repl(tmp_path, "--join", closed_port.address).failure("nodes", status=3)


def test_it_takes_a_running_servers_config(start_node, closing, tmp_path):
    listen = closing(ReservedPort()).address
    _, certificate, _, key, _, authority = Authority(tmp_path / "ours").flags("server")
    settings = {"listen": listen, "tls-cert": certificate, "tls-key": key, "tls-ca": authority}
    config = tmp_path / "henge.toml"
    config.write_text("".join(f'{name} = "{value}"\n' for name, value in settings.items()))
    node = start_node("--config", config).await_ready()
    with config.open("a") as file:
        file.write(f'data-dir = "{node.data_dir}"\nhttp = "{node.address}"\nroles = ["historical"]\n')
    nodes = Repl(tmp_path, "--config", config, "--join", listen).value("nodes")
    assert [len(row["roles"]) for row in nodes] == [5, 0]


def test_it_loads_lists_and_asks_across_nodes(cluster, tmp_path):
    first, second = cluster.add("historical,worker"), cluster.add("historical")
    (tmp_path / "rows.json").write_text(json_lines(events(0, 10)))
    assert cluster.repl.value("load rows.json -d events --time-column time")["rows"] == 10
    assert stored_ids(cluster.head) == list(range(10))
    cluster.repl.run("balance")
    segments = cluster.repl.value("segments events")
    assert [sorted(row["nodes"]) for row in segments] == [sorted([first.address, second.address])] * 2
    assert cluster.by_node("role", "actors loader") == {
        first.address: "historical",
        second.address: "historical",
    }
    port = second.address.split(":")[1]
    assert cluster.repl.value(f"send historical@{port} GetStatus")["segments"] == 2
    assert f"historical@{second.address}" in cluster.repl.failure("status historical")
    assert cluster.repl.value("send metadata FindSegments filter={datasource: 'events'}")[0]["rows"] == 5


def test_a_frozen_node_shows_as_silent(cluster):
    node = cluster.add("historical")
    with subprocess.Popen(
        [HENGE, "repl", "--json", *cluster.repl.flags],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        process.stdin.write("print count(nodes)\n")
        process.stdin.flush()
        assert process.stdout.readline() == "3\n"
        node.freeze()
        printed, _ = process.communicate(f"actors @{node.address}\n", PATIENCE_SECONDS)
    assert [(row["kind"], row["status"]) for row in json.loads(printed)] == [
        ("member", {"problem": "does not answer"})
    ]


def test_it_watches_nodes_tasks_and_segments_of_other_processes(cluster):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [HENGE, "repl", "--json", *cluster.repl.flags, "-c", "watch"], **streams
    ) as process:
        assert process.stderr.readline().startswith("Watching")
        seen = []

        def await_event(*wanted):
            while wanted not in seen:
                happened = json.loads(process.stdout.readline())
                about = happened["subject"] if happened["topic"] == "node" else happened["node"]
                seen.append((happened["topic"], happened["what"], about))

        try:
            node = cluster.add("historical,worker")
            await_event("node", "joined", node.address)
            cluster.head.load(batch_spec([event(0)]))
            await_event("task", "succeeded", cluster.head.address)
            await_event("segment", "published", cluster.head.address)
            await_event("segment", "loaded", node.address)
            cluster.repl.run("stop worker")
            await_event("node", "changed", node.address)
            node.kill()
            await_event("node", "left", node.address)
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE_SECONDS) == 130
    assert seen.count(("node", "joined", node.address)) == 1


def test_roles_move_to_other_nodes_under_a_stream_and_lose_nothing(cluster):
    first, second = cluster.add("historical,worker"), cluster.add("broker")
    cluster.head.supervise(push_spec())
    cluster.head.await_stream(state="RUNNING")
    with pushers(cluster.head) as senders:
        for commands in (
            ["handoff events", f"place historical {second.address}", f"place worker {second.address}"],
            [f"drain {first.address}", f"stop worker@{first.address}", f"stop historical@{first.address}"],
            ["stop overlord", f"place overlord {first.address}"],
            ["stop coordinator", f"place coordinator {second.address}", "handoff events"],
            ["stop coordinator", f"place coordinator {cluster.head.address}"],
            [
                "restart supervisor:events",
                "restart peon:events",
                "restart worker",
                "restart loader",
                "restart metadata",
            ],
        ):
            senders.await_more(cluster.head)
            cluster.repl.run(*commands)
        senders.await_more(cluster.head)
    senders.check_stored(cluster.head)
    assert (
        cluster.by_node("roles").items()
        >= {
            cluster.head.address: ["coordinator", "broker"],
            first.address: ["overlord"],
            second.address: ["historical", "worker", "broker"],
        }.items()
    )


def test_a_role_is_refused_where_it_cannot_run(cluster):
    node = cluster.add("broker", has_storage=False)
    repl = cluster.repl
    assert "needs the cluster's deep storage" in repl.failure(f"place historical {node.address}")
    assert "stop it there first" in repl.failure(f"place overlord {node.address}", status=3)
    assert "without an HTTP port" in repl.failure("place broker here")
    assert "has no worker role" in repl.failure(f"stop worker@{node.address}")
    assert cluster.by_node("roles")[node.address] == ["broker"]


def test_balance_and_drain_move_segments(cluster):
    first = cluster.add("historical,worker")
    cluster.repl.run(ONE_COPY)
    days = [event(number) | {"time": f"2024-01-{number + 10}"} for number in range(8)]
    cluster.head.load(batch_spec(days))
    second = cluster.add("historical")
    for command, counts in (
        ("balance", (4, 4)),
        (f"drain {second.address}", (8, 0)),
        (f"undrain {second.address}; balance", (4, 4)),
    ):
        held = cluster.by_node("segments", command)
        assert (held[first.address], held[second.address]) == counts, command
        assert stored_ids(cluster.head) == list(range(8))
    refusal = cluster.repl.run(f"drain {second.address}", f"drain {first.address}", status=1).stderr
    assert "keeps its historical's work, since every other is drained" in refusal
    paused = ("http post /druid/coordinator/v1/config {pauseCoordination: true}", "balance")
    assert "pauseCoordination" in cluster.repl.failure(*paused, status=1)


def test_a_partition_reader_is_restarted(cluster, kafka):
    cluster.add("historical,worker")
    cluster.head.supervise(stream_spec(kafka))
    kafka.produce(events(0, 30))
    await_ids(cluster.head, range(30))
    readers = cluster.repl.value("actors partition-reader")
    assert [reader["parent"].split("@")[0] for reader in readers] == ["stream-peon:events/0"] * 3
    cluster.repl.run("restart partition-reader:events/1")
    kafka.produce(events(30, 60))
    await_recovery(cluster.head, range(60))


def test_with_zookeeper_a_placed_coordinator_stands_by_and_a_restarted_one_gives_way(
    start_node, closing, tmp_path
):
    zookeeper = closing(ZooKeeper(tmp_path / "zookeeper")).start()
    shared = ("--zookeeper", zookeeper.address, "--deep-storage", tmp_path / "deep")
    first = start_node("--roles", "coordinator,overlord", *shared)
    second = start_node("--roles", "broker,historical,worker", *shared).await_ready()
    wait_for(lambda: second.role_figures("overlord", "tasks"))
    second.load(batch_spec(events(0, 10)))
    repl = Repl(tmp_path, *shared)

    def roles():
        return [row["roles"][:2] for row in repl.value("nodes")][:2]

    repl.run(
        f"place coordinator {second.address}",
        f'wait until (status member@{second.address}).coordinator == "stands by"',
    )
    assert roles() == [["coordinator", "overlord"], ["coordinator (standby)", "historical"]]
    repl.run("restart coordinator")
    wait_until_equal(roles, [["coordinator (standby)", "overlord"], ["coordinator", "historical"]])
    repl.run(f"stop coordinator@{second.address}")
    wait_until_equal(roles, [["coordinator", "overlord"], ["historical", "worker"]])
    repl.run("wait until (ready)")
    first.load(batch_spec(events(10, 20), append=True))
    assert stored_ids(second) == list(range(20))
