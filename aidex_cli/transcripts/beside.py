"""What agents keep outside a transcript: Codex a thread's name, Gemini CLI a project's folder."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from aidex_cli.core.git import first_line
from aidex_cli.transcripts.agents import AGENTS

# Outranks every title inside a transcript.
NAMED = 9


def thread_names_path() -> str:
    return os.path.join(AGENTS["codex"].home, "session_index.jsonl")


def thread_names(path: str) -> dict[str, str]:
    from aidex_cli.transcripts.conversation import string
    from aidex_cli.transcripts.reading import records

    with open(path, "rb") as file:
        last = {string(record.get("id")): string(record.get("thread_name")) for record in records(file)}
    return {id: name for id, name in last.items() if name.strip()}


def gemini_parts(files: Iterable[tuple[str, str]]) -> dict[str, str]:
    """For each session id and path, what tells that file from the session's first.

    A session may go on in a new file, named by its time. A `.json` and its `.jsonl` are the same part.
    """
    named = sorted((os.path.basename(path).partition(".json")[0], id, path) for id, path in files)
    first = {id: name for name, id, _ in reversed(named)}
    return {path: "" if name == first[id] else name for name, id, path in named}


class GeminiFolders:
    """Older versions name a project only by a hash, which is matched against the folders that are known."""

    def __init__(self, known: Iterable[str]) -> None:
        self._known = known
        self._found: dict[str, str] = {}

    def of(self, transcript: str) -> str:
        project = os.path.dirname(os.path.dirname(transcript))
        if project not in self._found:
            self._found[project] = ""
            with suppress(OSError):
                recorded = first_line(os.path.join(project, ".project_root"))
                self._found[project] = recorded or self._by_name.get(os.path.basename(project), "")
        return self._found[project]

    @cached_property
    def _by_name(self) -> dict[str, str]:
        from hashlib import sha256

        listed: dict[str, str] = {}
        path = os.path.join(AGENTS["gemini"].home, "projects.json")
        with suppress(OSError, ValueError, AttributeError), open(path, "rb") as file:
            projects = json.load(file)
            listed = {str(name): folder for folder, name in projects.get("projects", projects).items()}
        folders = (*self._known, *listed.values(), os.getcwd())
        return {sha256(os.fsencode(folder)).hexdigest(): folder for folder in folders} | listed
