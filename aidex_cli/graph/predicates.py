"""The labels of relations: which mean the same, which have an inverse, and which chain."""

from functools import cache, lru_cache
from typing import NamedTuple

from aidex_cli.graph import vocabularies
from aidex_cli.graph.names import key_of


class Predicate(NamedTuple):
    english: str
    chinese: str
    inverse_english: str = ""
    inverse_chinese: str = ""
    transitive: bool = False


class Label(NamedTuple):
    """A label as it is stored."""

    key: str
    # The predicate's own name, in the language that it was written in.
    text: str
    predicate: Predicate
    # Whether it was written as the inverse, so that the ends must swap.
    reversed: bool = False

    @property
    def inverse(self) -> str:
        return self.predicate.inverse_english if self.text.isascii() else self.predicate.inverse_chinese


@cache
def _vocabulary() -> dict[str, tuple[Predicate, bool]]:
    forward, backward = {}, {}
    rows = [[cell.strip() for cell in line.split("|")] for line in vocabularies.rows("predicates.txt")]
    for english, chinese, inverse_english, inverse_chinese, transitive, synonyms in rows:
        predicate = Predicate(english, chinese, inverse_english, inverse_chinese, transitive == "yes")
        for spelling in filter(None, (english, chinese, *synonyms.split(","))):
            forward[key_of(spelling)] = predicate, False
        for spelling in (inverse_english, inverse_chinese):
            backward[key_of(spelling)] = predicate, True
    return backward | forward


@lru_cache(maxsize=4096)
def label_of(written: str) -> Label:
    """An unknown label stays as it is, and has no inverse."""
    text = " ".join(written.split())
    predicate, reverse = _vocabulary().get(key_of(text), (Predicate(text, text), False))
    own = predicate.english if text.isascii() else predicate.chinese
    return Label(key_of(predicate.english), own, predicate, reverse)


def is_known(label: str) -> bool:
    return key_of(label) in _vocabulary()
