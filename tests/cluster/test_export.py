"""`henge export` and `henge import`, between real servers."""

import json
import random
import shutil

import pytest
from client import SUPERVISORS
from events import (
    DAY_MILLIS,
    FIRST_DAY_MILLIS,
    await_ids,
    batch_spec,
    data_schema,
    events,
    stored_ids,
    stream_spec,
)
from processes import run_henge
from pushes import push, push_spec
from retention import (
    COLLECTING,
    COORDINATOR,
    EVENTS,
    RULES,
    await_collection,
    kill,
    mark,
    on_days,
    used_segments,
)
from waiting import wait_for, wait_until_equal

COMPACTION = f"{COORDINATOR}/config/compaction"
EVERYTHING = "SELECT * FROM events"


@pytest.fixture
def henge(tmp_path):
    """Runs a command against a node. It must succeed, or else fail with one line that has this cause."""

    def run(node, *arguments, cause=None, status=2):
        result = run_henge(*arguments, "--url", f"http://{node.address}", folder=tmp_path)
        assert result.returncode == (status if cause else 0), result.stderr
        if cause:
            assert cause in result.stderr
            assert (result.stdout, result.stderr.count("\n")) == ("", 1)
        return result.stdout

    return run


@pytest.fixture
def source(start_node):
    return start_node(*COLLECTING).await_ready()


@pytest.fixture
def target(start_node):
    return start_node(*COLLECTING).await_ready()


def remove_datasource(node):
    node.call("DELETE", EVENTS).json()
    kill(node)


def test_a_datasource_moves_with_what_is_hidden_and_its_settings(source, target, henge, tmp_path):
    noise = random.Random(1)
    source.load(batch_spec([row | {"page": noise.randbytes(500).hex()} for row in events(0, 6000)]))
    source.load(batch_spec(on_days([2, 3]), append=True))
    hourly = data_schema() | {"granularitySpec": {"segmentGranularity": "hour", "rollup": False}}
    late = {"time": FIRST_DAY_MILLIS + DAY_MILLIS - 1, "id": -1}
    source.load(batch_spec([late], append=True))
    source.load(batch_spec([late | {"time": FIRST_DAY_MILLIS + 2 * DAY_MILLIS - 1, "id": -2}], append=True))
    source.load(batch_spec([late | {"id": -3}], schema=hourly))
    source.load(batch_spec([late | {"id": -4}, late | {"time": FIRST_DAY_MILLIS + 5, "id": -5}], append=True))
    source.load(batch_spec([late | {"id": -6}], schema=hourly))
    mark(source, "markUnused", interval="2024-01-04/2024-01-05")
    assert [number for number in stored_ids(source) if number < 0] == [-6, -5, -2]
    assert max(segment["size"] for segment in used_segments(source)) > 2**21
    assert source.post(f"{RULES}/events", [{"type": "loadByPeriod", "period": "P1000Y"}]).status == 200
    assert source.post(COMPACTION, {"dataSource": "events", "skipOffsetFromLatest": "P1Y"}).status == 200

    assert "Exported [events] (6 segments" in henge(source, "export", "events", "--to", "backup")
    shutil.move(tmp_path / "backup", tmp_path / "moved")
    assert "Imported [events] (6 segments" in henge(target, "import", "--from", "moved")
    rows = sorted(source.sql_rows(EVERYTHING), key=str)
    assert sorted(target.sql_rows(EVERYTHING), key=str) == rows
    for route in (f"{RULES}/events", f"{COMPACTION}/events"):
        assert target.get(route).json() == source.get(route).json()

    await_collection(target)
    assert not list((target.data_dir / "spill").iterdir())
    target.kill()
    for folder in ("metadata", "segment-cache"):
        shutil.rmtree(target.data_dir / folder)
    assert sorted(target.start().await_ready().sql_rows(EVERYTHING), key=str) == rows


