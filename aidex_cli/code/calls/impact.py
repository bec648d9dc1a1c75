"""What a change can reach: the symbols that use what changed, those that use them, and the tests."""

import re
import sys
from collections.abc import Iterator, Sequence
from posixpath import basename, splitext

from aidex_cli.code.calls import fixtures, strings
from aidex_cli.code.calls.change import Change, named, uncommitted
from aidex_cli.code.calls.codebase import Codebase, Definition, File
from aidex_cli.code.calls.resolver import Resolver
from aidex_cli.code.calls.uses import Use, is_constructor, is_reached, uses
from aidex_cli.code.calls.walks import MOST_HELD, by_name, is_distinctive, likeliest_first
from aidex_cli.code.filetypes import is_test
from aidex_cli.code.index import Index
from aidex_cli.code.kinds import CALLABLES, VALUES, Role
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn

_USES: tuple[Role, ...] = ("call", "ref")
_USES_AND_IMPORTS: tuple[Role, ...] = (*_USES, "import")

_DEPTH = 3

# A test runner calls these methods for every type that inherits them.
_RUN_FOR_SUBTYPES = ("test", "setup", "teardown")


def impact(
    index: Index,
    arguments: Sequence[str],
    depth: int | None,
    needed: int | None = None,
    *,
    tests: bool = False,
) -> Iterator[Record]:
    """What is surely affected, nearest first, and then what may be."""
    codebase = Codebase(index)
    change = named(codebase, arguments) if arguments else uncommitted(codebase)
    # However far away a test is, it counts. But a long chain of guesses leads to every test there is.
    depths = depth or (sys.maxsize if tests else _DEPTH), depth or _DEPTH
    walk = _Walk(Resolver(codebase), depths, needed, set(change.definitions))
    for each in change.definitions if not arguments else ():
        if not _holds_tests(each.file):
            yield _symbol(each.file, each.line, each, 0, certain=True, via=None)
    for file in (*change.files, *(each.file for each in change.definitions)):
        yield from walk.test(file, 0, certain=True, via=None)
    yield from walk.run(change)


