"""What a server with a thousand segments takes to start, and to do nothing."""

import statistics
import time
from contextlib import closing
from dataclasses import replace

from report import Outcome, Target, print_table
from server import Henge, cpu_seconds, resident_bytes
from stores import Bench
from workloads import EVENTS

LEAST_SEGMENTS = 1000
# Long enough for a round of upkeep.
QUIET_SECONDS = 35
COUNT = {"sql": "SELECT COUNT(*) AS n FROM events WHERE bytes >= 0"}


def measure_idle(bench: Bench) -> Outcome:
    file, folder = bench.file(), bench.scratch / "idle"
    with closing(Henge(bench.binary, folder)) as server:
        server.load(file, replace(EVENTS, segment_granularity="ten_minute"))
        if (segments := server.segment_count()) < LEAST_SEGMENTS:
            raise RuntimeError(f"So few rows make only {segments} segments")

    starts, counts = [], []
    for _ in range(bench.rounds):
        began = time.perf_counter()
        with closing(Henge(bench.binary, folder)) as server:
            starts.append(time.perf_counter() - began)
            counts += server.ask(COUNT)

    with closing(Henge(bench.binary, folder)) as server:
        pid = server.process.pid
        before = cpu_seconds(pid)
        time.sleep(QUIET_SECONDS)
        percent = 100 * (cpu_seconds(pid) - before) / QUIET_SECONDS
        megabytes = resident_bytes(pid) / 1e6

    ready = statistics.median(starts)
    print_table(
        ("", "segments", "ready, s", "resident, MB", "% of a core"),
        [("idle", segments, ready, megabytes, percent)],
    )
    targets = [
        Target("idle: seconds until ready", ready, "at most", 1),
        Target("idle: resident MB", megabytes, "under", 100),
        Target("idle: % of a core", percent, "under", 1),
    ]
    return Outcome(
        targets, [] if all(count["n"] == bench.rows for count in counts) else ["the count once ready"]
    )
