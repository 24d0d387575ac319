"""A node's log: its forms, its levels and its files."""

import json
import re
from datetime import datetime

import pytest
from edge import EdgeNode, WebAuthority
from events import batch_spec, events
from repl import Repl
from test_command_line import refusal

AWKWARD = 'say "hi" \\ %v {} \u00e9\n\x1b[2J\u009b'


def test_json_lines_are_json_whatever_a_message_holds(closing, tmp_path):
    node = closing(EdgeNode(tmp_path / "node", ["--log-format", "json"]))
    node.data_dir = bytes(tmp_path / AWKWARD) + b"\xff"
    node.start().await_ready()
    lines = [json.loads(line) for line in (tmp_path / "node/log").read_bytes().decode().split("\n")[:-1]]
    assert all(list(line) == ["time", "level", "message"] for line in lines)
    (start,) = (line for line in lines if "serves http://" in line["message"])
    assert start["level"] == "info"
    assert start["message"].endswith('say "hi" \\ %v {} \u00e9  [2J  ]')
    assert datetime.fromisoformat(start["time"]).utcoffset().total_seconds() == 0


def test_a_file_takes_the_log_at_once_and_is_added_to(closing, tmp_path):
    file = tmp_path / "logs" / "henge.log"
    node = closing(EdgeNode(tmp_path / "node", ["--log-file", file])).start().await_ready()
    node.restart()
    assert len(re.findall(r"(?m)^\d{4}-\S+Z info +Node \S+ serves http://", file.read_text())) == 2
    assert node.log() == ""


def test_files_are_rotated_and_the_oldest_deleted(closing, tmp_path):
    folder = tmp_path / "logs"
    flags = ["--log-file", folder / "henge.log", "--log-file-size", "1K", "--log-files", "2"]
    node = closing(EdgeNode(tmp_path / "node", [*flags, "--log-format", "json"])).start().await_ready()
    tasks = [node.load(batch_spec(events(0, 1)) | {"id": f"task-{at}-{'x' * 150}"}) for at in range(16)]
    node.kill()
    files = sorted(folder.iterdir())
    assert [file.name for file in files] == ["henge.1.log", "henge.2.log", "henge.log"]
    assert all(file.stat().st_size <= 1024 for file in files)
    kept = "".join(json.loads(line)["message"] for file in files for line in file.read_text().splitlines())
    assert (tasks[0] in kept, tasks[-1] in kept) == (False, True)


@pytest.mark.parametrize(
    ("level", "levels"), [("info", {"info", "warning"}), ("warning", {"warning"}), ("error", set())]
)
def test_lines_below_the_level_are_dropped(closing, tmp_path, level, levels):
    node = closing(
        EdgeNode(tmp_path / "node", ["--log-level", level], authority=WebAuthority(tmp_path / "ca"))
    )
    node.start().await_ready().key.unlink()
    assert node.get("/status/health").status == 200
    assert {line.split()[1] for line in node.log().splitlines()} == levels


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (
            ["--log-file", "taken/henge.log"],
            "--log-file cannot be written: Failed opening file taken/henge.log",
        ),
        (["--log-file", "."], "--log-file takes a plain file"),
        (["--log-files", "3"], "--log-files needs --log-file"),
        (["--log-file-size", "1M"], "--log-file-size needs --log-file"),
        (["--log-file", "a", "--log-file-size", "0"], "--log-file-size"),
        (["--log-file", "a", "--log-files", "-1"], "--log-files"),
        (["--log-format", "xml"], "--log-format: takes one of text, json, not [xml]"),
        (["--log-level", "loud"], "--log-level: takes one of info, warning, error, not [loud]"),
    ],
    ids=str,
)
def test_a_bad_flag_is_one_line_at_start(tmp_path, flags, message):
    (tmp_path / "taken").touch()
    assert message in refusal(*flags, folder=tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["taken"]


def test_a_repl_leaves_a_configs_log_file_to_the_server(tmp_path):
    (tmp_path / "henge.toml").write_text('log-file = "henge.log"\nlog-files = 3\n')
    assert "info" in Repl(tmp_path, "--config", "henge.toml", "--log").run("nodes").stderr
    assert not (tmp_path / "henge.log").exists()
