"""/druid/v2/sql: its bodies, formats, cells, context, parameters and errors."""

import base64
import csv
import io
import json
from urllib.parse import quote_plus

import pytest
from client import SQL
from events import batch_spec, data_schema
from processes import Node

ROWS = [
    {"time": "2024-01-01T01:00:00Z", "city": 'a,"b"', "tags": ["x", "y"], "size": 0.1, "n": 2**62},
    {"time": "2024-07-01T02:00:00Z", "city": "C:\\", "tags": "z", "size": "NaN", "n": -1},
    {"time": "2024-07-02T03:00:00Z", "city": "東\n京", "size": "-Infinity"},
]
SCHEMA = data_schema(["city", "tags", {"type": "float", "name": "size"}, {"type": "long", "name": "n"}]) | {
    "metricsSpec": [{"type": "thetaSketch", "name": "cities", "fieldName": "city"}]
}
TWO_ROWS = "SELECT tags, n FROM events WHERE n IS NOT NULL"
ALL_HEADERS = {"header": True, "typesHeader": True, "sqlTypesHeader": True}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """No test here changes it."""
    node = Node(tmp_path_factory.mktemp("sql") / "node", [])
    try:
        node.start().await_ready().load(batch_spec(ROWS, schema=SCHEMA))
        yield node
    finally:
        node.close()


def body_of(server, text, **fields):
    reply = server.post_sql(text, **fields)
    assert reply.status == 200, reply.body
    return reply.body.decode()


def value_of(server, text, **fields):
    ((value,),) = server.sql_rows(text, **fields)
    return value


OBJECTS = [r'{"tags":"[\"x\",\"y\"]","n":4611686018427387904}', '{"tags":"z","n":-1}']
ARRAYS = [r'["[\"x\",\"y\"]",4611686018427387904]', '["z",-1]']
CSV_LINES = ['"[""x"",""y""]",4611686018427387904', "z,-1"]
TYPED_OBJECT = '{"tags":{"type":"STRING","sqlType":"VARCHAR"},"n":{"type":"LONG","sqlType":"BIGINT"}}'
TYPED_ARRAYS = ['["tags","n"]', '["STRING","LONG"]', '["VARCHAR","BIGINT"]']


@pytest.mark.parametrize(
    ("name", "content_type", "rows", "header", "typed_header", "empty"),
    [
        ("object", "application/json", OBJECTS, '{"tags":null,"n":null}', [TYPED_OBJECT], "[]\n"),
        ("array", "application/json", ARRAYS, '["tags","n"]', TYPED_ARRAYS, "[]\n"),
        ("objectLines", "text/plain", OBJECTS, '{"tags":null,"n":null}', [TYPED_OBJECT], "\n\n"),
        ("arrayLines", "text/plain", ARRAYS, '["tags","n"]', TYPED_ARRAYS, "\n\n"),
        ("csv", "text/csv", CSV_LINES, "tags,n", ["tags,n", "STRING,LONG", "VARCHAR,BIGINT"], "\n"),
    ],
)
def test_each_format_to_the_byte(server, name, content_type, rows, header, typed_header, empty):
    def framed(lines):
        return f"[{','.join(lines)}]\n" if content_type == "application/json" else "\n".join(lines) + "\n\n"

    plain = server.post_sql(TWO_ROWS, resultFormat=name)
    assert plain.body.decode() == framed(rows)
    assert plain.headers.get_content_type() == content_type
    assert "X-Druid-SQL-Header-Included" not in plain.headers
    headed = server.post_sql(TWO_ROWS, resultFormat=name, header=True)
    assert headed.body.decode() == framed([header, *rows])
    assert headed.headers["X-Druid-SQL-Header-Included"] == "yes"
    assert body_of(server, TWO_ROWS, resultFormat=name, **ALL_HEADERS) == framed(typed_header + rows)
    assert body_of(server, f"{TWO_ROWS} AND n = 7", resultFormat=name) == empty
    assert body_of(server, f"{TWO_ROWS} AND n = 7", resultFormat=name, header=True) == framed([header])


