"""A spec reads the server's files, URLs and brokers, or runs JavaScript, only by privilege or allow-list."""

import itertools
import json

import pytest
from client import SQL, SUPERVISORS, TASKS
from events import TOPIC, await_ids, batch_spec, data_schema, events, json_lines, local_files, stream_spec

SAMPLER = "/druid/indexer/v1/sampler"
PROPOSE = "/henge/v1/propose"
NAMES = (f"holder{number}" for number in itertools.count())


@pytest.fixture(scope="module")
def root(start):
    return start().turn_access_control_on()


@pytest.fixture
def writer(root):
    return root.issue(next(NAMES), read=["events"], write=["events"])


@pytest.fixture
def inbox(root, tmp_path):
    """A listed folder, beside a file that is not listed."""
    (tmp_path / "inbox").mkdir()
    for file in ("inbox/rows.json", "inbox-private.json"):
        (tmp_path / file).write_text(json_lines(events(0, 3)))
    root.set_policy("sources", "listed", {"places": [str(tmp_path / "inbox")]})
    return tmp_path / "inbox"


def statement_over(source):
    extern = f"""EXTERN('{json.dumps(source)}', '{{"type": "json"}}')"""
    rows = f'SELECT MILLIS_TO_TIMESTAMP("time") AS __time, id FROM TABLE({extern}) ("time" BIGINT, id BIGINT)'
    return {"query": f"INSERT INTO events {rows} PARTITIONED BY DAY"}


def replies_to_every_use(client, source):
    return [
        client.post(TASKS, batch_spec(source)),
        client.post(TASKS, batch_spec({"type": "combining", "delegates": [source]})),
        client.post(SAMPLER, batch_spec(source)),
        client.post(PROPOSE, {"inputSource": source}),
        client.post(f"{SQL}/task", statement_over(source)),
    ]


def assert_refused_everywhere(client, source, cause="not among the policy's sources"):
    for reply in replies_to_every_use(client, source):
        assert reply.status == 403 and cause in reply.body.decode(), reply.body


def test_only_listed_files_are_read(writer, inbox):
    assert {reply.status for reply in replies_to_every_use(writer, local_files(inbox / "rows.json"))} == {
        200,
        202,
    }
    writer.load(batch_spec({"type": "local", "baseDir": str(inbox), "filter": "*"}))
    for path in (f"{inbox}-private.json", f"{inbox}/../inbox-private.json", "rows.json"):
        assert_refused_everywhere(writer, local_files(inbox / "rows.json", path))
    assert_refused_everywhere(writer, {"type": "local", "baseDir": str(inbox.parent), "filter": "rows.json"})


@pytest.mark.parametrize("tail", ["*", "/{rows.json,../inbox-private.json}", "/\\.\\./inbox-private.json"])
def test_no_hadoop_glob_leaves_the_folder(writer, inbox, tail):
    spec = batch_spec({"type": "hdfs", "paths": f"file://{inbox}{tail}"})
    assert "not among" in writer.post(TASKS, spec).error(403)
    writer.load(batch_spec({"type": "hdfs", "paths": f"file://{inbox}/*"}))


def test_the_privilege_reads_any_file(root, inbox):
    trusted = root.issue(next(NAMES), write=["events"], privileges=["sources"])
    trusted.load(batch_spec(local_files(f"{inbox}-private.json")))


def test_urls_and_buckets_must_be_listed(root, writer, closed_port):
    server = f"http://{closed_port.address}"
    root.set_policy("sources", "listed", {"places": [f"{server}/public", "s3://bucket/team"]})
    listed = {"type": "http", "uris": [f"{server}/public/a.json"], "maxFetchRetry": 0}
    assert writer.post(TASKS, batch_spec(listed)).status == 200
    for path in ("private", "public/../private", "public/%2e%2e/private", "publications"):
        assert_refused_everywhere(writer, listed | {"uris": [f"{server}/{path}"]})
    variable = {
        "httpAuthenticationUsername": "u",
        "httpAuthenticationPassword": {"type": "environment", "variable": "HOME"},
    }
    assert_refused_everywhere(writer, listed | variable, "from the environment")

    s3 = {"type": "s3", "endpointConfig": {"url": f"{server}/public"}, "maxFetchRetry": 0}
    assert writer.post(TASKS, batch_spec(s3 | {"prefixes": ["s3://bucket/team/"]})).status == 200
    assert_refused_everywhere(writer, s3 | {"prefixes": ["s3://bucket/team"]})
    assert_refused_everywhere(writer, s3 | {"uris": ["s3://bucket/other/a"]})
    assert_refused_everywhere(
        writer, s3 | {"uris": ["s3://bucket/team/a"], "endpointConfig": {"url": server}}
    )


