"""`graph ingest code`: folders, files, types and functions become entities, with what links them."""

import json
import os
import posixpath
from collections import Counter
from collections.abc import Iterator
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

from aidex_cli.code.filetypes import is_test
from aidex_cli.code.index import open_index
from aidex_cli.core import config
from aidex_cli.core.identity import identify, project_id, project_name
from aidex_cli.core.memory import existing_memory, memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import progress
from aidex_cli.core.sqlite import transaction
from aidex_cli.graph import sources, store
from aidex_cli.graph.ingest import describing, outlines, runs, workers
from aidex_cli.graph.ingest.outlines import FILE, PACKAGE, Edge, Node, Outline
from aidex_cli.graph.model import Entity, Relation

PREFIX = "code:"

# Files written in one transaction, and that make another process worth starting.
_BATCH, _FILES_PER_WORKER = 200, 300
_MOST_WORKERS = 4


class _Stamp(NamedTuple):
    project: str
    # What the project's paths start with in this namespace.
    lead: str
    # Checksums of the file, and of what the graph says of it.
    content: str
    said: str


def ingest(project: Project, below: str, namespace: str, dry_run: bool) -> Iterator[Record]:
    """`below` is the folder to keep to, or "" for the whole project."""
    yield _Code(project, below, namespace).survey()
    if dry_run:
        return
    with runs.alone("code"):
        identify(project)
        code = _Code(project, below, namespace, refresh=False)
        counts = code.ingest()
    described = describing.describe(project, namespace, code.lead, code.kept)
    yield {"type": "ingested", **counts, **described, "embedded": runs.embed(project, [], [namespace])}


class _Code:
    def __init__(self, project: Project, below: str, namespace: str, *, refresh: bool = True) -> None:
        self._project, self._namespace, self._id = project, namespace, project_id(project) or ""
        index = open_index(project, refresh=refresh)
        indexed = dict(
            index.rows("SELECT path, hex(digest) FROM files WHERE encoding NOT NULL ORDER BY path")
        )
        db = existing_memory()
        stamps = {
            name: _Stamp(*json.loads(stamp))
            for (home, name), stamp in (sources.stamps(db, PREFIX) if db else {}).items()
            if home == namespace and stamp
        }
        self.lead = self._lead(list(stamps.values()))
        self._start = PREFIX + self.lead
        self._stamps = {
            name.removeprefix(self._start): each for name, each in stamps.items() if each.project == self._id
        }
        excluded = {name for home, name in sources.excluded(db) if home == namespace} if db else set()
        self._excluded = {path for path in indexed if self._start + path in excluded}
        self._shallow = set() if config.get("graph.test_symbols", project) else set(filter(is_test, indexed))
        inside = {path for path in indexed if path.startswith(below and below + "/")}
        # What an earlier run took from other folders stays, and may be pointed at.
        self._present = (inside | (self._stamps.keys() & indexed.keys())) - self._excluded
        self.kept = {path: indexed[path] for path in sorted(inside - self._excluded)}
        self._gone = [path for path in self._stamps if path not in indexed]
        self._changed = [path for path in self.kept if self._stamp_of(path).content != self.kept[path]]
        # A change in one file can change what a name means in any other.
        self._state = _checksum((indexed, sorted(self._present), sorted(self._shallow)))
        self._whole = f"{PREFIX}{self.lead}{below}/"
        self._is_current = self._stamps.pop(f"{below}/", None) == self._finished()
        self._gone = [path for path in self._gone if not path.endswith("/")]

    def survey(self) -> Record:
        return {
            "type": "found",
            "files": len(self.kept),
            "changed": len(self._changed),
            "removed": len(self._gone),
            "excluded": len(self._excluded) or None,
            "namespace": self._namespace,
        }

    def ingest(self) -> Record:
        db = memory()
        counts = Counter(files=0, removed=len(self._gone), entities=0, relations=0)
        if self._is_current:
            return dict(counts)
        with transaction(db):
            # Until the end nothing is current, whichever state the files go back to after an interruption.
            sources.register(
                db, self._namespace, self._whole, stamp=json.dumps(self._finished()._replace(said=""))
            )
            for path in self._gone:
                store.remove(db, self._namespace, self._start + path)
                store.remove(db, self._namespace, describing.source_of(self.lead + path))
        found, done = self._outlines(), 0
        while batch := list(islice(found, _BATCH)):
            progress("Ingesting code", done := done + len(batch), len(self.kept))
            with transaction(db):
                for outline in batch:
                    counts.update(self._write(outline))
        with transaction(db):
            sources.register(db, self._namespace, self._whole, stamp=json.dumps(self._finished()))
        return dict(counts)

    def _outlines(self) -> Iterator[Outline]:
        paths = list(self.kept)
        count = min(len(paths) // _FILES_PER_WORKER, os.cpu_count() or 1, _MOST_WORKERS)
        if not count:
            return outlines.outlines(self._project.root, paths, self._shallow)
        jobs = [(self._project.root, paths[at::count], self._shallow) for at in range(count)]
        return workers.streamed(outlines.outlines_apart, jobs)

    def _write(self, outline: Outline) -> Record:
        file = Node(outline.path, "", FILE)
        edges = [edge for edge in outline.edges if edge[2].type == PACKAGE or edge[2].path in self._present]
        edges += _folders(file)
        stamp = _Stamp(self._id, self.lead, self.kept[outline.path], _checksum((outline.defined, edges)))
        name, before = self._start + outline.path, self._stamp_of(outline.path)
        if before.said == stamp.said:
            if before != stamp:
                sources.register(memory(), self._namespace, name, stamp=json.dumps(stamp))
            return {}
        own = [file, *outline.defined]
        names = {node: self._name(node) for node in (*own, *(end for edge in edges for end in edge[::2]))}
        aliases = {node: _aliases(node) for node in own}
        entities = [Entity(names[node], node.type, aliases.get(node, ()), exact=True) for node in names]
        relations = [Relation(names[subject], label, names[object]) for subject, label, object in edges]
        store.write(
            memory(), self._namespace, name, entities, (), relations, replace=True, stamp=json.dumps(stamp)
        )
        return {"files": 1, "entities": len(own), "relations": len(relations)}

    def _name(self, node: Node) -> str:
        return f"{self.lead}{node.path}:{node.symbol}" if node.symbol else self.lead + node.path

    def _stamp_of(self, path: str) -> _Stamp:
        return self._stamps.get(path) or _Stamp("", "", "", "")

    def _finished(self) -> _Stamp:
        return _Stamp(self._id, self.lead, "", self._state)

    def _lead(self, stamps: list[_Stamp]) -> str:
        """Projects may share a namespace. The first one's paths stand alone, others' under their names."""
        leads = {each.project: each.lead for each in stamps}
        if self._id in leads:
            return leads[self._id]
        name = project_name(self._project)
        return next(
            lead for lead in ("", f"@{name}/", f"@{name}-{self._id[:6]}/") if lead not in leads.values()
        )


def _folders(node: Node) -> Iterator[Edge]:
    while folder := posixpath.dirname(node.path):
        yield (above := Node(folder, "", PACKAGE)), "contains", node
        node = above


def _aliases(node: Node) -> list[str]:
    if node.symbol:
        return list(dict.fromkeys((node.symbol, node.symbol.rpartition(".")[2])))
    name = posixpath.basename(node.path)
    return [each for each in dict.fromkeys((name, posixpath.splitext(name)[0])) if each != node.path]


def _checksum(value: object) -> str:
    return blake2b(json.dumps(value).encode(), digest_size=12).hexdigest()
