"""Debian's ZooKeeper server, from the package libzookeeper-java, with its default tick."""

import collections
import contextlib
import shutil
import socket
import subprocess
import sys

from processes import ReservedPort
from remote import Cutter, Relay
from waiting import PATIENCE_SECONDS, wait_for

CLASSES = ":".join(f"/usr/share/java/{jar}.jar" for jar in ("zookeeper", "slf4j-simple", "commons-cli"))
JAVA = ("java", "-Xmx128m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", CLASSES)
# Kinds of request.
DELETE, LIST = 2, 8


class ZooKeeper:
    """Its port and data outlive its restarts."""

    def __init__(self, folder):
        folder.mkdir()
        self._port = ReservedPort()
        self.address = self._port.address
        self.process = None
        self._folder = folder
        host, port = self.address.split(":")
        (folder / "zoo.cfg").write_text(
            f"tickTime=2000\ndataDir={folder / 'data'}\nclientPortAddress={host}\nclientPort={port}\n"
            "maxClientCnxns=0\nadmin.enableServer=false\n"
        )

    def start(self):
        with (self._folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                [*JAVA, "org.apache.zookeeper.server.ZooKeeperServerMain", self._folder / "zoo.cfg"],
                stdout=log,
                stderr=log,
            )
        wait_for(self._serves)
        return self

    def _serves(self):
        assert self.process.poll() is None, (self._folder / "log").read_text()
        host, port = self.address.split(":")
        try:
            with socket.create_connection((host, int(port)), 1) as connection:
                connection.sendall(b"srvr")
                return b"Mode: standalone" in connection.makefile("rb").read()
        except OSError:
            return False

    def run(self, *commands):
        """Through ZooKeeper's own shell."""
        shell = [*JAVA, "org.apache.zookeeper.ZooKeeperMain", "-server", self.address]
        script = "".join(f"{command}\n" for command in (*commands, "quit"))
        subprocess.run(
            shell, input=script, text=True, capture_output=True, check=True, timeout=PATIENCE_SECONDS
        )

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process = None

    def wipe(self):
        shutil.rmtree(self._folder / "data")

    def close(self):
        self._port.close()
        if self.process:
            self.kill()


class RequestRelay(Relay):
    def pass_requests(self, upstream):
        with contextlib.suppress(OSError), self.request.makefile("rb") as requests:
            while length := requests.read(4):
                request = requests.read(int.from_bytes(length))
                kind = int.from_bytes(request[4:8])
                self.server.requests[kind] += 1
                if kind == DELETE and self.server.requests[kind] == 1:
                    break
                upstream.sendall(length + request)
            upstream.shutdown(socket.SHUT_RDWR)


class DeletionLoser(Cutter):
    """Stands before a ZooKeeper, counts the requests by kind, and hangs up at the first deletion."""

    def __init__(self, target):
        self.requests = collections.Counter()
        super().__init__(target, limit=sys.maxsize)
        self.RequestHandlerClass = RequestRelay
