"""The names that a file's imports and exports make."""

import re
from collections.abc import Iterator

from aidex_cli.code.calls.codebase import Definition, File

# By name: the line of each import, its module and what is taken from it.
_Bindings = dict[str, list[tuple[int, str, str | None]]]


class Imports:
    def __init__(self) -> None:
        self._known: dict[File, _Bindings] = {}

    def of(self, file: File, name: str, scope: Definition | None = None) -> list[tuple[str, str | None]]:
        """The modules, and what is taken from them, that a file or one function of it knows as `name`."""
        if file not in self._known:
            self._known[file] = _bindings(file)
        found = self._known[file].get(name, ())
        if scope:
            return [each[1:] for each in found if scope.line <= each[0] <= scope.end_line]
        if found[1:]:
            found = [each for each in found if not file.around(each[0])] or found
        return [each[1:] for each in found]


def _bindings(file: File) -> _Bindings:
    bound: _Bindings = {}
    for line, module, taken, alias in file.imports:
        taken = None if taken in ("*", "self") and (alias or taken == "self") else taken
        name = alias or taken
        if not name and file.dialect.plain_import == "first":
            name = module = module.partition(".")[0]
        elif not name and file.dialect.plain_import == "last":
            words = [word for word in parts(module.replace("/", ".")) if not word.lstrip("v").isdigit()]
            name = words[-1] if words else None
        if name:
            bound.setdefault(name, []).append((line, module, taken))
    return bound


def renamings(file: File, name: str) -> Iterator[tuple[str, str]]:
    """The two names of each `export { own as exported }` in which `name` is one."""
    if word := file.dialect.renamed:
        for line, _ in file.places(name):
            if word in (text := file.text(line)) and not file.around(line):
                yield from re.findall(rf"([\w$]+){word}([\w$]+)\s*(?:[,}}]|$)", text)


def parts(written: str) -> list[str]:
    return [part for part in written.replace("::", ".").replace("\\", ".").split(".") if part]
