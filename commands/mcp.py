from collections.abc import Iterable, Sequence

from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call


def mcp(call: Call, *, tools: Sequence[str] = ()) -> Iterable[Record]:
    """Serve these commands as MCP tools on standard input and output.

    A command is the tool `aidex_NAME` and returns the JSON lines that it prints here.
    With `--project`, that folder is the default for every tool.

    Args:
        tools: Offer only these areas (code, search, memory, graph, live) or commands.

    Example:
        aidex mcp --tools code,search
    """
    from aidex_cli.shell import mcp_server
    from aidex_cli.shell.tools import chosen

    mcp_server.serve(chosen(tools), call.folder)
