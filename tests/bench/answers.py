"""One form for the answers of all engines, and when two of them are the same."""

import math
from datetime import datetime
from typing import Any

Row = dict[str, Any]


def with_times(rows: list[Row]) -> list[Row]:
    """The queries call each time `t`, and JSON has it as text."""
    return [
        row | {"t": datetime.fromisoformat(row["t"]).replace(tzinfo=None)} if "t" in row else row
        for row in rows
    ]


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
