"""The language model's part in a search, against a server that records all that it is sent."""

import json
import threading

import pytest

from aidex_cli.answers.assisting import assisted
from aidex_cli.answers.searching import Search
from aidex_cli.core import config
from aidex_cli.core.errors import Unavailable
from aidex_cli.core.project import Project
from aidex_cli.core.report import Reporter, reporting
from aidex_cli.search import embeddings
from tests.driver import repository, write
from tests.llm_server import llm_server
from tests.search.shop import FILES


@pytest.fixture
def shop(project):
    write(project, FILES)
    return Project(str(project))


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
    with llm_server(lambda system, prompt: {"queries": ["card", "retry backoff"], "order": [2]}) as server:
        for key, value in {"model": "small", "endpoint": server.url, "timeout": 120}.items():
            config.put(f"llm.{key}", value)
        yield server


def run(shop, query, stages, **options):
    reporter = Reporter()
    with reporting(reporter):
        hits, used = assisted(
            Search(shop, shop.root, mode=options.pop("mode", "exact"), **options), query, 10, stages
        )
    return [hit.record() for hit in hits], used, reporter.warnings


def test_a_key_in_the_environment_sends_nothing(aidex, shop):
    with llm_server() as server:
        keys = {"OPENAI_API_KEY": "key", "OPENAI_BASE_URL": server.url}
        aidex("search", "card", env=keys)
        warnings = aidex("search", "card", "--llm", "all", "--mode", "exact", env=keys).warnings
    assert server.received == b""
    assert "llm.model" in warnings[0]


def test_another_language_is_translated(aidex, shop, server):
    server.answer = lambda system, prompt: {"queries": ["shrink a photo"]}
    hit = aidex("search", "缩小照片").record
    assert (hit["symbol"], hit["llm"]) == ("make_thumbnail", ["translate"])
    aidex("search", "缩小照片", "--llm", "off", status=1)
    assert len(server.requests) == 1


def test_only_a_vague_query_is_expanded_and_a_name_needs_no_model(shop, server):
    assert run(shop, "CardProcessor", "auto", mode="hybrid")[1] == []
    assert run(shop, "sleep with backoff", "auto", mode="hybrid")[1] == ["rerank"]
    hits, used, _ = run(shop, "flaky network stuff", "auto", mode="hybrid")
    assert used == ["expand", "rerank"]
    assert {"CardProcessor", "sleep_with_backoff"} <= {hit["symbol"] for hit in hits}


def test_a_reranking_moves_hits_and_loses_none(shop, server):
    local = [hit.record() for hit in Search(shop, shop.root, mode="exact").hits("card", 10)]
    server.answer = lambda system, prompt: {"order": [2, "2", 99, None, -1]}
    hits = run(shop, "card", "rerank")[0]
    assert [hit["symbol"] for hit in hits] == [hit["symbol"] for hit in (local[1], local[0], *local[2:])]
    assert [hit["score"] for hit in hits] == [hit["score"] for hit in local]


def test_without_consent_only_the_query_paths_and_names_leave(aidex, shop, server, tmp_path):
    secrets = {
        "a.py": 'def walrus(key="sesame1"):\n    """Walrus sesame2."""\n    return "sesame3"\n',
        "a.md": "# Walrus sesame4\n\nThe walrus sesame5.\n",
    }
    write(shop.root, secrets)
    aidex("task", "add", "walrus sesame6")
    aidex("note", "write", "walrus sesame7")
    aidex("graph", "remember", "Sesame8", "The walrus is sesame9")
    other = Project(str(repository(tmp_path / "other", {"b.py": "def walrus():\n    'walrus shareable'"})))

    assert len(run(shop, "walrus", "all", others=[shop, other])[0]) == 10
    assert b"sesame" not in server.received.lower()
    assert b"shareable" not in server.received
    sent = json.loads(server.requests[-1]["messages"][-1]["content"])["hits"]
    assert {field for hit in sent for field in hit} == {"number", "path", "kind", "name"}

    config.put("llm.send_code", True, other)
    run(shop, "walrus", "rerank", others=[shop, other])
    assert b"shareable" in server.received
    assert b"sesame" not in server.received.lower()

    config.put("llm.send_code", True, shop)
    run(shop, "walrus", "rerank")
    assert all(f"sesame{n}".encode() in server.received for n in (1, 4, 5, 6, 7))


@pytest.mark.parametrize("stages", ["expand", "rerank"])
@pytest.mark.parametrize(
    "reply", [500, "no idea", {"queries": [3, "?"], "order": [99]}, {"queries": "x"}, None]
)
def test_a_bad_or_slow_reply_leaves_the_local_results(shop, server, stages, reply):
    over = threading.Event()
    server.answer = lambda system, prompt: reply or over.wait(60)
    if reply is None:
        config.put("llm.timeout", 0.2)
    hits, used, [warning] = run(shop, "card", stages)
    over.set()
    assert hits == [hit.record() for hit in Search(shop, shop.root, mode="exact").hits("card", 10)]
    assert used == []
    assert "without the language model" in warning


def test_the_connection_can_be_checked(aidex, server):
    assert aidex("config", "check").column("state") == ["ok", "off"]
    server.answer = lambda system, prompt: 401
    assert "HTTP 401" in aidex("config", "check").records[0]["message"]


def test_a_refusal_holds_in_the_folder_around_a_clone_and_in_a_clone_inside(tmp_path, server):
    work = tmp_path / "work"
    for name in ("open", "closed", "closed/inner"):
        marker = name.replace("/", "_")
        repository(work / name, {"pay.py": f"def pay(card_{marker}_only): ...\ndef pay_again(): ..."})
    folder, inner = Project(str(work)), Project(str(work / "closed/inner"))
    config.put("llm.send_code", True)
    config.put("llm.send_code", False, Project(str(work / "closed")))
    config.put("embed.model", "llm:3-small")
    for project in (folder, inner):
        assert run(project, "pay", "rerank")[1] == ["rerank"]
        with pytest.raises(Unavailable, match=r"closed\. Allow"):
            embeddings.turn_on(project)
    assert b"card_open" in server.received
    assert b"card_closed" not in server.received
    config.put("llm.send_code", True, inner)
    run(folder, "pay", "rerank")
    assert b"card_closed_inner" in server.received
    assert b"card_closed_only" not in server.received
