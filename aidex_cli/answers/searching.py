"""One ranking over the code, docs and memory of some projects."""

import os
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import get_args

import apsw

from aidex_cli.answers import remembered
from aidex_cli.answers.hits import Hit, Source
from aidex_cli.code.index import Index, open_index
from aidex_cli.core.errors import BadInput, StoreError, explain
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.search import ranking, retrieval, span_search
from aidex_cli.search.excerpts import excerpt
from aidex_cli.search.places import Place
from aidex_cli.search.question import Question

MOST_HITS = 1000
_PAGES_REPLAYED = 5


class Search:
    def __init__(
        self,
        project: Project,
        folder: str,
        *,
        mode: retrieval.Mode = "hybrid",
        sources: Collection[Source] = (),
        kinds: Collection[str] = (),
        files: Sequence[str] = (),
        others: Sequence[Project] | None = None,
        everywhere: bool = False,
        closed_tasks: bool = True,
        refresh: bool = True,
    ) -> None:
        """`others` stands in for `project` alone. `everywhere` adds the memory of projects that have gone."""
        self.project, self.mode = project, mode
        self._projects = [project] if others is None else others
        self._memory = remembered.Memory(
            project, folder, None if everywhere else self._projects, closed_tasks=closed_tasks
        )
        self._sources = sources or (("code", "doc") if kinds or files else get_args(Source))
        self._kinds, self._files = kinds, files
        self._refresh = refresh
        self._indexes: dict[str, Index] = {}

    def index(self, project: Project) -> Index:
        """Checked against the disk once, however many queries are run."""
        if project.root not in self._indexes:
            self._indexes[project.root] = open_index(project, refresh=self._refresh)
        return self._indexes[project.root]

    def hits(
        self, query: str, limit: int, repeat: float = ranking.REPEAT, sources: Collection[Source] = ()
    ) -> list[Hit]:
        if not query.strip():
            raise BadInput("The query is empty. Say what to look for.")
        question, limit = Question(query), min(limit, MOST_HITS)
        sources = sources or self._sources
        only = span_search.Filter("code" in sources, "doc" in sources, self._kinds, self._files)
        found: dict[Hashable, Hit] = {}
        # In a project that lies inside another, a file is found twice.
        for hit in (
            *self._in_files(question, only, limit, repeat),
            *self._in_memory(question, sources, limit),
        ):
            found.setdefault(hit.key, hit)
        return sorted(found.values(), key=lambda hit: -hit.score)[:limit]

    def pages(self, query: str, offset: int, limit: int) -> list[Hit]:
        """The first `offset + limit` hits, so that a page repeats none of the ones before it.

        A deeper search weighs more candidates, and so orders even its first hits a little differently.
        """
        found: dict[Hashable, Hit] = {}
        for depth in reversed(range(offset + limit, 0, -limit)[:_PAGES_REPLAYED]):
            fresh = [hit for hit in self.hits(query, depth) if hit.key not in found]
            found |= {hit.key: hit for hit in fresh[: min(depth, MOST_HITS) - len(found)]}
        return [*found.values()]

    def _in_files(
        self, question: Question, only: span_search.Filter, limit: int, repeat: float
    ) -> Iterator[Hit]:
        for project in self._projects if only.code or only.docs else ():
            with self._tolerating(project):
                index = self.index(project)
                for place, score in span_search.find(index, question, only, self.mode, limit, repeat):
                    key = (os.path.normpath(f"{project.root}/{place.path}"), place.line, place.symbol)
                    fields = partial(self._fields, project, place, question)
                    yield Hit("doc" if place.prose else "code", key, score, fields, project, place)

    def _in_memory(self, question: Question, sources: Collection[Source], limit: int) -> list[Hit]:
        wanted = [source for source in remembered.SOURCES if source in sources]
        try:
            return self._memory.find(question.text, wanted, self.mode, limit) if wanted else []
        except (StoreError, apsw.Error) as error:
            if len(wanted) == len(self._sources):
                raise
            warn(f"Memory was not searched. {explain(error)}")
            return []

    def _tolerating(self, project: Project) -> AbstractContextManager[None]:
        if project is self.project:
            return nullcontext()
        from aidex_cli.code.projects.scope import tolerated

        return tolerated(project)

    def _fields(self, project: Project, place: Place, question: Question) -> Record:
        line, text = excerpt(project.root, place, question)
        return {
            "path": place.path,
            "line": line,
            "end_line": line if place.kind == "file" else place.end_line,
            "symbol": place.symbol,
            "kind": place.kind,
            "project": None if project is self.project else project.root,
            "text": text,
        }
