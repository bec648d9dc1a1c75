"""A project's code index, open and as fresh as the files on disk."""

import json
import os
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import apsw

from aidex_cli.code import store
from aidex_cli.code.watching.handshake import synchronised
from aidex_cli.code.watching.repeats import current_stamps
from aidex_cli.core import config, sqlite
from aidex_cli.core.errors import AidexError, BadInput, explain
from aidex_cli.core.project import LOCAL_FOLDER, Project
from aidex_cli.core.report import warn

if TYPE_CHECKING:
    from aidex_cli.code.refresh import Changes

# What a run meets when `git clean` deletes the index under it. It then starts again.
_DELETED = (FileNotFoundError, apsw.CantOpenError, apsw.IOError, apsw.ReadOnlyError, apsw.SQLError)
_RETRIES = 3
_RETRY_SECONDS = 0.1


class Index:
    """Use `open_index` for a lookup."""

    db: apsw.Connection

    def __init__(self, project: Project) -> None:
        if project.too_wide:
            raise BadInput(
                f"{project.root} is not a project, and aidex will not index all of it. "
                "Work in a project's folder, or name one with --project (`project` over MCP)."
            )
        self.project = project
        self.root = project.root
        self.path = store.store_path(project)
        # The stamps that `is_current` has just compared with the disk, and the paths that differed.
        self._swept: tuple[bytes, set[str]] | None = None

    def rows(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        """All that one statement finds. Damage that it runs into is repaired first."""
        try:
            return self.db.execute(sql, values).fetchall()
        except store.DAMAGE:
            self.update(rebuild=True)
            return self.db.execute(sql, values).fetchall()

    def is_current(self, *, sweep: bool = True) -> bool:
        """Whether there is a finished index, and with `sweep` whether the disk still agrees with it."""
        watched = sweep and synchronised(os.path.dirname(self.path))
        db = store.existing(self.path)
        if db is None:
            return False
        self.db = db
        finished = self.rows(
            "SELECT value FROM meta WHERE key = 'excludes' "
            "AND (SELECT length(value) FROM meta WHERE key = 'stamps')"
        )
        if not finished or not sweep:
            return bool(finished)
        if json.loads(finished[0][0]) != self._setting("index.exclude"):
            return False
        if watched:
            return True
        kept = dict(self.rows("SELECT key, value FROM meta WHERE key IN ('paths', 'stamps')"))
        now = current_stamps(self.root, kept["paths"])
        if now.tobytes() == kept["stamps"]:
            return True
        both = zip(kept["paths"].split(b"\0"), now, memoryview(kept["stamps"]).cast("q"), strict=False)
        self._swept = kept["stamps"], {path.decode() for path, stamp, former in both if stamp != former}
        return False

    def update(
        self,
        only: Collection[str] | None = None,
        *,
        suspects: Collection[str] | None = None,
        rebuild: bool = False,
    ) -> "Changes":
        """Re-index what differs from the disk, after waiting for any other indexer."""
        for _ in range(_RETRIES):
            with suppress(*_DELETED):
                return self._update(only, suspects, rebuild)
            time.sleep(_RETRY_SECONDS)
        return self._update(only, suspects, rebuild)

    def _update(
        self, only: Collection[str] | None, suspects: Collection[str] | None, rebuild: bool
    ) -> "Changes":
        from aidex_cli.code import workers

        swept, self._swept = self._swept, None
        # Folders also change for files that are never parsed, such as another tool's database.
        if swept is None or not all(path.endswith("/") for path in swept[1]):
            workers.prepare(many=rebuild or not os.path.exists(self.path))

        from aidex_cli.code.history.journal import Journal
        from aidex_cli.code.projects.registry import register_if_possible
        from aidex_cli.code.refresh import Refresh

        if os.path.dirname(self.path) == os.path.join(self.root, LOCAL_FOLDER):
            self.project.local_folder()
        with sqlite.locked(self.lock_path()):
            journal = Journal(self.path, self.root)
            # A new journal must see every file.
            db = None if rebuild or journal.is_new else store.existing(self.path)
            if db is None:
                register_if_possible(self.project)
            self.db = db or store.create(self.path)
            if swept and swept[0] == store.meta(self.db, "stamps"):  # No other indexer came between.
                suspects = swept[1]
            settings = self._setting("index.exclude"), self._setting("index.timeout"), journal
            try:
                return Refresh(self.db, self.root, *settings).run(only, suspects)
            except store.DAMAGE:
                self.db = store.create(self.path)
                return Refresh(self.db, self.root, *settings).run()

    def lock_path(self, name: str = "lock") -> str:
        path = f"{self.path}.{name}"
        if os.path.islink(path) or (os.path.exists(path) and os.path.getsize(path)):  # Not ours.
            os.unlink(path)
        return path

    def _setting(self, key: str) -> Any:
        """Lookups go on when memory cannot be read, with the exclusions that the index was made with."""
        try:
            return config.get(key, self.project)
        except (AidexError, OSError, apsw.Error) as error:
            warn(f"Settings were not read. {explain(error)}")
            kept = store.meta(self.db, "excludes") if key == "index.exclude" else None
            return json.loads(kept) if kept else config.SETTINGS[key].default


def open_index(project: Project, *, refresh: bool = True) -> Index:
    """The index, built if there is none, and unless `refresh` is off brought up to date."""
    index = Index(project)
    if not index.is_current(sweep=refresh):
        index.update()
    return index
