"""Which files belong to a project: what git would add, what it tracks, less the user's exclusions."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from aidex_cli.code import encoded_rules
from aidex_cli.core.git import git, git_dirs

IGNORE_FILE = ".aidexignore"
RULE_FILES = (".gitignore", IGNORE_FILE)

# Never part of a project, and what is not unless git tracks it.
_NEVER = (".git", ".hg", ".svn", ".aidex")
_UNLESS_TRACKED = (
    *("node_modules/", "bower_components/", "site-packages/", "__pycache__/", ".venv/", ".tox/", ".nox/"),
    *(".mypy_cache/", ".pytest_cache/", ".ruff_cache/", ".gradle/", ".terraform/", ".next/", ".nuxt/"),
)


class Folder(NamedTuple):
    """What one folder holds. Folders are named "a/b/", and the root "./"."""

    # Each file, with the reason that it will not be read if there is one.
    files: dict[str, str | None]
    folders: list[str]
    # Paths, here or elsewhere, whose contents decide what is ignored.
    rules: list[str]
    is_repository: bool


def parent_of(path: str) -> str:
    return path[: path.rstrip("/").rfind("/") + 1] or "./"


def list_folders(
    root: str, excludes: Sequence[str], wanted: Collection[str] = ("./",), known: Collection[str] = ()
) -> dict[str, Folder]:
    """List the `wanted` folders, and those below them that are not `known` already."""
    on_the_way = {folder for path in wanted for folder in _with_parents(path)}
    pruned = [folder for folder in known if folder not in on_the_way and parent_of(folder) in on_the_way]
    personal = _personal_rules(root) if git_dirs(root) else None
    admitted = set(_admitted(root, excludes, pruned, personal))
    if personal and os.path.isfile(personal):
        admitted -= _ignored_by(root, personal, admitted)
    admitted.update(folder[:-1] for folder in pruned)

    @cache
    def further_rules(folder: str) -> list[Callable[[str], bool]]:
        inherited = [] if folder == "./" else further_rules(parent_of(folder))
        here = listed.get(folder)
        names = RULE_FILES if here is None or here.rules else ()
        return [*inherited, *encoded_rules.matchers(root, folder, names)]

    listed: dict[str, Folder] = {}
    waiting = [folder for folder in wanted if folder == "./" or folder[:-1] in admitted]
    while waiting:
        path = waiting.pop()
        listed[path] = folder = _list(root, path, admitted)
        for ignores in further_rules(path):
            folder.folders[:] = [each for each in folder.folders if not ignores(each)]
            for each in list(filter(ignores, folder.files)):
                del folder.files[each]
        waiting += [each for each in folder.folders if each not in known and each not in wanted]
    return listed


def tracked_but_ignored(root: str, repository: str, excludes: Sequence[str]) -> list[str]:
    """Files that the repository in the folder `repository` tracks although an ignore rule matches them."""
    prefix = repository.removeprefix("./")

    def matching(*rules: str) -> set[str]:
        listing = git(os.path.join(root, prefix), "ls-files", "-z", "--cached", "--ignored", *rules) or b""
        return {prefix + path for path in listing.decode("utf-8", "replace").split("\0") if path}

    found = matching("--exclude-standard", *(f"--exclude={pattern}" for pattern in _UNLESS_TRACKED))
    if found:
        patterns = [_rebased(pattern, prefix) for pattern in (*_NEVER, *excludes)]
        found -= matching(
            f"--exclude-per-directory={IGNORE_FILE}", *(f"--exclude={each}" for each in patterns)
        )
    return sorted(found)


def repository_index(root: str, repository: str) -> str | None:
    """The file that changes when the repository starts or stops tracking something."""
    folders = git_dirs(os.path.join(root, repository))
    return folders and os.path.normpath(os.path.join(folders[0], "index"))


def _with_parents(folder: str) -> Iterator[str]:
    while folder != "./":
        yield folder
        folder = parent_of(folder)
    yield folder


def _rebased(pattern: str, prefix: str) -> str:
    """A pattern for the project's root, as a repository in the folder `prefix` must be told it."""
    inside = pattern.lstrip("/")
    return "/" + inside.removeprefix(prefix) if prefix and inside.startswith(prefix) else pattern


