"""Man pages, shell completions and the command reference, all made from the table.

`python -m aidex_cli.shell.manual` rewrites them in a checkout.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from typer._completion_shared import get_completion_script

from aidex_cli import __version__
from aidex_cli.shell.docstrings import Doc, doc_of
from aidex_cli.shell.main import COMPLETE_VARIABLE
from aidex_cli.shell.signatures import (
    COMMON,
    Action,
    Parameter,
    actions_of,
    common_options,
    module_of,
    offered,
)
from aidex_cli.shell.table import AREAS, COMMANDS, Command
from aidex_cli.shell.typer_app import SUMMARY, described, metavar

_COMPLETION_FILES = {"bash": "aidex.bash", "zsh": "_aidex", "fish": "aidex.fish"}
_EXIT_STATUS = "0 on success, 1 when a lookup finds nothing, 2 on an error."


def completions() -> dict[str, str]:
    """Each shell's completion script, by file name."""
    scripts = {
        name: get_completion_script(prog_name="aidex", complete_var=COMPLETE_VARIABLE, shell=shell) + "\n"
        for shell, name in _COMPLETION_FILES.items()
    }
    # zsh loads the file on the first Tab, which would otherwise only define the function.
    scripts["_aidex"] += '[[ $funcstack[1] != _aidex ]] || _aidex_completion "$@"\n'
    return scripts


def man_pages() -> dict[str, str]:
    """Every man page, by file name."""
    pages = {f"aidex-{name}.1": _join(_man_page(command)) for name, command in COMMANDS.items()}
    return {"aidex.1": _join(_man_index()), **pages}


def generated() -> dict[str, str]:
    """Every generated file, by its path in a checkout."""
    return {
        **{f"completions/{name}": text for name, text in completions().items()},
        **{f"man/{name}": text for name, text in man_pages().items()},
        "docs/commands.md": _join(_reference()),
    }


def _join(lines: Iterable[str]) -> str:
    return "\n".join(lines).rstrip() + "\n"


def _overview(command: Command) -> Doc:
    first = actions_of(command, "shell")[0]
    return doc_of(module_of(command) if first.name else first.function)


def _by_area() -> Iterator[tuple[str, list[Command]]]:
    for area, title in AREAS.items():
        if commands := [command for command in COMMANDS.values() if command.area == area]:
            yield title, commands


def _spelling(parameter: Parameter) -> str:
    if parameter.positional:
        name = ("|".join(parameter.choices) or parameter.label) + "..." * parameter.many
        return name if parameter.required else f"[{name}]"
    flags = ", ".join(filter(None, [*parameter.flags, parameter.negation]))
    return flags if parameter.type is bool else f"{flags} {metavar(parameter)}"


def _synopsis(action: Action) -> str:
    shown = [
        _spelling(parameter) for parameter in action.parameters if parameter.positional or parameter.required
    ]
    return " ".join(["aidex", action.title, *shown, "[OPTIONS]"])


def _entries(parameters: Iterable[Parameter], doc: Doc) -> list[tuple[str, str]]:
    return [(_spelling(parameter), described(parameter, doc)) for parameter in parameters]


def _roff(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq").replace("`", "")


def _man_head(name: str, summary: str) -> list[str]:
    return [f'.TH {name.upper()} 1 "" "aidex {__version__}"', ".SH NAME", f"{name} \\- {_roff(summary)[2:]}"]


def _man_entries(entries: Iterable[tuple[str, str]]) -> Iterator[str]:
    for term, text in entries:
        yield from (".TP", f"\\fB{_roff(term)}\\fR", _roff(text))


def _man_paragraphs(paragraphs: Iterable[str]) -> Iterator[str]:
    for paragraph in paragraphs:
        yield from (".PP", _roff(paragraph))


def _man_index() -> Iterator[str]:
    yield from _man_head("aidex", SUMMARY)
    yield from (".SH SYNOPSIS", "aidex COMMAND [ARGUMENTS] [OPTIONS]", ".SH COMMANDS")
    for title, commands in _by_area():
        yield f".SS {title}"
        yield from _man_entries((f"aidex-{each.name}(1)", _overview(each).summary) for each in commands)
    yield ".SH COMMON OPTIONS"
    yield from _man_entries(_entries(COMMON, doc_of(common_options)))
    yield from (".SH EXIT STATUS", _EXIT_STATUS, ".SH ENVIRONMENT")
    yield from _man_entries([("AIDEX_HOME", "The folder that holds memory.db. Default: ~/.aidex.")])


def _man_page(command: Command) -> Iterator[str]:
    overview, actions = _overview(command), actions_of(command, "shell")
    yield from _man_head(f"aidex-{command.name}", overview.summary)
    yield from (".SH SYNOPSIS", ".nf", *(_roff(_synopsis(action)) for action in actions), ".fi")
    yield ".SH DESCRIPTION"
    if actions[0].name:
        yield from _man_paragraphs([overview.summary, *overview.details])
    for action in actions:
        doc = doc_of(action.function)
        if action.name:
            yield f".SS {action.name}"
        yield from _man_paragraphs([doc.summary, *doc.details])
        yield from _man_entries(_entries(action.parameters, doc))
        yield from (".PP", "Example:", ".RS", ".nf", *map(_roff, doc.examples), ".fi", ".RE")
    yield from (".SH SEE ALSO", "aidex(1) has the options that every command takes.")


def _table(entries: list[tuple[str, str]]) -> list[str]:
    rows = (f"`{term}` \0 {text}".replace("|", "\\|").replace("\0", "|") for term, text in entries)
    return (
        ["| Parameter | Meaning |", "| --- | --- |", *(f"| {row} |" for row in rows), ""] if entries else []
    )


def _reference() -> Iterator[str]:
    yield from ("# Command reference", "", "Generated from the command table by `scripts/generate`.", "")
    yield from (f"The exit status is {_EXIT_STATUS} Every command takes these options:", "")
    yield from _table(_entries(COMMON, doc_of(common_options)))
    for title, commands in _by_area():
        yield from (f"## {title}", "")
        for command in commands:
            yield from _reference_entry(command)


def _reference_entry(command: Command) -> Iterator[str]:
    actions = actions_of(command, "shell")
    if actions[0].name:
        overview = _overview(command)
        yield from (f"### aidex {command.name}", "", "\n\n".join([overview.summary, *overview.details]), "")
    for action in actions:
        doc = doc_of(action.function)
        over_mcp = offered(command, "", "mcp") and offered(command, action.name, "mcp")
        yield from (
            f"{'####' if action.name else '###'} aidex {action.title}",
            "",
            f"`{_synopsis(action)}`",
            "",
        )
        yield from ("\n\n".join([doc.summary + " Not over MCP." * (not over_mcp), *doc.details]), "")
        yield from _table(_entries(action.parameters, doc))
        yield from ("```sh", *doc.examples, "```", "")


if __name__ == "__main__":
    for stale in Path("man").glob("aidex*.1"):
        stale.unlink()
    for name, content in generated().items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(content, encoding="utf-8", newline="\n")
