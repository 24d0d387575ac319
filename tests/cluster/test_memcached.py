"""Brokers that share their result cache through a real memcached."""

import itertools
import shutil
import signal

import pytest
from client import QUERIES
from events import COUNT, COUNT_ALL, batch_spec, events, total
from processes import Memcached
from waiting import wait_for, wait_until_equal

NAMES = (f"rows-{number}" for number in itertools.count())


@pytest.fixture
def memcached(closing):
    return closing(Memcached())


@pytest.fixture
def brokers(start_pair, memcached):
    pair = start_pair(
        "coordinator,overlord,broker,historical,worker", "broker", "--memcached", memcached.address
    )
    pair[0].load(batch_spec(events(0, 100)))
    return pair


def count_as(node, name):
    """Checks the answer, and returns whether a cache gave it."""
    reply = node.post(QUERIES, COUNT_ALL | {"aggregations": [COUNT | {"name": name}]})
    assert reply.json()[0]["result"] == {name: 100}
    return reply.headers["X-Henge-Cache"] == "hit"


def store_new_answer(node):
    """Returns its name once memcached has it. A broker that found memcached slow leaves it alone a while."""

    def figure(name):
        return node.role_total("broker", name)

    def stored():
        writes, failures = figure("memcachedWrites"), figure("memcachedFailures")
        name = next(NAMES)
        assert not count_as(node, name)
        if node.log().count("Cannot use memcached") > node.log().count("Memcached answers again"):
            return None
        wait_for(lambda: figure("memcachedWrites") > writes or figure("memcachedFailures") > failures)
        return figure("memcachedWrites") > writes and name

    return wait_for(stored)


def await_sharing(writer, reader):
    wait_for(lambda: count_as(reader, store_new_answer(writer)))


def test_one_broker_has_the_answers_of_another_until_the_rows_change(memcached, brokers):
    memcached.start()
    await_sharing(*brokers)
    await_sharing(*reversed(brokers))
    assert all(int(hits) > 0 for hits in brokers[0].role_figures("broker", "memcachedHits"))
    assert [total(node) for node in brokers] == [100, 100]
    brokers[0].load(batch_spec(events(100, 110), append=True))
    assert [total(node) for node in brokers] == [110, 110]


@pytest.mark.parametrize("trouble", ["absent", "killed", "frozen"])
def test_queries_run_without_it_and_share_again_when_it_is_back(memcached, brokers, trouble):
    if trouble != "absent":
        memcached.start()
        await_sharing(*brokers)
        memcached.kill() if trouble == "killed" else memcached.process.send_signal(signal.SIGSTOP)
    for node in brokers:
        assert [count_as(node, "meanwhile") for _ in range(2)] == [False, True]
        wait_for(node.log, lambda log: f"Cannot use memcached at {memcached.address}" in log)
    memcached.process.send_signal(signal.SIGCONT) if trouble == "frozen" else memcached.start()
    await_sharing(*brokers)


def test_an_item_that_henge_did_not_write_is_a_miss(memcached, brokers):
    memcached.start()
    name = store_new_answer(brokers[0])
    listed = wait_for(lambda: memcached.ask("lru_crawler metadump hash"), lambda lines: len(lines) > 1)
    for line in listed[:-1]:
        key = line.split()[0].removeprefix("key=").replace("%3A", ":")
        assert memcached.ask(f"replace {key} 0 0 5\r\nother") == ["STORED"]
    assert not count_as(brokers[1], name)


def test_clusters_do_not_share_answers_even_about_the_same_segments(memcached, start_node, tmp_path):
    def start(deep_storage):
        config = tmp_path / "henge.toml"
        config.write_text(f'memcached = "{memcached.address}"')
        return start_node("--config", config, "--deep-storage", tmp_path / deep_storage).await_ready()

    memcached.start()
    first = start("first")
    first.load(batch_spec(events(0, 100)))
    shutil.copytree(tmp_path / "first", tmp_path / "second")
    (tmp_path / "second" / "storage-id").write_text("another")
    second = start("second")
    name = store_new_answer(first)
    assert not count_as(second, name)
    assert second.role_total("broker", "memcachedHits") == 0

    def outlives_restart():
        stored = store_new_answer(first)
        first.restart()
        return count_as(first, stored)

    wait_until_equal(outlives_restart, True)
