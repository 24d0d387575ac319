"""A fleet ingests and answers for a long time while its nodes are killed. See docs/testing.md."""

import argparse
import collections
import contextlib
import os
import random
import sys
import tempfile
import time
from pathlib import Path

from events import PARTITIONS, TOPIC, batch_spec, events, json_lines, local_files
from feeds import LoadFeed
from fleet import LEADER_ROUTES, ROLES, Fleet
from growth import ALLOWED_GROWTH, EXACT_ALLOCATOR, growth_in, levels, usage_of
from orphans import orphans_in
from processes import BUILD, MockKafka
from retention import COORDINATOR, RULES
from traffic import Traffic
from waiting import wait_for

# Of the time. In the rest, one process of each role is spared, since one that is killed shows no leak.
SHARE_OF_FREE_KILLS = 0.3
EXPIRED = "1990/1991"


class FolderFleet(Fleet):
    def open_deep_storage(self, _keep, folder):
        self.deep_storage = folder / "deep-storage"
        return ["--deep-storage", self.deep_storage, "--upkeep-seconds", "2", "--collect-grace-seconds", "3"]


class OverwriteFeed(LoadFeed):
    """Each round replaces all events by a few more, and has an old row dropped by a rule and then killed."""

    datasource = "overwritten"
    batch = 3
    pause_seconds = 3

    def __init__(self, brokers, folder):
        super().__init__(brokers)
        self._file = folder / "overwrite.json"
        rules = [{"type": "dropByInterval", "interval": EXPIRED}]
        assert brokers[0].post(f"{RULES}/{self.datasource}", rules).status == 200

    def _send(self, rows):
        end = rows[-1]["id"] + 1
        self._file.write_text(json_lines(events(0, end)))
        self._run(f"overwrite-{end}", batch_spec(local_files(self._file), schema=self.schema))
        self._run(f"expired-{end}", batch_spec([{"time": "1990-06-01"}], append=True, schema=self.schema))
        self._run(f"kill-{end}", {"type": "kill", "dataSource": self.datasource, "interval": EXPIRED})


class Soak:
    def __init__(self, keep, folder, seed):
        self.fleet = FolderFleet(keep, folder)
        kafka = keep(MockKafka(TOPIC, PARTITIONS))
        self.traffic = Traffic(self.fleet, kafka, OverwriteFeed(self.fleet.brokers, folder))
        # The streams' segments are merged by default. Without this, those of the appends would pile up.
        config = {"dataSource": LoadFeed.datasource, "skipOffsetFromLatest": "PT0S"}
        self.fleet.front.post(f"{COORDINATOR}/config/compaction", config).json()
        self.kills = collections.Counter()
        self.samples = collections.defaultdict(list)
        self._chance = random.Random(seed)

    def run(self, seconds):
        """Raises on a wrong answer or a failed request."""
        start = time.monotonic()
        with self.traffic.flowing():
            while time.monotonic() < start + SHARE_OF_FREE_KILLS * seconds:
                self._kill_each(map(self._busiest, self._shuffled(ROLES)), start + seconds)
            spared = [self._busiest(role) for role in ROLES]
            while not self.samples or time.monotonic() < start + seconds:
                self._kill_each(map(self.fleet.twin_of, self._shuffled(spared)), start + seconds, spared)

    def _shuffled(self, items):
        return self._chance.sample(items, len(items))

    def _busiest(self, role):
        """The one that leads, where one does."""
        if role in LEADER_ROUTES:
            return wait_for(lambda: self.fleet.leader(role))
        if role == "worker":
            stream = self._chance.choice(self.fleet.streams)
            return wait_for(lambda: self.fleet.peons(stream).get("leader"))[0]
        return self._chance.choice(self.fleet.having(role))

    def _kill_each(self, nodes, end, sampled=()):
        for node in nodes:
            time.sleep(self._chance.uniform(0, 5) if time.monotonic() < end else 0)
            with self.fleet.suffering(node, Fleet.killed) as await_notice:
                await_notice()
                self.traffic.await_answers()
            self.kills[node.role] += 1
            self.traffic.await_rows()
            # Each sample is of a whole cluster at work, so that like is compared with like.
            for other in sampled:
                self.samples[other].append(usage_of(other))

    def pushes(self):
        return self.traffic.pushed.sent // self.traffic.pushed.batch

    def orphans(self):
        """Those that stay, once compaction, publishing and the grace period have had their time."""

        def look():
            try:
                return orphans_in(self.fleet, self.pushes())
            except FileNotFoundError as collected:
                return [str(collected)]

        with contextlib.suppress(AssertionError):
            return wait_for(look, lambda found: not found or time.sleep(0.5))
        return look()

    def figures(self):
        tasks = self.fleet.front.sql_rows("SELECT type, status, COUNT(*) FROM sys.tasks GROUP BY 1, 2")
        lines = [
            f"kills: {self.kills.total()} {dict(self.kills)}",
            f"events, each found once: { {feed.datasource: feed.sent for feed in self.traffic.feeds} }",
            f"answers checked: {self.traffic.answers()}",
            "tasks: " + ", ".join(f"{count} {kind} {status}" for kind, status, count in tasks),
            "",
            f"{'':14}" + "".join(f"{figure:>18}" for figure in ALLOWED_GROWTH),
        ]
        for node, samples in self.samples.items():
            cells = [f"{early:.3g} -> {late:.3g}" for early, late in levels(samples).values()]
            lines.append(f"{node.name:14}" + "".join(f"{cell:>18}" for cell in cells))
        return "\n".join(lines)

    def faults(self):
        grown = [
            f"{node.name}: {name} grew"
            for node, seen in self.samples.items()
            for name in growth_in(seen, node.role)
        ]
        return grown + [f"orphan: {orphan}" for orphan in self.orphans()]


def main():
    parser = argparse.ArgumentParser(prog="scripts/soak")
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="chooses the kills")
    options = parser.parse_args()
    os.environ["MALLOC_CONF"] = EXACT_ALLOCATOR
    with tempfile.TemporaryDirectory(prefix="henge-soak-") as folder, contextlib.ExitStack() as stack:
        logs = stack.enter_context(open(BUILD / "soak.log", "w"))
        print(f"Seed {options.seed}. At the end, the nodes' logs go to {logs.name}", flush=True)

        def keep(resource):
            return stack.enter_context(contextlib.closing(resource))

        stack.enter_context(contextlib.redirect_stdout(logs))
        soak = Soak(keep, Path(folder), options.seed)
        soak.run(options.minutes * 60)
        faults = soak.faults()
        print(soak.figures(), *faults or ["No growth, and no orphaned file."], sep="\n", file=sys.__stdout__)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
