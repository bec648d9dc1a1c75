import shutil

import pytest

from tests.driver import commit, git, repository, write


def library(folder, name="helper"):
    return repository(folder, {"lib.py": f"def {name}():\n    return shared()\n"})


@pytest.fixture
def shop(aidex, project):
    commit(project, {"app.py": "shared()\n"})
    aidex("index")
    return project


def places(result):
    return [(record.get("project", "").rpartition("/")[2], record["path"]) for record in result.records]


def test_scan_finds_projects_by_their_markers(aidex, tmp_path):
    code = tmp_path / "code"
    write(
        code,
        {
            "web/package.json": "{}",
            "web/a.py": "x = 1\n",
            "web/node_modules/dep/package.json": "{}",
            "native/CMakeLists.txt": "",
            "native/sub/CMakeLists.txt": "",
            "group/net/App.csproj": "",
            ".hidden/go.mod": "",
            "old/go.mod": "",
            "notes/readme.md": "",
        },
    )
    found = aidex("project", "scan", code, "--exclude", "old")
    assert found.column("name") == ["net", "native", "web"]
    assert set(found.column("state")) == {"unindexed"}
    assert aidex("project", "scan", code, "--depth", "1", "--exclude", code / "web").column("name") == [
        "native",
        "old",
    ]
    assert not (code / "web/.aidex").exists()
    aidex("project", "list", status=1)


def test_scan_indexes_the_small_and_lists_the_large(aidex, tmp_path):
    library(tmp_path / "code/small")
    repository(tmp_path / "code/big", {f"m{n}.py": "" for n in range(501)})
    found = aidex("project", "scan", tmp_path / "code", "--index", "--tag", "Work")
    assert [(each["name"], each["state"], each["files"]) for each in found.records] == [
        ("big", "large", 501),
        ("small", "indexed", 1),
    ]
    listed = aidex("project", "list", "--tag", "work").record
    assert (listed["name"], listed["tags"], listed["symbols"]) == ("small", ["work"], 1)


def test_list_sorts_and_tags_come_and_go(aidex, tmp_path):
    aidex("project", "add", repository(tmp_path / "b", {"1.py": "", "2.py": ""}), "--tag", "x,y")
    aidex("project", "add", library(tmp_path / "a"), library(tmp_path / "c"))
    assert aidex("project", "list").column("name") == ["a", "b", "c"]
    assert aidex("project", "list", "--sort", "size").column("name")[0] == "b"
    assert aidex("project", "list", "--sort", "recent").column("name") == ["c", "a", "b"]
    assert aidex("project", "add", tmp_path / "b", "--tag", "!x").record["tags"] == ["y"]


def test_scope_all_puts_every_definition_first(aidex, shop, tmp_path):
    aidex("project", "add", library(tmp_path / "a"), "--tag", "work")
    aidex("project", "add", library(tmp_path / "z", "shared"))
    found = aidex("query", "shared", "--scope", "all")
    assert places(found) == [("z", "lib.py"), ("", "app.py"), ("a", "lib.py"), ("z", "lib.py")]
    assert found.records[0]["project"] == str(tmp_path / "z")
    shown = aidex("show", "-", stdin=found.stdout.split("\n")[0]).record
    assert (shown["project"], shown["symbol"]) == (str(tmp_path / "z"), "shared")
    assert places(aidex("query", "shared", "--tag", "work")) == [("a", "lib.py")]
    assert places(aidex("query", "shared", "--projects", "s*,a")) == [("", "app.py"), ("a", "lib.py")]
    assert "No project fits" in aidex("query", "shared", "--tag", "none", status=2).error
    write(tmp_path / "a", {"new.py": "def shared(): pass\n"})
    assert places(aidex("query", "shared", "--scope", "all"))[0] == ("a", "new.py")


def test_scope_all_works_from_outside_any_project(aidex, shop, home, tmp_path):
    (tmp_path / "downloads").mkdir()
    for folder in (home, tmp_path / "downloads"):
        assert places(aidex("query", "shared", "--scope", "all", cwd=folder)) == [("shop", "app.py")]
    assert not (tmp_path / "downloads/.aidex").exists()


