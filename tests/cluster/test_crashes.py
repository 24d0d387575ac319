"""SIGKILL at moments drawn from a seed. The sleeps choose the moments; nothing is asserted about time."""

import random
import shutil
import time

import pytest
from events import (
    await_ids,
    batch_spec,
    events,
    json_lines,
    local_files,
    offsets_after,
    stored_ids,
    stream_spec,
    total,
)
from waiting import wait_for
from watcher import Watcher

KILLS = 15


@pytest.mark.parametrize("seed", [1, 2])
def test_every_kafka_event_counts_once_however_often_the_server_is_killed(node, kafka, seed):
    chance = random.Random(seed)
    node.supervise(
        stream_spec(kafka, maxRowsInMemory=50, maxRowsPerSegment=200, intermediateHandoffPeriod="PT0.1S")
    )

    def produce_some():
        kafka.produce(events(kafka.produced, kafka.produced + chance.randint(1, 300)))

    with Watcher(node, crashes=True):
        for _ in range(KILLS):
            produce_some()
            # However slow the machine, most kills must find the stream at work.
            await_ids(node, range(kafka.produced))
            for _ in range(chance.randint(1, 4)):
                produce_some()
                time.sleep(chance.uniform(0, 0.1))
            node.kill()
            if chance.random() < 0.3:
                node.launch()
                time.sleep(chance.uniform(0, 0.2))
                node.kill()
            node.start().await_ready()
        node.await_stream(publishedOffsets=offsets_after(kafka.produced), rowsSealed=0)
    assert stored_ids(node) == list(range(kafka.produced))


def test_the_rows_of_an_append_count_once_wherever_it_is_killed(node, tmp_path):
    chance = random.Random(3)
    rows = 20_000
    # Each kill waits for a stage of the task to begin, or for none.
    stages = [None, "journal/*.record", "segments/**/*.*"]
    deep_storage = node.data_dir / "deep-storage"
    for number in range(9):
        path = tmp_path / f"{number}.json"
        path.write_text(json_lines(events(number * rows, (number + 1) * rows)))
        stage = stages[number % len(stages)]

        def files(stage=stage):
            return len(list(deep_storage.glob(stage))) if stage else 0

        before = files()
        task = node.submit(batch_spec(local_files(path), append=True, maxRowsInMemory=2000))
        if stage:
            wait_for(files, lambda count, before=before: count > before + 1)
        time.sleep(chance.uniform(0, 0.02))
        node.restart()
        assert total(node) in (number * rows, (number + 1) * rows)
        assert node.await_task(task)["status"] == "SUCCESS"
    assert stored_ids(node) == list(range(9 * rows))


def test_deep_storage_alone_restores_a_node(start_node, kafka, tmp_path):
    node = start_node("--deep-storage", tmp_path / "deep").await_ready()
    task = node.load(batch_spec(events(1000, 1010)))
    node.supervise(stream_spec(kafka, maxRowsPerSegment=30))
    kafka.produce(events(0, 30))
    node.await_stream(publishedOffsets=offsets_after(30))
    kafka.produce(events(30, 40))
    node.kill()
    shutil.rmtree(node.data_dir)
    node.start().await_ready()
    await_ids(node, [*range(40), *range(1000, 1010)])
    assert node.task_status(task)["status"] == "SUCCESS"
