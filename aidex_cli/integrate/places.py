"""Where other programs' configuration is kept: files, and the user's crontab."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress

from aidex_cli.core import drafts

# Claude Code's own file can reach tens of megabytes.
_LARGEST = 128 << 20


class File:
    def __init__(self, path: str) -> None:
        self.name = path
        # A link stays a link, and two links to one file are one place.
        self.key = os.path.realpath(path)

    def read(self) -> bytes | None:
        if not os.path.exists(self.key):
            return None
        if not os.path.isfile(self.key) or os.path.getsize(self.key) > _LARGEST:
            raise ValueError(f"it is not a regular file of at most {_LARGEST >> 20} MiB")
        with open(self.key, "rb") as file:
            return file.read()

    def missing_folders(self) -> list[str]:
        """Those that writing would create, innermost first."""
        folders = [os.path.dirname(self.key)]
        while not os.path.exists(folders[-1]):
            folders.append(os.path.dirname(folders[-1]))
        return folders[:-1]

    def write(self, data: bytes | None, former: bytes | None) -> None:
        """Replace `former` in one step. None is no file."""
        if former is not None and not os.stat(self.key).st_mode & 0o200:
            raise ValueError("it is read-only")
        if data is None:
            os.unlink(self.key)
            return
        os.makedirs(os.path.dirname(self.key), exist_ok=True)
        with drafts.replacing(self.key, drafts.PRIVATE) as draft:
            with open(draft, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if former is not None:
                shutil.copymode(self.key, draft)
                if sys.platform != "win32":
                    with suppress(PermissionError):
                        os.chown(draft, os.stat(self.key).st_uid, os.stat(self.key).st_gid)
            if self.read() != former:
                raise ValueError("another program was changing it")


class Crontab(File):
    def __init__(self) -> None:
        self.name = self.key = "crontab"

    def read(self) -> bytes | None:
        listed = self._run("-l")
        # Any other failure must not pass for an empty crontab, which would then replace the real one.
        if listed.returncode and any(sign in listed.stderr for sign in (b"no crontab for", b"No such file")):
            return None
        return self._checked(listed)

    def missing_folders(self) -> list[str]:
        return []

    def write(self, data: bytes | None, former: bytes | None) -> None:
        self._checked(self._run("-r") if data is None else self._run("-", data))

    def _run(self, argument: str, data: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        if not shutil.which("crontab"):
            raise ValueError("cron is not installed; have a scheduler call `aidex task run` instead")
        environment = {**os.environ, "LC_ALL": "C"}
        return subprocess.run(["crontab", argument], input=data, capture_output=True, env=environment)

    def _checked(self, done: subprocess.CompletedProcess[bytes]) -> bytes:
        if done.returncode:
            raise ValueError(" ".join(os.fsdecode(done.stderr).split()) or "crontab failed")
        return done.stdout
