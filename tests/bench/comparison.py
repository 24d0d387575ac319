"""A workload's loads and queries on Henge, DuckDB and ClickHouse, side by side."""

import os
import statistics
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing

from chart import draw_chart
from peers import DuckDB
from report import Cell, Outcome, Target, print_ratios, print_table
from server import Henge, NativeQueries
from stores import ENGINES, PEERS, Bench, Load, Store, in_new_process
from timing import Timing, Timings, differing, first_answers, median_timing, time_in_turn, time_side_by_side
from workloads import EVENTS, SSB, Query, Workload


def compare_loads(bench: Bench, workload: Workload, suffixes: Sequence[str]) -> list[Target]:
    loads: dict[tuple[str, str], list[Load]] = defaultdict(list)
    for suffix in [*suffixes] * bench.rounds:
        for engine in ENGINES:
            loads[engine, suffix].append(bench.load(engine, workload, suffix))

    rows: list[Sequence[Cell]] = []
    targets = []
    for suffix in suffixes:
        ours, *theirs = (statistics.median(load.seconds for load in loads[each, suffix]) for each in ENGINES)
        rows.append((f"load from {suffix.upper()}, s", ours, *theirs))
        targets.append(
            Target(f"load from {suffix.upper()}: faster peer ÷ Henge", min(theirs) / ours, "at least", 2)
        )
    stored = {engine: loads[engine, suffixes[0]][0].stored_bytes / 1e6 for engine in ENGINES}
    heap = max(load.peak_heap_bytes for own in loads.values() for load in own) / 1e6
    rows += [("stored, MB", *stored.values()), ("peak heap while loading, MB", heap, "", "")]
    print_table(("", *ENGINES), rows)
    return [
        *targets,
        Target("stored, MB, against DuckDB", stored[Henge.name], "at most", stored[DuckDB.name]),
    ]


def time_from_start(store: Store, query: Query) -> Timing:
    with closing(store.open()) as engine:
        # What an engine sets up for any first statement belongs to its start.
        engine.ask({"sql": "SELECT 1"})
        return time_in_turn([engine], query)[0]


def time_queries(bench: Bench, workload: Workload) -> dict[str, Timings]:
    """An engine restarts for each query, so that none finds what another has warmed."""
    stores = [bench.store(engine, workload) for engine in ENGINES]
    os.sync()
    timings: dict[str, Timings] = {engine: {} for engine in ENGINES}
    for query in workload.queries():
        rounds = [
            [in_new_process(time_from_start, each, query) for each in stores] for _ in range(bench.rounds)
        ]
        for engine, own in zip(ENGINES, zip(*rounds, strict=True), strict=True):
            timings[engine][query["name"]] = median_timing(own)
    return timings


def print_gains(title: str, timings: dict[str, Timings], figure: str) -> dict[str, float]:
    """Gives the faster peer's time over Henge's, for each query."""
    millis = {
        name: [getattr(timings[engine][name], figure) for engine in ENGINES] for name in timings[Henge.name]
    }
    gains = {name: min(theirs) / ours for name, (ours, *theirs) in millis.items()}
    rows = [(name, *millis[name], gain) for name, gain in gains.items()]
    means = [statistics.geometric_mean(column) for column in list(zip(*rows, strict=True))[1:]]
    print_table((title, *ENGINES, "faster peer ÷ Henge"), [*rows, ("geometric mean", *means)])
    return gains


def wrong_answers(timings: dict[str, Timings]) -> list[str]:
    expected = first_answers(timings[DuckDB.name])
    return [f"{name} ({engine})" for engine, own in timings.items() for name in differing(expected, own)]


def time_native_twins(bench: Bench) -> Timings:
    twins = [query for query in EVENTS.queries() if "native" in query]
    with bench.loaded_server() as server:
        sql, native = time_side_by_side([server, NativeQueries(server)], twins, bench.rounds)
    print_ratios(("SQL", "native"), sql, native)
    return native


def measure_events(bench: Bench) -> Outcome:
    load_targets = compare_loads(bench, EVENTS, ("json", "csv"))
    timings = time_queries(bench, EVENTS)
    gains = print_gains("best run, ms", timings, "best_ms")
    first_gains = print_gains("first run, ms", timings, "first_ms")
    native = time_native_twins(bench)
    draw_chart(
        bench.chart, gains, first_gains, f"{bench.rows:,} events; the faster of {' and '.join(PEERS)} is 1"
    )
    targets = [
        Target("queries: faster peer ÷ Henge", statistics.geometric_mean(gains.values()), "at least", 5),
        Target("the least of those ratios", min(gains.values()), "at least", 1.5),
        Target(
            "first runs: faster peer ÷ Henge", statistics.geometric_mean(first_gains.values()), "at least", 1
        ),
    ]
    return Outcome(targets + load_targets, wrong_answers(timings | {"native": native}))


def measure_ssb(bench: Bench) -> Outcome:
    """Only its queries have a target."""
    compare_loads(bench, SSB, ("csv",))
    timings = time_queries(bench, SSB)
    mean = statistics.geometric_mean(print_gains("best run, ms", timings, "best_ms").values())
    print_gains("first run, ms", timings, "first_ms")
    return Outcome([Target("star schema: faster peer ÷ Henge", mean, "at least", 2)], wrong_answers(timings))
