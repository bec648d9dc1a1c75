-- The checkouts that have been indexed, and so are listed and searched. `tags` is a JSON array.
CREATE TABLE listed (
    checkout_id TEXT PRIMARY KEY REFERENCES checkouts,
    tags TEXT NOT NULL DEFAULT '[]'
) WITHOUT ROWID;

-- What a project depends on. A link is to a checkout, so it follows a move.
CREATE TABLE links (
    project_id TEXT NOT NULL REFERENCES projects,
    checkout_id TEXT NOT NULL REFERENCES checkouts,
    name TEXT NOT NULL,
    PRIMARY KEY (project_id, checkout_id)
) WITHOUT ROWID;
