"""The demo, without the build that scripts/demo does first."""

import contextlib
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
from waiting import PATIENCE_SECONDS


@pytest.fixture
def start_demo(tmp_path):
    """In a process group of its own, as at a terminal, and with `tmp_path` as its only place for files."""
    started = []

    def start(seconds):
        started.append(
            subprocess.Popen(
                [sys.executable, PROJECT / "scripts" / "demo.py", "--seconds", str(seconds)],
                cwd=tmp_path,
                env=os.environ | {"HENGE_BUILD_DIR": str(BUILD), "TMPDIR": str(tmp_path)},
                stdout=subprocess.PIPE,
                text=True,
                start_new_session=True,
            )
        )
        return started[-1]

    yield start
    for demo in started:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(demo.pid, signal.SIGKILL)
        demo.communicate()


def check_clean_end(demo, folder):
    assert demo.wait(PATIENCE_SECONDS) == 0
    with pytest.raises(ProcessLookupError):
        os.killpg(demo.pid, 0)
    assert list(folder.iterdir()) == []


def test_it_ends_by_itself_with_every_event_counted(start_demo, tmp_path):
    demo = start_demo(1)
    check_clean_end(demo, tmp_path)
    assert re.search(r"Sent ([1-9][\d,]*) events, and Henge counts \1\.", demo.stdout.read())


@pytest.mark.parametrize(
    ("send", "ending"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)], ids=["ctrl-c", "kill"]
)
def test_answers_change_and_the_curl_line_works_until_it_is_stopped(start_demo, tmp_path, send, ending):
    demo = start_demo(PATIENCE_SECONDS)
    curl = shlex.split(next(line for line in demo.stdout if "curl" in line))
    totals = (match[1] for line in demo.stdout if (match := re.search(r"([1-9][\d,]*) events .*/", line)))
    first = next(totals)
    assert any(later != first for later in totals)

    url = urlsplit(curl[1])
    assert Client(url.netloc).post(url.path, json.loads(curl[-1])).json()[0]["result"]
    send(demo.pid, ending)
    check_clean_end(demo, tmp_path)
