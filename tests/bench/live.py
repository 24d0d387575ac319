"""Rows that are still in a stream, against the same rows in segments.

The stream reads Kafka, since a push stream publishes whenever its log has grown large.
"""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from producers import fill
from report import Outcome, Target, print_ratios, print_table
from server import Henge
from stores import Bench
from timing import differing, first_answers, time_side_by_side
from workloads import EVENTS

SUPERVISORS = "/druid/indexer/v1/supervisor"


@contextmanager
def filled_kafka(bench: Bench) -> Iterator[str]:
    """Gives the broker's address."""
    # The other parts run without the tests' helpers on the path.
    from kafka_broker import KafkaBroker

    with (
        tempfile.TemporaryDirectory(dir=bench.scratch) as folder,
        closing(KafkaBroker(Path(folder))) as kafka,
    ):
        kafka.start().create_topic(EVENTS.table, 1)
        fill(kafka.address, [EVENTS.table], bench.file(suffix="json"), bench.rows)
        yield kafka.address


def start_stream(server: Henge, kafka: str, rows: int) -> None:
    """It persists as by default, but has no cause to publish."""
    spec = {
        "dataSchema": EVENTS.data_schema(),
        "ioConfig": {
            "topic": EVENTS.table,
            "consumerProperties": {"bootstrap.servers": kafka},
            "inputFormat": {"type": "json"},
            "useEarliestOffset": True,
        },
        "tuningConfig": dict.fromkeys(("maxRowsPerSegment", "maxTotalRows"), 2 * rows),
    }
    server.call("POST", SUPERVISORS, {"type": "kafka", "spec": spec})


def live_rows(server: Henge) -> tuple[int, int]:
    """Those in memory, and those persisted."""
    status = server.call("GET", f"{SUPERVISORS}/{EVENTS.table}/status")["payload"]
    if not status["healthy"]:
        raise RuntimeError(f"The stream fails: {status['recentErrors']}")
    if status["rowsSealed"] or server.segment_count():
        raise RuntimeError("The stream has sealed some of its rows")
    return status["rowsInMemory"], status["rowsPersisted"]


def measure_live(bench: Bench) -> Outcome:
    with filled_kafka(bench) as kafka, bench.empty_server() as stream:
        start_stream(stream, kafka, bench.rows)
        while sum(live_rows(stream)) < bench.rows:
            time.sleep(0.5)
        with bench.loaded_server() as segments:
            os.sync()
            live, sealed = time_side_by_side([stream, segments], EVENTS.queries(), bench.rounds)
        held = live_rows(stream)

    mean = print_ratios(("live", "sealed"), live, sealed)
    print_table(("", "in memory", "persisted"), [("live rows", *held)])
    return Outcome([Target("live rows ÷ sealed", mean, "at most", 2)], differing(first_answers(sealed), live))
