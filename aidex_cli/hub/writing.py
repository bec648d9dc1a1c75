"""Sending entries to the hub: one message, or a stream of plain and JSON lines."""

import codecs
import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from aidex_cli.core import durations, nesting
from aidex_cli.core.errors import BadInput, StoreError
from aidex_cli.core.records import Record
from aidex_cli.core.service import Running
from aidex_cli.core.text import encoding_of
from aidex_cli.hub.client import ask

# A longer line becomes several entries, so a stream with no line ends needs no more memory than another.
MAX_CHARACTERS = 65_536
# Every entry of a request repeats the defaults, which may be long.
_REPEATED_BYTES = 4 << 20
_CONTINUATIONS = bytes(range(0x80, 0xC0))
_RECORD_FIELDS = {"id", "time", "level", "source", "message", "data"}
# Colours and cursor movements, which programs print for a terminal.
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# pino and bunyan number their levels.
_NUMBERED_LEVELS = {10: "debug", 20: "debug", 30: "info", 40: "warn", 50: "error", 60: "error"}


def send(hub: Running, batches: Iterable[list[Record]]) -> Record:
    """How many entries were written, and the id of the last."""
    count, last = 0, None
    for entries in filter(None, batches):
        written = ask(hub, "/aidex/write", entries=entries)
        count, last = count + written["count"], written["id"] or last
        if written["problem"]:
            raise StoreError(written["problem"])
    return {"id": last, "count": count}


def json_or_text(text: str) -> Any:
    """The value that `text` spells in JSON, or else the text itself."""
    with suppress(ValueError):
        return nesting.loads(text, _exactly)
    return text


def _finite(text: str) -> float | str:
    return float(text) if math.isfinite(float(text)) else text


def _integer(text: str) -> int | str:
    return int(text) if abs(int(text)) < 2**63 else text


# A number that the hub would drop or round stays text.
_exactly = json.JSONDecoder(parse_float=_finite, parse_constant=_finite, parse_int=_integer).decode


def check_size(what: str, *texts: str | None) -> None:
    if sum(len(text or "") for text in texts) > MAX_CHARACTERS:
        raise BadInput(f"{what} is over {MAX_CHARACTERS:,} characters. Send less.")


def defaults_of(level: str, source: str, data: str | None) -> Record:
    """What an entry has unless its line says otherwise."""
    check_size("The data with its source", source, data)
    return {"level": level, "source": source, **({"data": json_or_text(data)} if data else {})}


def message(text: str, defaults: Record) -> list[Record]:
    if not text.strip():
        raise BadInput("The message is empty. Give some text, or - to read standard input.")
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"The message is over {MAX_CHARACTERS:,} characters. Send less, or pipe it to -.")
    return [{**defaults, "message": text}]


def streamed(chunks: Iterable[bytes], defaults: Record) -> Iterator[list[Record]]:
    """The entries of each chunk's complete lines, as soon as it is read."""
    rest, most = "", max(1, _REPEATED_BYTES // len(json.dumps(defaults)))
    for text in _decoded(chunks):
        *lines, rest = (rest + text).replace("\r", "\n").split("\n")
        whole = len(rest) - len(rest) % MAX_CHARACTERS
        lines, rest = [*lines, rest[:whole]], rest[whole:]
        pieces = (
            line[at : at + MAX_CHARACTERS] for line in lines for at in range(0, len(line), MAX_CHARACTERS)
        )
        plain = (_ESCAPES.sub("", piece) if "\x1b" in piece else piece for piece in pieces)
        entries = [{**defaults, **_entry(line)} for line in plain if line.strip()]
        yield from (entries[at : at + most] for at in range(0, len(entries), most))


def _decoded(chunks: Iterable[bytes]) -> Iterator[str]:
    """Text that ends in a line feed.

    A build's output comes from many programs, so each read's whole lines are decoded by themselves.
    """
    chunks = iter(chunks)
    first = next(chunks, b"")
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # Its lines do not end in one byte.
        yield from codecs.iterdecode(chain([first], chunks), "utf-16", "replace")
    else:
        yield from (
            each.decode() if each.isascii() else _text(each) for each in _whole(chain([first], chunks))
        )
    yield "\n"


def _text(data: bytes) -> str:
    return data.decode(encoding_of(data) or "utf-8", "replace")


def _whole(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, cut after line ends or, in a line that goes on and on, between UTF-8 characters."""
    rest = b""
    for chunk in chunks:
        rest += chunk
        end = max(rest.rfind(b"\n"), rest.rfind(b"\r")) + 1
        if len(rest) - end > MAX_CHARACTERS:
            end = max(len(rest.rstrip(_CONTINUATIONS)) - 1, len(rest) - 4)
        yield rest[:end]
        rest = rest[end:]
    yield rest


def _entry(line: str) -> Record:
    """A JSON line with a message gives its own fields, and any others become `data`."""
    fields = json_or_text(line) if line.lstrip().startswith("{") else None
    key = isinstance(fields, dict) and next((key for key in ("message", "msg") if fields.get(key)), None)
    if not key or fields is None:
        return {"message": line}
    if fields.keys() <= _RECORD_FIELDS and "time" in fields:  # One of ours, which will get a new id.
        fields.pop("id", None)
    entry = {"message": fields.pop(key)}
    entry.update((name, fields.pop(name)) for name in ("level", "source") if fields.get(name))
    if isinstance(entry.get("level"), int):
        entry["level"] = _NUMBERED_LEVELS.get(entry["level"])
    for name in ("time", "timestamp"):
        with suppress(KeyError, BadInput):
            entry["timestamp"] = round(durations.past(str(fields[name])) * 1000)
            del fields[name]
    if fields:
        entry["data"] = fields["data"] if fields.keys() == {"data"} else fields
    return entry
