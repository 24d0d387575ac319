"""Henge in a minimal Debian: the .deb with and without systemd, and the service that CMake installs."""

import contextlib
import json
import os
import re
import shutil
import subprocess

import pytest
from client import TASKS, Client
from commands import ANSWER, VISITS, bytes_by_day, load_visits, run
from events import batch_spec, data_schema
from machine import BootedMachine, Machine, bootstrap
from processes import BUILD, PROJECT, ReservedPort
from waiting import wait_for, wait_until_equal

CONFIG = "/etc/henge/henge.toml"
DATA = "/var/lib/henge"
APT = ("apt-get", "--yes", "--no-install-recommends")
KNOWN_TO_LINTIAN = {
    # The project has no licence, and no address.
    "no-copyright-file",
    "bogus-mail-host",
    "bogus-mail-host-in-debian-changelog",
    "root-in-contact",
    # The config may hold keys.
    "non-standard-file-perm",
}

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="Only root can make a machine")


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run(PROJECT / "scripts/package", ".", cwd=folder, umask=0o077)
    (made,) = folder.iterdir()
    return made


@pytest.fixture(scope="module")
def debian(package, tmp_path_factory):
    """Has in /srv the package, a later version of it, and a file to load."""
    folder = tmp_path_factory.mktemp("debian")
    tree, later = folder / "tree", folder / "later"
    bootstrap(tree)
    shutil.copy(package, tree / "srv/henge.deb")
    run("dpkg-deb", "--raw-extract", package, later)
    run("sed", "--in-place", "/^Version:/s/$/+later/", later / "DEBIAN/control")
    run("dpkg-deb", "--build", "-Znone", later, tree / "srv/later.deb")
    (tree / "srv/visits.csv").write_text(VISITS)
    with contextlib.closing(Machine(tree)) as machine:
        machine.run(*APT, "update")
    yield tree
    shutil.rmtree(folder)


@pytest.fixture
def tree(debian, tmp_path):
    run("cp", "--archive", debian, tmp_path / "tree")
    yield tmp_path / "tree"
    shutil.rmtree(tmp_path / "tree")


def ownership(machine, path):
    return machine.run("stat", "--format=%U:%G %a", path).strip()


def stored_files(machine):
    return machine.run("find", DATA, "-type", "f", "-exec", "md5sum", "{}", "+").splitlines()


@contextlib.contextmanager
def serving(machine, address):
    as_henge = ("setpriv", "--reuid=henge", "--regid=henge", "--init-groups")
    command = machine.command(
        "sh", "-c", 'echo $$; exec "$@"', "-", *as_henge, "henge", "serve", "--config", CONFIG
    )
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    process = server.stdout.readline().strip()
    assert any("serves http://" in line for line in server.stdout)
    Client(address).await_ready()
    yield lambda *words: machine.run("henge", *words, "--url", f"http://{address}")
    machine.run("sh", "-c", f"kill {process}")
    server.communicate()
    assert server.returncode == 0


def test_lintian_finds_only_what_is_known(package):
    found = run("lintian", "--fail-on=none", package)
    assert set(re.findall(r"^[EW]: henge: (\S+)", found, re.MULTILINE)) == KNOWN_TO_LINTIAN, found


def test_the_changelog_the_man_page_and_the_notices_are_current(package, tmp_path):
    run("dpkg-deb", "--extract", package, tmp_path)
    shared, henge = tmp_path / "usr/share", tmp_path / "usr/bin/henge"
    version = run("dpkg-deb", "--field", package, "Version").strip()
    assert run("zcat", shared / "doc/henge/changelog.gz").startswith(f"henge ({version}) ")

    commands = re.findall(r"(?m)^  (\w+)  ", run(henge, "--help"))
    described = run("zcat", shared / "man/man1/henge.1.gz").partition(".SH COMMANDS")[2].partition(".SH")[0]
    assert re.findall(r"\.TP\n\.B (\w+)", described) == commands != []

    notices = (shared / "doc/henge/console-notices.txt").read_text().split("\n== ")[1:]
    named = {notice.split()[0] for notice in notices}
    libraries = json.loads((PROJECT / "apps/console/package.json").read_text())["dependencies"]
    assert libraries.keys() - named == {"esbuild"}
    assert all("Copyright" in notice or "Licence: Unlicense" in notice for notice in notices)


