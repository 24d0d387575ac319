"""What rolling the events up by the hour gains, in size and on the queries that the rest can answer."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from answers import Row
from report import Cell, Outcome, print_ratios, print_table
from server import Henge
from stores import Bench
from timing import differing, first_answers, time_side_by_side
from workloads import EVENTS, Query

METRICS = [
    {"type": "count", "name": "hits"},
    {"type": "longSum", "name": "bytes", "fieldName": "bytes"},
    {"type": "longSum", "name": "latency_ms", "fieldName": "latency_ms"},
    {"type": "longMax", "name": "longest_ms", "fieldName": "latency_ms"},
    {"type": "doubleSum", "name": "revenue", "fieldName": "revenue"},
]


@dataclass
class Rollup:
    dimensions: tuple[str, ...]
    queries: tuple[str, ...]

    def data_schema(self) -> dict[str, Any]:
        schema = EVENTS.data_schema()
        kept = [each for each in schema["dimensionsSpec"]["dimensions"] if each["name"] in self.dimensions]
        return schema | {
            "dimensionsSpec": {"dimensions": kept},
            "metricsSpec": METRICS,
            "granularitySpec": schema["granularitySpec"] | {"rollup": True, "queryGranularity": "hour"},
        }


NARROW = Rollup(
    ("event_type", "country", "device", "browser"),
    ("hourly", "hourly-filtered", "top-countries", "cube", "daily-by-country"),
)
WIDE = Rollup(
    (*NARROW.dimensions, "campaign", "site", "referrer", "status"),
    (*NARROW.queries, "needle", "funnel", "top-referrers", "wide-group"),
)


@dataclass
class RolledUp:
    """Asks a server for the metrics that stand for single events."""

    server: Henge

    def fetch(self, query: Query) -> bytes:
        sql = query["sql"].replace("COUNT(*)", "SUM(hits)").replace("MAX(latency_ms)", "MAX(longest_ms)")
        return self.server.fetch({"sql": sql})

    def rows(self, query: Query, fetched: bytes) -> list[Row]:
        return self.server.rows(query, fetched)


def measure_rollup(bench: Bench) -> Outcome:
    file = bench.file()
    sizes: list[Sequence[Cell]] = []
    wrong_answers = []
    for rollup in (WIDE, NARROW):
        name = f"{len(rollup.dimensions)} dimensions"
        with bench.empty_server() as server:
            server.run_task(file, rollup.data_schema())
            with bench.loaded_server() as plain:
                os.sync()
                queries = EVENTS.queries(*rollup.queries)
                before, after = time_side_by_side([plain, RolledUp(server)], queries, bench.rounds)
                plain_bytes = plain.stored_bytes()
            [count] = server.ask({"sql": "SELECT COUNT(*) AS n FROM events"})
            sizes.append((name, count["n"], server.stored_bytes() / 1e6))
        print_ratios(("no rollup", name), before, after)
        wrong_answers += [f"{query} ({name})" for query in differing(first_answers(before), after)]
    print_table(("", "rows", "stored, MB"), [("no rollup", bench.rows, plain_bytes / 1e6), *sizes])
    return Outcome([], wrong_answers)