def test_links(aidex, shop, tmp_path):
    aidex("project", "add", library(tmp_path / "other"))
    assert aidex("project", "link", library(tmp_path / "billing"), "--name", "pay").record["files"] == 1
    assert places(aidex("sig", "--scope", "linked", "--name", "help")) == [("billing", "lib.py")]
    assert len(aidex("sig", "lib.py", "--scope", "all").records) == 2
    assert aidex("project", "links").record["name"] == "pay"
    assert "itself" in aidex("project", "link", ".", status=2).error
    assert "not a folder" in aidex("project", "link", "../nowhere", status=2).error
    aidex("project", "unlink", "pay")
    aidex("sig", "--scope", "linked", status=1)
    assert "No linked project" in aidex("project", "unlink", "pay", status=2).error


def test_nested_projects_and_worktrees_give_each_hit_once(aidex, shop, tmp_path):
    aidex("project", "add", library(shop / "inner"))
    git(shop, "worktree", "add", "--quiet", shop / ".claude/worktrees/x")
    aidex("index", cwd=shop / ".claude/worktrees/x")
    assert places(aidex("query", "shared", "--scope", "all")) == [("", "app.py"), ("", "inner/lib.py")]
    elsewhere = aidex("query", "shared", "--scope", "all", cwd=repository(tmp_path / "empty"))
    assert places(elsewhere) == [("inner", "lib.py"), ("shop", "app.py")]


def test_vanished_and_damaged_projects_are_named(aidex, shop, tmp_path):
    aidex("project", "add", *(library(tmp_path / name) for name in ("gone", "damaged", "stuck")))
    shutil.rmtree(tmp_path / "gone")
    (tmp_path / "damaged/.aidex/code.db").write_bytes(b"nonsense" * 999)
    shutil.rmtree(tmp_path / "stuck/.aidex")
    (tmp_path / "stuck/.aidex").write_text("a file in the way")
    found = aidex("query", "shared", "--scope", "all")
    assert places(found) == [("", "app.py"), ("damaged", "lib.py")]
    assert all(any(name in warning for warning in found.warnings) for name in ("gone", "damaged", "stuck"))
    states = {each["name"]: each["state"] for each in aidex("project", "refresh").records}
    assert states == {"damaged": "indexed", "gone": "forgotten", "shop": "indexed", "stuck": "failed"}


def test_a_moved_project_is_listed_once(aidex, shop, tmp_path):
    shop.rename(tmp_path / "moved")
    aidex("index", cwd=tmp_path / "moved")
    assert aidex("project", "list", cwd=tmp_path).column("root") == [str(tmp_path / "moved")]


def test_projects_over_mcp(shop, mcp, tmp_path):
    library(tmp_path / "billing")
    mcp("project", action="link", target=str(tmp_path / "billing"))
    assert mcp("query", term="helper", scope="linked")[0]["project"] == str(tmp_path / "billing")
    assert [each["name"] for each in mcp("project")] == ["billing", "shop"]


def test_forgetting_deletes_no_memory(aidex, shop):
    aidex("note", "write", "Half done")
    aidex("task", "add", "Ship it")
    assert aidex("project", "forget", "shop").record["state"] == "forgotten"
    aidex("project", "list", status=1)
    assert aidex("note", "read").record["text"] == "Half done"
    assert aidex("task", "list").column("title") == ["Ship it"]
    aidex("index")
    assert aidex("project", "list").column("name") == ["shop"]


def test_a_new_clone_adopts_earlier_memory(aidex, shop, tmp_path):
    aidex("note", "write", "Half done")
    aidex("task", "add", "Earlier")
    aidex("graph", "remember", "Payments", "Cards are charged exactly once")
    aidex("project", "add", "--tag", "work")
    assert "No other project" in aidex("project", "adopt", status=2).error
    git(tmp_path, "clone", "--quiet", shop, "again")
    shutil.rmtree(shop)
    aidex.cwd = tmp_path / "again"
    aidex("task", "add", "Later")
    assert aidex("project", "adopt").record["name"] == "shop"
    assert aidex("note", "read").record["text"] == "Half done"
    assert sorted(aidex("task", "list").column("title")) == ["Earlier", "Later"]
    assert "exactly once" in aidex("graph", "get", "Payments").stdout
    assert aidex("project", "list", "--tag", "work").column("name") == ["again"]
