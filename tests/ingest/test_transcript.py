import os
import shutil
import subprocess
import tempfile

import pytest

from benchmarks.transcript_files import MARCH, WRITERS, Claude, CodeBuddy, Codex, Gemini, WorkBuddy
from tests.driver import eventually, repository, write

TOKEN = "gh" + "p_" + "Zq7Xw2Lp9Rt4Vb8Nc3Md6Kf1Hj5Gs0Ya2Ue7"


@pytest.fixture
def agents(tmp_path, monkeypatch):
    """Stand-ins for the agents, each of which writes where and how it was run."""
    folder, runs = tmp_path / "bin", tmp_path / "runs"
    for name in ("claude", "codex", "gemini", "codebuddy"):
        write(folder, {name: f'#!/bin/sh\nprintf "%s\\n" "{name}|$PWD|$#|$*" >> {runs}\nexit 7\n'})
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return lambda: runs.read_text().splitlines() if runs.exists() else []


def test_list_gives_every_agent_newest_first(aidex, home, project):
    logs = [
        writer(home, project, MARCH + 100 * at).say(f"Ask {at}", f"Reply {at}")
        for at, writer in enumerate(WRITERS)
    ]
    listed = aidex("transcript", "list")
    assert listed.column("id") == [log.source for log in logs[::-1]]
    assert listed.column("agent") == ["workbuddy", "codebuddy", "gemini", "codex", "claude"]
    assert listed.records[-1] | {"id": ""} == {
        "id": "",
        "agent": "claude",
        "model": "claude-sonnet-4-5",
        "title": "Ask 0",
        "folder": str(project),
        "branch": "main",
        "namespace": "shop",
        "started": listed.records[-1]["started"],
        "updated": listed.records[-1]["updated"],
        "messages": 2,
        "last_request": "Ask 0",
        "last_reply": "Reply 0",
    }
    assert all(each["updated"].startswith("2025-03-") for each in listed.records)
    assert aidex("transcript", "--format", "text").stdout.count("Ask ") == 5


def test_list_filters(aidex, home, project, tmp_path):
    here = Claude(home, project).say("Refund the 订单", "Done")
    other = Codex(home, repository(tmp_path / "blog")).say("Refund policy page")
    stray = Claude(home, home, MARCH + 86400 * 30).say("Poem")

    def ids(*words, **options):
        return set(aidex("transcript", "list", *words, **options).column("id"))

    assert ids() == ids("订单", "REFUND", "--all") == {here.source}
    assert ids("--namespace", "blog") == ids("--all", "--agent", "codex") == {other.source}
    assert ids("--unassigned") == ids("--all", "--since", "2025-04-01") == {stray.source}
    assert ids("--all") == ids(cwd=home) == {here.source, other.source, stray.source}
    assert "--all lists the 1 elsewhere" in aidex("transcript", "list", "poem", status=1).warnings[0]


def test_list_follows_the_files_and_survives_a_damaged_cache(aidex, home, project):
    log = Codex(home, project).say("one")
    assert aidex("transcript", "list").record["title"] == "one"
    log.say("two")
    names = f'{{"id":"{log.id}","thread_name":"Old"}}\n{{"id":"{log.id}","thread_name":"New"}}\n{{"id'
    write(home, {".codex/session_index.jsonl": names})
    (home / ".codex/archived_sessions").mkdir()
    moved = shutil.move(log.path, home / ".codex/archived_sessions")
    for _ in range(2):
        assert aidex("transcript", "list", "--fields", "title,messages").record == {
            "title": "New",
            "messages": 2,
        }
        write(home, {".aidex/transcripts.json": "{"})
    os.unlink(moved)
    aidex("transcript", "list", status=1)


@pytest.mark.parametrize(
    ("writer", "variable", "folder"),
    [
        (Claude, "CLAUDE_CONFIG_DIR", ".claude"),
        (Codex, "CODEX_HOME", ".codex"),
        (Gemini, "GEMINI_CLI_HOME", ""),
        (CodeBuddy, "CODEBUDDY_CONFIG_DIR", ".codebuddy"),
        (WorkBuddy, "WORKBUDDY_CONFIG_DIR", ".workbuddy"),
    ],
)
def test_home_folder_variables(aidex, home, project, tmp_path, writer, variable, folder):
    writer(home, project).say("default")
    writer(tmp_path / "else", project).say("moved")
    assert (
        aidex("transcript", "list", env={variable: str(tmp_path / "else" / folder)}).record["title"]
        == "moved"
    )


def test_an_unreadable_transcript_is_named_and_the_rest_listed(aidex, home, project):
    log = Claude(home, project).say("one")
    write(log.path.parent, {"binary.jsonl": b"\x00\x01\n\xff\n", "empty.jsonl": ""})
    os.mkfifo(log.path.parent / "pipe.jsonl")
    result = aidex("transcript", "list")
    assert result.record["id"] == log.id
    assert ["binary.jsonl" in warning for warning in result.warnings] == [True]


