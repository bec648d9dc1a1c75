import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from aidex_cli.integrate import jsonc
from tests.driver import write

CONFIGS = {
    ".claude.json": "mcpServers",
    ".config/Claude/claude_desktop_config.json": "mcpServers",
    ".cursor/mcp.json": "mcpServers",
    ".codeium/windsurf/mcp_config.json": "mcpServers",
    ".gemini/settings.json": "mcpServers",
    ".config/Code/User/mcp.json": "servers",
    ".codex/config.toml": "mcp_servers",
    ".workbuddy/.mcp.json": "mcpServers",
    ".workbuddy/mcp.json": "mcpServers",
    ".codebuddy/.mcp.json": "mcpServers",
}
FOLDERS = ".claude .config/Claude .cursor .codeium/windsurf .gemini .config/Code .codex .workbuddy .codebuddy"
BARE = {"PATH": "/usr/bin:/bin"}

COMMENTED = '// mine\n{\n    "mcpServers": {\n        "db": {"url": "http://x//y"}, // keep\n    },\n}'
TOML = '# mine\nmodel = "o3"\n\n[mcp_servers.db]\ncommand = "db" # keep\n\n[tui]\nbell = true'


def snapshot(home):
    """Everything in the home folder but aidex's own."""
    paths = (path for path in home.rglob("*") if ".aidex" not in path.parts)
    return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths}


def config(path):
    return (tomllib if path.suffix == ".toml" else jsonc).loads(path.read_text("utf-8-sig"))


def test_every_client_is_registered_once_and_removed_without_a_trace(aidex, home):
    assert "No client" in aidex("setup").warnings[0]
    for folder in FOLDERS.split():
        (home / folder).mkdir(parents=True)
    before = snapshot(home)
    planned = aidex("setup", "--dry-run")
    assert snapshot(home) == before

    done = aidex("setup")
    assert done.column("file") == planned.column("file")
    assert len(set(done.column("client"))) == 9
    for name, key in CONFIGS.items():
        assert config(home / name)[key]["aidex"]["command"] == sys.executable
    for name in (".claude/CLAUDE.md", ".gemini/GEMINI.md", ".codex/AGENTS.md", ".codebuddy/CODEBUDDY.md"):
        assert "Search before grepping" in (home / name).read_text()
    assert (home / ".config/Code/User/prompts/aidex.instructions.md").read_text().startswith("---\napplyTo")

    aidex("setup", "--hook", "--completions", "--man")
    installed = snapshot(home)
    assert set(aidex("setup").column("state")) == {"unchanged"}
    aidex("setup", "--remove", "--dry-run")
    assert snapshot(home) == installed
    aidex("setup", "--remove")
    assert snapshot(home) == before
    assert aidex("setup", "--remove").records == []


def test_the_registered_command_serves_with_a_bare_path_and_the_same_memory(aidex, home, project, tmp_path):
    elsewhere = {"AIDEX_HOME": str(tmp_path / "记忆 store")}
    aidex("note", "write", "Found", env=elsewhere)
    aidex("setup", "cursor", env=elsewhere)
    entry = config(home / ".cursor/mcp.json")["mcpServers"]["aidex"]
    assert entry["args"][-1] == "mcp"
    command = [entry["command"], *entry["args"][:-1], "note"]
    assert b"Found" in subprocess.check_output(command, cwd=project, env={**BARE, **entry["env"]})


@pytest.mark.parametrize(
    "files",
    [
        {
            ".gemini/settings.json": COMMENTED,
            ".gemini/GEMINI.md": "No final newline",
            ".codex/config.toml": TOML,
        },
        {".gemini/settings.json": "", ".gemini/GEMINI.md": "", ".codex/config.toml": ""},
        {".gemini/settings.json": '{"mcpServers":{},"n":1e+5}', ".codex/config.toml": "[mcp_servers]\n"},
        {
            ".gemini/settings.json": '{"mcpServers":null}',
            ".codex/config.toml": "mcp_servers = {a = {x = 1}}\n",
        },
        {
            ".gemini/settings.json": COMMENTED.replace("mine", "我的")
            .replace("\n", "\r\n")
            .encode("utf-8-sig"),
            ".gemini/GEMINI.md": "Die Grüße für das Café sind schön.\r\n\r\n".encode("cp1252"),
            ".codex/config.toml": TOML.replace("\n", "\r\n"),
            ".codex/AGENTS.md": "# 规则\r\n".encode("utf-16"),
        },
    ],
)
def test_files_as_users_keep_them_come_back_byte_for_byte(aidex, home, files):
    write(home, files)
    before = snapshot(home)
    aidex("setup")
    assert "aidex" in config(home / ".gemini/settings.json")["mcpServers"]
    assert "aidex" in config(home / ".codex/config.toml")["mcp_servers"]
    for name in files:
        if b"\r\n" in before[home / name][1]:
            assert b"\n" not in (home / name).read_bytes().replace(b"\r\n", b"")
    assert set(aidex("setup").column("state")) == {"unchanged"}
    aidex("setup", "--remove")
    assert snapshot(home) == before


