"""Text as words. SQLite folds case and accents and finds stems; this adds camelCase and unspaced scripts."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import filterfalse
from threading import get_ident

import apsw

# As every FTS5 table declares it. Marks count as letters, or Hindi and Thai words would fall apart.
_TOKENIZER = ("unicode61", "remove_diacritics", "2", "categories", "L* N* Co M*")

# A query is cut after this many different words, which bounds the work that any text can cause.
MAX_TERMS = 32

# Thai, Lao, Khmer, kana, Han and Hangul: no spaces between words, or endings joined to them.
_UNSPACED = "[\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]+"
# A word that starts with a capital inside a name. Looking behind only from a capital is much the quickest.
_HUMP = re.compile(r"([A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))(?:[A-Z](?![a-z]{2}))*[a-z0-9]*)")
_NAME = re.compile(r"[^\W_]+")

_FILLER = """
a about an and any are as at be been being by can could did do does for from had has have how i if in into
is it its me my of on or our s should so t than that the their them then there these they this those to
us was we were what when where which who whom why will with would you your
什么 怎么 如何 为什 哪里 哪些 我们 是否
"""
FILLER = frozenset(_FILLER.split())


def spaced(text: str) -> str:
    """`text` as indexed: `OrderService` is also `Order Service`; `订单服务` is pairs of characters."""
    return _with_humps(_paired(text))


def parted(text: str) -> str:
    """The same with each name only as its parts, and every line where it was."""
    return " ".join(_HUMP.split(_paired(text)))


def terms(query: str) -> list[str]:
    """The different words of a query, without filler unless that is all there is."""
    if not query.isascii():
        query = re.sub(_UNSPACED, lambda run: f" {' '.join(_pairs(run[0]) or run[0])} ", _normal(query))
    found = list(dict.fromkeys(_tokens(_with_humps(query))))
    return ([term for term in found if term not in FILLER] or found)[:MAX_TERMS]


def stems(text: str) -> list[str]:
    """The words of `text` as an index holds them."""
    return _tokens(spaced(text), "porter")


def split(text: str) -> list[str]:
    """The words of a name or a query in order, in lower case and without accents."""
    return _tokens(parted(text))


def stemmed(text: str) -> list[str]:
    """The stem of each of `split`'s words."""
    return _tokens(parted(text), "porter")


def coverage(wanted: Iterable[str], text: str) -> float:
    """The share of the terms that `text` holds, given that it matched at least one."""
    needed = set(_tokens(" ".join(wanted), "porter"))
    return max(len(needed.intersection(stems(text))), 1) / max(len(needed), 1)


def phrase(term: str) -> str:
    """A term as FTS5 syntax, in which nothing is an operator."""
    quoted = '"' + term.replace('"', '""') + '"'
    # One character of an unspaced script is indexed as the start of a pair.
    return quoted + "*" if len(term) == 1 and not term.isascii() and re.match(_UNSPACED, term) else quoted


def any_of(wanted: Iterable[str]) -> str:
    return f"({' OR '.join(map(phrase, wanted))})"


def all_of(wanted: Iterable[str]) -> str:
    return f"({' AND '.join(map(phrase, wanted))})"


def excerpt(text: str, query: str, width: int = 200) -> str:
    """One line of at most `width` characters, from where `text` has most of the query's words."""
    text = " ".join(text.split())
    if len(text) <= width:
        return text
    wanted = set(stems(" ".join(terms(query))))
    starts = range(0, len(text) - width // 2, width // 2)
    start = max(starts, key=lambda at: len(wanted.intersection(stems(text[at : at + width - 2]))))
    if start and " " in text[start - 12 : start]:
        start = text.rindex(" ", 0, start) + 1
    end = start + width - 2
    return "…" * (start > 0) + text[start:end].strip() + "…" * (end < len(text))


def _paired(text: str) -> str:
    if text.isascii():
        return text
    return re.sub(_UNSPACED, lambda run: f" {' '.join(_pairs(run[0]))} {run[0][-1]} ", _normal(text))


def _with_humps(text: str) -> str:
    mixed = filterfalse(str.istitle, filterfalse(str.islower, text.split()))
    return f"{text} {''.join(map(_humps, mixed))}"


@lru_cache(1 << 16)
def _humps(chunk: str) -> str:
    names = _NAME.findall(chunk)
    return "".join(f"{parts} " for name in names if (parts := parted(name)) != name)


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def _normal(text: str) -> str:
    from unicodedata import normalize

    return normalize("NFKC", text)


@lru_cache(64)
def _tokenizer(thread: int, name: str, *arguments: str) -> "apsw.FTS5Tokenizer":
    """One for each thread, since a tokenizer keeps its buffer between calls."""
    return apsw.Connection("").fts5_tokenizer(name, list(arguments))


def _tokens(text: str, *wrapper: str) -> list[str]:
    tokenizer = _tokenizer(get_ident(), *wrapper, *_TOKENIZER)
    data = text.encode(errors="replace")
    found = tokenizer(data, apsw.FTS5_TOKENIZE_DOCUMENT, None, include_offsets=False, include_colocated=False)
    return list(map(str, found))
