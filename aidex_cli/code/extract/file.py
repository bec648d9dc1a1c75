"""One file, start to finish."""

import json
from collections import defaultdict

from tree_sitter import Node

from aidex_cli.code import places
from aidex_cli.code.checksums import line_checksums
from aidex_cli.code.extract.comments import comments
from aidex_cli.code.extract.definitions import Definition, Definitions
from aidex_cli.code.extract.imports import imports
from aidex_cli.code.extract.occurrences import occurrences
from aidex_cli.code.extract.patterns import add_text_captures
from aidex_cli.code.extract.prose import sections
from aidex_cli.code.extract.spans import spans
from aidex_cli.code.extract.syntax import Captures, captures_of
from aidex_cli.code.extracted import Extracted
from aidex_cli.code.languages import PROSE, dialect_of, languages
from aidex_cli.code.source import Unread, digest, read_bytes
from aidex_cli.core.text import decode, encoding_of

# People do not write files this size whose lines average this long.
_MINIFIED_BYTES = 4096
_MINIFIED_LINE = 500

_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def extract_file(path: str, language: str) -> Extracted:
    try:
        data = read_bytes(path)
    except Unread as reason:
        return Extracted(str(reason))
    encoding = encoding_of(data)
    if encoding is None:
        return Extracted("binary", digest(data))
    source = decode(data, encoding).encode("utf-8", "replace")
    lines = source.count(b"\n") + (source[-1:] not in (b"\n", b""))
    # ASCII is reported under the name of a wider encoding that is slower to decode.
    stored = "utf-8" if source == data else encoding
    if language in PROSE.values():
        extracted, found = Extracted(), sections(source.decode(), language)
    elif ".min." in path[-9:] or len(source) > max(_MINIFIED_BYTES, _MINIFIED_LINE * lines):
        return Extracted("minified", digest(data))
    else:
        try:
            extracted = extract_source(source, language)
        except Unread as reason:
            return Extracted(str(reason), digest(data))
        found = spans(source.decode(), extracted.symbols)
    return extracted._replace(digest=digest(data), encoding=stored, lines=lines, spans=[*map(tuple, found)])


def extract_source(source: bytes, language: str) -> Extracted:
    """The same for UTF-8 text that is already in hand. Raises `Unread` past a limit."""
    captures, defined = definitions_in(source, language)
    codes = occurrences(source, captures, (node for node, _ in defined))
    return Extracted(
        symbols=[tuple(definition) for _, definition in defined],
        places=places.pack(codes),
        terms=b"\n".join(codes).decode().lower(),
        comments=_json(comments(source, captures)),
        imports=_json(imports(source, captures)),
        checksums=line_checksums(source),
    )


def definitions_in(source: bytes, language: str) -> tuple[Captures, list[tuple[Node, Definition]]]:
    """What was captured, and each definition with the node of its name."""
    language = dialect_of(language, source)
    captures: Captures = captures_of(language, source) if languages()[language].grammar else defaultdict(list)
    add_text_captures(language, source, captures)
    return captures, list(Definitions(source, captures, languages()[language]))
