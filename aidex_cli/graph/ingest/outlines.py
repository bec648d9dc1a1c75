"""What each indexed file contains, calls and depends on, as the code index's own resolver sees it."""

import gc
from collections.abc import Collection, Iterator, Sequence

from aidex_cli.code.calls.codebase import Codebase, Definition, File
from aidex_cli.code.calls.resolver import Resolver
from aidex_cli.code.calls.uses import called
from aidex_cli.code.index import open_index
from aidex_cli.code.kinds import CALLABLES, TYPES
from aidex_cli.core.project import Project

# The kinds of definition that become entities, and the type that each gets.
ENTITY_TYPES = dict.fromkeys(TYPES, "type") | dict.fromkeys(CALLABLES, "function") | {"module": "module"}

# Its ends are paths, or `PATH:SYMBOL` as the code commands take it.
Edge = tuple[str, str, str]
Outline = tuple[str, list[Edge]]


def outlines(root: str, paths: Sequence[str], shallow: Collection[str]) -> Iterator[Outline]:
    """Of `shallow` files, only what they import."""
    resolver = Resolver(Codebase(open_index(Project(root), refresh=False)))
    files = {file.path: file for file in resolver.codebase.files("1")}
    known = {name for (name,) in resolver.codebase.index.rows("SELECT DISTINCT name FROM symbols")}
    for file in filter(None, map(files.get, paths)):
        linked = [] if file.path in shallow else list(_links(resolver, file, known))
        edges = [(subject, label, _name(object)) for subject, label, object in linked]
        needed = [path for each in file.imports for path in resolver.imported_paths(file, *each[1:3])]
        # Many languages use their neighbours without importing them.
        needed += [object.file.path for _, _, object in linked]
        edges += [(file.path, "depends on", path) for path in needed]
        yield file.path, list(dict.fromkeys(edges))


def outlines_apart(root: str, paths: Sequence[str], shallow: Collection[str]) -> Iterator[Outline]:
    """The same in a process of its own, where all that the resolver makes lives to the end."""
    gc.disable()
    return outlines(root, paths, shallow)


def _links(resolver: Resolver, file: File, known: set[str]) -> Iterator[tuple[str, str, Definition]]:
    names = {each: _name(each) for each in file.select("1") if each.kind in ENTITY_TYPES}
    by_symbol = {each.symbol: name for each, name in names.items()}
    for definition, name in names.items():
        yield by_symbol.get(definition.parent, file.path), "contains", definition
        if definition.bases:
            yield from ((name, "extends", base) for base in resolver.bases(definition))
    aliases = {alias for _, _, _, alias in file.imports}
    for line, name in file.calls:
        if name in known or name in aliases:
            for callee in (each for meant in called(resolver, file, line, name) for each in meant or ()):
                caller = next((names[each] for each in file.around(line) if each in names), file.path)
                yield caller, "calls", callee


def _name(definition: Definition) -> str:
    return f"{definition.file.path}:{definition.symbol}"
