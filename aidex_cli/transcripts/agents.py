"""The agents, where each keeps its transcripts, and how each is resumed."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from aidex_cli.core.report import warn

Name = Literal["claude", "codex", "gemini", "codebuddy", "workbuddy"]


class Agent(NamedTuple):
    name: Name
    # The module of `formats/` that reads its records.
    format: str
    variable: str
    # Its folder, below the home folder.
    folder: str
    # Folders below that, and how many levels down from each a transcript may lie.
    trees: tuple[tuple[str, int], ...]
    # How a transcript's name starts and ends.
    starts: str
    ends: tuple[str, ...]
    # The conversation's id is added to these words. Empty for an agent that has no command line.
    resume: tuple[str, ...]
    # Whether `variable` stands for the home folder, rather than for `folder`.
    variable_is_home: bool = False

    @property
    def home(self) -> str:
        given = os.path.expanduser(os.environ.get(self.variable, "").strip())
        if given and not self.variable_is_home:
            return os.path.abspath(given)
        return os.path.abspath(os.path.join(given or os.path.expanduser("~"), self.folder))

    def files(self) -> Iterator[os.DirEntry[str]]:
        for tree, depth in self.trees:
            yield from self._below(os.path.join(self.home, tree), depth)

    def _below(self, folder: str, depth: int) -> Iterator[os.DirEntry[str]]:
        try:
            entries = list(os.scandir(folder))
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            warn(f"Skipped {folder}: {error.strerror}.")
            return
        for entry in entries:
            with suppress(OSError):  # A link that leads in a circle.
                if entry.name.endswith(self.ends) and entry.name.startswith(self.starts) and entry.is_file():
                    yield entry
                elif depth and entry.name not in _NO_TRANSCRIPTS and entry.is_dir():
                    yield from self._below(entry.path, depth - 1)


_NO_TRANSCRIPTS = {"tool-results", "tool-outputs", "memory", "checkpoints", "bin"}
_PROJECTS = (("projects", 3),)
_LINES = (".jsonl",)

# fmt: off
AGENTS: dict[str, Agent] = {agent.name: agent for agent in (
    Agent("claude", "claude", "CLAUDE_CONFIG_DIR", ".claude", _PROJECTS, "", _LINES, ("claude", "--resume")),
    Agent("codex", "codex", "CODEX_HOME", ".codex", (("sessions", 3), ("archived_sessions", 3)),
          "rollout-", (".jsonl", ".jsonl.zst"), ("codex", "resume")),
    Agent("gemini", "gemini", "GEMINI_CLI_HOME", ".gemini", (("tmp", 2),),
          "session-", (".jsonl", ".json"), ("gemini", "--resume"), variable_is_home=True),
    Agent("codebuddy", "buddy", "CODEBUDDY_CONFIG_DIR", ".codebuddy", _PROJECTS, "", _LINES,
          ("codebuddy", "--resume")),
    Agent("workbuddy", "buddy", "WORKBUDDY_CONFIG_DIR", ".workbuddy", _PROJECTS, "", _LINES, ()),
)}
# fmt: on
