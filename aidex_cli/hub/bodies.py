"""Request bodies as JSON values, read as leniently as the JavaScript that senders were written against."""

import json
import math
import zlib
from typing import Any, TypeGuard

import orjson

from aidex_cli.core.errors import BadInput

# orjson writes no deeper than 255, and a reply wraps what it was sent in a few more levels.
MAX_DEPTH = 200
_EITHER_HEADER = zlib.MAX_WBITS | 32


def parse(body: bytes, content_type: bytes) -> dict[str, Any] | list[Any]:
    """An object or an array. No body, or one that neither is nor claims to be JSON, reads as `{}`."""
    try:
        value = orjson.loads(body)
    except orjson.JSONDecodeError:
        text = body.decode(json.detect_encoding(body), "replace").strip()
        if not text or (b"json" not in content_type.lower() and text[0] not in "[{"):
            return {}
        value = _repaired(text)
    if not isinstance(value, dict | list):
        raise BadInput("the body must be a JSON object or array")
    if len(body) > 2 * MAX_DEPTH and _too_deep(value):
        raise BadInput(f"the body is nested more than {MAX_DEPTH} deep")
    return value


def inflated(body: bytes, encoding: bytes, limit: int) -> bytes | None:
    """A gzip or deflate body as it was before, or None if that is over the limit."""
    if encoding.lower() not in (b"gzip", b"deflate"):
        return body
    try:
        body = zlib.decompressobj(_EITHER_HEADER).decompress(body, limit + 1)
    except zlib.error:
        raise BadInput("the body is not compressed as its Content-Encoding says") from None
    return body if len(body) <= limit else None


def _repaired(text: str) -> Any:
    """What orjson refuses and JavaScript takes: a BOM, stray bytes, half an emoji, 1e999."""

    def number(text: str) -> float | None:
        return float(text) if math.isfinite(float(text)) else None

    try:
        value = json.loads(text, parse_float=number)
        return orjson.loads(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))
    except (ValueError, RecursionError):
        raise BadInput("the body is not valid JSON, or is nested too deeply") from None


def _too_deep(value: Any) -> bool:
    # Padding it to the limit of orjson's writer is many times faster than walking it.
    for _ in range(254 - MAX_DEPTH):
        value = [value]
    try:
        orjson.dumps(value)
    except orjson.JSONEncodeError:
        return True
    return False


def is_number(value: object) -> TypeGuard[float]:
    """`parse` lets no infinity through, so this means a finite one. A boolean is none."""
    return type(value) in (int, float)


def is_value(value: object) -> bool:
    return isinstance(value, str) or is_number(value)


def as_javascript(value: Any) -> Any:
    """7.0 as 7, which is how JavaScript writes it back. A typed client cannot read 7.0 into an integer."""
    return int(value) if type(value) is float and value.is_integer() and abs(value) <= 2**53 else value


def id_of(value: object) -> str:
    """An id without its surrounding space, or "" if it is no id."""
    return value.strip() if isinstance(value, str) else ""
