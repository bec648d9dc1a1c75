from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Annotated, Literal

from aidex_cli.answers.hits import Source
from aidex_cli.answers.searching import Search
from aidex_cli.code.kinds import Kind
from aidex_cli.core import config
from aidex_cli.core.errors import StoreError
from aidex_cli.core.records import Record
from aidex_cli.search.retrieval import Mode
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Prose

from ._options import Scope


def search(
    call: Call,
    query: Annotated[str, Prose()],
    *,
    mode: Mode = "hybrid",
    source: Sequence[Source] = (),
    kind: Sequence[Literal[Kind, "section"]] = (),
    file: Sequence[str] = (),
    scope: Scope = "project",
    projects: Sequence[str] = (),
    tag: Sequence[str] = (),
    llm: Literal["auto", "off", "translate", "expand", "rerank", "all"] = "auto",
    no_refresh: bool = False,
) -> Iterator[Record]:
    """Find code, docs, tasks, notes and facts by what they are about; best first.

    It works at once on words and structure. `aidex index --embed` adds meaning.

    Args:
        query: A question, some words or a name.
        mode: Rank by words and meaning, by meaning alone, or by words alone.
        source: Only these sources.
        kind: Only definitions of these kinds, or sections.
        file: Only in these files or folders (globs; !glob excludes).
        scope: Also look in the linked projects, or in all that are listed.
        projects: Only in the projects with these names, which may be globs.
        tag: Only in the projects with one of these tags.
        llm: What the language model does, if one is set. With `auto` it decides by the query.
        no_refresh: Answer from the index as it is, without checking the disk.

    Example:
        aidex search 'how are retries backed off'
        aidex search 'rate limit' --source task,note --scope all --format text
    """
    others = None
    if scope != "project" or projects or tag:
        from aidex_cli.code.projects.scope import projects_in

        others = projects_in(call.project, scope, projects, tag)
    searching = Search(
        call.project,
        call.folder,
        mode=mode,
        sources=source,
        kinds=kind,
        files=file,
        others=others,
        everywhere=scope == "all" and not projects and not tag,
        refresh=not no_refresh,
    )
    assisted, limit = llm not in ("auto", "off"), call.needed or 10
    with suppress(StoreError):  # The search itself says so.
        assisted = assisted or (llm == "auto" and bool(config.get("llm.model", call.project)))
    if assisted:
        from aidex_cli.answers import assisting

        hits, stages = assisting.assisted(searching, query, limit, llm)
    else:
        hits, stages = searching.pages(query, call.offset, call.limit or 10), []
    for hit in hits:
        yield {**hit.record(), "llm": stages}
