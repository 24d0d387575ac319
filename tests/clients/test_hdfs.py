"""Loads from Hadoop's own name node and data node."""

import gzip
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from processes import BUILD
from remote import Cutter, event_file, failure_of, hadoop_spec, ids_of, loaded_ids

FILES = {
    "days/d=1/part-0": event_file(0, 10),
    "days/d=1/part-1.gz": gzip.compress(event_file(10, 20)),
    "days/d=1/part 2 + é%": event_file(20, 30),
    "days/d=1/_SUCCESS": event_file(900, 901),
    "days/d=2/part-0": event_file(30, 40),
    "days/_temporary/part-0": event_file(901, 902),
    "large": event_file(0, 5000),
    "private/part-0": event_file(0, 3),
}


@pytest.fixture(scope="module")
def hdfs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hdfs")
    for name, content in FILES.items():
        (folder / "files" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "files" / name).write_bytes(content)
    jars = BUILD / "clients" / "jars" / "hdfs"
    assert jars.is_dir(), "scripts/test --all installs HDFS"
    java = ["env", "LC_ALL=C.UTF-8", "timeout", "900", "java", "-XX:TieredStopAtLevel=1", "-cp", jars / "*"]
    command = [*java, Path(__file__).parent / "java/hdfs/Hdfs.java", folder / "store", folder / "files"]
    with subprocess.Popen(
        command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as jvm:
        _, name_port, data_port = next(line for line in jvm.stdout if line.startswith("Ports ")).split()
        yield SimpleNamespace(name_node=f"127.0.0.1:{name_port}", data_port=data_port)


@pytest.fixture(scope="module")
def node(start_with, hdfs):
    return start_with(HENGE_NAME_NODES=f"warehouse=http://{hdfs.name_node},default=http://{hdfs.name_node}")


def source(paths, **fields):
    return {"type": "hdfs", "paths": paths} | fields


def test_a_folder_by_webhdfs(node, hdfs):
    assert loaded_ids(node, source(f"webhdfs://{hdfs.name_node}/data/days/d=1"), "folder") == list(range(30))


def test_globs_shared_by_peons(node):
    paths = ["hdfs://warehouse:8020/data/days/*"]
    tuning = {"maxNumConcurrentSubTasks": 2, "splitHintSpec": {"type": "maxSize", "maxNumFiles": 1}}
    assert loaded_ids(node, source(paths), "globs", **tuning) == list(range(40))


def test_a_hadoop_task(node):
    node.load(hadoop_spec("hdfs:///data/days/d={1,2}/part-0,hdfs://warehouse/data/days/d=1/*.gz", "hadoop"))
    assert ids_of(node, "hadoop") == [*range(20), *range(30, 40)]


def test_a_read_resumes(node, hdfs, closing):
    data_node = closing(Cutter(f"127.0.0.1:{hdfs.data_port}"))
    real, faulty = (f":{port}/".encode() for port in (hdfs.data_port, data_node.server_address[1]))
    name_node = closing(Cutter(hdfs.name_node, rewrite=lambda piece: piece.replace(real, faulty)))
    cut = source("hdfs://faulty/data/large", nameNodes={"faulty": f"http://{name_node.address}"})
    assert loaded_ids(node, cut, "resumed") == list(range(5000))
    assert data_node.cuts >= 3


def test_a_user_reads_what_others_may_not(node):
    assert "Permission denied" in failure_of(node, source("/data/private", user="bob"))
    assert loaded_ids(node, source("/data/private", user="alice"), "private") == [0, 1, 2]


def test_a_missing_path_is_named(node):
    assert "[/data/days/d=3]" in failure_of(node, source("/data/days/d=1,/data/days/d=3"))
