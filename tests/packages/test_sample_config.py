"""The examples in the shipped config. The tests that install it run it as it is."""

import re
import tomllib

import pytest
from authority import Authority
from processes import PROJECT, Node, ReservedPort, run_henge


@pytest.fixture
def config(tmp_path, closing):
    """Every example is in force, with its hosts on loopback and its files in a folder of the test's."""
    closed = closing(ReservedPort()).address
    Authority(tmp_path / "tls").flags("node")
    text = re.sub(r"(?m)^#(?=\w)", "", (PROJECT / "packaging/henge.toml").read_text())
    text = re.sub(r"[\w-]+\.example\.com(:\d+)?", closed, text)
    text = text.replace("0.0.0.0:9000", "127.0.0.1:0").replace("/etc/henge", str(tmp_path / "tls"))
    assert {"s3-endpoint", "tls-ca", "zookeeper", "memcached"} < tomllib.loads(text).keys()
    (tmp_path / "henge.toml").write_text(text)
    return tmp_path / "henge.toml"


def test_a_node_starts_with_every_example(config, tmp_path, closing):
    node = closing(Node(tmp_path / "node", ["--config", config, "--deep-storage", tmp_path / "deep"])).start()
    assert node.get("/status/health").json() is True


def test_the_example_of_s3_lacks_only_its_server(config, tmp_path):
    refused = run_henge("serve", "--config", config, "--data-dir=data", "--http=127.0.0.1:0", folder=tmp_path)
    assert "connect" in refused.stderr
