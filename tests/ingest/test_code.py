import pytest

from aidex_cli.core import config
from aidex_cli.core.project import Project
from aidex_cli.graph.ingest import code
from tests.driver import commit, repository, write
from tests.llm_server import llm_server

SHOP = {
    "orders/__init__.py": "",
    "orders/utils.py": "def total():\n    return 1\n",
    "billing/utils.py": "def total():\n    return 2\n",
    "orders/service.py": "import json\nfrom billing.utils import total\n\nclass Base: ...\n\n"
    "class Orders(Base):\n    def place(self):\n        return total() + self.Place()\n\n"
    "    def Place(self): ...\n",
    "tests/test_orders.py": "from orders.utils import total\n\ndef test_total():\n    total()\n",
}

EXPORTED = "export function helper() {}"
# For each language: a file that calls `helper` in another, the caller's name, and the other file.
LANGUAGES = {
    "js": ("import {helper} from './lib.js'\nfunction run() { helper() }", "run", EXPORTED),
    "ts": ("import {helper} from './lib'\nconst run = () => helper()", "run", "export function helper() {}"),
    "go": ("package a\nfunc run() { helper() }", "run", "package a\nfunc helper() {}"),
    "rs": ("mod lib;\nfn run() { lib::helper(); }", "run", "pub fn helper() {}"),
    "c": ("void run(void) { helper(); }", "run", "void helper(void) {}"),
    "cpp": ('#include "lib.cpp"\nvoid run() { helper(); }', "run", "void helper() {}"),
    "rb": ("require_relative 'lib'\ndef run\n  helper()\nend", "run", "def helper\nend"),
    "php": ("<?php\nfunction run() { helper(); }", "run", "<?php\nfunction helper() {}"),
    "java": ("class A {\n void run() { B.helper(); }\n}", "A.run", "class B {\n static void helper() {}\n}"),
    "cs": ("class A {\n void run() { B.helper(); }\n}", "A.run", "class B {\n static void helper() {}\n}"),
    "kt": ("fun run() { helper() }", "run", "fun helper() {}"),
    "swift": ("func run() { helper() }", "run", "func helper() {}"),
}  # fmt: skip


def ingest(aidex, *words, **options):
    return aidex("graph", "ingest", "code", *words, **options).records


def edges(aidex):
    records = aidex("graph", "map", status=None).records
    return {f"{each['from']} {each['label']} {each['to']}" for each in records if each["type"] == "relation"}


def test_packages_files_types_and_functions(aidex, project):
    write(project, SHOP)
    assert ingest(aidex, "--dry-run")[0]["files"] == 5
    assert edges(aidex) == set()
    ingest(aidex)
    assert edges(aidex) == {
        "billing contains billing/utils.py",
        "billing/utils.py contains billing/utils.py:total",
        "orders contains orders/__init__.py",
        "orders contains orders/service.py",
        "orders contains orders/utils.py",
        "orders/service.py contains orders/service.py:Base",
        "orders/service.py contains orders/service.py:Orders",
        "orders/service.py depends on billing/utils.py",
        "orders/service.py:Orders contains orders/service.py:Orders.Place",
        "orders/service.py:Orders contains orders/service.py:Orders.place",
        "orders/service.py:Orders extends orders/service.py:Base",
        "orders/service.py:Orders.place calls billing/utils.py:total",
        "orders/service.py:Orders.place calls orders/service.py:Orders.Place",
        "orders/utils.py contains orders/utils.py:total",
        "tests contains tests/test_orders.py",
        "tests/test_orders.py depends on orders/utils.py",
    }
    assert aidex("graph", "get", "Orders.place").records[0]["name"] == "orders/service.py:Orders.place"
    aidex("config", "set", "graph.test_symbols", "true")
    assert ingest(aidex)[1]["files"] == 1
    assert "tests/test_orders.py:test_total calls orders/utils.py:total" in edges(aidex)


