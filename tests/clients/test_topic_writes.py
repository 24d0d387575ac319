"""POST /henge/v1/topics/TOPIC, against Kafka's own broker."""

import gzip
import json
from concurrent.futures import ThreadPoolExecutor, as_completed
from types import SimpleNamespace

import pytest
from confluent_kafka import Consumer, TopicPartition
from events import data_schema, events, json_lines, stream_spec
from processes import Node, ReservedPort
from waiting import PATIENCE_SECONDS, wait_until_equal

TOPICS = "/henge/v1/topics"


@pytest.fixture(scope="module")
def node(keep, tmp_path_factory):
    """A quarter of its memory is for events on their way to Kafka."""
    return keep(Node(tmp_path_factory.mktemp("topics") / "node", ["--memory", "128M"])).start().await_ready()


def supervise(node, broker, topic, datasource=None):
    spec = stream_spec(broker, schema=data_schema() | {"dataSource": datasource or topic})
    spec["spec"]["ioConfig"]["topic"] = topic
    node.supervise(spec)


def messages_in(broker, topic):
    """Of its first partition."""
    consumer = Consumer(
        {"bootstrap.servers": broker.address, "group.id": "test", "enable.auto.commit": False}
    )
    consumer.assign([TopicPartition(topic, 0, 0)])
    values = [consumer.poll(PATIENCE_SECONDS).value() for _ in range(broker.latest_offsets(topic)[0])]
    consumer.close()
    return values


def test_posts_at_once_are_in_kafka_when_answered_and_are_read_back(node, broker):
    broker.create_topic("posted", 3)
    supervise(node, broker, "posted")
    with ThreadPoolExecutor(8) as pool:
        replies = list(
            pool.map(lambda n: node.post(f"{TOPICS}/posted", events(n, n + 50)), range(0, 2000, 50))
        )
    assert [reply.json() for reply in replies] == [{"result": {"received": 50, "sent": 50}}] * 40
    assert sum(broker.latest_offsets("posted").values()) == 2000
    query = "SELECT COUNT(*), COUNT(DISTINCT id) FROM posted"
    wait_until_equal(lambda: json.loads(node.post_sql(query, resultFormat="array").body), [[2000, 2000]])


def test_small_events_are_written_to_a_topic_whose_limit_their_sum_passes(node, broker):
    broker.create_topic("small", config={"max.message.bytes": "65536"})
    supervise(node, broker, "small")
    assert node.post(f"{TOPICS}/small", events(0, 5000)).json()["result"]["sent"] == 5000
    assert broker.latest_offsets("small") == {0: 5000}


def test_each_event_is_one_message_and_a_refused_post_writes_none(node, broker):
    broker.create_topic("bodies")
    supervise(node, broker, "bodies")

    def post(body, **headers):
        return node.call(
            "POST", f"{TOPICS}/bodies", body, {k.replace("_", "-"): v for k, v in headers.items()}
        )

    assert post(gzip.compress(b'{"a":1}{"a":2}'), Content_Encoding="gzip").json()["result"]["sent"] == 2
    assert post(b"x,1\r\n\r\ny,2", Content_Type="text/plain").json()["result"]["sent"] == 2
    assert post([]).json() == {"result": {"received": 0, "sent": 0}}
    post(b'{"a":3} {"a":').error(400)
    assert "Idempotency-Key" in post([{"a": 4}], Idempotency_Key="k").error(400)
    assert "Event 2 has" in post([{"a": 5}, {"a": "x" * 1_000_000}]).error(413)
    assert "post fewer" in post(b"{}" * 200_000).error(413)
    largest = b"x" * 1_000_000
    assert post(largest, Content_Type="text/plain").json()["result"]["sent"] == 1
    assert messages_in(broker, "bodies") == [b'{"a":1}', b'{"a":2}', b"x,1", b"y,2", largest]


def test_a_partial_failure_says_which_events_were_written(node, broker):
    broker.create_topic("narrow", config={"max.message.bytes": "700000"})
    supervise(node, broker, "narrow")
    rows = [{"id": n, "text": "x" * size} for n, size in enumerate([600_000, 900_000, 600_000, 10], 1)]
    reply = node.post(f"{TOPICS}/narrow", json_lines(rows).encode())
    assert "too large. Of 4 events, 3 were written, 1 were not" in reply.error(400)
    context = json.loads(reply.body)["context"]
    assert context == {"sentEvents": "1,3-4", "unsentEvents": "2", "uncertainEvents": ""}
    assert [json.loads(value)["id"] for value in messages_in(broker, "narrow")] == [1, 3, 4]


def test_a_topic_is_never_created(node, broker):
    assert "No supervisor reads the topic [absent]" in node.post(f"{TOPICS}/absent", [{}]).error(404)
    supervise(node, broker, "absent")
    assert "Unknown topic" in node.post(f"{TOPICS}/absent", [{}]).error(404)
    assert "absent" not in broker.topics()
    broker.create_topic("absent")
    assert node.post(f"{TOPICS}/absent", [{}]).json()["result"]["sent"] == 1


def test_a_name_on_two_clusters_needs_a_choice(node, broker, closing):
    broker.create_topic("twice")
    supervise(node, broker, "twice", "first")
    supervise(node, SimpleNamespace(address=f"{broker.address}, {broker.address}"), "twice", "second")
    assert node.post(f"{TOPICS}/twice", [{}]).json()["result"]["sent"] == 1
    supervise(node, closing(ReservedPort()), "twice", "third")
    assert "[first] and [third]" in node.post(f"{TOPICS}/twice", [{}]).error(409)
    assert node.post(f"{TOPICS}/twice?supervisor=second", [{}]).json()["result"]["sent"] == 1
    assert "no supervisor [fourth]" in node.post(f"{TOPICS}/twice?supervisor=fourth", [{}]).error(404)


def test_while_kafka_is_down_posts_fail_and_their_memory_is_bounded(node, closing):
    supervise(node, closing(ReservedPort()), "down")
    with ThreadPoolExecutor(2) as pool:
        posts = [pool.submit(node.post, f"{TOPICS}/down", b"{}" * 80_000) for _ in range(2)]
        refused, failed = (post.result() for post in as_completed(posts))
    assert "no memory for more events" in refused.error(503)
    assert "Connection refused" in failed.error(503)
    assert json.loads(failed.body)["context"]["unsentEvents"] == "1-80000"
    assert refused.headers["Retry-After"] == failed.headers["Retry-After"] == "1"
