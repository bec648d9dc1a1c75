"""The vocabulary that all languages share."""

from typing import Literal, get_args

Role = Literal["def", "call", "import", "ref", "comment"]

# Where two patterns name the same node, the earlier kind wins.
Kind = Literal[
    "enum",
    "interface",
    "struct",
    "class",
    "method",
    "function",
    "type",
    "module",
    "namespace",
    "macro",
    "constant",
    "field",
    "variable",
]

# A line shows the earliest role in which it uses a name.
ROLES: tuple[Role, ...] = get_args(Role)
KINDS: tuple[Kind, ...] = get_args(Kind)

TYPES = frozenset({"enum", "interface", "struct", "class", "type"})
CALLABLES = frozenset({"method", "function", "macro"})
VALUES = frozenset({"constant", "field", "variable"})
