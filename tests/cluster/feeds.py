"""Three ways in which numbered events keep coming. Each has a datasource, and tries again as a user would."""

import contextlib
import http.client
import itertools

from client import TASKS, Client
from events import batch_spec, data_schema, events, stream_spec
from pushes import push_spec
from senders import try_push
from waiting import wait_for

HANDOFFS = {"intermediateHandoffPeriod": "PT2S"}


class ImpatientClient(Client):
    """What it gives up on stays in the socket of a frozen broker, and is read when that wakes."""

    def connect(self):
        return contextlib.closing(http.client.HTTPConnection(self.address, timeout=4))


class Feed:
    """`send_more` may be called again after it has failed, and then sends the same events."""

    batch = 10
    pause_seconds = 0.1

    def __init__(self, brokers):
        self._brokers = itertools.cycle([ImpatientClient(broker.address) for broker in brokers])
        self.schema = data_schema() | {
            "dataSource": self.datasource,
            "granularitySpec": {"segmentGranularity": "month", "rollup": False},
        }
        self.sent = 0

    def promised(self):
        """How many events a query that begins now must find."""
        return self.sent

    def send_more(self):
        self._send(events(self.sent, self.sent + self.batch))
        self.sent += self.batch


class KafkaFeed(Feed):
    datasource = "streamed"

    def __init__(self, brokers, kafka):
        super().__init__(brokers)
        self._kafka = kafka
        self.spec = stream_spec(kafka, schema=self.schema, **HANDOFFS)
        self.spec["spec"]["ioConfig"]["replicas"] = 2

    def promised(self):
        return 0

    def _send(self, rows):
        self._kafka.produce(rows)


class PushFeed(Feed):
    datasource = "pushed"

    def __init__(self, brokers):
        super().__init__(brokers)
        self.spec = push_spec(self.datasource, schema=self.schema, io={"replicas": 2}, **HANDOFFS)

    def send_first_again(self):
        self._send(events(0, self.batch))

    def _send(self, rows):
        wait_for(lambda: try_push(next(self._brokers), rows, self.datasource, key=f"from-{rows[0]['id']}"))


class LoadFeed(Feed):
    datasource = "loaded"
    batch = 100
    pause_seconds = 1.5

    def _send(self, rows):
        self._run(f"from-{rows[0]['id']}", batch_spec(rows, append=True, schema=self.schema))

    def _run(self, task, spec):
        # 409 says that an earlier try got through.
        submitted = self._insist("POST", TASKS, spec | {"id": task})
        assert submitted.status in (200, 409), submitted.body
        status = wait_for(
            lambda: self._insist("GET", f"{TASKS}/{task}/status").json()["status"],
            lambda status: status["status"] != "RUNNING",
        )
        assert status["status"] == "SUCCESS", status

    def _insist(self, *request):
        def ask():
            with contextlib.suppress(OSError, http.client.HTTPException):
                return next(self._brokers).call(*request)

        return wait_for(ask, lambda reply: reply and reply.status not in (503, 504))
