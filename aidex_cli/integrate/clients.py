"""The MCP clients that `setup` knows, and where each keeps its configuration."""

import os
import sys
from collections.abc import Sequence
from typing import NamedTuple

from aidex_cli.core.errors import BadInput, did_you_mean


class Client(NamedTuple):
    """Files are named from `folder`. Of several, the client reads the first that exists, else the last."""

    name: str
    folder: str
    # Each of these gets the server.
    configs: tuple[tuple[str, ...], ...]
    instructions: tuple[str, ...] = ()
    # What it loads from a project's root. `doctor` reads these, and nothing writes to them.
    project_instructions: tuple[str, ...] = ()
    key: str = "mcpServers"
    # Whether an entry says "type": "stdio".
    typed: bool = False


def applications_folder() -> str:
    if sys.platform == "win32":
        return os.environ.get("APPDATA") or os.path.expanduser("~/AppData/Roaming")
    if sys.platform == "darwin":
        return os.path.expanduser("~/Library/Application Support")
    return folder_from("XDG_CONFIG_HOME", "~/.config")


def folder_from(variable: str, default: str) -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or default))


def clients() -> list[Client]:
    apps, home = applications_folder(), os.path.expanduser("~")
    claude = ".claude.json" if os.environ.get("CLAUDE_CONFIG_DIR") else "../.claude.json"
    gemini = folder_from("GEMINI_CLI_HOME", "~")
    # fmt: off
    return [
        Client("claude-code", folder_from("CLAUDE_CONFIG_DIR", "~/.claude"), ((claude,),),
               ("CLAUDE.md",), ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), typed=True),
        Client("claude-desktop", f"{apps}/Claude", (("claude_desktop_config.json",),)),
        Client("cursor", f"{home}/.cursor", (("mcp.json",),),
               (), ("AGENTS.md", ".cursorrules")),
        Client("windsurf", f"{home}/.codeium/windsurf", (("mcp_config.json",),),
               ("memories/global_rules.md",), ("AGENTS.md", ".windsurfrules")),
        Client("gemini", f"{gemini}/.gemini", (("settings.json",),),
               ("GEMINI.md",), ("GEMINI.md",)),
        Client("vscode", f"{apps}/Code", (("User/mcp.json",),),
               ("User/prompts/aidex.instructions.md",), ("AGENTS.md", ".github/copilot-instructions.md"),
               key="servers", typed=True),
        Client("codex", folder_from("CODEX_HOME", "~/.codex"), (("config.toml",),),
               ("AGENTS.override.md", "AGENTS.md"), ("AGENTS.md",), key="mcp_servers"),
        # Its desktop program reads mcp.json, and its engine looks where CodeBuddy does.
        Client("workbuddy", folder_from("WORKBUDDY_CONFIG_DIR", "~/.workbuddy"),
               ((".mcp.json", "mcp.json", ".mcp.json"), ("mcp.json",)), typed=True),
        Client("codebuddy", folder_from("CODEBUDDY_CONFIG_DIR", "~/.codebuddy"),
               ((".mcp.json", "mcp.json", "../.codebuddy.json", ".mcp.json"),),
               ("CODEBUDDY.md",), ("CODEBUDDY.md",), typed=True),
    ]
    # fmt: on


def named(names: Sequence[str]) -> list[Client]:
    known = {client.name: client for client in clients()}
    wanted = dict.fromkeys(name.strip().lower() for given in names for name in given.split(","))
    for name in wanted:
        if name not in known:
            hint = did_you_mean(name, known) or f" Choose from {', '.join(known)}."
            raise BadInput(f"There is no client {name!r}.{hint}")
    return [known[name] for name in wanted]


def detected() -> list[Client]:
    """The clients that have left their folder or their configuration here."""
    return [
        client
        for client in clients()
        if os.path.isdir(client.folder) or os.path.exists(in_use(client, client.configs[0]))
    ]


def paths(client: Client, files: Sequence[str]) -> list[str]:
    return [os.path.normpath(os.path.join(client.folder, name)) for name in files]


def in_use(client: Client, files: Sequence[str]) -> str:
    candidates = paths(client, files)
    return next(filter(os.path.exists, candidates), candidates[-1])
