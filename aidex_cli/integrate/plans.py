"""What `setup` writes, and where."""

import glob
import os
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from aidex_cli.core.memory import home
from aidex_cli.core.program import command_line
from aidex_cli.integrate import clients, slots
from aidex_cli.integrate.clients import Client, folder_from
from aidex_cli.integrate.edits import UNUSABLE, Edit, Receipts
from aidex_cli.integrate.places import Crontab, File

INSTRUCTIONS = """\
## aidex
- Start with `aidex_session`, unless its briefing is already in the conversation.
- Search before grepping: `aidex_query` for a name, `aidex_search` for a meaning, `aidex_sig` for a file.
- Recall before designing: `aidex_graph` with action `recall`.
- Remember decisions and pitfalls, with their reasons: `aidex_graph` with action `remember`.
- Leave a note before you finish (`aidex_note`), and put open work in `aidex_task`."""

# Without it, VS Code applies an instructions file only when it is attached by hand.
_EVERYWHERE = "---\napplyTo: '**'\n---\n"


def servers(chosen: Iterable[Client], *, anywhere: bool = False) -> Iterator[Edit]:
    """With `anywhere`, for every file that a client could read instead of the one that it does."""
    program, *arguments = command_line("mcp")
    for client in chosen:
        entry = {"type": "stdio" * client.typed, "command": program, "args": arguments, "env": _environment()}
        for path in _files(client, client.configs, anywhere):
            slot = slots.TomlServer if path.endswith(".toml") else slots.JsonServer
            filled = {name: value for name, value in entry.items() if value}
            yield Edit("server", File(path), slot(client.key, filled), client.name)


def instructions(chosen: Iterable[Client], *, anywhere: bool = False) -> Iterator[Edit]:
    for client in chosen:
        for path in _files(client, [client.instructions] if client.instructions else [], anywhere):
            block = slots.Block(INSTRUCTIONS, _EVERYWHERE * path.endswith(".instructions.md"))
            yield Edit("instructions", File(path), block, client.name)


def hook() -> Iterator[Edit]:
    [claude] = clients.named(["claude-code"])
    slot = slots.SessionHook({"type": "command", "command": _shell("session", "--hook")})
    yield Edit("hook", File(os.path.join(claude.folder, "settings.json")), slot, claude.name)


def cron(file: str | None) -> Iterator[Edit]:
    """For the user's crontab, or for a file in its format."""
    command = _shell("task", "run").replace("%", r"\%") + " >/dev/null 2>&1"
    yield Edit("cron", File(file) if file else Crontab(), slots.CronLine(command))


def installed_cron() -> Iterator[Edit]:
    """For the crontabs that `setup` has written to. No other is read unasked."""
    for place in Receipts().of("cron"):
        yield from cron(place if os.path.isabs(place) else None)


def in_place(edits: Iterable[Edit]) -> Iterator[Edit]:
    """Those of the optional parts that are installed, and so must keep up with the servers' entries."""
    for edit in edits:
        with suppress(*UNUSABLE):
            if edit.present() is not None:
                yield edit


def completions(scripts: Mapping[str, str]) -> Iterator[Edit]:
    places = {
        "aidex.bash": f"{_shared()}/bash-completion/completions/aidex",
        "_aidex": f"{_shared()}/zsh/site-functions/_aidex",
        "aidex.fish": f"{folder_from('XDG_CONFIG_HOME', '~/.config')}/fish/completions/aidex.fish",
    }
    return (Edit("completions", File(places[name]), slots.WholeFile(text)) for name, text in scripts.items())


def man(pages: Mapping[str, str]) -> Iterator[Edit]:
    """Pages of commands that no longer exist are removed."""
    folder = f"{_shared()}/man/man1"
    for name in sorted({*pages, *glob.glob("aidex*.1", root_dir=folder)}):
        yield Edit("man", File(os.path.join(folder, name)), slots.WholeFile(pages.get(name)))


def _files(client: Client, choices: Iterable[tuple[str, ...]], anywhere: bool) -> list[str]:
    groups = (clients.paths(client, each) if anywhere else [clients.in_use(client, each)] for each in choices)
    return list(dict.fromkeys(path for group in groups for path in group))


def _shared() -> str:
    return folder_from("XDG_DATA_HOME", "~/.local/share")


def _environment() -> dict[str, str]:
    """Neither cron nor a desktop program sees the shell's variables."""
    return {} if home() == os.path.abspath(os.path.expanduser("~/.aidex")) else {slots.HOME_VARIABLE: home()}


def _shell(*arguments: str) -> str:
    variables = [f"{name}={shlex.quote(value)}" for name, value in _environment().items()]
    return " ".join([*variables, shlex.join(command_line(*arguments))])
