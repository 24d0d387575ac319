"""Druid's sampler on files, a datasource and a topic."""

import gzip
import json

import pytest
from events import (
    FIRST_DAY_MILLIS,
    batch_spec,
    data_schema,
    event,
    events,
    json_lines,
    local_files,
    stream_spec,
)

SAMPLER = "/druid/indexer/v1/sampler"


@pytest.fixture(scope="module")
def node(start):
    return start()


def sample(node, spec, **config):
    return node.post(SAMPLER, spec | {"samplerConfig": config}).json()


def parsed(answer, name):
    return [row["parsed"][name] for row in answer["data"]]


def failure(node, spec, **config):
    reply = node.post(SAMPLER, spec | {"samplerConfig": config})
    assert reply.status == 400
    return json.loads(reply.body)["error"]


def inline(text, input_format, schema=None):
    spec = batch_spec({"type": "inline", "data": text}, schema=schema)
    spec["spec"]["ioConfig"]["inputFormat"] = input_format
    return spec


def test_rows_roll_up_into_the_first_and_bad_ones_are_shown(node):
    schema = data_schema(["page"]) | {
        "granularitySpec": {"queryGranularity": "day", "intervals": ["2000/2001"]},
        "metricsSpec": [{"type": "longSum", "name": "total", "fieldName": "n"}],
    }
    text = "time,page,n\n2024-01-01T05,z,1\nsoon,a,2\n2024-01-01T03,a,x\n2024-01-01T04,z,4\n"
    answer = sample(node, inline(text, {"type": "csv", "findColumnsFromHeader": True}, schema))
    errors = [row.pop("error") for row in answer["data"][1:]]
    assert "line 3" in errors[0] and "[soon]" in errors[0]
    assert "line 4" in errors[1] and "[x]" in errors[1]
    page = {"type": "string", "name": "page", "multiValueHandling": "SORTED_ARRAY", "createBitmapIndex": True}
    types = {"__time": "LONG", "page": "STRING", "total": "LONG"}
    assert answer == {
        "numRowsRead": 4,
        "numRowsIndexed": 2,
        "logicalDimensions": [page],
        "physicalDimensions": [page],
        "logicalSegmentSchema": [{"name": name, "type": kind} for name, kind in types.items()],
        "data": [
            {
                "input": {"time": "2024-01-01T05", "page": "z", "n": "1"},
                "parsed": {"__time": FIRST_DAY_MILLIS, "page": "z", "total": 5},
            },
            {"input": {"time": "soon", "page": "a", "n": "2"}, "unparseable": True},
            {
                "input": {"time": "2024-01-01T03", "page": "a", "n": "x"},
                "parsed": {"__time": FIRST_DAY_MILLIS, "page": "a", "total": None},
                "unparseable": True,
            },
        ],
    }


def test_without_a_schema_json_is_shown_as_it_came(node):
    nested = {"timestamp": 5, "user": {"ids": [1, 2.5], "new": True}, "page": "é"}
    spec = inline(json_lines([nested]) + "{oops\n", {"type": "json"})
    del spec["spec"]["dataSchema"]
    good, bad = sample(node, spec)["data"]
    assert good == {"input": nested, "parsed": {"__time": 5, "page": "é"}}
    assert bad.keys() == {"unparseable", "error"} and "{oops" in bad["error"]


def test_the_consoles_first_step_gets_whole_lines(node):
    schema = {
        "dataSource": "sample",
        "timestampSpec": {"column": "!!!_no_such_column_!!!", "missingValue": "1970-01-01T00:00:00Z"},
        "dimensionsSpec": {},
        "granularitySpec": {"rollup": False},
    }
    whole = {"type": "regex", "pattern": r"([\s\S]*)", "listDelimiter": "56616469-6de2", "columns": ["raw"]}
    answer = sample(node, inline('{"a": 1}\n{"a": 1}\n', whole, schema))
    assert [row["input"] for row in answer["data"]] == [{"raw": '{"a": 1}'}] * 2


