"""What /metrics counts, on one node and summed over several. tests/clients has promtool's verdict."""

from client import QUERIES, SUPERVISORS, Client
from events import COUNT_ALL, DAYS, batch_spec, data_schema, events, stream_spec
from monitoring import Scrape
from pushes import push, push_spec
from waiting import wait_for, wait_until_equal

LEADING = "coordinator,overlord,broker"
JOINING = "historical,worker,broker"


def test_queries_are_counted_by_datasource_type_and_outcome(node):
    node.load(batch_spec(events(0, 10)))
    node.load(batch_spec(events(0, 10), schema=data_schema() | {"dataSource": "other"}))
    answers = [node.post(QUERIES, COUNT_ALL), node.post(QUERIES, COUNT_ALL)]
    answers.append(node.post_sql("SELECT COUNT(*) FROM events"))
    node.sql("SELECT COUNT(*) FROM events JOIN other USING (id)")
    node.post_sql("SELEKT").error(400)

    scrape = Scrape(node)
    assert scrape.sum("henge_queries_total") == 5
    assert scrape.sum("henge_queries_total", datasource="events", type="timeseries", outcome="success") == 2
    assert scrape.sum("henge_queries_total", datasource="(several)", type="sql", outcome="success") == 1
    assert scrape.sum("henge_queries_total", datasource="(none)", outcome="invalid") == 1
    assert scrape.sum("henge_query_answer_bytes_total", datasource="events") == sum(
        len(a.body) for a in answers
    )
    assert scrape.sum("henge_query_duration_seconds_count", datasource="events") == 3
    assert scrape.sum("henge_query_duration_seconds_bucket", datasource="events", le="+Inf") == 3
    assert scrape.sum("henge_query_duration_seconds_sum", datasource="events") > 0
    assert scrape.sum("henge_cache_hits_total") + scrape.sum("henge_cache_misses_total") > 0


def test_made_up_names_and_spellings_add_no_series(node):
    for number in range(30):
        node.query(COUNT_ALL | {"dataSource": f"made-up-{number}"})
        node.post(QUERIES, COUNT_ALL | {"queryType": f"type{number}"}).error(400)
    scrape = Scrape(node)
    assert scrape.values_of("henge_queries_total", "datasource") == {"(unknown)", "(none)"}
    assert scrape.values_of("henge_queries_total", "type") == {"timeseries", "native"}
    assert scrape.sum("henge_queries_total") == 60


def test_it_needs_the_monitor_privilege_and_counts_refusals(node):
    node.turn_access_control_on()
    Client(node.address).get("/metrics").error(401)
    reader = node.issue("reader", read=["a"])
    reader.get("/metrics").error(403)
    reader.post(QUERIES, COUNT_ALL).error(403)
    scrape = Scrape(node.issue("prometheus", privileges=["monitor"]))
    assert [scrape.sum("henge_refusals_total", status=status) for status in ("401", "403")] == [1, 2]


def test_a_sum_over_nodes_counts_nothing_twice_and_counters_outlive_their_peons(start_pair):
    nodes = start_pair("coordinator,overlord,broker,worker", JOINING)
    head = nodes[0]
    head.load(batch_spec(events(0, 10)))
    head.supervise(push_spec("live", io={"replicas": 2}))
    wait_for(lambda: Scrape(*nodes).sum("henge_actors", kind="stream-peon") == 2)
    assert push(nodes[1], [*events(0, 7), {"time": "soon"}], "live") == (8, 7)

    scrape = Scrape(*nodes)
    assert scrape.sum("henge_ingested_rows_total", datasource="events", source="batch") == 10
    assert scrape.sum("henge_ingested_rows_total", datasource="live", source="stream") == 7
    assert scrape.sum("henge_rejected_rows_total", datasource="live", reason="unparseable") == 1
    [[size]] = head.sql_rows("""SELECT SUM("size") FROM sys.segments WHERE datasource = 'events'""")
    assert scrape.sum("henge_segments") == scrape.sum("henge_served_segments") == DAYS
    assert scrape.sum("henge_segment_bytes") == scrape.sum("henge_served_segment_bytes") == size
    assert scrape.sum("henge_unavailable_segments") == 0
    assert [scrape.sum("henge_nodes", role=role) for role in ("broker", "historical")] == [2, 1]
    assert scrape.sum("henge_scrape_failures") == 0
    assert scrape.sum("henge_memory_limit_bytes") == 2 * 4 * 2**30
    assert scrape.sum("process_resident_memory_bytes") > 2**20
    assert scrape.sum("process_cpu_seconds_total") > 0
    assert scrape.sum("henge_mailbox_messages", kind="gateway") is not None

    head.post(f"{SUPERVISORS}/live/terminate").json()
    scrape = wait_for(
        lambda: Scrape(*nodes), lambda scrape: not scrape.sum("henge_actors", kind="stream-peon")
    )
    assert scrape.sum("henge_ingested_rows_total", datasource="live") == 7


def test_lost_nodes_show_and_do_not_stop_a_scrape(start_pair):
    head, data = start_pair(LEADING, JOINING)
    head.load(batch_spec(events(0, 10)))
    head.kill()
    scrape = wait_for(lambda: Scrape(data), lambda scrape: scrape.sum("henge_coordinator_in_contact") == 0)
    assert scrape.sum("henge_served_segments") == DAYS

    head.start().await_ready()
    data.kill()
    wait_until_equal(lambda: Scrape(head).sum("henge_unavailable_segments", datasource="events"), DAYS)
    head.submit(batch_spec(events(0, 10), append=True))
    wait_until_equal(lambda: Scrape(head).sum("henge_tasks", state="pending"), 1)


def test_the_lag_is_what_a_supervisor_has_yet_to_read(node, kafka):
    kafka.produce(events(0, 6))
    node.supervise(stream_spec(kafka))
    wait_until_equal(lambda: Scrape(node).sum("henge_ingested_rows_total"), 6)
    wait_until_equal(lambda: Scrape(node).sum("henge_ingest_lag_messages", datasource="events"), 0)
    node.post(f"{SUPERVISORS}/events/suspend").json()
    node.await_stream(state="SUSPENDED", activeTasks=[], publishingTasks=[])
    kafka.produce(events(6, 15))
    wait_until_equal(lambda: Scrape(node).sum("henge_ingest_lag_messages", datasource="events"), 9)
