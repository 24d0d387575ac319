"""pydruid's native client, its DB-API driver and its dialect of SQLAlchemy."""

import csv

import pytest
import sqlalchemy as sa
from pydruid import db
from pydruid.client import PyDruid
from pydruid.utils import aggregators
from pydruid.utils.dimensions import DimensionSpec, RegexExtraction
from pydruid.utils.filters import Bound, Dimension, Filter
from pydruid.utils.having import Aggregation
from pydruid.utils.postaggregator import Const, Field
from tenants import OURS, THEIRS, Tenants

EDITS = {"datasource": "edits", "intervals": "2023-01-01/P2Y"}
TOTALS = {"rows": aggregators.count("rows"), "added": aggregators.longsum("added")}
COLUMNS = ["__time", "page", "country", "tags", "editor", "added", "score"]


@pytest.fixture
def native(server):
    return PyDruid(f"http://{server.address}", "druid/v2")


@pytest.fixture
def connect(server):
    host, port = server.address.split(":")
    return lambda **options: db.connect(host, int(port), "/druid/v2/sql/", **options)


@pytest.fixture
def engine(server):
    return sa.create_engine(f"druid://{server.address}/druid/v2/sql/")


def test_timeseries_with_a_post_aggregator(native):
    answer = native.timeseries(
        **EDITS,
        granularity="year",
        aggregations=TOTALS,
        post_aggregations={"percent": Field("rows") / Field("added") * Const(100)},
        filter=(Dimension("editor") == "ann") | (Dimension("country") == "FR"),
    )
    assert [(bucket["timestamp"], bucket["result"]) for bucket in answer] == [
        ("2023-01-01T00:00:00.000Z", {"rows": 2, "added": 210, "percent": pytest.approx(200 / 210)}),
        ("2024-01-01T00:00:00.000Z", {"rows": 4, "added": 4190, "percent": pytest.approx(400 / 4190)}),
    ]


def test_topn_of_an_extraction(native):
    initial = DimensionSpec("page", "initial", RegexExtraction("^(.)"))
    answer = native.topn(
        **EDITS, granularity="all", aggregations=TOTALS, dimension=initial, metric="added", threshold=2
    )
    assert answer[0]["result"] == [
        {"initial": "G", "rows": 1, "added": 4000},
        {"initial": "N", "rows": 2, "added": 820},
    ]


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        (Bound("added", "10", None, lowerStrict=True, ordering="numeric"), 8),
        (Filter(type="in", dimension="tags", values=["dig", "tomb"]), 4),
        (Filter(type="like", dimension="page", pattern="%ur_"), 5),
        (Filter(type="regex", dimension="editor", pattern="^[ab]"), 8),
        (Filter(type="search", dimension="page", value="CARN"), 3),
        (Filter(type="interval", dimension="__time", intervals=["2024-01-01/P1D"]), 3),
        (~(Dimension("country") == "GB"), 6),
    ],
)
def test_filter(native, condition, rows):
    answer = native.timeseries(**EDITS, granularity="all", aggregations=TOTALS, filter=condition)
    assert answer[0]["result"]["rows"] == rows


def test_groupby_with_having_exported_as_tsv(native, tmp_path):
    british = aggregators.filtered(Dimension("country") == "GB", aggregators.longsum("added"))
    answer = native.groupby(
        **EDITS,
        granularity="all",
        dimensions=["editor"],
        aggregations=TOTALS | {"gb": british},
        having=Aggregation("rows") > 2,
    )
    answer.export_tsv(tmp_path / "answer.tsv")
    with (tmp_path / "answer.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert [(row["editor"], row["rows"], row["added"], row["gb"]) for row in rows] == [
        ("ann", "5", "4200", "23"),
        ("bo", "3", "981", "81"),
    ]


def test_groupby_of_a_subquery(native):
    pairs = native.sub_query(**EDITS, granularity="all", dimensions=["editor", "page"], aggregations=TOTALS)
    answer = native.groupby(
        **EDITS | {"datasource": pairs},
        granularity="all",
        dimensions=["editor"],
        aggregations={"pages": aggregators.count("pages")},
    )
    assert {row["event"]["editor"]: row["event"]["pages"] for row in answer} == {
        "ann": 4,
        "bo": 3,
        "cy": 2,
        "di": 2,
    }


