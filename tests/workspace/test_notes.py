import shutil
import tracemalloc

import pytest

from aidex_cli.core.project import Project
from aidex_cli.workspace import descriptions, notes
from tests.driver import commit, git


def test_reading_nothing_finds_nothing_and_leaves_no_trace(aidex, home, project):
    for words in (["note"], ["note", "history"], ["task", "list"], ["task", "due"], ["guide", "list"]):
        assert aidex(*words, status=1).stdout == ""
    assert not (home / ".aidex").exists()
    assert not (project / ".git/aidex-project").exists()


def test_what_is_replaced_is_archived(aidex):
    aidex("note", "write", "Retries are half done")
    aidex("note", "append", "订单 needs a look, too")
    assert aidex("note").record["text"] == "Retries are half done\n订单 needs a look, too"
    aidex("note", "history", status=1)

    aidex("note", "write", "Ship it", "--summary", "Working on BACKOFF")
    assert aidex("note", "--format", "text").stdout == "Ship it\n"
    assert aidex("note", "clear").record["cleared"]
    aidex("note", status=1)

    newest, oldest = aidex("note", "history").records
    assert (newest["text"], oldest["summary"]) == ("Ship it", "Working on BACKOFF")
    for query in ("backoff", "RETRIES", "订单"):
        assert aidex("note", "history", query).column("id") == [oldest["id"]]
    aidex("note", "history", "%", status=1)


def test_history_holds_only_a_few_notes_at_a_time(aidex, project):
    here, size, count = Project(str(project)), 20_000, 300
    written = [notes.write(here, f"{n} " + "x" * size)["id"] for n in range(count)]
    tracemalloc.start()
    try:
        listed = [record["id"] for record in notes.history(here, "", full=False)]
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert listed == written[-2::-1]
    assert peak < size * count / 2


def test_history_previews_the_match_and_can_print_a_note_whole(aidex):
    text = "start " + "filler " * 200 + "needle at the end"
    aidex("note", "write", "-", stdin=text + "\n")
    aidex("note", "clear")
    preview = aidex("note", "history", "needle").record
    assert "needle" in preview["text"]
    assert len(preview["text"]) <= 200
    assert aidex("note", "read", preview["id"]).record["text"] == text
    assert aidex("note", "history", "--full").record["text"] == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_piped_note_reads_the_same_however_it_was_saved(aidex, encoding):
    aidex("note", "write", "-", stdin="café\r\n订单\r\n".encode(encoding))
    assert aidex("note").record["text"] == "café\n订单"


def test_bad_notes_change_nothing(aidex):
    aidex("note", "write", "keep me")
    assert "empty" in aidex("note", "write", "  ", status=2).error
    assert "100,000" in aidex("note", "write", "-", stdin="x" * 100_001, status=2).error
    assert "100,000" in aidex("note", "append", "-", stdin="x" * 99_999, status=2).error
    assert "no note 99" in aidex("note", "read", 99, status=2).error
    assert aidex("note").record["text"] == "keep me"
    aidex("note", "history", status=1)


def test_each_worktree_has_its_own_note_and_a_removed_one_leaves_it_in_the_history(aidex, project, tmp_path):
    commit(project)
    other = tmp_path / "other"
    git(project, "worktree", "add", other)
    aidex("note", "write", "main work")
    aidex("note", "write", "side work", cwd=other)
    assert aidex("note").record["text"] == "main work"
    assert aidex("note", "--all").column("checkout") == [None, str(other)]
    shutil.rmtree(other)
    assert aidex("note", "history").record["text"] == "side work"


def test_a_description_is_shared_and_is_not_the_note(aidex, project, tmp_path):
    commit(project)
    git(project, "worktree", "add", tmp_path / "other")
    here, there = Project(str(project)), Project(str(tmp_path / "other"))
    descriptions.describe(here, "purpose", "Sells tea")
    descriptions.describe(there, "purpose", "and cups")
    assert descriptions.sections(here) == {"purpose": "Sells tea\nand cups"}
    aidex("note", "--all", status=1)
    descriptions.describe(there, "purpose", "Sells coffee", replace=True)
    assert descriptions.sections(here) == {"purpose": "Sells coffee"}
    assert aidex("note", "history").record["text"] == "Sells tea\nand cups"


def test_notes_over_mcp(mcp):
    assert mcp("note") == []
    mcp("note", action="write", text="-")
    mcp("note", action="append", text="a, b")
    assert mcp("note")[0]["text"] == "-\na, b"


def test_long_texts_are_paged_over_mcp_and_whole_in_the_shell(aidex, mcp):
    text = "".join(f"line {number} 订单\n" for number in range(1500)) + "x" * 9000
    mcp("note", action="write", text=text)
    mcp("task", action="add", title="Long", description=text)
    mcp("guide", action="set", key="long", value=text)
    assert aidex("note").record["text"] == text
    for command, field, arguments in (
        ("note", "text", {}),
        ("task", "description", {"action": "get", "id": [1]}),
        ("guide", "value", {"action": "get", "key": "long"}),
    ):
        records = [{"more": 1}]
        while "more" in records[-1]:
            records.pop()
            page = mcp(command, offset=len(records), **arguments)
            assert len(str(page)) < 8200
            records += page
        assert "".join(record.get(field, "") for record in records) == text


def test_a_note_may_start_with_a_bullet(aidex):
    aidex("note", "write", "- one\n- two")
    assert aidex("note").record["text"] == "- one\n- two"