@pytest.mark.parametrize("flags", [[], ["--suspended"], ["--no-supervisors"]])
def test_a_kafka_supervisor_goes_on_from_the_exported_offsets(source, target, kafka, henge, flags):
    spec = stream_spec(kafka)
    spec["spec"]["ioConfig"]["taskCount"] = 2
    kafka.produce(events(0, 100))
    source.supervise(spec)
    await_ids(source, range(100))
    henge(source, "export", "events", "--to", "backup")
    kafka.produce(events(100, 150))

    henge(target, "import", "--from", "backup", *flags)
    if flags:
        assert stored_ids(target) == list(range(100))
    if flags == ["--suspended"]:
        target.await_stream(state="SUSPENDED")
        henge(target.await_ready(), "export", "events", "--to", "again")
        target.post(f"{SUPERVISORS}/events/resume").json()
    if flags == ["--no-supervisors"]:
        assert target.get(SUPERVISORS).json() == []
        target.supervise(stream_spec(kafka))
    await_ids(target, range(150))
    kafka.produce(events(150, 200))
    for node in (source, target):
        await_ids(node, range(200))


def test_acknowledged_pushes_are_exported_and_a_backup_goes_back_into_its_own_cluster(source, henge):
    source.supervise(push_spec())
    assert push(source, events(0, 10)) == (10, 10)
    henge(source, "export", "events", "--to", "backup")
    assert push(source, events(10, 20), key="later") == (10, 10)
    henge(source, "import", "--from", "backup", cause="Datasource [events] already exists")

    source.post(f"{SUPERVISORS}/events/terminate").json()
    wait_until_equal(lambda: source.role_total("coordinator", "streams"), 0)
    earlier = {segment["identifier"] for segment in used_segments(source)}
    remove_datasource(source)
    henge(source, "import", "--from", "backup")
    assert stored_ids(source) == list(range(10))
    assert not earlier & {segment["identifier"] for segment in used_segments(source)}
    assert push(source, events(10, 20), key="later") == (10, 10)
    source.restart()
    assert stored_ids(source) == list(range(20))


def test_secrets_stay_behind_and_are_given_again(source, target, kafka, henge, tmp_path):
    spec = stream_spec(kafka)
    spec["spec"]["ioConfig"]["consumerProperties"]["ssl.key.password"] = "opensesame"
    kafka.produce(events(0, 30))
    source.supervise(spec)
    await_ids(source, range(30))
    assert "supervisor [events] are masked" in henge(source, "export", "events", "--to", "backup")
    files = [path for path in (tmp_path / "backup").rglob("*") if path.is_file()]
    assert not any(b"opensesame" in path.read_bytes() for path in files)

    (masked,) = (tmp_path / "backup").rglob("*.json")
    henge(target, "import", "--from", "backup", cause=str(masked.relative_to(tmp_path / "backup")))
    with_spec = ("import", "--from", "backup", "--supervisor", "spec.json")
    elsewhere = {"dataSchema": data_schema() | {"dataSource": "other"}}
    for wrong, cause in [
        (spec | {"id": "other"}, "which the export does not have"),
        (spec | {"id": "events", "spec": spec["spec"] | elsewhere}, "is of datasource [other]"),
        (spec | {"type": "kinesis"}, "Supervisor [events]: "),
    ]:
        (tmp_path / "spec.json").write_text(json.dumps(wrong))
        henge(target, *with_spec, cause=cause)
    (tmp_path / "spec.json").write_text(masked.read_text().replace("******", "opensesame"))
    henge(target, *with_spec)
    kafka.produce(events(30, 40))
    await_ids(target, range(40))


def test_files_outlast_their_segments_while_an_export_holds_them(source):
    source.load(batch_spec(events(0, 10)))
    held = await_collection(source)
    export = "/henge/v1/datasources/events/exports/test"
    assert source.post(export).status == 200
    remove_datasource(source)

    # Once another datasource's files have gone, a sweep has passed over these.
    source.load(batch_spec(events(0, 10), schema=data_schema() | {"dataSource": "other"}))
    others = [segment["loadSpec"]["key"] for segment in used_segments(source)]
    source.call("DELETE", f"{COORDINATOR}/datasources/other").json()
    kill(source, dataSource="other")
    wait_for(lambda: all(source.get(f"/henge/v1/files/{key}").status == 404 for key in others))
    assert {source.get(f"/henge/v1/files/{key}").status for key in held} == {200}
    source.call("DELETE", export).json()
    assert await_collection(source) == set()


