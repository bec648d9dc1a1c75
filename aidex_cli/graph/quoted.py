"""The passages that recall quotes: people's own words, from transcripts and notes."""

from aidex_cli.core.memory import memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.graph import sources
from aidex_cli.graph.indexing import PASSAGE
from aidex_cli.graph.namespaces import Reading
from aidex_cli.search import retrieval, words

_CHARACTERS = 600
_SPARE = 4


def recalled(
    query: str, reading: Reading, project: Project, mode: retrieval.Mode, limit: int
) -> list[Record]:
    """The best passages, leaving out those of excluded sources."""
    hits = retrieval.find(query, [PASSAGE], reading.names, project=project, mode=mode, limit=limit * _SPARE)
    excluded = sources.excluded(memory()) if hits else set()
    return [
        {
            "type": "passage",
            "source": source,
            "text": words.excerpt(hit.text, query, _CHARACTERS),
            "namespace": hit.owner,
            "score": round(hit.score, 3),
        }
        for hit in hits
        if (hit.owner, source := str(hit.key).rpartition("#")[0]) not in excluded
    ][:limit]
