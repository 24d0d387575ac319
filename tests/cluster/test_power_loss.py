"""Pushes through SIGKILLs after which all that was not synced is thrown away, in deep storage too."""

import itertools
import random
import re
import threading
import time

from crashes import LOG_STEPS, RESTLESS, STEPS, crash_at
from events import event
from power import Disk
from processes import PROJECT, Node
from pushes import push_spec
from senders import pushers, try_push
from watcher import Watcher

KILLS = 30
ALL_STEPS = [*itertools.chain(*STEPS.values()), *LOG_STEPS]


class CarelessPusher(threading.Thread):
    """Sends each event once, without a key, whatever becomes of it."""

    def __init__(self, node):
        super().__init__()
        self._node = node
        self._done = threading.Event()
        self.acknowledged = set()
        self.start()

    def run(self):
        for number in itertools.count():
            if self._done.wait(0.05):
                return
            if try_push(self._node, [event(number)], "careless"):
                self.acknowledged.add(number)

    def close(self):
        self._done.set()
        self.join()


def test_the_steps_are_all_that_the_product_has():
    sources = (
        path for layer in ("base", "storage", "ingest", "actors") for path in (PROJECT / layer).rglob("*.cpp")
    )
    named = re.findall(
        r'(?:crashPoint|publishingStep)\("(.*?)"', "".join(path.read_text() for path in sources)
    )
    assert sorted(named) == sorted(ALL_STEPS)


def test_every_acknowledged_push_counts_once_however_often_the_power_fails(closing, tmp_path):
    chance = random.Random(1)
    node = closing(Node(tmp_path / "node", []))
    disk = Disk(node.data_dir, tmp_path / "records")
    node.environment = disk.environment
    node.start().await_ready()
    node.supervise(push_spec(**RESTLESS))
    node.supervise(push_spec("careless"))
    careless = closing(CarelessPusher(node))
    steps = chance.sample(ALL_STEPS + [None] * (KILLS - len(ALL_STEPS)), KILLS)
    lost = set()

    with pushers(node) as senders, Watcher(node, outages=True, at_least=senders.acknowledged):
        senders.await_more(node)
        node.kill()
        for step in steps:
            lost |= disk.lose_power()
            if step:
                crash_at(node, step)
            else:
                senders.await_more(node.start())
                time.sleep(chance.uniform(0, 0.5))
                node.kill()
        lost |= disk.lose_power()
        senders.await_more(node.start().await_ready())

    senders.check_stored(node)
    assert any("push-log" in path.parts for path in lost)
    careless.close()
    stored = [number for (number,) in node.sql_rows("SELECT id FROM careless")]
    assert len(stored) == len(set(stored))
    assert set(stored) >= careless.acknowledged > set()
