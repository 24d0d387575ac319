"""`cmake --install`, from the build folder and from a clone."""

import os
import re
import shlex
import shutil
import signal
import stat
import subprocess
import warnings
from pathlib import Path

import pytest
from client import Client
from commands import ANSWER, VISITS, bytes_by_day, load_visits, run
from processes import BUILD, PROJECT, ReservedPort

UNIT = "lib/systemd/system/henge.service"


def install(prefix, folder, **variables):
    run("cmake", "--install", BUILD, "--prefix", prefix, cwd=folder, env=os.environ | variables)


def start_command(unit):
    return shlex.split(re.search("^ExecStart=(.*)", unit.read_text(), re.MULTILINE)[1].replace("%%", "%"))


@pytest.mark.parametrize(
    ("prefix", "program", "config"),
    [
        ("/usr", "/usr/bin/henge", "/etc/henge/henge.toml"),
        ("/usr/", "/usr/bin/henge", "/etc/henge/henge.toml"),
        ("/usr/local", "/usr/local/bin/henge", "/usr/local/etc/henge/henge.toml"),
        ("/opt/henge", "/opt/henge/bin/henge", "/opt/henge/etc/henge/henge.toml"),
    ],
)
def test_a_staged_unit_names_the_final_paths(tmp_path, prefix, program, config):
    install(prefix, tmp_path, DESTDIR=str(tmp_path))
    assert start_command(Path(f"{tmp_path}{prefix}") / UNIT) == [program, "serve", "--config", config]
    assert os.access(f"{tmp_path}{program}", os.X_OK)
    assert stat.S_IMODE(os.stat(f"{tmp_path}{config}").st_mode) == 0o640


def test_systemd_accepts_the_unit_of_a_relative_prefix_with_odd_characters(tmp_path):
    install("my 100% café", tmp_path)
    prefix = tmp_path / "my 100% café"
    assert start_command(prefix / UNIT)[::3] == [f"{prefix}/bin/henge", f"{prefix}/etc/henge/henge.toml"]
    shutil.copy(prefix / UNIT, tmp_path)
    assert run("sh", "-c", "systemd-analyze verify ./henge.service 2>&1", cwd=tmp_path) == ""


def test_an_edited_config_outlives_installing_and_uninstalling(tmp_path):
    install(tmp_path, tmp_path)
    config = tmp_path / "etc/henge/henge.toml"
    config.write_text('memory = "1G"\n')
    os.utime(config, (0, 0))
    install(tmp_path, tmp_path)
    run("xargs", "--delimiter=\\n", "--arg-file", BUILD / "install_manifest.txt", "rm")
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [config]
    assert config.read_text() == 'memory = "1G"\n'


def build_and_install(clone, prefix):
    """As docs/install.md says. With the checkout's build type, the compiler's cache has every file."""
    build_type = re.search("CMAKE_BUILD_TYPE:STRING=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
    statistics = clone / "ccache.log"
    variables = {
        "HENGE_BUILD_DIR": "build",
        "CMAKE_BUILD_TYPE": build_type,
        "CCACHE_STATSLOG": str(statistics),
    }
    run("scripts/build", "henge", cwd=clone, env=os.environ | variables)
    if misses := statistics.read_text().splitlines().count("cache_miss"):
        warnings.warn(f"The clone was slow to build: {misses} files were not in the cache", stacklevel=1)
    run("cmake", "--install", "build", "--strip", "--prefix", prefix, cwd=clone)


def test_installed_from_a_clone_that_is_gone_it_loads_and_answers(tmp_path, closing):
    clone, prefix, elsewhere = (tmp_path / name for name in ("clone", "prefix", "elsewhere"))
    run("git", "clone", PROJECT.as_uri(), clone)
    build_and_install(clone, prefix)
    shutil.rmtree(clone)
    assert [path for path in prefix.rglob("*") if path.is_file() and bytes(clone) in path.read_bytes()] == []

    elsewhere.mkdir()
    (elsewhere / "visits.csv").write_text(VISITS)
    address = closing(ReservedPort()).address
    command = [*start_command(prefix / UNIT), "--data-dir", "data", "--http", address]

    def henge(*words):
        return run(prefix / "bin/henge", *words, "--url", f"http://{address}", cwd=elsewhere)

    with subprocess.Popen(command, cwd=elsewhere, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
        try:
            assert any(b"serves http://" in line for line in server.stdout)
            Client(address).await_ready()
            load_visits(henge, "visits.csv")
            assert bytes_by_day(henge) == ANSWER
        finally:
            server.send_signal(signal.SIGTERM)
            server.communicate()
    assert server.returncode == 0
