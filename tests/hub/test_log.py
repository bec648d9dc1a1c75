"""Querying, following and writing the log."""

import json
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from aidex_cli.core import service, sqlite
from aidex_cli.hub import writing
from aidex_cli.shell.invoke import answer, find_action
from tests.driver import eventually


def test_filters(hub, aidex):
    hub.log("stale", timestamp=(time.time() - 7200) * 1000, source="db")
    hub.log("100% Größe", level="warn", source="db")
    hub.log("Payment FAILED", level="error", source="shop", data={"order": "订单"})
    hub.log("a_b", source="shopping")

    def found(*options):
        return aidex("log", "query", *options, status=None).column("id")

    assert found() == [4, 3, 2, 1]
    assert found("--since", "1h") == [4, 3, 2]
    assert found("--level", "warn,error") == [3, 2]
    assert found("--source", "shop") == [3]
    assert found("--source", "db", "--level", "info") == [1]
    assert [found("--contains", text) for text in ("failed", "GRÖßE", "订单", "%", "_")] == [
        [3],
        [2],
        [3],
        [2],
        [4],
    ]
    assert found("--after", 2) == [3, 4]
    assert found("--after", 1, "--order", "newest", "--limit", 2) == [4, 3]
    aidex("log", "query", "--contains", "absent", status=1)
    assert "ids start again" in aidex("log", "query", "--after", 99, status=1).warnings[0]


def test_long_results_come_whole(serve, aidex):
    serve("--persist")
    aidex("log", "write", "-", stdin="".join(f"line {n}\n" for n in range(1, 45_001)))
    assert aidex("log", "query").column("id") == list(range(45_000, 44_950, -1))
    assert aidex("log", "query", "--limit", 12_000).column("id") == list(range(45_000, 33_000, -1))
    assert aidex("log", "query", "--after", 0, "--limit", 99_999).column("id") == list(range(1, 45_001))
    assert aidex("log", "query", "--contains", "line 1", "--offset", 11_110).column("id") == [1]


def test_consume_removes_only_what_was_printed(hub, aidex):
    hub.log("a", "b", "c", source="one")
    hub.log("d", source="two")
    assert aidex("log", "query", "--consume", "--source", "one", "--limit", 2).column("message") == ["c", "b"]
    reading, writing_end = os.pipe()
    os.close(reading)
    with aidex.start("log", "query", "--consume", stdout=writing_end) as unread:
        unread.wait()
    os.close(writing_end)
    assert aidex("log", "query", "--consume", "--fields", "message").column("message") == ["d", "a"]
    aidex("log", "query", status=1)


def test_consume_over_mcp_keeps_what_the_page_left_out(hub, mcp):
    hub.log(*(f"{n:03}" + "x" * 900 for n in range(30)))
    *first, more = mcp("log", action="query", consume=True)
    assert more == {"more": 30 - len(first)}
    seen = [entry["id"] for entry in first]
    while page := mcp("log", action="query", consume=True):
        seen += [entry["id"] for entry in page if "id" in entry]
    assert seen == list(range(30, 0, -1))


def test_wait_blocks_until_a_match(hub, aidex):
    aidex("log", "query", "--wait", "0.2s", status=1)
    with aidex.start("log", "query", "--contains", "ready", "--wait", "5m") as waiting:
        hub.log("starting")
        with pytest.raises(subprocess.TimeoutExpired):
            waiting.wait(1)
        hub.log("ready")
        assert json.loads(waiting.communicate()[0])["id"] == 2


def test_a_wait_ends_with_the_hub(hub, aidex):
    with aidex.start("log", "query", "--wait", "5m") as waiting:
        time.sleep(0.5)
        aidex("log", "stop")
        assert waiting.wait(60) == 2


def test_tail_follows_until_the_hub_stops(hub, aidex):
    hub.log("a", "b", "c", level="error")
    with aidex.start("log", "tail", "-n", 2, "--level", "error", "--format", "text") as tail:
        assert [tail.stdout.readline()[-2:] for _ in range(2)] == [b"b\n", b"c\n"]
        hub.log("skipped")
        hub.log("\x1b[2Jd", level="error")
        assert tail.stdout.readline().endswith(rb"error unknown: \x1b[2Jd" + b"\n")
        aidex("log", "stop")
        assert (tail.communicate(), tail.returncode) == ((b"", b""), 0)


