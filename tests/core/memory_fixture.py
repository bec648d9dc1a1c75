"""Making a `memory.db` fixture with the real commands. Run it through scripts/memory-fixture."""

import json
import lzma
import os
import shlex
import sys
import tempfile
from pathlib import Path

import apsw

from tests.driver import Aidex, repository

VERSIONS = Path(__file__).with_name("memory_versions")
# Stands for the scratch folder, in the store and in what lookups printed.
FOLDER = "/scratch"
SOURCES = {"pay.py": "def refund(order):\n    return order.total\n"}
IDS = ("aidex-project", "aidex-checkout")

WRITES = """
index --exclude generated/
project add --tag shop
project link ../billing
config set index.timeout 20
note write "Retries are half done"
note write "订单 needs a look" --summary "Retry work"
note append "Ask about refunds"
task add Delay --summary Short --description Long --priority high --tags bug,ui --order 2 --source review
task log 1 "It doubles twice"
task update 1 --status active
task add "Weekly check" --due 2900-01-01 --interval 1w --instruction "Read the logs" --auto-go
task add "Job" --due 2020-01-01 --command "echo output; exit 3" --timeout 1m
task run
task add "Finished"
task done 4
task add "Unwanted"
task delete 5
guide set style Tabs
guide set style Spaces --always
guide set review "Read the tests" --global
graph remember OrderService "Amounts are integer cents" --type service --alias 订单服务 --evidence Review
graph remember Refunds "Must stay idempotent because the gateway retries" --about refund
graph remember Refunds "Are approved by two people"
graph relate OrderService depends_on Refunds
graph remember Ledger "Is kept for ten years"
curate delete Ledger
graph export --output ../shop.axonpack
graph import ../shop.axonpack --namespace imported
session
"""
LOOKUPS = """
note
note history
task list
task list --deleted
task get 1 2 3 4 5
guide list
guide get style --history
config get index.exclude
config get index.timeout
project links --fields name,root
graph get OrderService Refunds
graph recall cents --fields type,entity,text
curate history
"""


def looked_up(aidex, folder, line):
    output = aidex(*shlex.split(line), env={"TZ": "UTC"}).stdout.replace(str(folder), FOLDER)
    return [json.loads(record) for record in output.splitlines()]


def checkouts(folder):
    repository(folder / "billing", {"bill.py": "RATE = 2\n"})
    return repository(folder / "shop", SOURCES)


def plain_tables(db):
    rows = db.execute("SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite_%'")
    return sorted(name for (name,) in rows)


def relocate(db, old, new):
    for table in plain_tables(db):
        for (column,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,)).fetchall():
            db.execute(
                f'UPDATE "{table}" SET "{column}" = replace("{column}", ?1, ?2) '
                f"""WHERE typeof("{column}") = 'text' AND instr("{column}", ?1)""",
                (str(old), str(new)),
            )


def make(version, folder):
    os.environ.update(HOME=str(folder / "home"), AIDEX_HOME=str(folder / "home/.aidex"), PATH=os.defpath)
    for role in ("AUTHOR", "COMMITTER"):
        os.environ.update({f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.com"})
    aidex = Aidex(checkouts(folder))
    for line in WRITES.strip().split("\n"):
        aidex(*shlex.split(line))
    copy = folder / "copy.db"
    aidex("backup", copy)
    db = apsw.Connection(str(copy))
    relocate(db, folder, FOLDER)
    db.execute("VACUUM; PRAGMA journal_mode = wal").fetchall()
    expected = {
        "ids": {name: (aidex.cwd / ".git" / name).read_text() for name in IDS},
        "rows": {table: db.execute(f'SELECT count(*) FROM "{table}"').get for table in plain_tables(db)},
        "lookups": {line: looked_up(aidex, folder, line) for line in LOOKUPS.strip().split("\n")},
    }
    db.close()
    (VERSIONS / f"{version}.db.xz").write_bytes(lzma.compress(copy.read_bytes()))
    (VERSIONS / f"{version}.json").write_text(
        json.dumps(expected, ensure_ascii=False, indent=1) + "\n", "utf-8"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(int(sys.argv[1]), Path(scratch).resolve())
