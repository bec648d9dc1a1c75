CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- Every file of the project that is not ignored. Only those with a language are read.
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    language TEXT,
    skipped TEXT,
    digest BLOB,
    encoding TEXT,
    lines INTEGER
);

-- `id` is the file's id shifted left by 20 bits, plus the symbol's place in the file, outer ones first.
-- So a file's symbols are one range of ids, and need no index of their own.
CREATE TABLE symbols (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    symbol TEXT NOT NULL,
    kind TEXT NOT NULL,
    line INTEGER NOT NULL,
    start_line INTEGER NOT NULL,  -- With the decorators and doc comment above it.
    end_line INTEGER NOT NULL,
    signature TEXT NOT NULL,
    doc TEXT,
    visibility TEXT,
    static INTEGER NOT NULL,
    asynchronous INTEGER NOT NULL,
    bases TEXT  -- Supertypes as written, joined by commas.
);
CREATE INDEX symbols_by_name ON symbols (name);

-- The next four have one row for each file that was read, under the file's id.
CREATE TABLE places (id INTEGER PRIMARY KEY, packed BLOB NOT NULL);
CREATE TABLE comments (id INTEGER PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE imports (id INTEGER PRIMARY KEY, json TEXT NOT NULL);

-- Which files use a name. Only a line feed separates tokens.
CREATE VIRTUAL TABLE names USING fts5 (
    terms,
    content = '', contentless_delete = 1, detail = none,
    tokenize = "ascii tokenchars ' !""#$%&''()*+,-./:;<=>?@[\]^_`{|}~'"
);

-- Search (search/span_store.py). `texts` has a row for each source file and each file of prose.
-- In `files`, prose has no language or encoding, so that lookups of code pass it by.
CREATE TABLE texts (
    id INTEGER PRIMARY KEY,
    prose INTEGER NOT NULL,
    purpose TEXT NOT NULL,
    spans INTEGER NOT NULL,
    encoding TEXT NOT NULL,
    lines INTEGER NOT NULL,
    embedded INTEGER NOT NULL DEFAULT 0  -- 1 once the file has its vector, 2 once all its spans have.
);
CREATE TABLE sections (
    id INTEGER PRIMARY KEY, line INTEGER NOT NULL, end_line INTEGER NOT NULL, title TEXT NOT NULL
);
CREATE VIRTUAL TABLE span_words USING fts5 (
    name, about, body, file, folder,
    content = '', contentless_delete = 1,
    tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
);
-- Merging segments half as often takes a tenth off storing.
INSERT INTO span_words (span_words, rank) VALUES ('automerge', 8);
-- All from the one model that `meta` names. Scanning `signs` finds the rows worth an exact comparison.
CREATE TABLE span_vectors (id INTEGER PRIMARY KEY, signs BLOB NOT NULL, vector BLOB NOT NULL);
CREATE INDEX span_signs ON span_vectors (id, signs);
