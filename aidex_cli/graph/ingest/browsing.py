"""Records for `transcript list` and `transcript show`."""

from collections.abc import Iterator, Sequence

from aidex_cli.core.durations import iso
from aidex_cli.core.memory import existing_memory, memory
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.graph.ingest.filing import UNASSIGNED, Filing
from aidex_cli.transcripts.answers import redacted
from aidex_cli.transcripts.summaries import Transcript, summarised

# A longer message is given in pieces, so that a page of MCP can end inside it.
_PIECE = 3000

_Turns = Sequence[tuple[str, str, float | None]]


def listing(
    words: Sequence[str], names: Sequence[str] | None, agents: Sequence[str], since: float, subagents: bool
) -> Iterator[Record]:
    """`names` are namespaces, or None for all."""
    filing = Filing()
    wanted = " ".join(words).casefold().split()
    chosen = names and {name.casefold() for name in names}
    shown = elsewhere = 0
    for each in filing.catalog.transcripts:
        if (each.subagent and not subagents) or (agents and each.agent not in agents) or each.updated < since:
            continue
        if wanted and not all(map(_searchable(each).__contains__, wanted)):
            continue
        if chosen and filing.namespace(each).casefold() not in chosen:
            elsewhere += 1
            continue
        shown += 1
        yield _summary(filing, each)
    if elsewhere and not shown:
        warn(f"None is in {', '.join(names or ())}. --all lists the {elsewhere} elsewhere.")


def showing(names: Sequence[str], last: int | None) -> Iterator[Record]:
    """For each transcript its summary, then the knowledge that it produced, then its messages."""
    from aidex_cli.graph import statements

    filing = Filing()
    db = existing_memory()
    deleted = filing.ingested.keys() - {each.source for each in filing.catalog.transcripts}
    for found in [name if name in deleted else filing.catalog.find(name) for name in names]:
        summary, turns = _stored(filing, found) if isinstance(found, str) else _read(filing, found)
        yield {"type": "transcript", **summary}
        if db:
            yield from (each.record() for each in statements.of_source(db, summary["id"]))
        skipped = 0 if last is None else max(0, len(turns) - last)
        for number, (role, text, time) in enumerate(turns[skipped:], skipped + 1):
            message = {"type": "message", "number": number, "role": role, "time": iso(time)}
            yield from (message | {"text": text[at : at + _PIECE]} for at in range(0, len(text), _PIECE))


def _read(filing: Filing, transcript: Transcript) -> tuple[Record, _Turns]:
    from aidex_cli.transcripts import resume
    from aidex_cli.transcripts.reading import read, warn_of_damage

    conversation, _, _, damaged = read(transcript.agent, transcript.path)
    warn_of_damage(transcript.path, damaged)
    whole = summarised(*transcript[:3], conversation, True, filing.redact)
    transcript = filing.catalog.improve(transcript, whole)
    filing.catalog.save()
    family = (each.source for each in filing.catalog.transcripts if each.main_source == transcript.source)
    details = {
        "request": transcript.request,
        "subagents": [source for source in family if source != transcript.source],
        "file": transcript.path,
        "resume": resume.command(transcript),
    }
    turns = [(turn.role, redacted(turn, filing.redact), turn.time) for turn in conversation.turns]
    return _summary(filing, transcript) | details, turns


def _stored(filing: Filing, name: str) -> tuple[Record, _Turns]:
    """What ingest kept of a transcript that its agent has since deleted."""
    from aidex_cli.graph.ingest import cutting, quotes

    db, source = memory(), filing.ingested[name]
    title = db.execute("SELECT title FROM sources WHERE id = ?", (source.id,)).get
    summary = {"id": name, "title": title, "folder": source.progress.folder, "namespace": source.namespace}
    return summary | {"deleted": True}, cutting.turns(quotes.load(db, source.id))


def _searchable(each: Transcript) -> str:
    fields = (each.source, each.agent, each.model, each.title, each.folder, each.branch)
    return "\n".join((*fields, each.request, each.last_request, each.last_reply)).casefold()


def _summary(filing: Filing, each: Transcript) -> Record:
    namespace = filing.namespace(each)
    return {
        "id": each.source,
        "agent": each.agent,
        "model": each.model,
        "title": each.title,
        "folder": each.folder,
        "branch": each.branch,
        "namespace": None if namespace == UNASSIGNED else namespace,
        "started": iso(each.started),
        "updated": iso(each.updated),
        "messages": each.messages,
        "last_request": each.last_request,
        "last_reply": each.last_reply,
        "subagent": each.subagent or None,
        "ingested": each.source in filing.ingested or None,
        "excluded": filing.is_excluded(each) or None,
    }
