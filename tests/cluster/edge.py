"""Nodes as a client meets them on the wire, by HTTP or HTTPS."""

import contextlib
import http.client
import json
import socket
import ssl

from authority import Authority
from client import QUERIES, Reply
from processes import Node
from waiting import PATIENCE_SECONDS, wait_for

ADMIN_TOKEN = "hunter2-" + "0123456789abcdef" * 3


class WebAuthority(Authority):
    def server_files(self, name):
        """A new certificate for loopback, and its key."""
        _, certificate, _, key, *_ = self.flags(name, extensions=["subjectAltName=IP:127.0.0.1"])
        return certificate, key

    def context(self):
        return ssl.create_default_context(cafile=self.certificate)


class EdgeNode(Node):
    """With an authority it serves HTTPS. With a token it requires tokens, and that one is its admin's."""

    def __init__(self, folder, flags=(), *, authority=None, token=None):
        super().__init__(folder, flags)
        self.authority = authority
        self.token = token
        self.url = f"{'https' if authority else 'http'}://{self.address}"
        if authority:
            self.certificate, self.key = authority.server_files(folder.name)
            self.flags += ["--https-cert", self.certificate, "--https-key", self.key]
        if token:
            self.token_file = folder / "token"
            self.token_file.write_text(token + "\n")
            self.token_file.chmod(0o600)
            self.flags += ["--admin-token-file", self.token_file]

    def start(self):
        """Does not read the log, which may be elsewhere."""

        def listens():
            assert self.process.poll() is None, self.log()
            with contextlib.suppress(ConnectionRefusedError), self.open_plain():
                return True

        self.launch()
        wait_for(listens)
        assert self.get("/status/health").status == 200
        return self

    def connect(self):
        if not self.authority:
            return super().connect()
        return contextlib.closing(
            http.client.HTTPSConnection(
                self.address, timeout=PATIENCE_SECONDS, context=self.authority.context()
            )
        )

    def open_plain(self):
        host, port = self.address.split(":")
        return socket.create_connection((host, int(port)), timeout=PATIENCE_SECONDS)

    def open(self, context=None):
        """A socket that is ready for a request. Under TLS, an end without the closing notice is an error."""
        if not self.authority:
            return self.open_plain()
        context = context or self.authority.context()
        context.options &= ~ssl.OP_IGNORE_UNEXPECTED_EOF
        return context.wrap_socket(self.open_plain(), server_hostname="127.0.0.1", suppress_ragged_eofs=False)

    def exchange(self, request):
        with self.open() as connection:
            connection.sendall(request)
            return reply_on(connection)

    def open_queries(self):
        return self.role_total("broker", "queries") + self.role_total("historical", "queries")


def head_of(*headers, line="GET /status/health HTTP/1.1", host="localhost"):
    return "\r\n".join([line, f"Host: {host}", *headers, "", ""]).encode()


def post_head(*headers, path=QUERIES, version="1.1"):
    return head_of(*headers, line=f"POST {path} HTTP/{version}")


def query_request(query, version="1.1"):
    body = json.dumps(query).encode()
    return post_head(f"Content-Length: {len(body)}", version=version) + body


def reply_on(connection):
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return Reply.read(response)


def read_to_end(connection):
    return b"".join(iter(lambda: connection.recv(1 << 20), b""))
