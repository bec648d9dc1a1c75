import shutil

import pytest

from tests.driver import commit, write

PAY = """\
import math
RATE = 3
def charge(amount):
    if amount:
        check()
    return amount * RATE
def refund():
    pass
class Card:
    def __eq__(self, other):
        return True
    def swipe(self):
        pass
"""


@pytest.fixture(autouse=True)
def shop(project):
    commit(
        project,
        {
            "shop/pay.py": PAY,
            "shop/orders.py": "from shop.pay import charge\ndef close():\n    return map(charge, [])\n",
            "shop/views.py": "from . import orders\ndef post(card):\n    orders.close()\n    card.swipe()\n",
            "shop/gold.py": "from shop.pay import Card\nclass Gold(Card):\n    pass\n",
            "tests/test_views.py": "from shop.views import post\ndef test_post():\n    post(None)\n",
            "tests/test_refund.py": "from shop import pay\ndef test_it():\n    pay.refund()\n",
        },
    )


def reached(aidex, *words):
    found = aidex("impact", *words).records
    return [(each.get("symbol") or each["path"], each["depth"], each["certain"]) for each in found]


def test_a_symbol(aidex):
    chain = [("close", 1, True), ("post", 2, True), ("tests/test_views.py", 3, True)]
    assert reached(aidex, "charge") == chain
    assert reached(aidex, "charge", "--depth", "2") == chain[:2]
    assert reached(aidex, "RATE", "--depth", "1") == [("charge", 1, True)]
    assert reached(aidex, "Card.swipe") == [("post", 1, False), ("tests/test_views.py", 2, False)]
    assert reached(aidex, "Card.__eq__") == [("Gold", 1, True)]


def test_a_file_or_folder(aidex):
    for path in ("shop/pay.py", "shop"):
        tests = aidex("impact", path, "--tests").column("path")
        assert sorted(tests) == ["tests/test_refund.py", "tests/test_views.py"]
    assert "does not exist" in aidex("impact", "shop/none.py", status=2).error


def test_the_uncommitted_change(aidex, project):
    aidex("impact", status=1)
    for edited in (
        PAY.replace("* RATE", "+ RATE"),
        PAY.replace("    return amount", "        return amount"),
    ):
        write(project, {"shop/pay.py": edited})
        assert [row[0] for row in reached(aidex)] == ["charge", "close", "post", "tests/test_views.py"]
    write(project, {"shop/pay.py": PAY.replace("import math", "import cmath")})
    assert aidex("impact", "--tests").column("path") == ["tests/test_refund.py"]


def test_what_used_a_deleted_symbol_and_a_new_test(aidex, project):
    write(
        project, {"shop/pay.py": PAY.replace("def refund():\n    pass\n", ""), "tests/test_new.py": "x = 1\n"}
    )
    assert aidex("impact", "--tests").column("path") == ["tests/test_new.py", "tests/test_refund.py"]


def test_outside_git(aidex, project, mcp):
    shutil.rmtree(project / ".git")
    assert "Name a symbol" in aidex("impact", status=2).error
    assert mcp("impact", target="refund") == aidex("impact", "refund").records


@pytest.mark.parametrize(("encoding", "newline"), [("utf-16", "\r\n"), ("utf-8-sig", "\r")])
def test_a_file_however_it_is_saved(aidex, project, encoding, newline):
    commit(project, {"shop/pay.py": PAY.replace("\n", newline).encode(encoding)})
    write(
        project,
        {
            "shop/pay.py": PAY.replace("    return amount * RATE\n", "")
            .replace("\n", newline)
            .encode(encoding)
        },
    )
    assert reached(aidex, "--depth", "1") == [("charge", 0, True), ("close", 1, True)]


def affected_tests(aidex, *words):
    return {each["path"] for each in aidex("impact", "--tests", *words).records}


