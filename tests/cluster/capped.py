"""A node whose memory the kernel caps, and limits as data to try on it."""

import json
import os
import re
import resource
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest
from client import QUERIES, SQL, TASKS
from events import batch_spec, data_schema, event, events
from processes import Node
from waiting import wait_for

KIB = 2**10
MIB = 2**20
ROWS = 5000
# What `--memory` does not count, and the stacks and spare capacity that the cap counts although unused.
HEADROOM_MIB = 1024
# The node's words for an allocation that the kernel refused. Without a cap, that would have been its death.
PAST_THE_CAP = "The machine is out of memory"
NO_ROOM = "--memory allows"


class CappedNode(Node):
    """Has 5,000 `events`, and in `ends` two rows that lie a thousand years apart."""

    def __init__(self, folder, memory_mib=256, headroom_mib=HEADROOM_MIB, flags=()):
        super().__init__(folder, ["--memory", f"{memory_mib}M", *flags])
        self._cap_bytes = (memory_mib + headroom_mib) * MIB
        # Else jemalloc keeps the addresses of what it has given back, and the cap counts those.
        self.environment = {"MALLOC_CONF": "retain:false"}

    def start(self):
        super().start().await_ready()
        self.load(batch_spec(events(0, ROWS)))
        ends = [event(0) | {"time": "2000-01-01"}, event(1) | {"time": "2999-12-31"}]
        self.load(batch_spec(ends, schema=data_schema() | {"dataSource": "ends"}))
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        cap = KIB * int(re.search(r"VmData:\s*(\d+)", status)[1]) + self._cap_bytes
        resource.prlimit(self.process.pid, resource.RLIMIT_DATA, (cap, resource.RLIM_INFINITY))
        return self

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def await_quiet(self):
        """Until no thread wants a core, which holds also on a machine that is too busy to give it one."""

        def is_quiet():
            before = self.cpu_seconds()
            time.sleep(0.1)
            threads = Path(f"/proc/{self.process.pid}/task").glob("*/stat")
            return self.cpu_seconds() - before < 0.015 and not any(map(is_runnable, threads))

        wait_for(is_quiet)

    def check_unharmed(self):
        assert self.sql_rows("SELECT COUNT(*), SUM(id) FROM events", context={"useCache": False}) == [
            [ROWS, sum(range(ROWS))]
        ]
        assert PAST_THE_CAP not in self.log()

    def try_post(self, path, body):
        return refusal_of(self.post(path, body))

    def try_query(self, query):
        return self.try_post(QUERIES, query)

    def try_sql(self, text, **fields):
        return self.try_post(SQL, {"query": text} | fields)

    def try_task(self, spec):
        """Why the task was refused, failed or left rows out. None if it loaded all."""
        reply = self.post(TASKS, spec)
        if reply.status != 200:
            return refusal_of(reply)
        status = self.await_task(reply.json()["task"])
        if status["status"] != "SUCCESS":
            assert PAST_THE_CAP not in status["errorMsg"]
            return status["errorMsg"]
        bad_rows = self.task_report(status["id"])["unparseableEvents"].get("buildSegments")
        return json.dumps(bad_rows) if bad_rows else None


def is_runnable(stat):
    try:
        return stat.read_text().rsplit(")", 1)[1].split()[0] == "R"
    except OSError:
        return False


def refusal_of(reply):
    """None if the request was served."""
    if reply.status < 300:
        return None
    text = reply.body.decode()
    assert PAST_THE_CAP not in text
    assert reply.status < 500 or '"response":"error"' in text, text
    return text


@dataclass
class Limit:
    """`attempt(node, size)` gives the refusal, or None. A refusal must have the words."""

    name: str
    value: int
    words: str
    attempt: Callable
    is_tried_at_value: bool = True

    def check(self, node):
        if self.is_tried_at_value:
            assert self.attempt(node, self.value) is None
        assert self.words in (self.attempt(node, self.value + 1) or "It was accepted")
        node.check_unharmed()


def each(*cases):
    """Runs a test for each case, which it takes as `case`."""
    return pytest.mark.parametrize("case", cases, ids=[case.name for case in cases])


def repeated(text, times, separator=", "):
    """Each # in the text becomes the number of its copy."""
    return separator.join(text.replace("#", str(number)) for number in range(times))


def nested(text, levels, innermost):
    """Each @ in the text becomes the level within."""
    for number in range(levels):
        innermost = text.replace("#", str(number)).replace("@", innermost)
    return innermost
