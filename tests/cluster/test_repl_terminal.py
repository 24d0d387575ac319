"""The REPL on a pseudo-terminal."""

import json
import os
import re
import signal

import pytest
from client import Client
from events import batch_spec, events
from held_input import HeldInput
from processes import HENGE
from terminal import CTRL_C, CTRL_D, Terminal
from waiting import wait_until_equal

PROMPT = "henge> "
MORE = "  ...> "
UP, LEFT, CTRL_A, CTRL_R, CTRL_Z = "\x1b[A", "\x1b[D", "\x01", "\x12", "\x1a"


class Shell(Terminal):
    def __init__(self, home, columns=100):
        environment = os.environ | {"HOME": str(home), "TMPDIR": str(home), "TERM": "xterm", "LC_ALL": "C"}
        super().__init__(HENGE, "repl", columns=columns, cwd=home, env=environment)
        self.banner = self.expect(PROMPT)
        self.server = Client(re.search(r"http://([\d.:]+\d)", self.banner)[1])

    def enter(self, keys):
        """Returns what is printed after the line, and before the next prompt."""
        self.type(keys + "\r")
        self.expect("\n")
        return self.expect(PROMPT).removesuffix(PROMPT)

    def complete(self, *steps):
        """Types each first text and a tab, and waits for the second."""
        for keys, completed in steps:
            self.type(keys + "\t")
            self.expect(keys)
            self.expect(completed)

    def interrupt(self):
        self.type(CTRL_C)
        return self.expect(PROMPT)


@pytest.fixture
def start_shell(closing, tmp_path):
    return lambda **options: closing(Shell(tmp_path, **options))


@pytest.fixture
def shell(start_shell):
    return start_shell()


def test_it_prints_tables_goes_on_after_an_error_and_tidies_up(shell, tmp_path):
    assert "deleted when you leave" in shell.banner
    assert shell.enter("SELECT 'é' AS a, 12 AS n;") == "a | n\n--+---\né | 12\n(1 row)\n"
    assert shell.enter("assert 1 == 2").startswith("Error: Assertion failed")
    assert shell.enter("print $_[0].n") == "12\n"
    shell.type(CTRL_D)
    assert shell.wait() == 0
    assert [path.name for path in tmp_path.iterdir()] == [".henge_history"]


def test_the_tree_keeps_an_actor_to_a_line_on_a_narrow_terminal(start_shell):
    lines = start_shell(columns=80).enter("actors").splitlines()
    assert re.fullmatch(r"actor +\| node +\| role +\| mailbox \| status", lines[0])
    assert max(map(len, lines)) <= 80
    assert all(" | 127.0.0.1:" in line for line in lines[2:])


def test_a_line_is_edited_by_characters(shell):
    assert shell.enter(f"'añ日b'{LEFT}{LEFT}\x7fX{CTRL_A}print ") == "añXb\n"


def test_a_statement_goes_on_over_lines_until_ctrl_c_drops_it(shell):
    for line in ("SELECT 1", "\t+ 2 AS n"):
        shell.type(line + "\r")
        shell.expect(MORE)
    assert shell.enter(";").splitlines()[2] == "3"
    shell.type("print [1,\r")
    shell.expect(MORE)
    shell.type("2")
    shell.expect("2")
    shell.interrupt()
    assert shell.enter("print 5") == "5\n"


def test_pasted_text_is_taken_as_it_is_also_while_a_command_runs(shell):
    assert shell.enter("SELECT 'a\tb' AS\tn WHERE 1 = 2 OR\t1 = 1;").split()[:3] == ["n", "----", "a\\tb"]
    shell.type("print 'be' + 'gun'; sleep 500ms\r")
    shell.expect("begun")
    shell.type(f"print '{'x' * 5000}y' contains 'xy'\r")
    shell.expect("\ntrue\n")


