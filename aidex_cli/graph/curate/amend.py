"""Changes to what is said: deleting, rewording, reviewing and excluding."""

import time
from collections.abc import Sequence
from typing import Literal

from aidex_cli.core import durations
from aidex_cli.core.errors import BadInput
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.graph import gate, pins, statements
from aidex_cli.graph.curate.log import Change, changing
from aidex_cli.graph.curate.targets import Source, Targets
from aidex_cli.graph.model import MAX_NAME, MAX_TEXT
from aidex_cli.graph.names import NAME, Bearer
from aidex_cli.graph.statements import EXCLUDED, Statement
from aidex_cli.graph.store import Statements

Verdict = Literal["verify", "demote", "reject", "confirm"]

NEVER = "never"

_STATES = {"verify": "verified", "demote": "candidate", "reject": "rejected"}
# A conversation's subagents, and the files that it went on in, are the sources `ID/PART`.
_PART = "name > ? || '/' AND name < ? || '0'"
_EXCLUDED_WITH = f"""
    source IN (SELECT id FROM sources WHERE {_PART})
    AND made_by IN (SELECT made_by FROM exclusions WHERE source = ?)
"""
_SUMMARISED = 3
_SUMMARY_TEXT = 120


def delete(targets: Targets, words: Sequence[str]) -> Record:
    """An entity goes with its facts and with its relations in both directions."""
    found = [targets.statement_or_entity(word) for word in words]
    with changing(targets.db, targets.here, "delete", _summary(found)) as change:
        for each in found:
            if isinstance(each, Statement):
                change.retire_statements([each.id])
            else:
                change.retire_entity(each.id)
    return change.record


def edit(targets: Targets, ref: str, text: str | None, expires: str | None) -> list[Record]:
    """The new wording is the user's own claim. It keeps the old one's standing, evidence and pins."""
    old, db = targets.statement(ref), targets.db
    if text is None and not expires:
        raise BadInput("Give the new text, or --expires.")
    text = old.text if text is None else _worded(old, text)
    expires_at = None if expires == NEVER else durations.future(expires) if expires else old.expires_at
    summary = f"{_summary([old])} -> {text[:_SUMMARY_TEXT] if text != old.text else f'expires {expires}'}"
    with changing(db, targets.here, "edit", summary) as change:
        batch = Statements(db, [old.subject_id, old.object_id])
        if old.object_id:
            new = batch.relation(old.subject_id, text, old.object_id)
        else:
            new = batch.fact(old.subject_id, text)
        batch.save()
        if new == old.id:
            change.retire("claims", "statement = ?", new)
        else:
            change.copy_pins(old.id, new)
            change.retire_statements([old.id])
        claim = old.state, old.confidence, "\n".join(old.evidence), old.quotation, time.time(), expires_at
        db.execute(
            "INSERT INTO claims VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
            (new, change.manual(old.namespace), *claim, None if old.object_id else text, change.id),
        )
        if old.excluded and new != old.id:
            _rule(change, new, EXCLUDED)
        # The user now speaks of these, whatever becomes of the source that did.
        for id, name in filter(all, ((old.subject_id, old.subject), (old.object_id, old.object))):
            change.mention(id, old.namespace, NAME, str(name))
    return [change.record, *(each.record() for each in statements.by_id(db, [new]).values())]


def _worded(old: Statement, text: str) -> str:
    text, longest = text.strip(), MAX_NAME if old.object_id else MAX_TEXT
    if not text or len(text) > longest:
        raise BadInput(f"The text must have 1 to {longest:,} characters. To remove it, use `curate delete`.")
    if not old.object_id and (reason := gate.refusal(text)):
        raise BadInput(f"{text[:200]!r} is refused. {reason}")
    if not old.object_id and (word := gate.hedge(text)):
        warn(f"Stored, but {text[:200]!r} hedges with {word!r}.")
    return text