def test_either_row_of_types_comes_alone(server):
    query = "SELECT n FROM events LIMIT 0"
    assert server.sql(query, header=True, sqlTypesHeader=True) == [{"n": {"sqlType": "BIGINT"}}]
    assert server.sql_rows(query, header="true", typesHeader="true") == [["n"], ["LONG"]]


def test_cells_of_each_type(server):
    query = 'SELECT __time, CAST(__time AS DATE), n > 0, tags, "size", ARRAY[n, 2], NULL FROM events'
    assert server.sql_rows(query, **ALL_HEADERS)[1:] == [
        ["LONG", "LONG", "LONG", "STRING", "FLOAT", "ARRAY<LONG>", "STRING"],
        ["TIMESTAMP", "DATE", "BOOLEAN", "VARCHAR", "FLOAT", "ARRAY", "NULL"],
        [
            "2024-01-01T01:00:00.000Z",
            "2024-01-01T00:00:00.000Z",
            True,
            '["x","y"]',
            0.1,
            f"[{2**62},2]",
            None,
        ],
        ["2024-07-01T02:00:00.000Z", "2024-07-01T00:00:00.000Z", False, "z", "NaN", "[-1,2]", None],
        ["2024-07-02T03:00:00.000Z", "2024-07-02T00:00:00.000Z", None, None, "-Infinity", "[null,2]", None],
    ]


def test_times_and_dates_carry_the_zones_offset(server):
    query = "SELECT __time, CAST(__time AS DATE) FROM events LIMIT 2"
    assert server.sql_rows(query, context={"sqlTimeZone": "America/Los_Angeles"}) == [
        ["2023-12-31T17:00:00.000-08:00", "2023-12-31T00:00:00.000-08:00"],
        ["2024-06-30T19:00:00.000-07:00", "2024-06-30T00:00:00.000-07:00"],
    ]


def test_only_arrays_follow_sql_stringify_arrays(server):
    query = "SELECT tags, MV_TO_ARRAY(tags), ARRAY[1.5, NULL] FROM events LIMIT 1"
    assert server.sql_rows(query, context={"sqlStringifyArrays": False}) == [
        ['["x","y"]', ["x", "y"], [1.5, None]]
    ]


def test_a_sketch_is_the_json_of_its_base64(server):
    header, row = server.sql("SELECT cities FROM events LIMIT 1", **ALL_HEADERS)
    assert header == {"cities": {"type": "COMPLEX<thetaSketch>", "sqlType": "OTHER"}}
    serial_version, compact_family = base64.b64decode(json.loads(row["cities"]))[1:3]
    assert (serial_version, compact_family) == (3, 3)


def test_a_name_may_come_twice(server):
    assert body_of(server, "SELECT 1 AS a, 'b' AS a") == '[{"a":1,"a":"b"}]\n'


def test_a_final_backslash_is_spelled_out_for_pydruid(server):
    assert body_of(server, "SELECT city FROM events WHERE n = -1") == '[{"city":"C:\\u005c"}]\n'


def test_csv_reads_back(server):
    query = 'SELECT city AS "a,b", "size", n > 0, ARRAY[n, 2] AS list FROM events'
    body = body_of(server, query, resultFormat="csv", header=True, context={"sqlStringifyArrays": False})
    assert list(csv.reader(io.StringIO(body))) == [
        ["a,b", "size", "EXPR$2", "list"],
        ['a,"b"', "0.1", "true", f"[{2**62},2]"],
        ["C:\\", "NaN", "false", "[-1,2]"],
        ["東\n京", "-Infinity", "", "[null,2]"],
        [],
    ]


def test_no_csv_row_looks_like_the_trailer(server):
    assert body_of(server, "SELECT n FROM events WHERE n IS NULL", resultFormat="csv") == '""\n\n'


