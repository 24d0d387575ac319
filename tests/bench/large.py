"""Ten times the events in the same week, against the usual number, within the same memory."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from peers import DuckDB
from report import Outcome, Target, print_ratios, print_table
from server import Henge
from stores import Bench
from timing import differing, time_load, time_side_by_side
from workloads import EVENTS

GROWTH = 10
MEMORY_MIB = 4096
FLAGS = ("--memory", f"{MEMORY_MIB}M")
DAYS = [date(2024, 3, 4) + timedelta(days) for days in range(7)]


def parquet_files(bench: Bench) -> list[str]:
    """They take far less room than text. DuckDB generates each on one core."""
    total = GROWTH * bench.rows

    def generate(first: int) -> str:
        path = bench.work / f"events-{total}" / f"{first // bench.rows}.parquet"
        return str(EVENTS.generate(path, total, range(first, first + bench.rows)))

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(generate, range(0, total, bench.rows)))


def load_by_day(server: Henge, duck: DuckDB, file: Path) -> float:
    seconds = 0.0
    for day in DAYS:
        within = f"\"timestamp\" >= '{day}' AND \"timestamp\" < '{day + timedelta(1)}'"
        duck.database.execute(f"COPY (FROM generated WHERE {within}) TO '{file}'")
        seconds += time_load(partial(server.run_task, data_schema=EVENTS.data_schema(), append=True), file)
        file.unlink()
    return seconds


def measure_large(bench: Bench) -> Outcome:
    queries = EVENTS.queries()
    with closing(DuckDB(bench.scratch)) as duck:
        duck.database.execute(f"CREATE TEMP VIEW generated AS FROM read_parquet({parquet_files(bench)})")
        duck.database.execute(
            'CREATE TEMP VIEW events AS SELECT "timestamp"::TIMESTAMP AS __time, * FROM generated'
        )
        expected = {query["name"]: duck.ask(query) for query in queries}
        with bench.empty_server(flags=FLAGS) as server:
            seconds = load_by_day(server, duck, bench.scratch / "day.csv")
            os.sync()
            with bench.loaded_server(flags=FLAGS) as usual, server.watching_heap():
                large, small = time_side_by_side([server, usual], queries, bench.rounds)
            stored_bytes = server.stored_bytes()

    many = f"{GROWTH * bench.rows:,} rows"
    mean = print_ratios((many, f"{bench.rows:,} rows"), large, small)
    print_table(("", many), [("load from CSV, s", seconds), ("stored, MB", stored_bytes / 1e6)])
    targets = [
        Target("ten times the rows: ratio of the times", mean, "at most", 13),
        Target("ten times the rows: peak heap, MiB", server.peak_heap_bytes / 2**20, "at most", MEMORY_MIB),
    ]
    return Outcome(targets, differing(expected, large))
