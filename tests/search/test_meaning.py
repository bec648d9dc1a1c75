"""Code and docs by meaning, with the real model."""

import shutil

import pytest

from aidex_cli.answers.searching import Search
from aidex_cli.code.index import open_index
from aidex_cli.core import config, sqlite
from aidex_cli.core.errors import Unavailable
from aidex_cli.core.project import Project
from aidex_cli.search import embeddings, local_model, model_files, span_embedding, span_vectors
from tests.driver import write
from tests.llm_server import llm_server
from tests.search.shop import FILES

# It shares no word with the project.
QUESTION = "downscale jpeg previews"


@pytest.fixture
def shop(project):
    write(project, FILES)
    return Project(str(project))


@pytest.fixture
def embedded(monkeypatch):
    """The texts that the model is given from now on."""
    texts, real = [], local_model.LocalModel.__call__
    monkeypatch.setattr(
        local_model.LocalModel, "__call__", lambda self, new: texts.extend(new) or real(self, new)
    )
    return texts


def symbols(shop, query, mode="hybrid", **options):
    return [hit.place.symbol for hit in Search(shop, shop.root, mode=mode, **options).hits(query, 10)]


def test_embedding_is_turned_on_for_good_and_follows_edits(aidex, mcp, shop):
    assert mcp("search", query=QUESTION) == []
    aidex("task", "add", "Make the photos smaller")
    assert aidex("index", "--embed").record["embedded"] > len(FILES)
    for mode in ("hybrid", "semantic"):
        hits = mcp("search", query=QUESTION, mode=mode)
        assert {hit.get("symbol") or hit["title"] for hit in hits[:2]} == {
            "make_thumbnail",
            "Make the photos smaller",
        }
    assert mcp("search", query=QUESTION, mode="exact") == []
    write(shop.root, {"shop/pictures.py": "def bark():\n    'The noise of a dog.'\n"})
    assert mcp("search", query="puppy sounds")[0]["symbol"] == "bark"
    assert "make_thumbnail" not in [hit.get("symbol") for hit in mcp("search", query=QUESTION)]
    assert mcp("status")[0]["unembedded"] == 0


def test_the_product_comes_first_and_an_interruption_loses_one_batch(shop, embedded, monkeypatch):
    monkeypatch.setattr(span_embedding, "BATCH", 3)
    embeddings.turn_on(shop)
    index, embedder = open_index(shop), embeddings.for_code(shop)
    embedded.clear()
    assert span_embedding.catch_up(index, embedder, seconds=0) == 3
    assert {text.partition(":")[0] for text in embedded} == {"net retry", "billing cards", "shop pictures"}
    # A search answers from what there is while another process embeds.
    with sqlite.locked(index.lock_path("embedding")):
        assert symbols(shop, QUESTION, "semantic")[0] == "make_thumbnail"
        assert symbols(shop, "refund")[0] == "CardProcessor.refund"
    span_embedding.complete(shop, turn_on=False)
    assert span_vectors.pending(index, embedder) == 0
    assert len(embedded) == len(set(embedded))
    assert "test retries back off" in embedded[-1]


def test_only_changed_content_is_embedded_again(shop, embedded):
    made = span_embedding.complete(shop, turn_on=True)["embedded"]
    embedded.clear()
    open_index(shop).update(rebuild=True)
    assert span_embedding.complete(shop, turn_on=False)["embedded"] == made
    write(shop.root, {"shop/net/retry.py": "\n" + FILES["shop/net/retry.py"].replace("split", "partition")})
    span_embedding.complete(shop, turn_on=False)
    [text] = embedded
    assert "parse header" in text


def test_nearer_spans_do_not_hide_those_asked_for(shop, monkeypatch):
    monkeypatch.setattr(span_vectors, "_SHORTLIST", 5)
    write(shop.root, {f"many/p{n}.py": "def downscale_jpeg_previews(): pass" for n in range(50)})
    span_embedding.complete(shop, turn_on=True)
    assert symbols(shop, QUESTION, "semantic", files=["shop"])[0] == "make_thumbnail"
    assert symbols(shop, "give money back", "semantic", kinds=["method"]) == [
        "CardProcessor.refund",
        "CardProcessor.charge",
    ]


def test_a_hosted_model_needs_consent_and_replaces_every_vector(shop, monkeypatch):
    span_embedding.complete(shop, turn_on=True)
    config.put("embed.model", "llm:3-small")
    config.put("llm.timeout", 120)
    with llm_server() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "key")
        for attempt in (
            lambda: span_embedding.complete(shop, turn_on=True),
            lambda: symbols(shop, "x", "semantic"),
        ):
            with pytest.raises(Unavailable, match=r"llm\.send_code"):
                attempt()
        assert symbols(shop, "thumbnail") == ["make_thumbnail"]
        assert server.received == b""
        config.put("llm.send_code", True, shop)
        span_embedding.complete(shop, turn_on=True)
        assert symbols(shop, "shrink a photo.", "semantic")[0] == "make_thumbnail"
    assert open_index(shop).rows("SELECT DISTINCT length(vector) FROM span_vectors") == [(104,)]


def test_a_model_in_a_folder_that_goes_missing(aidex, shop, tmp_path):
    name = config.get("embed.model")
    model_files.fetch(name)
    folder = shutil.copytree(model_files.find(name).folder, tmp_path / "model")
    aidex("config", "set", "embed.model", folder)
    aidex("index", "--embed")
    aidex("task", "add", "A thumbnail bug")
    shutil.rmtree(folder)
    result = aidex("search", "thumbnail")
    [warning] = result.warnings
    assert "words only" in warning
    assert result.column("source") == ["code", "task"]
    assert "aidex index --embed" in aidex("search", "thumbnail", "--mode", "semantic", status=2).error


def test_with_no_network_nothing_is_turned_on(aidex, shop, tmp_path):
    offline = {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    assert "Cannot download" in aidex("index", "--embed", env=offline, status=2).error
    assert config.get("embed.enabled", shop) is False
