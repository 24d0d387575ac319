"""The two workloads: a table's columns, its queries, and the files of rows that DuckDB generates for it."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

Query = dict[str, Any]

HERE = Path(__file__).parent
TEXTS = ["event_type", "country", "device", "browser", "campaign", "site", "page", "user_id", "referrer"]
LONGS = ["status", "latency_ms", "bytes"]
DOUBLES = ["revenue"]
HENGE_TYPES = {"VARCHAR": "string", "INTEGER": "long", "BIGINT": "long", "DOUBLE": "double"}


@dataclass(frozen=True)
class Workload:
    name: str
    table: str
    # Their SQL types, in the order of the files. The first is the time, which every engine calls __time.
    columns: dict[str, str]
    queries_file: str
    segment_granularity: str
    comes_in_time_order: bool

    @property
    def time_column(self) -> str:
        return next(iter(self.columns))

    def queries(self, *names: str) -> list[Query]:
        """Those that are named, or else all."""
        queries = json.loads((HERE / self.queries_file).read_text())
        return [query for query in queries if not names or query["name"] in names]

    def data_schema(self) -> dict[str, Any]:
        _, *dimensions = self.columns.items()
        return {
            "dataSource": self.table,
            "timestampSpec": {"column": self.time_column, "format": "iso"},
            "dimensionsSpec": {
                "dimensions": [{"type": HENGE_TYPES[kind], "name": name} for name, kind in dimensions]
            },
            "granularitySpec": {"segmentGranularity": self.segment_granularity, "rollup": False},
        }

    def generate(self, path: Path, rows: int, part: range, order: str = "") -> Path:
        """Writes that part of so many rows in the format of the path's suffix, unless the file is there."""
        if path.exists():
            return path
        print(f"Generating {path}", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        script = (HERE / "draws.sql").read_text() + (HERE / f"{self.name}.sql").read_text()
        for name, number in {"$rows": rows, "$first": part.start, "$last": part.stop}.items():
            script = script.replace(name, str(number))
        partial = path.with_name(f"{path.name}.partial")
        with duckdb.connect(config={"temp_directory": str(path.parent / "sorting")}) as database:
            database.execute("SET enable_progress_bar = false")
            database.execute(script)
            database.execute(f"COPY (FROM generated {order}) TO ? (FORMAT {path.suffix[1:]})", [str(partial)])
        return partial.rename(path)

    def file(self, folder: Path, rows: int, suffix: str) -> Path:
        return self.generate(folder / f"{self.name}-{rows}.{suffix}", rows, range(rows))


EVENTS = Workload(
    name="events",
    table="events",
    columns={"timestamp": "TIMESTAMP"}
    | dict.fromkeys(TEXTS, "VARCHAR")
    | dict.fromkeys(LONGS, "BIGINT")
    | dict.fromkeys(DOUBLES, "DOUBLE"),
    queries_file="queries.json",
    segment_granularity="day",
    comes_in_time_order=True,
)

SSB = Workload(
    name="ssb",
    table="lineorder",
    columns={"lo_orderdate": "DATE"}
    | dict.fromkeys(("lo_orderkey", "lo_custkey", "lo_partkey", "lo_suppkey"), "INTEGER")
    | dict.fromkeys(("lo_orderpriority", "lo_shipmode"), "VARCHAR")
    | dict.fromkeys(("lo_quantity", "lo_extendedprice", "lo_discount"), "INTEGER")
    | dict.fromkeys(("lo_revenue", "lo_supplycost", "lo_tax"), "INTEGER")
    | dict.fromkeys(("c_city", "c_nation", "c_region", "s_city", "s_nation", "s_region"), "VARCHAR")
    | dict.fromkeys(("p_mfgr", "p_category", "p_brand"), "VARCHAR"),
    queries_file="ssb_queries.json",
    segment_granularity="year",
    comes_in_time_order=False,
)


def events_file(folder: Path, rows: int, *, shuffled: bool = False) -> Path:
    if not shuffled:
        return EVENTS.file(folder, rows, "json")
    order = 'ORDER BY hash("timestamp", user_id)'
    return EVENTS.generate(folder / f"events-{rows}-shuffled.json", rows, range(rows), order)
