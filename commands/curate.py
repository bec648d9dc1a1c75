"""Correct the knowledge graph. Targets are ids such as fact:12; every change can be undone."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from aidex_cli.core.errors import BadInput
from aidex_cli.core.memory import existing_memory
from aidex_cli.core.records import Record
from aidex_cli.graph import namespaces
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Piped, Prose

if TYPE_CHECKING:
    from aidex_cli.graph.curate.targets import Targets

Ids = Annotated[Sequence[str], Piped("{id}", "{source}"), Prose()]


def _targets(call: Call, namespace: str | None) -> "Targets":
    from aidex_cli.graph.curate.targets import Targets

    return Targets(call.project, call.folder, namespace)


def delete(
    call: Call, target: Ids, *, alias: Sequence[str] = (), namespace: str | None = None
) -> Iterator[Record]:
    """Delete facts, relations, or entities with all their facts and relations.

    Args:
        target: An id, or an entity's name.
        alias: Delete only these aliases of the one entity.
        namespace: Where names are looked up, instead of the current namespace.

    Example:
        aidex curate delete fact:12 relation:31
        aidex curate delete OrderService --alias orders
    """
    from aidex_cli.graph.curate import amend, reshape

    targets = _targets(call, namespace)
    if not alias:
        yield amend.delete(targets, target)
    elif len(target) > 1:
        raise BadInput("--alias takes one entity. Name only that.")
    else:
        yield reshape.drop_aliases(targets.db, targets.here, targets.entity(target[0]), alias)


def move(call: Call, target: str, to: str, *, namespace: str | None = None) -> Iterator[Record]:
    """Move an entity to another namespace, with all its facts and relations.

    Args:
        target: The entity.
        to: The namespace. An entity of the same name there takes it in.
        namespace: Where it is now, if not in the current namespace.

    Example:
        aidex curate move "Commit style" _global_
    """
    from aidex_cli.graph.curate import reshape

    targets = _targets(call, namespace)
    yield reshape.move(
        targets.db, targets.here, targets.entity(target), namespaces.spelled(namespaces.checked(to))
    )


def rename(
    call: Call, target: str, to: str | None = None, *, type: str = "", namespace: str | None = None
) -> Iterator[Record]:
    """Give an entity another name or type. The old name stays as an alias.

    Args:
        target: The entity.
        to: Its new name.
        type: Its new type.
        namespace: Where it is, if not in the current namespace.

    Example:
        aidex curate rename OrderService Orders --type service
    """
    from aidex_cli.graph.curate import reshape

    if to is None and not type:
        raise BadInput("Give the new name, or --type.")
    targets = _targets(call, namespace)
    yield reshape.rename(targets.db, targets.here, targets.entity(target), to, type)


def merge(call: Call, target: str, to: str, *, namespace: str | None = None) -> Iterator[Record]:
    """Make two entities one, keeping every name, fact and relation.

    Args:
        target: The entity whose name becomes an alias.
        to: The entity that keeps its name.
        namespace: Where they are, if not in the current namespace.

    Example:
        aidex curate merge OrdersService OrderService
    """
    from aidex_cli.graph.curate import reshape

    targets = _targets(call, namespace)
    yield reshape.merge(targets.db, targets.here, targets.entity(target), targets.entity(to))


def edit(
    call: Call, target: str, text: Annotated[str | None, Prose()] = None, *, expires: str | None = None
) -> Iterable[Record]:
    """Reword a fact or relabel a relation. It gets a new id, and keeps its state, evidence and pins.

    Args:
        target: Its id.
        text: The new text or label.
        expires: When it stops being true: a duration, a date or `never`.

    Example:
        aidex curate edit fact:12 "The timeout is 60 s"
    """
    from aidex_cli.graph.curate import amend

    return amend.edit(_targets(call, None), target, text, expires)


def review(
    call: Call, verdict: Literal["verify", "demote", "reject", "confirm"], target: Ids
) -> Iterable[Record]:
    """Judge facts or relations. The verdict overrules every source, now and after any ingest.

    `verify` sets the confidence to 1, `demote` makes a candidate, and `reject` hides it.
    `confirm` says that a pinned fact holds for its code as that is now; `verify` says so too.

    Args:
        verdict: What to do (confirm: still true of its changed code).
        target: Their ids.

    Example:
        aidex curate review reject fact:12
        aidex graph recall refunds --only fact | jq -c 'select(.code)' | aidex curate review confirm -
    """
    from aidex_cli.graph.curate import amend

    return amend.review(_targets(call, None), call.project, verdict, target)


def exclude(call: Call, target: Ids, *, namespace: str | None = None) -> Iterator[Record]:
    """Keep facts, or all that a source says, out of the graph, even if they are ingested again.

    What another source also says stays. An entity that loses all its facts goes, with its relations.

    Args:
        target: An id, or a source as a fact's `source` names it.
        namespace: The source's namespace, if several have it.

    Example:
        aidex curate exclude import:27930022bb365b8e
    """
    from aidex_cli.graph.curate import amend

    yield amend.exclude(_targets(call, namespace), target)


def restore(call: Call, target: Ids, *, namespace: str | None = None) -> Iterator[Record]:
    """Bring back excluded facts or sources. `curate history` lists what was excluded.

    Args:
        target: An id or a source.
        namespace: The source's namespace, if several have it.

    Example:
        aidex curate restore fact:12
    """
    from aidex_cli.graph.curate import amend

    yield amend.restore(_targets(call, namespace), target)


def undo(call: Call, *, namespace: str | None = None) -> Iterator[Record]:
    """Revert the newest change made in or from this namespace. Repeat it to go further back.

    Args:
        namespace: Another namespace than the current one.

    Example:
        aidex curate undo
    """
    from aidex_cli.graph.curate import log

    targets = _targets(call, namespace)
    yield log.undo(targets.db, targets.namespace)


def history(call: Call, *, namespace: str | None = None) -> Iterable[Record]:
    """List the changes, newest first.

    Args:
        namespace: Another namespace than the current one.

    Example:
        aidex curate history --limit 10
    """
    from aidex_cli.graph.curate import log

    db = existing_memory()
    return log.history(db, namespaces.for_changing(call.project, call.folder, namespace)) if db else ()


def purge(call: Call) -> Iterator[Record]:
    """Erase from the disk all that was deleted or reworded, in every namespace. It cannot be undone.

    Run it after deleting a secret that was remembered by mistake. It empties the history, so that no
    earlier change can be undone either.

    Example:
        aidex curate delete fact:12 && aidex curate purge
    """
    from aidex_cli.graph.curate import purge as graph

    if db := existing_memory():
        yield graph.purge(db)


def conflicts(call: Call, *, namespace: str | None = None) -> Iterator[Record]:
    """List trusted facts that contradict each other, by a negation or by a value.

    Args:
        namespace: Another namespace than the current one; `*` for all. `_global_` is always included.

    Example:
        aidex curate conflicts
    """
    from aidex_cli.graph.curate import health as graph

    return graph.conflicts(namespaces.nearby(call.project, call.folder, [namespace] if namespace else ()))


def duplicates(call: Call, *, namespace: str | None = None) -> Iterable[Record]:
    """Suggest entities to merge: alike in name or, with embeddings on, in what is known of them.

    Args:
        namespace: Another namespace than the current one.

    Example:
        aidex curate duplicates
    """
    from aidex_cli.graph.curate import duplicates as graph

    db, name = existing_memory(), namespaces.for_changing(call.project, call.folder, namespace)
    return graph.duplicates(db, call.project, name) if db else ()


def health(call: Call, *, namespace: str | None = None) -> Iterator[Record]:
    """Score the graph from 0 to 100, then list its problems, the worst first.

    Args:
        namespace: Another namespace than the current one; `*` for all. `_global_` is always included.

    Example:
        aidex curate health --limit 1
    """
    from aidex_cli.graph.curate import health as graph

    reading = namespaces.nearby(call.project, call.folder, [namespace] if namespace else ())
    return graph.health(call.project, reading)


ACTIONS = (
    *(delete, move, rename, merge, edit, review, exclude, restore),
    *(undo, history, purge, conflicts, duplicates, health),
)
