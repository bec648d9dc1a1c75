"""What a file imports, for resolving names to the files that define them."""

import re
from bisect import bisect

from aidex_cli.code.extract.syntax import Captures, text

# The line, the module as written, the name taken from it ("*" for all), and what this file calls it.
Import = tuple[int, str, str | None, str | None]


def imports(source: bytes, captures: Captures) -> list[Import]:
    """One row for each name taken from a module, or for a module taken whole.

    Within an `@import.statement`, a name belongs to the nearest module before it, else the first after it.
    An alias renames the name or module before it, else the one after it.
    """
    statements = sorted({node.byte_range for node in captures["import.statement"]})
    grouped: dict[tuple[int, int], list[tuple[int, str, int, str]]] = {}
    for part in ("module", "name", "alias", "path"):
        for node in {node.start_byte: node for node in captures[f"import.{part}"]}.values():
            at = bisect(statements, (node.start_byte, len(source))) - 1
            if at >= 0 and node.end_byte <= statements[at][1]:
                spelled = "".join(text(source, node).split()).strip("\"'`<>")
                start, line = node.start_byte, node.start_point[0] + 1
                pieces = grouped.setdefault(statements[at], [])
                if part != "path":
                    pieces.append((start, part, line, spelled))
                elif path := re.fullmatch(r"(.+)(?:\.|::)(.+)", spelled):
                    pieces += [(start, "module", line, path[1]), (start, "name", line, path[2])]
                else:
                    pieces.append((start, "module", line, spelled))
    return [row for _, pieces in sorted(grouped.items()) for row in _rows(sorted(pieces))]


def _rows(pieces: list[tuple[int, str, int, str]]) -> list[Import]:
    module = next((spelled for _, part, _, spelled in pieces if part == "module"), "")
    takes_names = any(part == "name" for _, part, _, _ in pieces)
    rows: list[Import] = []
    waiting = None
    for _, part, line, spelled in pieces:
        if part == "module":
            module = spelled
            if waiting or not takes_names:
                rows.append((line, module, None, waiting))
                waiting = None
        elif part == "name":
            rows.append((line, module, spelled, None))
        elif rows and rows[-1][3] is None:
            rows[-1] = (*rows[-1][:3], spelled)
        else:
            waiting = spelled
    return rows
