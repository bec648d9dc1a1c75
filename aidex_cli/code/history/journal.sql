CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- Each state of each file that the indexer has seen. `born` is 0 for what was there at the start.
-- `lines` holds a checksum of each line. `outline` is added when a version is superseded.
CREATE TABLE versions (
    path TEXT NOT NULL,
    born REAL NOT NULL,
    until REAL,
    digest BLOB,
    lines BLOB,
    outline BLOB
);
CREATE UNIQUE INDEX current_versions ON versions (path) WHERE until IS NULL;
CREATE INDEX versions_by_birth ON versions (born) WHERE born > 0;
CREATE INDEX versions_by_end ON versions (until) WHERE until IS NOT NULL;
