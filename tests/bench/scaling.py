"""Loads events, and ten times as many, in time order and shuffled, under a small memory limit.

Fails if the larger load takes over 12 times as long, if Henge's heap passes the limit, or if its totals
differ from DuckDB's. docs/benchmark.md has the method.
"""

import argparse
import statistics
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from peers import DuckDB
from server import Henge
from timing import time_load
from workloads import EVENTS, events_file

ROUNDS = 3
GROWTH = 10
MOST_SLOWDOWN = 12
MIB = 1 << 20
TOTALS = {
    "sql": "SELECT COUNT(*) AS n, SUM(bytes) AS b, COUNT(DISTINCT site) AS s, MAX(__time) AS t FROM events"
}


@dataclass(frozen=True)
class Layout:
    shuffled: bool
    segment_granularity: str


LAYOUTS = [Layout(False, "day"), Layout(True, "day"), Layout(True, "hour")]


@dataclass
class Load:
    henge_seconds: float
    duck_seconds: float
    heap_bytes: int
    totals_agree: bool


def load_both(binary: Path, events: Path, layout: Layout, memory_mib: int) -> Load:
    with (
        tempfile.TemporaryDirectory(dir=events.parent) as folder,
        closing(Henge(binary, Path(folder), ("--memory", f"{memory_mib}M"))) as henge,
    ):
        workload = replace(EVENTS, segment_granularity=layout.segment_granularity)
        henge_seconds, totals = time_load(partial(henge.load, workload=workload), events), henge.ask(TOTALS)
    with (
        tempfile.TemporaryDirectory(dir=events.parent) as folder,
        closing(DuckDB(Path(folder), memory_mib)) as duck,
    ):
        return Load(
            henge_seconds, time_load(duck.load, events), henge.peak_heap_bytes, totals == duck.ask(TOTALS)
        )


def report(layout: Layout, small: list[Load], large: list[Load], memory_mib: int) -> list[str]:
    """Prints a row of the table, and gives what falls short."""
    ours = [statistics.median(load.henge_seconds for load in loads) for loads in (small, large)]
    theirs = [statistics.median(load.duck_seconds for load in loads) for loads in (small, large)]
    heap_mib = max(load.heap_bytes for load in small + large) / MIB
    name = f"{'shuffled' if layout.shuffled else 'in order'}, by {layout.segment_granularity}"
    cells = [*ours, ours[1] / ours[0], *theirs, theirs[1] / theirs[0]]
    print(f"| {name} | " + " | ".join(f"{cell:.1f}" for cell in cells) + f" | {heap_mib:.0f} |", flush=True)
    faults = {
        "grows too fast": ours[1] > MOST_SLOWDOWN * ours[0],
        "passes the memory limit": heap_mib > memory_mib,
        "has other totals than DuckDB": not all(load.totals_agree for load in small + large),
    }
    return [f"The load {name} {fault}." for fault, holds in faults.items() if holds]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--henge", type=Path, required=True, help="the binary")
    parser.add_argument("--work-dir", type=Path, required=True, help="keeps the events between runs")
    parser.add_argument("--rows", type=int, default=10_000_000, help="of the larger load")
    parser.add_argument("--memory-mib", type=int, default=1024)
    arguments = parser.parse_args()

    print("| load | Henge, 1x | Henge, 10x | ratio | DuckDB, 1x | DuckDB, 10x | ratio | Henge's heap, MiB |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    faults = []
    for layout in LAYOUTS:
        files = [
            events_file(arguments.work_dir.resolve(), rows, shuffled=layout.shuffled)
            for rows in (arguments.rows // GROWTH, arguments.rows)
        ]
        # In turn, so that a slow spell of the machine falls on both sizes.
        loads = [load_both(arguments.henge, file, layout, arguments.memory_mib) for file in files * ROUNDS]
        faults += report(layout, loads[0::2], loads[1::2], arguments.memory_mib)
    print("\n" + ("\n".join(faults) or "Every load is in proportion, within the limit, and exact."))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
