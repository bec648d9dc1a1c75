"""What an agent needs in order to start on a question, within a budget of tokens."""

from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice

from aidex_cli.answers.hits import Hit
from aidex_cli.answers.searching import Search
from aidex_cli.code.calls.codebase import Codebase, Definition
from aidex_cli.code.calls.resolver import Resolver
from aidex_cli.code.calls.uses import uses
from aidex_cli.code.calls.walks import CALLS, targets_of
from aidex_cli.code.kinds import CALLABLES, TYPES
from aidex_cli.code.symbols import Target
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.graph import pins
from aidex_cli.search.excerpts import best_row, lines_of
from aidex_cli.search.places import Place
from aidex_cli.search.question import Question
from aidex_cli.search.span_store import purpose

# Tokenisers differ. Code escaped as JSON takes about 3.5 bytes a token, and Chinese 3, so this errs low.
BYTES_PER_TOKEN = 3

# One hit is looked at for every so many bytes of the budget.
_BYTES_PER_HIT = 800
_FEWEST_HITS = 12
# Several definitions from the right file say more here than one each from several.
_REPEAT = 1.5
# A hit under this share of the best one's score is not worth its tokens.
_WEAK, _WEAK_MEMORY = 0.45, 0.3
# Shares of the budget: at most for memory, for callers, for the best hit and for each later one.
_MEMORY, _CALLERS, _FIRST, _LATER = 0.25, 0.12, 0.45, 0.25
# Callers are listed for this many definitions, and this many for each.
_CALLED, _CALLERS_EACH = 3, 3
_CALLS_READ = 60
# Less room than this holds no useful part of a definition.
_SMALLEST_PART = 350

Size = Callable[[Record], int]


