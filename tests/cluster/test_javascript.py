"""JavaScript parser functions in a running node, for files and for a stream."""

import pytest
from client import TASKS
from events import await_ids, batch_spec, data_schema, stream_spec

FUNCTION = """function(line) {
  var parts = line.split(" ");
  while (parts[0] == "stuck");
  if (parts.length == 2) return new Map([["time", 1704067200000], ["id", +parts[0]], ["page", parts[1]]]);
}"""


@pytest.fixture(scope="module")
def node(start):
    return start()


def with_parser(spec, function=FUNCTION):
    schema = spec["spec"]["dataSchema"]
    parse_spec = {key: schema.pop(key) for key in ("timestampSpec", "dimensionsSpec")}
    schema["parser"] = {"parseSpec": parse_spec | {"format": "javascript", "function": function}}
    del spec["spec"]["ioConfig"]["inputFormat"]
    return spec


def lines_spec(name, lines, function=FUNCTION):
    source = {"type": "inline", "data": "\n".join(lines)}
    return with_parser(batch_spec(source, schema=data_schema() | {"dataSource": name}), function)


def test_a_file_loads_and_its_bad_lines_are_reported(node):
    task = node.load(lines_spec("lines", [*(f"{number} page" for number in range(30_000)), "odd"]))
    assert node.sql_rows("SELECT COUNT(*), SUM(id) FROM lines") == [[30_000, sum(range(30_000))]]
    (bad,) = node.task_report(task)["unparseableEvents"]["buildSegments"]
    assert bad["input"] == "odd"
    assert "returned undefined" in str(bad) and "line 30001" in str(bad)


def test_an_endless_loop_fails_the_task_alone(node):
    status = node.await_task(node.submit(lines_spec("stuck", ["1 a", "stuck here"])))
    assert "limit of 2 seconds for a line, at inline data, line 2" in status["errorMsg"]
    node.load(lines_spec("after", ["1 a"]))


def test_a_syntax_error_is_refused_with_the_spec(node):
    error = node.post(TASKS, lines_spec("broken", ["1 a"], "function(line) {\n return {;\n}")).error(400)
    assert "parseSpec.function" in error and "line 2 of the function" in error


def test_a_stream_goes_on_after_a_message_that_never_ends(node, kafka):
    kafka.produce([b"0 a", b"stuck here", b"1 b", b"odd", b"2 c"])
    node.supervise(with_parser(stream_spec(kafka)))
    await_ids(node, range(3))
