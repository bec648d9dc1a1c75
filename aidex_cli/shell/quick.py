"""The short path for a well-formed command line. Anything unusual goes to Typer, which is slow to load."""

from collections.abc import Sequence

from aidex_cli.shell.signatures import COMMON, Action, action_names, load
from aidex_cli.shell.table import COMMANDS

Parsed = tuple[Action, dict[str, object]]


def normalise(words: Sequence[str]) -> list[str]:
    """Move common options from before the command to after it, and spell out a group's bare action."""
    flags = {flag for option in COMMON for flag in option.flags}
    at = 0
    while at < len(words) and words[at].partition("=")[0] in flags:
        at += 1 if "=" in words[at] else 2
    if at >= len(words) or words[at] not in COMMANDS:
        return list(words[at:] if at < len(words) else words)
    command, leading, rest = COMMANDS[words[at]], words[:at], list(words[at + 1 :])
    if "" in action_names(command.name, "shell"):
        return [command.name, *leading, *rest]
    if command.bare and (not rest or (rest[0].startswith("-") and rest[0] not in ("-h", "--help"))):
        rest.insert(0, command.bare)
    return [command.name, *rest[:1], *leading, *rest[1:]] if rest else [command.name]


def parse(words: Sequence[str]) -> Parsed | None:
    """The action and its arguments as text, exactly as Typer would read them, or None.

    Typer would refuse two arguments as unknown options: a negative number, and text that starts `- `.
    """
    if not words or words[0] not in COMMANDS:
        return None
    names = action_names(words[0], "shell")
    name = "" if "" in names else "".join(words[1:2])
    if name not in names:
        return None
    action = load(words[0], name, "shell")
    options = {
        flag: option
        for option in (*action.parameters, *COMMON)
        if not option.positional
        for flag in (*option.flags, option.negation)
    }
    given: dict[str, object] = {}
    lists: dict[str, list[str]] = {}
    arguments: list[str] = []
    rest = iter(words[2 if name else 1 :])
    for word in rest:
        if word == "--":
            arguments.extend(rest)
        elif word == "-" or not word.startswith("-") or word[1].isdigit() or word[1] == " ":
            arguments.append(word)
        else:
            flag, equals, attached = word.partition("=") if word.startswith("--") else (word, "", "")
            option = options.get(flag)
            if option is None or (option.type is bool and equals):
                return None
            if option.type is bool:
                given[option.name] = flag != option.negation
            elif (value := attached if equals else next(rest, None)) is None:
                return None
            elif option.many:
                lists.setdefault(option.name, []).append(value)
            else:
                given[option.name] = value
    for parameter in action.parameters:
        if parameter.positional and arguments and parameter.many:
            lists[parameter.name], arguments = arguments, []
        elif parameter.positional and arguments:
            given[parameter.name] = arguments.pop(0)
    given.update(lists)
    if arguments or any(
        parameter.required and parameter.name not in given for parameter in action.parameters
    ):
        return None
    return action, given
