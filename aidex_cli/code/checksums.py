"""A file's lines as numbers, for telling which of them are new."""

from array import array
from zlib import crc32


def line_checksums(source: bytes) -> bytes:
    """Four bytes for each line of UTF-8 text. Indentation is no part of a line's text."""
    return array("I", map(crc32, map(bytes.strip, source.split(b"\n")))).tobytes()
