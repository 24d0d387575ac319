"""The commands against a node with tokens and HTTPS, and what they say when they are refused."""

import http.server
import json
import threading

import pytest
from edge import ADMIN_TOKEN, EdgeNode, WebAuthority, query_request
from events import COUNT_ALL, batch_spec, events, json_lines, total
from processes import ReservedPort, run_henge
from repl import Repl
from test_query_control import ENDLESS_SUM
from waiting import wait_for

DENIED = 6
COMMANDS = [
    ["sql", "SELECT 1"],
    ["query", "count.json"],
    ["load", "rows.json", "-d", "refused"],
    ["export", "events", "--to", "out"],
]


@pytest.fixture(scope="module")
def listen(keep):
    return keep(ReservedPort()).address


@pytest.fixture(scope="module")
def node(keep, tmp_path_factory, listen):
    folder = tmp_path_factory.mktemp("credentials")
    authority = WebAuthority(folder / "authority")
    node = (
        keep(EdgeNode(folder / "node", ["--listen", listen], authority=authority, token=ADMIN_TOKEN))
        .start()
        .await_ready()
    )
    node.load(batch_spec(events(0, 10)))
    return node


@pytest.fixture
def run(node, tmp_path):
    """Runs a command that knows the node and trusts it. Nothing that it prints may hold a secret."""
    (tmp_path / "count.json").write_text(json.dumps(COUNT_ALL))
    (tmp_path / "rows.json").write_text(json_lines(events(0, 7)))

    def run(*words, **variables):
        usual = {"HENGE_URL": node.url, "HENGE_CA_CERT": str(node.authority.certificate)}
        result = run_henge(*words, folder=tmp_path, **usual | variables)
        assert "hunter2" not in result.stdout + result.stderr
        return result

    return run


def failure(result, status):
    assert result.returncode == status, result.stderr
    (line,) = (line for line in result.stderr.splitlines() if line.startswith("henge: "))
    assert result.stderr.endswith(line + "\n")
    return line


def test_every_command_sends_its_token_by_https(node, run, closing, tmp_path):
    flags = ("--token-file", node.token_file, "--ca-cert", node.authority.certificate, "--url", node.url)

    def output(*words):
        result = run(*words, HENGE_URL="", HENGE_CA_CERT="")
        assert result.returncode == 0, result.stderr
        return result.stdout

    output("load", "rows.json", "-d", "loaded", *flags)
    assert output("sql", "SELECT COUNT(*) AS n FROM loaded", *flags) == '{"n":7}\n'
    assert json.loads(output("query", "count.json", *flags))["rows"] == 10
    output("export", "events", "--to", "out", *flags)
    other = (
        closing(EdgeNode(tmp_path / "other", authority=node.authority, token=ADMIN_TOKEN))
        .start()
        .await_ready()
    )
    output("import", "--from", "out", *flags[:-1], other.url)
    assert total(other) == 10


@pytest.mark.parametrize("words", COMMANDS, ids=lambda words: words[0])
def test_a_missing_or_wrong_token_is_explained(run, words):
    assert "needs a token; give --token-file FILE, or set HENGE_TOKEN" in failure(run(*words), DENIED)
    assert "does not accept the token" in failure(run(*words, HENGE_TOKEN="hunter2"), DENIED)


def test_a_missing_right_is_explained(node, run):
    token = node.issue("reader", read=["events"]).token
    assert run("query", "count.json", HENGE_TOKEN=token).returncode == 0
    for words in (
        ["sql", "INSERT INTO events SELECT * FROM events PARTITIONED BY DAY"],
        ["load", "rows.json", "-d", "events"],
    ):
        result = run(*words, HENGE_TOKEN=token)
        assert "does not allow this: " in failure(result, DENIED)
        assert token not in result.stderr
    assert total(node) == 10


