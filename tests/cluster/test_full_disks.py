"""Ingestion pauses on a disk that is really full and says why, queries go on, and all resumes by itself."""

import random
import shutil

import pytest
from client import QUERIES, TASKS
from events import (
    COUNT_ALL,
    DAYS,
    PARTITIONS,
    TOPIC,
    batch_spec,
    data_schema,
    events,
    json_lines,
    local_files,
    offsets_after,
    stream_spec,
)
from lookups import lookup_path, lookup_spec
from monitoring import Scrape, audit
from processes import MockKafka, Node, ReservedPort
from pushes import post_events, push, push_spec, refusal_in
from senders import try_push
from small_disk import BLOCK_BYTES, SmallDisk
from waiting import wait_for, wait_until_equal

FULL = "No space left on device"
EAGER = {"intermediateHandoffPeriod": "PT0.1S"}
# So many take more than the rest of a file's last block.
BATCH = 200


def schema_of(datasource):
    return data_schema() | {"dataSource": datasource}


class Ingestion:
    """A datasource each for Kafka, pushes and loads, and how many events each has been given."""

    def __init__(self, node, kafka, folder):
        self.node = node
        self._kafka = kafka
        self._folder = folder
        self._given = dict.fromkeys(["streamed", "pushed", "loaded"], 0)
        node.supervise(stream_spec(kafka, schema=schema_of("streamed"), **EAGER))
        node.supervise(push_spec("pushed", **EAGER))
        self.produce()
        assert push(node, self.next_events("pushed"), "pushed") == (BATCH, BATCH)
        self.await_resumption(self.submit())

    def next_events(self, datasource, count=BATCH):
        self._given[datasource] += count
        return events(self._given[datasource] - count, self._given[datasource])

    def produce(self):
        self._kafka.produce(self.next_events("streamed"))

    def submit(self, count=BATCH, **tuning):
        rows = self.next_events("loaded", count)
        path = self._folder / f"{rows[0]['id']}.json"
        path.write_text(json_lines(rows))
        return self.node.submit(
            batch_spec(local_files(path), append=True, schema=schema_of("loaded"), **tuning)
        )

    def refuse_push(self):
        """Returns the events, which are yet to be stored."""
        rows = self.next_events("pushed")
        refusal = refusal_in(post_events(self.node, rows, "pushed"), 503)
        assert FULL in refusal
        assert "stored nothing" in refusal
        return rows

    def push_again(self, rows):
        wait_for(lambda: try_push(self.node, rows, "pushed", key=f"from-{rows[0]['id']}"))

    def await_full(self, *supervisors):
        for name in supervisors:
            wait_for(
                lambda name=name: self.node.stream_status(name),
                lambda status: not status["healthy"] and FULL in str(status["recentErrors"]),
            )
            assert Scrape(self.node).sum("henge_supervisor_healthy", supervisor=name) == 0

    def await_waiting(self, task):
        wait_for(lambda: self.node.get(f"{TASKS}/{task}/log").body.decode(), lambda log: FULL in log)
        assert self.node.task_status(task)["status"] == "RUNNING"

    def ids(self, datasource):
        return [number for (number,) in self.node.sql_rows(f"SELECT id FROM {datasource} ORDER BY id")]

    def check_answers(self, **missing):
        """Each datasource has all that it was given, but for so many of the last."""
        for datasource, count in self._given.items():
            wanted = list(range(count - missing.get(datasource, 0)))
            wait_until_equal(lambda datasource=datasource: self.ids(datasource), wanted)

    def await_resumption(self, *tasks):
        for task in tasks:
            assert self.node.await_task(task)["status"] == "SUCCESS"
        settled = {"healthy": True, "rowsSealed": 0, "rowsInMemory": 0, "rowsPersisted": 0}
        published = {"publishedOffsets": offsets_after(self._given["streamed"])}
        for name, wanted in [("streamed", settled | published), ("pushed", settled)]:
            wait_for(lambda n=name: self.node.stream_status(n), lambda status, w=wanted: status | w == status)
        self.check_answers()


def node_on(disk, closing, folder, *flags):
    node = closing(Node(folder, flags))
    node.data_dir = disk.folder / "data"
    return node


def test_one_process_with_its_data_and_logs_on_one_disk(closing, kafka, tmp_path):
    disk = closing(SmallDisk(tmp_path / "disk"))
    log = disk.folder / "log"
    node = node_on(disk, closing, tmp_path / "node", "--log-file", log)
    node.launch()
    wait_for(lambda: log.exists() and "serves http://" in log.read_text())
    ingestion = Ingestion(node.await_ready(), kafka, tmp_path)
    # So the next line needs a new block.
    with log.open("a") as lines:
        lines.write("\n" * (-log.stat().st_size % BLOCK_BYTES))
    with disk.full():
        ingestion.produce()
        refused = ingestion.refuse_push()
        ingestion.await_full("streamed", "pushed")
        assert FULL not in log.read_text()
        assert node.get("/status/health").json() is True
        assert Scrape(node).sum("henge_disk_free_bytes") == 0
        wait_for(
            lambda: (
                ingestion.check_answers(pushed=BATCH) or Scrape(node).sum("henge_audit_lost_records_total")
            )
        )
    ingestion.push_again(refused)
    task = ingestion.submit()
    ingestion.await_resumption(task)
    wait_for(log.read_text, lambda text: f"Task [{task}] loaded" in text)
    node.sql("SELECT 1", context={"sqlQueryId": "afterwards"})
    assert len(wait_for(lambda: audit(node, id="afterwards"))) == 1


