"""Files that are posted with their spec, to a node other than the one that loads them."""

import bz2
import io
import json
import lzma
import os
import zipfile

import cramjam
import pytest
from client import TASKS, Reply
from processes import ReservedPort
from remote import event_file, ids_of, spec_for
from retention import COLLECTING
from waiting import wait_for, wait_until_equal

LOAD = "/henge/v1/load"
FORM = {"Content-Type": "multipart/form-data; boundary=edge"}


def form(*parts):
    """Each part is its name, its file name or None, and its bytes."""
    body = b""
    for name, file_name, content in parts:
        disposition = f'form-data; name="{name}"' + (f'; filename="{file_name}"' if file_name else "")
        body += f"--edge\r\nContent-Disposition: {disposition}\r\n\r\n".encode() + content + b"\r\n"
    return body + b"--edge--\r\n"


def spec_part(datasource, **tuning):
    spec = spec_for([], datasource, **tuning)
    del spec["spec"]["ioConfig"]["inputSource"]
    return "spec", None, json.dumps(spec).encode()


def upload(node, body, headers=FORM):
    return node.call("POST", LOAD, body, headers)


def outcome_of(node, reply):
    return node.await_task(reply.json()["task"])


@pytest.fixture(scope="module")
def deep_storage(tmp_path_factory):
    return tmp_path_factory.mktemp("deep-storage")


@pytest.fixture(scope="module")
def address(keep):
    return keep(ReservedPort()).address


@pytest.fixture(scope="module")
def node(start, address, deep_storage):
    shared = ("--deep-storage", deep_storage, *COLLECTING)
    node = start("--roles", "broker,coordinator,overlord,historical", "--listen", address, *shared)
    start("--roles", "worker", "--join", address, *shared)
    return node


@pytest.fixture
def pieces(deep_storage):
    """Lists what is stored of uploads, of which nothing may be left after a test."""

    def listed():
        return [name for _, _, names in os.walk(deep_storage / "uploads") for name in names]

    yield listed
    wait_until_equal(listed, [])


def test_files_of_each_kind_load_with_the_spec_among_them(node, pieces):
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("één.json", event_file(40, 50))
        archive.writestr("two.json", event_file(50, 60) + b"bad\n")
    body = form(
        ("file", "a.json", event_file(0, 10).rstrip()),
        ("file", "b.bz2", bz2.compress(event_file(10, 20))),
        spec_part("kinds"),
        ("file", "c.xz", lzma.compress(event_file(20, 30))),
        ("file", "d.zst", bytes(cramjam.zstd.compress(event_file(30, 40)))),
        ("more", "März 2024.zip", zipped.getvalue()),
    )
    status = outcome_of(node, upload(node, body))
    assert ids_of(node, "kinds") == list(range(60))
    assert "März 2024.zip!two.json" in str(node.task_report(status["id"]))


def test_a_body_may_come_a_byte_at_a_time(node, pieces):
    body = form(spec_part("bytes"), ("file", "a.json", event_file(0, 3) + b"\r\n--edg\r\n"))
    with node.connect() as connection:
        connection.request("POST", LOAD, (body[at : at + 1] for at in range(len(body))), FORM)
        status = outcome_of(node, Reply.read(connection.getresponse()))
    assert ids_of(node, "bytes") == [0, 1, 2]
    (bad_row,) = node.task_report(status["id"])["unparseableEvents"]["buildSegments"]
    assert bad_row["input"] == "--edg"


def test_a_file_larger_than_any_other_body_is_shared_by_peons(node, pieces):
    padded = event_file(0, 700).replace(b"}\n", b" " * 100_000 + b"}\n")
    body = form(spec_part("large", maxNumConcurrentSubTasks=2), ("file", "large.json", padded))
    assert len(body) > 64 * 2**20
    assert outcome_of(node, upload(node, body))["status"] == "SUCCESS"
    assert ids_of(node, "large") == list(range(700))


def test_a_failed_task_names_the_file_and_leaves_none(node, pieces):
    body = form(spec_part("cut"), ("file", "cut.xz", lzma.compress(event_file(0, 100))[:-20]))
    assert "[cut.xz] is damaged or cut short" in outcome_of(node, upload(node, body))["errorMsg"]


def test_an_upload_that_breaks_off_leaves_nothing(node, pieces):
    body = form(spec_part("broken"), ("file", "a.json", event_file(0, 1)), ("file", "b.json", b" " * 1000))
    with node.connect() as connection:
        connection.request("POST", LOAD, body[:-500], FORM | {"Content-Length": len(body)})
        wait_for(pieces)


FILE = ("file", "a.json", event_file(0, 1))


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        (form(FILE), "no part named [spec]"),
        (form(spec_part("bad")), "has no file"),
        (form(spec_part("bad"), FILE, spec_part("bad")), "more than one part named [spec]"),
        (form(spec_part("bad"), ("file", None, b"a.json")), "put @ before"),
        (form(FILE, ("spec", None, b"{")), "not valid JSON"),
        (form(FILE, ("spec", None, b'{"type": "index", "spec": {}}')), "dataSchema"),
        (form(FILE, ("spec", None, b'{"type": "index", "spec": []}')), "must be an object"),
        (form(spec_part("bad"), FILE)[:-8], "ends before its closing boundary"),
        (b"", "ends before its closing boundary"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_form_is_refused(node, pieces, body, phrase):
    assert phrase in upload(node, body).error(400)


def test_what_the_head_shows_to_be_wrong_is_refused_before_the_body(node):
    def refusal(headers):
        with node.connect() as connection:
            connection.request("POST", LOAD, None, FORM | {"Content-Length": 1000} | headers)
            return Reply.read(connection.getresponse())

    assert "limit of 16 GiB" in refusal({"Content-Length": 2**34 + 1}).error(413)
    assert "multipart/form-data" in refusal({"Content-Type": "text/csv"}).error(400)
    assert "other sites" in refusal({"Origin": "http://elsewhere.example"}).error(403)


def test_a_spec_alone_cannot_name_uploaded_files(node):
    source = {"type": "uploaded", "files": [{"name": "a.json", "bytes": 1}]}
    status = outcome_of(node, node.post(TASKS, spec_for(source, "alone")))
    assert "No files came with this spec" in status["errorMsg"]
