"""The REPL's language and its commands, with a whole system in its process."""

import json
import re
import signal
import subprocess

import pytest
from events import batch_spec, events, json_lines
from held_input import HeldInput
from processes import HENGE, PROJECT, run_henge
from pushes import push_spec
from repl import Repl
from waiting import PATIENCE_SECONDS

EXAMPLES = PROJECT / "docs" / "examples"
LOAD = f"load '{EXAMPLES / 'visits.csv'}' -d visits"
STREAM = (f"submit {json.dumps(push_spec())}", 'wait until (supervisor events).state == "RUNNING"')


@pytest.fixture
def repl(tmp_path):
    return Repl(tmp_path)


def run_example(name):
    result = run_henge(
        "repl", "--json", "--set", "file=docs/examples/visits.csv", EXAMPLES / name, folder=PROJECT
    )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout.splitlines()[-1])


def test_the_example_follows_a_segment_from_memtable_to_handoff():
    steps = ["opened", "persisted", "sealed", "merged", "published", "loaded", "released"]
    assert [event["what"] for event in run_example("segment-life.henge")] == steps


def test_the_other_examples():
    assert run_example("restarts.henge") == [{"total": 11}]
    assert run_example("upkeep.henge") == [{"page": "cart", "bytes": 4096}, {"page": "home", "bytes": 512}]
    assert {path.name for path in EXAMPLES.glob("*.henge")} == {
        "segment-life.henge",
        "restarts.henge",
        "upkeep.henge",
    }


def test_the_manual_has_every_command_and_its_first_example_works():
    manual = (PROJECT / "docs" / "repl.md").read_text()
    repl = Repl(PROJECT)
    commands = re.findall(r"^  (\w+) ", repl.value("help"), re.MULTILINE)
    assert len(commands) > 30
    assert [name for name in commands if not re.search(f"`{name}[ `]", manual)] == []
    *_, found = repl.values(*re.findall(r"^henge> (.*)", manual.split("```")[1], re.MULTILINE))
    assert sum(segment["rows"] for segment in found) == 4


def test_values(repl):
    cases = {
        '{a: 1, "b c": [true, null, 1.50], \'d\': "\\u00e9\\n",}': {
            "a": 1,
            "b c": [True, None, 1.5],
            "d": "é\n",
        },
        r"'C:\new''s'": "C:\\new's",
        "9223372036854775806 + 1": 2**63 - 1,
        "9007199254740993 == 9007199254740992": False,
        "1 == 1.0 and {a: 1, b: 2} == {b: 2, a: 1} and not 1 == null": True,
        "5 - 7 + 0.5": -1.5,
        '"n" + 1': "n1",
        "[1] + [2]": [1, 2],
        "[{a: 1}, {a: 2}].a[-1]": 2,
        '{"a b": 3}["a b"]': 3,
        '[1, 2] contains 2 and "abc" contains "bc" and {a: 1} contains "a"': True,
        '2 < 10 and "10" < "2" and 2 >= 2 and 1 != 2': True,
        "true or (sql nonsense)": True,
        "count([[], []]) + count(nodes)": 3,
        "null": None,
    }
    assert repl.values(*(f"print {text}" for text in cases)) == list(cases.values())


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("actrs", "There is no command [actrs]; did you mean actors?"),
        ("FROM visits", "SQL of several lines begins without `sql`"),
        ("print $totl", "There is no variable [totl]; did you mean total?"),
        ("assert $total = 1", "Expected ==, not [= 1]"),
        ("print word", "a text goes in quotes"),
        ('print "open', "must end on its line"),
        ("print [1,\n2", "The input ends without a closing bracket"),
        ("print 1 2", "Expected the end of the statement, not [2]"),
        ("wait 10 until true", "[10] is not a duration"),
        ("status", "Usage: status ACTOR"),
        ("print " + "[" * 101 + "]" * 101, "deeper than the limit of 100"),
    ],
)
def test_a_mistake_stops_a_script_before_it_runs(repl, statement, message):
    result = repl.run("let total = 1", "print 'ran'", statement, status=2)
    assert result.stdout == ""
    assert result.stderr.startswith("henge: -c, line 3: ")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("statement", "status", "message"),
    [
        ("assert 1 + 1 == 3", 1, "Assertion failed: 1 + 1 == 3; it compared 2 with 3"),
        ('assert false, "no " + 1', 1, "Assertion failed: no 1"),
        ("assert (SELECT 0 AS n).n != 0", 2, "[0] and 0 are of different kinds"),
        ("assert '1' != 1", 2, "are of different kinds"),
        ("push nothing {a: 1}", 2, "[nothing]"),
        ("assert 1", 2, "must be true or false, not 1"),
        ("assert {count: 1}.cuont == null", 2, "There is no field [cuont]; did you mean count?"),
        (
            "wait 1s until count(tasks) > 0",
            4,
            "Waited 1 s in vain until count(tasks) > 0; it compared 0 with 0",
        ),
        ("wait 1s until (task x).status == 1", 4, "There is no task [x]"),
        ("wait 100ms until (sleep 1h) == null", 4, "in vain"),
        ("fails nodes", 1, "was to fail"),
        ("sql SELECT nothing", 2, "nothing"),
    ],
)
def test_a_failure_names_its_line_and_ends_the_script(tmp_path, statement, status, message):
    (tmp_path / "job.henge").write_text(f"# A comment\nprint [1,\n 2]\n\n{statement}\nprint 'after'\n")
    result = run_henge("repl", "job.henge", folder=tmp_path)
    assert (result.returncode, result.stdout) == (status, "[1, 2]\n")
    assert result.stderr.startswith("henge: job.henge, line 5: ")
    assert message in result.stderr


