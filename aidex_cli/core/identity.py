"""Which memory a checkout belongs to.

Ids are kept in git's directory (outside git, in `.aidex`), so they survive `git clean` and a move.
Where they are missing, the registered path stands in, provided that the root commit is the same.
"""

import os
import re
import time
from contextlib import suppress
from typing import NamedTuple

import apsw

from aidex_cli.core import drafts
from aidex_cli.core.git import first_line, git, git_dirs
from aidex_cli.core.memory import existing_memory, memory
from aidex_cli.core.project import LOCAL_FOLDER, Project
from aidex_cli.core.sqlite import transaction

_PROJECT_FILE = "aidex-project"
_CHECKOUT_FILE = "aidex-checkout"
_ID_BYTES = 12


class Identity(NamedTuple):
    project: str
    checkout: str


def identify(project: Project) -> Identity:
    """The ids that memory is keyed by. Registers a new checkout, and follows one that has moved."""
    db = memory()
    settled = _settled(db, project.root)
    if settled and not _has_first_commit_since(db, settled, project.root):
        return settled
    commit = root_commit(project.root)
    with transaction(db):
        identity = _settled(db, project.root) or _recognise(db, project.root, commit)
        return attach(project, identity, commit)


def known(project: Project) -> Identity | None:
    """The ids for a reader. It follows a moved checkout too, but leaves no trace of an unknown project."""
    db = existing_memory()
    if db is None:
        return None
    if settled := _settled(db, project.root):
        return settled
    if project_id(project) is None:
        return None
    try:
        return identify(project)
    except (apsw.ReadOnlyError, apsw.FullError):
        return _recognise(db, project.root, root_commit(project.root))


def project_id(project: Project) -> str | None:
    """The project's id if it has one, found without writing anything."""
    db, stored = existing_memory(), _stored(project.root)
    if db is None or _registered(db, project.root) in (None, stored):
        return stored[0]
    identity = _remembered(db, project.root, root_commit(project.root))
    return identity and identity.project


def attach(project: Project, identity: Identity, commit: str | None) -> Identity:
    """Make `identity` this checkout's, in the store and on disk."""
    db, now = memory(), time.time()
    with transaction(db):
        db.execute(
            "INSERT INTO projects (id, name, root_commit, created_at) VALUES (?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET root_commit = coalesce(root_commit, excluded.root_commit)",
            (identity.project, project_name(project), commit, now),
        )
        db.execute("UPDATE checkouts SET root = NULL WHERE root = ?", (project.root,))
        db.execute(
            "INSERT INTO checkouts (id, project_id, root, created_at) VALUES (?, ?, ?, ?) "
            "ON CONFLICT (id) DO UPDATE SET project_id = excluded.project_id, root = excluded.root",
            (identity.checkout, identity.project, project.root, now),
        )
        # Sandboxes make .git read-only. The registered path then identifies the checkout.
        with suppress(OSError):
            _store(project, identity)
    return identity


def root_commit(root: str) -> str | None:
    if not git_dirs(root):
        return None
    commits = (git(root, "rev-list", "--max-parents=0", "--first-parent", "HEAD") or b"").split()
    return commits[-1].decode() if commits else None


def new_id() -> str:
    return os.urandom(_ID_BYTES).hex()


def _settled(db: apsw.Connection, root: str) -> Identity | None:
    registered = _registered(db, root)
    return registered if registered == _stored(root, before_git=False) else None


def _has_first_commit_since(db: apsw.Connection, identity: Identity, root: str) -> bool:
    """Whether a project that was registered without a root commit may have one now. Runs no git."""
    if db.execute("SELECT root_commit FROM projects WHERE id = ?", (identity.project,)).get:
        return False
    folders = git_dirs(root)
    return folders is not None and os.path.exists(os.path.join(folders[0], "logs", "HEAD"))


def _recognise(db: apsw.Connection, root: str, commit: str | None) -> Identity:
    return _remembered(db, root, commit) or Identity(new_id(), new_id())


def _remembered(db: apsw.Connection, root: str, commit: str | None) -> Identity | None:
    project, checkout = _stored(root)
    if project is None:
        return _at_path(db, root, commit)
    if checkout is None:
        former = _registered(db, root)
        return former if former and former.project == project else Identity(project, new_id())
    row = db.execute("SELECT project_id, root FROM checkouts WHERE id = ?", (checkout,)).get
    if row is None:  # The ids are another store's, such as the one that a restored copy replaced.
        return _at_path(db, root, commit) or Identity(project, checkout)
    owner, last_root = row
    if not db.execute("SELECT 1 FROM checkouts WHERE project_id = ? LIMIT 1", (project,)).get:
        project = owner  # Another copy has run `project adopt`, which took all the memory along.
    copied = last_root not in (None, root) and _stored(last_root)[1] == checkout
    return Identity(project, new_id() if copied else checkout)


def _registered(db: apsw.Connection, root: str) -> Identity | None:
    row = db.execute("SELECT project_id, id FROM checkouts WHERE root = ?", (root,)).get
    return Identity(*row) if row else None


def _at_path(db: apsw.Connection, root: str, commit: str | None) -> Identity | None:
    former = _registered(db, root)
    if (
        former
        and db.execute("SELECT root_commit FROM projects WHERE id = ?", (former.project,)).get == commit
    ):
        return former
    return None


def _stored(root: str, *, before_git: bool = True) -> tuple[str | None, str | None]:
    """The project and checkout ids on disk."""
    local = os.path.join(root, LOCAL_FOLDER)
    folders = git_dirs(root)
    own, common = folders or (local, local)
    project = _read_id(common, _PROJECT_FILE)
    if project is None and folders and before_git and _read_id(local, _PROJECT_FILE):
        # Ids from before `git init` still count. Ids that came with a clone do not.
        own = common = local
        project = None if git(root, "ls-files", LOCAL_FOLDER) else _read_id(local, _PROJECT_FILE)
    return project, project and _read_id(own, _CHECKOUT_FILE)


def _read_id(folder: str, name: str) -> str | None:
    line = first_line(os.path.join(folder, name))
    return line if line and re.fullmatch(f"[0-9a-f]{{{2 * _ID_BYTES}}}", line) else None


def _store(project: Project, identity: Identity) -> None:
    folders = git_dirs(project.root)
    if folders is None and project.too_wide:
        return
    own, common = folders or (project.local_folder(),) * 2
    for folder, name, value in (
        (common, _PROJECT_FILE, identity.project),
        (own, _CHECKOUT_FILE, identity.checkout),
    ):
        drafts.write(os.path.join(folder, name), f"{value}\n".encode())


def project_name(project: Project) -> str:
    """A linked worktree goes by the name of its main checkout."""
    folders = git_dirs(project.root)
    if folders and os.path.basename(folders[1]) == ".git":
        return os.path.basename(os.path.dirname(folders[1]))
    return project.name
