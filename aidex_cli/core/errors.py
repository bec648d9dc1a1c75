"""Failures that a user can act on. A message is one line that names the cause and the fix."""

from collections.abc import Iterable

import apsw

# A message often quotes the input that it refuses, which may be of any length.
_LONGEST_MESSAGE = 2000


class AidexError(Exception):
    code = "failed"

    def __str__(self) -> str:
        text, half = super().__str__(), _LONGEST_MESSAGE // 2
        return text if len(text) <= _LONGEST_MESSAGE else f"{text[:half]} … {text[-half:]}"


class BadInput(AidexError):
    """An argument, or a file that one names, cannot be used as given."""

    code = "bad_input"


class NotFound(AidexError):
    """Something that was named must exist and does not. An empty lookup is not an error."""

    code = "not_found"


class Unavailable(AidexError):
    """Something outside aidex is missing: a display, a model, a hub, a program."""

    code = "unavailable"


class StoreError(AidexError):
    """A store cannot be opened or written."""

    code = "store"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing when no known word is close."""
    from difflib import get_close_matches

    close = get_close_matches(word[:_LONGEST_MESSAGE], list(known), n=3)
    return f" Did you mean {', '.join(close)}?" if close else ""


def explain(error: Exception) -> AidexError:
    """Any exception as the one line that a user sees."""
    match error:
        case AidexError():
            return error
        case apsw.FullError():
            return StoreError("The disk is full and nothing was written. Free some space and try again.")
        case apsw.ReadOnlyError() | apsw.CantOpenError() | apsw.IOError():
            return StoreError(
                f"Cannot write the store ({error}). Check free space and permissions, "
                "or set AIDEX_HOME to a writable folder."
            )
        case apsw.CorruptError() | apsw.NotADBError():
            return StoreError(f"A store is damaged ({error}). Run `aidex doctor`.")
        case MemoryError():
            return AidexError("There is not enough memory. Free some, or send less at a time.")
        case OSError(filename=str(name)):
            return AidexError(f"{name}: {error.strerror}.")
        case OSError():
            return AidexError(f"{error.strerror or error}.")
    detail = " ".join(f"{type(error).__name__}: {error}".split())
    return AidexError(f"Internal error ({detail}). Set AIDEX_DEBUG=1 for a traceback.")
