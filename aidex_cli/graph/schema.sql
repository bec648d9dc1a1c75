-- Sources say things (`mentions`, `claims`); the graph is what the live ones add up to. So removing a
-- source needs no memory of how things were. Curation never overwrites either: a change adds rows
-- (`made_by`) and retires rows (`removed_by`), and undoing it reverses both. 0 stands for no change.

-- `project_id` is the project that writes here by default, if there is one.
CREATE TABLE namespaces (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    project_id TEXT UNIQUE
) WITHOUT ROWID;

-- One write, pack, transcript, note file or code base. `written_at` is null once it has been removed.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    namespace TEXT NOT NULL,
    title TEXT NOT NULL,
    stamp TEXT,
    written_at REAL,
    UNIQUE (name, namespace)
);

-- Everything but `namespace` follows from the entity's mentions. One that is not `live` is kept
-- for the sake of undo, or of reviews that must apply again if it returns.
CREATE TABLE entities (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    namespace TEXT NOT NULL,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    type TEXT NOT NULL,
    exact INTEGER NOT NULL,
    live INTEGER NOT NULL
);
CREATE INDEX entities_not_live ON entities (key) WHERE NOT live;

-- A name that a source gave an entity. `role` is one of those in names.py.
CREATE TABLE mentions (
    id INTEGER PRIMARY KEY,
    entity INTEGER NOT NULL,
    source INTEGER NOT NULL,
    role INTEGER NOT NULL,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    type TEXT NOT NULL,
    made_by INTEGER NOT NULL DEFAULT 0,
    removed_by INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX mentions_by_entity ON mentions (entity);
CREATE INDEX mentions_by_key ON mentions (key);
CREATE INDEX mentions_by_source ON mentions (source);
CREATE INDEX mentions_made ON mentions (made_by) WHERE made_by > 0;
CREATE INDEX mentions_removed ON mentions (removed_by) WHERE removed_by > 0;

-- A fact (`object` is 0) or a relation (`text` is its label). Equal keys mean the same statement.
-- Facts of one subject can contradict one another only if they share a `topic`.
CREATE TABLE statements (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    subject INTEGER NOT NULL,
    object INTEGER NOT NULL,
    key TEXT NOT NULL,
    text TEXT NOT NULL,
    topic INTEGER
);
CREATE UNIQUE INDEX statements_by_subject ON statements (subject, object, key);
CREATE INDEX statements_by_object ON statements (object) WHERE object > 0;
CREATE INDEX statements_by_topic ON statements (subject, topic) WHERE topic IS NOT NULL;

-- A source's word for a statement. `evidence` holds one item a line and may be exported; `quotation` never is.
CREATE TABLE claims (
    statement INTEGER NOT NULL,
    source INTEGER NOT NULL,
    state TEXT NOT NULL,
    confidence REAL NOT NULL,
    evidence TEXT NOT NULL,
    quotation TEXT NOT NULL,
    observed_at REAL NOT NULL,
    expires_at REAL,
    wording TEXT,  -- An edit's own spelling of the statement.
    made_by INTEGER NOT NULL DEFAULT 0,
    removed_by INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (statement, source, made_by)
) WITHOUT ROWID;
CREATE INDEX claims_by_source ON claims (source);
CREATE INDEX claims_made ON claims (made_by) WHERE made_by > 0;
CREATE INDEX claims_removed ON claims (removed_by) WHERE removed_by > 0;

-- `verdict` is a state that overrules the claims, or `excluded`.
CREATE TABLE reviews (
    statement INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    reviewed_at REAL NOT NULL,
    made_by INTEGER NOT NULL,
    removed_by INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX reviews_by_statement ON reviews (statement);

CREATE TABLE exclusions (
    source INTEGER NOT NULL,
    made_by INTEGER NOT NULL,
    removed_by INTEGER NOT NULL DEFAULT 0
);
CREATE VIEW excluded_sources AS
SELECT id, namespace, name FROM sources WHERE id IN (SELECT source FROM exclusions WHERE removed_by = 0);

-- A version of some code that a fact is known to hold for. `anchor` names the code as it was first pinned,
-- and is the same for all its versions. The columns from `path` to `landmark` are `pins.Version`.
CREATE TABLE pins (
    statement INTEGER NOT NULL,
    project_id TEXT NOT NULL,
    anchor TEXT NOT NULL,
    path TEXT NOT NULL,
    symbol TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    digest BLOB,
    landmark TEXT NOT NULL,
    made_by INTEGER NOT NULL DEFAULT 0,
    removed_by INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX pins_by_statement ON pins (statement);
CREATE INDEX pins_by_project ON pins (project_id);

-- `namespaces` is a JSON list of those that the change touched or was made from: each can undo it.
CREATE TABLE curations (
    id INTEGER PRIMARY KEY,
    namespaces TEXT NOT NULL,
    action TEXT NOT NULL,
    summary TEXT NOT NULL,
    made_at REAL NOT NULL,
    undone_at REAL
);
CREATE INDEX curations_by_action ON curations (action);