def test_types_are_discovered(node):
    schema = data_schema() | {
        "dimensionsSpec": {"useSchemaDiscovery": True},
        "metricsSpec": [{"type": "thetaSketch", "name": "users", "fieldName": "user"}],
    }
    rows = [{"time": 1, "n": 1, "x": 1, "user": "a"}, {"time": 2, "n": 2, "x": 0.5, "user": "b"}]
    answer = sample(node, batch_spec(rows, schema=schema))
    assert [each["type"] for each in answer["logicalDimensions"]] == ["long", "double"]
    assert [each["type"] for each in answer["physicalDimensions"]] == ["auto", "auto"]
    assert answer["logicalSegmentSchema"][-1] == {"name": "users", "type": "COMPLEX<thetaSketch>"}


def test_filtered_rows_do_not_count_and_lookups_apply(node):
    lookup = {"version": "1", "lookupExtractorFactory": {"type": "map", "map": {"page-3": "three"}}}
    assert node.post("/druid/coordinator/v1/lookups/config/__default/names", lookup).status == 202
    transform = {
        "transforms": [{"type": "expression", "name": "page", "expression": "lookup(page, 'names')"}],
        "filter": {"type": "selector", "dimension": "page", "value": "three"},
    }
    answer = sample(
        node, batch_spec(events(0, 100), schema=data_schema() | {"transformSpec": transform}), numRows=3
    )
    assert (answer["numRowsRead"], parsed(answer, "id")) == (3, [3, 10, 17])


def test_only_the_start_of_a_file_is_read(node, tmp_path):
    path = tmp_path / "cut.json.gz"
    path.write_bytes(gzip.compress(json_lines(events(0, 100_000)).encode())[:-100])
    spec = batch_spec(local_files(path))
    assert parsed(sample(node, spec), "id") == list(range(200))
    for limit in ("maxClientResponseBytes", "maxBytesInMemory"):
        assert 1 < sample(node, spec, **{limit: "2KiB"})["numRowsRead"] < 20
    assert "samplerConfig.numRows" in node.post(SAMPLER, spec | {"samplerConfig": {"numRows": 5001}}).error(
        400
    )


def test_a_failure_names_its_cause(node, tmp_path, closed_port):
    assert "absent.json" in failure(node, batch_spec(local_files(tmp_path / "absent.json")))
    refusing = {"type": "http", "uris": [f"http://{closed_port.address}/a.json"]}
    assert closed_port.address in failure(node, batch_spec(refusing), timeoutMs=60_000)
    assert "within the time limit" in failure(node, batch_spec(refusing), timeoutMs=1)


def test_a_datasource_is_sampled_within_its_interval(node):
    node.load(batch_spec(events(0, 10)))
    source = {
        "type": "druid",
        "dataSource": "events",
        "interval": "2024-01-01T00:00:00.003/2024-01-02T00:00:00.004",
    }
    spec = batch_spec(
        source, schema=data_schema() | {"timestampSpec": {"column": "__time", "format": "millis"}}
    )
    del spec["spec"]["ioConfig"]["inputFormat"]
    answer = sample(node, spec)
    assert parsed(answer, "id") == [4, 6, 8, 1, 3]
    assert answer["data"][0]["input"]["__time"] == event(4)["time"]


def test_a_topic_is_sampled_without_being_consumed(node, kafka):
    kafka.produce([*events(0, 30), b"{oops"])
    answer = sample(node, stream_spec(kafka), timeoutMs=60_000)
    assert (answer["numRowsRead"], answer["numRowsIndexed"]) == (31, 30)
    assert sorted(row["parsed"]["id"] for row in answer["data"] if "parsed" in row) == list(range(30))
    assert sample(node, stream_spec(kafka), numRows=4, timeoutMs=60_000)["numRowsRead"] == 4
    assert sample(node, stream_spec(kafka, earliest=False), timeoutMs=300)["data"] == []
