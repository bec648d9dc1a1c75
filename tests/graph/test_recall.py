import os

import pytest

from aidex_cli.core.memory import memory
from aidex_cli.core.project import Project
from aidex_cli.graph import store
from aidex_cli.graph.model import Entity, Relation
from aidex_cli.search import embeddings
from tests.driver import Aidex, git, repository, write
from tests.graph.knowledge import edge, of_type, recall, recalled, remember, tell


def paths(aidex, query):
    return of_type(recall(aidex, query), "relation", "via")


def test_an_empty_graph_finds_nothing_and_stores_nothing(aidex):
    for words in (("graph", "recall", "x"), ("graph", "overview"), ("curate", "conflicts")):
        assert aidex(*words, status=1).stdout == ""
    assert aidex("curate", "health").record["score"] == 0
    assert not os.path.exists(os.environ["AIDEX_HOME"])


def test_the_best_fact_comes_first_whenever_it_was_stored(aidex):
    tell(aidex, {"name": "cache", "facts": [f"Holds the {word} table" for word in "abcdefghijklmnopqrst"]})
    remember(aidex, "Staging", "The cache is wiped every Sunday")
    assert recalled(aidex, "when is the cache wiped on staging")[0] == "The cache is wiped every Sunday"


def test_a_name_does_not_recall_every_entity_with_the_same_ending(aidex):
    tell(aidex, *({"name": f"{name}Service", "facts": [f"Is {name}"]} for name in ("Order", "Pay", "Mail")))
    assert recalled(aidex, "order service") == ["Is Order"]
    assert len(recalled(aidex, "service")) == 3


@pytest.mark.parametrize("query", ["订单", "订单怎么扣款", "重复扣款"])
def test_chinese_is_found_by_short_names_and_by_parts(aidex, query):
    remember(aidex, "订单", "不能重复扣款")
    assert recalled(aidex, query) == ["不能重复扣款"]


@pytest.mark.parametrize("query", ['"', "a/b NOT c*", "%", "c++ (x)", "' OR 1"])
def test_a_query_is_only_text(aidex, query):
    remember(aidex, "Cart", "Holds items")
    assert recalled(aidex, query) == []


def test_only_what_is_trusted_is_recalled(aidex):
    facts = [
        "Plain",
        {"text": "Candidate", "state": "candidate"},
        {"text": "Doubtful", "confidence": 0.5},
        {"text": "Expired", "expires": "2020-01-01"},
        {"text": "Lasting", "expires": "2w"},
        {"text": "Aged", "observed": "91d"},
    ]
    tell(aidex, {"name": "Cart", "facts": facts})
    found = {fact["text"]: fact for fact in of_type(recall(aidex, "Cart"), "fact")}
    assert found.keys() == {"Plain", "Lasting", "Aged"}
    assert (found["Aged"]["old"], found["Aged"]["age_days"], found["Plain"].get("old")) == (True, 91, None)
    text = aidex("graph", "get", "Cart", "--format", "text").stdout
    assert text.count("fact:") == 6
    assert all(part in text for part in ("Plain  [asserted]", "[candidate]", "91 days old]", "expires 2020"))


def test_contradicting_facts_come_as_a_conflict_until_one_is_rejected(aidex):
    wrong = remember(aidex, "Gateway", "The timeout is 30 s")
    assert of_type(aidex("graph", "remember", "Gateway", "The timeout is 60 s"), "conflict")
    [conflict] = recall(aidex, "timeout 30").records
    assert (conflict["type"], conflict["reason"]) == ("conflict", "value")
    assert conflict["texts"] == ["The timeout is 30 s", "The timeout is 60 s"]
    assert aidex("curate", "conflicts").record["ids"] == conflict["ids"]
    aidex("curate", "review", "reject", wrong["id"])
    assert recalled(aidex, "timeout") == ["The timeout is 60 s"]
    aidex("curate", "conflicts", status=1)


def test_two_values_stand_once_both_are_verified(aidex):
    ids = [remember(aidex, "Proxy", f"Listens on port {port}")["id"] for port in (80, 443)]
    aidex("curate", "review", "verify", *ids)
    assert len(recalled(aidex, "port")) == 2


