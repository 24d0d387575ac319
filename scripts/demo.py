"""Streams generated page views through Kafka into a temporary Henge, and prints answers as they change.

scripts/demo builds the binaries, and runs this with HENGE_BUILD_DIR naming their folder.
"""

import argparse
import contextlib
import json
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from launching import LaunchError, call, exit_code_of, on_ending_signals, say, wait_for

TOPIC = "views"
PARTITIONS = 4
PAGES = ["/home", "/search", "/docs", "/pricing", "/blog", "/login"]
COUNTRIES = ["BR", "DE", "IN", "JP", "NG", "US"]
BURSTS_PER_SECOND = 10
SECONDS_PER_TREND = 5

ALL_VIEWS = {
    "dataSource": TOPIC,
    "intervals": "2000/3000",
    "granularity": "all",
    "aggregations": [{"type": "count", "name": "n"}],
}
TOTAL = {"queryType": "timeseries", **ALL_VIEWS}
TOP_PAGES = {"queryType": "topN", **ALL_VIEWS, "dimension": "page", "metric": "n", "threshold": 3}


@contextlib.contextmanager
def running(command: list[str | Path], log: IO[bytes] | None = None) -> Iterator[subprocess.Popen[str]]:
    """Ends the program with SIGKILL, since nothing that it holds is kept."""
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True)
    try:
        yield process
    finally:
        process.kill()
        process.communicate()


class Kafka:
    """Talks to a henge-mock-kafka."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdin and process.stdout
        self._messages, self._replies = process.stdin, process.stdout
        self.address = self._read_reply()
        self.sent = 0

    def _read_reply(self) -> str:
        if not (reply := self._replies.readline().strip()):
            raise LaunchError("The Kafka broker has ended")
        return reply

    def send(self, events: list[dict[str, object]]) -> None:
        self._messages.write("".join(json.dumps(event) + "\n" for event in events) + "\n")
        self._messages.flush()
        self.sent = int(self._read_reply())


class Henge:
    """Talks to a `henge serve`, whose log says which port it got."""

    def __init__(self, process: subprocess.Popen[str], log: Path) -> None:
        def announcement() -> re.Match[str] | None:
            return re.search(r"serves http://(\S+),", log.read_text())

        wait_for(lambda: announcement() or process.poll() is not None, "Henge to start")
        if not (announced := announcement()):
            raise LaunchError(f"Henge did not start: {log.read_text()}")
        self.address = announced[1]
        wait_for(
            lambda: call(self.address, "GET", "/druid/broker/v1/readiness")[0] == 200, "Henge to be ready"
        )

    def post(self, path: str, document: object) -> Any:
        status, text = call(self.address, "POST", path, json.dumps(document))
        if status != 200:
            raise LaunchError(f"{path} answered {status}: {text}")
        return json.loads(text)

    def total(self) -> int:
        return sum(bucket["result"]["n"] for bucket in self.post("/druid/v2", TOTAL))

    def top_pages(self) -> list[tuple[str, int]]:
        answer = self.post("/druid/v2", TOP_PAGES)
        return [(row["page"], row["n"]) for bucket in answer for row in bucket["result"]]


def supervisor_spec(broker: str) -> dict[str, object]:
    """Its limits are low, so that rows are persisted and handed off within the demo."""
    return {
        "type": "kafka",
        "spec": {
            "dataSchema": {
                "dataSource": TOPIC,
                "timestampSpec": {"column": "time", "format": "millis"},
                "dimensionsSpec": {"dimensions": ["page", "country", {"type": "long", "name": "latency"}]},
                "granularitySpec": {"segmentGranularity": "hour", "rollup": False},
            },
            "ioConfig": {
                "topic": TOPIC,
                "consumerProperties": {"bootstrap.servers": broker},
                "inputFormat": {"type": "json"},
                "useEarliestOffset": True,
            },
            "tuningConfig": {"maxRowsInMemory": 10_000, "maxRowsPerSegment": 40_000},
        },
    }


def page_views(second: int) -> list[dict[str, object]]:
    """One burst. Each page in turn is in fashion, more so than the last, so that the top list moves."""
    trend = second // SECONDS_PER_TREND
    weights = [1 / rank for rank in range(1, len(PAGES) + 1)]
    weights[-1 - trend % len(PAGES)] += trend
    return [
        {
            "time": time.time_ns() // 1_000_000,
            "page": page,
            "country": random.choice(COUNTRIES),
            "latency": round(random.lognormvariate(4, 0.6)),
        }
        for page in random.choices(PAGES, weights, k=random.randint(400, 600))
    ]


def show(henge: Henge, kafka: Kafka, seconds: int) -> None:
    henge.post("/druid/indexer/v1/supervisor", supervisor_spec(kafka.address))
    query = json.dumps(TOP_PAGES, separators=(",", ":"))
    say(f"Henge is at http://{henge.address}, reading Kafka topic [{TOPIC}] for {seconds} s.")
    say(f"Watch the stream in the console, at http://{henge.address}/#/explore/{TOPIC}, or try:\n")
    say(f"  curl http://{henge.address}/druid/v2 -H 'Content-Type: application/json' -d '{query}'\n")
    for second in range(1, seconds + 1):
        for _ in range(BURSTS_PER_SECOND):
            kafka.send(page_views(second))
            time.sleep(1 / BURSTS_PER_SECOND)
        top = "  ".join(f"{page:>8} {views:<7,}" for page, views in henge.top_pages())
        say(f"{second:3} s {henge.total():9,} events   top: {top}".rstrip())
    wait_for(lambda: henge.total() >= kafka.sent, "the last events")
    say(f"\nSent {kafka.sent:,} events, and Henge counts {henge.total():,}.")


def run(build: Path, seconds: int) -> None:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="henge-demo-")))
        log = folder / "log"
        broker = stack.enter_context(running([build / "henge-mock-kafka", TOPIC, str(PARTITIONS)]))
        serve: list[str | Path] = [build / "henge", "serve", "--data-dir", folder, "--http", "127.0.0.1:0"]
        server = stack.enter_context(running(serve, stack.enter_context(log.open("wb"))))
        # A second Ctrl-C must not cut the cleaning up short.
        stack.callback(on_ending_signals, signal.SIG_IGN)
        show(Henge(server, log), Kafka(broker), seconds)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="how long to stream (default: %(default)s)")
    seconds = parser.parse_args().seconds
    return exit_code_of("demo", lambda build: run(build, seconds))


if __name__ == "__main__":
    sys.exit(main())
