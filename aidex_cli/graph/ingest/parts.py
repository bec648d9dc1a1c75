"""The new parts of transcripts, redacted and cut. This is the half of ingest that another process can do."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from aidex_cli.graph.ingest import cutting
from aidex_cli.graph.ingest.quotes import Quote
from aidex_cli.graph.redaction import Redactor
from aidex_cli.transcripts.answers import redacted
from aidex_cli.transcripts.reading import Place, Unreadable, read
from aidex_cli.transcripts.summaries import Transcript, summarised

# Characters of text that are read at a time.
_SLICE = 2_000_000


class Part(NamedTuple):
    source: str
    said: list[Quote]
    # Whether `said` follows what was read before, or replaces it.
    continued: bool
    bytes_read: int
    place: Place
    ended: bool
    damaged: int
    # Only if all of the file was read at once.
    summary: Transcript | None


def parts(due: Sequence[tuple[Transcript, Place | None]]) -> Iterator[Part | str]:
    """Each transcript from its place on. A string says why one could not be read."""
    redact = Redactor("credentials")
    for transcript, place in due:
        ended = False
        while not ended:
            try:
                conversation, reached, ended, damaged = read(transcript.agent, transcript.path, place, _SLICE)
            except Unreadable as error:
                yield str(error)
                break
            said = [
                Quote(cutting.MARKS[turn.role] + piece, int(turn.time or transcript.updated))
                for turn in conversation.turns
                for piece in cutting.pieces(redacted(turn._replace(text=cutting.unmarked(turn.text)), redact))
            ]
            continued = conversation.continued
            length = reached.offset - (place.offset if place and continued else 0)
            whole = ended and said and not continued
            summary = summarised(*transcript[:3], conversation, True, redact) if whole else None
            yield Part(transcript.source, said, continued, length, reached, ended, damaged, summary)
            place = reached
