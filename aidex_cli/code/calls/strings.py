"""Strings that name a definition by its dotted path, as Python's settings and `mock.patch` do."""

import re
from collections.abc import Iterable, Iterator

from aidex_cli.code.calls.codebase import Definition
from aidex_cli.code.calls.resolver import Resolver
from aidex_cli.code.calls.uses import Use
from aidex_cli.code.store import SYMBOL_BITS
from aidex_cli.search.words import parted

# The index of names has nothing from strings, but the words for search do.
_WITH_PHRASE = f"id IN (SELECT rowid >> {SYMBOL_BITS} FROM span_words WHERE span_words MATCH ?)"


def naming(resolver: Resolver, changed: Iterable[Definition]) -> Iterator[Use]:
    """The lines with a string that leads to one of the definitions, or to the class that holds it."""
    tops = ((each.file, each.symbol.partition(".")[0]) for each in changed)
    for home, name in dict.fromkeys(each for each in tops if each[0].dialect.family == "python"):
        for definition in home.defined(name, name)[:1]:
            yield from _naming(resolver, definition)


def _naming(resolver: Resolver, definition: Definition) -> Iterator[Use]:
    home, name = definition.file, definition.name
    # It is known by its module, or by the package that exports it again.
    modules = filter(str.isidentifier, resolver.modules.own(home).split("/")[-2:])
    phrases = " OR ".join(f'body: "{parted(module)} {parted(name)}"' for module in modules)
    for file in (
        resolver.codebase.files(f"language = 'python' AND {_WITH_PHRASE}", phrases) if phrases else ()
    ):
        for line, text in enumerate(file.lines, 1):
            written = name in text and re.search(rf"""["'](\w[\w.]*)[.:]{name}(?:\.\w+)*["']""", text)
            if written and home.path in resolver.imported_paths(file, written[1], name):
                yield Use(file, line, name, definition, certain=False, likely=True)
