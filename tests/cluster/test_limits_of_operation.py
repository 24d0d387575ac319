"""The stated limits of settings, JDBC, the REPL and the command line, each at its value and just past it."""

import json
import resource
import subprocess

import pytest
from capped import HEADROOM_MIB, KIB, MIB, CappedNode, Limit, each, nested, refusal_of
from client import POLICY, QUERIES
from events import COUNT_ALL, DAY_MILLIS, FIRST_DAY_MILLIS, batch_spec, data_schema
from jdbc import Connection
from lookups import CONFIG, lookup_path, lookup_spec
from processes import ANY_PORT, HENGE, ReservedPort, run_henge
from pushes import push_spec
from test_forwarding import link
from tranquility_configs import SHOP
from waiting import PATIENCE_SECONDS

pytestmark = pytest.mark.measures_memory

COORDINATOR = "/druid/coordinator/v1"


@pytest.fixture(scope="module")
def capped(keep, tmp_path_factory):
    """The REPL can join it."""
    address = keep(ReservedPort()).address
    node = CappedNode(tmp_path_factory.mktemp("capped") / "node", flags=["--listen", address])
    node.listens_at = address
    return keep(node).start()


def posting(name, value, words, path, body, **options):
    return Limit(name, value, words, lambda node, size: node.try_post(path, body(size)), **options)


def getting(name, value, words, path):
    return Limit(name, value, words, lambda node, size: refusal_of(node.get(path.format(size))))


def put_entry(node, kind, name, entry):
    return refusal_of(node.call("PUT", f"{POLICY}/{kind}/{name}", entry))


def rule(name, value, words, entry):
    """Of a caller who does not exist."""
    base = {"per": "caller", "callers": ["nobody"], "rate": 1}
    return Limit(name, value, words, lambda node, size: put_entry(node, "limits", "tried", entry(base, size)))


def with_feeds(node, number):
    feed = {"records": "metrics", "period": "PT1H"}
    return [
        put_entry(node, "feeds", f"feed-{at}", feed | {"dataSource": f"fed-{at}"}) for at in range(number)
    ][-1]


def with_lookups(node, number, value_bytes=0):
    specs = {f"lookup-{at}": lookup_spec({"k": "v" * value_bytes}) for at in range(number)}
    parts = [specs] if value_bytes == 0 else [{name: spec} for name, spec in specs.items()]
    refusal = [node.try_post(CONFIG, {"many": part}) for part in parts][-1]
    node.call("DELETE", f"{CONFIG}/many")
    return refusal


def listing_rejects(node, number):
    node.supervise(push_spec("pushed"))
    return refusal_of(node.get(f"/henge/v1/supervisors/pushed/rejects?limit={number}"))


@each(
    Limit("lookups", 10_000, "10000 lookups", with_lookups),
    Limit(
        "lookups of 15 MiB",
        4,
        "64 MiB",
        lambda node, n: with_lookups(node, n, 15 * MIB),
        is_tried_at_value=False,
    ),
    posting(
        "bytes of a lookup",
        16 * MIB,
        "16 MiB",
        lookup_path("large"),
        lambda n: lookup_spec({"k": "v" * n}),
        is_tried_at_value=False,
    ),
    posting(
        "retention rules",
        1000,
        "1000 rules",
        f"{COORDINATOR}/rules/absent",
        lambda n: [{"type": "loadForever"}] * n,
    ),
    posting(
        "bytes of a compaction config",
        MIB,
        "1048576 bytes",
        f"{COORDINATOR}/config/compaction",
        lambda n: b'{"dataSource": "absent"}'.ljust(n),
    ),
    # After the large lookups, which must not slow the search for each task.
    posting(
        "statuses",
        5000,
        "5000 task ids",
        "/druid/indexer/v1/taskStatus",
        lambda n: [f"task-{at}" for at in range(n)],
    ),
    getting("records of the audit log", 1000, "1000", "/henge/v1/audit?limit={}"),
    Limit("rejects on a page", 10_000, "10000", listing_rejects),
    rule("bytes of a policy's entry", 64 * KIB, "64 KiB", lambda base, n: json.dumps(base).encode().ljust(n)),
    rule("days of a rate's period", 31, "31 days", lambda base, n: base | {"period": f"P{n}D"}),
    rule("queries of a rate", 1_000_000, "1000000", lambda base, n: base | {"rate": n}),
    Limit(
        "letters of a policy's name",
        100,
        "100 ASCII",
        lambda node, n: put_entry(node, "blocks", "a" * n, {"callers": ["nobody"]}),
    ),
    Limit("feeds", 8, "8 feeds", with_feeds),
)
def test_a_limit_of_settings(capped, case):
    case.check(capped)


def test_the_limit_on_forwardings(capped, start_node):
    """Each node that forwards a query adds its mark to `via`."""

    def forwarding(node, times):
        return node.try_post(
            f"{QUERIES}?via={'0123456789abcdef.' * (times - 1)}", COUNT_ALL | {"dataSource": "far"}
        )

    link(capped, "far", start_node().await_ready().address, "unused", ["far"])
    Limit("forwardings", 4, "forwarded 4 times", forwarding).check(capped)


def test_the_limit_on_an_export(roomy, tmp_path):
    """Each segment's entry lists the names of its columns."""
    rows = [{"time": FIRST_DAY_MILLIS + day * DAY_MILLIS} for day in range(56)]
    roomy.load(batch_spec(rows, schema=data_schema(["a" * MIB]) | {"dataSource": "wide"}))
    result = run_henge("export", "wide", "--to", "backup", "--url", roomy.address, folder=tmp_path)
    assert result.returncode != 0
    assert "56 MiB" in result.stderr
    assert not list(tmp_path.rglob("*.manifest"))
    roomy.check_unharmed()