def review(targets: Targets, project: Project, verdict: Verdict, refs: Sequence[str]) -> list[Record]:
    """Verifying a pinned fact also confirms it, for its code as this checkout has it."""
    found, db = [targets.statement(ref) for ref in refs], targets.db
    ids = [each.id for each in found]
    pinned = pins.of_facts(db, ids) if verdict in ("verify", "confirm") else []
    if verdict == "confirm" and (loose := [e.ref for e in found if all(p.statement != e.id for p in pinned)]):
        raise BadInput(
            f"{loose[0]} is not pinned to code. To vouch for it, use `aidex curate review verify`."
        )
    versions = pins.versions_now(db, project, pinned)
    before = " or ".join(dict.fromkeys(each.state for each in found))
    with changing(db, targets.here, verdict, f"{_summary(found)}, which was {before}") as change:
        for pin, version in versions:
            pins.add(db, pin, version, change.id)
        for id in ids if verdict in _STATES else ():
            change.retire("reviews", "statement = ? AND verdict != ?", id, EXCLUDED)
            _rule(change, id, _STATES[verdict])
    return [change.record, *(each.record(full=False) for each in statements.by_id(db, ids).values())]


def exclude(targets: Targets, words: Sequence[str]) -> Record:
    found, said, sources = _statements_and_sources(targets, words)
    with changing(targets.db, targets.here, "exclude", _summary(found)) as change:
        for each in said:
            change.retire("reviews", "statement = ? AND verdict = ?", each.id, EXCLUDED)
            _rule(change, each.id, EXCLUDED)
        for source in [part for each in sources for part in (each, *_parts(targets, each))]:
            change.retire("exclusions", "source = ?", source.id)
            targets.db.execute("INSERT INTO exclusions VALUES (?, ?, 0)", (source.id, change.id))
            change.namespaces.add(source.namespace)
    return change.record


def restore(targets: Targets, words: Sequence[str]) -> Record:
    found, said, sources = _statements_and_sources(targets, words)
    with changing(targets.db, targets.here, "restore", _summary(found)) as change:
        for each in said:
            if not change.retire("reviews", "statement = ? AND verdict = ?", each.id, EXCLUDED):
                raise BadInput(f"{each.ref} is not excluded. To take back a rejection, verify it or undo.")
        for source in sources:
            change.retire("exclusions", _EXCLUDED_WITH, source.name, source.name, source.id)
            if not change.retire("exclusions", "source = ?", source.id):
                raise BadInput(f"{source.name} is not excluded. `aidex graph sources` shows which are.")
            change.namespaces.add(source.namespace)
    return change.record


def _parts(targets: Targets, whole: Source) -> list[Source]:
    """Those that are not excluded already."""
    rows = targets.db.execute(
        f"SELECT id, name, namespace FROM sources WHERE {_PART} "
        "AND id NOT IN (SELECT id FROM excluded_sources)",
        (whole.name, whole.name),
    )
    return list(map(Source._make, rows))


def _statements_and_sources(
    targets: Targets, words: Sequence[str]
) -> tuple[list[Statement | Source], list[Statement], list[Source]]:
    found = [targets.statement_or_source(word) for word in dict.fromkeys(words)]
    said = [each for each in found if isinstance(each, Statement)]
    return found, said, [each for each in found if isinstance(each, Source)]


def _rule(change: Change, statement: int, verdict: str) -> None:
    change.db.execute(
        "INSERT INTO reviews VALUES (?, ?, ?, ?, 0)", (statement, verdict, time.time(), change.id)
    )


def _summary(found: Sequence[Statement | Bearer | Source]) -> str:
    named = [
        f"{each.ref} ({each.sentence[:_SUMMARY_TEXT]})" if isinstance(each, Statement) else each.name
        for each in found[:_SUMMARISED]
    ]
    return ", ".join(named) + f" and {len(found) - _SUMMARISED} more" * (len(found) > _SUMMARISED)
