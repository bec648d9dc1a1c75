"""Following calls up to callers and down to callees."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from aidex_cli.code.calls.codebase import Codebase, Definition
from aidex_cli.code.calls.resolver import Resolver
from aidex_cli.code.calls.uses import Use, called, is_constructor, may_mean, uses
from aidex_cli.code.filetypes import is_test
from aidex_cli.code.index import Index
from aidex_cli.code.kinds import TYPES, VALUES, Role
from aidex_cli.code.missing import explain_unknown, missing_path
from aidex_cli.code.query import excerpt
from aidex_cli.code.symbols import Target, definitions_of, last_name, parse_target
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn

# Under a limit, this many uncertain calls are held back in the hope of certain ones, besides the limit.
MOST_HELD = 500
# A name that has more definitions than this says too little for a match on it to be followed further.
_DISTINCTIVE = 3

CALLS: tuple[Role, ...] = ("call",)


def targets_of(codebase: Codebase, target: Target) -> list[Definition]:
    """The definitions that an argument names."""
    index = codebase.index
    if target.path and not index.rows("SELECT 1 FROM files WHERE path = ?", (target.path,)):
        raise missing_path(index, target.path)
    found = ((codebase.file(each.path), each) for each in definitions_of(index, target))
    return [
        definition
        for file, each in found
        for definition in (file.defined(each.symbol, each.name) if file else ())
        if definition.line == each.line
    ]


def by_name(definitions: Iterable[Definition]) -> Iterator[tuple[str, list[Definition]]]:
    for name, group in groupby(sorted(definitions, key=lambda each: each.name), lambda each: each.name):
        yield name, list(group)


def is_distinctive(codebase: Codebase, name: str) -> bool:
    return len(codebase.named(name)) <= _DISTINCTIVE


def likeliest_first(held: Iterable[tuple[int, Use]]) -> list[tuple[int, Use]]:
    """Uncertain uses, each with its depth."""
    return sorted(held, key=lambda each: (each[0], not each[1].likely))


def callers(
    index: Index,
    *arguments: str,
    depth: int = 1,
    needed: int | None = None,
    wanted: Callable[[str], bool] | None = None,
) -> Iterator[Record]:
    """The calls of what each argument names, then the calls of their callers. Certain ones come first.

    Only those in `wanted` files are listed, though the way to them may lead through others.
    """
    resolver, wanted = Resolver(Codebase(index)), wanted or bool
    found = (each for argument in arguments for each in _callers(resolver, argument, depth, needed, wanted))
    return (record for record in found if wanted(record["path"]))


def callees(index: Index, *arguments: str, depth: int = 1) -> Iterator[Record]:
    """The definitions that are called in what each argument names, and in them. Certain ones come first."""
    resolver = Resolver(Codebase(index))
    return (record for argument in arguments for record in _callees(resolver, argument, depth))


def _callers(
    resolver: Resolver, argument: str, depth: int, needed: int | None, wanted: Callable[[str], bool]
) -> Iterator[Record]:
    index = resolver.codebase.index
    target = parse_target(index, argument)
    targets = targets_of(resolver.codebase, target)
    bare = target.symbol if target.path is None and target.symbol == last_name(target.symbol or "") else None
    if not targets and not bare:
        explain_unknown(index, argument, target)
        return
    seen, listed, any_listed = set(targets), set[tuple[int, int]](), False
    held: list[tuple[int, Use]] = []
    # What is still to be asked about, by depth: what is surely reached, and what may be.
    sure: dict[int, list[Definition]] = {1: targets}
    unsure: dict[int, list[Definition]] = {}

    def follow(use: Use, level: int, into: dict[int, list[Definition]]) -> None:
        if level < depth and (user := use.user) and user.kind not in VALUES and user not in seen:
            seen.add(user)
            into.setdefault(level + 1, []).append(user)

    def found_at(level: int, frontier: list[Definition]) -> Iterator[Use]:
        groups = [(bare, frontier)] if bare and level == 1 else by_name(frontier)
        for name, group in groups:
            every, within = bool(bare) and level == 1, wanted if level == depth else bool
            yield from uses(resolver, name, group, CALLS, every=every, within=within)

    def fresh(use: Use) -> bool:
        nonlocal any_listed
        any_listed, count = True, len(listed)
        listed.add((use.file.id, use.line))
        return len(listed) > count

    def uncertain(found: Iterable[tuple[int, Use]]) -> Iterator[Record]:
        for level, use in found:
            if fresh(use):
                if level < depth and (use.meant or is_distinctive(resolver.codebase, use.name)):
                    follow(use, level, unsure)
                yield _call(use, level, certain=False)

    while sure:
        level = min(sure)
        for use in found_at(level, sure.pop(level)):
            if use.certain and fresh(use):
                follow(use, level, sure)
                yield _call(use, level, certain=True)
            elif not use.certain:
                held.append((level, use))
            if not targets or (needed and len(held) > MOST_HELD + needed):
                if targets:
                    warn(
                        f"{use.name} is too common to put every certain call first. Raise the limit for that."
                    )
                yield from uncertain(likeliest_first(held))
                held.clear()
    yield from uncertain(likeliest_first(held))
    while unsure:
        level = min(unsure)
        yield from uncertain((level, use) for use in found_at(level, unsure.pop(level)))
    if not any_listed and not targets:
        explain_unknown(index, argument, target)


def _callees(resolver: Resolver, argument: str, depth: int) -> Iterator[Record]:
    index = resolver.codebase.index
    target = parse_target(index, argument)
    frontier = targets_of(resolver.codebase, target)
    if not frontier:
        explain_unknown(index, argument, target)
    seen, listed = set(frontier), set[Definition]()
    unresolved: dict[str, list[tuple[int, Definition, int]]] = {}
    for level in range(1, depth + 1):
        reached = []
        for caller in frontier:
            for line, name in caller.file.calls:
                if not caller.start_line <= line <= caller.end_line:
                    continue
                for meant in called(resolver, caller.file, line, name):
                    if meant is None:
                        unresolved.setdefault(name, []).append((level, caller, line))
                    for each in meant or ():
                        if each not in listed:
                            listed.add(each)
                            yield _callee(each, level, caller, line, certain=True)
                        reached += [body for body in _run_by(resolver, each) if body not in seen]
                        seen.update(reached)
        if not (frontier := reached):
            break
    rivals = {name: resolver.codebase.named(name) for name in unresolved}
    for name, sites in sorted(unresolved.items(), key=lambda each: (each[1][0][0], len(rivals[each[0]]))):
        near = sites[0][1].file.folder
        for each in sorted(rivals[name], key=lambda each: each.file.folder != near):
            if each not in listed and (site := next((at for at in sites if _may_call(*at[1:], each)), None)):
                yield _callee(each, *site, certain=False)


def _may_call(caller: Definition, line: int, callee: Definition) -> bool:
    """A test's stand-in is not what the code under test is written to call."""
    return (
        callee.kind not in VALUES
        and callee.kind != "namespace"
        and callee.file.dialect.family == caller.file.dialect.family
        and may_mean(caller.file, line, callee)
        and (not is_test(callee.file.path) or is_test(caller.file.path))
    )


def _run_by(resolver: Resolver, callee: Definition) -> list[Definition]:
    """What runs when it is called: for a type, its constructor."""
    if callee.kind not in TYPES:
        return [] if callee.kind in VALUES else [callee]
    for holder in resolver.lineage(callee):
        names = (*holder.file.dialect.constructors, holder.name)
        members = [each for name in names for each in resolver.own_members(holder, name) or ()]
        if constructors := list(filter(is_constructor, members)):
            return constructors
    return []


def _call(use: Use, depth: int, *, certain: bool) -> Record:
    user = use.user
    return {
        "path": use.file.path,
        "line": use.line,
        "symbol": user and user.symbol,
        "depth": depth,
        "certain": certain,
        "calls": use.meant.symbol if use.meant else use.name,
        "text": excerpt(use.file.text(use.line), use.name),
    }


def _callee(callee: Definition, depth: int, caller: Definition, line: int, *, certain: bool) -> Record:
    return {
        "path": callee.file.path,
        "line": callee.line,
        "symbol": callee.symbol,
        "depth": depth,
        "certain": certain,
        "kind": callee.kind,
        "caller": caller.symbol,
        "call_line": line,
    }
