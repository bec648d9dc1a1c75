"""Starting, finding and stopping the hub, and what it keeps."""

import asyncio
import json
import os
import signal
import socket
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import apsw
import pytest

from aidex_cli.core import service
from aidex_cli.hub import logs
from tests.driver import eventually, json_lines
from tests.hub.wire import Hub


def test_nothing_runs_until_asked(aidex, home):
    for words in (["log", "query"], ["log", "write", "x"], ["log", "tail"], ["panel"], ["control"]):
        assert "aidex log serve --detach" in aidex(*words, status=2).error
    assert aidex("log", "status", status=1).records == []
    assert aidex("log", "stop").record == {"stopped": False}
    assert not (home / ".aidex").exists()


@pytest.mark.parametrize("ending", ["stop", signal.SIGINT, signal.SIGTERM])
def test_in_the_foreground_it_prints_each_entry_as_it_comes(aidex, ending):
    with aidex.start("log", "serve", "--port", 0) as process:
        hub = Hub.when_up()
        hub.log("first")
        assert json.loads(process.stdout.readline())["message"] == "first"
        hub.log("last")
        aidex("log", "stop") if ending == "stop" else process.send_signal(ending)
        output, errors = process.communicate()
    assert (process.returncode, errors) == (0, b"")
    assert json.loads(output)["message"] == "last"


def test_a_stalled_reader_stalls_nothing_and_is_told_what_it_missed(aidex):
    with aidex.start("log", "serve", "--port", 0, "--buffer", 10) as process:
        hub = Hub.when_up()
        for _ in range(500):
            hub.log("x" * 60_000)
        hub.log("last")
        printed = []
        while not printed or printed[-1] != 501:
            printed.append(json.loads(process.stdout.readline())["id"])
        aidex("log", "stop")
        assert b"fell behind" in process.stderr.read()
    assert printed == sorted(printed)
    assert len(printed) < 400


def test_it_stops_though_its_reader_never_reads(aidex):
    with aidex.start("log", "serve", "--port", 0) as process:
        for _ in range(9):
            Hub.when_up().log("x" * 60_000)
        assert aidex("log", "stop").record["stopped"]
        assert process.wait(60) == 0


def test_a_closed_pipe_ends_it_quietly(aidex):
    with aidex.start("log", "serve", "--port", 0) as process:
        process.stdout.close()
        Hub.when_up().log("x")
        assert (process.wait(60), process.stderr.read()) == (0, b"")
    assert service.find("hub") is None


def test_detaching_twice_is_harmless(aidex):
    with ThreadPoolExecutor() as pool:
        started = list(pool.map(lambda _: aidex("log", "serve", "--detach", "--port", 0).record, range(3)))
    assert len({each["pid"] for each in started}) == 1
    assert "--persist had no effect" in aidex("log", "serve", "--detach", "--persist").warnings[0]
    assert (
        f"already running on port {started[0]['port']}" in aidex("log", "serve", "--port", 0, status=2).error
    )


def test_a_busy_port_is_one_line(aidex):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for options in ([], ["--detach"]):
            error = aidex("log", "serve", "--port", port, *options, status=2).error
            assert error == f"Port {port} is in use. Choose another with --port."


def test_the_port_is_free_after_a_stop_or_a_crash(hub, aidex):
    hub.log("x")
    assert aidex("log", "stop").record == {"stopped": True, "port": hub.port}
    os.kill(aidex("log", "serve", "--detach", "--port", hub.port).record["pid"], signal.SIGKILL)
    eventually(lambda: not service.find("hub"))
    assert "No hub is running" in aidex("log", "query", status=2).error
    assert aidex("log", "serve", "--detach", "--port", 0).record["entries"] == 0


def test_a_hub_started_over_mcp_outlives_the_server(aidex):
    with aidex.mcp() as mcp:
        [status] = mcp("log", action="serve", port=0)
        mcp("log", action="write", message="hello", data={"try": 2})
    entry = aidex("log", "query").record
    assert (entry["source"], entry["data"]) == ("mcp", {"try": 2})
    assert aidex("log", "status").record["pid"] == status["pid"]


def test_the_ring_counts_what_it_overwrites(serve, aidex):
    hub = serve("--buffer", 5)
    hub.log(*"abcdefg", source="one")
    hub.log("h", source="two", level="error")
    assert aidex("log", "query").column("message") == list("hgfed")
    assert "overwritten" in aidex("log", "query", "--after", 1).warnings[0]
    assert not aidex("log", "query", "--after", 3).warnings
    expected = {
        "entries": 5,
        "overwritten": 3,
        "usage": "100%",
        "info": 4,
        "error": 1,
        "sources": ["one", "two"],
    }
    assert expected.items() <= aidex("log", "status").record.items()
    assert aidex("log", "clear").record == {"cleared": 5}
    assert hub.post("/log", {"message": "i"}) == (201, {"id": 9})


def test_persisted_entries_outlive_the_ring_and_the_hub_for_seven_days(serve, aidex, home):
    store = home / ".aidex/logs.db"
    serve("--persist", "--buffer", 2).log("old", "kept", "kept too", "consumed", timestamp=5)
    aidex("log", "query", "--consume", "--limit", 1)
    aidex("log", "stop")
    assert stat.S_IMODE(store.stat().st_mode) == 0o600
    assert "--persist" in aidex("log", "query", status=2).error
    db = apsw.Connection(str(store))
    for id, days in ((1, 7.1), (2, 6.9)):
        db.execute("UPDATE entries SET arrived = ? WHERE id = ?", ((time.time() - days * 86400) * 1000, id))
    db.close()
    serve("--persist").log("new")
    found = aidex("log", "query", "--fields", "id,message").stdout
    assert [tuple(each.values()) for each in json_lines(found)] == [(5, "new"), (3, "kept too"), (2, "kept")]


def test_a_damaged_or_newer_store_is_refused_and_kept(serve, aidex, home):
    store = home / ".aidex/logs.db"
    serve("--persist")
    aidex("log", "stop")
    db = apsw.Connection(str(store))
    db.pragma("user_version", 99)
    db.close()
    for content, cause in ((store.read_bytes(), "newer"), (b"not a database" * 99, "damaged")):
        store.write_bytes(content)
        assert cause in aidex("log", "serve", "--detach", "--port", 0, "--persist", status=2).error
        assert store.read_bytes() == content


def test_the_store_is_bounded_in_size_and_shrinks_when_cleared(home, monkeypatch):
    monkeypatch.setattr(logs, "MAX_BYTES", 1 << 20)

    async def flood():
        with closing(logs.Logs(10, persist=True)) as kept:
            for _ in range(100):
                kept.add([{"message": "x" * 500}] * 100)
                kept.flush()
            assert 1500 < len(kept) == 10_000 - kept.overwritten < 2100
            assert (await kept.find({}, 0, kept.last_id, 1))[0][0] == 10_000
            assert os.path.getsize(kept.path) < 1.2 * logs.MAX_BYTES
            kept.clear()
            assert os.path.getsize(kept.path) + os.path.getsize(f"{kept.path}-wal") < 50_000

    asyncio.run(flood())
