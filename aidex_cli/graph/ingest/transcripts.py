"""`graph ingest transcripts`: each conversation becomes passages, and only its new part is ever read."""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from aidex_cli.core.memory import memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import progress, warn
from aidex_cli.core.sqlite import transaction
from aidex_cli.graph import namespaces, sources, store
from aidex_cli.graph.ingest import cutting, distilling, filing, quotes, runs
from aidex_cli.graph.ingest.filing import UNASSIGNED, Filing, Progress
from aidex_cli.graph.ingest.quotes import TRANSCRIPT, Quote
from aidex_cli.transcripts.catalog import Transcript
from aidex_cli.transcripts.reading import Place, Unreadable, read

# Characters of text that are read at a time, and that are written in one transaction.
_SLICE, _BATCH = 4_000_000, 1_000_000


class _Part(NamedTuple):
    """What was read of a transcript and is still to be written."""

    transcript: Transcript
    namespace: str
    progress: Progress
    # Whether `said` follows what is stored, or replaces it.
    continued: bool
    said: list[Quote]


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

    def run(self, transcripts: list[Transcript]) -> Record:
        # Oldest first: where a word is too common to look up whole, recall reads its newest passages.
        filed = [
            (each, self._chosen or self._files.namespace(each, claim=True)) for each in transcripts[::-1]
        ]
        due = [pair for pair in filed if _is_due(self._files, *pair, self._chosen)]
        batch: list[_Part] = []
        size = 0
        for done, (transcript, namespace) in enumerate(due):
            progress("Ingesting transcripts", done, len(due))
            try:
                for part in self._read(transcript, namespace):
                    batch.append(part)
                    if (size := size + sum(len(each.text) for each in part.said)) > _BATCH:
                        self._write(batch)
                        batch, size = [], 0
                self._counts["transcripts"] += 1
            except Unreadable as error:
                warn(str(error))
                self._counts["unreadable"] += 1
        self._write(batch)
        self._files.catalog.save()
        return dict(self._counts)

    def _read(self, transcript: Transcript, namespace: str) -> Iterator[_Part]:
        known = self._files.ingested.get(transcript.source)
        place = Place(*known.progress.place) if known and known.namespace == namespace else None
        chosen = bool(self._chosen or (known and known.progress.chosen))
        ended = False
        while not ended:
            conversation, reached, ended = read(transcript.agent, transcript.path, place, _SLICE)
            self._counts["bytes_read"] += reached.offset - (
                place.offset if place and conversation.continued else 0
            )
            if ended and not conversation.continued:
                transcript = self._files.catalog.improve(transcript, conversation)
            said = [
                Quote(cutting.MARKS[turn.role] + piece, int(turn.time or transcript.updated))
                for turn in conversation.turns
                for piece in cutting.pieces(cutting.unmarked(self._files.redact(turn.text)))
            ]
            place = reached
            state = Progress(transcript.version if ended else "", place, transcript.folder, chosen, 0)
            yield _Part(transcript, namespace, state, conversation.continued, said)

    def _write(self, batch: list[_Part]) -> None:
        if batch:
            with transaction(self._db):
                for part in batch:
                    self._store(part)

    def _store(self, part: _Part) -> None:
        db, name, title = self._db, part.transcript.source, part.transcript.title
        known = self._files.ingested.get(name)
        if known and known.namespace != part.namespace:
            store.remove(db, known.namespace, name)
            known = None
        source = known.id if known else sources.register(db, part.namespace, name)
        first = max(0, quotes.count(db, source) - 1) if part.continued else 0
        stored = quotes.load(db, source, first) if known else []
        said = cutting.packed(chain(stored, part.said) if part.continued else part.said)
        if said and first == 0 and part.transcript.title_rank:
            said[0] = said[0]._replace(title=title)
        text, before = quotes.joined(said), quotes.joined(stored)
        length = len(text) + (known.progress.length - len(before) if known and part.continued else 0)
        if not text.startswith(before):
            distilling.rewind(db, part.namespace, source, before, text)
        quotes.put(db, TRANSCRIPT, part.namespace, source, said, first)
        state = part.progress._replace(length=length)
        sources.register(db, part.namespace, name, title, filing.stamp(state))
        self._files.ingested[name] = filing.Ingested(source, part.namespace, state)
        self._counts["passages"] += len(set(said) - set(stored))
