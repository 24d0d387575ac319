"""A client that queries without pause while a test ingests, and checks every answer that it gets."""

import http.client
import threading

from client import QUERIES
from events import COUNT, query_of

BY_PARTITION = query_of(
    "groupBy",
    granularity="all",
    dimensions=[{"type": "default", "dimension": "partition", "outputType": "LONG"}],
    aggregations=[
        COUNT,
        {"type": "longMax", "name": "last", "fieldName": "offset"},
        {"type": "longSum", "name": "sum", "fieldName": "offset"},
    ],
)


def prefix_lengths(answer):
    """Of an answer to BY_PARTITION, which must have no row missing or doubled."""
    lengths = {}
    for group in (row["event"] for row in answer):
        rows = lengths[group["partition"]] = group["rows"]
        assert (group["last"], group["sum"]) == (rows - 1, sum(range(rows))), f"Not a prefix: {group}"
    return lengths


def covers(lengths, others):
    return all(lengths.get(partition, 0) >= rows for partition, rows in others.items())


class Watcher:
    """An answer must hold a prefix of each partition, with no row missing or doubled.

    Every query must also succeed, unless there are `outages`, and no prefix may shrink. With `crashes`, both
    may happen. `at_least` gives the lengths that a query which starts now must find.
    """

    def __init__(self, node, *, crashes=False, outages=False, at_least=dict):
        self._node = node
        self._may_shrink = crashes
        self._may_fail = crashes or outages
        self._at_least = at_least
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch)
        self._failure = None
        self._lengths = {}
        self.totals = set()

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, failure, *_):
        self._done.set()
        self._thread.join()
        if self._failure:
            raise self._failure
        if not failure:
            self._check(self._at_least(), self._node.query(BY_PARTITION))

    def _watch(self):
        try:
            while not self._done.wait(0.002):
                self._ask()
        except Exception as failure:
            self._failure = failure

    def _ask(self):
        promised = self._at_least()
        try:
            reply = self._node.post(QUERIES, BY_PARTITION)
        except (OSError, http.client.HTTPException):
            if self._may_fail:
                return
            raise
        if not (self._may_fail and reply.status == 503):
            self._check(promised, reply.json())

    def _check(self, promised, answer):
        lengths = prefix_lengths(answer)
        assert covers(lengths, promised), f"Rows by partition are {lengths}, but {promised} were acknowledged"
        if not self._may_shrink:
            assert covers(lengths, self._lengths), f"Rows by partition fell from {self._lengths} to {lengths}"
        self._lengths = lengths
        self.totals.add(sum(lengths.values()))
