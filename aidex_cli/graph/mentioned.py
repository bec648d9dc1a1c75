"""The entities that a query names in so many words."""

import re
from collections.abc import Iterator
from itertools import islice

import apsw

from aidex_cli.graph import names
from aidex_cli.graph.names import key_of
from aidex_cli.graph.namespaces import Reading
from aidex_cli.search.words import FILLER

# Kana, Han and Hangul, where a name can start at any character. Such a pattern is slow to compile.
_UNSPACED = "([\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+)"
# With the marks that names of code hold.
_WORD = r"\w+(?:[./:#@-]+\w+)*[+#]*"
_MOST_PIECES = 64
_LONGEST_IN_WORDS, _LONGEST_IN_CHARACTERS = 5, 12
# A label that more entities than this share names none of them.
_MOST_BEARERS = 5


def mentioned(db: apsw.Connection, query: str, reading: Reading) -> dict[int, float]:
    """Each with a weight: 1, or a half if its name occurs only inside a longer one."""
    whole = query.strip()
    spans = {key_of(span): span for span in (*_spans(query), whole)}
    found: dict[str, set[int]] = {}
    for key, among in names.bearers(db, spans, reading.names).items():
        # `get` in a sentence is a word, although some function has that name.
        plain = spans[key] != whole and spans[key].isalpha() and spans[key][1:].islower()
        live = [each for each in among if each.role is not None]
        stated = {each.id for each in live if not each.exact}
        ingested = set() if plain else {each.id for each in live if each.exact}
        if ids := {id for ids in (stated, ingested) if len(ids) <= _MOST_BEARERS for id in ids}:
            found[key] = ids
    inside = {key for key in found if any(key != other and key in other for other in found)}
    halves = {id: 0.5 for key in inside for id in found[key]}
    return halves | {id: 1.0 for key in found.keys() - inside for id in found[key]}


def _spans(query: str) -> Iterator[str]:
    pieces = list(islice(_pieces(query), _MOST_PIECES))
    longest = _LONGEST_IN_WORDS if query.isascii() else _LONGEST_IN_CHARACTERS
    for at, (start, first_end) in enumerate(pieces):
        # `OrderService.charge` also names OrderService.
        parts = re.split("[.:#]+", query[start:first_end])
        yield from (part for part in parts if len(parts) > 1 and len(part) > 2)
        spans = (query[start:end] for _, end in pieces[at : at + longest])
        yield from (span for span in spans if len(span) > 1 and span.lower() not in FILLER)


def _pieces(query: str) -> Iterator[tuple[int, int]]:
    """Where each word starts and ends. In a script without spaces, each character is one."""
    at = 0
    for number, run in enumerate([query] if query.isascii() else re.split(_UNSPACED, query)):
        yield from (
            (at + word.start(), at + word.end()) for word in re.finditer("." if number % 2 else _WORD, run)
        )
        at += len(run)