def test_a_body_may_be_the_statement_alone(server):
    def post(body, content_type):
        return server.call("POST", f"{SQL}/", body, {"Content-Type": content_type})

    text, answer = "SELECT 1 + 1 AS \"é\", '%41' AS b", [{"é": 2, "b": "%41"}]
    form = "application/x-www-form-urlencoded"
    assert post(text.encode(), "Text/Plain; charset=UTF-8").json() == answer
    assert post(quote_plus(text).encode(), form).json() == answer
    assert post(text.encode(), form).json() == answer
    assert (
        post({"query": text, "queryType": "sql", "context": None, "parameters": None}, form).json() == answer
    )
    assert "UTF-8" in post(b"SELECT '\xff'", "text/plain").error(400)
    assert "[text/xml]" in post(text.encode(), "text/xml").error(415)
    assert "not valid JSON" in post(text.encode(), "application/json").error(400)
    assert post(b" ", "text/plain").error(400)


@pytest.mark.parametrize(
    ("kind", "sent", "given"),
    [
        ("VARCHAR", "it's", "it's"),
        ("VARCHAR", 5, "5"),
        ("BIGINT", 2**62 + 1, 2**62 + 1),
        ("INTEGER", "7", 7),
        ("FLOAT", 0.1, 0.1),
        ("DOUBLE", 2, 2.0),
        ("BOOLEAN", False, False),
        ("TIMESTAMP", "2024-01-02 03:04:05", "2024-01-02T03:04:05.000+01:00"),
        ("TIMESTAMP", "2024-01-02T03:04:05Z", "2024-01-02T04:04:05.000+01:00"),
        ("TIMESTAMP", 1000, "1970-01-01T00:00:01.000+01:00"),
        ("DATE", "2024-01-02", "2024-01-02T00:00:00.000+01:00"),
        ("DATE", 2, "1970-01-03T00:00:00.000+01:00"),
        ("DATE", -1.0, "1969-12-31T00:00:00.000+01:00"),
        ("ARRAY", [1, None, 2.5], "[1.0,null,2.5]"),
        ("ARRAY", ["a", 1], '["a","1"]'),
        ("ARRAY", [], "[]"),
        ("ARRAY", None, None),
        ("BIGINT", None, None),
    ],
)
def test_a_parameter_has_its_type(server, kind, sent, given):
    parameters = [{"type": kind, "value": sent}]
    value = value_of(server, "SELECT ?", parameters=parameters, context={"sqlTimeZone": "+01:00"})
    assert (value, type(value)) == (given, type(given))


def test_text_parameters_are_coerced_as_cube_needs(server):
    query = "SELECT city FROM events WHERE n < ? AND __time >= TIME_PARSE(?) LIMIT ?"
    parameters = [{"type": "VARCHAR", "value": value} for value in ("0", "2024-02-01T00:00:00.000Z")]
    assert value_of(server, query, parameters=[*parameters, {"type": "INTEGER", "value": 5}]) == "C:\\"


def test_set_takes_precedence_over_the_context(server):
    reply = server.post_sql(
        "SET sqlQueryId = 'set'; SET sqlOuterLimit = 3; SET sqlOuterLimit = 1;"
        "SET sqlStringifyArrays = false;"
        "SELECT CURRENT_TIMESTAMP AS t, ARRAY[1] AS a FROM events",
        context={
            "sqlQueryId": "context",
            "sqlOuterLimit": 2,
            "sqlTimeZone": "+05:30",
            "sqlCurrentTimestamp": "2020-01-01T00:00:00Z",
            "maxSubqueryBytes": {"unknown": "keys are ignored"},
        },
    )
    assert reply.json() == [{"t": "2020-01-01T05:30:00.000+05:30", "a": [1]}]
    assert reply.headers["X-Druid-SQL-Query-Id"] == reply.headers["X-Druid-Query-Id"] == "set"


def test_ids_are_made_up_and_query_id_is_not_one(server):
    replies = [server.post_sql("SELECT 1", context={"queryId": "native"}) for _ in range(2)]
    assert len({"native"} | {reply.headers["X-Druid-SQL-Query-Id"] for reply in replies}) == 3


