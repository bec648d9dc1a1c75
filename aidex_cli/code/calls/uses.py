"""The places that use a set of definitions."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from aidex_cli.code.calls.codebase import Definition, File
from aidex_cli.code.calls.imports import renamings
from aidex_cli.code.calls.modules import Module
from aidex_cli.code.calls.receivers import columns
from aidex_cli.code.calls.resolver import Meaning, Resolver
from aidex_cli.code.kinds import TYPES, Role

# Among more definitions of one name than this, a file that names the type of one is no sign.
_MOST_OWNERS = 3


class Use(NamedTuple):
    file: File
    line: int
    name: str
    # The definition that it resolves to, and whether that is one of those asked about.
    meant: Definition | None
    certain: bool
    # For one that is not certain: whether its file names the type that the target belongs to.
    likely: bool = False

    @property
    def user(self) -> Definition | None:
        return next(iter(self.file.around(self.line)), None)


def uses(
    resolver: Resolver,
    name: str,
    targets: Sequence[Definition],
    roles: Collection[Role],
    *,
    every: bool = False,
    within: Callable[[str], bool] = bool,
) -> Iterator[Use]:
    """The lines that use `targets`, which are named `name`, or that may: the files that define them first.

    A use that resolves to something else is left out unless `every` is on. One that resolves to a method
    which a target overrides stays, as uncertain. Only the files whose paths are `within` are read.
    """
    # A constructor may bear the name of its type, which is what a call of it resolves to.
    constructors = (target for target in targets if f".{target.parent}".endswith(f".{name}"))
    namesakes = [each for target in constructors for each in resolver.owner(target) or ()]
    yield from _spelled(resolver, name, [*targets, *namesakes], roles, every, within)
    for target in targets:
        for holder in _constructed(resolver, target) if name in target.file.dialect.constructors else ():
            found = _spelled(resolver, holder.name, [holder], roles, False, within)
            yield from (use for use in found if use.certain)


def _spelled(
    resolver: Resolver,
    name: str,
    targets: Sequence[Definition],
    roles: Collection[Role],
    every: bool,
    within: Callable[[str], bool],
) -> Iterator[Use]:
    wanted = set(targets)
    few = targets if len(targets) <= _MOST_OWNERS else ()
    owners = {each.parent.rpartition(".")[2] for each in few if each.parent}
    overridden = cache(lambda: {each for target in targets for each in _overridden(resolver, target)})

    def judged(file: File, line: int, spelling: str) -> Iterator[Use]:
        meanings = resolver.meanings(file, line, spelling, called="ref" not in roles) if targets else [None]
        for meant in (_definitions(resolver, meaning) for meaning in meanings):
            if hit := next((each for each in meant or () if each in wanted), None):
                yield Use(file, line, spelling, hit, certain=True)
            elif meant and overridden().intersection(meant):
                yield Use(file, line, spelling, meant[0], certain=False, likely=True)
            elif spelling == name and (
                every or (meant is None and any(may_mean(file, line, target) for target in targets))
            ):
                likely = meant is None and any(map(file.places, owners))
                yield Use(file, line, spelling, None, certain=False, likely=likely)

    for file, places in _places(resolver, name, targets, roles, every, within):
        for _, group in groupby(sorted(places), lambda place: place[0]):
            if found := [use for place in group for use in judged(file, *place)]:
                yield max(found, key=lambda use: use.certain)


def _places(
    resolver: Resolver,
    name: str,
    targets: Sequence[Definition],
    roles: Collection[Role],
    every: bool,
    within: Callable[[str], bool],
) -> Iterator[tuple[File, set[tuple[int, str]]]]:
    """Each file's lines that are worth resolving, with the name or alias that stands there."""
    families = {target.file.dialect.family for target in targets}
    homes = {target.file for target in targets}
    members = "ref" in roles and targets and all(each.kind in ("field", "method") for each in targets)
    spellings = {file: {name} for file in resolver.codebase.using(name)}
    for file, alias in _aliases(resolver, name, targets):
        spellings.setdefault(file, set()).add(alias)
    for file in sorted(spellings, key=lambda each: (each not in homes, each.path)):
        if (not every and file.dialect.family not in families) or not within(file.path):
            continue
        found = [(line, each, role) for each in spellings[file] for line, role in file.places(each)]
        places = {(line, each) for line, each, role in found if role in roles}
        # In Python and JavaScript, only an import makes a bare name another file's member.
        explicit = file.dialect.unit == "file" and not file.dialect.typed
        if members and explicit and file not in homes and all(role != "import" for *_, role in found):
            places = {place for place in places if is_reached(file, *place)}
        yield file, places


