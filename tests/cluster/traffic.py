"""Steady ingest and queries on a fleet, with a check of every answer."""

import contextlib
import http.client
import threading
import traceback
from datetime import UTC, datetime

from client import QUERIES
from events import PARTITIONS, SCAN_IDS, ids_in
from feeds import KafkaFeed, LoadFeed, PushFeed
from waiting import wait_for, wait_until_equal
from watcher import BY_PARTITION, covers, prefix_lengths

QUERY_PAUSE_SECONDS = 0.2


class Reader:
    """Queries one feed's datasource through one broker, which may fail only while it is itself harmed."""

    def __init__(self, broker, feed):
        self.broker = broker
        self.feed = feed
        self.name = f"[{feed.datasource}] through {broker.name}"
        self.answers = 0
        self._lengths = {}

    def total(self):
        return sum(self._lengths.values())

    def ask(self):
        promised, upsets = self.feed.promised(), self.broker.upsets

        def was_harmed():
            return upsets % 2 == 1 or self.broker.upsets != upsets

        query = BY_PARTITION | {"dataSource": self.feed.datasource}
        try:
            reply = self.broker.post(QUERIES, query)
        except (OSError, http.client.HTTPException):
            if was_harmed():
                return
            raise
        if was_harmed() and reply.status == 503:
            return
        # A broker that was away cannot know of a load, and says that its view is old.
        if was_harmed() and "X-Henge-Stale" in reply.headers and isinstance(self.feed, LoadFeed):
            promised = 0
        self._check(prefix_lengths(reply.json()), promised)

    def _check(self, lengths, promised):
        total = sum(lengths.values())
        acknowledged = {
            partition: len(range(partition, promised, PARTITIONS)) for partition in range(PARTITIONS)
        }
        assert covers(lengths, acknowledged), f"{total} rows, but {promised} were acknowledged"
        assert covers(lengths, self._lengths), f"Rows by partition fell from {self._lengths} to {lengths}"
        assert isinstance(self.feed, KafkaFeed) or total % self.feed.batch == 0, f"Part of a batch: {total}"
        self._lengths = lengths
        self.answers += 1


class Traffic:
    def __init__(self, fleet, kafka, *more_feeds):
        self._fleet = fleet
        self.streamed = KafkaFeed(fleet.brokers, kafka)
        self.pushed = PushFeed(fleet.brokers)
        self.feeds = [self.streamed, self.pushed, LoadFeed(fleet.brokers), *more_feeds]
        self._readers = [Reader(broker, feed) for broker in fleet.brokers for feed in self.feeds]
        self._faults = []
        fleet.streams = [fleet.front.supervise(feed.spec) for feed in (self.streamed, self.pushed)]
        fleet.await_health()

    @contextlib.contextmanager
    def flowing(self):
        """Ends with a check that each event which was ever sent is there once."""
        self._faults.clear()
        ends = threading.Event()
        work = [(f"feeding [{feed.datasource}]", feed.send_more, feed.pause_seconds) for feed in self.feeds]
        work += [(reader.name, reader.ask, QUERY_PAUSE_SECONDS) for reader in self._readers]
        threads = [threading.Thread(target=self._repeat, args=(ends, *job)) for job in work]
        for thread in threads:
            thread.start()
        try:
            # So that harm meets rows which are not yet published.
            self.await_rows(self.streamed, self.pushed)
            self.await_answers()
            yield
        finally:
            ends.set()
            for thread in threads:
                thread.join()
            self._check_faults()
        self.check_totals()

    def _repeat(self, ends, name, step, pause_seconds):
        while not ends.is_set():
            try:
                step()
            except Exception as fault:
                cause = "".join(traceback.format_exception_only(fault))
                self._faults.append(f"{datetime.now(UTC):%T.%f} {name}: {cause:.1000}")
            ends.wait(pause_seconds)

    def _check_faults(self):
        assert not self._faults, "".join(self._faults[:10])

    def _await_each(self, is_done, feeds=None):
        readers = [r for r in self._readers if r.broker.upsets % 2 == 0 and r.feed in (feeds or self.feeds)]
        wait_until_equal(lambda: self._check_faults() or [r.name for r in readers if not is_done(r)], [])

    def answers(self):
        """How many have been checked."""
        return sum(reader.answers for reader in self._readers)

    def await_answers(self, count=1):
        """Of each datasource, from each broker in service."""
        before = {reader: reader.answers for reader in self._readers}
        self._await_each(lambda reader: reader.answers >= before[reader] + count)

    def await_rows(self, *feeds):
        """Returns once each broker in service shows further events of these feeds, or of all."""
        before = {feed: feed.sent for feed in self.feeds}
        self._await_each(lambda reader: reader.total() > before[reader.feed], feeds)

    def await_progress(self):
        """Also waits for each stream to publish."""
        before = {stream: self._published(stream) for stream in self._fleet.streams}
        self.await_rows()
        for stream, old in before.items():
            wait_for(lambda stream=stream, old=old: self._published(stream) > old)

    def _published(self, stream):
        return sum(wait_for(lambda: self._fleet.stream_status(stream))["publishedOffsets"].values())

    def has_every_event(self, broker, feed):
        reply = broker.post(QUERIES, SCAN_IDS | {"dataSource": feed.datasource})
        return reply.status != 503 and ids_in(reply.json()) == list(range(feed.sent))

    def check_totals(self):
        for reader in self._readers:
            wait_for(lambda r=reader: r.ask() or r.total(), lambda total, r=reader: total >= r.feed.sent)
            assert self.has_every_event(reader.broker, reader.feed), reader.name
