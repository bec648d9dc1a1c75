import apsw
from hypothesis import example, given
from hypothesis import strategies as st

from aidex_cli.core import folding

LETTERS = "aAsSkßÉéK%_\\订 "


@given(st.none() | st.text(LETTERS), st.text(LETTERS + "\0"), st.text(LETTERS, min_size=1, max_size=3))
@example("A" * 60_000, "", "a" * 55_000)
def test_it_finds_what_python_finds(one, other, text):
    db = apsw.Connection(":memory:")
    condition, values = folding.holds(db, ("one", "other"), text)
    found = db.execute(
        f"SELECT 1 FROM (SELECT ? AS one, ? AS other) WHERE {condition}", (one, other, *values)
    )
    assert bool(found.get) == any(text.casefold() in (each or "").casefold() for each in (one, other))
