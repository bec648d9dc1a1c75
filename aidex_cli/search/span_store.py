"""Search's tables in `code.db`. A span's id is its symbol's; a file's other spans count down from the top."""

import re
from typing import Literal

import apsw

from aidex_cli.code.extracted import Extracted
from aidex_cli.code.filetypes import is_test
from aidex_cli.search.words import spaced

BITS = 20
# The low bits of the span that stands for the file: its path, and the code outside its definitions.
WHOLE = (1 << BITS) - 1

# Values of `texts.embedded`.
FILE_DONE, ALL_DONE = 1, 2

Purpose = Literal["main", "doc", "side", "test"]

_SIDE = (
    r"(?i)(^|/)(_?examples?|samples?|demos?|bench|benches|benchmarks?|fixtures?|mocks?|vendor|third_?party"
    r"|_?compat|legacy|deprecated|generated|migrations)/"
    r"|(\.d\.ts|\.pb\.\w+|_pb2\.pyi?|\.g\.\w+|\.generated\.\w+|\.designer\.cs)$"
    r"|(^|/)(changelog|changes|history|news|release[_-]?notes|releases/[^/]*)\.(md|rst|txt)$"
)


def put(db: apsw.Connection, file: int, path: str, extracted: Extracted, *, prose: bool) -> None:
    first, folder, stem = file << BITS, *folder_and_stem(path)
    last, words, sections, rest = first + WHOLE, [], [], ""
    for symbol, name, about, body, section in extracted.spans[: WHOLE // 2]:
        if section:
            last -= 1
            sections.append((last, *section))
            words.append((last, name, about, body))
        elif symbol is None:
            rest = body
        else:
            words.append((first + symbol, name, about, body))
    # FTS5 writes a segment whenever a rowid is lower than the one before.
    db.executemany("INSERT INTO span_words (rowid, name, about, body) VALUES (?, ?, ?, ?)", sorted(words))
    db.execute(
        "INSERT INTO span_words (rowid, body, file, folder) VALUES (?, ?, ?, ?)",
        (first + WHOLE, rest, spaced(stem), spaced(folder)),
    )
    if sections:
        db.executemany("INSERT INTO sections VALUES (?, ?, ?, ?)", sections)
    db.execute(
        "INSERT INTO texts (id, prose, purpose, spans, encoding, lines) VALUES (?, ?, ?, ?, ?, ?)",
        (file, prose, purpose(path, prose), len(words) + 1, extracted.encoding, extracted.lines),
    )


def remove(db: apsw.Connection, file: int) -> None:
    if db.execute("DELETE FROM texts WHERE id = ? RETURNING 1", (file,)).get:
        ids = (file << BITS, file << BITS | WHOLE)
        spans = db.execute("SELECT id FROM span_words_docsize WHERE id BETWEEN ? AND ?", ids).fetchall()
        db.executemany("DELETE FROM span_words WHERE rowid = ?", spans)
        for table in ("sections", "span_vectors"):
            db.execute(f"DELETE FROM {table} WHERE id BETWEEN ? AND ?", ids)


def purpose(path: str, prose: bool) -> Purpose:
    """What a file is for. `side` is what stands beside the product: examples, copies, generated code."""
    if re.search(_SIDE, path):
        return "test" if not prose and is_test(path) else "side"
    return "doc" if prose else "test" if is_test(path) else "main"


def folder_and_stem(path: str) -> tuple[str, str]:
    """A file that stands for its folder, such as `mod.rs`, takes the folder's name."""
    folder, _, name = path.rpartition("/")
    stem = name.rpartition(".")[0] or name
    if folder and stem.lower() in ("__init__", "index", "mod", "readme"):
        folder, _, stem = folder.rpartition("/")
    return folder, stem
