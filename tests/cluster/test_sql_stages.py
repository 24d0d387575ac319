"""Subqueries that run before their query, over real processes."""

from concurrent.futures import ThreadPoolExecutor

from events import batch_spec, events

ROWS = 400


def test_a_right_side_too_large_to_inline_is_still_joined_whole(start_pair):
    leader, _ = start_pair("coordinator,overlord,broker,historical", "historical,worker")
    leader.load(batch_spec(events(0, ROWS)))
    pairs = "SELECT a.id * 1000 + b.id AS pair, {} AS padding FROM events a, events b"
    many_rows = pairs.format("''")
    many_bytes = pairs.format("REPEAT(CONCAT(a.id, '/', b.id), 100)") + " WHERE a.id >= 300"
    joined = "SELECT COUNT(padding) FROM events JOIN ({}) ON pair = id * 1001"
    assert leader.sql_rows(joined.format(many_rows)) == [[ROWS]]
    assert leader.sql_rows(joined.format(many_bytes)) == [[ROWS - 300]]


def test_a_query_and_its_subquery_read_the_same_segments_while_loads_go_on(node):
    node.load(batch_spec(events(0, ROWS)))
    slow_count = "SELECT COUNT(DISTINCT a.id) FROM events a, events b WHERE a.id + b.id >= 0"

    def append_some():
        for first in range(ROWS, ROWS + 20):
            node.load(batch_spec(events(first, first + 1), append=True))

    with ThreadPoolExecutor() as pool:
        appending = pool.submit(append_some)
        while True:
            was_done = appending.done()
            [[outer, inner]] = node.sql_rows(
                f"SELECT COUNT(*), MAX(({slow_count})) FROM events", context={"useCache": False}
            )
            assert outer == inner
            if was_done:
                break
        appending.result()
    assert outer == ROWS + 20
