import pytest

SOURCE = """\
#!/bin/bash
readonly limit=3
source ./core.sh
. "$HOME/stock.sh"
export TABLE=orders
count=0; DEBUG=1 run

# Takes the money.
charge() {
  local fee=$(rate "$1")
  log::write "catalog ${fee} $TABLE" catalog
}

function clean-up { :; }
trap clean-up EXIT
"""


@pytest.fixture
def bash(parse):
    return parse("orders.sh", SOURCE)


def test_definitions(bash):
    assert bash.kinds == {
        "limit": "constant",
        "TABLE": "constant",
        "count": "variable",
        "charge": "function",
        "clean-up": "function",
    }
    charge = bash["charge"]
    assert (charge.signature, charge.doc, charge.end_line) == ("charge()", "Takes the money.", 12)
    assert bash["limit"].doc is None


def test_roles_and_imports(bash):
    assert bash.roles("rate") == bash.roles("log::write") == {"call"}
    assert (bash.roles("clean-up"), bash.roles("TABLE")) == ({"def", "call"}, {"def", "ref"})
    assert bash.roles("catalog") == set()
    assert bash.imports == [("./core.sh", None, None), ("$HOME/stock.sh", None, None)]
