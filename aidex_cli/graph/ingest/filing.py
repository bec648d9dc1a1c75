"""Transcripts as the graph sees them: free of credentials, and each in a namespace."""

import json
import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from aidex_cli.core.memory import existing_memory, memory
from aidex_cli.graph import namespaces, sources
from aidex_cli.transcripts.catalog import Catalog
from aidex_cli.transcripts.summaries import Transcript

if TYPE_CHECKING:
    from aidex_cli.graph.redaction import Redactor

# For conversations held in no project. They can be recalled, and move once their folder has a namespace.
UNASSIGNED = "_unassigned_"


class Progress(NamedTuple):
    """How far a transcript has been ingested: the stamp of its source."""

    version: str
    place: Any
    folder: str
    # Whether the user named its namespace, which then stays.
    chosen: bool
    # Characters of its stored text.
    length: int


class Ingested(NamedTuple):
    id: int
    namespace: str
    progress: Progress


class Filing:
    def __init__(self) -> None:
        self.catalog = Catalog(self.redact)
        self._by_folder: dict[tuple[str, bool], str | None] = {}
        self._excluded = sources.excluded(existing_memory())

    def redact(self, text: str) -> str:
        return self._redactor(text)

    def namespace(self, transcript: Transcript, *, claim: bool = False) -> str:
        known = self.ingested.get(transcript.source)
        if known and known.progress.chosen:
            return known.namespace
        key = transcript.folder, claim
        if key not in self._by_folder:
            self._by_folder[key] = _of_folder(*key)
        # A deleted worktree no longer says where it belonged.
        return self._by_folder[key] or (known.namespace if known else UNASSIGNED)

    def is_excluded(self, transcript: Transcript) -> bool:
        """Excluding a conversation excludes its subagents'."""
        return transcript.source in self._excluded or transcript.main_source in self._excluded

    @cached_property
    def ingested(self) -> dict[str, Ingested]:
        return ingested()

    @cached_property
    def _redactor(self) -> "Redactor":
        from aidex_cli.graph.redaction import Redactor

        return Redactor("credentials")


def ingested() -> dict[str, Ingested]:
    """By source. Agents delete old transcripts; what was ingested from them stays."""
    db = existing_memory()
    sql = "SELECT name, id, namespace, stamp FROM sources WHERE stamp GLOB '{\"transcript\":*'"
    return {
        name: Ingested(id, namespace, Progress(*json.loads(stamp)["transcript"]))
        for name, id, namespace, stamp in (db.execute(sql) if db else ())
    }


def announced(name: str) -> tuple[int, str, str] | None:
    """A transcript as a source (id, name, namespace), so that it can be excluded before any ingest."""
    files = Filing()
    for each in files.catalog.transcripts:
        if each.source == name:
            namespace = files.namespace(each, claim=True)
            return sources.register(memory(), namespace, name), name, namespace
    return None


def stamp(progress: Progress) -> str:
    return json.dumps({"transcript": progress})


def _of_folder(folder: str, claim: bool) -> str | None:
    if not os.path.isabs(folder) or "\0" in folder:
        return None
    try:
        return namespaces.of_folder(folder, claim=claim)
    except OSError:
        return None
