"""Specs that are proposed from a sample, and what they load."""

import datetime as dt
import gzip
import io
from decimal import Decimal

import fastavro
import pytest
from events import TOPIC, await_ids, events, json_lines, local_files

PROPOSE = "/henge/v1/propose"


@pytest.fixture(scope="module")
def node(start):
    return start()


@pytest.fixture
def load(node, tmp_path):
    """Gives the proposal for a file, once it has been loaded."""

    def run(name, content):
        path = tmp_path / name
        path.write_bytes(content)
        proposal = node.post(PROPOSE, {"inputSource": local_files(path)}).json()
        node.load(proposal["spec"])
        return proposal

    return run


def settings_in_doubt(proposal):
    return [each["setting"] for each in proposal["ambiguities"]]


def test_nested_json_is_flattened(node, load):
    rows = [{"at": "2024-01-02T03:04:05Z", "user": {"id": 7, "it's": ["a"]}, "items": [{"n": 1}]}]
    proposal = load("orders.json.gz", gzip.compress(json_lines(rows).encode()))
    wanted = {"__time": "2024-01-02T03:04:05.000Z", "user.id": 7, "user.it's": "a"}
    assert node.sql("SELECT * FROM orders") == [wanted]
    assert ["[items]" in each["message"] for each in proposal["ambiguities"]] == [True]


def test_a_spreadsheets_export_loads(node, load):
    text = "\ufeffSales;;;\r\n\r\nDay;Zip;Count;Price\r\n"
    text += "13.02.2024;01067;2;1,5\r\n;;;\r\n01.03.2024;99084;3;2,25\r\n"
    proposal = load("sales.csv", text.encode())
    assert node.sql_rows("SELECT * FROM sales") == [
        ["2024-02-13T00:00:00.000Z", "01067", 2, 1.5],
        ["2024-03-01T00:00:00.000Z", "99084", 3, 2.25],
    ]
    doubts = ["inputFormat.skipHeaderRows", "inputFormat.decimalSeparator", "timestampSpec.timeZone"]
    assert settings_in_doubt(proposal) == [*doubts, "dimensionsSpec.dimensions"]
    assert "[01067]" in proposal["ambiguities"][-1]["message"]


def test_avros_logical_types_load(node, load):
    fields = [
        {"name": "day", "type": {"type": "int", "logicalType": "date"}},
        {"name": "price", "type": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}},
    ]
    out = io.BytesIO()
    row = {"day": dt.date(2024, 1, 2), "price": Decimal("1.50")}
    fastavro.writer(out, {"type": "record", "name": "Price", "fields": fields}, [row])
    load("prices.avro", out.getvalue())
    assert node.sql_rows("SELECT * FROM prices") == [["2024-01-02T00:00:00.000Z", 1.5]]


def test_a_file_longer_than_the_sample_loads_whole(node, load):
    proposal = load("longer.tsv", "".join(f"{1_700_000_000 + n}\t{n}\n" for n in range(25_000)).encode())
    assert proposal["rowsSampled"] == 20_000
    assert "Only 20000 rows were read" in proposal["ambiguities"][-1]["message"]
    assert node.sql_rows("SELECT COUNT(*), MAX(column_2) FROM longer") == [[25_000, 24_999]]


def test_a_file_may_be_the_body(node):
    proposal = node.post(f"{PROPOSE}?file=visits.csv", b"time,n\n01/02/2024 10:00 +0100,1\n").json()
    assert proposal["spec"]["spec"]["dataSchema"]["dataSource"] == "visits"
    (doubt,) = proposal["ambiguities"]
    assert (doubt["setting"], doubt["alternatives"]) == ("timestampSpec.format", ["MM/dd/yyyy HH:mm Z"])
    assert "?file=NAME" in node.post(PROPOSE, {}).error(400)


def test_a_topic_gets_a_supervisor(node, kafka):
    kafka.produce(events(0, 20))
    request = {"topic": TOPIC, "consumerProperties": {"bootstrap.servers": kafka.address}}
    node.supervise(node.post(PROPOSE, request).json()["spec"])
    await_ids(node, range(20))