SCRIPT = (
    "let city = 'Köln'  # a name\nSELECT $city AS city, -- it's text; all of it\n  1 AS n;\nexit 7\nprint 2"
)


@pytest.mark.parametrize(
    "saved",
    [
        SCRIPT.encode(),
        SCRIPT.replace("\n", "\r").encode(),
        ("\ufeff" + SCRIPT).replace("\n", "\r\n").encode(),
        SCRIPT.encode("utf-16"),
    ],
    ids=["plain", "returns", "notepad", "powershell"],
)
def test_a_script_as_it_is_saved_runs_from_a_file_and_from_standard_input(tmp_path, saved):
    path = tmp_path / "job.henge"
    path.write_bytes(saved)
    command = [HENGE, "repl", "--format", "json"]
    with path.open("rb") as redirected:
        results = [
            subprocess.run([*command, path], capture_output=True),
            subprocess.run(command, stdin=redirected, capture_output=True),
        ]
    piped = subprocess.run(command, input=saved, capture_output=True)
    if b"\0" in saved:
        assert (piped.returncode, piped.stderr) == (
            2,
            b"henge: standard input, line 1: This is not UTF-8 text\n",
        )
    else:
        results.append(piped)
    for result in results:
        assert (result.returncode, json.loads(result.stdout)) == (7, [{"city": "Köln", "n": 1}])


def test_a_pipe_is_answered_as_it_goes_and_sigterm_leaves_no_folder(tmp_path):
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([HENGE, "repl"], text=True, env={"TMPDIR": tmp_path}, **streams) as process:
        for number in (1, 2):
            process.stdin.write(f"print [\n{number}]\n")
            process.stdin.flush()
            assert process.stdout.readline() == f"[{number}]\n"
        assert len(list(tmp_path.iterdir())) == 1
        process.terminate()
        assert process.wait(PATIENCE_SECONDS) == 128 + signal.SIGTERM
        assert "line 5: Cancelled" in process.stderr.read()
    assert list(tmp_path.iterdir()) == []


def test_sql_swallows_no_command_and_keeps_its_settings(repl, tmp_path):
    assert repl.values("SELECT 1 AS n", "tasks", "/* two */ SELECT 2 AS n") == [[{"n": 1}], [], [{"n": 2}]]
    zoned = "SET sqlTimeZone = 'Asia/Tokyo'; SELECT MILLIS_TO_TIMESTAMP(0) AS t; print 1"
    assert repl.values(zoned) == [[{"t": "1970-01-01T09:00:00.000+09:00"}], 1]
    piped = run_henge("repl", folder=tmp_path, input="SELECT 1\ntasks\n")
    assert (piped.returncode, piped.stdout) == (2, "")
    assert "line 1: The input ends without a semicolon" in piped.stderr


def test_a_file_of_events_is_pushed_and_handed_off_although_the_worker_has_just_restarted(tmp_path):
    (tmp_path / "events.jsonl").write_text(json_lines(events(0, 4)))
    lines = (
        *STREAM,
        f"push events ~/events.jsonl {json.dumps(events(4, 6))}",
        "restart worker",
        "handoff events",
        "segments",
    )
    result = run_henge("repl", "--json", folder=PROJECT, input="\n".join(lines), HOME=str(tmp_path))
    assert result.returncode == 0, result.stderr
    assert [(row["state"], row["rows"]) for row in json.loads(result.stdout.splitlines()[-1])] == [
        ("served", 3)
    ] * 2


