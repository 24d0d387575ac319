"""/metrics, as Prometheus's own checker reads it."""

import subprocess

from client import POLICY, QUERIES, Client
from events import COUNT_ALL, batch_spec, data_schema, events
from monitoring import Scrape
from processes import BUILD
from pushes import push, push_spec
from waiting import wait_for

PROMTOOL = BUILD / "clients" / "prometheus" / "usr" / "bin" / "promtool"
AWKWARD = 'a "b" \\ {c}, d="é" \\'


def test_promtool_accepts_every_metric_and_an_awkward_name(start_node):
    assert PROMTOOL.exists(), "scripts/test --all installs it"
    node = start_node().turn_access_control_on()
    node.set_policy("feeds", "own", {"records": "metrics", "dataSource": "metrics", "period": "PT1S"})
    node.load(batch_spec(events(0, 10), schema=data_schema() | {"dataSource": AWKWARD}))
    node.supervise(push_spec(AWKWARD))
    push(node, events(10, 15), AWKWARD)
    node.query(COUNT_ALL | {"dataSource": AWKWARD})
    node.post(QUERIES, COUNT_ALL | {"dataSource": "made\nup"})
    Client(node.address).get(POLICY).error(401)
    scrape = wait_for(lambda: Scrape(node), lambda scrape: scrape.sum("henge_feed_sent_records_total"))
    assert scrape.sum("henge_queries_total", datasource=AWKWARD) == 1
    assert scrape.sum("henge_ingested_rows_total", datasource=AWKWARD) == 15

    reply = node.get("/metrics")
    assert reply.headers["Content-Type"] == "text/plain; version=0.0.4; charset=utf-8"
    check = subprocess.run([PROMTOOL, "check", "metrics"], input=reply.body, capture_output=True, check=False)
    assert (check.returncode, check.stdout + check.stderr) == (0, b"")
