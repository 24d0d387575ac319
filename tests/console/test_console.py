"""Runs each of the browser tests beside this file against an empty node of its own."""

import os
import subprocess
from pathlib import Path

import pytest
from events import PARTITIONS, TOPIC, events
from kafka_broker import KafkaBroker
from processes import PROJECT, Node

TESTS = sorted(Path(__file__).parent.glob("*.test.js"))


@pytest.mark.parametrize("file", TESTS, ids=lambda file: file.name.split(".")[0])
def test_console(file, closing, tmp_path):
    """A file whose name begins with kafka also gets a broker, whose topic `events` has events 0 to 2,999."""
    node = closing(Node(tmp_path / "node", ["--upkeep-seconds", "1"])).start().await_ready()
    variables = {
        "NODE_PATH": str(PROJECT / "apps" / "console" / "node_modules"),
        "HENGE_ADDRESS": node.address,
        "TMPDIR": str(tmp_path),
    }
    if file.name.startswith("kafka"):
        (tmp_path / "kafka").mkdir()
        broker = closing(KafkaBroker(tmp_path / "kafka")).start()
        broker.create_topic(TOPIC, PARTITIONS)
        broker.produce(TOPIC, events(0, 3000))
        variables["KAFKA_ADDRESS"] = broker.address
    subprocess.run(["node", file], env=os.environ | variables, check=True, timeout=600)
