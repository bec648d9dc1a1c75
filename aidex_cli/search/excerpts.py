"""The one line of text that a hit in a file is shown with."""

from collections import Counter

from aidex_cli.code.source import read_lines
from aidex_cli.search import words
from aidex_cli.search.places import Place
from aidex_cli.search.question import Question

_WIDTH = 200
_SIGNATURE = 130
# No more than this is looked through for the best part.
_LINES, _CHARACTERS = 2000, 4000


def excerpt(root: str, place: Place, question: Question) -> tuple[int, str]:
    """A hit's line and text: for a definition its signature, and the line that adds most of the question."""
    lines = lines_of(root, place)[:_LINES]

    def cut(text: str, width: int = _WIDTH) -> str:
        return words.excerpt(text[:_CHARACTERS], question.text, width)

    if place.prose:
        body = (line for line in lines if any(map(str.isalnum, line)) and line.strip("# \t") != place.name)
        return place.line, cut(" ".join(body)) or place.name
    row = best_row(lines, question, place.signature)
    if not place.signature:
        row = next((at for at, line in enumerate(lines) if line.strip()), 0) if row is None else row
        return place.line + row * (place.kind == "file"), cut("".join(lines[row : row + 1]))
    signature = place.signature if len(place.signature) <= _SIGNATURE else place.signature[:_SIGNATURE] + "…"
    more = place.doc if row is None else lines[row].strip().strip('"#/* ')
    if not more or more.rstrip(" {:;,") in place.signature:
        return place.line, signature
    return place.line, f"{signature} … {cut(more, _WIDTH - len(signature))}"


def lines_of(root: str, place: Place) -> list[str]:
    return read_lines(root, place.path, place.encoding, place.end_line)[place.start_line - 1 : place.end_line]


def best_row(lines: list[str], question: Question, shown: str = "") -> int | None:
    """The first line with most of the words that `shown` lacks, if any has one."""
    missing = [word.start for word in question.words if word.start not in shown.lower()]
    lowered = list(map(str.lower, lines))
    counts = Counter(row for start in missing for row, line in enumerate(lowered) if start in line)
    return max(sorted(counts), key=counts.__getitem__, default=None)
