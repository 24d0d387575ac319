"""Avro files and messages, written by fastavro."""

import datetime as dt
import io
from decimal import Decimal
from uuid import UUID

import fastavro
import pytest
from client import TASKS
from events import await_ids, batch_spec, data_schema, local_files, stream_spec

NOON = dt.datetime(2024, 1, 2, 12, 0, 0, 123456, dt.UTC)
NOON_MILLIS = 1_704_196_800_123


def record(name, /, **fields):
    return {"type": "record", "name": name, "fields": [{"name": n, "type": t} for n, t in fields.items()]}


def logical(base, name, /, **more):
    return {"type": base, "logicalType": name} | more


EVENT = record("Event", time=logical("long", "timestamp-millis"), id="long", page="string")


def visits(numbers):
    return [{"time": NOON, "id": number, "page": f"é{number % 7}"} for number in numbers]


def container(schema, records, **options):
    out = io.BytesIO()
    fastavro.writer(out, schema, records, **options)
    return out.getvalue()


@pytest.fixture(scope="module")
def node(start):
    return start()


@pytest.fixture
def spec_of(tmp_path):
    def spec(name, files, dimensions=None, **options):
        paths = [tmp_path / f"{name}-{number}.avro" for number in range(len(files))]
        for path, content in zip(paths, files, strict=True):
            path.write_bytes(content)
        schema = data_schema(dimensions) | {"dataSource": name}
        made = batch_spec(local_files(*paths), schema=schema)
        made["spec"]["ioConfig"]["inputFormat"] = {"type": "avro_ocf"} | options
        return made

    return spec


def test_every_codec_loads(node, spec_of):
    codecs = ["null", "deflate", "snappy", "zstandard", "bzip2", "xz"]
    files = [
        container(EVENT, visits(range(at * 3000, (at + 1) * 3000)), codec=codec)
        for at, codec in enumerate(codecs)
    ]
    node.load(spec_of("codecs", [*files, container(EVENT, [])]))
    query = "SELECT COUNT(*), COUNT(DISTINCT id), MAX(page), TIMESTAMP_TO_MILLIS(MAX(__time)) FROM codecs"
    assert node.sql_rows(query) == [[18_000, 18_000, "é6", NOON_MILLIS]]


def test_every_type_becomes_a_field(node, spec_of):
    schema = record(
        "All",
        time="long",
        flag="boolean",
        ratio="float",
        raw="bytes",
        suit={"type": "enum", "name": "Suit", "namespace": "cards", "symbols": ["CLUBS", "HEARTS"]},
        other=["null", "cards.Suit"],
        tags={"type": "array", "items": "string"},
        counts={"type": "map", "values": "int"},
        buyer=record("Buyer", name="string", friend=["null", "Buyer"]),
        either=["null", "long", "string"],
    )
    buyer = {"name": "Ann", "friend": {"name": "Bo", "friend": None}}
    row = {"time": NOON_MILLIS, "flag": True, "ratio": 0.1, "raw": b"hi", "suit": "HEARTS", "other": None}
    row |= {"tags": ["b", "a"], "counts": {"x": 2, "y": 5}, "buyer": buyer, "either": "word"}
    paths = {
        "friend": "$.buyer.friend.name",
        "y": "$.counts.y",
        "n": "$.tags.length()",
        "word": "$.either.string",
    }
    flatten = {"fields": [{"type": "path", "name": name, "expr": path} for name, path in paths.items()]}
    wanted = {"flag": "true", "ratio": "0.1", "raw": "aGk=", "suit": "HEARTS", "other": None}
    wanted |= {"tags": '["a","b"]', "friend": "Bo", "y": "5", "n": "2", "word": "word"}
    files = [container(schema, [row])]

    node.load(spec_of("types", files, list(wanted), flattenSpec=flatten, extractUnionsByType=True))
    assert node.sql("SELECT * FROM types") == [{"__time": "2024-01-02T12:00:00.123Z"} | wanted]
    node.load(spec_of("bytes", files, ["raw", "either"], binaryAsString=True))
    assert node.sql_rows('SELECT "raw", "either" FROM "bytes"') == [["hi", "word"]]


