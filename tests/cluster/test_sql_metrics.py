"""SQL's aggregates over the metrics that rollup stores."""

from events import batch_spec, data_schema, events

METRICS = [
    {"type": kind, "name": name, "fieldName": field}
    for kind, name, field in [
        ("exactDistinct", "exact", "id"),
        ("hyperUnique", "uniques", "id"),
        ("HLLSketchBuild", "hll", "id"),
        ("thetaSketch", "theta", "id"),
        ("quantilesDoublesSketch", "quantiles", "id"),
        ("longFirst", "first_id", "id"),
        ("floatLast", "last_id", "id"),
        ("stringLast", "last_page", "page"),
    ]
]
ANSWERS = {
    "COUNT(*)": 6,
    'COUNT(DISTINCT "exact")': 60,
    'COUNT(DISTINCT "exact") FILTER (WHERE "partition" = 0)': 20,
    'APPROX_COUNT_DISTINCT("exact")': 60,
    'APPROX_COUNT_DISTINCT_DS_THETA("exact")': 60,
    "COUNT(DISTINCT uniques)": 60,
    "APPROX_COUNT_DISTINCT_BUILTIN(uniques)": 60,
    "APPROX_COUNT_DISTINCT_DS_HLL(hll)": 60,
    "HLL_SKETCH_ESTIMATE(DS_HLL(hll), TRUE)": 60,
    "APPROX_COUNT_DISTINCT_DS_THETA(theta)": 60,
    "MAX(THETA_SKETCH_ESTIMATE(theta))": 10,
    "APPROX_QUANTILE_DS(quantiles, 0.5)": 29,
    "EARLIEST(first_id)": 0,
    "LATEST(first_id)": 5,
    "LATEST(last_id) / 2": 29.5,
    "LATEST(last_page, 4)": "page",
    "EARLIEST_BY(last_page, __time)": "page-5",
}


def test_aggregates_merge_stored_metrics(node):
    schema = data_schema([{"type": "long", "name": "partition"}]) | {
        "metricsSpec": METRICS,
        "granularitySpec": {"segmentGranularity": "day", "queryGranularity": "day", "rollup": True},
    }
    node.load(batch_spec(events(0, 60), schema=schema))
    (row,) = node.sql_rows(f"SELECT {', '.join(ANSWERS)} FROM events")
    assert dict(zip(ANSWERS, row, strict=True)) == ANSWERS
    assert "cannot take (COMPLEX<thetaSketch>)" in node.post_sql("SELECT SUM(theta) FROM events").error(400)
    assert "cannot be counted" in node.post_sql("SELECT COUNT(DISTINCT quantiles) FROM events").error(400)
