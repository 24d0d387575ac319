"""`henge serve --tranquility`, on configs of our own. tests/clients has those that need a real broker."""

import json
import select
import socket
import time

import pytest
from client import SUPERVISORS
from events import PARTITIONS, TOPIC
from processes import ANY_PORT, run_henge
from pushes import TEXT, post_events, push, push_spec, refusal_in
from tranquility_configs import (
    DOORS,
    OWN_CONFIGS,
    SHOP,
    await_config,
    await_counts,
    await_reading,
    with_properties,
)

OPENINGS = "SELECT door, SUM(openings) FROM doors GROUP BY 1"


@pytest.fixture
def config(tmp_path):
    return tmp_path / "tranquility.conf"


@pytest.fixture
def run_config(start_node, config):
    def run(text, *flags):
        config.write_text(text)
        return await_config(start_node("--tranquility", config, *flags))

    return run


def restart(node):
    starts = node.log().count("serves http://")
    node.restart()
    await_config(node, starts + 1)


def door_lines():
    """Three that are new, a stale one and a broken one."""
    now = int(time.time())
    return [line.encode() for line in (f"{now}|a", f"{now}|b", f"{now}|a", f"{now - 86400}|a", "jammed")]


def supervisors(node):
    return {each["id"]: each for each in node.get(f"{SUPERVISORS}?full").json()}


def test_a_config_takes_pushes_from_the_start_and_leaves_zookeeper_alone(start_node, config, closing):
    zookeeper = closing(socket.create_server(("127.0.0.1", 0)))
    text = DOORS.replace("zookeeper.invalid", f"127.0.0.1:{zookeeper.getsockname()[1]}")
    config.write_text("\ufeff" + text.replace("  ", "\t"), newline="\r\n")
    node = start_node("--tranquility", config)
    assert push(node, b"\n".join(door_lines()), "doors", headers=TEXT) == (5, 3)
    assert push(node, [{"at": int(time.time()), "door": "c"}], "doors") == (1, 1)
    assert node.sql_rows(OPENINGS) == [["A", 2], ["B", 1], ["c", 1]]
    await_counts(node, "/v1/post/doors", [6, 4, 1, 1])
    assert list(supervisors(node)) == ["doors"]
    assert "Kafka is not read: for the topics that match [events], add kafka.bootstrap.servers" in node.log()
    assert "--http, not to Tranquility's http.port of 8200" in node.log()
    assert select.select([zookeeper], [], [], 0)[0] == []


@pytest.mark.parametrize(("reset", "rounds"), [({}, 1), ({"kafka_auto_offset_reset": "smallest"}, 2)])
def test_brokers_add_a_stream_that_starts_where_the_config_says(run_config, kafka, reset, rounds):
    kafka.produce(door_lines())
    node = run_config(with_properties(DOORS, kafka_bootstrap_servers=kafka.address, **reset))
    assert "[doors_kafka] reads the Kafka topics that match [events]" in node.log()
    await_reading(node, "doors_kafka", PARTITIONS)
    kafka.produce(door_lines())
    await_counts(node, TOPIC, [5 * rounds, 3 * rounds, rounds, rounds])
    assert push(node, door_lines()[1], "doors", headers=TEXT) == (1, 1)
    assert node.sql_rows(OPENINGS) == [["A", 2 * rounds], ["B", rounds + 1]]


def test_more_replicants_than_workers_do_not_hold_up_pushes(run_config):
    node = run_config(DOORS.replace('"1"', '"2"'))
    for _ in range(2):
        assert push(node, b"\n".join(door_lines()), "doors", headers=TEXT) == (5, 3)
    assert node.sql_rows(OPENINGS) == [["A", 4], ["B", 2]]


PLACES = """
dataSources:
  - spec:
      dataSchema:
        dataSource: places
        parser:
          type: map
          parseSpec:
            format: timeAndDims
            timestampSpec: {column: at, format: millis}
            dimensionsSpec: {dimensions: [name], spatialDimensions: [{dimName: spot, dims: [north, east]}]}
"""