def test_every_language(aidex, project):
    for ending, (main, _, other) in LANGUAGES.items():
        write(project, {f"{ending}/main.{ending}": main + "\n", f"{ending}/lib.{ending}": other + "\n"})
    (project / "cpp/lib.cpp").write_text("void helper2() {}\n")
    (project / "cpp/main.cpp").write_text(LANGUAGES["cpp"][0].replace("helper", "helper2"))
    ingest(aidex)
    found = edges(aidex)
    for ending, (_, caller, _) in LANGUAGES.items():
        main, other = f"{ending}/main.{ending}", f"{ending}/lib.{ending}"
        assert f"{main} depends on {other}" in found
        assert any(edge.startswith(f"{main}:{caller} calls {other}:") for edge in found), ending


def test_changes_are_followed_and_curation_stays(aidex, project):
    write(project, SHOP)
    ingest(aidex)
    assert ingest(aidex)[1] == {"type": "ingested", "files": 0, "removed": 0, "entities": 0, "relations": 0}
    [extends] = [each for each in aidex("graph", "map").records if each.get("label") == "extends"]
    aidex("curate", "review", "reject", extends["id"])
    aidex("curate", "exclude", "code:orders/utils.py")
    (project / "billing/utils.py").unlink()
    write(project, {"orders/service.py": SHOP["orders/service.py"] + "\ndef added(): ...\n"})
    ingest(aidex)
    found = edges(aidex)
    assert "orders/service.py contains orders/service.py:added" in found
    assert not [edge for edge in found if "utils" in edge]
    assert aidex("graph", "get", "billing/utils.py:total", status=None).status
    states = {each.get("label"): each.get("state") for each in aidex("graph", "get", "Base").records}
    assert states.get("extends", "rejected") == "rejected"


def test_projects_that_share_a_namespace_keep_their_files_apart(aidex, project, tmp_path):
    other = repository(tmp_path / "blog")
    for root, name in ((project, "sell"), (other, "post")):
        write(root, {".axon-project": "shop", "main.py": f"def {name}(): ...\n"})
    for _ in range(2):
        ingest(aidex)
        ingest(aidex, other)
    assert edges(aidex) == {"main.py contains main.py:sell", "@blog/main.py contains @blog/main.py:post"}


def test_a_folder_is_ingested_alone(aidex, project):
    write(project, SHOP)
    ingest(aidex, "billing")
    assert len(edges(aidex)) == 2
    ingest(aidex, "orders")
    assert "orders/service.py depends on billing/utils.py" in edges(aidex)


def test_other_processes_find_the_same(aidex, project, monkeypatch):
    write(project, SHOP)
    monkeypatch.setattr(code, "_FILES_PER_WORKER", 2)
    list(code.ingest(Project(str(project)), "", "shop", dry_run=False))
    assert len(edges(aidex)) == 16


@pytest.fixture
def model():
    with llm_server(
        lambda _, prompt: {"responsibility": "Handles the refund queue", "aliases": ["payback"]}
    ) as server:
        config.put("llm.model", "small")
        config.put("llm.endpoint", server.url)
        yield server


def test_key_files_are_described_with_consent_and_crowd_nothing_out(aidex, project, model):
    files = {f"refund/queue_{at}.py": f"def refund_queue_{at}(): ...\n" for at in range(45)}
    commit(project, {**files, "secrets.py": "x = 1\n", "main.py": 'PASSWORD = "Walnut#4821"\n'})
    aidex(
        "graph",
        "remember",
        "Payouts",
        "We decided that a refund waits a day, whatever the load on the queue is",
    )
    assert "llm.send_code" in aidex("graph", "ingest", "code").warnings[0]
    assert model.received == b""
    config.put("llm.send_code", True)
    answer, model.answer = (
        model.answer,
        lambda system, prompt: "no" if "main.py" in prompt else answer(system, prompt),
    )
    assert ingest(aidex)[1]["described"] == 39
    model.answer = answer
    assert [ingest(aidex)[1]["described"] for _ in range(2)] == [1, 0]
    assert b"Walnut" not in model.received and b"secrets.py" not in model.received
    first, second, *_ = aidex("graph", "recall", "refund queue").records
    assert (first["entity"], second["text"]) == ("Payouts", "Handles the refund queue")
