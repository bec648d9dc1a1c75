"""What the model is shown of a file and of a span: few tokens, since time goes by the token."""

import json
import re
from collections.abc import Iterable, Sequence

from aidex_cli.search import words
from aidex_cli.search.places import Place
from aidex_cli.search.span_store import folder_and_stem

_COMMENT_WORDS = 60
_NAME_WORDS = 30
_NAMES_READ = 60
_CODE_WORDS = 32
_PROSE_WORDS = 50
# Enough to hold those words.
_CHARACTERS_READ = 1500

# Roles, directives, addresses and tags: many tokens that say nothing.
_MARKUP = r":\w+:|\.\. [\w-]+::|\w+://\S+|<[^<>\n]*>"
_LICENCE = "(?i)copyright|licen[sc]e"
_KEYWORDS = """
abstract async await bool boolean break case catch char class cls const continue def default do elif else
end export false final fn fun func function impl int internal let mut new nil none not null override param
pass private protected pub public return returns self static str string struct summary this true try var
val void
"""
_NOISE = words.FILLER.union(_KEYWORDS.split())


def of_file(path: str, spans: Sequence[Place], comments: str) -> str:
    """Its name, its longest comment and the names that it defines. `comments` is its row of that table."""
    said = (text for _, text in json.loads(comments) if not re.search(_LICENCE, text))
    longest = re.sub(r"<[^<>]*>|@\w+|[^\w\s.,'-]", " ", max(said, key=len, default="")[:_CHARACTERS_READ])
    by_size = sorted(spans, key=lambda span: span.line - span.end_line)[:_NAMES_READ]
    names = _distinct(words.split(" ".join(span.name for span in by_size)), _NAME_WORDS)
    if not spans and not longest:
        return ""
    folder, stem = folder_and_stem(path)
    opening = " ".join(longest.split()[:_COMMENT_WORDS])
    return f"{_plain(folder.rpartition('/')[2])} {_plain(stem)}: {opening} {names}"


def of_span(span: Place, lines: Sequence[str]) -> str:
    """A section's opening; or a definition's name and doc line, then the other words of its code."""
    text = "\n".join(lines[span.start_line - 1 : min(span.end_line, span.start_line + 60)])[:_CHARACTERS_READ]
    stem = folder_and_stem(span.path)[1]
    if span.prose:
        said = re.findall(r"[^\W_]+", re.sub(_MARKUP, " ", text))
        return f"{_plain(stem)}: {' '.join(said[:_PROSE_WORDS])}"
    opening = f"{_plain(span.symbol if '.' in span.symbol else f'{stem} {span.symbol}')}: {span.doc}"
    known = words.split(opening)
    rest = (word for word in words.split(text) if word not in known)
    return f"{opening} {_distinct(rest, max(_CODE_WORDS - len(known), _CODE_WORDS // 3))}"


def _plain(name: str) -> str:
    return " ".join(words.split(name))


def _distinct(found: Iterable[str], most: int) -> str:
    kept = (word for word in dict.fromkeys(found) if word not in _NOISE and len(word) > 1 and word.isalpha())
    return " ".join([*kept][:most])
