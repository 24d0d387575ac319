"""A real file system that can be filled. It needs no privileges: it is mounted in a namespace of its own."""

import contextlib
import errno
import os
import subprocess
from pathlib import Path

BLOCK_BYTES = os.sysconf("SC_PAGE_SIZE")
MOUNT_AND_WAIT = 'mount -t tmpfs -o size=32m tmpfs "$0" && echo mounted && exec cat'


class SmallDisk:
    def __init__(self, mount_point):
        mount_point.mkdir()
        self._holder = subprocess.Popen(
            ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT_AND_WAIT, mount_point],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self._holder.stdout.readline() == b"mounted\n"
        # By this way, processes outside the namespace reach it.
        self.folder = Path(f"/proc/{self._holder.pid}/root{mount_point.resolve()}")
        self._filler = self.folder / "filler"

    def fill(self):
        """A file can still grow to the end of its last block."""
        with self._filler.open("ab", buffering=0) as filler:
            try:
                while True:
                    filler.write(bytes(1 << 20))
            except OSError as error:
                assert error.errno == errno.ENOSPC

    def free(self, size):
        os.truncate(self._filler, self._filler.stat().st_size - size)

    @contextlib.contextmanager
    def full(self):
        self.fill()
        try:
            yield
        finally:
            self._filler.unlink()

    def close(self):
        self._holder.communicate()