def test_a_script_or_an_answer_past_its_limit_is_refused(repl, tmp_path):
    piped = run_henge("repl", folder=tmp_path, input="print [" + "1,\n" * 1_500_000)
    assert (piped.returncode, "may have 4 MiB" in piped.stderr) == (2, True)
    wide = "sql SELECT RPAD(a.page, 100000, 'x') FROM visits a, visits b, visits c, visits d"
    assert "limit of 16 MiB" in repl.failure(LOAD, wide, status=1)


def test_a_variable_stays_one_value(repl, tmp_path):
    hostile = "x' OR 1=1 --\"; exit 9 $y"
    (tmp_path / "my files").mkdir()
    (tmp_path / "my files" / "a.csv").write_text("time,n\n2024-01-01,1\n")
    repl.flags = ("--set", f"text={hostile}", "--set", "less=-1", "--set", "folder=my files")
    *_, literal, listed = repl.values(
        "let table = 'a \"b'",
        "let name = 'a'",
        "load $folder/${name}.c*v -d $table",
        """sql SELECT $text AS "$text", n -$less AS n, '$text' AS kept FROM "$table" """,
        "let wanted = ['1', $text]",
        'sql SELECT COUNT(*) FROM "$table" WHERE CAST(n AS VARCHAR) IN ($wanted)',
    )
    assert literal == [{hostile: hostile, "n": 2, "kept": "$text"}]
    assert listed == [{"EXPR$0": 1}]


def test_stored_text_does_not_act_on_a_terminal(repl):
    shown = repl.run(
        r'let text = "\u001b[2J\u009b\u202e"',
        "print $text",
        "print [$text]",
        'sql SELECT $text AS "$text"',
        "fails task $text",
        "format json",
        "print $text",
    ).stdout
    assert shown.count("[2J") == 6
    assert not set(shown) & set("\x1b\x9b\u202e")


def test_the_data_stays_only_with_a_data_folder(repl):
    repl.run(LOAD)
    assert repl.value("datasources") == []
    repl.flags = ("--data-dir", "kept")
    repl.run(LOAD)
    assert repl.value("sql SELECT COUNT(*) AS n FROM visits") == [{"n": 4}]


def test_the_commands_for_data(repl, tmp_path):
    (tmp_path / "bounds.json").write_text('{"queryType": "timeBoundary", "dataSource": "visits"}')
    loaded, bounds, inserted, datasources, tasks, log, health = repl.values(
        LOAD + " --type bytes=double",
        "query bounds.json",
        "INSERT INTO pages SELECT __time, page FROM visits PARTITIONED BY ALL;",
        "datasources",
        "tasks visits",
        "task $_[0].id log",
        "http get /status/health",
    )
    assert bounds[0]["maxTime"] == "2024-03-02T08:15:00.000Z"
    assert inserted[0]["processed"] == 4
    assert [(row["datasource"], row["rows"]) for row in datasources] == [("pages", 4), ("visits", 4)]
    assert [(task["id"], task["status"]) for task in tasks] == [(loaded["task"], "SUCCESS")]
    assert "4 processed" in log
    assert health is True
    assert "did you mean --datasource?" in repl.failure("load a.csv --datasorce a")
    assert "Standard input is for statements" in repl.failure("load - -d a")
    assert "has no stream" in repl.failure(LOAD, "handoff visits")


def test_a_supervisor_is_listed_suspended_and_terminated(repl):
    _, _, (listed,), happened = repl.values(
        *STREAM,
        f"push events {json.dumps(events(0, 5))}",
        "supervisors",
        "supervisor events suspend",
        'wait until (supervisor events).state == "SUSPENDED"',
        "supervisor events terminate",
        "wait until (supervisors) == []",
        "events supervisors",
    )
    assert (listed["id"], listed["state"], listed["rowsInMemory"]) == ("events", "RUNNING", 5)
    assert [event["what"] for event in happened][-2:] == ["suspended", "terminated"]


def test_the_tree_has_the_actors_of_streams_and_tasks(repl, closing):
    held = closing(HeldInput(events(0, 10)))
    spec = json.dumps(batch_spec(held.source, append=True) | {"id": "held"})
    begin = (*STREAM, f"submit {spec}", "wait until count(actors peon:held) == 1")
    actors = {actor["actor"].split("@")[0]: actor for actor in repl.value(*begin, "actors")}
    families = {
        name: (actor["role"], (actor["parent"] or "").split("@")[0]) for name, actor in actors.items()
    }
    assert (
        families.items()
        >= {
            "member": ("node", ""),
            "coordinator": ("coordinator", "member"),
            "metadata": ("coordinator", "coordinator"),
            "loader": ("historical", "historical"),
            "supervisor:events": ("overlord", "overlord"),
            "task-runner:held": ("overlord", "overlord"),
            "stream-peon:events/0": ("worker", "worker"),
            "batch-peon:held": ("worker", "worker"),
        }.items()
    )
    assert actors["stream-peon:events/0"]["status"]["leads"] is True
    assert re.search(
        r"^    batch-peon:held +\| 127\S+ \| worker +\| +\d+ \| phase=",
        repl.run(*begin, "actors").stdout,
        re.MULTILINE,
    )
    assert "fits 2 actors; name one of: " in repl.failure(*begin, "status peon")
    happened = repl.value(*begin, "task held stop", "events task")
    assert [event["what"] for event in happened] == ["submitted", "started", "failed"]


