"""Each text format from a file, and CSV and flattened JSON from Kafka."""

import json

import pytest
from events import await_ids, batch_spec, data_schema, events, json_lines, local_files, stream_spec

ROWS = events(0, 30)
COLUMNS = list(ROWS[0])
FLATTEN = {
    "fields": [
        {"type": "path", "name": "page", "expr": "$.tags[?(@.key == 'page')].value"},
        {"type": "path", "name": "id", "expr": "$.parts.sum()"},
        {"type": "tree", "name": "time", "nodes": ["meta", "at"]},
    ]
}


def delimited(delimiter, end="\n"):
    return "".join(delimiter.join(map(str, row.values())) + end for row in ROWS)


def nested(row):
    tags = [{"key": "site", "value": "en"}, {"key": "page", "value": row["page"]}]
    return {"meta": {"at": row["time"]}, "parts": [row["id"] - 1, 1], "tags": tags}


FILES = {
    "csv": ({"type": "csv", "findColumnsFromHeader": True}, ",".join(COLUMNS) + "\n" + delimited(",")),
    "spreadsheet": (
        {"type": "csv", "findColumnsFromHeader": True},
        "\ufeffVisits;;;;\r\n;;;;\r\n" + ";".join(COLUMNS) + "\r\n" + delimited(";", "\r\n"),
    ),
    "tsv": ({"type": "tsv", "columns": COLUMNS, "skipHeaderRows": 1}, "Visits\n" + delimited("\t")),
    "bars": ({"type": "tsv", "delimiter": "|", "columns": COLUMNS}, delimited("|")),
    "regex": ({"type": "regex", "pattern": " ".join([r"(\S+)"] * 5), "columns": COLUMNS}, delimited(" ")),
    "array": ({"type": "json"}, json.dumps(ROWS)),
    "pretty": ({"type": "json"}, "\n".join(json.dumps(row, indent=2) for row in ROWS)),
    "flattened": ({"type": "json", "flattenSpec": FLATTEN}, json_lines(map(nested, ROWS))),
}


@pytest.fixture(scope="module")
def server(start):
    return start()


def file_spec(path, text, input_format):
    path.write_bytes(text.encode())
    spec = batch_spec(local_files(path), schema=data_schema() | {"dataSource": path.name})
    spec["spec"]["ioConfig"]["inputFormat"] = input_format
    return spec


def assert_holds_rows(node, datasource):
    stored = node.sql_rows(f'SELECT TIMESTAMP_TO_MILLIS(__time), id, page FROM "{datasource}" ORDER BY id')
    assert stored == [[row["time"], row["id"], row["page"]] for row in ROWS]


@pytest.mark.parametrize("name", FILES)
def test_a_file_loads(server, tmp_path, name):
    input_format, text = FILES[name]
    server.load(file_spec(tmp_path / name, text, input_format))
    assert_holds_rows(server, name)


def test_a_parse_spec_without_a_format_is_tsv(server, tmp_path):
    spec = file_spec(tmp_path / "older", delimited("\t"), None)
    schema = spec["spec"]["dataSchema"]
    parse_spec = {key: schema.pop(key) for key in ("timestampSpec", "dimensionsSpec")}
    schema["parser"] = {"type": "string", "parseSpec": parse_spec | {"columns": COLUMNS}}
    server.load(spec)
    assert_holds_rows(server, "older")


def test_a_bad_row_is_reported_with_its_file_and_line(server, tmp_path):
    text = 'time,page\n2024-01-01,"two\nlines"\n2024-01-02,too,many\n'
    report = server.task_report(server.load(file_spec(tmp_path / "ragged", text, FILES["csv"][0])))
    samples = json.dumps(report["unparseableEvents"])
    assert "ragged, line 4" in samples
    assert "3 cells for 2 columns" in samples


def test_a_decimal_comma_between_tabs_is_reported_with_the_option_to_set(server, tmp_path):
    input_format = {"type": "tsv", "columns": ["time", "id"]}
    report = server.task_report(server.load(file_spec(tmp_path / "tabs", "2024-01-01\t1,5\n", input_format)))
    assert "decimalSeparator" in json.dumps(report["unparseableEvents"])


def test_a_file_in_doubt_fails_with_the_option_to_set(server, tmp_path):
    spec = file_spec(tmp_path / "prices", "time;id\n1;1,250\n", FILES["csv"][0])
    status = server.await_task(server.submit(spec))
    assert status["status"] == "FAILED"
    assert "prices, line 2" in status["errorMsg"]
    assert "set decimalSeparator" in status["errorMsg"]


@pytest.mark.parametrize(
    ("input_format", "messages"),
    [
        ({"type": "csv", "columns": COLUMNS}, delimited(",").encode().splitlines()),
        (FILES["flattened"][0], [nested(row) for row in ROWS]),
    ],
    ids=["csv", "flattened"],
)
def test_messages_load_around_a_bad_one(node, kafka, input_format, messages):
    spec = stream_spec(kafka)
    spec["spec"]["ioConfig"]["inputFormat"] = input_format
    node.supervise(spec)
    kafka.produce([*messages[:5], b'"not closed', *messages[5:]])
    await_ids(node, range(len(ROWS)))
    assert_holds_rows(node, "events")
