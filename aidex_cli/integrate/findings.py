"""What `doctor` says about one thing."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    check: str
    # An error is something that is set up and does not work.
    status: Literal["ok", "warning", "error"]
    message: str
    fix: str | None = None
    file: str | None = None
    line: int | None = None
