"""Runs the queries in tests/answers over each way of holding their events."""

import json

import pytest
from client import QUERIES
from events import TOPIC, batch_spec, stream_spec
from processes import PROJECT, MockKafka
from waiting import wait_until_equal

ANSWERS = PROJECT / "tests" / "answers"
DATA = ANSWERS / "data"
CASES = [
    pytest.param(case, id=f"{file.stem}: {case['name']}")
    for file in sorted(ANSWERS.glob("*.json"))
    for case in json.loads(file.read_text())
]


def datasources(segment_granularity):
    """Each one's schema, and its events in two parts."""
    for name, schema in json.loads((DATA / "schemas.json").read_text()).items():
        schema |= {"dataSource": name, "timestampSpec": {"column": "time", "format": "iso"}}
        schema["granularitySpec"]["segmentGranularity"] = segment_granularity
        events = [json.loads(line) for line in (DATA / f"{name}.jsonl").read_text().splitlines()]
        middle = (len(events) + 1) * 3 // 4 - 1
        yield schema, [events[:middle], events[middle:]]


def with_lookups(node):
    lookups = {
        name: {"version": "1", "lookupExtractorFactory": {"type": "map", "map": entries}}
        for name, entries in json.loads((DATA / "lookups.json").read_text()).items()
    }
    assert node.post("/druid/coordinator/v1/lookups/config", {"__default": lookups}).status == 202
    return node


@pytest.fixture(scope="module")
def one_segment(start):
    node = with_lookups(start())
    for schema, (earlier, later) in datasources("year"):
        node.load(batch_spec(earlier + later, schema=schema))
    return node


@pytest.fixture(scope="module")
def many_segments(two_historicals):
    node = with_lookups(two_historicals)
    for schema, parts in datasources("day"):
        for events in parts:
            node.load(batch_spec(events, append=True, schema=schema, maxRowsPerSegment=2))
    assert all(int(count) > 1 for count in node.role_figures("historical", "segments"))
    return node


@pytest.fixture(scope="module")
def live(start, keep):
    node = with_lookups(start())
    for schema, parts in datasources("year"):
        kafka = keep(MockKafka(TOPIC, 1))
        supervisor = node.supervise(stream_spec(kafka, schema=schema))
        for events in parts:
            kafka.produce(events)
            await_offset(node, supervisor, kafka.produced)
    assert node.role_figures("historical", "segments") == ["0"]
    return node


def await_offset(node, supervisor, offset):
    wait_until_equal(lambda: node.stream_status(supervisor).get("currentOffsets"), {"0": offset})


def rows_in(answer, timed):
    rows = []
    for result in answer:
        held = next(result[key] for key in ("result", "event", "events") if key in result)
        for row in held if isinstance(held, list) else [held]:
            values = row if isinstance(row, list) else list(row.values())
            rows.append([result["timestamp"], *values] if timed else values)
    return rows


def only_fields_of(wanted, found):
    if isinstance(wanted, dict) and isinstance(found, dict):
        return {key: only_fields_of(value, found[key]) for key, value in wanted.items() if key in found}
    if isinstance(wanted, list) and isinstance(found, list) and len(wanted) == len(found):
        return [only_fields_of(*pair) for pair in zip(wanted, found, strict=True)]
    return found


def comparable(value):
    """Tells 1 from 1.0, which Python does not."""
    return json.loads(json.dumps(value), parse_float=lambda text: f"double {float(text):.9g}")


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("layout", ["one_segment", "many_segments", "live", "spilled"])
def test_answer(layout, case, request):
    node = request.getfixturevalue("many_segments" if layout == "spilled" else layout)
    query = {"dataSource": "sales", "intervals": "2024/2025"} | case["query"]
    query["context"] = query.get("context", {}) | {"useCache": False}
    if layout == "spilled":
        query["context"]["spillAfterBytes"] = 0
    reply = node.post(QUERIES, query)
    if "error" in case:
        assert case["error"] in reply.error(400)
    elif "rows" in case:
        assert comparable(rows_in(reply.json(), "granularity" in query)) == comparable(case["rows"])
    elif "fields" in case:
        assert comparable(only_fields_of(case["fields"], reply.json())) == comparable(case["fields"])
    else:
        assert comparable(reply.json()) == comparable(case["answer"])
