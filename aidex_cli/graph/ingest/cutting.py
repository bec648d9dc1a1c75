"""Cutting text into passages. They never overlap: recall looks at their neighbours instead."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from aidex_cli.graph.ingest.quotes import Quote

# In bytes of UTF-8, which follow meaning across scripts more closely than characters do. A small
# sentence model blurs anything longer, and the one thing that was said in it is lost.
SIZE = 300
# Two speakers share a passage only if one says less than this. A remark would be lost in the reply to it.
_BRIEF = 60

# A passage of a conversation starts with one of these. Neither is a word, so `user` stays worth searching.
MARKS = {"user": "\x1e", "assistant": "\x1f"}
_LABELS = {MARKS["user"]: "User: ", MARKS["assistant"]: "Assistant: "}
_MARKED = re.compile("([\x1e\x1f])")

# Where to cut, best first: after the first of these that lies in the second half of the room.
_BREAKS = (("\n\n",), ("\n", ". ", "? ", "! ", "。", "？", "！"), ("; ", "；", "，", " "))


def pieces(text: str) -> Iterator[str]:
    start, plain = 0, text.isascii()
    while start < len(text):
        room = text[start : start + SIZE]
        if not plain:
            room = room.encode()[:SIZE].decode(errors="ignore")
        if start + len(room) < len(text):
            room = room[: _break(room)]
        start += len(room)
        if piece := room.strip():
            yield piece


def packed(parts: Iterable[Quote]) -> list[Quote]:
    """Consecutive parts under one title, joined while they fit. What follows changes only the last."""
    quotes: list[Quote] = []
    size = 0
    for part in parts:
        length = len(part.text.encode())
        if quotes and size + length < SIZE and _together(quotes[-1], part):
            quotes[-1] = Quote(f"{quotes[-1].text}\n{part.text}", *quotes[-1][1:])
            size += length + 1
        else:
            quotes.append(part)
            size = length
    return quotes


def spoken(text: str) -> str:
    """Passages as they are read: each change of speaker is named."""
    opening, *rest = _MARKED.split(text)
    said, speaker = [opening], ""
    for mark, words in zip(rest[::2], rest[1::2], strict=True):
        said.append(words if mark == speaker else _LABELS[mark] + words)
        speaker = mark
    return "".join(said)


def turns(quotes: Iterable[Quote]) -> list[tuple[str, str, int]]:
    """A conversation's passages as its speakers, what each said before the other spoke, and when."""
    roles = {mark: role for role, mark in MARKS.items()}
    said = (
        (roles[mark], words.rstrip("\n"), quote.said_at)
        for quote in quotes
        for mark, words in re.findall("([\x1e\x1f])([^\x1e\x1f]*)", quote.text)
    )
    runs = (list(run) for _, run in groupby(said, itemgetter(0)))
    return [(run[0][0], "\n".join(words for _, words, _ in run), run[0][2]) for run in runs]


def unmarked(text: str) -> str:
    """Without our marks, or a terminal's colour codes, which would cling to the next word."""
    if "\x1b" in text:
        text = re.sub("\x1b\\[[0-9;]*m", "", text)
    return text.replace(MARKS["user"], " ").replace(MARKS["assistant"], " ")


def _together(first: Quote, second: Quote) -> bool:
    speakers = {first.text[0], second.text[0]}
    if speakers == _LABELS.keys() and min(len(first.text.encode()), len(second.text.encode())) >= _BRIEF:
        return False
    # A conversation that is taken up days later must not lend its old date to what is said then.
    return second.title in ("", first.title) and second.said_at - first.said_at < 6 * 3600


def _break(room: str) -> int:
    for marks in _BREAKS:
        end = 0
        for mark in marks:
            if (found := room.rfind(mark, len(room) // 2)) >= end:
                end = found + len(mark)
        if end:
            return end
    return len(room)
