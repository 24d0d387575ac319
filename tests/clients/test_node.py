"""Runs the tests in node/."""

import os
import subprocess
from pathlib import Path

import pytest
from processes import BUILD

TESTS = sorted(Path(__file__).with_name("node").glob("*.test.js"))


@pytest.mark.parametrize("file", TESTS, ids=lambda file: file.name.split(".")[0])
def test_client(server, file):
    modules = BUILD / "clients" / "node" / "node_modules"
    assert modules.is_dir(), "scripts/test --all installs the clients"
    variables = os.environ | {"NODE_PATH": str(modules), "HENGE_ADDRESS": server.address}
    subprocess.run(["node", "--test", file], env=variables, check=True, timeout=600)
