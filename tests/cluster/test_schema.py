"""Transforms on files and streams, and reindexing, in a real process."""

import pytest
from client import SUPERVISORS
from events import await_ids, batch_spec, data_schema, events, json_lines, local_files, stream_spec
from lookups import put_lookup


@pytest.fixture(scope="module")
def node(start):
    return start()


def transforms(**expressions):
    return [{"type": "expression", "name": name, "expression": text} for name, text in expressions.items()]


def test_a_file_is_transformed_with_a_lookup_and_filtered(node, tmp_path):
    put_lookup(node, "countries", {"fr": "France", "jp": "Japan"})
    path = tmp_path / "access.json"
    path.write_text(
        json_lines(
            [
                {"at": "31/Jan/2024:12:00:05 +0800", "code": "FR", "bits": 80},
                {"at": "31/Jan/2024:12:00:06 +0000", "code": "JP", "bits": 16},
                {"at": "31/Jan/2024:12:00:07 +0000", "code": "??", "bits": 8},
                {"at": "31.01.2024 12:00", "code": "FR", "bits": 8},
            ]
        )
    )
    schema = {
        "dataSource": "access",
        "timestampSpec": {"column": "at", "format": "dd/MMM/yyyy:HH:mm:ss Z"},
        "transformSpec": {
            "transforms": transforms(country="lookup(lower(code), 'countries')", size="bits / 8"),
            "filter": {"type": "not", "field": {"type": "null", "column": "country"}},
        },
        "dimensionsSpec": {"dimensions": ["country", {"type": "long", "name": "size"}]},
    }
    report = node.task_report(node.load(batch_spec(local_files(path), schema=schema)))

    assert node.sql_rows("SELECT * FROM access") == [
        ["2024-01-31T04:00:05.000Z", "France", 10],
        ["2024-01-31T12:00:06.000Z", "Japan", 2],
    ]
    counts = report["rowStats"]["buildSegments"]
    assert (counts["processed"], counts["thrownAway"], counts["unparseable"]) == (2, 1, 1)
    assert "[dd.MM.yyyy HH:mm]" in str(report["unparseableEvents"])


def test_a_stream_is_transformed_and_filtered_and_finds_types(node, kafka):
    schema = data_schema() | {"dimensionsSpec": {"useSchemaDiscovery": True}}
    looking = {"transforms": transforms(page="lookup(page, 'countries')")}
    refusal = node.post(SUPERVISORS, stream_spec(kafka, schema=schema | {"transformSpec": looking}))
    assert "which a stream cannot use" in refusal.error(400)

    schema["transformSpec"] = {
        "transforms": transforms(id="id * 10", page="upper(page)"),
        "filter": {"type": "expression", "expression": "id % 20 == 0"},
    }
    node.supervise(stream_spec(kafka, schema=schema))
    kafka.produce(events(0, 100))
    await_ids(node, range(0, 1000, 20))
    assert node.sql_rows("SELECT page FROM events WHERE id = 80") == [["PAGE-1"]]
    node.post(f"{SUPERVISORS}/events/terminate").json()


def test_a_datasource_is_reindexed_over_itself_to_a_coarser_granularity(node):
    def schema(time, granularity, segments, metrics):
        return {
            "dataSource": "visits",
            "timestampSpec": {"column": time},
            "dimensionsSpec": {"dimensions": ["tags"]},
            "metricsSpec": [
                {"type": kind, "name": name, "fieldName": field} for kind, name, field in metrics
            ],
            "granularitySpec": {"queryGranularity": granularity, "segmentGranularity": segments},
        }

    def answers():
        return node.sql_rows(
            "SELECT tags, SUM(ids), APPROX_COUNT_DISTINCT_DS_THETA(pages), LATEST(last_id) FROM visits"
            " GROUP BY 1"
        )

    rows = [row | {"tags": ["all", f"part-{row['partition']}"]} for row in events(0, 300)]
    metrics = [("longSum", "ids", "id"), ("thetaSketch", "pages", "page"), ("longLast", "last_id", "id")]
    node.load(batch_spec(rows, schema=schema("time", "none", "day", metrics)))
    before = answers()
    assert before[0] == ["all", sum(range(300)), 7, 299]

    source = {"type": "druid", "dataSource": "visits", "interval": "2024-01-01/2024-02-01"}
    copied = node.await_task(
        node.submit(batch_spec(source, schema=schema("__time", "month", "month", metrics)))
    )
    assert "with the fieldName [ids]" in copied["errorMsg"]
    assert node.sql_rows("SELECT COUNT(*) FROM visits") == [[300]]

    merging = [(kind, name, name) for kind, name, _ in metrics]
    node.load(batch_spec(source, schema=schema("__time", "month", "month", merging)))
    assert answers() == before
    assert node.sql_rows("SELECT __time, COUNT(*) FROM visits GROUP BY 1") == [
        ["2024-01-01T00:00:00.000Z", 3]
    ]
