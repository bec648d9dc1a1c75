"""`graph ingest code`: folders, files, types and functions become entities, with what links them.

Each file is a source, which names its own entities and asserts the relations that start in it.
"""

import json
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

from aidex_cli.code.filetypes import is_test
from aidex_cli.code.index import open_index
from aidex_cli.code.store import SYMBOL_BITS
from aidex_cli.core import config
from aidex_cli.core.identity import identify, project_id, project_name
from aidex_cli.core.memory import existing_memory, memory
from aidex_cli.core.program import cores
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import progress
from aidex_cli.core.sqlite import transaction
from aidex_cli.graph import sources, store
from aidex_cli.graph.ingest import describing, outlines, runs, workers
from aidex_cli.graph.ingest.outlines import ENTITY_TYPES, Outline
from aidex_cli.graph.model import Entity
from aidex_cli.graph.names import EXACT, listed

PREFIX = "code:"
# The source of the project's folders. Its stamp says which state of the whole index the graph has.
_FOLDERS = "."

# Files written in one transaction, and that make another process worth starting.
_BATCH, _FILES_PER_WORKER = 500, 300
_MOST_WORKERS = 4


class _Stamp(NamedTuple):
    project: str
    # What the project's paths start with in this namespace.
    lead: str
    # Checksums of the file whose entities were written, and of its relations.
    content: str = ""
    said: str = ""


def ingest(project: Project, below: str, namespace: str, dry_run: bool) -> Iterator[Record]:
    """`below` is the folder to keep to, or "" for the whole project."""
    yield _Code(project, below, namespace).survey()
    if dry_run:
        return
    with runs.alone("code"):
        identify(project)
        code = _Code(project, below, namespace, refresh=False)
        counts = code.ingest()
    described = describing.describe(project, namespace, code.lead, code.contents)
    yield {"type": "ingested", **counts, **described, "embedded": runs.embed(project, [], [namespace])}


