"""Reporting on an index."""

from collections.abc import Iterator

from aidex_cli import __version__
from aidex_cli.code import store
from aidex_cli.code.index import Index
from aidex_cli.core import config
from aidex_cli.core.durations import iso
from aidex_cli.core.records import Record
from aidex_cli.search.span_store import ALL_DONE


def counts(index: Index) -> Record:
    [row] = index.rows(
        "SELECT count(encoding), count(skipped), (SELECT count(*) FROM symbols), "
        "coalesce(sum(lines), 0) FROM files"
    )
    return dict(zip(("files", "skipped", "symbols", "lines"), row, strict=True))


def describe(index: Index) -> Record:
    languages = index.rows(
        f"SELECT {store.LANGUAGE} FROM files WHERE encoding NOT NULL GROUP BY 1 ORDER BY count(*) DESC, 1"
    )
    return {
        "root": index.root,
        **counts(index),
        "languages": [language for (language,) in languages],
        "exclude": config.get("index.exclude", index.project),
        **_searchable(index),
        "bytes": index.db.pragma("page_count") * index.db.pragma("page_size"),
        "indexed": iso(store.meta(index.db, "indexed_at")),
        "version": __version__,
    }


def skipped_files(index: Index) -> Iterator[Record]:
    for path, reason in index.rows("SELECT path, skipped FROM files WHERE skipped NOT NULL ORDER BY path"):
        yield {"path": path, "reason": reason}


def _searchable(index: Index) -> Record:
    [(docs, vectors, unembedded)] = index.rows(
        "SELECT ifnull(sum(prose), 0), (SELECT count(*) FROM span_vectors), "
        "count(*) FILTER (WHERE embedded < ?) FROM texts",
        (ALL_DONE,),
    )
    if not config.get("embed.enabled", index.project):
        return {"docs": docs or None}
    model = config.get("embed.model", index.project)
    return {"docs": docs or None, "model": model, "vectors": vectors, "unembedded": unembedded}