def test_distinct_counts_are_exact_unless_asked(server):
    digits = "(VALUES " + ", ".join(f"({number})" for number in range(200)) + ")"
    query = f"SELECT COUNT(DISTINCT a.x * 200 + b.x) FROM {digits} a(x), {digits} b(x)"
    assert value_of(server, query) == 40_000
    estimate = value_of(server, query, context={"useApproximateCountDistinct": "true"})
    assert estimate != 40_000
    assert estimate == pytest.approx(40_000, rel=0.1)


def test_answers_are_cached_as_native_ones_are(server):
    query = "SELECT MAX(__time) AS latest, SUM(n) + 17 AS n FROM events"
    first, again = server.post_sql(query), server.post_sql(query, resultFormat="csv")
    assert [reply.headers["X-Henge-Cache"] for reply in (first, again)] == ["miss", "hit"]
    assert again.body.decode() == f"2024-07-02T03:00:00.000Z,{2**62 + 16}\n\n"
    assert "X-Henge-Cache" not in server.post_sql(f"SET useCache = false; {query}").headers


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"query": None}, "[query]"),
        ({"resultFormat": "xml"}, "[resultFormat]"),
        ({"typesHeader": True}, "[typesHeader]"),
        ({"sqlTypesHeader": True}, "[sqlTypesHeader]"),
        ({"context": []}, "[context]"),
        ({"parameters": [None]}, "[parameters[0]]"),
        ({"parameters": [{"type": "BLOB", "value": ""}]}, "[parameters[0].type]"),
        ({"parameters": [{"type": "ARRAY", "value": [[1]]}]}, "[parameters[0].value[0]]"),
        ({"parameters": [{"type": "DATE", "value": 2**62}]}, "[parameters[0].value]"),
        ({"query": "SELECT ?"}, "No value bound for parameter (position [1])"),
        ({"query": "SELECT ?", "parameters": [{"type": "BIGINT", "value": "x"}]}, "[x] is not a value"),
        ({"query": "SELECT ?", "parameters": [{"type": "TIMESTAMP", "value": 2**63 - 1}]}, "TIMESTAMP"),
        ({"query": f"SELECT MILLIS_TO_TIMESTAMP({2**63 - 1}) AS t"}, "[t] has a time that is out of range"),
        ({"query": "SET timeout = ARRAY[1]; SELECT 1"}, "[context.timeout]"),
    ],
)
def test_a_bad_request_names_its_cause(server, fields, named):
    assert named in server.post(SQL, {"query": "SELECT 1"} | fields).error(400)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("sqlTimeZone", "Mars/Olympus"),
        ("sqlCurrentTimestamp", "soon"),
        ("sqlOuterLimit", -1),
        ("sqlQueryId", {}),
        ("sqlStringifyArrays", "maybe"),
        ("priority", "high"),
        ("sqlFinalizeOuterSketches", True),
        ("skipEmptyBuckets", False),
        ("sqltimezone", "Asia/Tokyo"),
        ("grandTotal", True),
        ("finalize", False),
        ("bySegment", True),
        ("engine", "msq-dart"),
    ],
)
def test_a_context_key_that_cannot_work_is_refused_by_name(server, key, value):
    assert f"[context.{key}]" in server.post_sql("SELECT 1", context={key: value}).error(400)


@pytest.mark.parametrize(
    ("text", "line", "column"),
    [("SELECT 1,\n  FROM events", 2, 3), ("SELECT n,\n\n sizes FROM events", 3, 2), ("SELECT 'é', ?", 1, 13)],
)
def test_an_error_has_its_place_and_the_querys_id(server, text, line, column):
    reply = server.post_sql(text, header=True, resultFormat="csv", context={"sqlQueryId": "faulty"})
    assert f"(line [{line}], column [{column}])" in reply.error(400)
    assert json.loads(reply.body)["context"] == {
        "sourceType": "sql",
        "line": str(line),
        "column": str(column),
    }
    assert reply.headers["X-Druid-SQL-Query-Id"] == "faulty"
    assert "X-Druid-SQL-Header-Included" not in reply.headers
