"""What the index keeps of one file, as it passes from a worker to the store."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Extracted(NamedTuple):
    # Why the file was not read. The fields after `digest` are then empty.
    skipped: str | None = None
    digest: bytes | None = None
    encoding: str | None = None
    lines: int | None = None
    symbols: Sequence[tuple[Any, ...]] = ()
    # The packed places of its names, and those names in lower case, one to a line.
    places: bytes = b""
    terms: str = ""
    # JSON arrays: [line, text] and [line, module, name, alias].
    comments: str = ""
    imports: str = ""
    # A checksum of each line, for the journal.
    checksums: bytes = b""
    # What search ranks (extract/spans.py). Prose has nothing else.
    spans: Sequence[tuple[Any, ...]] = ()
