"""Whatever was done before, undo and the removal of a source are exact, and search agrees with the graph."""

import tempfile
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from aidex_cli.core.errors import BadInput, NotFound
from aidex_cli.core.memory import memory
from aidex_cli.graph import browse, entities, statements, store
from aidex_cli.graph.model import Entity, Fact, Relation
from aidex_cli.graph.namespaces import Reading
from aidex_cli.shell.invoke import answer, find_action

names = st.sampled_from(["Cart", "cart", "购物车", "Pay", "Db"])
texts = st.sampled_from(["One", "one.", "Two", "Three"])
states = st.sampled_from(["asserted", "asserted", "candidate", "verified"])
labels = st.sampled_from(["calls", "被调用", "uses"])


def some(kind, *fields, least=0):
    return st.lists(st.tuples(*fields).map(lambda values: kind(*values)), min_size=least, max_size=3)


contents = st.tuples(
    some(Entity, names, st.sampled_from(["", "service"]), st.lists(names, max_size=1)),
    some(Fact, names, texts, states, least=1),
    some(Relation, names, labels, names, states),
)
sources = st.sampled_from(["a", "b"])
ids = st.builds("{}:{}".format, st.sampled_from(["fact", "fact", "relation"]), st.integers(1, 6))


def change(action, **arguments):
    return st.tuples(st.just(action), st.fixed_dictionaries(arguments))


changes = st.one_of(
    change("delete", target=names | ids),
    change("delete", target=names, alias=names),
    change("move", target=names, to=st.just("other")),
    change("rename", target=names, to=names | st.just("Basket")),
    change("merge", target=names, to=names),
    change("edit", target=ids, text=texts),
    change("review", target=ids, verdict=st.sampled_from(["verify", "demote", "reject"])),
    change("exclude", target=ids | sources),
    change("restore", target=ids | sources),
)
writes = st.tuples(sources, contents)


def curate(action, arguments):
    """Whether the change could be made."""
    with suppress(BadInput, NotFound):
        return answer(find_action("curate", action, "mcp"), arguments)
    return False


def state():
    db = memory()
    said = statements.in_namespaces(db, None)
    indexed = db.execute(
        "SELECT key, text, title FROM passages WHERE source = 'fact' ORDER BY key"
    ).fetchall()
    assert [row[:2] for row in indexed] == [(s.id, s.text) for s in said if s.believed and not s.object_id]
    counted = sum(each["facts"] + each["relations"] for each in browse.namespaces(Reading("shop", None)))
    assert counted == sum(not each.hidden for each in said)
    return said, entities.records(db, range(100)), indexed


@settings(max_examples=150)
@given(st.lists(writes, min_size=1, max_size=3), st.lists(changes | writes, max_size=6), changes, contents)
def test_every_step_can_be_taken_back(project, monkeypatch, first, history, last, pack):
    monkeypatch.setenv("AIDEX_HOME", tempfile.mkdtemp(dir=project.parent))
    monkeypatch.chdir(project)
    for name, content in (*first, *history):
        if isinstance(content, dict):
            curate(name, content)
        else:
            store.write(memory(), "shop", name, *content, replace=True)
    before = state()
    if curate(*last):
        state()
        assert curate("undo", {})
    assert state() == before
    store.write(memory(), "shop", "import:1", *pack)
    state()
    store.remove(memory(), "shop", "import:1")
    assert state() == before
