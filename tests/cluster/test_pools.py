"""Routes to pools of brokers."""

import contextlib
import signal

import pytest
from client import QUERIES
from events import COUNT_ALL
from processes import ReservedPort, run_henge
from rules import ANSWERED_BY, ENDLESS_SUM, Jdbc, Pending, await_running, count_of, drop_rules, load_events
from waiting import wait_until_equal

TO_DASH = {"dataSources": ["events"], "pool": "dash"}


@pytest.fixture(scope="module")
def started(start, keep, tmp_path_factory):
    address = keep(ReservedPort()).address
    shared = ("--deep-storage", tmp_path_factory.mktemp("deep-storage"))
    main = load_events(start("--listen", address, *shared), "events", "other")
    joining = ("--roles", "broker", "--join", address, *shared, "--broker-pool")
    nodes = [main, *(start(*joining, pool) for pool in ("dash", "dash", "batch"))]
    for node in nodes:
        wait_until_equal(lambda node=node: len(node.role_figures("broker", "queries")), len(nodes))
    return nodes


@pytest.fixture
def nodes(started):
    """One with every role, two brokers of the pool `dash`, and one of `batch`."""
    yield started
    drop_rules(started[0])
    await_running(started[0], 0)


def answerer_of(reply):
    assert reply.status == 200, reply.body
    return dict(part.split("=") for part in reply.headers[ANSWERED_BY].split("; "))


def pool_of(node, text):
    return answerer_of(node.post_sql(text))["pool"]


def loads_of(node):
    roles = node.get("/henge/v1/roles").json()
    return {
        name: int(role["broker"]["queries"])
        for name, role in roles.items()
        if role["broker"]["queries"] != "0"
    }


def test_a_pool_takes_what_is_routed_to_it_and_nothing_else(nodes):
    nodes[0].set_policy("routes", "dash", TO_DASH)
    for node in nodes:
        assert pool_of(node, count_of("events")) == "dash"
        assert answerer_of(node.post(QUERIES, COUNT_ALL))["pool"] == "dash"
        assert pool_of(node, count_of("other")) == pool_of(node, "SELECT 1") == "_default"
        assert pool_of(node, f"WITH events AS (SELECT 1) {count_of('events')}") == "_default"
    labels = "SELECT labels FROM sys.servers WHERE labels IS NOT NULL ORDER BY 1"
    assert nodes[0].sql_rows(labels) == [[f'{{"brokerPool":"{pool}"}}'] for pool in ("batch", "dash", "dash")]


def test_the_first_rule_takes_a_query_whose_datasources_are_routed_apart(nodes):
    main, join = nodes[0], count_of("other JOIN events USING (id)")
    main.set_policy("routes", "dash", TO_DASH)
    assert pool_of(main, join) == "dash"
    main.set_policy("routes", "rest", {"dataSources": ["other"], "pool": "batch"})
    assert pool_of(main, join) == "dash"
    main.set_policy("routes", "rest", {"dataSources": ["other"], "pool": "batch", "priority": 1})
    assert pool_of(main, join) == "batch"
    main.set_policy("routes", "rest", {"dataSources": ["*"], "callers": ["ann"], "pool": "batch"})
    assert pool_of(main, count_of("other")) == "_default"


def test_the_least_loaded_broker_is_taken_whichever_node_sent_the_load(nodes):
    main = nodes[0]
    main.set_policy("routes", "dash", TO_DASH)
    with contextlib.ExitStack() as running:
        running.enter_context(Pending(nodes[3], ENDLESS_SUM))
        await_running(main, 1)
        (busy,) = loads_of(main)
        others = {answerer_of(node.post(QUERIES, COUNT_ALL))["node"] for node in nodes * 2}
        assert len(others - {busy}) == len(others) == 1
        for count, node in enumerate(nodes[:3], 2):
            running.enter_context(Pending(node, ENDLESS_SUM))
            await_running(main, count)
        assert loads_of(main) == {busy: 2, others.pop(): 2}


def test_a_frozen_broker_is_passed_over(nodes):
    nodes[0].set_policy("routes", "dash", TO_DASH)
    nodes[1].freeze()
    try:
        assert len({answerer_of(nodes[0].post_sql(count_of("events")))["node"] for _ in range(4)}) == 1
    finally:
        nodes[1].process.send_signal(signal.SIGCONT)


def test_an_empty_pool_is_named_unless_it_has_a_fallback(nodes):
    main = nodes[0]
    main.set_policy("routes", "gone", TO_DASH | {"pool": "nobody"})
    assert "Route [gone] sends the query to pool [nobody]" in main.post(QUERIES, COUNT_ALL).error(503)
    assert "[nobody]" in main.post_sql(count_of("events")).error(503)
    with Jdbc(main) as jdbc:
        assert "[nobody]" in jdbc.failure(count_of("events"))[1]
    for fallback in ("batch", "_default"):
        main.set_policy("routes", "gone", TO_DASH | {"pool": "nobody", "fallback": fallback})
        assert pool_of(main, count_of("events")) == fallback


def test_where_all_brokers_are_in_pools_a_query_needs_a_rule(start_node):
    node = start_node("--broker-pool", "only").await_ready()
    assert "every broker in contact is in a pool" in node.post_sql("SELECT 1").error(503)
    node.set_policy("routes", "all", {"dataSources": ["*"], "pool": "only"})
    assert pool_of(node, "SELECT 1") == pool_of(load_events(node, "events"), count_of("events")) == "only"


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--broker-pool", "a b"], "[a b] will not do"),
        (["--broker-pool", "a", "--roles", "coordinator"], "broker role"),
    ],
)
def test_a_pool_needs_a_plain_name_and_a_broker(tmp_path, closed_port, flags, words):
    result = run_henge("serve", "--data-dir", "data", "--http", closed_port.address, *flags, folder=tmp_path)
    assert result.returncode != 0
    assert words in result.stderr
