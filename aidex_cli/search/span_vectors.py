"""The vectors of a project's files and spans, all from one model: keeping up with edits, and the nearest."""

import json
from collections.abc import Iterable
from contextlib import suppress

import apsw

from aidex_cli.code import store
from aidex_cli.code.index import Index
from aidex_cli.core import sqlite
from aidex_cli.core.report import warn
from aidex_cli.search.embeddings import CATCH_UP_SECONDS, TURN_ON, Embedder
from aidex_cli.search.span_store import ALL_DONE, WHOLE
from aidex_cli.search.vector_sql import COSINE, SIGNS_APART, load_extension

# At least this many, chosen by their signs alone, are compared exactly.
_SHORTLIST = 400


def pending(index: Index, embedder: Embedder) -> int:
    """How many files still lack some of this model's vectors."""
    ours = store.meta(index.db, "model") == embedder.id
    return int(index.rows("SELECT count(*) FROM texts WHERE embedded < ? OR NOT ?", (ALL_DONE, ours))[0][0])


def follow(index: Index, embedder: Embedder) -> bool:
    """Spend a moment on what is pending, unless another process is at it. Are the vectors this model's?"""
    if pending(index, embedder):
        from aidex_cli.search.span_embedding import catch_up

        with suppress(apsw.ReadOnlyError), sqlite.locked(index.lock_path("embedding"), wait=False) as free:
            if free:
                catch_up(index, embedder, CATCH_UP_SECONDS)
                if left := pending(index, embedder):
                    warn(f"{left} files of {index.project.name} are not yet embedded. {TURN_ON}")
    return bool(store.meta(index.db, "model") == embedder.id)


def nearest(index: Index, vector: bytes, condition: str, limit: int) -> dict[int, float]:
    """Cosines of the nearest spans and files that pass `condition`, which is SQL on `{id}`."""
    load_extension(index.db)
    shortlist = index.rows(
        f"SELECT id FROM span_vectors INDEXED BY span_signs WHERE {condition.format(id='+id')} "
        f"ORDER BY {SIGNS_APART} LIMIT ?2",
        (vector, max(_SHORTLIST, 4 * limit)),
    )
    return cosines(index, vector, (id for (id,) in shortlist))


def cosines(index: Index, vector: bytes, ids: Iterable[int]) -> dict[int, float]:
    """For those of the spans that have been embedded."""
    sql = f"SELECT value, {COSINE} FROM json_each(?2) CROSS JOIN span_vectors ON span_vectors.id = value"
    return dict(index.rows(sql, (vector, json.dumps([*ids]))))


def representatives(index: Index, vector: bytes, wholes: Iterable[int], condition: str) -> list[int]:
    """The nearest span of each file; the file itself while it has no other vector."""
    sql = (
        f"SELECT id FROM span_vectors WHERE id >= ?2 - {WHOLE} AND id < ?2 AND {condition.format(id='+id')} "
        f"ORDER BY {COSINE} DESC LIMIT 1"
    )
    return [(index.rows(sql, (vector, whole)) or [(whole,)])[0][0] for whole in wholes]
