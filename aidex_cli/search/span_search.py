"""Searching one project's code and docs."""

import json
import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from heapq import nlargest
from typing import NamedTuple

import apsw

from aidex_cli.code import store
from aidex_cli.code.globs import path_filter
from aidex_cli.code.index import Index
from aidex_cli.core import config, sqlite
from aidex_cli.core.errors import StoreError, Unavailable
from aidex_cli.core.report import warn
from aidex_cli.search import embeddings, ranking, retrieval, span_vectors
from aidex_cli.search.places import Place
from aidex_cli.search.question import Question
from aidex_cli.search.retrieval import Mode
from aidex_cli.search.signals import Candidate, Candidates
from aidex_cli.search.span_store import BITS, WHOLE

# Meaning alone offers this many spans, and the best span of this many files.
_NEAREST_SPANS, _NEAREST_FILES = 14, 6
# A hit's score halves with every so many points that it lies behind the best.
_HALVING = 8.0
# Points that a good answer reaches.
_CONVINCING = 16.0
_WITHOUT_COSINE = 0.75
# SQLite's default is too small to keep the vectors' signs from one search to the next.
_CACHE_KIB = 16_000


class Filter(NamedTuple):
    code: bool = True
    docs: bool = True
    kinds: Collection[str] = ()
    files: Sequence[str] = ()

    def condition(self, index: Index) -> str:
        """As SQL on a span's `{id}`."""
        conditions = []
        if self.code != self.docs:
            conditions.append(f"{{id}} >> {BITS} {'NOT ' * self.code}IN (SELECT id FROM texts WHERE prose)")
        if fits := path_filter(index.project, self.files):
            ids = (
                id
                for id, path in index.rows("SELECT id, path FROM texts JOIN files USING (id)")
                if fits(path)
            )
            conditions.append(f"{{id}} >> {BITS} IN ({','.join(map(str, ids))})")
        if self.kinds:
            listed = ",".join(map(apsw.format_sql_value, self.kinds))
            sections = " UNION ALL SELECT id FROM sections" * ("section" in self.kinds)
            conditions.append(f"{{id}} IN (SELECT id FROM symbols WHERE kind IN ({listed}){sections})")
        return " AND ".join(conditions) or "1"


class Found(NamedTuple):
    place: Place
    # From 0 to 1, on the scale of memory's hits.
    score: float


def find(
    index: Index, question: Question, only: Filter, mode: Mode, limit: int, repeat: float = ranking.REPEAT
) -> list[Found]:
    found, evidence = candidates(index, question, only, mode, limit)
    order = ranking.ranked(found, ranking.weights_for(evidence), repeat)[:limit]
    if not order:
        return []
    most, best = order[0]
    cosine = max(best.signals.get("meaning", 0), 0)
    coverage = best.coverage(question)
    scale = {"words": coverage, "both": (coverage + cosine) / 2, "meaning": cosine}[evidence]
    if evidence == "words" and mode == "hybrid":
        # Beside stores that are embedded, a project that is not must not gain by having no cosine to average.
        with suppress(StoreError):
            unset = config.lookup("embed.enabled", index.project)[1] == "default"
            scale *= _WITHOUT_COSINE if unset and any(config.stored("embed.enabled").values()) else 1
    if evidence != "meaning":
        scale *= 0.6 + 0.4 * math.tanh(max(most, 0) / _CONVINCING * 2)
    return [Found(each.place, scale * 0.5 ** ((most - points) / _HALVING)) for points, each in order]


def candidates(
    index: Index, question: Question, only: Filter, mode: Mode, limit: int
) -> tuple[list[Candidate], ranking.Evidence]:
    """What may be a hit, and the evidence that there is to rank it by."""
    index.db.pragma("cache_size", -_CACHE_KIB)
    condition = only.condition(index)
    vector = None if mode == "exact" else _vector(index, question, mode)
    with sqlite.snapshot(index.db):
        named = _named(index, question, condition, limit) if only.kinds and mode != "semantic" else []
        return _candidates(index, question, vector, condition, mode, limit, named)


