"""The programs under test, as real processes on loopback ports."""

import getpass
import json
import os
import re
import socket
import subprocess
from pathlib import Path
from signal import SIGSTOP

from client import Client
from waiting import PATIENCE_SECONDS, wait_for

PROJECT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HENGE_BUILD_DIR", PROJECT / "build")).resolve()
HENGE = BUILD / "henge"
ANY_PORT = "127.0.0.1:0"


class ReservedPort:
    """Refuses connections, and is given to no other program, but a node that is told to can listen on it."""

    def __init__(self):
        self._socket = socket.socket()
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._socket.bind(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._socket.getsockname()[1]}"

    def close(self):
        self._socket.close()


class Node(Client):
    """One `henge serve`. Its folder and its HTTP port outlive its restarts."""

    def __init__(self, folder, flags):
        self._port = ReservedPort()
        super().__init__(self._port.address)
        folder.mkdir()
        self.data_dir = folder / "data"
        self.flags = list(flags)
        self.environment = {}
        self.process = None
        self._log = folder / "log"
        self._log.touch()

    def log(self):
        return self._log.read_text(errors="replace")

    def heap_bytes(self):
        """What is resident, without mapped files."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(re.search(r"RssAnon:\s*(\d+)", status)[1])

    def peak_bytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(re.search(r"VmHWM:\s+(\d+) kB", status)[1])

    def spill_files(self):
        """They have no names, and live as long as they are mapped."""
        return Path(f"/proc/{self.process.pid}/maps").read_text().count(str(self.data_dir / "spill"))

    def launch(self, **variables):
        """Returns at once, while the node is still starting. The environment has the variables this once."""
        command = [HENGE, "serve", "--data-dir", self.data_dir, "--http", self.address, *self.flags]
        with self._log.open("ab") as log:
            environment = os.environ | self.environment | variables
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)

    def start(self):
        """Returns once the node serves HTTP."""
        starts = self.log().count("serves http://")
        self.launch()
        wait_for(lambda: self.log().count("serves http://") > starts or self.process.poll() is not None)
        assert self.process.poll() is None, self.log()
        return self

    def kill(self):
        assert self.process.poll() is None, f"The node had ended by itself:\n{self.log()}"
        self.process.kill()
        self.process.wait()
        self.process = None

    def freeze(self):
        """Returns once every thread has stopped, which may be well after the signal is sent."""
        self.process.send_signal(SIGSTOP)
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED | os.WNOWAIT)

    def restart(self):
        self.kill()
        self.start().await_ready()

    def stop(self, signal):
        """Returns the exit status."""
        self.process.send_signal(signal)
        status = self.process.wait(PATIENCE_SECONDS)
        self.process = None
        return status

    def close(self):
        """Fails the test if the node crashed, or met an error that nothing handled."""
        print(f"--- {self._log}\n{self.log()}")
        self._port.close()
        if self.process:
            self.kill()
        assert not re.search("An actor failed|terminate called", self.log())


class MockKafka:
    """A broker with one topic. Messages are dealt to the partitions in turn."""

    def __init__(self, topic, partitions):
        self.process = subprocess.Popen(
            [BUILD / "henge-mock-kafka", topic, str(partitions)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.address = self.process.stdout.readline().decode().strip()
        self.produced = 0

    def produce(self, messages):
        """Takes events or raw bytes, and returns once the broker has stored them."""
        lines = [
            message if isinstance(message, bytes) else json.dumps(message).encode() for message in messages
        ]
        self.produced += len(lines)
        self.process.stdin.write(b"".join(line + b"\n" for line in lines) + b"\n")
        self.process.stdin.flush()
        assert int(self.process.stdout.readline()) == self.produced

    def close(self):
        self.process.kill()
        self.process.communicate()


class Memcached:
    """Its port outlives its restarts, and refuses connections until it is started."""

    def __init__(self):
        self._port = ReservedPort()
        self.address = self._port.address
        self.process = None

    def start(self):
        host, port = self.address.split(":")
        self.process = subprocess.Popen(
            ["memcached", "-l", host, "-p", port, "-U", "0", "-u", getpass.getuser()]
        )

        def listens():
            assert self.process.poll() is None
            with socket.socket() as probe:
                return probe.connect_ex((host, int(port))) == 0

        wait_for(listens)
        return self

    def ask(self, command):
        """Returns the lines of the answer."""
        host, port = self.address.split(":")
        with socket.create_connection((host, int(port)), PATIENCE_SECONDS) as connection:
            connection.sendall(f"{command}\r\n".encode())
            lines = []
            for line in connection.makefile("rb"):
                lines.append(line.decode(errors="replace").strip())
                if lines[-1] in ("END", "STORED"):
                    break
            return lines

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        self._port.close()
        if self.process:
            self.kill()


def run_henge(*arguments, folder, input="", **variables):
    """For a command that is expected to end by itself. The variables are added to its environment."""
    return subprocess.run(
        [HENGE, *arguments],
        cwd=folder,
        env=os.environ | variables,
        input=input,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
