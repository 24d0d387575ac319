"""`henge sql` and `henge query`, in pipes and on a terminal."""

import csv
import io
import json
import os
import re
import signal
import subprocess
import unicodedata
from pathlib import Path

import pytest
from client import QUERIES
from events import COUNT, COUNT_ALL, batch_spec, data_schema, events, query_of
from held_input import HeldInput
from processes import HENGE, run_henge
from terminal import CTRL_C, CTRL_D, Terminal
from waiting import PATIENCE_SECONDS, wait_for, wait_until_equal

ROWS = 1500
FIRST_DAY = "2024-01-01T00:00:00.000Z"
CROSSED = "events a CROSS JOIN events b CROSS JOIN events c CROSS JOIN events d"
ENDLESS_SUM = f"SELECT SUM(a.id * b.id * c.id * d.id) FROM {CROSSED}"
ENDLESS_ROWS = f"SELECT a.id, RPAD(b.page, 1000, '.') AS page FROM {CROSSED}"
ESCAPES = "\x1b]0;title\x07\x1b[2J\r\x08\x7f\x9b31m\u202e"
FORMULAS = ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1", "\r=1", " =1", "\n=1", "\uff1d1", "-Infinity", "-1e"]


@pytest.fixture(scope="module")
def server(start):
    node = start()
    node.load(batch_spec(events(0, ROWS)))
    return node


@pytest.fixture
def environment(server):
    return os.environ | {"HENGE_URL": server.address}


@pytest.fixture
def run(server, tmp_path):
    return lambda *words, **options: run_henge(*words, folder=tmp_path, HENGE_URL=server.address, **options)


@pytest.fixture
def printed(environment, tmp_path):
    """What a command that succeeds writes to a pipe, with its line ends as they are."""

    def output(*words, input=""):
        options = {"cwd": tmp_path, "env": environment, "timeout": PATIENCE_SECONDS}
        result = subprocess.run([HENGE, *words], input=input.encode(), capture_output=True, **options)
        assert (result.returncode, result.stderr) == (0, b"")
        return result.stdout.decode()

    return output


@pytest.fixture
def on_terminal(closing, environment):
    return lambda *words, **options: closing(Terminal(HENGE, *words, env=environment, **options))


@pytest.fixture
def shown(on_terminal):
    def screen(*words, status=0, **options):
        terminal = on_terminal(*words, **options)
        assert terminal.wait() == status, terminal.text()
        return terminal.text()

    return screen


@pytest.fixture
def piped(environment):
    started = []

    def start(*words):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen([HENGE, *words], env=environment, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def await_queries(server, count):
    wait_until_equal(lambda: server.role_total("broker", "queries"), count)


def read_csv(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def width_of(line):
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) == "W") for c in line)


def test_a_terminal_gets_a_table_and_a_pipe_json_lines(shown, printed):
    statement = "SELECT page, SUM(id) AS total FROM events WHERE id IN (1, 100) GROUP BY 1"
    table = "page   | total\n-------+------\npage-1 |     1\npage-2 |   100\n(2 rows)\n"
    assert shown("sql", statement) == printed("sql", statement, "--format", "table") == table
    assert printed("sql", statement) == '{"page":"page-1","total":1}\n{"page":"page-2","total":100}\n'


def test_values_and_names_survive_each_format(printed):
    statement = """SELECT 9223372036854775807 AS a, -0.1e0 - 0.2e0 AS a, CAST(NULL AS VARCHAR) AS a_2,
        '' AS e, 1 = 1 AS f, ARRAY[1, 2] AS l, 'x,"y"' AS q"""
    row = (
        '{"a":9223372036854775807,"a_3":-0.30000000000000004,"a_2":null,"e":"","f":true,"l":[1,2],'
        '"q":"x,\\"y\\""}'
    )
    assert printed("sql", statement, "--format", "jsonl") == f"{row}\n"
    assert printed("sql", statement, "--format", "json") == f"[\n{row}\n]\n"
    assert printed("sql", statement, "--format", "CSV") == (
        'a,a,a_2,e,f,l,q\n9223372036854775807,-0.30000000000000004,,"",true,"[1,2]","x,""y"""\n'
    )
    cells = printed("sql", statement, "--format", "table").splitlines()[2]
    assert cells == '9223372036854775807 | -0.30000000000000004 | NULL |   | true | [1,2] | x,"y"'