def test_scan_and_metadata(native, edits):
    batches = native.scan(**EDITS, granularity="all", columns=["page", "score"], limit=7)
    assert [event for batch in batches for event in batch["events"]] == [
        {"page": edit["page"], "score": edit["score"]} for edit in edits[:7]
    ]
    assert native.time_boundary(datasource="edits")[0]["result"] == {
        "minTime": edits[0]["time"],
        "maxTime": edits[-1]["time"],
    }
    (merged,) = native.segment_metadata(**EDITS, merge=True)
    assert (merged["numRows"], list(merged["columns"])) == (len(edits), COLUMNS)


def test_native_error(native):
    with pytest.raises(OSError, match=r"\[fortnight\]"):
        native.timeseries(**EDITS, granularity={"type": "fortnight"}, aggregations=TOTALS)


@pytest.mark.parametrize("header", [False, True])
def test_cursor_gives_every_row(connect, edits, header):
    cursor = connect(header=header).cursor().execute("SELECT __time, page, country, added, score FROM edits")
    assert [tuple(row) for row in cursor] == [
        tuple(edit[name] for name in ("time", "page", "country", "added", "score")) for edit in edits
    ]
    assert [column[0] for column in cursor.description] == ["__time", "page", "country", "added", "score"]


def test_cursor_reads_a_long_answer(connect):
    rows = connect().execute("SELECT n, padded FROM numbers").fetchall()
    assert [tuple(row) for row in rows] == [(n, f"{n:0100}") for n in range(60_000)]


def test_parameters_and_context(connect):
    cursor = connect(context={"sqlTimeZone": "Asia/Kolkata"}).execute(
        "SELECT __time FROM edits WHERE page = %(page)s AND editor IN (%(editors)s) AND %(wanted)s",
        {"page": "O'Hare's 100%", "editors": ["bo", "di"], "wanted": True},
    )
    assert [tuple(row) for row in cursor] == [("2024-04-02T03:52:22.000+05:30",)]


def test_values_that_trouble_the_clients_json_splitter(connect):
    cursor = connect().execute(
        r"""SELECT '{"C:\' AS path, ARRAY[added, 1] AS pair, tags FROM edits LIMIT 2"""
    )
    assert [tuple(row) for row in cursor] == [
        ('{"C:\\', "[10,1]", '["history","stone"]'),
        ('{"C:\\', "[200,1]", "stone"),
    ]


def test_sql_error(connect):
    with pytest.raises(db.exceptions.ProgrammingError, match="pgae"):
        connect().execute("SELECT pgae FROM edits")


def test_reflection(engine):
    inspector = sa.inspect(engine)
    assert {"druid", "sys"} <= set(inspector.get_schema_names())
    assert inspector.get_table_names("druid") == ["edits", "numbers"]
    assert (inspector.has_table("edits"), inspector.has_table("absent")) == (True, False)
    columns = inspector.get_columns("edits", "druid")
    assert [column["name"] for column in columns] == COLUMNS
    kinds = [sa.TIMESTAMP, sa.String, sa.String, sa.String, sa.String, sa.BigInteger, sa.Float]
    assert [type(column["type"]) for column in columns] == kinds
    assert [(column["nullable"], column["default"]) for column in columns[:2]] == [
        (False, None),
        (True, None),
    ]


def test_query_of_a_reflected_table(engine):
    edits = sa.Table("edits", sa.MetaData(), schema="druid", autoload_with=engine).c
    total = sa.func.sum(sa.cast(edits.score, sa.Integer)).label("total")
    query = (
        sa.select(edits.editor, total, sa.func.count(edits.page.distinct()).label("pages"))
        .where(edits.country.isnot(None), edits.page.notlike("O%"), sa.cast(edits.added, sa.String) != "13")
        .group_by(edits.editor)
        .order_by(total.desc())
        .limit(2)
        .offset(1)
    )
    with engine.connect() as connection:
        assert connection.execute(query).fetchall() == [("ann", 5, 4), ("cy", -2, 1)]


def test_a_token_is_the_password_of_supersets_url(start_node):
    node = Tenants.fill(start_node()).root
    token = node.issue("superset", read=[OURS]).token
    engine = sa.create_engine(f"druid://superset:{token}@{node.address}/druid/v2/sql/")
    assert sa.inspect(engine).get_table_names("druid") == [OURS]
    with engine.connect() as connection:
        assert connection.execute(sa.text(f"SELECT page FROM {OURS}")).fetchall() == [("home",)]
        with pytest.raises(sa.exc.ProgrammingError, match="no read right"):
            connection.execute(sa.text(f"SELECT page FROM {THEIRS}"))
