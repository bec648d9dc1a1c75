"""The `aidex` program: read a command line, print records, exit as grep does."""

import gc
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from aidex_cli.core.errors import explain
from aidex_cli.core.records import Record
from aidex_cli.core.report import reporting
from aidex_cli.core.sqlite import close_all
from aidex_cli.shell import quick
from aidex_cli.shell.call import Call, json_line
from aidex_cli.shell.invoke import finish, start
from aidex_cli.shell.signatures import Action
from aidex_cli.shell.stderr import StderrReporter

FOUND, NOTHING, FAILED = 0, 1, 2
INTERRUPTED = 130

COMPLETE_VARIABLE = "_AIDEX_COMPLETE"

# Most commands end before they have made this many, and so never collect.
_OBJECTS_PER_COLLECTION = 50_000


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":  # A legacy locale. Paths are stored and printed as UTF-8.
        command = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, command, {**os.environ, "PYTHONUTF8": "1"})
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    status = run(sys.argv[1:])
    if close_all():
        gc.freeze()  # Or the interpreter would look for cycles among all its modules on the way out.
    sys.exit(status)


def run(words: Sequence[str]) -> int:
    reporter = StderrReporter()
    try:
        with reporting(reporter):
            parsed = _parse(words)
            return _print(*parsed) if parsed else FOUND
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("AIDEX_DEBUG"):
            raise
        reporter.fail(explain(error))
        return FAILED
    finally:
        reporter.clear()


def _parse(words: Sequence[str]) -> quick.Parsed | None:
    words = quick.normalise(words)
    if parsed := quick.parse(words):
        return parsed
    from aidex_cli.shell import typer_app

    if COMPLETE_VARIABLE in os.environ:
        from typer._completion_classes import completion_init

        completion_init()
    return typer_app.parse(words or ["--help"])


def _print(action: Action, given: dict[str, object]) -> int:
    call, records = start(action, given)
    rest = iter(records)
    found = False
    # A buffer of our own: under PYTHONUNBUFFERED the standard one makes a system call a line.
    output = open(sys.stdout.fileno(), "wb", buffering=1 << 16, closefd=False)  # noqa: SIM115
    promptly = action.streams or output.isatty()
    try:
        for line in _lines(action, call, islice(rest, call.offset, call.needed)):
            found = True
            output.write(line.encode("utf-8", "backslashreplace") + b"\n")
            if promptly:
                output.flush()
        output.flush()
        call.on_delivery()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), output.fileno())
    finally:
        output.close()
    finish(action, rest)
    return NOTHING if action.reads and not found else FOUND


def _lines(action: Action, call: Call, records: Iterable[Record]) -> Iterator[str]:
    printed = map(call.printed, records)
    if call.format == "json":
        return map(json_line, printed)
    from aidex_cli.shell import text_format

    return text_format.lines(printed, () if call.fields else action.command.text, streaming=action.streams)
