"""The sections of Markdown and reStructuredText."""

import re
from collections.abc import Iterator

from aidex_cli.code.extract.spans import LONGEST_SECTION, Span
from aidex_cli.search.words import parted, spaced

_LONGEST_TITLE = 120

_ADORNMENT = r"""(?P<mark>[-=~^"'`#*+:._])(?P=mark)+[ \t]*$"""
# What matters at the start of a line. Each match takes the line feed before it, which is quick to find.
_MARKDOWN = re.compile(
    r"\n(?: {0,3}(?:(?P<hashes>#{1,6})[ \t].*|(?P<mark>[-=])(?P=mark)+[ \t]*$)"
    r"|[ \t]*(?P<fence>`{3,}+(?!.*`)|~{3,}))",
    re.MULTILINE,
)
_RST = re.compile(r"\n" + _ADORNMENT, re.MULTILINE)
_FRONT_MATTER = re.compile(r"---\n.*?\n---$", re.DOTALL | re.MULTILINE)

Heading = tuple[int, int, str]


def sections(text: str, form: str) -> Iterator[Span]:
    """Each heading with the text up to the next. A long one is cut at blank lines."""
    lines = text.removesuffix("\n").split("\n")
    headings = list(_markdown(text, lines) if form == "markdown" else _rst(text, lines))
    ends = [*(row for row, _, _ in headings), len(lines)]
    trail: list[tuple[int, str]] = []
    for (start, level, title), end in zip([(0, 0, ""), *headings], ends, strict=True):
        title = title[:_LONGEST_TITLE]
        trail = [*(each for each in trail if each[0] < level), (level, title)]
        above = " ".join(name for _, name in trail[:-1])
        for first, last in _cut(lines, start, end):
            body = parted("\n".join(lines[first:last]))
            # Only the first part is named by the heading. The rest merely stand under it.
            name, about = (title, above) if first == start else ("", f"{above} {title}")
            yield Span(None, spaced(name), parted(about), body, (first + 1, last, title))


def _markdown(text: str, lines: list[str]) -> Iterator[Heading]:
    front = _FRONT_MATTER.match(text)
    skipped, fence = front[0].count("\n") + 1 if front else 0, ""
    for row, found in _rows(_MARKDOWN, text):
        if row < skipped:
            continue
        if marks := found["fence"]:
            closes = fence and marks.startswith(fence) and lines[row].strip() == marks
            fence = "" if closes else fence or marks
        elif fence:
            continue
        elif found["hashes"]:
            title = lines[row].strip().lstrip("#").strip()
            yield row, len(found["hashes"]), title.rstrip("# ") if " #" in title else title
        elif row > skipped and re.match(r" {0,3}[^\s#>|`~=*-]", lines[row - 1]):
            yield row - 1, 1 if found["mark"] == "=" else 2, lines[row - 1].strip()


def _rst(text: str, lines: list[str]) -> Iterator[Heading]:
    """A style's level is the order in which it first appears."""
    styles: dict[tuple[str, bool], int] = {}
    for row, found in _rows(_RST, text):
        title = lines[row - 1].strip() if row else ""
        if re.search(r"[^\W_]", title) and len(lines[row]) >= min(len(title), 4):
            overlined = row > 1 and lines[row - 2] == lines[row]
            level = styles.setdefault((found["mark"], overlined), len(styles) + 1)
            yield row - 1 - overlined, level, title


def _rows(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, re.Match[str]]]:
    text, row, counted = "\n" + text, 0, 0
    for found in pattern.finditer(text):
        row += text.count("\n", counted, found.start())
        counted = found.start()
        yield row, found


def _cut(lines: list[str], start: int, end: int) -> Iterator[tuple[int, int]]:
    """Ranges of rows, with no blank line at either end."""
    while start < end:
        stop = end
        if end - start > LONGEST_SECTION * 3 // 2:
            rows = range(start + LONGEST_SECTION, start + LONGEST_SECTION * 3 // 2)
            # Before a line that is not indented, so that a block of code stays whole if it can.
            stop = next((row for row in rows if not lines[row - 1] and lines[row][:1].strip()), rows[-1])
        first, last = start, stop
        while first < last and not lines[first].strip():
            first += 1
        while first < last and not lines[last - 1].strip():
            last -= 1
        if first < last:
            yield first, last
        start = stop
