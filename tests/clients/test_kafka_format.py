"""The kafka input format, on messages that Kafka's own broker has kept."""

import json

from events import FIRST_DAY_MILLIS, stream_spec
from waiting import wait_until_equal

SCHEMA = {
    "dataSource": "wrapped",
    "timestampSpec": {"column": "kafka.timestamp", "format": "millis"},
    "dimensionsSpec": {"useSchemaDiscovery": True},
    "granularitySpec": {"rollup": False},
}
FORMAT = {
    "type": "kafka",
    "valueFormat": {"type": "json"},
    "keyFormat": {"type": "tsv", "findColumnsFromHeader": False, "columns": ["x"]},
    "headerFormat": {"type": "string"},
}
COLUMNS = ["__time", "id", "kafka.key", "kafka.header.env", "kafka.topic", "kafka.partition", "kafka.offset"]


def test_rows_and_samples_have_each_message_s_key_headers_time_and_place(start_with, broker):
    topic, time = "wrapped", FIRST_DAY_MILLIS
    broker.create_topic(topic, 2)
    headers = [("env", b"old"), ("env", "tést".encode()), ("bare", None)]
    broker.produce(
        topic, [{"id": 1}, None, b"", b'{"id": 2} {"id": 3}'], 1, key="k", headers=headers, timestamp=time
    )
    broker.produce(topic, [{"id": 4, "kafka.topic": "own"}], 0, timestamp=time + 1)
    rows = [
        [time, 1, "k", "tést", topic, 1, 0],
        [time, 2, "k", "tést", topic, 1, 3],
        [time, 3, "k", "tést", topic, 1, 3],
        [time + 1, 4, None, None, "own", 0, 0],
    ]
    spec = stream_spec(broker, schema=SCHEMA)
    spec["spec"]["ioConfig"] |= {"topic": topic, "inputFormat": FORMAT}
    node = start_with()

    sample = sorted(
        node.post("/druid/indexer/v1/sampler", spec).json()["data"], key=lambda row: row["parsed"]["id"]
    )
    assert [[row["parsed"].get(name) for name in COLUMNS] for row in sample] == rows
    assert sample[0]["input"]["kafka.timestamp"] == time

    node.supervise(spec)
    others = ", ".join(f'"{name}"' for name in COLUMNS[1:])
    query = f"SELECT TIMESTAMP_TO_MILLIS(__time), {others} FROM wrapped ORDER BY id"
    wait_until_equal(lambda: json.loads(node.post_sql(query, resultFormat="array").body), rows)
