"""Where a file uses each name, packed as one value so that a file is one row however many names it has.

Each name is a line, `NAME<tab>CODE CODE ...`, and a code holds a line number and a role.
"""

import re
from collections.abc import Iterator, Mapping

from aidex_cli.code.kinds import ROLES, Role

ROLE_BITS = 2


def pack(codes: Mapping[bytes, list[int]]) -> bytes:
    lines = [b"\n%b\t%b" % (name, " ".join(map(str, found)).encode()) for name, found in codes.items()]
    return b"".join(lines) + b"\n"


def names(packed: bytes) -> list[str]:
    return re.findall(r"\n([^\t]+)\t", packed.decode())


def places(packed: bytes, name: str) -> Iterator[tuple[int, Role]]:
    """Each line that uses `name`, with its role there, in no order."""
    key = f"\n{name}\t".encode()
    start = packed.find(key)
    if start >= 0:
        start += len(key)
        for code in map(int, packed[start : packed.index(b"\n", start)].split()):
            yield code >> ROLE_BITS, ROLES[code & ((1 << ROLE_BITS) - 1)]


def everything(packed: bytes) -> Iterator[tuple[str, int, Role]]:
    """Each name with each of its places."""
    for name, codes in re.findall(r"\n([^\t]+)\t([^\n]*)", packed.decode()):
        for code in map(int, codes.split()):
            yield name, code >> ROLE_BITS, ROLES[code & ((1 << ROLE_BITS) - 1)]
