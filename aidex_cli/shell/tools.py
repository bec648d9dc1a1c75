"""The table as MCP tool descriptions. Schemas stay flat, because some clients reject anything else."""

import re
from collections.abc import Sequence
from typing import Any

from aidex_cli.core.errors import BadInput, did_you_mean
from aidex_cli.shell.docstrings import doc_of
from aidex_cli.shell.signatures import Action, Parameter, actions_of, commands_on, module_of
from aidex_cli.shell.table import Command

PREFIX = "aidex_"

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}

# Accepted but not offered: an agent has no cause to choose a stale answer.
_UNLISTED = ("no_refresh",)

# Said once for all tools, so that their descriptions need not repeat it.
_GENERAL = (
    "Results are JSON lines. Every tool takes `project` (a folder); pass it when you work in another "
    'worktree or repository than the server\'s. A cut result ends in {"more": N}: narrow it, or page '
    "with `offset` and `limit`. `fields` keeps only those fields. Times are 30m, 2h, 3d, 1w or ISO dates."
)
_ADVICE = {
    "query": "Use aidex_query instead of grep for any identifier; the index is always current.",
    "sig": "Use aidex_sig instead of reading a file to learn what is in it.",
    "show": "Use aidex_show to read one symbol's source.",
    "impact": "Before changing a symbol, check aidex_callers or aidex_impact.",
    "search": "If you do not know the name, use aidex_search, or aidex_context for source with facts.",
    "session": "Start a conversation with aidex_session, and leave an aidex_note before it ends.",
    "graph": "Before designing, recall with aidex_graph; afterwards remember decisions and pitfalls there.",
}


def chosen(names: Sequence[str]) -> list[Command]:
    """The commands in the named areas, and those named themselves; with no names, all."""
    commands = commands_on("mcp")
    known = dict.fromkeys(name for command in commands for name in (command.area, command.name))
    names = [name.removeprefix(PREFIX) for name in names]
    for name in names:
        if name not in known:
            hint = did_you_mean(name, known) or f" Choose from {', '.join(known)}."
            raise BadInput(f"--tools names no area or tool {name!r}.{hint}")
    return [command for command in commands if not names or command.area in names or command.name in names]


def instructions(commands: Sequence[Command]) -> str:
    return " ".join([*(_ADVICE[command.name] for command in commands if command.name in _ADVICE), _GENERAL])


def tool(command: Command) -> dict[str, Any]:
    actions = actions_of(command, "mcp")
    properties: dict[str, dict[str, Any]] = {}
    if actions[0].name:
        usage = "; ".join(_usage(action) for action in actions if _arguments(action))
        description = f"{doc_of(module_of(command)).summary} {usage}".strip()
        properties["action"] = {"type": "string", "enum": [action.name for action in actions]}
        required = [] if command.bare else ["action"]
    else:
        description = doc_of(actions[0].function).summary
        required = [parameter.name for parameter in actions[0].parameters if parameter.required]
    uses: dict[str, list[tuple[Parameter, str]]] = {}
    for action in actions:
        helps = doc_of(action.function).parameters
        for parameter in action.parameters:
            if parameter.name not in _UNLISTED:
                uses.setdefault(parameter.name, []).append((parameter, helps[parameter.name]))
    properties.update({name: _property(command, used) for name, used in uses.items()})
    if command.brief:
        hint = f"{command.brief} is much shorter"
        properties["fields"] = {"type": "array", "items": {"type": "string"}, "description": hint}
    properties["project"] = {"type": "string"}
    if command.capped and any(action.reads for action in actions):
        properties["limit"] = properties["offset"] = {"type": "integer"}
    schema = {"type": "object", "properties": properties, **({"required": required} if required else {})}
    described = {"name": PREFIX + command.name, "description": description, "inputSchema": schema}
    if all(action.reads for action in actions):
        described["annotations"] = {"readOnlyHint": True}
    return described


def _arguments(action: Action) -> list[Parameter]:
    return [parameter for parameter in action.parameters if parameter.positional or parameter.required]


def _usage(action: Action) -> str:
    names = (parameter.name + "?" * (not parameter.required) for parameter in _arguments(action))
    return f"{action.name}({','.join(names)})"


def _property(command: Command, used: list[tuple[Parameter, str]]) -> dict[str, Any]:
    """One property for a parameter that several actions of a group may take."""
    parameters = [parameter for parameter, _ in used]
    if len({parameter.type for parameter in parameters}) > 1:
        raise TypeError(f"{command.name}: its actions give {parameters[0].name} different types")
    schema: dict[str, Any] = {"type": _JSON_TYPES[parameters[0].type]}
    if all(parameter.choices for parameter in parameters):
        schema["enum"] = list(dict.fromkeys(choice for each in parameters for choice in each.choices))
    if any(parameter.many for parameter in parameters):
        schema = {"type": "array", "items": schema}
    # Every conversation pays for these bytes, so only what the help puts in parentheses is sent.
    if hint := next(
        (found for _, text in used if (found := re.search(r"\((.+?)\)(?=[.;,: ]|$)", text))), None
    ):
        schema["description"] = hint[1]
    return schema
