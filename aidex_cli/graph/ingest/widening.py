"""Showing a passage with the words around it."""

import json

from aidex_cli.graph.ingest import cutting

# Bytes of JSON that a passage's text may take with its neighbours, so that five leave room for facts.
_SHOWN = 760


def widened(texts: list[str], at: int) -> str:
    """A passage with as much as fits of what came after it, and before."""
    before, text, after = "".join(texts[:at]), texts[at], "".join(texts[at + 1 :])
    room = max(0, _SHOWN - _size(cutting.spoken(text)))
    after = _fitted(after, room - min(_size(before), room // 3))
    before = _fitted(before, room - _size(after), from_end=True)
    return cutting.spoken("\n".join(filter(None, (before, text, after))))


def _fitted(text: str, room: int, *, from_end: bool = False) -> str:
    size = _size(cutting.spoken(text))
    if size <= room:
        return text
    length = len(text) * room // size
    if length < 30:
        return ""
    if not from_end:
        return text[:length].rsplit(" ", 1)[0].rstrip("\x1e\x1f\n") + "…"
    kept = text[-length:].split(" ", 1)[-1]
    speaker = [mark for mark in text[: -len(kept) or None] if mark in cutting.MARKS.values()][-1:]
    return f"{''.join(speaker)}…{kept}"


def _size(text: str) -> int:
    return len(json.dumps(text, ensure_ascii=False).encode())