def test_a_topic_must_be_listed_and_the_nodes_own_keys_take_the_privilege(node, kafka):
    writer = node.turn_access_control_on().issue("writer", read=["events"], write=["events"])
    spec = stream_spec(kafka)
    io = spec["spec"]["ioConfig"]
    node.set_policy("sources", "kafka", {"places": [f"kafka://{kafka.address}/other"]})
    for path, body in ((SUPERVISORS, spec), (SAMPLER, spec), (PROPOSE, io)):
        assert f"kafka://{kafka.address}/{TOPIC}" in writer.post(path, body).error(403)

    node.set_policy("sources", "kafka", {"places": [f"kafka://{kafka.address}/{TOPIC}"]})
    assert "not among" in writer.post(PROPOSE, io | {"topic": "other"}).error(403)
    by_pattern = {
        "type": "kafka",
        "spec": spec["spec"] | {"ioConfig": io | {"topic": None, "topicPattern": TOPIC}},
    }
    assert "not among" in writer.post(SUPERVISORS, by_pattern).error(403)
    for name, value in {
        "ssl.key.location": "/key",
        "sasl.password": {"type": "environment", "variable": "HOME"},
    }.items():
        properties = io["consumerProperties"] | {name: value}
        assert name in writer.post(PROPOSE, io | {"consumerProperties": properties}).error(403)

    writer.supervise(spec)
    assert writer.post(f"/henge/v1/topics/{TOPIC}", events(0, 3)).status == 200
    await_ids(writer, range(3))
    node.supervise(stream_spec(kafka, schema=data_schema() | {"dataSource": "theirs"}))
    assert "may write only" in writer.post(f"/henge/v1/topics/{TOPIC}?supervisor=events", events(3, 4)).error(
        403
    )


def test_javascript_takes_its_privilege(root, writer):
    spec = batch_spec(events(0, 3))
    schema = spec["spec"]["dataSchema"]
    parse_spec = {key: schema.pop(key) for key in ("timestampSpec", "dimensionsSpec")}
    function = {"format": "javascript", "function": "function(line) { return JSON.parse(line); }"}
    schema["parser"] = {"type": "string", "parseSpec": parse_spec | function}
    del spec["spec"]["ioConfig"]["inputFormat"]
    pushed = {"type": "push", "spec": {"dataSchema": schema, "ioConfig": {}}}
    for reply in (
        writer.post(TASKS, spec),
        writer.post(SAMPLER, spec),
        writer.post(SUPERVISORS, pushed),
        writer.upload(spec, b"{}"),
    ):
        assert "privilege [javascript]" in reply.error(403)
    root.issue(next(NAMES), write=["events"], privileges=["javascript"]).load(spec)


def test_an_upload_needs_only_the_right_to_write(writer):
    spec = batch_spec([])
    del spec["spec"]["ioConfig"]["inputSource"]
    task = writer.upload(spec, json_lines(events(0, 3)).encode()).json()["task"]
    assert writer.await_task(task)["status"] == "SUCCESS"


def test_a_place_may_be_listed_for_some_callers_only(root, writer, inbox):
    root.set_policy("sources", "listed", {"callers": ["team-*"], "places": [str(inbox)]})
    assert_refused_everywhere(writer, local_files(inbox / "rows.json"))
    root.issue("team-a", write=["events"]).load(batch_spec(local_files(inbox / "rows.json")))
