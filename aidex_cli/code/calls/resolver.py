"""What a name means where it stands: through scopes, imports, `self` and supertypes."""

import re
from bisect import bisect
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import wraps
from itertools import pairwise
from operator import itemgetter
from posixpath import join, normpath, splitext
from typing import Any, TypeVar, cast

from aidex_cli.code.calls import toplevel, variables
from aidex_cli.code.calls.codebase import Codebase, Definition, File
from aidex_cli.code.calls.imports import Imports, parts, renamings
from aidex_cli.code.calls.modules import Module, Modules
from aidex_cli.code.calls.receivers import Step, columns, receiver
from aidex_cli.code.kinds import CALLABLES, TYPES, VALUES

# Definitions (several for overloads and prototypes, none for what is surely not the project's),
# a module, or None for what cannot be told. An object is its type.
Meaning = list[Definition] | Module | None

# Chains of imports, variables or supertypes are followed this far, well inside Python's stack.
_DEEPEST = 60

_Method = TypeVar("_Method", bound=Callable[..., Any])


def _once(method: _Method) -> _Method:
    """Remember each answer. A question that leads back to itself gets None."""

    @wraps(method)
    def remembering(self: "Resolver", *arguments: Hashable) -> Any:
        key = method, *arguments
        if key not in self.answers:
            if self.depth > _DEEPEST:
                return None
            self.answers[key] = None
            self.depth += 1
            self.answers[key] = method(self, *arguments)
            self.depth -= 1
        return self.answers[key]

    return cast(_Method, remembering)


