"""A minimal Debian in a folder, with processes and mounts of its own that end when it is closed."""

import json
import os
import signal
import subprocess
import tempfile
from pathlib import Path

from commands import run
from waiting import wait_for, wait_until_equal

ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/sbin:/usr/bin",
    "DEBIAN_FRONTEND": "noninteractive",
    "container": "bubblewrap",
}
# What would reach past the namespaces.
WITHHELD = ("CAP_SYS_BOOT", "CAP_SYS_MODULE", "CAP_SYS_RAWIO", "CAP_SYS_TIME", "CAP_SYSLOG")


def bootstrap(tree):
    """Only the essential packages and apt, from the sources of Debian that this machine uses."""
    run("apt-get", "update")
    wanted = ("Created-By: Packages", "Origin: Debian")
    sources = run("apt-get", "indextargets", "--format", "deb $(REPO_URI) $(RELEASE) $(COMPONENT)", *wanted)
    options = ("--mode=unshare", "--variant=apt", "--dpkgopt=force-unsafe-io")
    run("mmdebstrap", *options, "bookworm", tree, "-", input=sources)


class Machine:
    """Shares this machine's network, and runs no init system."""

    def __init__(self, tree, first_process=("sleep", "infinity"), flags=(), launcher=()):
        self._tree = tree
        reading, writing = os.pipe()
        command = [*launcher, "bwrap", "--bind", tree, "/", "--proc", "/proc", "--dev", "/dev", *flags]
        command += ["--ro-bind", "/proc/sys", "/proc/sys", "--ro-bind", "/etc/hosts", "/etc/hosts"]
        command += ["--perms", "0755", "--tmpfs", "/run", "--cap-add", "ALL"]
        command += [word for capability in WITHHELD for word in ("--cap-drop", capability)]
        command += ["--unshare-pid", "--unshare-ipc", "--unshare-uts", "--as-pid-1", "--die-with-parent"]
        command += ["--new-session", "--info-fd", str(writing), *first_process]
        self._sandbox = subprocess.Popen(
            command, env=ENVIRONMENT, stdin=subprocess.DEVNULL, pass_fds=[writing]
        )
        os.close(writing)
        with open(reading) as info:
            self._first = json.load(info)["child-pid"]
        # Until the sandbox is complete, its root is still this machine's.
        wait_for(lambda: Path(f"/proc/{self._first}/comm").read_text() != "bwrap\n")

    def command(self, *words):
        """What runs these words inside."""
        inside = ("nsenter", f"--target={self._first}", "--all", "--root", "--wd")
        return [*inside, "env", *(f"{name}={value}" for name, value in ENVIRONMENT.items()), *words]

    def run(self, *words, **options):
        return run(*self.command(*words), **options)

    def path(self, inside):
        return self._tree / inside.removeprefix("/")

    def close(self):
        """The kernel ends every process of a namespace with its first."""
        os.kill(self._first, signal.SIGKILL)
        self._sandbox.wait()


class BootedMachine(Machine):
    """Runs systemd, in a control group of its own, and has no network but its own loopback."""

    def __init__(self, tree):
        hierarchy = run(
            "findmnt", "--types=cgroup2", "--noheadings", "--first-only", "--output=TARGET"
        ).strip()
        own = Path("/proc/self/cgroup").read_text().rpartition("0::")[2].strip()
        self._group = Path(tempfile.mkdtemp(prefix="henge-test-", dir=hierarchy + own))
        self._group.chmod(0o755)
        enter_group = ("sh", "-c", 'echo $$ >"$0/cgroup.procs" && exec "$@"', self._group)
        boot = ("sh", "-c", "mount -t cgroup2 cgroup2 /sys/fs/cgroup && exec /lib/systemd/systemd")
        flags = ("--unshare-net", "--unshare-cgroup", "--tmpfs", "/sys", "--dir", "/sys/fs/cgroup")
        super().__init__(tree, boot, flags, enter_group)

    def await_boot(self):
        ask = ("systemctl", "is-active", "multi-user.target")
        wait_until_equal(lambda: self.run(*ask, check=False), "active\n")
        return self

    def close(self):
        super().close()
        for group, _, _ in os.walk(self._group, topdown=False):
            os.rmdir(group)
