"""The API under TLS: its files, its protocol, and how nodes are named."""

import json
import ssl
import subprocess

import pytest
from client import QUERIES
from edge import EdgeNode, WebAuthority, head_of, query_request, read_to_end, reply_on
from events import COUNT_ALL, batch_spec, data_schema, events, query_of, total
from held_input import HeldInput
from processes import ReservedPort
from test_command_line import refusal
from waiting import wait_for

ROWS = 5000


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return WebAuthority(tmp_path_factory.mktemp("https") / "authority")


@pytest.fixture(scope="module")
def node(keep, tmp_path_factory, authority):
    node = (
        keep(EdgeNode(tmp_path_factory.mktemp("https") / "shared", authority=authority)).start().await_ready()
    )
    node.load(batch_spec(events(0, ROWS)))
    return node


def openssl(*words):
    subprocess.run(["openssl", *words], check=True, capture_output=True)


def test_one_connection_serves_requests_in_turn_and_in_a_row(node):
    assert f"serves {node.url}," in node.log()
    with node.open() as connection:
        for _ in range(3):
            connection.sendall(query_request(COUNT_ALL))
            assert reply_on(connection).json()[0]["result"] == {"rows": ROWS}
        connection.sendall(query_request(COUNT_ALL) + head_of() + head_of("Connection: close"))
        assert read_to_end(connection).count(b"HTTP/1.1 200 OK") == 3


def test_a_large_body_and_a_long_answer_pass_whole(node):
    padded = json.dumps(query_of("scan")).encode() + b" " * (3 << 20)
    assert sum(len(batch["events"]) for batch in node.post(QUERIES, padded).json()) == ROWS


def test_an_answer_that_ends_with_its_connection_has_the_closing_notice(node):
    with node.open() as connection:
        connection.sendall(query_request(query_of("scan"), version="1.0"))
        answer = json.loads(read_to_end(connection).split(b"\r\n\r\n", 1)[1])
    assert sum(len(batch["events"]) for batch in answer) == ROWS


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3], ids=str)
def test_tls_from_1_2_is_spoken(node, authority, version):
    context = authority.context()
    context.minimum_version = context.maximum_version = version
    with node.open(context) as connection:
        connection.sendall(head_of())
        assert reply_on(connection).json() is True


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_older_tls_is_refused(node, authority):
    context = authority.context()
    context.set_ciphers("ALL:@SECLEVEL=0")
    context.minimum_version = context.maximum_version = ssl.TLSVersion.TLSv1_1
    with pytest.raises(ssl.SSLError, match="ALERT_PROTOCOL_VERSION"):
        node.open(context)


def test_plain_http_is_told_to_use_https(node):
    with node.open_plain() as connection:
        connection.sendall(query_request(COUNT_ALL))
        assert "use https://" in reply_on(connection).error(400)


def test_a_broken_handshake_harms_no_other_connection(node):
    with node.open() as sound, node.open_plain() as broken:
        broken.sendall(b"\x16\x03\x01\x00\x05hello")
        broken.shutdown(1)
        assert b"HTTP" not in read_to_end(broken)
        sound.sendall(head_of())
        assert reply_on(sound).json() is True


def test_routes_name_the_node_by_its_tls_port(node, closing):
    port = int(node.address.split(":")[1])
    for role in ("coordinator", "indexer"):
        assert node.get(f"/druid/{role}/v1/leader").body.decode() == node.url
    held = closing(HeldInput(events(0, 1)))
    task = node.submit(batch_spec(held.source, schema=data_schema() | {"dataSource": "held"}))
    held.await_readers()
    for rows in ("servers", "tasks WHERE status = 'RUNNING'"):
        assert node.sql_rows(f"SELECT DISTINCT plaintext_port, tls_port FROM sys.{rows}") == [[-1, port]]
    assert node.get("/druid/indexer/v1/workers").json()[0]["worker"]["scheme"] == "https"
    (broker,) = node.get("/druid/coordinator/v1/cluster").json()["broker"]
    assert broker == {"host": "127.0.0.1", "service": "druid/broker", "tlsPort": port}
    assert node.task_status(task)["location"] == {"host": "127.0.0.1", "port": -1, "tlsPort": port}
    views = node.get("/druid/coordinator/v1/datasources/events/intervals/2000_3000/serverview").json()
    server = views[0]["servers"][0]
    assert (server["host"], server["hostAndTlsPort"]) == (None, node.address)


def test_a_plain_node_knows_that_its_leader_serves_https(closing, start_node, tmp_path, authority):
    listen = closing(ReservedPort()).address
    leader = (
        closing(EdgeNode(tmp_path / "leader", ["--listen", listen], authority=authority))
        .start()
        .await_ready()
    )
    broker = start_node("--roles", "broker", "--join", listen).await_ready()
    assert broker.get("/druid/coordinator/v1/leader").body.decode() == leader.url


def test_renewed_files_are_used_without_a_restart(closing, tmp_path, authority):
    node = closing(EdgeNode(tmp_path / "first", authority=authority)).start().await_ready()

    def shown_name():
        with node.open() as connection:
            return connection.getpeercert()["subject"][0][0][1]

    certificate, key = authority.server_files("second")
    with node.open() as earlier:
        certificate.replace(node.certificate)
        assert [shown_name(), shown_name()] == ["authority-first"] * 2
        assert node.log().count("keeps its earlier certificate") == 1
        node.key.write_bytes(key.read_bytes())
        assert shown_name() == "authority-second"
        earlier.sendall(head_of())
        assert reply_on(earlier).json() is True
    node.key.unlink()
    assert shown_name() == "authority-second"
    wait_for(node.log, lambda log: "No such file" in log)


def test_files_that_windows_saved_are_read(closing, tmp_path, authority):
    node = closing(EdgeNode(tmp_path / "windows", authority=authority))
    for file in (node.certificate, node.key):
        file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert total(node.start().await_ready()) == 0


@pytest.mark.parametrize(
    ("certificate", "key", "message"),
    [
        ("good.crt", None, "--https-cert and --https-key go together"),
        (None, "good.key", "--https-cert and --https-key go together"),
        ("absent", "good.key", "[absent], the file of --https-cert: No such file"),
        ("good.crt", "absent", "[absent], the file of --https-key: No such file"),
        ("good.crt", "good.key/below", "the file of --https-key: Not a directory"),
        ("good.key", "good.key", "--https-cert takes a certificate in PEM form"),
        ("good.crt", "good.crt", "--https-key takes a private key in PEM form, and [good.crt] holds none"),
        ("good.crt", "ca.key", "[ca.key] is not the key of the first certificate"),
        ("good.crt", "rsa.key", "[rsa.key] is not the key of the first certificate"),
        ("good.crt", "locked.key", "[locked.key] has a passphrase"),
    ],
)
def test_a_file_of_no_use_is_named_in_one_line(tmp_path, certificate, key, message):
    folder = tmp_path / "files"
    _, good = WebAuthority(folder).server_files("good")
    openssl("pkey", "-in", good, "-aes256", "-passout", "pass:secret", "-out", folder / "locked.key")
    if key == "rsa.key":
        openssl("genrsa", "-out", folder / key)
    given = {"--https-cert": certificate, "--https-key": key}
    flags = [f"{flag}={file}" for flag, file in given.items() if file]
    assert message in refusal(*flags, folder=folder)
    assert not (folder / "henge-data").exists()
