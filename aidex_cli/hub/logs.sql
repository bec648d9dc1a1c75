CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    -- Epoch milliseconds by the sender's clock, which may be wrong; pruning goes by `arrived`.
    time REAL NOT NULL,
    level TEXT NOT NULL,
    source TEXT NOT NULL,
    message TEXT NOT NULL,
    data TEXT,
    arrived REAL NOT NULL
);

-- What the entries of a stride, which follow the id `start`, were when it filled. Some may have gone since.
CREATE TABLE strides (
    start INTEGER NOT NULL,
    level TEXT NOT NULL,
    source TEXT NOT NULL,
    latest REAL NOT NULL
);
CREATE INDEX strides_by_start ON strides (start);

-- Ids go on rising after entries are cleared, consumed or pruned.
CREATE TABLE counter (last_id INTEGER NOT NULL);
INSERT INTO counter VALUES (0);

PRAGMA user_version = 1;
