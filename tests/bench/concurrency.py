"""Many clients with light queries, and one light client beside a heavy one."""

import json
import statistics
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import Any

from answers import Row, same_answer, with_times
from peers import DuckDB
from report import Cell, Outcome, Target, print_table
from server import SQL_ROUTE, Henge, sql_request
from stores import ENGINES, Bench, Engine, Store, in_new_process
from timing import time_once
from workloads import EVENTS, HERE, Query

CLIENTS = 16
SECONDS = 5
LIGHT = ("hourly-filtered", "needle")
HEAVY = "wide-group"
PAUSE_SECONDS = 0.002

Answers = list[list[Row]]


def repeat_over_http(server: Henge, query: Query, clients: int, seconds: int) -> tuple[float, Answers]:
    """Gives the queries a second. Clients in Python would take much of the cores from the server."""
    options = ["--threads=1", f"--connections={clients}", f"--duration={seconds}", f"--timeout={seconds}"]
    url = f"http://{server.address}{SQL_ROUTE}"
    command = ["wrk", *options, f"--script={HERE / 'repeat.lua'}", url, "--", sql_request(query).decode()]
    lines = subprocess.check_output(command, text=True).splitlines()
    *responses, totals = (json.loads(line) for line in lines if line.startswith("{"))
    if not responses or totals["failed"] or any(response["status"] != 200 for response in responses):
        raise RuntimeError(f"Requests for {query['name']} failed: {totals}, {responses[-1:]}")
    return totals["rate"], [with_times(response["body"]) for response in responses]


def repeat_in_threads(connections: list[Engine], query: Query) -> tuple[float, Answers]:
    def repeat(connection: Engine) -> list[Any]:
        fetched: list[Any] = []
        while time.perf_counter() < began + SECONDS:
            fetched.append(connection.fetch(query))
        return fetched

    began = time.perf_counter()
    with ThreadPoolExecutor(len(connections)) as pool:
        results = list(pool.map(repeat, connections))
    rate = sum(map(len, results)) / (time.perf_counter() - began)
    return rate, [
        each.rows(query, one) for each, own in zip(connections, results, strict=True) for one in own
    ]


def measure_rate(store: Store, query: Query) -> tuple[float, Answers]:
    with ExitStack() as stack:
        first = stack.enter_context(closing(store.open()))
        first.ask(query)
        if isinstance(first, Henge):
            return repeat_over_http(first, query, CLIENTS, SECONDS)
        others = [stack.enter_context(closing(store.open())) for _ in range(CLIENTS - 1)]
        return repeat_in_threads([first, *others], query)


def sample(server: Henge, query: Query, seconds: int) -> tuple[list[float], Answers]:
    runs = []
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        runs.append(time_once(server, query))
        time.sleep(PAUSE_SECONDS)
    return [millis for millis, _ in runs], [answer for _, answer in runs]


def wrong(name: str, answers: Answers, expected: list[Row]) -> list[str]:
    return [] if all(same_answer(answer, expected) for answer in answers) else [name]


def compare_rates(bench: Bench, expected: dict[str, list[Row]], outcome: Outcome) -> None:
    rows: list[Sequence[Cell]] = []
    for query in EVENTS.queries(*LIGHT):
        name = query["name"]
        rates: dict[str, list[float]] = {engine: [] for engine in ENGINES}
        for engine in ENGINES * bench.rounds:
            rate, answers = in_new_process(measure_rate, bench.store(engine), query)
            rates[engine].append(rate)
            outcome.wrong_answers += wrong(f"{name} ({engine})", answers, expected[name])
        ours, *theirs = map(statistics.median, rates.values())
        rows.append((name, ours, *theirs, ours / max(theirs)))
        measure = f"{CLIENTS} clients on {name}: Henge ÷ faster peer"
        outcome.targets.append(Target(measure, ours / max(theirs), "at least", 5))
    print_table(("queries a second", *ENGINES, "Henge ÷ faster peer"), rows)


def time_beside_heavy(bench: Bench, expected: dict[str, list[Row]], outcome: Outcome) -> None:
    [heavy] = EVENTS.queries(HEAVY)
    seconds = SECONDS * bench.rounds
    rows: list[Sequence[Cell]] = []
    with bench.loaded_server() as server, ThreadPoolExecutor(1) as pool:
        server.ask(heavy)
        for query in EVENTS.queries(*LIGHT):
            name = query["name"]
            alone = statistics.median(sample(server, query, 1)[0])
            loop = pool.submit(repeat_over_http, server, heavy, 1, seconds + 1)
            time.sleep(0.5)
            millis, answers = sample(server, query, seconds)
            heavy_rate, heavy_answers = loop.result()
            outcome.wrong_answers += wrong(name, answers, expected[name])
            outcome.wrong_answers += wrong(HEAVY, heavy_answers, expected[HEAVY])
            slow = statistics.quantiles(millis, n=100, method="inclusive")[-1]
            rows.append((name, alone, statistics.median(millis), slow, len(millis), heavy_rate))
            measure = f"{name} beside {HEAVY}: 99th percentile, ms"
            outcome.targets.append(Target(measure, slow, "under", 5 * alone + 10))
    print_table(
        ("query", "alone, ms", "beside, ms", "99th percentile, ms", "runs", f"{HEAVY} a second"), rows
    )


def measure_clients(bench: Bench) -> Outcome:
    with closing(bench.store(DuckDB.name).open()) as duck:
        expected = {query["name"]: duck.ask(query) for query in EVENTS.queries(*LIGHT, HEAVY)}
    outcome = Outcome([], [])
    compare_rates(bench, expected, outcome)
    time_beside_heavy(bench, expected, outcome)
    return outcome
