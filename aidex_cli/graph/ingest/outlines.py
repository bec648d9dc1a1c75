"""What each indexed file defines, calls and depends on, as the code index's own resolver sees it."""

import gc
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from aidex_cli.code.calls.codebase import Codebase, Definition, File
from aidex_cli.code.calls.resolver import Resolver
from aidex_cli.code.calls.uses import called
from aidex_cli.code.index import open_index
from aidex_cli.code.kinds import CALLABLES, TYPES
from aidex_cli.core.project import Project

PACKAGE, FILE = "package", "file"
_TYPE_OF_KIND = dict.fromkeys(TYPES, "type") | dict.fromkeys(CALLABLES, "function") | {"module": "module"}


class Node(NamedTuple):
    path: str
    # Empty for a file or a folder.
    symbol: str
    type: str


Edge = tuple[Node, str, Node]


class Outline(NamedTuple):
    path: str
    defined: list[Node]
    edges: list[Edge]


def outlines(root: str, paths: Sequence[str], shallow: Collection[str]) -> Iterator[Outline]:
    """The symbols of `shallow` files are left out, and so are the calls of them."""
    resolver = Resolver(Codebase(open_index(Project(root), refresh=False)))
    rows = resolver.codebase.index.rows("SELECT DISTINCT name FROM symbols")
    known = {name for (name,) in rows}
    for path in paths:
        if file := resolver.codebase.file(path):
            yield _outline(resolver, file, known, shallow)


def outlines_apart(root: str, paths: Sequence[str], shallow: Collection[str]) -> Iterator[Outline]:
    """The same in a process of its own, where all that the resolver makes lives to the end."""
    gc.disable()
    return outlines(root, paths, shallow)


def _outline(resolver: Resolver, file: File, known: set[str], shallow: Collection[str]) -> Outline:
    own = Node(file.path, "", FILE)
    needed = {
        Node(path, "", FILE if resolver.codebase.file(path) else PACKAGE): None
        for _, module, taken, _ in file.imports
        for path in resolver.imported_paths(file, module, taken)
    }
    edges: list[Edge] = []
    nodes = {} if file.path in shallow else {each: node for each in file.select("1") if (node := _node(each))}
    by_symbol = {node.symbol: node for node in nodes.values()}
    for definition, node in nodes.items():
        edges.append((by_symbol.get(definition.parent, own), "contains", node))
        bases = resolver.bases(definition) if definition.bases else ()
        edges += [(node, "extends", above) for base in bases if (above := _node(base))]
    aliases = {alias for _, _, _, alias in file.imports}
    for line, name in () if file.path in shallow else file.calls:
        if name not in known and name not in aliases:
            continue
        for meant in called(resolver, file, line, name):
            for callee in filter(None, map(_node, meant or ())):
                caller = next((nodes[each] for each in file.around(line) if each in nodes), own)
                edges.append((caller, "calls", callee))
    # Many languages use their neighbours without importing them.
    needed |= {Node(edge[2].path, "", FILE): None for edge in edges}
    edges = [edge for edge in edges if edge[2].path not in shallow]
    edges += [(own, "depends on", each) for each in needed]
    return Outline(
        file.path, [*by_symbol.values()], [edge for edge in dict.fromkeys(edges) if edge[0] != edge[2]]
    )


def _node(definition: Definition) -> Node | None:
    type = _TYPE_OF_KIND.get(definition.kind)
    return Node(definition.file.path, definition.symbol, type) if type else None
