"""Settings, per user and per project. They live in memory.db, so nothing in a clone can change one."""

import json
from typing import Any, NamedTuple

from aidex_cli.core.identity import identify, project_id
from aidex_cli.core.memory import existing_memory, memory
from aidex_cli.core.project import Project

_USER = ""


class Setting(NamedTuple):
    default: Any
    help: str


SETTINGS = {
    "index.exclude": Setting([], "Patterns, as in .gitignore, that the index leaves out."),
    "index.timeout": Setting(30.0, "Seconds that the parser may spend on one file before it is skipped."),
}


def get(key: str, project: Project | None = None) -> Any:
    """The project's value, else the user's, else the default. Writes nothing."""
    default = SETTINGS[key].default
    db = existing_memory()
    if db is None:
        return default
    value = db.execute(
        "SELECT value FROM settings WHERE project_id IN (?, ?) AND key = ? ORDER BY project_id DESC LIMIT 1",
        (_USER, project and project_id(project), key),
    ).get
    return default if value is None else json.loads(value)


def put(key: str, value: Any, project: Project | None = None) -> None:
    """Set a value for one project, or with none for the user."""
    owner = identify(project).project if project else _USER
    memory().execute("INSERT OR REPLACE INTO settings VALUES (?, ?, ?)", (owner, key, json.dumps(value)))


def unset(key: str, project: Project | None = None) -> None:
    owner = identify(project).project if project else _USER
    memory().execute("DELETE FROM settings WHERE project_id = ? AND key = ?", (owner, key))
