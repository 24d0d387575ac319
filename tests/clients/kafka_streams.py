"""A topic of Kafka's own broker, with the supervisor and the datasource that have its name."""

import json

from client import SUPERVISORS
from events import data_schema, stream_spec
from waiting import wait_for, wait_until_equal


class Stream:
    def __init__(self, node, broker, name):
        self.node = node
        self.broker = broker
        self.name = name

    def create_topic(self, partitions=1, config=None):
        self.broker.create_topic(self.name, partitions, config)

    def produce(self, messages, partition=None, **fields):
        self.broker.produce(self.name, messages, partition, **fields)

    def supervise(self, tuning=None, dimensions=None, **io):
        """The keywords go into the ioConfig."""
        schema = data_schema(dimensions) | {"dataSource": self.name}
        spec = stream_spec(self.broker, schema=schema, **(tuning or {}))
        spec["spec"]["ioConfig"] |= {"topic": self.name} | io
        self.node.supervise(spec)

    def command(self, name, body=b""):
        self.node.post(f"{SUPERVISORS}/{self.name}/{name}", body).json()

    def suspend(self):
        """Returns once nothing more is read."""
        read = self.status()["currentOffsets"]
        self.command("suspend")
        self.await_status(detailedState="SUSPENDED", publishedOffsets=read)

    def set_offsets(self, offsets):
        partitions = {"type": "end", "stream": self.name, "partitionOffsetMap": offsets}
        self.command("resetOffsets", {"type": "kafka", "partitions": partitions})

    def status(self):
        return self.node.stream_status(self.name)

    def await_status(self, **wanted):
        return wait_for(self.status, lambda status: status | wanted == status)

    def await_problem(self, text):
        status = wait_for(self.status, lambda status: text in str(status["recentErrors"]))
        assert not status["healthy"]

    def await_no_lag(self):
        ends = {str(partition): end for partition, end in self.broker.latest_offsets(self.name).items()}
        return self.await_status(currentOffsets=ends, latestOffsets=ends, aggregateLag=0, healthy=True)

    def ids(self):
        """In order, and as often as each is stored. The error, while there is no such table."""
        reply = self.node.post_sql(f'SELECT id FROM "{self.name}" ORDER BY id', resultFormat="array")
        return [number for (number,) in json.loads(reply.body)] if reply.status == 200 else reply.body

    def await_ids(self, wanted):
        wait_until_equal(self.ids, list(wanted))
