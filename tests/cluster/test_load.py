"""`henge load`: what it chooses, its flags, its inputs, and how it ends."""

import gzip
import json
import os
import re
import signal
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from loads import BAD_INPUT, BAD_ROWS, Loader
from processes import run_henge
from terminal import CTRL_C, Terminal
from waiting import PATIENCE_SECONDS, wait_for

SALES = "day,city,units\n2024-01-13,Oslo,1\n2024-02-01,Rome,2\n"
PAST_THE_SAMPLE = 20_100
OUT_OF_REACH = 3


def at(day, clock="00:00"):
    return f"{day}T{clock}:00.000Z"


def test_it_says_what_it_chose_and_appends(loader):
    assert loader.load(SALES).splitlines() == [
        "Read:     2 rows in 1 file",
        "Format:   csv, with a header",
        f"Time:     [day] as iso, from {at('2024-01-13')} to {at('2024-02-01')}",
        "Columns:  long [units]",
        "          string [city]",
        "Segments: by day",
        "Check:    Times such as [2024-01-13] name no zone, and are read as UTC (--time-zone)",
        f"This load appends to [{loader.datasource}].",
        f"Loaded 2 rows into [{loader.datasource}], in 2 segments.",
    ]
    counts = json.loads(loader.run("rows", "--json").stdout)
    assert (counts["rows"], counts["unparseable"], counts["datasource"]) == (2, 0, loader.datasource)
    assert loader.node.task_status(counts["task"])["status"] == "SUCCESS"
    assert loader.count() == 4


def test_flags_correct_the_choices(loader):
    text = "date,paid,zip,score,secret\n2020-01-01,01/02/2024 10:30,12345,NA,x\n"
    text += "2020-01-01,03/02/2024 11:00,1,2,y\n"
    time = ["--time-column", "paid", "--date-order", "dmy", "--time-zone", "Europe/Berlin"]
    columns = ["--type", "zip=string", "--null", "NA", "--exclude", "secret"]
    assert "in 1 segment" in loader.load(text, *time, *columns, "--segment-granularity", "year")
    assert loader.rows() == [
        [at("2024-02-01", "09:30"), "2020-01-01", "12345", None],
        [at("2024-02-03", "10:00"), "2020-01-01", "1", 2],
    ]


def test_a_clock_in_a_column_of_its_own_is_named(loader):
    assert "no part of the time: [Time]" in loader.load("Date,Time,n\n2024-01-01,10:00,1\n")


def test_a_stated_time_format_may_be_one_that_is_never_guessed(loader):
    loader.load("date,n\n2024/032,1\n", "--time-format", "yyyy/DDD")
    assert loader.rows() == [[at("2024-02-01"), 1]]


def test_rows_without_a_time_are_said_to_have_none(loader):
    assert "no column holds times, so every row gets 1970-01-01" in loader.load("city,n\nOslo,1\n")
    loader.load("city\n2024-01-01\n", "--no-time", "--format", "csv")
    assert sorted(loader.rows("__time, city")) == [
        [at("1970-01-01"), "2024-01-01"],
        [at("1970-01-01"), "Oslo"],
    ]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--time-column", "Day"], "did you mean [day]?"),
        (["--type", "unit=long"], "did you mean [units]?"),
        (["--exclude", "zzzzzz"], "there are [day, city, units]"),
        (["--type", "units=int"], "string, long, float or double"),
        (["--time-column", "city"], "[Oslo] at rows, line 2"),
        (["--time-format", "yyyy-mm-dd"], "write MM"),
        (["--time-format", "dd.MM.yyyy"], "fits --time-format"),
        (["--time-zone", "Mars/Base"], "--time-zone"),
        (["--encoding", "klingon"], "no known encoding"),
        (["--segment-granularity", "eon"], "--segment-granularity"),
        (["--delimiter", ";"], "--delimiter"),
        (["--skip-lines", "9"], "no row after --skip-lines"),
        (["--format", "csv", "--relaxed-json"], "--relaxed-json does not apply"),
        (["--replace-interval", "2024-01/2024-02"], "not within --replace-interval"),
        (["missing.csv"], "[missing.csv]: No such file"),
    ],
)
def test_a_wrong_flag_is_named(loader, flags, cause):
    assert cause in loader.refusal(SALES, *flags)