def test_one_process_that_is_restarted_while_its_disk_is_full(closing, kafka, tmp_path):
    disk = closing(SmallDisk(tmp_path / "disk"))
    node = node_on(disk, closing, tmp_path / "node").start()
    ingestion = Ingestion(node.await_ready(), kafka, tmp_path)
    node.supervise(push_spec("logged"))
    push(node, events(0, 5), "logged")
    node.kill()
    # Else RocksDB would find the room that it had set aside.
    shutil.rmtree(node.data_dir / "metadata")
    with disk.full():
        assert "rebuilt in memory" in node.start().log()
        wait_until_equal(lambda: node.get("/henge/v1/serving").status, 200)
        ingestion.produce()
        ingestion.await_full("streamed", "pushed", "logged")
        ingestion.check_answers(streamed=BATCH)
        impatient = COUNT_ALL | {"dataSource": "logged", "context": {"timeout": 200}}
        assert "supervisor [logged]" in node.post(QUERIES, impatient).body.decode()
    ingestion.push_again(ingestion.next_events("pushed"))
    ingestion.await_resumption(ingestion.submit())
    assert ingestion.ids("logged") == list(range(5))
    node.restart()
    ingestion.await_resumption()


@pytest.fixture(scope="module")
def disks(keep, tmp_path_factory):
    folder = tmp_path_factory.mktemp("disks")
    return {name: keep(SmallDisk(folder / name)) for name in ("head", "worker", "historical", "deep")}


@pytest.fixture(scope="module")
def nodes(keep, disks, tmp_path_factory):
    folder, address = tmp_path_factory.mktemp("nodes"), keep(ReservedPort()).address
    flags = {
        "head": ["--roles", "coordinator,overlord,broker", "--listen", address],
        "worker": ["--roles", "worker", "--join", address],
        "historical": ["--roles", "historical", "--join", address],
    }
    deep = ["--deep-storage", disks["deep"].folder / "deep"]
    return {
        name: node_on(disks[name], keep, folder / name, *deep, *own).start() for name, own in flags.items()
    }


@pytest.fixture(scope="module")
def ingestion(keep, nodes, tmp_path_factory):
    kafka = keep(MockKafka(TOPIC, PARTITIONS))
    return Ingestion(nodes["head"].await_ready(), kafka, tmp_path_factory.mktemp("files"))


def test_a_workers_disk(ingestion, disks):
    with disks["worker"].full():
        ingestion.produce()
        task = ingestion.submit(20_000, maxRowsInMemory=100)
        refused = ingestion.refuse_push()
        ingestion.await_full("pushed")
        ingestion.await_waiting(task)
        ingestion.check_answers(pushed=BATCH, loaded=20_000)
    ingestion.push_again(refused)
    ingestion.await_resumption(task)


def test_a_historicals_disk(ingestion, disks, nodes):
    with disks["historical"].full():
        nodes["historical"].restart()
        ingestion.produce()
        ingestion.push_again(ingestion.next_events("pushed"))
        task = ingestion.submit()
        ingestion.await_full("streamed", "pushed")
        ingestion.await_waiting(task)
        assert Scrape(nodes["historical"]).sum("henge_failing_segments") > 0
        ingestion.check_answers(loaded=BATCH)
    ingestion.await_resumption(task)


def test_deep_storage(ingestion, disks, nodes):
    disk = disks["deep"]
    segments = disk.folder / "deep" / "segments"
    before = len(list(segments.glob("*/*.henge")))
    with disk.full():
        nodes["historical"].restart()
        refused = ingestion.refuse_push()
        # There is room for the first of the generation's two segments, which each try writes anew.
        disk.free(BLOCK_BYTES)
        ingestion.produce()
        ingestion.await_full("streamed", "pushed")
        ingestion.check_answers(pushed=BATCH)
    ingestion.push_again(refused)
    ingestion.await_resumption()
    assert len(list(segments.glob("*/*.henge"))) == before + 2 * DAYS


def test_the_disk_of_rocksdb(ingestion, disks):
    chance = random.Random(1)

    def post_lookup():
        disks["head"].fill()
        entries = {"key": chance.randbytes(200_000).hex()}
        return ingestion.node.post(lookup_path(f"filler-{chance.random()}"), lookup_spec(entries))

    with disks["head"].full():
        # RocksDB has set some room aside, and gives more back when it is opened again after a failure.
        refusals = wait_for(
            lambda: [post_lookup() for _ in range(3)], lambda replies: all(r.status != 202 for r in replies)
        )
        assert FULL in refusals[-1].error(503)
        ingestion.produce()
        refused = ingestion.refuse_push()
        ingestion.await_full("streamed", "pushed")
        ingestion.check_answers(pushed=BATCH)
    ingestion.push_again(refused)
    ingestion.await_resumption(ingestion.submit())
