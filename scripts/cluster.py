"""Runs a temporary cluster on loopback: ZooKeeper, two masters, two data nodes and a broker.

scripts/cluster builds the binary, and runs this with HENGE_BUILD_DIR naming its folder.
"""

import argparse
import contextlib
import http.client
import json
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from launching import LaunchError, call, exit_code_of, on_ending_signals, say, wait_for

NODES = {
    "master-1": "coordinator,overlord",
    "master-2": "coordinator,overlord",
    "data-1": "historical,worker",
    "data-2": "historical,worker",
    "broker": "broker",
}
LEADER_ROUTES = {"coordinator": "/druid/coordinator/v1/leader", "overlord": "/druid/indexer/v1/leader"}
ZOOKEEPER_CLASSES = "/usr/share/java/zookeeper.jar:/usr/share/java/slf4j-simple.jar"
PAGES = ["/home", "/search", "/home", "/docs"]


class Program:
    """Its port and its folder outlive its restarts."""

    def __init__(self, folder: Path, purpose: str) -> None:
        folder.mkdir()
        self.folder = folder
        self.name = folder.name
        self.purpose = purpose
        # Bound but not listening, this keeps the port from others and lets the program have it.
        self._port = socket.socket()
        self._port.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._port.bind(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._port.getsockname()[1]}"
        self._process: subprocess.Popen[bytes] | None = None
        self._restarts_at: float | None = None

    @property
    def pid(self) -> int:
        assert self._process
        return self._process.pid

    def start(self, command: Sequence[str | Path]) -> None:
        self._command = command
        with (self.folder / "log").open("ab") as log:
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def has_ended(self) -> bool:
        return self._process is None or self._process.poll() is not None

    def check_running(self) -> None:
        if self.has_ended():
            raise LaunchError(f"{self.name} did not start: {(self.folder / 'log').read_text()}")

    def restart_if_ended(self, pause_seconds: int) -> None:
        if not self.has_ended():
            return
        if self._restarts_at is None:
            self._restarts_at = time.monotonic() + pause_seconds
            report(f"{self.name} has ended, and starts again in {pause_seconds} s")
        elif time.monotonic() >= self._restarts_at:
            self._restarts_at = None
            self.start(self._command)
            report(f"{self.name} runs again, with pid {self.pid}")

    def close(self) -> None:
        """With SIGKILL, since nothing that it holds is kept, and it may be frozen."""
        if self._process:
            self._process.kill()
            self._process.wait()
        self._port.close()


def report(event: str) -> None:
    say(f"{time.strftime('%T')}  {event}")


def zookeeper_command(zookeeper: Program) -> list[str | Path]:
    host, port = zookeeper.address.split(":")
    config = zookeeper.folder / "zoo.cfg"
    config.write_text(
        f"tickTime=2000\ndataDir={zookeeper.folder / 'data'}\nclientPortAddress={host}\nclientPort={port}\n"
        "admin.enableServer=false\n"
    )
    server = "org.apache.zookeeper.server.ZooKeeperServerMain"
    return ["java", "-Xmx128m", "-XX:-UsePerfData", "-cp", ZOOKEEPER_CLASSES, server, config]


def load_spec() -> dict[str, object]:
    rows = [{"time": f"2024-01-0{day}", "page": page} for day in range(1, 5) for page in PAGES]
    return {
        "type": "index_parallel",
        "spec": {
            "dataSchema": {
                "dataSource": "views",
                "timestampSpec": {"column": "time"},
                "dimensionsSpec": {"dimensions": ["page"]},
                "granularitySpec": {"segmentGranularity": "day", "rollup": False},
            },
            "ioConfig": {
                "inputSource": {"type": "inline", "data": "\n".join(map(json.dumps, rows))},
                "inputFormat": {"type": "json"},
                "appendToExisting": True,
            },
        },
    }