def test_tests_that_reach_it_through_a_fixture(aidex, project):
    fixtures = (
        "import pytest\nfrom shop.pay import Card, refund\n"
        "@pytest.fixture\ndef paid():\n    refund()\n"
        "@pytest.fixture(name='account')\ndef make(paid):\n    pass\n"
        "@pytest.fixture(autouse=True)\ndef always():\n    Card().swipe()\n"
    )
    users = {
        "tests/a/test_direct.py": "def test_it(paid):\n    pass\n",
        "tests/a/test_chained.py": "def test_it(\n    account,\n):\n    pass\n",
        "tests/a/test_marked.py": "@pytest.mark.usefixtures('paid')\ndef test_it():\n    pass\n",
    }
    others = {
        "tests/a/test_idle.py": "def test_it():\n    paid = 1\n",
        "tests/test_outside.py": "def test_it(paid):\n    pass\n",
    }
    write(project, {"tests/a/conftest.py": fixtures, **users, **others})
    assert affected_tests(aidex, "refund") == {*users, "tests/test_refund.py"}
    assert affected_tests(aidex, "Card.swipe") >= {*users, "tests/a/test_idle.py"}
    assert affected_tests(aidex, "tests/a/conftest.py") == {
        *users,
        "tests/a/test_idle.py",
    }


def test_inherited_and_distant_tests(aidex, project):
    base = "from shop.views import post\nclass Shared:\n    def test_it(self):\n        post(None)\n"
    write(
        project,
        {
            "tests/base.py": base,
            "tests/test_heir.py": "from .base import Shared\nclass TestIt(Shared): pass\n",
        },
    )
    assert affected_tests(aidex, "RATE") == {"tests/base.py", "tests/test_heir.py", "tests/test_views.py"}
    aidex("impact", "RATE", "--tests", "--depth", "3", status=1)


def test_importers_of_a_deleted_file(aidex, project):
    importers = {"tests/test_a.py": "import shop.signals\n", "tests/test_b.py": "from mail import signals\n"}
    commit(project, {"shop/signals.py": "print()\n", "mail/signals.py": "print()\n", **importers})
    (project / "shop/signals.py").unlink()
    assert affected_tests(aidex) == {"tests/test_a.py"}


def test_common_constructors_and_fields_are_not_matched_by_name(aidex, project):
    rival = "class Rival{}(Exception):\n  def __init__(self, it):\n    super().__init__(it.size)\n"
    rival += "    self.size = 1\n"
    write(
        project,
        {
            "shop/box.py": "class Box:\n    def __init__(self):\n        self.size = 0\n",
            "shop/rivals.py": "".join(map(rival.format, range(4))),
            "shop/packing.py": "from shop.box import Box\ndef pack(boxes):\n    return boxes[0].size\n",
        },
    )
    assert reached(aidex, "shop/box.py") == [("shop/packing.py", 1, True), ("pack", 1, False)]


def test_a_dotted_path_in_a_string(aidex, project):
    write(
        project,
        {
            "shop/settings.py": "CARDS = [\n    'shop.pay.Card',\n]\nOTHERS = ['other.pay.Card']\n",
            "tests/test_patched.py": "def test_it(patch):\n    patch('shop.pay.refund')\n",
        },
    )
    assert reached(aidex, "Card") == [("Gold", 1, True), ("CARDS", 1, False)]
    assert ("CARDS", 1, False) in reached(aidex, "Card.swipe")
    assert reached(aidex, "refund") == [
        ("tests/test_refund.py", 1, True),
        ("tests/test_patched.py", 1, False),
    ]


def test_a_test_that_uses_the_type_of_a_changed_method(aidex, project):
    write(project, {"tests/test_card.py": "from shop.pay import Card\ndef test_it(run):\n    run(Card)\n"})
    assert ("tests/test_card.py", 1, False) in reached(aidex, "Card.swipe", "--tests")


def test_a_member_that_is_imported_by_name(aidex, project):
    write(
        project,
        {
            "web/api.js": "const api = {\n  fetchAll() {},\n};\nmodule.exports = api;\n",
            "web/page.js": "const { fetchAll } = require('./api');\nfunction f() {\n retry(fetchAll);\n}\n",
        },
    )
    assert ("f", 1, True) in reached(aidex, "web/api.js:2")
