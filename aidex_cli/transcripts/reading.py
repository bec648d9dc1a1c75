"""Streaming a transcript's file into a conversation: all of it, only its new part, or only its two ends."""

import io
import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, BinaryIO, NamedTuple

import orjson

from aidex_cli.core.errors import BadInput
from aidex_cli.core.report import warn
from aidex_cli.core.text import text_of
from aidex_cli.transcripts import answers
from aidex_cli.transcripts.agents import AGENTS
from aidex_cli.transcripts.conversation import Conversation, Json, Rewound, Turn

# A longer line holds a picture or a tool's output. Parsing it would take several times its size in memory.
MAX_LINE = 32 << 20
# A transcript that is one JSON object is parsed whole.
MAX_DOCUMENT = 128 << 20
# Each end of a file is read this far for a listing, and further only while no turn has been found.
_END = 64 << 10
_BACK_FOR_A_REQUEST, _BACK_FOR_A_TURN = 256 << 10, 16 << 20
_MARKED = 256
_BUFFER = 1 << 16


class Unreadable(BadInput):
    """The message names the file and the cause."""


class Place(NamedTuple):
    """Where a reading stopped."""

    offset: int
    # The length and checksum of the last bytes read, which tell a grown file from a rewritten one.
    marked: int
    checksum: int
    state: Any
    # Whether the last turn asks for a credential.
    asked: bool = False


class Reading(NamedTuple):
    conversation: Conversation
    place: Place
    # False if it stopped because it had as much text as was asked for.
    ended: bool
    # Lines that were passed over.
    damaged: int = 0


def read(agent: str, path: str, after: Place | None = None, characters: float = float("inf")) -> Reading:
    """The turns that follow `after`. If what came before has changed, all: `conversation.continued` tells."""
    if path.endswith(".json"):
        return _document(agent, path)
    if after:
        with suppress(Rewound), _opened(path) as file:
            _skip(file, after.offset - after.marked)
            if zlib.crc32(file.read(after.marked)) == after.checksum:
                return _lines(file, _reader(agent, path, after.state), after, characters)
        characters = float("inf")
    with _opened(path) as file:
        return _lines(file, _reader(agent, path), Place(0, 0, 0, None), characters)


def warn_of_damage(path: str, lines: int) -> None:
    if lines:
        warn(f"Skipped {lines} of the lines of {path}: damaged, or over {MAX_LINE >> 20} MiB.")


def glance(agent: str, path: str) -> tuple[Conversation, bool]:
    """The start and the end of a conversation, and whether that is all of it.

    An empty request among its turns stands for the part that was not read.
    """
    if path.endswith(".json") or (os.path.getsize(path) <= 2 * _END and not path.endswith(".zst")):
        return read(agent, path).conversation, True
    conversation = _reader(agent, path)
    with _opened(path) as file:
        offset = parsed = 0
        while (offset < _END or not conversation.characters) and (line := file.readline(MAX_LINE)):
            offset += len(line)
            if len(line) < MAX_LINE and (record := _record(line)):
                conversation.take(record)
                parsed += 1
        _require_records(path, parsed)
        tail, whole = _tail(file, offset, agent, path)
    for record in tail:
        conversation.take(record)
    conversation.finish()
    answers.mark(conversation.turns)
    if whole:
        return conversation, True
    if not conversation.turns:  # The end rewinds to somewhere in between.
        return read(agent, path).conversation, True
    conversation.turns.insert(
        len(conversation.turns) - len(_turns(agent, path, tail)), Turn("user", "", None)
    )
    return conversation, False


