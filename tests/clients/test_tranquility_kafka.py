"""Tranquility's configs on a real broker, and the Java class of docs/tranquility.md."""

import re
import subprocess
import time

import pytest
from client import SUPERVISORS
from events import events, json_lines, stored_ids, total
from processes import PROJECT, Node
from pushes import push_spec
from tranquility_configs import DOORS, SHOP, await_config, await_counts, await_reading, with_properties
from waiting import wait_for, wait_until_equal

SALES = 'SELECT item, SUM(events), SUM(cents) FROM "{}" GROUP BY 1'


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


def sale(cents):
    return {"at": int(time.time() * 1000), "item": "tea", "cents": cents}


def await_stored_rows(node, datasource, columns, wanted):
    """Publishing finishes the rollup, so these are the rows themselves, and no query's sums."""
    node.post(f"{SUPERVISORS}/{datasource}_kafka/terminate").json()
    query = {"queryType": "scan", "dataSource": datasource, "intervals": ["2000/3000"], "columns": columns}

    def rows():
        return sorted(
            [row[name] for name in columns] for batch in node.query(query) for row in batch["events"]
        )

    wait_until_equal(rows, sorted(wanted))


def test_lines_go_through_the_function_and_are_rolled_up_and_counted(broker, run_config):
    node = run_config(DOORS.replace('"events"', '"doors"'), "doors")
    await_reading(node, "doors_kafka", 2)
    minute = int(time.time()) // 60 * 60
    good = [(minute - 1, "a"), (minute, "a"), (minute + 1, "A"), (minute + 59, "a"), (minute, "b")]
    lines = [f"{at}|{door}" for at, door in [*good, (minute - 86400, "a"), ("noon", "a")]] + ["jammed"]
    broker.produce("doors", [line.encode() for line in lines])
    await_counts(node, "doors", [8, 5, 1, 2])
    rows = [[(minute - 60) * 1000, "A", 1], [minute * 1000, "A", 3], [minute * 1000, "B", 1]]
    await_stored_rows(node, "doors", ["__time", "door", "openings"], rows)


def test_each_topic_goes_to_the_datasource_of_the_highest_priority(broker, run_config):
    node = run_config(SHOP, "shop-web", "shop-refunds", "the-shop-web")
    await_reading(node, "orders_kafka", 2)
    await_reading(node, "refunds_kafka", 2)
    broker.create_topic("shop-app", 2)
    for cents, topic in [(1, "shop-web"), (10, "shop-app"), (100, "shop-refunds"), (1000, "the-shop-web")]:
        good = sale(cents)
        broker.produce(topic, [good, good, good, good | {"at": 0}, b"{", b"]"])
    for topic in ("shop-web", "shop-app", "shop-refunds"):
        await_counts(node, topic, [6, 3, 1, 2])
    assert node.sql_rows(SALES.format("orders")) == [["tea", 6, 33]]
    assert node.sql_rows(SALES.format("refunds")) == [["tea", 3, 300]]


def test_topics_name_their_datasources_also_those_that_come_later(broker, run_config):
    def add_topic(topic, cents):
        broker.create_topic(topic, 2)
        broker.produce(topic, [sale(cents)] * 2)

    add_topic("till-old", 1000)
    text = SHOP.replace("shop-", "till-").replace("task.partitions: 2", "useTopicAsDataSource: true")
    node = run_config(text, "till-refunds")
    wait_for(lambda: "till-old_kafka" in node.get(SUPERVISORS).json())
    await_reading(node, "till-old_kafka", 2)
    broker.produce("till-old", [sale(1)] * 2)
    add_topic("till-new", 10)
    await_counts(node, "till-new", [2, 2, 0, 0])
    node.kill()
    add_topic("till-meanwhile", 100)
    node.start().await_ready()

    for topic, cents in [("till-old", 2), ("till-new", 20), ("till-meanwhile", 200)]:
        wait_for(lambda topic=topic: node.post_sql(SALES.format(topic)).status == 200)
        wait_until_equal(lambda topic=topic: node.sql_rows(SALES.format(topic)), [["tea", 2, cents]])
    found = ["till-meanwhile_kafka", "till-new_kafka", "till-old_kafka"]
    assert node.get(SUPERVISORS).json() == ["orders", "refunds", "refunds_kafka", *found]
    assert [node.log().count(f"Posting supervisor [{name}]") for name in found] == [1, 1, 1]


