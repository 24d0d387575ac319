"""A reader's shell. It has no network but its own loopback, and can write only to its folder."""

import itertools
import os
import select
import shlex
import subprocess
import sys
from pathlib import Path

from processes import BUILD, PROJECT
from waiting import PATIENCE_SECONDS

HOSTS = "127.0.0.1 localhost old minio namenode kafka-1 kafka-2\n127.0.0.2 new db\n"


class Sandbox:
    """Its folder looks like a checkout that is built. Whatever it started ends when it is closed."""

    def __init__(self, folder):
        self._folder = folder
        self._numbers = itertools.count(1)
        (folder / "docs").symlink_to(PROJECT / "docs")
        (folder / "build").symlink_to(BUILD)
        (folder / "scripts").mkdir()
        (folder / "scripts/build").symlink_to("/bin/true")
        (folder / "hosts").write_text(HOSTS)
        # So that an answer with an error fails the example.
        (folder / ".curlrc").write_text("silent\nshow-error\nfail-with-body\n")
        command = [
            "bwrap",
            "--ro-bind",
            "/",
            "/",
            "--dev",
            "/dev",
            "--proc",
            "/proc",
            "--bind",
            folder,
            folder,
        ]
        command += ["--ro-bind", folder / "hosts", "/etc/hosts", "--chdir", folder]
        command += ["--unshare-net", "--unshare-pid", "--die-with-parent", "bash"]
        programs = [BUILD, Path(sys.executable).parent, BUILD / "clients/servers/bin"]
        variables = {"HOME": folder, "TMPDIR": folder, "LANG": "C.UTF-8", "SHELL": "/bin/bash"}
        variables["PATH"] = ":".join(map(str, [*programs, *os.get_exec_path()]))
        self._shell = subprocess.Popen(
            command, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        helpers = shlex.quote(str(Path(__file__).with_name("helpers.sh")))
        self.run(f"set -o errexit -o pipefail -o monitor; source {helpers}")

    def run(self, script):
        """Returns all that it printed. Variables and jobs stay for the next."""
        name = f".step-{next(self._numbers)}"
        (self._folder / name).write_text(script)
        self._shell.stdin.write(f"source ./{name} </dev/null >{name}.out 2>&1; echo\n")
        self._shell.stdin.flush()
        has_ended, _, _ = select.select([self._shell.stdout], [], [], PATIENCE_SECONDS)
        succeeded = has_ended and self._shell.stdout.readline()
        printed = (self._folder / f"{name}.out").read_text()
        assert succeeded, f"This {'failed' if has_ended else 'hangs'}:\n{script}\nIt printed:\n{printed}"
        return printed

    def type(self, command):
        """As `run`, but henge's output goes to a terminal, where it has another form."""
        if not command.startswith("henge "):
            return self.run(command)
        typed = shlex.quote(f"stty cols 120; {command} 2>notes")
        return self.run(
            f"script --quiet --return --command {typed} /dev/null >seen || echo Failed; cat notes seen"
        )

    def close(self):
        self._shell.kill()
        self._shell.communicate()