def _tail(file: BinaryIO, start: int, agent: str, path: str) -> tuple[list[Json], bool]:
    """The last records after `start`, back to the last request if that is near, and whether they are all."""
    if not file.seekable():
        pieces, left_out = [b"", b""], False
        while piece := file.read(_BACK_FOR_A_REQUEST):
            pieces, left_out = [pieces[1], piece], left_out or bool(pieces[0])
        return records(b"".join(pieces).split(b"\n")), not left_out
    size = file.seek(0, os.SEEK_END)
    length = _END
    while True:
        begin = file.seek(max(start, size - length))
        found = records(file.read().split(b"\n"))
        roles = {turn.role for turn in _turns(agent, path, found)}
        if (
            "user" in roles
            or begin == start
            or length >= (_BACK_FOR_A_REQUEST if roles else _BACK_FOR_A_TURN)
        ):
            return found, begin == start
        length *= 4


def _turns(agent: str, path: str, part: list[Json]) -> list[Turn]:
    conversation = _reader(agent, path)
    for record in part:
        conversation.take(record)
    conversation.finish()
    return conversation.turns


def _lines(file: BinaryIO, conversation: Conversation, start: Place, characters: float) -> Reading:
    offset, last = start.offset, b""
    parsed = damaged = 0
    while conversation.characters < characters and (line := file.readline(MAX_LINE)):
        if len(line) < MAX_LINE and (record := _record(line)):
            conversation.take(record)
            parsed += 1
        elif len(line) < MAX_LINE and not line.endswith(b"\n"):
            break  # The agent is still writing it.
        elif not line.isspace():
            damaged += line.endswith(b"\n")
        offset += len(line)
        last = line
    if damaged and not conversation.continued:
        _require_records(conversation.path, parsed)
    mark = (len(last[-_MARKED:]), zlib.crc32(last[-_MARKED:])) if last else (start.marked, start.checksum)
    ended = conversation.characters < characters
    state = conversation.finish()
    asked = answers.mark(conversation.turns, start.asked)
    return Reading(conversation, Place(offset, *mark, state, asked), ended, damaged)


def _document(agent: str, path: str) -> Reading:
    with _opened(path) as file:
        if os.fstat(file.fileno()).st_size > MAX_DOCUMENT:
            raise Unreadable(f"Skipped {path}: it is one JSON object of over {MAX_DOCUMENT >> 20} MiB.")
        data = file.read()
    record = _record((text_of(data) or "").encode(errors="replace"))
    _require_records(path, len(record))
    conversation = _reader(agent, path)
    conversation.take(record)
    state = conversation.finish()
    answers.mark(conversation.turns)
    return Reading(conversation, Place(0, 0, 0, state), ended=True)


def _require_records(path: str, count: int) -> None:
    if not count:
        raise Unreadable(f"Skipped {path}: it holds no JSON record in UTF-8.")


def _reader(agent: str, path: str, state: Any = None) -> Conversation:
    reader: type[Conversation] = import_module(f"{__package__}.formats.{AGENTS[agent].format}").Reader
    return reader(path, state)


def records(lines: Iterable[bytes]) -> list[Json]:
    return list(filter(None, map(_record, lines)))


def _record(line: bytes) -> Json:
    try:
        record = orjson.loads(line)
    except ValueError:
        try:  # The standard parser also takes half a surrogate pair, which JavaScript writes.
            record = json.loads(line.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError):
            return {}
    return record if isinstance(record, dict) else {}


def _skip(file: BinaryIO, length: int) -> None:
    if file.seekable():
        file.seek(length)
        return
    while length > 0 and (piece := file.read(min(length, MAX_LINE))):
        length -= len(piece)


@contextmanager
def _opened(path: str) -> Iterator[BinaryIO]:
    try:
        with open(path, "rb", buffering=_BUFFER) as file:
            if not path.endswith(".zst"):
                yield file
                return
            import zstandard

            try:
                stream: Any = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
                yield io.BufferedReader(stream, _BUFFER)
            except zstandard.ZstdError as error:
                raise Unreadable(f"Skipped {path}: {error}.") from None
    except OSError as error:
        raise Unreadable(f"Skipped {path}: {error.strerror}.") from None
