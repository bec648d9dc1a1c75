"""Tasks, notes and facts as hits."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from aidex_cli.answers.hits import Hit, Source
from aidex_cli.core.identity import known
from aidex_cli.core.memory import existing_memory, memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.search import passages, retrieval, words

SOURCES: tuple[Source, ...] = ("task", "note", "fact")

# Memory's best hit scores about 1 for holding every word, which says less than code's does.
_BESIDE_CODE = 0.85
# Each further hit from one source counts for this much of the one before, so that none fills the page.
_FURTHER = 0.93
# A task is found by its log entries too, so more passages are asked for than hits are wanted.
_PASSAGES_PER_HIT = 4


class Memory:
    """What `projects` remember, as `reader` sees it from `folder`. None stands for all projects."""

    def __init__(
        self, reader: Project, folder: str, projects: Sequence[Project] | None, *, closed_tasks: bool
    ) -> None:
        self._reader, self._folder, self._projects = reader, folder, projects
        self._closed_tasks = closed_tasks

    def find(self, query: str, sources: Collection[Source], mode: retrieval.Mode, limit: int) -> list[Hit]:
        db = existing_memory()
        stocked = {source for source, _ in passages.shelves(db, [*sources], None).values()} if db else ()
        hits = []
        for source in (source for source in SOURCES if source in stocked):
            owners = self._namespaces() if source == "fact" else self._project_ids()
            found = retrieval.find(
                query,
                [source],
                owners,
                project=self._reader,
                mode=mode,
                limit=_PASSAGES_PER_HIT * limit,
                without=_of_closed_tasks() if source == "task" and not self._closed_tasks else None,
            )
            made = {"task": self._tasks, "note": self._notes, "fact": self._facts}[source](found, query)
            for rank, hit in zip(range(limit), made if found else (), strict=False):
                hits.append(hit._replace(score=hit.score * _BESIDE_CODE * _FURTHER**rank))
        return hits

    def _project_ids(self) -> list[str] | None:
        if self._projects is None:
            return None
        return [identity.project for identity in map(known, self._projects) if identity]

    def _namespaces(self) -> Sequence[str] | None:
        from aidex_cli.graph import namespaces

        if self._projects is None:
            return namespaces.reading(self._reader, self._folder).names
        folders = ((each, self._folder if each is self._reader else each.root) for each in self._projects)
        return [name for each in folders for name in namespaces.nearby(*each).names or ()]

    def _tasks(self, found: Sequence[retrieval.Hit], query: str) -> Iterator[Hit]:
        from aidex_cli.workspace import task_store

        def fields(id: int, hit: retrieval.Hit) -> Record:
            task = task_store.load(memory(), id, deleted=True)
            record = task_store.record(memory(), task, known(self._reader))
            kept = {field: record[field] for field in ("id", "title", "status", "project")}
            # A task's own passage ends in its tags, which alone say nothing of it.
            said = hit.key != id or task.summary or task.description or task.instruction
            return {**kept, "text": words.excerpt(hit.text if said else hit.title, query)}

        best: dict[int, retrieval.Hit] = {}
        for hit in found:
            best.setdefault(int(str(hit.key).partition("/")[0]), hit)
        for id, hit in best.items():
            yield Hit("task", ("task", id), hit.score, partial(fields, id, hit), owner=hit.owner)

    def _notes(self, found: Sequence[retrieval.Hit], query: str) -> Iterator[Hit]:
        from aidex_cli.workspace import notes

        def fields(note: notes.Note) -> Record:
            return {**note.record(known(self._reader)), "text": words.excerpt(note.text, query)}

        # An appended note repeats its earlier versions, which would all show the same excerpt.
        shown = set()
        loaded = [(hit, note) for hit in found for note in notes.select("notes.id = ?", hit.key)]
        current = [note.text for _, note in loaded if note.archived_at is None]
        for hit, note in loaded:
            if note.text not in shown and not (
                note.archived_at and any(note.text in text for text in current)
            ):
                shown.add(note.text)
                yield Hit("note", ("note", note.id), hit.score, partial(fields, note), owner=hit.owner)

    def _facts(self, found: Sequence[retrieval.Hit], query: str) -> Iterator[Hit]:
        from aidex_cli.graph.recall import standing

        for record in standing(self._reader, {int(hit.key): hit.score for hit in found}):
            score, origin = record.pop("score"), record.pop("source", None)
            if record["type"] == "conflict":
                record["text"] = f"These conflict: {' | '.join(record.pop('texts'))}"
            key = ("fact", record.get("id") or tuple(record["ids"]))
            yield Hit("fact", key, score, partial(dict, record, origin=origin), owner=record["namespace"])


def _of_closed_tasks() -> str:
    from aidex_cli.workspace.task_store import OPEN

    # A key such as `7/2`, for a log entry, is cast to its task's id.
    return (
        "SELECT id FROM passages WHERE source = 'task' "
        f"AND CAST(key AS INTEGER) NOT IN (SELECT id FROM tasks WHERE {OPEN})"
    )
