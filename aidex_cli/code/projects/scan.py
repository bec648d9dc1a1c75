"""Finding the projects under a folder."""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from aidex_cli.code import walk
from aidex_cli.code.index import open_index
from aidex_cli.code.languages import language_of
from aidex_cli.code.projects import registry
from aidex_cli.code.projects.listing import index_facts
from aidex_cli.code.projects.scope import tolerated
from aidex_cli.core import config
from aidex_cli.core.durations import iso
from aidex_cli.core.errors import BadInput
from aidex_cli.core.git import git_dirs
from aidex_cli.core.project import LOCAL_FOLDER, MANIFESTS, Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import progress, warn

_MARKERS = frozenset({
    *(".git", *MANIFESTS, "setup.cfg", "build.gradle", "build.gradle.kts", "build.sbt", "mix.exs"),
    *("CMakeLists.txt", "Makefile", "meson.build", "build.zig", "pubspec.yaml", "stack.yaml"),
    ".terraform.lock.hcl",
})  # fmt: skip
_MARKER_ENDINGS = (".sln", ".slnx", ".csproj", ".fsproj", ".vbproj", ".tf", ".cabal", ".xcodeproj")

# Dependencies and build output, where a marker file is somebody else's.
_PASSED_OVER = frozenset({
    *("node_modules", "bower_components", "site-packages", "__pycache__", "vendor", "venv", "Pods"),
    *("third_party", "build", "dist", "out", "target", "obj", "bin", "Debug", "Release"),
})  # fmt: skip


def scan(
    folder: str, *, depth: int, excludes: Sequence[str], tags: Sequence[str], index_up_to: int | None
) -> Iterator[Record]:
    """Each project under `folder`. Indexed ones are listed; `index_up_to` code files are indexed now."""
    if not os.path.isdir(folder):
        raise BadInput(f"{folder} is not a folder. Give the folder that holds your projects.")
    found = list(_projects(os.path.realpath(folder), depth, excludes, inside=False))
    for done, (root, markers) in enumerate(found):
        progress("Projects", done, len(found))
        project, outcome = Project(root), {"state": "failed"}
        with tolerated(project):
            outcome = _visit(project, tags, index_up_to)
        yield {"name": project.name, "root": root, **outcome, "markers": markers}
    progress("Projects", len(found), len(found))


def _visit(project: Project, tags: Sequence[str], index_up_to: int | None) -> Record:
    if not _has_index(project.root):
        listed = walk.list_folders(project.root, config.get("index.exclude", project)).values()
        files = sum(1 for folder in listed for path in folder.files if language_of(path))
        if index_up_to is None or files > index_up_to:
            return {"state": "unindexed" if index_up_to is None else "large", "files": files}
    if index_up_to is not None:
        open_index(project)
    registry.register(project, tags)
    facts = index_facts(project.root)
    return {"state": "indexed", **facts, "indexed": iso(facts.get("indexed"))}


def _has_index(root: str) -> bool:
    return os.path.isfile(os.path.join(root, LOCAL_FOLDER, "code.db"))


def _projects(
    folder: str, depth: int, excludes: Sequence[str], *, inside: bool
) -> Iterator[tuple[str, list[str]]]:
    """Inside a project, only a repository or an index makes another: sub-builds belong to it."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        warn(f"{folder} was not scanned: {error.strerror}.")
        return
    names = [entry.name for entry in entries]
    markers = [name for name in names if name in _MARKERS or name.endswith(_MARKER_ENDINGS)]
    repository = ".git" in names and git_dirs(folder)
    if (repository or _has_index(folder) or (markers and not inside)) and not Project(folder).too_wide:
        inside = True
        yield folder, markers[:5]
    if not depth or "pyvenv.cfg" in names:
        return
    for entry in entries:
        if (
            entry.is_dir(follow_symlinks=False)
            and not entry.name.startswith(".")
            and entry.path.isprintable()
            and (entry.name not in _PASSED_OVER or os.path.exists(os.path.join(entry.path, ".git")))
            and not any(_is_excluded(entry.path, pattern) for pattern in excludes)
        ):
            yield from _projects(entry.path, depth - 1, excludes, inside=inside)


def _is_excluded(path: str, pattern: str) -> bool:
    pattern = os.path.expanduser(pattern).replace(os.sep, "/").rstrip("/")
    if os.path.isabs(pattern) or pattern.startswith("."):
        return fnmatchcase(path, os.path.realpath(pattern))
    parts = pattern.count("/") + 1
    return fnmatchcase("/".join(path.split(os.sep)[-parts:]), pattern)
