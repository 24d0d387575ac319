"""Small tables with awkward values, which Henge and DuckDB are both given."""

import random
from datetime import datetime, timedelta

from events import batch_spec

TEXTS = ["", "a", "a", "ab", "b", "Ab", "ba%", "é", "1", "-2", "2.5"]
# Around a leap day, and the end of a quarter.
DAYS = [datetime(2024, 2, 28), datetime(2024, 2, 29), datetime(2024, 3, 31), datetime(2024, 4, 1)]
TIMES_OF_DAY = [timedelta(milliseconds=millis) for millis in (0, 1, 3_600_000, 45_296_789, 86_399_999)]

SIZES = {"big": 30, "middle": 13, "small": 6}
# `id` is unique. Only the later half of a table's segments have the columns `late` and `note`.
COLUMNS = {"__time": "time", "id": "int", "k": "int", "n": "int", "x": "double", "s": "text"}
LATE_COLUMNS = {"late": "int", "note": "text"}
# `mixed` holds whole numbers in the earlier segments.
EARLIER, LATER = COLUMNS | {"mixed": "int"}, COLUMNS | LATE_COLUMNS | {"mixed": "double"}
LOOKUP = {"a": "b", "ab": "b", "b": "", "1": "one", "": "a", "absent": "1"}
DUCKDB_TYPES = {"time": "TIMESTAMP", "int": "BIGINT", "double": "DOUBLE", "text": "VARCHAR"}
DIMENSION_TYPES = {"int": "long", "double": "double", "text": "string"}


def random_value(rng, kind):
    """Doubles are quarters, so that their sums are exact in any order."""
    if kind == "time":
        return rng.choice(DAYS) + rng.choice(TIMES_OF_DAY)
    if kind == "text":
        return rng.choice(TEXTS)
    return rng.randint(-3, 5) if kind == "int" else rng.randint(-8, 12) / 4


def random_rows(rng, count):
    rows = []
    for number in range(count):
        kinds = LATER if number >= count // 2 else EARLIER
        row = {name: random_value(rng, kind) if rng.random() > 0.2 else None for name, kind in kinds.items()}
        row |= {"__time": random_value(rng, "time"), "k": rng.choice([None, 0, 1, 1, 2])}
        row["tags"] = rng.sample(["a", "b", "ab", "1"], rng.randint(0, 3))
        if rows and rng.random() < 0.15:
            row |= rng.choice(rows)
        rows.append(row | {"id": number})
    return rows


def random_tables(seed):
    rng = random.Random(seed)
    return {name: random_rows(rng, count) for name, count in SIZES.items()}


def load_into_henge(node, tables):
    lookup = {"version": "1", "lookupExtractorFactory": {"type": "map", "map": LOOKUP}}
    assert node.post("/druid/coordinator/v1/lookups/config", {"__default": {"names": lookup}}).status == 202
    for name, rows in tables.items():
        middle = len(rows) // 2
        for part, columns in ((rows[:middle], EARLIER), (rows[middle:], LATER)):
            dimensions = [
                {"name": column, "type": DIMENSION_TYPES[kind]}
                for column, kind in columns.items()
                if kind != "time"
            ]
            schema = {
                "dataSource": name,
                "timestampSpec": {"column": "__time", "format": "iso"},
                "dimensionsSpec": {"dimensions": [*dimensions, "tags"]},
                "granularitySpec": {"segmentGranularity": "day", "rollup": False},
            }
            events = [row | {"__time": row["__time"].isoformat()} for row in part]
            node.load(batch_spec(events, append=True, schema=schema))


def load_into_duckdb(connection, tables):
    connection.execute("CREATE SCHEMA lookup; CREATE TABLE lookup.names (k VARCHAR, v VARCHAR)")
    connection.executemany("INSERT INTO lookup.names VALUES (?, ?)", list(LOOKUP.items()))
    cases = " ".join(f"WHEN '{key}' THEN '{value}'" for key, value in LOOKUP.items())
    connection.execute(f"CREATE MACRO lookup(key, name) AS CASE key {cases} END")
    declared = ", ".join(f"{column} {DUCKDB_TYPES[kind]}" for column, kind in LATER.items())
    for name, rows in tables.items():
        connection.execute(f"CREATE TABLE {name} ({declared}, tags VARCHAR[])")
        # A multi-value string without values is one null.
        values = [[*map(row.get, LATER), row["tags"] or [None]] for row in rows]
        connection.executemany(f"INSERT INTO {name} VALUES ({'?, ' * len(LATER)}?)", values)