def test_what_the_user_changed_meanwhile_survives_removal(aidex, home):
    files = {
        ".gemini/settings.json": COMMENTED,
        ".gemini/GEMINI.md": "Mine\n",
        ".codex/config.toml": TOML + "\n",
    }
    later = {".gemini/settings.json": "\n// later", ".gemini/GEMINI.md": "\nLater\n"}
    later[".codex/config.toml"] = "\n# About profiles\n[profiles.x]\nmodel = 1\n"
    write(home, files)
    aidex("setup")
    write(home, {name: (home / name).read_text() + text for name, text in later.items()})
    aidex("setup", "--remove")
    assert {name: (home / name).read_text() for name in files} == {n: files[n] + later[n] for n in files}


def test_a_link_stays_a_link_and_modes_stay(aidex, home):
    write(home, {"dotfiles/mcp.json": "{}", "dotfiles/rules.md": "Mine\n"})
    (home / "dotfiles/mcp.json").chmod(0o640)
    links = {".cursor/mcp.json": "mcp.json", ".claude/CLAUDE.md": "rules.md", ".codex/AGENTS.md": "rules.md"}
    for name, target in links.items():
        (home / name).parent.mkdir()
        (home / name).symlink_to(f"../dotfiles/{target}")
    before = snapshot(home)
    aidex("setup")
    assert all((home / name).is_symlink() for name in links)
    assert (home / "dotfiles/rules.md").read_text().count("aidex:start") == 1
    aidex("setup", "--remove")
    assert snapshot(home) == before


def test_files_that_cannot_be_used_are_named_and_left_alone(aidex, home):
    bad = {
        ".claude.json": '{"a": 1 "b": 2}',
        ".claude/CLAUDE.md": "<!-- aidex:start -->\nMy own text\n",
        ".gemini/settings.json": '{"mcpServers": []}',
        ".codex/config.toml": "[broken",
        ".codebuddy/.mcp.json": "{}",
    }
    write(home, {**bad, ".cursor/mcp.json": "{}"})
    (home / ".codebuddy/.mcp.json").chmod(0o444)
    error = aidex("setup", status=2).error
    for name, text in bad.items():
        assert str(home / name) in error
        assert (home / name).read_text() == text
    assert "aidex" in config(home / ".cursor/mcp.json")["mcpServers"]
    assert "Did you mean cursor" in aidex("setup", "curser", status=2).error


def test_aidexs_predecessor_is_replaced_and_put_back(aidex, home):
    former = {"mcpServers": {"aidex": {"command": "aidex", "args": []}}}
    rules = "Mine\n<!-- AIDEX-START -->\nCall aidex_init\n<!-- AIDEX-END -->\nMore\n"
    write(home, {".claude.json": json.dumps(former), ".claude/CLAUDE.md": rules})
    assert aidex("setup").column("state") == ["replaced"] * 2
    assert "aidex_init" not in (home / ".claude/CLAUDE.md").read_text()
    write(home, {".claude.json": json.dumps({**config(home / ".claude.json"), "starts": 2})})
    assert aidex("setup", "--remove").column("state") == ["restored"] * 2
    assert config(home / ".claude.json") == {**former, "starts": 2}
    assert (home / ".claude/CLAUDE.md").read_text() == rules


def test_an_update_keeps_the_users_options(aidex, home):
    entry = 'command = "/gone"\nargs = ["-m", "aidex_cli", "mcp", "--tools", "code"]\nenabled = false\n'
    write(home, {".codex/config.toml": f'[mcp_servers.aidex]\n{entry}[mcp_servers.aidex.env]\nA = "b"\n'})
    assert aidex("setup", "--no-instructions").record["state"] == "updated"
    updated = config(home / ".codex/config.toml")["mcp_servers"]["aidex"]
    assert (updated["command"], updated["args"][-3:]) == (sys.executable, ["mcp", "--tools", "code"])
    assert (updated["enabled"], updated["env"]) == (False, {"A": "b"})


def test_a_clients_own_variable_and_choice_of_file_are_followed(aidex, home, tmp_path):
    write(home, {".codebuddy/mcp.json": "{}", ".codex/AGENTS.override.md": "Mine\n"})
    files = aidex("setup", "claude-code,codebuddy", "codex", env={"CLAUDE_CONFIG_DIR": str(tmp_path)})
    expected = tmp_path / ".claude.json", home / ".codebuddy/mcp.json", home / ".codex/AGENTS.override.md"
    assert set(map(str, expected)) <= set(files.column("file"))


