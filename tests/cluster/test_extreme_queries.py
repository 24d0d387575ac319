"""Queries that are legal but extreme. Each gets the right answer or a clear error, and the node rests."""

import json
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest
from capped import MIB, NO_ROOM, PAST_THE_CAP, ROWS, CappedNode, each, nested, repeated
from client import QUERIES, SQL
from events import COUNT, COUNT_ALL, batch_spec, query_of
from jdbc import Connection
from waiting import wait_for

pytestmark = pytest.mark.measures_memory

CUBED = "events a, events b, events c"
SUM_OF_IDS = sum(range(ROWS))
LONG_TEXT = {"type": "expression", "name": "long", "expression": "repeat(page, 100000)"}
MANY_SEGMENTS = {"type": "union", "dataSources": ["ends"] * 256}
# Each would take minutes, and so runs out of this on any machine.
SOON = {"timeout": 200}


@dataclass
class Case:
    """The query is SQL, or makes SQL or a native query. The outcome is rows, or the words of an error."""

    name: str
    query: str | Callable
    outcome: list | str | None = None

    def post(self, node, **context):
        query = self.query() if callable(self.query) else self.query
        if isinstance(query, str):
            query = {"query": query}
        if "query" in query:
            return node.post(SQL, query | {"resultFormat": "array", "context": context})
        return node.post(QUERIES, query | {"context": context})


def filtered(condition):
    return COUNT_ALL | {"filter": condition}


def any_of(number, condition):
    return filtered(
        {
            "type": "or",
            "fields": [json.loads(json.dumps(condition).replace("#", str(at))) for at in range(number)],
        }
    )


def long_list():
    """Passes the first row of `ends`."""
    return {"type": "inType", "column": "id", "matchValueType": "LONG", "values": list(range(0, 280_000, 2))}


def counted(rows):
    return [{"timestamp": "2024-01-01T00:00:00.000Z", "result": {"rows": rows}}]


def count_where(condition):
    return f"SELECT COUNT(*) FROM events WHERE {condition}"


def over_the_ages(query_type, granularity, **fields):
    return lambda: (
        query_of(query_type, dataSource="ends", granularity=granularity, aggregations=[COUNT]) | fields
    )


def within_filters(levels, condition):
    for _ in range(levels):
        condition = {"type": "and", "fields": [condition]}
    return condition


def chain_of_withs(length, body):
    withs = ", ".join(f"t{at + 1} AS ({body.replace('@', f't{at}')})" for at in range(length))
    return f"WITH t0 AS (SELECT id FROM events), {withs} SELECT COUNT(*) FROM t{length}"


def sum_of_nested(text, levels):
    return f"SELECT SUM({nested(text, levels, 'id')}) FROM events"


