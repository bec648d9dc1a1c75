"""Common text that a grammar trips on, whose meaning is plain without knowing any macro."""

import re

from aidex_cli.code.preprocessor.draft import Draft
from aidex_cli.code.preprocessor.keywords import KEYWORDS

# Group 1 of each pattern is blanked, and the word beside it is written in its place.
_REWRITES = [
    (re.compile(pattern), word)
    for pattern, word in (
        (rb"= ?(\{\})\s*+[,)]", b"0"),  # `void f(Options options = {})`
        (rb"(struct)(?<=[( ]struct) \w++,", b""),  # `container_of(at, struct order, link)`
        (rb"(throw)(?<=\(throw) \w", b""),  # `EXPECT_THROW(throw Error())`
        (rb"(unsigned)(?<=[( ]unsigned)\((?![*^])", b"uint8_t"),  # A cast.
        (rb"(signals)(?<=\ssignals):\s", b"public"),  # Qt
        (rb"(Q_SIGNALS):", b"public"),
        (rb"(slots)(?<=[cde] slots) ?:\s", b""),
        (rb"(Q_SLOTS):", b""),
        (rb"(_asm\s*+\{[^{}]*+\})", b""),
    )
]
# `local int count`: no type comes before these.
_PREFIX = re.compile(
    rb"\n([a-z_]\w*+) +(?=(?:const +)?(?:(?:void|char|int|long|unsigned|struct)\b|[a-z]\w*_t +\*?[a-z]))"
)


def rewrite_idioms(draft: Draft) -> None:
    code = bytes(draft.code)
    for pattern, word in _REWRITES:
        for match in pattern.finditer(code):
            draft.blank(*match.span(1))
            draft.write(match.start(1), word)
    for match in _PREFIX.finditer(code):
        if match[1] not in KEYWORDS:
            draft.hide(*match.span(1))
            draft.capture("before", *match.span(1))
