"""Files, specs and pushes that are legal but extreme. Each is loaded or refused, and the node stays up."""

import gzip
import json
from collections.abc import Callable
from dataclasses import dataclass, field

import pytest
from capped import MIB, NO_ROOM, each, refusal_of, repeated
from events import FIRST_DAY_MILLIS, batch_spec, data_schema, event, json_lines, local_files
from pushes import post_events, push, push_spec, refusal_in

pytestmark = pytest.mark.measures_memory

CSV = {"type": "csv", "findColumnsFromHeader": True}
DISCOVERING = {"dimensionsSpec": {"useSchemaDiscovery": True}}
BY_SECOND = {"granularitySpec": {"segmentGranularity": "second", "rollup": False}}
TOO_MANY_VALUES = "limit of 1000000 values"


@dataclass
class Case:
    """The outcome is the number of rows that are loaded, or the words of a refusal."""

    name: str
    content: Callable
    outcome: int | str
    schema: dict = field(default_factory=dict)
    input_format: dict = field(default_factory=lambda: {"type": "json"})

    def spec(self, folder):
        content = self.content()
        (folder / "rows").write_bytes(content if isinstance(content, bytes) else content.encode())
        schema = data_schema() | {"dataSource": self.name} | self.schema
        spec = batch_spec(local_files(folder / "rows"), schema=schema)
        spec["spec"]["ioConfig"]["inputFormat"] = self.input_format
        return spec


def bomb(start, filling):
    """Four GiB, as a few MiB."""
    return gzip.compress(start) + gzip.compress(filling * (MIB // len(filling))) * 4096


def wide_table(cell):
    return lambda: f"time,{repeated('c#', 100_000, ',')}\n" + f"Jan 2024,{repeated(cell, 100_000, ',')}\n" * 3


def new_key_in_each_row():
    return json_lines({"time": FIRST_DAY_MILLIS, f"k{at}": at} for at in range(20_000))


def in_each_second():
    return json_lines({"time": FIRST_DAY_MILLIS + 1000 * at, "id": at} for at in range(100_000))


def long_list():
    return '{"time": "2024-01-01", "page": [' + "1," * 15_000_000 + "1]}\n"


def a_thousand_years_apart():
    return json_lines([event(0) | {"time": "2000-01-01"}, event(1) | {"time": "2999-12-31"}])


def padding(columns, size):
    transforms = [
        {"type": "expression", "name": f"t{at}", "expression": f"lpad(id, {size}, 'a')"}
        for at in range(columns)
    ]
    return {
        "transformSpec": {"transforms": transforms},
        "dimensionsSpec": {"dimensions": [each["name"] for each in transforms]},
    }


def flattening(path):
    return {"type": "json", "flattenSpec": {"fields": [{"type": "path", "name": "page", "expr": path}]}}


MONTHS = {"timestampSpec": {"column": "time", "format": "MMM yyyy"}}
LOADED = [
    Case("seconds over the ages", a_thousand_years_apart, 2, BY_SECOND),
    Case(
        "few of 100000 columns", wide_table("x"), 3, MONTHS | {"dimensionsSpec": {"dimensions": ["c5"]}}, CSV
    ),
    Case("few of ever new keys", new_key_in_each_row, 20_000),
]
REFUSED = [
    Case("100000 columns", wide_table("#"), "4096 different fields", MONTHS | DISCOVERING, CSV),
    Case("ever new keys", new_key_in_each_row, "4096 different fields", DISCOVERING),
    Case("header of commas", lambda: "time" + "," * 60_000_000 + "\n2024-01-01\n", TOO_MANY_VALUES, {}, CSV),
    Case(
        "list in a cell",
        lambda: "time,page\n2024-01-01," + "|" * 60_000_000,
        TOO_MANY_VALUES,
        {},
        CSV | {"listDelimiter": "|"},
    ),
    Case("list in an event", long_list, TOO_MANY_VALUES),
    Case(
        "path that multiplies",
        lambda: f'{{"time": "2024-01-01", "a": [[[{"1," * 900_000}1]]]}}',
        TOO_MANY_VALUES,
        {},
        flattening(f"$.a[{repeated('0', 200, ',')}][{repeated('0', 200, ',')}][*]"),
    ),
    Case("bomb of one line", lambda: bomb(b'{"page": "', b"a"), "64 MiB"),
    Case("bomb of one cell", lambda: bomb(b'time,page\n1,"', b"a\n"), "64 MiB", {}, CSV),
    Case("long transforms", lambda: json_lines(map(event, range(4000))), "64 MiB", padding(50, 4 * MIB)),
]


@each(*LOADED)
def test_it_is_loaded(capped, tmp_path, case):
    assert capped.try_task(case.spec(tmp_path)) is None
    assert capped.sql_rows(f'SELECT COUNT(*) FROM "{case.name}"') == [[case.outcome]]


@each(*REFUSED)
def test_it_is_refused_and_can_be_sampled(capped, tmp_path, case):
    spec = case.spec(tmp_path)
    assert case.outcome in capped.try_task(spec)
    sampled = refusal_of(capped.post("/druid/indexer/v1/sampler", spec))
    assert sampled is None or case.outcome in sampled or NO_ROOM in sampled
    capped.check_unharmed()


def test_too_many_time_chunks_are_refused(capped, tmp_path):
    assert "8000 time chunks" in capped.try_task(Case("chunks", in_each_second, 0, BY_SECOND).spec(tmp_path))
    ages = {"granularitySpec": {"segmentGranularity": "second", "intervals": ["2000/3000"]}}
    assert "8000 time chunks" in capped.try_task(Case("ages", a_thousand_years_apart, 0, ages).spec(tmp_path))
    times = "SELECT MILLIS_TO_TIMESTAMP(1000 * (a.id + 5000 * b.id)) AS __time FROM events a, ends b"
    insert = f"INSERT INTO chunks {times} PARTITIONED BY 'PT1S'"
    task = capped.post("/druid/v2/sql/task", {"query": insert})
    assert "8000 time chunks" in capped.await_task(json.loads(task.body)["taskId"])["errorMsg"]


def test_extreme_pushes(capped):
    capped.supervise(push_spec("pushed", schema=data_schema() | BY_SECOND))
    packed = post_events(capped, bomb(b"[", b" "), "pushed", headers={"Content-Encoding": "gzip"})
    assert "32 MiB" in refusal_in(packed, 413)
    assert TOO_MANY_VALUES in refusal_in(post_events(capped, long_list().encode(), "pushed"), 413)
    assert push(capped, in_each_second().encode(), "pushed") == (100_000, 100_000)
    assert capped.sql_rows("SELECT COUNT(*) FROM pushed") == [[100_000]]
    capped.check_unharmed()
