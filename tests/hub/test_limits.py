"""The hub's limits, with little memory and time to spare, and whatever is thrown at its parsers."""

import asyncio
import gzip
import json
import re
from types import SimpleNamespace

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aidex_cli.core.service import Running
from aidex_cli.hub import writing
from aidex_cli.hub.app import Door
from aidex_cli.hub.connection import Connection
from aidex_cli.hub.logs import Logs
from aidex_cli.hub.reading import entry_record
from aidex_cli.hub.routes import OPEN
from aidex_cli.hub.state import Hub as State
from tests.caps import MIB, capped, capped_server
from tests.hub.wire import Hub, raw_post

# No route that subscribes: a callback would go to whichever port was drawn.
PATHS = st.sampled_from([path for method, path in OPEN if method == "POST" and path != "/control/subscribe"])
FIELDS = "id type value message msg level source data time timestamp min max warn crit decimals scale color"
WORDS = st.sampled_from(["a", "plot", "gauge", "button", "slider", "log", "warn", "1970-01-01", "5m"])
SCALARS = (
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS | st.text(st.characters(), max_size=4)
)
VALUES = SCALARS | st.lists(SCALARS, max_size=3)
OBJECTS = st.builds(
    lambda named, more: {**named, **more},
    st.fixed_dictionaries({}, optional={"id": st.just("a"), "type": WORDS, "message": WORDS}),
    st.dictionaries(st.sampled_from(FIELDS.split()), VALUES, max_size=6),
)
BODIES = (OBJECTS | st.lists(OBJECTS | VALUES, max_size=3)).map(json.dumps)
HEADERS = st.sampled_from(
    [
        "Content-Type: application/json",
        "Content-Encoding: gzip",
        "Content-Length: 99999999999999999999",
        "Transfer-Encoding: chunked",
        "Connection: Upgrade",
        "Connection: close",
        "Upgrade: h2c",
        "Expect: 100-continue",
        "Origin: http://localhost:1",
        "Authorization: Bearer x",
        "Host: [::",
    ]
)
REQUESTS = st.builds(
    lambda path, body, headers: raw_post(path, body, *headers), PATHS, BODIES, st.lists(HEADERS, max_size=3)
)


@pytest.fixture
def small_hub(aidex):
    with capped_server(aidex, "log", "serve", "--quiet", "--buffer", 100):
        hub = Hub.when_up()
        yield hub
        assert hub.get("/health")[0] == 200


def test_bodies_past_a_limit_are_refused(small_hub):
    packed = gzip.compress(b" " * 60 * MIB)
    assert small_hub.post("/log", b" " * 200 * MIB)[0] == 413
    assert small_hub.post("/log", packed, {"Content-Encoding": "gzip"})[0] == 413
    assert small_hub.post("/log", b"[" * 65_536)[0] == 400


def test_a_sender_that_never_reads_its_replies_is_cut_off(small_hub):
    small_hub.post("/control", {"id": "long", "value": "x" * 60_000})
    with small_hub.connect() as connection, pytest.raises(ConnectionError):
        for _ in range(10_000):
            connection.sendall(b"GET /control HTTP/1.1\r\n\r\n" * 1000)


@pytest.mark.parametrize(
    "words",
    [
        ("log", "write"),
        ("log", "write", "x", "--data"),
        ("log", "write", "x", "--source"),
        ("panel", "set", "a", "--type", "label", "--label"),
        ("control", "set", "a"),
    ],
)
def test_long_texts_are_refused(small_hub, aidex, words):
    assert "over 65,536 characters" in capped(aidex, *words, "x" * 70_000).error


def test_streams_need_little_memory_whatever_their_shape(small_hub, aidex):
    assert capped(aidex, "log", "write", "-", stdin=b"x" * 64 * MIB, status=0).record["count"] == 1024
    many = capped(aidex, "log", "write", "-", "--data", "x" * 60_000, stdin=b"x\n" * 2000, status=0)
    assert many.record["count"] == 2000


def exchange(pieces):
    """What a new hub replies to these reads. Whatever it kept must then be printable."""

    async def run():
        state, replies = State(Running("hub", 1, 1, ""), Logs(100, False), ()), []
        connection = Connection(Door(state, lambda token: False), set())
        transport = SimpleNamespace(closed=False, write=replies.append, get_write_buffer_size=lambda: 0)
        transport.get_extra_info = lambda name: ["127.0.0.1"]
        transport.is_closing = lambda: transport.closed
        transport.close = lambda: setattr(transport, "closed", True)
        connection.connection_made(transport)
        for piece in filter(None, pieces):
            if not transport.closed:
                connection.data_received(piece)
        connection.eof_received()
        rows = await state.logs.find({}, 0, state.logs.last_id, 100)
        json.dumps([*map(entry_record, rows), state.board.dashboard((), None, True)], allow_nan=False)
        orjson.dumps(state.board.dashboard((), None, True))
        assert not state.logs.problem
        return re.findall(rb"HTTP/1.1 (\d\d\d)", b"".join(replies))

    return asyncio.run(run())


@given(st.lists(st.builds(raw_post, PATHS, BODIES), min_size=1, max_size=4))
def test_any_body_is_taken_or_refused(requests):
    statuses = exchange(requests)
    assert len(statuses) == len(requests)
    assert set(statuses) <= {b"200", b"201", b"400"}


@given(st.lists(REQUESTS, min_size=1, max_size=3).map(b"".join), st.binary(max_size=4), st.data())
def test_damaged_requests_get_the_same_replies_however_they_are_cut(stream, damage, data):
    at, cut = (data.draw(st.integers(0, len(stream))) for _ in range(2))
    stream = stream[:at] + damage + stream[at + len(damage) :]
    statuses = exchange([stream])
    assert b"500" not in statuses
    assert exchange([stream[:cut], stream[cut:]]) == statuses


@given(st.lists(BODIES.map(str.encode) | st.binary(), max_size=4).map(b"\n".join), st.data())
def test_any_stream_gives_entries_that_the_hub_takes(stream, data):
    cut = data.draw(st.integers(0, len(stream)))
    for entries in writing.streamed(filter(None, [stream[:cut], stream[cut:]]), {"level": "info"}):
        assert exchange([raw_post("/logs", json.dumps(entries))]) == [b"201"]


def test_a_number_that_json_cannot_hold_costs_a_line_none_of_its_fields():
    line = b'{"level":"warn","msg":"Diverged","loss":NaN,"seed":%d}' % 2**64
    [[entry]] = writing.streamed([line], {})
    assert entry == {"level": "warn", "message": "Diverged", "data": {"loss": "NaN", "seed": str(2**64)}}
