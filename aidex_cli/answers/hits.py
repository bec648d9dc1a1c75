"""A hit from any store."""

from collections.abc import Callable, Hashable
from typing import Literal, NamedTuple

from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.search.places import Place

Source = Literal["code", "doc", "task", "note", "fact"]


class Hit(NamedTuple):
    source: Source
    # The same for the same thing, whichever query found it.
    key: Hashable
    score: float
    # Its fields but for `source` and `score`. Lazy, since an excerpt means reading a file.
    fields: Callable[[], Record]
    # Code and docs have a project and a place in it. Memory has an owner: a project's id or a namespace.
    project: Project | None = None
    place: Place | None = None
    owner: str = ""

    def record(self) -> Record:
        fields = self.fields()
        text = fields.pop("text", None)
        return {"source": self.source, **fields, "score": round(self.score, 3), "text": text}
