"""What a change can reach: the symbols that use what changed, those that use them, and the tests."""

import re
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from posixpath import basename, splitext
from typing import NamedTuple

from aidex_cli.code.calls import fixtures
from aidex_cli.code.calls.codebase import Codebase, Definition, File
from aidex_cli.code.calls.resolver import Resolver
from aidex_cli.code.calls.uses import Use, uses
from aidex_cli.code.calls.variables import indent
from aidex_cli.code.calls.walks import by_name, explain_unknown, is_distinctive, targets_of
from aidex_cli.code.filetypes import is_test
from aidex_cli.code.index import Index
from aidex_cli.code.kinds import CALLABLES, Role
from aidex_cli.code.languages import language_of
from aidex_cli.code.symbols import last_name, parse_target
from aidex_cli.core.errors import BadInput
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.core.text import text_of

_USES: tuple[Role, ...] = ("call", "ref")
_USES_AND_IMPORTS: tuple[Role, ...] = (*_USES, "import")

_DEPTH = 3

# A test runner calls these methods for every type that inherits them.
_RUN_FOR_SUBTYPES = ("test", "setup", "teardown")

# Under a limit, this many uncertain uses are held back in the hope of certain ones, besides the limit.
_MOST_HELD = 500


class Change(NamedTuple):
    definitions: list[Definition]
    # Files that changed outside any definition, and the names of definitions that have gone.
    files: list[File]
    removed: set[str]
    # The paths of source files that have gone.
    deleted: list[str]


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
    change = _named(codebase, arguments) if arguments else _uncommitted(codebase)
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
        self._held: deque[tuple[int, Use]] = deque()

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
                    if self._needed and len(self._held) > _MOST_HELD + self._needed:
                        warn(f"{use.name} is too common to put certain uses first. Raise the limit for that.")
                        yield from self._uncertain()
            if not (frontier := reached):
                break
        yield from self._uncertain()

    def _uncertain(self) -> Iterator[Record]:
        frontiers: dict[int, list[Definition]] = {}

        def reach(use: Use, level: int) -> Iterator[Record]:
            telling = use.meant or is_distinctive(self._resolver.codebase, use.name)
            return self._reach(use, level, frontiers.setdefault(level, []) if telling else [], certain=False)

        while self._held:
            level, use = self._held.popleft()
            yield from reach(use, level)
        while frontiers and (level := min(frontiers)) < self._uncertain_depth:
            for use in self._uses(frontiers.pop(level), ()):
                yield from reach(use, level + 1)

    def _uses(self, frontier: list[Definition], files: Sequence[File]) -> Iterator[Use]:
        codebase = self._resolver.codebase
        for name, group in by_name(self._with_owners(frontier)):
            # A common word that is not called is mostly somebody's variable.
            loosely = is_distinctive(codebase, name) or not self._changed.isdisjoint(group)
            for use in uses(self._resolver, name, group, _USES):
                if use.certain or use.meant or (loosely and self._is_telling(use)):
                    yield use
        for each in frontier:
            yield from fixtures.requests(codebase, each)
        for file in files:
            yield from self._importers(file)
            for test in fixtures.served_by(codebase, file):
                yield Use(test, 0, "conftest", None, certain=True)

    def _is_telling(self, use: Use) -> bool:
        text = use.file.text(use.line)
        reached = any(separator + use.name in text for separator in use.file.dialect.separators)
        return reached or (use.line, "call") in use.file.places(use.name)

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


def _named(codebase: Codebase, arguments: Sequence[str]) -> Change:
    change = Change([], [], set(), [])
    for argument in arguments:
        target = parse_target(codebase.index, argument)
        whole = target.symbol is None and target.line is None
        files = _files_at(codebase, target.path if whole else None, argument)
        found = [each for file in files for each in file.select("kind != 'namespace'")]
        found = found if files else targets_of(codebase, target)
        if not found and not files:
            explain_unknown(codebase.index, argument, target)
        change.definitions.extend(found)
        change.files.extend(files)
    return change


def _files_at(codebase: Codebase, path: str | None, argument: str) -> list[File]:
    """The source files of a file or folder. A word that is also a symbol means the symbol."""
    if path is None and not codebase.named(last_name(argument)):
        path = next(iter(codebase.index.project.readings(argument)), None)
    if path is None:
        return []
    return codebase.files(
        "(path = ? OR substr(path, 1, ?) = ?)", path, len(path) + bool(path), path and path + "/"
    )


def _uncommitted(codebase: Codebase) -> Change:
    from aidex_cli.code.history.changes import symbol_changes
    from aidex_cli.code.history.past import History

    history, change = History(codebase.index), Change([], [], set(), [])
    if not history.repositories:
        raise BadInput("Outside git there is no uncommitted change. Name a symbol or a path.")
    for repository in history.repositories:
        past = history.at_commit(repository, repository.commit("HEAD"), exactly=True)
        removed = (each for each in symbol_changes(history, past) if each["change"] == "removed")
        change.removed.update(last_name(each["symbol"]) for each in removed)
        for path in sorted(past):
            if file := codebase.file(path):
                then = past[path]
                old = (text_of(then.data or b"") or "") if then else ""
                holders = list(_changed_in(file, old.split("\n")))
                change.definitions.extend(dict.fromkeys(filter(None, holders)))
                if None in holders:
                    change.files.append(file)
            elif path not in history.present and language_of(path):
                change.deleted.append(path)
    return change


def _changed_in(file: File, old: list[str]) -> Iterator[Definition | None]:
    """The definition that each changed line lies in, or None for the file's top level."""
    from difflib import SequenceMatcher

    for tag, old_start, old_end, start, end in SequenceMatcher(None, old, file.lines).get_opcodes():
        if tag == "equal":
            continue
        new = [line for line in range(start + 1, end + 1) if file.text(line).strip()]
        yield from (next(iter(file.around(line)), None) for line in new)
        if not new and (deleted := next(filter(str.strip, old[old_start:old_end]), None)):
            while start and not file.text(start).strip():
                start -= 1
            # What stood after a definition's last line was part of it only if it was indented further.
            around = file.around(start)
            deeper = [each for each in around if indent(deleted) > indent(file.text(each.line))]
            yield next((each for each in around if each.end_line > start or each in deeper), None)
