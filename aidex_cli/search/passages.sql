-- A shelf holds one source's passages for one owner: a project's id or a graph namespace.
CREATE TABLE shelves (
    id INTEGER PRIMARY KEY CHECK (id < 1 << 20),
    source TEXT NOT NULL,
    owner TEXT NOT NULL,
    UNIQUE (source, owner)
);

-- The low 20 bits of `id` are the shelf, so the word index can filter without a join. The rest counts up
-- and is never used twice: an edit makes a new row, and what is not yet embedded is a shelf's last rows.
CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    key NOT NULL,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    until REAL,
    UNIQUE (source, key)
);
CREATE INDEX passages_by_shelf ON passages (id & 1048575, id);
CREATE INDEX passages_that_expire ON passages (until) WHERE until IS NOT NULL;

CREATE VIRTUAL TABLE passage_words USING fts5 (
    title, text, content = '', contentless_delete = 1,
    tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
);

-- `signs` has one bit for each number in `vector`. Scanning it finds the rows worth an exact comparison.
CREATE TABLE passage_vectors (
    passage INTEGER NOT NULL REFERENCES passages ON DELETE CASCADE,
    model INTEGER NOT NULL,
    shelf INTEGER NOT NULL,
    signs BLOB NOT NULL,
    vector BLOB NOT NULL,
    UNIQUE (passage, model)
);
CREATE INDEX passage_signs ON passage_vectors (model, shelf, passage, signs);
