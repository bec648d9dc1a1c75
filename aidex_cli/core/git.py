"""Asking git, and reading where it keeps a checkout's data."""

import os

# A repository's own files must not get a program run: no file monitor, no embedded bare repository.
_SAFE = ("-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit", "--no-optional-locks")

# Inside a git hook these describe the repository being changed, which may not be the one asked about.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def git(root: str, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """What the command prints, or None if it fails or git is not installed."""
    import subprocess

    environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    try:
        done = subprocess.run(
            ["git", "-C", root, *_SAFE, *arguments], input=stdin, capture_output=True, env=environment
        )
    except FileNotFoundError:
        return None
    return done.stdout if done.returncode == 0 else None


def git_dirs(root: str) -> tuple[str, str] | None:
    """The checkout's own git directory and the one it shares. They differ in a linked worktree."""
    own = os.path.join(root, ".git")
    if os.path.isdir(own):
        return own, own
    pointer = first_line(own)
    if not pointer or not pointer.startswith("gitdir: "):
        return None
    own = os.path.normpath(os.path.join(root, pointer.removeprefix("gitdir: ")))
    if not os.path.isfile(os.path.join(own, "HEAD")):
        return None
    return own, os.path.normpath(os.path.join(own, first_line(os.path.join(own, "commondir")) or ""))


def first_line(path: str) -> str | None:
    """The first line of a small regular file, or None if there is none."""
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return os.fsdecode(file.readline(4096)).strip()