def test_a_table_has_an_exponent_only_for_extreme_numbers(printed):
    table = printed("sql", "SELECT 9.385573e7, 1e-4, -1.23456789012e10, 1e30, 1e-30", "--format", "table")
    cells = table.splitlines()[2].replace("|", " ").split()
    assert cells == ["93855730.0", "0.0001", "-12345678901.2", "1.0E30", "1.0E-30"]


def test_numbers_keep_their_digits_across_the_pieces_of_a_long_answer(server, printed):
    statement = """SELECT -1e-20 / (1 + a.id * 7 + b.id) AS x, a.id - 9223372036854775807 AS n,
        a.id / 7e0 AS y FROM events a CROSS JOIN events b WHERE b.id < 30"""
    lines = server.post_sql(statement, resultFormat="objectLines").body.decode().split()
    assert len(lines) == 30 * ROWS
    assert printed("sql", statement).split() == lines


@pytest.mark.parametrize(
    ("name", "text"),
    [("table", "id | page\n---+-----\n(0 rows)\n"), ("csv", "id,page\n"), ("json", "[]\n"), ("jsonl", "")],
)
def test_an_empty_result_has_its_header(printed, name, text):
    assert printed("sql", "SELECT id, page FROM events WHERE id < 0", "--format", name) == text


def test_a_long_table_repeats_its_header(shown):
    lines = shown("sql", "SELECT id FROM events ORDER BY id").splitlines()
    assert [int(line) for line in lines if line.strip().isdigit()] == list(range(ROWS))
    assert (lines.count("id"), lines[-1]) == (2, f"({ROWS} rows)")


def test_a_table_wraps_text_and_aligns_wide_characters(shown):
    text = "東京 cafe\u0301 🙂 " * 12
    lines = shown("sql", "SELECT ? AS t, 1234567890123 AS n", "--param", text, columns=50).splitlines()[:-1]
    assert {width_of(re.split("[|+]", line)[0]) for line in lines} == {35}
    assert max(map(width_of, lines)) == 50
    assert "".join(line.split("|")[0] for line in lines[2:]).replace(" ", "") == text.replace(" ", "")


def test_a_table_too_wide_for_the_terminal_becomes_records(shown):
    columns = ", ".join(f"id + {10**17 + at} AS c{at}" for at in range(5))
    lines = shown("sql", f"SELECT {columns} FROM events WHERE id < 2", columns=40).splitlines()
    cells = [line for line in lines[:-1] if not line.startswith("-")]
    assert cells == [f"c{at} | {10**17 + at + row}" for row in range(2) for at in range(5)]
    assert str(10**17) in shown("sql", f"SELECT {10**17} AS n", columns=8)


@pytest.mark.parametrize("name", ["table", "csv", "raw-csv", "json", "jsonl"])
def test_no_value_or_name_acts_on_a_terminal(on_terminal, name):
    terminal = on_terminal(
        "sql", f'SELECT ? AS "{ESCAPES}"', "--param", ESCAPES, "--format", name, columns=200
    )
    assert terminal.wait() == 0
    assert terminal.text().replace("\n", "").isprintable()
    if name == "jsonl":
        assert json.loads(terminal.text()) == {ESCAPES: ESCAPES}
    elif name != "json":
        assert terminal.text().count(r"\x1b]0;title\x07\x1b[2J\r\x08\x7f\u009b31m\u202e") == 2


def test_no_error_or_nested_answer_acts_on_a_terminal(shown, tmp_path):
    message = shown("sql", f'SELECT "{ESCAPES}" FROM events', status=2)
    assert r"\x1b[2J" in message and message.strip().isprintable()
    path = tmp_path / "query.json"
    path.write_text(json.dumps(COUNT_ALL | {"aggregations": [COUNT | {"name": ESCAPES}]}))
    answer = shown("query", path, "--nested")
    assert answer.replace("\n", "").isprintable()
    assert json.loads(answer) == [{"timestamp": FIRST_DAY, "result": {ESCAPES: ROWS}}]


def test_csv_holds_no_formula_unless_it_is_raw(printed):
    harmless = ["-5", "-1.5e3", "a=b", "x\ny", "a;b"]
    texts = FORMULAS + harmless
    words = ["sql", 'SELECT -7 AS "=name"' + ", ?" * len(texts), *(f"--param={text}" for text in texts)]
    header, row = read_csv(printed(*words, "--format", "csv"))
    assert (header[0], row) == ("'=name", ["-7", *("'" + text for text in FORMULAS), *harmless])
    header, row = read_csv(printed(*words, "--format", "raw-csv"))
    assert (header[0], row) == ("=name", ["-7", *texts])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_are_read_as_people_save_them(printed, tmp_path, encoding, newline):
    (tmp_path / "a.sql").write_text("-- Why\nSELECT 'é\n東' AS t;\n\n", encoding=encoding, newline=newline)
    assert json.loads(printed("sql", "--file", "a.sql")) == {"t": "é\n東"}
    (tmp_path / "a.json").write_text(json.dumps(COUNT_ALL, indent=2), encoding=encoding, newline=newline)
    assert json.loads(printed("query", "a.json"))["rows"] == ROWS


