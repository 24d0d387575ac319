"""Queries that need far more memory than the server may use."""

import json
import statistics
from concurrent.futures import ThreadPoolExecutor

import pytest
from client import QUERIES
from events import batch_spec, local_files
from waiting import wait_for

NUMBERS = {"type": "inline", "columnNames": ["x"], "rows": [[number] for number in range(1000)]}
MILLION_PAIRS = {
    "type": "join",
    "left": NUMBERS,
    "right": NUMBERS,
    "rightPrefix": "r.",
    "joinType": "INNER",
    "condition": "1",
}
COMMON = {
    "dataSource": MILLION_PAIRS,
    "intervals": "1000/3000",
    # 7919 is prime, so this gives each number below a million once, in no order.
    "virtualColumns": [
        {"type": "expression", "name": "id", "expression": '(x * 1000 + "r.x") * 7919 % 1000000'}
    ],
}
USERS = {
    "dataSource": "users",
    "timestampSpec": {"column": "time", "format": "millis"},
    "granularitySpec": {"rollup": False},
}


@pytest.fixture
def small_node(start_node):
    return start_node("--memory", "64M").await_ready()


def test_a_million_groups_come_whole_and_in_order(small_node):
    query = COMMON | {
        "queryType": "groupBy",
        "dimensions": ["id"],
        "aggregations": [{"type": "count", "name": "rows"}],
        "context": {"resultAsArray": True},
    }
    assert small_node.query(query) == [[text, 1] for text in sorted(map(str, range(1_000_000)))]
    assert not list(small_node.data_dir.rglob("*.partial"))


def test_a_million_rows_are_sorted(small_node):
    query = COMMON | {
        "queryType": "scan",
        "columns": ["id", "x"],
        "orderBy": [{"columnName": "id", "order": "descending"}],
        "resultFormat": "compactedList",
    }
    ids = [row[0] for batch in small_node.query(query) for row in batch["events"]]
    assert ids == list(reversed(range(1_000_000)))


def test_the_right_side_of_a_join_must_fit(small_node):
    right = {"type": "query", "query": COMMON | {"queryType": "scan"}}
    query = {"queryType": "scan", "intervals": "1000/3000", "dataSource": MILLION_PAIRS | {"right": right}}
    assert "The right side of a join" in small_node.post(QUERIES, query).error(400)


@pytest.mark.measures_memory
def test_a_repeated_long_text_is_written_in_bounded_memory(small_node):
    text = {"type": "expression", "name": "text", "expression": "repeat('x', 400000)"}
    query = {"queryType": "scan", "dataSource": NUMBERS, "intervals": "1000/3000", "virtualColumns": [text]}
    with small_node.connect() as connection:
        connection.request("POST", QUERIES, json.dumps(query | {"columns": ["text"]}))
        response = connection.getresponse()
        rows = 0
        while part := response.read(2**23):
            rows += part.count(b"{")
            assert small_node.heap_bytes() < 128 * 2**20
    # The batch and its signature are objects too.
    assert rows == 1000 + 2


@pytest.mark.measures_memory
def test_what_many_queries_have_freed_is_not_kept_past_the_limit(start_node):
    node = start_node("--memory", "256M").await_ready()
    query = COMMON | {
        "queryType": "groupBy",
        "dimensions": [{"dimension": "id", "outputType": "LONG"}],
        "aggregations": [{"type": "count", "name": "rows"}],
        "limitSpec": {"type": "default", "limit": 1, "columns": ["id"]},
        "context": {"resultAsArray": True, "useResultLevelCache": False},
    }
    samples = []
    with ThreadPoolExecutor(8) as pool:
        for answer in [pool.submit(node.query, query) for _ in range(32)]:
            wait_for(lambda waited=answer: samples.append(node.heap_bytes()) or waited.done())
            assert answer.result() == [[0, 1]]
    assert statistics.median(samples) < 288 * 2**20


@pytest.mark.measures_memory
def test_a_dictionary_too_large_to_cache_is_decoded_once(start_node, tmp_path):
    urls = [f"{number:06}" * 100 for number in range(60_000)]
    (tmp_path / "urls.json").write_text("".join(f'{{"time":0,"url":"{url}"}}\n' for url in urls))
    node = start_node().await_ready()
    node.load(batch_spec(local_files(tmp_path / "urls.json"), schema=USERS))
    node.flags = ["--memory", "64M"]
    node.restart()
    order = [{"columnName": "url", "order": "descending"}]
    query = {
        "queryType": "scan",
        "dataSource": "users",
        "intervals": "1970/1971",
        "orderBy": order,
        "limit": 1,
    }
    assert node.query(query)[0]["events"] == [{"__time": 0, "url": urls[-1]}]
    assert node.peak_bytes() < 300 * 2**20


@pytest.mark.measures_memory
def test_twenty_million_groups_within_one_gigabyte(start_node, tmp_path):
    firsts, lasts = [f"{number:04}" for number in range(5000)], [f"{number:04}" for number in range(4000)]
    lines = "".join(f'{{"time":0,"user":"u{first}LAST"}}\n' for first in firsts)
    with (tmp_path / "users.json").open("w") as file:
        file.writelines(lines.replace("LAST", last) for last in lasts)
    node = start_node("--memory", "1G").await_ready()
    node.load(batch_spec(local_files(tmp_path / "users.json"), schema=USERS))
    (tmp_path / "users.json").unlink()
    # The allocator keeps for a while what the load has freed.
    node.restart()

    query = {
        "queryType": "groupBy",
        "dataSource": "users",
        "intervals": "1970/1971",
        "dimensions": ["user"],
        "aggregations": [{"type": "count", "name": "rows"}],
        "context": {"resultAsArray": True},
    }
    groups = "".join(f',["uFIRST{last}",1]' for last in lasts)
    with node.connect() as connection:
        connection.request("POST", QUERIES, json.dumps(query))
        response = connection.getresponse()
        assert response.status == 200, response.read()
        for first in firsts:
            wanted = groups.replace("FIRST", first)
            assert response.read(len(wanted)).decode() == ("[" + wanted[1:] if first == firsts[0] else wanted)
            assert node.heap_bytes() < 2**30
        assert response.read() == b"]\n"