class _Code:
    def __init__(self, project: Project, below: str, namespace: str, *, refresh: bool = True) -> None:
        self._namespace, self._id = namespace, project_id(project) or ""
        self._index = open_index(project, refresh=refresh)
        indexed = dict(self._index.rows("SELECT path, hex(digest) FROM files WHERE encoding NOT NULL"))
        db = existing_memory()
        stamps = {
            name: _Stamp(*json.loads(each)) for name, each in sources.stamps(db, namespace, PREFIX).items()
        }
        self.lead = self._lead(stamps.values())
        own = {name: each for name, each in stamps.items() if each.project == self._id}
        self._stamps = {name.removeprefix(self.lead): each for name, each in own.items()}
        excluded = sources.excluded(db, namespace)
        self._excluded = {path for path in indexed if PREFIX + self.lead + path in excluded}
        self._shallow = set() if config.get("graph.test_symbols", project) else set(filter(is_test, indexed))
        # What an earlier run took from other folders is kept up as well.
        self.contents = {
            path: digest + "-" * (path in self._shallow)
            for path, digest in sorted(indexed.items())
            if (path.startswith(below and below + "/") or path in self._stamps) and path not in self._excluded
        }
        self._changed = [path for path, each in self.contents.items() if self._stamp(path).content != each]
        self._gone = [path for path in self._stamps if path not in indexed and path != _FOLDERS]
        # A change in one file can change what a name means in any other.
        self._state = _checksum((sorted(indexed.items()), self.contents))

    def survey(self) -> Record:
        return {
            "type": "found",
            "files": len(self.contents),
            "changed": len(self._changed),
            "removed": len(self._gone),
            "excluded": len(self._excluded) or None,
            "namespace": self._namespace,
        }

    def ingest(self) -> Record:
        entities = relations = 0
        if self._stamp(_FOLDERS).said != self._state:
            with self._outlines() as found:
                entities = self._write_entities()
                relations = self._write_relations(found)
        return {
            "files": len(self._changed),
            "removed": len(self._gone),
            "entities": entities,
            "relations": relations,
        }

    def _outlines(self) -> AbstractContextManager[Iterator[Outline]]:
        paths = list(self.contents)
        count = min(len(paths) // _FILES_PER_WORKER, cores(), _MOST_WORKERS)
        if not count:
            return nullcontext(outlines.outlines(self._index.root, paths, self._shallow))
        jobs = [(self._index.root, paths[at::count], self._shallow) for at in range(count)]
        return workers.streamed(outlines.outlines_apart, jobs, ahead=len(paths))

    def _write_entities(self) -> int:
        db = memory()
        with transaction(db):
            folders = [Entity(self.lead + path, "package", exact=True) for path in self._folders()]
            store.replace_entities(db, self._namespace, {self._restamp(_FOLDERS, said=""): folders})
            for path in self._gone:
                store.remove(db, self._namespace, PREFIX + self.lead + path)
            for path in (*self._gone, *self._excluded):
                store.remove(db, self._namespace, describing.source_of(self.lead + path))
        count = len(folders)
        for start in range(0, len(self._changed), _BATCH):
            progress("Ingesting code", start, len(self._changed) + len(self.contents))
            named = self._entities(self._changed[start : start + _BATCH])
            with transaction(db):
                by_source = {self._restamp(path, content=self.contents[path]): named[path] for path in named}
                count += len(store.replace_entities(db, self._namespace, by_source))
        return count

    def _entities(self, paths: list[str]) -> dict[str, list[Entity]]:
        rows = self._index.rows(
            f"""
            SELECT f.path, symbol, name, kind FROM json_each(?) j CROSS JOIN files f ON f.path = j.value
            CROSS JOIN symbols s ON s.id BETWEEN f.id << {SYMBOL_BITS} AND (f.id + 1 << {SYMBOL_BITS}) - 1
            """,
            (listed(path for path in paths if path not in self._shallow),),
        )
        symbols: defaultdict[str, dict[str, Entity]] = defaultdict(dict)
        for path, symbol, name, kind in rows:
            if kind in ENTITY_TYPES and symbol not in symbols[path]:
                aliases = [symbol] if name == symbol else [symbol, name]
                symbols[path][symbol] = Entity(
                    f"{self.lead}{path}:{symbol}", ENTITY_TYPES[kind], aliases, True
                )
        return {
            path: [Entity(self.lead + path, "file", _short_names(path), exact=True), *symbols[path].values()]
            for path in paths
        }

    def _write_relations(self, found: Iterator[Outline]) -> int:
        db, ids = memory(), self._ids()
        count = done = 0
        while batch := list(islice(found, _BATCH)):
            done += len(batch)
            progress("Ingesting code", len(self._changed) + done, len(self._changed) + len(self.contents))
            said = {}
            with transaction(db):
                for path, edges in batch:
                    edges.append((posixpath.dirname(path), "contains", path))
                    known = [
                        (ids[a], label, ids[b]) for a, label, b in edges if a in ids and b in ids and a != b
                    ]
                    if (checksum := _checksum(known)) != self._stamp(path).said:
                        said[self._restamp(path, said=checksum)] = known
                store.replace_relations(db, self._namespace, said)
            count += sum(map(len, said.values()))
        nested = [
            (ids[above], "contains", ids[path])
            for path in self._folders()
            if (above := posixpath.dirname(path))
        ]
        with transaction(db):
            store.replace_relations(db, self._namespace, {self._restamp(_FOLDERS, said=self._state): nested})
        return count + len(nested)

    def _ids(self) -> dict[str, int]:
        """By the names that were given, whatever curation has since renamed or merged them to."""
        rows = memory().execute(
            f"""
            SELECT m.name, entity FROM json_each(?) j
            CROSS JOIN sources s ON s.name = ? || j.value AND s.namespace = ?
            CROSS JOIN mentions m ON m.source = s.id AND role = {EXACT} ORDER BY removed_by = 0
            """,
            (listed((_FOLDERS, *self.contents)), PREFIX + self.lead, self._namespace),
        )
        return {name.removeprefix(self.lead): id for name, id in rows}

    def _folders(self) -> list[str]:
        parts = [folder.split("/") for folder in set(map(posixpath.dirname, self.contents)) if folder]
        return sorted({"/".join(each[: depth + 1]) for each in parts for depth in range(len(each))})

    def _stamp(self, path: str) -> _Stamp:
        return self._stamps.get(path) or _Stamp(self._id, self.lead)

    def _restamp(self, path: str, **fields: str) -> int:
        """Returns the id of the path's source."""
        self._stamps[path] = self._stamp(path)._replace(**fields)
        stamp = json.dumps(self._stamps[path])
        return sources.register(memory(), self._namespace, PREFIX + self.lead + path, stamp=stamp)

    def _lead(self, stamps: Iterable[_Stamp]) -> str:
        """Projects may share a namespace. The first one's paths stand alone, others' under their names."""
        leads = {each.project: each.lead for each in stamps}
        if self._id in leads:
            return leads[self._id]
        name = project_name(self._index.project)
        return next(
            lead for lead in ("", f"@{name}/", f"@{name}-{self._id[:6]}/") if lead not in leads.values()
        )


def _short_names(path: str) -> list[str]:
    name = posixpath.basename(path)
    return [each for each in dict.fromkeys((name, posixpath.splitext(name)[0])) if each != path]


def _checksum(value: object) -> str:
    return blake2b(json.dumps(value).encode(), digest_size=12).hexdigest()
