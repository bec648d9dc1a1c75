"""Driving the real program, from the shell and through an MCP client."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from anyio.from_thread import start_blocking_portal

AIDEX = str(Path(sys.executable).with_name("aidex"))


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def records(self):
        return json_lines(self.stdout)

    @property
    def record(self):
        [only] = self.records
        return only

    @property
    def warnings(self):
        return [line["warning"] for line in json_lines(self.stderr) if "warning" in line]

    @property
    def error(self):
        """The message of the one error line."""
        [line] = [line for line in json_lines(self.stderr) if "error" in line]
        assert "Internal error" not in line["message"]
        return line["message"]

    def column(self, field):
        return [record.get(field) for record in self.records]


class Aidex:
    """Runs `aidex` in a project's folder and checks its exit status, unless `status` is None."""

    def __init__(self, cwd):
        self.cwd = cwd

    def __call__(self, *words, stdin="", status=0, cwd=None, env=None):
        done = subprocess.run(
            [AIDEX, *map(str, words)],
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            capture_output=True,
            cwd=cwd or self.cwd,
            env={**os.environ, **(env or {})},
        )
        result = Result(done.returncode, done.stdout.decode(), done.stderr.decode())
        assert status is None or result.status == status, result
        return result

    def start(self, *words, cwd=None, **options):
        """The same in the background. The caller ends the process."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([AIDEX, *map(str, words)], cwd=cwd or self.cwd, **options)

    @contextmanager
    def mcp(self, *words, cwd=None, env=None):
        """A real MCP client, connected to `aidex mcp` over stdio."""
        from mcp import Client, StdioServerParameters

        server = StdioServerParameters(
            command=AIDEX, args=["mcp", *words], cwd=cwd or self.cwd, env={**os.environ, **(env or {})}
        )
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
            yield Mcp(portal, client)


class Mcp:
    def __init__(self, portal, client):
        self.portal = portal
        self.client = client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def raw(self, command, /, **arguments):
        return self.portal.call(self.client.call_tool, f"aidex_{command}", arguments)

    def __call__(self, command, /, **arguments):
        """The records of a call that must succeed."""
        result = self.raw(command, **arguments)
        assert not result.is_error, result
        return json_lines(result.content[0].text)

    def error(self, command, /, **arguments):
        """The message of a call that must fail."""
        result = self.raw(command, **arguments)
        assert result.is_error, result
        return json.loads(result.content[0].text)["message"]


def write(root, files):
    """Write text or bytes under `root`, by relative path."""
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def git(root, *arguments):
    done = subprocess.run(["git", *map(str, arguments)], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def repository(root, files=None):
    """A git repository at `root`, with `files` in its first commit if any are given."""
    Path(root).mkdir(parents=True, exist_ok=True)
    git(root, "init", "--quiet")
    if files:
        commit(root, files)
    return Path(root)


def commit(root, files=None, message="Change"):
    write(root, files or {})
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--allow-empty", "--message", message)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(check, seconds=60):
    """The first true value that `check` returns."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return value


def children(pid):
    found = []
    with suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            found += map(int, (task / "children").read_text().split())
    return found


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False
