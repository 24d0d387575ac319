"""Running `henge repl` on scripts."""

import json

from processes import run_henge


class Repl:
    """Each run is a process of its own, with these flags."""

    def __init__(self, folder, *flags):
        self.folder = folder
        self.flags = flags

    def run(self, *lines, status=0):
        commands = [word for line in lines for word in ("-c", line)]
        result = run_henge("repl", *self.flags, *commands, folder=self.folder)
        assert result.returncode == status, result.stderr
        assert "An actor failed" not in result.stderr
        return result

    def values(self, *lines):
        return [json.loads(line) for line in self.run("format json", *lines).stdout.splitlines()]

    def value(self, *lines):
        """The last that is printed."""
        return self.values(*lines)[-1]

    def failure(self, *lines, status=2):
        return self.run(*lines, status=status).stderr.splitlines()[-1]
