"""Times loads and queries, in the same way on every engine."""

import os
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from answers import Row, same_answer
from workloads import Query

REPEATS = 6


class Asker(Protocol):
    """Only fetching is timed: turning the result into rows is Python's work."""

    def fetch(self, query: Query) -> Any: ...

    def rows(self, query: Query, fetched: Any) -> list[Row]: ...


@dataclass
class Timing:
    first_ms: float
    best_ms: float
    answers: list[list[Row]]


# By the query's name.
Timings = dict[str, Timing]


def time_load(load: Callable[[Path], None], file: Path) -> float:
    """In seconds, with the file in the page cache and no earlier writes under way."""
    with file.open("rb") as stream:
        while stream.read(1 << 24):
            pass
    os.sync()
    began = time.perf_counter()
    load(file)
    return time.perf_counter() - began


def time_once(asker: Asker, query: Query) -> tuple[float, list[Row]]:
    began = time.perf_counter()
    fetched = asker.fetch(query)
    return (time.perf_counter() - began) * 1000, asker.rows(query, fetched)


def time_in_turn(askers: Sequence[Asker], query: Query) -> list[Timing]:
    """They take turns, so that a slow spell of the machine falls on all of them."""
    turns = [[time_once(asker, query) for asker in askers] for _ in range(1 + REPEATS)]
    return [
        Timing(own[0][0], min(millis for millis, _ in own[1:]), [answer for _, answer in own])
        for own in zip(*turns, strict=True)
    ]


def median_timing(rounds: Sequence[Timing]) -> Timing:
    return Timing(
        statistics.median(timing.first_ms for timing in rounds),
        statistics.median(timing.best_ms for timing in rounds),
        [answer for timing in rounds for answer in timing.answers],
    )


def time_side_by_side(askers: Sequence[Asker], queries: list[Query], rounds: int) -> list[Timings]:
    timings: list[Timings] = [{} for _ in askers]
    for query in queries:
        measured = [time_in_turn(askers, query) for _ in range(rounds)]
        for own, own_rounds in zip(timings, zip(*measured, strict=True), strict=True):
            own[query["name"]] = median_timing(own_rounds)
    return timings


def differing(expected: dict[str, list[Row]], timings: Timings) -> list[str]:
    """The queries of which some run had another answer."""
    return [
        name
        for name, timing in timings.items()
        if not all(same_answer(answer, expected[name]) for answer in timing.answers)
    ]


def first_answers(timings: Timings) -> dict[str, list[Row]]:
    return {name: timing.answers[0] for name, timing in timings.items()}
