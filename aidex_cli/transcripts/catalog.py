"""Every transcript on this machine, summarised once for each version of its file."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from aidex_cli import __version__
from aidex_cli.core.errors import BadInput, NotFound
from aidex_cli.core.memory import home, private_folder
from aidex_cli.core.report import progress, warn
from aidex_cli.transcripts import beside
from aidex_cli.transcripts.agents import AGENTS

if TYPE_CHECKING:
    from aidex_cli.transcripts.conversation import Conversation

Redact = Callable[[str], str]

_CACHE = "transcripts.json"
_TITLE, _EXCERPT = 100, 160
# A text is redacted before it is cut, so that no credential is cut in half, but only this far.
_REDACTED = 1000
_SHORTEST_PREFIX = 4


class Transcript(NamedTuple):
    agent: str
    path: str
    # Changes whenever the file does.
    version: str
    # The agent's own id, and what tells this file from others that share it.
    id: str
    part: str
    subagent: bool
    folder: str
    model: str
    branch: str
    title: str
    title_rank: int
    request: str
    last_request: str
    last_reply: str
    started: float
    updated: float
    # None unless the whole file was read.
    messages: int | None

    @property
    def main_source(self) -> str:
        return self.id if self.agent == "claude" else f"{self.agent}:{self.id}"

    @property
    def source(self) -> str:
        """Its name in records and in the graph."""
        return f"{self.main_source}/{self.part}" if self.part else self.main_source


class Catalog:
    """Summaries are kept in one disposable file. `redact` is applied to all text before it goes there."""

    def __init__(self, redact: Redact) -> None:
        self._redact = redact
        self.unreadable = 0
        self._kept: dict[str, Any] = {}
        with (
            suppress(OSError, ValueError, KeyError, TypeError),
            open(os.path.join(home(), _CACHE), "rb") as file,
        ):
            self._kept = json.load(file)[_format()]
        # By path: the file's version, then its summary, if it has anything to summarise.
        self._rows: dict[str, Any] = {}
        self.transcripts = self._newest(list(self._summaries()))
        self.save()

    def find(self, name: str) -> Transcript:
        """The transcript with this source, id or path, or the only one whose id starts so."""
        name, path = name.strip(), os.path.abspath(name)
        main = [each for each in self.transcripts if not each.subagent]
        tiers = (
            [each for each in self.transcripts if name == each.source or path == each.path],
            [each for each in main if name == each.id][:1],
            [
                each
                for each in main
                if len(name) >= _SHORTEST_PREFIX
                and (each.id.startswith(name) or each.source.startswith(name))
            ],
        )
        match next(filter(None, tiers), []):
            case []:
                raise NotFound(
                    f"There is no transcript {name!r}. `aidex transcript list --all` shows their ids."
                )
            case [only]:
                return only
            case several:
                examples = ", ".join(each.source for each in several[:3])
                raise BadInput(
                    f"{len(several)} transcripts start with {name!r}, such as {examples}. Give more."
                )

    def improve(self, transcript: Transcript, conversation: "Conversation") -> Transcript:
        """Take from a reading of the whole file what its ends could not tell."""
        if conversation.turns and transcript.path in self._rows:
            self._rows[transcript.path] = self._summary(*transcript[:3], conversation, whole=True)
            better = Transcript._make(self._rows[transcript.path])
            if transcript.title_rank > better.title_rank:
                better = better._replace(title=transcript.title, title_rank=transcript.title_rank)
            return better._replace(folder=transcript.folder or better.folder)
        return transcript

    def save(self) -> None:
        if self._rows == self._kept:
            return
        self._kept = dict(self._rows)
        # In an agent's sandbox the home folder is read-only, and a listing still answers.
        with suppress(OSError):
            path = os.path.join(private_folder(), _CACHE)
            partial = f"{path}.{os.urandom(4).hex()}"
            with open(os.open(partial, os.O_WRONLY | os.O_CREAT, 0o600), "w", encoding="ascii") as file:
                file.write(json.dumps({_format(): self._rows}))
            os.replace(partial, path)

    def _summaries(self) -> Iterator[Transcript]:
        files = [(agent.name, entry) for agent in AGENTS.values() for entry in agent.files()]
        for done, (agent, entry) in enumerate(files):
            try:
                version = _version(entry.stat())
                row = self._kept.get(entry.path)
                if row is None or row[2] != version:
                    progress("Reading transcripts", done, len(files))
                    row = self._glance(agent, entry.path, version)
            except FileNotFoundError:
                continue
            except (BadInput, OSError) as error:
                warn(
                    str(error) if isinstance(error, BadInput) else f"Skipped {entry.path}: {error.strerror}."
                )
                self.unreadable += 1
                continue
            self._rows[entry.path] = row
            if len(row) == len(Transcript._fields):
                yield Transcript._make(row)

    def _glance(self, agent: str, path: str, version: str) -> list[Any]:
        from aidex_cli.transcripts.reading import glance

        conversation, whole = glance(agent, path)
        if not conversation.turns:
            return [agent, path, version]
        return self._summary(agent, path, version, conversation, whole)

    def _summary(self, agent: str, path: str, version: str, read: "Conversation", whole: bool) -> list[Any]:
        requests = [turn.text for turn in read.turns if turn.role == "user"] or [""]
        replies = [turn.text for turn in read.turns if turn.role != "user"] or [""]
        times = [turn.time for turn in read.turns if turn.time] or [int(version.split()[1]) / 1e9]
        title, rank = self._line(read.title or requests[0] or replies[0], _TITLE), read.title_rank
        if not whole and len(row := self._kept.get(path, ())) == len(Transcript._fields):
            earlier = Transcript._make(row)
            if earlier.title_rank > rank:  # It now lies between the file's ends.
                title, rank = earlier.title, earlier.title_rank
        origin = (read.id, read.part, read.subagent, read.folder, read.model, read.branch)
        excerpts = (self._line(text, _EXCERPT) for text in (requests[0], requests[-1], replies[-1]))
        count = len(read.turns) if whole else None
        return [agent, path, version, *origin, title, rank, *excerpts, min(times), max(times), count]

    def _line(self, text: str, length: int) -> str:
        line = " ".join(self._redact(text[:_REDACTED]).split())
        return line if len(line) <= length else line[: length - 1].rstrip() + "…"

    def _newest(self, transcripts: list[Transcript]) -> list[Transcript]:
        """One file for each source, last active first, with what the agents keep beside the files."""
        names = self._thread_names()
        folders = beside.GeminiFolders({each.folder for each in transcripts})
        newest: dict[str, Transcript] = {}
        for each in sorted(transcripts, key=lambda each: (each.updated, each.path), reverse=True):
            if each.agent == "gemini":
                each = each._replace(folder=folders.of(each.path))
            elif each.agent == "codex" and each.id in names:
                each = each._replace(title=names[each.id], title_rank=beside.NAMED)
            newest.setdefault(each.source, each)
        return list(newest.values())

    def _thread_names(self) -> dict[str, str]:
        path = beside.thread_names_path()
        try:
            version = _version(os.stat(path))
            row = self._kept.get(path)
            if row is None or row[0] != version:
                row = [
                    version,
                    {id: self._line(name, _TITLE) for id, name in beside.thread_names(path).items()},
                ]
        except (OSError, BadInput):
            return {}
        self._rows[path] = row
        return dict(row[1])


def _version(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _format() -> str:
    return " ".join((__version__, *Transcript._fields))