def test_tail_since_a_time_does_not_cry_loss(serve, aidex):
    serve("--buffer", 20).log(*map(str, range(1, 31)))
    result = aidex("log", "tail", "--since", "1h", "--limit", 20)
    assert (result.column("id"), result.warnings) == (list(range(11, 31)), [])


def test_write_sends_each_line_as_it_comes(hub, aidex):
    with aidex.start("log", "write", "-", "--source", "make", stdin=subprocess.PIPE) as writer:
        writer.stdin.write(b"compiling\nunfinished")
        writer.stdin.flush()
        eventually(lambda: hub.get("/health")[1]["entries"] == 1)
        assert json.loads(writer.communicate(b" line")[0]) == {"id": 2, "count": 2}
    assert aidex("log", "query", "--source", "make").column("message") == ["unfinished line", "compiling"]


def test_write_reads_json_lines(hub, aidex):
    lines = [
        '{"message":"own","level":"WARNING","source":"api","data":[1]}',
        '{"level":50,"time":1700000000000,"msg":"pino","pid":7}',
        '{"no":"message"}',
        "",
        "\x1b[31mred\x1b[0m {",
    ]
    assert aidex("log", "write", "-", "--level", "debug", stdin="\n".join(lines)).record["count"] == 4
    found = aidex("log", "query", "--after", 0)
    assert [
        [each.get(name) for name in ("level", "source", "message", "data")] for each in found.records
    ] == [
        ["warn", "api", "own", [1]],
        ["error", "shell", "pino", {"pid": 7}],
        ["debug", "shell", '{"no":"message"}', None],
        ["debug", "shell", "red {", None],
    ]
    assert found.records[1]["time"].startswith("2023-11-1")
    aidex("log", "write", "-", stdin=found.stdout)
    again = aidex("log", "query", "--after", 4).records
    assert [{**each, "id": 0} for each in again] == [{**each, "id": 0} for each in found.records]
    assert "empty" in aidex("log", "write", " ", status=2).error


def messages(*chunks):
    return [entry["message"] for batch in writing.streamed(chunks, {}) for entry in batch]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_stream_reads_the_same_however_it_is_encoded(encoding):
    lines = ["Die Größe der Datei überschreitet das Limit", "Verbindung für Müller geöffnet"]
    assert messages("\r\n".join(lines).encode(encoding)) == lines


def test_a_character_cut_between_reads_stays_whole():
    data = "ok\né 订单 done\n".encode()
    for cut in range(1, len(data)):
        assert messages(data[:cut], data[cut:]) == ["ok", "é 订单 done"], cut


def test_a_stray_byte_does_not_garble_the_rest_of_a_stream():
    assert messages(b"bad \xff byte\n", "订单 ✓\n".encode())[1] == "订单 ✓"


def test_an_endless_line_is_split():
    assert [len(each) for each in messages(*[b"x" * 50_000] * 3)] == [65_536, 65_536, 18_928]


def test_consumers_at_once_each_get_their_own_entries(hub, aidex):
    hub.log(*(str(n) for n in range(20)))
    with aidex.mcp() as mcp, ThreadPoolExecutor(4) as pool:
        waiting = [pool.submit(mcp, "log", action="query", consume=True, limit=5) for _ in range(4)]
        ids = [entry["id"] for each in waiting for entry in each.result() if "id" in entry]
    assert sorted(ids) == list(range(1, 21))

    consumers = [aidex.start("log", "query", "--consume", "--wait", "5m") for _ in range(2)]
    time.sleep(0.5)
    hub.log("first")
    eventually(lambda: any(each.poll() == 0 for each in consumers))
    hub.log("second")
    assert sorted(json.loads(each.communicate()[0])["message"] for each in consumers) == ["first", "second"]


def test_a_consumer_that_gives_up_leaves_its_entries_and_its_turn(hub):
    hub.log("a")
    action = find_action("log", "query", "mcp")
    for _ in range(2):  # As when a client cancels: the page is dropped, undelivered.
        assert len(answer(action, {"consume": True}).records) == 1
        assert not sqlite.is_locked(service.run_file("hub", "consume"))


def test_since_finds_entries_stamped_in_seconds_or_by_uptime(hub, aidex):
    hub.log("seconds", timestamp=time.time() - 60)
    hub.log("uptime", timestamp=12_345)
    hub.log("earlier", timestamp=time.time() - 3600)
    assert aidex("log", "query", "--since", "5m").column("message") == ["uptime", "seconds"]
