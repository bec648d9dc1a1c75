"""Git hooks that re-index in the background.

A hook gets a few marked lines that name nothing on this machine, since a hooks folder may be tracked or
shared between repositories. They start a launcher in git's own directory, which only this repository has.
"""

import os
import re
import shlex
import stat
from collections.abc import Iterator
from contextlib import suppress

from aidex_cli.core import drafts
from aidex_cli.core.errors import BadInput
from aidex_cli.core.git import git, git_dirs
from aidex_cli.core.program import command_line
from aidex_cli.core.project import LOCAL_FOLDER, Project
from aidex_cli.core.records import Record

HOOKS = ("post-commit", "post-checkout", "post-merge", "post-rewrite")

_LAUNCHER = "aidex-reindex"
_START, _END = b"# aidex: start\n", b"# aidex: end\n"
_BLOCK = re.compile(re.escape(_START) + b".*?" + re.escape(_END), re.DOTALL)
_OWN_HEAD = b"#!/bin/sh\n# Made by `aidex hook install`.\n"
_SHELL = re.compile(rb"#!.*\b(ba|da|z|k|a)?sh\b[^\r\n]*\n")

# A hook that cannot take lines of shell is renamed with this ending. It is run through a link in a
# sibling folder with the same ending, because hook managers choose what to do by the name they are run as.
_KEPT = ".before-aidex"

_LAUNCHER_TEXT = """\
#!/bin/sh
# Started in the background by the hooks of `aidex hook install`.
# A rebase ends in post-rewrite, and a new worktree may be gone in a moment.
[ "$1" != post-rewrite ] && [ -d "$(git rev-parse --git-path rebase-merge)" ] && exit
[ -d .git ] || [ -d {local} ] || exit
exec nice {command}
"""


def install(project: Project) -> Iterator[Record]:
    folder, launcher = _places(project)
    os.makedirs(folder, exist_ok=True)
    project.local_folder()
    _write(launcher, _launcher_text())
    for hook in HOOKS:
        path = os.path.join(folder, hook)
        text = _BLOCK.sub(b"", _read(path))
        shebang = _SHELL.match(text)
        if not os.path.lexists(path):
            _write(path, _OWN_HEAD + _block(hook))
        elif shebang and not os.path.islink(path) and (os.access(path, os.X_OK) or _START in _read(path)):
            # First, so that the hook's own `exit` or `exec` cannot skip it.
            at = len(_OWN_HEAD) if text.startswith(_OWN_HEAD) else shebang.end()
            _write(path, text[:at] + _block(hook) + text[at:])
        else:
            _wrap(folder, hook)
    return status(project)


def uninstall(project: Project) -> Iterator[Record]:
    folder, launcher = _places(project)
    for hook in HOOKS:
        path = os.path.join(folder, hook)
        if _START not in (text := _read(path)):
            continue
        rest = _BLOCK.sub(b"", text)
        if rest == _OWN_HEAD + _chain(hook) and os.path.lexists(path + _KEPT):
            os.replace(path + _KEPT, path)
            with suppress(OSError):
                os.unlink(os.path.join(folder + _KEPT, hook))
                os.rmdir(folder + _KEPT)
        elif rest in (_OWN_HEAD, _OWN_HEAD + _chain(hook)):
            os.unlink(path)
        else:
            drafts.write(os.path.realpath(path), rest)
    with suppress(FileNotFoundError):
        os.unlink(launcher)
    return status(project)


def status(project: Project) -> Iterator[Record]:
    """Each hook's `state`: installed, missing, or broken if it is there and would not run aidex."""
    folder, launcher = _places(project)
    started = re.search(r"^exec nice (.*)", os.fsdecode(_read(launcher)), re.MULTILINE)
    runs = started and os.access(launcher, os.X_OK) and os.access(shlex.split(started[1])[0], os.X_OK)
    for hook in HOOKS:
        path = os.path.join(folder, hook)
        if _START not in _read(path) or not started:
            state = "missing"
        else:
            state = "installed" if runs and os.access(path, os.X_OK) else "broken"
        yield {"hook": hook, "state": state, "path": project.relative(path) or path}


def _places(project: Project) -> tuple[str, str]:
    """The folder that git takes hooks from, and the launcher."""
    folders = git_dirs(project.root)
    named = folders and git(project.root, "rev-parse", "--git-path", "hooks")
    if not folders or not named:
        raise BadInput(f"{project.root} is not a git repository. Run `git init`, or use `aidex watch`.")
    folder = os.path.normpath(os.path.join(project.root, os.fsdecode(named).rstrip("\n")))
    return folder, os.path.join(folders[1], _LAUNCHER)


def _launcher_text() -> bytes:
    return os.fsencode(_LAUNCHER_TEXT.format(local=LOCAL_FOLDER, command=shlex.join(command_line("index"))))


def _block(hook: str) -> bytes:
    line = f'("$(git rev-parse --git-common-dir)/{_LAUNCHER}" {hook} &) </dev/null >/dev/null 2>&1 || :\n'
    return _START + line.encode() + _END


def _chain(hook: str) -> bytes:
    return f'kept="$(dirname "$0"){_KEPT}/{hook}"\n[ ! -x "$kept" ] || exec "$kept" "$@"\n'.encode()


def _wrap(folder: str, hook: str) -> None:
    path, link = os.path.join(folder, hook), os.path.join(folder + _KEPT, hook)
    if os.path.lexists(path + _KEPT):
        raise BadInput(f"{path}{_KEPT} is in the way of keeping {hook}. Delete the one that you do not need.")
    os.makedirs(folder + _KEPT, exist_ok=True)
    if not os.path.lexists(link):
        os.symlink(os.path.join(os.pardir, os.path.basename(folder), hook + _KEPT), link)
    os.rename(path, path + _KEPT)
    _write(path, _OWN_HEAD + _block(hook) + _chain(hook))


def _read(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read()


def _write(path: str, data: bytes) -> None:
    """In one step, since a shell may be reading the old script."""
    drafts.write(path, data, 0o755)
    os.chmod(path, os.stat(path).st_mode | stat.S_IXUSR)
