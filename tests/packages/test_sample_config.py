"""The examples in the shipped config. The tests that install it run it as it is."""

import re
import tomllib

import pytest
from edge import ADMIN_TOKEN, EdgeNode, WebAuthority
from processes import PROJECT, ReservedPort, run_henge


@pytest.fixture
def authority(tmp_path):
    return WebAuthority(tmp_path / "tls")


@pytest.fixture
def config(tmp_path, closing, authority):
    """Every example is in force, with its hosts on loopback and its files in a folder of the test's."""
    closed = closing(ReservedPort()).address
    authority.flags("node")
    authority.server_files("https")
    (tmp_path / "tls/admin-token").write_text(ADMIN_TOKEN)
    text = re.sub(r"(?m)^#(?=\w)", "", (PROJECT / "packaging/henge.toml").read_text())
    text = text.replace("henge.example.com", "localhost")
    text = re.sub(r"[\w-]+\.example\.com(:\d+)?", closed, text)
    text = text.replace("0.0.0.0:9000", "127.0.0.1:0").replace("/etc/henge", str(tmp_path / "tls"))
    text = text.replace("/var/lib/henge", str(tmp_path))
    assert {"s3-endpoint", "tls-ca", "zookeeper", "memcached"} < tomllib.loads(text).keys()
    (tmp_path / "henge.toml").write_text(text)
    return tmp_path / "henge.toml"


def test_a_node_starts_with_every_example(config, tmp_path, closing, authority):
    node = closing(EdgeNode(tmp_path / "node", ["--config", config, "--deep-storage", tmp_path / "deep"]))
    node.authority = authority
    assert node.start().get("/status/health").json() is True
    assert "serves https://" in (tmp_path / "log/henge.log").read_text()


def test_the_example_of_s3_lacks_only_its_server(config, tmp_path):
    refused = run_henge("serve", "--config", config, "--data-dir=data", "--http=127.0.0.1:0", folder=tmp_path)
    assert "connect" in refused.stderr
