"""From signals to an order. `python -m benchmarks.search_quality` fits these weights."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, get_args

from aidex_cli.search.signals import Candidate

Evidence = Literal["words", "both", "meaning"]

# Set by judgement, since labelled queries hardly exercise them.
FIXED = {"exact": 8.0, "test": -4.0, "side": -2.5, "prose": 1.0, "asked_for": 2.0, "paraphrase": 3.5}

# With words alone, with words and meaning, and with meaning alone. docs/search.md says what each is.
FITTED = {
    "file_name": (2.3, 1.2, 0.0),
    "file_rarest": (1.4, 1.2, 0.0),
    "file_subject": (1.5, 1.2, 0.0),
    "folder": (1.5, 1.1, 0.0),
    "folder_name": (1.1, 0.9, 0.0),
    "file_coverage": (0.8, 0.9, 0.0),
    "phrases": (2.3, 1.7, 0.0),
    "file_comments": (2.0, 1.7, 2.4),
    "file_users": (1.4, 1.4, 1.6),
    "name": (3.2, 3.4, 0.0),
    "full_name": (1.9, 1.3, 0.0),
    "unique": (0.6, 0.8, 0.4),
    "type": (0.4, 0.5, 1.1),
    "callable": (0.9, 1.1, 1.4),
    "size": (1.1, 1.2, 1.3),
    "words": (3.2, 2.2, 0.0),
    "file_meaning": (0.0, 2.7, 8.1),
    "meaning": (0.0, 3.3, 8.1),
}

# A file's next hit loses this much, and later ones more, so that one file does not fill the page.
REPEAT = 4.0


def weights_for(evidence: Evidence) -> dict[str, float]:
    column = get_args(Evidence).index(evidence)
    return {signal: row[column] for signal, row in FITTED.items()} | FIXED


def ranked(
    candidates: Sequence[Candidate], weights: Mapping[str, float], repeat: float = REPEAT
) -> list[tuple[float, Candidate]]:
    """Best first, each with its points."""
    scored = [
        (sum(weight * each.signals.get(signal, 0) for signal, weight in weights.items()), each)
        for each in candidates
    ]
    earlier: Counter[str] = Counter()
    spread = []
    for points, each in sorted(scored, key=_order):
        spread.append((points - repeat * earlier[each.place.path] ** 0.5, each))
        earlier[each.place.path] += 1
    return sorted(spread, key=_order)


def _order(scored: tuple[float, Candidate]) -> tuple[float, str, int]:
    points, each = scored
    return -points, each.place.path, each.place.line