def test_an_export_is_whole_or_visibly_not(source, target, henge, closed_port, tmp_path):
    henge(
        closed_port, "export", "events", "--to", "backup", cause=f"[http://{closed_port.address}/]", status=3
    )
    henge(source, "export", "events", "--to", "backup", cause="There is no datasource [events]")
    source.load(batch_spec(events(0, 10)))
    stored = source.data_dir / "deep-storage" / max(await_collection(source))
    whole = stored.read_bytes()
    with stored.open("r+b") as file:
        file.write(b"damaged")
    henge(source, "export", "events", "--to", "backup", cause="does not match its checksum", status=1)
    henge(target, "import", "--from", "backup", cause="holds no export")
    stored.write_bytes(whole)

    henge(source, "export", "events", "--to", "backup")
    henge(source, "export", "events", "--to", "backup", cause="already holds an export", status=1)
    (tmp_path / "backup/henge-export.manifest").unlink()
    henge(target, "import", "--from", "backup", cause="is not complete")
    henge(source, "export", "events", "--to", "backup")
    assert len(list((tmp_path / "backup").rglob("*.henge"))) == 2


def test_an_import_that_fails_leaves_nothing(source, target, start_node, henge, tmp_path):
    source.load(batch_spec(events(0, 10)))
    henge(source, "export", "events", "--to", "backup")
    for name, change, cause in [
        ("1.henge", lambda whole: whole[:-1], "1.henge] in [backup] is damaged"),
        ("*.manifest", lambda whole: whole[:-1], "is damaged"),
        ("*.manifest", lambda whole: b"\2" + whole[1:], "has format version 2"),
    ]:
        (path,) = (tmp_path / "backup").rglob(name)
        whole = path.read_bytes()
        path.write_bytes(change(whole))
        henge(target, "import", "--from", "backup", cause=cause, status=1)
        path.write_bytes(whole)
    assert await_collection(target) == set()
    henge(target, "import", "--from", "nowhere", cause="nowhere")
    assert not (tmp_path / "nowhere").exists()

    small = start_node("--capacity", "1K", *COLLECTING).await_ready()
    henge(small, "import", "--from", "backup", cause="capacity")
    assert await_collection(small) == set()

    henge(target, "import", "--from", "backup")
    assert stored_ids(target) == list(range(10))


def test_the_routes_refuse_what_the_commands_would_not_send(node):
    node.load(batch_spec(events(0, 10)))
    for path in ("1/0.receipts", "%2E%2E/0.henge", "1/a%2Fb.henge"):
        assert "does not name a segment's file" in node.get(f"/henge/v1/files/segments/{path}").error(400)
    contents = node.post("/henge/v1/datasources/events/exports/test").body
    assert "another format" in node.post("/henge/v1/imports", b"{}").error(400)
    assert "cannot be read" in node.post("/henge/v1/imports", contents[:-9]).error(400)
    assert "has ended" in node.post("/henge/v1/files/imports/1/0?checksum=1", b"x").error(409)

    renamed = contents.replace(b"events", b"copied")
    begun = node.post("/henge/v1/imports", renamed).json()["import"]
    assert "checksum" in node.post(f"/henge/v1/files/imports/{begun}/0?checksum=1", b"x").error(400)
    # The checksum is that of no bytes.
    forged = node.post(f"/henge/v1/files/imports/{begun}/0?checksum={0x38D394C2}", b"")
    assert "not a segment that Henge wrote" in forged.error(400)
    assert node.post(f"/henge/v1/imports/{begun}", renamed).status != 200
    assert node.get(f"{COORDINATOR}/metadata/datasources").json() == ["events"]
