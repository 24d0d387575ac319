"""How nodes find and admit each other: seeds, TLS and the protocol's version."""

import shutil
import socket
import ssl
import struct

import pytest
from authority import Authority
from events import batch_spec, events, stored_ids
from processes import ReservedPort, run_henge
from waiting import wait_for, wait_until_equal


def await_nodes(nodes):
    for node in nodes:
        wait_until_equal(
            lambda node=node: node.role_figures("member", "nodes"), [str(len(nodes))] * len(nodes)
        )


def await_log(node, text):
    wait_for(node.log, lambda log: text in log)


def connect(address):
    host, port = address.split(":")
    return socket.create_connection((host, int(port)), 10)


def hello(version, uses_tls=False):
    return b"HENGE" + struct.pack("<?H", uses_tls, version)


def refusal(*flags, folder):
    ended = run_henge("serve", "--http", "127.0.0.1:0", *flags, folder=folder)
    assert ended.returncode == 2
    return ended.stderr


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path / "authority")


def test_nodes_join_through_any_other_in_any_order(start_node, closing, tmp_path):
    first, second, third = (closing(ReservedPort()).address for _ in range(3))
    shared = ("--deep-storage", tmp_path / "deep")
    nodes = [
        start_node("--roles", "worker", "--join", third, *shared),
        start_node("--roles", "historical", "--listen", third, "--join", f"{third},{second}", *shared),
        start_node("--roles", "broker", "--listen", second, "--join", first),
        start_node("--roles", "coordinator,overlord", "--listen", first, *shared),
    ]
    await_nodes(nodes)
    nodes[0].await_ready().load(batch_spec(events(0, 10)))

    nodes[2].kill()
    await_nodes(nodes[:2] + nodes[3:])
    nodes[3].kill()
    nodes[3].start()
    nodes[2].start()
    await_nodes(nodes)
    assert stored_ids(nodes[0].await_ready()) == list(range(10))


def test_a_second_overlord_needs_an_election(start_node, closed_port):
    head = start_node("--listen", closed_port.address)
    second = start_node("--roles", "overlord", "--join", closed_port.address)
    await_log(second, "both have the overlord role; give both --zookeeper")
    await_nodes([head])


def test_a_worker_on_a_copy_of_another_s_data_folder_is_refused(start_node, closed_port, tmp_path):
    shared = ("--deep-storage", tmp_path / "deep")
    head = start_node("--listen", closed_port.address, *shared)
    twin = start_node("--roles", "worker", "--join", closed_port.address, *shared)
    twin.kill()
    shutil.copytree(head.data_dir / "push-log", twin.data_dir / "push-log", dirs_exist_ok=True)
    await_log(twin.start(), "have the same push-log/disk-id")
    await_nodes([head])


def test_a_cluster_works_over_tls_and_refuses_strangers(start_node, closed_port, authority, tmp_path):
    shared = ("--deep-storage", tmp_path / "deep")
    joining = ("--join", closed_port.address, *shared)
    head = start_node(
        "--roles",
        "coordinator,overlord,broker",
        "--listen",
        closed_port.address,
        *shared,
        *authority.flags("a"),
    )
    data = start_node("--roles", "historical,worker", *joining, *authority.flags("b"))
    await_nodes([head, data])

    other = Authority(tmp_path / "other")
    plain = start_node("--roles", "broker", *joining)
    foreign = start_node("--roles", "broker", *joining, *other.flags("c"))
    trusting = start_node("--roles", "broker", *joining, *other.flags("d", trusted=authority))
    await_log(plain, "it uses TLS and this node does not")
    await_log(head, "this node uses TLS and that one does not")
    await_log(foreign, "its certificate does not pass with --tls-ca")
    await_log(trusting, "unknown ca")
    await_log(head, "its certificate does not pass with --tls-ca")

    anonymous = ssl.create_default_context(cafile=authority.certificate)
    anonymous.check_hostname = False
    with connect(closed_port.address) as connection:
        connection.sendall(connection.recv(8))
        with pytest.raises(ssl.SSLError, match="CERTIFICATE_REQUIRED"):
            anonymous.wrap_socket(connection).recv(1)

    head.await_ready().load(batch_spec(events(0, 50_000)))
    assert stored_ids(head) == list(range(50_000))
    await_nodes([head, data])
    assert "out of contact" not in head.log()


def test_a_node_of_another_protocol_version_is_refused(start_node, closed_port):
    head = start_node("--listen", closed_port.address)
    with connect(closed_port.address) as connection:
        connection.sendall(hello(999))
        assert connection.recv(8, socket.MSG_WAITALL) == hello(2)
        assert connection.recv(1) == b""
    await_log(head, "it speaks version 999 of the protocol between nodes, and this node speaks version 2")

    with socket.create_server(("127.0.0.1", 0)) as newer:
        joiner = start_node("--roles", "broker", "--join", f"127.0.0.1:{newer.getsockname()[1]}")
        with newer.accept()[0] as connection:
            connection.sendall(hello(999))
            await_log(joiner, "it speaks version 999")


def test_a_silent_caller_keeps_no_node_out(start_node, closed_port):
    head = start_node("--listen", closed_port.address)
    with connect(closed_port.address), connect(closed_port.address) as talker:
        talker.sendall(b"GET / HTTP/1.1\r\n\r\n")
        await_nodes([head, start_node("--roles", "broker", "--join", closed_port.address)])
    await_log(head, "nodes meet at --listen, not at --http")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--listen", "0.0.0.0:0"], "--allow-plain-cluster"),
        (["--listen", "[::]:0"], "--allow-plain-cluster"),
        (["--zookeeper", "127.0.0.1:9"], "--zookeeper needs --deep-storage"),
        (["--tls-cert", "node.crt"], "go together"),
        (["--advertise", "127.0.0.1:9"], "--listen, which is not given"),
        (["--roles", "broker", "--join", "127.0.0.1:0"], "--join takes a port"),
    ],
)
def test_unsafe_or_incomplete_flags_are_refused(flags, cause, tmp_path):
    assert cause in refusal(*flags, folder=tmp_path)


@pytest.mark.parametrize("flag", ["--tls-cert", "--tls-key", "--tls-ca"])
def test_a_wrong_tls_file_is_named(flag, authority, tmp_path):
    flags = authority.flags("a")
    another_key = authority.flags("b")[3]
    for wrong in (tmp_path / "missing", another_key):
        flags[flags.index(flag) + 1] = wrong
        assert f"{flag} takes a PEM file" in refusal("--listen", "127.0.0.1:0", *flags, folder=tmp_path)
