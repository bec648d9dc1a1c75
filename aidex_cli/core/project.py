"""A project's root, and paths as seen from it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from aidex_cli.core.errors import BadInput

LOCAL_FOLDER = ".aidex"

# Outside git, the nearest of these marks the root. Makefiles do not: subfolders have their own.
MANIFESTS = (
    "pyproject.toml",
    "setup.py",
    "package.json",
    "Cargo.toml",
    "go.mod",
    "pom.xml",
    "settings.gradle",
    "settings.gradle.kts",
    "Gemfile",
    "composer.json",
    "Package.swift",
)


class Project:
    """One checkout on disk. `bases` are the folders that path arguments are tried from, before the root."""

    def __init__(self, root: str, bases: Sequence[str] = ()) -> None:
        self.root = root
        self.bases = (*bases, root)

    @classmethod
    def around(cls, folder: str, cwd: str | None = None) -> "Project":
        """The project that `folder` lies in: the nearest git checkout, else `.aidex`, else manifest."""
        start = os.path.realpath(folder)
        if not os.path.isdir(start):
            raise BadInput(f"{folder} is not a folder. Give --project the project's folder.")
        candidates = list(_upwards(start))
        roots = (
            candidate
            for markers in ((".git",), (LOCAL_FOLDER,), MANIFESTS)
            for candidate in candidates
            if any(os.path.exists(os.path.join(candidate, marker)) for marker in markers)
        )
        return cls(next(roots, start), (cwd or start, start))

    @property
    def name(self) -> str:
        return os.path.basename(self.root) or self.root

    @property
    def too_wide(self) -> bool:
        """Whether this is the home folder or the top of the disk, where nothing is ever scanned."""
        return next(_upwards(self.root), None) is None

    @property
    def marked(self) -> bool:
        """Whether anything says that this folder is a project, other than that somebody works in it."""
        markers = (".git", LOCAL_FOLDER, *MANIFESTS)
        return any(os.path.exists(os.path.join(self.root, marker)) for marker in markers)

    def relative(self, path: str) -> str | None:
        """An absolute path as records print it: "" for the root, None if it is outside."""
        if path == self.root:
            return ""
        prefix = os.path.join(self.root, "")
        return path.removeprefix(prefix).replace(os.sep, "/") if path.startswith(prefix) else None

    def readings(self, argument: str) -> list[str]:
        """What a path argument could mean inside this project, likeliest first, existing or not."""
        joined = (os.path.join(base, os.path.expanduser(argument)) for base in dict.fromkeys(self.bases))
        inside = (self.relative(os.path.realpath(path)) for path in joined)
        return [path for path in dict.fromkeys(inside) if path is not None]

    def resolve(self, argument: str) -> str:
        """A path argument relative to the root: from the working directory if it is there, else the root."""
        readings = self.readings(argument)
        if not readings:
            raise BadInput(f"{argument} is outside the project {self.root}. Name its project with --project.")
        existing = (path for path in readings if os.path.lexists(os.path.join(self.root, path)))
        return next(existing, readings[0])

    def local_folder(self) -> str:
        """`.aidex`, created so that it ignores itself in git."""
        folder = os.path.join(self.root, LOCAL_FOLDER)
        if os.path.islink(folder):  # It could have come with a clone, and point anywhere.
            os.unlink(folder)
        with suppress(FileExistsError):  # Not its parents: the project may just have been moved.
            os.mkdir(folder)
        ignore = os.path.join(folder, ".gitignore")
        if not os.path.lexists(ignore):
            with open(ignore, "wb") as file:
                file.write(b"*\n")
        return folder


def _upwards(folder: str) -> Iterator[str]:
    """`folder` and its parents, stopping short of the home folder and the top of the disk."""
    user_home = os.path.realpath(os.path.expanduser("~"))
    while (parent := os.path.dirname(folder)) != folder and folder != user_home:
        yield folder
        folder = parent
