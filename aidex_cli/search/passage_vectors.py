"""The vectors of memory's passages: making those that are missing, and finding the nearest."""

import json
import math
import time
from collections.abc import Collection, Iterable, Mapping

import apsw

from aidex_cli.core.report import progress
from aidex_cli.core.sqlite import transaction
from aidex_cli.search import consent
from aidex_cli.search.embeddings import BATCH, Embedder
from aidex_cli.search.passages import EXPIRED, SHELF_MASK
from aidex_cli.search.vector_sql import COSINE, SIGNS, SIGNS_APART, load_extension

# Names from code are many, and their words say all that there is to say.
_NEVER_EMBEDDED = ("code_entity",)
# This many, chosen by their signs alone, are compared exactly.
_SHORTLIST = 1000

_PENDING = f"""
    FROM passages WHERE id & {SHELF_MASK} = :shelf AND id >
        (SELECT coalesce(max(passage), 0) FROM passage_vectors WHERE model = :model AND shelf = :shelf)
"""


def embeddable(embedder: Embedder, shelves: Mapping[int, tuple[str, str]]) -> list[int]:
    """The shelves whose text may be given to this model."""
    return [
        shelf
        for shelf, (source, owner) in shelves.items()
        if source not in _NEVER_EMBEDDED and (not embedder.hosted or consent.covers(source, owner))
    ]


def catch_up(
    db: apsw.Connection, embedder: Embedder, shelves: Iterable[int], seconds: float = math.inf
) -> int:
    """Embed pending passages, oldest first on each shelf and the shortest backlog first."""
    deadline = time.monotonic() + seconds
    counted = f"SELECT count(*) {_PENDING}"
    backlog = {shelf: db.execute(counted, {"shelf": shelf, "model": embedder.id}).get for shelf in shelves}
    load_extension(db)
    done, total = 0, sum(backlog.values())
    for shelf in sorted(filter(backlog.get, backlog), key=backlog.__getitem__):
        while embedded := _embed_next(db, embedder, shelf):
            done += embedded
            progress("Embedding memory", min(done, total), total)
            if time.monotonic() > deadline:
                return done
    return done


def nearest(
    db: apsw.Connection,
    embedder: Embedder,
    vector: bytes,
    shelves: Collection[int],
    limit: int,
    hidden: str = EXPIRED,
) -> dict[int, float]:
    load_extension(db)
    shortlist = db.execute(
        "SELECT passage FROM passage_vectors "
        f"WHERE model = ?2 AND shelf IN ({','.join(map(str, shelves))}) AND +passage NOT IN ({hidden}) "
        f"ORDER BY {SIGNS_APART} LIMIT ?3",
        (vector, embedder.id, max(_SHORTLIST, limit)),
    )
    found = cosines(db, embedder, vector, [id for (id,) in shortlist])
    return dict(sorted(found.items(), key=lambda item: -item[1])[:limit])


def cosines(db: apsw.Connection, embedder: Embedder, vector: bytes, ids: Iterable[int]) -> dict[int, float]:
    """For those of the passages that have been embedded."""
    rows = db.execute(
        f"SELECT passage, {COSINE} FROM json_each(?2) "
        "CROSS JOIN passage_vectors ON passage = value AND model = ?3",
        (vector, json.dumps([*ids]), embedder.id),
    )
    return dict(rows)


def _embed_next(db: apsw.Connection, embedder: Embedder, shelf: int) -> int:
    place = {"shelf": shelf, "model": embedder.id}
    rows = list(db.execute(f"SELECT id, title, text {_PENDING} ORDER BY id LIMIT {BATCH}", place))
    if not rows:
        return 0
    vectors = embedder.vectors(
        [f"{title}: {text}" if title and text else title or text for _, title, text in rows]
    )
    with transaction(db):
        # A passage may have been removed, or embedded by another process, in the meantime.
        db.executemany(
            "INSERT OR IGNORE INTO passage_vectors "
            f"SELECT id, ?2, ?3, {SIGNS}, ?1 FROM passages WHERE id = ?4",
            ((vector, embedder.id, shelf, row[0]) for row, vector in zip(rows, vectors, strict=True)),
        )
    return len(rows)
