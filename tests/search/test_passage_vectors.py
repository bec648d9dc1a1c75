"""Memory by meaning, with the real model."""

import os
import shutil

import pytest

from aidex_cli.core import config
from aidex_cli.core.errors import Unavailable
from aidex_cli.core.identity import identify
from aidex_cli.core.memory import home, memory
from aidex_cli.core.project import Project
from aidex_cli.core.report import Reporter, reporting
from aidex_cli.search import embeddings, local_model, model_files, passages, retrieval
from aidex_cli.search.passages import Passage
from tests.llm_server import llm_server

FACTS = ["A customer must never be billed twice", "The logo is blue", "Deploys happen on Tuesdays"]
QUESTION = "duplicate payment charges"


@pytest.fixture
def shop(project):
    put(*FACTS)
    return Project(str(project))


def put(*texts, source="fact", owner="shop"):
    passages.put(memory(), source, owner, [Passage(key, text) for key, text in enumerate(texts)])


def texts(query, sources=None, **options):
    return [hit.text for hit in retrieval.find(query, sources, **options)]


def test_meaning_finds_what_words_miss(shop):
    assert texts(QUESTION) == []
    with pytest.raises(Unavailable, match="aidex index --embed"):
        texts(QUESTION, mode="semantic")
    embeddings.turn_on(shop)
    assert texts(QUESTION) == texts(QUESTION, mode="semantic") == FACTS[:1]
    assert texts(QUESTION, mode="exact") == []


def test_vectors_follow_edits(shop):
    embeddings.turn_on(shop)
    assert (retrieval.catch_up(), retrieval.catch_up()) == (3, 0)
    put("The office has plants", "Never invoice one order two times")
    assert texts(QUESTION) == ["Never invoice one order two times"]
    assert memory().execute("SELECT count(*) FROM passage_vectors").get == 3


def test_nearer_passages_do_not_hide_those_asked_for(shop, monkeypatch):
    monkeypatch.setattr("aidex_cli.search.passage_vectors._SHORTLIST", 5)
    embeddings.turn_on(shop)
    put(*[QUESTION] * 100, source="task")
    retrieval.catch_up()
    assert texts(QUESTION, ["fact"], mode="semantic", limit=1) == FACTS[:1]


def test_a_text_is_embedded_once_and_a_damaged_cache_is_replaced(shop, monkeypatch):
    embeddings.turn_on(shop)
    with open(os.path.join(home(), "vectors.db"), "w") as cache:
        cache.write("not a database" * 100)
    retrieval.catch_up()
    put(*FACTS, source="task")
    monkeypatch.setattr(local_model.LocalModel, "__call__", None)
    assert retrieval.catch_up() == 3


def test_another_model_has_vectors_of_its_own(shop, tmp_path):
    embeddings.turn_on(shop)
    retrieval.catch_up()
    folder = shutil.copytree(model_files.find(config.get("embed.model")).folder, tmp_path / "model")
    config.put("embed.model", str(folder))
    assert retrieval.catch_up() == 3
    assert texts(QUESTION) == FACTS[:1]

    (folder / "onnx/model_quantized.onnx").write_text("damaged")
    reporter = Reporter()
    with reporting(reporter):
        assert texts("logo") == ["The logo is blue"]
    [warning] = reporter.warnings
    assert "words only" in warning


def test_a_hosted_model_gets_only_what_has_consent(shop, monkeypatch):
    put("a task of the shop", source="task", owner=identify(shop).project)
    put("said in confidence", source="transcript")
    config.put("embed.model", "llm:3-small")
    config.put("llm.timeout", 120)
    with llm_server() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "key")
        with pytest.raises(Unavailable, match=r"llm\.send_code"):
            embeddings.turn_on(shop)
        config.put("embed.enabled", True)
        assert texts("logo is blue")[0] == "The logo is blue"
        assert (retrieval.catch_up(), server.received) == (0, b"")
        config.put("llm.send_code", True, shop)
        assert retrieval.catch_up() == 1
        assert b"logo" not in server.received
        config.put("llm.send_code", True)
        assert texts("logo is blue", mode="semantic")[0] == "The logo is blue"
        assert b"confidence" not in server.received
