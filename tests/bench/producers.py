"""Writes the benchmark's events into Kafka, all at once or at a steady rate."""

import itertools
import time
from collections.abc import Iterable
from multiprocessing.connection import Connection
from pathlib import Path

from confluent_kafka import Producer

TICK_SECONDS = 0.005


def connect(kafka: str, linger_ms: int) -> Producer:
    settings = {"linger.ms": linger_ms, "enable.idempotence": True, "log_level": 3}
    return Producer({"bootstrap.servers": kafka} | settings)


def send(producer: Producer, topic: str, messages: Iterable[bytes]) -> None:
    for message in messages:
        while True:
            try:
                producer.produce(topic, message)
                break
            except BufferError:
                producer.poll(0.01)


def fill(kafka: str, topics: list[str], events: Path, count: int) -> None:
    producer = connect(kafka, linger_ms=20)
    for topic in topics:
        with events.open("rb") as lines:
            send(producer, topic, (line.rstrip() for line in itertools.islice(lines, count)))
    producer.flush()


def send_steadily(kafka: str, topic: str, events: Path, ticks: int, per_tick: int, pipe: Connection) -> None:
    """Each event says in which tick it was due. Sends down the pipe when the first is."""
    with events.open("rb") as lines:
        batches = [
            [b'%b,"tick":%d}' % (line.rstrip()[:-1], tick) for line in itertools.islice(lines, per_tick)]
            for tick in range(ticks)
        ]
    producer = connect(kafka, linger_ms=2)
    producer.list_topics(topic)
    began = time.monotonic() + 1
    pipe.send(began)
    for tick, batch in enumerate(batches):
        time.sleep(max(0, began + tick * TICK_SECONDS - time.monotonic()))
        send(producer, topic, batch)
    producer.flush()
