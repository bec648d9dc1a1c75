"""Changing one value in JSON that may have comments and trailing commas, and no other character."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from aidex_cli.core import nesting

Path = Sequence[str | int]

# A string or comment that never ends is matched too, and kept, or each later start would be tried in turn.
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING}|/\*(?!.*?\*/).*)|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(rf"({_STRING}|[\[{{]\s*,)|,(?=\s*[\]}}])")
_BETWEEN = re.compile(r"[\s,:]*")
_SPACE = " \t\r\n"

_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    start: int
    value: int
    end: int


def loads(text: str) -> Any:
    """An empty file is an empty object. Raises ValueError, with the line, for what is not JSON."""
    plain = _blank(_LAST_COMMA, _blank(_COMMENT, text))
    return nesting.loads(plain) if plain.strip() else {}


def get(text: str, path: Path) -> Any:
    """The object member at `path`, or None."""
    value = loads(text)
    for depth, key in enumerate(path):
        if not isinstance(value, dict):
            raise ValueError(f"{'.'.join(map(str, path[:depth])) or 'its top level'} is not an object")
        if (value := value.get(key)) is None:
            break
    return value


def put(text: str, path: Path, value: Any) -> str:
    """Set a value, making the containers that lead to it. An index past the end appends."""
    if not _blank(_COMMENT, text).strip():
        text += newline_of(text) * bool(text and not text.endswith("\n")) + "{}" + newline_of(text)
    bare = _blank(_COMMENT, text)
    plain = _blank(_LAST_COMMA, bare)
    member, depth = _descend(plain, path)
    missing = path[depth:]
    opened = bool(missing) and plain[member.value] in "{["
    for key in reversed(missing[opened:]):
        value = {key: value} if isinstance(key, str) else [value]
    margin = _margin(text, member.start)
    if not opened:
        return text[: member.value] + _render(text, value, margin) + text[member.end :]

    newline, close = newline_of(text), member.end - 1
    last = max(_members(plain, member.value).values(), default=None)
    inner = _margin(text, last.start) if last and "\n" in text[member.value : last.start] else None
    inner = margin + _step(text) if inner is None else inner
    name = f"{json.dumps(missing[0])}: " if isinstance(missing[0], str) else ""
    added = newline + inner + name + _render(text, value, inner)
    at = len(text[:close].rstrip(_SPACE))  # After any comment about the last member.
    if last is None:
        return text[:at] + added + (newline + margin) * ("\n" not in text[at:close]) + text[at:]
    if "," in bare[last.end : close]:
        return text[:at] + added + "," + text[at:]
    return text[: last.end] + "," + text[last.end : at] + added + text[at:]


def remove(text: str, path: Path) -> str:
    """Remove a value that is there, and the containers that it alone filled."""
    bare = _blank(_COMMENT, text)
    plain = _blank(_LAST_COMMA, bare)
    member, parent = _descend(plain, path)[0], _descend(plain, path[:-1])[0]
    around = text[parent.value + 1 : member.start] + text[member.end : parent.end - 1]
    if path[1:] and not around.strip(_SPACE + ","):
        return remove(text, path[:-1])
    before, after = text[: member.start], text[member.end :]
    if comma := re.match(r"\s*,", bare[member.end :]):
        after = after[: comma.end() - 1] + after[comma.end() :]
    elif (lead := bare[: member.start].rstrip()).endswith(","):
        before = before[: len(lead) - 1] + before[len(lead) :]
    # The line break before it may be what ends a comment.
    commented = before.rstrip(_SPACE) != before[: len(_blank(_COMMENT, before).rstrip())]
    if not commented or after.lstrip(" \t").startswith(("\r", "\n")):
        before = before.rstrip(_SPACE)
    return before + after


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Spaces in place of what `pattern` finds outside strings, so that positions and lines stay."""
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


def _descend(plain: str, path: Path) -> tuple[_Member, int]:
    """The deepest value on `path` that exists, and how many steps lead to it."""
    start = len(plain) - len(plain.lstrip())
    member = _Member(start, start, len(plain.rstrip()))
    for depth, key in enumerate(path):
        members = _members(plain, member.value) if plain[member.value] in "{[" else {}
        if key not in members:
            return member, depth
        member = members[key]
    return member, len(path)


def _members(plain: str, opening: int) -> dict[str | int, _Member]:
    def skip(at: int) -> int:
        return found.end() if (found := _BETWEEN.match(plain, at)) else at

    members: dict[str | int, _Member] = {}
    start = skip(opening + 1)
    while plain[start] not in "}]":
        key, at = _decode(plain, start) if plain[opening] == "{" else (len(members), start)
        value = skip(at)
        members[key] = _Member(start, value, _decode(plain, value)[1])
        start = skip(members[key].end)
    return members


def _margin(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _step(text: str) -> str:
    return found[1] if (found := re.search(r'^([ \t]+)"', text, re.MULTILINE)) else "  "


def _render(text: str, value: Any, margin: str) -> str:
    return json.dumps(value, indent=_step(text)).replace("\n", newline_of(text) + margin)