def test_it_takes_the_terminal_back_after_a_shell_has_had_it(closing, tmp_path):
    environment = os.environ | {
        "HOME": str(tmp_path),
        "TMPDIR": str(tmp_path),
        "TERM": "xterm",
        "PS1": "bash$ ",
    }
    terminal = closing(Terminal("bash", "--norc", cwd=tmp_path, env=environment))
    for keys, answer in (
        (f"{HENGE} repl\r", PROMPT),
        ("print 41", "41"),
        (CTRL_Z, "Stopped"),
        ("fg\r", PROMPT + "print 41"),
        (f"{LEFT}2\r", "\n421\n"),
        ("exit\r", "bash$ "),
    ):
        terminal.type(keys)
        terminal.expect(answer)


def test_closing_the_terminal_leaves_no_folder(shell, tmp_path):
    shell.process.send_signal(signal.SIGHUP)
    assert shell.wait() == 128 + signal.SIGHUP
    assert list(tmp_path.iterdir()) == []


def test_many_ctrl_c_do_not_end_it_and_sigterm_does(shell, tmp_path):
    for _ in range(20):
        shell.process.send_signal(signal.SIGINT)
        shell.process.send_signal(signal.SIGINT)
        shell.expect(PROMPT)
    assert shell.server.get("/status/health").status == 200
    shell.process.terminate()
    assert shell.wait() == 128 + signal.SIGTERM
    assert list(tmp_path.iterdir()) == []


def test_history_outlives_it_but_for_secrets(start_shell, tmp_path):
    first = start_shell()
    first.type("print [40,\r")
    first.expect(MORE)
    for line in ("2]", "print 'older'", "print {password: 'hunter2'}", " print 'private'"):
        first.enter(line)
    assert first.enter(UP + UP) == '{"password": "hunter2"}\n'
    history = tmp_path / ".henge_history"
    assert history.stat().st_mode & 0o077 == 0
    assert not re.search("hunter2|private", history.read_text())
    second = start_shell()
    assert second.enter(UP) == "older\n"
    second.type(f"{CTRL_R}40\r")
    second.expect("[40, 2]\n")


def test_tab_completes_from_the_cluster_and_the_messages(shell, tmp_path):
    (tmp_path / "my rows.csv").write_text("time,colour\n2024-01-01,red\n")
    shell.complete(("loa", "d "), ("my", "rows.csv' "))
    assert "Loaded 1 row" in shell.enter("-d paints")
    shell.complete(("SELECT colo", "ur "), ("FROM pai", "nts "))
    assert "red" in shell.enter(";")
    shell.complete(("sen", "d "), ("mem", "ber "), ("StopR", "ole "), ("r", "ole="), ("wo", "rker "))
    assert shell.enter("") == "Done\n"
    shell.enter("let answer = 42")
    shell.complete(("print $an", "swer "))
    assert shell.enter("") == "42\n"
    shell.type("send overlord Post\t")
    assert "PostSupervisor  PostTask\n" in shell.expect(PROMPT + "send overlord Post")


def test_ctrl_c_cancels_a_query_a_task_a_wait_and_a_watch(shell, closing):
    server = shell.server
    server.load(batch_spec(events(0, 1000)))
    shell.type("SELECT SUM(a.id * b.id * c.id * d.id) FROM events a, events b, events c, events d;\r")
    wait_until_equal(lambda: server.role_total("broker", "queries"), 1)
    assert "Cancelled" in shell.interrupt()
    wait_until_equal(lambda: server.role_total("broker", "queries"), 0)

    held = closing(HeldInput(events(0, 10)))
    source = f"""TABLE(EXTERN('{json.dumps(held.source)}', '{{"type": "json"}}')) EXTEND (id BIGINT)"""
    shell.type(f"INSERT INTO held SELECT id FROM {source} PARTITIONED BY ALL;\r")
    held.await_readers()
    assert "was cancelled, and stored nothing" in shell.interrupt()

    shell.type("print 'be' + 'gun'; wait 1h until false; print 'af' + 'ter'\r")
    shell.expect("begun")
    assert "after" not in shell.interrupt()

    shell.type("watch task\r")
    shell.expect("Watching")
    task = server.submit(batch_spec(events(0, 1), append=True))
    shell.expect(f"succeeded  {task}")
    shell.interrupt()
    assert shell.enter("sql SELECT COUNT(*) FROM events").split()[2] == "1001"
