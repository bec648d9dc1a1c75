-- Where a passage stands in its source. Narrow, because recall reads a row for each word that matches.
CREATE TABLE quotes (
    passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
    source INTEGER NOT NULL,
    position INTEGER NOT NULL,
    said_at INTEGER NOT NULL,
    line INTEGER
);
CREATE UNIQUE INDEX quotes_by_source ON quotes (source, position);
CREATE INDEX quotes_by_time ON quotes (said_at);

-- The stretches of a conversation, in characters, that a language model was asked about.
CREATE TABLE distilled (
    source INTEGER NOT NULL,
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL,
    answered INTEGER NOT NULL,
    PRIMARY KEY (source, start)
) WITHOUT ROWID;
