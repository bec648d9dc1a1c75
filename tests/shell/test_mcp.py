"""`aidex mcp`, through the SDK's own client."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from aidex_cli.core import sqlite
from tests.driver import children, eventually, is_running, json_lines, repository, write


@pytest.fixture(autouse=True)
def shop(project):
    write(
        project,
        {
            "shop/orders.py": "class Order:\n    def pay(self):\n        return step_1('订单')\n",
            "shop/many.py": "".join(f"def step_{number}(): x()\n" for number in range(300)),
        },
    )


def test_each_tool_returns_what_its_command_prints(aidex, mcp):
    aidex("index")
    for tool, arguments, words in [
        ("query", {"term": "step_1"}, ["step_1"]),
        ("query", {"term": "ORD", "mode": "contains", "ignore_case": True}, ["ORD", "--mode=contains", "-i"]),
        ("sig", {"path": ["shop/orders.py"]}, ["shop/orders.py"]),
        ("show", {"target": "Order"}, ["Order"]),
        ("status", {}, []),
    ]:
        result = mcp.raw(tool, **arguments)
        assert result.content[0].text + "\n" == aidex(tool, *words).stdout
        assert result.structured_content is None
    assert mcp("index")[0].keys() == aidex("index").record.keys()


def test_no_match_is_an_empty_success_and_an_error_is_marked(mcp):
    missed = mcp.raw("query", term="Ordr")
    assert not missed.is_error
    assert "Did you mean Order" in missed.content[-1].text
    assert "not a valid regular expression" in mcp.error("query", term="(", mode="regex")
    assert "takes no 'trem'" in mcp.error("query", trem="x")
    assert "term is required" in mcp.error("query")
    assert "standard input" in mcp.error("sig", path="-")
    assert "no tool" in mcp.error("watch")


def test_a_long_result_is_cut_and_can_be_paged(aidex, mcp):
    *first, more = mcp("query", term="x")
    assert (len(first), more) == (50, {"more": 250})
    assert mcp("query", term="x", offset=290) == aidex("query", "x").records[290:]
    assert len(mcp("query", term="x", limit=300)) == 300
    wide = mcp.raw("sig", path="shop/many.py").content[0].text
    assert len(wide) < 8100
    *shown, more = json_lines(wide)
    assert len(shown) + more["more"] == 300


@pytest.mark.parametrize(
    "kinds", [["class", "method"], '["class", "method"]', "class,method", "Class, METHOD"]
)
def test_a_list_is_read_however_it_was_sent(mcp, kinds):
    assert [record["name"] for record in mcp("sig", kind=kinds, name=None, limit="5")] == ["Order", "pay"]


def test_tools_are_annotated_and_few(mcp):
    tools = mcp.tools()
    assert tools["aidex_query"].annotations.read_only_hint
    assert tools["aidex_index"].annotations is None
    hidden = ("mcp", "watch", "setup", "hook", "config", "backup", "doctor")
    assert not tools.keys() & {f"aidex_{name}" for name in hidden}
    listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools.values()]
    assert len(tools) <= 30
    assert len(json.dumps({"tools": listed}, separators=(",", ":"))) <= 19_000


def test_tools_can_be_limited(aidex):
    with aidex.mcp("--tools", "query,show") as client:
        assert set(client.tools()) == {"aidex_query", "aidex_show"}
        assert "aidex_query" in client.client.instructions
        assert "aidex_sig" not in client.client.instructions
    assert "Did you mean code" in aidex("mcp", "--tools", "cod", status=2).error


def test_a_server_started_at_home_scans_nothing_and_takes_a_project(aidex, project, home, tmp_path):
    write(home, {"stray.py": "class Order: pass\n"})
    other = repository(tmp_path / "other", {"o.py": "class Order: pass\n"})
    with aidex.mcp(cwd=home) as client:
        assert "`project`" in client.error("query", term="Order")
        assert client("query", term="Order", project=str(project))[0]["path"] == "shop/orders.py"
        assert client("query", term="Order", project=str(other))[0]["path"] == "o.py"
    assert not list(home.rglob("code.db"))


def test_a_long_index_blocks_no_other_call(mcp, project, tmp_path):
    other = repository(tmp_path / "other", {"o.py": "class Other: pass\n"})
    (project / ".aidex").mkdir()
    with ThreadPoolExecutor() as pool:
        with sqlite.locked(str(project / ".aidex/code.db.lock")):
            waiting = [pool.submit(mcp, "query", term="Order") for _ in range(4)]
            assert mcp("sig", project=str(other))[0]["name"] == "Other"
            assert not any(each.done() for each in waiting)
        assert [each.result()[0]["line"] for each in waiting] == [1] * 4


def test_answers_follow_edits_and_a_deleted_index(mcp, project):
    assert mcp("query", term="Order")
    write(project, {"shop/orders.py": "class Invoice: pass\n"})
    assert mcp("query", term="Order") == []
    subprocess.run(["rm", "-rf", project / ".aidex"], check=True)
    write(project, {"shop/orders.py": "class Receipt: pass\n"})
    assert mcp("query", term="Receipt")


def test_nothing_is_left_running_when_the_client_goes(aidex):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    with aidex.start("mcp", stdin=subprocess.PIPE) as server:
        for message in (
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "ping"},
            {"id": 3, "method": "tools/call", "params": {"name": "aidex_index"}},
        ):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()
            assert "id" not in message or "result" in json.loads(server.stdout.readline())
        workers = children(server.pid)
        assert workers
        assert server.communicate() == (b"", b"")
    assert server.returncode == 0
    eventually(lambda: not any(map(is_running, workers)))
