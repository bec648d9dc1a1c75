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
        (rb"(?m)^\w++::[\w:~]++\([^()]*+\) (?:noexcept )?(= default;)", b"{}"),  # Else read as an assignment.
        (rb"(signals)(?<=\ssignals):\s", b"public"),  # Qt
        (rb"(Q_SIGNALS):", b"public"),
        (rb"(slots)(?<=[cde] slots) ?:\s", b""),
        (rb"(Q_SLOTS):", b""),
        (rb"(_asm\s*+\{[^{}]*+\})", b""),
    )
]
# Group 1 is a macro in lower case, where no type or name can stand: `local int count`.
_PREFIXES = [
    re.compile(pattern)
    for pattern in (
        rb"(?m)^([a-z_]\w*+) +"
        rb"(?=(?:const +)?(?:(?:void|char|int|long|unsigned|struct)\b|[a-z]\w*_t +\*?[a-z]))",
        rb"\* ([a-z_]\w*+) +(?!__|const\b)(?:[a-z_]|[A-Z][a-z]\w*+[(:])",  # `Order* nonnull order`
    )
]
_CONVERSION = re.compile(rb"(?m)^(inline|constexpr) \w++::operator \w")
_MEMBER_POINTER = re.compile(rb"::\*")


def rewrite_idioms(draft: Draft) -> None:
    code = bytes(draft.code)
    for pattern, word in _REWRITES:
        for match in pattern.finditer(code):
            draft.blank(*match.span(1))
            draft.write(match.start(1), word)
    prefixes = [
        match for pattern in _PREFIXES for match in pattern.finditer(code) if match[1] not in KEYWORDS
    ]
    for match in (*prefixes, *_CONVERSION.finditer(code)):
        draft.hide(*match.span(1))
        draft.capture("before", *match.span(1))
    for match in _MEMBER_POINTER.finditer(code):  # `int (Order::*total)()` as a plain pointer.
        owner, start = draft.previous(match.start())
        if owner.isalnum() and draft.previous(start)[0] != b":":
            draft.hide(start, match.end() - 1)
