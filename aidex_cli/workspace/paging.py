"""Long texts, cut for a caller that gets a page at a time."""

from collections.abc import Iterable, Iterator

from aidex_cli.core.records import Record

# Two pieces, once escaped as JSON, fit one page of MCP.
_PIECE = 3400


def paged(records: Iterable[Record], capped: bool) -> Iterable[Record]:
    """If `capped`, a long text goes on in further records, marked `continued`."""
    return (piece for record in records for piece in _in_pieces(record)) if capped else records


def _in_pieces(record: Record) -> Iterator[Record]:
    long = {
        field: _pieces(text) for field, text in record.items() if isinstance(text, str) and len(text) > _PIECE
    }
    yield {**record, **{field: next(pieces) for field, pieces in long.items()}}
    names = {field: record[field] for field in ("id", "task", "key") if field in record}
    for field, pieces in long.items():
        yield from ({**names, "continued": True, field: piece} for piece in pieces)


def _pieces(text: str) -> Iterator[str]:
    """They add up to `text`, and end with a line where one ends in their second half."""
    while len(text) > _PIECE:
        end = text.rfind("\n", _PIECE // 2, _PIECE) + 1 or _PIECE
        yield text[:end]
        text = text[end:]
    yield text