@pytest.mark.parametrize("name", ["a/b", ".a", "a\tb", "a" * 300])
def test_a_bad_datasource_name_is_refused_before_anything_is_sent(closed_port, tmp_path, name):
    result = run_henge("load", "absent", "-d", name, "--url", closed_port.address, folder=tmp_path)
    assert (result.returncode, "--datasource" in result.stderr) == (BAD_INPUT, True)


def test_values_and_columns_past_the_sample_are_kept(loader):
    rows = [{"ts": 1_700_000_000, "n": 1, "code": 1, "id": 2**53 + 1}] * PAST_THE_SAMPLE
    rows.append({"ts": 1_700_000_001, "n": 0.5, "code": "A1", "id": 0.5, "late": 7, "deep": {"x": 8}})
    assert "[code] is text because of values such as [A1]" in loader.load("\n".join(map(json.dumps, rows)))
    assert loader.rows('SUM(n), MAX(code), MAX(id), SUM(late), SUM("deep.x")') == [
        [PAST_THE_SAMPLE + 0.5, "A1", str(2**53 + 1), 7, 8]
    ]


def test_a_date_past_the_sample_settles_or_contradicts_the_order(loader):
    unsure = "day,n\n" + "01/02/2024,1\n" * PAST_THE_SAMPLE
    said = loader.refusal(unsure + "01/13/2024,1\n", "--date-order", "dmy")
    assert f"[01/13/2024] at rows, line {PAST_THE_SAMPLE + 2}" in said
    assert "two ways" in loader.refusal(unsure.replace("01/", "13/") + "01/13/2024,1\n")
    loader.load(unsure + "01/13/2024,1\n")
    assert loader.rows("MIN(__time), MAX(__time)") == [[at("2024-01-02"), at("2024-01-13")]]


def test_a_decimal_comma_past_the_sample_tells_for_all_numbers(loader):
    loader.load("day;n\n" + "2024-01-01;1.000\n" * PAST_THE_SAMPLE + "2024-01-01;0,5\n")
    assert loader.rows("SUM(n)") == [[1000 * PAST_THE_SAMPLE + 0.5]]


def test_an_exclusion_takes_an_objects_values_but_no_other_column(loader):
    row = {"ts": "2024-01-01", "user": {"id": 1}, "price": 2, "price.1": 3}
    loader.load(json.dumps(row), "--exclude", "user", "--exclude", "price")
    assert loader.types() == {"price.1": "BIGINT"}


def test_a_stated_type_cuts_no_fraction(loader):
    assert "would cut off" in loader.refusal("day,n\n2024-01-01,1.5\n", "--type", "n=long")
    assert "would cut off" in loader.refusal('{"n": "1.5"}', "--type", "n=long")
    loader.load("day,n\n2024-01-01,2.0\n", "--type", "n=long")
    assert loader.rows("n") == [[2]]


def test_files_with_other_columns_lose_none(loader):
    loader.file(SALES, "in/a.csv")
    loader.file("note,units,day\nlate,3,2024-03-01\n", "in/more/b.csv")
    loader.file("junk", "in/.hidden")
    said = loader.run("in", "in/a.csv").stderr
    assert "in/.hidden" in said and "given twice" in said
    assert loader.rows("city, units, note") == [["Oslo", 1, None], ["Rome", 2, None], [None, 3, "late"]]


@pytest.mark.parametrize(
    "other", ['{"day": "2024-01-01"}\n', SALES.replace(",", "\t"), "2024-01-01,Oslo,1\n", "a,b\nx,1\n"]
)
def test_a_file_that_does_not_go_with_the_others_is_named(loader, other):
    assert "[other]" in loader.refusal(SALES, loader.file(other, "other"))


