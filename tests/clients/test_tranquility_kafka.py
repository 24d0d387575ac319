"""Tranquility's configs on a real broker, and the Java class of docs/tranquility.md."""

import itertools
import json
import re
import subprocess
import time
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from client import SUPERVISORS
from events import events, json_lines, stored_ids, total
from processes import PROJECT, Node
from pushes import push_spec
from tranquility_configs import OWN_CONFIGS, await_config, await_counts, await_reading, with_properties
from waiting import wait_until_equal

# Two configs as their users published them, and their events. They are no part of the project.
PUBLISHED = PROJECT.parent / "shared" / "cases"
needs_published = pytest.mark.skipif(not PUBLISHED.is_dir(), reason=f"There is no {PUBLISHED}")

AD_TIME = "%d/%b/%Y:%H:%M:%S"
AD_COLUMNS = ["__time", "jsCodeId", "userAgent", "count", "req_sum", "resp_sum", "show_sum"]


@pytest.fixture
def run_config(broker, closing, tmp_path):
    """Adds only the broker's address, and makes the topics, of two partitions each."""

    def run(text, *topics):
        for topic in topics:
            broker.create_topic(topic, 2)
        config = tmp_path / "tranquility.conf"
        config.write_text(with_properties(text, kafka_bootstrap_servers=broker.address))
        return await_config(closing(Node(tmp_path / "node", ["--tranquility", config])).start())

    return run


def millis(moment):
    return int(moment.timestamp() * 1000)


def await_stored_rows(node, datasource, columns, wanted):
    """Publishing finishes the rollup, so these are the rows themselves, and no query's sums."""
    node.post(f"{SUPERVISORS}/{datasource}_kafka/terminate").json()
    query = {"queryType": "scan", "dataSource": datasource, "intervals": ["2000/3000"], "columns": columns}

    def rows():
        return sorted([row[name] for name in columns] for batch in node.query(query) for row in batch["events"])

    wait_until_equal(rows, sorted(wanted))


def test_each_topic_goes_to_the_datasource_of_the_highest_priority(broker, run_config):
    node = run_config((OWN_CONFIGS / "shop.yaml").read_text(), "shop-web", "shop-refunds", "the-shop-web")
    await_reading(node, "orders_kafka", 2)
    await_reading(node, "refunds_kafka", 2)
    broker.create_topic("shop-app", 2)
    now = int(time.time() * 1000)
    for cents, topic in [(1, "shop-web"), (10, "shop-app"), (100, "shop-refunds"), (1000, "the-shop-web")]:
        good = {"at": now, "item": "tea", "cents": cents}
        broker.produce(topic, [good, good, good, good | {"at": 0}, b"{", b"]"])
    for topic in ("shop-web", "shop-app", "shop-refunds"):
        await_counts(node, topic, [6, 3, 1, 2])
    totals = "SELECT item, SUM(events), SUM(cents) FROM {} GROUP BY 1"
    assert node.sql_rows(totals.format("orders")) == [["tea", 6, 33]]
    assert node.sql_rows(totals.format("refunds")) == [["tea", 3, 300]]


@needs_published
def test_request_latency(broker, run_config):
    node = run_config((PUBLISHED / "tranquility" / "request-latency.conf").read_text(), "sunz")
    await_reading(node, "test1_kafka", 2)
    samples = [json.loads(line) for line in (PUBLISHED / "data" / "request-latency.json").read_text().splitlines()]
    now = datetime.now(UTC).replace(microsecond=0)
    fresh = [sample | {"timestamp": now.isoformat()} for sample in samples]
    broker.produce("sunz", [*fresh, samples[0], json.dumps(fresh[0]).encode()[:-9]])

    await_counts(node, "sunz", [27, 25, 1, 1])
    values = {}
    for sample in samples:
        values.setdefault((sample["page"], sample["server"]), []).append(sample["value"])
    assert len(values) < len(samples)
    wanted = [[millis(now), *key, len(each), sum(each)] for key, each in values.items()]
    await_stored_rows(node, "test1", ["__time", "page", "server", "count", "value_sum"], wanted)


