"""A project's files, as a list and as a tree."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from aidex_cli.code.filetypes import file_type
from aidex_cli.code.globs import path_filter
from aidex_cli.code.index import Index
from aidex_cli.code.missing import missing_path
from aidex_cli.code.store import IN_FILE, LANGUAGE
from aidex_cli.core.records import Record

# A folder shows the earliest of these that a file in it has.
_GIT_STATES = ("modified", "untracked", "committed", "pushed")


def folders_of(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def files(
    index: Index, patterns: Sequence[str], types: Collection[str], since: float | None, before: float | None
) -> Iterator[Record]:
    """The chosen files by path, with the folders that hold them."""
    wanted = path_filter(index.project, patterns) or bool
    rows = index.rows(
        f"SELECT path, {LANGUAGE}, coalesce(files.lines, texts.lines), "
        "coalesce(files.encoding, texts.encoding) NOT NULL FROM files LEFT JOIN texts USING (id)"
    )
    found = {path.rstrip("/"): rest for path, *rest in rows if wanted(path)}
    if since is not None or before is not None:
        from aidex_cli.code.history.past import History

        history = History(index)
        recent = found if since is None else history.edited_since(since)
        too_recent = () if before is None else history.edited_since(before)
        found = {path: rest for path, rest in found.items() if path in recent and path not in too_recent}
    with_folders = "dir" in types or not (types or patterns or since is not None or before is not None)
    held = Counter(folder for path in found for folder in folders_of(path)) if with_folders else {}
    for path in sorted({*found, *held}):
        type = "dir" if path in held else file_type(path, is_source=bool(found[path][0]))
        if types and type not in types:
            continue
        if type == "dir":
            yield {"path": path, "type": type, "files": held[path]}
        else:
            language, lines, indexed = found[path]
            yield {"path": path, "type": type, "language": language, "lines": lines, "indexed": bool(indexed)}


class _Entry(NamedTuple):
    path: str
    symbols: int
    lines: int
    is_source: bool


def tree(
    index: Index, folder: str, depth: int | None, *, everything: bool, git: bool, since: float | None
) -> Iterator[Record]:
    """What lies under a folder, depth first and folders first, with the counts of all that each holds."""
    folder = index.project.resolve(folder)
    if not os.path.lexists(os.path.join(index.root, folder)):
        raise missing_path(index, folder)
    prefix = folder and folder + "/"
    rows = index.rows(
        f"SELECT path, (SELECT count(*) FROM symbols WHERE {IN_FILE}), "
        "coalesce(files.lines, texts.lines, 0), files.encoding NOT NULL "
        "FROM files LEFT JOIN texts USING (id) "
        "WHERE (path = ?1 OR substr(path, 1, length(?2)) = ?2) AND (?3 OR files.encoding NOT NULL OR prose) "
        "ORDER BY path",
        (folder, prefix, everything),
    )
    states = _git_states(index) if git else {}
    changes = _changes(index, since) if since is not None else {}

    def level(entries: list[_Entry], prefix: str, at: int) -> Iterator[Record]:
        children: dict[str, list[_Entry]] = {}
        for entry in entries:
            end = entry.path.find("/", len(prefix)) + 1
            children.setdefault(entry.path[:end] if end else entry.path, []).append(entry)
        for path in sorted(children, key=lambda path: (not path.endswith("/"), path.lower())):
            inside, is_folder = children[path], path.endswith("/")
            state = {states.get(entry.path) for entry in inside}
            change = changes.get(path)
            yield {
                "path": path.rstrip("/"),
                "type": "dir" if is_folder else file_type(path, is_source=inside[0].is_source),
                "depth": at,
                "files": len(inside) if is_folder else None,
                "symbols": sum(entry.symbols for entry in inside) or None,
                "lines": sum(entry.lines for entry in inside) or None,
                "git": next((each for each in _GIT_STATES if each in state), None),
                "change": change,
            }
            if is_folder and at != depth:
                yield from level([entry for entry in inside if entry.path != path], path, at + 1)

    return level(list(map(_Entry._make, rows)), prefix, 1)


def _git_states(index: Index) -> dict[str, str]:
    from aidex_cli.code.history.repositories import repositories

    states: dict[str, str] = {}
    for repository in repositories(index):
        if repository.has_remote():
            states |= dict.fromkeys(repository.committed_since(None), "pushed")
            states |= dict.fromkeys(repository.unpushed(), "committed")
        states |= repository.uncommitted()
    return states


def _changes(index: Index, since: float) -> dict[str, str]:
    from aidex_cli.code.history.changes import file_change
    from aidex_cli.code.history.past import History

    history = History(index)
    past = history.as_seen(since)
    folders = {folder + "/": "changed" for path in past for folder in folders_of(path)}
    return folders | {path: file_change(history, past, path) for path in past}
