"""Measures Henge beside DuckDB and ClickHouse, and prints the figures and the targets as Markdown.

Fails if an answer differs or a target is missed. docs/benchmark.md has the method.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from comparison import measure_events, measure_ssb
from concurrency import measure_clients
from cores import measure_cores
from idle import measure_idle
from large import measure_large
from live import measure_live
from report import print_targets
from rollup import measure_rollup
from stores import Bench

PARTS = {
    "events": measure_events,
    "ssb": measure_ssb,
    "clients": measure_clients,
    "cores": measure_cores,
    "live": measure_live,
    "idle": measure_idle,
    "rollup": measure_rollup,
    "large": measure_large,
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[*PARTS, "all"], default="events")
    parser.add_argument("--henge", type=Path, required=True, help="the binary")
    parser.add_argument("--work-dir", type=Path, required=True, help="keeps the generated rows between runs")
    parser.add_argument("--rows", type=positive, default=10_000_000)
    parser.add_argument("--rounds", type=positive, default=3, help="each figure is the median of so many")
    parser.add_argument("--chart", type=Path, default="docs/benchmark.svg", help="where `events` draws")
    arguments = parser.parse_intermixed_args()
    chosen = [arguments.parts] if isinstance(arguments.parts, str) else arguments.parts

    work = arguments.work_dir.resolve()
    work.mkdir(parents=True, exist_ok=True)
    targets, wrong_answers = [], []
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        bench = Bench(arguments.henge, work, Path(scratch), arguments.rows, arguments.rounds, arguments.chart)
        for part in (part for part in PARTS if part in chosen or "all" in chosen):
            print(f"## {part}\n", flush=True)
            began = time.monotonic()
            outcome = PARTS[part](bench)
            print(f"The part {part} took {time.monotonic() - began:.0f} s", file=sys.stderr)
            targets += outcome.targets
            wrong_answers += [f"{part}: {name}" for name in outcome.wrong_answers]

    if targets:
        print("## Targets\n")
        print_targets(targets)
    print(f"Answers differ: {', '.join(wrong_answers)}" if wrong_answers else "All answers agree.")
    return 0 if not wrong_answers and all(target.is_met for target in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
