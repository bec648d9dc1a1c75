"""Every transcript on this machine, summarised once for each version of its file."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from aidex_cli import __version__
from aidex_cli.core import drafts
from aidex_cli.core.errors import BadInput, NotFound
from aidex_cli.core.memory import home, private_folder
from aidex_cli.core.report import progress, warn
from aidex_cli.transcripts import beside
from aidex_cli.transcripts.agents import AGENTS
from aidex_cli.transcripts.answers import Redact
from aidex_cli.transcripts.summaries import TITLE, Transcript, line, summarised, version_of

_CACHE = "transcripts.json"
_SHORTEST_PREFIX = 4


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

    def improve(self, transcript: Transcript, whole: Transcript) -> Transcript:
        """Take from a summary of the whole file what its ends could not tell."""
        self._rows[whole.path] = list(whole)
        if transcript.title_rank > whole.title_rank:
            whole = whole._replace(title=transcript.title, title_rank=transcript.title_rank)
        return whole._replace(folder=whole.folder or transcript.folder, part=transcript.part)

    def save(self) -> None:
        if self._rows == self._kept:
            return
        self._kept = dict(self._rows)
        # In an agent's sandbox the home folder is read-only, and a listing still answers.
        with suppress(OSError):
            path = os.path.join(private_folder(), _CACHE)
            drafts.write(path, json.dumps({_format(): self._rows}).encode(), drafts.PRIVATE)

    def _summaries(self) -> Iterator[Transcript]:
        files = [(agent.name, entry) for agent in AGENTS.values() for entry in agent.files()]
        for done, (agent, entry) in enumerate(files):
            try:
                version = version_of(entry.stat())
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
        summary = summarised(agent, path, version, conversation, whole, self._redact)
        if not whole and len(row := self._kept.get(path, ())) == len(Transcript._fields):
            earlier = Transcript._make(row)
            if earlier.title_rank > summary.title_rank:  # It now lies between the file's ends.
                summary = summary._replace(title=earlier.title, title_rank=earlier.title_rank)
        return list(summary)

    def _newest(self, transcripts: list[Transcript]) -> list[Transcript]:
        """One file for each source, last active first, with what the agents keep beside the files."""
        names = self._thread_names()
        folders = beside.GeminiFolders({each.folder for each in transcripts})
        parts = beside.gemini_parts((each.id, each.path) for each in transcripts if each.agent == "gemini")
        newest: dict[str, Transcript] = {}
        for each in sorted(transcripts, key=lambda each: (each.updated, each.path), reverse=True):
            if each.agent == "gemini":
                each = each._replace(folder=folders.of(each.path), part=parts[each.path])
            elif each.agent == "codex" and each.id in names:
                each = each._replace(title=names[each.id], title_rank=beside.NAMED)
            newest.setdefault(each.source, each)
        return list(newest.values())

    def _thread_names(self) -> dict[str, str]:
        path = beside.thread_names_path()
        try:
            version = version_of(os.stat(path))
            row = self._kept.get(path)
            if row is None or row[0] != version:
                row = [
                    version,
                    {id: line(name, TITLE, self._redact) for id, name in beside.thread_names(path).items()},
                ]
        except (OSError, BadInput):
            return {}
        self._rows[path] = row
        return dict(row[1])


def _format() -> str:
    return " ".join((__version__, *Transcript._fields))
