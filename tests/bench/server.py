"""Henge as a server process, asked over HTTP. Settings that are not given are its defaults."""

import http.client
import json
import os
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from answers import Row, with_times
from workloads import EVENTS, Query, Workload

SQL_ROUTE = "/druid/v2/sql"
NO_CACHES = dict.fromkeys(
    ("useCache", "populateCache", "useResultLevelCache", "populateResultLevelCache"), False
)
INPUT_FORMATS = {".json": {"type": "json"}, ".csv": {"type": "csv", "findColumnsFromHeader": True}}


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_bytes(pid: int, kind: str = "VmRSS") -> int:
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{kind}:")[1].split()[0]) * 1024


def sql_request(query: Query) -> bytes:
    return json.dumps({"query": query["sql"], "context": NO_CACHES}).encode()


class Henge:
    name = "Henge"

    def __init__(
        self, binary: Path, folder: Path, flags: tuple[str, ...] = (), cores: int | None = None
    ) -> None:
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.address = f"127.0.0.1:{port}"
        allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
        serve = ["serve", "--data-dir", str(folder), "--http", self.address, "--log-level", "warning"]
        self.process = subprocess.Popen(["taskset", "--cpu-list", allowed, binary, *serve, *flags])
        self.connection = http.client.HTTPConnection(self.address)
        self.headers: dict[str, str] = {}
        self.peak_heap_bytes = 0
        while not self.is_ready():
            time.sleep(0.005)

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()

    def is_ready(self) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError("Henge did not start")
        try:
            self.call("GET", "/druid/broker/v1/readiness")
        except (ConnectionError, RuntimeError):
            self.connection.close()
            return False
        return True

    def send(self, method: str, path: str, body: bytes | None, kind: str = "application/json") -> bytes:
        self.connection.request(method, path, body, self.headers | {"Content-Type": kind})
        response = self.connection.getresponse()
        answer = response.read()
        if response.status != 200:
            raise RuntimeError(f"{method} {path}: {answer.decode()}")
        return answer

    def call(self, method: str, path: str, body: object = None) -> Any:
        return json.loads(
            self.send(method, path, None if body is None else json.dumps(body).encode()) or "null"
        )

    @contextmanager
    def watching_heap(self) -> Iterator[None]:
        """Anonymous resident memory: the heap and stacks, without mapped files."""

        def watch() -> None:
            while not done.wait(0.02):
                self.peak_heap_bytes = max(self.peak_heap_bytes, resident_bytes(self.process.pid, "RssAnon"))

        done = threading.Event()
        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def load(self, file: Path, workload: Workload = EVENTS) -> None:
        self.run_task(file, workload.data_schema())

    def run_task(self, file: Path, data_schema: dict[str, Any], *, append: bool = False) -> None:
        io = {
            "inputSource": {"type": "local", "files": [str(file)]},
            "inputFormat": INPUT_FORMATS[file.suffix],
            "appendToExisting": append,
        }
        spec = {"type": "index_parallel", "spec": {"dataSchema": data_schema, "ioConfig": io}}
        with self.watching_heap():
            route = (
                f"/druid/indexer/v1/task/{self.call('POST', '/druid/indexer/v1/task', spec)['task']}/status"
            )
            while (status := self.call("GET", route)["status"])["status"] == "RUNNING":
                time.sleep(0.05)
        if status["status"] != "SUCCESS":
            raise RuntimeError(status["errorMsg"])

    def settle(self, workload: Workload) -> None:
        """A load leaves no work behind."""

    def stored_bytes(self) -> int:
        return sum(
            file.stat().st_size for file in (self.folder / "deep-storage").rglob("*") if file.is_file()
        )

    def segment_count(self) -> int:
        return len(self.ask({"sql": "SELECT segment_id FROM sys.segments WHERE is_published = 1"}))

    def fetch(self, query: Query) -> bytes:
        return self.send("POST", SQL_ROUTE, sql_request(query))

    def rows(self, query: Query, fetched: bytes) -> list[Row]:
        return with_times(json.loads(fetched))

    def ask(self, query: Query) -> list[Row]:
        return self.rows(query, self.fetch(query))


class NativeQueries:
    """Asks a server the native twin of a query, and gives the rows that the SQL would."""

    def __init__(self, server: Henge) -> None:
        self.server = server

    def fetch(self, query: Query) -> bytes:
        native = query["native"] | {"context": NO_CACHES | {"skipEmptyBuckets": True}}
        return self.server.send("POST", "/druid/v2", json.dumps(native).encode())

    def rows(self, query: Query, fetched: bytes) -> list[Row]:
        rows = []
        for entry in json.loads(fetched):
            found = entry.get("event") or entry["result"]
            bucket = {} if query["native"]["granularity"] == "all" else {"t": entry["timestamp"]}
            rows += [row | bucket for row in (found if isinstance(found, list) else [found])]
        return with_times(rows)