def test_relations_are_followed_by_the_vocabulary(aidex):
    tell(
        aidex,
        {"name": "Orders", "facts": ["Owns checkout"]},
        *(edge("Orders", "calls", "Pay"), edge("Pay", "calls", "Bank"), edge("Bank", "calls", "TooFar")),
        *(edge("Orders", "uses", "Redis"), edge("Redis", "uses", "NotTransitive")),
        *(edge("网关", "调用", "Orders"), edge("网关", "调用", "Sibling"), edge("App", "调用", "网关")),
        *(edge("Orders", "follows", "Outbox"), edge("NoInverse", "admires", "Orders")),
        edge("Orders", "calls", "Guess", inferred=True),
        edge("Orders", "calls", "Former", expires="2020-01-01"),
    )
    assert set(paths(aidex, "checkout")) == {
        "Orders -calls-> Pay",
        "Orders -calls-> Pay -calls-> Bank",
        "Orders -uses-> Redis",
        "Orders -follows-> Outbox",
        "Orders -被调用-> 网关",
        "Orders -被调用-> 网关 -被调用-> App",
    }
    scores = of_type(recall(aidex, "checkout"), "relation", "score")
    assert scores == sorted(scores, reverse=True)
    assert "Bank -called by-> Pay" in paths(aidex, "who needs the bank?")


def test_ingested_code_does_not_crowd_out_decisions(aidex):
    code = [Entity(f"m{n}.py::retry", "function", ["retry"], exact=True) for n in range(100)]
    code.append(Entity("pay.py::charge_card", "function", ["charge_card"], exact=True))
    remember(aidex, "Backoff", "We retry with jitter")
    calls = [Relation(each.name, "calls", "pay.py::charge_card") for each in code]
    store.write(memory(), "shop", "code", code, relations=calls)
    assert recall(aidex, "how do we retry").column("text") == ["We retry with jitter"]
    assert len(paths(aidex, "who calls charge_card")) == 10


def test_a_default_answer_fits_one_page_and_a_limit_gives_more(aidex, mcp):
    facts = [f"Rule {word} says " + "a lot " * 100 for word in "abcdefghijklmnopqrstuvwxyz"]
    tell(aidex, {"name": "Cart", "facts": facts}, *(edge("Cart", "uses", f"Part {n}") for n in range(30)))
    page = mcp("graph", action="recall", query="Cart")
    assert {record.get("type") for record in page} == {"fact", "relation"}
    assert len(recalled(aidex, "Cart", "--limit", "26")) == 26
    assert len(recall(aidex, "Cart", "--only", "relation", "--limit", "30").records) == 30


def test_meaning_finds_what_words_miss(aidex, project):
    tell(
        aidex,
        {"name": "Billing", "facts": ["Customers are charged in whole cents"]},
        {"name": "Invoicing", "facts": ["Billing: customers are charged in whole cents"]},
        {"name": "Staging", "facts": ["The cluster is wiped on Sundays"]},
    )
    query = "how is money represented for payments"
    assert recalled(aidex, query) == []
    embeddings.turn_on(Project(str(project)))
    assert "whole cents" in recalled(aidex, query)[0]
    assert "Sundays" not in "".join(recalled(aidex, query, "--mode", "semantic"))
    suggestion = aidex("curate", "duplicates").record
    assert {suggestion["entity"], suggestion["into"]} == {"Billing", "Invoicing"}


def test_the_overview_ranks_by_degree_within_sections(aidex):
    tell(
        aidex,
        *({"name": f"Part {n}", "facts": ["Small"]} for n in range(15)),
        {"name": "Hub", "facts": ["Central", "Second"]},
        {"name": "Outbox", "type": "decision", "facts": ["No XA"]},
        *(edge("Hub", "uses", f"Part {n}") for n in range(3)),
    )
    counts, *listed = aidex("graph", "overview").records
    assert (counts["entities"], counts["facts"], counts["relations"]) == (17, 18, 3)
    assert [(each["name"], each["text"]) for each in listed[:2]] == [("Outbox", "No XA"), ("Hub", "Central")]
    assert len(listed) == 13
    near = aidex("graph", "map", "--around", "Part 0", "--depth", "2")
    assert set(of_type(near, "entity", "name")) == {"Hub", "Part 0", "Part 1", "Part 2"}
    top = aidex("graph", "map", "--nodes", "2")
    assert [record["type"] for record in top.records] == ["entity", "entity", "relation"]


