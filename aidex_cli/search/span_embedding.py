"""Making the vectors that a project lacks, most useful first. Each batch is kept as soon as it is done."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import apsw

from aidex_cli.code import store
from aidex_cli.code.index import Index, open_index
from aidex_cli.code.source import Unread, digest, read_bytes
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import progress
from aidex_cli.core.sqlite import locked, transaction
from aidex_cli.core.text import decode
from aidex_cli.search import embeddings, gists, retrieval, span_vectors
from aidex_cli.search.embeddings import BATCH, Embedder
from aidex_cli.search.places import places_of
from aidex_cli.search.span_store import ALL_DONE, BITS, FILE_DONE, WHOLE
from aidex_cli.search.vector_sql import SIGNS, load_extension

# One vector for each file of the product, then its definitions, then the rest likewise.
_ORDER = (
    (FILE_DONE, "main"),
    (ALL_DONE, "main"),
    *((stage, purpose) for stage in (FILE_DONE, ALL_DONE) for purpose in ("doc", "side", "test")),
)
# Files that change while it runs get this many more passes. Later searches see to any that are left.
_PASSES = 3
# A finished file's vector is the direction of its spans, and this much of the vector that it had first.
_GIST_SHARE = 0.5
# Spans are read this many at a time, however many a file has.
_AT_ONCE = 2000

_PUT = f"INSERT OR REPLACE INTO span_vectors VALUES (?2, {SIGNS}, ?1)"


class _File(NamedTuple):
    id: int
    path: str
    encoding: str
    digest: bytes

    @property
    def ids(self) -> tuple[int, int]:
        return self.id << BITS, self.id << BITS | WHOLE


class _Item(NamedTuple):
    """A span to embed, or with no id the mark that its file has reached `stage`."""

    file: _File
    stage: int
    id: int | None = None
    gist: str = ""


def complete(project: Project, *, turn_on: bool) -> Record:
    """Embed all that is pending in the project and in memory."""
    started, made = time.perf_counter(), 0
    if turn_on:
        embeddings.turn_on(project)
    embedder = embeddings.for_code(project)
    assert embedder
    for _ in range(_PASSES):
        index = open_index(project)
        if not span_vectors.pending(index, embedder):
            break
        with locked(index.lock_path("embedding")):
            made += catch_up(index, embedder)
    made += retrieval.catch_up(project=project)
    return {"embedded": made, "seconds": time.perf_counter() - started}


def catch_up(index: Index, embedder: Embedder, seconds: float = math.inf) -> int:
    """Returns how many vectors were added. The caller holds the lock for embedding."""
    deadline, db = time.monotonic() + seconds, index.db
    load_extension(db)
    with transaction(db):
        if store.meta(db, "model") != embedder.id:
            db.execute("DELETE FROM span_vectors; UPDATE texts SET embedded = 0")
            store.set_meta(db, model=embedder.id)
    total = db.execute(
        "SELECT ifnull(sum(spans - embedded), 0) FROM texts WHERE embedded < ?", (ALL_DONE,)
    ).get
    done = 0
    for batch in _batches(_items(index)):
        done += _embed(db, embedder, batch)
        progress("Embedding", min(done, total - 1), total)
        if time.monotonic() > deadline:
            break
    progress("Embedding", total, total)
    return done


def _items(index: Index) -> Iterator[_Item]:
    for stage, purpose in _ORDER:
        # What was edited last has the highest id, and is what a search is likeliest to be about.
        files = index.rows(
            "SELECT id, path, texts.encoding, digest FROM texts JOIN files USING (id) "
            "WHERE embedded < ? AND purpose = ? ORDER BY id DESC",
            (stage, purpose),
        )
        for file in map(_File._make, files):
            yield from _file_item(index, file) if stage == FILE_DONE else _span_items(index, file)


def _file_item(index: Index, file: _File) -> Iterator[_Item]:
    ids = index.rows(
        "SELECT id FROM span_words_docsize WHERE id >= ? AND id < ? LIMIT ?", (*file.ids, _AT_ONCE)
    )
    spans = sorted(places_of(index, (id for (id,) in ids)).values(), key=lambda span: span.line)
    comments = index.rows("SELECT json FROM comments WHERE id = ?", (file.id,))
    if gist := gists.of_file(file.path, spans, comments[0][0] if comments else "[]"):
        yield _Item(file, FILE_DONE, file.ids[1], gist)
    yield _Item(file, FILE_DONE)


def _span_items(index: Index, file: _File) -> Iterator[_Item]:
    try:
        data = read_bytes(f"{index.root}/{file.path}")
    except Unread:
        return
    if digest(data) != file.digest:  # It waits for the index to catch up.
        return
    lines = decode(data, file.encoding).split("\n")
    missing = index.rows(
        "SELECT id FROM span_words_docsize WHERE id >= ? AND id < ? "
        "AND id NOT IN (SELECT id FROM span_vectors)",
        file.ids,
    )
    for start in range(0, len(missing), _AT_ONCE):
        for id, span in places_of(index, (id for (id,) in missing[start : start + _AT_ONCE])).items():
            yield _Item(file, ALL_DONE, id, gists.of_span(span, lines))
    yield _Item(file, ALL_DONE)


def _batches(items: Iterable[_Item]) -> Iterator[list[_Item]]:
    batch: list[_Item] = []
    texts = 0
    for item in items:
        if item.id and texts == BATCH:
            yield batch
            batch, texts = [], 0
        batch.append(item)
        texts += item.id is not None
    if batch:
        yield batch


def _embed(db: apsw.Connection, embedder: Embedder, batch: Sequence[_Item]) -> int:
    wanted = [item for item in batch if item.id]
    vectors = dict(zip(wanted, embedder.vectors([item.gist for item in wanted]), strict=True))
    with transaction(db):
        # In the meantime a file may have been indexed again.
        same = "SELECT 1 FROM files WHERE id = ? AND path = ? AND digest = ?"
        files = {item.file for item in batch}
        files = {file for file in files if db.execute(same, (file.id, file.path, file.digest)).get}
        db.executemany(_PUT, [(vector, item.id) for item, vector in vectors.items() if item.file in files])
        for file, stage, id, _ in batch:
            if not id and file in files:
                db.execute(
                    "UPDATE texts SET embedded = ?1 WHERE id = ?2 AND embedded = ?1 - 1", (stage, file.id)
                )
                if stage == ALL_DONE and db.changes():
                    _blend(db, file)
    return len(wanted)


def _blend(db: apsw.Connection, file: _File) -> None:
    import numpy

    rows = db.execute(
        "SELECT vector FROM span_vectors WHERE id BETWEEN ? AND ? ORDER BY id DESC LIMIT ?",
        (*file.ids, _AT_ONCE),
    )
    stored = [numpy.frombuffer(vector, numpy.int8) for (vector,) in rows]
    if len(stored) > 1:
        vectors = numpy.array(stored, numpy.float32)
        vectors /= numpy.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
        centre = vectors[1:].sum(0)
        blended = centre / max(numpy.linalg.norm(centre), 1e-9) + _GIST_SHARE * vectors[0]
        db.execute(_PUT, (embeddings.as_bytes(blended[None])[0], file.ids[1]))
