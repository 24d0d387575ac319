"""scripts/demo and scripts/cluster, without the build that they do first."""

import contextlib
import itertools
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from client import Client
from processes import BUILD, PROJECT
from waiting import PATIENCE_SECONDS, wait_until_equal


@pytest.fixture
def start_script(tmp_path):
    """In a process group of its own, as at a terminal, and with `tmp_path` as its only place for files."""
    started = []

    def start(name, *arguments):
        started.append(
            subprocess.Popen(
                [sys.executable, PROJECT / "scripts" / f"{name}.py", *map(str, arguments)],
                cwd=tmp_path,
                env=os.environ | {"HENGE_BUILD_DIR": str(BUILD), "TMPDIR": str(tmp_path)},
                stdout=subprocess.PIPE,
                text=True,
                start_new_session=True,
            )
        )
        return started[-1]

    yield start
    for script in started:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(script.pid, signal.SIGKILL)
        script.communicate()


def check_clean_end(script, folder):
    assert script.wait(PATIENCE_SECONDS) == 0
    with pytest.raises(ProcessLookupError):
        os.killpg(script.pid, 0)
    assert list(folder.iterdir()) == []


def test_the_demo_ends_by_itself_with_every_event_counted(start_script, tmp_path):
    demo = start_script("demo", "--seconds", 1)
    check_clean_end(demo, tmp_path)
    assert re.search(r"Sent ([1-9][\d,]*) events, and Henge counts \1\.", demo.stdout.read())


@pytest.mark.parametrize(
    ("send", "ending"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)], ids=["ctrl-c", "kill"]
)
def test_answers_change_and_the_curl_line_works_until_it_is_stopped(start_script, tmp_path, send, ending):
    demo = start_script("demo", "--seconds", PATIENCE_SECONDS)
    console = urlsplit(re.search(r"http://[^,]+", next(line for line in demo.stdout if "console" in line))[0])
    curl = shlex.split(next(line for line in demo.stdout if "curl" in line))
    totals = (match[1] for line in demo.stdout if (match := re.search(r"([1-9][\d,]*) events .*/", line)))
    first = next(totals)
    assert any(later != first for later in totals)

    url = urlsplit(curl[1])
    assert Client(url.netloc).post(url.path, json.loads(curl[-1])).json()[0]["result"]
    assert b"<title>Henge" in Client(console.netloc).get(console.path).body
    [datasource] = Client(console.netloc).get("/druid/v2/datasources").json()
    assert console.fragment == f"/explore/{datasource}"
    send(demo.pid, ending)
    check_clean_end(demo, tmp_path)


def test_the_cluster_does_what_it_suggests_and_outlives_its_leader(start_script, tmp_path):
    cluster = start_script("cluster", "--restart-seconds", 1)
    introduction = "".join(itertools.takewhile(lambda line: "Ctrl-C" not in line, cluster.stdout))
    commands = dict(re.findall(r"^  (.+?): +(.+)$", introduction, re.MULTILINE))
    rows = re.findall(r"^(\S+) +\S+ +(127\S+) +(\d+)$", introduction, re.MULTILINE)
    assert len(rows) == 6, introduction

    def do(purpose):
        return subprocess.run(
            commands[purpose], shell=True, check=True, capture_output=True, text=True
        ).stdout

    def load_and_query(loads):
        task = json.loads(do("Load 16 events"))["task"]
        assert Client(rows[-1][1]).await_task(task)["status"] == "SUCCESS"
        assert sum(row["n"] for row in json.loads(do("Query them"))) == 16 * loads

    def await_line(text):
        assert any(text in line for line in cluster.stdout)

    load_and_query(1)
    wait_until_equal(
        lambda: [node["currSize"] > 0 for node in json.loads(do("See the replicas"))], [True] * 2
    )
    leader, standby = sorted(rows[1:3], key=lambda row: row[2] != commands["Kill the leader"].split()[-1])
    assert leader[1] in do("See who leads")
    do("Kill the leader")
    await_line(f"{leader[0]} runs again")
    wait_until_equal(lambda: standby[1] in do("See who leads"), True)
    wait_until_equal(lambda: Client(rows[-1][1]).get("/druid/indexer/v1/leader").status, 200)
    load_and_query(2)

    do("Freeze a data node")
    assert sum(row["n"] for row in json.loads(do("Query them"))) == 32
    os.killpg(cluster.pid, signal.SIGINT)
    check_clean_end(cluster, tmp_path)
