"""One node for all the clients, with the twelve `edits` and many `numbers`; empty ones for the servers."""

import contextlib
import itertools
import json
from pathlib import Path

import pytest

pytest.register_assert_rewrite("client", "deep_storage", "kafka_broker", "kafka_streams", "remote")

from events import batch_spec, json_lines, local_files  # noqa: E402
from kafka_broker import KafkaBroker  # noqa: E402
from kafka_streams import Stream  # noqa: E402
from processes import Node  # noqa: E402

EDITS = Path(__file__).with_name("edits.jsonl")
NUMBERS = 60_000


def schema_of(datasource, dimensions):
    return {
        "dataSource": datasource,
        "timestampSpec": {"column": "time", "format": "auto"},
        "dimensionsSpec": {"dimensions": dimensions},
        "granularitySpec": {"segmentGranularity": "month", "rollup": False},
    }


@pytest.fixture(scope="module")
def start_with(keep, tmp_path_factory):
    """Starts an empty node that has these environment variables, for all the tests of a file."""

    def start(**variables):
        with pytest.MonkeyPatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            return keep(Node(tmp_path_factory.mktemp("kept") / "node", [])).start().await_ready()

    return start


@pytest.fixture
def start_node(tmp_path, closing):
    numbers = itertools.count(1)
    return lambda *flags: closing(Node(tmp_path / f"node-{next(numbers)}", flags)).start().await_ready()


@pytest.fixture(scope="session")
def edits():
    return [json.loads(line) for line in EDITS.read_text(encoding="utf-8").splitlines()]


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clients")
    # Wide enough that an answer takes several chunks.
    numbers = folder / "numbers.jsonl"
    numbers.write_text(json_lines({"time": n, "n": n, "padded": f"{n:0100}"} for n in range(NUMBERS)))
    metrics = [{"type": "long", "name": "added"}, {"type": "double", "name": "score"}]
    schemas = {
        EDITS: schema_of("edits", ["page", "country", "tags", "editor", *metrics]),
        numbers: schema_of("numbers", [{"type": "long", "name": "n"}, "padded"]),
    }
    with contextlib.closing(Node(folder / "node", [])) as node:
        node.start().await_ready()
        for file, schema in schemas.items():
            node.load(batch_spec(local_files(file), schema=schema))
        yield node


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """Each test makes topics of its own in it."""
    with contextlib.closing(KafkaBroker(tmp_path_factory.mktemp("kafka"))) as kafka:
        yield kafka.start()


@pytest.fixture(scope="module")
def stream_node(start_with):
    return start_with()


STREAM_NAMES = (f"stream{number}" for number in itertools.count(1))


@pytest.fixture
def stream(stream_node, broker):
    """Neither its topic nor its supervisor exists yet."""
    return Stream(stream_node, broker, next(STREAM_NAMES))
