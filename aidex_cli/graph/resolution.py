"""Deciding which of the entities that a source names are already known."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import apsw

from aidex_cli.core.records import Record
from aidex_cli.graph import names
from aidex_cli.graph.model import Entity
from aidex_cli.graph.names import ALIAS, EXACT, HANDLE, NAME, Bearer, key_of

Mentions = dict[tuple[int, int, str, str], str]


class Shared(NamedTuple):
    """A label that two entities carry, and that did not merge them."""

    alias: str
    entity: str
    other: str

    def record(self) -> Record:
        reason = (
            f"{self.alias!r} also names {self.other}, and a shared label merges nothing. "
            "If they are one thing, use `aidex curate merge`."
        )
        return {"type": "unmerged", **self._asdict(), "reason": reason}


class Resolution:
    """Ids for one write's entities. An incoming entity may join a known one; two known ones never fuse."""

    def __init__(
        self, db: apsw.Connection, namespace: str, entities: Sequence[Entity], contested: Collection[str] = ()
    ) -> None:
        self.ids: dict[str, int] = {}
        self.shared: list[Shared] = []
        # (id, key, name, type, exact) of each entity that is new, and (entity, role, name, type) -> key.
        self.created: list[tuple[int, str, str, str, bool]] = []
        self.mentions: Mentions = {}
        self.first_new = next_id(db, "entities")
        self._namespace = namespace
        self._met: dict[str, Bearer] = {}
        self._keys = {name: key_of(name) for each in entities for name in (each.name, *each.aliases)}
        # The aliases of exact entities decide nothing, and thousands share one such as `get`.
        telling = (name for each in entities for name in (each.name, *(() if each.exact else each.aliases)))
        self._known = names.bearers(db, {self._keys[name] for name in telling}, (namespace,))
        self._contested = contested, contested_aliases(entities)
        for entity in entities:
            self._add(entity)

    def mentions_of(self, entities: Sequence[Entity]) -> Mentions:
        """The part of `mentions` that some of the entities make."""
        found: Mentions = {}
        for name, kind, aliases, exact in entities:
            found[self.ids[name], EXACT if exact else NAME, name, kind] = self._keys[name]
            for alias in aliases:
                found[self.ids[name], HANDLE if exact else ALIAS, alias, ""] = self._keys[alias]
        return found

    def _add(self, entity: Entity) -> None:
        name, kind, aliases, exact = entity
        key = self._keys[name]
        among = self._known[key]
        found = self._spelled(name, among) if exact else self._met.get(name) or self._joined(entity, among)
        if found is None:
            found = Bearer(self.first_new + len(self.created), self._namespace, name, exact, None)
            self.created.append((found.id, key, name, kind, exact))
        self.ids[name] = found.id
        if not exact:
            self._met[name] = found
        role = EXACT if exact else NAME
        if (found.id, role, name, kind) not in self.mentions:
            self.mentions[found.id, role, name, kind] = key
            among.append(Bearer(found.id, self._namespace, found.name, found.exact, role))
        for alias in aliases:
            mention = found.id, HANDLE if exact else ALIAS, alias, ""
            if not exact and mention not in self.mentions:
                self._label(found, alias)
            self.mentions[mention] = self._keys[alias]

    def _spelled(self, name: str, among: list[Bearer]) -> Bearer | None:
        if not among:
            return None
        same = [each for each in among if each.name == name and each.is_named]
        # After a rename or a merge the entity goes by another name, and still has this one's mention.
        same = same or [each for each in among if each.role == EXACT and key_of(each.name) != key_of(name)]
        return next(iter(same or [each for each in among if each.name == name]), None)

    def _joined(self, entity: Entity, among: list[Bearer]) -> Bearer | None:
        name = entity.name
        meant = names.meant(name, among)
        if len(meant) == 1:
            return meant[0]
        self.shared += [Shared(name, name, other.name) for other in meant]
        for alias in entity.aliases:
            if owner := self._owner(alias):
                return owner
        dormant = (each for each in among if each.role is None and (each.name == name or not each.exact))
        return next((each for each in dormant if key_of(each.name) == self._keys[name]), None)

    def _owner(self, alias: str) -> Bearer | None:
        """The entity whose own name `alias` is, unless anyone else uses that as a label."""
        key = self._keys[alias]
        if any(key in keys for keys in self._contested):
            return None
        among = [each for each in self._known[key] if each.role is not None and not each.exact]
        if len({each.id for each in among}) != 1:
            return None
        named = all(each.is_named and key_of(each.name) == key for each in among)
        return among[0] if named else None

    def _label(self, entity: Bearer, alias: str) -> None:
        among = self._known[self._keys[alias]]
        others = (each for each in among if each.id != entity.id and each.role not in (None, HANDLE))
        if other := next(others, None):
            self.shared.append(Shared(alias, entity.name, other.name))
        among.append(entity._replace(role=ALIAS))


def contested_aliases(entities: Iterable[Entity]) -> set[str]:
    """The keys of the aliases that more than one of these claim."""
    claimed = {
        (key_of(alias), key_of(each.name)) for each in entities if not each.exact for alias in each.aliases
    }
    claimants = Counter(alias for alias, name in claimed if alias != name)
    return {alias for alias, count in claimants.items() if count > 1}


def next_id(db: apsw.Connection, table: str) -> int:
    """Ids are handed out here, so that rows can be inserted in bulk. None is ever used twice."""
    return int(db.execute("SELECT seq FROM sqlite_sequence WHERE name = ?", (table,)).get or 0) + 1
