"""Who said things: a write, a pack, a transcript, a note file, a code base."""

import os
import time

import apsw

# The source of what a user words through `curate`.
MANUAL = "manual"
IMPORT = "import:"
# What a language model said of a source file, and of how many files it is asked.
DESCRIPTION, MOST_DESCRIBED = "description:", 40

_STARTING = "name >= ?1 AND name < ?1 || char(1114111) AND written_at"


def fresh(surface: str) -> str:
    """A name for one `remember` or `relate`."""
    return f"{surface}:{os.urandom(6).hex()}"


def register(
    db: apsw.Connection, namespace: str, name: str, title: str = "", stamp: str | None = None
) -> int:
    db.execute("INSERT OR IGNORE INTO namespaces (name) VALUES (?)", (namespace,))
    [(id,)] = db.execute(
        """
        INSERT INTO sources (name, namespace, title, stamp, written_at) VALUES (?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET title = coalesce(nullif(excluded.title, ''), title),
            stamp = coalesce(excluded.stamp, stamp), written_at = excluded.written_at
        RETURNING id
        """,
        (name, namespace, title, stamp, time.time()),
    )
    return int(id)


def retire(db: apsw.Connection, namespace: str, name: str) -> int | None:
    """The row stays, so that an exclusion still holds if the source returns."""
    rows = db.execute(
        "UPDATE sources SET written_at = NULL, stamp = NULL "
        "WHERE name = ? AND namespace = ? AND written_at IS NOT NULL RETURNING id",
        (name, namespace),
    )
    return next((id for (id,) in list(rows)), None)


def stamps(db: apsw.Connection | None, namespace: str, prefix: str) -> dict[str, str]:
    """What each source whose name starts so left to remember its progress by, under the rest of its name."""
    sql = f"SELECT name, stamp FROM sources WHERE {_STARTING} AND namespace = ?2 AND stamp NOT NULL"
    rows = db.execute(sql, (prefix, namespace)) if db else ()
    return {name.removeprefix(prefix): stamp for name, stamp in rows}


def count(db: apsw.Connection, prefix: str) -> int:
    return int(db.execute(f"SELECT count(*) FROM sources WHERE {_STARTING}", (prefix,)).get)


def excluded(db: apsw.Connection | None, namespace: str | None = None) -> set[str]:
    """Their names, in one namespace or in all."""
    sql = "SELECT name FROM excluded_sources WHERE ?1 IS NULL OR namespace = ?1"
    return {name for (name,) in (db.execute(sql, (namespace,)) if db else ())}


def any_exclusion(db: apsw.Connection) -> bool:
    """Whether a source or a fact may be excluded. Most graphs have none, and can skip the work."""
    return bool(
        db.execute("SELECT 1 FROM curations WHERE action = 'exclude' AND undone_at IS NULL LIMIT 1").get
    )
