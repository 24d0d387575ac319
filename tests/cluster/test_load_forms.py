"""Files as people save them, through `henge load`: each loads right, or is refused with the cause."""

import bz2
import gzip
import io
import json
import zipfile

import fastavro
import pytest
from loads import BAD_ROWS

EVENTS = [
    {"day": "2024-01-13", "city": "Köln", "units": 1200, "price": 1.5},
    {"day": "2024-02-01", "city": 'A, "B"', "units": -3, "price": 1234.25},
]
WANTED = [[f"{event['day']}T00:00:00.000Z", *list(event.values())[1:]] for event in EVENTS]
CSV = 'day,city,units,price\n2024-01-13,Köln,1200,1.5\n2024-02-01,"A, ""B""",-3,1234.25\n'
TSV = 'day\tcity\tunits\tprice\n2024-01-13\tKöln\t1200\t1.5\n2024-02-01\tA, "B"\t-3\t1234.25\n'
GERMAN = 'day;city;units;price\r\n13.01.2024;Köln;1.200;1,5\r\n01.02.2024;"A, ""B""";-3;1.234,25\r\n'
BODY = CSV.split("\n", 1)[1]
LINES = "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in EVENTS)
WRAPPED = json.dumps({"note": "a ]} \\", "tags": ["x"], "data": EVENTS, "page": {"of": 1}}, indent=2)
NAMES = "day,city,units,price"
GROWING = "ts,a\n" + "2024-01-10,0\n" * 15 + "2024-01-12,1,x\n" * 200
GOOGLE_FORM = "Timestamp,n\n2024/01/13 3:04:05 PM GMT+1,1\n"


