"""Packs and pictures on disk."""

import os

from aidex_cli.core.errors import BadInput, NotFound
from aidex_cli.core.git import git_dirs
from aidex_cli.graph.fields import Fields
from aidex_cli.graph.packs.format import FORMAT, read

_SIGNS = (FORMAT.encode(), b"flowchart LR\n", b"digraph knowledge {\n")
_ENDINGS = {"pack": (".json",), "mermaid": (".mmd", ".mermaid"), "dot": (".dot", ".gv")}


def load(path: str, *, streams: bool) -> Fields:
    """A server must not wait on a pipe, or read its own standard input."""
    if not os.path.exists(path):
        raise NotFound(f"There is no file {path}. Give a pack's path.")
    if os.path.isdir(path) or not (streams or os.path.isfile(path)):
        raise BadInput(f"{path} is not a file. Give a pack's path.")
    with open(path, "rb") as file:
        return read(file, os.path.basename(path))


def require_inert(path: str, kind: str, root: str) -> None:
    """An agent chooses an export's words, so it must not choose a file that a shell would read and run."""
    if not path.lower().endswith(_ENDINGS[kind]):
        raise BadInput(f"{path} does not end in {' or '.join(_ENDINGS[kind])}. Give such a file as output.")
    path = os.path.realpath(path)
    below = path.removeprefix(root + os.sep) if git_dirs(root) else path
    if any(name.startswith(".") for name in below.split(os.sep)):
        raise BadInput(f"{path} is hidden, or in a hidden folder. Give another output, or use a terminal.")


def save(path: str, content: str, *, overwrite: bool) -> None:
    """Without `overwrite`, only an earlier export is replaced."""
    if not overwrite and os.path.lexists(path) and not _is_export(path):
        raise BadInput(f"{path} exists and is not an earlier export. Give another --output.")
    with open(path, "wb") as file:
        file.write(content.encode())


def _is_export(path: str) -> bool:
    if os.path.islink(path) or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        start = file.read(100)
    return not start or any(sign in start for sign in _SIGNS)
