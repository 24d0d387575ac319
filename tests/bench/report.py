"""Prints figures and targets as Markdown tables."""

import operator
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from timing import Timings

Cell = str | int | float
BOUNDS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt}


@dataclass
class Target:
    measure: str
    figure: float
    bound: str
    limit: float

    @property
    def is_met(self) -> bool:
        return bool(BOUNDS[self.bound](self.figure, self.limit))


@dataclass
class Outcome:
    targets: list[Target]
    wrong_answers: list[str]


def text_of(cell: Cell) -> str:
    """Fractions get about three digits."""
    if isinstance(cell, str):
        return cell
    decimals = 0 if isinstance(cell, int) else (cell < 10) + (cell < 100)
    return f"{cell:,.{decimals}f}"


def print_table(heads: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    first, *rest = ("| " + " | ".join(map(text_of, row)) + " |" for row in (heads, *rows))
    print(first, "|---" + "|--:" * (len(heads) - 1) + "|", *rest, "", sep="\n", flush=True)


def print_targets(targets: list[Target]) -> None:
    rows = [
        (
            each.measure,
            each.figure,
            f"{each.bound} {text_of(each.limit)}",
            "met" if each.is_met else "**missed**",
        )
        for each in targets
    ]
    print_table(("", "measured", "target", ""), rows)


def print_ratios(heads: tuple[str, str], over: Timings, under: Timings) -> float:
    """Of the best times of the queries in `under`. Gives their geometric mean."""
    ratios = {name: over[name].best_ms / timing.best_ms for name, timing in under.items()}
    mean = statistics.geometric_mean(ratios.values())
    rows: list[Sequence[Cell]] = [
        (name, over[name].best_ms, under[name].best_ms, ratio) for name, ratio in ratios.items()
    ]
    print_table(
        ("query", *(f"{head}, ms" for head in heads), "ratio"), [*rows, ("geometric mean", "", "", mean)]
    )
    return mean
