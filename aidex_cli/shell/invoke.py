"""Running an action: the one path from any adapter into a command."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from aidex_cli.core.errors import BadInput, did_you_mean
from aidex_cli.core.records import Counted, Record
from aidex_cli.shell import piped
from aidex_cli.shell.call import Call
from aidex_cli.shell.signatures import COMMON, Action, action_names, load, offered
from aidex_cli.shell.table import COMMANDS, Surface
from aidex_cli.shell.values import bind

# Counting what a page left out stops here, so that a limit bounds time as well as output.
_COUNTED_AT_MOST = 1000


class Page(NamedTuple):
    """A whole answer for a server's client: records, their JSON lines, and a last line if it was cut."""

    records: list[Record]
    lines: list[str]
    more: Record | None
    # For the server to call, unless its client has given up.
    on_delivery: Callable[[], object]


def find_action(name: str, action: object, surface: Surface) -> Action:
    """The action that a server's client named."""
    command = COMMANDS.get(name)
    if command is None or not offered(command, "", surface):
        raise BadInput(f"There is no command {name!r} here.")
    names = action_names(name, surface)
    wanted = "" if "" in names else str(action or command.bare).strip().lower()
    if wanted not in names:
        raise BadInput(f"action must be one of {', '.join(names)}.{did_you_mean(wanted, names)}")
    return load(name, wanted, surface)


def start(action: Action, arguments: Mapping[str, object]) -> tuple[Call, Iterable[Record]]:
    """Check the arguments and call the command."""
    given = dict(arguments)
    shell = action.surface == "shell"
    known = [parameter.name for parameter in (*action.parameters, *COMMON)]
    if not shell and given.get("format") != "json":  # A server's answers are always JSON.
        known.remove("format")
    for name, value in given.items():
        # Some clients fill every property of a group's schema, with blanks for those they do not mean.
        if name not in known and value not in (None, "", [], False):
            raise BadInput(f"{action.title} takes no {name!r}. It takes {', '.join(known)}.")
    capped = action.surface == "mcp" and action.command.capped
    call = Call(action.surface, capped=capped, **bind(COMMON, given, shell=shell))
    if not given.get("limit"):
        call.limit = action.command.limits.get(action.name, call.limit)
    if not piped.expand(call, action.parameters, given):
        return call, ()
    values = bind(action.parameters, given, shell=shell)
    return call, action.function(call, **{**action.presets, **values})


def finish(action: Action, rest: Iterator[Record]) -> None:
    """A limit cuts what is printed, never what is done: only lookups and streams stop early."""
    if not (action.reads or action.streams):
        for _ in rest:
            pass
    if isinstance(rest, Generator):
        rest.close()


def answer(action: Action, arguments: Mapping[str, object]) -> Page:
    """Run an action to its end, as a server does."""
    call, records = start(action, arguments)
    made = 0

    def counting() -> Iterator[Record]:
        nonlocal made
        for record in records:
            made += 1
            yield record

    rest = counting()
    shown = list(call.page(rest))
    exact = True
    if isinstance(records, Counted):
        made = records.total()
    elif action.reads:
        exact = sum(1 for _ in islice(rest, _COUNTED_AT_MOST)) < _COUNTED_AT_MOST
    finish(action, rest)
    left = made - call.offset - len(shown)
    more = ({"more": left} if exact else {"more": left, "at_least": True}) if left > 0 else None
    return Page([record for record, _ in shown], [line for _, line in shown], more, call.on_delivery)
