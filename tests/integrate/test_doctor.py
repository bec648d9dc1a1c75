import json
import shlex
import sys

import pytest

from aidex_cli.core import config
from aidex_cli.core.memory import memory
from aidex_cli.core.project import Project
from tests.driver import commit, write

RULE = "Always run the whole test suite before you commit anything"


def faults(aidex, check, status=0):
    found = aidex("doctor", status=status).records
    assert all("fix" in finding for finding in found if finding["status"] != "ok")
    return [finding for finding in found if finding["check"] == check and finding["status"] != "ok"]


def follow(aidex, finding):
    aidex(*shlex.split(finding["fix"])[1:])


def test_a_new_machine_is_left_as_it_is(aidex, home, project):
    assert [finding["check"] for finding in aidex("doctor").records if "fix" in finding] == ["client"]
    assert not (home / ".aidex").exists()
    assert not (project / ".aidex").exists()
    aidex("doctor", cwd=home)


def test_a_complete_installation_has_no_faults(aidex, project, tmp_path):
    commit(project, {"a.py": "a = 1\n"})
    aidex("index")
    aidex("hook", "install")
    aidex("setup", "claude-code", "codex", "vscode", "--hook", "--crontab", tmp_path / "crontab")
    result = aidex("doctor")
    assert set(result.column("status")) == {"ok"}
    assert set(result.column("check")) == {
        "memory",
        "index",
        "model",
        "client",
        "hook",
        "cron",
        "instructions",
    }

    (project / ".git/hooks/post-merge").unlink()
    [finding] = faults(aidex, "hook", status=2)
    follow(aidex, finding)
    assert faults(aidex, "hook") == []


@pytest.mark.parametrize("start", [0, 100_000])
def test_damaged_stores_are_found(aidex, home, project, start):
    commit(project, {"a.py": "".join(f"def name{number}(): pass\n" for number in range(3000))})
    aidex("note", "write", "x" * 90_000)
    aidex("index")
    for path in (project / ".aidex/code.db", home / ".aidex/memory.db"):
        data = path.read_bytes()
        path.write_bytes(data[:start] + b"\xff" * 50_000 + data[start + 50_000 :])
    assert "backup --restore" in faults(aidex, "memory", status=2)[0]["fix"]
    assert faults(aidex, "index", status=2)[0]["fix"] == "aidex index --rebuild"


def test_a_missing_model_is_an_error(aidex, project, tmp_path):
    config.put("embed.enabled", True, Project(str(project)))
    config.put("embed.model", str(tmp_path / "gone"))
    assert "not on this machine" in faults(aidex, "model", status=2)[0]["message"]


def test_a_moved_installation_is_found_and_its_fixes_work(aidex, home, tmp_path):
    aidex("setup", "claude-code", "--hook", "--crontab", tmp_path / "crontab")
    for path in (home / ".claude.json", home / ".claude/settings.json", tmp_path / "crontab"):
        path.write_text(path.read_text().replace(sys.executable, "/gone/python"))
    write(home, {".cursor/mcp.json": json.dumps({"mcpServers": {"aidex": {"command": "sh", "args": []}}})})
    (home / ".gemini").mkdir()
    found = [finding for finding in aidex("doctor", status=2).records if "fix" in finding]
    assert [finding["check"] for finding in found if "/gone/python" in finding["message"]] == [
        "client",
        "hook",
        "cron",
    ]
    assert any("AiDex" in finding["message"] for finding in found)
    for finding in found:
        follow(aidex, finding)
    assert set(aidex("doctor").column("status")) == {"ok"}


def test_commands_that_nothing_runs_or_that_failed(aidex):
    aidex("task", "add", "Job", "--due", "0s", "--command", "false")
    assert faults(aidex, "cron")[0]["fix"] == "aidex setup --cron"
    aidex("task", "run")
    assert "exit status 1" in faults(aidex, "cron")[0]["message"]


def test_lines_count_as_repeated_only_where_one_agent_loads_both(aidex, home, project):
    write(project, {"CLAUDE.md": f"# Rules\r\n\r\n- {RULE}.\r\n".encode("utf-16"), "GEMINI.md": RULE})
    (project / "AGENTS.md").symlink_to("CLAUDE.md")
    aidex("guide", "set", "rarely", RULE)
    assert faults(aidex, "instructions") == []
    write(home, {".claude/CLAUDE.md": RULE.replace("whole", "entire")})
    [finding] = faults(aidex, "instructions")
    assert (finding["file"], finding["line"]) == (str(project / "CLAUDE.md"), 3)


def test_long_dated_and_misplaced_instructions(aidex, project, tmp_path):
    write(
        project, {"AGENTS.md": "x" * 4001 + "\nAs of 2020-01-05 the build is red\nSee `~/gone.md`, `/api/x`"}
    )
    write(tmp_path, {"outside.md": "x" * 5000})
    (project / "CLAUDE.md").symlink_to(tmp_path / "outside.md")
    aidex("task", "add", "Known")
    aidex("guide", "set", "deploy", "In `shop`, deploy by hand", "--global", "--always")
    memory().execute("UPDATE guides SET updated_at = 1")
    messages = [finding["message"] for finding in faults(aidex, "instructions")]
    expected = ("AGENTS.md has 4,0", "2020-01-05", "~/gone.md", "names shop", "for a year")
    assert all(part in message for part, message in zip(expected, messages, strict=True))
