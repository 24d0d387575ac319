"""INSERT and REPLACE, posted to /druid/v2/sql/task."""

import gzip
import json
import threading
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from client import SQL, TASKS
from events import await_ids, events, json_lines, local_files, stream_spec
from lookups import put_lookup

SQL_TASKS = f"{SQL}/task"
EVENT_COLUMNS = '"time" BIGINT, id BIGINT, page VARCHAR'
SECOND_DAY = "__time >= TIMESTAMP '2024-01-02' AND __time < TIMESTAMP '2024-01-03'"


@pytest.fixture(scope="module")
def server(start):
    return start()


def extern(source, columns, input_format=None):
    source, input_format = (json.dumps(spec) for spec in (source, input_format or {"type": "json"}))
    return f"TABLE(EXTERN('{source}', '{input_format}')) EXTEND ({columns})"


def select_events(start, stop):
    table = extern({"type": "inline", "data": json_lines(events(start, stop))}, EVENT_COLUMNS)
    return f'SELECT MILLIS_TO_TIMESTAMP("time") AS __time, id, page FROM {table}'


def run(node, text, **fields):
    """Gives the report of the task, once it has ended."""
    reply = node.post(SQL_TASKS, {"query": text} | fields)
    assert reply.status == 202, reply.body
    answer = json.loads(reply.body)
    assert answer["state"] == "RUNNING"
    assert node.await_task(answer["taskId"])["type"] == "query_controller"
    return node.get(f"{TASKS}/{answer['taskId']}/reports").json()["multiStageQuery"]["payload"]


def load(node, text, **fields):
    report = run(node, text, **fields)
    assert report["status"]["status"] == "SUCCESS", report
    return report


def fault_of(report):
    assert report["status"]["status"] == "FAILED"
    error = report["status"]["errorReport"]["error"]
    return error["errorCode"], error["errorMessage"]


def ids_of(node, datasource):
    return [number for (number,) in node.sql_rows(f"SELECT id FROM {datasource} ORDER BY id")]


def test_insert_appends_and_replace_hides_the_time_that_it_names(server):
    load(server, f"INSERT INTO life {select_events(0, 4)} PARTITIONED BY MONTH")
    load(server, f"INSERT INTO life {select_events(4, 6)} PARTITIONED BY DAY")
    assert ids_of(server, "life") == [0, 1, 2, 3, 4, 5]

    replace = f"REPLACE INTO life OVERWRITE WHERE {SECOND_DAY}"
    load(server, f"{replace} SELECT __time, id * 10 AS id FROM life WHERE {SECOND_DAY} PARTITIONED BY HOUR")
    assert ids_of(server, "life") == [0, 2, 4, 10, 30, 50]

    code, message = fault_of(run(server, f"{replace} SELECT * FROM life PARTITIONED BY DAY"))
    assert (code, "2024-01-01T" in message) == ("InsertTimeOutOfBounds", True)
    assert ids_of(server, "life") == [0, 2, 4, 10, 30, 50]

    load(server, f"{replace} SELECT * FROM life WHERE id < 0 PARTITIONED BY DAY")
    assert ids_of(server, "life") == [0, 2, 4]
    load(server, "REPLACE INTO life OVERWRITE ALL SELECT 7 AS id PARTITIONED BY ALL")
    assert ids_of(server, "life") == [7]


def test_queries_during_a_replace_see_the_old_total_or_the_new(server):
    load(server, f"INSERT INTO doubled {select_events(0, 100)} PARTITIONED BY DAY")
    done = threading.Event()

    def watch():
        totals = set()
        while not done.is_set():
            totals.add(server.sql_rows("SELECT SUM(id) FROM doubled")[0][0])
        return totals

    with ThreadPoolExecutor() as pool:
        totals = pool.submit(watch)
        try:
            query = "SELECT __time, id * 2 AS id FROM doubled"
            load(server, f"REPLACE INTO doubled OVERWRITE ALL {query} PARTITIONED BY HOUR")
        finally:
            done.set()
    assert totals.result() <= {4950, 9900}
    assert server.sql_rows("SELECT SUM(id) FROM doubled") == [[9900]]


def test_a_saved_spreadsheet_is_joined_with_a_datasource_and_a_lookup(server, tmp_path):
    load(server, f"INSERT INTO pages {select_events(0, 14)} PARTITIONED BY DAY")
    put_lookup(server, "owners", {"page-1": "Ada"})
    path = tmp_path / "titles.csv.gz"
    path.write_bytes(
        gzip.compress('\ufeffpage,title\r\npage-1,"Home, sweet"\r\n\r\npage-2,Café\r\n'.encode())
    )
    load(
        server,
        """INSERT INTO titled
           SELECT title, LOOKUP(p.page, 'owners') AS "owner", SUM(id) AS total
           FROM pages p JOIN TABLE(EXTERN(?, ?)) (title VARCHAR, page VARCHAR) t ON p.page = t.page
           GROUP BY 1, 2 PARTITIONED BY ALL CLUSTERED BY title""",
        parameters=[
            {"type": "VARCHAR", "value": json.dumps(spec)}
            for spec in (local_files(path), {"type": "csv", "findColumnsFromHeader": True})
        ],
    )
    rows = server.sql_rows('SELECT title, "owner", total FROM titled')
    assert rows == [["Café", None, 11], ["Home, sweet", "Ada", 9]]


