"""Avatica's JSON protocol, as a JDBC driver speaks it."""

import json

AVATICA = "/druid/v2/sql/avatica/"
# Of 4,000 `events` it makes 16 million rows, far more than the few chunks that a node holds for a reader.
LONG_ANSWER = "SELECT a.id, b.id FROM events a, events b"


class Connection:
    def __init__(self, node, name="one"):
        self.node = node
        self.name = name

    def send(self, kind, **fields):
        return self.node.post(AVATICA, {"request": kind, "connectionId": self.name} | fields)

    def ask(self, kind, **fields):
        return self.send(kind, **fields).json()

    def refusal(self, kind, **fields):
        return failure_in(self.send(kind, **fields))

    def open(self, **properties):
        self.ask("openConnection", info=properties)
        return self

    def create(self):
        return self.ask("createStatement")["statementId"]

    def run(self, sql, **fields):
        """Returns a new statement, and its first frame."""
        statement = self.create()
        answer = self.ask("prepareAndExecute", statementId=statement, sql=sql, **fields)
        return statement, answer["results"][0]["firstFrame"]

    def start(self, sql=LONG_ANSWER):
        """Returns once rows have come, with the fields of the next fetch."""
        statement, frame = self.run(sql)
        while not frame["rows"]:
            frame = self.ask("fetch", statementId=statement, offset=0)["frame"]
        return {"statementId": statement, "offset": len(frame["rows"])}


def failure_in(reply):
    error = json.loads(reply.body)
    assert (reply.status, error["response"]) == (500, "error")
    return error