def test_a_parser_of_maps_with_a_spatial_dimension_takes_json(run_config):
    node = run_config(PLACES)
    assert push(
        node, [{"at": int(time.time() * 1000), "name": "a", "north": 52.5, "east": 13}], "places"
    ) == (1, 1)
    assert node.sql_rows("SELECT name, spot FROM places") == [["a", "52.5,13"]]


def test_a_restart_follows_the_file_and_resumes_nothing(run_config, config, kafka):
    with_brokers = with_properties(SHOP, kafka_bootstrap_servers=kafka.address)
    node = run_config(with_brokers)
    assert list(supervisors(node)) == ["orders", "orders_kafka", "refunds", "refunds_kafka"]
    assert push(node, [{"at": int(time.time() * 1000), "cents": 5}], "refunds") == (1, 1)
    node.supervise(push_spec("unrelated"))
    node.post(f"{SUPERVISORS}/orders/suspend").json()
    history = node.get(f"{SUPERVISORS}/history").json()

    restart(node)
    assert node.get(f"{SUPERVISORS}/history").json() == history

    config.write_text(
        SHOP.replace("dataSource: refunds", "dataSource: returns").replace("partitions: 2", "partitions: 3")
    )
    restart(node)
    after = supervisors(node)
    assert list(after) == ["orders", "returns", "unrelated"]
    assert after["orders"]["spec"]["spec"]["ioConfig"]["taskCount"] == 3
    assert "suspended" in refusal_in(post_events(node, [{}], "orders"), 503)
    assert "[refunds]" in refusal_in(post_events(node, [{}], "refunds"), 400)
    assert node.sql_rows("SELECT SUM(cents) FROM refunds") == [[5]]


def test_a_supervisor_that_was_posted_by_hand_is_kept(node, config):
    node.supervise(push_spec("orders"))
    config.write_text(SHOP)
    node.flags += ["--tranquility", config]
    node.restart()
    running = supervisors(await_config(node))
    assert list(running) == ["orders", "refunds"]
    assert running["orders"]["spec"]["spec"] == push_spec("orders")["spec"]
    assert "[orders] was posted by other means" in node.log()


def test_a_node_waits_for_the_overlord_and_takes_the_file_from_its_own_config(
    start_node, closed_port, tmp_path
):
    settings = tmp_path / "henge.toml"
    settings.write_text(f"tranquility = {json.dumps(str(OWN_CONFIGS / 'doors.json'))}")
    node = start_node("--roles", "broker", "--join", closed_port.address, "--config", settings)
    start_node("--listen", closed_port.address)
    assert push(await_config(node), door_lines()[0], "doors", headers=TEXT) == (1, 1)
    assert node.sql_rows(OPENINGS) == [["A", 1]]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (None, "No such file"),
        ("", "must be a YAML or JSON map"),
        (DOORS.replace('"200",', '"200"'), "Line 31"),
        (
            DOORS.replace("return {", "return {{"),
            "Datasource [doors]: Field [spec.dataSchema.parser.parseSpec.function]",
        ),
        (DOORS.replace('"PT30M"', '"half\\nan hour"'), "dataSources.doors.spec.tuningConfig.windowPeriod"),
        (SHOP.replace("type: longSum", "type: longSun"), "[longSun] is not supported"),
        (with_properties(SHOP.replace("shop-.*", "shop-("), kafka_bootstrap_servers="b:1"), "topicPattern"),
        (with_properties(SHOP, kafka_bootstrap_servers="b:1", reportDropsAsExceptions="true"), "reportDrops"),
    ],
    ids=range(8),
)
def test_a_bad_config_is_one_line_and_nothing_starts(config, tmp_path, text, named):
    if text is not None:
        config.write_text(text)
    result = run_henge("serve", "--http", ANY_PORT, "--tranquility", config.name, folder=tmp_path)
    assert result.returncode == 2
    (line,) = result.stderr.splitlines()
    assert f"[{config.name}]" in line
    assert named in line
    assert not (tmp_path / "henge-data").exists()
