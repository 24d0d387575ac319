"""What JDBC clients may hold on a node, and when it is taken back. tests/clients has the real drivers."""

import pytest
from events import batch_spec, data_schema, total
from jdbc import AVATICA, LONG_ANSWER, Connection, failure_in
from waiting import wait_for, wait_until_equal

ROWS = 4000
MISSING_CONNECTION = 1


@pytest.fixture
def start_loaded(start_node):
    def start(*flags):
        node = start_node(*flags).await_ready()
        rows = [{"time": 1_704_067_200_000 + number, "id": number} for number in range(ROWS)]
        node.load(batch_spec(rows, schema=data_schema([{"type": "long", "name": "id"}])))
        return node

    return start


def open_queries(node):
    return node.role_total("broker", "queries")


def test_frames_follow_each_other_and_hold_what_was_asked_within_bounds(start_loaded):
    connection = Connection(start_loaded()).open()
    statement, frame = connection.run("SELECT id FROM events", maxRowsInFirstFrame=1)
    assert frame == {"offset": 0, "done": False, "rows": [[number] for number in range(100)]}
    assert "forwards only" in connection.refusal("fetch", statementId=statement, offset=0)["errorMessage"]
    assert connection.ask("syncResults", statementId=statement, offset=100)["moreResults"]
    frame = connection.ask("fetch", statementId=statement, offset=100, fetchMaxRowCount=250)["frame"]
    assert frame["rows"] == [[number] for number in range(100, 350)]

    assert connection.run("SELECT id FROM events", maxRowsTotal=0)[1]["rows"] == []
    assert len(connection.run(LONG_ANSWER, maxRowsInFirstFrame=10**6)[1]["rows"]) <= 5000
    wide = connection.run("SELECT LPAD(CAST(id AS VARCHAR), 30000, 'x') FROM events LIMIT 200")[1]
    assert 0 < len(wide["rows"]) < 100


def test_a_short_answer_keeps_no_place_while_it_is_unread(start_loaded):
    node = start_loaded()
    _, frame = Connection(node).open().run("SELECT id FROM events", maxRowsInFirstFrame=100)
    assert not frame["done"]
    wait_until_equal(lambda: open_queries(node), 0)


@pytest.mark.parametrize("ending", ["closeStatement", "closeConnection", "prepareAndExecute", "cancel"])
def test_an_ended_statement_frees_its_query(start_loaded, ending):
    node = start_loaded("--memory", "64M")
    connection = Connection(node).open(sqlQueryId="mine")
    cursor = connection.start()
    assert open_queries(node) == 1
    if ending == "cancel":
        assert node.call("DELETE", "/druid/v2/sql/mine").status == 202
    else:
        connection.ask(ending, statementId=cursor["statementId"], sql="SELECT 1")
    wait_until_equal(lambda: open_queries(node), 0)


def test_an_unread_answer_gives_way_only_to_a_waiting_query(start_loaded):
    node = start_loaded("--max-running-queries", "2", "--jdbc-unread-seconds", "1")
    connection = Connection(node).open()
    cursors = [connection.start(), connection.start()]
    assert total(node) == ROWS
    replies = sorted(
        (connection.send("fetch", **cursor) for cursor in cursors), key=lambda reply: reply.status
    )
    assert replies[0].json()["frame"]["rows"]
    assert "--jdbc-unread-seconds" in failure_in(replies[1])["errorMessage"]


def test_a_query_that_must_wait_gives_frames_without_rows(start_loaded):
    node = start_loaded("--max-running-queries", "1", "--jdbc-unread-seconds", "600")
    connection = Connection(node).open()
    blocker = connection.start()
    statement, frame = connection.run("SELECT COUNT(*) FROM events WHERE id >= 0")
    assert frame == {"offset": 0, "done": False, "rows": []}
    connection.ask("closeStatement", **blocker)
    frame = wait_for(
        lambda: connection.ask("fetch", statementId=statement, offset=0)["frame"], lambda frame: frame["rows"]
    )
    assert frame["rows"] == [[ROWS]]


def test_what_is_idle_expires(start_loaded, tmp_path):
    (tmp_path / "henge.toml").write_text("jdbc-idle-seconds = 3")
    node = start_loaded("--config", tmp_path / "henge.toml")
    silent, busy = Connection(node, "silent").open(), Connection(node, "busy").open()
    silent.start()
    cursor = busy.start()
    wait_until_equal(lambda: busy.ask("connectionSync") and open_queries(node), 0)
    assert silent.refusal("createStatement")["errorCode"] == MISSING_CONNECTION
    assert "--jdbc-idle-seconds" in busy.refusal("fetch", **cursor)["errorMessage"]


def test_connections_and_statements_are_limited(start_node):
    node = start_node("--max-jdbc-connections", "2", "--max-jdbc-statements", "1").await_ready()
    working, spare, third, fourth = (Connection(node, name) for name in "abcd")
    statement = working.open().create()
    assert "--max-jdbc-statements" in working.refusal("createStatement")["errorMessage"]
    working.ask("closeStatement", statementId=statement)
    working.create()

    spare.open()
    third.open().create()
    assert spare.refusal("createStatement")["errorCode"] == MISSING_CONNECTION
    assert "--max-jdbc-connections" in fourth.refusal("openConnection")["errorMessage"]
    third.ask("closeConnection")
    assert fourth.open().run("SELECT 7")[1]["rows"] == [[7]]


def test_bad_requests_are_refused_by_name(node):
    connection = Connection(node).open()
    handle = {"connectionId": connection.name, "id": 1}
    for kind, fields, cause in [
        ("dropTable", {}, "[dropTable]"),
        ("prepare", {}, "[sql]"),
        ("prepare", {"sql": "SELECT FROM"}, "line [1]"),
        ("fetch", {"statementId": 2**40}, "[statementId]"),
        ("fetch", {"statementId": 5}, "result set is gone"),
        ("execute", {"statementHandle": handle}, "not been prepared"),
        ("execute", {"statementHandle": handle, "parameterValues": [{"type": "MAP", "value": 1}]}, "[MAP]"),
        ("openConnection", {"info": {"note": "x" * 5000}}, "[note]"),
        ("openConnection", {"connectionId": "x" * 201}, "connectionId"),
    ]:
        assert cause in connection.refusal(kind, **fields)["errorMessage"]
    assert "JSON" in failure_in(node.post(AVATICA, b"{"))["errorMessage"]
    assert "protobuf" in failure_in(node.post("/druid/v2/sql/avatica-protobuf/", {}))["errorMessage"]

    lost = Connection(node, "lost").open(sqlTimeZone="Mars/Olympus")
    assert "Mars/Olympus" in lost.refusal("prepare", sql="SELECT 1")["errorMessage"]
