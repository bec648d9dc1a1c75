import shutil

import pytest

from aidex_cli.code.filetypes import file_type
from tests.driver import commit, git, write


@pytest.fixture
def shop(project):
    commit(
        project,
        {
            "main.py": "from shop.pay import Card\ndef main(): Card()\n",
            "shop/pay.py": "class Card:\n    def swipe(self): pass\nclass Rare: pass\n",
            "shop/web/cart.ts": "export class Cart {}\n",
            "tests/test_pay.py": "class Fake(Card): pass\n",
            "README.md": "Shop\n",
            "docs/logo.png": b"\x89PNG",
        },
    )
    return project


@pytest.mark.parametrize(
    ("type", "paths"),
    {
        "test": "tests/a.py a/test/b a.test.ts a_test.go a_spec.rb test_a.py A.Tests/B.cs src/PayTest.java",
        "code": "latest/a.py contest.py attest.rs Manifest.java",
        "config": "a.json .env .editorconfig Makefile",
        "doc": "README docs/a.RST",
        "asset": "a.png",
        "other": "a.bin run",
    }.items(),
)
def test_file_types(type, paths):
    assert {path: file_type(path) for path in paths.split()} == dict.fromkeys(paths.split(), type)


def test_files(aidex, shop):
    counts = {each["type"]: each["files"] for each in aidex("files", "--count").records}
    assert counts == {"code": 3, "test": 1, "doc": 1, "asset": 1, "dir": 4}
    assert aidex("files", "*.py", "!tests").column("path") == ["main.py", "shop/pay.py"]
    assert aidex("files", "--type", "doc").record == {
        "path": "README.md",
        "type": "doc",
        "lines": 1,
        "indexed": True,
    }
    assert aidex("files", "shop", "--type", "dir").column("files") == [2, 1]


def test_tree(aidex, shop, mcp):
    paths = ["shop", "shop/web", "shop/web/cart.ts", "shop/pay.py", "tests", "tests/test_pay.py", "main.py"]
    assert aidex("tree").column("path") == [*paths, "README.md"]
    assert aidex("tree", "README.md").record == {"path": "README.md", "type": "doc", "depth": 1, "lines": 1}
    top = aidex("tree", "--depth", "1").records
    assert top[0] == {"path": "shop", "type": "dir", "depth": 1, "files": 2, "symbols": 4, "lines": 4}
    assert aidex("tree", "shop", "--depth", "1").column("path") == ["shop/web", "shop/pay.py"]
    assert "docs/logo.png" in aidex("tree", "--all").column("path")
    assert "does not exist" in aidex("tree", "none", status=2).error
    assert max(each["depth"] for each in mcp("tree")) == 2


def test_tree_with_git_states_and_changes(aidex, shop, tmp_path):
    assert not any("git" in each for each in aidex("tree", "--git").records)
    git(tmp_path, "init", "--quiet", "--bare", "origin")
    git(shop, "remote", "add", "origin", tmp_path / "origin")
    git(shop, "push", "--quiet", "origin", "main")
    commit(shop, {"main.py": "x = 1\n"})
    write(shop, {"shop/pay.py": "y = 1\n", "new.py": ""})
    found = aidex("tree", "--depth", "1", "--git", "--since", "1d").records
    states = {"shop": "modified", "tests": "pushed", "main.py": "committed", "new.py": "untracked"}
    assert {each["path"]: each["git"] for each in found} == {**states, "README.md": "pushed"}
    assert (found[0]["change"], found[-2]["change"]) == ("changed", "added")


def test_summary(aidex, shop):
    aidex("summary", "describe", "purpose", "Takes orders.")
    aidex("summary", "describe", "purpose", "Charges cards.")
    aidex("index")
    shutil.rmtree(shop / ".aidex")
    found = {}
    for record in aidex("summary").records:
        found.setdefault(record["type"], []).append(record)
    assert found["project"][0]["files"] == 4
    assert found["section"][0]["text"] == "Takes orders.\nCharges cards."
    assert [each["name"] for each in found["language"]] == ["python", "typescript"]
    assert [(each["path"], each["line"]) for each in found["entry_point"]] == [("main.py", 2)]
    assert [(each["symbol"], each["files"]) for each in found["type"]] == [
        ("Card", 3),
        ("Cart", 1),
        ("Rare", 1),
    ]
    aidex("summary", "describe", "purpose", "Sells.", "--replace")
    assert "purpose: Sells.\n" in aidex("summary", "--format", "text").stdout
    assert "Takes orders." in aidex("note", "history").stdout


def test_a_go_file_is_no_entry_point_by_its_name(aidex, project):
    write(
        project,
        {"cmd/run.go": "package main\nfunc main() {}\n", "server.go": "package shop\n", "app.py": "x = 1\n"},
    )
    assert [each["path"] for each in aidex("summary").records if each["type"] == "entry_point"] == [
        "app.py",
        "cmd/run.go",
    ]


def test_a_type_is_counted_only_in_its_own_language(aidex, project):
    write(
        project, {"a.sql": "CREATE TABLE files (id INT);\n", "a.py": "files = 1\n", "b.py": "print(files)\n"}
    )
    assert [each["files"] for each in aidex("summary").records if each["type"] == "type"] == [1]


def test_a_specification_is_no_test():
    paths = ("api/openapi-spec.yaml", "src/PodSpec.ts", "src/cart.spec.ts", "src/CartSpec.scala")
    assert list(map(file_type, paths)) == ["config", "code", "test", "test"]