class Resolver:
    def __init__(self, codebase: Codebase) -> None:
        self.codebase = codebase
        self.modules = Modules(codebase)
        self._imports = Imports()
        self.answers: dict[Hashable, Any] = {}
        self.depth = 0

    def meanings(self, file: File, line: int, name: str, *, called: bool) -> list[Meaning]:
        """What each use of `name` on a line means. The index keeps lines, so the text gives the columns."""
        text = file.text(line)
        found = columns(text, name)
        if found[1:] and (called or all(role == "call" for at, role in file.places(name) if at == line)):
            found = [at for at in found if text[at + len(name) :].lstrip().startswith("(")] or found
        receivers = [receiver(file, line, at) for at in found] or [None]
        meant = [
            None if steps is None else self._follow(file, line, [*steps, Step(name)]) for steps in receivers
        ]
        uses = (
            sum(at == line and (role == "call" or not called) for at, role in file.places(name))
            if found[1:]
            else 1
        )
        # The rest are in strings or comments, and there is no telling which.
        return meant if len(found) <= uses or all(each == meant[0] for each in meant) else [None]

    def written(self, file: File, line: int, name: str) -> Meaning:
        return self._follow(file, line, [Step(part) for part in parts(name)])

    def _follow(self, file: File, line: int, steps: Sequence[Step]) -> Meaning:
        if not steps:
            return None
        head, dialect = steps[0], file.dialect
        meaning: Meaning
        if head.name in dialect.supers and steps[1:]:
            above = [base for own in self._own_type(file, line) or () for base in self.lineage(own)[1:]]
            meaning, steps = self._inherited(above, steps[1].name), steps[1:]
        elif head.name in dialect.selves:
            meaning = self._own_type(file, line)
        else:
            meaning = self._bare(file, line, head.name)
        if meaning is None and dialect.unit in ("project", "namespace") and steps[1:] and not head.called:
            return toplevel.qualified(self.codebase, file, [step.name for step in steps])
        for step, following in pairwise(steps):
            meaning = self._member(file, self._value(meaning, step.called), following.name)
        return meaning

    # Bare names

    def _bare(self, file: File, line: int, name: str) -> Meaning:
        scopes = [scope for scope in file.around(line) if scope.kind not in VALUES]
        for scope in scopes:
            if scope.kind in CALLABLES:
                if (nested := file.defined(f"{scope.symbol}.{name}", name)) and nested[0].kind not in VALUES:
                    return nested
                if imported := self._imports.of(file, name, scope):
                    return self._imported(file, *imported[0], name)
                bound = self._bound(file, name, scope) or []
                if bound and not file.dialect.typed:
                    return self._agreed(file, *(clue for _, clue in bound))
                if at := bisect(bound, line, key=itemgetter(0)):
                    return self._clued(file, bound[at - 1][1])
            if file.dialect.implicit_self:
                holders = [scope] if scope.kind in toplevel.HOLDERS else self.owner(scope)
                # A constructor bears its type's name, and the type is what is meant.
                if holders and holders[0].name != name and (member := self._member(file, holders, name)):
                    return member
            elif scope.kind == "module" or (scope is scopes[0] and line > scope.line):
                members = file.defined(f"{scope.symbol}.{name}", name)
                if earlier := [each for each in members if scope.kind == "module" or each.end_line < line]:
                    return earlier
        if name.startswith("$") and "$this" in file.dialect.selves:
            return None
        if file.dialect.block_variable and (
            clues := variables.in_block(file, line, self._bound(file, name, None) or (), name)
        ):
            return self._agreed(file, *clues)
        if not scopes and line >= (self._first_hidden(file, name) or line + 1):
            return None
        return self._global(file, name)

    @_once
    def _bound(
        self, file: File, name: str, scope: Definition | None
    ) -> list[tuple[int, variables.Clue | None]]:
        return variables.bindings(file, name, scope)

    def _agreed(self, file: File, *clues: variables.Clue | None) -> list[Definition] | None:
        """The type that every binding of a variable gives it."""
        types = [self._clued(file, clue) for clue in clues]
        return types[0] if types and all(each == types[0] for each in types) else None

    @_once
    def _first_hidden(self, file: File, name: str) -> int | None:
        """Where top-level code, or an unnamed function such as a test's, first has a `name` of its own."""
        known = max((at for at, role in file.places(name) if role in ("def", "import")), default=0)
        lines = (at for at, _ in self._bound(file, name, None) or ()) if known else ()
        return next((at for at in lines if at > known and not file.around(at)), None)

    @_once
    def _global(self, file: File, name: str) -> Meaning:
        dialect = file.dialect
        if name in dialect.anchors:
            return self.modules.named(file, name)
        if (found := self._exported(file, name)) is not None or self._imports.of(file, name):
            return found
        if dialect.unit != "file":
            return toplevel.shared(self.codebase, file, name)
        if dialect.anchors:
            return self.modules.named(file, name)
        return [] if name in dialect.builtins else None

    @_once
    def _exported(self, file: File, name: str) -> Meaning:
        """What a file defines or imports under a name."""
        defined, imported = file.defined(name, name), self._imports.of(file, name)
        if defined and (not imported or defined[0].kind in VALUES):
            partial = file.dialect.unit == "namespace" and "partial " in defined[0].signature
            if not partial and (file.dialect.unit != "project" or toplevel.is_private(defined[0])):
                return self._imported(file, *imported[0], name) if imported else defined
            shared = toplevel.shared(self.codebase, file, name)
            return shared if isinstance(shared, list) and defined[0] in shared else defined
        if imported:
            meant = [self._imported(file, *each, name) for each in imported]
            return meant[0] if not defined and all(each == meant[0] for each in meant) else None
        for own, exported in renamings(file, name):
            if exported == name:
                return self._exported(file, own)
        for line, module, taken, alias in reversed(file.imports):
            opening = file.dialect.opening and file.text(line).lstrip().startswith(file.dialect.opening)
            if not alias and (
                taken == "*" or (not taken and (opening or file.dialect.plain_import == "all"))
            ):
                holder = self._module(file, module)
                if holder and (found := self._member(file, holder, name, certain=True)):
                    return found
        return None

    # Imports

    def _imported(self, file: File, module: str, taken: str | None, alias: str) -> Meaning:
        holder = self._module(file, module) if module else None
        if taken is None or not module:
            return holder if module else self._module(file, taken or "")
        if taken == "default" and isinstance(holder, Module) and holder.file:
            return self.default_export(holder.file) or holder.file.defined(alias, alias) or None
        return self._member(file, holder, taken)

    def imports_file(self, importer: File, module: str, taken: str | None, file: File) -> bool:
        """Whether an import names `file` as a module, or by its path as `#include` and `require` do."""
        meanings = self._module(importer, module), self._imported(importer, module, taken, "")
        if any(isinstance(each, Module) and each.file is file for each in meanings):
            return True
        tail = "/" + module.lstrip("./")
        by_path = importer.dialect.unit == "project" and importer.dialect.family == file.dialect.family
        return by_path and any(
            f"/{path}".endswith(tail) for path in (file.path, file.path.rpartition(".")[0])
        )

    def imported_paths(self, importer: File, module: str, taken: str | None) -> list[str]:
        """The project's files that an import names, or the folder where a package is one."""
        for meaning in (self._imported(importer, module, taken, ""), self._module(importer, module)):
            if isinstance(meaning, list) and meaning:
                return [each.file.path for each in meaning]
            if isinstance(meaning, Module) and (meaning.file or importer.dialect.unit == "folder"):
                return [meaning.file.path] if meaning.file else [meaning.path] * bool(meaning.path)
        if importer.dialect.unit != "project":
            return []
        name = module + ("" if splitext(module)[1] else splitext(importer.path)[1])
        if beside := self.codebase.file(normpath(join(importer.folder, name))):
            return [beside.path]
        found = list(self.codebase.ending_in(name.lstrip("./")))
        return found if len(found) == 1 else []

    @_once
    def default_export(self, file: File) -> list[Definition]:
        named = file.select("(symbol = 'default' OR signature LIKE 'export default %') AND symbol = name")
        for text in () if named else file.lines:
            if text.startswith(file.dialect.default_exports):
                name = text.rstrip("; ").rpartition(" ")[2]
                named = named or file.defined(name, name)
        return named

    @_once
    def _module(self, file: File, module: str) -> Meaning:
        dialect = file.dialect
        if dialect.to_path or dialect.manifest:
            if found := self.modules.named(file, module):
                return found
            holder, separator, name = module.rpartition("::")  # It may be a type, or be written inline.
            if separator:
                return self._member(file, self._module(file, holder), name)
            return [] if dialect.plain_paths else file.defined(module, module) or None
        names = parts(module)
        return (toplevel.qualified(self.codebase, file, names) if names else None) or Module(".".join(names))

    # Members

    def _member(self, file: File, holder: Meaning, name: str, *, certain: bool = False) -> Meaning:
        if not holder:
            return holder
        if isinstance(holder, Module):
            return self._in_module(file, holder, name, certain)
        if name == file.dialect.maker and holder[0].kind in TYPES:
            return holder
        found = self._inherited([each for own in holder for each in self.lineage(own)], name)
        if found is None and holder[0].kind == "module" and file.dialect.anchors:  # `mod name;`
            path = f"{self.modules.own(holder[0].file)}/{holder[0].symbol.replace('.', '/')}"
            return self._member(file, self.modules.at(file.dialect, path), name)
        return found

    def _in_module(self, file: File, module: Module, name: str, certain: bool) -> Meaning:
        dialect = file.dialect
        if dialect.unit == "folder":
            return [
                each
                for each in toplevel.named(self.codebase, file, name, name)
                if each.file.folder == module.path
            ] or None
        if not dialect.to_path:
            inner = f"{module.path}.{name}"
            return toplevel.qualified(self.codebase, file, parts(inner)) or (
                None if certain else Module(inner)
            )
        found = self._exported(module.file, name) if module.file else None
        if found is None and module.file and dialect.default_exports:
            found = self._inherited(self.default_export(module.file) or (), name)
        return self.modules.at(dialect, f"./{module.path}/{name}") if found is None else found

    def _inherited(self, types: Sequence[Definition], name: str) -> list[Definition] | None:
        return next(filter(None, (self.own_members(each, name) for each in types)), None)

    @_once
    def own_members(self, holder: Definition, name: str) -> list[Definition]:
        symbol = f"{holder.symbol}.{name}"
        found = holder.file.defined(symbol, name)
        if holder.file.dialect.open_types:
            found = found + [
                each
                for each in self.codebase.named(name)
                if each.file is not holder.file
                and f".{each.symbol}".endswith(f".{holder.name}.{name}")
                and holder in (self.owner(each) or ())
            ]
        return found

    def lineage(self, holder: Definition) -> list[Definition]:
        """A type and then its supertypes, in the order in which their members count."""
        return self._lineage(holder) or [holder]

    @_once
    def _lineage(self, holder: Definition) -> list[Definition]:
        above = [each for base in self.bases(holder) for each in self.lineage(base)]
        # A supertype that is shared comes after all that derive from it.
        return list(
            reversed(dict.fromkeys(reversed([holder, *(each for each in above if each is not holder)])))
        )

    def bases(self, holder: Definition) -> Iterator[Definition]:
        for written in (holder.bases or "").split(","):
            meaning = self.written(holder.file, holder.line, written)
            if meaning == [holder] and (imported := self._imports.of(holder.file, written)):
                meaning = self._imported(holder.file, *imported[0], written)
            if isinstance(meaning, list):
                yield from (each for each in meaning if each.kind in toplevel.HOLDERS and each is not holder)

    @_once
    def owner(self, member: Definition) -> list[Definition] | None:
        """The type or module that a definition is a member of."""
        file, parent = member.file, member.parent
        if not parent:
            return None
        name = parent.rpartition(".")[2]
        found: Meaning = file.defined(parent, name) or file.defined(parent, parent)
        if isinstance(found, list) and found[1:]:
            found = [each for each in found if each.start_line <= member.line <= each.end_line] or found
        if not found or (file.dialect.open_types and name == parent):
            found = self._follow(file, 0, [Step(part) for part in parts(parent)]) or found
        if not isinstance(found, list):
            return None
        return [each for each in found if each.kind not in CALLABLES] or None

    def _own_type(self, file: File, line: int) -> list[Definition] | None:
        for scope in file.around(line):
            if found := [scope] if scope.kind in TYPES else self.owner(scope):
                return found
            if file.dialect.own_self and re.search(file.dialect.own_self, scope.signature):
                break
        return None

    # Values

    def _value(self, meaning: Meaning, called: bool) -> Meaning:
        """The type of what a name stands for, or of what calling it gives."""
        if not meaning or isinstance(meaning, Module):
            return None if called else meaning
        first = meaning[0]
        if first.kind in CALLABLES:
            results = [self._clued(each.file, variables.result_of(each)) for each in meaning]
            return results[0] if called and all(each == results[0] for each in results) else None
        if first.kind in VALUES:
            if called or meaning[1:]:
                return None
            # An object literal has members of its own.
            return self._held(first) or meaning
        return meaning

    @_once
    def _held(self, value: Definition) -> list[Definition] | None:
        return self._agreed(value.file, *variables.held_by(value))

    @_once
    def _clued(self, file: File, clue: variables.Clue | None) -> list[Definition] | None:
        meaning = clue and self.written(file, clue.line, clue.written)
        if clue and clue.called:
            meaning = self._value(meaning, called=True)
        if not isinstance(meaning, list):
            return None
        return [each for each in meaning if each.kind in TYPES] or None
