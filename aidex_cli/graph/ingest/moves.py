"""Notes that were renamed or moved. Their sources follow them, and so keep their exclusions and reviews."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping

import apsw

# Of notes with the same content, such as unfilled templates, this many are asked where they came from.
_MOST_COPIES = 20


def matched(folder: str, arrived: Mapping[str, str], known: Mapping[str, str]) -> dict[str, str]:
    """The new path of each `known` note that has moved.

    Both map absolute paths, with `/`, to digests of the content. `arrived` lie in `folder`, and are new.
    """
    by_digest = defaultdict(list)
    for path, digest in known.items():
        by_digest[digest].append(path)
    missing = {
        digest: [path for path in by_digest[digest] if not os.path.lexists(path)]
        for digest in set(arrived.values())
        if digest
    }
    origins = Counter(
        old.removesuffix(below)
        for new, digest in arrived.items()
        if (below := new.removeprefix(folder))
        for old in missing.get(digest, ())[:_MOST_COPIES]
        if old.endswith(f"/{below}")
    )
    moves: dict[str, str] = {}
    # A vault that has moved takes along the notes that were edited or deleted meanwhile.
    for origin, count in origins.most_common(1):
        held = [path for path in known if path.startswith(origin)]
        if 2 * count >= len(held) and not any(map(os.path.lexists, held)):
            moves = {path: folder + path.removeprefix(origin) for path in held}
    taken = set(moves.values())
    for new, digest in arrived.items():
        # Outside the folder, a missing note may only be on a disk that is not mounted.
        while new not in taken and missing.get(digest):
            old = missing[digest].pop()
            if old.startswith(folder) or (old in moves and moves[old] not in arrived):
                moves[old] = new
                taken.add(new)
    return moves


def rename(db: apsw.Connection, namespace: str, old: str, new: str) -> None:
    """A deleted note's row may hold the name. It makes way, unless it is excluded."""
    db.execute(
        "UPDATE sources SET name = name || '#' || id WHERE name = ? AND namespace = ? "
        "AND written_at IS NULL AND id NOT IN (SELECT id FROM excluded_sources)",
        (new, namespace),
    )
    db.execute(
        "UPDATE OR IGNORE sources SET name = ? WHERE name = ? AND namespace = ?", (new, old, namespace)
    )
