"""Runs `henge load` on files of a test's own, into a datasource of its own."""

import itertools
import subprocess

from processes import HENGE
from waiting import PATIENCE_SECONDS

BAD_INPUT = 2
BAD_ROWS = 5


class Loader:
    numbers = itertools.count(1)

    def __init__(self, node, folder):
        self.node = node
        self.folder = folder
        self.datasource = f"loaded_{next(self.numbers)}"

    def file(self, content, name="rows"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def command(self, *arguments):
        return [HENGE, "load", "--url", self.node.address, "--datasource", self.datasource, *arguments]

    def run(self, *arguments, status=0, **options):
        options = {"cwd": self.folder, "capture_output": True, "timeout": PATIENCE_SECONDS} | options
        result = subprocess.run(self.command(*arguments), text=True, **options)
        assert result.returncode == status, result.stderr
        return result

    def load(self, content, *flags, status=0):
        """Gives what it said."""
        return self.run(self.file(content), *flags, status=status).stderr

    def refusal(self, content, *flags):
        before = self.count()
        said = self.load(content, *flags, status=BAD_INPUT)
        assert self.count() == before
        return said

    def rows(self, columns="*"):
        return self.node.sql_rows(f"SELECT {columns} FROM {self.datasource}")

    def types(self):
        where = f"TABLE_NAME = '{self.datasource}' AND COLUMN_NAME <> '__time'"
        query = f"SELECT COLUMN_NAME, DATA_TYPE FROM INFORMATION_SCHEMA.COLUMNS WHERE {where}"
        return dict(self.node.sql_rows(query))

    def count(self):
        return self.rows("COUNT(*)")[0][0] if self.types() else 0