def _candidates(
    index: Index,
    question: Question,
    vector: bytes | None,
    condition: str,
    mode: Mode,
    limit: int,
    named: list[int],
) -> tuple[list[Candidate], ranking.Evidence]:
    cosines = span_vectors.nearest(index, vector, condition, limit) if vector else {}
    if mode == "semantic":
        question = Question("")
    if not vector or not cosines:
        return Candidates(index, question, condition).gather(limit, named), "words"
    gathering = Candidates(index, question, condition)
    # Tests outnumber what they test, and would otherwise take every place.
    counts = gathering.by_purpose(id >> BITS for id in cosines)
    related = {id: each * counts[id >> BITS] for id, each in cosines.items() if each >= retrieval.RELATED}
    more = 1 + (mode == "semantic")
    near = _nearest(related, False, more * max(_NEAREST_SPANS, limit))
    files = _nearest(related, True, more * _NEAREST_FILES)
    near += span_vectors.representatives(index, vector, files, condition)
    found = gathering.gather(limit, near + named)
    _add_meaning(
        found,
        span_vectors.cosines(index, vector, {id for each in found for id in (each.id, each.id | WHOLE)}),
    )
    if mode == "semantic":
        return found, "meaning"
    _add_paraphrase(found)
    return found, "both"


def _named(index: Index, question: Question, condition: str, limit: int) -> list[int]:
    """Definitions by their names and paths alone.

    The words of a field are indexed with its type, and those of a path with its file. A filter by kind
    shuts those spans out, and would take such hits with them.
    """
    rows = index.rows(
        f"""
        SELECT id, name, path FROM (
            SELECT symbols.id, name, path, (
                SELECT sum(2 * (instr(lower(name), value) > 0) + (instr(lower(files.path), value) > 0))
                FROM json_each(?)
            ) AS held
            FROM symbols JOIN files ON files.id = symbols.id >> {BITS}
            WHERE {condition.format(id="symbols.id")}
        ) WHERE held ORDER BY held DESC, length(name) LIMIT ?
        """,
        (json.dumps([word.start for word in question.words]), 2 * limit),
    )
    return [id for id, name, path in rows if any(question.overlap(f"{path} {name}").held)]


def _vector(index: Index, question: Question, mode: Mode) -> bytes | None:
    """The question's vector, once recent edits have theirs. Only a semantic search fails without it."""
    try:
        if embedder := embeddings.for_code(index.project):
            vector = embedder.query(question.text)
            return vector if span_vectors.follow(index, embedder) else None
        if mode == "semantic":
            raise Unavailable(retrieval.OFF)
    except (Unavailable, StoreError) as error:
        if mode == "semantic":
            raise
        retrieval.words_only(error)
        return None
    if not store.meta(index.db, "offered") and config.lookup("embed.enabled", index.project)[1] == "default":
        warn("Searched by words only. `aidex index --embed` adds search by meaning.")
        with suppress(apsw.Error):
            store.set_meta(index.db, offered=True)
    return None


def _nearest(cosines: Mapping[int, float], files: bool, count: int) -> list[int]:
    return nlargest(count, (id for id in cosines if (id & WHOLE == WHOLE) == files), key=cosines.__getitem__)


def _add_meaning(found: Sequence[Candidate], cosines: Mapping[int, float]) -> None:
    """What has no vector yet is taken to be like its file, and a file without one like a middling file."""
    known = sorted(cosine for id, cosine in cosines.items() if id & WHOLE == WHOLE) or [0.0]
    for each in found:
        of_file = cosines.get(each.id | WHOLE, known[len(known) // 2])
        each.signals.update(file_meaning=of_file, meaning=cosines.get(each.id, of_file))


def _add_paraphrase(found: Sequence[Candidate]) -> None:
    """Meaning counts again, for as much of the question as no candidate's name and path hold."""
    unnamed = 1 - max((each.signals["full_name"] for each in found), default=0)
    for each in found:
        each.signals["paraphrase"] = unnamed * (each.signals["meaning"] + each.signals["file_meaning"])
