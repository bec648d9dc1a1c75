"""Read and change settings, for the user or for one project."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from aidex_cli.core import config as settings
from aidex_cli.core.config import Scope
from aidex_cli.core.errors import BadInput
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Prose


def get(call: Call, key: str, *, scope: Scope | None = None) -> Iterator[Record]:
    """Print the value in force: the project's, else the user's, else the default.

    Args:
        key: The setting.
        scope: With `user`, leave the project's value out of account.

    Example:
        aidex config get llm.send_code
    """
    yield _record(key, None if scope == "user" else call.project)


def set_(
    call: Call, key: str, value: Annotated[Sequence[str], Prose()], *, scope: Scope | None = None
) -> Iterator[Record]:
    """Check a value and store it.

    Args:
        key: The setting.
        value: Its value; several for a list.
        scope: Whose value it is. The default is the project for embed.enabled, index.exclude and
            llm.send_code, and the user for the rest.

    Example:
        aidex config set llm.send_code true
        aidex config set index.exclude vendor/ '*.pb.go' --scope user
    """
    parsed = settings.parse(key, value)
    owner = _owner(call, scope or settings.setting(key).scope)
    settings.put(key, parsed, owner)
    if not owner and settings.lookup(key, call.project)[1] == "project":
        warn(f"This project keeps its own {key}. `aidex config unset {key} --scope project` removes it.")
    yield _record(key, owner)


def unset(call: Call, key: str, *, scope: Scope | None = None) -> Iterator[Record]:
    """Remove a stored value, and print the one that is then in force.

    Args:
        key: The setting.
        scope: Whose value to remove. The default is the one in force.

    Example:
        aidex config unset llm.model
    """
    origin = settings.lookup(key, call.project)[1]
    settings.unset(key, call.project if (scope or origin) == "project" else None)
    yield _record(key, call.project)


def list_(call: Call, *, scope: Scope | None = None) -> Iterator[Record]:
    """Print every setting with its value, where that is from, and what it does.

    Args:
        scope: With `user`, leave the project's values out of account.

    Example:
        aidex config list --format text
    """
    for key, setting in sorted(settings.SETTINGS.items()):
        yield {**_record(key, None if scope == "user" else call.project), "help": setting.help}


def check(call: Call) -> Iterator[Record]:
    """Try the language model and the embedding model, where they are on. Nothing of the project is sent.

    Example:
        aidex config check
    """
    from aidex_cli.search.checks import check_models

    yield from check_models(call.project)


def _owner(call: Call, scope: Scope) -> Project | None:
    if scope == "project" and call.project.too_wide:
        raise BadInput("This is not a project's folder. Give --project, or --scope user for all projects.")
    return call.project if scope == "project" else None


def _record(key: str, project: Project | None) -> Record:
    value, scope = settings.lookup(key, project)
    return {"key": key, "value": value, "scope": scope}


ACTIONS = (get, set_, unset, list_, check)
