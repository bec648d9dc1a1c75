"""What a program that posts logs can rely on."""

import gzip
import json
import os
import random
import re
import signal
import socket
import zlib
from contextlib import suppress
from datetime import datetime

import pytest

from aidex_cli.core import service
from tests.driver import eventually
from tests.hub.wire import raw_post


def entries(aidex):
    return aidex("log", "query", "--order", "oldest", "--limit", 10_000, status=None).records


def test_entries_get_rising_ids_and_batches_skip_what_is_invalid(hub):
    assert hub.post("/log", {"message": "one", "unknown": 1}) == (201, {"id": 1})
    batch = [{"message": "two"}, {}, None, 7, [], {"message": "three"}]
    assert hub.post("/logs", batch) == (201, {"count": 2, "ids": [2, 3]})
    assert hub.post("/logs", []) == (201, {"count": 0, "ids": []})
    assert hub.post("/logs", {"message": "x"})[0] == 400
    for message in ("", 0, False, None):
        assert hub.post("/log", {"message": message}) == (400, {"error": "message is required"})
    hub.log(*["more"] * 117)
    assert hub.get("/health") == (200, {"status": "ok", "entries": 120, "bufferUsage": "1%"})


def test_fields_and_their_defaults(hub, aidex):
    full = {"message": "订单", "level": "error", "source": "shop", "data": {"a": [1]}, "timestamp": 1.7e12}
    hub.post("/logs", [full, {"message": 42, "data": None, "timestamp": "now"}, {"message": {"a": True}}])
    hub.post(
        "/logs", [{"message": "x", "level": level} for level in ("WARNING", "Fatal", "loud", 3, "debug")]
    )
    first, second, third, *levelled = entries(aidex)
    assert datetime.fromisoformat(first.pop("time")).timestamp() == 1.7e9
    assert first == {"id": 1, "level": "error", "source": "shop", "message": "订单", "data": {"a": [1]}}
    assert datetime.fromisoformat(second.pop("time")).timestamp() > 1.7e9
    assert second == {"id": 2, "level": "info", "source": "unknown", "message": "42"}
    assert third["message"] == '{"a":true}'
    assert [entry["level"] for entry in levelled] == ["warn", "error", "info", "info", "debug"]


def test_paths_take_any_case_and_a_trailing_slash(hub):
    assert hub.post("/LOG/?from=test", {"message": "x"})[0] == 201
    assert hub.get("/Health/")[0] == 200
    assert hub.request("OPTIONS", "/log") == (204, None)
    for method, path in (
        ("GET", "/log"),
        ("GET", "/logs"),
        ("GET", "/panel"),
        ("POST", "/blob"),
        ("GET", "/"),
    ):
        assert hub.request(method, path) == (404, {"error": "no such route"})


def test_bodies_as_senders_really_send_them(hub, aidex):
    body = '{"message":"é"}'
    sent = [
        (body.encode(), {}),
        (body.encode(), {"Content-Type": "application/x-www-form-urlencoded"}),
        (body.encode("utf-8-sig"), {}),
        (body.encode("utf-16"), None),
        (gzip.compress(body.encode()), {"Content-Encoding": "gzip"}),
        (zlib.compress(body.encode()), {"Content-Encoding": "deflate"}),
        (body.encode("latin-1"), None),
        (rb'{"message":"cut \ud83d","data":1e999}', None),
    ]
    assert [hub.post("/log", *each)[0] for each in sent] == [201] * len(sent)
    assert [entry["message"] for entry in entries(aidex)] == ["é"] * 6 + ["\ufffd", "cut ?"]
    assert hub.post("/panel/clear", b"plain words", {"Content-Type": "text/plain"}) == (
        200,
        {"cleared": "all"},
    )
    assert hub.post("/panel/clear") == (200, {"cleared": "all"})


def test_bad_bodies_get_a_json_4xx_and_the_hub_lives_on(hub, aidex):
    def padded(size):
        return b'{"message":"%s"}' % (b"x" * (size - 14))

    assert hub.post("/log", padded(65_536))[0] == 201
    refused = [
        (413, padded(65_537), None),
        (413, padded(5_000_000), None),
        (413, gzip.compress(padded(30_000_000)), {"Content-Encoding": "gzip"}),
        (400, b"{}", {"Content-Encoding": "gzip"}),
        (400, b'{"message":', None),
        (400, b'"text"', None),
        (400, b"\xff\x00\xfe", None),
        (400, b"[" * 60_000, None),
        *((400, b'{"message":"x","data":%s%s}' % (b"[" * n, b"]" * n), None) for n in (250, 900, 30_000)),
    ]
    for status, body, headers in refused:
        got, reply = hub.post("/log", body, headers)
        assert (got, list(reply)) == (status, ["error"]), body[:30]
    assert hub.post("/log", b'{"message":"deep","data":%s%s}' % (b"[" * 190, b"]" * 190))[0] == 201
    assert len(entries(aidex)) == 2


def test_chunked_bodies_have_the_same_limit(hub):
    for size, status in ((10, b"201"), (70_000, b"413")):
        body = json.dumps({"message": "x" * size}).encode()
        with hub.connect() as connection:
            connection.sendall(b"POST /log HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n")
            connection.sendall(b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body))
            assert connection.recv(99)[9:12] == status


def test_what_is_not_http_gets_a_json_400(hub):
    with hub.connect() as connection:
        connection.sendall(b"hello\r\n\r\n")
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    assert head[9:12] == b"400"
    assert "error" in json.loads(body)
    assert hub.get("/health")[0] == 200


