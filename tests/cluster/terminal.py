"""A command on a real pseudo-terminal, which is its controlling one, so that Ctrl-C is a signal."""

import errno
import os
import pty
import select
import signal
import subprocess
import termios

from waiting import PATIENCE_SECONDS, wait_for

CTRL_C = "\x03"
CTRL_D = "\x04"


class Terminal:
    """Further options go to Popen. Use it with the `closing` fixture."""

    def __init__(self, *command, columns=100, **options):
        self._screen, device = pty.openpty()
        termios.tcsetwinsize(device, (40, columns))
        self.raw = b""
        self._seen = 0
        self._hung_up = False
        self.process = subprocess.Popen(
            command,
            preexec_fn=lambda: self._control(device),
            start_new_session=True,
            **{"stdin": device, "stdout": device, "stderr": device} | options,
        )
        os.close(device)

    @staticmethod
    def _control(device):
        """The first terminal that a session's leader opens becomes its own."""
        os.close(os.open(os.ttyname(device), os.O_RDWR))
        # A test run in the background, or under nohup, inherits that these are ignored.
        for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU):
            signal.signal(number, signal.SIG_DFL)

    def text(self):
        """All that was printed so far, with line feeds as the program wrote them."""
        while not self._hung_up and select.select([self._screen], [], [], 0.005)[0]:
            try:
                self.raw += os.read(self._screen, 1 << 16)
            except OSError as error:
                assert error.errno == errno.EIO
                self._hung_up = True
        return self.raw.decode(errors="replace").replace("\r\n", "\n")

    def type(self, keys):
        os.write(self._screen, keys.encode())

    def expect(self, wanted):
        """Waits for the text, and returns what came between the last one that was expected and its end."""
        fresh = wait_for(lambda: self.text()[self._seen :], lambda text: wanted in text or self._hung_up)
        assert wanted in fresh
        fresh = fresh[: fresh.index(wanted) + len(wanted)]
        self._seen += len(fresh)
        return fresh

    def wait(self):
        """Reads to the end, and returns the exit status."""
        wait_for(self.text, lambda _: self._hung_up)
        return self.process.wait(PATIENCE_SECONDS)

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._screen)
