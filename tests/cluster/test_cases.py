"""Replays tests/cases: tasks and queries with their answers, kept as data."""

import json
import subprocess
import sys

import pytest
from processes import HENGE, PROJECT

CASES = PROJECT / "tests" / "cases"


def replay(case, *flags):
    command = [sys.executable, CASES / "replay", HENGE, *flags, case]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(
    "flags", [[], ["--restart"], ["--historicals", "3"]], ids=["running", "restarted", "spread"]
)
@pytest.mark.parametrize("case", sorted(CASES.glob("*/*.json")), ids=lambda case: case.stem)
def test_case(case, flags):
    result = replay(case, *flags)
    assert result.returncode == 0, result.stdout + result.stderr


def test_replay_notices_a_wrong_answer(tmp_path):
    case = json.loads((CASES / "own" / "topn-is-exact.json").read_text())
    case["steps"][-1]["expect"][0]["result"][0]["v"] += 1
    (tmp_path / "wrong.json").write_text(json.dumps(case))
    result = replay(tmp_path / "wrong.json")
    assert result.returncode == 1
    assert "0 passed, 1 failed" in result.stdout
