"""A program's side of the hub's protocol."""

import json
import queue
import socket
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aidex_cli.core import service
from tests.driver import eventually


class Hub:
    def __init__(self, port):
        self.port = port
        self.headers = {}

    @classmethod
    def when_up(cls):
        return cls(eventually(lambda: service.find("hub")).port)

    def request(self, method, path, body=None, headers=None):
        """The status and the JSON reply. Bytes are sent as they are."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Content-Type": "application/json"} if headers is None else headers
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, data, headers)
            response = connection.getresponse()
            self.headers = response.headers
            return response.status, json.loads(response.read() or "null")

    def post(self, path, body=None, headers=None):
        return self.request("POST", path, body, headers)

    def get(self, path, headers=None):
        return self.request("GET", path, None, headers)

    def log(self, *messages, **fields):
        status, reply = self.post("/logs", [{"message": message, **fields} for message in messages])
        assert (status, reply["count"]) == (201, len(messages))

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=60)


def raw_post(path, body, *headers):
    lines = [f"POST {path} HTTP/1.1", "Host: localhost", f"Content-Length: {len(body)}", *headers]
    return "\r\n".join([*lines, "", body]).encode()


@contextmanager
def subscriber(status=200, headers=()):
    """A server for callbacks. `received` queues each (path, body); it answers only while `gate` is set."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.received.put((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            status = server.status
            server.gate.wait()
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.gate, server.status = queue.Queue(), threading.Event(), status
        server.url = f"http://127.0.0.1:{server.server_port}/control"
        server.next = lambda: server.received.get(timeout=60)[1]
        server.handle_error = lambda *_: None
        server.gate.set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.gate.set()
            server.shutdown()
