"""Replacing a file in one step, so that no reader sees a part of it and a failure leaves it as it was."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

PRIVATE = 0o600


@contextmanager
def replacing(path: str, mode: int = 0o666) -> Iterator[str]:
    """Gives an empty file to fill, which then takes the place of `path`. The umask applies to `mode`."""
    draft = os.path.join(os.path.dirname(path), f".aidex-{os.urandom(6).hex()}.partial")
    os.close(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode))
    try:
        yield draft
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


def write(path: str, data: bytes, mode: int = 0o666) -> None:
    """A file that is there keeps its permissions. `mode` is for a new one."""
    with replacing(path, PRIVATE if os.path.exists(path) else mode) as draft:
        with open(draft, "wb") as file:
            file.write(data)
        with suppress(FileNotFoundError):
            os.chmod(draft, os.stat(path).st_mode)