def test_standard_input_and_named_pipes_load(loader):
    loader.run("-", input=SALES)
    os.mkfifo(loader.folder / "pipe")
    threading.Thread(target=(loader.folder / "pipe").write_text, args=[SALES], daemon=True).start()
    loader.run("pipe")
    assert loader.count() == 4


def test_appending_heeds_the_types_that_are_stored(loader):
    loader.load("day,zip,units,price\n2024-01-01,A1,1,1.5\n")
    said = loader.refusal("day,units\n2024-01-02,n/a\n")
    assert "--type units=long" in said and "--type units=string" in said
    said = loader.load("day,zip,units,price,more\n2024-01-02,1.50,,2,x\n")
    assert "new to the datasource: [more]" in said
    assert loader.rows("zip, units, price") == [["A1", 1, 1.5], ["1.50", None, 2.0]]


def test_replacing_takes_all_rows_or_just_an_interval(loader):
    loader.load(SALES + "2024-01-20,Bern,3\n", "--segment-granularity", "year")
    said = loader.load("day,city\n2024-01-05,Graz\n", "--replace-interval", "2024-01-01/2024-01-15")
    assert f"from {at('2024-01-01')} up to {at('2024-01-15')}" in said
    assert sorted(loader.rows("city")) == [["Bern"], ["Graz"], ["Rome"]]
    assert "replaces all rows of" in loader.load("day,units\n1999-01-01,x\n", "--replace")
    assert loader.rows() == [[at("1999-01-01"), "x"]]


def test_no_row_falls_outside_a_replaced_interval(loader):
    text = "ts,n\n1700000000,1\n1700000001,2\n0,3\n"
    assert f"from {at('1970-01-01')}" in loader.refusal(text, "--replace-interval", "2023/2024")
    loader.load(text, "--replace-interval", "1900/2100")
    assert loader.count() == 3


def test_bad_rows_are_counted_and_shown(loader):
    text = SALES * 3 + "Total,,3\n2024-03-01,Bern,many\n"
    assert "Nothing was stored" in loader.load(text, "--type", "units=long", "--max-bad-rows", "1", status=1)
    assert loader.count() == 0
    said = loader.load(text, "--type", "units=long", status=BAD_ROWS)
    for part in ("Loaded 7 rows", "unreadable: 1 row", "bad value: 1 row", "rows, line 10:", "Total,,3"):
        assert part in said
    loader.load(text, "--type", "units=long", "--max-bad-rows", "2")


def test_a_printed_spec_needs_no_server_and_loads_the_same(loader, closed_port):
    flags = ["-d", "other", "--print-spec", "--url", closed_port.address]
    printed = run_henge("load", loader.file(SALES.replace("city", 'c"[{\\')), *flags, folder=loader.folder)
    assert (printed.returncode, '{"type": "long", "name": "units"}\n' in printed.stdout) == (0, True)
    spec = json.loads(printed.stdout)
    loader.run("rows", "--spec", loader.file(printed.stdout, "spec.json"))
    assert loader.rows() == [[at("2024-01-13"), "Oslo", 1], [at("2024-02-01"), "Rome", 2]]
    assert "excludes" in loader.refusal(SALES, "--spec", "spec.json", "--no-time")

    spec["spec"]["ioConfig"]["appendToExisting"] = False
    loader.file(json.dumps(spec), "spec.json")
    later = "day,units\n2024-02-01,9\n"
    assert "add --replace" in loader.refusal(later, "--spec", "spec.json")
    assert "each time chunk" in loader.load(later, "--spec", "spec.json", "--replace")
    assert loader.rows("units") == [[1], [9]]


def test_names_and_text_act_neither_on_the_terminal_nor_on_the_form(loader):
    name = loader.file(
        SALES.replace("city", "\x1b[2J") * 2 + "\x1b]0;x\x07,,1\n", 'a"\r\n\r\n--\x1b[31m\\\udcff'
    )
    said = loader.run(name, status=BAD_ROWS).stderr
    assert "\\x1b[2J" in said and "\\x1b[31m" in said
    assert not re.search("[\x00-\x09\x0b-\x1f]", said)
    assert loader.count() == 4


