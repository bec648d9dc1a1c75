import shutil
from pathlib import Path

import apsw
import pytest

from aidex_cli.core import memory, sqlite
from aidex_cli.core.errors import StoreError


@pytest.fixture
def store(aidex):
    aidex("note", "write", "Safe")
    return Path(memory.store_path())


def later_release(monkeypatch, script):
    released = sqlite.script
    monkeypatch.setattr(memory, "MIGRATIONS", (*memory.MIGRATIONS, "core/later.sql"))
    monkeypatch.setattr(sqlite, "script", lambda name: script if name == "core/later.sql" else released(name))


def test_the_store_is_its_owners_alone(store):
    assert (store.parent.stat().st_mode & 0o777, store.stat().st_mode & 0o777) == (0o700, 0o600)


def test_a_migration_is_preceded_by_a_backup_and_an_older_aidex_then_refuses(aidex, store, monkeypatch):
    later_release(monkeypatch, "ALTER TABLE notes ADD COLUMN later;")
    assert memory.memory().execute("SELECT text, later FROM notes").get == ("Safe", None)
    assert "newer aidex" in aidex("note", "write", "Lost", status=2).error
    [backup] = (store.parent / "backups").iterdir()
    aidex("backup", "--restore", backup)
    assert aidex("note").record["text"] == "Safe"


def test_a_migration_that_fails_changes_nothing(aidex, store, monkeypatch):
    later_release(monkeypatch, "DELETE FROM notes; SELECT nonsense;")
    with pytest.raises(apsw.SQLError):
        memory.memory()
    assert aidex("note").record["text"] == "Safe"


@pytest.mark.parametrize("keep", [0, 50, 5000])
def test_a_damaged_store_is_refused_and_left_as_it_is(store, keep):
    wreck = store.read_bytes()[:keep]
    store.write_bytes(wreck)
    with pytest.raises(StoreError, match="damaged"):
        memory.memory()
    assert store.read_bytes() == wreck


def test_the_log_of_a_deleted_store_is_not_replayed_into_a_new_one(aidex, store, tmp_path):
    memory.memory().execute("UPDATE notes SET text = 'In the log'")
    new = tmp_path / "new"
    new.mkdir()
    shutil.copy(f"{store}-wal", new)
    aidex("task", "add", "First", env={"AIDEX_HOME": str(new)})
    assert apsw.Connection(str(new / "memory.db")).execute("SELECT count(*) FROM notes").get == 0
    assert len(list(new.glob("backups/*-wal"))) == 1
