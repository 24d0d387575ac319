"""The ways in which a fenced block is run, or is not. Each turns it into commands for a sandbox."""

import json
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field

from manual import shows
from waiting import wait_for

SERVE = "serve node 127.0.0.1:8888"
LOAD = "henge load docs/examples/events.jsonl --datasource events"


@dataclass(frozen=True)
class Skip:
    reason: str


@dataclass(frozen=True)
class Run:
    """The block is a script, or `script` makes one of it. The last of these that there is prints `gives`."""

    script: Callable[[str], str] = str
    before: str = ""
    then: str = ""
    gives: str = "..."

    def check(self, sandbox, text):
        sandbox.run(self.before)
        printed = sandbox.run(self.script(text))
        sandbox.run("settle")
        if self.then:
            wait_for(lambda: sandbox.run(self.then), lambda printed: shows(printed, self.gives))
        else:
            assert shows(printed, self.gives), printed


@dataclass(frozen=True)
class PrintedBy:
    """The block is output. `before` runs once, and the script until it prints that."""

    script: str
    before: str = ""

    def check(self, sandbox, text):
        sandbox.run(self.before)
        wait_for(lambda: sandbox.run(self.script), lambda printed: shows(printed, text))


@dataclass(frozen=True)
class Transcript:
    """Each command stands after `$ `, above all that it prints."""

    def check(self, sandbox, text):
        for step in f"\n{text}".split("\n$ ")[1:]:
            self._check_step(sandbox, *step.partition("\n")[::2])

    @staticmethod
    def _check_step(sandbox, command, shown):
        if command.startswith('henge sql "SELECT'):
            # A stream may still be reading.
            wait_for(lambda: sandbox.type(command), lambda printed: shows(printed, shown))
        else:
            assert shows(printed := sandbox.type(command), shown), f"{command} printed:\n{printed}"


@dataclass(frozen=True)
class Plan:
    """A page's blocks run in their order, in one sandbox, after `setup`."""

    # By a piece of the block's text that no other block of the page has.
    blocks: dict = field(default_factory=dict)
    setup: str = f"{SERVE}; {LOAD}"
    # What stands for the reader's own addresses, paths and secrets.
    stand_ins: dict = field(default_factory=dict)


def write(name, text):
    return f"printf %s {shlex.quote(text)} >{name}\n"


def post(path, body, method="POST"):
    """The shell fills in $kafka."""
    quoted = shlex.quote(json.dumps(body)).replace("$kafka", "'$kafka'")
    return f"curl -X {method} localhost:8888{path} -H 'Content-Type: application/json' -d {quoted}\n"


def sql(statement):
    """Prints only the rows."""
    return f"henge sql {shlex.quote(statement)} --format raw-csv | tail -n +2"


def parsed(text):
    """A block may show some keys of an object without its braces."""
    return json.loads(text if text.startswith("{") else f"{{{text}}}")


def with_json(script, **options):
    return Run(lambda text: script(parsed(text)), **options)


def query(**fields):
    whole = {"queryType": "timeseries", "dataSource": "events", "intervals": "2024/2025"} | fields
    return f"henge query --format raw-csv <<<{shlex.quote(json.dumps(whole))} | tail -n +2"


def data_schema(datasource="loaded", **parts):
    return {"dataSource": datasource, "timestampSpec": {"column": "time"}, "dimensionsSpec": {}} | parts


def task(source, input_format=None, **schema):
    """Text stands for an inline source."""
    source = {"type": "inline", "data": source} if isinstance(source, str) else source
    io_config = {"inputSource": source, "inputFormat": input_format or {"type": "json"}}
    return {"type": "index", "spec": {"dataSchema": data_schema(**schema), "ioConfig": io_config}}


def submit(spec):
    return post("/druid/indexer/v1/task", spec)


def supervise(kind, schema, **parts):
    spec = {"type": kind, "spec": {"dataSchema": schema, **parts}}
    return post("/druid/indexer/v1/supervisor", spec) + "settle\n"


def read_kafka(topic, schema=None, **settings):
    io_config = {"topic": topic, "useEarliestOffset": True, "inputFormat": {"type": "json"}}
    io_config["consumerProperties"] = {"bootstrap.servers": "$kafka"}
    return supervise("kafka", schema or data_schema(topic), ioConfig=io_config | settings)
