"""A command's functions as data. Every adapter, and the manual, works from these."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib import import_module
from types import ModuleType, NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from aidex_cli.core.records import Record
from aidex_cli.shell.markers import Between, Short
from aidex_cli.shell.table import ALL, COMMANDS, Command, Surface

Marker = TypeVar("Marker")

_REQUIRED = object()


class Parameter:
    """An argument (before the `*` of a signature) or an option (after it)."""

    def __init__(self, keyword: str, annotation: Any, default: Any, positional: bool) -> None:
        self.keyword = keyword
        self.name = keyword.rstrip("_")  # `from_` and `as_` only dodge Python's keywords.
        self.flag = "--" + self.name.replace("_", "-")
        self.positional = positional
        self.required = default is _REQUIRED
        self.default = None if self.required else default
        self.markers: list[object] = []
        self.choices: tuple[str, ...] = ()
        self.many = False
        self.type = self._unwrap(annotation)

    def _unwrap(self, annotation: Any) -> type:
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin is Literal:
            self.choices = arguments
            return str
        if origin is Annotated:
            self.markers += arguments[1:]
        elif origin is Sequence:
            self.many = True
        elif origin in (Union, UnionType):
            arguments = tuple(argument for argument in arguments if argument is not NoneType)
        elif annotation in (str, int, float, bool):
            return annotation  # type: ignore[no-any-return]
        if origin not in (Annotated, Sequence, Union, UnionType) or (
            origin is not Annotated and arguments[1:]
        ):
            raise TypeError(f"{self.keyword}: a command cannot take {annotation}")
        return self._unwrap(arguments[0])

    def marker(self, kind: type[Marker]) -> Marker | None:
        return next((marker for marker in self.markers if isinstance(marker, kind)), None)

    @property
    def label(self) -> str:
        """How the shell's help and errors spell it."""
        return self.name.upper() if self.positional else self.flag

    @property
    def flags(self) -> list[str]:
        short = self.marker(Short)
        return [self.flag, short.flag] if short else [self.flag]

    @property
    def negation(self) -> str | None:
        """The flag that turns a switch off, if it is not off by default."""
        return "--no-" + self.flag[2:] if self.type is bool and self.default is not False else None


def parameters_of(function: Callable[..., object], skip: int = 0) -> list[Parameter]:
    # Read from the code object: importing `inspect` would cost a tenth of a lookup.
    code = function.__code__
    arguments = code.co_varnames[: code.co_argcount]
    options = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
    defaults = dict(zip(reversed(arguments), reversed(function.__defaults__ or ()), strict=False))
    defaults.update(function.__kwdefaults__ or {})
    return [
        Parameter(name, function.__annotations__[name], defaults.get(name, _REQUIRED), name in arguments)
        for name in (*arguments[skip:], *options)
    ]


def common_options(
    *,
    project: Annotated[str | None, Short("-C")] = None,
    fields: Sequence[str] = (),
    limit: Annotated[int | None, Between(1)] = None,
    offset: Annotated[int, Between(0)] = 0,
    format: Literal["json", "text"] = "json",
    paths: Literal["root", "cwd", "absolute"] | None = None,
) -> None:
    """The options that every command takes.

    Args:
        project: Work on the project around this folder instead of the working directory.
        fields: Print only these fields.
        limit: Print at most this many records.
        offset: Skip this many records first.
        format: JSON lines, or text for people and editors.
        paths: What paths are relative to: the root for JSON and cwd for text unless given.
    """


COMMON = parameters_of(common_options)


class Action:
    """A plain command, or one action of a group, as one surface offers it."""

    def __init__(
        self, command: Command, name: str, function: Callable[..., Iterable[Record]], surface: Surface
    ) -> None:
        self.command = command
        self.name = name
        self.title = f"{command.name} {name}".strip()
        self.function = function
        self.surface = surface
        self.reads = command.reads == ALL or name in command.reads
        self.streams = command.streams == ALL or name in command.streams
        self.parameters: list[Parameter] = []
        # Values for every parameter whose default differs here, whether or not it is offered.
        self.presets: dict[str, object] = {}
        reserved = {"action", *(option.name for option in COMMON)}
        presets = command.defaults.get(surface, {})
        for parameter in parameters_of(function, skip=1):
            if parameter.name in reserved:
                raise TypeError(f"{self.title}: {parameter.name} clashes with a common option")
            parts = (parameter.flag, f"{name} {parameter.flag}")
            for part in parts:
                if part in presets:
                    parameter.default = self.presets[parameter.keyword] = presets[part]
            if all(offered(command, part, surface) for part in parts):
                self.parameters.append(parameter)


def offered(command: Command, part: str, surface: Surface) -> bool:
    return surface in command.only.get(part, (surface,))


def commands_on(surface: Surface) -> list[Command]:
    return [command for command in COMMANDS.values() if offered(command, "", surface)]


def module_of(command: Command) -> ModuleType:
    return import_module(f"aidex_cli.commands.{command.name}")


@cache
def action_names(name: str, surface: Surface) -> dict[str, str]:
    """A command's actions and their functions' names. A plain command has one action, named "".

    A group's module lists its actions in `ACTIONS`; a plain one has a function named after it.
    """
    command = COMMANDS[name]
    functions = [function.__name__ for function in getattr(module_of(command), "ACTIONS", ())]
    names = {function.rstrip("_"): function for function in functions} or {"": name}
    return {action: function for action, function in names.items() if offered(command, action, surface)}


@cache
def load(name: str, action: str, surface: Surface) -> Action:
    command = COMMANDS[name]
    return Action(command, action, getattr(module_of(command), action_names(name, surface)[action]), surface)


def actions_of(command: Command, surface: Surface) -> list[Action]:
    return [load(command.name, action, surface) for action in action_names(command.name, surface)]
