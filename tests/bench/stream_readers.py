"""The two engines as readers of Kafka, each in its own process. A topic fills the table of its name."""

import json
import multiprocessing
import time
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path

from answers import Row
from server import Henge
from workloads import DOUBLES, EVENTS, LONGS, TEXTS

# Only the events that measure delay have one.
STREAM_LONGS = [*LONGS, "tick"]


class HengeReader:
    name = "Henge"

    def __init__(self, binary: Path, folder: Path, kafka: str) -> None:
        self.server = Henge(binary, folder)
        self.pid = self.server.process.pid
        self.kafka = kafka

    def close(self) -> None:
        self.server.close()

    def follow(self, topic: str, *, promptly: bool = False) -> None:
        """Henge has no setting that trades speed for delay."""
        io = {
            "topic": topic,
            "consumerProperties": {"bootstrap.servers": self.kafka},
            "inputFormat": {"type": "json"},
            "useEarliestOffset": True,
        }
        workload = replace(
            EVENTS, table=topic, columns=EVENTS.columns | dict.fromkeys(STREAM_LONGS, "BIGINT")
        )
        spec = {"dataSchema": workload.data_schema(), "ioConfig": io}
        self.server.call("POST", "/druid/indexer/v1/supervisor", {"type": "kafka", "spec": spec})

    def ask(self, sql: str) -> list[Row]:
        return self.server.ask({"sql": sql})

    def count(self, topic: str) -> int:
        """SQL does not know a table before its first row."""
        query = {
            "queryType": "timeseries",
            "dataSource": topic,
            "intervals": "1000/3000",
            "granularity": "all",
            "aggregations": [{"type": "count", "name": "n"}],
        }
        return sum(entry["result"]["n"] for entry in self.server.call("POST", "/druid/v2", query))

    def store(self, topic: str, rows: int) -> None:
        """Returns once that many rows are in published segments."""
        self.server.call("POST", f"/druid/indexer/v1/supervisor/{topic}/terminate")
        published = "SELECT SUM(num_rows) AS n FROM sys.segments WHERE is_published = 1 AND is_active = 1"
        while self.ask(published) != [{"n": rows}]:
            time.sleep(0.05)


def serve_clickhouse(folder: Path, pipe: Connection) -> None:
    # It starts threads, and takes memory that belongs to this process alone.
    from chdb.session import Session

    session = Session(str(folder))
    while True:
        pipe.send(session.query(pipe.recv(), "JSONEachRow").bytes())


class ClickHouseReader:
    """A Kafka table, and a view that copies it into a MergeTree."""

    name = "ClickHouse"

    def __init__(self, folder: Path, kafka: str) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=serve_clickhouse, args=(folder, far_end), daemon=True)
        self.process.start()
        far_end.close()
        self.pid = self.process.pid or 0
        self.kafka = kafka
        self.group = folder.name
        self.ask("SET output_format_json_quote_64bit_integers = 0")

    def close(self) -> None:
        self.process.kill()
        self.process.join()

    def follow(self, topic: str, *, promptly: bool = False) -> None:
        types = {"timestamp": "DateTime64(3)"} | dict.fromkeys(TEXTS, "LowCardinality(String)")
        types |= dict.fromkeys(("page", "user_id"), "String")
        types |= dict.fromkeys(STREAM_LONGS, "Int64") | dict.fromkeys(DOUBLES, "Float64")
        columns = ", ".join(f"{name} {kind}" for name, kind in types.items())
        # By default it stores what it has read every 7.5 s.
        pace = (
            "kafka_flush_interval_ms = 50, kafka_poll_timeout_ms = 10, kafka_consumer_reschedule_ms = 1"
            if promptly
            else "kafka_num_consumers = 2, kafka_thread_per_consumer = 1"
        )
        self.ask(f"CREATE TABLE {topic} ({columns}) ENGINE = MergeTree ORDER BY timestamp")
        self.ask(
            f"CREATE TABLE {topic}_queue ({columns}) "
            f"ENGINE = Kafka('{self.kafka}', '{topic}', '{self.group}-{topic}', 'JSONEachRow') "
            f"SETTINGS date_time_input_format = 'best_effort', {pace}"
        )
        self.ask(f"CREATE MATERIALIZED VIEW {topic}_copy TO {topic} AS SELECT * FROM {topic}_queue")

    def ask(self, sql: str) -> list[Row]:
        self.pipe.send(sql)
        return [json.loads(line) for line in self.pipe.recv().splitlines()]

    def count(self, topic: str) -> int:
        return int(self.ask(f"SELECT COUNT(*) AS n FROM {topic}")[0]["n"])

    def store(self, topic: str, rows: int) -> None:
        """What it can query is in its files already."""


Reader = HengeReader | ClickHouseReader