@each(
    Case("in list", count_where(f"id IN ({repeated('#', 100_000)})"), [[ROWS]]),
    Case("or chain", count_where(repeated("id = 2 * #", 10_000, " OR ")), [[ROWS // 2]]),
    Case("list of rows", count_where(f"(id, page) IN ({repeated('''(#, 'page-0')''', 5000)})"), [[715]]),
    Case(
        "case",
        f"SELECT SUM(CASE {repeated('WHEN id = # THEN #', ROWS, ' ')} END) FROM events",
        [[SUM_OF_IDS]],
    ),
    Case("values", f"SELECT COUNT(*) FROM (VALUES {repeated('(#)', 100_000)})", [[100_000]]),
    Case(
        "selectors",
        lambda: any_of(20_000, {"type": "selector", "dimension": "id", "value": "#"}),
        counted(ROWS),
    ),
    Case(
        "list deep in filters",
        lambda: filtered(within_filters(95, {"type": "in", "dimension": "id", "values": [1] * 200_000})),
        counted(1),
    ),
    Case(
        "long list over many segments",
        lambda: filtered(long_list()) | {"dataSource": MANY_SEGMENTS},
        [{"timestamp": "2000-01-01T00:00:00.000Z", "result": {"rows": 256}}],
    ),
    Case(
        "long list in a scan of many segments",
        lambda: query_of("scan", dataSource=MANY_SEGMENTS, filter=long_list(), offset=256),
        [],
    ),
    Case(
        "intervals",
        lambda: (
            COUNT_ALL | {"intervals": [f"2024-01-01T00:00:{at / 250:06.3f}/PT0.001S" for at in range(15_000)]}
        ),
        counted(ROWS // 4),
    ),
    Case(
        "limit and offset",
        lambda: query_of("scan", limit=2**63 - 1, offset=2**63 - 1, batchSize=2**31 - 1),
        [],
    ),
    Case("joins", "SELECT COUNT(*) FROM ends e " + repeated("JOIN ends t# ON t#.id = e.id", 190, " "), [[2]]),
    Case(
        "subqueries",
        f"SELECT SUM(id) FROM {nested('(SELECT id FROM @ LIMIT 9999)', 60, 'events')}",
        [[SUM_OF_IDS]],
    ),
    Case(
        "doubled columns",
        f"SELECT SUM(id) FROM {nested('(SELECT id + id - id AS id FROM @)', 60, 'events')}",
        [[SUM_OF_IDS]],
    ),
    Case("nested COALESCE", sum_of_nested("COALESCE(@, #)", 90), [[SUM_OF_IDS]]),
    Case("nested NULLIF", sum_of_nested("NULLIF(@, -1)", 90), [[SUM_OF_IDS]]),
    Case("nested CASE", sum_of_nested("CASE @ WHEN 1 THEN 1 WHEN 2 THEN 2 WHEN 3 THEN 3 END", 45), [[6]]),
    Case("nested BETWEEN", sum_of_nested("CAST(@ BETWEEN 1 AND 2 AS INT)", 45), [[2]]),
    Case("aggregates", f"SELECT {repeated('COUNT(DISTINCT id + #)', 4000)} FROM ends", [[2] * 4000]),
    Case(
        "frames",
        "SELECT MIN(x) FROM (SELECT SUM(id) OVER (ORDER BY id ROWS BETWEEN "
        f"{2**31 - 1} PRECEDING AND {2**31 - 1} FOLLOWING) x FROM events)",
        [[SUM_OF_IDS]],
    ),
    Case(
        "largest sketches",
        "SELECT SUM(x) FROM (SELECT APPROX_COUNT_DISTINCT_DS_HLL(page, 21) x FROM events GROUP BY id)",
        [[ROWS]],
    ),
    Case(
        "long fragment",
        lambda: (
            f"SELECT id FROM ends WHERE CONTAINS_STRING(REPEAT('a', 4000000 + id), '{'a' * 1_000_000}ba')"
        ),
        [],
    ),
    Case(
        "long LIKE",
        lambda: f"SELECT COUNT(*) FROM ends WHERE REPEAT('a', 4000000 + id) LIKE '%{'a' * 1_000_000}ba%'",
        [[0]],
    ),
)
def test_it_is_answered(capped, case):
    assert case.post(capped).json() == case.outcome


@each(
    Case("seconds", over_the_ages("timeseries", "second"), "empty time buckets"),
    Case("milliseconds", over_the_ages("timeseries", "none"), "empty time buckets"),
    Case(
        "top of each second",
        over_the_ages("topN", "second", dimension="page", metric="rows", threshold=2**31 - 1),
        "empty time buckets",
    ),
    Case(
        "wide days",
        over_the_ages("timeseries", "day", aggregations=[COUNT | {"name": f"c{at}"} for at in range(4000)]),
        NO_ROOM,
    ),
    Case(
        "list of a million",
        lambda: filtered({"type": "in", "dimension": "id", "values": [1] * 1_000_000}),
        NO_ROOM,
    ),
    Case(
        "terms of many expressions",
        lambda: any_of(200, {"type": "expression", "expression": f"greatest({'id,' * 40_000}#)"}),
        NO_ROOM,
    ),
    Case(
        "array parameter",
        lambda: {
            "query": count_where("SCALAR_IN_ARRAY(id, ?)"),
            "parameters": [{"type": "ARRAY", "value": [1] * 1_000_000}],
        },
        NO_ROOM,
    ),
    Case(
        "reused parameter",
        lambda: {
            "query": f"SELECT {repeated('x', 4000)} FROM (SELECT ? AS x)",
            "parameters": [{"type": "VARCHAR", "value": "a" * MIB}],
        },
        "row of the answer",
    ),
    Case(
        "repeated column",
        lambda: query_of("scan", virtualColumns=[LONG_TEXT], columns=["long"] * 4000),
        "row of the answer",
    ),
    Case("doubled WITH", chain_of_withs(40, "SELECT * FROM @ UNION ALL SELECT * FROM @"), "limit of 250000"),
    Case("cube", f"SELECT COUNT(*) FROM events GROUP BY CUBE ({repeated('id + #', 60)})", "limit of 4096"),
    Case(
        "subtotals of many dimensions",
        lambda: query_of("groupBy", dimensions=[f"d{at}" for at in range(4000)], subtotalsSpec=[[]] * 4096),
        NO_ROOM,
    ),
    Case(
        "right side",
        f"SELECT COUNT(*) FROM ends FULL JOIN (SELECT a.id + b.id + c.id AS k FROM {CUBED}) ON id = k",
        NO_ROOM,
    ),
    Case("wide cross join", f"SELECT {repeated('a.id + #', 4000)} FROM events a, events b", NO_ROOM),
    Case(
        "texts of many aggregates",
        f"SELECT {repeated('LATEST(x, 1000 + #)', 2000)} "
        "FROM (SELECT __time, id, REPEAT(page, 150) x FROM events) GROUP BY id",
        NO_ROOM,
    ),
    Case("long values", "SELECT REPEAT(page || id, 300000) FROM events", NO_ROOM),
    Case(
        "many long columns",
        f"SELECT {repeated('REPEAT(page, 600000 + #)', 200)} FROM events LIMIT 1",
        NO_ROOM,
    ),
    Case(
        "many long arguments",
        f"SELECT STRLEN(CONCAT({repeated('''LPAD(CAST(id AS VARCHAR), 10000 + #)''', 200)})) FROM events",
        NO_ROOM,
    ),
    Case(
        "long value in each group",
        "SELECT LATEST(REPEAT(page, 600000), 2000000000) FROM events GROUP BY id",
        NO_ROOM,
    ),
    Case("least text of each group", "SELECT MIN(REPEAT(page, 600000)) FROM events GROUP BY id", NO_ROOM),
    Case(
        "long array in each group",
        "SELECT ARRAY_AGG(REPEAT(page, 600000), 2000000000) FROM events GROUP BY id",
        NO_ROOM,
    ),
    Case(
        "large sketch in each group",
        "SELECT APPROX_COUNT_DISTINCT_DS_THETA(s, 1048576) FROM events, (SELECT DS_THETA(a.id * 5000 + b.id, "
        "1048576) s FROM events a, (SELECT id FROM events LIMIT 50) b) GROUP BY id",
        NO_ROOM,
    ),
    Case(
        "elements to unnest",
        "SELECT COUNT(*) FROM (SELECT id FROM events LIMIT 2000), "
        "UNNEST(STRING_TO_ARRAY(REPEAT('a,', 5000) || id, ',')) u(x)",
        NO_ROOM,
    ),
    Case(
        "large pattern on a long text",
        f"SELECT COUNT(*) FROM ends WHERE REGEXP_LIKE(REPEAT('ab', 2000000 + id), '{'(a|b){1000}' * 20}c')",
        "for the product of the two",
    ),
)
def test_it_is_refused(capped, case):
    assert case.outcome in case.post(capped).error(400)
    capped.check_unharmed()


@pytest.mark.parametrize(
    "path", [QUERIES, SQL, SQL + "/avatica/", "/druid/indexer/v1/task", "/druid/indexer/v1/supervisor"]
)
def test_a_body_of_the_most_values_is_refused_before_it_is_parsed(capped, path):
    body = b'{"values": [' + b"1," * (32 * MIB - 8) + b"1]}"
    assert NO_ROOM in capped.post(path, body).error(400)


SLOW_TO_READ = Case(
    "expressions that are slow to read",
    lambda: any_of(20_000, {"type": "expression", "expression": "repeat('ab', 2000000) == page"}),
)
ENDLESS = [
    Case("cross join", f"SELECT SUM(a.id * b.id % (c.id + 1)) FROM {CUBED}"),
    Case("cross join of 60", f"SELECT COUNT(*) FROM {repeated('events t#', 60)}"),
    Case("nothing passes", f"SELECT a.id FROM {CUBED} WHERE a.id + b.id + c.id < 0"),
    Case("offset", f"SELECT a.id, b.id, c.id FROM {CUBED} OFFSET 9000000000000"),
    Case("sort", f"SELECT a.id * b.id + c.id FROM {CUBED} ORDER BY 1"),
    Case("window", f"SELECT ROW_NUMBER() OVER (ORDER BY a.id * b.id + c.id) FROM {CUBED}"),
    Case(
        "unnest",
        "SELECT COUNT(*) FROM events, "
        + repeated("UNNEST(STRING_TO_ARRAY(REPEAT(page || ',', 1000), ',')) u#(x)", 3),
    ),
    Case("replacing", "SELECT STRLEN(REGEXP_REPLACE(REPEAT('a', 1000000 + id), 'a*b|a', 'x')) FROM ends"),
    Case(
        "patterns that are slow to compile",
        lambda: any_of(20_000, {"type": "regex", "dimension": "page", "pattern": r"\pL{20}#"}),
    ),
    SLOW_TO_READ,
    Case(
        "constants that are slow to plan",
        count_where(repeated("STRLEN(REPEAT('a', 4000000)) = id + #", 20_000, " OR ")),
    ),
]


@each(*ENDLESS)
def test_it_ends_at_its_timeout(capped, case):
    assert "timeout" in case.post(capped, **SOON).error(504, "Query timeout")
    capped.await_quiet()
    capped.check_unharmed()


def test_a_hang_up_ends_the_reading_of_a_query(capped):
    with capped.connect() as connection:
        before = capped.cpu_seconds()
        connection.request("POST", QUERIES, json.dumps(SLOW_TO_READ.query()))
        wait_for(lambda: capped.cpu_seconds() > before + 0.3)
    capped.await_quiet()


def test_jdbc_has_the_same_bounds(capped):
    connection = Connection(capped).open(timeout="200")
    for text, words in [(ENDLESS[0].query, "timeout"), (ENDLESS[-1].query, "timeout")]:
        refusal = connection.refusal("prepareAndExecute", statementId=connection.create(), sql=text)
        assert words in refusal["errorMessage"]
    capped.await_quiet()
    wide = f"SELECT {repeated('x', 4000)} FROM (SELECT '{'a' * MIB}' AS x)"
    patient = Connection(capped, "patient").open()
    refusal = patient.refusal("prepareAndExecute", statementId=patient.create(), sql=wide)
    assert "row of the answer" in refusal["errorMessage"]


def test_many_at_once(capped):
    cases = [
        Case("list", lambda: filtered({"type": "in", "dimension": "id", "values": [1] * 300_000})),
        Case("body", lambda: COUNT_ALL | {"padding": "a" * 12 * MIB}),
        Case("values", "SELECT MAX(STRLEN(REPEAT(page || id, 300000))) FROM events"),
    ]
    with ThreadPoolExecutor(24) as pool:
        replies = list(pool.map(lambda case: case.post(capped), cases * 8))
    for reply in replies:
        assert reply.status == 200 or NO_ROOM in reply.body.decode(), reply.body
    capped.await_quiet()
    capped.check_unharmed()


def test_a_search_of_many_dimensions_and_segments_stays_small(closing, tmp_path):
    node = closing(CappedNode(tmp_path / "node")).start()
    dimensions = [f"d{at}" for at in range(16_000)]
    query = query_of("search", dataSource=MANY_SEGMENTS, searchDimensions=dimensions, context=SOON)
    node.post(QUERIES, query).error(504, "Query timeout")
    node.await_quiet()
    assert node.peak_bytes() < 400 * MIB


def test_a_table_that_is_named_many_times_is_not_copied(closing, tmp_path):
    node = closing(CappedNode(tmp_path / "node")).start()
    columns = [f"c{at}" for at in range(300)]
    rows = [{"time": day * 86_400_000} | dict.fromkeys(columns, "a") for day in range(200)]
    schema = {"dataSource": "wide", "timestampSpec": {"column": "time"}, "granularitySpec": {"rollup": False}}
    node.load(batch_spec(rows, schema=schema))
    tables = f"TABLE(APPEND({repeated(repr('wide'), 256)}))"
    assert node.sql_rows(f"SELECT c1 FROM {tables} LIMIT 1") == [["a"]]
    assert node.sql_rows(f"SELECT c1, COUNT(*) FROM {tables} GROUP BY 1") == [["a", 200 * 256]]
    assert node.peak_bytes() < 400 * MIB


def test_the_limit_on_segments_that_are_read_again(closing, tmp_path):
    node = closing(CappedNode(tmp_path / "node")).start()
    rows = [{"time": day * 86_400_000} for day in range(400)]
    node.load(batch_spec(rows, schema={"dataSource": "days", "timestampSpec": {"column": "time"}}))

    def count(mentions):
        return f"SELECT COUNT(*) FROM TABLE(APPEND({repeated(repr('days'), mentions)}))"

    assert node.sql_rows(count(251)) == [[400 * 251]]
    assert "limit of 100000 times" in node.post_sql(count(252)).error(400)
    node.check_unharmed()


def over_many(datasource, query_type, copies=256, **fields):
    return lambda: (
        query_of(query_type, dataSource={"type": "union", "dataSources": [datasource] * copies}) | fields
    )


def sums_over_many(datasource, *aggregations, **fields):
    named = [aggregation | {"name": f"a{at}"} for at, aggregation in enumerate(aggregations)]
    return over_many(datasource, "timeseries", granularity="all", aggregations=named, **fields)


def sum_of(expression):
    return {"type": "longSum", "expression": expression}


def count_if(condition):
    return {"type": "filtered", "filter": condition, "aggregator": COUNT}


def select_from_many_ends(outputs):
    return f"SELECT {outputs} FROM TABLE(APPEND({repeated(repr('ends'), 256)}))"


ENDS_IN_7 = {"type": "like", "dimension": "id", "pattern": "%7"}
DIGITS = f"concat({', '.join(f'id * {factor} % 1000000007' for factor in (982451653, 715827883, 433494437))})"
ABSENT = [f"d{at}" for at in range(1000)]


@pytest.fixture(scope="module")
def small(keep, tmp_path_factory):
    """Has at most two cores, since each core takes a segment of its own."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:2])
    try:
        return keep(CappedNode(tmp_path_factory.mktemp("small") / "node", memory_mib=64)).start()
    finally:
        os.sched_setaffinity(0, cores)


@each(
    Case(
        "list in an expression",
        select_from_many_ends(f"SUM(CASE WHEN id * 0.5 IN ({repeated('#.5', 12_000)}) THEN 1 END)"),
        [256],
    ),
    Case("terms", sums_over_many("ends", sum_of(f"greatest({repeated('id + #', 1200)})")), [256 * 2399]),
    Case("constant", sums_over_many("ends", sum_of("strpos(repeat('a', 300000), concat(id))")), [-512]),
    Case(
        "patterns", sums_over_many("ends", *[sum_of("regexp_like(concat(id), '1|a{150}')")] * 60), [256] * 60
    ),
    Case("numbers tested as text", sums_over_many("events", *[count_if(ENDS_IN_7)] * 24), [256 * 500] * 24),
    Case(
        "computed texts",
        sums_over_many(
            "ends",
            *[{"type": "stringAny", "fieldName": "v", "maxStringBytes": 1}] * 4,
            virtualColumns=[{"type": "expression", "name": "v", "expression": "repeat('a', 200000 + id)"}],
        ),
        ["a"] * 4,
    ),
    Case(
        "results for each entry",
        sums_over_many("ends", sum_of("strlen(concat(repeat(page, 100000), id))")),
        [512 * 600_001],
    ),
    Case("aggregators", sums_over_many("ends", *[sum_of("id + 1")] * 1000), [768] * 1000),
    Case(
        "absent dimensions",
        over_many("ends", "groupBy", granularity="all", dimensions=ABSENT, aggregations=[COUNT]),
        [None] * 1000 + [512],
    ),
    Case(
        "list in an ordered scan",
        over_many(
            "ends",
            "scan",
            order="ascending",
            columns=["__time"],
            limit=1,
            filter={
                "type": "inType",
                "column": "id",
                "matchValueType": "LONG",
                "values": list(range(0, 100_000, 2)),
            },
        ),
        [946_684_800_000],
    ),
    Case(
        "columns of an ordered scan",
        over_many(
            "events", "scan", order="ascending", columns=["__time", *ABSENT[:200]], limit=1, offset=2500
        ),
        NO_ROOM,
    ),
    Case(
        "states of a pattern",
        sums_over_many("events", sum_of(f"regexp_like({DIGITS}, '[0-4].{{18}}[xy]')"), copies=64),
        [0],
    ),
    Case(
        "states of many patterns",
        sums_over_many(
            "events",
            *(sum_of(f"regexp_like({DIGITS}, '[0-4].{{18}}x{at}')") for at in range(200)),
            copies=1,
        ),
        [0] * 200,
    ),
    Case(
        "long names in an ordered scan",
        over_many("ends", "scan", order="ascending", columns=["__time", "d" * MIB], limit=1),
        NO_ROOM,
    ),
    Case(
        "wide right side",
        "SELECT r.* FROM ends FULL JOIN "
        f"({select_from_many_ends(repeated('id + # AS c#', 2000))} LIMIT 999) r ON id = c0",
        NO_ROOM,
    ),
    Case(
        "many tests of numbers as text",
        sums_over_many("events", *[count_if(ENDS_IN_7)] * 4000, copies=2),
        NO_ROOM,
    ),
)
def test_what_each_segment_needs_stays_within_the_budget(small, case):
    Path(f"/proc/{small.process.pid}/clear_refs").write_text("5")  # resets the peak
    reply = case.post(small)
    if case.outcome == NO_ROOM:
        assert NO_ROOM in reply.error(400)
    else:
        assert only_row_of(reply.json()) == case.outcome
    assert small.peak_bytes() < 256 * MIB
    small.check_unharmed()


def only_row_of(answer):
    (row,) = answer
    if isinstance(row, list):
        return row
    (cells,) = row["events"] if "events" in row else [row.get("result") or row["event"]]
    return list(cells.values())


def test_the_cap_bites(closing, tmp_path):
    node = closing(CappedNode(tmp_path / "node", memory_mib=4096, headroom_mib=128 - 4096)).start()
    assert PAST_THE_CAP in node.post_sql("SELECT REPEAT(page || id, 300000) FROM events").error(400)
