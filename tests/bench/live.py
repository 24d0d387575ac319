"""Rows that are still in a stream, against the same rows in segments."""

import os
from pathlib import Path

from report import Outcome, Target, print_ratios, print_table
from server import Henge
from stores import Bench
from timing import differing, first_answers, time_side_by_side
from workloads import EVENTS

SUPERVISORS = "/druid/indexer/v1/supervisor"
PUSH_BYTES = 8 << 20


def start_stream(server: Henge, rows: int) -> None:
    """It persists as by default, but has no cause to publish."""
    spec = {
        "dataSchema": EVENTS.data_schema(),
        "ioConfig": {"inputFormat": {"type": "csv", "columns": list(EVENTS.columns)}},
        "tuningConfig": dict.fromkeys(("maxRowsPerSegment", "maxTotalRows"), 2 * rows),
    }
    server.call("POST", SUPERVISORS, {"type": "push", "spec": spec})


def push(server: Henge, file: Path) -> None:
    with file.open("rb") as stream:
        stream.readline()
        while lines := stream.read(PUSH_BYTES) + stream.readline():
            server.send("POST", f"/v1/post/{EVENTS.table}", lines, "text/plain")


def measure_live(bench: Bench) -> Outcome:
    file = bench.file()
    with bench.empty_server() as stream:
        start_stream(stream, bench.rows)
        push(stream, file)
        with bench.loaded_server() as segments:
            os.sync()
            live, sealed = time_side_by_side([stream, segments], EVENTS.queries(), bench.rounds)
        status = stream.call("GET", f"{SUPERVISORS}/{EVENTS.table}/status")["payload"]
        if stream.segment_count() or status["rowsSealed"]:
            raise RuntimeError("The stream has sealed some of its rows")

    mean = print_ratios(("live", "sealed"), live, sealed)
    print_table(
        ("", "in memory", "persisted"), [("live rows", status["rowsInMemory"], status["rowsPersisted"])]
    )
    return Outcome([Target("live rows ÷ sealed", mean, "at most", 2)], differing(first_answers(sealed), live))
