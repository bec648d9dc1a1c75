"""The top-level names that a file sees without importing them."""

from aidex_cli.code.calls.codebase import Codebase, Definition, File
from aidex_cli.code.kinds import TYPES

HOLDERS = TYPES | {"module"}
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".d.ts", ".pyi")


def shared(codebase: Codebase, file: File, name: str) -> list[Definition] | None:
    """A top-level name of another file that needs no import."""
    found = [each for each in named(codebase, file, name, name) if each.file is file or not is_private(each)]
    if file.dialect.unit == "folder":
        return [each for each in found if each.file.folder == file.folder] or None
    if file.dialect.unit == "namespace":
        own = file.namespaces or {""}
        found = [each for each in found if (each.file.namespaces or {""}) & own] or [
            each
            for each in found
            if any(mine.startswith(f"{outer}.") for outer in each.file.namespaces for mine in own)
        ]
    return _unambiguous(found) or _unambiguous([each for each in found if each.file.folder == file.folder])


def qualified(codebase: Codebase, file: File, names: list[str]) -> list[Definition] | None:
    """A name written out from the top, with its namespace or the modules around it."""
    for cut in range(len(names)):
        found = named(codebase, file, ".".join(names[cut:]), names[-1])
        if cut:
            spellings = {".".join(names[:cut]), names[cut - 1]}
            found = [each for each in found if spellings & each.file.namespaces]
        if found:
            return _unambiguous(found)
    return None


def named(codebase: Codebase, file: File, symbol: str, name: str) -> list[Definition]:
    return [
        each
        for each in (*codebase.named(name), *(codebase.named(symbol) if symbol != name else ()))
        if each.symbol == symbol
        and each.kind != "namespace"
        and each.file.dialect.family == file.dialect.family
    ]


def is_private(definition: Definition) -> bool:
    """Whether only its own file sees a top-level name."""
    hidden = definition.static or definition.visibility == "private"
    file = definition.file
    return bool(hidden) and file.dialect.unit != "folder" and not file.path.endswith(_HEADERS)


def _unambiguous(found: list[Definition]) -> list[Definition] | None:
    """Overloads, prototypes and the parts of one type are one meaning. Rivals in several files are none."""
    files = {each.file for each in found if not each.file.path.endswith(_HEADERS)}
    reopened = all(each.kind in HOLDERS and each.file.dialect.open_types for each in found)
    return (
        found if found and (len(files) <= 1 or (reopened and found[0].file.dialect.family != "c")) else None
    )
