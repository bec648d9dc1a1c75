import pytest

from tests.driver import write

ORDERS = '''\
import os

LIMIT = 3


class Order(Base):
    """One purchase.

    More.
    """

    total: int = 0

    # Pays once.
    @retry
    async def charge(self,
                     amount: int) -> None:
        return amount

    @staticmethod
    def _parse(text):
        pass
'''


@pytest.fixture(autouse=True)
def shop(project):
    write(
        project,
        {"shop/orders.py": ORDERS, "tools/charge.py": "def charge():\n    pass\n", "notes.xyz": "a\nb\n"},
    )


def test_sig_describes_each_definition(aidex):
    found = {record["symbol"]: record for record in aidex("sig", "shop/orders.py").records}
    assert list(found) == ["LIMIT", "Order", "Order.total", "Order.charge", "Order._parse"]
    assert found["Order.charge"] == {
        "path": "shop/orders.py",
        "line": 16,
        "end_line": 18,
        "kind": "method",
        "name": "charge",
        "symbol": "Order.charge",
        "signature": "async def charge(self, amount: int) -> None",
        "parent": "Order",
        "visibility": "public",
        "async": True,
        "doc": "Pays once.",
    }
    assert found["Order"]["doc"] == "One purchase."
    assert (found["Order._parse"]["visibility"], found["Order._parse"]["static"]) == ("private", True)


@pytest.mark.parametrize(
    ("words", "symbols"),
    [
        (["tools"], ["charge"]),
        (["*.py", "--kind", "class"], ["Order"]),
        (["**/o*.py", "--name", "CHAR"], ["Order.charge"]),
        (["--name", "char"], ["Order.charge", "charge"]),
        (["!shop"], ["charge"]),
    ],
)
def test_sig_takes_folders_globs_and_filters(aidex, words, symbols):
    assert aidex("sig", *words).column("symbol") == symbols


def test_paths_resolve_from_the_working_directory_then_the_root(aidex, project):
    inside = project / "tools"
    assert aidex("sig", "charge.py", cwd=inside).record["path"] == "tools/charge.py"
    assert aidex("sig", "shop/orders.py", "--kind", "class", cwd=inside).record["name"] == "Order"


def test_a_missing_path_is_an_error_but_one_of_many_is_not(aidex):
    assert "Did you mean shop/orders.py" in aidex("sig", "shop/order.py", status=2).error
    found = aidex("sig", "-", stdin="gone.py\nnotes.xyz\ntools/charge.py\n")
    assert found.column("symbol") == ["charge"]
    assert len(found.warnings) == 2


@pytest.mark.parametrize("target", ["Order.charge", "shop/orders.py:charge", "shop/orders.py:18"])
def test_show_prints_a_definition_with_what_leads_up_to_it(aidex, target):
    shown = aidex("show", target).record
    assert (shown["symbol"], shown["line"], shown["end_line"]) == ("Order.charge", 14, 18)
    assert shown["source"] == "\n".join(ORDERS.split("\n")[13:18])


def test_show_takes_the_records_of_a_query(aidex):
    found = aidex("query", "charge", "--role", "def")
    assert aidex("show", "-", stdin=found.stdout).column("symbol") == ["Order.charge", "charge"]


def test_show_takes_ranges_and_other_text_files(aidex):
    assert aidex("show", "shop/orders.py:1-3").record["source"] == "import os\n\nLIMIT = 3"
    assert aidex("show", "notes.xyz").record["source"] == "a\nb"
    assert "has 22 lines" in aidex("show", "shop/orders.py:99", status=2).error
    assert "Did you mean Order" in aidex("show", "Ordr", status=1).warnings[0]


def test_long_source_comes_in_consecutive_pieces(aidex, project):
    source = "def long():\n" + "".join(f"    step_{number} = {number}\n" for number in range(900))
    write(project, {"long.py": source})
    pieces = aidex("show", "long").records
    assert len(pieces) > 3
    assert "\n".join(piece["source"] for piece in pieces) + "\n" == source
    assert [piece["line"] for piece in pieces[1:]] == [piece["end_line"] + 1 for piece in pieces[:-1]]


def test_show_reads_nothing_ignored_or_outside(aidex, project, tmp_path):
    write(tmp_path, {"secret.py": "KEY = 1\n"})
    write(project, {".gitignore": ".env\n", ".env": "KEY=1\n"})
    (project / "link.py").symlink_to(tmp_path / "secret.py")
    for target in (".env", "link.py", "../secret.py", str(tmp_path / "secret.py"), ".git/config"):
        refused = aidex("show", target, status=None)
        assert refused.status in (1, 2)
        assert refused.stdout == ""


def test_sig_of_a_type(aidex, project):
    write(
        project,
        {
            "pool/pool.go": "package pool\ntype Pool struct{ size int }\ntype Pooled struct{}\n",
            "pool/more.go": "package pool\nfunc (p *Pool) Grow() {}\n",
            "web/a.py": "class Page:\n    def mine(self): pass\n",
            "web/b.py": "class Page:\n    def theirs(self): pass\n",
        },
    )
    assert aidex("sig", "Pool").column("symbol") == ["Pool", "Pool.size", "Pool.Grow"]
    assert aidex("sig", "web/a.py:Page", "--kind", "method").column("symbol") == ["Page.mine"]


def test_a_near_miss_suggests_the_member_or_the_path(aidex, project):
    write(project, {"web/queue.py": "class Queue:\n    def enqueue_request(self): pass\n"})
    assert "Did you mean enqueue_request?" in aidex("show", "Queue.enqueue", status=1).warnings[0]
    assert "Did you mean web/queue.py?" in aidex("callers", "queue.py", status=1).warnings[0]
    assert "Did you mean web/queue.py?" in aidex("sig", "queue.py", status=2).error