def test_the_hook_joins_the_users_hooks(aidex, home):
    theirs = {"matcher": "startup", "hooks": [{"type": "command", "command": "echo hi"}]}
    write(home, {".claude/settings.json": json.dumps({"hooks": {"SessionStart": [theirs]}}, indent=2)})
    before = snapshot(home)
    assert [aidex("setup", "--hook").record["state"] for _ in range(2)] == ["added", "unchanged"]
    first, ours = config(home / ".claude/settings.json")["hooks"]["SessionStart"]
    assert first == theirs
    assert ours["hooks"][0]["command"].endswith("session --hook")
    aidex("setup", "--remove", "--hook")
    assert snapshot(home) == before


def test_another_memory_folder_reaches_every_entry_and_removal_still_leaves_no_trace(aidex, home, tmp_path):
    crontab = tmp_path / "crontab"
    write(
        home,
        {".cursor/mcp.json": '{"mcpServers": {"aidex": {"command": "node"}}}', ".codex/config.toml": TOML},
    )
    (home / ".claude").mkdir()
    before = snapshot(home)
    first, second = ({"AIDEX_HOME": str(tmp_path / name)} for name in ("first", "second"))
    aidex("setup", "claude-code", "cursor", "codex", "--hook", "--crontab", crontab, env=first)
    files = [
        crontab,
        *(home / name for name in (".claude.json", ".claude/settings.json", ".codex/config.toml")),
    ]

    assert first["AIDEX_HOME"] in aidex("setup", env=second).warnings[0]
    for text in map(Path.read_text, files):
        assert second["AIDEX_HOME"] in text and first["AIDEX_HOME"] not in text
    aidex("setup")
    assert not any("AIDEX_HOME" in path.read_text() for path in files)
    aidex("setup", "--remove")
    assert snapshot(home) == before
    assert not crontab.exists()


def test_the_cron_line_runs_due_commands(aidex, home, project, tmp_path):
    elsewhere = {"AIDEX_HOME": str(tmp_path / "100% it's mine")}
    crontab, theirs = tmp_path / "crontab", "MAILTO=me\n0 3 * * * backup"
    crontab.write_text(theirs)
    aidex("task", "add", "Job", "--due", "0s", "--command", "touch ran", env=elsewhere)
    aidex("setup", "--cron", "--crontab", crontab, env=elsewhere)
    line = crontab.read_text().removeprefix(theirs + "\n* * * * * ")
    assert line.count("%") == line.count("\\%") == 1
    subprocess.run(line.replace("\\%", "%"), shell=True, cwd=home, env=BARE, check=True)
    assert (project / "ran").exists()

    installed = crontab.read_text()
    crontab.write_text(installed.replace("* * * * * ", "*/5 * * * * "))
    assert aidex("setup", "--crontab", crontab, env=elsewhere).record["state"] == "unchanged"
    aidex("setup", "--remove", env=elsewhere)
    assert crontab.read_text() == theirs


def test_the_crontab_program_is_used_and_its_failure_is_not_an_empty_table(aidex, home, tmp_path):
    program = """#!/bin/sh
[ -e "$HOME/denied" ] && { echo "not allowed" >&2; exit 1; }
case $1 in
-l) cat "$HOME/table" 2>/dev/null || { echo "no crontab for you" >&2; exit 1; } ;;
-r) rm "$HOME/table" ;;
-) cat > "$HOME/table" ;;
esac
"""
    write(tmp_path, {"bin/crontab": program})
    (tmp_path / "bin/crontab").chmod(0o755)
    env = {"PATH": f"{tmp_path}/bin:{os.defpath}"}
    aidex("setup", "--cron", env=env)
    assert "task run" in (home / "table").read_text()
    aidex("setup", "--remove", env=env)
    (home / "denied").touch()
    assert "not allowed" in aidex("setup", "--cron", env=env, status=2).error
    assert not (home / "table").exists()


def test_man_finds_the_installed_pages(aidex, home):
    write(home, {".local/share/man/man1/aidex-gone.1": ".TH AIDEX-GONE 1"})
    aidex("setup", "--man")
    page = subprocess.check_output(["man", "-M", home / ".local/share/man", "aidex-task"], text=True)
    assert "backlog" in page
    assert not (home / ".local/share/man/man1/aidex-gone.1").exists()


@pytest.mark.parametrize("again", [True, False])
def test_lines_that_the_user_wrote_inside_the_block_are_kept(aidex, home, again):
    write(home, {".claude/CLAUDE.md": "Mine\r\n"})
    path, end = home / ".claude/CLAUDE.md", b"<!-- aidex:end -->"
    aidex("setup")
    # An older version wrote other advice, which is not the user's.
    for file in (path, home / ".local/state/aidex-setup.json"):
        file.write_bytes(file.read_bytes().replace(b"Search before", b"Look before"))
    path.write_bytes(path.read_bytes().replace(end, b"- Tag every `aidex_task`.\r\n" + end))
    if again:
        aidex("setup")
        assert path.read_bytes().endswith(end + b"\r\n- Tag every `aidex_task`.\r\n")
    aidex("setup", "--remove")
    assert path.read_bytes() == b"Mine\r\n\r\n- Tag every `aidex_task`.\r\n"
