"""Checking an installation. Nothing is repaired: each finding names its fix."""

import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import apsw

from aidex_cli.code import store
from aidex_cli.core import config, memory
from aidex_cli.core.errors import AidexError, StoreError, explain
from aidex_cli.core.git import git_dirs
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.integrate import clients, githooks, plans, prompts
from aidex_cli.integrate.edits import UNUSABLE, Edit, why
from aidex_cli.integrate.findings import Finding
from aidex_cli.search import embeddings, language_model
from aidex_cli.workspace import backlog, backups, task_store


def examine(project: Project) -> Iterator[Record]:
    """Ends in an error if anything is broken."""
    errors = 0
    for name, check in _CHECKS.items():
        findings: list[Finding] = []
        try:
            findings.extend(check(project))
        except (AidexError, OSError, apsw.Error) as error:
            fix = "Mend what is named, then run `aidex doctor` again."
            findings.append(Finding(name, "warning", f"Not checked. {explain(error)}", fix))
        errors += sum(finding.status == "error" for finding in findings)
        yield from (finding._asdict() for finding in findings)
    if errors:
        raise AidexError(f"{errors} check(s) found an error. Each names its fix.")


def _memory(project: Project) -> Iterator[Finding]:
    path = memory.store_path()
    if not os.path.exists(path):
        yield Finding("memory", "ok", "Nothing is stored yet.", file=path)
        return
    with closing(memory.connect(path)) as db:
        if fault := backups.damage(db) or _dangling(db):
            yield Finding("memory", "error", f"The store is damaged ({fault}).", _restore_advice(), path)
            return
        try:
            memory.pending_migrations(db, path)
        except StoreError as error:
            yield Finding("memory", "error", str(error), f"Upgrade aidex, or: {_restore_advice()}", path)
            return
    if not os.access(path, os.W_OK) or not os.access(memory.home(), os.W_OK):
        fix = "Allow writing there, or set AIDEX_HOME."
        yield Finding("memory", "warning", "The store cannot be written to.", fix, path)
    elif os.name != "nt" and os.stat(path).st_mode & 0o077:
        fix = f"chmod 600 {shlex.quote(path)}"
        yield Finding("memory", "warning", "Other users may read the store.", fix, path)
    else:
        yield Finding("memory", "ok", f"The store is intact ({os.path.getsize(path):,} bytes).", file=path)


def _dangling(db: apsw.Connection) -> str | None:
    return next(
        (f"a row of {row[0]} refers to nothing" for row in db.execute("PRAGMA foreign_key_check")), None
    )


def _restore_advice() -> str:
    folder = os.path.join(memory.home(), "backups")
    return f"Run `aidex backup --restore FILE`, with a copy of yours or one from {folder}."


def _index(project: Project) -> Iterator[Finding]:
    if project.too_wide:
        yield Finding("index", "ok", f"{project.root} is not a project, so it has no index.")
        return
    path = store.store_path(project)
    if not os.path.exists(path):
        yield Finding("index", "ok", "There is none yet; the first lookup builds it.")
    elif (db := store.existing(path)) is None or backups.damage(db):
        message = "The index is damaged, or was made by another version."
        yield Finding("index", "warning", message, "aidex index --rebuild", path)
    else:
        files, skipped = db.execute("SELECT count(encoding), count(skipped) FROM files").get
        others = f"; `aidex status --skipped` lists the {skipped:,} that were skipped" if skipped else ""
        yield Finding("index", "ok", f"The index is intact and holds {files:,} file(s){others}.", file=path)


def _models(project: Project) -> Iterator[Finding]:
    name = config.get("embed.model", project)
    try:
        embedder = embeddings.for_code(project)
        if embedder and not embedder.hosted:
            embedder.query("ready")
    except AidexError as error:
        if isinstance(error, StoreError):
            raise
        yield Finding("model", "error", str(error), "aidex index --embed")
    else:
        on = f"{name} is hosted, and was not called." if embedder and embedder.hosted else f"{name} works."
        yield Finding("model", "ok", on if embedder else f"Search by meaning is off. {embeddings.TURN_ON}")
    if language_model.configured(project):
        yield Finding("model", "ok", f"The language model is {config.get('llm.model', project)}; not called.")


def _clients(project: Project) -> Iterator[Finding]:
    found = clients.detected()
    if not found:
        yield Finding("client", "warning", "No client was found.", "Name yours: `aidex setup CLIENT`.")
    for edit in (*plans.servers(found), *plans.instructions(found)):
        yield _inspect("client", edit, f"{edit.client}'s {edit.part} entry", f"aidex setup {edit.client}")


def _hooks(project: Project) -> Iterator[Finding]:
    if any(client.name == "claude-code" for client in clients.detected()):
        for edit in plans.hook():
            yield _inspect(
                "hook", edit, "Claude Code's SessionStart hook", "aidex setup --hook", optional=True
            )
    if git_dirs(project.root):
        states = {record["state"] for record in githooks.status(project)}
        if states == {"installed"}:
            yield Finding("hook", "ok", "The git hooks are installed.")
        elif states == {"missing"}:
            yield Finding("hook", "ok", "The git hooks, which are optional, are not installed.")
        else:
            yield Finding("hook", "error", "Some git hooks would not run aidex.", "aidex hook install")


def _cron(project: Project) -> Iterator[Finding]:
    installed = list(plans.installed_cron())
    for edit in installed:
        option = f"--crontab {shlex.quote(edit.place.name)}" if os.path.isabs(edit.place.key) else "--cron"
        yield _inspect("cron", edit, "The crontab line", f"aidex setup {option}")
    if (db := memory.existing_memory()) is None:
        return
    if not installed and task_store.count(db, task_store.SCHEDULED):
        yield Finding(
            "cron", "warning", "Commands are scheduled, and cron is not set up.", "aidex setup --cron"
        )
    for task in backlog.failed_tasks(db):
        message = f"The last run of task {task.id} did not succeed: {task.failure}."
        yield Finding("cron", "warning", message, f"See `aidex task get {task.id}`.")


def _inspect(check: str, edit: Edit, name: str, fix: str, *, optional: bool = False) -> Finding:
    file = edit.place.name
    try:
        present = edit.present()
    except UNUSABLE as error:
        return Finding(check, "error", f"{file} cannot be used: {why(error)}.", f"Mend it, then: {fix}", file)
    if present is None and optional:
        return Finding(check, "ok", f"{name}, which is optional, is not installed.", file=file)
    if present is None:
        return Finding(check, "warning", f"{name} is missing.", fix, file)
    if present == edit.slot.wanted(present):
        return Finding(check, "ok", f"{name} is current.", file=file)
    if (program := _program(present)) and not shutil.which(program):
        return Finding(check, "error", f"{name} runs {program}, which is not there.", fix, file)
    maker = "another version or installation" if edit.slot.is_ours(present) else "AiDex or by hand"
    return Finding(check, "warning", f"{name} was written by {maker}.", fix, file)


def _program(entry: Any) -> str | None:
    """What an entry starts. In a line for the shell, that is the word before Python's options."""
    if isinstance(entry, dict) and "args" in entry:
        return str(entry.get("command"))
    line = str(entry.get("command") if isinstance(entry, dict) else entry)
    before, python, _ = line.partition(" -P -m ")
    try:
        return shlex.split(before.replace(r"\%", "%"))[-1] if python else None
    except (ValueError, IndexError):
        return None


_CHECKS = {
    "memory": _memory,
    "index": _index,
    "model": _models,
    "client": _clients,
    "hook": _hooks,
    "cron": _cron,
    "instructions": prompts.review,
}