def test_bad_rows_fail_a_task_unless_allowed_and_are_reported(server, tmp_path):
    path = tmp_path / "dirty.csv"
    path.write_text("id\n1\nmany\n3\n")
    table = f"TABLE(localfiles(files => ARRAY['{path}'], format => 'csv', skipHeaderRows => 1)) (id BIGINT)"
    statement = f"INSERT INTO dirty SELECT * FROM {table} PARTITIONED BY ALL"
    code, message = fault_of(run(server, statement))
    assert code == "CannotParseExternalData"
    assert "dirty.csv, line 3" in message

    report = load(server, statement, context={"maxParseExceptions": 1})
    assert ids_of(server, "dirty") == [None, 1, 3]
    (warning,) = report["status"]["warnings"]
    assert "line 3: Field [id] holds [many]" in warning["error"]["errorMessage"]
    counters = report["counters"]["0"]["0"]
    assert (counters["input0"]["rows"], counters["warnings"]["CannotParseExternalData"]) == ([3], 1)


def test_too_many_time_chunks_are_refused_with_the_remedy(server):
    hours = {"type": "inline", "data": json_lines({"__time": hour * 3_600_000} for hour in range(365 * 24))}
    statement = f"INSERT INTO hours SELECT * FROM {extern(hours, '__time BIGINT')} PARTITIONED BY HOUR"
    _, message = fault_of(run(server, statement))
    assert "PARTITIONED BY" in message
    assert "maxTimeChunks" in message
    assert "hours" not in server.get("/druid/v2/datasources").json()


def test_a_wrong_statement_is_refused_at_once(server):
    assert "PARTITIONED BY" in server.post(SQL_TASKS, {"query": "INSERT INTO t SELECT 1 AS a"}).error(400)
    statement = "INSERT INTO t\nSELECT nope PARTITIONED BY ALL"
    reply = server.post(SQL_TASKS, {"query": statement})
    answer = json.loads(reply.body)
    assert (reply.status, answer["state"]) == (400, "FAILED")
    assert "'nope'" in answer["error"]["errorMessage"]
    assert "line [2], column [8]" in answer["error"]["errorMessage"]
    assert SQL_TASKS in server.post_sql(statement).error(400)


def test_explain_describes_a_load_without_running_it(server):
    text = f"REPLACE INTO planned OVERWRITE WHERE {SECOND_DAY} {select_events(0, 1)} PARTITIONED BY DAY"
    (row,) = server.post(SQL_TASKS, {"query": f"EXPLAIN PLAN FOR {text} CLUSTERED BY page"}).json()
    assert json.loads(row["ATTRIBUTES"]) == {
        "statementType": "REPLACE",
        "targetDataSource": "planned",
        "partitionedBy": "DAY",
        "clusteredBy": ["page"],
        "replaceTimeChunks": "2024-01-02T00:00:00.000Z/2024-01-03T00:00:00.000Z",
        "rollup": False,
    }
    assert [resource["name"] for resource in json.loads(row["RESOURCES"])] == ["EXTERNAL", "planned"]
    assert server.sql_rows("SELECT task_id FROM sys.tasks WHERE datasource = 'planned'") == []


def test_nothing_that_is_shown_of_a_task_has_its_password(server, closed_port):
    source = {
        "type": "http",
        "uris": [f"http://{closed_port.address}/a.json"],
        "httpAuthenticationUsername": "ada",
        "httpAuthenticationPassword": "hunter2",
    }
    text = f"INSERT INTO guarded SELECT * FROM {extern(source, 'id BIGINT')} PARTITIONED BY ALL"
    assert server.post(SQL_TASKS, {"query": text, "context": {"sqlQueryId": "guarded"}}).status == 202
    assert server.post(f"{TASKS}/query-guarded/shutdown").status == 200
    assert server.await_task("query-guarded")["status"] == "FAILED"
    shown = [server.get(f"{TASKS}/query-guarded{part}") for part in ("", "/status", "/reports", "/log")]
    assert b"INSERT INTO guarded" in shown[0].body
    assert [(reply.status, b"hunter2" in reply.body) for reply in shown] == [(200, False)] * 4


def test_a_worker_of_another_process_copies_rows_that_are_still_live(start_pair, kafka):
    leader, _ = start_pair("coordinator,overlord,broker,historical", "worker")
    leader.supervise(stream_spec(kafka))
    kafka.produce(events(0, 30))
    await_ids(leader, range(30))
    load(leader, "INSERT INTO copied SELECT * FROM events PARTITIONED BY DAY")
    assert ids_of(leader, "copied") == list(range(30))


def test_the_http_function_logs_in_and_reads_a_headerless_table(server):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            sent = (self.headers["Authorization"], self.headers["X-Team"])
            self.send_response(200 if sent == (f"Basic {b64encode(b'ada:pw').decode()}", "web") else 401)
            self.end_headers()
            self.wfile.write(b"1\n2\n")

    with HTTPServer(("127.0.0.1", 0), Handler) as files:
        threading.Thread(target=files.serve_forever).start()
        table = f"""TABLE(http(uris => ARRAY['http://127.0.0.1:{files.server_port}/ids.csv'], format => 'csv',
                    userName => 'ada', password => 'pw', headers => '{{"X-Team": "web"}}')) (id BIGINT)"""
        try:
            load(server, f"INSERT INTO fetched SELECT * FROM {table} PARTITIONED BY ALL")
        finally:
            files.shutdown()
    assert ids_of(server, "fetched") == [1, 2]
