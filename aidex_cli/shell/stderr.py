"""What the shell says beside its records: prose on a terminal, JSON lines anywhere else."""

import sys
import time

from aidex_cli.core.errors import AidexError
from aidex_cli.core.report import Reporter
from aidex_cli.shell.call import json_line

# Work that ends sooner than this shows no progress at all.
_REDRAW_SECONDS = 0.1
_ERASE_LINE = "\r\x1b[K"


class StderrReporter(Reporter):
    def __init__(self) -> None:
        super().__init__()
        self._terminal = sys.stderr.isatty()
        self._drawn_at = time.monotonic()
        self._showing = False

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
            self._say(message, {"warning": message})

    def fail(self, error: AidexError) -> None:
        self._say(str(error), {"error": error.code, "message": str(error)})

    def progress(self, label: str, done: int, total: int) -> None:
        if done >= total:
            self.clear()
        elif self._terminal and time.monotonic() - self._drawn_at > _REDRAW_SECONDS:
            self._drawn_at, self._showing = time.monotonic(), True
            self._write(f"{_ERASE_LINE}{_one_line(label)} {done:,}/{total:,} ({done / total:.0%})")

    def clear(self) -> None:
        if self._showing:
            self._showing = False
            self._write(_ERASE_LINE)

    def _say(self, prose: str, record: dict[str, str]) -> None:
        self.clear()
        self._write((f"aidex: {_one_line(prose)}" if self._terminal else json_line(record)) + "\n")

    def _write(self, text: str) -> None:
        sys.stderr.buffer.write(text.encode("utf-8", "backslashreplace"))
        sys.stderr.buffer.flush()


def _one_line(text: str) -> str:
    from aidex_cli.shell.text_format import harmless

    return harmless(text).replace("\n", " ")
