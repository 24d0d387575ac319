"""DuckDB and ClickHouse, in the caller's process. Each object is a connection to a folder's database."""

import json
from pathlib import Path
from typing import Any

import duckdb
from answers import Row, with_times
from workloads import EVENTS, Query, Workload

CLICKHOUSE_TYPES = {
    "TIMESTAMP": "DateTime64(3, 'UTC')",
    "DATE": "Date",
    "VARCHAR": "LowCardinality(String)",
    "INTEGER": "Int32",
    "BIGINT": "Int64",
    "DOUBLE": "Float64",
}
CLICKHOUSE_TEXTS = {"page": "String", "user_id": "String", "referrer": "LowCardinality(Nullable(String))"}
CLICKHOUSE_SETTINGS = (
    "use_query_cache = 0, use_query_condition_cache = 0, session_timezone = 'UTC', "
    "date_time_input_format = 'best_effort', output_format_json_quote_64bit_integers = 0"
)


class DuckDB:
    name = "DuckDB"

    def __init__(self, folder: Path, memory_mib: int | None = None) -> None:
        self.file = folder / "bench.duckdb"
        self.database = duckdb.connect(self.file)
        self.database.execute("SET enable_progress_bar = false")
        if memory_mib:
            self.database.execute(f"SET memory_limit = '{memory_mib}MiB'")

    def close(self) -> None:
        self.database.close()

    def load(self, file: Path, workload: Workload = EVENTS) -> None:
        """The others sort by time too, which lets a query skip rows."""
        reader = {
            ".json": f"read_json('{file}', format = 'newline_delimited', columns = {workload.columns})",
            ".csv": f"read_csv('{file}', header = true, columns = {workload.columns})",
        }[file.suffix]
        order = "" if workload.comes_in_time_order else "ORDER BY __time"
        self.database.execute(
            f'CREATE TABLE {workload.table} AS SELECT * RENAME ("{workload.time_column}" AS __time) '
            f"FROM {reader} {order}"
        )
        self.database.execute("CHECKPOINT")

    def settle(self, workload: Workload) -> None:
        """A load leaves no work behind."""

    def stored_bytes(self) -> int:
        return self.file.stat().st_size

    def fetch(self, query: Query) -> list[tuple[Any, ...]]:
        return list(self.database.execute(query["sql"]).fetchall())

    def rows(self, query: Query, fetched: list[tuple[Any, ...]]) -> list[Row]:
        names = [column[0] for column in self.database.description]
        return [dict(zip(names, row, strict=True)) for row in fetched]

    def ask(self, query: Query) -> list[Row]:
        return self.rows(query, self.fetch(query))


class ClickHouse:
    name = "ClickHouse"

    def __init__(self, folder: Path) -> None:
        # It starts threads and takes memory, so only a process that uses it imports it.
        import chdb

        self.connection = chdb.connect(str(folder))
        self.run(f"SET {CLICKHOUSE_SETTINGS}")

    def close(self) -> None:
        self.connection.close()

    def run(self, sql: str) -> bytes:
        return bytes(self.connection.query(sql, "JSONEachRow").bytes())

    def load(self, file: Path, workload: Workload = EVENTS) -> None:
        columns = ", ".join(
            f"{name} {CLICKHOUSE_TEXTS.get(name, CLICKHOUSE_TYPES[kind])}"
            for name, kind in workload.columns.items()
        )
        stored = "__time" + columns.removeprefix(workload.time_column)
        self.run(f"CREATE TABLE {workload.table} ({stored}) ENGINE = MergeTree ORDER BY __time")
        form = {".json": "JSONEachRow", ".csv": "CSVWithNames"}[file.suffix]
        self.run(f"INSERT INTO {workload.table} SELECT * FROM file('{file}', {form}, $${columns}$$)")

    def settle(self, workload: Workload) -> None:
        """Merges all parts into one, so that no merge runs beside a query."""
        self.run(f"OPTIMIZE TABLE {workload.table} FINAL")

    def stored_bytes(self) -> int:
        return int(self.ask({"sql": "SELECT SUM(bytes_on_disk) AS n FROM system.parts WHERE active"})[0]["n"])

    def fetch(self, query: Query) -> bytes:
        return self.run(query["sql"])

    def rows(self, query: Query, fetched: bytes) -> list[Row]:
        return with_times([json.loads(line) for line in fetched.splitlines()])

    def ask(self, query: Query) -> list[Row]:
        return self.rows(query, self.fetch(query))
