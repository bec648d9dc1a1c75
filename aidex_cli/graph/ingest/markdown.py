"""One Markdown note: its aliases, tags and links, and its text under its headings."""

import posixpath
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple
from urllib.parse import unquote

import yaml
from markdown_it import MarkdownIt

SUFFIXES = (".md", ".markdown", ".mdx")

# The parser can take quadratic time over block quotes, so it is given their content without the marks.
_PARSER = MarkdownIt("commonmark").disable(["inline", "text_join", "blockquote"])
_QUOTE_MARKS = re.compile(r"^ {0,3}(?:> ?)+", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)")
_LONGEST_FRONT_MATTER = 20_000
# The time that YAML takes grows with the square of the depth of brackets.
_DEEPEST = 20
_NOT_PROSE = re.compile(r"``.{1,500}?``|`[^`\n]{1,500}`|%%.{0,2000}?%%|<[a-zA-Z][^<>]{0,500}>", re.DOTALL)
_WIKILINK = re.compile(r"\[\[([^\[\]\n|#^]{0,250})(?:[|#^][^\[\]\n]{0,500})?\]\]")
_LINK = re.compile(
    r"\]\(<?([^()<>\n#:]{1,250}\.(?:md|markdown|mdx))(?:#[^()\n]{0,200})?>?(?: \"[^\"\n]{0,200}\")?\)"
)
_DEFINED = re.compile(r"[^:#]+\.(?:md|markdown|mdx)(?=#|$)")
# An image pasted as data, and the drawing that Obsidian's Excalidraw keeps in a comment.
_PICTURE = re.compile(
    r"data:[\w/+.-]{1,50};base64,[\w+/=]+|^#{1,2} Drawing\n```(?:compressed-)?json\n[^`]*```", re.MULTILINE
)
_TAG = re.compile(r"(?<!\S)#(?![\d/-]+(?![\w/-]))([\w/-]{1,100})")
_ATTACHMENT = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|bmp|avif|pdf|mp[34]|wav|m4a|ogg|flac|webm|mov|mkv|canvas|base|zip)$", re.I
)


class Block(NamedTuple):
    heading: str
    line: int
    text: str


class Note(NamedTuple):
    aliases: list[str]
    tags: list[str]
    # Targets as they are written, without a suffix. One that is relative to the note starts with a dot.
    links: list[str]
    date: str
    blocks: list[Block]
    # Why its front matter was read as plain text, if it was.
    fault: str


def without_pictures(text: str) -> str:
    """Every other line stays where it was."""
    return _PICTURE.sub(lambda picture: "\n" * picture[0].count("\n"), text)


def parse(text: str) -> Note:
    front = _FRONT_MATTER.match(text[:_LONGEST_FRONT_MATTER])
    fields, fault = _fields(front[1]) if front else ({}, "")
    skipped = front[0].count("\n") if front else 0
    body = text[front.end() :] if front else text
    blocks = [Block("", 1, front[1])] if front else []
    prose = []
    lines = body.split("\n")
    found: dict[str, Any] = {}
    tokens = _PARSER.parse(_QUOTE_MARKS.sub("", body), found)
    heading = ""
    for at, token in enumerate(tokens):
        if token.type == "inline":
            prose.append(_NOT_PROSE.sub(" ", token.content))
        if token.type == "heading_open":
            heading = tokens[at + 1].content
        if token.level == 0 and token.map:
            start, stop = token.map
            blocks.append(Block(heading, skipped + start + 1, "\n".join(lines[start:stop])))
    said = "\n".join(prose)
    links = [
        target.strip().removesuffix("\\")
        for target in _WIKILINK.findall(f"{front[1] if front else ''}{said}")
    ]
    defined = (_DEFINED.match(each["href"]) for each in found.get("references", {}).values())
    targets = (*_LINK.findall(said), *(each[0] for each in defined if each))
    links += [posixpath.join(".", _storable(unquote(target))) for target in targets]
    listed = (tag for each in _values(fields, "tags", "tag") for tag in each.split())
    tags = (tag.strip("#/").lower() for tag in (*listed, *_TAG.findall(said)))
    return Note(
        list(dict.fromkeys(_values(fields, "aliases", "alias", "title"))),
        list(dict.fromkeys(filter(None, tags))),
        list(dict.fromkeys(stem(link) for link in links if link and not _ATTACHMENT.search(link))),
        next(_values(fields, "date", "created"), ""),
        blocks,
        fault,
    )


def stem(path: str) -> str:
    name, suffix = posixpath.splitext(path)
    return name if suffix.lower() in SUFFIXES else path


def _fields(front: str) -> tuple[dict[str, Any], str]:
    """One bad property, such as a title with a colon in it, does not cost the others."""
    if (fields := _loaded(front)) is not None:
        return fields, ""
    each = (_loaded(text) or {} for text in re.split(r"\n(?=\w)", front))
    return {name: value for one in each for name, value in one.items()}, "its front matter is not valid YAML"


def _loaded(text: str) -> dict[str, Any] | None:
    if (
        max(accumulate(1 if each in "[{" else -1 for each in re.findall(r"[][{}]", text)), default=0)
        > _DEEPEST
    ):
        return None
    try:
        # This loader makes every value a string, so that `no` and `1.10` stay what they say.
        fields = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):  # The last two for a bad escape.
        return None
    return {str(name).lower(): value for name, value in fields.items()} if isinstance(fields, dict) else {}


def _values(fields: dict[str, Any], *names: str) -> Iterator[str]:
    for name in names:
        value = fields.get(name, [])
        listed = value.split(",") if isinstance(value, str) and name != "title" else value
        for each in listed if isinstance(listed, list) else [listed]:
            if isinstance(each, str) and 0 < len(each.strip()) <= 200:
                yield " ".join(_storable(each).split())


def _storable(text: str) -> str:
    """Escapes can spell a NUL, and an emoji as the two halves that JSON uses."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "\ufffd")