def is_reached(file: File, line: int, name: str) -> bool:
    """Whether a line calls `name` or takes it from something else. Otherwise it is mostly a variable."""
    text, separators = file.text(line), file.dialect.separators
    return (
        any(separator + name in text for separator in separators)
        or file.text(line - 1).rstrip().endswith(separators)
        or file.is_call(line, name)
    )


def may_mean(file: File, line: int, target: Definition) -> bool:
    """Whether a use that was not resolved can be of `target`: in Go, `t.Run` is no top-level `Run`."""
    separator = file.dialect.member_separator
    if not separator or target.parent:
        return True
    text = file.text(line)
    return any(
        not text.endswith(separator, 0, at)
        or text.endswith((*target.file.namespaces, separator), 0, at - len(separator))
        for at in columns(text, target.name)
    )


def _definitions(resolver: Resolver, meaning: Meaning) -> list[Definition] | None:
    """To call a module is to call what it exports."""
    if not isinstance(meaning, Module):
        return meaning
    return (meaning.file and resolver.default_export(meaning.file)) or None


def called(resolver: Resolver, file: File, line: int, name: str) -> list[list[Definition] | None]:
    return [_definitions(resolver, each) for each in resolver.meanings(file, line, name, called=True)]


def is_constructor(method: Definition) -> bool:
    return method.kind == "method" and method.name in (
        *method.file.dialect.constructors,
        method.parent.rpartition(".")[2],
    )


def _constructed(resolver: Resolver, method: Definition) -> Iterator[Definition]:
    """The types whose call runs `method`: its own, and the subtypes that inherit it."""
    types = list(resolver.owner(method) or ())
    seen = set(types)
    for holder in types:
        yield holder
        for file in resolver.codebase.using(holder.name):
            for each in file.select("instr(bases, ?)", holder.name):
                derived = each not in seen and each.kind in TYPES and holder in resolver.bases(each)
                if derived and not resolver.own_members(each, method.name):
                    seen.add(each)
                    types.append(each)


def _overridden(resolver: Resolver, method: Definition) -> Iterator[Definition]:
    if method.kind == "method" and not is_constructor(method):
        for holder in resolver.owner(method) or ():
            for base in resolver.lineage(holder)[1:]:
                yield from resolver.own_members(base, method.name) or ()
        if method.file.dialect.unit == "folder":  # A type has an interface without saying so.
            for each in resolver.codebase.named(method.name):
                if any(holder.kind == "interface" for holder in resolver.owner(each) or ()):
                    yield each


def _aliases(resolver: Resolver, name: str, targets: Sequence[Definition]) -> Iterator[tuple[File, str]]:
    """The files that may import `name` under another one."""
    codebase = resolver.codebase
    exported = [each for each in targets if not each.parent]
    if not exported and all(each.kind == "method" for each in targets):
        return
    for file in codebase.importing(json.dumps(name, ensure_ascii=False) + ',"'):
        for _, _, taken, alias in file.imports:
            if taken == name and alias:
                yield file, alias
                yield from ((other, alias) for other in codebase.using(alias))
    for target in exported:
        for own, alias in renamings(target.file, name):
            yield from ((other, alias) for other in (codebase.using(alias) if own == name else ()))
        if target.file.dialect.default_exports and target in (resolver.default_export(target.file) or ()):
            for file in codebase.importing(resolver.modules.own(target.file).rpartition("/")[2]):
                yield from (
                    (file, alias)
                    for _, _, taken, alias in file.imports
                    if alias and taken in ("default", None)
                )