def test_logical_types(node, spec_of):
    schema = record(
        "Logical",
        time=logical("long", "timestamp-millis"),
        exact=logical("long", "timestamp-micros"),
        birth=["null", logical("int", "date")],
        price=logical("bytes", "decimal", precision=30),
        rate=logical("fixed", "decimal", name="Rate", size=8, precision=9, scale=4),
        uuid=logical("string", "uuid"),
    )
    row = {"time": NOON, "exact": NOON, "birth": dt.date(1969, 12, 30), "uuid": UUID(int=1)}
    row |= {"price": Decimal("-123456789012345678901"), "rate": Decimal("0.0125")}
    names = ["exact", "birth", "price", "rate", "uuid"]
    same = ["-123456789012345678901", "0.0125", str(UUID(int=1))]
    for name, as_text, times in [
        ("numbers", False, ["1704196800123456", "-2"]),
        ("texts", True, ["2024-01-02T12:00:00.123456Z", "1969-12-30"]),
    ]:
        node.load(spec_of(name, [container(schema, [row])], names, timesAsText=as_text))
        assert node.sql_rows(f"SELECT * FROM {name}") == [["2024-01-02T12:00:00.123Z", *times, *same]]


def test_a_readers_schema_joins_old_files_and_new(node, spec_of):
    old = container(record("Event", time="long", key="int"), [{"time": NOON_MILLIS, "key": 1}])
    time, number, page = EVENT["fields"]
    reader = EVENT | {"fields": [time, number | {"aliases": ["key"]}, page | {"default": "none"}]}
    node.load(spec_of("evolved", [old, container(EVENT, visits([2]))], schema=reader))
    assert node.sql_rows("SELECT id, page FROM evolved") == [[1, "none"], [2, "é2"]]


def test_a_hadoop_spec_loads(node, spec_of):
    made = spec_of("hadoop", [container(EVENT, visits([1, 2]))])["spec"]
    schema = made["dataSchema"]
    parse_spec = {key: schema.pop(key) for key in ("timestampSpec", "dimensionsSpec")}
    flatten = {"fields": [{"type": "path", "name": "offset", "expr": "$.id"}]}
    schema["parser"] = {
        "type": "avro_hadoop",
        "parseSpec": parse_spec | {"format": "avro", "flattenSpec": flatten},
    }
    paths = {"type": "static", "paths": made["ioConfig"]["inputSource"]["files"][0]}
    node.load({"type": "index_hadoop", "spec": {"dataSchema": schema, "ioConfig": {"inputSpec": paths}}})
    assert node.sql_rows('SELECT "offset" FROM hadoop') == [[1], [2]]


WHOLE = container(EVENT, visits(range(5000)), codec="snappy")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (WHOLE[:-100], "It is cut short after record"),
        (WHOLE[:-100] + bytes(50) + WHOLE[-50:], "It is damaged"),
        (WHOLE + WHOLE, "after record 5000"),
        (WHOLE.replace(b"snappy", b"brotli"), "The codec [brotli] is not supported"),
        (b'{"time": 1}', "It is not an Avro container file"),
    ],
    ids=["cut", "damaged", "joined", "codec", "json"],
)
def test_a_bad_file_fails_the_task_and_loads_nothing(node, spec_of, content, cause):
    error = node.await_task(node.submit(spec_of("bad", [content])))["errorMsg"]
    assert "bad-0.avro] as Avro" in error and cause in error
    assert "bad" not in node.get("/druid/v2/datasources").json()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"fromPigAvroStorage": True}, "fromPigAvroStorage"),
        ({"type": "avro_stream"}, "use avro_ocf for files"),
    ],
)
def test_what_is_unsupported_is_refused_by_name(node, spec_of, options, cause):
    assert cause in node.post(TASKS, spec_of("refused", [WHOLE], **options)).error(400)


def bare(number):
    out = io.BytesIO()
    fastavro.schemaless_writer(out, EVENT, visits([number])[0])
    return out.getvalue()


def decoder(kind, **settings):
    return {"type": "avro_stream", "avroBytesDecoder": {"type": kind} | settings}


@pytest.mark.parametrize(
    ("input_format", "encode"),
    [
        ({"type": "avro_ocf"}, lambda number: container(EVENT, visits([number]), sync_marker=bytes(16))),
        (decoder("schema_inline", schema=EVENT), bare),
        (
            decoder("multiple_schemas_inline", schemas={"7": EVENT}),
            lambda number: b"\1\0\0\0\7" + bare(number),
        ),
    ],
    ids=["containers", "records", "ids"],
)
def test_a_stream_skips_what_is_not_avro(start_node, kafka, input_format, encode):
    node = start_node().await_ready()
    messages = [encode(0), b"not Avro", encode(1), encode(3)[:-2], encode(2)]
    # The mock broker takes a message a line.
    assert not any(b"\n" in message for message in messages)
    kafka.produce(messages)
    spec = stream_spec(kafka)
    spec["spec"]["ioConfig"]["inputFormat"] = input_format
    node.supervise(spec)
    await_ids(node, range(3))
