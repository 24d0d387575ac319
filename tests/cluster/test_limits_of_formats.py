"""The stated limits of Avro, JavaScript functions and Kafka messages, each just past its value."""

import io
import json
from decimal import Decimal

import confluent_kafka
import cramjam
import fastavro
import pytest
from capped import MIB, Limit, each, nested, refusal_of
from client import SUPERVISORS
from events import FIRST_DAY_MILLIS, TOPIC, data_schema, event, stream_spec
from pushes import TEXT, post_events, push_spec
from test_avro import container, logical, record
from test_limits_of_ingestion import file
from waiting import PATIENCE_SECONDS, wait_for

pytestmark = pytest.mark.measures_memory

AVRO = {"type": "avro_ocf"}
HUNGRY = {"type": "javascript", "function": "line => ({page: line.repeat(3e8).toUpperCase()})"}
TIME_ONLY = record("Event", time="long")


def one_record(kind, value):
    rows = [{"time": FIRST_DAY_MILLIS, "a": value}]
    return container(record("Event", time="long", a=kind), rows, codec="zstandard")


def avro_long(number):
    out = io.BytesIO()
    fastavro.schemaless_writer(out, "long", number)
    return out.getvalue()


def announcing_a_block(size):
    return container(TIME_ONLY, []) + avro_long(1) + avro_long(size)


def unpacking_to(size):
    header = container(TIME_ONLY, [], codec="zstandard")
    block = bytes(cramjam.zstd.compress(bytes(size), level=1))
    marker = header[-16:]
    return header + avro_long(1) + avro_long(len(block)) + block + marker


def with_levels(levels):
    """By a type that holds itself, so that the schema stays shallow. The event is the first level."""
    chain = json.loads(nested('{"b": @}', levels - 1, "null"))
    return one_record(["null", record("Link", b=["null", "Link"])], chain)


def with_decimal(size):
    return one_record(logical("bytes", "decimal", precision=200), Decimal(2 ** (8 * size - 2)))


@each(
    file("stored bytes of a block", 256 * MIB, "256 MiB", announcing_a_block, AVRO, is_tried_at_value=False),
    file("unpacked bytes of a block", 256 * MIB, "256 MiB", unpacking_to, AVRO, is_tried_at_value=False),
    file(
        "bytes of a record",
        64 * MIB,
        "64 MiB",
        lambda n: one_record("string", "a" * n),
        AVRO,
        is_tried_at_value=False,
    ),
    file("levels of a record", 200, "200 levels", with_levels, AVRO),
    file(
        "nulls of a record",
        1_000_000,
        "1000000 values",
        lambda n: one_record({"type": "array", "items": "null"}, [None] * (n - 2)),
        AVRO,
    ),
    file("bytes of a decimal", 64, "64 bytes", with_decimal, AVRO),
)
def test_a_limit_of_avro(roomy, case):
    case.check(roomy)


def script(name, value, words, body, **options):
    """The function's `size` is the line that it is given."""
    function = f"function(size) {{ var event = {{time: '2024-01-01'}}; {body}; return event; }}"
    return file(name, value, words, str, {"type": "javascript", "function": function}, **options)


@each(
    script("seconds for a line", 2, "2 seconds", "for (;;)", is_tried_at_value=False),
    script(
        "MiB of memory",
        256,
        "256 MiB",
        "for (var all = []; all.length < size;) all.push(new Array(131072).fill(0.5))",
        is_tried_at_value=False,
    ),
    script("bytes of an event", 16 * MIB, "16 MiB", "event.a = 'a'.repeat(size - 28)"),
    script("bytes of an event in Cyrillic", 16 * MIB, "16 MiB", "event.a = 'я'.repeat((size - 27) / 2)"),
    script("levels of an event", 200, "200 levels", "event.a = 1; while (size--) event.a = [event.a]"),
    script("values of an event", 1_000_000, "1000000 values", "event.a = new Array(size - 2).fill(1)"),
)
def test_a_limit_of_javascript(capped, case):
    case.check(capped)


def test_the_limit_on_overruns_in_a_row(capped):
    """A push is one batch."""

    def overrun(node, times):
        return refusal_of(post_events(node, b"a\n" * times, "hungry", headers=TEXT))

    capped.supervise(push_spec("hungry", io={"inputFormat": HUNGRY}))
    Limit("overruns", 2, "256 MiB of memory, for 3 messages in a row", overrun).check(capped)


def reading(kafka, datasource, input_format):
    spec = stream_spec(kafka, schema=data_schema() | {"dataSource": datasource})
    spec["spec"]["ioConfig"]["inputFormat"] = input_format
    return spec


def produce_in_one_batch(kafka, messages):
    producer = confluent_kafka.Producer({"bootstrap.servers": kafka.address, "linger.ms": 10_000})
    producer.list_topics(TOPIC, PATIENCE_SECONDS)
    for value, headers in messages:
        producer.produce(TOPIC, value, partition=0, headers=headers)
    assert producer.flush(PATIENCE_SECONDS) == 0


def test_overruns_in_a_row_halt_a_stream(capped, kafka):
    produce_in_one_batch(kafka, [("a", [])] * 3)
    capped.supervise(reading(kafka, "halted", HUNGRY))
    status = wait_for(lambda: capped.stream_status("halted"), lambda status: status["recentErrors"])
    assert "256 MiB of memory, for 3 messages in a row" in str(status["recentErrors"])
    assert status["rowStats"]["unparseable"] == 0
    capped.post(f"{SUPERVISORS}/halted/terminate").json()
    capped.check_unharmed()


def test_the_limit_on_headers(capped, kafka):
    produce_in_one_batch(
        kafka, [(json.dumps(event(n)), [(f"h{at}", b"v") for at in range(n)]) for n in (1001, 1000)]
    )
    wrapped = {"type": "kafka", "valueFormat": {"type": "json"}, "headerFormat": {"type": "string"}}
    capped.supervise(reading(kafka, "wrapped", wrapped))
    wait_for(lambda: capped.post_sql("SELECT id FROM wrapped").body, lambda body: b'"id"' in body)
    assert capped.sql_rows("SELECT id FROM wrapped") == [[1000]]
    assert b"more than 1000 headers" in capped.get("/henge/v1/supervisors/wrapped/rejects").body
    capped.post(f"{SUPERVISORS}/wrapped/terminate").json()
    capped.check_unharmed()


def test_the_limit_on_an_event_for_a_topic(capped, kafka):
    def write(node, size):
        return refusal_of(
            node.call("POST", f"/henge/v1/topics/{TOPIC}?supervisor=written", b"a" * size, TEXT)
        )

    capped.supervise(reading(kafka, "written", {"type": "json"}) | {"suspended": True})
    Limit("bytes", 1_000_000, "may have 1000000", write).check(capped)
