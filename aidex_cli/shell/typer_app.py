"""The table as a Typer application, which owns help, usage errors and completion."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import typer

from aidex_cli import __version__
from aidex_cli.core.errors import BadInput
from aidex_cli.shell.docstrings import Doc, doc_of
from aidex_cli.shell.quick import Parsed
from aidex_cli.shell.signatures import COMMON, Action, Parameter, actions_of, common_options, module_of
from aidex_cli.shell.table import AREAS, COMMANDS, Command

SUMMARY = "A persistent brain for coding agents. Every command prints JSON lines."

_METAVARS = {str: "TEXT", int: "N", float: "NUMBER", bool: " "}


def parse(words: Sequence[str]) -> Parsed | None:
    """The action and its arguments as text, or None if Typer has answered by itself."""
    named = [COMMANDS[words[0]]] if words and words[0] in COMMANDS else COMMANDS.values()
    try:
        outcome = typer.main.get_command(application(named)).main(
            list(words), prog_name="aidex", standalone_mode=False
        )
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        message = " ".join(error.format_message().split())
        stop = "" if message.endswith((".", "?")) else "."
        raise BadInput(
            f"{message}{stop} See `{context.command_path if context else 'aidex'} --help`."
        ) from None
    return outcome if isinstance(outcome, tuple) else None


def application(commands: Iterable[Command]) -> typer.Typer:
    app = typer.Typer(
        help=SUMMARY,
        add_completion=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_top_level)
    areas = list(AREAS)
    order = []
    for command in sorted(commands, key=lambda command: areas.index(command.area)):
        order.append(command.name)
        actions = actions_of(command, "shell")
        if actions[0].name:
            group = typer.Typer(**_help(doc_of(module_of(command))))
            for action in actions:
                group.command(action.name, **_help(doc_of(action.function)))(_callback(action))
            app.add_typer(group, name=command.name, rich_help_panel=AREAS[command.area])
        else:
            described = _help(doc_of(actions[0].function))
            app.command(command.name, rich_help_panel=AREAS[command.area], **described)(_callback(actions[0]))

    class InTableOrder(typer.core.TyperGroup):
        """Typer alone would list plain commands before groups."""

        def list_commands(self, ctx: Any) -> list[str]:
            return order

    app.info.cls = InTableOrder
    return app


def metavar(parameter: Parameter) -> str:
    return parameter.name.upper() if parameter.choices else _METAVARS[parameter.type]


def described(parameter: Parameter, doc: Doc) -> str:
    """A parameter's help, with its choices, and its default when it has one worth saying."""
    default = ",".join(map(str, parameter.default or ())) if parameter.many else parameter.default
    said = f" Default: {default}." if default and parameter.type is not bool else ""
    choices = f" {'Any' if parameter.many else 'One'} of: {', '.join(parameter.choices)}."
    return doc.parameters[parameter.name] + choices * bool(parameter.choices) + said


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"aidex {__version__}")
        raise typer.Exit


_VERSION = typer.Option(False, "--version", help="Print the version.", callback=_print_version, is_eager=True)


def _top_level(version: bool = _VERSION) -> None:
    pass


def _help(doc: Doc) -> dict[str, Any]:
    example = ["Example:", "```\n" + "\n".join(doc.examples) + "\n```"] if doc.examples else []
    return {"help": "\n\n".join([doc.summary, *doc.details, *example]), "short_help": doc.summary}


def _callback(action: Action) -> Callable[..., Parsed]:
    """A function that Typer reads as the action. It only gathers text: `values.bind` checks it."""
    parameters = [*action.parameters, *COMMON]

    def gather(**values: Any) -> Parsed:
        given = {parameter.name: values[parameter.keyword] for parameter in parameters}
        return action, {name: value for name, value in given.items() if value not in (None, [])}

    own, common = doc_of(action.function), doc_of(common_options)
    declared = [_declare(parameter, common if parameter in COMMON else own) for parameter in parameters]
    gather.__signature__ = inspect.Signature(declared)  # type: ignore[attr-defined]
    gather.__annotations__ = {parameter.name: parameter.annotation for parameter in declared}
    return gather


def _declare(parameter: Parameter, doc: Doc) -> inspect.Parameter:
    settings: dict[str, Any] = {"help": described(parameter, doc), "show_default": False}
    if parameter.choices:
        settings["autocompletion"] = lambda: list(parameter.choices)
    default = ... if parameter.required else None
    if parameter.positional:
        info = typer.Argument(default, metavar=parameter.label, **settings)
    else:
        flags = parameter.flags
        if parameter.negation:
            flags[0] += "/" + parameter.negation
        settings["metavar"] = metavar(parameter)
        if parameter in COMMON:
            settings["rich_help_panel"] = "Common options"
        info = typer.Option(default, *flags, **settings)
    annotation = bool | None if parameter.type is bool else list[str] | None if parameter.many else str | None
    return inspect.Parameter(
        parameter.keyword, inspect.Parameter.KEYWORD_ONLY, default=info, annotation=annotation
    )
