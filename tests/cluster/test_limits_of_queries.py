"""The stated limits of native queries, expressions and SQL, each at its value and just past it."""

import json

import pytest
from capped import MIB, Limit, each, nested, repeated
from events import COUNT, query_of

pytestmark = pytest.mark.measures_memory

ROWS_FIELD = {"type": "fieldAccess", "fieldName": "rows"}


def of_ends(query_type="timeseries", **fields):
    return query_of(query_type, dataSource="ends", aggregations=[COUNT]) | fields


def native(name, value, words, query, **options):
    return Limit(name, value, words, lambda node, size: node.try_query(query(size)), **options)


def sql(name, value, words, text, **options):
    return Limit(name, value, words, lambda node, size: node.try_sql(text(size)), **options)


def computing(*texts):
    columns = [{"type": "expression", "name": f"v{at}", "expression": text} for at, text in enumerate(texts)]
    return of_ends("scan", virtualColumns=columns, columns=[columns[-1]["name"]])


def expression(name, value, words, text, **options):
    return native(name, value, words, lambda size: computing(text(size)), **options)


def counts(number):
    return [COUNT | {"name": f"c{at}"} for at in range(number)]


def aggregating(kind, **options):
    return of_ends(aggregations=[{"type": kind, "name": "sketch", "fieldName": "id"} | options])


def post_aggregating(kind, **fields):
    sketch = {"type": "quantilesDoublesSketch", "name": "sketch", "fieldName": "id"}
    return of_ends(aggregations=[COUNT, sketch], postAggregations=[{"type": kind, "name": "result"} | fields])


def of_sketch(kind, **fields):
    return post_aggregating(kind, field={"type": "fieldAccess", "fieldName": "sketch"}, **fields)


def grouped_by(number, **fields):
    dimensions = [{"dimension": "id", "outputName": f"d{at}"} for at in range(number)]
    return of_ends("groupBy", dimensions=dimensions, **fields)


def inline(columns, rows):
    return {"type": "inline", "columnNames": columns, "rows": rows}


def with_empty_buckets(number):
    rows = inline(["__time"], [[0], [1000 * (number + 1)]])
    return query_of("timeseries", dataSource=rows, intervals=["1970/1971"], granularity="second")


def array_of(size):
    """It reads a column, and so is no constant."""
    return f"string_to_array(repeat('a,', {size} + id * 0), ',')"


