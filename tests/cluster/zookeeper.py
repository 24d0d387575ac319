"""Debian's ZooKeeper server, from the package libzookeeper-java, with its default tick."""

import shutil
import socket
import subprocess
from pathlib import Path

from processes import ReservedPort
from waiting import wait_for

JARS = ("zookeeper", "slf4j-simple")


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
        classes = ":".join(str(Path("/usr/share/java", f"{jar}.jar")) for jar in JARS)
        java = ["java", "-Xmx128m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classes]
        with (self._folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                [*java, "org.apache.zookeeper.server.ZooKeeperServerMain", self._folder / "zoo.cfg"],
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