class Context:
    """`size` gives the bytes that a record takes when it is printed."""

    def __init__(self, search: Search, query: str, tokens: int, size: Size) -> None:
        self._search, self._query, self._question, self._size = search, query, Question(query), size
        self._budget = self._room = tokens * BYTES_PER_TOKEN

    def records(self) -> list[Record]:
        """Source, callers, facts and notes, then open tasks. The small parts get their room first."""
        depth = max(_FEWEST_HITS, self._budget // _BYTES_PER_HIT)
        in_files = _strong(self._search.hits(self._query, depth, _REPEAT, ("code", "doc")), _WEAK)
        remembered = self._search.hits(self._query, depth, sources=("fact", "task", "note"))
        remembered = _strong(remembered, _WEAK_MEMORY, in_files[:1])
        memory = self._take(self._memory(in_files[:_CALLED], remembered), _MEMORY)
        calls = self._take(self._callers(in_files), _CALLERS)
        source, shown = self._source(in_files)
        memory += self._take((fact for fact in self._pinned(shown) if not _among(fact, memory)), 1)
        calls = [call for call in calls if any(_is_call_of(call, hit) for hit in shown)]
        if in_files and not source:
            warn("The budget is too small for any source. Raise it.")
        return [*source, *calls, *sorted(memory, key=lambda record: record["type"] == "task")]

    def _take(self, records: Iterable[Record], share: float) -> list[Record]:
        """Those that fit the share, which are then paid for."""
        room, taken = min(self._room, share * self._budget), []
        for record in records:
            if (size := self._size(record)) <= room:
                room -= size
                self._room -= size
                taken.append(record)
        return taken

    def _source(self, hits: Sequence[Hit]) -> tuple[list[Record], list[Hit]]:
        records: list[Record] = []
        shown = []
        for hit in hits:
            assert hit.project and hit.place
            share = _LATER if records else _FIRST if len(hits) > 1 else 1
            room = min(self._room, max(share * self._budget, 3 * _SMALLEST_PART))
            parts = self._parts(hit.project, hit.place, room)
            parts = [part for part in parts if not any(_overlaps(part, other) for other in records)]
            if taken := self._take(parts, 1):
                records += taken
                shown.append(hit)
        return records, shown

    def _parts(self, project: Project, place: Place, room: float) -> list[Record]:
        """All of it if that fits. Otherwise its opening, and the lines around the question's words."""
        lines = lines_of(project.root, place)

        def part(start: int, end: int) -> Record:
            return {
                "type": "doc" if place.prose else "code",
                "path": place.path,
                "line": place.start_line + start,
                "end_line": place.start_line + end - 1,
                "symbol": place.symbol,
                "kind": place.kind,
                "project": self._foreign(project),
                "cut": end - start < len(lines) or None,
                "source": "\n".join(lines[start:end]),
            }

        def end_within(start: int, room: float) -> int:
            ends = range(start + 1, min(len(lines), start + int(room)) + 1)
            return start + bisect(ends, room, key=lambda end: self._size(part(start, end)))

        end, name = end_within(0, room), place.line - place.start_line
        if end == len(lines):
            return [part(0, end)] if lines else []
        if room < _SMALLEST_PART:
            return []
        # A long doc comment must not take the place of the code under it.
        start = 0 if name < end // 2 else name
        end = end_within(start, room)
        row = best_row(lines, self._question, place.signature) or 0
        # A type's members are hits of their own.
        if row < end or place.kind in TYPES:
            spans = [(start, end_within(start, room / 2 if place.kind in TYPES else room))]
        else:
            opening = end_within(start, room / 3)
            later = max(opening, row - 3)
            spans = [(start, opening), (later, end_within(later, room * 2 / 3))]
        return [part(start, end) for start, end in spans if end > start]

    def _callers(self, hits: Sequence[Hit]) -> Iterator[Record]:
        called = (hit for hit in hits[: 2 * _CALLED] if hit.place and hit.place.kind in CALLABLES | TYPES)
        resolver = cache(lambda project: Resolver(Codebase(self._search.index(project))))
        for hit in islice(called, _CALLED):
            assert hit.project and hit.place
            found = _main_callers(resolver(hit.project), Target(hit.place.path, line=hit.place.line))
            for caller, line in islice(found, _CALLERS_EACH):
                yield {
                    "type": "caller",
                    "path": caller.file.path,
                    "line": line,
                    "symbol": caller.symbol,
                    "calls": hit.place.symbol,
                    "project": self._foreign(hit.project),
                    "signature": caller.signature,
                }

    def _memory(self, best: Sequence[Hit], hits: Sequence[Hit]) -> Iterator[Record]:
        pinned = self._pinned(best)
        yield from pinned
        for hit in hits:
            fields = hit.fields()
            if hit.source != "fact":
                yield {"type": hit.source, **fields}
            elif not _among(fields, pinned):
                origin = fields.pop("origin")
                yield {**fields, "source": origin}

    def _pinned(self, hits: Sequence[Hit]) -> list[Record]:
        by_project: dict[Project, set[tuple[str, str | None]]] = {}
        for hit in hits:
            if hit.project and hit.place:
                by_project.setdefault(hit.project, set()).add((hit.place.path, hit.place.symbol or None))
        return [
            {**fact, "project": self._foreign(project)}
            for project, shown in by_project.items()
            for fact in pins.about(self._search.index(project), shown)
        ]

    def _foreign(self, project: Project) -> str | None:
        return None if project is self._search.project else project.root


def _main_callers(resolver: Resolver, target: Target) -> Iterator[tuple[Definition, int]]:
    """What calls it for certain, each with the line of one call. Tests and examples come last."""
    targets, seen = targets_of(resolver.codebase, target), set()
    for within in (_is_main, lambda path: not _is_main(path)) if targets else ():
        for use in islice(uses(resolver, targets[0].name, targets, CALLS, within=within), _CALLS_READ):
            if use.certain and use.user and use.user not in seen:
                seen.add(use.user)
                yield use.user, use.line


def _is_main(path: str) -> bool:
    return purpose(path, prose=False) == "main"


def _strong(hits: Sequence[Hit], share: float, rivals: Sequence[Hit] = ()) -> list[Hit]:
    best = max((hit.score for hit in (*hits, *rivals)), default=0)
    return [hit for hit in hits if hit.score >= share * best]


def _overlaps(one: Record, other: Record) -> bool:
    same_file = (one["project"], one["path"]) == (other["project"], other["path"])
    return same_file and one["line"] <= other["end_line"] and other["line"] <= one["end_line"]


def _among(fact: Record, records: Iterable[Record]) -> bool:
    return any((each.get("id"), each.get("ids")) == (fact.get("id"), fact.get("ids")) for each in records)


def _is_call_of(call: Record, hit: Hit) -> bool:
    return bool(hit.place and hit.place.symbol == call["calls"])