def with_combinations(number):
    """The two factors are 8,192 and 4,096 at the limit."""
    values = [array_of(8192), array_of(-(-number // 8192))]
    columns = [
        {"type": "expression", "name": f"v{at}", "expression": text, "outputType": "STRING"}
        for at, text in enumerate(values)
    ]
    return of_ends("groupBy", intervals=["2000/2001"], virtualColumns=columns, dimensions=["v0", "v1"])


@each(
    native(
        "bytes of a body",
        64 * MIB,
        "64 MiB",
        lambda n: json.dumps(of_ends()).encode().ljust(n),
        is_tried_at_value=False,
    ),
    native(
        "levels of JSON",
        200,
        "200 levels",
        lambda n: of_ends(context=json.loads(nested('{"a": @}', n - 1, "1"))),
    ),
    native("outputs", 4096, "at most 4096", lambda n: of_ends(aggregations=counts(n))),
    native("subtotals", 4096, "at most 4096", lambda n: grouped_by(1, subtotalsSpec=[[]] * n)),
    native(
        "inline columns",
        4096,
        "at most 4096",
        lambda n: of_ends(dataSource=inline([f"c{at}" for at in range(n)], [[1] * n])),
    ),
    native(
        "tables",
        256,
        "at most 256",
        lambda n: of_ends(dataSource={"type": "union", "dataSources": ["ends"] * n}),
    ),
    native("columns of a scan", 16_384, "at most 16384", lambda n: of_ends("scan", columns=["id"] * n)),
    native(
        "searchDimensions",
        16_384,
        "at most 16384",
        lambda n: of_ends("search", searchDimensions=["page"] * n, query={"type": "all"}),
    ),
    native("virtualColumns", 16_384, "at most 16384", lambda n: computing(*["1"] * n)),
    native("empty buckets", 1_000_000, "1000000 empty", with_empty_buckets),
    native("combinations", 2**25, "33554432 combinations", with_combinations, is_tried_at_value=False),
    native(
        "dimensions of a grouping aggregator",
        63,
        "1 to 63",
        lambda n: grouped_by(
            n, aggregations=[{"type": "grouping", "name": "g", "groupings": [f"d{at}" for at in range(n)]}]
        ),
    ),
    native(
        "operands",
        1000,
        "1000 post-aggregators",
        lambda n: post_aggregating("arithmetic", fn="+", fields=[ROWS_FIELD] * n),
    ),
    native(
        "fractions",
        10_000,
        "10000",
        lambda n: of_sketch("quantilesDoublesSketchToQuantiles", fractions=[0.5] * n),
    ),
    native(
        "split points",
        10_000,
        "10000",
        lambda n: of_sketch("quantilesDoublesSketchToCDF", splitPoints=list(range(n))),
    ),
    native("bins", 10_000, "10000", lambda n: of_sketch("quantilesDoublesSketchToHistogram", numBins=n)),
    native("lgK", 21, "21", lambda n: aggregating("HLLSketchBuild", lgK=n)),
    native("log of a theta sketch's size", 26, "67108864", lambda n: aggregating("thetaSketch", size=2**n)),
    native("errorBoundsStdDev", 3, "3", lambda n: aggregating("thetaSketch", errorBoundsStdDev=n)),
    native("log of k", 15, "32768", lambda n: aggregating("quantilesDoublesSketch", k=2**n)),
    native(
        "steps of a cascade",
        64,
        "64 functions",
        lambda n: of_ends(
            "groupBy",
            dimensions=[
                {
                    "type": "extraction",
                    "dimension": "page",
                    "extractionFn": {"type": "cascade", "extractionFns": [{"type": "upper"}] * (n - 1)},
                }
            ],
        ),
    ),
    native(
        "a pattern's count",
        1000,
        "repetition size",
        lambda n: of_ends(filter={"type": "regex", "dimension": "page", "pattern": f"a{{{n}}}"}),
    ),
)
def test_a_limit_of_native_queries(capped, case):
    case.check(capped)


@each(
    expression("bytes of text", MIB, "1 MiB", "id".ljust),
    expression("terms", 49_999, "50000 terms", lambda n: f"greatest({repeated('id', n - 1)})"),
    expression("levels of calls", 499, "500 levels", lambda n: nested("abs(@)", n, "id")),
    expression("levels of brackets", 499, "500 levels", lambda n: nested("(@)", n, "id")),
    expression("levels of a chain", 500, "500 levels", lambda n: repeated("id", n, " + ")),
    native(
        "MiB of virtual columns written out",
        63,
        "64 MiB",
        lambda n: computing(
            f"concat(id, '{'a' * (MIB - 100)}')", f"strlen(nvl({repeated('v0', 2)}))", *["v0"] * (n - 2)
        ),
        is_tried_at_value=False,
    ),
    expression("bytes of a value", 4 * MIB, "4 MiB", lambda n: f"strlen(lpad(page, {n}, 'a'))"),
    expression(
        "elements of an array",
        500_000,
        "500000 elements",
        lambda n: f"array_length(string_to_array(concat(repeat('a,', {n - 1}), page), ','))",
    ),
    expression(
        "values of 4 MiB from literals",
        16,
        "64 MiB",
        lambda n: repeated(f"strlen(repeat('a', {4 * MIB}))", n, " + "),
    ),
    expression(
        "thousands of elements gone through",
        8,
        "8388608 elements",
        lambda n: f"array_length(cartesian_map((a, b) -> 1, {array_of(n * 1000)}, {array_of(1000)}))",
        is_tried_at_value=False,
    ),
    expression(
        "bytes of a time pattern", 1000, "1000 bytes", lambda n: f"timestamp_format(__time, '{'-' * n}')"
    ),
    expression("places of a byte format", 3, "3", lambda n: f"human_readable_binary_byte_format(id, {n})"),
    expression(
        "millions of bytes under a pattern of a thousand steps",
        1,
        "2000000000",
        lambda n: f"regexp_like(lpad(page, {n * 1_000_000}, 'a'), '^b{{1000}}')",
    ),
)
def test_a_limit_of_expressions(capped, case):
    case.check(capped)


def with_long_texts(rows, text):
    values = inline(["id"], [[number] for number in range(rows)])
    return computing(text) | {"dataSource": values, "intervals": ["-5000/5000"]}


@each(
    native(
        "values of 4 MiB in a batch",
        64,
        "256 MiB",
        lambda n: with_long_texts(n, f"strlen(rpad('', {4 * MIB}, concat(id, 'a')))"),
        is_tried_at_value=False,
    ),
    native(
        "MiB of distinct values in a segment",
        512,
        "512 MiB",
        lambda n: (
            with_long_texts(n * 16, "rpad(concat(id, ':'), 65536, 'a')")
            | {"queryType": "groupBy", "dimensions": ["v0"]}
        ),
        is_tried_at_value=False,
    ),
    sql(
        "uses of a long literal",
        18,
        "2000000 terms",
        lambda n: f"WITH t AS (SELECT '{'a' * 7_000_000}') " + repeated("SELECT 1 FROM t", n, " UNION ALL "),
        is_tried_at_value=False,
    ),
)
def test_a_limit_that_takes_much_memory_to_reach(roomy, case):
    case.check(roomy)


def grouping(keys, aggregates=1):
    return f"SELECT {repeated('SUM(id + #)', aggregates)} FROM ends GROUP BY {keys}"


@each(
    sql("bytes of text", 8 * MIB, "8388608 bytes", "SELECT 1".ljust),
    sql("levels of a chain", 198, "200 levels", lambda n: f"SELECT {repeated('id', n, ' + ')} FROM ends"),
    sql("terms", 250_000, "250000", lambda n: f"SELECT id FROM ends WHERE id IN ({repeated('#', n - 7)})"),
    sql(
        "queries and tables", 255, "at most 512", lambda n: repeated("SELECT id FROM ends", n, " UNION ALL ")
    ),
    sql("items of a select list", 4096, "at most 4096", lambda n: f"SELECT {repeated('id', n)} FROM ends"),
    sql(
        "items of ORDER BY",
        4096,
        "at most 4096",
        lambda n: f"SELECT id FROM ends ORDER BY {repeated('id', n)}",
    ),
    sql(
        "items of a window",
        4096,
        "at most 4096",
        lambda n: f"SELECT COUNT(*) OVER (PARTITION BY {repeated('id', n)}) FROM ends",
    ),
    sql(
        "items of a row of VALUES",
        4096,
        "at most 4096",
        lambda n: f"SELECT COUNT(*) FROM (VALUES ({repeated('#', n)}))",
    ),
    sql(
        "MiB of a row of the answer",
        128,
        "128 MiB",
        lambda n: f"SELECT {repeated('x', n)} FROM (SELECT LPAD(page, {MIB}) x FROM ends)",
        is_tried_at_value=False,
    ),
    sql("keys", 1000, "limit of 1000", lambda n: grouping(repeated("id + #", n))),
    sql("grouping sets", 4096, "limit of 4096", lambda n: grouping(f"GROUPING SETS ({repeated('()', n)})")),
    sql("keys and aggregates", 4096, "at most 4096", lambda n: grouping("id", n - 1)),
    sql(
        "arguments of GROUPING",
        63,
        "1 to 63",
        lambda n: f"SELECT GROUPING({repeated('id + #', n)}) FROM ends GROUP BY {repeated('id + #', n)}",
    ),
    sql(
        "columns of IN",
        64,
        "at most 64",
        lambda n: f"SELECT ({repeated('id', n)}) IN (SELECT {repeated('id + #', n)} FROM ends) FROM ends",
    ),
    sql(
        "bytes of a computed setting",
        16 * 1024,
        "16384 bytes",
        lambda n: f"SELECT STRING_AGG(page, REPEAT('a', {n})) FROM ends",
    ),
    sql(
        "bytes that a group collects",
        1024,
        "1024 bytes",
        lambda n: f"SELECT ARRAY_AGG(LPAD(page, {n - 3}, 'a')) FROM ends WHERE id = 0",
    ),
)
def test_a_limit_of_sql(capped, case):
    case.check(capped)
