"""Which lines are new. One that only moved, within its file or from another, is not."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import pairwise

from aidex_cli.code.history.past import History, Past
from aidex_cli.code.index import Index


def numbers(checksums: bytes | None) -> Sequence[int]:
    return memoryview(checksums or b"").cast("I")


class NewLines:
    def __init__(self, history: History, past: Past) -> None:
        self._history = history
        self._past = past

    def of(self, path: str) -> set[int]:
        return self._all.get(path, set()) if path in self._past else set()

    @cached_property
    def _all(self) -> dict[str, set[int]]:
        removed = Counter[int]()
        beside: set[tuple[int, int]] = set()
        added = {}
        for path, version in self._past.items():
            then, now = numbers(version and version.checksums), numbers(self._history.checksums(path))
            before, after = Counter(then), Counter(now)
            if lost := before - after:
                removed.update(lost)
                beside.update(pair for pair in pairwise(then) if pair[0] in lost or pair[1] in lost)
            added[path] = _surplus(then, now, after - before)
        # Of lines that read alike, those with their former neighbours are the ones that moved.
        claims = []
        for path, lines in added.items():
            now = numbers(self._history.checksums(path))
            claims += [(-_kept(now, at, beside), path, at, now[at]) for at in lines if now[at] in removed]
        for _, path, at, checksum in sorted(claims):
            if removed[checksum]:
                removed[checksum] -= 1
                added[path].discard(at)
        return {path: {at + 1 for at in lines} for path, lines in added.items()}


def _surplus(then: Sequence[int], now: Sequence[int], extra: Counter[int]) -> set[int]:
    """Where the `extra` lines stand. Of several that read alike, those in new company are the new ones."""
    pairs, found = set(pairwise(then)), set()
    for _, at in sorted((_kept(now, at, pairs), -at) for at, checksum in enumerate(now) if checksum in extra):
        if extra[now[-at]]:
            extra[now[-at]] -= 1
            found.add(-at)
    return found


def _kept(lines: Sequence[int], at: int, pairs: set[tuple[int, int]]) -> int:
    return sum(pair in pairs for pair in pairwise(lines[max(0, at - 1) : at + 2]))


def modified_lines(index: Index, since: float | None, before: float | None) -> Callable[[str, int], bool]:
    """Whether a line's text last changed in a window.

    It is newer than a time if neither git nor the journal had it then. So a checkout, a pull or a revert
    brings no new lines, and neither does committing old work.
    """
    history = History(index)

    def newer_than(moment: float) -> Callable[[str], set[int]]:
        journalled = NewLines(history, history.by_journal(moment))
        committed = cache(lambda: NewLines(history, history.by_git(moment)))

        @cache
        def lines(path: str) -> set[int]:
            if not history.in_git(path):
                return journalled.of(path)
            if moment < history.start:
                return committed().of(path)
            return journalled.of(path) and journalled.of(path) & committed().of(path)

        return lines

    wanted, unwanted = (None if moment is None else newer_than(moment) for moment in (since, before))
    return lambda path, line: (
        (not wanted or line in wanted(path)) and not (unwanted and line in unwanted(path))
    )