def test_a_terminal_gets_a_bar_that_fits_and_is_erased(loader, closing):
    terminal = closing(Terminal(*loader.command(loader.file(SALES)), columns=40, cwd=loader.folder))
    assert terminal.wait() == 0
    bars = re.findall(r"\r\x1b\[K(\w+ +\d+% \[[^\r\n]*)", terminal.text())
    assert {"Checking", "Uploading"} <= {bar.split()[0] for bar in bars}
    assert "100% [#####" in bars[0] and max(map(len, bars)) < 40
    left = [line.split("\r\x1b[K")[-1] for line in terminal.text().split("\n")]
    assert left[-2].startswith("Loaded 2 rows") and not any("%" in line for line in left)


def test_ctrl_c_ends_the_wait_for_a_pipe(loader, closing):
    os.mkfifo(loader.folder / "pipe")
    terminal = closing(Terminal(*loader.command("pipe"), cwd=loader.folder))
    terminal.expect("Receiving")
    terminal.type(CTRL_C)
    terminal.expect("Cancelled. Nothing was stored.")
    assert terminal.wait() == 128 + signal.SIGINT


def test_ctrl_c_ends_the_reading_of_a_large_file(loader, closing):
    name = loader.file(gzip.compress(b"2024-01-01,1\n" * 1_000_000) * 1000)
    terminal = closing(Terminal(*loader.command(name), cwd=loader.folder))
    terminal.expect("Checking")
    terminal.type(CTRL_C)
    terminal.expect("Cancelled. Nothing was stored.")
    assert terminal.wait() == 128 + signal.SIGINT


def test_ctrl_c_stops_the_task(start_node, tmp_path, closing):
    loader = Loader(start_node("--roles", "broker,coordinator,overlord,worker").await_ready(), tmp_path)
    terminal = closing(Terminal(*loader.command(loader.file(SALES)), cwd=tmp_path))
    terminal.expect("Waiting for historicals")
    terminal.type(CTRL_C)
    terminal.expect("Cancelled. Nothing was stored.")
    assert terminal.wait() == 128 + signal.SIGINT
    assert loader.node.sql_rows("SELECT status FROM sys.tasks") == [["FAILED"]]


class StalledServer(HTTPServer):
    """Answers all but an upload, which it holds unread until it is told to hang up."""

    def __init__(self):
        self.uploading = threading.Event()
        self.hang_up = threading.Event()
        super().__init__(("127.0.0.1", 0), StalledHandler)
        self.address = f"127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.hang_up.set()
        self.shutdown()
        self.server_close()


class StalledHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()

    def do_POST(self):
        self.server.uploading.set()
        self.server.hang_up.wait(PATIENCE_SECONDS)

    def log_message(self, *_):
        pass


@pytest.mark.parametrize("status", [128 + signal.SIGTERM, OUT_OF_REACH])
def test_an_upload_that_is_stopped_or_breaks_off_stores_nothing(tmp_path, closing, status):
    server = closing(StalledServer())
    loader = Loader(server, tmp_path)
    with open(tmp_path / "large", "wb") as large:
        large.truncate(1 << 30)
    body = {"dataSchema": {"timestampSpec": {}}, "ioConfig": {"inputFormat": {"type": "json"}}}
    spec = loader.file(json.dumps({"type": "index", "spec": body}))
    terminal = closing(Terminal(*loader.command("large", "--spec", spec), cwd=tmp_path))
    wait_for(server.uploading.is_set)
    server.hang_up.set() if status == OUT_OF_REACH else terminal.process.terminate()
    terminal.expect("Nothing was stored.")
    assert terminal.wait() == status


def test_an_absent_server_is_named(tmp_path, closed_port):
    said = Loader(closed_port, tmp_path).load(SALES, status=OUT_OF_REACH)
    assert f"No answer from Henge at [http://{closed_port.address}" in said


def test_the_help_has_examples(tmp_path):
    assert (
        "henge load events.json.gz --datasource events" in run_henge("load", "--help", folder=tmp_path).stdout
    )
