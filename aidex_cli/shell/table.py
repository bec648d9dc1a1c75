"""The command table. A row names a module in `commands/`; its functions describe the rest."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

Surface = Literal["shell", "mcp", "viewer"]

# Only the shell, cron included: what runs a shell command or never returns.
TERMINAL: tuple[Surface, ...] = ("shell",)
# The user's own surfaces: what an agent must not grant itself.
USER: tuple[Surface, ...] = ("shell", "viewer")

# Stands for a plain command's one action, or for every action of a group.
ALL = ("*",)

AREAS = {
    "code": "Code index",
    "search": "Search",
    "memory": "Memory",
    "graph": "Knowledge graph",
    "live": "Running programs",
    "admin": "Set-up and serving",
}


class Command(NamedTuple):
    """One subcommand and one MCP tool.

    Keys of `only` and `defaults` name a part of the command: "" all of it, "run" an action,
    "--command" a parameter of any action, "serve --detach" a parameter of one.
    """

    name: str
    area: str
    # Lookups: these change nothing, stop at --limit, and exit with 1 when they find nothing.
    reads: tuple[str, ...] = ()
    # These may never return. Each record is flushed at once, and --limit ends them.
    streams: tuple[str, ...] = ()
    only: Mapping[str, tuple[Surface, ...]] = {}
    defaults: Mapping[Surface, Mapping[str, object]] = {}
    # The action of a group that runs when none is named.
    bare: str = ""
    # --limit when none is given, by action.
    limits: Mapping[str, int] = {}
    # How --format text prints a record: the first template whose fields it has, else a table row.
    text: tuple[str, ...] = ()
    # False for a command that keeps to a budget of its own, which MCP must not cut.
    capped: bool = True
    # For a command with wide records: the `fields` that its MCP tool suggests.
    brief: str = ""
    # Whether MCP also returns the picture at a record's `path`.
    image: bool = False


_HIT = "{path}:{line}:{text}"
_FACT = tuple(
    "{id}  {entity}: {text}  [{state}" + flag + "]"
    for flag in (
        ", conflicts with {conflicts_with}",
        ", code {code}",
        ", expires {expires}",
        ", {age_days} days old{old!s:.0}",
        "",
    )
)

# fmt: off
COMMANDS = {command.name: command for command in (
    # Code index: building and exact lookups
    Command("index", "code"),
    Command("query", "code", reads=ALL, text=(_HIT,)),
    Command("sig", "code", reads=ALL, text=("{path}:{line}:{signature}",), brief="line,signature"),
    Command("show", "code", reads=ALL, text=("{path}:{line}-{end_line}\n{source}", *_FACT)),
    Command("status", "code", reads=ALL),

    # Code index: relations and overviews
    Command("callers", "code", reads=ALL, text=("{path}:{line}:{symbol}: {text}", _HIT)),
    Command("callees", "code", reads=ALL, text=("{path}:{line}:{symbol}",)),
    Command("impact", "code", reads=ALL),
    Command("files", "code", reads=ALL),
    Command(
        "tree", "code", reads=ALL, defaults={"mcp": {"--depth": 2}}, only={"--git": USER, "--since": USER},
    ),
    Command(
        "summary", "code", reads=("show",), bare="show",
        text=(
            "{section}: {text}", "{name} ({root}): {files} files, {lines} lines, {symbols} symbols",
            "{name}: {files} files, {lines} lines", "{path}:{line}:{kind} {symbol}, used in {files} files",
            "{path}: {type}",
        ),
    ),
    Command(
        "changes", "code", reads=ALL,
        text=(
            "{path}:{line}:{change} {signature}", "{path}: {change} {signature}", "{path}:{line}:{text}",
            "{path}: {change} from {was}", "{path}: {change}", "task {id} {change}: {title}",
            "note {change}: {text}",
        ),
    ),

    # Code index: many projects, hooks and watching
    Command("watch", "code", streams=ALL, only={"": TERMINAL}),
    Command(
        "project", "code", reads=("list", "links"), bare="list",
        only={"adopt": TERMINAL, "--depth": USER, "--max-files": USER, "--name": USER},
    ),
    Command("hook", "admin", reads=("status",), only={"": TERMINAL}, bare="status"),

    # Search
    Command("search", "search", reads=ALL, limits={"": 10},
            text=(_HIT, "{source} {id}: {title}: {text}", "{source} {id}: {text}", "{source}: {text}")),
    Command("context", "search", reads=ALL, capped=False,
            text=("{path}:{line}-{end_line}\n{source}\n", "{path}:{line}:{signature}  (calls {calls})",
                  "task {id}: {title} ({status})", "{id}: {entity}: {text}")),
    Command("config", "admin", reads=("get", "list", "check"), only={"": USER}, bare="list"),

    # Memory
    Command("session", "memory", reads=ALL, capped=False, only={"--hook": TERMINAL},
            text=("Guideline {key}: {value}", "Note in {checkout}: {text}",
                  "Fact {id} on {entity}, code {code}: {text}", "Note, {written}: {text}",
                  "{change} {path}")),
    Command("note", "memory", reads=("read", "history"), bare="read",
            text=("{id}  {archived}  {summary}\n{text}\n", "{id}  {archived}\n{text}\n",
                  "{checkout}:\n{text}", "{text}")),
    Command("task", "memory", reads=("list", "get", "due"), bare="list", text=("{time}  {kind}: {text}",),
            only={"run": TERMINAL, "--command": TERMINAL, "--timeout": TERMINAL}),
    Command("guide", "memory", reads=("get", "list"), bare="list", text=("{key}: {value}",)),

    # Knowledge graph
    Command("graph", "graph", reads=("recall", "get", "overview", "namespaces", "sources", "map"),
            only={"map": USER},
            text=("{id}  {via}", *_FACT, "{id}  {from} {label} {to}  [{state}]", "{content}",
                  "{id}  {name} ({kind}) in {namespace}", "{type}  {text}  {reason}",
                  "conflict  {entity}: {texts[0]} | {texts[1]}", "{source}  {text}")),
    Command("curate", "graph", reads=("history", "conflicts", "duplicates", "health"),
            only={"purge": TERMINAL},
            text=("{severity}  {problem}  {id}  {entity}: {text}", "{severity}  {problem}  {id}  {entity}",
                  *_FACT)),

    # Transcripts
    Command("transcript", "graph", reads=("list", "show"), bare="list",
            only={"resume": TERMINAL, "--subagents": USER, "--unassigned": USER, "--agent": USER},
            text=("{window}  {command}", "{command}", "[{role}] {text}\n", *_FACT,
                  "{id}  {from} {label} {to}", "{title}\n{id}  {agent}  {updated}\n{resume}\n",
                  "{updated:.16}  {id}  {folder}  {title}")),

    # Running programs: the hub
    Command(
        "log", "live", reads=("query", "status"), streams=("serve", "tail"), limits={"query": 50},
        only={"tail": TERMINAL, "--allow": TERMINAL, "--detach": TERMINAL, "--quiet": TERMINAL},
        defaults={"mcp": {"--detach": True}, "viewer": {"--detach": True}},
        text=("{time} {level:5} {source}: {message} {data}", "{time} {level:5} {source}: {message}"),
    ),
    Command(
        "panel", "live", reads=("list",), bare="list", defaults={"viewer": {"--samples": True}},
        only={"--decimals": USER, "--auto-min": USER, "--order": USER, "--scale": USER, "--port": USER},
    ),
    Command("control", "live", reads=("get",), bare="get"),

    # Running programs: screens
    Command("shot", "live", image=True, only={"": ("shell", "mcp")}),
    Command("windows", "live", reads=ALL, only={"": ("shell", "mcp")}),

    # Set-up
    Command("setup", "admin", only={"": USER, **dict.fromkeys(
        ("--hook", "--cron", "--crontab", "--completions", "--man", "--import-aidex"), TERMINAL)}),
    Command("doctor", "admin", only={"": TERMINAL},
            text=("{status:<7} {check}: {message}\n        Fix: {fix}", "{status:<7} {check}: {message}")),
    Command("backup", "admin", only={"": TERMINAL}),

    # Serving
    Command("view", "live", streams=ALL, defaults={"mcp": {"--detach": True}},
            only={"": ("shell", "mcp"), "--detach": TERMINAL, "--link": TERMINAL}),
    Command("mcp", "admin", only={"": TERMINAL}),
)}
# fmt: on