def test_a_statement_may_be_piped_or_typed_or_start_with_a_comment(printed, on_terminal):
    assert printed("sql", input="SELECT 1 AS n") == printed("sql", "-", input="SELECT 1 AS n") == '{"n":1}\n'
    assert printed("sql", "-- Why\nSELECT 1 AS n") == printed("sql", "--Why\nSELECT 1 AS n") == '{"n":1}\n'
    terminal = on_terminal("sql")
    terminal.expect("Ctrl-D")
    terminal.type("SELECT 6 * 7 AS n\n" + CTRL_D)
    assert terminal.wait() == 0
    assert terminal.text().endswith("42\n(1 row)\n")


def test_flags_reach_the_context_and_the_parameters(printed):
    statement = "SELECT __time AS t FROM events WHERE id >= ? AND page <> ? ORDER BY 1"
    flags = [
        "--param",
        "2",
        "--param",
        "' OR 1=1",
        "--time-zone",
        "Asia/Tokyo",
        "--context",
        "sqlOuterLimit=1",
    ]
    assert printed("sql", *flags, statement) == '{"t":"2024-01-01T09:00:00.002+09:00"}\n'


@pytest.mark.parametrize(
    ("words", "status", "named"),
    [
        (["sql", "SELECT pgae FROM events"], 2, "did you mean 'page'"),
        (["sql", "SELECT 1; SELECT 2"], 2, "line [1]"),
        (["sql", "SELECT 1", "--param", "a"], 2, "--param"),
        (["sql", "SELECT 1", "--format", "xml"], 2, "jsonl"),
        (["sql", "SELECT 1", "--context", "a"], 2, "KEY=VALUE"),
        (["sql", "SELECT 1", "--timeout-seconds", "-1"], 2, "--timeout-seconds"),
        (["sql", "SELECT 1", "--time-zone", "Mars"], 2, "Mars"),
        (["sql", b"SELECT '\xe9'"], 2, "UTF-8"),
        (["sql"], 2, "no query in standard input"),
        (["sql", "latin.sql"], 2, "--file"),
        (["sql", "--file", "latin.sql"], 2, "Line 2 of [latin.sql] is not UTF-8"),
        (["sql", "--file", "/dev/zero"], 2, "64 MiB"),
        (["sql", "INSERT INTO a SELECT pgae FROM events PARTITIONED BY ALL"], 2, "did you mean 'page'"),
        (["sql", ENDLESS_SUM, "--timeout-seconds", "0.05"], 4, "time"),
        (["query", "absent.json"], 2, "[absent.json]: No such file"),
        (["query", "."], 2, "Is a directory"),
        (["query", "broken.json"], 2, "In [broken.json]"),
    ],
    ids=lambda part: str(part)[:40],
)
def test_a_failure_has_its_exit_code_and_one_line(run, tmp_path, words, status, named):
    (tmp_path / "latin.sql").write_text("SELECT\n'é'", encoding="latin-1")
    (tmp_path / "broken.json").write_text('{"queryType": ')
    result = run(*words)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (status, "", 1), result.stderr
    assert named in result.stderr


def test_the_address_comes_from_the_flag_the_variable_or_the_file(server, closed_port, tmp_path):
    def ask(*flags, url):
        return run_henge("sql", "SELECT 1", "--config", "a.toml", *flags, folder=tmp_path, HENGE_URL=url)

    (tmp_path / "a.toml").write_text(f'url = "http://{server.address}/"\nmemory = "1G"\n')
    assert ask(url="").returncode == ask("--url", server.address, url=closed_port.address).returncode == 0
    refused = ask(url=f"http://ada:hunter2@{closed_port.address}")
    assert (refused.returncode, "hunter2" in refused.stderr) == (3, False)
    assert closed_port.address in refused.stderr and "henge serve" in refused.stderr