def zipped(**members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return out.getvalue()


def avro():
    types = {"day": "string", "city": "string", "units": "long", "price": "double"}
    fields = [{"name": name, "type": kind} for name, kind in types.items()]
    out = io.BytesIO()
    fastavro.writer(out, {"type": "record", "name": "Sale", "fields": fields}, EVENTS)
    return out.getvalue()


FORMS = {
    "csv": [CSV],
    "tsv": [TSV],
    "hive": [TSV.replace("\t", "\x01")],
    "mark and crlf": ["\ufeff" + CSV.replace("\n", "\r\n")],
    "cr alone": [CSV.replace("\n", "\r").strip()],
    "semicolons and decimal commas": [GERMAN],
    "semicolons and decimal points": [TSV.replace("\t", ";")],
    "sep line": ["sep=;\r\n" + GERMAN],
    "title and empty rows": ["Sales, 2024\n\n" + CSV + ",,,\n\n"],
    "a title with a date": ["Exported,2024-03-01\n" + CSV],
    "delimiters at the ends": [CSV.replace("\n", ",\n")],
    "spaces after delimiters": [TSV.replace("\t", " | ")],
    "utf-16 of excel": [TSV.replace("\n", "\r\n").encode("utf-16")],
    "utf-16 big-endian": [("\ufeff" + CSV).encode("utf-16-be")],
    "utf-16 without a mark": [CSV.encode("utf-16-le"), "--encoding", "utf-16le"],
    "windows-1252": [GERMAN.encode("cp1252"), "--encoding", "windows-1252"],
    "a mark overrules the flag": ["\ufeff" + CSV, "--encoding", "windows-1252"],
    "no header": [BODY, "--columns", NAMES],
    "another header": ["a,a,b,b\n" + BODY, "--columns", NAMES],
    "stated layout": [
        "x::y\n" + TSV.replace("\t", "::"),
        "--delimiter",
        "::",
        "--skip-lines",
        "1",
        "--header",
    ],
    "decimal commas between tabs": [GERMAN.replace(";", "\t")],
    "stated marks": [GERMAN.replace(";", "\t"), "--delimiter", "tab", "--decimal", ","],
    "thousands": [CSV.replace("1200", '"1,200"').replace("1234.25", '"1,234.25"')],
    "american dates": [CSV.replace("2024-01-13", "1/13/2024").replace("2024-02-01", "2/1/2024")],
    "json lines": [LINES],
    "json array": [json.dumps(EVENTS)],
    "pretty array": ["\ufeff" + json.dumps(EVENTS, indent=2).replace("\n", "\r\n")],
    "pretty objects": ["\n".join(json.dumps(event, indent=4) for event in EVENTS)],
    "json of powershell": [json.dumps(EVENTS, indent=4, ensure_ascii=False).encode("utf-16")],
    "wrapper": [WRAPPED],
    "wrapper in utf-16": [WRAPPED.encode("utf-16")],
    "deep wrapper": [json.dumps({"hits": {"total": 2, "hits": EVENTS}})],
    "one of two lists": [json.dumps({"links": [{"a": 1}], "data": EVENTS}), "--events-at", "data"],
    "pages": [
        "\n".join(json.dumps({"data": page}) for page in (EVENTS[:1], [], EVENTS[1:])),
        "--events-at",
        "data",
    ],
    "comments": ["// Sales\n" + json.dumps(EVENTS, indent=2), "--relaxed-json"],
    "python's dicts": ["".join(f"{event!r}\n" for event in EVENTS), "--relaxed-json"],
    "gzip": [gzip.compress(CSV.encode("utf-16"))],
    "bzip2": [bz2.compress(LINES.encode())],
    "zip": [zipped(a=LINES.splitlines()[0], empty="", b=LINES.splitlines()[1])],
    "avro": [avro()],
}

REFUSALS = {
    "windows-1252": [GERMAN.encode("cp1252"), "--encoding windows-1252"],
    "json in windows-1252": [LINES.encode("cp1252"), "--encoding windows-1252"],
    "utf-16 without a mark": [CSV.encode("utf-16-le"), "--encoding utf-16le"],
    "utf-16 that is cut": [CSV.encode("utf-16")[:-1], "Line 3 of [rows] is not text"],
    "ambiguous dates": [
        GERMAN.replace("13.01", "12.01"),
        "--date-order dmy for 2024-01-12, or --date-order mdy",
    ],
    "both orders": [GERMAN.replace("01.02", "01.14"), "written in two ways"],
    "seconds and milliseconds": ["ts,n\n1700000000,1\n1700000000000,2\n", "written in two ways"],
    "serial dates": ["Date,n\n45322,1\n45323,2\n", "[45322] at rows, line 2"],
    "an unknown zone": ["time,n\n2024-01-02 10:00 CET,1\n", "--time-format"],
    "few times": ["seen,n\n2024-01-01,1\n,2\n,3\n", "Only 1 of 3 rows"],
    "points between semicolons": ["day;n\n2024-01-01;1.500\n", "--decimal ,"],
    "commas between semicolons": ["day;n\n2024-01-01;1,500\n", "--decimal ,"],
    "both decimal marks": ["day;a;b\n2024-01-01;1,5;2.5\n", "[a] seems to have decimal commas, but [b]"],
    "points beside dotted dates": ["Tag\tn\n13.01.2024\t1.200\n14.01.2024\t950\n", "[1.200] of column [n]"],
    "points beside millions": ["day,a,b\n2024-01-01,1.200,1.200.000\n", "--decimal ,"],
    "points among millions": ["day,a\n2024-01-01,1.200\n2024-01-01,1.200.000\n", "--decimal ,"],
    "rows that grow": [GROWING, "has 2 cells, but line 17 has 3"],
    "a second header": [GROWING.replace("0\n2024-01-12", "0\nts,a,b\n2024-01-12"), "but line 17 has 3"],
    "a comma without quotes": [
        "ts,city,n\n" + "2024-01-11,Reno, NV,2\n" * 3,
        "has 3 cells, but line 2 has 4",
    ],
    "pages": [f"{json.dumps({'data': EVENTS})}\n" * 2, "--events-at data"],
    "times of .net": ['[{"When": "\\/Date(1705140000000)\\/", "n": 1}]', "as .NET writes them"],
    "times of google forms": [GOOGLE_FORM, "--time-format with 'GMT+1'"],
    "python's nan": [LINES + json.dumps({"price": float("nan")}), "--relaxed-json"],
    "a name twice": [CSV.replace("units", "city"), "--header --columns"],
    "one column": ["day\n2024-01-01\n", "--format csv"],
    "only a header": [NAMES + "\n", "no rows"],
    "nothing": ["\n", "empty"],
    "a workbook": [b"\xd0\xcf\x11\xe0" + bytes(600), "is a spreadsheet"],
    "gzip that is cut": [gzip.compress(CSV.encode())[:-12], "[rows]"],
    "an array that is cut": [json.dumps(EVENTS)[:-1], "cut short"],
    "a wrapper that is cut": [WRAPPED[:-30], "cut short"],
    "two lists": [json.dumps({"links": [{"a": 1}], "data": EVENTS}), "[links, data]"],
    "an event with a list": [json.dumps({"at": "2024-01-01", "items": [{"n": 1}]}), "--events-at ."],
    "json by column": [json.dumps({"day": {"0": "2024-01-01"}, "n": {"0": 1}}), "saved by column"],
    "json of arrays": [json.dumps([["2024-01-01", 1], ["2024-01-02", 2]]), "other things than objects"],
    "python's dicts": [f"{EVENTS[0]!r}\n", "--relaxed-json"],
}

# What is said, what the first row has in [n], and the file with its flags.
CHECKS = {
    "a point": ["the point of [1.200] is read as a decimal point", 1.2, "n\tm\n1.200\t1\n"],
    "commas that go": ["In [n], [101,102] is read as 101102", 101102, 'n,m\n"101,102",9.99\n'],
    "points that go": ["In [n], [1.125] is read as 1125 (--decimal .", 1125, 'n,m\n1.125,"1,2"\n'],
    "a long fraction": ["[1.000000000000000001] is rounded", 1.0, "n,m\n1.000000000000000001,1\n"],
    "a long fraction with a comma": [
        "[1,000000000000000001] is rounded",
        1.0,
        "n;m\n1,000000000000000001;1\n",
    ],
    "json's fraction as text": ["1.10 is stored as 1.1", "1.1", '{"n": 1.10}', "--type", "n=string"],
    "a dump's null": ["In [n], \\N may be a database's null (--null '\\N')", "\\N", "n\tm\n\\N\t1\n"],
    "beside a list": [
        "not in its rows: [store, page.of]",
        1,
        json.dumps({"store": {"id": 1}, "page": {"of": 1, "data": [{"ts": "2024-01-01", "n": 1}]}}),
    ],
}


@pytest.mark.parametrize("form", CHECKS)
def test_what_may_change_or_be_lost_is_named(loader, form):
    check, value, *arguments = CHECKS[form]
    assert check in loader.load(*arguments)
    assert loader.rows("n") == [[value]]


@pytest.mark.parametrize(
    ("cell", "other"), [("101,102", "9.99"), ("1.125", "1,2"), ("1.000000000000000001", "1")]
)
def test_a_number_is_kept_as_written_if_its_type_is_string(loader, cell, other):
    assert "Check:    In [n]" not in loader.load(f"n\tm\n{cell}\t{other}\n", "--type", "n=string")
    assert loader.rows("n") == [[cell]]


def test_numbers_that_are_read_exactly_need_no_check(loader):
    assert "Check" not in loader.load("a,b,c\n0.30000000000000004,1.500000000000000000,1.125\n1,2,1.5\n")


def test_a_short_first_row_is_no_title(loader):
    loader.load("2024-01-12,a\n2024-01-13,b,1\n2024-01-14,c,2\n", status=BAD_ROWS)
    assert loader.rows("column_2, column_3") == [["a", None], ["b", 1], ["c", 2]]


def test_rows_that_grow_all_load_once_each_column_is_named(loader):
    loader.load(GROWING, "--columns", "ts,a,b", status=BAD_ROWS)
    assert loader.rows("COUNT(*), COUNT(b)") == [[215, 200]]


def test_quotes_make_text_of_the_word_for_null(loader):
    loader.load('country,n\n"NA",NA\nNA,2\n', "--null", "NA")
    assert sorted(loader.rows("country, n"), key=str) == [["NA", None], [None, 2]]


def test_a_zone_that_is_not_read_can_be_stated(loader):
    loader.load(GOOGLE_FORM, "--time-format", "yyyy/MM/dd h:mm:ss a 'GMT+1'", "--time-zone", "+01:00")
    assert loader.rows("__time") == [["2024-01-13T14:04:05.000Z"]]


def test_a_time_format_with_percent_signs_is_translated(loader):
    assert "with %; write it like [dd.MM.yyyy]" in loader.refusal(GERMAN, "--time-format", "%d.%m.%Y")


@pytest.mark.parametrize("form", FORMS)
def test_a_form_loads_as_the_clean_file_does(loader, form):
    loader.load(*FORMS[form])
    assert loader.rows() == WANTED
    assert loader.types() == {"city": "VARCHAR", "units": "BIGINT", "price": "DOUBLE"}


@pytest.mark.parametrize("form", REFUSALS)
def test_a_form_is_refused_with_its_cause(loader, form):
    content, cause = REFUSALS[form]
    assert cause in loader.refusal(content)


@pytest.mark.parametrize(
    "cell", ["$1.50", "(3)", "3-", "\u22123", "1 234,5", "\uff11\uff12", "12%", "1,200", "n/a", "007"]
)
def test_a_number_that_cannot_be_read_safely_is_kept_as_text_and_named(loader, cell):
    said = loader.load(f"day\tn\n2024-01-01\t{cell}\n2024-01-02\t{cell if cell[0] not in 'n0' else 1}\n")
    assert f"[n] is text because of values such as [{cell}]" in said
    assert loader.rows("n")[0] == [cell]


def test_numbers_in_quotes_are_named(loader):
    assert "(--type n=double)" in loader.load('{"n": "1.5"}')


def test_a_fence_around_pretty_json_costs_no_event(loader):
    loader.load(f"```json\n{json.dumps(EVENTS, indent=2)}\n```\n", status=BAD_ROWS)
    assert loader.rows() == WANTED


def test_nan_leaves_a_column_numeric(loader):
    loader.load(LINES + json.dumps({"day": "2024-03-01", "price": float("nan")}), "--relaxed-json")
    assert (loader.types()["price"], loader.count()) == ("DOUBLE", 3)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"inputFormat": {"type": "avro_ocf", "encoding": "latin1"}}, "only for text"),
        ({"inputFormat": {"type": "json", "encoding": "klingon"}}, "no known encoding"),
        ({"inputFormat": {"type": "json"}, "dropAll": True, "appendToExisting": True}, "dropAll"),
    ],
)
def test_a_task_is_refused_a_setting_that_cannot_work(loader, settings, cause):
    io_config = {"inputSource": {"type": "inline", "data": "{}"}} | settings
    spec = {"dataSchema": {"dataSource": "refused", "timestampSpec": {}}, "ioConfig": io_config}
    assert cause in loader.node.post("/druid/indexer/v1/task", {"type": "index", "spec": spec}).error(400)


def test_long_wrapped_text_is_decoded_whole_and_keeps_its_line_numbers(loader):
    events = [{"ts": "2024-01-01", "text": "😀é" * (number % 7)} for number in range(5000)]
    text = json.dumps({"data": [*events, {"ts": "soon"}]}, indent=1, ensure_ascii=False)
    said = loader.load(text.encode("utf-16"), status=BAD_ROWS)
    assert f"rows, line {2 + 4 * len(events) + 1}:" in said
    assert loader.rows("COUNT(*), COUNT(DISTINCT text), MAX(text)") == [[5000, 7, "😀é" * 6]]


def test_nested_values_become_columns_and_lists_keep_their_order(loader):
    row = {"at": {"utc": "2024-01-02T03:04:05Z"}, "user": {"id": 7}, "tags": ["b", "a"], "items": [{"n": 1}]}
    said = loader.load(f"{json.dumps(row)}\n" * 2)
    assert "Left out" in said and "[items]" in said
    assert loader.rows('__time, "user.id", tags')[0] == ["2024-01-02T03:04:05.000Z", 7, '["b","a"]']
