"""Find, list and link the projects that `scope` searches."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated

from aidex_cli.code.index import open_index
from aidex_cli.code.projects import listing, registry
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Between, Piped

Projects = Annotated[Sequence[str], Piped("{root}")]


def scan(
    call: Call,
    target: str = ".",
    *,
    index: bool = False,
    tag: Sequence[str] = (),
    exclude: Sequence[str] = (),
    depth: Annotated[int, Between(0, 100)] = 10,
    max_files: Annotated[int, Between(0)] = 500,
) -> Iterator[Record]:
    """Find the projects under a folder by their marker files, and list those that are indexed.

    Args:
        target: The folder to look under.
        index: Index the small ones too. Larger ones get the state `large`.
        tag: Give these tags to each indexed project.
        exclude: Pass over folders with this name, path or glob.
        depth: How many levels down to look.
        max_files: The most code files that a project may have for --index.

    Example:
        aidex project scan ~/code --index --tag work
    """
    from aidex_cli.code.projects.scan import scan as under

    most = max_files if index else None
    return under(call.path(target), depth=depth, excludes=exclude, tags=tag, index_up_to=most)


def add(call: Call, target: Projects = (), *, tag: Sequence[str] = ()) -> Iterator[Record]:
    """Index and list projects, whatever their size.

    Args:
        target: Their folders; with none, this project.
        tag: Give them these tags. A tag written `!name` is taken away.

    Example:
        aidex project add ../billing --tag work
    """
    for each in [Project.around(call.path(folder)) for folder in target] or [call.project]:
        open_index(each)
        registry.register(each, tag)
        yield from listing.described([registry.one(registry.entries(), each.root, call.cwd)])


def list_(
    call: Call, target: Projects = (), *, tag: Sequence[str] = (), sort: listing.Order = "name"
) -> Iterable[Record]:
    """List the indexed projects, with their counts as last indexed.

    Args:
        target: Only these names, folders or globs.
        tag: Only those with one of these tags.
        sort: By name, most files first, or last changed first.

    Example:
        aidex project list --sort recent --format text
    """
    return listing.described(registry.selected(registry.entries(), target, tag), sort)


def refresh(call: Call, target: Projects = (), *, tag: Sequence[str] = ()) -> Iterator[Record]:
    """Bring the listed projects' indexes up to date, and forget those that have gone.

    Args:
        target: Only these names or folders.
        tag: Only those with one of these tags.

    Example:
        aidex project refresh --tag work
    """
    listed = registry.entries()
    named = [registry.one(listed, each, call.cwd) for each in target]
    return listing.refresh(registry.selected(named or listed, (), tag))


def forget(call: Call, target: Projects) -> Iterator[Record]:
    """Take projects off the list. Their files, notes and tasks stay, and `aidex index` lists one again.

    Args:
        target: Their names or folders.

    Example:
        aidex project forget billing
    """
    listed = registry.entries()
    for entry in [registry.one(listed, each, call.cwd) for each in target]:
        registry.forget(entry)
        yield {"name": entry.name, "root": entry.root, "state": "forgotten"}


def adopt(call: Call, target: str | None = None) -> Iterator[Record]:
    """Attach this clone to the notes, tasks and knowledge of an earlier checkout.

    Args:
        target: The earlier checkout's folder, name or id; with none, the one with the same first commit.

    Example:
        aidex project adopt ~/old/shop
    """
    from aidex_cli.code.projects import adoption
    from aidex_cli.graph import adoption as knowledge
    from aidex_cli.workspace import merging

    yield adoption.adopt(call.project, target, call.cwd, merging.move, knowledge.move)


def link(call: Call, target: str, *, name: str | None = None) -> Iterable[Record]:
    """Record that this project depends on another, for `--scope linked`. The other is indexed if need be.

    Args:
        target: The other project (folder or name).
        name: What to call it here.

    Example:
        aidex project link ../billing
    """
    dependency = registry.named(target, call.cwd)
    open_index(dependency)
    registry.link(call.project, dependency, name)
    return listing.described(each for each in registry.links(call.project) if each.root == dependency.root)


def unlink(call: Call, target: str) -> Iterator[Record]:
    """Remove a link.

    Args:
        target: The linked project's folder or name.

    Example:
        aidex project unlink billing
    """
    entry = registry.one(registry.links(call.project), target, call.cwd, "linked")
    registry.unlink(call.project, entry)
    yield {"name": entry.name, "root": entry.root, "state": "unlinked"}


def links(call: Call) -> Iterable[Record]:
    """List the projects that this one is linked to.

    Example:
        aidex project links
    """
    return listing.described(registry.links(call.project))


ACTIONS = (scan, add, list_, refresh, forget, adopt, link, unlink, links)