def test_a_flag_wins_over_the_variable_and_that_over_the_config(node, run, tmp_path):
    (tmp_path / "wrong").write_text("hunter2")
    (tmp_path / "wrong.toml").write_text('token-file = "wrong"\n')
    (tmp_path / "right.toml").write_text(f'token-file = "{node.token_file}"\n')
    for flags, token in [
        (["--token-file", node.token_file], "hunter2"),
        (["--config", "wrong.toml"], ADMIN_TOKEN),
        (["--config", "right.toml"], ""),
    ]:
        result = run("sql", "SELECT 1", *flags, HENGE_TOKEN=token)
        assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_are_read_as_windows_saves_them(node, run, tmp_path, encoding):
    for name, text in (("token", ADMIN_TOKEN + "\n\n"), ("ca", node.authority.certificate.read_text())):
        (tmp_path / name).write_text(text, encoding=encoding, newline="\r\n")
    assert run("sql", "SELECT 1", "--token-file", "token", "--ca-cert", "ca").returncode == 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--token-file", "hunter2"], "Cannot read the file of --token-file: No such file"),
        (["--token-file", "empty"], "must hold one token"),
        (["--token-file", "two"], "must hold one token"),
        (["--token", "hunter2"], "There is no flag [--token]"),
        (["--token=hunter2"], "There is no flag [--token]"),
        (["--ca-cert", "absent"], "--ca-cert takes certificates in PEM form. Cannot read [absent]"),
        (["--ca-cert", "two"], "[two] holds none"),
        (["--url", "https://me:hunter2@"], "--url takes a server's address"),
        (["https://me:hunter2@127.0.0.1"], "[...@127.0.0.1] is one argument too many"),
    ],
    ids=str,
)
def test_a_slip_is_named_without_the_secret(run, tmp_path, flags, message):
    (tmp_path / "empty").write_text("\n")
    (tmp_path / "two").write_text("hunter2\nX-Other: hunter2\n")
    assert message in failure(run("sql", "SELECT 1", *flags), 2)


def test_credentials_in_a_url_are_sent_and_never_shown(node, run, closed_port):
    def ask(credentials, address=node.address):
        return run("sql", "SELECT 1", HENGE_URL=f"https://{credentials}@{address}")

    assert ask(f"me:{ADMIN_TOKEN}").returncode == 0
    assert f"[{node.url}/] does not accept the token" in failure(ask("me:hunter2"), DENIED)
    assert "No answer" in failure(ask("me:hunter2", closed_port.address), 3)
    assert "before its @" in failure(ask(f"{closed_port.address}/hunter2"), 2)


def test_a_certificate_is_checked(node, run, tmp_path):
    stranger = WebAuthority(tmp_path / "stranger").certificate
    misnamed = node.url.replace("127.0.0.1", "localhost")
    for variables in ({"HENGE_CA_CERT": ""}, {"HENGE_CA_CERT": str(stranger)}, {"HENGE_URL": misnamed}):
        assert "is not trusted" in failure(run("sql", "SELECT 1", HENGE_TOKEN=ADMIN_TOKEN, **variables), 2)


def test_the_scheme_is_https_if_only_an_authority_is_given(node, run):
    assert run("sql", "SELECT 1", "--url", node.address, HENGE_TOKEN=ADMIN_TOKEN).returncode == 0
    assert "use https://" in failure(run("sql", "SELECT 1", "--url", f"http://{node.address}"), 2)


def test_a_full_queue_is_explained(run, closing, tmp_path):
    busy = (
        closing(EdgeNode(tmp_path / "busy", ["--max-running-queries=1", "--max-queued-queries=0"]))
        .start()
        .await_ready()
    )
    busy.load(batch_spec(events(0, 1000)))
    closing(busy.open()).sendall(query_request(ENDLESS_SUM))
    wait_for(busy.open_queries)
    assert "asks you to try again" in failure(run("query", "count.json", "--url", busy.url), 3)


@pytest.mark.parametrize(
    ("status", "code", "message"),
    [(403, DENIED, "does not allow this: Not today"), (429, 3, "asks you to try again in 7 s: Not today")],
)
def test_a_proxys_refusal_is_one_line_too(run, status, code, message):
    class Refuser(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(status)
            self.send_header("Retry-After", "7")
            self.end_headers()
            self.wfile.write(b"Not today\r\nnor tomorrow\r\n")

    with http.server.HTTPServer(("127.0.0.1", 0), Refuser) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        result = run("sql", "SELECT 1", "--url", f"http://127.0.0.1:{proxy.server_port}")
    assert failure(result, code).endswith(message)


def test_a_joined_repl_needs_a_token_only_to_upload(node, listen, tmp_path):
    (tmp_path / "rows.json").write_text(json_lines(events(0, 7)))
    load = "load rows.json -d uploaded"
    count = "sql SELECT COUNT(*) AS n FROM uploaded"
    trusting = ("--join", listen, "--ca-cert", node.authority.certificate)
    assert f"[{node.url}/] needs a token" in Repl(tmp_path, *trusting).failure(load, status=DENIED)
    assert Repl(tmp_path, *trusting, "--token-file", node.token_file).value(load, count) == [{"n": 7}]
    assert Repl(tmp_path, *trusting).value(f"{load} --token-file {node.token_file}", count) == [{"n": 14}]
