"""Running the indexer on request."""

import os
import time
from collections.abc import Sequence

from aidex_cli.code.globs import check_glob
from aidex_cli.code.index import Index
from aidex_cli.code.missing import missing_path, why_unread
from aidex_cli.code.projects.registry import register_if_possible
from aidex_cli.code.status import counts
from aidex_cli.core import config
from aidex_cli.core.errors import BadInput
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn


def remember_exclusions(project: Project, add: Sequence[str], drop: Sequence[str]) -> None:
    for pattern in add:
        check_glob(pattern)
        if pattern.startswith("!"):
            raise BadInput(f"An exclusion cannot start with `!`. Use --include {pattern[1:]} to drop one.")
    kept = config.get("index.exclude", project)
    for pattern in drop:
        if pattern not in kept:
            raise BadInput(f"{pattern!r} is not excluded. The exclusions are: {', '.join(kept) or 'none'}.")
    patterns = dict.fromkeys([*kept, *(_from_root(project, pattern) for pattern in add)])
    config.put("index.exclude", [pattern for pattern in patterns if pattern not in drop], project)


def build(index: Index, arguments: Sequence[str], *, rebuild: bool) -> Record:
    """Update the whole index or the named files, and say what changed."""
    started = time.perf_counter()
    paths = [index.project.resolve(argument) for argument in arguments]
    files = [path for path in paths if not os.path.isdir(os.path.join(index.root, path))]
    changes = index.update(files if paths and files == paths else None, rebuild=rebuild)
    for path in files:
        prose = index.rows("SELECT 1 FROM files JOIN texts USING (id) WHERE path = ? AND prose", (path,))
        if path not in changes.removed and not prose and (reason := why_unread(index, path)):
            if len(paths) == 1 and not os.path.lexists(os.path.join(index.root, path)):
                raise missing_path(index, path)
            warn(reason)
    register_if_possible(index.project)
    totals = counts(index)
    return {
        "files": totals["files"],
        **{change: len(found) for change, found in changes._asdict().items()},
        "skipped": totals["skipped"],
        "symbols": totals["symbols"],
        "seconds": round(time.perf_counter() - started, 3),
    }


def _from_root(project: Project, pattern: str) -> str:
    """`./x`, and the full path of something in the project, as the pattern that means just that."""
    if pattern.startswith(("./", "../", f".{os.sep}", f"..{os.sep}", os.path.join(project.root, ""))):
        return "/" + project.resolve(pattern)
    return pattern
