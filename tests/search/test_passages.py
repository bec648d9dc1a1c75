"""The passage index in memory.db, as its owners use it."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aidex_cli.core.memory import memory
from aidex_cli.core.sqlite import transaction
from aidex_cli.search import passages, retrieval, words
from aidex_cli.search.passages import Passage


def put(*texts, source="fact", owner="shop", first=0):
    with transaction(memory()):
        passages.put(memory(), source, owner, [Passage(key, text) for key, text in enumerate(texts, first)])


def keys(query, sources=None, owners=None, **options):
    return [hit.key for hit in retrieval.by_words(query, sources, owners, **options)]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("OrderService charges once", "order service"),
        ("OrderService charges once", "orderservice"),
        ("the order service", "OrderService"),
        ("parseHTTPResponse", "http"),
        ("retry_with_backoff", "how are retries done"),
        ("Le café est fermé", "cafe FERME"),
        ("Le cafe\u0301", "café"),
        ("订单服务不能重复扣款", "订单"),
        ("订单服务不能重复扣款", "款"),
        ("订单服务不能重复扣款", "单"),
        ("调用OrderService扣款", "service"),
        ("注文サービスは二重請求しない", "サービス"),
        ("주문은 한 번만", "주문"),
        ("ＡＰＩ keys", "api"),
        ("भुगतान सेवा", "सेवा"),
        ("do NOT use a/b in c++", 'NOT "a/b c++ %'),
    ],
)
def test_words_match_however_they_are_written(text, query):
    put(text, "something unrelated")
    assert keys(query) == [0]


def test_any_query_is_plain_text():
    put("near the title: and or not")

    @given(st.text(st.characters()) | st.text('"*^:(){}+-, NEAROTD\0'))
    def check(query):
        assert keys(query) in ([], [0])

    check()


def test_a_passage_is_replaced_moved_and_removed():
    put("alpha", "beta")
    put("gamma")
    assert (keys("alpha"), keys("gamma")) == ([], [0])
    put("gamma", owner="other")
    assert (keys("gamma", owners=["shop"]), keys("gamma", owners=["other"])) == ([], [0])
    passages.remove(memory(), "fact", [0])
    assert keys("gamma beta") == [1]
    passages.clear(memory(), "fact", "shop")
    assert keys("gamma beta") == []


def test_passages_are_read_by_key():
    passages.put(memory(), "vault", "shop", [Passage(key, "alpha") for key in ("a/2", "ab/1")])
    assert passages.get(memory(), "vault", ["ab/1", "a/1"]) == {"ab/1": Passage("ab/1", "alpha")}


def test_a_failed_transaction_leaves_no_passage():
    with pytest.raises(ZeroDivisionError), transaction(memory()):
        put("alpha")
        raise ZeroDivisionError
    assert keys("alpha") == []


def test_the_filter_comes_before_the_ranking():
    put("a long text that mentions the refund just once", source="task", first=1000)
    put(*["refund"] * 300)
    passages.put(memory(), "task", "shop", [Passage(1001, "refund", until=time.time() - 1)])
    assert keys("refund", ["task"], limit=1, effort=10) == [1000]


def test_an_old_passage_is_found_among_more_than_can_be_scored():
    put("ledger refund", "zebra refund", "zebra x", *["ledger entry", "refund entry", "x", "y", "z"] * 100)
    assert keys("ledger refund", limit=3, effort=20)[0] == 0
    assert keys("zebra refund", limit=2, effort=20) == [1, 2]


def test_an_excerpt_shows_the_words_asked_for():
    text = "Filler words go here. " * 40 + "Retries back off exponentially. " + "More filler. " * 40
    shown = words.excerpt(text, "retry backing off", 80)
    assert "Retries back off" in shown
    assert len(shown) <= 80