def test_the_overview_counts_what_the_list_of_namespaces_does(aidex):
    tell(aidex, {"name": "A", "facts": ["Kept", "Wrong"]}, edge("A", "uses", "B"), edge("C", "uses", "A"))
    aidex("curate", "review", "reject", of_type(aidex("graph", "get", "A"), "fact", "id")[1])
    aidex("curate", "move", "C", "other")
    counted = ("entities", "facts", "relations", "sources")
    for listed, wanted in zip(
        aidex("graph", "namespaces").records, [(2, 1, 1, 1), (1, 0, 1, 0)], strict=True
    ):
        overview = aidex("graph", "overview", "--namespace", listed["namespace"]).records[0]
        assert tuple(map(overview.get, counted)) == tuple(map(listed.get, counted)) == wanted


class TestNamespaces:
    def test_unrelated_projects_of_one_name_stay_apart(self, aidex, tmp_path):
        twin = Aidex(repository(tmp_path / "elsewhere" / "shop"))
        assert remember(aidex, "Cart", "Mine")["namespace"] == "shop"
        assert remember(twin, "Cart", "Theirs")["namespace"] == "shop-2"
        assert recalled(aidex, "Cart") == ["Mine", "Theirs"]
        assert recalled(twin, "Cart") == ["Theirs", "Mine"]

    def test_a_worktree_and_a_moved_checkout_keep_the_namespace(self, aidex, project, tmp_path):
        git(project, "commit", "--allow-empty", "-m", "Start")
        remember(aidex, "Cart", "Mine")
        git(project, "worktree", "add", tmp_path / "branch")
        assert remember(aidex, "Cart", "Also", cwd=tmp_path / "branch")["namespace"] == "shop"
        moved = project.rename(tmp_path / "renamed")
        assert remember(aidex, "Cart", "Still", cwd=moved)["namespace"] == "shop"

    @pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
    def test_folders_share_a_namespace_through_the_nearest_marker(self, aidex, project, tmp_path, encoding):
        marker = "\r\n 商城 \r\nignored".encode(encoding)
        write(
            tmp_path,
            {".axon-project": "outer", "shop/api/.axon-project": marker, "web/.axon-project": marker},
        )
        assert remember(aidex, "A", "x", cwd=project / "api")["namespace"] == "商城"
        assert remember(aidex, "A", "y", cwd=tmp_path / "web")["namespace"] == "商城"
        assert remember(aidex, "A", "z")["namespace"] == "outer"

    def test_narrowing_keeps_global_and_nothing_else(self, aidex):
        for name in ("other", "_global_", "shop"):
            remember(aidex, "Cart", f"In {name}", "--namespace", name)
        assert recalled(aidex, "Cart") == ["In shop", "In _global_", "In other"]
        assert recalled(aidex, "Cart", "--namespace", "other") == ["In other", "In _global_"]
        scoped = {"env": {"AIDEX_GRAPH_SCOPE": "shop"}}
        assert recalled(aidex, "Cart", **scoped) == ["In shop", "In _global_"]
        assert of_type(aidex("graph", "get", "Cart", **scoped), "entity", "namespace") == ["shop", "_global_"]
        assert len(recalled(aidex, "Cart", "--namespace", "*", **scoped)) == 3
        assert "other" in aidex("graph", "recall", "Cart", "--namespace", "otehr", status=2).error
        listed = aidex("graph", "namespaces")
        assert (listed.column("namespace"), listed.column("current")[0]) == (
            ["shop", "_global_", "other"],
            True,
        )

    def test_other_namespaces_cannot_crowd_out_the_current_one(self, aidex):
        remember(aidex, "Mailer", "Sends the retry digest each morning to every operator")
        lines = [{"name": f"Retry {n}", "facts": ["retry digest"]} for n in range(60)]
        tell(aidex, *lines, env={"AIDEX_GRAPH_SCOPE": "other"})
        assert recalled(aidex, "retry digest")[0].startswith("Sends")

    def test_a_scope_holds_for_one_server_alone(self, aidex, mcp):
        for name in ("shop", "other"):
            remember(aidex, "Cart", f"In {name}", "--namespace", name)
        assert mcp("graph", action="scope", namespace="other") == [{"scope": ["other"]}]
        assert [each["text"] for each in mcp("graph", action="recall", query="Cart")] == ["In other"]
        assert len(recalled(aidex, "Cart")) == 2
        with aidex.mcp() as second:
            assert len(second("graph", action="recall", query="Cart")) == 2
        mcp("graph", action="scope")
        assert len(mcp("graph", action="recall", query="Cart")) == 2
        assert aidex("graph", "scope", "other").record["shell"] == "export AIDEX_GRAPH_SCOPE=other"
