"""The two engines behind one small interface: load a file of events, and answer a query."""

import http.client
import json
import socket
import subprocess
import sys
import threading
import time
from datetime import datetime
from pathlib import Path
from typing import Any

import duckdb

Query = dict[str, Any]
Row = dict[str, Any]

TEXTS = ["event_type", "country", "device", "browser", "campaign", "site", "page", "user_id", "referrer"]
LONGS = ["status", "latency_ms", "bytes"]
DOUBLES = ["revenue"]
NO_CACHES = dict.fromkeys(
    ("useCache", "populateCache", "useResultLevelCache", "populateResultLevelCache"), False
)


def events_file(folder: Path, rows: int, *, shuffled: bool = False) -> Path:
    """Generates the file unless it is there."""
    path = folder / f"events-{rows}{'-shuffled' if shuffled else ''}.json"
    if path.exists():
        return path
    print(f"Generating {path}", file=sys.stderr)
    folder.mkdir(parents=True, exist_ok=True)
    order = 'ORDER BY hash("timestamp", user_id)' if shuffled else ""
    with duckdb.connect(config={"temp_directory": str(folder / "sorting")}) as database:
        database.execute((Path(__file__).parent / "events.sql").read_text().replace("$rows", str(rows)))
        partial = path.with_suffix(".partial")
        database.execute(f"COPY (FROM generated {order}) TO ? (FORMAT json)", [str(partial)])
    return partial.rename(path)


def time_load(engine: "DuckDB | Henge", events: Path) -> float:
    """In seconds, with the file in the page cache."""
    with events.open("rb") as file:
        while file.read(1 << 24):
            pass
    began = time.perf_counter()
    engine.load(events)
    return time.perf_counter() - began


def folder_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def time_of(text: str) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=None)


def data_schema(datasource: str, segment_granularity: str, longs: list[str] = LONGS) -> dict[str, Any]:
    dimensions = [
        {"type": kind, "name": name}
        for kind, names in (("string", TEXTS), ("long", longs), ("double", DOUBLES))
        for name in names
    ]
    return {
        "dataSource": datasource,
        "timestampSpec": {"column": "timestamp", "format": "iso"},
        "dimensionsSpec": {"dimensions": dimensions},
        "granularitySpec": {"segmentGranularity": segment_granularity, "rollup": False},
    }


class DuckDB:
    """In this process, on a database file. Settings that are not given are its defaults."""

    def __init__(self, folder: Path, memory_mib: int | None = None) -> None:
        self.folder = folder
        self.database = duckdb.connect(folder / "events.duckdb")
        if memory_mib:
            self.database.execute(f"SET memory_limit = '{memory_mib}MiB'")

    def close(self) -> None:
        self.database.close()

    def load(self, events: Path) -> None:
        types = {"timestamp": "TIMESTAMP"} | dict.fromkeys(TEXTS, "VARCHAR")
        types |= dict.fromkeys(LONGS, "BIGINT") | dict.fromkeys(DOUBLES, "DOUBLE")
        self.database.execute(
            'CREATE TABLE events AS SELECT "timestamp" AS __time, * EXCLUDE ("timestamp") '
            f"FROM read_json(?, format = 'newline_delimited', columns = {types})",
            [str(events)],
        )
        self.database.execute("CHECKPOINT")

    def stored_bytes(self) -> int:
        return folder_bytes(self.folder)

    def ask(self, query: Query) -> list[Row]:
        answer = self.database.execute(query["sql"])
        names = [column[0] for column in answer.description]
        return [dict(zip(names, row, strict=True)) for row in answer.fetchall()]


class Henge:
    """A server process, asked over HTTP. Settings that are not given are its defaults."""

    def __init__(
        self,
        binary: Path,
        folder: Path,
        memory_mib: int | None = None,
        segment_granularity: str = "day",
        flags: tuple[str, ...] = (),
    ) -> None:
        self.folder = folder
        self.segment_granularity = segment_granularity
        limit = ["--memory", f"{memory_mib}M"] if memory_mib else []
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.process = subprocess.Popen(
            [binary, "serve", "--data-dir", folder, "--http", f"127.0.0.1:{port}", *limit, *flags]
        )
        self.connection = http.client.HTTPConnection("127.0.0.1", port)
        self.headers: dict[str, str] = {}
        self.peak_heap_bytes = 0
        while not self.is_ready():
            time.sleep(0.05)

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

    def call(self, method: str, path: str, body: object = None) -> Any:
        self.connection.request(
            method, path, None if body is None else json.dumps(body).encode(), self.headers
        )
        response = self.connection.getresponse()
        text = response.read().decode()
        if response.status != 200:
            raise RuntimeError(f"{method} {path}: {text}")
        return json.loads(text or "null")

    def watch_heap(self, done: threading.Event) -> None:
        """Anonymous resident memory: the heap and stacks, without mapped files."""
        while not done.wait(0.02):
            status = Path(f"/proc/{self.process.pid}/status").read_text()
            kibibytes = int(status.split("RssAnon:")[1].split()[0])
            self.peak_heap_bytes = max(self.peak_heap_bytes, kibibytes * 1024)

    def load(self, events: Path) -> None:
        spec = {
            "dataSchema": data_schema("events", self.segment_granularity),
            "ioConfig": {
                "inputSource": {"type": "local", "files": [str(events)]},
                "inputFormat": {"type": "json"},
            },
        }
        done = threading.Event()
        threading.Thread(target=self.watch_heap, args=(done,), daemon=True).start()
        task = self.call("POST", "/druid/indexer/v1/task", {"type": "index_parallel", "spec": spec})["task"]
        while (status := self.call("GET", f"/druid/indexer/v1/task/{task}/status")["status"])[
            "status"
        ] == "RUNNING":
            time.sleep(0.05)
        done.set()
        if status["status"] != "SUCCESS":
            raise RuntimeError(status["errorMsg"])

    def stored_bytes(self) -> int:
        return folder_bytes(self.folder / "deep-storage")

    def ask(self, query: Query) -> list[Row]:
        """The workload calls each time `t`."""
        rows = self.call("POST", "/druid/v2/sql", {"query": query["sql"], "context": NO_CACHES})
        return [row | {"t": time_of(row["t"])} if "t" in row else row for row in rows]

    def ask_natively(self, query: Query) -> list[Row]:
        """As the rows of the query's SQL twin."""
        native = query["native"] | {"context": NO_CACHES | {"skipEmptyBuckets": True}}
        rows = []
        for entry in self.call("POST", "/druid/v2", native):
            found = entry.get("event") or entry["result"]
            bucket = {}
            if native["granularity"] != "all":
                bucket["t"] = time_of(entry["timestamp"])
            rows += [row | bucket for row in (found if isinstance(found, list) else [found])]
        return rows
