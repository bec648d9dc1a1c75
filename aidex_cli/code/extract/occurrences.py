"""Every use of every name in a file."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable
from itertools import filterfalse

from tree_sitter import Node

from aidex_cli.code.extract.syntax import Captures
from aidex_cli.code.kinds import ROLES
from aidex_cli.code.places import ROLE_BITS

_DEF, _CALL, _IMPORT, _REF = map(ROLES.index, ("def", "call", "import", "ref"))

# Longer ones are data that happens to parse as a name.
_LONGEST_NAME = 200
_PLAIN = re.compile(rb"\w{1,%d}" % _LONGEST_NAME)

# `@name`, `:name` and `name:`.
_SIGILS = re.compile(r"^(?:@@?|:)(?=\w)|^(\w+[?!]?):$")


def occurrences(source: bytes, captures: Captures, defined: Iterable[Node]) -> dict[bytes, list[int]]:
    """The codes of each name. A node has one role: the strongest that any pattern gave it."""
    roles: dict[int, int] = {}
    nodes: dict[int, Node] = {node.start_byte: node for node in captures["ref"]}
    if statements := [node.byte_range for node in captures["import.statement"]]:
        starts = sorted(nodes)
        for start, end in statements:
            roles.update(dict.fromkeys(starts[bisect(starts, start - 1) : bisect(starts, end - 1)], _IMPORT))
    calls = captures["call"] + (_unbound(source, captures) if captures["call.unbound"] else [])
    for role, found in (
        (_IMPORT, captures["import"]),
        (_CALL, calls),
        (_REF, captures["call.not"]),
        (_DEF, defined),
    ):
        for node in found:
            nodes[node.start_byte] = node
            roles[node.start_byte] = role
    codes: defaultdict[bytes, list[int]] = defaultdict(list)
    role_at = roles.get
    for start, node in nodes.items():
        codes[source[start : node.end_byte]].append(
            node.start_point[0] + 1 << ROLE_BITS | role_at(start, _REF)
        )
    for name in list(filterfalse(_PLAIN.fullmatch, codes)):
        found_at = codes.pop(name)
        if 0 < len(plain := bare_name(name.decode("utf-8", "replace")).encode()) <= _LONGEST_NAME:
            codes[plain] += found_at
    return codes


def _unbound(source: bytes, captures: Captures) -> list[Node]:
    """The `@call.unbound` words that nothing before them in their `@bindings` node has bound."""
    edges = sorted(edge for node in captures["bindings"] for edge in node.byte_range)
    bound = {node.start_byte for node in captures["bound"]}
    variables = set()
    calls = []
    for node in sorted(captures["call.unbound"], key=lambda node: node.start_byte):
        start, end = node.byte_range
        word = bisect(edges, start), source[start:end]
        if start in bound:
            variables.add(word)
        elif word not in variables:
            calls.append(node)
    return calls


def bare_name(spelled: str) -> str:
    """A name as a user types it: on one line, without the quotes or sigils that its language puts on it."""
    return spelled if spelled.isidentifier() else _SIGILS.sub(r"\1", " ".join(spelled.strip('"`').split()))