def _admitted(
    root: str, excludes: Sequence[str], pruned: Sequence[str], personal: str | None
) -> Iterator[str]:
    """`personal` is the user's ignore file if `root` is a repository."""
    import rignore

    exact = ("/" + re.sub(r"([][*?{}\\!# ])", r"\\\1", folder) for folder in pruned)
    walker = rignore.walk(
        root,  # type: ignore[arg-type]
        ignore_hidden=False,
        read_ignore_files=False,
        read_parents_ignores=False,
        require_git=personal is not None,
        read_global_git_ignore=personal is None,
        additional_ignores=[personal] if personal else [],
        additional_ignore_paths=[IGNORE_FILE],
        overrides=["!" + pattern for pattern in (*_NEVER, *_UNLESS_TRACKED, *excludes, *exact)],
    )
    skip = len(os.path.join(root, ""))
    while True:
        try:
            yield str(next(walker))[skip:].replace(os.sep, "/")
        except StopIteration:
            return
        except (OSError, ValueError):  # `_list` meets the same folder or name, and says why it is skipped.
            continue


def _list(root: str, path: str, admitted: set[str]) -> Folder:
    prefix = path.removeprefix("./")
    try:
        with os.scandir(os.path.join(root, prefix)) as found:
            entries = {entry.name: entry for entry in found}
    except PermissionError:
        return Folder({prefix: "unreadable"}, [], [], False)
    except OSError:  # It has just gone, and its stamp will say so.
        return Folder({}, [], [], False)
    git_folders = git_dirs(os.path.join(root, prefix)) if ".git" in entries else None
    if prefix and git_folders and git_folders[0] != git_folders[1]:
        return Folder({}, [], [prefix + ".git"], False)  # A linked worktree is a project of its own.
    rules = [prefix + name for name in RULE_FILES if name in entries]
    if git_folders:
        rules += _git_rules(os.path.join(root, prefix), git_folders[1])
    folder = Folder({}, [], rules, git_folders is not None)
    for name, entry in entries.items():
        if prefix + name not in admitted:
            if not name.isascii() and (shown := os.fsencode(name).decode("utf-8", "replace")) != name:
                folder.files[prefix + shown] = "name is not UTF-8"
        elif entry.is_symlink():
            folder.files[prefix + name] = "symbolic link"
        elif entry.is_dir():
            folder.folders.append(prefix + name + "/")
        else:
            folder.files[prefix + name] = None if entry.is_file() else "not a regular file"
    return folder


def _git_rules(checkout: str, common: str) -> list[str]:
    return [
        os.path.normpath(os.path.join(common, "info", "exclude")),
        os.path.join(common, "config"),
        os.path.expanduser("~/.gitconfig"),
        _user_git_file("config"),
        _personal_rules(checkout),
    ]


def _user_git_file(name: str) -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", name)


def _personal_rules(checkout: str) -> str:
    named = os.fsdecode(git(checkout, "config", "--path", "core.excludesFile") or b"").strip()
    return os.path.join(checkout, named or _user_git_file("ignore"))


def _ignored_by(root: str, rules: str, paths: Collection[str]) -> set[str]:
    """What `rules` ignores. rignore would anchor its patterns to the working directory, not to `root`."""
    asked = b"".join(os.fsencode(f"./{path}\0") for path in paths if path)
    answer = git(root, "check-ignore", "--no-index", "--verbose", "-z", "--stdin", stdin=asked) or b""
    fields = os.fsdecode(answer).split("\0")
    return {
        path.removeprefix("./")
        for source, pattern, path in zip(fields[::4], fields[2::4], fields[3::4], strict=False)
        if os.path.join(root, source) == rules and not pattern.startswith("!")
    }
