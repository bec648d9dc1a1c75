"""`code.db`: where it lives, and whether it can be trusted."""

import os
import zlib
from contextlib import closing, suppress
from functools import cache
from typing import Any

import apsw

from aidex_cli.core import sqlite
from aidex_cli.core.errors import StoreError
from aidex_cli.core.memory import home, private_folder
from aidex_cli.core.project import LOCAL_FOLDER, Project

SYMBOL_BITS = 20

# SQL for the rows of `symbols` that lie in the row of `files`.
IN_FILE = f"symbols.id BETWEEN files.id << {SYMBOL_BITS} AND (files.id + 1 << {SYMBOL_BITS}) - 1"
# And for the row of `files` that holds the row of `symbols`.
ITS_FILE = f"files.id = symbols.id >> {SYMBOL_BITS}"
# And for a row's language as people name it. C, C++ and Objective-C share `.h`: it goes by the other files.
LANGUAGE = (
    "iif(path GLOB '*.h', ifnull((SELECT language FROM files WHERE language IN ('c', 'cpp', 'objc') "
    "AND path NOT GLOB '*.h' GROUP BY 1 ORDER BY count(*) DESC LIMIT 1), language), language)"
)

DAMAGE = (apsw.CorruptError, apsw.NotADBError)

_SCHEMA = "code/schema.sql"
# Most rows of a file fit one such page.
_PAGE_BYTES = 8192

# What decides the contents of an index, inside the package. An index made by other rules is rebuilt.
_RULES = (
    "code/languages",
    "code/extract",
    "code/preprocessor",
    _SCHEMA,
    "code/file_rows.py",
    "code/filetypes.py",
    "code/places.py",
    "code/walk.py",
    "code/encoded_rules.py",
    "search/span_store.py",
    "search/words.py",
)


def store_path(project: Project) -> str:
    """Beside the code, else in the home folder, else among temporary files: wherever it can be written."""
    local = os.path.join(project.root, LOCAL_FOLDER, "code.db")
    if _writable(local):
        return local
    name = f"{project.name}-{zlib.crc32(os.fsencode(project.root)):x}"
    if _writable(os.path.join(home(), "indexes", name, "code.db")):
        return os.path.join(private_folder("indexes", name), "code.db")
    return os.path.join(_temporary_folder(name), "code.db")


def _writable(path: str) -> bool:
    """Whether a store can be written or made at `path`."""
    folder = os.path.dirname(path)
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return os.access(folder, os.W_OK) and (os.access(path, os.W_OK) or not os.path.exists(path))


def _temporary_folder(name: str) -> str:
    """A folder that lasts between runs. Its name can be guessed, so it must prove to be the user's own."""
    from tempfile import gettempdir

    user = os.getuid() if hasattr(os, "getuid") else 0
    with suppress(OSError):
        folder = os.path.join(gettempdir(), f"aidex-{user}-{name}")
        os.makedirs(folder, mode=0o700, exist_ok=True)
        if os.lstat(folder).st_uid == user and not os.path.islink(folder):
            return folder
    raise StoreError("There is nowhere to write the index. Set AIDEX_HOME to a writable folder.")


def existing(path: str, schema: str = _SCHEMA) -> apsw.Connection | None:
    """The store at `path`, if it is sound and this aidex made it right there."""
    try:
        if os.path.islink(path) or os.path.islink(os.path.dirname(path)):
            return None
        db = sqlite.kept_open(path, _connect)
        if meta(db, "maker") == _maker(path, schema):
            return db
    except (*DAMAGE, apsw.CantOpenError, apsw.SQLError, FileNotFoundError):
        pass
    sqlite.forget(path)
    return None


def create(path: str, schema: str = _SCHEMA) -> apsw.Connection:
    """A new, empty store in place of whatever is at `path`. The caller holds the lock."""
    _discard(path)
    db = sqlite.connect(path, create=True, page_bytes=_PAGE_BYTES)
    db.pragma("synchronous", "off")
    with sqlite.transaction(db):
        db.execute(sqlite.script(schema))
        set_meta(db, maker=_maker(path, schema))
    db.close()
    sqlite.forget(path)
    return sqlite.kept_open(path, _connect)


def _discard(path: str) -> None:
    try:
        for suffix in ("", "-wal", "-shm", "-journal"):
            with suppress(FileNotFoundError):
                os.unlink(path + suffix)
    except PermissionError:  # Windows deletes no file that a server has open. SQLite can empty it.
        if os.path.islink(path):
            raise
        with closing(sqlite.connect(path)) as db:
            db.config(apsw.SQLITE_DBCONFIG_RESET_DATABASE, 1)
            db.execute("VACUUM")


def meta(db: apsw.Connection, key: str) -> Any:
    return db.execute("SELECT value FROM meta WHERE key = ?", (key,)).get


def set_meta(db: apsw.Connection, **values: str | bytes | float | None) -> None:
    db.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", values.items())


def _connect(path: str) -> apsw.Connection:
    db = sqlite.connect(path)
    # The file may have come with a clone, and nothing in it is run before `existing` has checked it.
    db.config(apsw.SQLITE_DBCONFIG_ENABLE_VIEW, 0)
    db.config(apsw.SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0)
    db.pragma("synchronous", "normal")
    return db


def _maker(path: str, schema: str) -> str:
    """The rules that fill a store, and inodes that no file made elsewhere could know."""
    rules = _rules_checksum() if schema == _SCHEMA else zlib.crc32(sqlite.script(schema).encode())
    return f"{rules} {os.stat(path).st_ino} {os.stat(os.path.dirname(path)).st_ino}"


@cache
def _rules_checksum() -> int:
    package = os.path.dirname(os.path.dirname(__file__))
    checksum = 0
    for rule in _RULES:
        place = os.path.join(package, rule)
        names = sorted(os.listdir(place)) if os.path.isdir(place) else [""]
        for name in names:
            if name != "__pycache__":
                with open(os.path.join(place, name) if name else place, "rb", buffering=0) as file:
                    checksum = zlib.crc32(file.readall(), checksum)
    return checksum