@pytest.mark.parametrize("command", ["sql", "query"])
def test_the_examples_of_the_help_work(printed, environment, tmp_path, command):
    (tmp_path / "report.sql").write_text("SELECT page FROM events LIMIT 1")
    (tmp_path / "top-pages.json").write_text(json.dumps(GROUPS))
    examples = printed(command, "--help").split("Examples:")[1]
    variables = environment | {"PATH": f"{HENGE.parent}:{os.environ['PATH']}"}
    subprocess.run(["sh", "-ec", examples], cwd=tmp_path, env=variables, timeout=PATIENCE_SECONDS, check=True)
    (saved,) = tmp_path.glob("*.csv")
    assert "page-0" in saved.read_text()


def test_a_closed_pipe_ends_the_query_quietly(server, piped):
    process = piped("sql", ENDLESS_ROWS)
    assert json.loads(process.stdout.readline()).keys() == {"id", "page"}
    process.stdout.close()
    assert (process.wait(PATIENCE_SECONDS), process.stderr.read()) == (128 + signal.SIGPIPE, b"")
    await_queries(server, 0)


@pytest.mark.parametrize("word", ["SELECT 1", "--help"])
def test_a_full_disk_is_an_error(on_terminal, word):
    with open("/dev/full", "w") as full:
        terminal = on_terminal("sql", word, stdout=full)
    assert terminal.wait() == 1
    assert "Cannot write to standard output" in terminal.text()


@pytest.mark.parametrize("name", ["table", "csv", "json"])
@pytest.mark.measures_memory
def test_memory_does_not_grow_with_the_answer(piped, name):
    process = piped("sql", ENDLESS_ROWS, "--format", name)

    def heap_after(mebibytes):
        assert len(process.stdout.read(mebibytes << 20)) == mebibytes << 20
        return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) << 10

    # A table's first page, and the allocator's spare memory, take that long to settle.
    early = heap_after(24)
    assert heap_after(48) - early < 12 << 20


def test_an_answer_that_is_cut_is_a_failure(server, piped):
    process = piped("sql", ENDLESS_ROWS, "--format", "json", "--context", "sqlQueryId=cut\x1b\x7f\x9bé")
    process.stdout.readline()
    server.cancel("cut\x1b\x7f\x9bé")
    rest, message = process.communicate(timeout=PATIENCE_SECONDS)
    assert (process.returncode, rest.rstrip().endswith(b"]")) == (3, False)
    assert b"Rows are missing" in message
    assert "[cut    é] was cut short" in server.log()


def test_ctrl_c_cancels_the_query_on_the_server(server, on_terminal):
    await_queries(server, 0)
    terminal = on_terminal("sql", ENDLESS_SUM)
    await_queries(server, 1)
    terminal.type(CTRL_C)
    assert terminal.wait() == 130
    await_queries(server, 0)


def test_sigterm_ends_a_command_whose_reader_has_stalled(server, piped):
    process = piped("sql", ENDLESS_ROWS)
    process.stdout.readline()
    process.terminate()
    assert process.wait(PATIENCE_SECONDS) == 128 + signal.SIGTERM
    await_queries(server, 0)


def test_a_broker_that_lost_contact_warns(start_pair, tmp_path):
    leader, joiner = start_pair("coordinator,overlord,worker", "broker,historical")
    leader.load(batch_spec(events(0, 10)))
    leader.kill()
    wait_for(lambda: "X-Henge-Stale" in joiner.post(QUERIES, COUNT_ALL).headers)
    result = run_henge("sql", "SELECT COUNT(*) AS n FROM events", "--url", joiner.address, folder=tmp_path)
    assert (result.returncode, result.stdout) == (0, '{"n":10}\n')
    assert result.stderr.startswith("henge: warning: The broker is out of contact")


def test_insert_and_replace_are_awaited(server, printed, run):
    source = "SELECT __time, id FROM events WHERE id < {} PARTITIONED BY DAY"
    counts = json.loads(printed("sql", "/* Why */ insert INTO copy " + source.format(10)))
    assert (counts["datasource"], counts["processed"], counts["segments"]) == ("copy", 10, 2)
    printed(
        "sql", "SET rowsPerSegment = 9; REPLACE INTO copy OVERWRITE ALL " + source.format("?"), "--param=3"
    )
    assert "PLAN" in json.loads(printed("sql", "EXPLAIN PLAN FOR INSERT INTO copy " + source.format(5)))
    failed = run("sql", "INSERT INTO copy " + source.format(0), "--context", "failOnEmptyInsert=true")
    assert (failed.returncode, "InsertCannotBeEmpty" in failed.stderr) == (1, True)
    assert server.sql_rows("SELECT id FROM copy ORDER BY id") == [[0], [1], [2]]


