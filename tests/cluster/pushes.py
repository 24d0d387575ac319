"""Supervisors of type push, and posting events to them."""

from urllib.parse import quote

from events import data_schema

TEXT = {"Content-Type": "text/plain"}


def push_spec(datasource="events", *, schema=None, io=None, **tuning):
    return {
        "type": "push",
        "spec": {
            "dataSchema": (schema or data_schema()) | {"dataSource": datasource},
            "ioConfig": io or {},
            "tuningConfig": tuning,
        },
    }


def post_events(node, body, datasource="events", *, key=None, headers=None):
    """`body` is a list of events, or bytes. Without a datasource, each event names its own."""
    path = "/v1/post" if datasource is None else f"/v1/post/{quote(datasource, safe='')}"
    return node.call("POST", path, body, (headers or {}) | ({"Idempotency-Key": key} if key else {}))


def counts_in(reply):
    """Of an acknowledged push: how many events were received, and how many of them stored."""
    answer = reply.json()
    assert answer.keys() == {"result"}
    return answer["result"]["received"], answer["result"]["sent"]


def push(node, *arguments, **options):
    return counts_in(post_events(node, *arguments, **options))


def refusal_in(reply, status):
    """Checks that this is an error in Tranquility's form, and returns its text."""
    assert reply.status == status, reply.body
    assert reply.headers["Content-Type"].startswith("text/plain")
    assert ("Retry-After" in reply.headers) == (status == 503)
    return reply.body.decode()
