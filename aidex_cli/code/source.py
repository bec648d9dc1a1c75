"""Reading a project's files, and nothing that they point to."""

import errno
import os
import stat

from aidex_cli.core.text import decode

MAX_FILE_BYTES = 8 << 20

# A link is refused rather than followed, and opening a FIFO does not wait for a writer.
_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


class Unread(Exception):
    """A file is not read. The message is the reason that `status` lists."""


def read_bytes(path: str, most: int = MAX_FILE_BYTES) -> bytes:
    try:
        descriptor = os.open(path, _FLAGS)
    except OSError as error:
        raise Unread("symbolic link" if error.errno == errno.ELOOP else "unreadable") from None
    try:
        found = os.fstat(descriptor)
        if not stat.S_ISREG(found.st_mode):
            raise Unread("not a regular file")
        if found.st_size > MAX_FILE_BYTES:
            raise Unread(f"larger than {MAX_FILE_BYTES >> 20} MiB")
        return os.read(descriptor, min(found.st_size, most))
    finally:
        os.close(descriptor)


def digest(data: bytes) -> bytes:
    from hashlib import sha256

    return sha256(data).digest()[:16]


def read_lines(root: str, path: str, encoding: str, most: int = -1) -> list[str]:
    """The lines of an indexed file, or none if it has gone. Past the first `most`, they are not split."""
    try:
        return decode(read_bytes(f"{root}/{path}"), encoding).split("\n", most)
    except Unread:
        return []
