"""Numbered events that keep coming while a test does its damage."""

import http.client
import random
import threading
from concurrent.futures import ThreadPoolExecutor

from events import PARTITIONS, event, stored_ids, total
from pushes import counts_in, post_events
from waiting import wait_for


class Senders:
    """A thread for each partition calls `send(partition, events)`, which returns once they are stored."""

    def __init__(self, send):
        self._send = send
        self._done = threading.Event()
        self._pool = ThreadPoolExecutor(PARTITIONS)
        self._stored = dict.fromkeys(range(PARTITIONS), 0)

    def __enter__(self):
        self._threads = [self._pool.submit(self._run, partition) for partition in range(PARTITIONS)]
        return self

    def __exit__(self, failure, *_):
        self._done.set()
        self._pool.shutdown(wait=not failure)
        if not failure:
            self._check_threads()

    def acknowledged(self):
        """The count of events, by partition."""
        return dict(self._stored)

    def ids(self):
        return sorted(
            n * PARTITIONS + partition for partition, end in self._stored.items() for n in range(end)
        )

    def await_more(self, node, partitions=range(PARTITIONS)):
        """Returns once each partition has more events, and the node shows as many as there are."""
        before = {partition: self._stored[partition] for partition in partitions}
        wait_for(lambda: self._check_threads() or all(self._stored[p] > end for p, end in before.items()))
        wanted = sum(self.acknowledged().values())
        wait_for(lambda: total(node, if_unavailable=0) >= wanted)

    def check_stored(self, node):
        """After the threads have ended."""
        ids = self.ids()
        wait_for(lambda: total(node, if_unavailable=0) >= len(ids))
        assert stored_ids(node) == ids

    def _check_threads(self):
        for thread in self._threads:
            if thread.done():
                thread.result()

    def _run(self, partition):
        chance = random.Random(partition)
        while not self._done.wait(chance.uniform(0, 0.05)):
            start = self._stored[partition]
            end = start + chance.randint(1, 8)
            self._send(partition, [event(n * PARTITIONS + partition) for n in range(start, end)])
            self._stored[partition] = end


def try_push(node, events, *arguments, **options):
    """False if it was not acknowledged, because the node is down or has answered 503."""
    try:
        reply = post_events(node, events, *arguments, **options)
    except (OSError, http.client.HTTPException):
        return False
    if reply.status == 503:
        return False
    assert counts_in(reply) == (len(events), len(events))
    return True


def pushers(*nodes):
    """The partitions are dealt to the nodes. A push is retried under its key until it is acknowledged."""

    def send(partition, events):
        wait_for(lambda: try_push(nodes[partition % len(nodes)], events, key=f"from-{events[0]['id']}"))

    return Senders(send)
