"""`--format text`: lines that editors can jump to, and tables for everything else."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from unicodedata import east_asian_width

from aidex_cli.core.records import Record
from aidex_cli.shell.call import json_line

# Stored text must not be able to drive the terminal.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def harmless(text: str) -> str:
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


def lines(records: Iterable[Record], templates: Sequence[str], *, streaming: bool) -> Iterator[str]:
    filled = ((_fill(record, templates), record) for record in records)
    for tabular, run in groupby(filled, key=lambda pair: pair[0] is None):
        if not tabular:
            yield from (harmless(text or "") for text, _ in run)
        elif streaming:
            yield from ("  ".join(map(_cell, record.values())) for _, record in run)
        else:
            yield from _table([record for _, record in run])


def _fill(record: Record, templates: Sequence[str]) -> str | None:
    fields = {name: json_line(value) if isinstance(value, dict) else value for name, value in record.items()}
    for template in templates:
        try:
            return template.format_map(fields) + "  (uncertain)" * (record.get("certain") is False)
        except KeyError:
            continue
    return None


def _cell(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(_cell, value))
    return harmless(re.sub(r"\s*[\n\t]\s*", " ", value) if isinstance(value, str) else json_line(value))


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (east_asian_width(letter) in "WF") for letter in text)


def _table(records: list[Record]) -> Iterator[str]:
    columns = list(dict.fromkeys(field for record in records for field in record))
    rows = [[_cell(record.get(column, "")) for column in columns] for record in records]
    if len(columns) > 1:  # A single column stays bare, for xargs and fzf.
        rows.insert(0, [column.upper() for column in columns])
    widths = [max(map(_width, cells)) for cells in zip(*rows, strict=True)]
    for row in rows:
        padded = (cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
        yield "  ".join(padded).rstrip()
