import pytest

from tests.driver import write

FILES = {
    "shop/orders.py": '''\
from shop.log import log


class OrderService:
    """Charges orders; see the log."""

    catalog = "log"

    def charge(self, order):
        # log every charge
        log(order)
        return self.catalog


def logger():
    return log
''',
    "shop/log.py": "def log(message):\n    print(message)\n",
    "tests/test_orders.py": "from shop.orders import OrderService\n\nOrderService().charge(1)\n",
}


@pytest.fixture(autouse=True)
def shop(project):
    write(project, FILES)


def hits(result):
    return [(record["path"], record["line"], record["role"]) for record in result.records]


def test_a_name_comes_from_the_syntax_tree_with_definitions_first(aidex):
    found = aidex("query", "log")
    assert hits(found) == [
        ("shop/log.py", 1, "def"),
        ("shop/orders.py", 1, "import"),
        ("shop/orders.py", 11, "call"),
        ("shop/orders.py", 16, "ref"),
    ]
    assert found.records[0] == {
        "path": "shop/log.py",
        "line": 1,
        "role": "def",
        "text": "def log(message):",
        "symbol": "log",
        "kind": "function",
    }


def test_comments_appear_only_when_asked_for(aidex):
    assert hits(aidex("query", "log", "--role", "comment")) == [
        ("shop/orders.py", 5, "comment"),
        ("shop/orders.py", 10, "comment"),
    ]
    assert aidex("query", "every charge", "--role", "comment").column("line") == [10]


@pytest.mark.parametrize(
    ("words", "symbols"),
    [
        (["log", "--mode", "starts_with"], ["log", "logger"]),
        (["log", "--mode", "contains"], ["log", "OrderService.catalog", "logger"]),
        (["^(c|l).*g$", "--mode", "regex"], ["log", "OrderService.catalog"]),
        (["orderservice", "-i"], ["OrderService"]),
        (["SERV", "--mode", "contains", "--ignore-case"], ["OrderService"]),
        (["logger,charge"], ["logger", "OrderService.charge"]),
        (["OrderService.charge"], ["OrderService.charge"]),
        (["OrderService::charge"], ["OrderService.charge"]),
        (["log", "--mode", "contains", "--kind", "field,class"], ["OrderService.catalog"]),
        (["log", "--mode", "contains", "--file", "log.py"], ["log"]),
        (["log", "--mode", "contains", "--file", "shop/*.py", "--file", "!orders.*"], ["log"]),
    ],
)
def test_modes_and_filters(aidex, words, symbols):
    assert aidex("query", *words, "--role", "def").column("symbol") == symbols


@pytest.mark.parametrize("term", ["a/b", '"', "NOT", "c++", "%", "_", "l%", "lo_", "log*", "(", "\t."])
@pytest.mark.parametrize("mode", ["exact", "starts_with"])
def test_a_term_is_plain_text(aidex, term, mode):
    assert aidex("query", term, "--mode", mode, status=1).stdout == ""


def test_a_miss_suggests_near_names(aidex):
    missed = aidex("query", "OrderServise", status=1)
    assert missed.stdout == ""
    assert "Did you mean OrderService?" in missed.warnings[0]
    assert "not with those filters" in aidex("query", "charge", "--kind", "class", status=1).warnings[0]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["(", "--mode", "regex"], "not a valid regular expression"),
        (["log", "--file", "[a"], "not a valid glob"),
        (["log", "--file", "../../x/*.py"], "outside the project"),
        (["log", "--role", "deff"], "Did you mean def?"),
        ([" "], "empty"),
    ],
)
def test_bad_input_gets_one_line(aidex, words, said):
    refused = aidex("query", *words, status=2)
    assert said in refused.error
    assert refused.stderr.count("\n") == 1


def test_a_runaway_expression_is_stopped(aidex, project):
    write(project, {"long.py": "a" * 150 + "b = 1\n"})
    assert "backtracks" in aidex("query", r"^(a|aa)+\1$", "--mode", "regex", status=2).error


def test_a_long_line_is_cut_around_the_name(aidex, project):
    write(project, {"wide.py": "x = [" + "1, " * 200 + "needle, " + "2, " * 200 + "]\n"})
    text = aidex("query", "needle").record["text"]
    assert "needle" in text
    assert len(text) <= 202


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("shop.orders.OrderService.charge", "shop/orders.py"),
        ("shop.OrderService.charge()", "shop/orders.py"),
        ("bank::cards::Card::charge", "card.h"),
        ("App\\Billing\\Till::charge", "till.php"),
    ],
)
def test_a_name_may_start_with_its_module_or_namespace(aidex, project, name, path):
    write(
        project,
        {
            "card.h": "namespace bank { namespace cards {\nclass Card { void charge(); };\n} }\n",
            "till.php": "<?php\nnamespace App\\Billing;\nclass Till { function charge() {} }\n",
        },
    )
    assert aidex("query", name).column("path") == aidex("show", name).column("path") == [path]
    aidex("query", "other." + name, status=1)


def test_a_qualified_name_finds_the_lines_that_write_it(aidex, project):
    write(project, {"paths.py": "os.path.join(a)\n','.join(a)\nphotos.path.join(a)\n"})
    assert hits(aidex("query", "os.path.join")) == [("paths.py", 1, "call")]
    assert hits(aidex("query", "orderservice.CHARGE", "-i")) == [("shop/orders.py", 9, "def")]
    assert "callers" in aidex("query", "OrderService.charge", "--role", "call", status=1).warnings[0]


def test_a_sigil_counts_only_where_it_is_part_of_a_name(aidex, project):
    write(project, {"a.php": "<?php\n$total = 1;\n", "a.js": "const el = 1\nuse($el)\n"})
    assert hits(aidex("query", "$total")) == hits(aidex("query", "@total")) == hits(aidex("query", "total"))
    assert hits(aidex("query", "$el")) == [("a.js", 2, "ref")]


def test_a_phrase_and_a_mistyped_field_get_a_hint(aidex):
    assert "one name" in aidex("query", "def log", status=1).warnings[0]
    assert "It has path, line" in aidex("query", "log", "--fields", "file").warnings[0]
