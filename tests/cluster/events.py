"""The events that most tests ingest, the specs that ingest them, and the queries that find them again."""

import json

from client import QUERIES
from waiting import wait_for, wait_until_equal

TOPIC = "events"
PARTITIONS = 3
DAYS = 2
DAY_MILLIS = 86_400_000
FIRST_DAY_MILLIS = 1_704_067_200_000  # 2024-01-01


def event(number):
    """The partition and offset are where a topic has it, if all events are produced in order from 0."""
    return {
        "time": FIRST_DAY_MILLIS + number % DAYS * DAY_MILLIS + number,
        "id": number,
        "partition": number % PARTITIONS,
        "offset": number // PARTITIONS,
        "page": f"page-{number % 7}",
    }


def events(start, stop):
    return [event(number) for number in range(start, stop)]


def offsets_after(messages):
    return {str(partition): len(range(partition, messages, PARTITIONS)) for partition in range(PARTITIONS)}


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def data_schema(dimensions=None):
    numbers = [{"type": "long", "name": name} for name in ("id", "partition", "offset")]
    return {
        "dataSource": "events",
        "timestampSpec": {"column": "time", "format": "auto"},
        "dimensionsSpec": {"dimensions": dimensions or [*numbers, "page"]},
        "granularitySpec": {"segmentGranularity": "day", "rollup": False},
    }


def batch_spec(source, *, append=False, schema=None, **tuning):
    """`source` is an inputSource, or a list of rows to send inline."""
    inline = isinstance(source, list)
    return {
        "type": "index_parallel",
        "spec": {
            "dataSchema": schema or data_schema(),
            "ioConfig": {
                "inputSource": {"type": "inline", "data": json_lines(source)} if inline else source,
                "inputFormat": {"type": "json"},
                "appendToExisting": append,
            },
            "tuningConfig": tuning,
        },
    }


def local_files(*paths):
    return {"type": "local", "files": [str(path) for path in paths]}


def stream_spec(broker, *, earliest=True, schema=None, **tuning):
    return {
        "type": "kafka",
        "spec": {
            "dataSchema": schema or data_schema(),
            "ioConfig": {
                "topic": TOPIC,
                "consumerProperties": {"bootstrap.servers": broker.address},
                "inputFormat": {"type": "json"},
                "useEarliestOffset": earliest,
            },
            "tuningConfig": tuning,
        },
    }


def query_of(query_type, **fields):
    return {"queryType": query_type, "dataSource": "events", "intervals": ["2000/3000"]} | fields


COUNT = {"type": "count", "name": "rows"}
COUNT_ALL = query_of("timeseries", granularity="all", aggregations=[COUNT])
SCAN_IDS = query_of("scan", columns=["id"], resultFormat="compactedList")


def total(node, if_unavailable=None):
    reply = node.post(QUERIES, COUNT_ALL)
    if reply.status == 503 and if_unavailable is not None:
        return if_unavailable
    return sum(bucket["result"]["rows"] for bucket in reply.json())


def ids_in(answer):
    """In order, and as often as each is stored."""
    return sorted(number for batch in answer for (number,) in batch["events"])


def stored_ids(node):
    return ids_in(node.query(SCAN_IDS))


def await_ids(node, wanted):
    """Waits for as many rows as are wanted, which must then be exactly those."""
    wait_for(lambda: total(node), lambda rows: rows >= len(wanted))
    assert stored_ids(node) == list(wanted)


def await_recovery(node, wanted):
    """For a cluster that has lost a node. Until it settles, live rows may go and queries be refused."""

    def ids():
        reply = node.post(QUERIES, SCAN_IDS)
        return reply.body if reply.status == 503 else ids_in(reply.json())

    wait_until_equal(ids, list(wanted))
