"""Reviewing what agents are told in every conversation: instruction files and standing guidelines."""

import math
import os
import re
import shlex
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from aidex_cli.core import durations
from aidex_cli.core.errors import BadInput
from aidex_cli.core.memory import existing_memory
from aidex_cli.core.project import Project
from aidex_cli.core.text import text_of
from aidex_cli.integrate import clients
from aidex_cli.integrate.findings import Finding
from aidex_cli.integrate.slots import Block
from aidex_cli.search.words import spaced
from aidex_cli.workspace import guides

_LONG = 4000
# No more of a file than this is looked at; it is far too long in any case.
_READ_BYTES = 200_000
# Lines are the same advice when they share this part of their words. Shorter lines repeat by chance.
_ALIKE, _FEWEST_WORDS = 0.8, 5
_DAY = 86400
_DATED_DAYS, _UNEDITED_DAYS = 90, 365

_OUR_BLOCK = re.compile(f"{Block.START}.*?{Block.END}", re.DOTALL)
_PASSING = re.compile(
    r"(?i)\b(as of|currently|for now|temporar(y|ily)|until|today|at the moment)\b|目前|暂时|截至"
)
# Paths in a home folder or on a drive. Others, such as /api/users, are often not files.
_PATH = re.compile(r"`((?:~|/home|/Users|[A-Za-z]:)[/\\][^`*<>{}$\n]+)`")


class Source(NamedTuple):
    name: str
    text: str
    # The clients that load it in every conversation.
    readers: frozenset[str]
    is_global: bool
    file: str | None = None
    # The command that changes a guideline.
    setter: str | None = None

    def finding(self, message: str, fix: str, line: int | None = None) -> Finding:
        fix += f" Use `{self.setter}`." if self.setter else ""
        return Finding("instructions", "warning", f"{self.name} {message}", fix, self.file, line)

    def lines(self) -> Iterator[tuple[int, str]]:
        return enumerate(self.text.split("\n"), 1)


def review(project: Project) -> Iterator[Finding]:
    visible = guides.visible(project)
    sources = [*_files(project), *map(_guide, visible)]
    findings = [finding for source in sources for finding in _faults(source)]
    findings += _repeats([source for source in sources if source.readers])
    findings += _project_names([source for source in sources if source.is_global and source.readers])
    if message := guides.overrun(visible):
        findings.append(Finding("instructions", "warning", message, guides.SHORTEN))
    findings += (
        _guide(guide).finding("has not been edited for a year.", "Check that it still holds.")
        for guide in visible
        if time.time() - guide.updated_at > _UNEDITED_DAYS * _DAY
    )
    yield from findings or [Finding("instructions", "ok", f"{len(sources)} source(s) have no faults.")]


def _files(project: Project) -> Iterator[Source]:
    readers: dict[tuple[str, bool], set[str]] = defaultdict(set)
    for client in clients.clients():
        if client.instructions:
            readers[os.path.realpath(clients.in_use(client, client.instructions)), True].add(client.name)
        for name in () if project.too_wide else client.project_instructions:
            path = os.path.realpath(os.path.join(project.root, name))
            if project.relative(path):  # A link in a clone could point anywhere.
                readers[path, False].add(client.name)
    for (path, is_global), names in readers.items():
        if os.path.isfile(path):
            with open(path, "rb") as file:
                text = text_of(file.read(_READ_BYTES)) or ""
            text = _OUR_BLOCK.sub(lambda block: "\n" * block[0].count("\n"), text)
            yield Source(project.relative(path) or path, text, frozenset(names), is_global, path)


def _guide(guide: guides.Guide) -> Source:
    is_global = guide.project_id == guides.GLOBAL
    where = ["--global"] if is_global else ["--project", guide.root] if guide.root else []
    readers = frozenset(client.name for client in clients.clients() if guide.always)
    setter = shlex.join(["aidex", "guide", "set", guide.key, *where])
    return Source(f"The guideline {guide.key!r}", guide.value, readers, is_global, setter=setter)


def _faults(source: Source) -> Iterator[Finding]:
    if source.readers and len(source.text) > _LONG:
        message = f"has {len(source.text):,} characters, and every conversation pays for them."
        yield source.finding(message, f"Cut it to {_LONG:,}; move the rest to guidelines without --always.")
    for number, line in source.lines():
        if _PASSING.search(line) and (date := _old_date(line)):
            yield source.finding(
                f"describes how things stood on {date}.", "Update or delete the line.", number
            )
        for path in _PATH.findall(line):
            if not any(os.path.exists(os.path.expanduser(each)) for each in (path, path.split()[0])):
                yield source.finding(f"names {path}, which does not exist.", "Correct the path.", number)


def _old_date(line: str) -> str | None:
    dates: list[str] = re.findall(r"\b\d{4}-\d\d-\d\d\b", line)
    with suppress(BadInput):
        if dates and time.time() - durations.past(max(dates)) > _DATED_DAYS * _DAY:
            return max(dates)
    return None


def _repeats(sources: Sequence[Source]) -> Iterator[Finding]:
    """One finding for each two sources that one agent loads and that say the same."""
    lines = [
        (source, number, words)
        for source in sources
        for number, line in source.lines()
        if len(words := set(re.findall(r"\w+", spaced(line).casefold()))) >= _FEWEST_WORDS
    ]
    frequency = Counter(word for *_, words in lines for word in words)
    # Lines that are alike must share one of their few rarest words, so only those are compared.
    earlier: dict[tuple[Source, str], list[int]] = defaultdict(list)
    repeated: dict[tuple[Source, Source], list[tuple[int, int]]] = defaultdict(list)
    for at, (source, number, words) in enumerate(lines):
        rarest = sorted(words, key=lambda word: (frequency[word], word))
        rarest = rarest[: len(words) - math.floor(_ALIKE * len(words)) + 1]
        others = (other for other in sources if other is not source and other.readers & source.readers)
        candidates = (each for other in others for word in rarest for each in earlier.get((other, word), ()))
        for other, first, its in map(lines.__getitem__, candidates):
            if len(words & its) >= _ALIKE * max(len(words), len(its)):
                repeated[source, other].append((number, first))
                break
        for word in rarest:
            earlier[source, word].append(at)
    for (source, other), pairs in repeated.items():
        number, first = pairs[0]
        message = f"repeats {len(pairs)} line(s) of {other.name}, starting with its line {first}."
        yield source.finding(message.replace("of The ", "of the "), "Keep them in one place.", number)


def _project_names(sources: Sequence[Source]) -> Iterator[Finding]:
    db = existing_memory()
    # A name that is an ordinary word (docs, tests) would be found everywhere, so its folder is looked for.
    rows = (
        db.execute("SELECT name, root FROM projects JOIN checkouts ON project_id = projects.id") if db else ()
    )
    for name, root in list(rows):
        if not root or Project(root).too_wide:
            continue
        spellings = [root, f"`{name}`", *([] if name.isalpha() and name.islower() else [name])]
        pattern = re.compile(rf"(?<![\w-])({'|'.join(map(re.escape, spellings))})(?![\w-])")
        for source in sources:
            if number := next((number for number, line in source.lines() if pattern.search(line)), None):
                fix = "Move that to the project's own instructions or guidelines."
                yield source.finding(f"is loaded in every project, and names {name}.", fix, number)
