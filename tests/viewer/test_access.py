"""Who gets in, and what they can reach."""

import json
import os
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from aidex_cli.core import service
from aidex_cli.shell.signatures import actions_of, commands_on
from aidex_cli.viewer import tickets
from tests.caps import MIB, capped_server
from tests.driver import commit, eventually, free_port, is_running, json_lines, write
from tests.hub.wire import Hub


class Viewer(Hub):
    def call(self, command, /, **arguments):
        """The last line of the reply."""
        body = json.dumps({"command": command, "arguments": arguments})
        headers = {"Authorization": f"Bearer {service.find('viewer').token}"}
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("POST", "/api/call", body, headers)
            return json_lines(connection.getresponse().read().decode())[-1]


@pytest.fixture
def viewer(aidex):
    return Viewer(aidex("view", "--detach", "--no-open", "--port", 0).record["port"])


def test_it_serves_until_closed_and_a_second_call_reuses_it(aidex, project):
    port = free_port()
    with aidex.start("view", "tasks", "--no-open", "--port", port) as server:
        record = json.loads(server.stdout.readline())
        assert record["url"] == f"http://127.0.0.1:{port}/#/tasks?project={project}"
        assert aidex("view", "--no-open").record["pid"] == server.pid
        assert aidex("view", "--close").record == {"stopped": True, "port": port}
        assert server.wait() == 0
    assert aidex("view", "--close").record == {"stopped": False}


def test_a_busy_port_is_one_error(aidex, hub):
    assert "is in use" in aidex("view", "--detach", "--no-open", "--port", hub.port, status=2).error


def test_an_agent_opens_the_users_browser_and_learns_no_secret(aidex, home, tmp_path):
    seen = tmp_path / "arguments"
    browser = tmp_path / "browser"
    browser.write_text(
        f"#!{sys.executable}\nimport sys\nprint('noise')\nopen({str(seen)!r}, 'w').write(sys.argv[1])\n"
    )
    browser.chmod(0o700)
    with aidex.mcp(env={"BROWSER": str(browser)}) as mcp:
        result = mcp.raw("view", tab="settings", port=0)
        assert "link" in mcp.error("view", link=True)
    [record] = json_lines(result.content[0].text)
    assert set(record) == {"url", "port", "pid", "opened"}
    assert record["opened"] and is_running(record["pid"])

    argument = eventually(lambda: seen.exists() and seen.read_text())
    file = Path(urlsplit(argument).path)
    assert file.stat().st_mode & 0o077 == 0
    ticket = file.read_text().split("ticket=")[1].split('"')[0]
    public = [repr(result), argument, Path(f"/proc/{record['pid']}/cmdline").read_text()]
    public.append((home / ".aidex/run/viewer.err").read_text())
    for secret in (service.find("viewer").token, ticket):
        assert not any(secret in text for text in public)


def test_a_ticket_works_once_and_not_for_long(aidex, viewer, home):
    def ticket():
        return {"ticket": aidex("view", "--link").record["link"].rpartition("=")[2]}

    first = ticket()
    assert viewer.post("/api/enter", first) == (200, {"token": service.find("viewer").token})
    assert viewer.post("/api/enter", first) == (200, {})
    assert viewer.post("/api/enter", {"ticket": "../run/viewer"}) == (200, {})
    second = ticket()
    [file] = (home / ".aidex/tickets").iterdir()
    os.utime(file, (0, file.stat().st_mtime - tickets.LIFE_SECONDS - 1))
    assert viewer.post("/api/enter", second) == (200, {})


def test_token_host_and_origin_are_checked(viewer):
    body = {"path": "a.py", "text": "pass"}
    token = {"Authorization": f"Bearer {service.find('viewer').token}"}
    own = f"http://127.0.0.1:{viewer.port}"
    assert viewer.post("/api/colour", body, {**token, "Origin": own}) == (
        200,
        {"lines": [["keyword", "pass"]]},
    )
    assert "default-src 'none'" in viewer.headers["Content-Security-Policy"]
    for path in ("/api/call", "/api/colour", "/api/markdown", service.STOP_PATH):
        assert viewer.post(path, body)[0] == 401
    assert viewer.post("/api/colour", body, {"Authorization": "Bearer undefined"})[0] == 401
    for foreign in ({"Host": "shop.example"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}):
        assert viewer.post("/api/colour", body, token | foreign)[0] == 403
        assert viewer.get("/", foreign)[0] == 403
    assert viewer.post("/api/call", b"{", token)[0] == 400
    assert viewer.post("/api/call", [], token)[0] == 400
    assert viewer.post("/api/enter", {"ticket": "x" * 2000})[0] == 413


def test_requests_past_a_limit_are_refused_with_little_memory_and_time(aidex):
    with capped_server(aidex, "view", "--no-open"):
        running = eventually(lambda: service.find("viewer"))
        viewer, token = Viewer(running.port), {"Authorization": f"Bearer {running.token}"}
        assert viewer.post("/api/call", b"[" * MIB, token)[1]["message"].endswith("more than 100 deep.")
        assert viewer.post("/api/call", b"{", {**token, "Content-Length": 65 * MIB})[0] == 413
        with viewer.connect() as connection, pytest.raises(ConnectionError):
            connection.sendall(b"GET / HTTP/1.1\r\nX: ")
            for _ in range(100):
                connection.sendall(b"x" * MIB)
        assert viewer.call("task list")["records"] == []


def test_no_socket_can_be_opened(viewer):
    with viewer.connect() as connection:
        connection.sendall(
            b"GET /api/call HTTP/1.1\r\nHost: localhost\r\nOrigin: http://shop.example\r\n"
            b"Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
        )
        assert connection.recv(12) == b"HTTP/1.1 403"


def test_files_come_only_from_inside_a_listed_project(viewer, project, tmp_path):
    write(tmp_path, {"outside/secret.txt": "hidden\n"})
    commit(project, {"a.py": "x = 1\n", ".gitignore": ".env\n", ".env": "hidden\n"})
    (project / "link.txt").symlink_to(tmp_path / "outside/secret.txt")
    assert viewer.call("show", project=str(project), target=["./a.py"])["records"][0]["source"] == "x = 1"
    for target in ("../outside/secret.txt", str(tmp_path / "outside/secret.txt"), "./link.txt", "./.env"):
        assert "hidden" not in json.dumps(viewer.call("show", project=str(project), target=[target]))
    refusal = viewer.call("show", project=str(tmp_path / "outside"), target=["secret.txt"])
    assert "not a listed project" in refusal["message"]
    assert "not a project" in viewer.call("show", target=[".gitconfig"])["message"]
    for path in ("/../server.py", "/%2e%2e/server.py", "/a.py"):
        assert viewer.get(path)[0] == 404


def test_no_shell_command_can_be_attached_or_run(viewer, aidex, project):
    refused = [
        ("task add", {"title": "x", "command": "true"}),
        ("task run", {}),
        ("transcript resume", {"id": ["x"]}),
        ("hook install", {}),
        ("setup", {"cron": True}),
        ("setup", {"hook": True}),
        ("log serve", {"allow": ["192.168.1.0/24"], "port": 0}),
        ("view", {"link": True}),
    ]
    for command, arguments in refused:
        assert viewer.call(command, project=str(project), **arguments)["error"] == "bad_input", command
    aidex("task", "add", "Nightly", "--due", "1w", "--command", "true")
    assert "terminal" in viewer.call("task update", project=str(project), id=1, due="1s")["message"]
    offered = [action for command in commands_on("viewer") for action in actions_of(command, "viewer")]
    assert not [each.title for each in offered if "command" in [one.name for one in each.parameters]]
