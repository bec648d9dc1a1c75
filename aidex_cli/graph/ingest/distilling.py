"""Asking a language model what stored conversations teach, a stretch at a time and each stretch once."""

import os
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import apsw

from aidex_cli.core import config
from aidex_cli.core.memory import memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import progress, warn
from aidex_cli.core.sqlite import transaction
from aidex_cli.graph import sources, store
from aidex_cli.graph.ingest import cutting, lessons, quotes, runs
from aidex_cli.graph.ingest.filing import UNASSIGNED, Filing, Ingested
from aidex_cli.search import language_model
from aidex_cli.search.language_model import Failed, LanguageModel

_CONSENT = "llm.send_transcripts"
# In bytes. With the instructions and the reply, it fits the 4,096 tokens that local servers start with.
_STRETCH = 7000


class _Stretch(NamedTuple):
    name: str
    source: Ingested
    model: LanguageModel
    start: int
    stop: int


def distil(files: Filing, names: Collection[str] | None, homes: Collection[str]) -> Record:
    """For the sources called `names`, or for all, that lie in these namespaces."""
    db = memory()
    model_for = cache(_model_for)
    chosen = {
        name: (source, model)
        for name, source in reversed(files.ingested.items())
        if source.namespace in homes and source.namespace != UNASSIGNED and (names is None or name in names)
        if (model := model_for(source.progress.folder))
    }
    if not chosen:
        return {}
    with runs.alone("distilling", wait=False) as free:
        if not free:
            warn("Another ingest is distilling. What it has not seen is left for the next run.")
            return {}
        text_of = lru_cache(1)(lambda id: quotes.joined(quotes.load(db, id)))
        stretches = [
            _Stretch(name, source, model, start, stop)
            for name, (source, model) in chosen.items()
            if (reached := _reached(db, source.id)) < source.progress.length
            for start, stop in _cuts(text_of(source.id), reached)
        ]
        # Those that failed before come last, so that one the model can never answer holds nothing up.
        failed = "SELECT start, stop FROM distilled WHERE source = ? AND NOT answered"
        stretches += [
            _Stretch(name, source, model, start, stop)
            for name, (source, model) in chosen.items()
            for start, stop in db.execute(failed, (source.id,))
        ]
        counts = Counter(distilled=0, facts=0, relations=0, candidates=0)
        patience = runs.Patience()
        for done, stretch in enumerate(stretches):
            progress("Distilling", done, len(stretches))
            if patience.is_over or _is_excluded(db, stretch.name):
                continue
            try:
                counts.update(_ask(db, files, stretch, text_of(stretch.source.id)))
                patience.succeeded()
            except Failed as error:
                _note(db, stretch, answered=False)
                patience.failed(stretch.name, error)
        return {**counts, "failed": patience.failures or None}


def rewind(db: apsw.Connection, namespace: str, source: int, before: str, now: str) -> None:
    """Part of a conversation was abandoned: so is what rested on its words alone."""
    if not _reached(db, source):
        return
    kept = len(os.path.commonprefix((before, now)))  # noqa: RUF071 (text, not paths)
    db.execute("DELETE FROM distilled WHERE source = ? AND stop > ?", (source, kept))
    said = lessons.Said(now)
    claims = db.execute(
        "SELECT statement, quotation FROM claims WHERE source = ? AND quotation != ''", (source,)
    )
    store.unsay(db, namespace, source, [id for id, quotation in claims if not said.holds(quotation)])


def _ask(db: apsw.Connection, files: Filing, stretch: _Stretch, whole: str) -> Record:
    text = whole[stretch.start : stretch.stop].lstrip("\n")
    reply = stretch.model.ask(
        lessons.INSTRUCTIONS, lessons.PROMPT.format(cutting.spoken(text)), runs.REPLY_SECONDS
    )
    with transaction(db):
        # Another run may have rewritten or moved the conversation while the model was at work.
        stored = quotes.load(db, stretch.source.id)
        if not quotes.joined(stored).startswith(whole[: stretch.stop]):
            return {}
        said = lessons.Said(whole, stored)
        entities, facts, relations = lessons.read(reply, said, stretch.start, files.redact)
        store.write(db, stretch.source.namespace, stretch.name, entities, facts, relations)
        _note(db, stretch, answered=True)
    doubtful = [*(each.state for each in facts), *(each.state for each in relations)].count("candidate")
    return {"distilled": 1, "facts": len(facts), "relations": len(relations), "candidates": doubtful}


def _note(db: apsw.Connection, stretch: _Stretch, *, answered: bool) -> None:
    row = stretch.source.id, stretch.start, stretch.stop, answered
    db.execute("INSERT OR REPLACE INTO distilled VALUES (?, ?, ?, ?)", row)


def _reached(db: apsw.Connection, source: int) -> int:
    return int(db.execute("SELECT max(stop) FROM distilled WHERE source = ?", (source,)).get or 0)


def _cuts(text: str, start: int) -> Iterator[tuple[int, int]]:
    """Stretches that end where the user next speaks, or else where a passage does."""
    while start < len(text):
        stop = start + len(text[start : start + _STRETCH].encode()[:_STRETCH].decode(errors="ignore"))
        if stop < len(text):
            ends = (text.rfind(f"\n{mark}", (start + stop) // 2, stop) for mark in cutting.MARKS.values())
            stop = next((end for end in ends if end > 0), stop)
        yield start, stop
        start = stop


def _is_excluded(db: apsw.Connection, name: str) -> bool:
    """Asked before each request: a long run must not go on sending what has just been excluded."""
    return not sources.excluded(db).isdisjoint((name, name.partition("/")[0]))


def _model_for(folder: str) -> LanguageModel | None:
    """The settings that count are those of the project in which the conversation was held."""
    project = Project.around(folder) if os.path.isabs(folder) and os.path.isdir(folder) else None
    model = language_model.configured(project)
    if model and config.lookup(_CONSENT, project)[1] == "default":
        warn(
            f"Transcripts were not sent to {model.name}. To distil them, `aidex config set {_CONSENT} true`."
        )
    # A folder that is gone may have been any project's, so any project's refusal holds for it.
    consent = config.get(_CONSENT, project) and (project or all(config.stored(_CONSENT).values()))
    return model if consent else None
