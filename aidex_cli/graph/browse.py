"""Looking through the graph without a question: one entity, a summary, the lists, the whole map."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import apsw

from aidex_cli.core.durations import iso
from aidex_cli.core.errors import NotFound
from aidex_cli.core.memory import existing_memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.graph import entities, pins, statements
from aidex_cli.graph.names import listed
from aidex_cli.graph.namespaces import Reading
from aidex_cli.graph.statements import VISIBLE, Statement

_PER_SECTION = 12
_SECTIONS = ("decision", "constraint")
_OVERVIEW_TEXT = 160

_WITHIN = "(:all OR {}.namespace IN (SELECT value FROM json_each(:names)))"


def get(project: Project, reading: Reading, name: str, *, hidden: bool) -> Iterator[Record]:
    db = existing_memory()
    found = entities.named(db, name, reading) if db else []
    if db is None or not found:
        warn(entities.unknown(db, name, reading.names) if db else "The graph is empty.")
        return
    for entity in found:
        said = [each for each in statements.around(db, entity.id) if hidden or not each.hidden]
        said.sort(key=lambda each: (each.kind, each.ingested, not each.trusted))
        yield entities.records(db, [entity.id])[entity.id]
        yield from _in_full(db, project, said)


def of_source(project: Project, reading: Reading, source: str) -> Iterator[Record]:
    if db := existing_memory():
        said = [each for each in statements.of_source(db, source) if reading.covers(each.namespace)]
        yield from _in_full(db, project, said)


def _in_full(db: apsw.Connection, project: Project, said: Sequence[Statement]) -> Iterator[Record]:
    conflicts = statements.conflicts_of(db, said)
    code = pins.standing(db, project, (each.id for each in said if not each.object_id))
    for each in said:
        pair = conflicts[each.id][:2] if each.id in conflicts else ()
        rival = next((other.ref for other in pair if other.id != each.id), None)
        yield each.record() | code.get(each.id, {}) | {"conflicts_with": rival}


def overview(reading: Reading) -> Iterator[Record]:
    db = existing_memory()
    ranked = _ranked(db, reading) if db else []
    if db is None or not ranked:
        return
    written = f"SELECT count(*) FROM sources o WHERE written_at AND {_WITHIN.format('o')}"
    yield {
        "type": "overview",
        "namespace": reading.current,
        "entities": len(ranked),
        "facts": sum(facts for _, _, _, facts, _ in ranked),
        "relations": sum(outgoing for _, _, _, _, outgoing in ranked),
        "sources": db.execute(written, _values(reading)).get,
    }
    sections: defaultdict[str, list[tuple[int, int, int]]] = defaultdict(list)
    for id, kind, degree, facts, _ in ranked:
        section = sections[kind if kind in _SECTIONS else ""]
        if len(section) < _PER_SECTION:
            section.append((id, degree, facts))
    chosen = [each for section in (*_SECTIONS, "") for each in sections[section]]
    records = entities.records(db, (id for id, _, _ in chosen))
    known = statements.facts_of(db, records)
    conflicts = statements.conflicts_among(known)
    first = {
        fact.subject_id: fact.text for fact in reversed(known) if fact.trusted and fact.id not in conflicts
    }
    for id, degree, facts in chosen:
        text = first.get(id, "")
        text = text if len(text) <= _OVERVIEW_TEXT else text[: _OVERVIEW_TEXT - 1] + "…"
        record = {field: records[id][field] for field in ("type", "name", "kind", "namespace")}
        yield record | {"degree": degree, "facts": facts, "text": text}


def namespaces(reading: Reading) -> Iterator[Record]:
    """Those that hold anything, and the current one even if it is empty."""
    db = existing_memory()
    counts = _counts(db) if db else defaultdict(Counter)
    for name in sorted({reading.current, *counts}, key=lambda name: (reading.rank(name), name.lower())):
        yield {
            "namespace": name,
            **{what: counts[name][what] for what in ("entities", "facts", "relations", "sources")},
            "current": name == reading.current or None,
            "in_scope": None if reading.names is None else reading.covers(name),
        }


def sources(reading: Reading, prefix: str = "") -> Iterator[Record]:
    """Newest first."""
    db = existing_memory()
    if db is None:
        return
    said = """
        SELECT count(DISTINCT s.id) FROM claims c JOIN statements s ON s.id = c.statement
        WHERE c.source = o.id AND c.removed_by = 0
    """
    rows = db.execute(
        f"""
        SELECT name, namespace, title, written_at, id IN (SELECT id FROM excluded_sources),
            (SELECT count(DISTINCT entity) FROM mentions WHERE source = o.id AND removed_by = 0),
            ({said} AND s.object = 0), ({said} AND s.object > 0)
        FROM sources o
        WHERE {_WITHIN.format("o")} AND written_at AND name >= :prefix AND name < :prefix || char(1114111)
        ORDER BY written_at DESC
        """,
        _values(reading) | {"prefix": prefix},
    )
    for name, namespace, title, written_at, excluded, *counts in list(rows):
        yield {
            "type": "source",
            "source": name,
            "namespace": namespace,
            "title": title,
            **dict(zip(("entities", "facts", "relations"), counts, strict=True)),
            "written": iso(written_at),
            "excluded": bool(excluded) or None,
        }


def nodes_and_edges(reading: Reading, most: int, around: str | None, depth: int) -> Iterator[Record]:
    """The best connected entities, or those near one, and then the relations among them."""
    db = existing_memory()
    if db is None:
        return
    ranked = {id: {"degree": degree, "facts": facts} for id, _, degree, facts, _ in _ranked(db, reading)}
    chosen = list(ranked) if around is None else _near(db, reading, around, depth, list(ranked))
    if len(chosen) > most:
        warn(f"Showing {most} of {len(chosen)} entities. Raise --nodes, or look --around one.")
    records = entities.records(db, chosen[:most])
    yield from (records[id] | ranked[id] for id in chosen[:most])
    among = (
        "s.subject IN (SELECT value FROM json_each(?1)) AND +s.object IN (SELECT value FROM json_each(?1))"
    )
    for edge in statements.load(db, among, listed(records)):
        if not edge.hidden:
            ends = {"from_id": f"entity:{edge.subject_id}", "to_id": f"entity:{edge.object_id}"}
            yield edge.record(full=False) | ends


def _near(db: apsw.Connection, reading: Reading, name: str, depth: int, ranked: Sequence[int]) -> list[int]:
    found = [each.id for each in entities.named(db, name, reading) if reading.covers(each.namespace)]
    if not found:
        raise NotFound(entities.unknown(db, name, reading.names))
    for _ in range(depth):
        rows = db.execute(
            f"""
            SELECT subject, object FROM statements s WHERE object > 0 AND {VISIBLE}
              AND (subject IN (SELECT value FROM json_each(?1))
                   OR object IN (SELECT value FROM json_each(?1)))
            """,
            (listed(found),),
        )
        reached = {id for ends in rows for id in ends}.difference(found)
        found += [id for id in ranked if id in reached]
    return found


def _ranked(db: apsw.Connection, reading: Reading) -> list[tuple[int, str, int, int, int]]:
    """Id, type, degree, facts and outgoing relations, by degree and then facts.

    Code and notes with no fact come last. Unless materialized, a count is made again wherever it is named.
    """
    rows = db.execute(
        f"""
        WITH counted AS MATERIALIZED (
            SELECT id, type, exact,
                (SELECT count(*) FROM statements s WHERE subject = e.id AND object > 0 AND {VISIBLE})
                AS outgoing,
                (SELECT count(*) FROM statements s WHERE object = e.id AND object > 0 AND {VISIBLE})
                AS incoming,
                (SELECT count(*) FROM statements s WHERE subject = e.id AND object = 0 AND {VISIBLE})
                AS facts
            FROM entities e WHERE live AND {_WITHIN.format("e")}
        )
        SELECT id, type, outgoing + incoming AS degree, facts, outgoing FROM counted
        ORDER BY exact AND NOT facts, degree DESC, facts DESC, id
        """,
        _values(reading),
    )
    return list(rows)


def _counts(db: apsw.Connection) -> defaultdict[str, Counter[str]]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    rows = db.execute(
        f"""
        SELECT namespace, 'entities', count(*) FROM entities WHERE live GROUP BY 1
        UNION ALL
        SELECT namespace, iif(object, 'relations', 'facts'), count(*)
        FROM entities e JOIN statements s ON s.subject = e.id WHERE live AND {VISIBLE} GROUP BY 1, 2
        UNION ALL
        SELECT namespace, 'sources', count(*) FROM sources WHERE written_at GROUP BY 1
        """
    )
    for namespace, what, count in rows:
        counts[namespace][what] = count
    return counts


def _values(reading: Reading) -> dict[str, str | bool]:
    return {"all": reading.names is None, "names": listed(reading.names or ())}
