"""Two datasources on one node with access control: `ours`, and another of which nothing may leak."""

import re
from dataclasses import dataclass

from client import Client
from events import batch_spec, data_schema
from pushes import push, push_spec

OURS = "ours"
THEIRS = "payroll"
# Its name, its column, and its values, in segments, live rows and bad rows.
TRACES = re.compile(b"payroll|salary|classified")
TIME = 1_704_067_200_000


def schema_of(datasource):
    return data_schema(["page", "salary"] if datasource == THEIRS else ["page"]) | {"dataSource": datasource}


def load_spec(datasource, source=None, **options):
    rows = [{"time": TIME, "page": "classified" if datasource == THEIRS else "home", "salary": "classified"}]
    if datasource != THEIRS:
        del rows[0]["salary"]
    return batch_spec(source or rows, schema=schema_of(datasource), **options)


def reindex_spec(source, target):
    spec = load_spec(target, {"type": "druid", "dataSource": source, "interval": "2024/2025"})
    spec["spec"]["dataSchema"]["timestampSpec"] = {"column": "__time", "format": "millis"}
    del spec["spec"]["ioConfig"]["inputFormat"]
    return spec


@dataclass
class Tenants:
    root: Client
    our_task: str
    their_task: str
    their_segment: str

    @classmethod
    def fill(cls, node):
        """The node's own client holds the admin's token afterwards."""
        node.turn_access_control_on()
        ours = node.load(load_spec(OURS))
        theirs = node.load(load_spec(THEIRS) | {"id": "their-task"})
        for datasource in (OURS, THEIRS):
            node.supervise(push_spec(datasource, schema=schema_of(datasource)))
        push(node, [{"time": TIME, "page": "classified"}, {"time": "classified"}], THEIRS)
        node.post(f"/druid/coordinator/v1/rules/{THEIRS}", [{"type": "loadForever"}])
        [segment] = node.get(f"/druid/coordinator/v1/metadata/datasources/{THEIRS}/segments").json()
        return cls(node, ours, theirs, segment)


def assert_no_trace(reply):
    assert not TRACES.search(reply.body + str(reply.headers).encode()), reply.body
