"""Overwrites and compactions across processes, under the eyes of a client that never stops querying."""

import contextlib
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from events import (
    DAY_MILLIS,
    FIRST_DAY_MILLIS,
    await_ids,
    batch_spec,
    data_schema,
    events,
    stored_ids,
    stream_spec,
    total,
)
from held_input import HeldInput
from waiting import wait_for, wait_until_equal

HOUR_MILLIS = DAY_MILLIS // 24
NUMBERS = itertools.count()
DAYS = "2024-01-01/2024-01-03"


@pytest.fixture
def name():
    return f"overwritten_{next(NUMBERS)}"


def hourly_rows(hours, number):
    """One in each of these hours, counted from the first day's midnight, and all with this id."""
    return [{"time": FIRST_DAY_MILLIS + hour * HOUR_MILLIS, "id": number} for hour in hours]


def load_of(name, source, granularity="day", *, intervals=None, drop=False, append=False):
    schema = data_schema() | {"dataSource": name}
    schema["granularitySpec"] |= {"segmentGranularity": granularity, "intervals": intervals}
    spec = batch_spec(source, schema=schema, append=append)
    spec["spec"]["ioConfig"]["dropExisting"] = drop
    return spec


def compaction_of(name, granularity):
    return {
        "type": "compact",
        "dataSource": name,
        "ioConfig": {"type": "compact", "inputSpec": {"type": "interval", "interval": DAYS}},
        "granularitySpec": {"segmentGranularity": granularity},
    }


def rows_by_id(node, name):
    return dict(node.sql_rows(f"SELECT id, COUNT(*) FROM {name} GROUP BY id", context={"useCache": False}))


@contextlib.contextmanager
def answers_of(ask):
    """Collects each answer that differs from the one before, from before the block until after it."""
    seen = [ask()]
    done = threading.Event()

    def watch():
        is_last = False
        while not is_last:
            is_last = done.is_set()
            if (answer := ask()) != seen[-1]:
                seen.append(answer)

    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(watch)
        try:
            yield seen
        finally:
            done.set()
        watching.result()


def test_queries_see_each_overwrite_whole_at_any_mix_of_granularities(two_historicals, name):
    node = two_historicals
    node.load(load_of(name, hourly_rows(range(48), 1)))
    steps = [
        (load_of(name, hourly_rows(range(18, 30), 2), "hour"), {1: 36, 2: 12}),
        (load_of(name, hourly_rows([0, 1], 3), "day"), {1: 18, 2: 6, 3: 2}),
        (load_of(name, hourly_rows([1, 29], 4), "six_hour"), {1: 18, 4: 2}),
        (
            load_of(name, hourly_rows([40], 5), "hour", intervals=["2024-01-02T05/P1D"], drop=True),
            {4: 1, 5: 1},
        ),
        (load_of(name, hourly_rows([100], 6), "month"), {6: 1}),
        (load_of(name, hourly_rows(range(99, 102), 7), "minute"), {7: 3}),
    ]
    with answers_of(lambda: rows_by_id(node, name)) as seen:
        for spec, wanted in steps:
            node.load(spec)
            assert rows_by_id(node, name) == wanted
            wait_until_equal(lambda: seen[-1], wanted)
    assert seen == [{1: 48}, *(wanted for _, wanted in steps)]


def test_queries_see_one_answer_throughout_compactions(two_historicals, name):
    node = two_historicals
    node.load(load_of(name, hourly_rows(range(48), 1)))
    node.load(load_of(name, hourly_rows(range(20, 28), 2), "hour"))
    node.load(load_of(name, hourly_rows(range(48), 3), "six_hour", append=True))
    with answers_of(lambda: rows_by_id(node, name)) as seen:
        for granularity, segments in (("six_hour", 8), ("day", 2), ("hour", 48)):
            task = node.load(compaction_of(name, granularity))
            assert node.task_report(task)["segmentsPublished"] == segments
    assert seen == [{1: 40, 2: 8, 3: 48}]


