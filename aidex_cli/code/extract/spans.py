"""A source file as the spans that search ranks. Each line belongs to one: the innermost definition's."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from aidex_cli.search.words import parted

# Code outside any definition, and prose, are cut into sections of about this many lines.
LONGEST_SECTION = 40


class Span(NamedTuple):
    """A row of `span_words`. With neither `symbol` nor `section` it is the rest of the file."""

    # Its place among the file's definitions.
    symbol: int | None
    name: str
    about: str
    body: str
    # A row of `sections`: line, end line and title.
    section: tuple[int, int, str] | None = None


def spans(text: str, symbols: Sequence[tuple[Any, ...]]) -> Iterator[Span]:
    lines = parted(text).removesuffix("\n").split("\n")
    owned: dict[int, list[str]] = {}
    loose: list[range] = []
    # The definitions that are open, each with its last line.
    around: list[tuple[int, int]] = []
    done = 0

    def give(until: int) -> None:
        nonlocal done
        while around and done < until:
            place, end = around[-1]
            if end > done:
                owned[place] += lines[done : min(end, until)]
                done = min(end, until)
            if end <= until:
                around.pop()
        if done < until:
            loose.append(range(done, until))
            done = until

    for place, (_, _, kind, _, start, end, *_) in enumerate(symbols):
        # A field says what its type is, and little alone.
        if kind not in ("field", "namespace"):
            give(start - 1)
            owned[place] = []
            around.append((place, end))
    give(len(lines))

    for place, body in owned.items():
        name, symbol, _, _, _, _, signature, doc, *_ = symbols[place]
        about = parted(f"{symbol[: -len(name)]} {signature} {doc or ''}")
        split = parted(name)
        yield Span(place, name if split == name else f"{name} {split}", about, "\n".join(body))
    rest = []
    for rows in loose:
        if len(rows) < LONGEST_SECTION:
            rest += lines[rows.start : rows.stop]
            continue
        for start in rows[::LONGEST_SECTION]:
            end = min(start + LONGEST_SECTION, rows.stop)
            yield Span(None, "", "", "\n".join(lines[start:end]), (start + 1, end, ""))
    yield Span(None, "", "", "\n".join(rest))
