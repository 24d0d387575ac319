"""Asks small queries of a plain node and of one with access control and audit, in turn, and prints the cost.

Fails if that is 5% or more. docs/benchmark.md has the method.
"""

import argparse
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from server import Henge
from workloads import EVENTS, Query, events_file

SMALL = ("hourly-filtered", "needle", "top-referrers", "latest-errors")
TOKENS = 1000
ROUNDS = 7
REPEATS = 1000
MOST_COST = 1.05
POLICY = "/henge/v1/policy"


def guard(server: Henge) -> None:
    """Leaves the server's client with a token that may only read."""

    def issue(name: str, rights: dict[str, list[str]]) -> dict[str, str]:
        return {"Authorization": "Bearer " + server.call("POST", f"{POLICY}/tokens/{name}", rights)["token"]}

    server.headers = issue("root", {"admin": ["*"]})
    server.call("PUT", f"{POLICY}/networks/query", {"addresses": ["10.0.0.0/8", "127.0.0.0/8"]})
    tokens = [issue(f"team{number}", {"read": [f"team{number}_*", "events"]}) for number in range(TOKENS)]
    server.headers = tokens[-1]


def median_times(servers: list[Henge], query: Query) -> list[float]:
    """In microseconds. The order changes each time, since the second may find the first still at work."""
    times: dict[Henge, list[float]] = {server: [] for server in servers}
    for repeat in range(REPEATS):
        for server in servers[:: 1 if repeat % 2 else -1]:
            began = time.perf_counter()
            server.ask(query)
            times[server].append((time.perf_counter() - began) * 1e6)
    return [statistics.median(own) for own in times.values()]


def measure_round(binary: Path, events: Path, queries: list[Query]) -> list[list[float]]:
    with (
        tempfile.TemporaryDirectory(dir=events.parent) as folder,
        closing(Henge(binary, Path(folder) / "plain", flags=("--audit-size", "0"))) as plain,
        closing(Henge(binary, Path(folder) / "guarded")) as guarded,
    ):
        plain.load(events)
        guarded.load(events)
        guard(guarded)
        return [median_times([plain, guarded], query) for query in queries]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--henge", type=Path, required=True, help="the binary")
    parser.add_argument("--work-dir", type=Path, required=True, help="keeps the events between runs")
    parser.add_argument("--rows", type=int, default=100_000)
    arguments = parser.parse_args()

    events = events_file(arguments.work_dir.resolve(), arguments.rows)
    queries = [{"name": "SELECT 1", "sql": "SELECT 1"}, *EVENTS.queries(*SMALL)]
    rounds = [measure_round(arguments.henge, events, queries) for _ in range(ROUNDS)]

    print("| query | plain, µs | guarded, µs | ratio | least and most of the rounds |\n|---|--:|--:|--:|--:|")
    worst = 0.0
    for query, pairs in zip(queries, zip(*rounds, strict=True), strict=True):
        plain, guarded = (statistics.median(times) for times in zip(*pairs, strict=True))
        ratios = [second / first for first, second in pairs]
        ratio = statistics.median(ratios)
        worst = max(worst, ratio)
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
        print(f"| {query['name']} | {plain:.0f} | {guarded:.0f} | {ratio:.3f} | {spread} |")
    return 0 if worst < MOST_COST else 1


if __name__ == "__main__":
    sys.exit(main())
