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


class Watcher:
    """An answer must hold a prefix of each partition, with no row missing or doubled.

    Unless nodes crash, every query must also succeed, and no prefix may shrink.
    """

    def __init__(self, node, *, crashes=False):
        self._node = node
        self._crashes = crashes
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch)
        self._failure = None
        self._lengths = {}
        self.totals = set()

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self._thread.join()
        if self._failure:
            raise self._failure
        self._check(self._node.query(BY_PARTITION))

    def _watch(self):
        try:
            while not self._done.wait(0.002):
                self._ask()
        except Exception as failure:
            self._failure = failure

    def _ask(self):
        try:
            reply = self._node.post(QUERIES, BY_PARTITION)
        except (OSError, http.client.HTTPException):
            if self._crashes:
                return
            raise
        if not (self._crashes and reply.status == 503):
            self._check(reply.json())

    def _check(self, answer):
        lengths = {}
        for group in (row["event"] for row in answer):
            rows = lengths[group["partition"]] = group["rows"]
            assert (group["last"], group["sum"]) == (rows - 1, sum(range(rows))), f"Not a prefix: {group}"
        if not self._crashes:
            dipped = any(lengths.get(partition, 0) < rows for partition, rows in self._lengths.items())
            assert not dipped, f"Rows by partition fell from {self._lengths} to {lengths}"
        self._lengths = lengths
        self.totals.add(sum(lengths.values()))