def ad_lines():
    return (PUBLISHED / "data" / "ad-access.log").read_text().splitlines()


def redated(line, moment):
    return re.sub(r"\d\d/\w+/[\d:]+", moment.strftime(AD_TIME), line, count=1)


@needs_published
def test_ad_log(broker, run_config):
    """Its function reads January as June and knows no June, so in those months it loses its own events."""
    node = run_config((PUBLISHED / "tranquility" / "ad-log.conf").read_text(), "xxad")
    await_reading(node, "xx_ad_kafka", 2)
    *good, stale, broken = ad_lines()
    this_hour = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
    last_hour = this_hour - timedelta(hours=1)
    moments = [*(last_hour + timedelta(minutes=minute) for minute in (59, 10, 11)), this_hour]
    lines = [*itertools.starmap(redated, zip(good, moments, strict=True)), stale, redated(broken, this_hour)]
    broker.produce("xxad", [line.encode() for line in lines])

    fates = {1: "dropped", 6: "unparseable"}
    counts = Counter(fates.get(moment.month, "sent") for moment in moments)
    await_counts(node, "xxad", [6, counts["sent"], counts["dropped"] + 1, counts["unparseable"] + 1])
    sums = {last_hour: [3, 2, 1, 0], this_hour: [1, 0, 0, 1]}
    wanted = [[millis(hour), "7", "Safari", *sums[hour]] for hour in sums if hour.month not in fates]
    await_stored_rows(node, "xx_ad", AD_COLUMNS, wanted)


@needs_published
def test_ad_log_on_fixed_dates(broker, run_config):
    """With a window that takes them, the rollup and both of the function's faults show in any month."""
    text = (PUBLISHED / "tranquility" / "ad-log.conf").read_text()
    text = text.replace("PT4H", "P100Y").replace("xxad", "xxad-old").replace('"15000"', '"200"')
    node = run_config(text, "xxad-old")
    await_reading(node, "xx_ad_kafka", 2)
    lines = ad_lines()
    lines += [redated(lines[0], datetime(2018, month, 2, 3, tzinfo=UTC)) for month in (1, 6)]
    broker.produce("xxad-old", [line.encode() for line in lines])

    await_counts(node, "xxad-old", [8, 6, 0, 2])
    rows = {
        (6, 2, 3): ["7", "Safari", 1, 1, 0, 0],
        (9, 9, 8): ["8", "Safari", 1, 1, 0, 0],
        (12, 11, 20): ["7", "Safari", 3, 2, 1, 0],
        (12, 11, 21): ["7", "Safari", 1, 0, 0, 1],
    }
    wanted = [[millis(datetime(2018, *hour, tzinfo=UTC)), *row] for hour, row in rows.items()]
    await_stored_rows(node, "xx_ad", AD_COLUMNS, wanted)


def test_the_documented_java_class_pushes_each_event_once_through_a_crash(closing, tmp_path):
    pusher = re.search(r"```java\n(.*?)```", (PROJECT / "docs" / "tranquility.md").read_text(), re.DOTALL)[1]
    (tmp_path / "HengePusher.java").write_text(pusher)
    main = PROJECT / "tests" / "clients" / "java" / "push" / "PushLines.java"
    subprocess.run(["javac", "-Xlint:all", "-Werror", "-d", ".", "HengePusher.java", main], cwd=tmp_path, check=True)
    node = closing(Node(tmp_path / "node", [])).start().await_ready()
    node.supervise(push_spec())
    command = ["timeout", "300", "java", "-cp", tmp_path, "PushLines", f"http://{node.address}/v1/post/events"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as job:
        print(json_lines(events(0, 1500)), end="", file=job.stdin, flush=True)
        wait_until_equal(lambda: total(node), 1000)
        node.kill()
        print(json_lines(events(1500, 2100)), end="", file=job.stdin, flush=True)
        node.start()
    assert job.returncode == 0
    assert stored_ids(node.await_ready()) == list(range(2100))