def test_ctrl_c_shuts_the_task_down(server, on_terminal, closing):
    held = closing(HeldInput(events(0, 10)))
    source = f"""TABLE(EXTERN('{json.dumps(held.source)}', '{{"type": "json"}}')) EXTEND (id BIGINT)"""
    statement = f"INSERT INTO held SELECT id FROM {source} PARTITIONED BY ALL"
    terminal = on_terminal("sql", statement, "--context", "sqlQueryId=held")
    held.await_readers()
    terminal.type(CTRL_C)
    assert terminal.wait() == 130
    assert "Task [query-held] was cancelled, and stored nothing" in terminal.text()
    assert server.task_status("query-held")["status"] == "FAILED"


FIRST_TWO = {"intervals": ["2024-01-01/2024-01-01T00:00:00.003"]}
COUNTED = FIRST_TWO | {"aggregations": [COUNT]}
PAGE = {"type": "default", "dimension": "page", "outputName": "p"}
GROUPS = query_of("groupBy", dimensions=[PAGE], **COUNTED)
AS_ARRAYS = {"context": {"resultAsArray": True}}
PAGES = f"timestamp,p,rows\n{FIRST_DAY},page-0,1\n{FIRST_DAY},page-2,1\n"
SCAN = query_of("scan", columns=["id", "page"], **FIRST_TWO)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        (query_of("timeseries", **COUNTED), f"timestamp,rows\n{FIRST_DAY},2\n"),
        (query_of("topN", dimension=PAGE, metric="rows", threshold=5, **COUNTED), PAGES),
        (GROUPS, PAGES),
        (GROUPS | AS_ARRAYS, "p,rows\npage-0,1\npage-2,1\n"),
        (GROUPS | AS_ARRAYS | {"granularity": "day"}, PAGES),
        (GROUPS | {"intervals": ["1999/2000"]}, "timestamp,p,rows\n"),
        (SCAN, "id,page\n0,page-0\n2,page-2\n"),
        (SCAN | {"resultFormat": "compactedList", "batchSize": 1}, "id,page\n0,page-0\n2,page-2\n"),
        (SCAN | {"columns": ["id", "__time"], "limit": 1}, f"id,__time\n0,{FIRST_DAY}\n"),
        (SCAN | {"intervals": ["1999/2000"]}, "id,page\n"),
        (
            query_of(
                "search", searchDimensions=["page"], query={"type": "contains", "value": "2"}, **FIRST_TWO
            ),
            f"timestamp,dimension,value,count\n{FIRST_DAY},page,page-2,1\n",
        ),
        (query_of("timeBoundary", bound="minTime"), f"timestamp,minTime\n{FIRST_DAY},{FIRST_DAY}\n"),
    ],
    ids=lambda part: part["queryType"] if isinstance(part, dict) else "",
)
def test_each_native_answer_becomes_rows(server, printed, query, text):
    assert printed("query", "--format", "csv", input=json.dumps(query)) == text
    assert json.loads(printed("query", "-", "--nested", input=json.dumps(query))) == server.query(query)


def test_segment_metadata_has_a_row_for_each_column(printed):
    query = json.dumps(query_of("segmentMetadata", merge=True))
    rows = {row["column"]: row for row in json.loads(printed("query", "--format", "json", input=query))}
    assert rows.keys() == {"__time", "id", "partition", "offset", "page"}
    assert [rows["page"][fact] for fact in ("numRows", "typeSignature", "cardinality")] == [ROWS, "STRING", 7]


def test_a_scan_whose_columns_change_loses_none(server, run, printed):
    for number, dimensions in enumerate((["id", "page"], ["page"])):
        schema = data_schema(dimensions) | {"dataSource": "mixed"}
        server.load(batch_spec(events(number, number + 1), schema=schema, append=True))
    scan = query_of("scan", dataSource="mixed")
    narrowing = read_csv(printed("query", "--format", "csv", input=json.dumps(scan)))
    assert [row[1:] for row in narrowing] == [["id", "page"], ["0", "page-0"], ["", "page-1"]]
    assert printed("query", "--format", "table", input=json.dumps(scan)).count("__time") == 2
    widening = run("query", "--format", "csv", input=json.dumps(scan | {"order": "descending"}))
    assert (widening.returncode, "column [id]" in widening.stderr) == (2, True)
