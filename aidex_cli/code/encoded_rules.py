"""Ignore files that are not UTF-8, as Notepad and PowerShell save them.

rignore stops reading such a file at its first odd byte, and says nothing.
"""

import os
from collections.abc import Callable, Iterator

from aidex_cli.code.source import Unread, read_bytes
from aidex_cli.core.text import text_of


def matchers(root: str, folder: str, names: tuple[str, ...]) -> Iterator[Callable[[str], bool]]:
    """For each such file in `folder`, whether it ignores a path from the root. A folder's ends in `/`."""
    for name in names:
        try:
            data = read_bytes(os.path.join(root, folder, name))
            data.decode()
        except Unread:
            continue
        except UnicodeDecodeError:
            # git takes its own file byte by byte.
            text = data.decode("utf-8", "replace") if name == ".gitignore" else text_of(data)
            yield _matcher(folder.removeprefix("./"), (text or "").splitlines())


def _matcher(prefix: str, lines: list[str]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    rules = GitIgnoreSpec.from_lines([])
    for line in lines:
        try:
            rules += GitIgnoreSpec.from_lines([line])
        except ValueError:  # As in git, a malformed line matches nothing.
            continue
    return lambda path: rules.match_file(path.removeprefix(prefix))