def await_sales(node, datasource, wanted):
    wait_for(lambda: node.post_sql(SALES.format(datasource)).status == 200)
    wait_until_equal(lambda: node.sql_rows(SALES.format(datasource)), wanted)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("topic", "-.*", "-other"),
        ("brokers", "kafka.bootstrap.servers", "unused"),
        ("time", "column: at", "column: t"),
    ],
)
def test_unpublished_rows_outlast_a_restart_with_a_changed_config(
    broker, run_config, tmp_path, name, old, new
):
    topic, config = f"{name}-web", tmp_path / "tranquility.conf"
    node = run_config(SHOP.replace("shop-", f"{name}-"), topic)
    await_reading(node, "orders_kafka", 2)
    broker.produce(topic, [sale(1)] * 20)
    await_sales(node, "orders", [["tea", 20, 20]])
    assert old in config.read_text()
    node.kill()
    config.write_text(config.read_text().replace(old, new))
    await_config(node.start(), 2)
    wait_until_equal(
        lambda: node.sql_rows("SELECT COUNT(*) > 0 FROM sys.segments WHERE is_published = 1"), [[True]]
    )
    await_sales(node, "orders", [["tea", 20, 20]])


@pytest.mark.parametrize("is_family", [False, True])
def test_a_wider_pattern_reads_only_the_topics_from_their_start_that_came_meanwhile(
    broker, run_config, tmp_path, is_family
):
    prefix, config = f"wide{is_family:d}", tmp_path / "tranquility.conf"
    first, meanwhile, old = (f"{prefix}-a", f"{prefix}-b", f"{prefix}x-old")
    text = SHOP.replace("shop-", f"{prefix}-").replace(
        "task.partitions: 2", f"useTopicAsDataSource: {str(is_family).lower()}"
    )
    node = run_config(text, first, old)
    broker.produce(old, [sale(1000)])
    supervisor = f"{first if is_family else 'orders'}_kafka"
    wait_for(lambda: supervisor in node.get(SUPERVISORS).json())
    await_reading(node, supervisor, 2)
    node.kill()
    broker.create_topic(meanwhile, 2)
    broker.produce(meanwhile, [sale(10)])
    config.write_text(config.read_text().replace(f"{prefix}-.*", f"{prefix}.*"))
    await_config(node.start(), 2)

    supervisor = f"{old if is_family else 'orders'}_kafka"
    wait_for(lambda: supervisor in node.get(SUPERVISORS).json())
    await_reading(node, supervisor, 2 if is_family else 6)
    broker.produce(old, [sale(1)])
    for datasource, sales in (
        {meanwhile: [1, 10], old: [1, 1]} if is_family else {"orders": [2, 11]}
    ).items():
        await_sales(node, datasource, [["tea", *sales]])


def test_the_documented_java_class_pushes_each_event_once_through_a_crash(closing, tmp_path):
    pusher = re.search(r"```java\n(.*?)```", (PROJECT / "docs" / "tranquility.md").read_text(), re.DOTALL)[1]
    (tmp_path / "HengePusher.java").write_text(pusher)
    main = PROJECT / "tests" / "clients" / "java" / "push" / "PushLines.java"
    subprocess.run(
        ["javac", "-Xlint:all", "-Werror", "-d", ".", "HengePusher.java", main], cwd=tmp_path, check=True
    )
    node = closing(Node(tmp_path / "node", [])).start().await_ready()
    node.supervise(push_spec())
    command = [
        "timeout",
        "300",
        "java",
        "-cp",
        tmp_path,
        "PushLines",
        f"http://{node.address}/v1/post/events",
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as job:
        print(json_lines(events(0, 1500)), end="", file=job.stdin, flush=True)
        wait_until_equal(lambda: total(node), 1000)
        node.kill()
        print(json_lines(events(1500, 2100)), end="", file=job.stdin, flush=True)
        node.start()
    assert job.returncode == 0
    assert stored_ids(node.await_ready()) == list(range(2100))
