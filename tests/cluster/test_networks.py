"""Address lists, proxies, and the guard against other web sites. Loopback has a whole /8 to call from."""

import contextlib
import http.client

import pytest
from client import POLICY, Client
from waiting import PATIENCE_SECONDS

ROUTES = {
    "query": "/druid/v2/datasources",
    "ingest": "/druid/indexer/v1/tasks",
    "admin": POLICY,
    "monitor": "/status/health",
}


class ClientAt(Client):
    def __init__(self, node, source):
        super().__init__(node.address, node.token)
        self.source = source

    def connect(self):
        connection = http.client.HTTPConnection(
            self.address, timeout=PATIENCE_SECONDS, source_address=(self.source, 0)
        )
        return contextlib.closing(connection)

    def forward(self, senders, path=ROUTES["query"], method="GET", body=None):
        return self.call(method, path, body, {"X-Forwarded-For": senders})


def groups_open_to(client):
    return {group for group, path in ROUTES.items() if client.get(path).status == 200}


@pytest.mark.parametrize("has_tokens", [False, True])
def test_each_group_has_its_own_list(node, has_tokens):
    if has_tokens:
        node.turn_access_control_on()
    inside, outside = ClientAt(node, "127.0.0.3"), ClientAt(node, "127.0.0.4")
    for group, path in ROUTES.items():
        node.set_policy("networks", group, {"addresses": ["::1", "127.0.0.0/30"]})
        assert groups_open_to(inside) == ROUTES.keys()
        assert groups_open_to(outside) == ROUTES.keys() - {group}
        assert outside.get(path).error(403) == f"The address 127.0.0.4 may not use the {group} routes"
        node.drop_policy("networks", group)
    assert groups_open_to(outside) == ROUTES.keys()


def test_a_forwarded_address_counts_only_from_a_named_proxy(node):
    proxy, other = ClientAt(node, "127.0.0.9"), ClientAt(node, "127.0.0.8")
    node.set_policy("networks", "query", {"addresses": ["10.1.0.0/16"]})
    assert proxy.forward("10.1.2.3").status == 403
    node.set_policy("networks", "proxies", {"addresses": ["127.0.0.9"]})
    assert proxy.forward("10.1.2.3", "/henge/v1/whoami").json()["address"] == "10.1.2.3"
    assert "127.0.0.8" in other.forward("10.1.2.3").error(403)
    assert "10.2.0.1" in proxy.forward("10.1.2.3, 10.2.0.1").error(403)
    assert "127.0.0.9" in proxy.get(ROUTES["query"]).error(403)


def test_a_change_that_would_lock_its_sender_out_is_refused(node):
    def put(name, *addresses):
        return proxy.forward("10.1.2.3", f"{POLICY}/networks/{name}", "PUT", {"addresses": addresses})

    proxy = ClientAt(node, "127.0.0.9")
    assert "your address, 127.0.0.9" in put("admin", "10.0.0.0/8").error(409)
    assert put("admin").status == 409
    assert put("proxies", "127.0.0.9").status == 200
    assert put("admin", "10.0.0.0/8").status == 200
    assert "lock you out" in put("proxies", "127.0.0.8").error(409)
    assert "lock you out" in proxy.forward("10.1.2.3", f"{POLICY}/networks/proxies", "DELETE").error(409)
    node.restart()
    assert node.get(POLICY).status == 403
    assert proxy.forward("10.1.2.3", POLICY).json()["networks"]["admin"] == {"addresses": ["10.0.0.0/8"]}


@pytest.mark.parametrize(
    ("name", "entry", "cause"),
    [
        ("query", {"addresses": ["10.0.0.0/33"]}, "10.0.0.0/33"),
        ("query", {"adresses": []}, "adresses"),
        ("query", {}, "addresses"),
        ("queries", {"addresses": []}, "query, ingest, admin, monitor and proxies"),
    ],
)
def test_a_bad_list_is_refused_with_the_cause(loading_node, name, entry, cause):
    assert cause in loading_node.call("PUT", f"{POLICY}/networks/{name}", entry).error(400)
    assert loading_node.get(f"{POLICY}/networks").json() == {}


def test_without_access_control_a_foreign_host_is_refused(start_node):
    node = start_node("--http-hosts", "Henge.example.com").await_ready()

    def status_as(host):
        return node.call("GET", ROUTES["query"], headers={"Host": host, "Origin": f"http://{host}"}).status

    for host in ("localhost", "LOCALHOST:80", "127.0.0.1:1", "[::1]:8888", "henge.example.com:8080"):
        assert status_as(host) == 200
    for host in ("example.com", "localhost.example.com", "127.0.0.1.example.com:8888", "0.0.0.0:8888"):
        assert status_as(host) == 403
    node.turn_access_control_on()
    assert status_as("example.com") == 200
