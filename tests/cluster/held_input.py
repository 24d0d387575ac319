"""An input that keeps a task in the middle of its reading until the test lets it go on."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from events import json_lines
from waiting import wait_for


class HeldInput:
    """Serves the rows over HTTP, all but the last byte at once."""

    def __init__(self, rows):
        body = json_lines(rows).encode()
        self._readers = readers = []
        self._released = released = threading.Event()

        class Handler(BaseHTTPRequestHandler):
            def do_HEAD(self):
                self.send_response(200)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()

            def do_GET(self):
                with contextlib.suppress(ConnectionError):
                    self.do_HEAD()
                    readers.append(self)
                    self.wfile.write(body[:-1])
                    released.wait()
                    self.wfile.write(body[-1:])

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.01,)).start()
        self.source = {"type": "http", "uris": [f"http://127.0.0.1:{self._server.server_port}/rows.json"]}

    def readers(self):
        return len(self._readers)

    def await_readers(self, count=1):
        wait_for(lambda: len(self._readers) >= count)

    def release(self):
        self._released.set()

    def close(self):
        self.release()
        self._server.shutdown()
        self._server.server_close()
