"""Controls, and pushing them to subscribers."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.driver import eventually
from tests.hub.wire import subscriber


def subscribers(aidex):
    return aidex("log", "status").record.get("subscribers", [])


def test_values(hub, aidex):
    hub.post("/panel", {"id": "gain", "type": "slider", "max": 10})
    assert hub.post("/control", {"id": "gain", "value": 42}) == (200, {"id": "gain", "value": 42})
    assert hub.post("/control", {"id": "cmd", "value": "go"})[0] == 200
    for value in (True, None, [], {}):
        assert hub.post("/control", {"id": "gain", "value": value})[0] == 400
    assert hub.post("/control", b'{"id":"gain","value":1e999}')[0] == 400
    assert hub.post("/control", {"id": "", "value": 1})[0] == 400
    assert hub.get("/control") == hub.get("/control") == (200, {"gain": 42, "cmd": "go"})
    assert aidex("panel").record["value"] == 42
    statuses = [hub.post("/control", {"id": f"c{n}", "value": n})[0] for n in range(499)]
    assert statuses == [200] * 498 + [400]
    assert hub.post("/control", {"id": "gain", "value": 1})[0] == 200


def test_a_rebooting_sender_overwrites_no_setting(hub):
    widgets = [
        {"id": "gain", "type": "slider", "value": 5},
        {"id": "reset", "type": "button", "value": 9},
        {"id": "shown", "type": "gauge", "value": 1},
    ]
    hub.post("/panels", widgets)
    assert hub.get("/control")[1] == {"gain": 5, "reset": 0}
    hub.post("/control", {"id": "gain", "value": 7})
    hub.post("/control/press", {"id": "reset"})
    hub.post("/panels", widgets)
    assert hub.get("/control")[1] == {"gain": 7, "reset": 1}


def test_presses_are_counted_and_wrap(hub):
    hub.post("/panels", [{"id": "reset", "type": "button"}, {"id": "on", "type": "toggle"}])
    with ThreadPoolExecutor(8) as pool:
        counts = pool.map(lambda _: hub.post("/control/press", {"id": "reset"})[1]["value"], range(80))
    assert sorted(counts) == list(range(1, 81))
    hub.post("/control", {"id": "reset", "value": 999_999})
    assert [hub.post("/control/press", {"id": "reset"})[1]["value"] for _ in range(2)] == [1_000_000, 1]
    assert [hub.post("/control/press", {"id": id})[0] for id in ("on", "unknown", None)] == [400] * 3


def test_the_commands(hub, aidex, mcp):
    hub.post("/panel", {"id": "reset", "type": "button"})
    for words in (["a", "1.5"], ["b", "007"], ["c", "42", "--text"], ["d", '{"go":1}'], ["e", "--", "-3"]):
        aidex("control", "set", *words)
    mcp("control", action="set", id="f", value=2)
    assert aidex("control", "press", "reset").record["value"] == 1
    expected = {"reset": 1, "a": 1.5, "b": "007", "c": "42", "d": '{"go":1}', "e": -3, "f": 2}
    assert hub.get("/control")[1] == {each["id"]: each["value"] for each in mcp("control")} == expected
    aidex("control", "get", "unknown", status=1)
    assert "not a button" in aidex("control", "press", "a", status=2).error


def test_wait_gives_the_reply_to_the_last_request(hub, aidex):
    def reply(value):
        hub.post("/control", {"id": "job_result", "value": value})

    reply("old")
    asked = aidex("control", "set", "job_cmd", "go").record["version"]
    aidex("control", "get", "job_result", "--wait", "0.1s", status=1)
    reply("quick")
    assert aidex("control", "get", "job_result", "--wait", "5m").record["value"] == "quick"
    with aidex.start("control", "get", "job_result", "--wait", "5m") as waiting:
        hub.post("/control", {"id": "other", "value": 1})
        with pytest.raises(subprocess.TimeoutExpired):
            waiting.wait(1)
        reply("quick")
        assert json.loads(waiting.communicate()[0])["value"] == "quick"
    aidex("control", "set", "job_cmd", "again")
    assert aidex("control", "get", "job_result", "--after", asked, "--wait", "5m").record["value"] == "quick"


def test_only_sets_and_presses_are_pushed_and_only_the_affected_ids(hub, aidex):
    with subscriber() as program:
        hub.post("/control", {"id": "earlier", "value": 1})
        assert hub.post("/control/subscribe", {"port": program.server_port}) == (200, {"url": program.url})
        hub.post("/panel/clear")
        hub.post("/panel", {"id": "reset", "type": "button"})
        for _ in range(2):
            hub.post("/control", {"id": "gain", "value": 42})
            assert program.received.get(timeout=60) == ("/control", {"gain": 42})
        aidex("control", "press", "reset")
        assert program.next() == {"reset": 1}
        for ids in ([], ["wanted"]):
            hub.post("/control/subscribe", {"url": program.url + "#x", "port": 1, "ids": ids})
            hub.post("/control", {"id": "gain", "value": 1})
        hub.post("/control", {"id": "wanted", "value": 2})
        assert program.next() == {"wanted": 2}
        assert aidex("log", "query", "--source", "loghub").column("level") == ["info"]
        for removed in (True, False):
            assert hub.post("/control/unsubscribe", {"url": program.url}) == (200, {"removed": removed})
        assert hub.post("/control/unsubscribe", {"url": 1})[0] == 400


def test_changes_merge_while_a_request_is_out(hub):
    with subscriber() as program:
        hub.post("/control/subscribe", {"url": program.url})
        program.gate.clear()
        hub.post("/control", {"id": "a", "value": 0})
        assert program.next() == {"a": 0}
        for id, value in (("a", 1), ("b", 1), ("a", 2)):
            hub.post("/control", {"id": id, "value": value})
        program.gate.set()
        assert program.next() == {"a": 2, "b": 1}


@pytest.mark.parametrize("failure", ["error", "redirect", "silence"])
def test_three_failures_in_a_row_end_a_subscription(hub, aidex, failure):
    status = {"error": 500, "redirect": 307, "silence": 200}[failure]
    with subscriber() as elsewhere, subscriber(status, [("Location", elsewhere.url)]) as program:
        if failure == "silence":
            program.gate.clear()
        hub.post("/control/subscribe", {"url": program.url})
        for id in "abc":
            assert subscribers(aidex) == [program.url]
            hub.post("/control", {"id": id, "value": 1})
            assert program.next() == {id: 1}
        assert aidex("log", "query", "--level", "warn", "--wait", "1m").record["source"] == "loghub"
        assert subscribers(aidex) == []
        assert elsewhere.received.empty()


def test_a_success_zeroes_the_failures(hub, aidex):
    with subscriber() as program:
        hub.post("/control/subscribe", {"url": program.url})
        for number, program.status in enumerate([500, 500, 204, 500, 500, 204]):
            hub.post("/control", {"id": "a", "value": number})
            assert program.next() == {"a": number}
        eventually(lambda: subscribers(aidex) == [program.url])


def test_bad_subscriptions(hub):
    """No control is written here, so nothing is called."""
    with subscriber() as program:
        port = program.server_port
        refused = [
            {},
            *({"port": each} for each in (0, 65_536, 1.5, str(port), True, hub.port)),
            *({"port": port, "ids": ids} for ids in ("a", [1], [" "], ["a"] * 501)),
            *({"url": f"{start}localhost:{port}/"} for start in ("https://", "http://me:pw@", "")),
        ]
        assert [hub.post("/control/subscribe", each)[0] for each in refused] == [400] * len(refused)
        replies = [hub.post("/control/subscribe", {"port": port, "path": f"p{n}"}) for n in range(33)]
        assert replies[0] == (200, {"url": f"http://127.0.0.1:{port}/p0"})
        assert [status for status, _ in replies] == [200] * 32 + [400]
        assert hub.post("/control/subscribe", {"port": port, "path": "/p0"})[0] == 200


def test_a_negative_value_is_not_taken_for_an_option(hub, aidex):
    assert aidex("control", "set", "gain", "-5").record["value"] == -5
    assert aidex("panel", "set", "heat", "-1.5", "--type", "gauge", "--min", "-20").record["value"] == -1.5


def test_a_boolean_reaches_a_program_as_a_toggle_would_send_it(hub, mcp):
    mcp("control", action="set", id="on", value=True)
    mcp("control", action="set", id="off", value=False)
    mcp("control", action="set", id="word", value="false", text=True)
    assert json.dumps(hub.get("/control")[1]) == '{"on": 1, "off": 0, "word": "false"}'
