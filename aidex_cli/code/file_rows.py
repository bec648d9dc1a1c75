"""Writing a file's rows into `code.db`, and taking them out."""

from collections.abc import Iterable

import apsw

from aidex_cli.code.extracted import Extracted
from aidex_cli.code.store import SYMBOL_BITS
from aidex_cli.search import span_store


def put(db: apsw.Connection, path: str, language: str | None, extracted: Extracted) -> None:
    """Store what was extracted from a file, in place of what was there."""
    remove(db, [path])
    read = (extracted.encoding, extracted.lines) if language else (None, None)
    db.execute(
        "INSERT INTO files (path, language, skipped, digest, encoding, lines) VALUES (?, ?, ?, ?, ?, ?)",
        (path, language, extracted.skipped, extracted.digest, *read),
    )
    if extracted.encoding is None:
        return
    file = db.last_insert_rowid()
    span_store.put(db, file, path, extracted, prose=language is None)
    if language is None:
        return
    ids = range(file << SYMBOL_BITS, file + 1 << SYMBOL_BITS)
    db.executemany(
        "INSERT INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [(id, *symbol) for id, symbol in zip(ids, extracted.symbols, strict=False)],
    )
    db.execute("INSERT INTO places VALUES (?, ?)", (file, extracted.places))
    db.execute("INSERT INTO comments VALUES (?, ?)", (file, extracted.comments))
    db.execute("INSERT INTO imports VALUES (?, ?)", (file, extracted.imports))
    db.execute("INSERT INTO names (rowid, terms) VALUES (?, ?)", (file, extracted.terms))


def remove(db: apsw.Connection, paths: Iterable[str]) -> None:
    for path in paths:
        row = db.execute("SELECT id, encoding IS NOT NULL FROM files WHERE path = ?", (path,)).get
        if row is None:
            continue
        file, was_read = row
        db.execute("DELETE FROM files WHERE id = ?", (file,))
        span_store.remove(db, file)
        if was_read:
            first = file << SYMBOL_BITS
            db.execute("DELETE FROM symbols WHERE id >= ? AND id < ?", (first, first + (1 << SYMBOL_BITS)))
            for table in ("places", "comments", "imports", "names"):
                db.execute(f"DELETE FROM {table} WHERE rowid = ?", (file,))