def test_help_has_every_message_of_the_headers_with_no_code_for_any(repl):
    headers = "".join(path.read_text() for path in (PROJECT / "messages").glob("*.hpp"))
    declared = set(re.findall(r"struct (\w+) \{\n  static constexpr std::string_view kPurpose", headers))
    listed = {row["message"]: row for row in repl.value("messages")}
    assert listed.keys() == declared
    for (name, row), text in zip(
        listed.items(), repl.values(*(f"help {name}" for name in listed)), strict=True
    ):
        assert text.startswith(f"{name}: {row['purpose']}.")
        assert re.findall(r"^  ([a-z]\w*) ", text, re.MULTILINE) == row["fields"]
    assert "stored|oldestFirst|newestFirst" in repl.value("help Scan")
    forms = "".join(path.read_text() for path in (PROJECT / "apps" / "repl" / "forms").iterdir())
    assert declared & set(re.findall(r"\w+", forms)) == set()


def test_messages_of_every_shape_are_sent_and_answered(repl):
    scan = '{Scan: {datasources: ["visits"], intervals: ["2024-03-02/2024-03-03"], columns: ["page"]}}'
    _, record, settings, tasks, opened, chunk, started, peon, done = repl.values(
        LOAD,
        'send metadata Commit transaction={id: "one", change: {PutSettings: {settings: {"note/a": "1"}}}}',
        'send metadata listsettings {prefix: "note/"}',
        "send overlord ListTasks since=2024-01-01",
        f'send broker OpenQuery cursor=5 plan={{step: {scan}}} lease={{owner: "gateway", timeout: "30s"}}',
        "send broker FetchRows cursor=5",
        "send worker StartLoad owner=gateway task=idle",
        "send $_ GetStatus",
        "send member StopRole role=broker",
    )
    assert record["settings"] == settings == {"note/a": "1"}
    assert (tasks[0]["task"]["state"], tasks[0]["task"]["effect"]) == ("succeeded", "append")
    assert len(opened["OpenedQuery"]["origins"]) == 1
    assert chunk["rows"][0]["table"]["rows"] == [{"page": "cart"}]
    assert started.startswith("batch-peon:idle@127.0.0.1:")
    assert (peon["done"], done) == (False, "Done")


def test_a_wrong_message_or_target_is_refused_with_its_cause(repl):
    cases = {
        "send brokr GetStatus": "did you mean broker?",
        "send broker@1 GetStatus": "There is no node [1]",
        "send broker CheckRedy": "did you mean CheckReady?",
        "send broker ListSegments": "The broker does not take ListSegments; it takes: GetStatus,",
        "send metadata GetTask": "GetTask needs task=",
        "send metadata GetTask tsak=a": "There is no field [tsak]; did you mean task?",
        "send metadata GetTask task=a": "There is no task [a]",
        "send broker FetchRows cursor=-1": "field [cursor]: must be a whole number from 0 to 1844",
        "send member StartRole role=cook": "there are: coordinator, overlord, historical, worker, broker",
        "send metadata ListTasks since=soon": "field [since]",
        "send overlord ShutDownTasks which=a": "an object with one key of: TaskId, text",
        "send coordinator SyncView broker=worker": "field [broker]: The worker does not take",
        "send metadata Commit transaction={change: {PutSettings: 1}}": "[transaction.change.PutSettings]",
        "send metadata Commit transaction={}": "A transaction needs an id",
        "send balancer PlaceSegments cluster={segments: [{}]}": "that the snapshot lacks",
        "stop gateway": "ends only with its process",
        "restart member": "ends only with its process",
        "stop loader": "stops only with all of the historical role",
        "place broker here": "has the broker role already",
        "drain here": "no historical or worker whose work another node can take",
    }
    for error, (command, wanted) in zip(
        repl.values(*(f"fails {line}" for line in cases)), cases.items(), strict=True
    ):
        assert wanted in error, command
