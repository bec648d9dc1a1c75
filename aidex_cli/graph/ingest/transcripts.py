"""`graph ingest transcripts`: each conversation becomes passages, and only its new part is ever read."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import chain

from aidex_cli.core.memory import memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import progress, warn
from aidex_cli.core.sqlite import transaction
from aidex_cli.graph import namespaces, sources, store
from aidex_cli.graph.ingest import cutting, distilling, filing, quotes, runs, workers
from aidex_cli.graph.ingest.filing import UNASSIGNED, Filing, Progress
from aidex_cli.graph.ingest.parts import Part, parts
from aidex_cli.graph.ingest.quotes import TRANSCRIPT
from aidex_cli.transcripts.reading import Place, warn_of_damage
from aidex_cli.transcripts.summaries import Transcript

# Characters of text that are written in one transaction.
_BATCH = 1_000_000
# With more bytes than this to read, another process reads while this one writes.
_WORTH_A_WORKER = 10_000_000


def ingest(project: Project, folder: str | None, namespace: str | None, dry_run: bool) -> Iterator[Record]:
    """With `folder`, only the conversations held there; `namespace` then names their place, else filters."""
    files = Filing()
    named = namespace and namespaces.spelled(namespaces.checked(namespace))
    chosen = named if folder else None
    found = [each for each in files.catalog.transcripts if not folder or _within(each, folder)]
    only = None if folder else [named] if named else namespaces.scope()
    if only:
        found = [each for each in found if files.namespace(each).lower() in map(str.lower, only)]
        if not found:
            warn(
                f"No transcript belongs to {', '.join(only)}. To file a folder's there, name that folder too."
            )
    wanted = [each for each in found if not files.is_excluded(each)]
    main = [each for each in found if not each.subagent]
    places = Counter(chosen or files.namespace(each) for each in main)
    yield {
        "type": "found",
        "transcripts": len(main),
        "unassigned": places.pop(UNASSIGNED, 0),
        "subagents": len(found) - len(main) or None,
        "excluded": len(found) - len(wanted) or None,
        "unreadable": files.catalog.unreadable or None,
        "changed": sum(_is_due(files, each, chosen or files.namespace(each), chosen) for each in wanted),
        "namespaces": sorted(places),
    }
    if dry_run:
        return
    with runs.alone("transcripts"):
        files.ingested = filing.ingested()
        counts = _Writer(files, chosen).run(wanted)
    homes = only or sorted({each.namespace for each in files.ingested.values()})
    if folder:
        homes = sorted(
            {files.ingested[each.source].namespace for each in wanted if each.source in files.ingested}
        )
    learnt = distilling.distil(files, {each.source for each in wanted} if folder else None, homes)
    yield {"type": "ingested", **counts, **learnt, "embedded": runs.embed(project, [TRANSCRIPT], homes)}


def _within(transcript: Transcript, folder: str) -> bool:
    paths = (
        path for path in (transcript.folder, transcript.path) if os.path.isabs(path) and "\0" not in path
    )
    return any(Project(folder).relative(os.path.realpath(path)) is not None for path in paths)


def _is_due(files: Filing, transcript: Transcript, namespace: str, chosen: str | None) -> bool:
    known = files.ingested.get(transcript.source)
    if known is None or (chosen and not known.progress.chosen):
        return True
    return (known.namespace, known.progress.version) != (namespace, transcript.version)


class _Writer:
    def __init__(self, files: Filing, chosen: str | None) -> None:
        self._files, self._chosen = files, chosen
        self._db = memory()
        self._counts = Counter(transcripts=0, passages=0, bytes_read=0)
        self._due: dict[str, tuple[Transcript, str]] = {}

    def run(self, transcripts: list[Transcript]) -> Record:
        # Oldest first: where a word is too common to look up whole, recall reads its newest passages.
        for each in reversed(transcripts):
            namespace = self._chosen or self._files.namespace(each, claim=True)
            if _is_due(self._files, each, namespace, self._chosen):
                self._due[each.source] = each, namespace
        batch: list[Part] = []
        size = 0
        with self._parts() as arriving:
            for part in arriving:
                if isinstance(part, str):
                    warn(part)
                    self._counts["unreadable"] += 1
                    continue
                warn_of_damage(self._due[part.source][0].path, part.damaged)
                self._counts.update(transcripts=part.ended, bytes_read=part.bytes_read)
                progress("Ingesting transcripts", self._counts["transcripts"], len(self._due))
                batch.append(part)
                if (size := size + sum(len(each.text) for each in part.said)) > _BATCH:
                    self._write(batch)
                    batch, size = [], 0
        self._write(batch)
        self._files.catalog.save()
        return dict(self._counts)

    def _parts(self) -> AbstractContextManager[Iterator[Part | str]]:
        due = []
        for transcript, namespace in self._due.values():
            known = self._files.ingested.get(transcript.source)
            due.append(
                (transcript, Place(*known.progress.place) if known and known.namespace == namespace else None)
            )
        if sum(each.size - (place.offset if place else 0) for each, place in due) > _WORTH_A_WORKER:
            return workers.streamed(parts, [(due,)], ahead=8)
        return nullcontext(parts(due) if due else iter(()))

    def _write(self, batch: list[Part]) -> None:
        if batch:
            with transaction(self._db):
                for part in batch:
                    self._store(part, *self._due[part.source])

    def _store(self, part: Part, transcript: Transcript, namespace: str) -> None:
        db, name = self._db, part.source
        if part.summary:
            transcript = self._files.catalog.improve(transcript, part.summary)
        known = self._files.ingested.get(name)
        chosen = bool(self._chosen or (known and known.progress.chosen))
        if known and known.namespace != namespace:
            store.remove(db, known.namespace, name)
            known = None
        source = known.id if known else sources.register(db, namespace, name)
        # The last passage may have room for what follows it.
        first = max(0, quotes.count(db, source) - 1) if part.continued else 0
        stored = quotes.load(db, source, first) if known else []
        said = cutting.packed(chain(stored, part.said) if part.continued else part.said)
        if said and first == 0 and transcript.title_rank:
            said[0] = said[0]._replace(title=transcript.title)
        text, before = quotes.joined(said), quotes.joined(stored)
        length = len(text) + (known.progress.length - len(before) if known and part.continued else 0)
        if not text.startswith(before):
            distilling.rewind(db, namespace, source, before, text)
        quotes.put(db, TRANSCRIPT, namespace, source, said, first)
        state = Progress(
            transcript.version if part.ended else "", part.place, transcript.folder, chosen, length
        )
        sources.register(db, namespace, name, transcript.title, filing.stamp(state))
        self._files.ingested[name] = filing.Ingested(source, namespace, state)
        self._counts["passages"] += len(said) - len(set(stored).intersection(said))
