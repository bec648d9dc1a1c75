"""What and where a span is."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from aidex_cli.code.index import Index
from aidex_cli.search.span_store import BITS, WHOLE


class Place(NamedTuple):
    path: str
    encoding: str
    prose: bool
    # A symbol's kind, `section` or `file`.
    kind: str
    name: str
    symbol: str
    line: int
    start_line: int
    end_line: int
    signature: str
    doc: str


def places_of(index: Index, ids: Iterable[int]) -> dict[int, Place]:
    rows = index.rows(
        f"""
        SELECT value, files.path, texts.encoding, prose,
            coalesce(kind, iif(title IS NULL, 'file', 'section')),
            coalesce(name, title, ''), coalesce(symbol, title, ''),
            coalesce(symbols.line, sections.line, 1), coalesce(start_line, sections.line, 1),
            coalesce(symbols.end_line, sections.end_line, max(texts.lines, 1)),
            coalesce(signature, ''), coalesce(doc, '')
        FROM json_each(?)
            JOIN texts ON texts.id = value >> {BITS} JOIN files ON files.id = texts.id
            LEFT JOIN symbols ON symbols.id = value LEFT JOIN sections ON sections.id = value
        WHERE coalesce(symbols.id, sections.id) OR value & {WHOLE} = {WHOLE}
        """,
        (json.dumps(sorted(ids)),),
    )
    return {id: Place._make(row) for id, *row in rows}