def test_only_overwrites_of_the_same_time_wait(two_historicals, name, closing):
    node = two_historicals
    held = closing(HeldInput(hourly_rows([0, 1], 1)))
    node.submit(load_of(name, held.source, intervals=["2024-01-01/P1D"]))
    held.await_readers()
    overlapping = node.submit(load_of(name, hourly_rows([1], 2), "hour", intervals=["2024-01-01T01/PT1H"]))
    node.load(load_of(name, hourly_rows([24], 3), intervals=["2024-01-02/P1D"]))
    node.load(load_of(name, hourly_rows([0], 4), append=True))
    assert node.task_status(overlapping)["runnerStatusCode"] == "WAITING"
    held.release()
    assert node.await_task(overlapping)["status"] == "SUCCESS"
    assert rows_by_id(node, name) == {1: 1, 2: 1, 3: 1, 4: 1}


def test_a_replace_cancels_a_compaction_that_is_about_to_publish(start_pair):
    leader, historical = start_pair("coordinator,overlord,broker,worker", "historical", "--task-slots", "1")
    leader.load(load_of("events", hourly_rows(range(4), 1), "hour"))
    historical.kill()
    compaction = leader.submit(compaction_of("events", "day"))
    wait_for(lambda: leader.get(f"/henge/v1/tasks/{compaction}/progress").json()["stage"] == "publishing")
    replace = leader.submit(load_of("events", hourly_rows([2], 2), "hour"))
    assert f"[{replace}] replaces the same time" in leader.await_task(compaction)["errorMsg"]
    historical.start()
    assert leader.await_task(replace)["status"] == "SUCCESS"
    leader.await_ready()
    assert rows_by_id(leader, "events") == {1: 3, 2: 1}


def test_an_overwrite_takes_what_a_stream_had_and_leaves_what_comes_meanwhile(start_pair, kafka, closing):
    leader, _ = start_pair("coordinator,overlord,broker", "historical,worker")
    leader.supervise(stream_spec(kafka, maxRowsPerSegment=40))
    kafka.produce(events(0, 50))
    await_ids(leader, range(50))
    held = closing(HeldInput(events(1000, 1010)))
    task = leader.submit(batch_spec(held.source))
    held.await_readers()
    # Some of these are published before the overwrite is, and the last are still with the peon.
    kafka.produce(events(50, 100))
    await_ids(leader, range(100))
    leader.await_stream(rowsSealed=0)
    kafka.produce(events(100, 110))
    await_ids(leader, range(110))
    with answers_of(lambda: stored_ids(leader)) as seen:
        held.release()
        assert leader.await_task(task)["status"] == "SUCCESS"
    assert seen == [list(range(110)), [*range(50, 110), *range(1000, 1010)]]
    kafka.produce(events(110, 120))
    await_ids(leader, [*range(50, 120), *range(1000, 1010)])


def test_rows_that_a_stream_reads_again_after_a_crash_do_not_outlast_an_overwrite(start_pair, kafka):
    leader, worker = start_pair("coordinator,overlord,broker,historical", "worker")
    leader.supervise(stream_spec(kafka))
    kafka.produce(events(0, 50))
    await_ids(leader, range(50))
    worker.kill()
    wait_until_equal(lambda: leader.role_figures("member", "nodes"), ["1"])
    task = leader.submit(batch_spec(events(1000, 1010)))
    worker.start()
    assert leader.await_task(task)["status"] == "SUCCESS"
    kafka.produce(events(50, 53))
    await_ids(leader, [*range(50, 53), *range(1000, 1010)])


def test_a_reindex_takes_in_the_rows_that_a_stream_holds(node, kafka):
    node.supervise(stream_spec(kafka))
    kafka.produce(events(0, 50))
    await_ids(node, range(50))
    reindex = batch_spec({"type": "druid", "dataSource": "events", "interval": DAYS})
    del reindex["spec"]["ioConfig"]["inputFormat"]
    reindex["spec"]["dataSchema"]["timestampSpec"] = {"column": "__time", "format": "millis"}
    with answers_of(lambda: total(node)) as seen:
        task = node.load(reindex)
    assert seen == [50]
    assert node.task_report(task)["rowStats"]["buildSegments"]["processed"] == 50
    assert stored_ids(node) == list(range(50))
