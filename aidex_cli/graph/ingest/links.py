"""What each note of a vault is called, and which note a link means."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence

from aidex_cli.graph.ingest import markdown
from aidex_cli.graph.names import folded, key_of


def name_of(path: str) -> str:
    return posixpath.basename(markdown.stem(path))


class Names:
    """A note goes by its file's name, or by its path where another note has that name too."""

    def __init__(self, aliases: Mapping[str, Sequence[str]]) -> None:
        self._aliases = aliases
        self._named = defaultdict(list)
        for path in sorted(aliases, key=lambda path: (path.count("/"), path)):
            self._named[key_of(name_of(path))].append(path)
        self.of = {
            path: name_of(path) if len(paths) == 1 else markdown.stem(path)
            for paths in self._named.values()
            for path in paths
        }
        self._aliased = {key_of(alias): path for path in sorted(aliases) for alias in aliases[path]}

    def aliases(self, path: str) -> list[str]:
        """Never another note's name, which would make the two one entity."""
        declared = [each for each in self._aliases[path] if key_of(each) not in self._named]
        unique = len(self._named[key_of(name_of(path))]) == 1
        return list(dict.fromkeys((*declared, path, posixpath.basename(path) if unique else path)))

    def target(self, origin: str, link: str) -> str:
        """The entity that a link means. A note that is yet to be written is an entity all the same."""
        name = posixpath.basename(link) or link
        nearby = folded(posixpath.normpath(posixpath.join(posixpath.dirname(origin), link)))
        wanted = folded(link.lstrip("./"))
        paths = {folded(markdown.stem(path)): path for path in self._named.get(key_of(name), ())}
        endings = (path for stem, path in paths.items() if f"/{stem}".endswith(f"/{wanted}"))
        path = paths.get(nearby) or next(endings, None) or next(iter(paths.values()), None)
        path = path or self._aliased.get(key_of(link))
        return self.of[path] if path else name
