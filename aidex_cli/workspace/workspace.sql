-- A checkout's current note is its one row that is not archived. The archive is the whole project's.
-- A row with a `section` is part of the project's description instead, which all checkouts share.
CREATE TABLE notes (
    id INTEGER PRIMARY KEY,
    checkout_id TEXT NOT NULL REFERENCES checkouts,
    section TEXT,
    text TEXT NOT NULL,
    summary TEXT,
    written_at REAL NOT NULL,
    archived_at REAL
);
CREATE UNIQUE INDEX current_notes ON notes (checkout_id) WHERE archived_at IS NULL AND section IS NULL;
CREATE INDEX notes_by_checkout ON notes (checkout_id, archived_at);

-- Ids are unique across projects, and rows are never removed.
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects,
    title TEXT NOT NULL,
    summary TEXT,
    description TEXT,
    status TEXT NOT NULL DEFAULT 'backlog' CHECK (status IN ('active', 'backlog', 'done', 'cancelled')),
    priority INTEGER NOT NULL DEFAULT 2 CHECK (priority IN (1, 2, 3)),
    "order" INTEGER NOT NULL DEFAULT 0,
    tags TEXT, -- in lower case, joined by commas
    source TEXT,
    due REAL,
    interval TEXT, -- a duration as it was typed, such as 2h
    instruction TEXT,
    auto_go INTEGER NOT NULL DEFAULT 0,
    -- A command runs in `folder` of the checkout, wherever that has moved, with the PATH it was added under.
    command TEXT,
    timeout TEXT,
    checkout_id TEXT NOT NULL REFERENCES checkouts,
    folder TEXT NOT NULL DEFAULT '',
    search_path TEXT,
    failure TEXT, -- why the command's last run did not succeed
    created_at REAL NOT NULL,
    updated_at REAL NOT NULL,
    completed_at REAL,
    deleted_at REAL,
    stage INTEGER AS (CASE status WHEN 'active' THEN 0 WHEN 'backlog' THEN 1 WHEN 'done' THEN 2 ELSE 3 END)
);
CREATE INDEX tasks_in_order ON tasks (project_id, stage, priority, "order", id DESC) WHERE deleted_at IS NULL;
CREATE INDEX tasks_by_due ON tasks (due) WHERE due IS NOT NULL AND stage < 2 AND deleted_at IS NULL;
CREATE INDEX failed_tasks ON tasks (id) WHERE failure IS NOT NULL AND stage < 2 AND deleted_at IS NULL;

-- `kind` is change (written by aidex), note (by a user or an agent) or run (a command's result).
CREATE TABLE task_log (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL REFERENCES tasks,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    created_at REAL NOT NULL
);
CREATE INDEX task_log_by_task ON task_log (task_id);

-- `project_id` is empty for a global guideline.
CREATE TABLE guides (
    project_id TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    always INTEGER NOT NULL,
    updated_at REAL NOT NULL,
    PRIMARY KEY (project_id, key)
);

-- Texts that `guide set` replaced or `guide delete` removed.
CREATE TABLE former_guides (
    project_id TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    always INTEGER NOT NULL,
    updated_at REAL NOT NULL
);

-- When a checkout was last briefed, and from when that briefing reported changes.
CREATE TABLE conversations (
    checkout_id TEXT PRIMARY KEY REFERENCES checkouts,
    since REAL NOT NULL,
    briefed_at REAL NOT NULL
) WITHOUT ROWID;

-- What has been copied from AiDex, so that a second import adds only what is new.
CREATE TABLE imported (
    project_id TEXT NOT NULL,
    origin TEXT NOT NULL,
    task_id INTEGER REFERENCES tasks,
    PRIMARY KEY (project_id, origin)
) WITHOUT ROWID;
