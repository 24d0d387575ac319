"""MinIO as deep storage."""

import collections
import itertools
import json
import os
import re
import signal
from xml.etree import ElementTree

import pytest
from client import SQL, TASKS
from deep_storage import (
    PUBLISHING,
    Meddler,
    check_contract,
    check_whole_life,
    first_time,
    lose_first_answers,
    published_rows,
    refusal,
)
from events import batch_spec, events, stored_ids
from exports import check_export_through
from held_input import HeldInput
from minio import KEY, SECRET, Minio
from processes import ReservedPort, run_henge
from pushes import push
from retention import ALL_TIME, COLLECTING, used_segments
from waiting import wait_for, wait_until_equal

BUCKETS = (f"bucket{number}" for number in itertools.count(1))
IMPATIENT = ("--deep-storage-timeout-seconds", "1")
WAITING = "Waiting for deep storage"


@pytest.fixture(autouse=True)
def without_amazon(monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="module")
def minio(keep, tmp_path_factory):
    return keep(Minio(tmp_path_factory.mktemp("minio"))).start()


@pytest.fixture
def bucket(minio):
    name = next(BUCKETS)
    minio.put(name)
    return name


def variables_for(server):
    endpoint = f"http://{server.address}"
    return {"AWS_ENDPOINT_URL_S3": endpoint, "AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET}


def s3_error(status, code):
    return status, [], f"<Error><Code>{code}</Code><Message>As the test wishes</Message></Error>".encode()


def is_conditional(request):
    return "If-None-Match" in request.headers


def unfinished_uploads(minio, bucket):
    listing = minio.curl(f"{bucket}?uploads=", "-X", "GET", "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD")
    return ElementTree.fromstring(listing).findall("{*}Upload")


def test_the_contract_of_deep_storage(minio, bucket):
    check_contract(f"s3://{bucket}", **variables_for(minio))
    assert unfinished_uploads(minio, bucket) == []


def test_the_contract_holds_when_answers_are_lost(minio, bucket, closing):
    lossy = closing(Meddler(minio.address, lose_first_answers(is_conditional)))
    check_contract(f"s3://{bucket}", "[create]", **variables_for(lossy))
    assert lossy.dropped > 0


def test_conflicts_and_errors_behind_status_200_are_tried_again(minio, bucket, closing):
    stumbles, completions = first_time(is_conditional), collections.Counter()

    def meddle(request):
        if request.command == "PUT" and stumbles(request):
            return s3_error(409, "ConditionalRequestConflict")
        if request.command == "POST" and is_conditional(request):
            key = request.path.partition("?")[0]
            completions[key] += 1
            faults = {1: s3_error(409, "ConditionalRequestConflict"), 2: s3_error(200, "InternalError")}
            return faults.get(completions[key]) or request.forward()
        return request.forward()

    check_contract(
        f"s3://{bucket}", "a file of any size*", **variables_for(closing(Meddler(minio.address, meddle)))
    )
    assert 3 in completions.values()
    assert unfinished_uploads(minio, bucket) == []


def test_a_request_of_any_kind_is_sent_again_after_slow_down(minio, bucket, closing):
    slowed = set()

    def meddle(request):
        kind = (request.command, re.sub("=[^&]*", "", request.path.partition("?")[2]))
        if kind in slowed:
            return request.forward()
        slowed.add(kind)
        return s3_error(503, "SlowDown")

    check_contract(f"s3://{bucket}", "clearing*", **variables_for(closing(Meddler(minio.address, meddle))))
    assert {method for method, _ in slowed} == {"GET", "PUT", "POST", "DELETE"}


def test_export_and_import_take_the_key_from_a_server_s_config(start_node, minio, bucket, tmp_path):
    source, target = start_node().await_ready(), start_node().await_ready()
    source.load(batch_spec(events(0, 20)))
    settings = {
        "s3-access-key-id": KEY,
        "s3-secret-access-key": SECRET,
        "s3-endpoint": f"http://{minio.address}",
    }
    settings |= {"deep-storage": f"s3://{bucket}/deep", "memory": "1G"}
    (tmp_path / "henge.toml").write_text("".join(f'{name} = "{value}"\n' for name, value in settings.items()))

    def run(node, *arguments):
        place = (f"s3://{bucket}/backup", "--url", f"http://{node.address}")
        return run_henge(*arguments, *place, "--config", "henge.toml", folder=tmp_path)

    assert run(source, "export", "events", "--s3-secret-access-key", "wrong", "--to").returncode == 3
    assert "Exported" in run(source, "export", "events", "--to").stdout
    assert "Imported" in run(target, "import", "--from").stdout
    assert stored_ids(target) == list(range(20))
    assert all(key.startswith("backup/") for key in minio.keys(bucket))


def test_a_node_lives_on_s3_with_a_temporary_key_from_its_config(start_node, minio, bucket, tmp_path):
    key = minio.temporary_key()
    settings = dict(zip(["s3-access-key-id", "s3-secret-access-key", "s3-session-token"], key, strict=True))
    settings |= {"deep-storage": f"s3://{bucket}/in/here", "s3-endpoint": f"http://{minio.address}"}
    config = tmp_path / "henge.toml"
    config.write_text("".join(f'{name} = "{value}"\n' for name, value in settings.items()))
    node = start_node("--config", config, *COLLECTING)

    def segment_files():
        keys = minio.keys(bucket)
        assert all(key.startswith("in/here/") for key in keys)
        return {key.removeprefix("in/here/") for key in keys if "/segments/" in key}

    check_whole_life(node, segment_files)
    shown = node.log() + run_henge("serve", "--config", config, "--help", folder=tmp_path).stdout
    assert "--s3-secret-access-key" in shown
    assert key[1] not in shown and key[2] not in shown


@pytest.mark.parametrize("method", ["PUT", "POST"])
def test_a_store_that_ignores_create_if_absent_is_refused(minio, bucket, closing, tmp_path, method):
    # The header is signed, so only an anonymous request can lose it on the way.
    anyone = {"Effect": "Allow", "Principal": "*", "Action": "s3:*", "Resource": f"arn:aws:s3:::{bucket}*"}
    minio.put(f"{bucket}?policy=", json.dumps({"Version": "2012-10-17", "Statement": [anyone]}).encode())

    def strip(request):
        if request.command == method:
            del request.headers["If-None-Match"]
        return request.forward()

    endpoint = f"http://{closing(Meddler(minio.address, strip)).address}"
    line = refusal(tmp_path, "--deep-storage", f"s3://{bucket}/deep", "--s3-endpoint", endpoint, status=2)
    assert f"[s3://{bucket}/deep] ignores create-if-absent" in line
    assert minio.keys(bucket) == []


def test_a_store_that_cannot_be_used_is_refused_in_one_line(minio, bucket, closing, tmp_path):
    flags = minio.flags(bucket)
    line = refusal(tmp_path, *flags[:-1], f"{SECRET}!")
    assert "SignatureDoesNotMatch" in line and SECRET not in line
    assert "needs both" in refusal(tmp_path, *flags[:-2], status=2)
    assert "no key was sent: set --s3-access-key-id" in refusal(tmp_path, *flags[:4])
    assert re.search(r"\[s3://none/\].*NoSuchBucket", refusal(tmp_path, *minio.flags("none")))
    closed = closing(ReservedPort()).address
    assert f"port {closed.split(':')[1]}" in refusal(
        tmp_path, *minio.flags(bucket, closed), *IMPATIENT, status=3
    )
    stranger = closing(Meddler(minio.address, lambda _: (404, [], b"Not here")))
    assert "status 404" in refusal(tmp_path, *minio.flags(bucket, stranger.address))


@pytest.mark.parametrize(("fault", "cure"), [(Minio.freeze, Minio.thaw), (Minio.kill, Minio.start)])
def test_a_load_and_a_stream_ride_out_an_outage(start_node, closing, tmp_path, fault, cure):
    minio = closing(Minio(tmp_path / "minio")).start()
    minio.put("deep")
    node = start_node(*minio.flags("deep"), *IMPATIENT)
    node.load(batch_spec(events(0, 100)))
    node.supervise(PUBLISHING)
    assert push(node, events(100, 150)) == (50, 50)
    held = closing(HeldInput(events(200, 300)))
    task = node.submit(batch_spec(held.source, append=True))
    held.await_readers()

    fault(minio)
    held.release()
    assert push(node, events(150, 200)) == (50, 50)
    wait_for(lambda: WAITING in node.log() and re.search(r"\[events\].*Cannot write", node.log()))
    assert stored_ids(node) == list(range(200))

    cure(minio)
    assert node.await_task(task)["status"] == "SUCCESS"
    assert held.readers() == 1
    wait_until_equal(lambda: published_rows(node), 300)
    assert stored_ids(node) == list(range(300))


class PartialOutage:
    """Refuses one kind of request, so that a task gets as far as the step that makes it."""

    def __init__(self):
        self.end()

    def refuse(self, method, folder, but=()):
        self.refused = 0
        self._applies = lambda verb, key: verb == method and key.startswith(folder) and key not in but

    def end(self):
        self.refuse(None, "")

    def __call__(self, request):
        if self._applies(request.command, request.path.split("/", 2)[2]):
            self.refused += 1
            return s3_error(403, "AccessDenied")
        return request.forward()


@pytest.fixture
def outage():
    return PartialOutage()


@pytest.fixture
def loaded_node(start_node, minio, bucket, closing, outage):
    node = start_node(*minio.flags(bucket, closing(Meddler(minio.address, outage)).address))
    for start in (0, 50):
        node.load(batch_spec(events(start, start + 50), append=True))
    return node


def compact(node):
    return node.submit({"type": "compact", "dataSource": "events", "interval": ALL_TIME})


def rewrite_with_sql(node):
    text = "REPLACE INTO events OVERWRITE ALL SELECT * FROM events PARTITIONED BY DAY"
    return json.loads(node.post(f"{SQL}/task", {"query": text}).body)["taskId"]


def task_log(node, task):
    return node.get(f"{TASKS}/{task}/log").body.decode()


@pytest.mark.parametrize("begin", [compact, rewrite_with_sql])
def test_a_rewrite_waits_to_read_to_write_and_to_be_loaded(loaded_node, outage, begin):
    node = loaded_node
    inputs = [segment["loadSpec"]["key"] for segment in used_segments(node)]
    outage.refuse("GET", "segments")
    task = begin(node)
    wait_for(lambda: f"{WAITING}: Cannot read" in task_log(node, task))
    outage.refuse("PUT", "segments")
    wait_for(lambda: f"{WAITING}: Cannot write" in task_log(node, task))
    outage.refuse("GET", "segments", but=inputs)
    wait_for(lambda: "has to wait" in node.log())
    assert stored_ids(node) == list(range(100))
    outage.end()
    assert node.await_task(task)["status"] == "SUCCESS"
    assert len(used_segments(node)) == 2
    assert stored_ids(node) == list(range(100))


def test_a_load_that_is_done_waits_for_the_journal(loaded_node, outage, closing):
    node = loaded_node
    held = closing(HeldInput(events(100, 200)))
    task = node.submit(batch_spec(held.source, append=True))
    held.await_readers()
    outage.refuse("PUT", "journal")
    held.release()
    wait_for(lambda: outage.refused >= 5)
    assert stored_ids(node) == list(range(100))
    outage.end()
    assert node.await_task(task)["status"] == "SUCCESS"
    assert held.readers() == 1
    assert stored_ids(node) == list(range(200))


def test_a_task_that_waits_can_be_cancelled(loaded_node, outage):
    node = loaded_node
    outage.refuse("PUT", "segments")
    task = compact(node)
    wait_for(lambda: WAITING in task_log(node, task))
    node.post(f"{TASKS}/{task}/shutdown").json()
    assert node.await_task(task)["status"] == "FAILED"
    # Stopping waits for every thread, so one that still waited would hold it up.
    assert node.stop(signal.SIGTERM) == 0


def test_an_export_goes_through_s3(start_node, minio, bucket, tmp_path):
    _, location, *flags = minio.flags(f"{bucket}/exported")
    check_export_through(location, flags, start_node, tmp_path)