class Cluster:
    def __init__(self, henge: Path, folder: Path, stack: contextlib.ExitStack) -> None:
        def add(name: str, purpose: str) -> Program:
            return stack.enter_context(contextlib.closing(Program(folder / name, purpose)))

        self._folder = folder
        zookeeper = add("zookeeper", "elections")
        zookeeper.start(zookeeper_command(zookeeper))
        self._nodes = {name: add(name, roles) for name, roles in NODES.items()}
        self._programs = [zookeeper, *self._nodes.values()]
        shared = ["--zookeeper", zookeeper.address, "--deep-storage", str(folder / "deep-storage")]
        for node in self._nodes.values():
            own = ["--roles", node.purpose, "--http", node.address, "--data-dir", str(node.folder / "data")]
            node.start([henge, "serve", "--memory", "1G", *own, *shared])

    def _ask_broker(self, path: str) -> str | None:
        with contextlib.suppress(OSError, http.client.HTTPException):
            status, text = call(self._nodes["broker"].address, "GET", path)
            return text if status == 200 else None
        return None

    def leader(self, role: str) -> Program | None:
        url = self._ask_broker(LEADER_ROUTES[role]) or ""
        return next((node for node in self._nodes.values() if f"//{node.address}" in url), None)

    def _has_standby(self, role: str) -> bool:
        """Until it is in line, a leader that is killed may be back before it."""
        nodes = json.loads(self._ask_broker("/henge/v1/roles") or "{}").values()
        return any(roles.get("member", {}).get(role) == "stands by" for roles in nodes)

    def is_ready(self) -> bool:
        for program in self._programs:
            program.check_running()
        members = ("/druid/coordinator/v1/servers", "/druid/indexer/v1/workers")
        return (
            all(len(json.loads(self._ask_broker(path) or "[]")) == 2 for path in members)
            and all(map(self._has_standby, LEADER_ROUTES))
            and all(map(self.leader, LEADER_ROUTES))
            and self._ask_broker("/druid/broker/v1/readiness") is not None
        )

    def introduce(self) -> None:
        say(f"{'name':10} {'roles':21} {'address':16} pid")
        for program in self._programs:
            say(f"{program.name:10} {program.purpose:21} {program.address:16} {program.pid}")
        spec = self._folder / "load.json"
        spec.write_text(json.dumps(load_spec()))
        url = f"http://{self._nodes['broker'].address}"
        leader = self.leader("coordinator") or self._nodes["master-1"]
        things = {
            "Load 16 events": f"curl {url}/druid/indexer/v1/task -d {shlex.quote(f'@{spec}')}",
            "Query them": f"curl {url}/druid/v2/sql -d 'SELECT page, COUNT(*) AS n FROM views GROUP BY 1'",
            "See the replicas": f"curl '{url}/druid/coordinator/v1/servers?simple'",
            "Kill the leader": f"kill -KILL {leader.pid}",
            "See who leads": f"curl {url}{LEADER_ROUTES['coordinator']}",
            "Freeze a data node": f"kill -STOP {self._nodes['data-1'].pid}",
            "Wake it": f"kill -CONT {self._nodes['data-1'].pid}",
        }
        say("\nTry these in another terminal, and load and query again in between:\n")
        for purpose, command in things.items():
            say(f"  {purpose + ':':20}{command}")
        say(f"\nLogs are in {self._folder}/*/log. Ctrl-C stops everything, and deletes that folder.\n")

    def look_after(self, restart_seconds: int) -> None:
        leaders: dict[str, Program] = {}
        while True:
            for program in self._programs:
                program.restart_if_ended(restart_seconds)
            for role in LEADER_ROUTES:
                if (leader := self.leader(role)) and leader is not leaders.get(role):
                    leaders[role] = leader
                    report(f"{leader.name} leads as {role}")
            time.sleep(0.25)


def run(build: Path, restart_seconds: int) -> None:
    with contextlib.ExitStack() as stack:
        try:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="henge-cluster-")))
            cluster = Cluster(build / "henge", folder, stack)
            wait_for(cluster.is_ready, "the cluster to be ready")
            cluster.introduce()
            cluster.look_after(restart_seconds)
        finally:
            # A second Ctrl-C must not cut the cleaning up short.
            on_ending_signals(signal.SIG_IGN)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/cluster", description=__doc__)
    parser.add_argument(
        "--restart-seconds",
        type=int,
        default=30,
        help="how long a process that ends stays down (default: %(default)s)",
    )
    restart_seconds = parser.parse_args().restart_seconds
    return exit_code_of("cluster", lambda build: run(build, restart_seconds))


if __name__ == "__main__":
    sys.exit(main())
