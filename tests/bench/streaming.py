"""Reads the benchmark's events from a real Kafka broker with Henge and with ClickHouse.

Measures how fast a backlog is read, how soon a steady stream's events can be queried, and what idle streams
cost. Fails if Henge misses a target, or if an engine's totals are wrong. docs/benchmark.md has the method.
"""

import argparse
import multiprocessing
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
from kafka_broker import KafkaBroker
from producers import TICK_SECONDS, fill, send_steadily
from server import cpu_seconds, resident_bytes
from stream_readers import ClickHouseReader, HengeReader, Reader
from workloads import events_file

PARTITIONS = 4
STEADY_RATE = 50_000
# Of the default rows this is more than one generation, so the delays include a publication.
STEADY_SHARE_OF_ROWS = 0.6
QUERY_PAUSE_SECONDS = 0.005
IDLE_STREAMS = 200
IDLE_SECONDS = 60

READ_RATE = "backlog, events a second until queryable"
SLOW_DELAY = "delay at 50,000 a second, 99th percentile, ms"
IDLE_CPU = "200 idle streams, % of a core"
IDLE_MEMORY = "200 idle streams, resident MB"
TARGETS: dict[str, Callable[[float], bool]] = {
    READ_RATE: lambda rate: rate >= 250_000,
    SLOW_DELAY: lambda millis: millis <= 100,
    IDLE_CPU: lambda percent: percent < 5,
    IDLE_MEMORY: lambda megabytes: megabytes < 500,
}

Figures = dict[str, float]


@dataclass
class Bench:
    binary: Path
    events: Path
    rows: int
    kafka: KafkaBroker

    @contextmanager
    def reader(self, engine: str) -> Iterator[Reader]:
        with tempfile.TemporaryDirectory(dir=self.events.parent) as name:
            folder, address = Path(name), self.kafka.address
            is_henge = engine == HengeReader.name
            reader = (
                HengeReader(self.binary, folder, address) if is_henge else ClickHouseReader(folder, address)
            )
            with closing(reader):
                yield reader


def await_rows(reader: Reader, topic: str, rows: int) -> None:
    while reader.count(topic) < rows:
        time.sleep(0.1)


def read_backlog(bench: Bench, reader: Reader) -> Figures:
    if "backlog" not in bench.kafka.topics():
        bench.kafka.create_topic("backlog", PARTITIONS)
        fill(bench.kafka.address, ["backlog"], bench.events, bench.rows)
    expected = duckdb.execute("SELECT COUNT(*), SUM(bytes) FROM read_json(?)", [str(bench.events)]).fetchone()
    began = time.monotonic()
    reader.follow("backlog")
    await_rows(reader, "backlog", bench.rows)
    queryable = time.monotonic()
    reader.store("backlog", bench.rows)
    stored = time.monotonic()
    [totals] = reader.ask("SELECT COUNT(*) AS n, SUM(bytes) AS b FROM backlog")
    if (totals["n"], totals["b"]) != expected:
        raise RuntimeError(f"{reader.name} has the totals {totals}, and DuckDB {expected}")
    return {
        READ_RATE: bench.rows / (queryable - began),
        "backlog, events a second until stored": bench.rows / (stored - began),
    }


def watch_delays(reader: Reader, topic: str, began: float, ticks: int, per_tick: int) -> list[float]:
    """For each tick, from when it was due until the first answer that counted all of its events."""
    delays: dict[int, float] = {}
    oldest = 0
    while oldest < ticks:
        counts = reader.ask(f"SELECT tick, COUNT(*) AS n FROM {topic} WHERE tick >= {oldest} GROUP BY tick")
        answered = time.monotonic()
        for row in counts:
            if row["n"] > per_tick:
                raise RuntimeError(f"{reader.name} counts an event twice")
            if row["n"] == per_tick:
                delays.setdefault(row["tick"], answered - began - row["tick"] * TICK_SECONDS)
        while oldest in delays:
            oldest += 1
        time.sleep(QUERY_PAUSE_SECONDS)
    return list(delays.values())


