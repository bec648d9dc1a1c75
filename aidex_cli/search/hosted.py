"""What all calls through `llm` share: where keys come from, a deadline, and errors that hold no secret."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from aidex_cli.core.errors import Unavailable

Reply = TypeVar("Reply")

_KEYRING_SERVICE = "aidex"


class Failed(Unavailable):
    """A model was slow, failed or made no sense."""


def find_key(name: str, variable: str | None) -> str | None:
    """A key from `llm`'s store, the environment or the system's keyring."""
    import llm

    if key := llm.get_key(alias=name, env=variable):
        return key
    import keyring

    with suppress(keyring.errors.KeyringError):
        return keyring.get_password(_KEYRING_SERVICE, name)
    return None


def required_key(name: str, variable: str | None) -> str:
    if key := find_key(name, variable):
        return key
    ways = f"`llm keys set {name}` or `keyring set {_KEYRING_SERVICE} {name}`"
    raise Failed(f"There is no key for {name}. {f'Set {variable}, or run' if variable else 'Run'} {ways}.")


def within(seconds: float, model: str, call: Callable[[], Reply]) -> Reply:
    """The result of `call`. Plugins have no common timeout, so a late one is left behind in its thread."""
    replies: list[Reply] = []
    errors: list[Exception] = []

    def run() -> None:
        try:
            replies.append(call())
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(seconds)
    if replies:
        return replies[0]
    if not errors:
        raise Failed(f"{model} did not answer within {seconds:g} s.")
    if isinstance(errors[0], Failed):
        raise errors[0]
    # Services quote the key or the prompt in their messages, so only the kind of failure is passed on.
    status = getattr(errors[0], "status_code", None)
    cause = type(errors[0]).__name__ + f", HTTP {status}" * isinstance(status, int)
    raise Failed(f"{model} failed ({cause}). Check its name, its key and `aidex config list`.")
