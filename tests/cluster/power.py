"""Power loss for a real process: its folder goes back to the bytes and the names that it synced."""

import os
import shutil
from pathlib import Path

from processes import BUILD

RECORDER = BUILD / "libsync_recorder.so"


class Disk:
    """The node must be given `environment` from its first start on."""

    def __init__(self, folder, records):
        assert RECORDER.exists(), "scripts/test builds it"
        self._folder = folder.resolve()
        self._records = records
        records.mkdir()
        self.environment = {"LD_PRELOAD": str(RECORDER), "SYNC_RECORDS": str(records)}

    def lose_power(self):
        """Returns the files that have lost bytes or their names. The node must be dead."""
        before = self._sizes()
        sizes, names = self._read_records()
        shutil.rmtree(self._folder)
        self._restore(self._folder, sizes, names)
        after = self._sizes()
        return {path for path, size in before.items() if after.get(path, -1) < size}

    def _sizes(self):
        return {path: path.stat().st_size for path in self._folder.rglob("*") if path.is_file()}

    def _read_records(self):
        log = self._records / "syncs"
        # A sync that the kill cut short did not happen.
        whole = log.read_bytes().rpartition(b"\n")[0] + b"\n"
        log.write_bytes(whole)
        sizes, names = {}, {}
        for kind, subject, *details in (line.split("\t") for line in whole.decode().splitlines()):
            if kind == "file":
                sizes[subject] = int(details[0])
            else:
                names[Path(subject)] = dict(entry.split("/") for entry in details)
        return sizes, names

    def _restore(self, folder, sizes, names):
        folder.mkdir()
        for name, kept in names.get(folder, {}).items():
            if kept == "folder":
                self._restore(folder / name, sizes, names)
            else:
                os.truncate(self._records / kept, sizes.get(kept, 0))
                os.link(self._records / kept, folder / name)
