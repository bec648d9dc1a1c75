"""A loopback server that speaks OpenAI's chat and embedding APIs, and records every byte it is sent."""

import json
import threading
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received += f"{self.requestline}\n{self.headers}".encode() + body
        request = json.loads(body)
        self.server.requests.append(request)
        status, reply = self.embeddings(request) if self.path.endswith("/embeddings") else self.chat(request)
        data = json.dumps(reply).encode()
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def chat(self, request):
        system, prompt = (request["messages"][index]["content"] for index in (0, -1))
        reply = self.server.answer(system, prompt)
        if isinstance(reply, int):
            return reply, {"error": {"message": f"Refused {self.headers['Authorization']}"}}
        message = {"role": "assistant", "content": reply if isinstance(reply, str) else json.dumps(reply)}
        choice = {"index": 0, "finish_reason": "stop", "message": message}
        return 200, {"id": "1", "object": "chat.completion", "created": 0, "model": "x", "choices": [choice]}

    def embeddings(self, request):
        data = []
        for index, text in enumerate(request["input"]):
            vector = [0.0] * 100
            for word in text.lower().split():
                vector[zlib.crc32(word.encode()) % len(vector)] += 1
            data.append({"object": "embedding", "index": index, "embedding": vector})
        return 200, {"object": "list", "model": request["model"], "data": data}

    def log_message(self, *_):
        pass


@contextmanager
def llm_server(answer=lambda system, prompt: {}):
    """`answer` returns the reply: text, a value to send as JSON, or an HTTP status. It can be replaced.

    The server has `url`, `received` (all bytes) and `requests` (the JSON bodies).
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answer, server.received, server.requests = answer, b"", []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
