"""What earlier releases wrote (tests/fixtures) opens, and what seems to be of a later one is refused."""

import json
import shutil

import pytest
from client import QUERIES
from events import events
from processes import PROJECT, Node, run_henge
from pushes import push
from stored_files import refusal_at_start
from waiting import wait_for

FIXTURES = sorted(answers.parent for answers in PROJECT.glob("tests/fixtures/*/answers.json"))
LATER_FORMAT = "has format version 99, and this release reads version"


@pytest.fixture(params=FIXTURES, ids=lambda folder: folder.name)
def fixture(request):
    return request.param


@pytest.fixture
def recorded(fixture):
    return json.loads((fixture / "answers.json").read_text())


@pytest.fixture
def node(fixture, recorded, closing, tmp_path):
    """On a copy of the fixture, and not yet started."""
    node = closing(Node(tmp_path / "node", []))
    shutil.copytree(fixture / "data", node.data_dir)
    node.token = recorded["token"]
    return node


def as_in(answer, recorded):
    """The answer without the keys that objects have gained since."""
    if isinstance(answer, dict) and isinstance(recorded, dict):
        return {key: as_in(value, recorded[key]) for key, value in answer.items() if key in recorded}
    if isinstance(answer, list) and isinstance(recorded, list) and len(answer) == len(recorded):
        return list(map(as_in, answer, recorded))
    return answer


def check_answers(node, exchanges):
    assert exchanges
    for exchange in exchanges:
        answer = node.call(*exchange["request"]).json()
        assert as_in(answer, exchange["answer"]) == exchange["answer"], exchange["request"]


def import_into(node, export):
    return run_henge("import", "--from", export, "--url", f"http://{node.address}", folder=".")


@pytest.mark.parametrize("lost", [[], ["metadata", "segment-cache"]], ids=["whole", "rebuilt"])
def test_a_data_folder_gives_its_answers_and_takes_more(node, recorded, lost):
    for name in lost:
        shutil.rmtree(node.data_dir / name)
    check_answers(node.start().await_ready(), recorded["exchanges"])
    assert ("restored from checkpoint" in node.log()) == bool(lost)
    assert not [line for line in node.log().splitlines() if line.split()[1] != "info"]
    assert push(node, events(8, 10), "pushed", key="later") == (2, 2)
    node.restart()
    assert node.sql_rows("SELECT id FROM pushed ORDER BY id") == [[number] for number in range(10)]


def test_an_export_is_imported_unless_it_is_of_a_later_format(fixture, recorded, start_node, tmp_path):
    node = start_node().await_ready()
    later = shutil.copytree(fixture / "export", tmp_path / "later")
    manifest = make_later(later, "*.manifest")
    said = import_into(node, later).stderr
    assert manifest.name in said
    assert LATER_FORMAT in said
    assert import_into(node, fixture / "export").returncode == 0
    check_answers(node, [exchange for exchange in recorded["exchanges"] if QUERIES in exchange["request"]])


def make_later(folder, pattern):
    """Gives the last such file a later format's version."""
    file = max(folder.rglob(pattern))
    file.write_bytes(bytes([99]) + file.read_bytes()[1:])
    return file


def stored_bytes(node):
    folders = (node.data_dir / name for name in ("deep-storage", "push-log"))
    return {file: file.read_bytes() for folder in folders for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    ("pattern", "has_metadata"),
    [("*.record", True), ("*.record", False), ("*.manifest", False), ("*.piece", False)],
)
def test_a_node_does_not_start_on_a_later_catalog_and_changes_nothing(node, pattern, has_metadata):
    file = make_later(node.data_dir / "deep-storage", pattern)
    if not has_metadata:
        shutil.rmtree(node.data_dir / "metadata")
    before = stored_bytes(node)
    said = refusal_at_start(node)
    assert f"{file.name}] in deep storage" in said
    assert LATER_FORMAT in said
    assert stored_bytes(node) == before


@pytest.mark.parametrize(
    ("pattern", "route"),
    [
        ("*.receipts", "/druid/indexer/v1/supervisor/pushed/status"),
        ("*.rejects", "/henge/v1/supervisors/pushed/rejects"),
    ],
)
def test_a_later_attachment_is_refused_and_kept_with_the_log(node, pattern, route):
    file = make_later(node.data_dir, pattern)
    kept = {path: path.read_bytes() for path in [file, *node.data_dir.glob("push-log/*/*.log")]}
    node.start()
    said = wait_for(lambda: node.get(route).body.decode(), lambda body: LATER_FORMAT in body)
    assert f"{file.name}] in deep storage" in said
    assert {path: path.read_bytes() for path in kept} == kept
