"""Henge on two cores against one."""

import os
import statistics

from report import Outcome, Target, print_ratios, print_table
from stores import Bench
from timing import differing, first_answers, time_load, time_side_by_side
from workloads import EVENTS


def measure_cores(bench: Bench) -> Outcome:
    if len(os.sched_getaffinity(0)) < 2:
        raise RuntimeError("This process may use only one core")
    file = bench.file(suffix="json")
    loads = []
    for number in range(bench.rounds):
        with bench.empty_server(cores=1) as narrow, bench.empty_server(cores=2) as wide:
            loads.append([time_load(server.load, file) for server in (narrow, wide)])
            if number == 0:
                one, two = time_side_by_side([narrow, wide], EVENTS.queries(), bench.rounds)

    mean = print_ratios(("one core", "two cores"), one, two)
    slow, fast = (statistics.median(seconds) for seconds in zip(*loads, strict=True))
    print_table(("", "one core, s", "two cores, s", "ratio"), [("load from JSON", slow, fast, slow / fast)])
    targets = [
        Target("queries: one core ÷ two", mean, "at least", 1.7),
        Target("load: one core ÷ two", slow / fast, "at least", 1.7),
    ]
    return Outcome(targets, differing(first_answers(one), two))
