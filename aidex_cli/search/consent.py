"""Whether a file, or a text from memory, may be sent to a hosted model."""

import os

from aidex_cli.core import config
from aidex_cli.core.memory import memory
from aidex_cli.core.project import Project


def covers(source: str, owner: str) -> bool:
    consents = config.stored("llm.send_transcripts" if source == "transcript" else "llm.send_code")
    if memory().execute("SELECT 1 FROM projects WHERE id = ?", (owner,)).get:
        return bool(consents.get(owner, consents.get("")))
    # Any project may feed a namespace, so it takes the user's consent and no project's refusal.
    return bool(consents.get("")) and all(consents.values())


def covers_file(project: Project, path: str) -> bool:
    """Projects can lie inside each other. The innermost that has made a choice can refuse for its files."""
    return config.get("llm.send_code", project) and not _refusing_around(os.path.join(project.root, path))


def refusing(project: Project) -> str | None:
    """The root of a project that keeps some of this one's files on the machine, if there is one."""
    if not config.get("llm.send_code", project):
        return project.root
    inside = (root for root, allowed in _choices().items() if not allowed and _holds(project.root, root))
    return _refusing_around(project.root) or next(filter(os.path.isdir, inside), None)


def _refusing_around(path: str) -> str | None:
    choices = _choices()
    innermost = max((root for root in choices if _holds(root, path)), key=len, default=None)
    return innermost if innermost and not choices[innermost] else None


def _choices() -> dict[str, bool]:
    consents = config.stored("llm.send_code")
    checkouts = memory().execute("SELECT root, project_id FROM checkouts WHERE root NOT NULL")
    return {root: consents[owner] for root, owner in checkouts if owner in consents}


def _holds(folder: str, path: str) -> bool:
    return os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(os.path.join(folder, "")))
