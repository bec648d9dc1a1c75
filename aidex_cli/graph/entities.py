"""Entities as records, and finding the ones that a user names."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import apsw

from aidex_cli.core.records import Record
from aidex_cli.graph import names
from aidex_cli.graph.indexing import ENTITY, FACT
from aidex_cli.graph.model import DEFAULT_TYPE
from aidex_cli.graph.names import Bearer, key_of, listed
from aidex_cli.graph.namespaces import Reading
from aidex_cli.search import retrieval

_SUGGESTED = 3


def records(db: apsw.Connection, ids: Iterable[int]) -> dict[int, Record]:
    """The live ones among these."""
    rows: list[Any] = db.execute(
        "SELECT id, name, type, namespace FROM entities "
        "WHERE id IN (SELECT value FROM json_each(?)) AND live",
        (listed(ids),),
    ).fetchall()
    aliases = names.aliases(db, (row[0] for row in rows))
    return {
        id: {
            "type": "entity",
            "id": f"entity:{id}",
            "name": name,
            "kind": kind or DEFAULT_TYPE,
            "aliases": aliases[id],
            "namespace": namespace,
        }
        for id, name, kind, namespace in rows
    }


def named(db: apsw.Connection, name: str, reading: Reading) -> list[Bearer]:
    """What a name, an alias or `entity:ID` means in each namespace, the current one first."""
    if ref := re.fullmatch("entity:([0-9]{1,18})", name):
        rows = db.execute(
            "SELECT id, namespace, name, exact, NULL FROM entities WHERE id = ? AND live", (int(ref[1]),)
        )
        return list(map(Bearer._make, rows))
    key = key_of(name)
    among = names.bearers(db, [key], reading.names)[key]
    return [
        found
        for namespace in sorted(dict.fromkeys(each.namespace for each in among), key=reading.rank)
        for found in names.meant(name, [each for each in among if each.namespace == namespace], handles=True)
    ]


def unknown(db: apsw.Connection, name: str, namespaces: Sequence[str] | None) -> str:
    """Why a name was not found, and what to try."""
    if elsewhere := named(db, name, Reading("", None)):
        return f"{name} is in the namespace {elsewhere[0].namespace}. Name that with --namespace."
    hits = retrieval.by_words(name, (FACT, ENTITY), namespaces)
    near = list(dict.fromkeys(hit.title.partition(", ")[0] for hit in hits))[:_SUGGESTED]
    hint = f"Did you mean {', '.join(near)}?" if near else "`aidex graph overview` lists the main ones."
    return f"There is no entity {name!r}. {hint}"