def opening(node, name, properties):
    return refusal_of(Connection(node, name).send("openConnection", info=properties))


def with_statements(node, number):
    connection = Connection(node, f"statements-{number}").open()
    return [refusal_of(connection.send("createStatement")) for _ in range(number)][-1]


def with_connections(node, number):
    """One with a statement does not give way."""
    connections = [Connection(node, f"busy-{at}") for at in range(number)]
    for connection in connections[:-1]:
        connection.open().create()
    refusal = refusal_of(connections[-1].send("openConnection"))
    for connection in connections:
        connection.send("closeConnection")
    return refusal


@each(
    Limit("connections", 100, "--max-jdbc-connections", with_connections),
    Limit("statements", 32, "--max-jdbc-statements", with_statements),
    Limit("bytes of a connection's id", 200, "200 bytes", lambda node, n: opening(node, "a" * n, {})),
    Limit(
        "properties",
        200,
        "200 properties",
        lambda node, n: opening(node, f"many-{n}", {f"p{at}": "1" for at in range(n)}),
    ),
    Limit(
        "bytes of a property",
        4096,
        "4096 bytes",
        lambda node, n: opening(node, f"long-{n}", {"p": "a" * (n - 1)}),
    ),
)
def test_a_limit_of_jdbc(capped, case):
    case.check(capped)


def command(name, value, words, arguments, text, **options):
    """The text is the file `given`."""

    def attempt(node, size):
        folder = node.data_dir.parent
        (folder / "given").write_text(text(size))
        target = ["--join", node.listens_at] if arguments[0] == "repl" else ["--url", node.address]
        result = run_henge(*arguments, *target, folder=folder)
        assert result.returncode in (0, 1, 2), result.stderr
        return result.stderr if result.returncode else None

    return Limit(name, value, words, attempt, **options)


REPL = ["repl", "given"]


@each(
    command("bytes of a script", 4 * MIB, "4 MiB", REPL, lambda n: "sql SELECT 1;".ljust(n - 1) + "\n"),
    command(
        "brackets of a script", 100, "limit of 100", REPL, lambda n: f"let a = {nested('[@]', n, '1')}\n"
    ),
    command(
        "doublings of a text", 26, "64 MiB of text", REPL, lambda n: 'let a = "a"\n' + "let a = $a + $a\n" * n
    ),
    command(
        "doublings of a list",
        19,
        "2000000 parts",
        REPL,
        lambda n: "let a = 1\n" + "let a = [$a, $a]\n" * n,
        is_tried_at_value=False,
    ),
    command("levels of a value", 200, "200 levels", REPL, lambda n: "let a = 1\n" + "let a = [$a]\n" * n),
    command(
        "MiB of an answer",
        15,
        "16 MiB",
        REPL,
        lambda n: f"sql SELECT REPEAT('a', {MIB}) FROM events LIMIT {n};\n",
        is_tried_at_value=False,
    ),
    command(
        "bytes of a query's file", 64 * MIB, "64 MiB", ["query", "given"], "{}".ljust, is_tried_at_value=False
    ),
)
def test_a_limit_of_the_clients(capped, case):
    case.check(capped)


def with_aliases(item, copies):
    return f"{SHOP}\nitem: &a {item}\ncopies: [{'*a,' * copies}]\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        pytest.param(lambda: SHOP.ljust(16 * MIB + 1), "16 MiB", id="bytes"),
        pytest.param(lambda: with_aliases("a" * MIB, 16), "16 MiB", id="bytes with aliases"),
        pytest.param(lambda: with_aliases(f"[{'1,' * 999}]", 999), "1000000 values", id="values"),
        pytest.param(lambda: f"{SHOP}\na: {nested('[@]', 200, '1')}", "200 levels", id="levels"),
        pytest.param(lambda: f"{SHOP}\na: {'[' * 100_000}", "200 levels", id="many levels"),
        pytest.param(lambda: f"{SHOP}\na: [{'1,' * 8_000_000}]", "1000000 values", id="most values"),
    ],
)
def test_a_tranquility_config_past_a_limit_is_refused(tmp_path, text, words):
    (tmp_path / "config").write_text(text())
    result = subprocess.run(
        [HENGE, "serve", "--http", ANY_PORT, "--tranquility", "config"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (HEADROOM_MIB * MIB,) * 2),
    )
    assert result.returncode == 2, result.stderr
    assert words in result.stderr


FLAGS = {
    "--task-slots": 4,
    "--max-running-queries": 256,
    "--max-queued-queries": 10_000,
    "--max-time-chunks": 1_000_000,
    "--checkpoint-records": 1_000_000,
    "--max-jdbc-connections": 10_000,
    "--max-jdbc-statements": 1000,
    "--jdbc-idle-seconds": 86_400,
    "--jdbc-unread-seconds": 86_400,
    "--node-timeout-seconds": 600,
    "--deep-storage-timeout-seconds": 600,
    "--slow-client-seconds": 86_400,
    "--upkeep-seconds": 86_400,
    "--collect-grace-seconds": 365 * 86_400,
    "--segment-lifetime-seconds": 365 * 86_400,
}


def test_a_node_runs_with_every_flag_at_its_limit(start_node):
    assert start_node(*[f"{flag}={value}" for flag, value in FLAGS.items()]).await_ready().sql_rows(
        "SELECT 1"
    ) == [[1]]


@pytest.mark.parametrize(("flag", "value"), FLAGS.items())
def test_a_flag_past_its_limit_is_refused(tmp_path, flag, value):
    result = run_henge("serve", f"{flag}={value + 1}", "--http", "127.0.0.1:0", folder=tmp_path)
    assert result.returncode == 2
    assert flag in result.stderr
    assert f"to {value}" in result.stderr
