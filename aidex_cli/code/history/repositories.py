"""What git knows of a project's files. A project may hold several repositories."""

import json
import os
from collections.abc import Iterator, Sequence

from aidex_cli.code import store
from aidex_cli.code.index import Index
from aidex_cli.code.source import MAX_FILE_BYTES
from aidex_cli.core.git import git


class Repository:
    """Paths go in and come out relative to the project's root."""

    def __init__(self, root: str, prefix: str) -> None:
        self.folder = os.path.join(root, prefix)
        self.prefix = prefix

    def ask(self, *arguments: str) -> str:
        return (git(self.folder, *arguments) or b"").decode("utf-8", "replace")

    def commit(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--end-of-options", revision + "^{commit}").strip() or None

    def commit_before(self, moment: float) -> str | None:
        """What the current branch was then. A shallow clone's first commit stands for all before it."""
        # A commit's time has no fraction, so one of the same second may be later.
        found = self.ask("rev-list", "-1", "--first-parent", f"--min-age={int(moment) - 1}", "HEAD").strip()
        if not found and self.ask("rev-parse", "--is-shallow-repository").strip() == "true":
            found = self.ask("rev-list", "-1", "--first-parent", "--max-parents=0", "HEAD").strip()
        return found or None

    def uncommitted(self) -> dict[str, str]:
        """Each file that differs from HEAD, as `untracked` or `modified`."""
        listed = self.ask("status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules")
        return {
            self.prefix + entry[3:]: "untracked" if entry.startswith("??") else "modified"
            for entry in listed.split("\0")
            if entry
        }

    def committed_since(self, commit: str | None) -> list[str]:
        if commit is None:
            return self._paths("ls-tree", "-r", "-z", "--name-only", "HEAD")
        return self._paths("diff-tree", "-r", "-z", "--name-only", commit, "HEAD")

    def has_remote(self) -> bool:
        return bool(self.ask("remote"))

    def unpushed(self) -> list[str]:
        if not self.ask("for-each-ref", "--count=1", "refs/remotes"):
            return self.committed_since(None)
        return self._paths(
            "log", "-z", "--format=", "--name-only", "--no-show-signature", "HEAD", "--not", "--remotes"
        )

    def blobs(self, commit: str) -> dict[str, str]:
        """The id of each file of a commit."""
        entries = (entry.partition("\t") for entry in self.ask("ls-tree", "-r", "-z", commit).split("\0"))
        return {self.prefix + path: about.split()[2] for about, _, path in entries if " blob " in about}

    def read(self, blobs: Sequence[str]) -> Iterator[bytes]:
        """The contents of each. One that is missing, or too large to have been indexed, is empty."""
        printed = git(self.folder, "cat-file", "--batch", stdin="\n".join(blobs).encode()) if blobs else b""
        data, at = printed or b"", 0
        for _ in blobs:
            start = data.find(b"\n", at) + 1
            header = data[at:start].split()
            size = int(header[2]) if header[2:] else -1
            yield data[start : start + size] if 0 < size <= MAX_FILE_BYTES else b""
            at = start + size + 1

    def _paths(self, *arguments: str) -> list[str]:
        return [self.prefix + path for path in self.ask(*arguments).split("\0") if path]


def repositories(index: Index) -> list[Repository]:
    """Outer ones first."""
    folders = json.loads(store.meta(index.db, "layout") or "{}").get("repositories", {})
    prefixes = sorted(folder.removeprefix("./") for folder in folders)
    return [Repository(index.root, prefix) for prefix in prefixes]
