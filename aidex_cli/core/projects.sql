-- A project is one body of memory. Its worktrees and copies are its checkouts.
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    root_commit TEXT,
    created_at REAL NOT NULL
) WITHOUT ROWID;

-- Rows are never deleted: notes refer to them. `root` is null once another checkout has taken the path.
CREATE TABLE checkouts (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects,
    root TEXT UNIQUE,
    created_at REAL NOT NULL
) WITHOUT ROWID;

-- `project_id` is empty for a setting of the user's. `value` is JSON.
CREATE TABLE settings (
    project_id TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (project_id, key)
) WITHOUT ROWID;
