"""The languages that the index reads. Each is one query file here; docs/languages.md has the format."""

import os
import re
from codecs import BOM_UTF8
from functools import cache
from typing import NamedTuple

from aidex_cli.code.source import Unread, read_bytes

FOLDER = os.path.dirname(__file__)

PROSE = {".md": "markdown", ".markdown": "markdown", ".mdx": "markdown", ".rst": "rst"}

# What reads a file without an ending: the language that its `#!` line names, if any.
SCRIPT = "script"
_SHEBANG_BYTES = 256


class Language(NamedTuple):
    """A query file's header: the `; key: value` lines before its first blank line."""

    name: str
    # The grammar's name in tree-sitter-language-pack.
    grammar: str = ""
    # Space-separated: file endings without the dot, and whole file names.
    extensions: str = ""
    filenames: str = ""
    # Space-separated programs that a `#!` line may name, without their version.
    interpreters: str = ""
    # Space-separated query files whose patterns apply too.
    include: str = ""
    # The visibility of a definition that states none.
    visibility: str = ""
    # What a private name starts with.
    private: str = ""
    # Patterns. Only group 1 of `regions` is parsed; a match of `blank`, or its group, is not.
    regions: str = ""
    blank: str = ""
    # What is hidden from the grammar: `conditions` (`#if`), or those and C's `macros`.
    preprocessor: str = ""
    # A pattern whose group 1 is an annotation that the grammar misreads. It is hidden, and its names count.
    attached: str = ""
    # Another language that shares these file endings, and the pattern that marks a file as this language.
    dialect: str = ""
    marker: str = ""


@cache
def languages() -> dict[str, Language]:
    names = sorted(name.removesuffix(".scm") for name in os.listdir(FOLDER) if name.endswith(".scm"))
    return {name: _header(name) for name in names}


def language_of(path: str) -> str | None:
    """The name of the language that reads the file at `path`."""
    name = path[path.rfind("/") + 1 :]
    stem, _, extension = name.rpartition(".")
    by_name, by_extension = _claims()
    return by_name.get(name) or (by_extension.get(extension.lower()) if stem else None)


def script_language(path: str) -> str | None:
    """The language of the program that the `#!` line of the file at `path` names."""
    try:
        head = read_bytes(path, _SHEBANG_BYTES).removeprefix(BOM_UTF8)
    except Unread:
        return None
    if not head.startswith(b"#!"):
        return None
    words = head.splitlines()[0].decode("ascii", "replace")[2:].split()
    programs = [word.rpartition("/")[2].rstrip("0123456789.") for word in words]
    known = {program: each.name for each in languages().values() for program in each.interpreters.split()}
    return next(filter(None, map(known.get, programs)), None)


def dialect_of(name: str, source: bytes) -> str:
    """The language in which a file of language `name` is really written."""
    dialect = languages()[name].dialect
    return dialect if dialect and re.search(languages()[dialect].marker.encode(), source) else name


def reader_of(path: str) -> str | None:
    """The file's language, or the form of its prose, which only search reads, or `SCRIPT`."""
    if language := language_of(path):
        return language
    if path[-1:] not in "/" and path.rfind(".") <= path.rfind("/"):
        return SCRIPT
    ending = path[path.rfind(".") :].lower()
    in_docs = ending == ".txt" and any(folder in "/" + path.lower() for folder in ("/doc/", "/docs/"))
    return "rst" if in_docs else PROSE.get(ending)


def query_text(name: str) -> str:
    return "\n".join([*map(query_text, languages()[name].include.split()), _text(name)])


@cache
def _claims() -> tuple[dict[str, str], dict[str, str]]:
    known = languages().values()
    return (
        {filename: language.name for language in known for filename in language.filenames.split()},
        {extension: language.name for language in known for extension in language.extensions.split()},
    )


def _text(name: str) -> str:
    with open(os.path.join(FOLDER, name + ".scm"), encoding="utf-8") as file:
        return file.read()


def _header(name: str) -> Language:
    header = _text(name).partition("\n\n")[0]
    return Language(name, **dict(re.findall(r"^; ([a-z]+): (.*)$", header, flags=re.MULTILINE)))
