"""Warnings and progress. Capabilities say them; the adapter in charge decides where they go."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Reporter:
    """Collects each warning once and ignores progress."""

    def __init__(self) -> None:
        self.warnings: list[str] = []

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def progress(self, label: str, done: int, total: int) -> None:
        pass


_current: ContextVar[Reporter | None] = ContextVar("reporter", default=None)


@contextmanager
def reporting(reporter: Reporter) -> Iterator[None]:
    token = _current.set(reporter)
    try:
        yield
    finally:
        _current.reset(token)


def warn(message: str) -> None:
    if reporter := _current.get():
        reporter.warn(message)


def progress(label: str, done: int, total: int) -> None:
    """Say that `done` of `total` steps are over. Cheap enough to call on every step."""
    if reporter := _current.get():
        reporter.progress(label, done, total)
