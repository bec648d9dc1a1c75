"""`aidex search` with no model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aidex_cli.answers.searching import Search
from aidex_cli.code.extract.prose import sections
from aidex_cli.core.project import Project
from aidex_cli.search.span_store import purpose
from tests.driver import repository, write
from tests.search.shop import FILES


@pytest.fixture(autouse=True)
def shop(project):
    write(project, FILES)
    return Project(str(project))


def found(shop, query, **options):
    return [hit.record() for hit in Search(shop, shop.root, **options).hits(query, 10)]


def test_a_question_finds_its_function_before_its_test(aidex):
    result = aidex("search", "how are retries backed off")
    best = result.records[0]
    assert 0 < best.pop("score") <= 1
    assert best == {
        "source": "code",
        "path": "shop/net/retry.py",
        "line": 6,
        "end_line": 8,
        "symbol": "sleep_with_backoff",
        "kind": "function",
        "text": "def sleep_with_backoff(attempt) … Wait longer after each failed retry.",
    }
    assert "tests/test_retry.py" in result.column("path")
    assert result.column("score") == sorted(result.column("score"), reverse=True)


@pytest.mark.parametrize(
    ("query", "symbol"),
    [
        ("CardProcessor", "CardProcessor"),
        ("CardProcessors", "CardProcessors"),
        ("cardprocessor charge", "CardProcessor.charge"),
        ("CardProcessor::refund", "CardProcessor.refund"),
        ("fee_rate", "CardProcessor.fee_rate"),
        ("maximum attempts", "MAX_ATTEMPTS"),
        ("parsing headers", "parse_header"),
        ("thumb", "make_thumbnail"),
        ("thumb nail", "make_thumbnail"),
        ("pictures", "make_thumbnail"),
        ("the plastic has lapsed", "CardProcessor.charge"),
        ("tests of retries", "test_retries_back_off"),
        ("when do we deploy", "Deploying"),
    ],
)
def test_the_best_hit(shop, query, symbol):
    assert found(shop, query)[0]["symbol"] == symbol


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_are_read_however_they_were_saved(shop, encoding, newline):
    said = "订单服务不能重复扣款，否则客户会投诉我们的支付系统。"
    texts = {
        "a.py": f"import os\n\ndef once():\n    # {said}\n    pass\n",
        "b.md": f"# 说明\n\n## 支付\n{said}\n",
    }
    write(shop.root, {name: text.replace("\n", newline).encode(encoding) for name, text in texts.items()})
    hits = found(shop, "重复扣款")
    assert {(hit["symbol"], hit["line"]) for hit in hits} == {("once", 3), ("支付", 3)}
    assert all(said in hit["text"] for hit in hits)


def test_accents_do_not_matter(shop):
    write(shop.root, {"menu.py": "def caféFermé():\n    pass\n"})
    assert found(shop, "FERME cafe")[0]["symbol"] == "caféFermé"


def test_code_outside_definitions_is_found_at_its_line(shop):
    write(
        shop.root,
        {"short.py": "import os\n\nprint('walrus')\n", "long.py": "f()\n" * 100 + "print('narwhal')\n"},
    )
    [short], [long] = found(shop, "walrus"), found(shop, "narwhal")
    assert (short["line"], short["text"]) == (3, "print('walrus')")
    assert (long["line"], long["end_line"], long["text"]) == (81, 101, "print('narwhal')")


@pytest.mark.parametrize(
    ("form", "text", "expected"),
    [
        ("markdown", FILES["README.md"], [(1, 3, "Shop"), (5, 12, "Deploying")]),
        (
            "markdown",
            "---\ntitle: x\n---\nC#\n===\ntext\n\n---\n## Two ##",
            [(1, 3, ""), (4, 8, "C#"), (9, 9, "Two")],
        ),
        ("markdown", "````\n```\n# no\n````\n# Yes", [(1, 4, ""), (5, 5, "Yes")]),
        (
            "rst",
            "=====\nTitle\n=====\n\nPart\n----\ntext\n\n----\n\nmore",
            [(1, 3, "Title"), (5, 11, "Part")],
        ),
        ("markdown", "# Long\n\n" + "line\n\n" * 40, [(1, 39, "Long"), (41, 81, "Long")]),
        ("rst", "", []),
    ],
)
def test_prose_is_cut_at_its_headings(form, text, expected):
    assert [span.section for span in sections(text, form)] == expected


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("src/contest/latest.py", "main"),
        ("src/testing.py", "main"),
        ("src/test/java/A.java", "test"),
        ("pkg/a_test.go", "test"),
        ("a.spec.ts", "test"),
        ("App.Tests/A.cs", "test"),
        ("examples/a.py", "side"),
        ("api.pb.go", "side"),
        ("CHANGELOG.md", "side"),
        ("docs/a.md", "doc"),
    ],
)
def test_what_a_file_is_for(path, expected):
    assert purpose(path, path.endswith(".md")) == expected


def test_edits_are_followed(aidex, project):
    aidex("search", "walrus", status=1)
    write(project, {"shop/pictures.py": "def walrus(): pass", "docs/new.txt": "Seals\n=====\nA walrus.\n"})
    assert set(aidex("search", "walrus").column("symbol")) == {"walrus", "Seals"}
    aidex("search", "thumbnail", status=1)
    write(project, {"docs/new.txt": "Nothing.\n"})
    (project / "shop/pictures.py").unlink()
    aidex("search", "walrus", status=1)


def test_a_filter_comes_before_the_ranking(aidex, project):
    write(project, {f"many/card{n}.py": "def card(): 'card'" for n in range(60)})
    write(project, {"docs/pay.md": "# Paying\nWe take any card, and " + "much else " * 50})
    assert aidex("search", "card", "--source", "doc").column("path") == ["docs/pay.md"]
    assert aidex("search", "card", "--kind", "section").column("path") == ["docs/pay.md"]
    assert set(aidex("search", "card", "--kind", "method").column("kind")) == {"method"}
    assert set(aidex("search", "card", "--file", "!many", "--source", "code").column("path")) == {
        "shop/billing/cards.py"
    }
    assert len(aidex("search", "card").records) == 10
    assert len(aidex("search", "card", "--limit", "55").records) == 55


def test_memory_is_in_the_same_ranking(aidex):
    task = aidex("task", "add", "Speed up checkout").record["id"]
    aidex("task", "log", task, "The backoff is too slow")
    aidex("task", "log", task, "Tried a shorter backoff")
    aidex("note", "write", "Backoff needs jitter")
    aidex("note", "write", "Something else")
    aidex("graph", "remember", "Gateway", "Its backoff is capped at one minute")
    hits = aidex("search", "backoff").records
    assert hits[0]["symbol"] == "sleep_with_backoff"
    memory = {hit["source"]: hit for hit in hits if "path" not in hit}
    assert [hit["source"] for hit in hits].count("task") == 1
    assert (memory["task"]["id"], memory["task"]["title"]) == (task, "Speed up checkout")
    assert (memory["note"]["text"], "archived" in memory["note"]) == ("Backoff needs jitter", True)
    assert memory["fact"]["entity"] == "Gateway"
    assert aidex("search", "backoff", "--source", "note,fact").column("source") in (
        ["note", "fact"],
        ["fact", "note"],
    )
    assert f"task {task}: Speed up checkout: " in aidex("search", "backoff", "--format", "text").stdout
    aidex("task", "delete", task)
    aidex("search", "backoff", "--source", "task", status=1)


def test_scope_reaches_other_projects_and_their_memory(aidex, tmp_path):
    linked, other = (
        repository(tmp_path / name, {"a.py": "def walrus(): pass"}) for name in ("linked", "other")
    )
    for root in (linked, other):
        aidex("index", cwd=root)
        aidex("task", "add", "Feed the walrus", cwd=root)
        aidex("graph", "remember", "Walrus", f"The walrus lives in {root.name}", cwd=root)
    aidex("project", "link", linked)
    aidex("search", "walrus", status=1)
    near = aidex("search", "walrus", "--scope", "linked").records
    assert sorted(hit["source"] for hit in near) == ["code", "fact", "task"]
    assert {hit["project"] for hit in near if hit["source"] != "fact"} == {str(linked)}
    assert len(aidex("search", "walrus", "--scope", "all").records) == 6


def test_a_task_with_only_tags_is_shown_by_its_title(aidex):
    aidex("task", "add", "Pool panic", "--tags", "bug")
    assert aidex("search", "pool panic").record["text"] == "Pool panic"


def test_meaning_is_offered_once_and_a_semantic_search_names_the_fix(aidex):
    [offer] = aidex("search", "card").warnings
    assert "aidex index --embed" in offer
    assert aidex("search", "card").warnings == []
    assert "aidex index --embed" in aidex("search", "card", "--mode", "semantic", status=2).error


def test_code_is_searched_when_memory_is_damaged(aidex, home):
    aidex("task", "add", "card")
    (home / ".aidex/memory.db").write_text("damaged" * 1000)
    result = aidex("search", "thumbnail")
    assert result.record["symbol"] == "make_thumbnail"
    assert any("Memory was not searched" in warning for warning in result.warnings)


def test_any_query_is_plain_text(shop, aidex):
    search = Search(shop, shop.root)

    @given(
        st.text(st.characters())
        | st.lists(st.sampled_from([*"\"*^:(){}+-,.$ \0%_'", "NOT", "card"])).map("".join)
    )
    def check(query):
        if query.strip():
            assert all(0 <= hit.record()["score"] <= 1 for hit in search.hits(query, 3))

    check()
    assert "empty" in aidex("search", " ", status=2).error
    assert (
        aidex("search", "-", stdin="thumbnail " + "x y " * 500_000).records[0]["symbol"] == "make_thumbnail"
    )


def test_mcp_gives_the_same_hits(aidex, mcp):
    assert mcp("search", query="charge a card") == aidex("search", "charge a card").records
    assert mcp("search", query="walrus") == []


def test_a_kind_keeps_fields_and_what_only_its_path_names(shop, project):
    write(project, {"tuning.go": "package a\ntype Options struct {\n WriteBufferSize int\n Level int\n}\n"})
    write(project, {"histogram.py": "def add(value): ..."})
    assert [hit["symbol"] for hit in found(shop, "buffer sizes", kinds=["field"])] == [
        "Options.WriteBufferSize"
    ]
    assert [hit["symbol"] for hit in found(shop, "histograms", kinds=["function"])] == ["add"]


def test_pages_neither_repeat_nor_skip_a_hit(shop, project):
    for file in range(4):
        bodies = (f"def step{at}():\n" + "    juggle()\n" * (1 + (at * 7 + file) % 9) for at in range(30))
        write(project, {f"circus/{'juggle' * (file == 0)}act{file}.py": "".join(bodies)})
    search = Search(shop, shop.root, mode="exact")
    shown = [hit.key for offset in range(0, 50, 10) for hit in search.pages("juggle", offset, 10)[offset:]]
    assert shown == [hit.key for hit in search.pages("juggle", 40, 10)]
    assert len(set(shown)) == 50
