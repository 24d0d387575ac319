"""Metrics that are rolled up, persisted and merged, then read from several processes at once."""

import bisect
import random

import pytest
from events import DAY_MILLIS, FIRST_DAY_MILLIS, batch_spec, query_of, stream_spec
from waiting import wait_until_equal

PAGES = ["cart", "help", "home"]


def reading(kind, name, field=None, **options):
    return {"type": kind, "name": name, "fieldName": field or name} | options


def on_page(page, aggregator):
    return {
        "type": "filtered",
        "filter": {"type": "selector", "dimension": "page", "value": page},
        "aggregator": aggregator,
    }


def field(name):
    return {"type": "fieldAccess", "fieldName": name}


SCHEMA = {
    "dataSource": "events",
    "timestampSpec": {"column": "time"},
    "dimensionsSpec": {"dimensions": ["page"]},
    "granularitySpec": {"segmentGranularity": "day", "queryGranularity": "hour"},
    "metricsSpec": [
        {"type": "count", "name": "events"},
        {"type": "longSum", "name": "seconds", "expression": "millis / 1000"},
        reading("exactDistinct", "users", "user"),
        reading("exactDistinct", "devices", "device"),
        on_page("cart", reading("exactDistinct", "buyers", "user")),
        reading("stringFirst", "first", "user"),
        reading("longLast", "last", "millis"),
        reading("doubleMean", "mean", "millis"),
        reading("hyperUnique", "unique", "user"),
        reading("HLLSketchBuild", "hll", "user"),
        reading("thetaSketch", "theta", "user", size=1024),
        reading("quantilesDoublesSketch", "latency", "millis"),
    ],
}
EXACT = [
    reading("longSum", "events"),
    reading("longSum", "seconds"),
    reading("exactDistinct", "users"),
    reading("exactDistinct", "devices"),
    reading("exactDistinct", "buyers"),
    reading("stringFirst", "first"),
    reading("longLast", "last"),
    reading("doubleMean", "mean"),
]


def make_visits(count):
    """No two have the same time. Devices are dense or far apart, and come as numbers or as text."""
    dice = random.Random(7)
    return [
        {
            "time": FIRST_DAY_MILLIS + time,
            "page": dice.choice(PAGES),
            "user": f"user-{dice.randrange(count // 2)}",
            "device": dice.choice([int, str])(dice.randrange(-500, 3000) << dice.choice([0, 40])),
            "millis": dice.randrange(100_000),
        }
        for time in dice.sample(range(2 * DAY_MILLIS), count)
    ]


def distinct(visits, name, page=None):
    return {str(visit[name]) for visit in visits if page in (None, visit["page"])}


def exact_result(visits):
    in_order = sorted(visits, key=lambda visit: visit["time"])
    return {
        "events": len(visits),
        "seconds": sum(visit["millis"] // 1000 for visit in visits),
        "users": len(distinct(visits, "user")),
        "devices": len(distinct(visits, "device")),
        "buyers": len(distinct(visits, "user", "cart")),
        "first": in_order[0]["user"],
        "last": in_order[-1]["millis"],
        "mean": sum(visit["millis"] for visit in visits) / len(visits),
    }


def total_of(node, aggregations, post_aggregations=()):
    query = query_of(
        "timeseries", granularity="all", aggregations=aggregations, postAggregations=post_aggregations
    )
    return node.query(query)[0]["result"]


def check_exact_metrics(node, visits):
    assert total_of(node, EXACT) == exact_result(visits)
    groups = node.query(query_of("groupBy", granularity="all", dimensions=["page"], aggregations=EXACT))
    assert [group["event"] for group in groups] == [
        {"page": page} | exact_result([visit for visit in visits if visit["page"] == page]) for page in PAGES
    ]


def check_distinct_sketches(node, visits):
    """Each is within three of its stated standard errors."""
    both = {"type": "thetaSketchSetOp", "func": "INTERSECT", "fields": [field("cart"), field("home")]}
    result = total_of(
        node,
        [
            reading("hyperUnique", "unique"),
            reading("HLLSketchMerge", "hll"),
            reading("thetaSketch", "theta", size=1024),
            *(on_page(page, reading("thetaSketch", page, "theta", size=1024)) for page in ("cart", "home")),
        ],
        [{"type": "thetaSketchEstimate", "name": "both", "field": both}],
    )
    users = len(distinct(visits, "user"))
    assert result["unique"] == pytest.approx(users, rel=3 * 0.023)
    assert result["hll"] == pytest.approx(users, rel=3 * 0.016)
    assert result["theta"] == pytest.approx(users, rel=3 / 32)
    cart, home = distinct(visits, "user", "cart"), distinct(visits, "user", "home")
    widening = (len(cart | home) / len(cart & home)) ** 0.5
    assert result["both"] == pytest.approx(len(cart & home), rel=3 / 32 * widening)


def check_quantiles(node, visits):
    fractions = [0.01, 0.5, 0.99]
    summary = {"type": "quantilesDoublesSketchToQuantiles", "name": "at", "fractions": fractions}
    result = total_of(
        node, [reading("quantilesDoublesSketch", "latency")], [summary | {"field": field("latency")}]
    )
    ordered = sorted(visit["millis"] for visit in visits)
    assert result["latency"] == len(ordered)
    ranks = [bisect.bisect(ordered, value) / len(ordered) for value in result["at"]]
    assert ranks == pytest.approx(fractions, abs=0.017)


def check_metrics(node, visits):
    assert total_of(node, [{"type": "count", "name": "rows"}])["rows"] < len(visits) / 10
    check_exact_metrics(node, visits)
    check_distinct_sketches(node, visits)
    check_quantiles(node, visits)


def test_metrics_merge_across_loads_live_rows_and_processes(start_pair, kafka):
    leader, joiner = start_pair("coordinator,overlord,worker", "broker,historical")
    visits = make_visits(12_000)
    for part in (visits[:5000], visits[5000:10_000]):
        leader.load(batch_spec(part, append=True, schema=SCHEMA, maxRowsInMemory=10, maxRowsPerSegment=30))
    check_metrics(joiner, visits[:10_000])

    supervisor = leader.supervise(stream_spec(kafka, schema=SCHEMA, maxRowsInMemory=200))
    for end in range(10_500, 12_001, 500):
        kafka.produce(visits[end - 500 : end])
        wait_until_equal(lambda: total_of(joiner, EXACT[:1])["events"], end)
    check_metrics(joiner, visits)

    assert leader.post(f"/druid/indexer/v1/supervisor/{supervisor}/terminate").status == 200
    wait_until_equal(lambda: leader.role_figures("worker", "streams"), ["0"])
    check_metrics(joiner, visits)


def test_metrics_outlast_a_restart(node):
    visits = make_visits(6000)
    node.load(batch_spec(visits, schema=SCHEMA))
    node.restart()
    check_metrics(node, visits)