def test_senders_that_do_not_wait_for_the_reply_lose_nothing(hub, aidex):
    request = raw_post("/log", '{"message":"x"}')
    for _ in range(50):
        for pieces in ([request], [request[:-15], request[-15:]], [request * 4]):
            with hub.connect() as connection:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                for piece in pieces:
                    connection.sendall(piece)
    eventually(lambda: hub.get("/health")[1]["entries"] == 300, 10)


def test_a_long_burst_from_a_sender_that_hangs_up_is_kept_whole(serve):
    hub = serve("--buffer", 100_000)
    with hub.connect() as connection:
        connection.sendall(raw_post("/log", '{"message":"x"}') * 60_000)
    eventually(lambda: hub.get("/health")[1]["entries"] == 60_000)


def test_a_burst_is_answered_to_a_sender_that_stays(hub):
    with hub.connect() as connection:
        connection.sendall(raw_post("/log", '{"message":"x"}') * 2000)
        replies = b""
        while not replies.endswith(b'{"id":2000}'):
            replies += connection.recv(1 << 20)
    assert replies.count(b"201 Created") == 2000


def test_requests_that_arrived_before_the_connection_broke_are_kept(hub):
    request, pid = raw_post("/log", '{"message":"x"}'), service.find("hub").pid
    with hub.connect() as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.sendall(request)
        assert connection.recv(1)  # The rest of the reply is unread, so closing resets the connection.
        os.kill(pid, signal.SIGSTOP)
        try:
            connection.sendall(request * 100)
            connection.close()
        finally:
            os.kill(pid, signal.SIGCONT)
    eventually(lambda: hub.get("/health")[1]["entries"] == 101)


def test_unusual_clients_get_their_reply(hub):
    body = '{"message":"x"}'
    java = raw_post("/log", body, "Connection: Upgrade, HTTP2-Settings", "HTTP2-Settings: AA", "Upgrade: h2c")
    bare = b"POST /log HTTP/1.0\r\nContent-Length: 15\r\n\r\n" + body.encode()
    for request in (java, bare, raw_post("/log", body)):
        with hub.connect() as connection:
            connection.sendall(request)
            connection.shutdown(socket.SHUT_WR)
            assert connection.recv(99)[9:12] == b"201"
    with hub.connect() as connection:
        connection.sendall(raw_post("/log", body, "Expect: 100-continue")[:-15])
        assert connection.recv(99)[9:12] == b"100"
        connection.sendall(body.encode())
        assert connection.recv(99)[9:12] == b"201"


@pytest.mark.parametrize("start", [b"", b"Transfer-Encoding: chunked\r\n\r\n0\r\n"])
def test_endless_headers_and_trailers_are_cut_off(hub, start):
    with hub.connect() as connection, pytest.raises(ConnectionError):
        connection.sendall(b"POST /log HTTP/1.1\r\n%sX: " % start)
        for _ in range(1000):
            connection.sendall(b"x" * 100_000)
    assert hub.get("/health")[0] == 200


def test_a_connection_serves_many_requests_in_order(hub):
    with hub.connect() as connection:
        requests = [raw_post("/log", body) for body in ('{"message":"a"}', "{", '{"message":"b"}')]
        connection.sendall(b"".join(requests) + b"HEAD /health HTTP/1.1\r\nConnection: close\r\n\r\n")
        replies = connection.makefile("rb").read()
    assert re.findall(rb"HTTP/1.1 (...)", replies) == [b"201", b"400", b"201", b"200"]
    assert replies.endswith(b"\r\n\r\n")


def test_whole_numbers_come_back_as_javascript_writes_them(hub):
    hub.post("/panel", {"id": "seeded", "type": "slider", "value": 5.0})
    hub.post("/control", b'{"id":"set","value":1e2}')
    hub.post("/control", {"id": "part", "value": 0.5})
    assert json.dumps(hub.get("/control")[1]) == '{"seeded": 5, "set": 100, "part": 0.5}'


def test_requests_read_the_same_however_they_are_cut_and_damaged_ones_harm_nobody(hub):
    body = '{"message":"x"}'
    chunked = b"POST /log HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n5\r\n%s\r\na;x=y\r\n%s\r\n0\r\n\r\n"
    kinds = [
        (raw_post("/log", body), b"201"),
        (raw_post("/log", body) + b"\r\n", b"201"),  # Arduino's println.
        (raw_post("/log", body, "Connection: Upgrade", "Upgrade: h2c"), b"201"),
        (chunked % (body[:5].encode(), body[5:].encode()), b"201"),
        (raw_post("/log", "{"), b"400"),
        (b"GET /control HTTP/1.1\r\n\r\n", b"200"),
    ]
    chance = random.Random(8)

    def statuses(data):
        cuts = sorted(chance.sample(range(len(data)), 6))
        with hub.connect() as connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for start, end in zip([0, *cuts], [*cuts, None], strict=True):
                connection.sendall(data[start:end])
                hub.get("/health")  # The hub has now read that piece, and serves others meanwhile.
            connection.shutdown(socket.SHUT_WR)
            return re.findall(rb"HTTP/1.1 (...)", connection.makefile("rb").read())

    for _ in range(25):
        requests, expected = zip(*chance.choices(kinds, k=4), strict=True)
        data = bytearray(b"".join(requests))
        assert statuses(data) == list(expected), data
        data[chance.randrange(len(data))] = chance.randrange(256)
        with suppress(OSError):  # It may hang up before we have sent everything.
            assert b"500" not in statuses(data), data
    assert hub.get("/health")[0] == 200
