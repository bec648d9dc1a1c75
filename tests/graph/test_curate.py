from pathlib import Path

import pytest

from aidex_cli.core.memory import home, memory
from aidex_cli.graph import store
from aidex_cli.graph.model import Entity, Fact, Relation
from tests.graph.knowledge import edge, everything, of_type, recall, recalled, remember, tell


def ingest():
    """What a transcript says, as fact:1, fact:2, fact:3 and relation:4."""
    facts = [Fact("Cart", "Holds items"), Fact("Cart", "Expires daily"), Fact("Coupon", "Never stacks")]
    entities, relations = [Entity("Cart", "module", ["购物车"])], [Relation("Cart", "uses", "Coupon")]
    store.write(memory(), "shop", "claude:1", entities, facts, relations, replace=True)


@pytest.fixture
def graph(aidex):
    ingest()
    tell(aidex, {"name": "Cart", "facts": ["Holds items", "Lives in Redis"]}, edge("Web", "calls", "Cart"))


CHANGES = [
    ("delete", "Cart"),
    ("delete", "fact:1", "relation:4"),
    ("delete", "Cart", "--alias", "购物车"),
    ("move", "Cart", "other"),
    ("rename", "Cart", "Basket", "--type", "service"),
    ("merge", "Coupon", "Cart"),
    ("edit", "fact:2", "Expires weekly"),
    ("edit", "fact:2", "EXPIRES daily"),
    ("edit", "fact:2", "--expires", "2020-01-01"),
    ("edit", "relation:4", "applies"),
    ("review", "verify", "fact:2"),
    ("review", "demote", "fact:2", "relation:4"),
    ("review", "reject", "fact:2"),
    ("exclude", "fact:3"),
    ("exclude", "claude:1"),
]


@pytest.mark.parametrize("words", CHANGES, ids=" ".join)
def test_a_change_survives_ingest_and_is_undone_exactly(aidex, graph, words):
    before = everything(aidex)
    aidex("curate", *words)
    after = everything(aidex)
    assert after != before
    ingest()
    assert everything(aidex) == after
    assert aidex("curate", "undo").record["undone"]
    assert everything(aidex) == before


def test_undo_goes_back_step_by_step(aidex, graph):
    states = []
    for words in (
        ("exclude", "fact:2"),
        ("restore", "fact:2"),
        ("review", "demote", "fact:1"),
        ("review", "verify", "fact:1"),
        ("rename", "Cart", "Basket"),
        ("merge", "Basket", "Coupon"),
        ("move", "Coupon", "_global_"),
        ("delete", "Coupon", "--namespace", "_global_"),
    ):
        states.append(everything(aidex))
        aidex("curate", *words)
    assert aidex("curate", "history").column("action")[:2] == ["delete", "move"]
    for state in reversed(states):
        aidex("curate", "undo")
        assert everything(aidex) == state
    assert "nothing to undo" in aidex("curate", "undo", status=2).error


def test_a_purge_leaves_no_trace_of_what_was_deleted(aidex, graph):
    secret = remember(aidex, "Cart", "Opens with zqxone", "--evidence", "zqxtwo", "--alias", "zqxthree")["id"]
    reworded = remember(aidex, "Cart", "Closes with zqxfour")["id"]
    tell(aidex, {"name": "zqxfive", "facts": ["Is zqxsix"]}, edge("Cart", "uses", "zqxfive"))
    aidex("curate", "review", "verify", secret)
    aidex("curate", "delete", secret, "fact:2")
    aidex("curate", "edit", reworded, "Closes with a key")
    aidex("curate", "delete", "Cart", "--alias", "zqxthree")
    aidex("curate", "move", "zqxfive", "other")
    aidex("curate", "delete", "zqxfive", "--namespace", "other")
    before = everything(aidex)
    assert "stay hidden" in aidex("curate", "purge").warnings[0]
    assert [file.name for file in Path(home()).glob("memory.db*") if b"zqx" in file.read_bytes()] == []
    ingest()
    assert everything(aidex) == before
    assert "nothing to undo" in aidex("curate", "undo", status=2).error


def test_undo_leaves_other_namespaces_alone(aidex, graph, tmp_path):
    aidex("curate", "delete", "Web")
    (tmp_path / "blog").mkdir()
    remember(aidex, "Post", "Is Markdown", cwd=tmp_path / "blog")
    assert "namespace shop" in aidex("curate", "delete", "Cart", cwd=tmp_path / "blog", status=2).error
    aidex("curate", "delete", "Post", cwd=tmp_path / "blog")
    assert aidex("curate", "undo").record["summary"] == "Web"


def test_a_move_takes_the_facts_of_every_source_and_the_relations(aidex, graph):
    remember(aidex, "cart", "Was here first", "--namespace", "other")
    assert aidex("curate", "move", "购物车", "other").record["merged_into"] == "cart"
    got = aidex("graph", "get", "Cart")
    assert of_type(got, "entity", "namespace") == ["other"]
    assert len(of_type(got, "fact")) == 4
    assert sorted(of_type(got, "relation", "label")) == ["calls", "uses"]
    assert of_type(recall(aidex, "Coupon"), "relation")
    assert not of_type(recall(aidex, "Coupon", "--namespace", "shop"), "relation")


