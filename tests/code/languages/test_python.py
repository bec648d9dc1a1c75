import pytest

SOURCE = '''\
"""Orders, and the catalog."""
import os.path, json as js
from ..core import retry as again, log
from stock import *

LIMIT = 3
first, second = 1, 2
type Amount = int


# Takes the money.
@register
class Orders(base.Service, Generic[T], metaclass=Meta):
    """Charges customers.

    More words.
    """

    table: str = "orders"

    class Meta: pass

    def __init__(self):
        self.table = None
        self._seen = local = set()

    @staticmethod
    async def charge(
        amount: int,  # In cents.
        currency="EUR",
    ) -> bool:
        def attempt():
            return log(f"{amount} catalog")
        return await again(attempt).send()

    if LIMIT:
        def _conditional(self): ...
'''


@pytest.fixture
def python(parse):
    return parse("orders.py", SOURCE)


def test_definitions(python):
    assert python.kinds == {
        "LIMIT": "constant",
        "first": "variable",
        "second": "variable",
        "Amount": "type",
        "Orders": "class",
        "Orders.table": "field",
        "Orders.Meta": "class",
        "Orders.__init__": "method",
        "Orders._seen": "field",
        "Orders.charge": "method",
        "Orders.charge.attempt": "function",
        "Orders._conditional": "method",
    }


def test_a_class(python):
    orders = python["Orders"]
    assert (orders.start_line, orders.line, orders.end_line) == (11, 13, 37)
    assert orders.signature == "class Orders(base.Service, Generic[T], metaclass=Meta)"
    assert (orders.doc, orders.bases) == ("Charges customers.", "base.Service,Generic")


def test_a_method(python):
    charge = python["Orders.charge"]
    assert charge.signature == 'async def charge(amount: int, currency="EUR") -> bool'
    assert (charge.start_line, charge.line, charge.end_line) == (27, 28, 34)
    assert (charge.static, charge.asynchronous, charge.visibility) == (True, True, "public")


def test_visibility_follows_the_name(python):
    names = ["Orders.__init__", "Orders._seen", "Orders._conditional"]
    assert [python[name].visibility for name in names] == ["public", "private", "private"]


def test_roles(python):
    assert python.roles("log") == {"import", "call"}
    assert python.roles("send") == python.roles("register") == {"call"}
    assert python.roles("attempt") == {"def", "ref"}
    assert python.lines("amount", "ref") == [29, 33]
    assert python.roles("catalog") == python.roles("cents") == set()
    assert "catalog." in python.comments and "In cents." in python.comments


def test_imports(python):
    assert python.imports == [
        ("os.path", None, None),
        ("json", None, "js"),
        ("..core", "retry", "again"),
        ("..core", "log", None),
        ("stock", "*", None),
    ]


@pytest.mark.parametrize(
    "line", ["def broken(:", "def broken):", "async def b", "total = add(1,", "x = = 1", "rows = [(1, 2"]
)
def test_a_syntax_error_hides_no_other_definition(parse, line):
    source = (
        "class Before:\n    def first(self): pass\n\n"
        f"    {line}\n        return 1\n\n"
        "    def second(self):\n        return 2\n\n"
        "class After:\n    def third(self): pass\n"
    )
    broken = parse("a.py", source)
    assert {"Before.first", "Before.second", "After", "After.third"} <= set(broken.kinds)
    assert broken["Before.second"].line == 7


def test_a_sphinx_comment_documents_a_value(parse):
    assert parse("a.py", "#: How often to try.\nTRIES = 3\n")["TRIES"].doc == "How often to try."
