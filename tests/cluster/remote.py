"""Servers that hold files for a load, and a faulty network to put in front of them."""

import contextlib
import socket
import socketserver
import subprocess
import threading

from events import batch_spec, data_schema, events, json_lines
from processes import BUILD
from waiting import wait_for


def event_file(start, stop):
    return json_lines(events(start, stop)).encode()


def spec_for(source, datasource, **tuning):
    return batch_spec(source, schema=data_schema() | {"dataSource": datasource}, **tuning)


def legacy_spec(datasource, io_config):
    schema = data_schema() | {"dataSource": datasource}
    parse_spec = {"format": "json"} | {key: schema.pop(key) for key in ("timestampSpec", "dimensionsSpec")}
    schema["parser"] = {"type": "string", "parseSpec": parse_spec}
    return {"type": "index", "spec": {"dataSchema": schema, "ioConfig": io_config}}


def hadoop_spec(paths, datasource):
    io_config = {"type": "hadoop", "inputSpec": {"type": "static", "paths": paths}}
    return legacy_spec(datasource, io_config) | {"type": "index_hadoop"}


def ids_of(node, datasource):
    return [number for (number,) in node.sql_rows(f'SELECT id FROM "{datasource}" ORDER BY id')]


def loaded_ids(node, source, datasource, **tuning):
    node.load(spec_for(source, datasource, **tuning))
    return ids_of(node, datasource)


def failure_of(node, source, secret=None):
    """Returns the message of a load that must fail, and checks that the secret shows nowhere."""
    status = node.await_task(node.submit(spec_for(source, "failed")))
    assert status["status"] == "FAILED", status
    if secret:
        assert secret not in f"{status} {node.task_report(status['id'])} {node.log()}"
    return status["errorMsg"]


def host_and_port(address):
    host, port = address.split(":")
    return host, int(port)


def server_program(name):
    path = BUILD / "clients" / "servers" / "bin" / name
    assert path.exists(), "scripts/test --all installs the servers"
    return path


class Program:
    """A server of someone else's. It is ready once it accepts connections at `address`."""

    def __init__(self, command, address, **options):
        self.address = address
        self._process = subprocess.Popen(command, **options)

    def await_ready(self):
        def listens():
            assert self._process.poll() is None
            with socket.socket() as probe:
                return probe.connect_ex(host_and_port(self.address)) == 0

        wait_for(listens)
        return self

    def close(self):
        self._process.kill()
        self._process.wait()


class ThreadedServer(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(host_and_port(self.server.target)) as upstream:
            threading.Thread(target=self.pass_requests, args=[upstream], daemon=True).start()
            with contextlib.suppress(ConnectionError):
                self.pass_answers(upstream)
            for end in (upstream, self.request):
                with contextlib.suppress(OSError):
                    end.shutdown(socket.SHUT_RDWR)

    def pass_requests(self, upstream):
        with contextlib.suppress(OSError):
            while piece := self.request.recv(65536):
                upstream.sendall(piece)
            upstream.shutdown(socket.SHUT_WR)

    def pass_answers(self, upstream):
        room = self.server.limit
        while piece := upstream.recv(min(room, 65536)):
            room -= len(piece)
            if room == 0:
                self.server.cuts += 1
                self.server.on_cut()
            self.request.sendall(self.server.rewrite(piece))


class Cutter(ThreadedServer):
    """Passes connections on to `target`, and cuts each after `limit` bytes of answers.

    A larger file therefore loads only if each try starts where the last one ended.
    """

    def __init__(self, target, limit=100_000, rewrite=bytes, on_cut=lambda: None):
        self.target, self.limit, self.rewrite, self.on_cut = target, limit, rewrite, on_cut
        self.cuts = 0
        super().__init__(Relay)
