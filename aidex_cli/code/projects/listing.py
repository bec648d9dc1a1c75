"""What is said of each listed project, and keeping the list true."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Literal

import apsw

from aidex_cli.code import store
from aidex_cli.code.building import build
from aidex_cli.code.index import Index
from aidex_cli.code.projects import registry
from aidex_cli.code.projects.scope import tolerated
from aidex_cli.code.status import counts
from aidex_cli.core.durations import iso
from aidex_cli.core.project import LOCAL_FOLDER, Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import progress

Order = Literal["name", "size", "recent"]


def described(entries: Iterable[registry.Entry], order: Order = "name") -> list[Record]:
    found: list[Record] = [
        {"name": each.name, "root": each.root, "tags": each.tags, "available": each.available}
        | index_facts(each.root)
        for each in entries
    ]
    if order != "name":
        found.sort(key=lambda record: -record.get("files" if order == "size" else "indexed", 0))
    return [{**record, "indexed": iso(record.get("indexed"))} for record in found]


def index_facts(root: str) -> Record:
    """The counts of a project's index as it stands and when it last changed, or nothing without one."""
    if os.path.isdir(os.path.join(root, LOCAL_FOLDER)) or (
        os.path.isdir(root) and not os.access(root, os.W_OK)
    ):
        with suppress(OSError, apsw.Error):
            index = Index(Project(root))
            if index.is_current(sweep=False):
                totals = counts(index)
                return {
                    "files": totals["files"],
                    "symbols": totals["symbols"],
                    "lines": totals["lines"],
                    "indexed": store.meta(index.db, "indexed_at"),
                }
    return {}


def refresh(entries: Sequence[registry.Entry]) -> Iterator[Record]:
    """Bring each index up to date, and forget the projects that have gone."""
    for done, entry in enumerate(entries):
        progress("Projects", done, len(entries))
        named = {"name": entry.name, "root": entry.root}
        if not entry.available:
            registry.forget(entry)
            yield {**named, "state": "forgotten"}
            continue
        outcome: Record = {"state": "failed"}
        with tolerated(project := Project(entry.root)):
            outcome = {"state": "indexed", **build(Index(project), (), rebuild=False)}
        yield {**named, **outcome}
    progress("Projects", len(entries), len(entries))
