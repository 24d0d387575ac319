"""Apache Kafka's own broker on loopback, with a producer and an administrator. The benchmark uses it too."""

import contextlib
import json
import subprocess
import uuid
from pathlib import Path

from confluent_kafka import Consumer, ConsumerGroupTopicPartitions, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic, OffsetSpec
from processes import BUILD, ReservedPort
from waiting import PATIENCE_SECONDS, wait_for

JARS = BUILD / "clients" / "jars" / "kafka"
LOGGING = Path(__file__).parent / "java" / "kafka" / "log4j.properties"

# Compiles less, and so starts sooner, at some cost in throughput.
QUICK_START = ("-Xmx400m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")

ONE_NODE = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 1,
    "group.initial.rebalance.delay.ms": 0,
    # A broker that was killed cannot register again until its old session has ended.
    "broker.session.timeout.ms": 3000,
    "broker.heartbeat.interval.ms": 500,
    "log.cleaner.backoff.ms": 200,
    "log.cleaner.dedupe.buffer.size": 8 << 20,
    "log.index.size.max.bytes": 1 << 20,
    # Old timestamps must not make records expire.
    "log.retention.ms": -1,
}


def java_command(main_class, options=QUICK_START):
    assert JARS.is_dir(), "scripts/test --all installs Kafka"
    settings = ["-Djava.net.preferIPv4Stack=true", f"-Dlog4j.configuration={LOGGING.as_uri()}"]
    return ["java", *options, *settings, "-cp", JARS / "*", main_class]


def run_tool(main_class, *arguments):
    """Returns what one of Kafka's command-line tools prints."""
    command = [*java_command(main_class), *arguments]
    tool = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    assert tool.returncode == 0, tool.stdout + tool.stderr
    return tool.stdout


def results_of(futures):
    return [future.result(PATIENCE_SECONDS) for future in futures.values()]


class KafkaBroker:
    """A cluster of one, in KRaft mode. Its folder and its ports outlive its restarts.

    `address` is a plain listener. `listeners` maps the names of others to their security protocols, and
    `addresses` has them by name. `properties` go into server.properties.
    """

    def __init__(self, folder, properties=None, listeners=None, java_options=QUICK_START):
        protocols = {"PLAINTEXT": "PLAINTEXT", "CONTROLLER": "PLAINTEXT"} | (listeners or {})
        self._ports = {name: ReservedPort() for name in protocols}
        self.addresses = {name: port.address for name, port in self._ports.items()}
        self.address = self.addresses["PLAINTEXT"]
        self.process = None
        self._java_options = java_options
        self._settings = folder / "server.properties"
        self._data = folder / "data"
        self._log = folder / "log"

        urls = {name: f"{name}://{address}" for name, address in self.addresses.items()}
        places = {
            "log.dirs": self._data,
            "listeners": ",".join(urls.values()),
            "advertised.listeners": ",".join(url for name, url in urls.items() if name != "CONTROLLER"),
            "listener.security.protocol.map": ",".join(f"{name}:{kind}" for name, kind in protocols.items()),
            "controller.quorum.voters": f"1@{self.addresses['CONTROLLER']}",
        }
        settings = ONE_NODE | places | (properties or {})
        folder.mkdir(exist_ok=True)
        self._settings.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        self._log.touch()

    def log(self):
        return self._log.read_text(errors="replace")

    def start(self, *format_arguments):
        """Returns once the broker takes requests. The arguments are for kafka-storage, the first time."""
        if not self._data.exists():
            cluster = uuid.uuid4().hex[:21] + "A"
            arguments = ["--cluster-id", cluster, "--config", self._settings, *format_arguments]
            run_tool("kafka.tools.StorageTool", "format", *arguments)
        starts = self.log().count("Kafka Server started")
        command = [*java_command("kafka.Kafka", self._java_options), self._settings]
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        wait_for(lambda: self.log().count("Kafka Server started") > starts or self.process.poll() is not None)
        assert self.process.poll() is None, self.log()
        self.admin = AdminClient(self._client_settings())
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process = None

    def restart(self):
        self.kill()
        self.start()

    def close(self):
        if self.process:
            self.kill()
        for port in self._ports.values():
            port.close()

    def create_topic(self, topic, partitions=1, config=None):
        results_of(self.admin.create_topics([NewTopic(topic, partitions, 1, config=config or {})]))
        self._await_partitions(topic, partitions)

    def grow_topic(self, topic, partitions):
        results_of(self.admin.create_partitions([NewPartitions(topic, partitions)]))
        self._await_partitions(topic, partitions)

    def delete_topic(self, topic):
        results_of(self.admin.delete_topics([topic]))
        wait_for(lambda: topic not in self.topics())

    def delete_records(self, topic, partition, before):
        """As retention does."""
        results_of(self.admin.delete_records([TopicPartition(topic, partition, before)]))

    def flip_stored_bit(self, topic, within):
        """In the first partition's log, where it has these bytes."""
        with next((self._data / f"{topic}-0").glob("*.log")).open("r+b") as log:
            log.seek(log.read().index(within))
            log.write(bytes([within[0] ^ 1]))

    def topics(self):
        """The count of partitions, by name."""
        topics = self.admin.list_topics(timeout=PATIENCE_SECONDS).topics
        return {name: len(topic.partitions) for name, topic in topics.items()}

    def latest_offsets(self, topic):
        wanted = {TopicPartition(topic, n): OffsetSpec.latest() for n in range(self.topics()[topic])}
        answers = self.admin.list_offsets(wanted).items()
        return {asked.partition: future.result(PATIENCE_SECONDS).offset for asked, future in answers}

    def group_offsets(self, group):
        """By partition, for a group of one topic. The error, while the broker cannot tell."""
        try:
            (answer,) = results_of(
                self.admin.list_consumer_group_offsets([ConsumerGroupTopicPartitions(group)])
            )
        except KafkaException as error:
            return error
        return {entry.partition: entry.offset for entry in answer.topic_partitions}

    def set_group_offsets(self, group, topic, offsets):
        entries = [TopicPartition(topic, partition, offset) for partition, offset in offsets.items()]
        results_of(self.admin.alter_consumer_group_offsets([ConsumerGroupTopicPartitions(group, entries)]))

    def consumer(self, group, settings):
        """For a `with` statement."""
        return contextlib.closing(Consumer(self._client_settings() | {"group.id": group} | settings))

    def producer(self, settings=None):
        """`settings` are librdkafka's."""
        return Producer(self._client_settings() | {"enable.idempotence": True} | (settings or {}))

    def produce(self, topic, messages, partition=None, producer=None, **fields):
        """Takes events, raw bytes or None for a tombstone, and returns once the broker has stored them.

        Without `partition` they are dealt to the partitions in turn. `fields` are key, headers and timestamp.
        """
        producer = self.producer() if producer is None else producer
        partitions = range(self.topics()[topic]) if partition is None else [partition]
        errors = []
        for n, message in enumerate(messages):
            producer.produce(
                topic,
                message if message is None or isinstance(message, bytes) else json.dumps(message).encode(),
                partition=partitions[n % len(partitions)],
                on_delivery=lambda error, _: errors.append(error),
                **fields,
            )
        assert producer.flush(PATIENCE_SECONDS) == 0
        assert not any(errors), set(map(str, errors))

    def _client_settings(self):
        return {"bootstrap.servers": self.address, "log_level": 0, "reconnect.backoff.max.ms": 500}

    def _await_partitions(self, topic, partitions):
        wait_for(lambda: self.topics().get(topic) == partitions)
