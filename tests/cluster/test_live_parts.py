"""A stream's persisted rows are merged and indexed while they are queried."""

from events import events
from processes import ReservedPort
from pushes import push, push_spec
from repl import Repl
from waiting import wait_for

BY_PAGE = (
    "SELECT page, COUNT(*), SUM(id) FROM events WHERE page IN ('page-2', 'page-5') GROUP BY 1 ORDER BY 1"
)


def totals_by_page(rows):
    ids = {page: range(page, rows, 7) for page in (2, 5)}
    return [[f"page-{page}", len(own), sum(own)] for page, own in ids.items()]


def test_persisted_parts_become_few_and_every_answer_is_exact(start_node, closing, tmp_path):
    listen = closing(ReservedPort()).address
    node = start_node("--listen", listen).await_ready()
    node.supervise(push_spec(maxRowsInMemory=10))
    repl = Repl(tmp_path, "--join", listen)
    rows = 0
    for _ in range(3):
        for _ in range(8):
            push(node, events(rows, rows + 20))
            rows += 20
            assert node.sql_rows(BY_PAGE) == totals_by_page(rows)
            node.await_stream(rowsInMemory=0, rowsPersisted=rows)
        wait_for(lambda: int(repl.value("status peon")["partsToIndex"]) == 0)
        assert node.sql_rows(BY_PAGE) == totals_by_page(rows)
    assert int(repl.value("status peon")["openParts"]) <= 6
    repl.run("handoff events")
    assert node.sql_rows(BY_PAGE) == totals_by_page(rows)
    push(node, events(rows, rows + 20))
    assert node.sql_rows(BY_PAGE) == totals_by_page(rows + 20)
    assert node.sql_rows("SELECT COUNT(DISTINCT page) FROM events") == [[7]]
