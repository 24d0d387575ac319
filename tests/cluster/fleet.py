"""A cluster as in production: two processes for each role, ZooKeeper, MinIO, TLS and the default timeouts."""

import contextlib
import re
import shutil
import signal

from authority import Authority
from client import SUPERVISORS
from journal import read_entry
from minio import Minio
from network import Network
from processes import Node, ReservedPort
from retention import COORDINATOR
from waiting import wait_for, wait_until_equal
from zookeeper import ZooKeeper

ROLES = ("coordinator", "overlord", "historical", "worker", "broker")
LEADER_ROUTES = {"coordinator": COORDINATOR, "overlord": "/druid/indexer/v1"}
BUCKET = "fleet"
LOCATION = f"{BUCKET}/henge"
# The journal is trimmed during a run, but not within one test.
CHECKPOINT_RECORDS = 300


class Member(Node):
    def __init__(self, folder, role, listen, flags):
        super().__init__(folder, ["--roles", role, "--listen", listen, *flags])
        self.name = folder.name
        self.role = role
        self.listen = listen
        # Rises when harm begins, and again when the node is back in service.
        self.upsets = 0

    def losses_of(self, other):
        return self.log().count(f"at {other.listen} is out of contact")

    def terms(self):
        """The record with which each time in office began."""
        return [int(record) for record in re.findall(r"leads as \w+, from record (\d+)", self.log())]

    def abdications(self):
        return self.log().count("no longer leads as")


class Fleet:
    def __init__(self, keep, folder):
        self.network = keep(Network())
        self.zookeeper = keep(ZooKeeper(folder / "zookeeper")).start()
        self.streams = []
        authority = Authority(folder / "authority")
        shared = ["--zookeeper", self.zookeeper.address, *self.open_deep_storage(keep, folder)]
        shared += ["--memory", "512M", "--capacity", "1G", "--checkpoint-records", str(CHECKPOINT_RECORDS)]
        self.nodes = []
        for role, name in ((role, f"{role}-{number}") for role in ROLES for number in (1, 2)):
            listen = keep(ReservedPort()).address
            node = keep(Member(folder / name, role, listen, [*shared, *authority.flags(name)]))
            node.environment = self.network.environment(listen)
            self.nodes.append(node.start())
        self.brokers = self.having("broker")
        self.front = self.brokers[0]
        self.await_health()

    def open_deep_storage(self, keep, folder):
        """Returns the nodes' flags for it."""
        self.minio = keep(Minio(folder / "minio")).start()
        self.minio.put(BUCKET)
        return self.minio.flags(LOCATION)

    def having(self, role):
        return [node for node in self.nodes if node.role == role]

    def twin_of(self, node):
        return next(other for other in self.having(node.role) if other is not node)

    def leader(self, role):
        """As a broker knows it, or None."""
        reply = self.front.get(f"{LEADER_ROUTES[role]}/leader")
        return next((node for node in self.having(role) if f"//{node.address}".encode() in reply.body), None)

    def stream_status(self, supervisor):
        """Empty while it cannot be had."""
        reply = self.front.get(f"{SUPERVISORS}/{supervisor}/status")
        return {} if reply.status == 503 else reply.json()["payload"]

    def peons(self, supervisor):
        """By role, the worker and the start time of each."""
        tasks = self.stream_status(supervisor).get("activeTasks", [])
        workers = {node.address: node for node in self.having("worker")}
        return {task["role"]: (workers.get(task["worker"]), task["startTime"]) for task in tasks}

    def journal_from(self, position):
        (last,) = wait_for(lambda: self.front.role_figures("metadata", "position"))
        return [read_entry(self.minio, LOCATION, number) for number in range(position, int(last) + 1)]

    def await_health(self):
        """Returns once the cluster could lose any node."""
        count = len(self.nodes)
        wait_until_equal(lambda: self.front.role_figures("member", "nodes"), [str(count)] * count)
        for role in LEADER_ROUTES:
            wait_until_equal(lambda role=role: self._standings(role), ["leads", "stands by"])
        wait_until_equal(lambda: self.front.role_figures("member", "election"), ["in contact"] * count)
        for broker in self.brokers:
            broker.await_ready()
        for stream in self.streams:
            wait_until_equal(lambda stream=stream: sorted(self.peons(stream)), ["leader", "standby"])
        wait_until_equal(lambda: self.front.role_total("coordinator", "historicals"), 2)
        wait_until_equal(self._missing_replicas, 0)

    def _standings(self, role):
        return sorted(self.front.role_figures("member", role))

    def _missing_replicas(self):
        reply = self.front.get(f"{COORDINATOR}/loadstatus?full")
        if reply.status == 503:
            return reply.body
        return sum(missing for tier in reply.json().values() for missing in tier.values())

    @contextlib.contextmanager
    def suffering(self, node, harm):
        """`harm` is one of the methods below. Gives a function that waits until the others have noticed."""
        losses = {other: other.losses_of(node) for other in self.nodes if other is not node}
        self.front = next(broker for broker in self.brokers if broker is not node)
        node.upsets += 1
        try:
            with harm(self, node):
                yield lambda: wait_until_equal(
                    lambda: [other.name for other, old in losses.items() if other.losses_of(node) == old], []
                )
            self.await_health()
        finally:
            node.upsets += 1

    @contextlib.contextmanager
    def killed(self, node):
        node.kill()
        try:
            yield
        finally:
            node.start()

    @contextlib.contextmanager
    def stopped(self, node):
        try:
            assert node.stop(signal.SIGTERM) == 0
            yield
        finally:
            node.start()

    @contextlib.contextmanager
    def frozen(self, node):
        node.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            node.process.send_signal(signal.SIGCONT)

    def cut_off(self, node):
        """From the other nodes, ZooKeeper, MinIO and Kafka."""
        return self.network.silence(node.listen)

    def lose_every_disk(self):
        for node in self.nodes:
            node.kill()
            shutil.rmtree(node.data_dir)
        self.zookeeper.kill()
        self.zookeeper.wipe()
        self.zookeeper.start()
        for node in reversed(self.nodes):
            node.start()
