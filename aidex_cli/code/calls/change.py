"""What `impact` starts from: the definitions and files that were named, or that differ from HEAD."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from aidex_cli.code.calls.codebase import Codebase, Definition, File
from aidex_cli.code.calls.variables import indent
from aidex_cli.code.calls.walks import targets_of
from aidex_cli.code.languages import language_of
from aidex_cli.code.missing import explain_unknown
from aidex_cli.code.symbols import last_name, parse_target
from aidex_cli.core.errors import BadInput
from aidex_cli.core.text import text_of


class Change(NamedTuple):
    definitions: list[Definition]
    # Files that changed outside any definition, and the names of definitions that have gone.
    files: list[File]
    removed: set[str]
    # The paths of source files that have gone.
    deleted: list[str]


def named(codebase: Codebase, arguments: Sequence[str]) -> Change:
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


def uncommitted(codebase: Codebase) -> Change:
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
