"""What a user's word stands for: a statement's id, an entity, a source."""

import re
from typing import NamedTuple

import apsw

from aidex_cli.core.errors import BadInput, NotFound
from aidex_cli.core.memory import memory
from aidex_cli.core.project import Project
from aidex_cli.graph import entities, namespaces, statements
from aidex_cli.graph.names import Bearer
from aidex_cli.graph.namespaces import Reading
from aidex_cli.graph.statements import Statement

_REF = re.compile("(?:(fact|relation):)?([0-9]{1,18})")


class Source(NamedTuple):
    id: int
    name: str
    namespace: str


class Targets:
    """A name is looked up in one namespace, so that no change lands in another project. An id is anywhere."""

    def __init__(self, project: Project, folder: str, explicit: str | None) -> None:
        db = memory()  # Even with none yet, a transcript can be excluded.
        self.db: apsw.Connection = db
        self.here = namespaces.current(project, folder)
        self.namespace = namespaces.for_changing(project, folder, explicit)
        self._explicit = bool(explicit)

    def entity(self, name: str) -> Bearer:
        found = entities.named(self.db, name, Reading(self.namespace, [self.namespace]))
        if not found:
            raise NotFound(entities.unknown(self.db, name, [self.namespace]))
        if len(found) > 1:
            some = ", ".join(f"{each.name} (entity:{each.id})" for each in found[:5])
            raise BadInput(f"{name!r} is a label of {len(found)} entities. Name one: {some}.")
        return found[0]

    def statement(self, ref: str) -> Statement:
        match = _REF.fullmatch(ref.strip())
        if not match:
            raise BadInput(
                f"{ref[:100]!r} is not an id such as fact:12. `aidex graph get ENTITY` prints them."
            )
        id = int(match[2])
        found = statements.load(self.db, "s.id = ?", id, dormant=True)
        if not found or match[1] not in (None, found[0].kind):
            raise NotFound(f"There is no {ref}. `aidex graph get ENTITY` prints the current ids.")
        return found[0]

    def statement_or_entity(self, word: str) -> Statement | Bearer:
        return self.statement(word) if _is_ref(word) else self.entity(word)

    def statement_or_source(self, word: str) -> Statement | Source:
        """A source that another namespace alone has needs no --namespace."""
        if _is_ref(word):
            return self.statement(word)
        rows = self.db.execute(
            "SELECT id, name, namespace FROM sources WHERE name = ? "
            "AND (written_at OR id IN (SELECT id FROM excluded_sources))",
            (word,),
        )
        found = list(map(Source._make, rows))
        if own := [each for each in found if each.namespace == self.namespace]:
            return own[0]
        if not found:
            from aidex_cli.graph.ingest.filing import announced

            if source := announced(word):
                return Source._make(source)
            raise NotFound(f"{word[:100]!r} is no id and no source. `aidex graph sources` lists those.")
        if self._explicit or len(found) > 1:
            raise BadInput(f"{word} is in {', '.join(each.namespace for each in found)}. Give --namespace.")
        return found[0]


def _is_ref(word: str) -> bool:
    return word.startswith(("fact:", "relation:"))
