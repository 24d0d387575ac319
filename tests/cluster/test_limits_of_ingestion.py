"""The stated limits of specs, sources, formats and pushes, each at its value and just past it."""

import gzip
import itertools
import json

import pytest
from capped import MIB, Limit, each, nested, refusal_of, repeated
from client import SUPERVISORS
from events import batch_spec, data_schema, event, local_files
from pushes import post_events, push, push_spec

pytestmark = pytest.mark.measures_memory

CSV = {"type": "csv", "findColumnsFromHeader": True}
FORM = {"Content-Type": "multipart/form-data; boundary=end"}
NUMBERS = itertools.count()


def spec_of(source=None, input_format=None, tuning=None, **schema):
    schema = data_schema() | {"dataSource": f"loaded_{next(NUMBERS)}"} | schema
    spec = batch_spec(source or [event(0)], schema=schema, **tuning or {})
    spec["spec"]["ioConfig"]["inputFormat"] = input_format or {"type": "json"}
    return spec


def task(name, value, words, spec, **options):
    return Limit(name, value, words, lambda node, size: node.try_task(spec(size)), **options)


def file(name, value, words, content, input_format=None, is_tried_at_value=True, **schema):
    def attempt(node, size):
        path = node.data_dir.parent / "rows"
        text = content(size)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return node.try_task(spec_of(local_files(path), input_format, **schema))

    return Limit(name, value, words, attempt, is_tried_at_value)


def supervisor(name, value, words, spec, **options):
    def attempt(node, size):
        return node.try_post(SUPERVISORS, spec(size) | {"suspended": True})

    return Limit(name, value, words, attempt, **options)


def transforms(number, expression="1"):
    return {
        "transforms": [
            {"type": "expression", "name": f"t{at}", "expression": expression} for at in range(number)
        ]
    }


def with_chunks(number):
    seconds = {"segmentGranularity": "second", "intervals": [f"2024-01-01/PT{number}S"]}
    return spec_of(granularitySpec=seconds)


def flattening(*paths):
    fields = [
        {"type": "path", "name": name, "expr": path}
        for name, path in zip(("page", "id"), paths, strict=False)
    ]
    return {"type": "json", "flattenSpec": {"fields": fields}}


def by_javascript(size):
    function = "function(line) { return {time: '2024-01-01'}; }".ljust(size)
    spec = spec_of()
    parts = spec["spec"]["dataSchema"]
    parse_spec = {key: parts.pop(key) for key in ("timestampSpec", "dimensionsSpec")}
    parts["parser"] = {
        "type": "string",
        "parseSpec": parse_spec | {"format": "javascript", "function": function},
    }
    del spec["spec"]["ioConfig"]["inputFormat"]
    return spec


@each(
    task("bytes of a datasource's name", 255, "255 bytes", lambda n: spec_of(dataSource="a" * n)),
    task("bytes of a task's id", 255, "255 bytes", lambda n: spec_of() | {"id": "a" * n}),
    task(
        "columns",
        4096,
        "4096 columns",
        lambda n: spec_of(dimensionsSpec={"dimensions": [f"c{at}" for at in range(n)]}),
    ),
    task("transforms", 4096, "4096 transforms", lambda n: spec_of(transformSpec=transforms(n))),
    task("time chunks", 8000, "8000 time chunks", with_chunks),
    task(
        "shards",
        10_000,
        "at most 10000",
        lambda n: spec_of(tuning={"partitionsSpec": {"type": "hashed", "numShards": n}}),
    ),
    task("bytes of a path", 1000, "1000 bytes", lambda n: spec_of(None, flattening("$.".ljust(n, "a")))),
    task("wide steps of a path", 2, "at most two", lambda n: spec_of(None, flattening("$" + "..page" * n))),
    task("bytes of a function", MIB, "1 MiB", by_javascript),
    supervisor(
        "bytes of a supervisor's id", 255, "255 bytes", lambda n: push_spec("named") | {"id": "a" * n}
    ),
    supervisor("taskCount", 256, "256", lambda n: push_spec("grouped", io={"taskCount": n})),
    supervisor("replicas", 16, "16", lambda n: push_spec("replicated", io={"replicas": n})),
    supervisor("maxRejectedBytes", 256 * MIB, "268435456", lambda n: push_spec("strict", maxRejectedBytes=n)),
)
def test_a_limit_of_specs(capped, case):
    case.check(capped)


def event_with(member):
    return f'{{"time": "2024-01-01", {member}}}\n'


def packed(layers):
    content = event_with('"id": 1').encode()
    for _ in range(layers):
        content = gzip.compress(content)
    return content


def with_window(log):
    """A Zstandard frame of one raw block."""
    text = event_with('"id": 1').encode()
    return (
        b"\x28\xb5\x2f\xfd\x00" + bytes([(log - 10) << 3]) + (len(text) << 3 | 1).to_bytes(3, "little") + text
    )


