"""Henge's HTTP API, as a user's program sees it."""

import contextlib
import http.client
import json
from dataclasses import dataclass
from urllib.parse import quote

from waiting import PATIENCE_SECONDS, wait_for, wait_until_equal

QUERIES = "/druid/v2"
SQL = "/druid/v2/sql"
TASKS = "/druid/indexer/v1/task"
SUPERVISORS = "/druid/indexer/v1/supervisor"
POLICY = "/henge/v1/policy"
READINESS = "/druid/broker/v1/readiness"


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @classmethod
    def read(cls, response):
        return cls(response.status, response.headers, response.read())

    def json(self):
        assert self.status == 200, self.body
        return json.loads(self.body)

    def error(self, status, legacy_name=None):
        """Checks that this is an error in Druid's shape, and returns its message."""
        assert self.status == status, self.body
        assert self.headers["Content-Type"] == "application/json"
        error = json.loads(self.body)
        keys = {"error", "errorCode", "persona", "category", "errorMessage", "context"}
        assert error.keys() == keys | ({"errorClass", "host"} if legacy_name else set())
        assert error["error"] == (legacy_name or "druidException")
        return error["errorMessage"]


class Client:
    def __init__(self, address, token=None):
        self.address = address
        self.token = token

    def connect(self):
        return contextlib.closing(http.client.HTTPConnection(self.address, timeout=PATIENCE_SECONDS))

    def call(self, method, path, body=None, headers=None):
        """A body that is not bytes is sent as JSON."""
        with self.connect() as connection:
            payload = body if body is None or isinstance(body, bytes) else json.dumps(body)
            usual = {"Content-Type": "application/json"}
            if self.token:
                usual["Authorization"] = f"Bearer {self.token}"
            connection.request(method, path, payload, usual | (headers or {}))
            return Reply.read(connection.getresponse())

    def get(self, path):
        return self.call("GET", path)

    def post(self, path, body=b""):
        return self.call("POST", path, body)

    def set_policy(self, kind, name, entry):
        reply = self.call("PUT", f"{POLICY}/{kind}/{name}", entry)
        assert reply.status == 200, reply.body

    def drop_policy(self, kind, name):
        reply = self.call("DELETE", f"{POLICY}/{kind}/{name}")
        assert reply.status == 200, reply.body

    def issue(self, name, **rights):
        """Returns a client of the same node that holds a new token."""
        return Client(self.address, self.post(f"{POLICY}/tokens/{name}", rights).json()["token"])

    def turn_access_control_on(self):
        """From here on this client holds the token `root`, with every right."""
        self.token = self.issue("root", admin=["*"]).token
        return self

    def await_ready(self):
        wait_until_equal(lambda: self.get(READINESS).status, 200)
        return self

    def query(self, query):
        return self.post(QUERIES, query).json()

    def post_sql(self, text, **fields):
        """The fields are those of the request, such as context and resultFormat."""
        return self.post(SQL, {"query": text} | fields)

    def sql(self, text, **fields):
        return self.post_sql(text, **fields).json()

    def sql_rows(self, text, **fields):
        """Each row is a list."""
        return self.sql(text, resultFormat="array", **fields)

    def cancel(self, query_id):
        assert self.call("DELETE", f"{QUERIES}/{quote(query_id, safe='')}").status == 202

    def submit(self, spec):
        return self.post(TASKS, spec).json()["task"]

    def upload(self, spec, content):
        parts = {'name="spec"': json.dumps(spec).encode(), 'name="file"; filename="rows"': content}
        form = b"".join(
            f"--end\r\nContent-Disposition: form-data; {names}\r\n\r\n".encode() + part + b"\r\n"
            for names, part in parts.items()
        )
        kind = {"Content-Type": "multipart/form-data; boundary=end"}
        return self.call("POST", "/henge/v1/load", form + b"--end--\r\n", kind)

    def task_status(self, task):
        return self.get(f"{TASKS}/{quote(task)}/status").json()["status"]

    def await_task(self, task):
        return wait_for(lambda: self.task_status(task), lambda status: status["status"] != "RUNNING")

    def task_report(self, task):
        return self.get(f"{TASKS}/{quote(task)}/reports").json()["ingestionStatsAndErrors"]["payload"]

    def load(self, spec):
        """Runs a task that must succeed, and returns its id."""
        status = self.await_task(self.submit(spec))
        assert status["status"] == "SUCCESS", status
        return status["id"]

    def supervise(self, spec):
        return self.post(SUPERVISORS, spec).json()["id"]

    def stream_status(self, supervisor="events"):
        return self.get(f"{SUPERVISORS}/{supervisor}/status").json()["payload"]

    def await_stream(self, **wanted):
        """Waits until the supervisor's status has these values, and returns all of it."""
        return wait_for(self.stream_status, lambda status: status | wanted == status)

    def role_figures(self, role, name):
        """One figure of a role's status, from each node that has the role and answers."""
        nodes = self.get("/henge/v1/roles").json().values()
        return [roles[role][name] for roles in nodes if name in roles.get(role, {})]

    def role_total(self, role, name):
        return sum(map(int, self.role_figures(role, name)))
