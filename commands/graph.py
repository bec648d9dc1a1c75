"""Remember and recall what the code does not show: decisions, constraints, pitfalls."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Literal

from aidex_cli.core.errors import BadInput
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.graph import namespaces as spaces
from aidex_cli.graph.model import State
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Between, Piped, Prose

Text = Annotated[str, Prose()]
Texts = Annotated[Sequence[str], Prose()]
Confidence = Annotated[float | None, Between(0, 1)]


def remember(
    call: Call,
    entity: str,
    fact: Texts = (),
    *,
    type: str = "",
    alias: Sequence[str] = (),
    about: Sequence[str] = (),
    state: State = "asserted",
    confidence: Confidence = None,
    evidence: Text = "",
    expires: str | None = None,
    namespace: str | None = None,
) -> Iterator[Record]:
    """Store facts about an entity, creating it if it is new.

    Snapshots such as build ids and pod status are refused, and the reply says why. With `-`, standard
    input holds JSON lines: {"name", "type", "aliases", "facts"} or {"from", "label", "to"}. One bad line
    refuses them all.

    Args:
        entity: What the facts are about. Case, spaces, hyphens and underscores do not matter.
        fact: One lasting statement each.
        type: The kind of entity (decision, constraint, service...).
        alias: Its other names, in any language.
        about: Pin the facts to this code (SYMBOL or PATH), so that they are flagged when it changes.
        state: How far to trust them. Candidates stay out of recall.
        confidence: Above 0, up to 1. Under 0.65 they stay out of recall.
        evidence: What shows that they are true.
        expires: When they stop being true, as a duration or a date.
        namespace: Write here instead of in the project's. `_global_` is read everywhere.

    Example:
        aidex graph remember OrderService "Amounts are integer cents, never floats" --alias 订单服务
        aidex graph remember Refunds "Must stay idempotent: the gateway retries" --about Refund.issue
        aidex graph remember - < knowledge.jsonl
    """
    from aidex_cli.graph.entries import Entries
    from aidex_cli.graph.remember import remembered

    confidence = _meant(call, confidence)
    shared = {"state": state, "confidence": confidence, "evidence": evidence, "expires": expires}
    entries = Entries({**shared, "type": type, "about": list(about)})
    if entity == "-" or entity.startswith(('{"', '[{"')):
        if fact or alias:
            raise BadInput("JSON lines carry their own facts and aliases. Give no others beside them.")
        entries.add_lines(*((call.stdin_text(), "standard input") if entity == "-" else (entity, "entity")))
    elif fact or alias or type:
        entries.add({"name": entity, "aliases": list(alias), "facts": list(fact)}, "The entity")
    else:
        raise BadInput(f"Give a fact about {entity[:100]}, an --alias or a --type.")
    return remembered(call.project, call.folder, namespace, call.surface, entries)


def relate(
    call: Call,
    from_: str,
    label: str,
    to: str,
    *,
    state: State = "asserted",
    confidence: Confidence = None,
    evidence: Text = "",
    expires: str | None = None,
    namespace: str | None = None,
) -> Iterator[Record]:
    """Store a directed relation. An entity that is not known yet is created.

    Args:
        from: The subject: the one that calls, contains or depends.
        label: The predicate, in English or Chinese (calls, depends on, contains...).
        to: The object.
        state: How far to trust it. Recall does not follow a candidate.
        confidence: Above 0, up to 1. Under 0.65 recall does not follow it.
        evidence: What shows that it is true.
        expires: When it stops being true, as a duration or a date.
        namespace: Write here instead of in the project's.

    Example:
        aidex graph relate OrderService calls PaymentService
    """
    from aidex_cli.graph.entries import Entries
    from aidex_cli.graph.remember import remembered

    confidence = _meant(call, confidence)
    entries = Entries({"state": state, "confidence": confidence, "evidence": evidence, "expires": expires})
    entries.add({"from": from_, "label": label, "to": to}, "The relation")
    return remembered(call.project, call.folder, namespace, call.surface, entries)


def _meant(call: Call, confidence: float | None) -> float | None:
    """Some MCP clients fill every number that they do not mean with 0."""
    return confidence if call.surface == "shell" else confidence or None


def recall(
    call: Call,
    query: Text,
    *,
    mode: Literal["hybrid", "semantic", "exact"] = "hybrid",
    only: Sequence[Literal["fact", "relation", "passage"]] = (),
    namespace: Sequence[str] = (),
) -> Iterable[Record]:
    """Find the trusted facts that bear on a question, the relations around them, and passages.

    Facts come best first, the current namespace before others. Two that contradict each other come as
    one `conflict`. `old` marks a fact over 90 days old, and `code` one whose code has changed or gone.

    Args:
        query: A question, some words or a name.
        mode: Match by words and meaning, by meaning, or by words. Meaning needs `aidex index --embed`.
        only: Only these types of record.
        namespace: Only these and `_global_`. All are read unless a scope is set; `*` overrides that.

    Example:
        aidex graph recall "why are refunds idempotent"
        aidex graph recall 订单 --only fact --limit 30
    """
    from aidex_cli.graph import recall as graph

    reading = spaces.reading(call.project, call.folder, namespace)
    return graph.recall(call.project, reading, query, mode, only, None if call.characters else call.needed)


def get(
    call: Call,
    entity: Annotated[Sequence[str], Piped("{entity}", "{name}"), Prose()],
    *,
    hidden: bool = False,
    namespace: Sequence[str] = (),
) -> Iterator[Record]:
    """Print an entity with all its facts and relations, untrusted ones included.

    Args:
        entity: A name, an alias or an entity's id.
        hidden: Also what is rejected or excluded.
        namespace: Only in these and `_global_`.

    Example:
        aidex graph get order-service
    """
    from aidex_cli.graph import browse

    reading = spaces.reading(call.project, call.folder, namespace)
    for name in entity:
        yield from browse.get(call.project, reading, name, hidden=hidden)


def overview(call: Call, *, namespace: Sequence[str] = ()) -> Iterator[Record]:
    """Print counts, then the main decisions, constraints and other entities with their first fact.

    Args:
        namespace: These instead of the current one; `*` for all. `_global_` is always included.

    Example:
        aidex graph overview --format text
    """
    from aidex_cli.graph import browse

    return browse.overview(spaces.nearby(call.project, call.folder, namespace))


def namespaces(call: Call) -> Iterator[Record]:
    """List the namespaces with their sizes, the current one first.

    Example:
        aidex graph namespaces
    """
    from aidex_cli.graph import browse

    return browse.namespaces(spaces.reading(call.project, call.folder))


def scope(call: Call, namespace: Sequence[str] = ()) -> Iterator[Record]:
    """Limit this MCP server's recall to some namespaces, or with none lift the limit.

    No other process is affected. A shell keeps its scope in AIDEX_GRAPH_SCOPE, so there this checks the
    names and prints the line to run.

    Args:
        namespace: The namespaces to read. `_global_` is always read as well.

    Example:
        aidex graph scope shop billing --fields shell --format text
    """
    import shlex

    everything = spaces.EVERY in namespace
    names = [] if everything else spaces.existing(namespace, spaces.current(call.project, call.folder))
    if call.surface == "shell":
        line = f"export {spaces.SCOPE_VARIABLE}={shlex.quote(','.join(names))}"
        yield {"scope": names or [spaces.EVERY], "shell": line}
    else:
        spaces.set_scope(names)
        yield {"scope": names or [spaces.EVERY]}


def sources(call: Call, source: str | None = None, *, namespace: Sequence[str] = ()) -> Iterator[Record]:
    """List who said things, newest first, or print all that one source said.

    Args:
        source: A source, as a fact's `source` names it.
        namespace: These instead of the current one; `*` for all.

    Example:
        aidex graph sources
    """
    from aidex_cli.graph import browse

    if source:
        return browse.of_source(call.project, spaces.reading(call.project, call.folder, namespace), source)
    return browse.sources(spaces.nearby(call.project, call.folder, namespace))


def map_(
    call: Call,
    *,
    around: str | None = None,
    depth: Annotated[int, Between(1, 6)] = 1,
    nodes: Annotated[int, Between(1)] = 2000,
    namespace: Sequence[str] = (),
) -> Iterator[Record]:
    """List entities, the best connected first, and then the relations among them.

    Args:
        around: Only the neighbourhood of this entity.
        depth: How many relations away its neighbourhood reaches.
        nodes: At most this many entities.
        namespace: These instead of the current one; `*` for all.

    Example:
        aidex graph map --around OrderService --depth 2
    """
    from aidex_cli.graph import browse

    return browse.nodes_and_edges(spaces.nearby(call.project, call.folder, namespace), nodes, around, depth)


def export(
    call: Call,
    *,
    output: str | None = None,
    as_: Literal["pack", "mermaid", "dot"] = "pack",
    level: Literal["standard", "strict"] = "standard",
    redact: Sequence[str] = (),
    title: str | None = None,
    preview: bool = False,
    namespace: str | None = None,
) -> Iterator[Record]:
    """Write a namespace as a pack to share, or as a picture, with secrets and personal details redacted.

    A pack is an .axon-graph.json file. It carries no passages, quotations, vectors, sources or reviews.

    Args:
        output: The file. A pack goes to TITLE.axon-graph.json; `-`, and a picture, to the field `content`.
        as: A pack, or a diagram of it.
        level: `strict` also redacts ticket numbers and internal hosts.
        redact: Words of your own to take out, beside the setting graph.private_terms.
        title: The pack's title, which names the namespace that it is imported to.
        preview: Write nothing. Print the counts, each text before and after, and what would be lost.
        namespace: Another namespace than the current one.

    Example:
        aidex graph export --level strict --redact Acme --preview
        aidex graph export --as dot --format text | dot -Tsvg > graph.svg
    """
    from aidex_cli.core import config
    from aidex_cli.graph.packs import files, format, pictures
    from aidex_cli.graph.packs.export import exported

    terms = [*redact, *config.get("graph.private_terms"), *config.get("graph.private_terms", call.project)]
    made = exported(spaces.for_changing(call.project, call.folder, namespace), level, terms, title)
    if preview:
        yield from made.preview()
        return
    content = {"pack": format.text, "mermaid": pictures.mermaid, "dot": pictures.dot}[as_](made.pack)
    if as_ == "pack":
        format.warn_if_too_large(made.pack, content)
    name = format.file_name(made.pack["title"]) if as_ == "pack" else None
    if output == "-" or not (output or name):
        yield made.summary() | {"name": name, "content": content}
        return
    path = os.path.abspath(os.path.join(call.cwd, os.path.expanduser(output or "")))
    path = os.path.join(path, name) if name and os.path.isdir(path) else path
    if call.surface != "shell":
        files.require_inert(path, as_, call.project.root)
    files.save(path, content, overwrite=call.surface == "shell" and output is not None)
    yield made.summary() | {"output": path}


def import_(
    call: Call, file: str, *, preview: bool = False, namespace: str | None = None
) -> Iterable[Record]:
    """Add a pack as one source, `import:DIGEST`. It overwrites nothing, and `packs --remove` takes it out.

    Args:
        file: An .axon-graph.json file, its content, or `-` for standard input.
        preview: Store nothing. Print what it holds, how much is new, and what would conflict.
        namespace: Where to put it, instead of the namespace that its title names.

    Example:
        aidex graph import shop.axon-graph.json --preview
    """
    from aidex_cli.graph.packs import files, format
    from aidex_cli.graph.packs.imports import Incoming

    if file == "-":
        pack = format.read(call.stdin(), "Standard input")
    elif file.lstrip("\ufeff \r\n").startswith("{") and '"format"' in file:
        pack = format.read(io.BytesIO(file.encode()), "The pack")
    else:
        pack = files.load(call.path(file), streams=call.surface == "shell")
    incoming = Incoming(pack)
    name = spaces.for_writing(call.project, call.folder, namespace or spaces.usable(incoming.title))
    if not namespace and not (near := spaces.nearby(call.project, call.folder)).covers(name):
        warn(
            f"The pack's namespace is {name}, and this project's is {near.current}. `graph recall` reads "
            "both, but `search` and `context` only the latter. To use it there, "
            f"import it with --namespace {near.current}."
        )
    return incoming.add(call.project, name, preview=preview)


def packs(call: Call, *, remove: str | None = None, namespace: Sequence[str] = ()) -> Iterable[Record]:
    """List the imported packs, or remove one and so restore the graph as it was without it.

    Args:
        remove: The digest of the pack to remove.
        namespace: Only in these.

    Example:
        aidex graph packs --remove 27930022bb365b8e
    """
    from aidex_cli.graph.packs import imports

    reading = spaces.reading(call.project, call.folder, namespace or [spaces.EVERY])
    return imports.remove(reading, remove) if remove else imports.packs(reading)


def ingest(
    call: Call,
    kind: Literal["transcripts", "notes", "code"],
    folder: str | None = None,
    *,
    dry_run: bool = False,
    namespace: str | None = None,
) -> Iterator[Record]:
    """Fill the graph from agents' transcripts, a folder of Markdown notes, or the code index.

    It first reports what it found, then works on what has changed. It is safe to interrupt and to run
    from cron. Transcripts go to the namespace of the folder that each was held in.

    Args:
        kind: What to read.
        folder: Where the notes or the code are, if elsewhere. Of transcripts, only those held there.
        dry_run: Stop after reporting what was found.
        namespace: Write here. Of transcripts with no folder named, only those that belong here.

    Example:
        aidex graph ingest transcripts --dry-run
        aidex graph ingest notes ~/vault --namespace _global_
        aidex graph ingest code
    """
    from aidex_cli.graph.ingest.kinds import ingested

    return ingested(call.project, call.folder, kind, folder and call.path(folder), namespace, dry_run)


ACTIONS = (
    remember, relate, recall, get, overview, namespaces, scope, sources, map_, ingest, export, import_, packs
)  # fmt: skip
