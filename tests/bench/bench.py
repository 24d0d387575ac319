"""Loads the same events into Henge and DuckDB, checks that their answers agree, and prints the times.

Henge is asked each query in SQL, and natively where it has a twin. Fails if an answer differs.
docs/benchmark.md has the method.
"""

import argparse
import json
import math
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from engines import DuckDB, Henge, Query, Row, events_file, time_load

REPEATS = 6
ROUNDS = 3


@dataclass
class Timing:
    first_ms: float
    best_ms: float
    answer: list[Row]


@dataclass
class Run:
    load_seconds: float
    stored_bytes: int
    sql: dict[str, Timing]
    native: dict[str, Timing]


def time_in_turn(ways: list[Callable[[Query], list[Row]]], query: Query) -> list[Timing]:
    """The ways take turns, so that a slow spell of the machine falls on all of them."""
    times: list[list[float]] = [[] for _ in ways]
    for _ in range(1 + REPEATS):
        answers = []
        for ask, own in zip(ways, times, strict=True):
            began = time.perf_counter()
            answers.append(ask(query))
            own.append((time.perf_counter() - began) * 1000)
    return [Timing(own[0], min(own[1:]), answer) for own, answer in zip(times, answers, strict=True)]


def measure(engine: DuckDB | Henge, events: Path, queries: list[Query]) -> Run:
    run = Run(time_load(engine, events), engine.stored_bytes(), {}, {})
    for query in queries:
        name = query["name"]
        if isinstance(engine, Henge) and "native" in query:
            run.sql[name], run.native[name] = time_in_turn([engine.ask, engine.ask_natively], query)
        else:
            [run.sql[name]] = time_in_turn([engine.ask], query)
    return run


def median_timings(rounds: list[dict[str, Timing]]) -> dict[str, Timing]:
    return {
        name: Timing(
            statistics.median(timings[name].first_ms for timings in rounds),
            statistics.median(timings[name].best_ms for timings in rounds),
            timing.answer,
        )
        for name, timing in rounds[0].items()
    }


def median_run(runs: list[Run]) -> Run:
    return Run(
        statistics.median(run.load_seconds for run in runs),
        runs[0].stored_bytes,
        median_timings([run.sql for run in runs]),
        median_timings([run.native for run in runs]),
    )


def same_value(left: object, right: object) -> bool:
    """Sums of doubles depend on the order of adding."""
    if isinstance(left, float) and isinstance(right, float):
        return math.isclose(left, right, rel_tol=1e-9)
    return left == right


def same_answer(left: list[Row], right: list[Row]) -> bool:
    return len(left) == len(right) and all(
        one.keys() == other.keys() and all(same_value(one[name], other[name]) for name in one)
        for one, other in zip(left, right, strict=True)
    )


def report(henge: Run, duck: Run, heap_bytes: int) -> None:
    print(
        "| query | Henge, first | Henge | DuckDB, first | DuckDB | DuckDB ÷ Henge | native | SQL ÷ native |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    to_duck, to_native = [], []
    for name, ours in henge.sql.items():
        theirs = duck.sql[name]
        to_duck.append(theirs.best_ms / ours.best_ms)
        cells = [ours.first_ms, ours.best_ms, theirs.first_ms, theirs.best_ms, to_duck[-1]]
        twin = "|"
        if native := henge.native.get(name):
            to_native.append(ours.best_ms / native.best_ms)
            twin = f"{native.best_ms:.1f} | {to_native[-1]:.2f}"
        print(f"| {name} | " + " | ".join(f"{cell:.1f}" for cell in cells) + f" | {twin} |")
    means = statistics.geometric_mean(to_duck), statistics.geometric_mean(to_native)
    print(f"| geometric mean | | | | | {means[0]:.1f} | | {means[1]:.2f} |")
    print("\n| | Henge | DuckDB |\n|---|--:|--:|")
    print(f"| load, s | {henge.load_seconds:.1f} | {duck.load_seconds:.1f} |")
    print(f"| stored, MB | {henge.stored_bytes / 1e6:.0f} | {duck.stored_bytes / 1e6:.0f} |")
    print(f"| peak heap while loading, MB | {heap_bytes / 1e6:.0f} | |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--henge", type=Path, required=True, help="the binary")
    parser.add_argument("--work-dir", type=Path, required=True, help="keeps the events between runs")
    parser.add_argument("--rows", type=int, default=10_000_000)
    arguments = parser.parse_args()

    work = arguments.work_dir.resolve()
    events = events_file(work, arguments.rows)
    queries = json.loads((Path(__file__).parent / "queries.json").read_text())

    ours, theirs, heap_bytes = [], [], 0
    for _ in range(ROUNDS):  # In turn, so that a slow spell of the machine falls on both.
        with (
            tempfile.TemporaryDirectory(dir=work) as folder,
            closing(Henge(arguments.henge, Path(folder))) as server,
        ):
            ours.append(measure(server, events, queries))
        heap_bytes = max(heap_bytes, server.peak_heap_bytes)
        with tempfile.TemporaryDirectory(dir=work) as folder, closing(DuckDB(Path(folder))) as database:
            theirs.append(measure(database, events, queries))
        print(f"Loads: {ours[-1].load_seconds:.1f} s and {theirs[-1].load_seconds:.1f} s", file=sys.stderr)

    report(median_run(ours), median_run(theirs), heap_bytes)
    differing = {
        f"{name} ({form})"
        for henge, duck in zip(ours, theirs, strict=True)
        for form, timings in (("SQL", henge.sql), ("native", henge.native))
        for name, timing in timings.items()
        if not same_answer(timing.answer, duck.sql[name].answer)
    }
    print(
        f"\nAnswers differ: {', '.join(differing)}" if differing else f"\nAll {len(queries)} answers agree."
    )
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
