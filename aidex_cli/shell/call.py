"""What a command is told about the call that it serves."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import BinaryIO

from aidex_cli.core.errors import BadInput
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.core.text import text_of
from aidex_cli.shell.table import Surface

# What an MCP result holds unless the agent gives a limit.
PAGE_RECORDS = 50
PAGE_CHARACTERS = 8000

MAX_STDIN_BYTES = 64 << 20

# The standard encoder: importing orjson would add a sixth to a lookup.
json_line = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


class Call:
    """The first argument of every command."""

    def __init__(
        self,
        surface: Surface,
        *,
        capped: bool = False,
        project: str | None = None,
        fields: Sequence[str] = (),
        limit: int | None = None,
        offset: int = 0,
        format: str = "json",
        paths: str | None = None,
    ) -> None:
        self.surface = surface
        self.capped = capped
        self.fields = fields
        self.offset = offset
        self.format = format
        self.paths = paths or ("cwd" if format == "text" else "root")
        self.limit = limit or (PAGE_RECORDS if capped else None)
        self.characters = PAGE_CHARACTERS if capped and limit is None else None
        # What may happen only once the caller has its records, such as removing them from a queue.
        self.on_delivery: Callable[[], object] = lambda: None
        self._printed_any = False
        self._folder = os.path.expanduser(project) if project else None
        if self._folder and not os.path.isdir(self._folder):
            raise BadInput(f"{project} is not a folder. Give the project's folder.")

    @cached_property
    def cwd(self) -> str:
        """Where the caller is. A server's clients are wherever `project` says."""
        if self.surface != "shell" and self._folder:
            return os.path.realpath(self._folder)
        return os.getcwd()

    @property
    def folder(self) -> str:
        """The folder that the call is about: `project` if it was given, else the working directory."""
        return os.path.realpath(self._folder) if self._folder else self.cwd

    @cached_property
    def project(self) -> Project:
        return Project.around(self._folder or self.cwd, self.cwd)

    @property
    def needed(self) -> int | None:
        """How many records can matter, for a command that must decide before it yields."""
        return self.limit and self.offset + self.limit

    def path(self, argument: str) -> str:
        """A file argument, which may lie outside the project, as an absolute path."""
        argument = os.path.expanduser(argument)
        here = os.path.abspath(os.path.join(self.cwd, argument))
        if os.path.lexists(here):
            return here
        from_root = os.path.abspath(os.path.join(self.project.root, argument))
        return from_root if os.path.lexists(from_root) else here

    def stdin(self) -> BinaryIO:
        if self.surface != "shell":
            raise BadInput("`-` reads standard input, which only the shell has. Pass the values themselves.")
        return sys.stdin.buffer

    def stdin_chunks(self) -> Iterator[bytes]:
        """Standard input as it arrives, for a command that must not wait for its end."""
        descriptor = self.stdin().fileno()
        return iter(lambda: os.read(descriptor, 1 << 16), b"")

    def stdin_text(self) -> str:
        data = self.stdin().read(MAX_STDIN_BYTES + 1)
        if len(data) > MAX_STDIN_BYTES:
            raise BadInput(f"Standard input is over {MAX_STDIN_BYTES >> 20} MiB. Send less at a time.")
        text = text_of(data)
        if text is None:
            raise BadInput("Standard input is not text. Send lines of text or JSON.")
        return text

    def printed(self, record: Record) -> Record:
        """`record` as the caller asked to see it, without its empty fields."""
        if self.paths != "root" and isinstance(path := record.get("path"), str) and not os.path.isabs(path):
            path = os.path.normpath(os.path.join(record.get("project") or self.project.root, path))
            record = {**record, "path": os.path.relpath(path, self.cwd) if self.paths == "cwd" else path}
        if self.fields:
            if not self._printed_any and record.keys().isdisjoint(self.fields):
                warn(f"The first record has no {' or '.join(self.fields)}. It has {', '.join(record)}.")
            self._printed_any = True
            record = {field: record.get(field) for field in self.fields}
        return {field: value for field, value in record.items() if value or isinstance(value, int | float)}

    def page(self, records: Iterable[Record]) -> Iterator[tuple[Record, str]]:
        """The records that the caller will get, each with its JSON line. At least one always fits."""
        used = 0
        for record in islice(records, self.offset, self.needed):
            line = json_line(self.printed(record))
            if used and self.characters and used + len(line) > self.characters:
                return
            used += len(line) + 1
            yield record, line