@needs_root
def test_without_systemd_the_data_outlives_upgrade_removal_and_purge(tree, closing):
    machine, address = closing(Machine(tree)), closing(ReservedPort()).address
    machine.run(*APT, "install", "/srv/henge.deb")
    assert not machine.path("/usr/bin/systemctl").exists()
    assert machine.path("/etc/ssl/certs/ca-certificates.crt").exists()
    assert ownership(machine, CONFIG) == "root:henge 640"
    assert ownership(machine, DATA) == "henge:henge 750"
    assert ", stripped" in run("file", machine.path("/usr/bin/henge"))
    assert machine.run("getent", "passwd", "henge").endswith(":/usr/sbin/nologin\n")

    edited = machine.path(CONFIG).read_text().replace("127.0.0.1:8888", address)
    machine.path(CONFIG).write_text(edited)
    with serving(machine, address) as henge:
        load_visits(henge, "/srv/visits.csv")
        assert bytes_by_day(henge) == ANSWER

    machine.run(*APT, "install", "/srv/later.deb")
    assert machine.path(CONFIG).read_text() == edited
    assert ownership(machine, CONFIG) == "root:henge 640"
    with serving(machine, address) as henge:
        assert bytes_by_day(henge) == ANSWER

    stored = stored_files(machine)
    machine.run(*APT, "remove", "henge")
    assert not machine.path("/usr/bin/henge").exists()
    assert machine.path(CONFIG).read_text() == edited
    assert DATA in machine.run(*APT, "purge", "henge")
    assert machine.run("find", "/etc", "/usr", "/var/lib/systemd", "-name", "henge*", check=False) == ""
    assert "henge" not in machine.run("dpkg-statoverride", "--list", check=False)
    assert stored_files(machine) == stored != []

    machine.run(*APT, "install", "/srv/henge.deb")
    machine.path(CONFIG).write_text(edited)
    with serving(machine, address) as henge:
        assert bytes_by_day(henge) == ANSWER


class Service:
    """The service of a booted machine, whose loopback has no other server."""

    def __init__(self, machine):
        self._machine = machine

    def show(self, name):
        return self._machine.run("systemctl", "show", "henge", "--value", f"--property={name}").strip()

    def log(self):
        return self._machine.run("journalctl", "--unit=henge", "--output=cat")

    def henge(self, *words):
        return self._machine.run("henge", *words)

    def curl(self, path, *flags):
        return self._machine.run("curl", "--silent", *flags, f"http://127.0.0.1:8888{path}", check=False)

    def await_ready(self):
        """Returns the id of its process."""
        flags = ("--output", "/dev/null", "--write-out", "%{http_code}")
        wait_until_equal(lambda: self.curl("/druid/broker/v1/readiness", *flags), "200")
        return self.show("MainPID")

    def load_through_javascript(self):
        """The parser is a process of its own, and it runs often enough to be compiled."""
        spec = batch_spec({"type": "inline", "data": "1\n" * 20_000}, schema=data_schema(["page"]))
        function = "function(line) { return {time: 1704067200000, page: line}; }"
        spec["spec"]["ioConfig"]["inputFormat"] = {"type": "javascript", "function": function}
        task = json.loads(self.curl(TASKS, "--data-binary", json.dumps(spec)))["task"]
        status = wait_for(lambda: self.curl(f"{TASKS}/{task}/status"), lambda seen: "RUNNING" not in seen)
        assert "SUCCESS" in status


@needs_root
def test_under_systemd_the_service_follows_the_package(tree, closing):
    with contextlib.closing(Machine(tree)) as machine:
        machine.run(*APT, "install", "curl", "systemd")
        machine.run(*APT, "--download-only", "install", "/srv/henge.deb")
    machine = closing(BootedMachine(tree)).await_boot()
    service = Service(machine)

    machine.run(*APT, "install", "/srv/henge.deb")
    first = service.await_ready()
    assert service.show("UnitFileState") == "enabled"
    assert machine.run("sh", "-c", "systemd-analyze verify henge.service 2>&1") == ""
    assert ownership(machine, f"/proc/{first}").startswith("henge:henge ")
    assert "Seccomp:\t2" in machine.run("cat", f"/proc/{first}/status")
    load_visits(service.henge, "/srv/visits.csv")
    assert bytes_by_day(service.henge) == ANSWER
    service.load_through_javascript()

    machine.run(*APT, "install", "/srv/later.deb")
    upgraded = service.await_ready()
    assert upgraded != first
    assert bytes_by_day(service.henge) == ANSWER
    wait_for(service.log, lambda log: "henge.service: Deactivated successfully" in log)

    machine.run("systemctl", "kill", "--signal=KILL", "henge")
    wait_for(service.await_ready, lambda process: process not in ("0", upgraded))
    assert bytes_by_day(service.henge) == ANSWER

    machine.run(*APT, "remove", "henge")
    assert service.show("MainPID") == "0"
    machine.run(*APT, "install", "/srv/henge.deb")
    service.await_ready()
    assert bytes_by_day(service.henge) == ANSWER

    machine.run("systemctl", "disable", "--now", "henge")
    machine.run(*APT, "install", "/srv/later.deb")
    assert (service.show("UnitFileState"), service.show("ActiveState")) == ("disabled", "inactive")


@needs_root
def test_the_manual_s_commands_start_the_service_that_cmake_installs(tree, package, closing):
    with contextlib.closing(Machine(tree)) as machine:
        machine.run(*APT, "satisfy", "curl, systemd", run("dpkg-deb", "--field", package, "Depends").strip())
    run("cmake", "--install", BUILD, "--prefix", "/usr/local", env=os.environ | {"DESTDIR": str(tree)})
    machine = closing(BootedMachine(tree)).await_boot()
    service = Service(machine)

    commands = re.search(r"(?s)\n(prefix=.*?)```", (PROJECT / "docs/install.md").read_text())[1]
    machine.run("sh", "-ec", commands.replace("sudo ", ""))
    service.await_ready()
    load_visits(service.henge, "/srv/visits.csv")
    assert bytes_by_day(service.henge) == ANSWER
