"""What the tests of blocks, limits and routes share."""

import contextlib
import http.client
import json

from client import POLICY, SQL, Reply
from events import batch_spec, data_schema, events
from jdbc import Connection, failure_in
from waiting import PATIENCE_SECONDS, wait_until_equal

ROWS = 1000
ANSWERED_BY = "X-Henge-Answered-By"
TOO_MANY = (429, "Query capacity exceeded")
ENDLESS_SUM = "SELECT SUM(a.id * b.id + c.id * d.id) FROM events a, events b, events c, events d"
ENDLESS_ROWS = "SELECT a.id, b.page, c.page FROM events a, events b, events c"


def load_events(node, *datasources):
    for name in datasources:
        node.load(batch_spec(events(0, ROWS), schema=data_schema() | {"dataSource": name}))
        wait_until_equal(lambda name=name: node.post_sql(count_of(name)).body.strip(), b'[{"n":1000}]')
    return node


def count_of(datasource):
    return f"SELECT COUNT(*) AS n FROM {datasource}"


def drop_rules(node):
    for kind in ("blocks", "limits", "routes"):
        for name in node.get(f"{POLICY}/{kind}").json():
            node.drop_policy(kind, name)


def await_running(node, count):
    wait_until_equal(lambda: node.role_total("broker", "queries"), count)


class Pending(contextlib.AbstractContextManager):
    """A statement whose answer is not waited for. Leaving it hangs up."""

    def __init__(self, client, text, **context):
        self.connection = http.client.HTTPConnection(client.address, timeout=PATIENCE_SECONDS)
        headers = {"Authorization": f"Bearer {client.token}"} if client.token else {}
        self.connection.request("POST", SQL, json.dumps({"query": text, "context": context}), headers)
        self.response = None

    def begin(self):
        self.response = self.connection.getresponse()
        assert self.response.status == 200, self.response.read()
        return self.response

    def reply(self):
        return Reply.read(self.connection.getresponse())

    def close(self):
        if self.response:
            self.response.close()
        self.connection.close()

    def __exit__(self, *_):
        self.close()


class Jdbc(contextlib.AbstractContextManager):
    """A connection, which runs each statement in a new handle."""

    def __init__(self, client, **properties):
        self.connection = Connection(client, str(id(self))).open(**properties)
        self.send = self.connection.send

    def run(self, text):
        statement = self.connection.create()
        return self.send("prepareAndExecute", statementId=statement, sql=text, maxRowsInFirstFrame=100)

    def failure(self, text):
        """Gives the SQLSTATE and the message."""
        error = failure_in(self.run(text))
        return error["sqlState"], error["errorMessage"]

    def __exit__(self, *_):
        self.send("closeConnection")