def read_steady_stream(bench: Bench, reader: Reader) -> Figures:
    topic = f"steady_{reader.name}"
    bench.kafka.create_topic(topic, PARTITIONS)
    # A first event shows that the engine is reading. Its tick is none of those measured.
    bench.kafka.produce(topic, [{"timestamp": "2024-03-04T00:00:00.000Z", "tick": -1}])
    reader.follow(topic, promptly=True)
    await_rows(reader, topic, 1)

    per_tick = round(STEADY_RATE * TICK_SECONDS)
    ticks = int(bench.rows * STEADY_SHARE_OF_ROWS) // per_tick
    context = multiprocessing.get_context("spawn")
    pipe, far_end = context.Pipe()
    arguments = (bench.kafka.address, topic, bench.events, ticks, per_tick, far_end)
    producer = context.Process(target=send_steadily, args=arguments, daemon=True)
    producer.start()
    millis = [1000 * delay for delay in watch_delays(reader, topic, pipe.recv(), ticks, per_tick)]
    producer.join()
    return {
        "delay at 50,000 a second, median, ms": statistics.median(millis),
        SLOW_DELAY: statistics.quantiles(millis, n=100)[-1],
        "delay at 50,000 a second, longest, ms": max(millis),
    }


def watch_idle_streams(bench: Bench, reader: Reader) -> Figures:
    topics, rows = [f"idle_{number}" for number in range(IDLE_STREAMS)], 100
    if topics[0] not in bench.kafka.topics():
        for topic in topics:
            bench.kafka.create_topic(topic, 2)
        fill(bench.kafka.address, topics, bench.events, rows)
    for topic in topics:
        reader.follow(topic)
    for topic in topics:
        await_rows(reader, topic, rows)
    time.sleep(IDLE_SECONDS / 4)
    before = cpu_seconds(reader.pid)
    time.sleep(IDLE_SECONDS)
    return {
        IDLE_CPU: 100 * (cpu_seconds(reader.pid) - before) / IDLE_SECONDS,
        IDLE_MEMORY: resident_bytes(reader.pid) / 1e6,
    }


PARTS = {"backlog": read_backlog, "steady": read_steady_stream, "idle": watch_idle_streams}
ENGINES = [HengeReader.name, ClickHouseReader.name]


def report(figures: dict[str, Figures]) -> None:
    print("| | " + " | ".join(figures) + " |\n|---" + "|--:" * len(figures) + "|")
    for measure in next(iter(figures.values())):
        values = [own.get(measure) for own in figures.values()]
        cells = ["" if value is None else f"{value:,.{int(value < 10)}f}" for value in values]
        print(f"| {measure} | " + " | ".join(cells) + " |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--henge", type=Path, required=True, help="the binary")
    parser.add_argument("--work-dir", type=Path, required=True, help="keeps the events between runs")
    parser.add_argument("--rows", type=int, default=10_000_000, help="of the backlog")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=ENGINES)
    arguments = parser.parse_args()

    events = events_file(arguments.work_dir.resolve(), arguments.rows)
    figures: dict[str, Figures] = {engine: {} for engine in arguments.engines}
    with (
        tempfile.TemporaryDirectory(dir=events.parent) as folder,
        closing(KafkaBroker(Path(folder), java_options=("-Xmx1g",))) as kafka,
    ):
        bench = Bench(arguments.henge, events, arguments.rows, kafka.start())
        for part in arguments.parts:
            for engine, own in figures.items():
                if part == "idle" and engine != HengeReader.name:
                    continue  # ClickHouse takes minutes to start reading that many topics.
                with bench.reader(engine) as reader:
                    own |= PARTS[part](bench, reader)
                print(engine, own, file=sys.stderr)

    report(figures)
    ours = figures.get(HengeReader.name, {})
    missed = [measure for measure, is_met in TARGETS.items() if measure in ours and not is_met(ours[measure])]
    print("\n" + (f"Targets missed: {'; '.join(missed)}" if missed else "No target is missed."))
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
