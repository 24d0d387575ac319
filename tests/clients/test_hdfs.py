"""Hadoop's own name node and data node, as a source of loads and as deep storage."""

import getpass
import gzip
import json
import ssl
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from client import Client
from deep_storage import Meddler, check_contract, check_whole_life, lose_first_answers, refusal
from exports import check_export_through
from processes import BUILD, ReservedPort
from remote import Cutter, event_file, failure_of, hadoop_spec, ids_of, loaded_ids
from retention import COLLECTING
from waiting import wait_until_equal

# Whoever starts HDFS may write anywhere in it.
OWNER = getpass.getuser()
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


def hdfs_error(exception):
    problem = {"exception": exception, "message": "As the test wishes"}
    return 403, [], json.dumps({"RemoteException": problem}).encode()


def test_trouble_with_data_nodes_is_waited_out_and_a_lack_of_rights_is_not(node, hdfs, closing):
    troubles = ["BlockMissingException", "IOException"]

    def meddle(request):
        return hdfs_error(troubles.pop()) if troubles and "op=OPEN" in request.path else request.forward()

    name_nodes = {"faulty": f"http://{closing(Meddler(hdfs.name_node, meddle)).address}"}
    file = source("hdfs://faulty/data/days/d=1/part-0", nameNodes=name_nodes)
    assert loaded_ids(node, file, "waited") == list(range(10))
    assert troubles == []
    troubles.append("AccessControlException")
    assert "AccessControlException" in failure_of(node, file)


def test_a_user_reads_what_others_may_not(node):
    assert "Permission denied" in failure_of(node, source("/data/private", user="bob"))
    assert loaded_ids(node, source("/data/private", user="alice"), "private") == [0, 1, 2]


def test_a_missing_path_is_named(node):
    assert "[/data/days/d=3]" in failure_of(node, source("/data/days/d=1,/data/days/d=3"))


def call(hdfs, method, path, operation):
    return Client(hdfs.name_node).call(method, f"/webhdfs/v1{path}?op={operation}&user.name={OWNER}")


def names_in(hdfs, folder):
    listing = call(hdfs, "GET", folder, "LISTSTATUS").json()
    return [entry["pathSuffix"] for entry in listing["FileStatuses"]["FileStatus"]]


def test_the_contract_of_deep_storage(hdfs):
    check_contract(f"webhdfs://{hdfs.name_node}/contract", HADOOP_USER_NAME=OWNER)


def test_the_contract_holds_when_answers_are_lost(hdfs, closing):
    lossy = closing(Meddler(hdfs.name_node, lose_first_answers(lambda request: "op=RENAME" in request.path)))
    check_contract(f"webhdfs://{lossy.address}/lossy", "[create]", HADOOP_USER_NAME=OWNER)
    assert lossy.dropped > 0


def test_a_node_lives_on_hdfs_behind_a_dead_and_a_standby_name_node(start_node, hdfs, closing):
    standby = closing(Meddler(hdfs.name_node, lambda _: hdfs_error("StandbyException")))
    location = f"webhdfs://{closing(ReservedPort()).address},{standby.address},{hdfs.name_node}/deep/er"
    node = start_node("--deep-storage", location, "--hdfs-user", OWNER, *COLLECTING)

    def segment_files():
        folders = [f"segments/{name}" for name in names_in(hdfs, "/deep/er/segments")]
        listings = {folder: call(hdfs, "GET", f"/deep/er/{folder}", "LISTSTATUS") for folder in folders}
        return {
            f"{folder}/{entry['pathSuffix']}"
            for folder, listing in listings.items()
            if listing.status == 200
            for entry in listing.json()["FileStatuses"]["FileStatus"]
        }

    check_whole_life(node, segment_files)


def test_a_name_node_behind_https_needs_a_trusted_certificate(hdfs, closing, tmp_path):
    issue = "openssl req -x509 -newkey ec -pkeyopt group:P-256 -noenc -subj /CN=hdfs -keyout key -out crt"
    command = [*issue.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "crt", tmp_path / "key")

    location = f"swebhdfs://{closing(Meddler(hdfs.name_node, tls=tls)).address}/secure"
    assert "certificate" in refusal(tmp_path, "--deep-storage", location, "--hdfs-user", OWNER)
    check_contract(location, "removing frees*", HADOOP_USER_NAME=OWNER, SSL_CERT_FILE=str(tmp_path / "crt"))


def test_old_temporary_files_are_swept(start_node, hdfs):
    for name in ("old", "new"):
        call(hdfs, "PUT", f"/swept/.temporary/{name}", "MKDIRS").json()
    assert call(hdfs, "PUT", "/swept/.temporary/old", "SETTIMES&modificationtime=1000").status == 200
    start_node("--deep-storage", f"webhdfs://{hdfs.name_node}/swept", "--hdfs-user", OWNER)
    wait_until_equal(lambda: names_in(hdfs, "/swept/.temporary"), ["new"])


def test_deep_storage_that_the_user_may_not_write_is_refused(hdfs, tmp_path):
    flags = ("--deep-storage", f"webhdfs://{hdfs.name_node}/data/private", "--hdfs-user", "bob")
    assert "Permission denied: user=bob" in refusal(tmp_path, *flags)


def test_an_export_goes_through_hdfs(start_node, hdfs, tmp_path):
    check_export_through(f"webhdfs://{hdfs.name_node}/exported", ("--hdfs-user", OWNER), start_node, tmp_path)