def test_show_redacts_pages_and_writes_nothing_of_the_agents(aidex, mcp, home, project):
    log = Claude(home, project).say(f"Use {TOKEN}", "word " * 4000, "Thanks", "Any time")
    before = {path: path.stat().st_mtime_ns for path in (home / ".claude").rglob("*")}
    summary, *messages = aidex("transcript", "show", log.id[:8]).records
    assert (summary["messages"], summary["last_reply"]) == (4, "Any time")
    assert summary["resume"] == f"cd {project} && claude --resume {log.id}"
    assert messages[0]["text"] == summary["title"] == "Use <redacted>"
    assert "".join(each["text"] for each in messages if each["number"] == 2) == ("word " * 4000).strip()
    assert aidex("transcript", "show", "-", "--last", "1", stdin=aidex("transcript").stdout).column(
        "number"
    ) == [None, 4]
    assert "more" in mcp("transcript", action="show", id=log.id)[-1]
    assert "resume" not in mcp.tools()["aidex_transcript"].input_schema["properties"]["action"]["enum"]
    assert TOKEN not in (home / ".aidex/transcripts.json").read_text()
    assert before == {path: path.stat().st_mtime_ns for path in (home / ".claude").rglob("*")}


def test_an_unknown_or_ambiguous_id(aidex, home, project):
    Claude(home, project, id="abcd-1").say("one")
    Codex(home, project, id="abcd-2").say("two")
    assert "2 transcripts" in aidex("transcript", "show", "abcd", status=2).error
    assert "no transcript" in aidex("transcript", "resume", "nope", status=2).error
    assert aidex("transcript", "show", "abcd-2").records[0]["id"] == "codex:abcd-2"


def test_subagents_belong_to_their_conversation(aidex, home, project):
    log = Claude(home, project).say("one")
    helper = Claude(home, project, id=log.id)
    helper.path = log.path.parent / log.id / "subagents/agent-a1.jsonl"
    helper.write(helper.turn("assistant", "found it", isSidechain=True))
    assert aidex("transcript", "list").record["id"] == log.id
    assert len(aidex("transcript", "list", "--subagents").records) == 2
    [name] = aidex("transcript", "show", log.id).records[0]["subagents"]
    assert aidex("transcript", "show", name).records[1]["text"] == "found it"


@pytest.mark.parametrize(
    ("writer", "words"),
    [
        (Claude, "claude|--resume"),
        (Codex, "codex|resume"),
        (Gemini, "gemini|--resume"),
        (CodeBuddy, "codebuddy|--resume"),
    ],
)
def test_resume_runs_the_agent_in_its_folder_whatever_they_are_called(
    aidex, home, tmp_path, agents, writer, words
):
    folder = tmp_path / "it's $(touch made) `x`; 订单"
    folder.mkdir()
    log = writer(home, folder, id="a b;$(touch made)").say("one")
    aidex("transcript", "resume", log.source, status=7)
    subprocess.run(
        aidex("transcript", "resume", log.source, "--print").record["command"], shell=True, cwd=tmp_path
    )
    name, option = words.split("|")
    assert agents() == [f"{name}|{folder}|2|{option} {log.id}"] * 2
    assert not list(tmp_path.rglob("made"))


def test_resume_says_what_is_missing(aidex, home, project, agents):
    def error(log, **options):
        return aidex("transcript", "resume", log.say("one").source, status=2, **options).error

    assert "/srv/gone" in error(Claude(home, "/srv/gone"))
    assert "safely" in error(Codex(home, project, id="--dangerously-skip"))
    assert "no command line" in error(WorkBuddy(home, project))
    assert "not on PATH" in error(Claude(home, project), env={"PATH": str(home)})
    assert agents() == []


def test_tmux_opens_a_window_for_each(aidex, home, tmp_path, agents, monkeypatch):
    folder = tmp_path / "#(touch made) x;"
    folder.mkdir()
    logs = [writer(home, folder).say("one") for writer in (Claude, Codex)]
    with tempfile.TemporaryDirectory() as sockets:
        monkeypatch.setenv("TMUX_TMPDIR", sockets)
        monkeypatch.delenv("TMUX", raising=False)
        write(home, {".tmux.conf": "set -g remain-on-exit on\n"})
        try:
            opened = aidex("transcript", "resume", *(log.source for log in logs), "--tmux")
            assert opened.column("window") == ["aidex:0", "aidex:1"]
            eventually(lambda: len(agents()) == 2)
        finally:
            subprocess.run(["tmux", "kill-session", "-t", "=aidex"])
    assert sorted(agents()) == [
        f"claude|{folder}|2|--resume {logs[0].id}",
        f"codex|{folder}|2|resume {logs[1].id}",
    ]
    assert not list(tmp_path.rglob("made"))
