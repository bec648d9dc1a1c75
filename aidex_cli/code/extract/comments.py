"""Comments, and how they and decorators lead up to a definition."""

import re
from bisect import bisect_left

from aidex_cli.code.extract.syntax import Captures, last_line, text

_LONGEST_DOC = 160
_DOC_LINES = 20

_QUOTED = re.compile(r"""(?:@\w+ )?(?:[rRuU]{0,2}|~[sS])("{3}|'{3}|"|')(.*)\1""", re.DOTALL)
_DELIMITERS = re.compile(
    r"(\*+/|-\}|^\s*-*\]\]|-->)\s*$|^\s*(/\*+[!<]?|//[/!]*<?|#+:?|--+(?:\[\[|\s?\|)?|\{-\s?\|?|\*+(?!/)|=begin)"
)
_MARKUP = re.compile(r"</?(?:summary|para|p|remarks)>|^\s*[@\\]brief\b")
_LETTER = re.compile(r"[^\W_]")
# A comment's description, if it has one, has ended before a licence or these tags.
_NO_DESCRIPTION = ("Copyright ", "SPDX-", "Licensed ", "©", "@param", "@return", "<param", "<returns")
# Lines that speak to a tool.
_DIRECTIVE = re.compile(
    r"!/|@ts-|#(?:end)?region\b|MARK:|go:\w|nolint|NOLINT|no(?:qa|sec)\b|(?:type|pragma): ?(?:ignore|no)"
    r"|(?:pylint|pyright|rubocop|swiftlint|phpcs|fmt|frozen_string_literal):|clang-format o"
    r"|(?:eslint|tslint|prettier|biome|istanbul|shellcheck|luacheck)[ :-] ?(?:disable|enable|ignore)"
)
_SEPARATOR = re.compile(rb"[ \t;,]*")
_CONDITION = re.compile(rb"^[ \t]*#(?:if|ifn?def|elif|else|endif)\b.*", re.MULTILINE)
_STRING = re.compile(rb"""[a-zA-Z]{0,2}["']""")
_DOC_BLOCK = re.compile(rb"/\*\*\s")
_INDENT = re.compile(rb"\s*+")
_LINE_END = re.compile(rb"[ \t]*\n")


def comments(source: bytes, captures: Captures) -> list[tuple[int, str]]:
    """Each comment's first line number and text, in order."""
    found = {node.start_byte: node for node in captures["comment"]}
    return [(node.start_point[0] + 1, text(source, node).rstrip()) for _, node in sorted(found.items())]


def first_doc_line(doc: str) -> str | None:
    """The first line of a doc comment or docstring that says something, without its delimiters."""
    quoted = _QUOTED.fullmatch(doc)
    for line in (quoted[2] if quoted else doc).split("\n", _DOC_LINES)[:_DOC_LINES]:
        line = (line if quoted else _MARKUP.sub("", _DELIMITERS.sub("", line))).strip()
        if not quoted and line.startswith(_NO_DESCRIPTION):
            break
        if _LETTER.search(line) and (quoted or not _DIRECTIVE.match(line)):
            return line[:_LONGEST_DOC]
    return None


class Leading:
    """The comments and `@attached` nodes of a file, for finding what stands before a definition."""

    def __init__(self, source: bytes, captures: Captures) -> None:
        self._source = source
        self._spans = sorted({node.byte_range for node in captures["comment"]})
        self._starts = [start for start, _ in self._spans]
        self._attached = {node.start_byte: node.end_byte for node in captures["attached"]}
        # Those that have their lines to themselves, by the last of them.
        self._by_last_line: dict[int, tuple[int, int, int, bool]] = {}
        for is_comment, nodes in ((True, captures["comment"]), (False, captures["attached"])):
            for node in nodes:
                (row, column), (start, end) = node.start_point, node.byte_range
                alone = _INDENT.fullmatch(source, start - column, start) and (
                    source[end - 1 : end] == b"\n"
                    or _LINE_END.match(source, end)
                    or (not is_comment and self._ends_line(start, end))
                )
                # A docstring documents what precedes it.
                if alone and not (is_comment and _STRING.match(source, start)):
                    self._by_last_line[last_line(node)] = row + 1, start, end, is_comment

    def _ends_line(self, start: int, end: int) -> bool:
        """Whether only comments and other attached nodes follow an attached node on its line."""
        after = self.skip(start)
        at = bisect_left(self._starts, after)
        is_comment = self._starts[at : at + 1] == [after]
        return is_comment or self._source.find(b"\n", end, after) >= 0

    def skip(self, start: int) -> int:
        """The first offset from `start` that is not in an attached node."""
        while start in self._attached:
            start = self._attached[start]
            while self._source[start : start + 1].isspace():
                start += 1
        return start

    def code(self, start: int, end: int) -> str:
        """The source between two offsets on one line, without its comments."""
        joined = b""
        at = bisect_left(self._starts, start)
        while at < len(self._starts) and self._starts[at] < end:
            joined += self._source[start : self._starts[at]] + b" "
            start = max(start, self._spans[at][1])
            at += 1
        joined += self._source[start:end]
        if b"#" in joined:
            joined = _CONDITION.sub(b"", joined)
        line = b" ".join(joined.split()).decode("utf-8", "ignore")
        return line.replace("( ", "(").replace(", )", ")").replace(" )", ")") if b"\n" in joined else line

    def beside(self, start: int, end: int) -> str:
        """The comment that ends the line of a one-line definition. Some grammars put it inside."""
        at = bisect_left(self._starts, start)
        if at == len(self._starts):
            return ""
        opens, closes = self._spans[at]
        follows = closes >= end if opens < end else _SEPARATOR.fullmatch(self._source, end, opens)
        if not follows or self._source.find(b"\n", start, opens) >= 0:
            return ""
        return self._source[opens:closes].decode("utf-8", "replace")

    def above(self, line: int, start: int) -> tuple[int, str]:
        """Where the unbroken run of comments and attached nodes above `line` begins, and its comments."""
        found = []
        if line - 1 not in self._by_last_line:
            if not (leading := self._by_last_line.get(line - 2)):
                return line, ""
            # A `/**` comment may stand one empty line away, unless it heads the file.
            _, opens, closes, _ = leading
            is_doc = opens and _DOC_BLOCK.match(self._source, opens)
            if is_doc and closes <= start and self._source.startswith(b"\n\n", closes):
                line -= 1
        while (leading := self._by_last_line.get(line - 1)) and leading[2] <= start:
            line, start, end, is_comment = leading
            if is_comment:
                found.append(self._source[start:end].rstrip())
                if self._source.startswith(b"/*", start):  # A block is a whole doc comment.
                    break
        return line, b"\n".join(reversed(found)).decode("utf-8", "replace")
