"""The write API that `remember`, `import` and `ingest` share."""

import pytest

from aidex_cli.core.memory import memory
from aidex_cli.graph import names, sources, statements, store
from aidex_cli.graph.model import Entity, Fact, Relation


@pytest.fixture
def db():
    return memory()


def sentences(db):
    return sorted(each.sentence for each in statements.in_namespaces(db, None))


def entity_names(db):
    return sorted(name for (name,) in db.execute("SELECT name FROM entities WHERE live"))


def dump(db):
    tables = ("entities", "mentions", "statements", "claims")
    rows = {table: db.execute(f"SELECT * FROM {table}").fetchall() for table in tables}
    return rows, sorted(db.execute("SELECT source, key, title, text FROM passages"))


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("OrderService", "order-service", True),
        ("Order Service", "ORDER_SERVICE", True),
        ("ＡＰＩ 网关", "api网关", True),
        ("shard 1", "Shard1", True),
        ("v1-2", "v12", False),
        ("C", "C++", False),
        ("C", "C--", False),
        ("orders/utils.py", "billing/utils.py", False),
    ],
)
def test_which_spellings_are_one_name(one, other, same):
    assert (names.key_of(one) == names.key_of(other)) is same


def test_replacing_a_source_keeps_the_ids_of_what_it_still_says(db):
    first = store.write(db, "shop", "note:a", facts=[Fact("A", "stays"), Fact("B", "goes")])
    second = store.write(db, "shop", "note:a", facts=[Fact("A", "stays"), Fact("A", "new")], replace=True)
    assert second.facts[0] == first.facts[0]
    assert sentences(db) == ["A: new", "A: stays"]
    assert entity_names(db) == ["A"]


def test_removing_a_source_leaves_every_row_as_it_was(db):
    store.write(db, "shop", "mine", facts=[Fact("订单服务", "Owns orders", "candidate")])
    before = dump(db)
    store.write(
        db,
        "shop",
        "theirs",
        [Entity("OrderService", "service", ["订单服务"])],
        [Fact("OrderService", "owns orders."), Fact("Cart", "Holds items")],
        [Relation("Cart", "calls", "OrderService")],
    )
    assert sentences(db) == ["Cart calls 订单服务", "Cart: Holds items", "订单服务: Owns orders"]
    assert store.remove(db, "shop", "theirs")
    assert dump(db) == before
    assert not store.remove(db, "shop", "theirs")


def test_an_entity_outlives_the_source_that_named_it(db):
    store.write(db, "shop", "theirs", [Entity("OrderService", "service", ["订单服务"])])
    store.write(db, "shop", "mine", facts=[Fact("订单服务", "Owns orders")])
    store.remove(db, "shop", "theirs")
    assert sentences(db) == ["订单服务: Owns orders"]


def test_exact_entities_stay_apart(db):
    code = [
        Entity(name, "function", ["run"], exact=True) for name in ("a.py::run", "a.py::Run", "a.py::_run")
    ]
    for _ in range(2):
        written = store.write(db, "shop", "code", code, replace=True)
        assert sorted(written.entities.values()) == [1, 2, 3]
    assert store.write(db, "shop", "mine", facts=[Fact("a.py::Run", "Slow")]).entities == {"a.py::Run": 2}
    assert store.write(db, "shop", "mine", facts=[Fact("run", "A concept")]).entities == {"run": 4}


@pytest.mark.parametrize("together", [True, False])
def test_a_shared_label_merges_nothing_even_when_it_is_a_name(db, together):
    store.write(db, "shop", "a", [Entity("release branch")])
    both = [Entity(name, aliases=["release branch"]) for name in ("release/2", "release/3")]
    writes = [store.write(db, "shop", "b", batch) for batch in ([both] if together else zip(both))]
    ids = {name: id for written in writes for name, id in written.entities.items()}
    assert ids["release/2"] != ids["release/3"]
    assert writes[-1].shared[-1].alias == "release branch"


def test_stamps_are_kept_until_the_source_goes(db):
    store.write(db, "shop", "note:a", stamp="12")
    store.write(db, "shop", "note:a")
    store.write(db, "shop", "other:a", stamp="3")
    assert sources.stamps(db, "shop", "note:") == {"a": "12"}
    store.remove(db, "shop", "note:a")
    assert sources.stamps(db, "shop", "note:") == {}
