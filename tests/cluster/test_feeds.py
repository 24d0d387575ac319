"""Feeds: metrics and audit records as datasources, in the same cluster or in another."""

import http.server
import json
import threading

import pytest
from client import POLICY, QUERIES, SUPERVISORS
from edge import ADMIN_TOKEN, EdgeNode, WebAuthority
from events import stream_spec
from monitoring import Scrape, audit
from waiting import wait_for


def feed(node, records, datasource, **fields):
    node.set_policy(
        "feeds", datasource, {"records": records, "dataSource": datasource, "period": "PT1S"} | fields
    )


def await_rows(node, text, wanted):
    """The query fails until the datasource exists."""
    wait_for(
        lambda: node.post_sql(text, resultFormat="array"),
        lambda reply: reply.status == 200 and reply.json() == wanted,
    )


def have_watched(watched, watcher, name):
    token = watcher.issue(name, write=[f"{name}_*"]).token
    watched.set_policy("clusters", "watcher", {"url": f"http://{watcher.address}", "token": token})
    for records in ("metrics", "audit"):
        feed(watched, records, f"{name}_{records}", cluster="watcher")
    return token


def test_two_clusters_watch_each_other_and_catch_up_after_an_outage(start_node):
    east, west = (start_node().await_ready().turn_access_control_on() for _ in range(2))
    sides = [(east, west, "east"), (west, east, "west")]
    tokens = [have_watched(*side) for side in sides]
    for watched, watcher, name in sides:
        watched.issue("ann").sql(f"SELECT '{name}'")
        asked = f"SELECT node, text, outcome FROM {name}_audit WHERE caller = 'ann'"
        wanted = [[watched.address, f"SELECT '{name}'", "success"]]
        await_rows(watcher, asked, wanted)
        limit = f"""SELECT node, MAX("value") FROM {name}_metrics
                    WHERE metric = 'henge_memory_limit_bytes' GROUP BY 1"""
        await_rows(watcher, limit, [[watched.address, 4 * 2**30]])

    west.kill()
    bob = east.issue("bob")
    for number in range(5):
        bob.sql(f"SELECT {number}")
    wait_for(lambda: "Feed [east_audit] cannot push" in east.log())
    west.start()
    counted = "SELECT COUNT(*), COUNT(DISTINCT id) FROM east_audit WHERE caller = 'bob'"
    await_rows(west, counted, [[5, 5]])
    assert Scrape(east).sum("henge_feed_dropped_records_total") == 0
    assert not any(token in east.log() + west.log() for token in tokens)


def test_each_node_feeds_its_own_cluster_and_feeding_makes_no_records(start_pair):
    nodes = start_pair("coordinator,overlord,historical,worker,broker", "broker")
    head = nodes[0]
    feed(head, "metrics", "metrics")
    feed(head, "audit", "audit")
    addresses = sorted([node.address] for node in nodes)
    await_rows(head, "SELECT node FROM metrics GROUP BY 1 ORDER BY 1", addresses)
    nodes[1].sql("SELECT 1")
    await_rows(head, "SELECT node FROM audit WHERE text = 'SELECT 1'", [[nodes[1].address]])

    def await_rounds():
        sent = Scrape(head).sum("henge_feed_sent_records_total", feed="metrics")
        wait_for(lambda: Scrape(head).sum("henge_feed_sent_records_total", feed="metrics") > sent + 500)
        return audit(head, limit=1)

    assert await_rounds() == await_rounds()
    assert Scrape(*nodes).sum("henge_rejected_rows_total") == 0
    head.drop_policy("feeds", "metrics")
    assert Scrape(*nodes).values_of("henge_feed_sent_records_total", "feed") == {"audit"}


def test_a_feed_replaces_no_supervisor_of_another_type(node, kafka):
    node.supervise(stream_spec(kafka))
    feed(node, "metrics", "events")
    wait_for(lambda: Scrape(node).sum("henge_feed_sent_records_total"))
    assert node.get(f"{SUPERVISORS}/events").json()["type"] == "kafka"


class Receiver(http.server.ThreadingHTTPServer):
    """Keeps the bodies of pushes by their keys, and answers with `status`."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            self.server.tries.setdefault(self.headers["Idempotency-Key"], []).append(body)
            self.send_response(self.server.status)
            self.end_headers()
            self.wfile.write(f"I got {self.headers['Authorization']}".encode())

        def log_message(self, *_):
            pass

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.status = 503
        self.tries = {}
        threading.Thread(target=self.serve_forever).start()

    def close(self):
        self.shutdown()
        self.server_close()


def test_a_retry_has_the_same_key_and_the_backlog_is_bounded(node, closing):
    receiver = closing(Receiver())
    url = f"http://127.0.0.1:{receiver.server_port}"
    node.set_policy("clusters", "other", {"url": url, "token": "hunter2"})
    feed(node, "audit", "audit", cluster="other")
    queries = 1000
    for _ in range(queries):
        # Each of these takes six bytes in a record.
        node.post(QUERIES, b"\x01" * 4000)
    wait_for(lambda: "Feed [audit] has dropped" in node.log())
    assert Scrape(node).sum("henge_feed_backlog_bytes") < 17 * 2**20
    [bodies] = wait_for(lambda: list(receiver.tries.values()), lambda tries: tries and len(tries[0]) > 1)
    assert len(set(bodies)) == 1

    receiver.status = 200
    scrape = wait_for(lambda: Scrape(node), lambda scrape: scrape.sum("henge_feed_backlog_bytes") == 0)
    records = [json.loads(line) for bodies in receiver.tries.values() for line in bodies[0].splitlines()]
    assert scrape.sum("henge_feed_sent_records_total") == len(records)
    received = sum(record["kind"] == "query" for record in records)
    assert received + scrape.sum("henge_feed_dropped_records_total") == queries
    assert "cannot push: I got Bearer" in node.log()
    assert "hunter2" not in node.log()


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"records": "logs"}, "metrics, audit"),
        ({"dataSource": "a/b"}, "letters"),
        ({"dataSource": "taken"}, "is also that of feed"),
        ({"cluster": "nowhere"}, "no [nowhere] among the clusters"),
        ({"period": "PT0.1S"}, "from PT1S"),
        ({"datasource": "a"}, "is not known"),
    ],
)
def test_a_wrong_feed_is_refused(loading_node, fields, words):
    feed(loading_node, "audit", "taken", period="PT1H")
    entry = {"records": "audit", "dataSource": "a"} | fields
    assert words in loading_node.call("PUT", f"{POLICY}/feeds/wrong", entry).error(400)


def test_a_cluster_under_https_is_fed_only_once_its_authority_is_given(node, closing, tmp_path):
    authority = WebAuthority(tmp_path / "authority")
    watcher = closing(EdgeNode(tmp_path / "watcher", authority=authority, token=ADMIN_TOKEN)).start()
    cluster = {"url": watcher.url, "token": ADMIN_TOKEN}
    node.set_policy("clusters", "watcher", cluster)
    feed(node, "metrics", "metrics", cluster="watcher")
    wait_for(lambda: "Feed [metrics] cannot push" in node.log())
    node.set_policy("clusters", "watcher", cluster | {"authority": authority.certificate.read_text()})
    await_rows(watcher, "SELECT node FROM metrics GROUP BY 1", [[node.address]])