def test_the_old_name_still_works_after_a_rename_or_a_merge(aidex, graph):
    assert "merge" in aidex("curate", "rename", "Cart", "coupon", status=2).error
    aidex("curate", "rename", "Cart", "Basket")
    aidex("curate", "merge", "Coupon", "Cart")
    assert remember(aidex, "coupon", "New")["entity"] == "Basket"
    assert len(recalled(aidex, "Cart")) == 5


def test_a_deleted_entity_starts_afresh(aidex, graph):
    aidex("curate", "review", "reject", "fact:1")
    aidex("curate", "delete", "Cart")
    assert remember(aidex, "Cart", "Holds items")["state"] == "asserted"
    assert [record["type"] for record in aidex("graph", "get", "Cart").records] == ["entity", "fact"]


def test_reviews(aidex, graph):
    def review(verdict):
        fact = aidex("curate", "review", verdict, "fact:2").records[1]
        return fact["state"], fact["confidence"], "Expires daily" in recalled(aidex, "Cart")

    assert review("demote") == ("candidate", 0.45, False)
    assert review("verify") == ("verified", 1, True)
    assert review("reject")[::2] == ("rejected", False)
    assert "fact:2" not in aidex("graph", "get", "Cart").column("id")
    assert "rejected" in aidex("graph", "remember", "Cart", "Expires daily").warnings[0]


def test_excluding_a_source_keeps_what_another_also_says(aidex, graph):
    aidex("curate", "exclude", "claude:1")
    assert sorted(recalled(aidex, "Cart Coupon")) == ["Holds items", "Lives in Redis"]
    aidex("graph", "get", "Coupon", status=1)
    assert [each["source"] for each in aidex("graph", "sources").records if "excluded" in each] == [
        "claude:1"
    ]
    store.remove(memory(), "shop", "claude:1")
    ingest()
    assert len(recalled(aidex, "Cart Coupon")) == 2
    aidex("curate", "restore", "claude:1")
    assert len(recalled(aidex, "Cart Coupon")) == 4


def test_an_entity_goes_with_its_last_fact_until_something_new_is_said(aidex, graph):
    aidex("curate", "exclude", "fact:3")
    aidex("graph", "get", "Coupon", status=1)
    assert of_type(aidex("graph", "get", "Cart"), "relation", "label") == ["calls"]
    assert "excluded" in aidex("graph", "remember", "Coupon", "Never stacks").warnings[0]
    aidex("graph", "relate", "Web", "reads", "Coupon")
    assert "reads" in of_type(aidex("graph", "get", "Coupon"), "relation", "label")
    aidex("curate", "restore", "fact:3")
    assert recalled(aidex, "stacks") == ["Never stacks"]


def test_recalled_facts_can_be_piped_in(aidex, graph):
    aidex("curate", "review", "verify", "-", stdin=recall(aidex, "Redis", "--only", "fact").stdout)
    assert of_type(recall(aidex, "Redis"), "fact", "state") == ["verified"]


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (("delete", "fact:1", "fact:99"), "no fact:99"),
        (("delete", "relation:1"), "no relation:1"),
        (("delete", "Carts"), "Did you mean Cart"),
        (("edit", "Cart", "x"), "not an id"),
        (("edit", "fact:1", " "), "1 to 10,000"),
        (("edit", "fact:1", "Build succeeded"), "snapshot"),
        (("merge", "Cart", "购物车"), "already"),
        (("move", "Cart", "a,b"), "cannot name a namespace"),
        (("exclude", "claude:2"), "no source"),
        (("restore", "fact:1"), "not excluded"),
        (("review", "confirm", "fact:1"), "not pinned"),
    ],
)
def test_a_bad_change_changes_nothing(aidex, graph, words, named):
    assert named in aidex("curate", *words, status=2).error
    assert "Holds items" in recalled(aidex, "Cart")
    aidex("curate", "history", status=1)


def test_health_is_scored_and_graded(aidex):
    facts = ["Can be shared", "Cannot be shared", {"text": "Frozen", "expires": "2020-01-01"}, "Fine"]
    tell(
        aidex,
        {"name": "Cart", "facts": facts},
        {"name": "Alone"},
        edge("Cart", "uses", "Redis", state="candidate"),
        edge("Cart", "is sometimes flushed together with", "Redis"),
    )
    summary, *issues = aidex("curate", "health").records
    assert summary["score"] == 100 - 15 - 5 - 8 - 5 - 4
    assert (summary["trusted_facts"], summary["trusted_relations"]) == (1, 1)
    assert [issue["severity"] for issue in issues] == ["error"] * 2 + ["warning"] * 3 + ["info"]


def test_alike_names_are_suggested_and_never_merged(aidex):
    tell(aidex, *({"name": name} for name in ("OrderService", "orders service", "OrderQueue")))
    suggestion = aidex("curate", "duplicates").record
    assert (suggestion["entity"], suggestion["into"]) == ("orders service", "OrderService")