class _Walk:
    def __init__(
        self, resolver: Resolver, depths: tuple[int, int], needed: int | None, seen: set[Definition]
    ) -> None:
        self._resolver = resolver
        self._depth, self._uncertain_depth = depths
        self._needed = needed
        self._changed = seen
        self._seen: set[Definition | File] = set(seen)
        self._tests: set[File] = set()
        self._held: list[tuple[int, Use]] = []

    def run(self, change: Change) -> Iterator[Record]:
        self._held.extend(
            (1, use)
            for name in sorted(change.removed)
            for use in uses(self._resolver, name, (), _USES_AND_IMPORTS, every=True)
        )
        self._held.extend((1, use) for path in change.deleted for use in self._former_importers(path))
        frontier = change.definitions
        for level in range(1, self._depth + 1):
            reached: list[Definition] = []
            for use in self._uses(frontier, change.files if level == 1 else ()):
                if use.certain:
                    yield from self._reach(use, level, reached, certain=True)
                else:
                    self._held.append((level, use))
                    if self._needed and len(self._held) > MOST_HELD + self._needed:
                        warn(f"{use.name} is too common to put certain uses first. Raise the limit for that.")
                        yield from self._uncertain()
            if not (frontier := reached):
                break
        self._held += ((1, use) for use in strings.naming(self._resolver, change.definitions))
        yield from self._uncertain()
        for use in self._owners_tests(change.definitions):
            yield from self.test(use.file, 1, certain=False, via=use.name)

    def _uncertain(self) -> Iterator[Record]:
        frontiers: dict[int, list[Definition]] = {}

        def reach(use: Use, level: int) -> Iterator[Record]:
            telling = use.meant or is_distinctive(self._resolver.codebase, use.name)
            return self._reach(use, level, frontiers.setdefault(level, []) if telling else [], certain=False)

        held, self._held = likeliest_first(self._held), []
        for level, use in held:
            yield from reach(use, level)
        while frontiers and (level := min(frontiers)) < self._uncertain_depth:
            for use in self._uses(frontiers.pop(level), ()):
                yield from reach(use, level + 1)

    def _uses(self, frontier: list[Definition], files: Sequence[File]) -> Iterator[Use]:
        codebase = self._resolver.codebase
        # Rare names first: they say the most, and under a limit the common ones may never be looked up.
        groups = sorted(by_name(self._with_owners(frontier)), key=lambda each: codebase.spread(each[0]))
        for name, group in groups:
            # A match on a common name counts only for what changed: never for a constructor, which is
            # reached through its type, and for a field only where its type is named.
            distinctive = is_distinctive(codebase, name)
            changed = [each for each in group if each in self._changed and not is_constructor(each)]
            called = any(each.kind not in VALUES for each in changed)
            for use in uses(self._resolver, name, group, _USES):
                loosely = distinctive or called or (changed and use.likely)
                if use.certain or use.meant or (loosely and is_reached(use.file, use.line, use.name)):
                    yield use
        for each in frontier:
            yield from fixtures.requests(codebase, each)
        for file in files:
            yield from self._importers(file)
            for test in fixtures.served_by(codebase, file):
                yield Use(test, 0, "conftest", None, certain=True)

    def _owners_tests(self, changed: list[Definition]) -> Iterator[Use]:
        """A framework may run a method that no one calls by name, for any test that uses its type."""
        methods = (each for each in changed if each.kind == "method" and not is_constructor(each))
        owners = {owner for each in methods for owner in self._resolver.owner(each) or ()} - self._changed
        for name, group in by_name(owners):
            found = uses(self._resolver, name, group, _USES, within=is_test)
            yield from (use for use in found if use.certain)

    def _with_owners(self, frontier: list[Definition]) -> Iterator[Definition]:
        """The language calls `__eq__` and its like for whoever uses the type."""
        for each in frontier:
            implicit = each.name.startswith(("__", "operator", "~")) and each.kind == "method"
            if implicit and each.name not in each.file.dialect.constructors:
                yield from self._resolver.owner(each) or ()
            else:
                yield each

    def _importers(self, file: File) -> Iterator[Use]:
        name = self._resolver.modules.own(file).rpartition("/")[2]
        for importer in self._resolver.codebase.importing(name):
            for line, module, taken, _ in importer.imports:
                if name in f"{module} {taken}" and self._resolver.imports_file(importer, module, taken, file):
                    yield Use(importer, line, name, None, certain=True)

    def _former_importers(self, path: str) -> Iterator[Use]:
        """The imports that bear a deleted file's name, unless they lead to a namesake."""
        name = splitext(basename(path))[0]
        for importer in self._resolver.codebase.importing(name):
            for line, module, taken, _ in importer.imports:
                if name in (taken, *re.split(r"[./\\:]", module)):
                    found = self._resolver.imported_paths(importer, module, taken)
                    if not any(name in splitext(each)[0].split("/") for each in found):
                        yield Use(importer, line, name, None, certain=False)

    def _reach(self, use: Use, level: int, reached: list[Definition], *, certain: bool) -> Iterator[Record]:
        # A function that is nested in another is run by it.
        around = use.file.around(use.line)
        user = next((each for each in reversed(around) if each.kind in CALLABLES), use.user)
        via = use.meant.symbol if use.meant else use.name
        if (user or use.file) in self._seen:
            return
        self._seen.add(user or use.file)
        in_test = is_test(use.file.path)
        if user and not (in_test and user.name.lower().startswith("test")):
            reached.append(user)
        if user and in_test and user.name.lower().startswith(_RUN_FOR_SUBTYPES):
            types = [each for each in self._resolver.owner(user) or () if each not in self._seen]
            self._seen.update(types)
            reached += types
        if _holds_tests(use.file):
            yield from self.test(use.file, level, certain=certain, via=via)
        else:
            yield _symbol(use.file, user.line if user else use.line, user, level, certain=certain, via=via)

    def test(self, file: File, level: int, *, certain: bool, via: str | None) -> Iterator[Record]:
        if file not in self._tests and _holds_tests(file):
            self._tests.add(file)
            yield {"type": "test", "path": file.path, "depth": level, "certain": certain, "via": via}


def _holds_tests(file: File) -> bool:
    """A helper or a sample among the tests is not one to hand to the runner."""
    if not is_test(file.path):
        return False
    start = file.dialect.test_names
    return not start or file.path.rpartition("/")[2].startswith(start) or file.has_function(start)


def _symbol(
    file: File, line: int, definition: Definition | None, depth: int, *, certain: bool, via: str | None
) -> Record:
    about = {"symbol": definition.symbol, "kind": definition.kind} if definition else {}
    place = {"type": "symbol" if definition else "file", "path": file.path, "line": line}
    return {**place, **about, "depth": depth, "certain": certain, "via": via}
