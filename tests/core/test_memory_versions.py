"""Memory that any release stored opens whole."""

import json
import lzma
from pathlib import Path

import apsw
import pytest

from aidex_cli.core.memory import memory, private_folder, store_path
from tests.core.memory_fixture import FOLDER, VERSIONS, checkouts, looked_up, relocate
from tests.driver import Aidex, write

RELEASED = sorted(int(path.stem) for path in VERSIONS.glob("*.json"))


def unpacked(version, path):
    Path(path).write_bytes(lzma.decompress((VERSIONS / f"{version}.db.xz").read_bytes()))
    return apsw.Connection(str(path))


@pytest.mark.parametrize("version", RELEASED)
def test_a_version_opens_whole(version, tmp_path):
    expected = json.loads((VERSIONS / f"{version}.json").read_text("utf-8"))
    private_folder()
    stored = unpacked(version, store_path())
    relocate(stored, FOLDER, tmp_path)
    stored.close()
    db = memory()
    assert (db.pragma("integrity_check"), db.pragma("foreign_key_check")) == ("ok", None)
    for table, rows in expected["rows"].items():
        assert db.execute(f'SELECT count(*) FROM "{table}"').get >= rows, table

    aidex = Aidex(checkouts(tmp_path))
    write(aidex.cwd / ".git", expected["ids"])
    for line, records in expected["lookups"].items():
        for now, then in zip(looked_up(aidex, tmp_path, line), records, strict=True):
            assert now.items() >= then.items(), line
    aidex("task", "add", "Written after the upgrade")


def test_the_newest_version_is_todays_schema(tmp_path):
    def schema(db):
        return set(db.execute("SELECT name, sql FROM sqlite_schema UNION SELECT name, '' FROM migrations"))

    assert schema(unpacked(RELEASED[-1], tmp_path / "old.db")) == schema(memory()), (
        "run scripts/memory-fixture"
    )