@each(
    file(
        "bytes of an event",
        64 * MIB,
        "64 MiB",
        lambda n: event_with(f'"a": "{"a" * (n - 31)}"'),
        is_tried_at_value=False,
    ),
    file("levels of an event", 200, "200 levels", lambda n: event_with('"a": ' + nested("[@]", n, "1"))),
    file(
        "levels of an event in an array",
        200,
        "200 levels",
        lambda n: "[\n" + event_with('"a": ' + nested("[@]", n, "1")) + "]",
    ),
    file(
        "values of an event", 1_000_000, "1000000 values", lambda n: event_with(f'"a": [{"1," * (n - 3)}1]')
    ),
    file(
        "thousands of values that paths find",
        1000,
        "1000000 values",
        lambda n: event_with(f'"a": [[{repeated("1", n * 10)}]]'),
        flattening(f"$.a[{repeated('0', 100, ',')}][*]"),
        dimensionsSpec={"dimensions": ["page"]},
    ),
    file(
        "cells of a row",
        1_000_000,
        "1000000 values",
        lambda n: "time,id\n2024-01-01,1\n2024-01-01,2\n2024-01-01" + "," * (n - 1),
        CSV,
        is_tried_at_value=False,
    ),
    file(
        "cells of a header",
        1_000_000,
        "1000000 values",
        lambda n: "time" + "," * (n - 1) + "\n2024-01-01",
        CSV,
        is_tried_at_value=False,
    ),
    file(
        "items of a row's lists",
        1_000_000,
        "1000000 values",
        lambda n: "time,page\n2024-01-01," + "a|" * (n - 1),
        CSV | {"listDelimiter": "|"},
    ),
    file(
        "discovered fields",
        4096,
        "4096 different fields",
        lambda n: event_with(repeated('"k#": 1', n)),
        dimensionsSpec={"useSchemaDiscovery": True},
    ),
    file("layers of packing", 4, "4 layers", packed),
    file("log of a window's size", 27, "128 MiB", with_window),
    file(
        "years",
        9999,
        "9999",
        lambda n: json.dumps({"time": f"{n}-06-01"}),
        timestampSpec={"column": "time", "format": "iso"},
    ),
    file(
        "MiB that transforms compute",
        63,
        "64 MiB",
        lambda n: "".join(event_with(f'"page": "{at}"') for at in range(n)),
        transformSpec={
            "transforms": [{"type": "expression", "name": "page", "expression": f"lpad(page, {MIB}, 'a')"}]
        },
        is_tried_at_value=False,
    ),
)
def test_a_limit_of_files(capped, case):
    case.check(capped)


def upload(node, empty_files=0, spec_bytes=0, head_bytes=0):
    spec = spec_of()
    del spec["spec"]["ioConfig"]["inputSource"]
    parts = [('name="spec"' + " " * head_bytes, json.dumps(spec).ljust(spec_bytes))]
    parts += [(f'name="file"; filename="{at}"', "") for at in range(empty_files)]
    parts.append(('name="file"; filename="rows"', json.dumps(event(0))))
    form = "".join(
        f"--end\r\nContent-Disposition: form-data; {names}\r\n\r\n{part}\r\n" for names, part in parts
    )
    return refusal_of(node.call("POST", "/henge/v1/load", f"{form}--end--\r\n".encode(), FORM))


def announcing(node, size):
    with node.connect() as connection:
        connection.request("POST", "/henge/v1/load", None, FORM | {"Content-Length": size})
        response = connection.getresponse()
        assert response.status == 413
        return response.read().decode()


def sampling(name, value):
    def attempt(node, size):
        return node.try_post("/druid/indexer/v1/sampler", spec_of() | {"samplerConfig": {name: size}})

    return Limit(name, value, str(value), attempt)


def pushing(name, value, words, body, **options):
    def attempt(node, size):
        node.supervise(push_spec("pushed"))
        return refusal_of(
            post_events(node, gzip.compress(body(size), 1), "pushed", headers={"Content-Encoding": "gzip"})
        )

    return Limit(name, value, words, attempt, **options)


@each(
    Limit("files of an upload", 1000, "1000 files", lambda node, n: upload(node, empty_files=n - 1)),
    Limit("bytes of an upload's spec", 4 * MIB, "4 MiB", lambda node, n: upload(node, spec_bytes=n)),
    Limit(
        "bytes of a part's headers",
        16 * 1024,
        "16 KiB",
        lambda node, n: upload(node, head_bytes=n - 43),
        is_tried_at_value=False,
    ),
    Limit("bytes of an upload", 16 * 1024 * MIB, "16 GiB", announcing, is_tried_at_value=False),
    sampling("numRows", 5000),
    sampling("timeoutMs", 60_000),
    pushing(
        "levels of a pushed event",
        200,
        "Event 1 nests deeper than 200 levels",
        lambda n: event_with('"a": ' + nested("[@]", n, "1")).encode(),
    ),
    pushing(
        "values of a pushed event",
        1_000_000,
        "Event 1 has more than the limit of 1000000 values",
        lambda n: event_with(f'"a": [{"1," * (n - 3)}1]').encode(),
    ),
    pushing(
        "an eighth of the memory", 32 * MIB - 64, "32 MiB", lambda n: json.dumps(event(0)).encode().ljust(n)
    ),
)
def test_a_limit_of_uploads_samples_and_pushes(capped, case):
    case.check(capped)


@each(
    pushing("unpacked bytes", 64 * MIB, "limit of 64 MiB", lambda n: json.dumps(event(0)).encode().ljust(n)),
    pushing("events", 1_000_000, "limit of 1000000 events", lambda n: b'{"time": 1704067200000}' * n),
)
def test_a_limit_of_pushes_that_takes_much_memory_to_reach(roomy, case):
    case.check(roomy)


def test_a_push_past_the_limit_of_transforms_is_not_asked_for_again(roomy):
    padding = {"type": "expression", "name": "page", "expression": f"lpad(page, {MIB}, 'a')"}
    roomy.supervise(push_spec("padded", schema=data_schema() | {"transformSpec": {"transforms": [padding]}}))
    reply = post_events(roomy, [event(0) | {"page": str(at)} for at in range(65)], "padded")
    assert reply.status == 413
    assert "limit of 64 MiB" in refusal_of(reply)
    assert push(roomy, [event(0)], "padded") == (1, 1)
